"""Imports bring their spellcasting."""

import json

from nsbu_cli import Referee
from nsbu_cli.importers.roll20 import _bonus_attribute_name
from nsbu_cli.importers.shared.imported_character import ABILITY_OF, ImportedSpellcasting


def test_a_roll20_caster(tmp_path):
    values = {_bonus_attribute_name(check): "0" for check in ABILITY_OF}
    values |= {"wisdom": "16", "spellcasting_ability": "@{wisdom_mod}+", "spell_save_dc": "14"}
    values |= {"spell_attack_bonus": "7", "repeating_spell-1_-a1_spellname": "Bless"}
    attribs = [{"name": name, "current": text} for name, text in values.items()]
    file = tmp_path / "export.json"
    file.write_text(
        json.dumps({"schema_version": 3, "character": {"name": "Al", "attribs": attribs}})
    )
    casting = Referee(tmp_path / "table").import_character(file).sheet.spellcasting
    assert (casting.ability, casting.dc, casting.bonus, casting.spells) == (
        "wis",
        14,
        7,
        ("Bless",),
    )


def test_missing_numbers_follow_from_the_others_and_wild_ones_are_dropped():
    def numbers(dc, bonus):
        values = ImportedSpellcasting("int", dc, bonus, []).as_sheet_values(5)
        return values and (values["dc"], values["bonus"])

    given = [(None, None), (15, None), (None, 3), (999, 3)]
    assert [numbers(*each) for each in given] == [(13, 5), (15, 7), (11, 3), None]
