"""Checks that throw no dice."""

from typing import NamedTuple

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.checks.setup import set_up
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet

_BASE = 10
_BY_EDGE = {"advantage": 5, "disadvantage": -5}


class Passive(NamedTuple):
    character: str
    check: str
    label: str
    total: int
    bonus: int
    edge: str | None


def passive_check(sheet: Sheet, declared: Declaration) -> Passive:
    """Only standing effects count: none that a roll would use up, and no extra dice."""
    check, label = declared.check, sheet.ruleset.label(declared.check)
    if check not in sheet.check_bonuses:
        raise Refusal(f"{label} is never passive.", Code.DOES_NOT_APPLY)
    if declared._replace(edge=None, edges_cancel=False, modifier=0) != Declaration(check):
        message = "A passive check takes only advantage, disadvantage or a flat bonus."
        raise Refusal(message, Code.DOES_NOT_APPLY)
    standing = [
        effect
        for effect in sheet.effects
        if effect.when == "always" and effect.until != "roll"
        if effect.uses is None and not effect.price
    ]
    roll = set_up(sheet.changed(effects=standing), declared).roll
    total = _BASE + roll.bonus + _BY_EDGE.get(roll.edge or "", 0)
    return Passive(sheet.name, check, label, total, roll.bonus, roll.edge)
