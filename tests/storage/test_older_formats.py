"""Opening tables stored by earlier releases, and users' keys that clash with built-in ones."""

import json
import shutil

import pytest

from tests.support.driver import ROOT, has


@pytest.mark.parametrize("written", [{}, {"format": 1}, {"format": 2}, {"format": 3}])
@pytest.mark.parametrize("mark", [{"villain": True}, {"villain": "yes"}, {"Villain": True}])
def test_a_handwritten_villain_is_one_in_any_format(vic, written, mark):
    vic.seat("Krull", **written, **mark)
    result = vic.run("party --json")
    party = json.loads(result.out)
    assert [[s["name"] for s in party[side]] for side in ("characters", "villains")] == [
        ["Vic"],
        ["Krull"],
    ]
    assert result.err == ""
    has(vic.json("roll dex 99 --who villains")["rolls"][0], character="Krull", tokens=0)


def test_a_users_old_key_with_a_valid_value_is_adopted(nsbu):
    nsbu.seat("Vic", effects=[{"name": "X", "does": ["dc -9"]}], counters={"hp": "3/9"})
    has(nsbu.json("roll dex 9 --faces 1"), dc=0)
    has(nsbu.json("show"), counters={"hp": {"value": 3, "max": 9}})


@pytest.mark.parametrize(
    ("written", "key"), [(1, "effects"), (1, "villain"), (1, "held"), (2, "held")]
)
def test_a_users_old_key_with_an_invalid_value_is_renamed_with_one_notice(nsbu, written, key):
    path = nsbu.seat("Vic", format=written, **{key: "a cold", f"my_{key}": "taken"})
    assert nsbu.run("gain Bless").err.count(f"'my_{key}_2'") == 1
    assert nsbu.run("roll dex").err == ""
    has(json.loads(path.read_bytes()), **{f"my_{key}_2": "a cold", f"my_{key}": "taken"})


def test_in_the_format_that_has_the_key_a_bad_value_is_refused(nsbu):
    nsbu.seat("Vic", format=2, effects="a cold")
    assert "field 'effects'" in nsbu.refused("show")


@pytest.mark.parametrize(("written", "friends_tokens"), [(2, 2), (3, 0)])
def test_a_stored_suit_up_is_for_everyone(nsbu, written, friends_tokens):
    suit_up = {"name": "Alpha Squad: Suit Up", "does": ["tokens 2"], "uses": 1, "per": "session"}
    nsbu.seat("Jack", format=written, rules="classic", effects=[suit_up])
    nsbu.seat("Liv", rules="classic")
    has(nsbu.do("invoke suit up -c jack; show liv"), tokens=friends_tokens)


def test_a_table_stored_by_format_3_opens_whole(nsbu):
    """It is never regenerated. It stopped in a fight, with a miss to mend and a call open."""
    shutil.copytree(ROOT / "tests" / "stored" / "format-3", nsbu.folder, dirs_exist_ok=True)
    stored, party = nsbu.sheets(), nsbu.run("party --json")
    assert party.err == ""
    party = json.loads(party.out)
    brann, mara = party["characters"]
    has(
        brann,
        catchphrase="Not today",
        training={"level": 5, "proficient": ["athletics"], "expertise": []},
    )
    has(mara, death_saves={"passes": 0, "failures": 1}, held={"tokens": 1, "dice": {}})
    assert [(each["name"], each["away"]) for each in party["villains"]] == [
        ("Dragon", True),
        ("Goblin", False),
    ]
    assert party["counters"] == {
        "alarm": {"value": 1, "max": 6},
        "doom": {"value": 3, "secret": True},
    }

    has(nsbu.json("spend-tokens 2 -c brann"), passed=True, target="Goblin", damage=6)
    has(nsbu.json("answer --faces 1"), character="Brann", dc=9, damage=4)
    nsbu.do("undo; undo")
    assert nsbu.sheets() == stored
    for _ in nsbu.json("log")["entries"][:-4]:
        nsbu.text("undo")
    assert nsbu.sheets() == {}


def test_a_table_stored_by_format_4_opens_whole(nsbu):
    """It is never regenerated. It stopped in a fight, with a hit open and a breath called."""
    shutil.copytree(ROOT / "tests" / "stored" / "format-4", nsbu.folder, dirs_exist_ok=True)
    stored, party = nsbu.sheets(), nsbu.run("party --json")
    assert party.err == ""
    party = json.loads(party.out)
    (pip,), (dragon, owlbear) = party["characters"], party["villains"]
    has(pip, hit_die="d8", resists=["fire"], vulnerable=["cold"])
    assert pip["counters"]["temp-hp"] == {"value": 4}
    has(owlbear, multiattack=["beak", "claws"], traits=["Keen Sight and Smell"])
    has(dragon, immune=["fire"])

    assert nsbu.do("verdict miss -c pip; show owlbear")["counters"]["hp"]["value"] == 59
    has(nsbu.json("answer --faces 1"), dc=13, note="Dragon's Fire Breath")
    assert nsbu.do("next; next; next")["ended"] == [{"character": "Owlbear", "effect": "Stunned"}]
    nsbu.do("undo; undo; undo; undo; undo")
    assert nsbu.sheets() == stored
    for _ in nsbu.json("log")["entries"][:-10]:
        nsbu.text("undo")
    assert nsbu.sheets() == {}


def test_a_table_stored_by_format_5_opens_whole(nsbu):
    """It is never regenerated. A wolf has just bitten a concentrating cleric: two saves are due."""
    shutil.copytree(ROOT / "tests" / "stored" / "format-5", nsbu.folder, dirs_exist_ok=True)
    stored = nsbu.sheets()
    assert nsbu.run("party").err == ""
    has(nsbu.json("show sera")["spellcasting"], ability="wis", dc=13, bonus=5)
    has(nsbu.json("show bruna"), ready_hero="Fighter", multiattack=["longsword"] * 2)
    has(nsbu.json("show adult")["features"], legendary_actions_used=1, legendary_resistance=3)

    tripped = nsbu.json("roll str-save -c sera --faces 1")
    has(tripped, dc=11, cause="Wolf's Bite")
    assert tripped["effect_updates"] == [{"character": "Sera", "effect": "Prone", "gained": True}]
    lost = nsbu.json("roll con-save -c sera --faces 1")["effect_updates"]
    assert {"character": "Bruna", "effect": "Bless", "gained": False} in lost
    sera = nsbu.do("verdict miss -c wolf; show sera")
    assert sera["counters"]["hp"]["value"] == 38
    assert [effect["name"] for effect in sera["effects"]] == ["Cure Wounds", "Concentrating"]

    nsbu.do("undo; undo; undo")
    assert nsbu.sheets() == stored
    for _ in nsbu.json("log")["entries"][:-6]:
        nsbu.text("undo")
    assert nsbu.sheets() == {}


def test_calls_and_turns_are_stored_with_named_keys(nsbu):
    nsbu.do(
        "new-character Jen --attack axe=+5,1d8; villain Imp --ac 9; turns start; ask jen axe vs imp"
    )
    calls, turns = (
        json.loads((nsbu.folder / f".nsbu/{f}.json").read_text()) for f in ("calls", "turns")
    )
    [row] = calls["rows"]
    assert (row["name"], row["terms"]["dc"], row["terms"]["target"]["name"]) == ("Jen", 9, "Imp")
    assert all("who" in place for place in turns["order"])
