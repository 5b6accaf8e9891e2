"""A Roll20 character on the 2014 sheet, as the VTT Enhancement Suite exports it."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import as_integer
from nsbu_cli.importers.roll20.attacks import read_attacks
from nsbu_cli.importers.shared.imported_character import (
    ABILITY_OF,
    DoubtedChecks,
    Imported,
    Many,
    OwnCheck,
    Part,
    newer_than_known,
)
from nsbu_cli.importers.shared.precomputed_bonuses import Written, from_totals, read_total
from nsbu_cli.rules.games.definitions import ABILITIES, FIFTH_EDITION, SAVES, SKILLS

_NEWEST_SCHEMA = 3
_ADDED_WHEN_ROLLED = {"global_save_mod": SAVES, "global_skill_mod": SKILLS}
_ADDED_TO_ATTACKS = {"global_attack_mod": "attack roll", "global_damage_mod_roll": "damage roll"}
_NOT_NOTHING = re.compile(r"[1-9@]")


class Attribute(Part):
    name: str = ""
    current: Any = ""
    max: Any = ""

    @property
    def text(self) -> str:
        """Of hit points, the maximum: the current ones may be a sum such as 32-6."""
        value = self.max if self.name.lower() == "hp" else self.current
        number = as_integer(value) if isinstance(value, float) else None
        return str(value if number is None else number).strip()


class Character(Part):
    name: str = ""
    attribs: Many[Attribute]


def read_roll20(document: dict[str, Any], schema: object) -> Imported:
    character = Character.model_validate(document)
    doubts: DoubtedChecks = {}
    if (as_integer(schema) or 0) > _NEWEST_SCHEMA:
        doubts[newer_than_known(f"version {schema} of Roll20's export")] = []
    values = _values(character, doubts)
    if values.get("npc") == "1":
        raise Refusal("it is a monster or an NPC, not a player's character")
    abilities = {
        ability: (values.get(name, ""), values.get(f"{name}_mod", ""))
        for ability, name in ABILITIES.items()
    }
    if not any(map(any, abilities.values())):
        raise Refusal("it is a Roll20 character without the abilities of the 2014 D&D 5e sheet")
    names = {attribute.name.lower() for attribute in character.attribs}
    totals = {c: values.get(name, "") for c in ABILITY_OF if (name := _attribute_of(c)) in names}
    if "initiative" in totals:
        totals["initiative"] = _without_tie_breaker(totals["initiative"], values.get("dexterity"))
    for name, checks in _ADDED_WHEN_ROLLED.items():
        if _NOT_NOTHING.search(formula := values.get(name, "")):
            doubts[f"Left out {quoted(formula)}: Roll20 adds it at each roll."] = list(checks)
    for name, roll in _ADDED_TO_ATTACKS.items():
        if _NOT_NOTHING.search(formula := values.get(name, "")):
            doubts[f"Left out {quoted(formula)}: Roll20 adds it to each {roll}."] = []
    attacks = read_attacks(values, doubts)
    name = character.name or values.get("character_name", "")
    written = Written(
        name, abilities, totals, values.get("hp"), values.get("ac"), attacks
    )._replace(
        level=values.get("level"),
        hit_dice=None if _is_multiclass(values) else f"d{values.get('hitdietype', '')}",
        death_save=values.get("death_save_bonus", ""),
    )
    return from_totals(written, doubts, _tools(values))


def _is_multiclass(values: Mapping[str, str]) -> bool:
    """The sheet then gives only the first class's hit die."""
    return values.get("base_level", values.get("level")) != values.get("level")


def _attribute_of(check: str) -> str:
    return f"{FIFTH_EDITION.full_names.get(check, check).replace('-', '_')}_bonus"


def _values(character: Character, doubts: DoubtedChecks) -> dict[str, str]:
    values: dict[str, str] = {}
    read = {_attribute_of(check): check for check in ABILITY_OF}
    read |= {f"{name}_mod": ability for ability, name in ABILITIES.items()}
    for attribute in (each for each in character.attribs if each.text):
        name = attribute.name.lower()
        if values.setdefault(name, attribute.text) != attribute.text and name in read:
            doubts[f"The file has {name} twice, and the first is used."] = [read[name]]
    return values


def _without_tie_breaker(written: str, dexterity: str | None) -> str:
    """The sheet may add a hundredth of the Dexterity score, so that -0.92 is -1."""
    with suppress(ValueError, OverflowError):
        number = float(written)
        is_appended = math.isclose(abs(number) % 1 * 100, as_integer(dexterity) or 0)
        return str(int(number) if is_appended else math.floor(number))
    return written


def _tools(values: Mapping[str, str]) -> Iterator[OwnCheck]:
    """The sheet keeps custom skills among the tools."""
    for key, name in values.items():
        if key.startswith("repeating_tool_") and key.endswith("_toolname"):
            row = key.removesuffix("name")
            uses = (values.get(f"{row}attr_base") or values.get(f"{row}attr", "")).lower()
            named = [ability for ability, full in ABILITIES.items() if full in uses]
            ability = named[0] if len(named) == 1 else None
            yield OwnCheck(name, ability, read_total(values.get(f"{row}bonus", "")))
