"""A Roll20 character on the 2014 sheet, as the VTT Enhancement Suite exports it."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.roll20.attacks import read_attacks
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    ChecksByIssue,
    CustomCheck,
    ExportModel,
    FailFastList,
    ImportedCharacter,
    newer_version_warning,
)
from nsbu_cli.importers.shared.precomputed_bonuses import (
    RawSheetFields,
    import_raw_fields,
    parse_written_bonus,
)
from nsbu_cli.rules.games.definitions import ABILITIES, FIFTH_EDITION, SAVES, SKILLS

_NEWEST_SCHEMA = 3
_GLOBAL_CHECK_MODIFIERS = {"global_save_mod": SAVES, "global_skill_mod": SKILLS}
_GLOBAL_ATTACK_MODIFIERS = {
    "global_attack_mod": "attack roll",
    "global_damage_mod_roll": "damage roll",
}
_SPELLCASTING_ATTRIBUTES = ("spellcasting_ability", "spell_save_dc", "spell_attack_bonus")
_NONZERO_FORMULA = re.compile(r"[1-9@]")


class Attribute(ExportModel):
    name: str = ""
    current: Any = ""
    max: Any = ""

    @property
    def text(self) -> str:
        """Return the value as text. For hp use the maximum, as the current may be like '32-6'."""
        value = self.max if self.name.lower() == "hp" else self.current
        number = try_parse_int(value) if isinstance(value, float) else None
        return str(value if number is None else number).strip()


class Roll20Character(ExportModel):
    name: str = ""
    attribs: FailFastList[Attribute]


def read_roll20(document: dict[str, Any], schema: object) -> ImportedCharacter:
    character = Roll20Character.model_validate(document)
    doubts: ChecksByIssue = {}
    if (try_parse_int(schema) or 0) > _NEWEST_SCHEMA:
        doubts[newer_version_warning(f"version {schema} of Roll20's export")] = []
    values = _attribute_values(character, doubts)
    if values.get("npc") == "1":
        raise Refusal("it is a monster or an NPC, not a player's character")
    abilities = {
        ability: (values.get(name, ""), values.get(f"{name}_mod", ""))
        for ability, name in ABILITIES.items()
    }
    if not any(map(any, abilities.values())):
        raise Refusal("it is a Roll20 character without the abilities of the 2014 D&D 5e sheet")
    names = {attribute.name.lower() for attribute in character.attribs}
    totals = {
        c: values.get(name, "") for c in ABILITY_OF if (name := _bonus_attribute_name(c)) in names
    }
    if "initiative" in totals:
        totals["initiative"] = _without_tie_breaker(totals["initiative"], values.get("dexterity"))
    for name, checks in _GLOBAL_CHECK_MODIFIERS.items():
        if _NONZERO_FORMULA.search(formula := values.get(name, "")):
            doubts[f"Left out {quoted(formula)}: Roll20 adds it at each roll."] = list(checks)
    for name, roll in _GLOBAL_ATTACK_MODIFIERS.items():
        if _NONZERO_FORMULA.search(formula := values.get(name, "")):
            doubts[f"Left out {quoted(formula)}: Roll20 adds it to each {roll}."] = []
    attacks = read_attacks(values, doubts)
    name = character.name or values.get("character_name", "")
    written = RawSheetFields(
        name, abilities, totals, values.get("hp"), values.get("ac"), attacks
    )._replace(
        level=values.get("level"),
        hit_dice=None if _is_multiclass(values) else f"d{values.get('hitdietype', '')}",
        death_save=values.get("death_save_bonus", ""),
        spellcasting=[values.get(key, "") for key in _SPELLCASTING_ATTRIBUTES],
        spells=[
            text for key, text in values.items() if re.match("repeating_spell.*_spellname$", key)
        ],
    )
    return import_raw_fields(written, doubts, _tools(values))


def _is_multiclass(values: Mapping[str, str]) -> bool:
    """Whether the character has several classes. Roll20 then gives only the first one's hit die."""
    return values.get("base_level", values.get("level")) != values.get("level")


def _bonus_attribute_name(check: str) -> str:
    return f"{FIFTH_EDITION.full_names.get(check, check).replace('-', '_')}_bonus"


def _attribute_values(character: Roll20Character, doubts: ChecksByIssue) -> dict[str, str]:
    values: dict[str, str] = {}
    read = {_bonus_attribute_name(check): check for check in ABILITY_OF}
    read |= {f"{name}_mod": ability for ability, name in ABILITIES.items()}
    for attribute in (each for each in character.attribs if each.text):
        name = attribute.name.lower()
        if values.setdefault(name, attribute.text) != attribute.text and name in read:
            doubts[f"The file has {name} twice, and the first is used."] = [read[name]]
    return values


def _without_tie_breaker(written: str, dexterity: str | None) -> str:
    """Remove the initiative tie-breaker, a hundredth of the Dexterity score: -0.92 becomes -1."""
    with suppress(ValueError, OverflowError):
        number = float(written)
        is_appended = math.isclose(abs(number) % 1 * 100, try_parse_int(dexterity) or 0)
        return str(int(number) if is_appended else math.floor(number))
    return written


def _tools(values: Mapping[str, str]) -> Iterator[CustomCheck]:
    """Yield the tools, and the custom skills that Roll20 stores among them."""
    for key, name in values.items():
        if key.startswith("repeating_tool_") and key.endswith("_toolname"):
            row = key.removesuffix("name")
            uses = (values.get(f"{row}attr_base") or values.get(f"{row}attr", "")).lower()
            named = [ability for ability, full in ABILITIES.items() if full in uses]
            ability = named[0] if len(named) == 1 else None
            yield CustomCheck(name, ability, parse_written_bonus(values.get(f"{row}bonus", "")))
