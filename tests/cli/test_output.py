"""Terminal output: escaping of users' text, widths, encodings, help and completion."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from nsbu_cli import Referee, __version__
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.views.terminal.gm_screen import gm_screen
from tests.support.driver import PROGRAM
from tests.support.forking import modules_loaded_by

MARKUP = ["Vic [/bold]", "[gm] Vic", "Vic :fire:", "vic \\[d6]"]


@pytest.mark.parametrize("text", MARKUP)
def test_users_text_is_shown_as_typed(nsbu, text):
    assert text in nsbu.text(["new-character", text, "--rules", "flux"])
    assert nsbu.text(["roll", "wits", "--note", text]).count(text) == 2
    assert nsbu.text(["consequence", text]).count(text) == 2
    for line in ("show", "party", "log", "odds wits", "roll wits --all", "undo", "end-session"):
        assert text in nsbu.text(line), line
    assert nsbu.refused("heal").startswith(text)


@pytest.mark.parametrize(
    "line", [["roll", "\x1b[2J"], ["show", "-c", "\u202e"], ["roll", "--\x1b[2J"], ["\x1b[2J"]]
)
def test_errors_spell_out_control_characters(vic, line):
    message = vic.run(line).err
    assert message
    assert not {"\x1b", "\u202e"} & set(message)


@pytest.mark.parametrize(
    "text",
    [
        "**Vic** _x_",
        "[a](http://b.example)",
        "<b>x</b> &amp;",
        "`x` ~~y~~ #",
        "a|b \\",
        "![x](y) *",
        "1. x",
    ],
)
def test_users_text_stays_text_in_markdown(nsbu, text):
    nsbu.json(["new-character", text])
    nsbu.json(["roll", "dex", "--note", text])
    blocks = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(nsbu.text("log --markdown"))
    )
    inline = [token for block in blocks for token in block.children or ()]
    assert {token.type for token in inline} == {"text", "strong_open", "strong_close"}
    assert sum(token.content == text for token in inline) == 3
    assert sum(text in token.content for token in inline) == 5


@pytest.mark.parametrize("width", [40, 80, 120])
@pytest.mark.parametrize("drawn", [False, True])
def test_every_view_fits_and_keeps_its_values(nsbu, monkeypatch, width, drawn):
    monkeypatch.setenv("COLUMNS", str(width))
    if drawn:
        monkeypatch.setenv("FORCE_COLOR", "1")
    nsbu.seat("Jennifer Drips", bonuses={"sleight-of-hand": 11}, tokens=9)
    nsbu.seat("Rook", rules="flux", mastery={"weapons": 100}, injury="mild", tokens=9)
    views = {
        "roll dex 60 --faces 4,6,8,10,12,20,19 -c jen": ["79", "d20"],
        "show -c jen": ["sleight-of-hand +11", "d20"],
        "show -c rook": ["mastery 100"],
        "party": ["weapons d4+100", "dex d20"],
        "odds dex -c jen": ["DC 20", "25%"],
        "odds fight -c rook": ["DC 8", "8.3%"],
        "odds --die all --dc 100..102 --tokens 1": ["102", "<0.1", "d20"],
        "odds --die all --rules flux": ["8.3"],
        "rules flux": ["damn-near-impossible +6"],
        "log": ["79"],
    }
    for line, values in views.items():
        shown = Text.from_ansi(nsbu.text(line)).plain
        assert all(value in shown for value in values), shown
        assert all(cell_len(row) <= width for row in shown.splitlines() if "Table:" not in row), (
            shown
        )


def test_a_narrow_screen_breaks_lines_between_their_parts(vic, monkeypatch):
    # Rich leaves the last column empty in a pipe or an old console on Windows.
    monkeypatch.setenv("COLUMNS", "41" if Console().legacy_windows else "40")
    assert vic.text("roll dex 50 --faces 4,6,8,10,10").splitlines()[6:] == [
        "4 + 6 + 8 + 10 + 10 = 38",
        "vs DC 50  ✘ FAIL by 12",
        "Dexterity is now a d12.",
        "Turbo tokens: 5 (+1 earned, 4 spendable)",
        "▶ Spend 4 tokens: blow up to a d20. The ",
        "  chance to pass is then 55%:",
        "  nsbu spend-tokens 4",
    ]


def test_a_pipe_gets_the_full_output_in_plain_text(nsbu):
    nsbu.seat("Vic", bonuses={"dex": 1}, tokens=9)
    nsbu.json("roll dex --dc 14 --faces 4,5")
    assert nsbu.text("spend-tokens 2 --faces 1").splitlines() == [
        "Vic · Dexterity · DC 14",
        "  d4: 4 💥 BLOWS UP → d6",
        "  d6: 5+1 = 6 💥 BLOWS UP → d8",
        "  d8: 1",
        "Tokens boost the d6 by 1.",
        "4 + 6 + 1 + 1 bonus = 12 vs DC 14  ✘ FAIL by 2",
        "Dexterity is now a d8.",
        "Spent 2 tokens.",
        "Turbo tokens: 8 (+1 earned, 7 spendable)",
        "▶ Spend 4 tokens: pass (100%): nsbu spend-tokens 4",
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_narrow_encoding_cannot_crash_a_roll(nsbu, monkeypatch, encoding):
    nsbu.json("new-character 'Łucja 🎲'")
    monkeypatch.setenv("PYTHONIOENCODING", encoding)
    monkeypatch.setenv("COLUMNS", "20")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    for line in ("roll dex --dc 15 --faces 4,1", "show", "--help"):
        result = nsbu.process(line)
        assert (result.status, result.err) == (0, "")
        assert "\x1b" not in result.out
    assert json.loads(nsbu.process("show --json").out)["name"] == "Łucja 🎲"
    assert nsbu.json("show")["tokens"] == 1


def test_json_is_never_wrapped(nsbu, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    assert nsbu.json(["new-character", "Long Name " * 9 + "X"])["name"] == "Long Name " * 9 + "X"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_an_example_and_json(nsbu, command):
    shown = nsbu.text(f"{command} -h")
    assert f"nsbu {command}" in shown.partition("Examples:")[2]
    assert "--json" in shown
    assert command in nsbu.text("--help")


def test_version(nsbu):
    assert nsbu.text("--version") == f"nsbu {__version__}\n"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("nsbu sp", ["spend-tokens"]),
        ("nsbu roll sl", ["sleight-of-hand"]),
        ("nsbu roll -c rook t", ["tech", "tough"]),
        ("nsbu show -c j", ["jennifer-drips"]),
        ("nsbu use Je", ["Jennifer-drips"]),
        ("nsbu roll Ste", ["Stealth"]),
        ("nsbu show --character=je", ["jennifer-drips"]),
    ],
)
def test_shell_completion(nsbu, typed, expected):
    nsbu.seat("Jennifer Drips")
    nsbu.seat("Rook", rules="flux")
    request = {
        "_NSBU_COMPLETE": "complete_bash",
        "COMP_WORDS": typed.replace(" ", "\n"),
        "COMP_CWORD": str(typed.count(" ")),
    }
    assert subprocess.check_output(PROGRAM, env=os.environ | request, text=True).split() == expected


@pytest.mark.skipif(sys.platform == "win32", reason="zsh is for POSIX systems")
def test_completion_is_installed_for_zsh(nsbu, tmp_path):
    (tmp_path / "home").mkdir()
    with patch("shellingham.detect_shell", return_value=("zsh", "")), suppress(SystemExit):
        nsbu.run("--install-completion")
    lines = (tmp_path / "home" / ".zfunc" / "_nsbu").read_text().splitlines()
    assert "compdef _nsbu_completion nsbu" in lines


@pytest.mark.parametrize("line", ["roll dex --dc 15", "--help"])
def test_slow_modules_load_only_for_their_own_commands(vic, line):
    _, loaded = modules_loaded_by(line.split())
    assert "nsbu_cli.actions.handlers.rolls" in loaded
    assert (
        not {"nsbu_cli.importers", "prompt_toolkit", "d20", "httpx", "pypdf", "starlette"} & loaded
    )
    assert ("nsbu_cli.actions.handlers.odds_and_rules" in loaded) is (line == "--help")
    for_fights = ["rules.book", "rules.sheets.spellcasting", "rules.sheets.monster_features"]
    for_fights += ["actions.steps.follow_up_saves", "actions.steps.roll_consequences"]
    for_fights += ["views.terminal.turn_lines", "views.terminal.call_lines"]
    for_fights += ["views.terminal.sheet_panel", "views.effect_sentences"]
    assert line == "--help" or not {f"nsbu_cli.{name}" for name in for_fights} & loaded


@pytest.mark.parametrize(
    ("sheet", "line", "cheer"),
    [
        ({"dice": {"dex": 12}}, "roll dex --faces 12,3", "MAXED OUT"),
        ({}, "roll dex --faces 4,6,1", "DOUBLE BLAST: blew up 2 times"),
        ({"rules": "flux"}, "roll wits --faces 4,3", "CRITICAL!"),
        ({"rules": "classic", "injury": "severe"}, "roll tough 9 --faces 1", "ADRENALIZED"),
        ({"rules": "classic", "injury": "severe"}, "injure", "ADRENALIZED"),
        ({"rules": "classic"}, "roll wits --faces 4,1", "New abilities to buy: La Familia"),
    ],
)
def test_notable_results_are_highlighted(nsbu, monkeypatch, sheet, line, cheer):
    monkeypatch.setenv("FORCE_COLOR", "1")
    nsbu.seat("Vic", **sheet)
    assert cheer in nsbu.text(line)


@pytest.mark.parametrize("width", [40, 80, 120])
def test_the_gms_screen_fits_its_pane(vic, width):
    vic.play(
        "villain Goon count 5",
        "track hp 7/7 who villains",
        "turns start order everyone",
        "dex 30 faces 4,6,8,2",
    )
    referee = Referee(vic.folder)
    rows = gm_screen(referee.party(), list(referee.log().events())[::-1], width, 24)
    assert len(rows) <= 24
    assert all(row.cell_len <= width for row in rows)
    shown = "\n".join(row.plain for row in rows)
    assert all(part in shown for part in ("d10", "Vic's turn", "can spend 4", "Goon 5 · hp 7/7"))
