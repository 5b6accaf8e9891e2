"""What a player may do. The page's buttons and the server's refusals both come from here."""

from typing import Literal

from nsbu_cli.referee.results import RollResult
from nsbu_cli.rules.checks.applying import find_effect
from nsbu_cli.rules.checks.invoking import needs_a_roll, why_not_on
from nsbu_cli.rules.sheets.effects import ARMED_BY, MOMENTS, Effect


def is_fair(effect: Effect) -> bool:
    """Tokens and healing without limit are for the GM to hand out."""
    return effect.uses is not None or not effect.kinds & {"tokens", "heal"}


def use_of(effect: Effect) -> Literal["with", "after", "alone"] | None:
    """How a player uses an effect: with a roll, after one, alone, or not at all."""
    is_late = "reroll" in effect.kinds or effect.when in MOMENTS
    is_chosen = effect.when in ("invoked", *MOMENTS) or (effect.when in ARMED_BY and is_late)
    if not (is_chosen and is_fair(effect)):
        return None
    if not needs_a_roll(effect):
        return "alone"
    return "after" if is_late else "with"


def may_invoke_late(roll: RollResult, name: str) -> bool:
    """One that is made for after a roll, or one that could turn this failure round."""
    sheet = roll.character.sheet
    effect = find_effect(sheet, name, roll.record.check)
    if refusal := why_not_on(sheet, roll.outcome.roll, effect):
        raise refusal
    is_a_way_out = any(o.kind == "effect" and o.name == effect.name for o in roll.offers)
    return is_fair(effect) and (is_a_way_out or use_of(effect) == "after")


def may_pay(roll: RollResult, friend: str) -> bool:
    return friend in roll.helpers
