"""The spends that are worth making on an open roll."""

from collections.abc import Iterable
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
from nsbu_cli.rules.odds.probabilities import ChainState, best_chance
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


class _GoalBoost(NamedTuple):
    """A boost that reaches a goal, and the chain after it. It is the same whoever pays."""

    goal: SpendGoal
    points: int
    prospect: ChainState
    target: int | None  # The total that the chain must reach, or None if no chance is calculated.


def spend_options(outcome: Outcome, friend: Sheet | None = None) -> list[SpendOption]:
    """Return the spends that the roller, or a friend, can afford, cheapest first."""
    return (
        affordable_spends(goal_boosts(outcome), payer_for(outcome, friend))
        if outcome.roll.chain
        else []
    )


def goal_boosts(outcome: Outcome) -> list[_GoalBoost]:
    roll, rules, last = outcome.roll, outcome.sheet.ruleset, outcome.roll.chain[-1]
    short = None if outcome.verdict.target is None else outcome.verdict.target - roll.total
    target = None if short is None or short >= limits.ODDS_TOTAL // 2 else short + last.value
    found = []
    for goal in SPEND_GOALS:
        points = boost_for_goal(outcome, goal)
        # A pass that costs fewer points than are missing is a blow-up, which is listed separately.
        if points is not None and (goal != "pass" or points == points_short(outcome, goal)):
            values = {last.value + points: 1}
            state = ChainState(rules, last.size, values, 0, roll.may_blow_up, (), roll.is_plain)
            found.append(_GoalBoost(goal, points, state, target))
    return found


def affordable_spends(boosts: Iterable[_GoalBoost], payer: Payer) -> list[SpendOption]:
    found = []
    for goal, points, state, target in boosts:
        if points <= payer.affordable_points:
            state = state._replace(points=payer.affordable_points - points)
            chance, more = (None, 0) if target is None else best_chance(state, target)
            cost = payer.cost(points)
            found.append(SpendOption(goal, cost, chance, payer.cost(points + more) - cost))
    return sorted(found, key=lambda option: option.tokens)
