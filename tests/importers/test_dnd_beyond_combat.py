"""Importing hit points, armour class, attacks, defences and levels from D&D Beyond."""

import copy
import json

import pytest
from pydantic import ValidationError

from nsbu_cli.actions.handlers.importing import _sheet_from_import
from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.dnd_beyond.bonuses import read_beyond
from tests.support.exports import beyond, imported, mod

# Every hero is of level 5, with Str +1, Dex +3, Con +2, Int -1, Wis +4 and Cha +5.
SCORES = (12, 16, 14, 8, 18, 20)
SIMPLE = mod("proficiency", "simple-weapons")
HALF = "It takes 8d6 fire damage on a failed save, or half as much on a success."


def of_class(name="Fighter", level=5, die=10, features=(), **more):
    definition = {"name": name, "hitDice": die} | more
    return {"id": level, "level": level, "definition": definition, "classFeatures": [*features]}


def feature(name, number=1, **more):
    return {"definition": {"id": number, "name": name}} | more


def hero(*mods, gear=(), race=(), items=(), **parts):
    modifiers = {"class": [*mods], "race": [*race], "item": [*items]}
    usual = {"baseHitPoints": 30, "classes": [of_class()], "inventory": [*gear]}
    return beyond(SCORES, modifiers, **usual | parts)


def thing(name, number=7, equipped=True, attuned=False, **facts):
    definition = {"id": number, "name": name} | facts
    return {"id": 70, "equipped": equipped, "isAttuned": attuned, "definition": definition}


def armour(kind, rating, **more):
    return thing("Armour", armorTypeId=kind, armorClass=rating, **more)


def weapon(name="Club", *properties, dice="1d4", **more):
    facts = {"type": name, "attackType": 1, "categoryId": 1, "damageType": "Piercing"}
    facts |= {"damage": {"diceString": dice}, "properties": [{"name": p} for p in properties]}
    return thing(name, **facts | more)


def edits(*pairs):
    return [{"typeId": kind, "valueId": "70", "value": value} for kind, value in pairs]


def deals(dice, kind="fire", **more):
    return {"type": "damage", "subType": kind, "die": {"diceString": dice}} | more


def growing(*steps):
    grown = [{"level": at, "typeId": 15, "dice": {"diceString": dice}} for at, dice in steps]
    return {"atHigherLevels": {"higherLevelDefinitions": grown}}


def spell(*damage, name="Zap", level=1, text=None, prepared=True, **more):
    """Build a spell that forces a save if it has a text, and otherwise makes an attack."""
    kind = {"saveDcAbilityId": 2} if text is not None else {"requiresAttackRoll": True}
    definition = {"name": name, "level": level, "description": text, "modifiers": [*damage]}
    return {"id": 70, "prepared": prepared, "definition": definition | kind | more}


def caster(*spells, mods=(), name="Cleric", **parts):
    classes = [of_class(name, spellCastingAbilityId=5)]
    known = [{"characterClassId": 5, "spells": [*spells]}]
    return hero(*mods, classes=classes, classSpells=known, **parts)


def said(found):
    return " ".join(each.reason for each in found.issues)


def options(found):
    return [each.option for each in found.issues if each.option]


def cases(table):
    return pytest.mark.parametrize(("document", "expected"), table.values(), ids=table)


SHIELD = armour(4, 2, number=8)
PER_LEVEL = mod("bonus", "hit-points-per-level", 1, componentId=1)
TWO_CLASSES = [of_class(level=3), of_class("Sorcerer", 2, 6, [feature("Scales")])]
TWO_CLASSES[1]["isStartingClass"] = False
MONK = [of_class("Monk", features=[feature("Martial Arts", levelScale={"dice": {"diceValue": 6}})])]
RAGING = {"class": [feature("Activate Rage", 9)]}
OWN_LIMIT = mod("set", "ac-max-dex-modifier", 9, componentId=7)
TRAINED = {"typeId": 33, "valueId": "4", "valueTypeId": "11", "value": 3}
MAGIC = mod("bonus", "magic", 2)


def unarmoured(value=None, **more):
    return mod("set", "unarmored-armor-class", value, **more)


@cases(
    {
        "dice and Constitution": (hero(), 40),
        "unhurt": (hero(removedHitPoints=9), 40),
        "a raised maximum": (hero(bonusHitPoints=5), 45),
        "a lowered maximum": (hero(bonusHitPoints=-7), 33),
        "an odd change": (hero(bonusHitPoints="some"), None),
        "an override": (hero(overrideHitPoints=25, bonusHitPoints=5), 25),
        "a race's, for every level": (hero(race=[PER_LEVEL], classes=TWO_CLASSES), 45),
        "a class's, for its own": (hero(PER_LEVEL, classes=TWO_CLASSES), 42),
        "fixed ones are worked out": (
            hero(classes=TWO_CLASSES, preferences={"hitPointType": 1}),
            40,
        ),
        "whatever was stored": (hero(baseHitPoints=12, preferences={"hitPointType": 1}), 44),
        "a flat bonus": (hero(mod("bonus", "hit-points", 40)), 80),
        "healing": (hero(mod("bonus", "hit-points", dice={"diceString": "2d4"})), 40),
        "fewer than one a level": (hero(baseHitPoints=4), None),
        "a condition": (hero(PER_LEVEL | {"restriction": "by day"}), None),
        "no number": (hero(overrideHitPoints="lots"), None),
    }
)
def test_hit_points(document, expected):
    found = read_beyond(document)
    assert (found.combat_stats.hp, "hp" in options(found)) == (expected, expected is None)


@cases(
    {
        "none worn": (hero(gear=[armour(3, 18, equipped=False)]), 13),
        "light": (hero(gear=[armour(1, 11)]), 14),
        "medium, and a shield": (hero(gear=[armour(2, 14), SHIELD]), 18),
        "a master of medium": (
            hero(mod("set", "ac-max-dex-armored-modifier", 3), gear=[armour(2, 14)]),
            17,
        ),
        "a suit's own limit": (hero(gear=[armour(2, 14)], items=[OWN_LIMIT]), 17),
        "a heavy suit's": (hero(gear=[armour(3, 16)], items=[OWN_LIMIT | {"value": 1}]), 17),
        "another item's": (
            hero(gear=[armour(2, 14, number=6), thing("Cap")], items=[OWN_LIMIT]),
            16,
        ),
        "a master of medium, in heavy": (
            hero(mod("set", "ac-max-dex-armored-modifier", 3), gear=[armour(3, 16)]),
            16,
        ),
        "heavy": (hero(gear=[armour(3, 16)]), 16),
        "one suit's magic": (
            hero(
                gear=[armour(3, 18, number=6), armour(3, 16)],
                items=[mod("bonus", "armor-class", 1, componentId=7)],
            ),
            18,
        ),
        "a ring": (
            hero(gear=[thing("Ring")], items=[mod("bonus", "armor-class", 1, componentId=7)]),
            14,
        ),
        "defence, in armour": (
            hero(mod("bonus", "armored-armor-class", 1), gear=[armour(3, 16)]),
            17,
        ),
        "defence, in none": (hero(mod("bonus", "armored-armor-class", 1), gear=[SHIELD]), 15),
        "a barbarian's shield": (hero(unarmoured(statId=3), gear=[SHIELD]), 17),
        "a monk": (hero(unarmoured(statId=5), unarmoured(3)), 17),
        "a monk's shield": (hero(unarmoured(statId=5), gear=[SHIELD]), 15),
        "a shell": (hero(race=[unarmoured(7), mod("ignore", "unarmored-dex-ac-bonus")]), 17),
        "a shell limits only itself": (
            hero(
                unarmoured(statId=6, componentId=2),
                race=[unarmoured(7), mod("ignore", "unarmored-dex-ac-bonus")],
            ),
            18,
        ),
        "bracers and a shield": (
            hero(
                gear=[thing("Bracers of Defense"), SHIELD],
                items=[mod("bonus", "unarmored-armor-class", 2, componentId=7)],
            ),
            15,
        ),
        "only in heavy armour": (
            hero(
                mod("bonus", "armor-class", 1, restriction="while wearing heavy armor"),
                mod("bonus", "armor-class", 4, restriction="While wearing light armor"),
                gear=[armour(3, 16)],
            ),
            17,
        ),
        "only against some": (hero(mod("bonus", "armor-class", 2, restriction="against bows")), 13),
        "switched on": (hero(mod("bonus", "armor-class", 2, componentId=9), options=RAGING), 13),
        "by hand": (hero(characterValues=edits((2, 1), (3, "2"))), 16),
        "an override": (hero(gear=[SHIELD], characterValues=edits((1, 21), (2, 1))), 21),
        "a base by hand": (hero(characterValues=edits((4, 15))), None),
        "an unknown condition": (
            hero(mod("bonus", "armor-class", 1, restriction="see text")),
            None,
        ),
        "an unknown kind": (hero(mod("set", "armor-class", 16)), None),
        "scales under armour": (hero(race=[unarmoured(3)], gear=[armour(1, 11)]), None),
        "armour with no number": (hero(gear=[armour(1, None)]), None),
        "armour that adds proficiency": (
            hero(gear=[armour(3, 16)], items=[mod("bonus", "proficiency", componentId=7)]),
            None,
        ),
    }
)
def test_armour_class(document, expected):
    found = read_beyond(document)
    assert (found.combat_stats.ac, "ac" in options(found)) == (expected, expected is None)


@cases(
    {
        "untrained": (hero(gear=[weapon()]), "+1,1d4+1 piercing"),
        "thrown": (hero(SIMPLE, gear=[weapon("Spear", "Thrown")]), "+4,1d4+1 piercing"),
        "finesse, trained by name": (
            hero(mod("proficiency", "whip"), gear=[weapon("Whip", "Finesse", categoryId=2)]),
            "+6,1d4+3 piercing",
        ),
        "archery": (
            hero(mod("bonus", "ranged-weapon-attacks", 2), gear=[weapon(attackType=2)]),
            "+5,1d4+3 piercing,ranged",
        ),
        "duelling": (
            hero(mod("damage", "one-handed-melee-attacks", 2), gear=[weapon()]),
            "+1,1d4+3 piercing",
        ),
        "duelling needs a free hand": (
            hero(mod("damage", "one-handed-melee-attacks", 2), gear=[weapon("Pike", "Two-Handed")]),
            "+1,1d4+1 piercing",
        ),
        "a rage": (
            hero(mod("damage", "melee-weapon-attacks", 2, restriction="raging"), gear=[weapon()]),
            "+1,1d4+1 piercing",
        ),
        "magic": (
            hero(gear=[weapon(magic=True, grantedModifiers=[MAGIC, deals("1d6", "cold")])]),
            "+3,1d4+3 piercing magical + 1d6 cold",
        ),
        "not attuned": (
            hero(gear=[weapon(magic=True, canAttune=True, grantedModifiers=[MAGIC])]),
            "+1,1d4+1 piercing magical",
        ),
        "a special case": (
            hero(gear=[weapon(grantedModifiers=[deals("2d6", restriction="Against trolls")])]),
            "+1,1d4+1 piercing",
        ),
        "another type": (
            hero(gear=[weapon(grantedModifiers=[mod("replace-damage-type", "radiant")])]),
            "+1,1d4+1 radiant",
        ),
        "a paladin's die": (
            hero(deals("1d8", "radiant", restriction="Melee Weapon Attacks"), gear=[weapon()]),
            "+1,1d4+1 piercing + 1d8 radiant",
        ),
        "a staff": (
            hero(gear=[thing("Staff", weaponBehaviors=[weapon(dice="1d6")["definition"]])]),
            "+1,1d6+1 piercing",
        ),
        "a blowgun": (hero(gear=[weapon(dice=None, fixedDamage=1)]), "+1,2 piercing"),
        "by hand": (
            hero(gear=[weapon()], characterValues=edits((10, 2), (12, 1))),
            "+2,1d4+3 piercing",
        ),
        "an override": (hero(gear=[weapon()], characterValues=edits((13, 9))), "+9,1d4+1 piercing"),
        "a hex weapon": (
            hero(gear=[weapon()], characterValues=edits((29, True))),
            "+5,1d4+5 piercing",
        ),
        "an old pact": (
            hero(gear=[weapon()], characterValues=edits((28, True))),
            "+4,1d4+1 piercing magical",
        ),
        "a new pact": (
            hero(
                gear=[weapon()],
                characterValues=edits((28, True)),
                classes=[of_class("Warlock", sources=[{"sourceId": 145}])],
            ),
            "+8,1d4+5 piercing magical",
        ),
        "a monk's": (hero(gear=[weapon(isMonkWeapon=True)], classes=MONK), "+3,1d6+3 piercing"),
        "a dedicated weapon": (
            hero(gear=[weapon()], classes=MONK, characterValues=edits((48, True))),
            "+3,1d6+3 piercing",
        ),
        "no longer dedicated": (
            hero(gear=[weapon()], classes=MONK, characterValues=edits((48, False))),
            "+1,1d4+1 piercing",
        ),
        "trained by hand in its base weapon": (
            hero(gear=[weapon(baseItemId=4, baseTypeId=11)], characterValues=[TRAINED]),
            "+4,1d4+1 piercing",
        ),
        "trained by hand in another": (
            hero(gear=[weapon(baseItemId=4, baseTypeId=12)], characterValues=[TRAINED]),
            "+1,1d4+1 piercing",
        ),
        "untrained by hand": (
            hero(
                gear=[weapon(baseItemId=4, baseTypeId=11)], characterValues=[TRAINED | {"value": 1}]
            ),
            "+1,1d4+1 piercing",
        ),
        "a monk in armour": (
            hero(gear=[weapon(isMonkWeapon=True), SHIELD], classes=MONK),
            "+1,1d4+1 piercing",
        ),
        "a monk's fists": (hero(classes=MONK), "+6,1d6+3 bludgeoning"),
        "a spell attack": (caster(spell(deals("4d6"), attackType=2)), "+7,4d6 fire,ranged"),
        "with the ability": (caster(spell(deals("1d8", usePrimaryStat=True))), "+7,1d8+4 fire"),
        "a spell's thorns": (caster(spell(deals("1d6", "piercing"))), "+7,1d6 piercing magical"),
        "a save": (caster(spell(deals("8d6"), text=HALF)), "dex-save,15,8d6 fire"),
        "a save for none": (
            caster(spell(deals("3d6"), text="<p>It must save or take <b>3d6</b> fire damage.</p>")),
            "dex-save,15,3d6 fire,no-half",
        ),
        "a cantrip grows": (
            caster(
                spell(
                    deals("1d8", **growing((5, "2d8"), (11, "3d8"))),
                    level=0,
                    text="",
                    prepared=False,
                ),
                mods=[mod("bonus", "cleric-cantrip-damage", statId=5)],
            ),
            "dex-save,15,2d8+4 fire,no-half",
        ),
        "a wand": (
            caster(
                spell(deals("4d6")),
                mods=[mod("bonus", "spell-attacks", 1), mod("bonus", "warlock-spell-attacks", 2)],
            ),
            "+8,4d6 fire",
        ),
        "a higher DC": (
            caster(spell(deals("8d6"), text=HALF), mods=[mod("bonus", "cleric-spell-save-dc", 2)]),
            "dex-save,17,8d6 fire",
        ),
        "known": (caster(spell(deals("4d6"), prepared=False), name="Bard"), "+7,4d6 fire"),
        "a feat's": (
            hero(spells={"feat": [spell(deals("4d6")) | {"spellCastingAbilityId": 4}]}),
            "+2,4d6 fire",
        ),
        "two types at once": (
            caster(
                spell(
                    deals("2d8"),
                    deals("4d6", "cold"),
                    text="On a failure it takes 2d8 fire damage and 4d6 cold damage.",
                )
            ),
            "dex-save,15,2d8 fire + 4d6 cold,no-half",
        ),
    }
)
def test_an_attack(document, expected):
    assert str(next(iter(read_beyond(document).combat_stats.attacks.values()))) == expected


@cases(
    {
        "beams": (
            caster(
                spell(deals("1d10", "force"), name="Eldritch Blast", level=0),
                mods=[mod("eldritch-blast", "bonus-damage", statId=6)],
            ),
            ("+7,1d10+5 force", "one ray or beam"),
        ),
        "rays": (caster(spell(deals("2d6", restriction="3 Rays"))), ("+7,2d6 fire", "one ray")),
        "a choice": (
            caster(spell(*(deals("3d8", kind) for kind in ("acid", "cold", "fire")))),
            ("+7,3d8", "has no type"),
        ),
        "more later": (
            caster(spell(deals("2d12"), deals("1d12", restriction="Next turn"))),
            ("+7,2d12 fire", "the base damage"),
        ),
    }
)
def test_a_spell_imported_with_a_warning(document, expected):
    found = read_beyond(document)
    assert [*map(str, found.combat_stats.attacks.values())] == [expected[0]]
    assert expected[1] in said(found)


@cases(
    {
        "a net": (hero(gear=[weapon(dice=None)]), "deals no damage"),
        "odd dice": (hero(gear=[weapon(dice="1d6*9")]), "dice and numbers"),
        "a huge bonus": (
            hero(gear=[weapon()], characterValues=edits((12, 10**40))),
            "whole number",
        ),
        "a special case": (
            caster(spell(deals("2d4"), text="On a failure it is stuck. Lit, it deals 2d4.")),
            "not simply dealt",
        ),
        "an attack and a save": (
            caster(spell(deals("8d6"), text=HALF, requiresAttackRoll=True)),
            "not simply dealt",
        ),
        "unlike parts": (caster(spell(deals("2d8"), deals("1d6", "cold"))), "not simply dealt"),
        "by name": (caster(spell(deals("8d6"), name="Earthquake", text=HALF)), "not simply dealt"),
        "a smite": (caster(spell(deals("8d6"), name="Hot Smite", text=HALF)), "not simply dealt"),
        "slow to cast": (caster(spell(deals("8d6"), name="Dream", text=HALF)), "not simply dealt"),
        "on a weapon": (caster(spell(deals("1d8"), asPartOfWeaponAttack=True)), "of a weapon"),
        "no text": (caster(spell(deals("8d6"), text="")), "what a save does"),
        "no growth": (caster(spell(deals("1d8"), level=0)), "how its dice grow"),
        "no ability": (hero(spells={"race": [spell(deals("1d8"))]}), "which ability"),
    }
)
def test_an_attack_that_is_named_as_left_out(document, expected):
    found = read_beyond(document)
    assert not found.combat_stats.attacks
    assert any(expected in each.reason and each.attacks for each in found.issues)


def test_weapons_are_imported_once_each_wielded_first_and_only_prepared_spells():
    carried = [weapon("Dart", equipped=False)] * 2 + [weapon("Ammunition"), weapon("Mace")]
    spells = [spell(deals("1d6"), name="Nap", prepared=False), spell(deals("1d6"))]
    found = read_beyond(caster(*spells, gear=carried, spells={"item": spells}))
    assert ([*found.combat_stats.attacks], found.issues) == (["mace", "dart", "zap"], [])


def test_only_lasting_defences_are_imported():
    race = [mod("resistance", "fire"), mod("immunity", "charmed"), mod("immunity", "disease")]
    race += [mod("resistance", "acid", restriction="in water")]
    rage = [mod("resistance", kind, componentId=4) for kind in ("bludgeoning", "cold")]
    classes = [of_class("Barbarian", features=[feature("Rage")])]
    added = [{"type": 2, "adjustmentId": 44}, {"type": 1, "adjustmentId": 11}]
    found = read_beyond(hero(*rage, race=race, classes=classes, customDefenseAdjustments=added))
    assert found.combat_stats.defences == (("fire",), ("charmed", "poisoned"), ("psychic",))
    assert options(found) == ["resists"]
    assert "in water" in said(found)


def test_a_hit_die_is_imported_only_if_there_is_one_size():
    assert (
        read_beyond(hero(classes=[of_class(level=2), of_class(level=3)])).combat_stats.hit_die == 10
    )
    found = read_beyond(hero(classes=TWO_CLASSES))
    assert (found.combat_stats.hit_die, options(found)) == (None, ["hit_die"])


def test_death_saves_get_bonuses_to_all_saves_except_an_aura():
    mods = [mod("bonus", "saving-throws", statId=6), mod("bonus", "saving-throws", bonusTypes=[2])]
    cloak = mod("bonus", "saving-throws", 1, componentId=7)
    found = read_beyond(hero(*mods, gear=[thing("Cloak", attuned=True)], items=[cloak]))
    assert (found.combat_stats.death_save, found.bonuses["str-save"]) == (2, 8)


def test_a_new_level_moves_the_bonuses_as_a_new_export_would(nsbu):
    mods = [mod("proficiency", "wisdom-saving-throws"), mod("expertise", "stealth"), SIMPLE]
    mods += [mod("bonus", "initiative", bonusTypes=[1]), mod("bonus", "arcana", 3)]
    imported(nsbu, hero(*mods, gear=[weapon()]))
    risen = json.loads(nsbu.run("edit --level 9 --json").out)
    later = read_beyond(hero(*mods, gear=[weapon()], classes=[of_class(level=9)]))
    assert risen["bonuses"].items() >= later.bonuses.items()
    assert risen["attacks"]["club"]["bonus"] == later.combat_stats.attacks["club"].bonus == 5


def test_half_a_proficiency_leaves_the_training_unknown():
    found = read_beyond(hero(mod("half-proficiency", "ability-checks")))
    assert (found.training, found.level) == (None, 5)


def places(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value)
    for key, each in inner:
        yield (*path, key)
        if isinstance(each, dict | list):
            yield from places(each, (*path, key))


@pytest.mark.parametrize("odd", [None, "{x}", " ", -(10**30), 2.0, 1.5, True, [[]], {"a": {}}])
def test_any_odd_value_gives_a_sheet_or_a_refusal(odd):
    whole = caster(
        spell(deals("8d6", **growing((5, "2d8"))), level=0, text=HALF),
        spell(deals("1d8"), name="Ray", attackType=2),
        mods=[PER_LEVEL, unarmoured(3, statId=1), mod("resistance", "fire")],
        gear=[armour(2, 14), weapon("Club", "Finesse", grantedModifiers=[MAGIC, deals("1d6")])],
        characterValues=edits((10, 1), (8, "Pat")),
        options={"class": [feature("Activate Rage", 9, componentId=1)]},
        preferences={"hitPointType": 1},
        bonusHitPoints=2,
        feats=[{"definition": {"name": "Keen", "description": "Add 1 to attack rolls."}}],
        customDefenseAdjustments=[{"type": 2, "adjustmentId": 44}],
    )
    sheets = 0
    for *way, last in places(whole):
        document = part = copy.deepcopy(whole)
        for key in way:
            part = part[key]
        part[last] = odd
        try:
            sheets += _sheet_from_import(read_beyond(document), "Mara").name == "Mara"
        except (Refusal, ValidationError):
            continue
    assert sheets > 80
