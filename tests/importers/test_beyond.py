import pytest

from tests.support.exports import assert_imports_whole, beyond, imported, mod

STRONGER = mod("bonus", "strength-score", 1, isGranted=False)
CLOAK = {"item": [mod("bonus", "saving-throws", 1, componentId=7)]}
JACK = mod("half-proficiency", "ability-checks")
NEW_RULES = {"definition": {"grantedFeats": [{"name": "Ability Scores"}]}}


def carrying(*states, can_attune=True):
    definition = {"id": 7, "canAttune": can_attune}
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
        (strong(10, mod("bonus", "stealth")), "cannot tell its size"),
        (strong(10, mod("novelty", "stealth", 3)), "novelty"),
        (beyond(characterValues=edits((24, "5", "lots"))), "lots"),
    ],
)
def test_what_is_left_out_is_named_with_its_edit(nsbu, document, named):
    bonuses, doubts = imported(nsbu, document)
    assert bonuses["stealth"] == 0
    assert named in doubts
    assert "nsbu edit --bonus stealth=0" in doubts


def test_a_missing_score_and_plain_checks_are_mentioned(nsbu):
    _, doubts = imported(nsbu, strong(None, JACK))
    assert "no strength score" in doubts
    assert "--bonus 1" in doubts
