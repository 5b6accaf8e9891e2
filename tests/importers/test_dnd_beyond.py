"""Importing scores, skills and saves from D&D Beyond."""

import json

import pytest

from tests.support.exports import assert_imports_whole, beyond, imported, mod, save

STRONGER = mod("bonus", "strength-score", 1, isGranted=False)
CLOAK = {"item": [mod("bonus", "saving-throws", 1, componentId=7)]}
JACK = mod("half-proficiency", "ability-checks")
NEW_RULES = {"definition": {"grantedFeats": [{"name": "Ability Scores"}]}}


def carrying(*states, can_attune=True, **more):
    definition = {"id": 7, "canAttune": can_attune} | more
    return [
        {"equipped": worn, "isAttuned": attuned, "definition": definition}
        for worn, attuned in states
    ]


def edits(*triples):
    return [{"typeId": kind, "valueId": target, "value": value} for kind, target, value in triples]


def strong(score, *modifiers, **parts):
    return beyond((score, 10, 10, 10, 10, 10), {"feat": list(modifiers)}, **parts)


CASES = {
    "two equal increases both count": (strong(10, STRONGER, STRONGER), {"str": 1, "athletics": 1}),
    "an unfilled choice": (strong(11, mod("bonus", "choose-an-ability-score", 1)), {"str": 0}),
    "the cap": (strong(20, STRONGER, STRONGER), {"str": 5}),
    "a raised cap, with a restriction": (
        strong(
            20,
            mod("bonus", "strength-score", 4, restriction="+2 to max"),
            mod("bonus", "ability-score-maximum", 4, statId=1),
        ),
        {"str": 7},
    ),
    "another ability's cap": (
        strong(20, STRONGER, STRONGER, mod("bonus", "ability-score-maximum", 2, statId=2)),
        {"str": 5},
    ),
    "bonus stats pass the cap": (strong(20, bonusStats=[{"id": 1, "value": 2}]), {"str": 6}),
    "a set score raises": (
        strong(8, mod("set", "strength-score", 19, restriction="if not higher")),
        {"str": 4},
    ),
    "a set score never lowers": (strong(20, mod("set", "strength-score", 19)), {"str": 5}),
    "an override": (
        strong(18, mod("set", "strength-score", 25), overrideStats=[{"id": 1, "value": 6}]),
        {"str": -2},
    ),
    "proficiencies do not stack": (
        beyond(
            modifiers={
                "race": [mod("proficiency", "stealth")],
                "class": [
                    mod("proficiency", "stealth"),
                    mod("expertise", "arcana"),
                    mod("proficiency", "arcana"),
                ],
            }
        ),
        {"stealth": 3, "arcana": 6},
    ),
    "half proficiency": (
        strong(
            10,
            JACK,
            mod("proficiency", "stealth"),
            mod("half-proficiency", "initiative"),
            mod("half-proficiency-round-up", "strength-ability-checks"),
        ),
        {"arcana": 1, "stealth": 3, "athletics": 2, "initiative": 1, "int": 0, "int-save": 0},
    ),
    "2024's jack of all trades": (
        strong(10, JACK, background=NEW_RULES),
        {"arcana": 1, "initiative": 0},
    ),
    "flat bonuses": (
        strong(
            10,
            mod("bonus", "saving-throws", 1),
            mod("bonus", "wisdom-saving-throws", 2),
            mod("bonus", "ability-checks", 1),
            mod("bonus", "arcana", 4),
            mod("bonus", "initiative", 5),
        ),
        {"str-save": 1, "wis-save": 3, "history": 1, "arcana": 5, "initiative": 6},
    ),
    "another ability's modifier": (
        strong(16, mod("bonus", "saving-throws", statId=1)),
        {"wis-save": 3},
    ),
    "a larger proficiency bonus": (
        strong(10, mod("bonus", "proficiency-bonus", 1), mod("proficiency", "saving-throws")),
        {"con-save": 4},
    ),
    "advantage is no bonus": (
        strong(10, mod("advantage", "stealth", restriction="at night")),
        {"stealth": 0},
    ),
    "worn and attuned": (
        beyond(modifiers=CLOAK, inventory=carrying((True, True))),
        {"con-save": 1},
    ),
    "worn, needing no attunement": (
        beyond(modifiers=CLOAK, inventory=carrying((True, False), can_attune=False)),
        {"con-save": 1},
    ),
    "not attuned": (beyond(modifiers=CLOAK, inventory=carrying((True, False))), {"con-save": 0}),
    "only carried": (beyond(modifiers=CLOAK, inventory=carrying((False, True))), {"con-save": 0}),
    "a spare of a worn item": (
        beyond(
            modifiers={"item": CLOAK["item"] * 2}, inventory=carrying((True, True), (False, False))
        ),
        {"con-save": 1},
    ),
    "a second class": (
        beyond(
            classes=[
                {"level": 5, "isStartingClass": True, "classFeatures": [{"definition": {"id": 1}}]},
                {
                    "level": 4,
                    "isStartingClass": False,
                    "classFeatures": [{"definition": {"id": 2}}],
                },
            ],
            modifiers={
                "class": [
                    mod(
                        "proficiency",
                        "strength-saving-throws",
                        componentId=1,
                        availableToMulticlass=False,
                    ),
                    mod(
                        "proficiency",
                        "wisdom-saving-throws",
                        componentId=2,
                        availableToMulticlass=False,
                    ),
                    mod("proficiency", "stealth", componentId=2, availableToMulticlass=True),
                    mod("proficiency", "arcana", componentId=2),
                ],
                "race": [
                    mod("bonus", "dexterity-score", 2, componentId=2, availableToMulticlass=False)
                ],
            },
        ),
        {"str-save": 4, "wis-save": 0, "stealth": 5, "arcana": 4},
    ),
    "a 2024 background replaces racial increases": (
        beyond(
            modifiers={"race": [mod("bonus", "dexterity-score", 2)], "feat": [STRONGER] * 2},
            background=NEW_RULES,
        ),
        {"dex": 0, "str": 1},
    ),
    "manual edits of skills": (
        strong(
            16,
            mod("proficiency", "stealth"),
            characterValues=edits(
                (23, "6", 0),
                (24, 7, 2),
                (25, "7", 1),
                (26, "5", 1),
                (26, 19, 4),
                (26, 8, 2),
                (27, "17", 1),
                (8, "2", "text"),
                (23, 2, None),
            ),
        ),
        {
            "arcana": 0,
            "history": 3,
            "stealth": 0,
            "persuasion": 6,
            "investigation": 1,
            "intimidation": 3,
            "athletics": 3,
        },
    ),
    "manual edits of saves": (
        beyond(characterValues=edits((38, "1", 9), (39, 2, 1), (40, "2", 2), (41, "6", 3))),
        {"str-save": 9, "dex-save": 3, "cha-save": 3, "athletics": 0},
    ),
    "the proficiency bonus, to which jack of all trades adds nothing": (
        strong(
            10, mod("bonus", "initiative", bonusTypes=[1]), mod("half-proficiency", "initiative")
        ),
        {"initiative": 3},
    ),
    "one for each attuned item": (
        strong(
            10,
            mod("bonus", "saving-throws", bonusTypes=[2]),
            inventory=carrying((True, True), (False, True), (True, False)),
        ),
        {"wis-save": 2},
    ),
    "a note on a proficiency": (
        strong(10, mod("proficiency", "nature", restriction="Pick one")),
        {"nature": 3},
    ),
    "an aura gives at least one": (
        beyond((10, 10, 10, 10, 10, 6), {"class": [mod("bonus", "saving-throws", statId=6)]}),
        {"str-save": 1, "cha-save": -1},
    ),
    "a stacking bonus": (strong(12, mod("stacking-bonus", "strength-score", 2)), {"str": 2}),
    "a new cap in a note": (
        strong(20, mod("bonus", "strength-score", 4, restriction="Maximum of 22")),
        {"str": 6},
    ),
    "a note's cap is for its own increase": (
        strong(20, STRONGER, STRONGER, mod("bonus", "strength-score", 1, restriction="max 30")),
        {"str": 5},
    ),
    "a cap raised only by a note": (
        strong(20, mod("bonus", "strength-score", 2, restriction="+2 to maximum score")),
        {"str": 6},
    ),
    "an override of zero": (strong(14, overrideStats=[{"id": 1, "value": 0}]), {"str": 2}),
    "attuned, and not for wearing": (
        beyond(modifiers=CLOAK, inventory=carrying((False, True), canEquip=False)),
        {"con-save": 1},
    ),
    "a charm that is only carried": (
        beyond(
            modifiers=CLOAK, inventory=carrying((False, False), can_attune=False, canEquip=False)
        ),
        {"con-save": 1},
    ),
    "a potion not yet drunk": (
        beyond(
            modifiers=CLOAK,
            inventory=carrying((False, False), can_attune=False, canEquip=False, isConsumable=True),
        ),
        {"con-save": 0},
    ),
    "a jack with no initiative of their own": (strong(10, JACK), {"arcana": 1, "initiative": 0}),
    "a jack of 2014 with a new background": (
        strong(10, JACK, mod("half-proficiency", "initiative"), background=NEW_RULES),
        {"initiative": 1},
    ),
    "a replaced feature": (
        beyond(
            modifiers={
                "class": [
                    mod("proficiency", "nature", componentId=4),
                    mod("proficiency", "history"),
                ]
            },
            optionalClassFeatures=[{"affectedClassFeatureId": 4}, {"affectedClassFeatureId": None}],
        ),
        {"nature": 0, "history": 3},
    ),
    "a race's increase, moved by the player": (
        beyond(
            modifiers={
                "race": [
                    mod("bonus", "strength-score", 2, componentId=1),
                    mod("bonus", "wisdom-score", 2, componentId=500, isGranted=False),
                ]
            },
            race={"racialTraits": [{"definition": {"id": 1}}]},
        ),
        {"str": 0, "wis": 1},
    ),
    "null parts": (
        beyond(
            modifiers={"race": None},
            inventory=None,
            background=None,
            characterValues=None,
            bonusStats=[None],
        ),
        {"str": 0},
    ),
    "wrapped in data": ({"success": True, "data": strong(14)}, {"str": 2}),
    "wrapped in ddb": ({"ddb": {"character": strong(14)}}, {"str": 2}),
}


@pytest.mark.parametrize("case", CASES)
def test_bonuses(nsbu, case):
    assert_imports_whole(nsbu, *CASES[case])


@pytest.mark.parametrize(
    ("document", "named"),
    [
        (strong(10, mod("bonus", "stealth", 5, restriction="in dim light")), "in dim light"),
        (strong(10, mod("bonus", "stealth", dice={"diceString": "1d4"})), "1d4"),
        (strong(10, mod("bonus", "stealth")), "cannot tell how much it adds"),
        (strong(10, mod("novelty", "stealth", 3)), "novelty"),
        (strong(10, mod("bonus", "stealth", 3, bonusTypes=[9])), "cannot tell how much it adds"),
        (strong(10, mod("expertise", "stealth", restriction="on stone")), "on stone"),
        (beyond(characterValues=edits((24, "5", "lots"))), "lots"),
    ],
)
def test_what_is_left_out_is_named_with_its_edit(nsbu, document, named):
    bonuses, warnings = imported(nsbu, document)
    assert bonuses["stealth"] == 0
    assert named in warnings
    assert "nsbu edit --bonus stealth=N" in warnings


@pytest.mark.parametrize("kind", ["bonus", "set"])
@pytest.mark.parametrize("condition", ["In bear form", "For 1 hour, to a maximum of 24"])
def test_a_score_with_a_condition_is_left_out(nsbu, kind, condition):
    document = strong(10, mod(kind, "strength-score", 19, restriction=condition))
    bonuses, warnings = imported(nsbu, document)
    assert (bonuses["str"], condition in warnings) == (0, True)


CUSTOM = strong(
    14,
    customProficiencies=[
        {"name": "Sailing", "type": 1, "statId": 1, "proficiencyLevel": 4, "miscBonus": 1},
        {"name": "Smith's Kit", "type": 2, "statId": 2, "proficiencyLevel": 3},
        {"name": "Kazoo", "type": 2, "statId": None, "proficiencyLevel": 3},
        {"name": "Strength", "type": 1, "statId": 2, "proficiencyLevel": 3},
        {"name": "Elvish", "type": 3},
    ],
)


def test_custom_skills_and_tools_become_checks_or_are_named(nsbu):
    bonuses, warnings = imported(nsbu, CUSTOM)
    assert nsbu.json("show")["checks"] == {"sailing": "str", "smiths-kit": "dex"}
    assert (bonuses["sailing"], bonuses["smiths-kit"], bonuses["str"]) == (9, 3, 2)
    assert "'Kazoo' and 'Strength'" in warnings


def test_an_update_brings_custom_skills_up_to_date(nsbu):
    imported(nsbu, strong(10))
    save(nsbu, CUSTOM)
    nsbu.text("import export.json --update")
    save(nsbu, CUSTOM | {"classes": [{"level": 9}]})
    result = nsbu.run("import export.json --update --json")
    assert json.loads(result.out)["bonuses"]["sailing"] == 11
    assert "Kept" not in result.err


def test_a_missing_score_and_plain_checks_are_mentioned(nsbu):
    _, warnings = imported(nsbu, strong(None, JACK))
    assert "no strength score" in warnings
    assert "--bonus 1" in warnings
