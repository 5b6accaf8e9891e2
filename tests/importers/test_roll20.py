"""Importing bonuses and combat stats from Roll20."""

import pytest

from nsbu_cli.rules.games.definitions import ABILITIES, SKILLS
from tests.support.exports import assert_imports_whole, imported, save

PLAIN = (
    {f"{name}{end}": 0 for name in ABILITIES.values() for end in ("_mod", "_save_bonus")}
    | {f"{skill.replace('-', '_')}_bonus": "0" for skill in SKILLS}
    | {"initiative_bonus": 0}
)


def roll20(**values):
    attribs = [{"name": name, "current": value} for name, value in (PLAIN | values).items()]
    return {"schema_version": 2, "name": "Mara", "attribs": attribs}


CASES = {
    "numbers and text": (
        roll20(
            strength_mod="3", strength_bonus=9, strength_save_bonus=5.0, sleight_of_hand_bonus="-1"
        ),
        {"str": 3, "str-save": 5, "sleight-of-hand": -1, "athletics": 0},
    ),
    "wrapped": ({"schema_version": 3, "character": roll20(wisdom_mod=2)}, {"wis": 2}),
    "a tie-breaker": (roll20(initiative_bonus=2.14), {"initiative": 2}),
    "a tie-breaker added below zero": (roll20(initiative_bonus=-0.92), {"initiative": -1}),
    "a tie-breaker appended below zero": (
        roll20(initiative_bonus="-1.08", dexterity=8, dexterity_mod=-1),
        {"initiative": -1},
    ),
    "a score alone": (roll20(charisma="17", charisma_mod=""), {"cha": 3}),
    "a tool": (
        roll20(
            **{
                "repeating_tool_-Ab1_toolname": "Thieves' Tools",
                "repeating_tool_-Ab1_toolattr_base": "@{dexterity_mod}",
                "repeating_tool_-Ab1_toolbonus": 5,
            }
        ),
        {"thieves-tools": 5},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_bonuses(nsbu, case):
    assert_imports_whole(nsbu, *CASES[case])


@pytest.mark.parametrize(
    ("document", "named"),
    [
        (roll20(stealth_bonus="@{pb}+2"), "@{pb}+2"),
        (roll20(stealth_bonus=""), "These are blank, so they use their ability's bonus: stealth."),
        (roll20(global_save_mod="[[1d4[Bless]]]"), "every save"),
        (roll20(repeating_tool_x_toolname="Lute"), "'Lute'"),
        (roll20(dexterity=18), "dexterity as '18' and '0'"),
        (roll20() | {"schema_version": 4}, "newer than nsbu knows"),
    ],
)
def test_uncertain_values_are_reported(nsbu, document, named):
    assert named in imported(nsbu, document)[1]


@pytest.mark.parametrize(
    ("document", "cause"),
    [(roll20(npc="1"), "NPC"), ({"name": "X", "attribs": [{"name": "store"}]}, "2014")],
)
def test_other_sheets_are_refused(nsbu, document, cause):
    save(nsbu, document)
    assert cause in nsbu.refused("import export.json")


def test_hit_points_ac_and_attacks(nsbu):
    row = {"atkname": "Quarterstaff", "atkbonus": "+3", "atkdmgtype": "1d6+1 Bludgeoning "}
    export = roll20(ac=14, **{f"repeating_attack_-Ab1_{key}": text for key, text in row.items()})
    export["attribs"].append({"name": "hp", "current": "32-6", "max": 32})
    assert imported(nsbu, export)[1] == ""
    sheet = nsbu.json("show")
    assert sheet["counters"] == {"hp": {"value": 32, "max": 32}, "ac": {"value": 14}}
    assert sheet["attacks"] == {"quarterstaff": {"bonus": 3, "damage": "1d6+1 bludgeoning"}}


def test_an_export_without_its_skills_is_refused(nsbu):
    save(nsbu, {"name": "Mara", "attribs": roll20()["attribs"][:12]})
    assert "keeps its skills" in nsbu.refused("import export.json")


def with_a_sword(damage, others=None, **parts):
    row = {"atkname": "Sword", "atkbonus": "+6", "atkdmgtype": damage} | parts
    attack = {f"repeating_attack_-Ab1_{key}": text for key, text in row.items()}
    export = roll20(ac=14, **attack, **others or {})
    export["attribs"].append({"name": "hp", "max": 32})
    return export


@pytest.mark.parametrize(
    ("written", "parts", "damage"),
    [
        ("1d8+3 Slashing + 1 Magic Bonus ", {}, "1d8+4 slashing magical"),
        ("1d8+3 Slashing+ 1 Magic Bonus ", {}, "1d8+4 slashing magical"),
        ("1d8 + 2 Magic Bonus ", {}, "1d8+2"),
        ("1d8+1 Slashing+ -1 Magic Bonus ", {}, "1d8 slashing magical"),
        ("4 Bludgeoning+ 1 Magic Bonus ", {}, "5 bludgeoning magical"),
        (
            "1d8+3 Slashing + 2d6 Fire ",
            {"dmg2attr": "0", "atkcritrange": 20},
            "1d8+3 slashing + 2d6 fire",
        ),
        ("1d8-1 Slashing + 2d6+1 Fire+ 2 Magic Bonus ", {}, "1d8+1 slashing magical + 2d6+1 fire"),
        ("1d8+3  + 2d6  ", {}, "1d8+3+2d6"),
        ("1d8 + 1d6+3 Slashing ", {}, "1d8+1d6+3 slashing"),
        ("2d10+-1 Fire ", {}, "2d10-1 fire"),
        ("2d6 Fire+ 1 Magic Bonus ", {"dmgflag": "0"}, "2d6 fire"),
    ],
)
def test_magic_and_a_second_damage_are_added(nsbu, written, parts, damage):
    assert imported(nsbu, with_a_sword(written, **parts))[1] == ""
    assert nsbu.json("show")["attacks"] == {"sword": {"bonus": 6, "damage": damage}}


@pytest.mark.parametrize(
    ("export", "named"),
    [
        (with_a_sword("1d8+3 Slashing + 2d6 Sneak"), "'2d6 Sneak' from 'Sword'"),
        (with_a_sword("1d8+3  + 2d6 Sneak"), "'2d6 Sneak' from 'Sword'"),
        (with_a_sword("1d8+3 Slashing + @{level}d6 Fire"), "'@{level}d6 Fire'"),
        (with_a_sword("1d8+3 Slashing + 1d10+3 Slashing", dmg2attr="@{strength_mod}"), "1d10+3"),
        (with_a_sword("1d8+3 Slashing + 2d6 Poison", saveflag="{{save=1}}"), "'2d6 Poison'"),
        (with_a_sword("1d8+3", atkcritrange=19), "critical range of 'Sword' (from '19')"),
        (with_a_sword("1d8+3", {"global_attack_mod": "[[1d4[Bless]]]"}), "each attack roll"),
        (with_a_sword("1d8+3", {"global_damage_mod_roll": "2[Rage]"}), "'2[Rage]'"),
    ],
)
def test_what_an_attack_lacks_is_named(nsbu, export, named):
    assert named in imported(nsbu, export)[1]
    assert nsbu.json("show")["attacks"]["sword"]["damage"] in ("1d8+3", "1d8+3 slashing")


@pytest.mark.parametrize(
    "written", ["1d8 + STR + 2", "1d8r<2 Slashing + 1 Magic Bonus", "1 " * 999]
)
def test_an_attack_with_a_formula_is_named(nsbu, written):
    assert "Did not add an attack for 'Sword'" in imported(nsbu, with_a_sword(written))[1]
