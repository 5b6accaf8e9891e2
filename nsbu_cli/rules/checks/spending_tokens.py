"""Spending tokens on the open roll, and awarding tokens."""

from typing import Literal

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.name_matching import identity_spellings, match_names
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.boost_prices import (
    Payer,
    charge_helper,
    friend_as_payer,
    roller_as_payer,
    too_few_tokens_error,
)
from nsbu_cli.rules.checks.resolver import Outcome, blow_up, judge, open_roll_outcome
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.sheets.sheet import Sheet

SpendGoal = Literal["pass", "blow-up", "avoid-injury"]
SPEND_GOALS: tuple[SpendGoal, ...] = ("avoid-injury", "pass", "blow-up")


def payer_for(outcome: Outcome, friend: Sheet | None = None) -> Payer:
    """Return the roller, or this friend, as a payer. Raise a Refusal if the friend cannot help."""
    sheet = outcome.sheet
    if friend is None:
        return roller_as_payer(sheet, outcome.roll)
    payer = friend_as_payer(sheet, outcome.roll, friend)
    if payer is None:
        if "help_per_point" in sheet.differing_house_rules:
            raise Refusal(
                f"By a house rule, {sheet.name}'s game has no helping.", ErrorCode.OTHER_GAME
            )
        raise sheet.ruleset.missing_feature_error("helping")
    require_can_act(friend)
    return payer


def points_short(outcome: Outcome, goal: SpendGoal) -> int | None:
    """How far the roll is from a goal, or None if it has reached it or has no such goal."""
    roll, verdict, rules = outcome.roll, outcome.verdict, outcome.sheet.ruleset
    if goal == "blow-up":
        return roll.points_to_blow_up(rules)
    if verdict.target is None or verdict.passed:
        return None
    if goal == "avoid-injury":
        if outcome.sheet.injury == roll.injury_before:
            return None
        if not rules.injury_level(roll.injury_before).last_stand:
            return verdict.missed_by - rules.injury_margin + 1
    if (room := roll.room_to_boost) is not None:  # A 20 always passes, and a 1 never does.
        return min(room, max(1, verdict.target - roll.total))
    return verdict.target - roll.total


def boost_for_goal(outcome: Outcome, goal: SpendGoal) -> int | None:
    """The boost to the last die that is sure to reach a goal, if there is one."""
    short, headroom = points_short(outcome, goal), points_short(outcome, "blow-up")
    if short is None or headroom is None:
        return short
    # A boost stops at the blow-up, but the die that follows shows at least 1.
    return min(short, headroom) if short <= headroom + 1 else None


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
    points = boost_for_goal(outcome, goal)
    if points is not None:
        return points
    blow, name = outcome.sheet.ruleset.terminology.blow_up, outcome.sheet.name
    suggestion = request("spend", name)
    if points_short(outcome, goal) is not None:
        reason = f"This die cannot get there alone: it has to {blow} first."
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
        held_back = outcome.roll.credited and payer.owner == outcome.sheet.name
        held = format_count(payer.spendable, token)
        shortage = f"{payer.owner} has {held} spendable on this roll, not {needed:,}."
        if held_back:
            shortage += "\nTokens earned by a roll cannot be spent on that roll."
        raise too_few_tokens_error(shortage, payer.owner, needed - payer.spendable)
    if offered < payer.cost(1):
        raise Refusal(
            f"{format_count(offered, token)} would buy nothing: +1 costs {payer.cost(1)}.",
            ErrorCode.NO_SUCH_SPEND,
        )
