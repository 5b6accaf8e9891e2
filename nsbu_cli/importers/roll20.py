"""A Roll20 character on the 2014 sheet, as the VTT Enhancement Suite exports it."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.shared.attack_text import parse_written_damage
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
from nsbu_cli.rules.sheets.damage_notation import combine_damage, normalize_damage, parse_damage

_NEWEST_SCHEMA = 3
_GLOBAL_MODIFIERS = {  # When Roll20 adds each one, and the checks that it affects.
    "global_save_mod": ("at each roll", [*SAVES]),
    "global_skill_mod": ("at each roll", [*SKILLS]),
    "global_attack_mod": ("to each attack roll", []),
    "global_damage_mod_roll": ("to each damage roll", []),
}
_SPELLCASTING_ATTRIBUTES = ("spellcasting_ability", "spell_save_dc", "spell_attack_bonus")
_NONZERO_FORMULA = re.compile(r"[1-9@]")


_SPELL_NAME = re.compile("repeating_spell.*_spellname$")
_ATTACK_NAME = re.compile("(repeating_attack_.*_)atkname")
_ATTACK_PARTS = ("atkbonus", "atkdmgtype", "atkcritrange", "dmgflag", "dmg2attr", "saveflag")
_MAGIC = re.compile(r"\+ (-?[0-9]{1,9}) Magic Bonus$")
# The second damage follows the first one's type, or the gap where that would be.
_SECOND_DAMAGE_SEPARATOR = re.compile(r"(?:(?<=[^\d\s])\s?|\s\s)\+ ")
_LAST_NUMBER = re.compile(r"(?:^|[+-])[0-9]+$")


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
    issues: ChecksByIssue = {}
    if (try_parse_int(schema) or 0) > _NEWEST_SCHEMA:
        issues[newer_version_warning(f"version {schema} of Roll20's export")] = []
    values = _attribute_values(character, issues)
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
    for name, (when, checks) in _GLOBAL_MODIFIERS.items():
        if _NONZERO_FORMULA.search(formula := values.get(name, "")):
            issues[f"Left out {quoted(formula)}: Roll20 adds it {when}."] = checks
    # With several classes, Roll20 gives only the first one's hit die.
    is_multiclass = values.get("base_level", values.get("level")) != values.get("level")
    written = RawSheetFields(
        name=character.name or values.get("character_name", ""),
        abilities=abilities,
        totals=totals,
        hp=values.get("hp"),
        ac=values.get("ac"),
        attacks=[*_attacks(values, issues)],
        level=values.get("level"),
        hit_dice=None if is_multiclass else f"d{values.get('hitdietype', '')}",
        death_save=values.get("death_save_bonus", ""),
        spellcasting=[values.get(key, "") for key in _SPELLCASTING_ATTRIBUTES],
        spells=[text for key, text in values.items() if _SPELL_NAME.match(key)],
    )
    return import_raw_fields(written, issues, _tools(values))


def _bonus_attribute_name(check: str) -> str:
    return f"{FIFTH_EDITION.full_names.get(check, check).replace('-', '_')}_bonus"


def _attribute_values(character: Roll20Character, issues: ChecksByIssue) -> dict[str, str]:
    values: dict[str, str] = {}
    read = {_bonus_attribute_name(check): check for check in ABILITY_OF}
    read |= {f"{name}_mod": ability for ability, name in ABILITIES.items()}
    for attribute in (each for each in character.attribs if each.text):
        name = attribute.name.lower()
        if values.setdefault(name, attribute.text) != attribute.text and name in read:
            issues[f"The file has {name} twice, and the first is used."] = [read[name]]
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


def _attacks(values: Mapping[str, str], issues: ChecksByIssue) -> Iterator[tuple[str, str, str]]:
    """Yield the name, bonus and damage of each attack."""
    for found in filter(None, map(_ATTACK_NAME.fullmatch, values)):
        row = {part: values.get(found[1] + part, "") for part in _ATTACK_PARTS}
        name = values[found[0]]
        yield name, row["atkbonus"], _damage(name, row, issues)
        if (lowest := row["atkcritrange"]) not in ("", "20"):
            issues[f"Left out the critical range of {quoted(name)} (from {quoted(lowest)})."] = []


def _damage(name: str, row: Mapping[str, str], issues: ChecksByIssue) -> str:
    """Return an attack's damage as one expression, or '' if its first part cannot be parsed.

    Roll20 writes it like '1d8+3 Slashing + 2d6 Fire + 1 Magic Bonus'.
    """
    written = row["atkdmgtype"]
    if len(written) > limits.EXPRESSION_LENGTH:
        return ""
    magic = _MAGIC.search(written)
    first, *rest = _SECOND_DAMAGE_SEPARATOR.split(_MAGIC.sub("", written).strip(), maxsplit=1)
    if (damage := _parse_damage(first)) is None:
        return ""
    if magic and row["dmgflag"] != "0":  # Roll20 adds the magic bonus only to the first damage.
        part, *_ = parse_damage(damage)
        total = _add_bonus(part.sum, int(magic[1]))
        damage = str(part._replace(sum=total, is_magical=bool(part.type)))
    for second in rest:
        if _is_dealt_by_every_hit(second, row) and (more := _parse_damage(second)):
            return combine_damage(damage, more)
        reason = "it may not be dealt by every hit"
        issues[f"Left out {quoted(second)} from {quoted(name)}: {reason}."] = []
    return damage


def _parse_damage(damage: str) -> str | None:
    # Roll20 writes a cantrip's penalty as '+-'.
    return parse_written_damage(damage.replace("+-", "-"))


def _is_dealt_by_every_hit(second: str, row: Mapping[str, str]) -> bool:
    """Whether the second damage is unconditional.

    Players also use that field for a two-handed grip, a sneak attack, or a poison with a save.
    """
    try:
        normalize_damage(second)  # This rejects any label that is not a damage type.
    except Refusal:
        return False
    return {row["dmg2attr"], row["saveflag"]} <= {"", "0"}


def _add_bonus(damage: str, bonus: int) -> str:
    last = _LAST_NUMBER.search(damage)
    dice, number = _LAST_NUMBER.sub("", damage), bonus + (int(last[0]) if last else 0)
    return dice if dice and not number else f"{dice}{number:+}"
