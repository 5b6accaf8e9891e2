"""Warnings for imported features that may change an attack, and their suggested `edit` commands."""

import json
import re

import pytest

from nsbu_cli.common import limits
from nsbu_cli.importers.dnd_beyond.bonuses import read_beyond
from nsbu_cli.importers.foundry.bonuses import read_foundry
from tests.importers import test_dnd_beyond_combat as ddb
from tests.importers import test_foundry_combat as vtt
from tests.importers.test_pdf import pdf
from tests.importers.test_pdf_layouts import filled, weapons
from tests.support.exports import effect, imported, mod

KEEN = "<p>You gain a +1 bonus to attack rolls.</p>"
ALL = "club, bow, spark and zap"


def in_foundry(text, name="Knack", **system):
    feature = vtt.thing(name, "feat", description={"value": text}, **system)
    spells = vtt.spell(vtt.ZAP, name="Spark", level=0), vtt.spell(vtt.BLAST)
    return read_foundry(vtt.hero(feature, vtt.weapon(), vtt.weapon("Bow", "simpleR"), *spells))


def in_beyond(text, name="Knack", level=1, **parts):
    spark = ddb.spell(ddb.deals("1d8", **ddb.growing((5, "2d8"))), name="Spark", level=0)
    gear = [ddb.weapon(), ddb.weapon("Bow", attackType=2)]
    document = ddb.caster(spark, ddb.spell(ddb.deals("8d6"), text=ddb.HALF), gear=gear, **parts)
    feature = {"id": 1, "name": name, "description": text, "requiredLevel": level}
    document["classes"][0]["classFeatures"] = [{"definition": feature}]
    return read_beyond(document)


def reached(found):
    return re.findall(r"which may change (.*?)\.", ddb.said(found))


@pytest.mark.parametrize("read", [in_foundry, in_beyond])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (KEEN, [ALL]),
        ("Add your Wisdom modifier to the damage of your cantrips.", ["spark"]),
        ("Your spell save DC increases by 1.", ["spark and zap"]),
        ("When you cast <i>Zap</i>, it deals an extra 1d4 damage.", ["zap"]),
        ("Use Wisdom instead of Strength for attack rolls with melee weapons.", ["club"]),
        ("You sing. Your ranged weapons deal an additional 2 cold damage.", ["bow"]),
        ("Add 1 to the damage of your unarmed strikes.", []),
        ("Once per turn, a weapon deals an extra 1d6 damage.", []),
        ("Spell save DC = 8 + your proficiency bonus + your Wisdom modifier.", []),
        ("You can see in the dark.", []),
        ("You sing. <b>Foundry Note</b> Add it to the damage roll.", []),
        (None, []),
    ],
)
def test_an_unknown_feature_is_judged_by_its_description(read, text, expected):
    found = read(text)
    assert reached(found) == expected
    assert ("'Knack'" in ddb.said(found)) == bool(expected)


@pytest.mark.parametrize("read", [in_foundry, in_beyond])
def test_a_known_feature_needs_no_description(read):
    assert reached(read(None, "Gift: Potent Spellcasting (Cleric)")) == ["spark"]


def test_a_conditional_modifier_has_no_edit_line():
    found = in_beyond(None, mods=[mod("damage", "melee-weapon-attacks", 2, restriction="raging")])
    assert (reached(found), found.issues[0].attacks) == (["club"], ())


def test_a_rule_about_dice_has_no_edit_line():
    found = in_foundry("Your weapons score a critical hit on a roll of 19.")
    assert (reached(found), found.issues[0].attacks) == (["club and bow"], ())


def test_a_feature_that_is_counted_limited_or_not_yet_gained_has_no_warning():
    option = {"class": [ddb.feature("Calm", 2, componentId=1)]}
    silent = [
        in_foundry(KEEN, effects=[effect("system.bonuses.mwak.attack", "1")]),
        in_foundry(KEEN, uses={"max": "2"}),
        in_beyond(KEEN, mods=[mod("bonus", "weapon-attacks", 1, componentId=1)]),
        in_beyond(KEEN, "Hex Warrior"),
        in_beyond(KEEN, level=6),
        in_beyond(KEEN, options=option),
        in_beyond(KEEN, optionalClassFeatures=[{"affectedClassFeatureId": 1}]),
        in_beyond(None, items=[ddb.deals("1d6", componentId=7)]),
    ]
    assert [found.issues for found in silent] == [[]] * len(silent)


def test_a_temporary_option_has_no_warning():
    rage = {"definition": {"id": 9, "name": "Activate Rage", "description": KEEN}}
    assert reached(in_beyond(None, options={"class": [rage]})) == []


def test_a_full_sheet_is_offered_no_more_attacks():
    found = read_foundry(vtt.hero(*(vtt.weapon(f"Club {n}") for n in range(limits.ATTACKS + 1))))
    assert [(each.attacks, "can have only" in each.reason) for each in found.issues] == [((), True)]


def test_a_feature_whose_effect_is_disabled_has_a_warning():
    off = effect("system.bonuses.mwak.attack", "1", disabled=True)
    assert reached(in_foundry(KEEN, effects=[off])) == [ALL]


def test_feats_are_read_too():
    feats = [{"definition": {"name": "Keen", "description": KEEN}}]
    assert reached(in_beyond(None, feats=feats)) == [ALL]


@pytest.mark.parametrize(
    ("modifier", "expected"),
    [
        (mod("damage", "thrown-weapon-attacks", 2), ["club and bow"]),
        (mod("bonus", "ranged-weapon-attacks", 2, restriction="at night"), ["bow"]),
        (mod("zap", "bonus-damage", 2, restriction="at night"), ["zap"]),
        (ddb.deals("1d6", restriction="With a cantrip"), ["spark"]),
        (ddb.deals("1d8", restriction="Melee Weapon Attacks"), []),
        (mod("bonus", "speed", 10), []),
    ],
)
def test_a_modifier_that_is_not_counted_names_its_attacks(modifier, expected):
    assert reached(in_beyond(None, mods=[modifier])) == expected


POTENT = vtt.thing("Potent Spellcasting", "feat")
CHILL = vtt.spell(vtt.forced(vtt.dice(1, 8, "cold"), on_save="none"), name="Chill", level=0)
BOW = vtt.weapon("Bow", "simpleR", uses=[vtt.attack(vtt.dice(1, 4, "cold"))])


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (vtt.hero(vtt.spell(vtt.BLAST, name="Web")), "web=dex-save,N,NdN"),
        (vtt.hero(vtt.spell(vtt.ZAP, name="Chaos Bolt")), "chaos-bolt=+N,NdN+N,ranged"),
        (vtt.hero(CHILL, POTENT), "chill=dex-save,N,1d8+N cold,no-half"),
        (vtt.hero(BOW, vtt.thing("Archery", "feat")), "bow=+N,1d6+N piercing + 1d4 cold,ranged"),
        (vtt.hero(vtt.weapon("Stealth")), "NAME=+6,1d6+3 piercing"),
        (ddb.caster(ddb.spell(ddb.deals("8d6"), text="")), "zap=dex-save,N,NdN"),
        (ddb.hero(gear=[ddb.weapon("Net", dice=None, attackType=2)]), "net=+N,NdN+N,ranged"),
        (pdf(filled("2014") | weapons(("Toll", "DC 13 Wis", "1d8"))), "toll=wis-save,N,NdN"),
        (pdf(filled("2014") | weapons(("Fireball", "", "8d6"))), "fireball=dex-save,N,NdN"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_edit_line_fits_the_attack_and_runs_once_filled_in(nsbu, document, expected):
    _, advice = imported(nsbu, document)
    (line,) = re.findall(r"Try: nsbu (.*--attack.*)", advice)
    assert line.replace('"', "") == f"edit --attack {expected}"
    sheet = nsbu.json(line.replace("NAME", "name").replace("N", "6"))
    assert expected.partition("=")[0].lower() in sheet["attacks"]


@pytest.mark.parametrize("gear", [[], [ddb.weapon()]])
def test_an_import_without_attacks_explains_why(nsbu, gear):
    _, advice = imported(nsbu, ddb.caster(gear=gear))
    reason = "left out attacks, because nsbu found no weapon or prepared spell that deals damage"
    assert (reason in advice) == (not gear)


def test_an_attack_displaced_by_a_check_is_not_reported_missing(nsbu, tmp_path):
    imported(nsbu, ddb.caster(gear=[]))
    nsbu.do("edit --check club=str")
    path = tmp_path / "armed.json"
    path.write_text(json.dumps(ddb.caster(gear=[ddb.weapon()])), encoding="utf-8")
    advice = nsbu.run(["import", path, "--update", "--json"]).err
    assert "Kept your own check" in advice
    assert "found no weapon" not in advice
