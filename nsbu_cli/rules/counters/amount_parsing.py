"""Parsing a counter's new value or change, such as '24/24', '-7', '+2d4+2' or '-5 -3'."""

import re

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.text_formatting import quoted, validate_text
from nsbu_cli.common.value_parsing import normalize_minus
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES, QUALITIES, DamagePart

_QUALITY, _KIND = "|".join(QUALITIES), "|".join(DAMAGE_TYPES)
_TYPE = re.compile(rf"\b((?:(?:{_QUALITY}) )*)({_KIND})\b((?: (?:{_QUALITY}))*)(?: damage)?", re.I)
_DICE = re.compile(r"[dD][0-9]")


def split_by_damage_type(typed: str) -> list[DamagePart]:
    """Split an amount such as '-5 slashing + 3 fire' by damage type. An untyped one is one part."""
    pieces = _TYPE.split(_normalize_amount(typed))
    parts = [
        DamagePart(text.strip(), kind.lower()).with_qualities(f"{before}{after}".lower().split())
        for text, before, kind, after in zip(*[iter(pieces)] * 4, strict=False)
    ]
    if pieces[-1].strip() or not parts:
        parts.append(DamagePart(pieces[-1].strip()))
    first, *later = parts
    if not all(part.sum.startswith(("+", "-")) for part in later):
        raise Refusal(f"Put a + between the parts of {quoted(typed)}.", ErrorCode.BAD_PHRASE)
    return [first, *(part._replace(sum=first.sum[:1] + part.sum[1:].lstrip()) for part in later)]


def parse_signed_amount(typed: str) -> tuple[str, str]:
    """Return an amount's sign ('' if it is absolute), and one expression for its magnitude."""
    amount = _normalize_amount(typed)
    if re.search(r"[0-9]\s+[dD]?[0-9]", amount):
        message = f"{quoted(amount)} is several numbers. Put a sign between them."
        raise Refusal(message, ErrorCode.BAD_PHRASE)
    sign = amount[0] if amount.startswith(("+", "-")) else ""
    first, *later = re.split(r"\s+(?=[+-]\S)", amount) if sign and "(" not in amount else [amount]
    changes = [first.removeprefix(sign)]
    for part in later:
        follows_dice = _DICE.search(changes[-1])
        if follows_dice and "+" in (sign, part[0]):  # As in '-2d6 +3'.
            changes[-1] += part
        elif part[0] == sign and (_DICE.search(part) or not follows_dice):
            changes.append(part[1:])
        else:
            raise _ambiguous_amount_error(amount)
    sizes = [_normalize_magnitude(re.sub(r"\s+", "", change), sign, amount) for change in changes]
    return sign, "+".join(sizes)


def needs_evaluation(expression: str) -> bool:
    return bool(_DICE.search(expression) or re.search(r"[0-9][+-][0-9]", expression))


def _normalize_amount(typed: str) -> str:
    return normalize_minus(validate_text(typed, "the amount", limits.EXPRESSION_LENGTH))


def _normalize_magnitude(change: str, sign: str, amount: str) -> str:
    """Rewrite '-5-3' as a loss of 5+3. In a dice expression such as '-1d4-1', signs are kept."""
    if sign != "-" or "-" not in change[1:] or _DICE.search(change) or "(" in change:
        return change
    if "+" in change:
        raise _ambiguous_amount_error(amount)
    return change.replace("-", "+")


def _ambiguous_amount_error(amount: str) -> Refusal:
    message = f"{quoted(amount)} could be one change or several. Give each change by itself, "
    return Refusal(f"{message}or put one in brackets, as in -(5+3).", ErrorCode.BAD_PHRASE)
