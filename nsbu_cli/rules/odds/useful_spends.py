"""The spends that are worth making on an open roll."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import (
    SPEND_GOALS,
    Payer,
    SpendGoal,
    boost_for_goal,
    payer_for,
    points_short,
)
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.sheets.sheet import Sheet


class SpendOption(NamedTuple):
    """A number of tokens that is worth spending, and what it is sure to reach."""

    goal: SpendGoal
    tokens: int
    # The chance of passing afterwards, with the best use of the tokens left.
    chance: Fraction | None
    more: int = 0  # The most further tokens needed for that chance.


class RescueOffer(NamedTuple):
    """An effect to invoke, or a friend to pay, that could save a failed roll."""

    kind: Literal["effect", "friend"]
    name: str
    tokens: int
    chance: Fraction  # The chance of passing, with the best use of the payer's other tokens.
    more: int = 0  # The most further tokens needed for that chance.
    using: str | None = None  # The best die, for an effect that lets the player name one.
    avoids_injury: bool = False  # Whether the aim is to avoid an injury instead of to pass.


def spend_options(outcome: Outcome, friend: Sheet | None = None) -> list[SpendOption]:
    """Return the spends that the roller, or a friend, can afford, cheapest first."""
    if not outcome.roll.chain:
        return []
    return affordable_spends(outcome, goal_boosts(outcome), payer_for(outcome, friend))


def goal_boosts(outcome: Outcome) -> dict[SpendGoal, int]:
    """Return the points that reach each goal. They are the same whoever pays."""
    return {
        goal: points
        for goal in SPEND_GOALS
        if (points := boost_for_goal(outcome, goal)) is not None
        # A pass that costs fewer points than are missing is a blow-up, which is listed separately.
        if goal != "pass" or points == points_short(outcome, goal)
    }


def affordable_spends(
    outcome: Outcome, boosts: Mapping[SpendGoal, int], payer: Payer
) -> list[SpendOption]:
    found = []
    for goal, points in boosts.items():
        if points <= payer.affordable_points:
            chance, more = _chance_after_boost(outcome, points, payer.affordable_points - points)
            cost = payer.cost(points)
            found.append(SpendOption(goal, cost, chance, payer.cost(points + more) - cost))
    return sorted(found, key=lambda option: option.tokens)


def _chance_after_boost(outcome: Outcome, points: int, spare: int) -> tuple[Fraction | None, int]:
    """Return the chance of passing, and how many of the `spare` points that needs."""
    from nsbu_cli.rules.odds import probabilities  # Imported late: it is only needed with tokens.

    roll, target = outcome.roll, outcome.verdict.target
    if target is None or (short := target - roll.total) >= limits.ODDS_TOTAL // 2:
        return None, 0
    rules, last = outcome.sheet.ruleset, roll.chain[-1]
    state = probabilities.ChainState(
        rules, last.size, {last.value + points: 1}, spare, roll.may_blow_up, (), roll.is_plain
    )
    return probabilities.best_chance(state, short + last.value)
