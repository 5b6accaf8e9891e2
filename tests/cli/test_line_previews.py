"""The preview and highlighting of a line while it is typed, and `explain`."""

import random
import shutil
import threading
from fractions import Fraction
from types import SimpleNamespace

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from prompt_toolkit.document import Document

from nsbu_cli.actions.framework.action_registry import action_named, all_actions
from nsbu_cli.actions.framework.dispatch import dry_run
from nsbu_cli.cli.prompt import preview, status_bar
from nsbu_cli.cli.prompt.line_editor import _PromptLexer
from nsbu_cli.cli.prompt.status_bar import StatusBar, StatusBarContent, build_bar_content
from nsbu_cli.cli.state import CliState
from nsbu_cli.dice import face_sources
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.odds.before_rolling import chance_defender_wins
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import make_sheet
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views import previews
from tests.actions.test_dry_run import every_file


@pytest.fixture
def table(nsbu):
    nsbu.do(
        "new-character Nyx --rules flux --tokens 5; new-character Ada --rules 5e --hp 20;"
        "new-character Pip --rules 5e --hp 20 --tokens 4 --attack shortbow=+5,1d6+3;"
        "villain Goblin --count 2 --hp 7 --ac 15"
    )
    return nsbu


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        (
            "pip shortbow vs goblin 1 adv",
            "Pip attacks Goblin 1 with Shortbow, with advantage: 79.8%",
        ),
        ("pip shortbow vs goblin 1 dc 15", "Pip attacks Goblin 1 with Shortbow, AC 15: 55%"),
        ("villain Krull --die all=d8", "Adds a villain named Krull, all d8"),
        ('villain "Krull all d8"', 'Adds a villain named "Krull all d8"'),
        ('dex 4 +1 secret "up it"', 'Pip rolls Dexterity, DC 4, +1, in secret, noted "up it": 50%'),
        ("dex 4 faces 2", "Pip rolls Dexterity, DC 4, with real dice 2"),
        ("nyx fight hard", "Nyx rolls Fight, hard (DC 5): 20.8%"),
        ("ada and pip dex 3", "Ada and Pip roll Dexterity, DC 3: Ada 50%, Pip 50%"),
        ("ask ada dex 3", "Calls for a roll: Ada rolls Dexterity, DC 3: 50%"),
        ("ada hp -7", "Changes hp by -7 for Ada: hp 20/20 → 13/20"),
        ("ada hp -2d4", "Changes hp by -2d4 for Ada"),
        ("note secret Krull lies", 'Writes the secret note "Krull lies"'),
        ("add 2 wolves", "Adds Wolf 1 and Wolf 2 to the villains, like the book's Wolf"),
        ("ada dex save 4", "Ada rolls Dexterity Save, DC 4: 25% to save"),
        ("undo", "Takes back the last change for Goblin 1 and Goblin 2"),
        ("scene The Vault", 'Titles the scene "The Vault"'),
        ("game flux", "Sets the table's game to flux"),
        ("clock doom 4", "Changes the clock doom to 4: doom 0/4"),
        ("nyx injure moderate", "Injures Nyx, level moderate: injury none → moderate"),
        ("pip drinks a healing potion", "Pip drinks a Potion of Healing"),
        ("pip casts potion on ada", "Pip gives Ada a Potion of Healing"),
        (
            "pip casts bless on ada",
            "Pip casts Bless on Ada: Pip gains Concentrating (lasts 1 minute);"
            " Ada gains Bless (lasts 1 minute)",
        ),
        ("ada is prone", 'Gives Ada "Prone"'),
        (
            "ada hp -7 and is prone",
            'Changes hp by -7 for Ada: hp 20/20 → 13/20; then gives Ada "Prone"',
        ),
        (
            "ada is prone then pip drinks a healing potion",
            'Gives Ada "Prone"; then Pip drinks a Potion of Healing',
        ),
        ("quit", "Leaves the table"),
    ],
)
def test_a_preview_describes_the_line(table, line, heard):
    assert table.play(f"explain {line}") == [{"heard": heard}]
    assert table.json(["explain", line]) == {"heard": heard}


@pytest.mark.parametrize(
    "line",
    [
        "wyn casts fireball on goblins and pip",
        "wyn casts hold person on pip",
        "wyn casts fireball on goblins and pip secretly",
        "dragon fire breath on heroes",
        "heroes dex save 14 damage 3d6",
        "heroes stealth 12 adv +d4",
        "goblins attack pip",
        "all perception 13",
        "all death save",
    ],
)
def test_a_groups_preview_needs_no_rolls_and_matches_a_full_dry_run(nsbu, monkeypatch, line):
    nsbu.do(
        "new-character Wyn --like wizard; new-character Pip --like rogue; villain goblin --count 3;"
        "villain Dragon --like red-dragon-wyrmling; gain restrained -c goblin-1;"
        "gain bless -c pip; ask perception 13 --who wyn"
    )
    with monkeypatch.context() as patch:
        patch.delattr("nsbu_cli.actions.steps.rolling.roll_check")
        [short] = nsbu.play(f"explain {line}")
    monkeypatch.setattr(preview, "dry_run", lambda *arguments: dry_run(*arguments[:-1]))
    assert nsbu.play(f"explain {line}") == [short]
    assert ("heard" in short) == ("death" not in line)


def test_a_groups_preview_checks_real_faces(nsbu):
    nsbu.do("new-character Wyn --like wizard; villain goblin --count 2")
    [refused] = nsbu.play("explain wyn casts fireball on goblins --faces 3,4,5")
    assert "too many numbers" in refused["error"]


def test_a_preview_says_whose_turn_ends_a_condition(table):
    heard = table.json(["explain", "pip is poisoned until the end of ada's next turn"])["heard"]
    assert heard.startswith('Gives Pip "Poisoned" until the end of Ada\'s next turn:')


def test_a_preview_says_that_a_clock_will_be_hidden(table):
    table.do("track alarm 2/6 --table")
    assert (
        table.json(["explain", "alarm secret"])["heard"]
        == "Hides alarm from the players: alarm 2/6"
    )


def test_an_effect_that_changes_is_not_described_as_gained(table):
    table.do("new-character Brann --like fighter")
    assert "Second Wind changes" in table.json(["explain", "Brann levels up"])["heard"]


def test_a_shells_quotes_are_put_back(table):
    heard = table.json(["explain", "villain", "Krull all d8"])["heard"]
    assert heard == 'Adds a villain named "Krull all d8"'


def test_a_preview_shows_the_same_refusal_as_running_the_line(table):
    explained, entered = table.play("explain pip stelth 15", "pip stelth 15")
    assert "error" in entered
    assert explained == entered
    assert "stelth" in table.refused(["explain", "pip stelth 15"])


def test_listed_choices_remain_after_a_preview(table):
    _, explained, taken = table.play("dex 4 faces 3", "explain 1", "1")
    assert "Pip's roll" in explained["heard"]
    assert taken["spent"]


def test_every_template_matches_an_action_and_its_parameters():
    names = {action.name for action in all_actions()}
    for key in previews._ACTION_TEMPLATES:
        name, *value = key.split()
        assert name in names
        assert set(value) <= action_named(name).parameters.keys()


def test_an_action_without_a_template_is_described_by_its_command(table, monkeypatch):
    monkeypatch.setattr(previews, "_ACTION_TEMPLATES", {})
    assert table.json(["explain", "award 2 -c ada"]) == {"heard": "Award 2 for Ada: tokens 0 → 2"}


def test_a_tie_counts_for_the_defender(table):
    heard = table.json(["explain", "pip str vs ada"])["heard"]
    assert heard.startswith("Pip rolls Strength, and against that Ada rolls Strength: ")
    assert 35 < float(heard.split(": ")[1].split("%")[0]) < 45


def test_a_contests_chance_is_that_of_every_pair_of_totals():
    def totals(size=4, weight=Fraction(1), base=0):
        for face in range(1, size):
            yield base + face, weight / size
        if base < 100:
            yield from totals({12: 20, 20: 20}.get(size, size + 2), weight / size, base + size)

    one, two = (
        set_up_check(
            make_sheet({"name": "A"}), Declaration("dex", modifier=bonus, takes_no_dc=True)
        )
        for bonus in (0, 2)
    )
    holds = sum(p * q for mine, p in totals() for theirs, q in totals() if mine >= theirs + 2)
    assert abs(chance_defender_wins(one, two) - holds) < 1e-5


_LINES = st.tuples(
    st.sampled_from(["", "pip", "ada", "nyx", "goblin 1", "everyone", "ask pip", "bob"]),
    st.sampled_from(
        [
            *("dex", "stealth 12", "dex save 9", "fight hard", "shortbow vs goblin 2", "dex 5"),
            *("str vs ada", "hp -3", "hp -2d4", "2d6+1", "spend 2", "undo", "gain poisoned"),
            *("injure", "award 2", "turns start", "next", "villain Krull", "end-session", "show"),
            *("verdict 3", "note hello", "rest", "stabilize", "1", "dex 9 faces 4"),
        ]
    ),
    st.sampled_from(["", "", "", "adv", "+2", "secret", "blorp", "15", '"a note"', "--all"]),
).map(lambda parts: " ".join(filter(None, parts)))


def test_explain_changes_nothing_rolls_no_dice_and_agrees_with_a_real_run(table, tmp_path):
    table.do("roll dex 6 -c pip --faces 2")
    start = shutil.copytree(table.folder, tmp_path / "start")

    @settings(max_examples=100, phases=[Phase.generate])
    @given(_LINES)
    def holds(line):
        shutil.rmtree(table.folder)
        shutil.copytree(start, table.folder)
        before = every_file(table.folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.delattr(random.Random, "randint")
            table.run(["explain", "--", line])  # Opening the prompt writes a file of its own.
            assert every_file(table.folder) == before
            [explained] = table.play(f"explain {line}")
            patch.undo()
            # Other stand-in dice must give the same words, or those would tell of them.
            patch.setattr(face_sources, "_MIDDLE_FACE_THROWS", 0)
            assert table.play(f"explain {line}") == [explained]
        [entered] = table.play(line)
        assert ("error" in explained) == ("error" in entered), (explained, entered)
        is_new = not any(word in line for word in ("spend", "verdict"))
        for roll in entered.get("rolls", [entered]) if is_new else ():
            if "chain" in roll:
                assert roll["character"] in explained["heard"]
                assert roll["check"][:3] in explained["heard"].lower()
                is_told = roll["dc"] and not (
                    {"against", "target"} & roll.keys() or "rolls" in entered
                )
                assert not is_told or f"DC {roll['dc']}" in explained["heard"]

    holds()


def shown(table, text):
    state = CliState(at_prompt=True, folder=str(table.folder))
    return build_bar_content(text, Table(table.folder), state, 80)


def kinds(table, text, cursor=None):
    pieces = shown(table, text).highlight(text, len(text) if cursor is None else cursor)
    assert "".join(word for _, word in pieces) == text
    return {word: style.removeprefix("class:") for style, word in pieces if style}


def test_names_checks_and_numbers_are_coloured_but_not_in_text(table):
    colours = {"Pip": "name", "stealth": "check", "15": "number", "+d4": "number"}
    assert kinds(table, 'Pip stealth 15 +d4 "ada has 3"') == colours
    assert kinds(table, "note ada has 3") == {}


def test_an_unrecognized_word_is_marked_once_it_is_finished(table):
    assert kinds(table, "pip blorp") == {"pip": "name"}
    assert kinds(table, "pip blorp ") == {"pip": "name", "blorp": "stray"}
    assert shown(table, "pip blorp ").is_refused


def test_an_error_in_the_preview_keeps_the_status_bar(table, monkeypatch):
    monkeypatch.setattr(status_bar, "describe_parsed_line", lambda *_: 1 / 0)
    assert shown(table, "dex 5") == shown(table, "")
    assert "Pip" in shown(table, "").status


def test_typing_is_not_blocked_and_the_latest_text_is_previewed():
    busy, go, drawn, seen = threading.Event(), threading.Event(), threading.Event(), []

    shown_texts = []

    def work_out(text):
        seen.append(text)
        busy.set()
        assert go.wait(10)
        return StatusBarContent(preview=text)

    following = StatusBar(
        work_out, lambda: (shown_texts.append(following.content.preview), drawn.set())
    )
    following.set_text("d")
    assert busy.wait(10)
    following.set_text("de")
    following.set_text("dex")
    go.set()
    assert drawn.wait(10)
    following.close()
    assert (shown_texts, seen[:2]) == (["dex"], ["d", "dex"])


def test_colours_that_come_after_the_text_are_drawn(table):
    following = SimpleNamespace(content=StatusBarContent())
    line = _PromptLexer(following).lex_document(Document("pip dex"))
    following.content = shown(table, "pip dex")
    assert line(0)[0] == ("class:name", "pip")
