"""The public Python API: `Referee`, its results and its refusals."""

import copy
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from nsbu_cli import Referee, Refusal, WayOut
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.games.definitions import FLUX, GAMES
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import make_sheet
from tests.support.driver import has


@pytest.fixture
def referee(nsbu):
    nsbu.seat("Jennifer Drips", dice={"dex": 12}, tokens=4)
    nsbu.seat("Vic", tokens=4)
    return Referee("characters")


def test_a_roll_and_a_spend(referee, capsys):
    roll = referee.roll("stealth", dc=20, character="jen", faces=[10])
    assert (roll.total, roll.passed, roll.spendable) == (10, False, 4)
    roll = referee.spend(4, faces=[8])
    assert (roll.total, roll.passed) == (20, True)
    assert [(link.die, link.value) for link in roll.chain] == [("d12", 12), ("d20", 8)]
    assert capsys.readouterr() == ("", "")
    with pytest.raises(AttributeError):
        roll.record.total = 99


def test_the_command_line_and_the_referee_share_one_table(referee, nsbu):
    referee.roll("stealth 20", character="jen", faces=[10])
    has(nsbu.json("spend-tokens 4 --faces 8"), total=20, character="Jennifer Drips")
    nsbu.json("roll str 2 --faces 1 -c vic")
    assert referee.spend("pass").passed


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"check": "stelth"}, "unknown-check"),
        ({"check": None}, "unknown-check"),
        ({"character": "nobody"}, "unknown-character"),
        ({"character": None}, "who"),
        ({"dc": 10**9}, "bad-value"),
        ({"dc": "high"}, "bad-value"),
        ({"dc": 1, "difficulty": "hard"}, "misuse"),
        ({"bonus": 1.5}, "misuse"),
        ({"faces": [4]}, "out-of-faces"),
        ({"faces": 4}, "misuse"),
        ({"faces": [9]}, "bad-value"),
        ({"seed": [1]}, "bad-value"),
        ({"note": 7}, "bad-value"),
        ({"take_half": True}, "other-game"),
    ],
)
def test_bad_values_are_refused_by_a_code_and_change_nothing(referee, nsbu, values, code):
    before = nsbu.files()
    with pytest.raises(Refusal) as refused:
        referee.roll(**{"check": "dex", "character": "vic"} | values)
    assert (refused.value.code, nsbu.files()) == (code, before)
    assert "--" not in str(refused.value)


def test_a_suggestion_can_be_run_as_a_method_call(referee):
    referee.roll("dex 9", character="vic", faces=[1])
    with pytest.raises(Refusal) as refused:
        referee.spend(6)
    assert refused.value.way_out == WayOut("award", "vic", {"amount": 2})
    action, character, values = refused.value.way_out
    getattr(referee, action)(character=character, **values)
    assert referee.spend(6, faces=[1]).total == 5


def test_warnings_come_with_their_result(referee, nsbu):
    nsbu.hand_edit("vic.json", tokns=3)
    [warning] = referee.roll("dex", character="vic").warnings
    assert "Did you mean 'tokens'?" in warning
    assert referee.roll("dex", character="jen").warnings == ()


def changeable_parts(value, path="result"):
    if isinstance(value, list | set) or (isinstance(value, dict) and type(value) is not FrozenDict):
        yield path
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from changeable_parts(inner, f"{path}[{key}]")
    elif isinstance(value, tuple):
        for name, inner in zip(getattr(value, "_fields", range(len(value))), value, strict=True):
            yield from changeable_parts(inner, f"{path}.{name}")
    elif isinstance(value, BaseModel):
        for name, inner in vars(value).items():
            yield from changeable_parts(inner, f"{path}.{name}")


def test_no_part_of_a_result_can_be_changed(referee, nsbu):
    nsbu.hand_edit("vic.json", diary={"days": [1]})
    results = [
        referee.new_character("Kim", rules="classic", house_rules={"ties_pass": False}),
        referee.gain("Burglar"),
        referee.track("hp", "3/9"),
        referee.roll("sneak 9 secret", faces=[4, 1]),
        referee.reveal(),
        referee.roll("dex vs jen", character="vic"),
        referee.dice("2d6", character="vic"),
        referee.start_turns(),
        *(referee.undo(), referee.redo(), referee.party(), referee.odds("dex", character="vic")),
        *(referee.catalogue("classic"), referee.rules("flux"), referee.recap()),
        *(*referee.log().events(), referee.end_session(who="heroes")),
    ]
    assert [path for result in results for path in changeable_parts(result)] == []


def test_a_change_to_a_result_is_an_error_and_is_not_saved(referee):
    sheet = referee.show("jen").sheet
    with pytest.raises(TypeError):
        sheet.dice["str"] = 12
    with pytest.raises(AttributeError):
        sheet.all_dice = {}
    assert referee.award(1, character="jen").sheet.all_dice["str"] == 4
    assert pickle.loads(pickle.dumps(sheet)) == copy.deepcopy(sheet) == sheet
    assert json.dumps(sheet.dice) == '{"dex": 12}'


def test_threads_share_a_referee(referee):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: referee.roll("dex 99", character="vic", faces=[1]), range(40)))
    assert referee.show("vic").sheet.tokens == 44


@pytest.mark.parametrize(
    ("script", "absent"),
    [
        ("from nsbu_cli import Referee; Referee().roll('dex')", {"typer", "rich"}),
        (
            "from nsbu_cli.cli.app import run, CliState; run(['roll', 'dex', '--json'], "
            "CliState())",
            {"rich"},
        ),
    ],
)
def test_unneeded_modules_are_not_imported(vic, script, absent):
    script += "; import sys; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "nsbu_cli.actions" in loaded
    assert not absent & loaded


@pytest.mark.parametrize("value", [make_sheet({"name": "Vic"}), Roll(check="dex")])
def test_a_misspelt_update_is_an_error(value):
    with pytest.raises(TypeError, match="tokns"):
        value.changed(tokns=3)


def test_a_fourth_game_is_one_value_and_leaves_the_others_alone(nsbu, monkeypatch):
    noir = FLUX._replace(name="noir", difficulties={"hard": 9, "grim": 12})
    monkeypatch.setitem(GAMES, "noir", noir)
    nsbu.json("new-character Sam --rules noir")
    nsbu.json("new-character Rook --rules flux")
    rolls = nsbu.json("roll wits hard --all")["rolls"]
    assert {roll["character"]: roll["dc"] for roll in rolls} == {"Sam": 11, "Rook": 5}
    has(nsbu.json("roll tech grim -c sam"), dc=14)
    assert "no difficulty 'grim'" in nsbu.refused("roll tech --difficulty grim -c rook")
