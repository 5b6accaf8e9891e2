"""How 5e's conditions affect the roller and the target, and how long they last."""

import pytest

from tests.rules.test_damage import BRANN, hp
from tests.support.driver import has

ADV, DIS = "advantage", "disadvantage"


@pytest.fixture
def table(nsbu):
    nsbu.do(f"{BRANN} --attack 'bow=+5,1 piercing,ranged'; new-character Sera --hp 9; villain ogre")
    return nsbu


def held(table, name):
    return [effect["name"] for effect in table.json(f"effects {name}")["effects"]]


def edge(table, line):
    answer = table.json(f"roll {line} --seed 1")
    table.do("undo")
    return answer.get("edge")


@pytest.mark.parametrize(
    ("condition", "own", "in_melee", "at_range"),
    [
        ("Blinded", DIS, ADV, ADV),
        ("Frightened", DIS, None, None),
        ("Invisible", ADV, DIS, DIS),
        ("Prone", DIS, ADV, DIS),
        ("Restrained", DIS, ADV, ADV),
        ("Incapacitated", "none", None, None),
        *((name, "none", ADV, ADV) for name in ("Stunned", "Paralyzed", "Petrified")),
        ("Unconscious", "none", ADV, None),  # It also gives Prone.
        *((name, None, None, None) for name in ("Charmed", "Deafened", "Grappled", "Raging")),
        ("Dodging", None, DIS, DIS),
        ("Helped", ADV, None, None),
    ],
)
def test_a_condition_changes_attacks_on_both_sides(table, condition, own, in_melee, at_range):
    table.do(f"gain {condition} -c ogre")
    assert edge(table, "longsword vs ogre -c brann") == in_melee
    assert edge(table, "bow vs ogre -c brann") == at_range
    if own == "none":
        assert condition in table.refused("roll greatclub vs brann -c ogre")
    else:
        assert edge(table, "greatclub vs brann -c ogre") == own


@pytest.mark.parametrize(
    ("condition", "check", "expected"),
    [
        ("Frightened", "stealth", DIS),
        ("Frightened", "wis-save", None),
        ("Restrained", "dex-save", DIS),
        ("Restrained", "str-save", None),
        ("Dodging", "dex-save", ADV),
        ("Helped", "arcana", ADV),
        ("Raging", "athletics", ADV),
        ("Raging", "str-save", ADV),
        ("Raging", "dex-save", None),
    ],
)
def test_a_condition_changes_checks_and_saves(table, condition, check, expected):
    table.do(f"gain {condition} -c brann")
    assert edge(table, f"{check} 10 -c brann") == expected


def test_advantage_and_disadvantage_cancel_and_both_are_named(table):
    *_, hit = table.play("ogre is prone", "brann is poisoned", "brann longsword vs ogre faces 12")
    assert "edge" not in hit
    assert (hit["total"], hit["effects"]) == (17, ["Poisoned", "Prone (Ogre)"])


def test_odds_and_the_preview_count_the_targets_conditions(table):
    table.do("gain Prone -c ogre")
    assert table.json("odds longsword vs ogre -c brann")["rows"][0]["chance"] == "15/16"
    assert "93.8%" in table.json("explain 'brann longsword vs ogre'")["heard"]


def test_each_attacker_in_a_group_uses_its_own_conditions(table):
    table.do("edit sera --attack 'longsword=+1,1,ranged'; gain Prone -c ogre")
    rolls = table.json("roll longsword vs ogre --all")["rolls"]
    assert {roll["character"]: roll["edge"] for roll in rolls} == {"Brann": ADV, "Sera": DIS}


def test_an_automatically_failed_save_rolls_nothing_earns_nothing_and_takes_full_damage(table):
    _, save = table.play("brann is stunned", "brann dex save 2 damage 6")
    has(save, passed=False, chain=[], tokens=0, damage=6, is_doomed=True)


def test_a_hit_on_the_paralyzed_is_critical_only_in_melee(table):
    table.do("gain Paralyzed -c ogre")
    has(table.json("roll longsword vs ogre --faces 9,9 -c brann"), critical=True, damage=10)
    has(table.json("roll bow vs ogre --faces 9,9 -c brann"), critical=False)
    has(table.json("roll longsword vs ogre --faces 2,2 -c brann"), passed=False, critical=False)


def test_a_hero_at_zero_counts_as_unconscious(table):
    table.do("track hp -12 -c brann; edit ogre --attack poke=+9,1")
    has(table.json("roll poke vs brann --faces 9,9 -c ogre"), edge=ADV, critical=True)
    assert table.json("show brann")["death_saves"]["failures"] == 2
    assert "Unconscious" in table.refused("roll longsword vs ogre -c brann")


def test_rage_adds_damage_only_in_melee_and_stone_resists_everything(table):
    table.play("brann rages")
    assert table.json("roll longsword vs ogre --faces 15 -c brann")["damage"] == 8
    assert table.json("roll bow vs ogre --faces 15 -c brann")["damage"] == 1
    table.play("ogre is petrified", "ogre takes 9")
    assert hp(table, "ogre") == 59 - 8 - 1 - 4


def test_help_lasts_one_roll_and_standing_up_ends_prone(table):
    table.play("sera helps brann", "brann falls prone")
    assert held(table, "brann") == ["Helped", "Prone"]
    table.play("brann stands up", "brann arcana 10")
    assert held(table, "brann") == []


def test_the_immune_refuse_a_condition(table):
    table.do("villain zombie")
    assert "immune" in table.refused("gain Poisoned -c zombie")
    assert "Zombie is immune" in table.run("gain Poisoned --who villains").err
    assert (held(table, "ogre"), held(table, "zombie")) == (["Poisoned"], [])


def test_an_older_note_stays_a_note_until_the_working_one_is_gained(table):
    table.seat("Old", format=3, effects=[{"name": "Prone"}])
    table.do("edit old --hp 5 --ac 10")
    assert edge(table, "greatclub vs old -c ogre") is None
    assert "gain Prone -c old" in table.text("effects old")
    table.do("gain Prone -c old")
    assert (held(table, "old"), edge(table, "greatclub vs old -c ogre")) == (["Prone"], ADV)


@pytest.mark.parametrize(("damage", "dc"), [(3, 10), (25, 12)])
def test_damage_offers_the_save_that_keeps_concentration(table, damage, dc):
    _, hurt, save = table.play("ogre concentrates", f"ogre takes {damage}", "1 faces 2")
    assert hurt["follow_ups"] == [
        {"character": "Ogre", "cause": "Concentrating", "save": "con-save", "dc": dc}
    ]
    has(save, check="con-save", dc=dc, passed=False)
    assert held(table, "ogre") == []
    table.do("verdict pass")
    assert held(table, "ogre") == ["Concentrating"]


def test_concentration_ends_at_zero_and_needs_no_save(table):
    _, hurt = table.play("brann is concentrating", "brann takes 12")
    assert "follow_ups" not in hurt
    assert held(table, "brann") == ["Prone"]


def test_a_round_ends_as_the_turn_that_gave_it_comes_round(table):
    table.play("turns start order brann,ogre,sera", "ogre is stunned for 1 round", "next")
    assert "Stunned" in table.refused("roll greatclub vs brann -c ogre")
    assert "ended" not in table.json("next")
    assert "Stunned ends for Ogre" in table.text("next")
    assert held(table, "ogre") == []
    table.do("undo")
    assert held(table, "ogre") == ["Stunned"]


def turns_until_it_ends(table):
    answers = table.play(*["next"] * 35)
    return next((a["round"], a["current"]) for a in answers if "ended" in a)


@pytest.mark.parametrize(
    ("line", "ends"),
    [
        ("gain Bless --rounds 2 -c brann", (3, "Ogre")),
        ("sera casts bless on brann for 1 minute", (11, "Ogre")),
        ("brann is blessed for 3 rounds", (4, "Ogre")),
        ("brann dodges", (2, "Ogre")),
    ],
)
def test_durations(table, line, ends):
    table.play("turns start order brann,ogre,sera", "next", line)
    assert turns_until_it_ends(table) == ends


@pytest.mark.parametrize(
    ("order", "ends"), [("brann,ogre,sera", (2, "Sera")), ("brann,sera,ogre", (3, "Brann"))]
)
@pytest.mark.parametrize("leaving", ["remove ogre", "ogre takes 99"])
def test_a_duration_ends_on_time_though_the_turns_owner_has_gone(table, order, ends, leaving):
    skips = ["next"] * order.split(",").index("ogre")
    table.play(f"turns start order {order}", *skips, "brann is poisoned for 1 round", leaving)
    assert turns_until_it_ends(table) == ends


@pytest.mark.parametrize("line", ["turns end", "roll initiative", "end scene"])
def test_a_duration_in_rounds_ends_with_the_turn_order(table, line):
    table.play("turns start order brann,ogre", "brann is poisoned for 9 rounds", line)
    assert held(table, "brann") == []


def test_outside_turns_a_duration_lasts_the_scene(table):
    table.play("brann is poisoned for 1 round")
    assert held(table, "brann") == ["Poisoned"]
    table.play("end scene")
    assert held(table, "brann") == []


def test_giving_a_condition_again_restarts_its_duration(table):
    once = "ogre is stunned for 1 round"
    table.play("turns start order brann,ogre,sera", once, "next", "next", once)
    assert turns_until_it_ends(table) == (2, "Sera")


def test_a_spell_ends_for_everyone(table):
    table.play("sera casts bless on brann and ogre", "bless ends")
    assert held(table, "brann") == held(table, "ogre") == []


@pytest.mark.parametrize("is_secret", [True, False])
def test_the_concentration_save_after_a_hit_is_as_secret_as_the_hit(table, is_secret):
    table.do("gain Concentrating -c ogre")
    attack = "roll longsword vs ogre --faces 15 -c brann" + " --secret" * is_secret
    _, save = table.play(attack, "1")
    has(save, character="Ogre", check="con-save")
    assert save.get("secret", False) == is_secret


def test_a_late_miss_restores_the_concentration_that_ended_at_zero(table):
    table.do("gain Concentrating -c sera; edit ogre --attack club=+5,9; edit sera --ac 10")
    table.do("roll club vs sera --faces 15 -c ogre")
    assert held(table, "sera") == ["Prone"]
    table.do("verdict miss")
    assert (hp(table, "sera"), held(table, "sera")) == (9, ["Concentrating"])
    table.do("verdict hit")
    assert held(table, "sera") == ["Prone"]


def test_concentration_ends_at_zero_while_an_earlier_attack_is_still_open(table):
    table.do("gain Concentrating -c brann; roll greatclub vs brann --faces 2 -c ogre")
    table.do("track hp -12 -c brann")
    assert held(table, "brann") == ["Prone"]
