"""Importing scores, skills and saves from Foundry VTT."""

import pytest

from nsbu_cli.importers.foundry.formulas import evaluate
from tests.support.exports import assert_imports_whole, effect, foundry, imported, item

SAVES = "system.bonuses.abilities.save"
STRENGTH = "system.abilities.str.value"
WARD = effect(SAVES, "1")
COPY = WARD | {"transfer": False, "origin": "Actor.x.Item.abc"}
NEW_RULES = {"type": "class", "system": {"levels": 0, "source": {"rules": "2024"}}}


def flags(*names):
    return {"dnd5e": dict.fromkeys(names, True)}


def since_14(path, kind, value, **more):
    change = {"key": path, "type": kind, "value": value} | more.pop("change", {})
    lasting = {"value": None, "units": "seconds"}
    return {"transfer": True, "duration": lasting, "system": {"changes": [change]}} | more


CASES = {
    "foundry 14": (
        foundry(
            items=[
                item(
                    since_14(STRENGTH, "upgrade", 19),
                    since_14(STRENGTH, "subtract", 2),
                    since_14(SAVES, "add", 3),
                    since_14(SAVES, "subtract", "1", changes=[]),
                    since_14("flags.dnd5e.jackOfAllTrades", "override", True),
                    since_14("system.skills.ste.value", "upgrade", True),
                    since_14(SAVES, "add", 9, duration={"expired": True}),
                )
            ]
        ),
        {"str": 4, "con-save": 2, "arcana": 1, "stealth": 3},
    ),
    "dnd5e 6, stored and in effects": (
        foundry(
            {
                "abilities": {"dex": {"value": 10, "check": {"roll": {"bonus": "1"}}}},
                "rolls": {"ability": {"skill": {"bonus": "10"}}},
                "skills": {"ste": {"roll": {"bonus": "20"}}},
                "attributes": {"init": {"roll": {"bonus": "4"}}},
            },
            effects=[
                since_14("system.abilities.wis.save.roll.bonus", "add", "2"),
                since_14("system.rolls.ability.save.bonus", "add", "1"),
                since_14(SAVES, "add", "1"),
                since_14("system.rolls.ability.check.bonus", "add", "1"),
                since_14("system.skills.ste.roll.mode", "add", 1),
                since_14(STRENGTH, "add", "6<=14"),
            ],
            version="6.0.0",
        ),
        {"stealth": 32, "arcana": 11, "initiative": 6, "wis-save": 4, "int-save": 2, "str": 2},
    ),
    "the larger and the smaller of two formulas": (
        foundry(
            {"bonuses": {"abilities": {"save": "1", "skill": "5"}}},
            effects=[effect(SAVES, "@prof", 4), effect("system.bonuses.abilities.skill", "2", 3)],
        ),
        {"str-save": 3, "arcana": 2},
    ),
    "one for each attuned item": (
        foundry(
            items=[item(attuned=True), item(attunement=2), item(attunement="required")],
            effects=[effect(SAVES, "@attributes.attunement.value")],
        ),
        {"str-save": 2},
    ),
    "a score that refers to itself, its cap or a later one": (
        foundry(
            {"abilities": {"str": {"value": 19}, "cha": {"value": 16}}},
            effects=[
                effect(STRENGTH, "min(@abilities.str.max, @abilities.str.value + 4)", 5),
                effect("system.abilities.dex.value", "@abilities.cha.value", 4),
            ],
        ),
        {"str": 5, "dex": 3},
    ),
    "tools and custom skills": (
        foundry(
            {
                "tools": {"thief": {"value": 2, "ability": "dex", "bonuses": {"check": "1"}}},
                "skills": {"cus_0": {"value": 1, "ability": "wis", "label": "Sailing"}},
                "bonuses": {"abilities": {"skill": "10"}},
            }
        ),
        {"thieves-tools": 7, "sailing": 13},
    ),
    "a tool as an item": (
        foundry(
            items=[{"name": "Lute", "type": "tool", "system": {"ability": "cha", "proficient": 1}}]
        ),
        {"lute": 3},
    ),
    "multipliers and keys": (
        foundry(
            {
                "skills": {"per": {"value": 1}, "prc": {"value": 2}, "prf": {"value": 0.5}},
                "abilities": {"con": {"value": 14, "proficient": 1}},
            }
        ),
        {"persuasion": 3, "perception": 6, "performance": 1, "con-save": 5},
    ),
    "a skill on another ability": (
        foundry({"skills": {"itm": {"ability": "str"}}, "abilities": {"str": {"value": 18}}}),
        {"intimidation": 4},
    ),
    "stale totals in 1.x": (
        foundry(
            {
                "abilities": {"dex": {"value": 14, "mod": 0, "save": 9}},
                "skills": {"ste": {"value": 1, "total": 0}},
                "attributes": {"prof": 9},
            },
            key="data",
            version=None,
        ),
        {"dex": 2, "dex-save": 2, "stealth": 5},
    ),
    "flat bonuses": (
        foundry(
            {
                "abilities": {"dex": {"value": 10, "bonuses": {"check": "+1", "save": "2"}}},
                "skills": {"ste": {"bonuses": {"check": "@prof", "passive": "5"}}},
                "bonuses": {"abilities": {"check": "10", "save": "-1", "skill": "20"}},
                "attributes": {"init": {"bonus": 4}},
            }
        ),
        {"dex": 0, "dex-save": 1, "stealth": 34, "arcana": 30, "initiative": 15},
    ),
    "flags": (
        foundry(
            flags=flags("jackOfAllTrades", "remarkableAthlete", "diamondSoul", "initiativeAlert"),
            version="3.0.0",
        ),
        {"arcana": 1, "athletics": 2, "initiative": 7, "int-save": 3, "int": 0},
    ),
    "flags under 2024's rules": (
        foundry(
            items=[NEW_RULES],
            flags=flags("jackOfAllTrades", "remarkableAthlete", "initiativeAlert"),
        ),
        {"arcana": 1, "athletics": 1, "initiative": 3},
    ),
    "old initiative": (
        foundry(
            {"attributes": {"init": {"value": 1, "bonus": 6}}},
            key="data",
            flags=flags("initiativeAlert"),
        ),
        {"initiative": 6},
    ),
    "a flag set by an effect": (
        foundry(items=[item(effect("flags.dnd5e.jackOfAllTrades", "true", 5))]),
        {"arcana": 1},
    ),
    "an aura and a cloak": (
        foundry(
            {"abilities": {"cha": {"value": 16}}, "bonuses": {"abilities": {"save": "1"}}},
            [item(effect(SAVES, "max(1, @abilities.cha.mod)")), item(WARD)],
        ),
        {"str-save": 5},
    ),
    "modes apply in their order": (
        foundry(
            effects=[
                effect(STRENGTH, "19", 4),
                effect(STRENGTH, "+2"),
                effect(STRENGTH, "2", 1),
                effect(STRENGTH, "21", 3),
            ]
        ),
        {"str": 5},
    ),
    "a priority of 0 comes first": (
        foundry(effects=[effect(STRENGTH, "2"), effect(STRENGTH, "14", 5, 0)]),
        {"str": 3},
    ),
    "an override of a formula": (
        foundry(effects=[effect(SAVES, "1d4"), effect(SAVES, "2", 5)]),
        {"str-save": 2},
    ),
    "proficiency from effects": (
        foundry(
            effects=[
                effect("system.skills.ste.value", "1", 4),
                effect("system.attributes.prof", "1"),
            ]
        ),
        {"stealth": 4},
    ),
    "keys that are no bonuses": (
        foundry(
            effects=[
                effect("name", "{} of Fire", 5),
                effect("system.skills.prc.bonuses.passive", "5"),
            ]
        ),
        {"perception": 0},
    ),
    "disabled": (
        foundry(items=[item(WARD | {"disabled": True})], effects=[WARD | {"disabled": True}]),
        {"str-save": 0},
    ),
    "a spell": (foundry(items=[item(effect(SAVES, "1d4", transfer=False))]), {"str-save": 0}),
    "an enchantment": (foundry(items=[item(WARD | {"type": "enchantment"})]), {"str-save": 0}),
    "not worn": (foundry(items=[item(WARD, equipped=False)]), {"str-save": 0}),
    "attunement 1": (foundry(items=[item(WARD, attunement=1)], version="3.1.0"), {"str-save": 0}),
    "attunement 2": (foundry(items=[item(WARD, attunement=2)], version="3.1.0"), {"str-save": 1}),
    "attunement lacking": (
        foundry(items=[item(WARD, attunement="required", attuned=False)]),
        {"str-save": 0},
    ),
    "attuned": (foundry(items=[item(WARD, attunement="required", attuned=True)]), {"str-save": 1}),
    "2.x holds copies": (
        foundry(items=[item(WARD)], effects=[COPY], version="2.4.1"),
        {"str-save": 1},
    ),
    "2.x without the copy": (foundry(items=[item(WARD)], version="2.4.1"), {"str-save": 0}),
    "2.x, not worn": (
        foundry(items=[item(WARD, equipped=False)], effects=[COPY], version="2.4.1"),
        {"str-save": 0},
    ),
    "the version in the flags": (
        foundry(
            items=[item(WARD)], version=None, flags={"exportSource": {"systemVersion": "2.0.3"}}
        ),
        {"str-save": 0},
    ),
    "no version, with a copy": (
        foundry(items=[item(WARD)], effects=[COPY], version=None),
        {"str-save": 1},
    ),
    "no version, no copy": (foundry(items=[item(WARD)], version=None), {"str-save": 1}),
    "1.x effects": (
        foundry(key="data", effects=[effect("data.abilities.str.value", 4)]),
        {"str": 2},
    ),
    "null parts": (
        foundry({"skills": None, "bonuses": None}, effects=None, flags=None, _stats=None),
        {"str": 0},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_bonuses(nsbu, case):
    assert_imports_whole(nsbu, *CASES[case])


@pytest.mark.parametrize(
    ("change", "counted", "named"),
    [
        (effect("system.skills.ste.bonuses.check", "-1d4"), 0, "'-1d4' from 'Cloak'"),
        (effect("system.skills.ste.bonuses.check", "2 + 1d4"), 2, "only +2"),
        (effect("system.skills.ste.bonuses.check", "@scale.rogue.sneak"), 0, "@scale.rogue.sneak"),
        (effect("system.skills.ste.bonuses.check", "2", mode=0), 0, "'2'"),
        (effect("system.skills.ste.total", "2"), 0, "'2'"),
        (since_14("system.skills.ste.roll.bonus", "square", "2"), 0, "'2'"),
        (since_14("system.skills.ste.value", "add", 1, duration={"value": 6}), 0, "wears off"),
        (
            since_14("system.skills.ste.value", "add", 1, change={"conditions": "{1}"}),
            0,
            "condition",
        ),
        (
            effect("system.skills.ste.bonuses.check", "10", duration={"seconds": 3600}),
            0,
            "wears off",
        ),
    ],
)
def test_what_is_left_out_is_named_with_its_edit(nsbu, change, counted, named):
    bonuses, warnings = imported(nsbu, foundry(items=[item(change)]))
    assert bonuses["stealth"] == counted
    assert named in warnings
    assert "nsbu edit --bonus stealth=N" in warnings


@pytest.mark.parametrize(
    "shape",
    [
        {"changes": {SAVES: 1}},
        {"changes": [{"path": SAVES, "value": 1}]},
        {"system": {"changes": "many"}, "changes": []},
        {"system": {"modifiers": [{"key": SAVES, "value": 1}]}},
        since_14("save", "dnd5e.bonus", "1"),
    ],
)
def test_an_effect_in_an_unknown_shape_is_named(nsbu, shape):
    bonuses, warnings = imported(nsbu, foundry(items=[item(shape | {"transfer": True})]))
    assert (bonuses["str-save"], "'Cloak'" in warnings) == (0, True)


@pytest.mark.parametrize(
    ("stats", "is_newer"),
    [
        ({"systemVersion": "7.0.0"}, True),
        ({"systemVersion": "6.1.0", "coreVersion": "15.1"}, True),
        ({"systemVersion": "6.1.0", "coreVersion": "14.365"}, False),
    ],
)
def test_a_newer_version_gets_a_warning(nsbu, stats, is_newer):
    assert ("newer than nsbu knows" in imported(nsbu, foundry(_stats=stats))[1]) == is_newer


@pytest.mark.parametrize(
    ("formula", "worth"),
    [
        ("", (0, True)),
        (" +1 + -2 ", (-1, True)),
        ("1[cloak] + floor(@prof / 2)", (2, True)),
        ("@prof-1", (2, True)),
        ("2 * (1 + @prof) - d4", (8, False)),
        ("2 * 1d4", (0, False)),
        ("1 / 0", (0, False)),
        ("9**9**9", (0, False)),
        ("__import__('os').getpid()", (0, False)),
        ("exit()", (0, False)),
        ("-" * 199 + "1", (-1, True)),
        ("(" * 5000, (0, False)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_formulas_are_read_and_never_run(formula, worth):
    assert evaluate(formula, {"prof": 3}) == worth
