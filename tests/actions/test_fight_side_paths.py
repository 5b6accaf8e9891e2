"""Refused requests, turns that start late, and spells that a late change restores."""

import errno

import pytest

from nsbu_cli import Referee, Refusal
from nsbu_cli.storage.journal.commit import Journal


def sheet(nsbu, name):
    return Referee(nsbu.folder).show(name).sheet


def conditions(nsbu, name):
    return {effect.name for effect in sheet(nsbu, name).effects if effect.kind == "condition"}


@pytest.fixture
def blessed(nsbu):
    nsbu.do("new-character Sera --like cleric; new-character Pip --like rogue")
    nsbu.do("villain Brute --count 2 --hp 10 --ac 10 --attack sting=+20,6")
    nsbu.do("track hp 12 -c sera; cast bless --targets pip -c sera")
    return nsbu


@pytest.mark.parametrize(
    ("line", "mistake", "warning"),
    [
        ("cast 'hold person' --targets 'brute 1' -c sera", "--faces 99", "Bless ends for Pip"),
        ("cast bless --targets sera -c sera", "--faces 1", "stops concentrating"),
        ("track hp +99 -c sera", "--from nobody", "stops at"),
        ("ask dex -c pip", "--with nothing", "This replaces"),
        ("edit --level 5 -c ann", "--name Pip", "up to the player"),
    ],
)
def test_a_refusal_reports_no_change(blessed, line, mistake, warning):
    blessed.do("new-character Ann --hp 9 --level 1; ask wis -c pip")
    refused = blessed.run(f"{line} {mistake}")
    assert refused.status
    assert warning not in refused.err
    assert warning in blessed.run(line).err


@pytest.mark.parametrize("fall", ["track hp -6", "roll sting vs sera --faces 15"])
def test_a_spell_returns_when_its_casters_fall_is_taken_back(blessed, fall):
    blessed.do("roll sting vs sera -c 'brute 1' --faces 15")
    blessed.do(fall + (" -c sera" if "track" in fall else " -c 'brute 2'"))
    for verdict in ("hit", "miss", "hit", "miss"):
        blessed.do(f"verdict {verdict} -c 'brute 1'")
        assert ("Concentrating" in conditions(blessed, "sera")) == (verdict == "miss")
        assert ("Bless" in conditions(blessed, "pip")) == (verdict == "miss")


def test_a_spell_stays_ended_if_its_caster_would_have_fallen_anyway(blessed):
    blessed.do("roll sting vs sera -c 'brute 1' --faces 15; track hp -12 -c sera")
    blessed.do("verdict miss -c 'brute 1'")
    assert conditions(blessed, "pip") == set()


@pytest.fixture
def troll(nsbu):
    nsbu.do("new-character Ann --bonus initiative=-90; new-character Bob --bonus initiative=-90")
    nsbu.do("villain troll; track hp 20 -c troll")
    return nsbu


@pytest.mark.parametrize(
    ("before", "last"),
    [
        ("turns start --ask; answer -c ann", "answer -c bob"),
        ("turns start --ask; answer -c ann", "roll initiative -c bob"),
        ("turns start --ask", "answer --all"),
        ("turns start --ask", "roll initiative --who everyone"),
        ("turns start --ask", "ask --cancel"),
        ("turns start --ask; answer -c ann", "away bob"),
        ("turns start --who ann,bob", "turns add troll"),
        ("turns start --order ann,troll,bob", "remove ann"),
    ],
)
def test_a_monsters_turn_starts_once_however_it_gets_the_turn(troll, before, last):
    troll.do(before)
    assert sheet(troll, "troll").hp.value == 20
    assert troll.text(last).count("Troll regenerates 10") == 1
    assert troll.json("turns")["turn_start"]["regenerated"] == 10
    troll.do("new-character Cy --bonus initiative=-90")
    assert "regenerates" not in troll.text("turns add cy")
    assert sheet(troll, "troll").hp.value == 30


def test_a_monster_that_loses_the_initiative_waits_for_its_turn(troll):
    troll.do("edit --bonus initiative=90 -c bob; turns start --ask; answer --all")
    assert sheet(troll, "troll").hp.value == 20
    assert troll.json("next")["turn_start"]["regenerated"] == 10


@pytest.mark.parametrize("hp", [20, 84])
def test_a_monster_that_is_overtaken_regenerates_once_in_the_first_round(troll, hp):
    troll.do(f"track hp {hp} -c troll; edit --bonus initiative=-40 -c troll; turns start --ask")
    troll.do("answer --all; amend --bonus 99 -c bob; track hp -15 -c troll; next")
    assert (troll.json("turns")["current"], sheet(troll, "troll").hp.value) == ("Troll", hp - 5)
    troll.do("track hp 20 -c troll; next; next; next")
    assert sheet(troll, "troll").hp.value == 30


@pytest.mark.parametrize("change", ["--bonus -99 -c bob", "--bonus 99 -c troll"])
def test_a_monsters_turn_starts_when_an_amended_roll_puts_it_first(troll, change):
    troll.do(f"edit --bonus initiative=60 -c bob; turns start --seed 1; amend {change}")
    assert (troll.json("turns")["current"], sheet(troll, "troll").hp.value) == ("Troll", 30)
    troll.do("amend --bonus 1 -c troll")
    assert sheet(troll, "troll").hp.value == 30


def test_a_new_initiative_roll_starts_the_turn_of_the_monster_that_it_puts_first(troll):
    troll.do("edit --bonus initiative=60 -c bob; turns start")
    shown = troll.text("roll initiative --bonus -99 -c bob")
    assert (shown.count("Troll's turn"), shown.count("Troll regenerates 10")) == (1, 1)
    assert sheet(troll, "troll").hp.value == 30


@pytest.mark.parametrize("last", ["next", "remove ogre", "away ogre"])
def test_a_monster_that_another_overtakes_starts_its_turn_once(troll, last):
    troll.do("turns start; villain ogre; edit --bonus initiative=90 -c ogre")
    assert "Actions: Greatclub" in troll.text("turns add ogre")
    assert "Troll regenerates 10, to hp 30" in troll.text(last)
    assert sheet(troll, "troll").hp.value == 30


def test_a_turn_start_follows_the_seed_of_any_command(nsbu):
    nsbu.do("new-character Ann --bonus initiative=-90; villain 'young red dragon'")
    nsbu.do("roll fire-breath vs ann -c dragon --seed 1; track hp 5 -c ann; turns start --ask")
    rolled = []
    for seed in [*range(5), *range(5)]:
        rolled += nsbu.do(f"answer -c ann --seed {seed}; turns")["turn_start"]["recharges"]
        nsbu.do("undo")
    assert rolled[:5] == rolled[5:] != rolled[:1] * 5


def test_a_failed_save_reports_no_change(blessed, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Journal, "commit", fail)
    with pytest.raises(Refusal, match="space") as refused:
        Referee(blessed.folder).gain("Stunned", character="sera")
    assert refused.value.warnings == ()


def test_a_refusal_still_reports_a_problem_with_the_table(blessed):
    (blessed.folder / "copy.json").write_bytes(
        Referee(blessed.folder).show("pip").path.read_bytes()
    )
    assert "nsbu uses the first" in blessed.run("roll nonsense -c pip").err


@pytest.mark.parametrize("verb", ["", "legendary"])
def test_a_legendary_action_on_several_targets_is_used_once(nsbu, verb):
    nsbu.do("game 5e; new-character Al --like fighter; new-character Bo --like cleric")
    nsbu.do("villain Dragon --like adult-red-dragon; turns start --order al,dragon,bo")
    [used] = nsbu.play(f"dragon {verb} wing attack on heroes")
    assert sorted(roll["character"] for roll in used["rolls"]) == ["Al", "Bo"]
    assert nsbu.json("show -c dragon")["features"]["legendary_actions_used"] == 2
