"""Durations, rests, and what happens as a turn ends and starts."""

import pytest

START = "turns start order brann,ogre"
HELD = {"name": "Paralyzed", "kind": "condition", "does": ["no-attacks"], "spell": "Hold Person"}
BREATH = {"save": "dex-save", "dc": 12, "damage": "2d6 fire", "recharge": 5, "used": 1}


@pytest.fixture
def table(nsbu):
    nsbu.play("new fighter Brann", "add ogre")
    return nsbu


def sheet(table, name):
    return table.json(f"show {name}")


def held(table, name="brann"):
    effects = table.json(f"effects {name}")["effects"]
    return {each["name"]: each.get("rounds") for each in effects if each["kind"] == "condition"}


def hp(table, name):
    return sheet(table, name)["counters"]["hp"]["value"]


def ending_turn(table):
    answers = (table.json("next") for _ in range(30))
    return next((each["round"], each["current"]) for each in answers if "ended" in each)


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        ("--ends-at start", (1, "Ogre")),
        ("--ends-at end", (2, "Brann")),
        ("--ends-at start --turn-of brann", (2, "Brann")),
        ("--ends-at end --turn-of brann", (2, "Ogre")),
    ],
)
def test_an_effect_lasts_until_an_edge_of_the_next_turn(table, options, ends):
    table.play(START)
    table.do(f"gain Stunned -c ogre {options}")
    assert ending_turn(table) == ends


def test_a_duration_counts_from_the_start_of_the_turns(table):
    table.play("brann is poisoned for 2 rounds", START)
    assert ending_turn(table) == (3, "Brann")


def test_a_minute_outlasts_the_turns_and_only_longer_outlasts_the_scene(table):
    table.play(START, "brann is blessed for 1 minute", *["next"] * 4, "turns end")
    assert held(table) == {"Bless": 8}
    table.play("brann is poisoned for 2 minutes", "end scene")
    assert held(table) == {"Poisoned": 20}


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        (["brann is poisoned for 8 hours", "short rest"], {"Poisoned": 4200}),
        (["brann is poisoned for 8 hours", "long rest"], {}),
        (["brann is poisoned for 9 hours", "long rest"], {"Poisoned": 600}),
        (["brann is poisoned for 1 hour", "short rest"], {}),
        (["gain Bless -c brann", "long rest"], {}),
        (["brann is poisoned for 1 hour", "brann is poisoned"], {"Poisoned": None}),
    ],
)
def test_what_is_left_of_a_duration(table, lines, left):
    table.play(*lines)
    assert held(table) == left


def test_expired_concentration_ends_its_spell(table):
    focus = {"name": "Concentrating", "does": ["concentration"], "spell": "Hold Person"}
    table.hand_edit("brann.json", id="b", effects=[focus | {"rounds": 1}])
    table.hand_edit("ogre.json", effects=[HELD | {"sustained_by": "b"}])
    *_, answer = table.play(START, "next", "next")
    assert [each["effect"] for each in answer["ended"]] == ["Concentrating", "Paralyzed"]


@pytest.mark.parametrize(("dc", "left"), [(-9, []), (40, ["Paralyzed", "Slowed"])])
def test_a_villain_repeats_its_saves(table, dc, left):
    effect = HELD | {"repeats": f"wis-save {dc}"}
    table.hand_edit("ogre.json", effects=[effect, effect | {"name": "Slowed"}])
    _, first, second = table.play(START, "next", "next")
    assert ("rolls" in first, len(second["rolls"]), [*held(table, "ogre")]) == (False, 2, left)


@pytest.mark.parametrize("line", ["1 faces 3", "answer brann faces 3"])
def test_a_hero_is_called_to_repeat_a_save(table, line):
    table.hand_edit("brann.json", effects=[HELD | {"repeats": "wis-save 2"}])
    table.play(START, "next", "next", "next", line)
    assert held(table) == {}
    assert table.json("party")["calls"] == []


@pytest.mark.parametrize(
    ("damage", "left"), [("15 slashing", 79), ("15 fire", 69), ("90 slashing", 10), ("90 fire", 0)]
)
def test_a_troll_regenerates(table, damage, left):
    table.play("add troll", "turns start order brann,troll", f"troll takes {damage} damage", "next")
    assert hp(table, "troll") == left
    table.play("next", "next")
    assert hp(table, "troll") == (left and min(84, left + 10))


def test_a_monsters_turn_recharges_and_refills(table):
    outcomes = set()
    for seed in range(8):
        table.hand_edit(
            "ogre.json", attacks={"breath": BREATH}, features={"legendary_actions_used": 2}
        )
        start = table.json(f"turns start --order ogre,brann --seed {seed}")["turn_start"]
        [roll] = start["recharges"]
        assert start["actions"] == ["Breath" if roll["face"] >= 5 else "Breath (spent)"]
        assert not (sheet(table, "ogre").get("features") or {}).get("legendary_actions_used")
        outcomes.add(roll["recharged"])
    assert outcomes == {True, False}


@pytest.mark.parametrize(("option", "used"), [("--short", 1), ("", None)])
def test_a_rest_restores_a_monsters_uses(table, option, used):
    attacks = {"breath": BREATH, "roar": BREATH | {"recharge": None, "per_day": 1}}
    features = {"legendary_resistance": 3, "legendary_resistance_used": 1}
    table.hand_edit("ogre.json", attacks=attacks, features=features)
    ogre = table.json(f"rest ogre {option}")
    assert [each.get("used") for each in ogre["attacks"].values()] == [None, used]
    assert (ogre["features"].get("legendary_resistance_used") or None) == used


@pytest.mark.parametrize(("damage", "warns"), [(6, False), (8, True)])
def test_absorbed_damage_gives_no_warning(table, damage, warns):
    table.do("track hp 2 -c ogre; track temp-hp 5 -c ogre")
    assert ("stops at" in table.run(f"track hp -{damage} -c ogre").err) == warns


def test_starting_a_duration_leaves_an_initiative_roll_open(table):
    table.play("brann is poisoned for 2 rounds")
    table.do("award 5 -c brann; roll initiative -c brann --seed 1")
    before, after = (
        {each["character"]: each["total"] for each in table.do(line)["order"]}["Brann"]
        for line in ("turns start --seed 1", "spend 2 -c brann; turns")
    )
    assert after > before


def test_a_dying_hero_is_left_out_of_a_long_rest(table):
    table.do("track hp 0 -c brann")
    assert "Brann is dying" in table.run("rest --all").err
    assert hp(table, "brann") == 0
    table.do("stabilize brann; rest --all")
    assert hp(table, "brann") > 0


def test_the_turn_order_outlasts_a_recharge_roll(table):
    table.play("add young red dragon", "turns start order brann,dragon", "dragon breathes on ogre")
    [rolled] = table.json("next")["turn_start"]["recharges"]
    assert table.json("turns")["turn_start"]["recharges"] == [rolled]
    assert table.json("next")["round"] == 2
