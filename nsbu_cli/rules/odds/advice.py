"""What could save an open roll: the roller's own spends, effects, and friends who pay."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, partial
from typing import Literal, NamedTuple, TypeVar

from nsbu_cli.rules.checks.applying import as_applied, find_effect, used_once
from nsbu_cli.rules.checks.invoking import (
    gives_advantage,
    rerolls,
    set_up_reroll,
    touches_a_check,
    why_not_on,
    with_last_face,
)
from nsbu_cli.rules.checks.purses import friends_purse, own_purse
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.tokens import GOALS, Goal, points_for, points_short, purse_for
from nsbu_cli.rules.odds.chances import Prospect, Weights, chances, first_values
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits

Chance = TypeVar("Chance", Fraction, Fraction | None)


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


def offers(outcome: Outcome, friends: Iterable[Sheet]) -> list[Offer]:
    """The effects and then the friends that could save a failed roll, the best of each first."""
    target = outcome.verdict.target
    if target is None or not 0 < target - outcome.roll.total < limits.ODDS_TOTAL // 4:
        return []
    effects = [_invoking(outcome, effect, target) for effect in outcome.sheet.effects]
    helpers = [_paid_by(outcome, friend) for friend in friends]
    return [
        offer
        for group in (effects, helpers)
        for offer in sorted(filter(None, group), key=lambda o: (-o.chance, o.tokens + o.more))
        if offer.chance
    ]


def _invoking(outcome: Outcome, effect: Effect, target: int) -> Offer | None:
    sheet, before = outcome.sheet, outcome.roll
    if not _might_help(sheet, before, effect):
        return None
    applied = as_applied(effect)
    roll = before.changed(effects=(*before.effects, applied))
    size, values, standing = _next_die(sheet, roll, effect)
    needed = target + roll.dc_from(applied) - standing - roll.bonus
    if needed >= limits.ODDS_TOTAL // 2:
        return None
    purse = own_purse(used_once(sheet, effect, may_heal=False), roll)
    dice = applied.dice(sheet.all_dice)
    prospect = Prospect(sheet.ruleset, size, values, 0, not roll.took_half, dice)

    @cache
    def chance_with(points: int) -> Fraction:
        return chances(prospect._replace(points=points), [needed])[0]

    chance, points = best_chance(chance_with, purse.points)
    if not touches_a_check(effect) and points <= own_purse(sheet, before).points:
        return None  # Its tokens would add nothing.
    return Offer("effect", effect.name, effect.price, chance, purse.cost(points))


def _might_help(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    applied = as_applied(effect)
    dice = applied.dice(sheet.all_dice)
    best_gain = applied.bonus - applied.dc + sum(max(size, -1) for size in dice)
    return (
        (best_gain > 0 or any(rule.may_rescue for rule in effect.rules))
        and effect.when != "always"
        and effect.touches(roll.check, sheet.die_of)
        and effect is find_effect(sheet, effect.name, roll.check)
        and roll.extra_dice_thrown + len(dice) <= limits.EXTRA_DICE
        and not why_not_on(sheet, roll, effect)
    )


def _next_die(sheet: Sheet, roll: Roll, effect: Effect) -> tuple[int, Weights, int]:
    """The die in play once the effect is invoked, its values, and the sum of those before it."""
    if rerolls(effect):
        setup = set_up_reroll(sheet, roll, effect)
        return setup.size, first_values(setup.size, setup.roll.edge, setup.mastery), 0
    if gives_advantage(effect):
        [last] = roll.chain
        faces = range(1, last.size + 1)
        return last.size, Counter(max(last.face, face) + last.mastery for face in faces), 0
    *earlier, last = with_last_face(roll, effect).chain
    return last.size, {last.value: 1}, sum(link.value for link in earlier)


def _paid_by(outcome: Outcome, friend: Sheet) -> Offer | None:
    can_pay = friend.tokens and friend.can_act
    if not (can_pay and friends_purse(outcome.sheet, outcome.roll, friend)):
        return None
    for spend in options(outcome, friend):
        if spend.goal != "avoid-injury" and spend.chance:
            return Offer("friend", friend.name, spend.tokens, spend.chance, spend.more)
    return None
