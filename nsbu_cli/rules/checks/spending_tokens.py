"""Spending tokens on the open roll, and awarding tokens."""

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.name_matching import identity_spellings, match_names
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.boost_prices import (
    SPEND_GOALS,
    Payer,
    SpendGoal,
    boost_for_goal,
    charge_helper,
    payer_for,
    points_short,
)
from nsbu_cli.rules.checks.resolver import Outcome, blow_up, judge, open_roll_outcome
from nsbu_cli.rules.effects.applying_to_rolls import too_few_tokens_error
from nsbu_cli.rules.sheets.sheet import Sheet


def spend(
    sheet: Sheet, amount: int | SpendGoal, faces: FaceSource, friend: Sheet | None = None
) -> Outcome:
    """Boost the open roll's last die, by a number of tokens or as far as a goal needs."""
    outcome = open_roll_outcome(sheet)
    payer = payer_for(outcome, friend)
    if isinstance(amount, int):
        offered, points = amount, payer.points_for(amount)
    else:
        points = _require_boost_for_goal(outcome, amount)
        offered = payer.cost(points)
    _require_affordable(outcome, payer, offered)

    if (room := outcome.roll.room_to_boost) == 0:
        raise Refusal("A plain d20 stops at 20.", ErrorCode.NO_SUCH_SPEND)
    points = min(points, room or points_short(outcome, "blow-up") or points)
    cost = payer.cost(points)
    halved = outcome.roll.halved + (0 if payer.half_price_total is None else points * payer.price)
    *earlier, last = outcome.roll.chain
    boosted = outcome.roll.changed(
        chain=(*earlier, last._replace(boost=last.boost + points)), halved=halved
    )
    roll = blow_up(boosted, sheet.ruleset, faces)
    return judge(sheet, roll, paid=0 if friend else cost)._replace(
        new_dice=len(roll.chain) - len(boosted.chain),
        spent=cost,
        unspent=offered - cost,
        payer=friend and charge_helper(sheet, roll, friend, cost),
    )


def parse_spend_amount(typed: object) -> int | SpendGoal:
    """Parse a number of tokens, or the name of a goal."""
    if (tokens := try_parse_int(typed)) is not None:
        return tokens
    found = match_names(str(typed), [*identity_spellings(SPEND_GOALS), ("pop-off", "blow-up")])
    for goal in SPEND_GOALS:
        if found == [goal]:
            return goal
    raise UsageError(
        f"Spend a number of tokens, pass, blow-up or avoid-injury, not {quoted(typed)}."
    )


def award(sheet: Sheet, tokens: int) -> Sheet:
    """Give tokens. An open roll stays open, and they can be spent on it."""
    tokens = parse_int_in_range(tokens, limits.TOKENS._replace(low=1), "an award")
    if sheet.tokens + tokens > limits.TOKENS.high:
        raise Refusal(
            f"{sheet.name} has {format_count(sheet.tokens, 'token')}, "
            f"and nobody can hold more than {limits.TOKENS.high:,}."
        )
    return sheet.with_open_roll(sheet.valid_open_roll, tokens=sheet.tokens + tokens)


def _require_boost_for_goal(outcome: Outcome, goal: SpendGoal) -> int:
    if (points := boost_for_goal(outcome, goal)) is not None:
        return points
    blow, name = outcome.sheet.ruleset.terminology.blow_up, outcome.sheet.name
    suggestion = request("spend", name)
    if points_short(outcome, goal) is not None:
        reason = f"Tokens cannot raise this die far enough. Spend them to make it {blow} first."
        suggestion = request("spend", name, amount="blow-up")
    elif goal == "blow-up" and outcome.roll.is_plain:
        reason = f"A plain d20 cannot {blow}, but a boost can raise it to 20."
    elif goal == "blow-up":
        die = "A die taken at half" if outcome.roll.took_half else "In this game a d20"
        reason = f"{die} cannot {blow}, but tokens can raise it by any amount."
    elif outcome.verdict.target is None:
        reason = "This roll has no DC to aim for. Give it one first."
        suggestion = request("verdict", name, ruling=15)
    else:
        reason = "This roll already passes." if goal == "pass" else "This roll causes no injury."
    raise Refusal(reason, ErrorCode.NO_SUCH_SPEND, suggestion)


def _require_affordable(outcome: Outcome, payer: Payer, offered: int) -> None:
    token = outcome.sheet.ruleset.terminology.token
    needed = max(offered, payer.cost(1))
    if needed > payer.spendable:
        held = format_count(payer.spendable, token)
        shortage = f"{payer.owner} has {held} to spend on this roll, but needs {needed:,}."
        if outcome.roll.credited and payer.owner == outcome.sheet.name:
            shortage += "\nTokens earned by a roll cannot be spent on that roll."
        raise too_few_tokens_error(shortage, payer.owner, needed - payer.spendable)
    if offered < payer.cost(1):
        raise Refusal(
            f"{format_count(offered, token)} would buy nothing: +1 costs {payer.cost(1)}.",
            ErrorCode.NO_SUCH_SPEND,
        )
