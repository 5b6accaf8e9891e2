"""Roll20's attacks, whose damage reads like '1d8+3 Slashing + 2d6 Fire + 1 Magic Bonus'."""

import re
from collections.abc import Mapping

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.shared.attack_text import parse_written_damage
from nsbu_cli.importers.shared.imported_character import ChecksByIssue
from nsbu_cli.rules.sheets.damage_notation import combine_damage, normalize_damage, parse_damage

_NAME = re.compile(r"(repeating_attack_.*_)atkname")
_MAGIC = re.compile(r"\+ (-?[0-9]{1,9}) Magic Bonus$")
# The second damage follows the first one's type, or the gap where that would be.
_SECOND_DAMAGE_SEPARATOR = re.compile(r"(?:(?<=[^\d\s])\s?|\s\s)\+ ")
_LAST_NUMBER = re.compile(r"(?:^|[+-])[0-9]+$")
_ROW_ATTRIBUTES = (
    "atkname",
    "atkbonus",
    "atkdmgtype",
    "atkcritrange",
    "dmgflag",
    "dmg2attr",
    "saveflag",
)


def read_attacks(values: Mapping[str, str], doubts: ChecksByIssue) -> list[list[str]]:
    """Return the name, bonus and damage of each attack."""
    attacks = []
    for found in filter(None, map(_NAME.fullmatch, values)):
        row = {part: values.get(found[1] + part, "") for part in _ROW_ATTRIBUTES}
        attacks.append([row["atkname"], row["atkbonus"], _damage(row, doubts)])
        if row["atkcritrange"] not in ("", "20"):
            lowest = quoted(row["atkcritrange"])
            doubts[f"Left out that {quoted(row['atkname'])} is critical from {lowest}."] = []
    return attacks


def _damage(row: Mapping[str, str], doubts: ChecksByIssue) -> str:
    """Return an attack's damage as one expression, or '' if its first part cannot be parsed."""
    written = row["atkdmgtype"]
    if len(written) > limits.EXPRESSION_LENGTH:
        return ""
    magic = _MAGIC.search(written)
    first, *rest = _SECOND_DAMAGE_SEPARATOR.split(_MAGIC.sub("", written).strip(), maxsplit=1)
    if (damage := _parse_damage(first)) is None:
        return ""
    if magic and row["dmgflag"] != "0":  # Roll20 adds the magic bonus only to the first damage.
        part, *_ = parse_damage(damage)
        damage = str(
            part._replace(sum=_add_bonus(part.sum, int(magic[1])), is_magical=bool(part.type))
        )
    for second in rest:
        if _is_dealt_by_every_hit(second, row) and (more := _parse_damage(second)):
            return combine_damage(damage, more)
        name = quoted(row["atkname"])
        doubts[f"Left out {quoted(second)} from {name}: it may not be dealt by every hit."] = []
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
