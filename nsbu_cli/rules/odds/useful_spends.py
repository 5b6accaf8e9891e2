"""The spends that are worth making on an open roll."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import Purse
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.spending_tokens import GOALS, Goal, points_for, points_short, purse_for
from nsbu_cli.rules.odds.probabilities import Prospect, best_chance
from nsbu_cli.rules.sheets.sheet import Sheet


class Spend(NamedTuple):
    """A number of tokens that is worth spending, and what it is sure to reach."""

    goal: Goal
    tokens: int
    chance: Fraction | None  # Of passing afterwards, with the best use of the tokens left.
    more: int = 0  # The most of those tokens that this chance may take.


class Offer(NamedTuple):
    """An effect to invoke, or a friend to pay, that could save a failed roll."""

    kind: Literal["effect", "friend"]
    name: str
    tokens: int
    chance: Fraction  # Of passing afterwards, with the best use of that payer's other tokens.
    more: int = 0  # The most of those tokens that this chance may take.
    using: str | None = None  # The best die, for an effect that lets the player name one.
    avoids_injury: bool = False  # Whether it is for that, and not to pass.


class _Aim(NamedTuple):
    """A boost that reaches a goal, and the chain after it. It is the same whoever pays."""

    goal: Goal
    points: int
    prospect: Prospect
    target: int | None  # For that chain, if its chance is to be given.


def options(outcome: Outcome, friend: Sheet | None = None) -> list[Spend]:
    """What the roller, or a friend, can afford on the chain's last die, cheapest first."""
    return spends_for(aims_of(outcome), purse_for(outcome, friend)) if outcome.roll.chain else []


def aims_of(outcome: Outcome) -> list[_Aim]:
    roll, rules, last = outcome.roll, outcome.sheet.ruleset, outcome.roll.chain[-1]
    short = None if outcome.verdict.target is None else outcome.verdict.target - roll.total
    target = None if short is None or short >= limits.ODDS_TOTAL // 2 else short + last.value
    found = []
    for goal in GOALS:
        points = points_for(outcome, goal)
        # A pass for fewer points than are missing is the blow-up, whose chance of 1 says so.
        if points is not None and (goal != "pass" or points == points_short(outcome, goal)):
            values = {last.value + points: 1}
            prospect = Prospect(rules, last.size, values, 0, roll.may_blow_up, (), roll.is_plain)
            found.append(_Aim(goal, points, prospect, target))
    return found


def spends_for(aims: Iterable[_Aim], purse: Purse) -> list[Spend]:
    found = []
    for goal, points, prospect, target in aims:
        if points <= purse.points:
            prospect = prospect._replace(points=purse.points - points)
            chance, more = (None, 0) if target is None else best_chance(prospect, target)
            cost = purse.cost(points)
            found.append(Spend(goal, cost, chance, purse.cost(points + more) - cost))
    return sorted(found, key=lambda option: option.tokens)
