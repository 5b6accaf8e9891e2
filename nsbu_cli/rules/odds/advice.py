"""The spends worth making on an open roll."""

from fractions import Fraction
from typing import NamedTuple

from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.tokens import GOALS, Goal, points_for, points_short, purse_for
from nsbu_cli.rules.odds.chances import Prospect, chances
from nsbu_cli.rules.sheets.sheet import Sheet


class Spend(NamedTuple):
    goal: Goal
    tokens: int
    chance: Fraction | None  # Of passing afterwards, with the best use of the tokens left.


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
        chance = _chance_after(outcome, points, purse.points - points)
        found.append(Spend(goal, points * purse.price, chance))
    return sorted(found, key=lambda option: option.tokens)


def _chance_after(outcome: Outcome, boost: int, points_left: int) -> Fraction | None:
    if outcome.verdict.dc is None:
        return None
    roll, rules, last = outcome.roll, outcome.sheet.ruleset, outcome.roll.chain[-1]
    prospect = Prospect(rules, last.size, {last.value + boost: 1}, points_left, not roll.took_half)
    return chances(prospect, [rules.passing_total(outcome.verdict.dc) - roll.total + last.value])[0]
