"""The manual's examples run, and its reference is complete."""

import json
import re
import runpy
import shutil
import subprocess

import pytest

from nsbu_cli import Referee
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.rules.games.ruleset import HOUSE_RULE_PARSERS
from nsbu_cli.rules.sheets.sheet import SHEET_KEYS
from tests.support.driver import ROOT, has
from tests.support.exports import beyond

PAGES = {
    page.name: page
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]
}
# The checkout's own samples change as people roll for them.
SAMPLES = ROOT / "tests" / "samples"
# What must have happened at the sample table before a help example that starts with these words.
BEFORE_AN_EXAMPLE = {
    "spend-tokens": ["edit --die dex=d4", "award 6", "roll dex 15 --faces 2"],
    "answer": ["ask stealth 9"],
    "verdict": ["roll dex --faces 2"],
    "amend": ["roll dex 15 --faces 2"],
    "undo": ["award 1 -c vic"],
    "redo": ["award 1", "undo"],
    "invoke": ["gain Lucky --does reroll", "roll dex 15 --faces 2"],
    "lose": ["gain Poisoned"],
    "heal": ["injure -c rook"],
    "stabilize": ["injure --yes -c rook"] * 4,
    "next": ["turns start"],
    "back": ["away jen"],
    "remove --who villains": ["villain Krull"],
    "reveal": ["roll insight 15 --secret --faces 2"],
    "end-session": ["roll dex 15 --faces 2"],
    "recap": ["roll dex 15 --faces 2"],
}


def text_of(page):
    return PAGES[page].read_text(encoding="utf-8")


def examples(page):
    """Each command of a page's console blocks, with the output shown under it."""
    blocks = "".join(re.findall(r"```console\n(.*?)```", text_of(page), re.DOTALL))
    return re.findall(r"^\$ nsbu (.*)\n((?:[^$].*\n)*)", blocks, re.MULTILINE)


@pytest.fixture
def clone(nsbu, tmp_path):
    shutil.copytree(SAMPLES, nsbu.folder, dirs_exist_ok=True)
    (tmp_path / "mara.json").write_text(json.dumps(beyond()))
    return nsbu


@pytest.mark.parametrize("page", sorted(page for page in PAGES if examples(page)))
def test_examples_run_and_print_what_is_shown(clone, page):
    for line, shown in examples(page):
        printed = clone.text(line, typed="\n" * 9)
        assert printed == shown or not shown, line


def test_the_python_examples_run_and_every_method_is_listed(clone):
    page = text_of("python.md")
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert clone.json("show -c vic")["tokens"] == 7
    assert [name for name in dir(Referee) if name[0] != "_" and f"`{name}`" not in page] == []


@pytest.mark.parametrize("seed", range(8))
def test_the_basic_commands_work_on_the_sample_characters(clone, seed):
    has(clone.json(f"roll dex --dc 15 --seed {seed}"), character="Vic Nitro", bonus=0, spendable=4)
    assert clone.json("spend-tokens 4")["spent"] in (2, 4)
    has(clone.json("roll str --dc 17 --faces 4,6,5"), total=15, die="d8")


def test_the_committed_samples_are_the_ones_tested_here():
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("not a git checkout")
    for sample in SAMPLES.iterdir():
        committed = subprocess.check_output(
            ["git", "show", f"HEAD:characters/{sample.name}"], cwd=ROOT
        )
        assert committed == sample.read_bytes()


@pytest.mark.parametrize("command", [name for name in COMMANDS if name != "serve"])  # Never ends.
def test_the_examples_in_help_succeed(clone, command):
    lines = re.findall(r"nsbu (.*)", clone.text(f"{command} -h").partition("Examples:")[2])
    assert lines
    for line in lines:
        for start, steps in BEFORE_AN_EXAMPLE.items():
            for step in steps if line.startswith(start) else ():
                clone.text(step)
        result = clone.run(line.replace("--watch", ""), typed="\n" * 9)
        assert result.status == 0, (line, result.err)


def test_the_command_reference_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "docs" / "reference.py"))["current_page"]()
    assert text_of("commands.md") == generated, "Run: python docs/reference.py"


def test_every_key_and_setting_is_documented():
    assert [key for key in SHEET_KEYS if f"`{key}`" not in text_of("formats.md")] == []
    assert [key for key in HOUSE_RULE_PARSERS if f"`{key}`" not in text_of("checks.md")] == []


def test_the_example_sheet_plays(nsbu):
    [sheet] = re.findall(r"```json\n(.*?)```", text_of("formats.md"), re.DOTALL)
    (nsbu.folder / "mara.json").write_text(sheet)
    has(nsbu.json("roll longsword --faces 1"), total=5)


@pytest.mark.parametrize("page", sorted(PAGES))
def test_links_resolve(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text_of(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(target.name).lower())
            assert anchor in [heading.replace(" ", "-") for heading in headings], anchor


def test_the_files_that_the_architecture_names_are_there():
    named = re.findall(r"`([\w.]+/[\w./]+|\w+\.(?:py|js))`", text_of("architecture.md"))
    homes = [ROOT, ROOT / "nsbu_cli", ROOT / "nsbu_cli/web/pages"]
    assert named
    assert [name for name in named if not any((home / name).exists() for home in homes)] == []


def test_the_readmes_example_sessions_run(nsbu):
    nights = re.findall(r"```text\n(.*?)```", text_of("README.md"), re.DOTALL)
    for game, night in zip(("classic", "5e"), nights, strict=True):
        lines = [line.partition("  ")[0] for line in night.splitlines() if "serve" not in line]
        answers = nsbu.play(f"game {game}", *lines, options=f"--dir {game}")
        assert [answer["error"] for answer in answers if "error" in answer] == []


def test_the_example_lines_for_team_abilities_run(nsbu):
    rows = re.findall(r"(?m)^\| ([^|]+: [^|]+) \| `(.*?)` \|", text_of("effects.md"))
    nsbu.play("game classic", "hero Jen", "villain Krull", "hero Liv die wits=d20")
    assert len(rows) == 6
    for ability, line in rows:
        name = ability.replace("Bustin'", "Bustin' Makes Me Feel Good")
        answers = nsbu.play(f'liv gain "{name}"', "liv wits faces 20,20,1", line, *["undo"] * 3)
        assert [answer["error"] for answer in answers if "error" in answer] == []
