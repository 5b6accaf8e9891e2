"""Actions that force a save, multiattacks, and whole fights."""

import pytest

from tests.rules.test_damage import BRANN, hp
from tests.support.driver import has


@pytest.fixture
def table(nsbu):
    nsbu.do(f"{BRANN}; new-character Wyn --hp 40 --ac 10 --attack 'fireball=dex-save,15,6d1 fire'")
    nsbu.play("add 2 goblins")
    return nsbu


def facts(answer, *keys):
    return {roll["character"]: tuple(roll.get(key) for key in keys) for roll in answer["rolls"]}


@pytest.mark.parametrize(
    "line",
    [
        "wyn fireball vs goblins",
        "wyn casts fireball on the goblins",
        "wyn casts fireball at goblin 1 and goblin 2",
        "wyn fireball vs villains",
        "roll fireball vs goblins -c wyn",
    ],
)
def test_a_save_action_rolls_a_save_for_each_target(table, line):
    [cast] = table.play(f"{line} --faces 3,18")
    assert facts(cast, "check", "dc", "damage", "note") == {
        "Goblin 1": ("dex-save", 15, 6, "Wyn's Fireball"),
        "Goblin 2": ("dex-save", 15, 3, "Wyn's Fireball"),
    }


def test_a_spell_needs_nothing_on_the_sheet(table):
    [cast] = table.play("wyn casts burning hands on goblins dex save 13 3d1 fire --faces 3,18")
    assert facts(cast, "dc", "damage", "note") == {
        "Goblin 1": (13, 3, "Wyn's Burning Hands"),
        "Goblin 2": (13, 1, "Wyn's Burning Hands"),
    }


@pytest.mark.parametrize(
    ("words", "dc", "damage"),
    [("dc 19", 19, 6), ("extra 1d1", 15, 7), ("damage 2 cold", 15, 2)],
)
def test_the_gm_can_change_a_save_actions_terms(table, words, dc, damage):
    [cast] = table.play(f"wyn fireball vs goblin 1 {words} --faces 3")
    assert facts(cast, "dc", "damage") == {"Goblin 1": (dc, damage)}


def test_no_half_takes_none_on_a_pass_and_a_spell_is_magical(table):
    table.do("edit wyn --attack 'quake=dex-save,10,8 bludgeoning,no-half'; villain specter")
    assert facts(table.json("roll quake vs specter --faces 19 -c wyn"), "damage") == {
        "Specter": (0,)
    }
    assert facts(table.json("roll quake vs specter --faces 2 -c wyn"), "damage") == {
        "Specter": (8,)
    }


def test_a_group_spares_the_caster_and_all_is_never_guessed(table):
    assert [*facts(table.json("roll fireball vs heroes -c wyn"))] == ["Brann"]
    assert "Who do you mean" in table.refused("roll fireball vs all -c wyn")
    assert "Say who" in table.refused("roll fireball -c wyn")
    assert "gobbo" in table.refused("roll fireball vs gobbo -c wyn")
    table.do("gain Stunned -c wyn")
    assert "Stunned" in table.refused("roll fireball vs goblins -c wyn")


def test_a_breath_can_be_called_for(table):
    _, called, answered = table.play(
        "villain Dragon like red dragon wyrmling", "ask dragon fire breath vs all", "answer all"
    )
    has(called["calls"][0], check="dex-save", dc=13, note="Dragon's Fire Breath")
    assert [row["character"] for row in called["calls"][0]["rows"]] == ["Brann", "Wyn"]
    assert hp(table, "wyn") == 40 - facts(answered, "damage")["Wyn"][0] < 40


def test_a_hidden_casters_action_is_secret(table):
    table.play("villain Dragon like red dragon wyrmling", "dragon is away")
    table.do("roll fire breath vs wyn -c dragon")
    assert "Dragon" not in table.text("log --markdown")


def test_a_save_actions_odds_are_those_of_its_targets_saves(table):
    rows = table.json("odds fireball vs goblins -c wyn")["rows"]
    assert [(row["character"], row["chance"]) for row in rows] == [
        ("Goblin 1", "2/5"),
        ("Goblin 2", "2/5"),
    ]


def test_a_multiattack_is_one_change(table):
    table.do("villain owlbear")
    before = table.sheets()
    [made] = table.play("owlbear attacks wyn --faces 15,15")
    assert [roll["check"] for roll in made["rolls"]] == ["beak", "claws"]
    assert hp(table, "wyn") == 40 - sum(roll["damage"] for roll in made["rolls"])
    [entry] = table.json("log --last 1")["entries"]
    assert [roll["check"] for roll in entry["rolls"]] == ["beak", "claws"]
    table.do("undo")
    assert table.sheets() == before


def test_only_the_last_attack_stays_open(table):
    _, made, _ = table.play("villain owlbear", "owlbear attacks wyn --faces 15,15", "verdict miss")
    assert hp(table, "wyn") == 40 - made["rolls"][0]["damage"]


def test_a_multiattack_stops_once_its_target_is_down(table):
    table.do("villain owlbear; track hp 1 -c wyn")
    assert "attack someone else with Claws" in table.text("roll vs wyn --faces 15 -c owlbear")
    assert table.json("show wyn")["death_saves"]["failures"] == 0


def test_without_a_multiattack_a_villain_makes_its_first_attack(table):
    has(table.play("goblin 1 attacks brann")[0], check="scimitar", target="Brann")


def test_a_hit_offers_the_save_that_follows_it(table):
    table.do("villain 'giant spider'")
    assert "follow_ups" not in table.play("spider attacks wyn --faces 2")[0]
    _, save = table.play("spider attacks wyn --faces 15", "1 faces 1")
    has(save, character="Wyn", check="con-save", dc=11, note="Giant Spider's Bite", passed=False)
    assert save["damage"] >= 2


def test_each_save_that_is_due_stays_on_offer(table):
    table.play("villain wolf", "wyn is concentrating")
    table.text("play", "wolf attacks wyn faces 15\n1\n1")
    rolls = [roll for entry in table.json("log --last 2")["entries"] for roll in entry["rolls"]]
    assert [roll["check"] for roll in rolls] == ["str-save", "con-save"]


def test_a_shove_is_a_contest(table):
    [roll] = table.play("brann shoves goblin 1")
    sides = {each["character"]: each["check"] for each in (roll, roll["against"])}
    assert (sides["Brann"], "Goblin 1" in sides) == ("athletics", True)


def test_one_more_of_a_kind_gets_the_next_number(table):
    assert "Goblin 3" in table.text("play", "add a goblin")


def test_a_fight_is_set_up_in_seven_lines_and_played_to_its_end(nsbu):
    heroes = {"Brann": "fighter", "Pip": "rogue", "Sera": "cleric", "Tam": "barbarian"}
    seating = [f"new {kind} {name}" for name, kind in heroes.items()]
    *_, turns = nsbu.play(*seating, "add 3 goblins", "add an ogre", "roll initiative seed 1")
    assert len(turns["order"]) == 8
    for seed in range(300):
        party = nsbu.json("party")
        sides = [party["characters"], party["villains"]]
        up = [[each for each in side if each["counters"]["hp"]["value"]] for side in sides]
        if not all(up):
            break
        actor = next(each for side in sides for each in side if each["name"] == party["active"])
        foe = up[not actor["villain"]][0]["name"]
        deed = f"{next(iter(actor['attacks']))} vs {foe}"
        deed = deed if actor["counters"]["hp"]["value"] else "death save"
        assert "error" not in nsbu.play(f"{deed} seed {seed}")[0]
        nsbu.play("next")
    assert not all(up)
