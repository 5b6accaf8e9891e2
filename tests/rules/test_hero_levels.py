"""Levels of ready heroes and of other sheets, and a sheet's spellcasting numbers."""

import json

import pytest

from nsbu_cli.rules.book.loading import load_book_sheet
from nsbu_cli.rules.sheets.creation import parse_sheet_edit
from nsbu_cli.rules.sheets.editing import apply_edit, update_bonuses_from, update_combat_stats_from
from nsbu_cli.rules.sheets.sheet import sheet_to_json
from tests.support.driver import has

# The hit points at level 1, and for each later level.
HIT_POINTS = {
    "Barbarian": (14, 9),
    "Cleric": (10, 7),
    "Fighter": (12, 8),
    "Ranger": (11, 7),
    "Rogue": (10, 7),
    "Wizard": (7, 5),
}
OWN_HERO = "new-character Jen --scores 10,10,14,10,16,10 --level 3 --hp 20"


def edited(sheet, **options):
    sheet = load_book_sheet(sheet) if isinstance(sheet, str) else sheet
    return apply_edit(sheet, parse_sheet_edit(None, options))


def hp(sheet):
    return tuple(sheet["counters"]["hp"].values())


def numbers(sheet):
    return tuple(sheet["spellcasting"][key] for key in ("ability", "dc", "bonus"))


def test_a_level_5_fighter(nsbu):
    sheet = nsbu.json("new-character Bruna --like fighter --level 5")
    assert hp(sheet) == (44, 44)
    has(sheet, multiattack=["longsword"] * 2, ready_hero="Fighter")
    assert sheet["effects"][0]["does"] == ["hp 1d10+5"]
    assert len(nsbu.do("villain ogre; roll multiattack --vs ogre -c bruna")["rolls"]) == 2


@pytest.mark.parametrize("name", HIT_POINTS)
def test_a_ready_hero_is_the_same_however_they_reach_a_level(name):
    first, each = HIT_POINTS[name]
    sheet = load_book_sheet(name)
    for level in range(1, 21):
        sheet = edited(sheet, level=level)
        assert sheet_to_json(sheet) == sheet_to_json(edited(name, level=level))
        assert sheet.hp.max == first + each * (level - 1)
        assert sheet.counters["hit-dice"].max == level
    assert sheet_to_json(edited(sheet, level=3)) == sheet_to_json(load_book_sheet(name))


@pytest.mark.parametrize(
    ("level", "proficiency", "cantrip", "sneak", "fighter", "others"),
    [
        (1, 2, 1, 1, 0, 0),
        (4, 2, 1, 2, 0, 0),
        (5, 3, 2, 3, 2, 2),
        (10, 4, 2, 5, 2, 2),
        (11, 4, 3, 6, 3, 2),
        (17, 6, 4, 9, 3, 2),
        (20, 6, 4, 10, 4, 2),
    ],
)
def test_class_features_by_level(level, proficiency, cantrip, sneak, fighter, others):
    at = {name: edited(name, level=level) for name in HIT_POINTS}
    bonus = 2 + proficiency
    assert str(at["Wizard"].attacks["fire-bolt"]) == f"+{bonus},{cantrip}d10 fire,ranged"
    flame = at["Cleric"].attacks["sacred-flame"].save
    assert (flame.dc, flame.damage) == (8 + bonus, f"{cantrip}d8 radiant")
    assert (at["Cleric"].spellcasting.dc, at["Cleric"].spellcasting.bonus) == (8 + bonus, bonus)
    assert str(at["Rogue"].effects[0].does[0]) == f"damage {sneak}d6"
    assert [len(sheet.multiattack) for sheet in at.values()] == [others, 0, fighter, others, 0, 0]


def test_features_wait_for_their_level():
    assert edited("Ranger", level=2).effects == ()
    assert "shatter" not in edited("Wizard", level=2).attacks
    assert "Fireball" not in edited("Wizard", level=4).spellcasting.spells
    assert "Fireball" in edited("Wizard", level=5).spellcasting.spells
    assert {"Bless", "Healing Word"} <= set(edited("Cleric", level=1).spellcasting.spells)


def test_a_ready_heros_hit_points_follow_constitution():
    assert edited("Fighter", level=5, bonuses={"con": 3}).hp.max == 49
    assert edited("Fighter", level=5, hp=50).hp.max == 50


def test_extra_attack_moves_to_another_weapon():
    sheet = edited(edited("Fighter", level=5), attacks={"longsword": "none"})
    assert sheet.multiattack == ("javelin", "javelin")


def test_a_level_keeps_damage_and_spent_uses(nsbu):
    sheet = nsbu.do(
        "new-character Bruna --like fighter; track hp 1; invoke second wind; track hp 9; level-up"
    )
    assert hp(sheet) == (17, 36)
    has(sheet["effects"][0], does=["hp 1d10+4"], used=1)


def test_an_edited_feature_is_kept_and_named(nsbu):
    nsbu.do("new-character Wyn --like wizard --attack fire-bolt=+4,1d12")
    assert "update Wyn's Fire Bolt" in nsbu.run("edit --level 5").err
    assert nsbu.json("show")["attacks"]["fire-bolt"] == {"bonus": 5, "damage": "1d12"}


@pytest.mark.parametrize(
    ("die", "command", "expected", "left"),
    [
        ("--hit-die d8", "level-up", 27, "class features"),
        ("--hit-die d8", "edit --level 6", 41, "class features"),
        ("--hit-die d8", "edit --level 6 --hp 30", 30, "class features"),
        ("--hit-die d8", "edit --level 2", 20, "hit points and class features"),
        ("", "level-up", 20, "hit points and class features"),
    ],
)
def test_another_sheet_gains_the_average(nsbu, die, command, expected, left):
    nsbu.do(f"{OWN_HERO} {die}")
    assert f"Jen's {left}." in nsbu.run(command).err
    assert hp(nsbu.json("show")) == (expected, expected)


def test_stating_a_level_for_the_first_time_adds_no_hit_points(nsbu):
    nsbu.do("new-character Jen --hp 44 --hit-die d10")
    assert "does not say its level" in nsbu.refused("level-up")
    assert hp(nsbu.json("edit --level 5")) == (44, 44)


def test_a_group_levels_up_as_one_change_without_those_who_cannot(nsbu):
    nsbu.do("new-character Pip --like rogue; new-character Old --like wizard --level 20")
    before = nsbu.sheets()
    assert "highest level" in nsbu.refused("level-up")
    assert "Old is already at the highest" in nsbu.run("level-up --who everyone").err
    assert nsbu.json("show pip")["training"]["level"] == 4
    nsbu.do("undo")
    assert nsbu.sheets() == before


def test_an_unknown_ready_hero_is_named(nsbu):
    nsbu.seat("Jen", format=5, ready_hero="Bard", training={"level": 2})
    assert "'Bard' as its ready_hero" in nsbu.refused("level-up")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("wisdom", ("wis", 13, 5)),
        ("int,15", ("int", 15, 7)),
        ("cha,15,+6", ("cha", 15, 6)),
        ("cha,+4", ("cha", 12, 4)),
    ],
)
def test_setting_spellcasting(nsbu, typed, expected):
    assert numbers(nsbu.json(f"{OWN_HERO} --spellcasting {typed}")) == expected
    assert nsbu.json("edit --spellcasting none")["spellcasting"] is None


@pytest.mark.parametrize(("typed", "error"), [("14", "wis,14,+6"), ("luck", "luck")])
def test_bad_spellcasting_is_refused(nsbu, typed, error):
    assert error in nsbu.refused(f"{OWN_HERO} --spellcasting {typed}")


def test_spellcasting_follows_level_and_ability(nsbu):
    nsbu.do(f"{OWN_HERO} --spellcasting wis,14,+5")
    assert numbers(nsbu.json("edit --level 5")) == ("wis", 15, 6)
    assert numbers(nsbu.json("edit --bonus wis=4 --bonus int=5")) == ("wis", 16, 7)
    assert numbers(nsbu.json("edit --scores 10,10,14,10,20,10 --level 9")) == ("wis", 18, 9)


def test_an_update_takes_the_files_spellcasting_or_moves_the_sheets():
    old, source = load_book_sheet("Cleric"), edited("Cleric", level=5, bonuses={"wis": 4})
    for casting, dc in [(None, 15), ({"ability": "wis", "dc": 17, "bonus": 9}, 17)]:
        file = source.changed(spellcasting=casting, ready_hero=None)
        new = update_combat_stats_from(update_bonuses_from(old, file, {}), file)
        assert (new.spellcasting.dc, new.spellcasting.spells) == (dc, old.spellcasting.spells)
        assert new.ready_hero == "Cleric"


def test_a_copy_has_the_features_but_has_spent_nothing(nsbu):
    casting = {"ability": "int", "dc": 14, "bonus": 6}
    features = {"legendary_resistance": 3, "regeneration": {"hp": 10}}
    spent = {"legendary_resistance_used": 2, "regeneration": {"hp": 10, "is_stopped": True}}
    breath = {"save": "dex-save", "dc": 12, "recharge": 5}
    attacks = {"breath": breath | {"used": 1}}
    nsbu.seat("Vex", format=5, spellcasting=casting, features=features | spent, attacks=attacks)
    copy = nsbu.json("villain Twin --like vex")
    has(copy, spellcasting=casting, features=features, attacks={"breath": breath})


def test_a_copy_of_a_ready_hero_levels_as_one(nsbu):
    twin = nsbu.do("new-character Bruna --like fighter; villain Twin --like bruna --level 5")
    assert (hp(twin), twin["multiattack"]) == ((44, 44), ["longsword"] * 2)


@pytest.mark.parametrize("written", [1, 2, 3, 4])
@pytest.mark.parametrize("value", ["Fighter", ["Bless"], {"ability": "wis"}, {}, 3])
def test_a_users_keys_named_like_those_of_format_5_survive(nsbu, written, value):
    own = dict.fromkeys(["ready_hero", "spellcasting", "features"], value)
    path = nsbu.seat("Vic", format=written, **own)
    nsbu.run("edit --tokens 2")
    has(json.loads(path.read_bytes()), format=5, **{f"my_{key}": value for key in own})


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"ready_hero": ["Fighter"]}, "ready_hero"),
        ({"spellcasting": "wis"}, "spellcasting"),
        ({"spellcasting": {"ability": "wis", "bonus": 1}}, "spellcasting.dc"),
        ({"spellcasting": {"ability": "luck", "dc": 9, "bonus": 1}}, "spellcasting.ability"),
        ({"features": {"regeneration": {"hp": -1}}}, "features.regeneration.hp"),
        ({"features": {"lair": 1}}, "features.lair"),
        ({"attacks": {"web": {"save": "dex", "dc": 9, "until": "dawn"}}}, "attacks"),
        ({"effects": [{"name": "Held", "repeats": "often"}]}, "effects"),
    ],
)
def test_a_bad_value_under_a_key_of_format_5_is_refused_by_field(nsbu, values, field):
    nsbu.seat("Vic", format=5, **values)
    assert f"field '{field}'" in nsbu.refused("show")
