"""The spends worth making on an open roll."""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Literal, NamedTuple, TypeVar

from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.tokens import GOALS, Goal, points_for, points_short, purse_for
from nsbu_cli.rules.odds.chances import Prospect, chances
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits

Chance = TypeVar("Chance", Fraction, Fraction | None)


class Spend(NamedTuple):
    goal: Goal
    tokens: int
    chance: Fraction | None  # Of passing afterwards, with the best use of the tokens left.
    more: int = 0  # The most of those tokens that this chance may take.


class Offer(NamedTuple):
    kind: Literal["effect", "friend"]
    name: str
    tokens: int
    chance: Fraction  # Of passing afterwards, with the best use of that payer's other tokens.
    more: int = 0  # The most of those tokens that this chance may take.


def options(outcome: Outcome, friend: Sheet | None = None) -> list[Spend]:
    """What the roller, or a friend, can afford on the chain's last die, cheapest first."""
    if not outcome.roll.chain:
        return []
    purse = purse_for(outcome, friend)
    found = []
    for goal in GOALS:
        points = points_for(outcome, goal)
        if points is None or points > purse.points:
            continue
        if goal == "pass" and points != points_short(outcome, goal):
            continue  # This pass is the blow-up, whose chance of 1 says so.
        chance_with = cache(partial(_chance_after, outcome, points))
        # No chance is better than that of making up the whole shortfall.
        useful = min(purse.points - points, points_short(outcome, "pass") or 0)
        chance, more = best_chance(chance_with, useful)
        cost = purse.cost(points)
        found.append(Spend(goal, cost, chance, purse.cost(points + more) - cost))
    return sorted(found, key=lambda option: option.tokens)


def best_chance(chance_with: Callable[[int], Chance], points: int) -> tuple[Chance, int]:
    """The chance with so many points in hand, and the fewest that give the same."""
    best = chance_with(points)
    return best, bisect_left(range(points), True, key=lambda fewer: chance_with(fewer) == best)


def _chance_after(outcome: Outcome, boost: int, points_left: int) -> Fraction | None:
    target = outcome.verdict.target
    if target is None or target - outcome.roll.total >= limits.ODDS_TOTAL // 2:
        return None
    roll, rules, last = outcome.roll, outcome.sheet.ruleset, outcome.roll.chain[-1]
    prospect = Prospect(rules, last.size, {last.value + boost: 1}, points_left, not roll.took_half)
    return chances(prospect, [target - roll.total + last.value])[0]
