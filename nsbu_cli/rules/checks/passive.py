"""Passive checks, which throw no dice."""

from typing import NamedTuple

from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet

_PASSIVE_BASE = 10
_ADVANTAGE_MODIFIERS = {"advantage": 5, "disadvantage": -5}


class PassiveCheck(NamedTuple):
    character: str
    check: str
    label: str
    total: int
    bonus: int
    edge: str | None


def passive_check(sheet: Sheet, declared: Declaration) -> PassiveCheck:
    """Calculate a passive check. Extra dice, and effects that a roll would use up, do not count."""
    check, label = declared.check, sheet.ruleset.check_label(declared.check)
    if check not in sheet.check_bonuses:
        raise Refusal(f"{label} is never passive.", ErrorCode.DOES_NOT_APPLY)
    if declared._replace(edge=None, edges_cancel=False, modifier=0) != Declaration(check):
        message = "A passive check takes only advantage, disadvantage or a flat bonus."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    permanent = [
        effect
        for effect in sheet.effects
        if effect.when == "always" and effect.until != "roll"
        if effect.uses is None and not effect.price
    ]
    roll = set_up_check(sheet.changed(effects=permanent), declared).roll
    total = _PASSIVE_BASE + roll.bonus + _ADVANTAGE_MODIFIERS.get(roll.edge or "", 0)
    return PassiveCheck(sheet.name, check, label, total, roll.bonus, roll.edge)
