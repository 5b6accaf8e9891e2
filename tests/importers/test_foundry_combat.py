"""Importing hit points, armour class, attacks, defences and levels from Foundry VTT."""

import copy

import pytest
from pydantic import ValidationError

from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.foundry.bonuses import read_foundry
from nsbu_cli.rules.sheets.ability_scores import Proficiencies
from tests.support.exports import effect, foundry, item, save

SCORES = {"str": 16, "dex": 18, "con": 14, "int": 12, "wis": 20, "cha": 8}
GAINS = {"1": "max", "2": "avg", "3": 2, "4": "avg", "5": "avg"}
AC_BONUS, SAVES = "system.attributes.ac.bonus", "system.bonuses.abilities.save"
NOT_SIMPLE = "not simply dealt"


def taken(name="cleric", levels=5, die="d8", gains=GAINS, ability="wis", more=(), **system):
    system |= {"identifier": name, "levels": levels, "hd": {"denomination": die}}
    system["advancement"] = [{"type": "HitPoints", "value": gains}, *more]
    system["spellcasting"] = {"progression": "full" if ability else "none", "ability": ability}
    return {"name": name.title(), "type": "class", "system": system}


def hero(*items, classes=None, scores=None, hp=None, ac=None, effects=(), flags=None, **system):
    """Build a level 5 hero with +3 Str, +4 Dex, +2 Con, +1 Int, +5 Wis and -1 Cha."""
    system["abilities"] = {name: {"value": n} for name, n in (SCORES | (scores or {})).items()}
    system["attributes"] = system.get("attributes", {}) | {
        "hp": {"max": None, "value": 1} | (hp or {}),
        "ac": {"calc": "default"} if ac is None else ac,
    }
    system["traits"] = {"weaponProf": {"value": ["sim", "rapier"]}} | system.get("traits", {})
    document = foundry(system, effects=list(effects), flags={"dnd5e": flags or {}})
    return document | {"items": [*([taken()] if classes is None else classes), *items]}


def thing(name, kind, effects=(), **system):
    return {"_id": "own", "name": name, "type": kind, "system": system, "effects": list(effects)}


def armour(kind, value, dex=None, magic=None, **system):
    numbers = {"value": value, "dex": dex, "magicalBonus": magic}
    return thing(kind.title(), "equipment", type={"value": kind}, armor=numbers, **system)


def enchantment(*changes, **more):
    listed = [{"key": key, "mode": mode, "value": value} for key, mode, value in changes]
    return {"name": "Charm", "type": "enchantment", "origin": "Item.x", "changes": listed} | more


def dice(number, size, *types, grows=False, **more):
    scaling = {"mode": "whole" if grows else "", "number": 1}
    return {"number": number, "denomination": size, "types": list(types), "scaling": scaling} | more


def formula(text, *types):
    return {"custom": {"enabled": True, "formula": text}, "types": list(types)}


def attack(*parts, reach="", **more):
    rolled = {"type": {"value": reach}} | more
    return {"type": "attack", "attack": rolled, "damage": {"parts": list(parts)}}


def forced(*parts, on_save="half", ability="dex", dc=None):
    against = {"ability": ability, "dc": dc or {"calculation": "spellcasting"}}
    return {"type": "save", "save": against, "damage": {"parts": list(parts), "onSave": on_save}}


def weapon(name="Club", kind="simpleM", base=None, uses=None, **system):
    system |= {"damage": {"base": base or dice(1, 6, "piercing")}}
    system["activities"] = {f"a{at}": use for at, use in enumerate(uses or [attack()])}
    return thing(name, "weapon", type={"value": kind, "baseItem": name.lower()}, **system)


def spell(*uses, name="Zap", level=1, **system):
    activities = {f"a{at}": use for at, use in enumerate(uses)}
    return thing(name, "spell", level=level, activities=activities, **{"prepared": 1} | system)


def old(kind, action, *parts, name="Zap", **system):
    return thing(name, kind, actionType=action, damage={"parts": list(parts)}, **system)


def said(found, **about):
    warnings = [d for d in found.issues if all(getattr(d, key) == about[key] for key in about)]
    return " ".join(each.reason for each in warnings)


def table(cases):
    return pytest.mark.parametrize(("document", "expected"), cases.values(), ids=cases)


def assert_number(document, field, expected):
    """If the expected value is text, assert that there is no number and a warning contains it."""
    found = read_foundry(document)
    if isinstance(expected, str):
        assert getattr(found.combat_stats, field) is None
        assert expected in said(found, option=field)
    else:
        assert (getattr(found.combat_stats, field), said(found, option=field)) == (expected, "")


MAGIC = ("system.properties", 2, "mgc")
ZAP = attack(dice(2, 6, "fire"), reach="ranged")
BLAST = forced(dice(2, 6, "fire"))
WIZARD = taken("wizard", 2, "d6", {"1": "avg", "2": "avg"}, "int")
HP_BONUS = "system.attributes.hp.bonuses."
MONK_DIE = {
    "type": "ScaleValue",
    "configuration": {"identifier": "die", "scale": {"1": {"faces": 6}, "5": {"faces": 8}}},
}
MONK_DIE["configuration"]["scale"]["6"] = {"faces": 10}


@table(
    {
        "level by level": (hero(), 35),
        "at least 1 a level": (hero(scores={"con": 4}), 12),
        "two classes": (hero(WIZARD), 47),
        "bonuses": (hero(hp={"bonuses": {"level": "1", "overall": "@classes.cleric.levels"}}), 45),
        "effects": (hero(item(effect(HP_BONUS + "level", "2"))), 45),
        "an amulet": (hero(item(effect("system.abilities.con.value", "19", 4))), 45),
        "by hand": (hero(hp={"max": 50, "bonuses": {"level": "1"}}), 50),
        "a level lacks them": (hero(classes=[taken(levels=6)]), "level 6 of 'Cleric'"),
        "dice in a bonus": (hero(hp={"bonuses": {"overall": "1d4"}}), "'1d4'"),
        "an unsure score": (hero(item(effect("system.abilities.con.value", "1d4"))), "'con'"),
        "an effect on no maximum": (hero(item(effect("system.attributes.hp.max", "5"))), "'5'"),
        "none": (hero(hp={"max": 0}), "makes it 0"),
        "no class": (hero(classes=[]), "no maximum"),
    }
)
def test_hit_points(document, expected):
    assert_number(document, "hp", expected)


def test_a_temporary_change_to_the_maximum_is_named():
    found = read_foundry(hero(hp={"tempmax": 5}))
    assert (found.combat_stats.hp, "'5'" in said(found, option="hp")) == (35, True)


@table(
    {
        "one class": (hero(), 8),
        "two alike": (hero(taken("bard")), 8),
        "two sizes": (hero(WIZARD), "d6 and d8"),
        "no die": (hero(classes=[taken(die="d7")]), "no hit die"),
    }
)
def test_hit_die(document, expected):
    assert_number(document, "hit_die", expected)


@table(
    {
        "unarmoured": (hero(armour("heavy", 18, equipped=False)), 14),
        "light": (hero(armour("light", 12)), 16),
        "medium, and a shield": (hero(armour("medium", 14, 2), armour("shield", 2)), 18),
        "heavy": (hero(armour("heavy", 18), scores={"dex": 6}), 18),
        "old armour": (hero(thing("Mail", "equipment", armor={"type": "heavy", "value": 16})), 16),
        "magic": (hero(armour("light", 12, magic=2, properties=["mgc"])), 18),
        "not attuned": (
            hero(armour("light", 12, magic=2, properties=["mgc"], attunement="required")),
            16,
        ),
        "enchanted": (
            hero(
                armour(
                    "shield", 2, effects=[enchantment(MAGIC, ("system.armor.magicalBonus", 4, 1))]
                )
            ),
            17,
        ),
        "a cloak": (hero(item(effect(AC_BONUS, "+1"))), 15),
        "a cloak that an enchantment makes need attunement": (
            hero(item(effect(AC_BONUS, "1"), enchantment(("system.attunement", 5, "required")))),
            14,
        ),
        "a spell": (hero(effects=[effect(AC_BONUS, "5", duration={"rounds": 1})]), 14),
        "a least": (hero(item(effect("system.attributes.ac.min", "17", 4))), 17),
        "a monk": (hero(item(effect("system.attributes.ac.calc", "unarmoredMonk", 5))), 19),
        "a barbarian": (hero(armour("shield", 2), ac={"calc": "unarmoredBarb"}), 18),
        "a bard": (hero(ac={"calc": "unarmoredBard"}), 13),
        "mage armour": (hero(ac={"calc": "mage"}), 17),
        "natural": (hero(armour("shield", 2), ac={"calc": "natural", "flat": 17}), 19),
        "flat": (hero(armour("shield", 2), ac={"calc": "flat", "flat": 11}), 11),
        "custom": (
            hero(
                armour("medium", 14, 2),
                ac={
                    "calc": "custom",
                    "formula": "@attributes.ac.armor + @attributes.ac.dex + @prof",
                },
            ),
            19,
        ),
        "typed in": (hero(ac={"value": 13}), 13),
        "no number": (hero(ac={}), "no number"),
        "an odd formula": (hero(ac={"calc": "custom", "formula": "10 + @luck"}), "@luck"),
        "an odd way": (hero(ac={"calc": "shell"}), "'shell'"),
        "an odd bonus": (hero(item(effect(AC_BONUS, "1d4"))), "'1d4' from 'Cloak'"),
        "an odd key": (hero(item(effect("system.attributes.ac.value", "2"))), "'2' from 'Cloak'"),
        "two suits": (hero(armour("light", 12), armour("heavy", 16)), "worn at once"),
        "a monk in armour": (hero(armour("light", 11), ac={"calc": "unarmoredMonk"}), "'Light'"),
        "a monk's shield": (hero(armour("shield", 2), ac={"calc": "unarmoredMonk"}), "a shield"),
    }
)
def test_armour_class(document, expected):
    assert_number(document, "ac", expected)


def six(*items, calcs=(), **ac):
    return hero(*items, ac={"calcs": ["unarmored", "armored", *calcs]} | ac)


@table(
    {
        "unarmoured": (six(), 14),
        "worn armour, though it is worse": (six(armour("heavy", 12)), 12),
        "a shield and a bonus": (
            six(armour("medium", 14, 2), armour("shield", 2), item(effect(AC_BONUS, "1"))),
            19,
        ),
        "the best": (six(calcs=["mage", "unarmoredMonk"]), 19),
        "a monk in armour": (six(armour("light", 11), calcs=["unarmoredMonk"]), 15),
        "a monk's shield": (six(armour("shield", 2), calcs=["unarmoredMonk"]), 16),
        "natural": (six(calcs=["natural"], flat=17), 17),
        "none applies": (hero(ac={"calcs": ["armored"], "flat": 11}), 11),
        "an effect": (six(item(effect("system.attributes.ac.calcs", "mage"))), 17),
        "an older effect": (six(item(effect("system.attributes.ac.calc", "mage", 5))), 17),
        "formulas": (
            six(
                armour("medium", 14, 3),
                formulas=[
                    {"formula": "@attributes.ac.armor + @attributes.ac.clamped.wis + 1"},
                    {"formula": "30", "armored": False},
                    {"formula": "30", "shielded": True},
                ],
            ),
            18,
        ),
        "an effect's formula": (six(item(effect("system.attributes.ac.formulas", "15+@prof"))), 18),
        "an override": (six(armour("shield", 2), override=9), 9),
        "an odd calculation": (six(calcs=["shell"]), "'shell'"),
    }
)
def test_armour_class_in_dnd5e_6(document, expected):
    assert_number(document, "ac", expected)


def monk(*items, rules="2014"):
    return hero(*items, classes=[taken("monk", more=[MONK_DIE], source={"rules": rules})])


def warlock(*items, rules="2024"):
    return hero(*items, classes=[taken("warlock", source={"rules": rules})], scores={"cha": 20})


def beam(**more):
    return spell(attack(dice(1, 10, "force", **more)), name="Eldritch Blast", level=0)


ARTS = thing("Martial Arts", "feat")
FIST = weapon("Unarmed Strike", "natural", formula("1 + @abilities.str.mod"))
PACT = thing("Invocation: Pact of the Blade", "feat") | {"_id": "pact"}
BONDED = weapon(effects=[enchantment(origin="Actor.a.Item.pact.ActiveEffect.b")])
AGONY = thing("Agonizing Blast", "feat")


@table(
    {
        "melee": (hero(weapon()), "+6,1d6+3 piercing"),
        "thrown": (hero(weapon(uses=[attack(reach="ranged")])), "+6,1d6+3 piercing"),
        "ranged": (hero(weapon(kind="simpleR")), "+7,1d6+4 piercing,ranged"),
        "finesse, by name": (
            hero(weapon("Rapier", "martialM", properties=["fin"])),
            "+7,1d6+4 piercing",
        ),
        "untrained": (hero(weapon(kind="martialM")), "+3,1d6+3 piercing"),
        "untrained by hand": (hero(weapon(proficient=0)), "+3,1d6+3 piercing"),
        "trained by an effect": (
            hero(weapon(kind="martialM"), item(effect("system.traits.weaponProf.value", '"mar"'))),
            "+6,1d6+3 piercing",
        ),
        "its own ability": (
            hero(weapon(uses=[attack(ability="spellcasting", bonus="1")])),
            "+9,1d6+5 piercing",
        ),
        "flat": (hero(weapon(uses=[attack(flat=True, bonus="9")])), "+9,1d6+3 piercing"),
        "magic": (hero(weapon(magicalBonus=2, properties=["mgc"])), "+8,1d6+5 piercing magical"),
        "a bonus comes once": (
            hero(weapon(uses=[attack(dice(1, 4, "cold"))], magicalBonus=1, properties=["mgc"])),
            "+7,1d6+4 piercing magical + 1d4 cold",
        ),
        "no dice": (hero(weapon(base=formula("1", "piercing"))), "+6,1 piercing"),
        "a monk's die": (monk(weapon(base=formula("@scale.monk.die + @mod"))), "+6,1d8+3"),
        "none left": (hero(weapon(quantity=0)), "+6,1d6+3 piercing"),
        "a monk's fist": (monk(ARTS, FIST), "+7,1d8+4"),
        "a fist of 1": (monk(ARTS, weapon("Unarmed Strike", base=formula("1"))), "+7,1d8+4"),
        "in armour, with no die": (hero(ARTS, weapon(), armour("light", 11)), "+6,1d6+3 piercing"),
        "an ability's bonus is not to a DC": (
            hero(spell(BLAST), item(effect("system.abilities.wis.attack.roll.bonus", "4"))),
            "dex-save,16,2d6 fire",
        ),
        "a monk's weapon": (monk(ARTS, weapon()), "+7,1d8+4 piercing"),
        "a monk's larger die": (monk(ARTS, weapon(base=dice(1, 10))), "+7,1d10+4"),
        "a monk's shield": (monk(ARTS, weapon(), armour("shield", 2)), "+6,1d6+3 piercing"),
        "two hands in 2014": (monk(ARTS, weapon(properties=["two"])), "+6,1d6+3 piercing"),
        "a shortsword in 2014": (monk(ARTS, weapon("Shortsword", "martialM")), "+4,1d8+4 piercing"),
        "light in 2024": (
            monk(ARTS, weapon(kind="martialM", properties=["lgt"]), rules="2024"),
            "+4,1d8+4 piercing",
        ),
        "not light": (monk(ARTS, weapon(kind="martialM"), rules="2024"), "+3,1d6+3 piercing"),
        "a pact weapon": (warlock(PACT, BONDED), "+8,1d6+5 piercing"),
        "a pact that sets the ability": (
            warlock(
                PACT,
                weapon(uses=[attack(ability="cha")], effects=[enchantment(name="Pact Weapon")]),
            ),
            "+8,1d6+5 piercing",
        ),
        "a pact weapon in 2014": (warlock(PACT, BONDED, rules="2014"), "+6,1d6+3 piercing"),
        "agonizing in 2014": (warlock(AGONY, beam(), rules="2014"), "+8,1d10+5 force"),
        "agonizing by its name": (
            warlock(thing("Invocation: Agonizing Blast (Eldritch Blast)", "feat"), beam()),
            "+8,1d10+5 force",
        ),
        "agonizing, written in": (
            warlock(AGONY, beam(bonus="@abilities.cha.mod"), rules="2014"),
            "+8,1d10+5 force",
        ),
        "a module's keys": (
            hero(
                weapon(),
                item(
                    effect("system.bonuses.weapon.damage", "2", 0),
                    effect("system.bonuses.All-Attacks", "1"),
                    effect("system.bonuses.spell.attack", "9"),
                ),
            ),
            "+7,1d6+5 piercing",
        ),
        "a module's keys for spells": (
            hero(
                spell(ZAP),
                item(
                    effect("system.bonuses.spell.attack", "1"),
                    effect("system.bonuses.All-Damage", "2"),
                ),
            ),
            "+9,2d6+2 fire,ranged",
        ),
        "dnd5e 6's places": (
            hero(
                weapon(),
                item(
                    effect("system.rolls.damage.mwak.bonus", "1"),
                    effect("system.abilities.str.attack.roll.bonus", "4"),
                    effect("system.abilities.dex.attack.roll.bonus", "8"),
                ),
                rolls={
                    "attack": {"bonus": "1", "mwak": {"bonus": "2"}, "rwak": {"bonus": "9"}},
                    "damage": {"mwak": {"bonus": "2"}},
                },
            ),
            "+13,1d6+6 piercing",
        ),
        "all of a kind": (
            hero(
                weapon(),
                item(effect("system.bonuses.mwak.damage", "1d8[radiant]")),
                bonuses={"mwak": {"attack": "1", "damage": "+2"}, "rwak": {"attack": "5"}},
            ),
            "+7,1d6+5 piercing + 1d8 radiant",
        ),
        "the plain of two types": (
            hero(weapon(base=dice(1, 6, "lightning", "piercing"))),
            "+6,1d6+3 piercing",
        ),
        "the plain of two attacks": (hero(weapon(uses=[ZAP, attack()])), "+6,1d6+3 piercing"),
        "enchanted": (
            hero(
                weapon(
                    effects=[
                        enchantment(MAGIC, ("system.damage.base.bonus", 2, "2d6")),
                        enchantment(("activities[attack].attack.ability", 5, "wis")),
                        enchantment(("system.damage.base.number", 5, 9), disabled=True),
                        enchantment(("system.damage.base.number", 5, 9), origin="Item.own"),
                        enchantment(("system.damage.base.number", 5, 9), duration={"rounds": 9}),
                    ]
                )
            ),
            "+8,1d6+2d6+5 piercing magical",
        ),
        "an old weapon": (
            hero(
                old(
                    "weapon",
                    "mwak",
                    ["1d8 + @mod + 1", "slashing"],
                    ["1d6", "cold"],
                    attackBonus=1,
                    proficient=True,
                    properties={"fin": True, "mgc": False},
                )
            ),
            "+8,1d8+5 slashing + 1d6 cold",
        ),
        "an old throw": (
            hero(old("weapon", "rwak", ["1d6", ""], name="Javelin (Thrown)", weaponType="simpleR")),
            "+6,1d6",
        ),
        "a spell attack": (hero(spell(ZAP)), "+8,2d6 fire,ranged"),
        "a save": (hero(spell(BLAST), bonuses={"spell": {"dc": "1"}}), "dex-save,17,2d6 fire"),
        "a flat DC": (
            hero(spell(forced(dice(1, 6, "piercing"), dc={"formula": "13"}))),
            "dex-save,13,1d6 piercing magical",
        ),
        "its class's ability": (
            hero(WIZARD, spell(ZAP, sourceItem="class:wizard"), attributes={"spellcasting": "wis"}),
            "+4,2d6 fire,ranged",
        ),
        "a cantrip grows": (
            hero(
                spell(forced(dice(1, 8, "cold", grows=True), on_save="none"), level=0, prepared=0)
            ),
            "dex-save,16,2d8 cold,no-half",
        ),
        "a spell does not": (hero(spell(attack(dice(1, 8, grows=True)))), "+8,1d8"),
        "dice by level": (
            hero(spell(attack(formula("(floor(@item.level / 2))d8 + @mod", "force")), level=4)),
            "+8,2d8+5 force",
        ),
        "dice by level, in an old file": (
            hero(old("spell", "msak", ["floor(@item.level / 2)d8", "force"], level=2, prepared=1)),
            "+8,1d8 force",
        ),
        "the text gives no half": (
            hero(spell(BLAST, description={"value": "A failed save takes damage."})),
            "dex-save,16,2d6 fire,no-half",
        ),
        "an old cantrip": (
            hero(
                old(
                    "spell",
                    "save",
                    ["1d8", "cold"],
                    level=0,
                    save={"ability": "con", "dc": 10, "scaling": "spell"},
                    scaling={"mode": "cantrip", "formula": "1d8"},
                )
            ),
            "con-save,16,2d8 cold,no-half",
        ),
        "an old spell": (
            hero(
                old(
                    "spell",
                    "save",
                    ["3d6", "fire"],
                    level=1,
                    save={"ability": "dex"},
                    preparation={"mode": "always"},
                    description={"value": "Half as much damage on a successful save."},
                )
            ),
            "dex-save,16,3d6 fire",
        ),
    }
)
def test_an_attack(document, expected):
    found = read_foundry(document)
    assert [str(each) for each in found.combat_stats.attacks.values()] == [expected]
    assert not any(each.attacks for each in found.issues)


@table(
    {
        "an odd formula": (hero(weapon(base=formula("1d6 * 2"))), "'1d6 * 2"),
        "dice to hit": (hero(weapon(), bonuses={"mwak": {"attack": "1d4"}}), "all such attacks"),
        "too many dice": (hero(weapon(base=dice(101, 6))), "at most 100 dice"),
        "too high a bonus": (hero(weapon(uses=[attack(bonus="500")])), "its bonus"),
        "an odd enchantment": (
            hero(weapon(effects=[enchantment(("system.damage.parts", 2, "[]"))])),
            "from 'Charm'",
        ),
        "no level": (hero(weapon(), classes=[]), "proficiency bonus"),
        "by name": (hero(spell(BLAST, name="Web")), NOT_SIMPLE),
        "a smite": (hero(spell(BLAST, name="Thunderous Smite")), NOT_SIMPLE),
        "whatever the save": (hero(spell(forced(dice(1, 6), on_save="full"))), NOT_SIMPLE),
        "slow": (hero(spell(BLAST, activation={"type": "minute"})), "too long"),
        "two saves": (hero(spell(forced(dice(1, 6), ability=["str", "dex"]))), "one save"),
        "two abilities": (hero(WIZARD, spell(ZAP)), "which ability"),
        "no word of a save": (
            hero(old("spell", "save", ["1d6", ""], level=1, prepared=1, save={"ability": "dex"})),
            "what a save does",
        ),
        "a hit and a save": (
            hero(old("weapon", "mwak", ["1d4", ""], ["2d10", "poison"], save={"ability": "con"})),
            "needs a failed save",
        ),
    }
)
def test_an_attack_that_is_left_out(document, expected):
    found = read_foundry(document)
    assert not found.combat_stats.attacks
    assert any(expected in each.reason and each.attacks for each in found.issues)


@table(
    {
        "beams": (
            hero(spell(attack(dice(1, 10, grows=True)), name="Eldritch Blast", level=0)),
            ("1d10", "one ray or beam"),
        ),
        "a choice": (hero(spell(attack(dice(3, 8, "acid", "cold")))), ("3d8", "has no type")),
        "raised dice": (
            hero(weapon(base=formula("2d6min3"))),
            ("2d6+3", "without its dice's minimums"),
        ),
        "a feature": (
            hero(weapon(base=dice(1, 8)), thing("Dueling", "feat")),
            ("1d8+3", "Dueling"),
        ),
        "an unknown key": (
            hero(weapon(base=dice(1, 8)), item(effect("system.bonuses.mwak.fury", "2"))),
            ("1d8+3", "'2' from 'Cloak', which may change club"),
        ),
        "a newer place": (
            hero(weapon(base=dice(1, 8)), rolls={"damage": {"melee": {"bonus": "2"}}}),
            ("1d8+3", "bonus '2', which may change club"),
        ),
        "a pact with no weapon": (warlock(PACT, weapon(base=dice(1, 8))), ("1d8+3", "change club")),
        "no chosen cantrip": (warlock(AGONY, beam()), ("1d10 force", "change eldritch-blast")),
        "another number written in": (
            warlock(AGONY, beam(bonus="2"), rules="2014"),
            ("1d10+2 force", "change eldritch-blast"),
        ),
        "no monk's die": (hero(ARTS, weapon(base=dice(1, 4))), ("1d4+3", "'Martial Arts'")),
    }
)
def test_an_attack_with_a_part_reported_as_left_out(document, expected):
    found = read_foundry(document)
    assert [each.damage for each in found.combat_stats.attacks.values()] == [expected[0]]
    assert expected[1] in said(found)


def test_a_spell_that_does_more_says_so():
    found = read_foundry(hero(spell(ZAP, forced(dice(1, 4))), spell(BLAST, BLAST, name="Wall")))
    assert [each.more for each in found.combat_stats.attacks.values()] == [True, False]


def test_which_attacks_are_imported_and_in_what_order():
    found = read_foundry(
        hero(
            spell(ZAP, name="Second", level=2),
            spell(ZAP, name="Pact", method="pact", prepared=0),
            spell(ZAP, name="Unprepared", prepared=0),
            spell(ZAP, name="Known", prepared=0, sourceClass="bard"),
            spell(ZAP, name="Wand") | {"flags": {"dnd5e": {"cachedFor": "x"}}},
            spell(forced(), name="Harmless"),
            weapon("Dagger", equipped=False),
            weapon("Dagger", equipped=False),
            weapon("Mace", effects=[enchantment(("name", 5, "Grim {}"))]),
        )
        | {"_stats": {"systemVersion": "3.3.1"}}
    )
    assert list(found.combat_stats.attacks) == ["grim-mace", "dagger", "pact", "known", "second"]
    assert not found.issues


@pytest.mark.parametrize(("rules", "expected"), [("2014", ["zap"]), ("2024", [])])
def test_a_sorcerer_prepares_spells_only_under_the_2024_rules(rules, expected):
    sorcerer = taken("sorcerer", source={"rules": rules})
    assert [
        *read_foundry(hero(spell(ZAP, prepared=0), classes=[sorcerer])).combat_stats.attacks
    ] == expected


def test_defences():
    traits = {
        "dr": {"value": ["cold", "acid", "slashing"], "bypasses": ["mgc"], "custom": "Spells"},
        "di": {"value": ["physical"]},
        "dv": {"value": ["radiant", "piercing"], "bypasses": ["sil"]},
        "ci": {"value": ["charmed", "diseased"]},
        "dm": {"amount": {"thunder": "-3"}},
    }
    path = "system.traits.dr.value"
    ring = item(effect(path, "fire"), effect(path, "-acid"))
    rage = effect(path, "force", name="Rage", duration={"rounds": 10})
    found = read_foundry(hero(ring, traits=traits, effects=[rage]))
    assert found.combat_stats.defences == (
        ("cold", "nonmagical-slashing", "fire"),
        ("nonmagical-bludgeoning", "nonmagical-piercing", "nonmagical-slashing", "charmed"),
        ("radiant",),
    )
    for words in ("'Spells'", "'diseased'", "piercing from some", "'thunder'", "'Rage': it wears"):
        assert words in said(found)


def paladin(*items, own=""):
    bonuses = {"abilities": {"save": own}}
    return hero(*items, classes=[taken("paladin", 6)], scores={"cha": 16}, bonuses=bonuses)


AURA = thing("Aura of Protection", "feat", [effect(SAVES, "3")])


@table(
    {
        "a cloak": (hero(item(effect(SAVES, "1"))), 1),
        "its own": (hero(attributes={"death": {"bonuses": {"save": "2"}}}), 2),
        "dnd5e 6's": (hero(attributes={"death": {"roll": {"bonus": "2"}}}), 2),
        "its effect": (hero(item(effect("system.attributes.death.roll.bonus", "3"))), 3),
        "a monk's soul": (hero(flags={"diamondSoul": True}), 3),
        "an aura by name": (paladin(AURA, own="1"), 1),
        "an aura by formula": (paladin(own="1 + max(1, @abilities.cha.mod)"), 1),
        "perhaps an aura": (paladin(own="3"), 0),
    }
)
def test_death_saves(document, expected):
    found = read_foundry(document)
    assert found.combat_stats.death_save == expected
    assert bool(said(found, checks=("death-save",))) == (not expected)


@table(
    {
        "skills": (
            hero(item(effect(SAVES, "1")), skills={"ste": {"value": 2}, "arc": {"value": 1}}),
            Proficiencies(5, ("stealth", "arcana"), ("stealth",)),
        ),
        "a formula": (
            hero(attributes={"init": {"bonus": "@prof"}}),
            Proficiencies(5, ("initiative",)),
        ),
        "a tool": (
            hero(tools={"smith": {"value": 1, "ability": "str"}}),
            Proficiencies(5, ("smith",)),
        ),
        "half": (hero(flags={"jackOfAllTrades": True}), None),
        "by level": (hero(item(effect(SAVES, "@details.level"))), None),
        "a set bonus": (hero(item(effect("system.attributes.prof", "4", 5))), None),
        "above 20": (hero(taken("bard", 20)), None),
    }
)
def test_training(document, expected):
    assert read_foundry(document).training == expected


def test_a_hero_arrives_unhurt_and_can_gain_a_level(nsbu):
    system = {"skills": {"ste": {"value": 2}}, "attributes": {"init": {"bonus": "@prof"}}}
    save(nsbu, hero(weapon(), spell(BLAST), **system))
    shown = nsbu.run("import export.json").out
    assert "35/35" in shown
    assert "1d6+3 piercing" in shown
    assert nsbu.run("edit Mara --level 9").status == 0
    for check, bonus in {"stealth": 12, "initiative": 8, "club": 7}.items():
        assert f"{bonus:+}" in nsbu.run(f"odds {check} 10").out


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("bad", [None, "(" * 150, -(10**30), 1e308, [[]], {"a": {}}, True, "1d0"])
def test_a_bad_value_anywhere_gives_numbers_in_range_or_a_refusal(bad):
    whole = monk(
        armour("medium", 14, 2),
        weapon(base=formula("@scale.monk.die"), effects=[enchantment(MAGIC, ("name", 5, "{}!"))]),
        spell(forced(dice(1, 8, "cold", grows=True)), level=0),
        old("weapon", "mwak", ["1d8", "cold"], name="Axe", save={"ability": ""}),
        item(effect(SAVES, "1"), effect("system.traits.dr.value", "fire")),
        ARTS,
        AGONY,
        thing("Keen", "feat", description={"value": "Add 1 to attack rolls."}),
    )
    whole["system"]["attributes"]["ac"] |= {"calcs": ["armored"], "formulas": [{"formula": "9"}]}
    for *way, last in filter(None, places(whole)):
        document = holder = copy.deepcopy(whole)
        for key in way:
            holder = holder[key]
        holder[last] = bad
        try:
            fight = read_foundry(document).combat_stats
        except (Refusal, ValidationError):
            continue
        assert all(number is None or 0 < number <= 100_000 for number in (fight.hp, fight.ac))
        assert all(abs(each.bonus) <= 100 for each in fight.attacks.values())
