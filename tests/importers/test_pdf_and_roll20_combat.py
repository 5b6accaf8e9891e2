"""Importing and updating attacks, levels and hit dice from PDF and Roll20 text fields."""

import pytest

from nsbu_cli.importers.pdf.form import read_form_fields
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from nsbu_cli.rules.sheets.ability_scores import Proficiencies
from tests.importers.test_pdf import pdf
from tests.importers.test_pdf_layouts import BONUSES, FORMS, MODIFIERS, filled, weapons
from tests.importers.test_roll20 import roll20
from tests.support.driver import has
from tests.support.exports import imported, save


def read(form, boxes):
    return read_form_fields([*(filled(form) | boxes).items()])


def trained(**gaps):
    """Build the 2014 form, with each check the given amount above its ability's bonus."""
    checks = {**SAVES, **SKILLS}
    numbers = [MODIFIERS[checks[check]] + gaps.get(check.replace("-", "_"), 0) for check in checks]
    return filled("2014") | dict(zip(FORMS["2014"][13:], map(str, numbers), strict=False))


@pytest.mark.parametrize(
    ("form", "fields"),
    [
        ("2024", ["Text16", "Text13", "Text50", "Text51", "Text52"]),
        ("self-calculating", ["HPMax", "AC", "Attack3", "AtkBonus3", "Damage3"]),
        (
            "2024-named",
            [
                "Max HP",
                "Armor Class",
                *(f"{box} - WEAPON 1" for box in ("NAME", "BONUS/DC", "DAMAGE/TYPE")),
            ],
        ),
    ],
)
def test_each_layout_gives_its_combat_stats(form, fields):
    found = read(form, dict(zip(fields, ["31", "16", "Mace", "+4", "1d6 + 1 Bldg"], strict=True)))
    assert (found.bonuses, found.issues, found.combat_stats[:2]) == (BONUSES, [], (31, 16))
    assert str(found.combat_stats.attacks["mace"]) == "+4,1d6+1 bludgeoning"


@pytest.mark.parametrize(
    ("row", "attack"),
    [
        (("Longbow", "+5", "1d8+3 Prcg"), "+5,1d8+3 piercing,ranged"),
        (("Light Crossbow", "5", "1d8/P"), "+5,1d8 piercing,ranged"),
        (("Dagger +1", "+5", "1d4+4 pierc."), "+5,1d4+4 piercing magical"),
        (("Epee", "+5", "1d8+3 tranchants"), "+5,1d8+3 slashing"),
        (("Pick", "+5", "1d8+3 B/P"), "+5,1d8+3"),
        (("Club", "+5", "1d4 (light)"), "+5,1d4"),
        (("Staff", "+5", "1d6 two-handed"), "+5,1d6"),
        (("Brand", "+5", "1d8+3 slashing + 2d6 fire"), "+5,1d8+3 slashing + 2d6 fire"),
        (("Fire Bolt", "+6", "2d10 Fire"), "+6,2d10 fire,ranged"),
        (("Shocking Grasp", "+6", "1d8 Ltng"), "+6,1d8 lightning"),
        (("Sacred Flame", "DC 13", "1d8 Rad"), "dex-save,13,1d8 radiant,no-half"),
        (("Sacred Flame", "13", "1d8"), "dex-save,13,1d8,no-half"),
        (("Fireball", "DEX 15", "8d6 fire"), "dex-save,15,8d6 fire"),
        (("Breath", "DC12 Con, half", "2d6 cold"), "con-save,12,2d6 cold"),
    ],
)
def test_an_attack_as_it_is_written(row, attack):
    assert [*map(str, read("2014", weapons(row)).combat_stats.attacks.values())] == [attack]


@pytest.mark.parametrize(
    "row",
    [
        ("Toll", "DC 13 Wis", "1d8 necrotic"),
        ("Toll", "DC 13", "1d8 necrotic"),
        ("Fireball", "+7", "8d6 fire"),
        ("Rapier", "+5", "1d8+3 piercing + 2d6 sneak"),
        ("Sword", "+5", "1d8+3/1d10+3 slashing"),
    ],
)
def test_ambiguous_values_are_reported(row):
    found = read("2014", weapons(row))
    assert (found.combat_stats.attacks, row[0] in found.issues[0].reason) == ({}, True)


@pytest.mark.parametrize(
    ("notes", "extra", "is_named"),
    [
        ("Martial, +1d6 Cold, Thrown, Range (20/60)", " + 1d6 cold", False),
        ("+2d4 fire damage, +2 Acid", " + 2d4 fire + 2 acid", False),
        ("Versatile (1d10), my father's", "", False),
        ("+1d6 Cold, against giants", "", True),
        ("2d6 Fire while ablaze", "", True),
        ("+900d6 Cold", "", True),
    ],
)
@pytest.mark.parametrize(
    ("form", "fields"),
    [
        ("2014", ["Wpn Name 2", "Wpn2 AtkBonus", "Wpn2 Damage", "Wpn Notes 2"]),
        ("2024", ["Text34", "Text35", "Text36", "Text37"]),
        (
            "2024-named",
            [f"{box} - WEAPON 3" for box in ("NAME", "BONUS/DC", "DAMAGE/TYPE", "NOTES")],
        ),
    ],
)
def test_damage_in_the_notes_is_added_or_named(form, fields, notes, extra, is_named):
    found = read(form, dict(zip(fields, ["Axe", "+5", "1d8+3 slashing", notes], strict=True)))
    assert found.combat_stats.attacks["axe"].damage == "1d8+3 slashing" + extra
    assert [notes in each.reason and "change axe" in each.reason for each in found.issues] == [
        True
    ] * is_named


def test_a_note_that_repeats_the_damage_adds_nothing():
    boxes = weapons(("Axe", "+5", "1d8 slashing + 1d6 cold")) | {"Wpn Notes 1": "+1d6 Cold"}
    assert read("2014", boxes).combat_stats.attacks["axe"].damage == "1d8 slashing + 1d6 cold"


def test_an_unreadable_number_names_its_option():
    assert [each.option for each in read("2014", {"HPMax": "x", "AC": "y"}).issues] == ["hp", "ac"]


@pytest.mark.parametrize("level", ["Rogue 5", "5", "Rogue 3 / Bard 2", "5th level rogue"])
def test_the_level_and_proficiencies_are_imported_if_they_explain_every_bonus(level):
    boxes = trained(dex_save=3, stealth=6, arcana=3, nature=1) | {"ClassLevel": level}
    assert read_form_fields([*boxes.items()]).training == Proficiencies(
        5, ("dex-save", "arcana"), ("stealth",)
    )


@pytest.mark.parametrize(
    "boxes",
    [
        trained(dex_save=4, wis_save=1) | {"ClassLevel": "Rogue 5"},
        trained(dex_save=6, wis_save=3) | {"ClassLevel": "Paladin 6"},
        trained(dex_save=3) | {"ClassLevel": "Rogue"},
        trained(dex_save=3) | {"ClassLevel": "Level 5 (Rogue 3)"},
        trained(dex_save=3) | {"ClassLevel": "Rogue 5", "Stealth": ""},
    ],
)
def test_the_level_and_proficiencies_stay_unknown_if_a_bonus_is_unexplained(boxes):
    assert read_form_fields([*boxes.items()]).training is None


def test_a_level_up_after_an_import_needs_no_more_options(nsbu):
    imported(nsbu, pdf(trained(stealth=2) | {"ClassLevel": "Rogue 4", "HD": "4d8"}))
    sheet = nsbu.json("edit --level 5")
    assert sheet["bonuses"]["stealth"] == MODIFIERS["dex"] + 3
    assert (sheet["hit_die"], sheet["counters"]["hit-dice"]) == ("d8", {"value": 5, "max": 5})


def test_hit_dice_of_several_sizes_are_named(nsbu):
    _, warnings = imported(nsbu, pdf(trained() | {"ClassLevel": "5", "Total": "3d10 + 2d6"}))
    assert ("--hit-die N" in warnings, nsbu.json("show")["hit_die"]) == (True, None)


def test_an_update_keeps_spent_hit_dice_and_what_was_added_by_hand(nsbu):
    imported(nsbu, pdf(filled("2014") | {"ClassLevel": "Rogue 3", "HD": "d8", "HPMax": "20"}))
    nsbu.do("track hit-dice -2; edit --resists fire --bonus death-save=1")
    save(nsbu, pdf(filled("2014") | {"ClassLevel": "Rogue 4", "HD": "d8", "HPMax": "26"}))
    sheet = nsbu.json("import export.json --update")
    assert sheet["counters"]["hit-dice"] == {"value": 2, "max": 4}
    assert (sheet["resists"], sheet["bonuses"]["death-save"]) == (["fire"], 1)


def test_a_bonus_to_all_saves_reaches_death_saves(nsbu):
    export = roll20(death_save_bonus=1, level=3, hitdietype=10)
    export["attribs"].append({"name": "hp", "max": 9})
    imported(nsbu, export)
    assert "Death saves: +1" in nsbu.text("show")
    has(nsbu.do("track hp 0; roll death-save --faces 9"), total=10, passed=True)
    has(nsbu.json("show"), hit_die="d10")


def test_the_named_2024_form_keeps_its_wisdom_save_in_an_odd_box():
    assert FORMS["2024-named"][13 + [*ABILITIES].index("wis")] == "Text Field71"
    assert read("2024-named", {"Text Field71": "+11"}).bonuses["wis-save"] == 11
