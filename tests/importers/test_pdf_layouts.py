"""Recognizing each PDF sheet layout, and refusing unknown ones."""

import shlex

import pytest

from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.pdf.form import read_form_fields
from nsbu_cli.rules.games.definitions import ABILITIES, SAVES, SKILLS
from tests.importers.test_pdf import FILLED, pdf
from tests.support.driver import has
from tests.support.exports import foundry, imported, save

SCORES = dict(zip(ABILITIES, [8, 18, 14, 12, 16, 20], strict=True))
MODIFIERS = {ability: score // 2 - 5 for ability, score in SCORES.items()}
# Neighbours differ, so that a box which is read for another shows.
BONUSES = MODIFIERS | {
    check: MODIFIERS[ability] + place % 4 * 2
    for place, (check, ability) in enumerate((SAVES | SKILLS | {"initiative": "dex"}).items())
}
ENGLISH = [skill.title() for skill in SKILLS]
FRENCH = """Athlétisme Acrobaties Escamotage Discrétion Arcanes Histoire Investigation Nature
    Religion Dressage Perspicacité Médecine Perception Survie Tromperie Intimidation Représentation
    Persuasion"""
ST = [f"ST {name}" for name in ABILITIES.values()]


def each(pattern):
    return [pattern.format(ability.upper()) for ability in ABILITIES]


def numbered(*numbers):
    return [f"Text{number}" for number in numbers]


# The fields of the name, the scores, and then the bonuses in order.
FORMS = {
    "2014": ["CharacterName", *each("{}"), *each("{}mod"), *ST, *ENGLISH, "Init"],
    "alternative": [
        *("CharacterName", *each("{}"), *each("{}mod")),
        *("SavingThrows", *(f"SavingThrows{n}" for n in range(2, 7)), *ENGLISH, "Initiative"),
    ],
    "self-calculating": [
        *("CharacterName", *each("{}score"), *each("{}bonus"), *each("{}save")),
        *(name.replace("Animal-Handling", "AnHan") for name in [*ENGLISH, "Init"]),
    ],
    "french": ["CharacterName", *each("{}"), *each("{}mod"), *ST, *FRENCH.split(), "Init"],
    "2024-named": [
        *("Name", *each("{} SCORE"), *each("{} MOD")),
        *(name.replace("WIS SAVE", "Text Field71") for name in each("{} SAVE")),
        *(name.upper().replace("-", " ").replace("INTIMIDATION", "INTIMIDATE") for name in SKILLS),
        "init",
    ],
    "2024": [
        *numbered(1, 64, 66, 67, 63, 65, 68, 21, 22, 24, 20, 23, 25, 91, 87, 86, 69, 75, 81),
        *numbered(92, 88, 89, 90, *range(70, 75), *range(76, 81), *range(82, 86), 26),
    ],
}


def filled(form):
    values = ["Tam", *SCORES.values(), *BONUSES.values()]
    return dict(zip(FORMS[form], map(str, values), strict=True))


@pytest.mark.parametrize("form", FORMS)
def test_each_layout_gives_its_numbers(form):
    found = read_form_fields(list(filled(form).items()))
    assert (found.name, found.bonuses, found.issues) == ("Tam", BONUSES, [])


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        (
            {f"Text{n}": str(n % 20) for n in range(1, 93)},
            "not a character sheet that nsbu can read",
        ),
        ({f"Text{n}": "10" for n in range(1, 93)}, "not a character sheet that nsbu can read"),
        (
            dict(zip(FORMS["2024"][1:], filled("2024").values(), strict=False)),
            "not a character sheet",
        ),
        (
            {name: "" if "score" in name else "-5" for name in FORMS["self-calculating"]},
            "not filled",
        ),
        ({name: "1" for name in FORMS["2014"] if name not in ST}, "keeps its saves"),
        ({name: "1" for name in FORMS["2014"] if name != "Stealth"}, "keeps its stealth"),
    ],
)
def test_a_form_that_only_looks_like_one_is_refused(boxes, cause):
    with pytest.raises(Refusal, match=cause):
        read_form_fields(list(boxes.items()))


def test_an_unknown_layout_is_refused_with_a_command_for_the_values_read(nsbu, monkeypatch):
    monkeypatch.setenv("PROMPT", "$P$G")  # As cmd sets it. shlex cannot read PowerShell's quotes.
    boxes = {name: value for name, value in filled("2014").items() if name not in ENGLISH}
    save(nsbu, pdf(boxes | {"CharacterName": "Tam $(x) O'Hara", "Sigilo": "+9", "AC": "15"}))
    refusal = nsbu.refused("import export.json")
    assert ("keeps its skills" in refusal, "blank" in refusal) == (True, False)
    sheet = nsbu.json(shlex.split(refusal.partition("Try: nsbu ")[2]))
    has(sheet, name="Tam $(x) O'Hara", counters={"ac": {"value": 15}})
    has(sheet["bonuses"], **{check: BONUSES[check] for check in (*ABILITIES, *SAVES)})


def test_a_2024_sheet_with_only_scores_and_some_bonuses_is_known():
    boxes = filled("2024") | dict.fromkeys(numbered(21, 22, 24, 20, 23, 25, 26), "")
    found = read_form_fields(list(boxes.items()))
    assert found.bonuses == BONUSES | {"initiative": MODIFIERS["dex"]}


def weapons(*rows):
    boxes = {}
    for number, (name, bonus, damage) in enumerate(rows, 1):
        boxes[f"Wpn Name {number}".removesuffix(" 1")] = name
        boxes |= {f"Wpn{number} AtkBonus ": bonus, f"Wpn{number} Damage": damage}
    return boxes


def test_hit_points_ac_and_attacks_are_imported_where_unambiguous(nsbu):
    rows = weapons(
        ("Glaive, +1", "+9", "1d10+8 Slashing"),
        ("Fist", "8", "8 Bludgeoning"),
        ("Net", "+3", ""),
        ("Flame Tongue", "+5", "1d8+3 slashing + 2d6"),
        ("Odd Flame", "DC 13", "1d8"),
        ("Stealth", "+1", "1d4"),
    )
    _, warnings = imported(nsbu, pdf(FILLED | rows | {"MaxHP": "31", "AC": "16 (18)"}))
    attacks = {
        "glaive-1": {"bonus": 9, "damage": "1d10+8 slashing magical"},
        "fist": {"bonus": 8, "damage": "8 bludgeoning"},
    }
    has(nsbu.json("show"), attacks=attacks, counters={"hp": {"value": 31, "max": 31}})
    assert "'Net' and 'Flame Tongue': it needs a plain bonus" in warnings
    assert "'Odd Flame': the sheet does not give both" in warnings
    assert "'Stealth': it needs a name of its own.\nTry: nsbu edit --attack" in warnings
    assert ("'16 (18)'" in warnings, "edit --ac N\n" in warnings) == (True, True)


@pytest.mark.parametrize(("damage", "left"), [(0, 28), (7, 21), (20, 0)])
def test_an_update_keeps_the_damage_taken(nsbu, damage, left):
    imported(nsbu, pdf(FILLED | {"HPMax": "20", "AC": "12"} | weapons(("Axe", "+4", "1d8"))))
    nsbu.do(
        f"track hp -{damage}; edit --attack axe=str,+4,1d8 --attack bow=+1,1d6 --check whip=dex"
    )
    rows = weapons(("Axe", "+6", "1d8+1"), ("Whip", "+2", "1d4"))
    save(nsbu, pdf(FILLED | {"HPMax": "28", "AC": "13"} | rows))
    assert "in place of the attack whip" in nsbu.text("import export.json --update")
    sheet = nsbu.json("show")
    has(sheet, counters={"hp": {"value": left, "max": 28}, "ac": {"value": 13}})
    has(
        sheet["attacks"],
        axe={"bonus": 6, "damage": "1d8+1", "die": "str"},
        bow={"bonus": 1, "damage": "1d6", "ranged": True},
    )


def test_an_actor_wrapped_in_one_key(nsbu):
    actor = foundry({"abilities": {"dex": {"value": 16}}})
    bonuses, warnings = imported(nsbu, {"systemId": "dnd5e", "actor": actor})
    assert (bonuses["stealth"], "--attack" in warnings) == (3, True)
    save(nsbu, {"actor": actor | {"type": "npc"}})
    assert "NPC" in nsbu.refused("import export.json")
    save(nsbu, {"one": actor, "two": actor})
    assert "no character" in nsbu.refused("import export.json")


@pytest.mark.parametrize(
    "damage", ["1d8+STR", "1d8 + mod slashing", "1d8 slashing + PB", "1d4-Str", "1d", "2d6 x two"]
)
def test_damage_with_a_part_in_words_is_not_cut_short(damage):
    rows = weapons(("Axe", "+4", damage), ("Bow", "+4", "1d8 - piercing"))
    assert [*read_form_fields([*(filled("2014") | rows).items()]).combat_stats.attacks] == ["bow"]


def test_zero_hit_points_are_left_out():
    found = read_form_fields([*filled("2014").items(), ("HPMax", "0")])
    assert (found.combat_stats.hp, "hit points" in found.issues[0].reason) == (None, True)


def test_the_line_for_an_unknown_layout_has_no_guess_in_it(nsbu):
    boxes = {name: value for name, value in filled("2014").items() if name not in ENGLISH}
    save(nsbu, pdf(boxes | {"DEXmod": "+1"}))
    refusal = nsbu.refused("import export.json")
    assert ("con=2" in refusal, "dex=" in refusal) == (True, False)


def test_a_numbered_form_with_three_unlikely_numbers_is_refused():
    boxes = filled("2024") | dict.fromkeys(numbered(70, 71, 72), "40")
    with pytest.raises(Refusal, match="not a character sheet"):
        read_form_fields(list(boxes.items()))


@pytest.mark.parametrize(
    ("boxes", "read"),
    [
        ({"CON": "", "CONmod": "16 (+3)"}, {"con": 3}),
        ({"CON": "8(\u22121)", "CONmod": ""}, {"con": -1}),
        ({"Stealth": "+9 (adv)", "Init": "-1 (disadv.)"}, {"stealth": 9, "initiative": -1}),
    ],
)
def test_a_remark_in_a_box_does_not_hide_its_number(boxes, read):
    found = read_form_fields([*(filled("2014") | boxes).items()])
    assert (found.bonuses, found.issues) == (BONUSES | read, [])


@pytest.mark.parametrize("written", ["+3 (plus prof)", "+3 (+2)", "9 (passive)"])
def test_a_remark_that_may_change_the_number_gets_a_warning(written):
    found = read_form_fields([*(filled("2014") | {"Stealth": written}).items()])
    assert (found.guessed_bonuses, found.issues[0].checks) == ({"stealth"}, ("stealth",))


def test_the_command_that_fixes_an_ability_keeps_the_imported_totals(nsbu):
    _, warnings = imported(nsbu, pdf(filled("2014") | {"DEX": "", "DEXmod": "", "Init": ""}))
    line = next(line for line in warnings.splitlines() if "dex=N" in line)
    sheet = nsbu.json(shlex.split(line.partition("nsbu ")[2].replace("=N", "=4")))
    assert sheet["bonuses"] == BONUSES | {"initiative": 4}


def test_an_update_changes_nothing_for_a_box_with_no_number(nsbu):
    imported(nsbu, pdf(filled("2014")))
    blanks = {"Stealth": "", "Arcana": "?", "WIS": "", "WISmod": "", "DEX": "20", "DEXmod": "+5"}
    save(nsbu, pdf(filled("2014") | blanks))
    told = nsbu.text("import export.json --update")
    assert ("current bonus for wis, stealth and arcana" in told, "blank" in told) == (True, False)
    assert nsbu.json("show")["bonuses"] == BONUSES | {"dex": 5, "stealth": BONUSES["stealth"] + 1}


def test_a_refused_update_suggests_a_command_for_the_existing_hero(nsbu):
    imported(nsbu, pdf(filled("2014") | {"HPMax": "20"}))
    nsbu.do("track hp -5; new-character Other")
    boxes = {name: value for name, value in filled("2014").items() if name not in ENGLISH}
    save(nsbu, pdf(boxes | {"HPMax": "20", ST[4]: "+12"}))
    nsbu.text(shlex.split(nsbu.refused("import export.json --update").partition("Try: nsbu ")[2]))
    sheet = nsbu.json("show tam")
    assert (sheet["bonuses"]["wis-save"], sheet["counters"]["hp"]["value"]) == (12, 15)
