"""Exact chances, with the best use of tokens.

Blowing up never lowers a total, so the best use of tokens is to blow up every die that they
can, and to put the rest on the last. Each die that blows up then adds just its size, so a total is
always reached on the same die. It takes enough points to blow up all before that one, and to make
up what it lacks. Weights are integers until the last step.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, product
from math import prod
from operator import mul, sub
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.checks.resolver import kept_and_dropped
from nsbu_cli.rules.games.ruleset import Ruleset, next_die_size
from nsbu_cli.rules.sheets.effect_terms import AdvantageState

Weights = Mapping[int, int]  # Maps each value to the number of ways to roll it.


class ChainState(NamedTuple):
    """A chain from its current die onward."""

    rules: Ruleset
    size: int
    values: Weights  # The possible values of the current die.
    points: int = 0  # The boost that the tokens can buy.
    may_blow_up: bool = True
    extra_dice: tuple[int, ...] = ()
    # A plain d20: boosts stop at 20, which always passes, and a 1 always fails.
    is_plain: bool = False


@lru_cache(maxsize=128)
def first_die_weights(size: int, edge: AdvantageState | None, mastery: int) -> Weights:
    """What the first die of a chain can be worth, and in how many ways."""
    faces = range(1, size + 1)
    kept = [kept_and_dropped(edge, *pair)[0] for pair in product(faces, faces)] if edge else faces
    return Counter(face + mastery for face in kept)


def chances_of_reaching(state: ChainState, targets: Sequence[int]) -> list[Fraction]:
    """For each target, the chance that the chain and the extra dice add up to at least that."""
    least, extras = _lowest_sum(state.extra_dice), _sum_weights(state.extra_dice)
    highest = max(targets) - least
    if highest > limits.ODDS_TOTAL:
        raise Refusal(
            f"Odds are worked out for totals up to {limits.ODDS_TOTAL:,}.", ErrorCode.TOO_LARGE
        )
    if state.is_plain:
        return [_plain_d20_chance(state, target - least, extras) for target in targets]
    # Descending, to pair with the ascending sums of the extra dice.
    totals = range(highest, min(targets) - least - len(extras), -1)
    at_least, ways = _count_ways_to_reach(state, totals)
    starts = (highest + least - target for target in targets)
    return [
        Fraction(sum(map(mul, extras, at_least[start : start + len(extras)])), ways * sum(extras))
        for start in starts
    ]


def best_chance(state: ChainState, target: int) -> tuple[Fraction, int]:
    """Return the chance of reaching a target, and the fewest points that give that chance."""
    enough = _points_for_certainty(state, target)
    if state.points >= enough:
        return Fraction(1), enough
    # A point adds at most 1, so below certainty some throw needs all of the points.
    [chance] = chances_of_reaching(state, [target])
    return chance, state.points if chance else 0


def estimate_work(state: ChainState, target: int) -> int:
    """Estimate the steps that `best_chance` takes: totals to count, for each first die value."""
    if state.points >= _points_for_certainty(state, target):
        return 0
    sums = 1 + sum(abs(size) - 1 for size in state.extra_dice)
    return sums + len(state.values) * min(sums, target - _lowest_sum(state.extra_dice))


def _points_for_certainty(state: ChainState, target: int) -> int:
    """Return the points needed to reach the target if every die rolls its worst."""
    size, value, spent = state.size, min(state.values), 0
    short = target - _lowest_sum(state.extra_dice) - value
    if state.is_plain:
        return min(size - value, max(0, short, 2 - value))
    while (gap := _points_to_blow_up(state, size, value)) is not None and gap < short:
        size, value, spent, short = next_die_size(size), 1, spent + gap, short - gap - 1
    return spent + max(0, short)


def _plain_d20_chance(state: ChainState, target: int, extras: Sequence[int]) -> Fraction:
    """Return a plain d20's chance. `extras` has the weight of each extra dice sum, lowest first."""
    ways = 0
    for value, count in state.values.items():
        boosted = value + state.points
        if boosted > 1:
            ways += count * sum(extras[0 if boosted >= state.size else max(0, target - boosted) :])
    return Fraction(ways, sum(state.values.values()) * sum(extras))


def _points_to_blow_up(state: ChainState, size: int, value: int) -> int | None:
    return state.rules.points_to_blow_up(size, value) if state.may_blow_up else None


def _count_ways_to_reach(state: ChainState, totals: range) -> tuple[list[int], int]:
    """Count the ways to reach each of these descending totals, and the number of all outcomes."""
    later = _later_dice(state, totals[0])
    all_ways, points = prod(later), state.points
    # Every chain reaches the totals below 1.
    uncertain = range(totals[0], max(0, totals[-1] - 1), -1)
    found = [0] * len(uncertain)
    for value, count in state.values.items():
        gap = _points_to_blow_up(state, state.size, value)
        if gap is None or gap > points:
            ways = [all_ways if value + points >= total else 0 for total in uncertain]
        else:
            rest = range(uncertain.start - value - gap, uncertain.stop - value - gap, -1)
            ways = _count_ways_with_dice(later, points - gap, rest)
        found = [before + count * more for before, more in zip(found, ways, strict=True)]
    all_ways *= sum(state.values.values())
    return found + [all_ways] * (len(totals) - len(found)), all_ways


def _later_dice(state: ChainState, total: int) -> tuple[int, ...]:
    """The dice after the current one, as far as the one that this total is reached on."""
    dice = [next_die_size(state.size)]
    reached = state.size + dice[0]
    while reached < total and _points_to_blow_up(state, dice[-1], 1) is not None:
        dice.append(next_die_size(dice[-1]))
        reached += dice[-1]
    return tuple(dice)


def _count_ways_with_dice(dice: tuple[int, ...], points: int, totals: range) -> list[int]:
    """Count the ways in which a chain of these dice reaches each of these descending totals."""
    found: list[int] = []
    blown, unthrown = sum(dice), 1
    for place in reversed(range(len(dice))):
        size = dice[place]
        blown -= size
        if shorts := range(totals.start - len(found) - blown, max(0, totals.stop - blown), -1):
            within = _count_ways_to_blow_up(dice[:place])
            within += within[-1:] * (points + 1 - len(within))
            for short in shorts:
                # Each face that is too low leaves fewer points for the dice before it.
                too_low, spare = min(size, short - 1), points - short + 1
                boosted = sum(within[max(0, spare) : max(0, spare + too_low)])
                found.append((boosted + (size - too_low) * within[points]) * unthrown)
        unthrown *= size
    return found + [unthrown] * (len(totals) - len(found))


@lru_cache(maxsize=512)
def _count_ways_to_blow_up(dice: tuple[int, ...]) -> tuple[int, ...]:
    """In how many ways 0, 1, 2… points are enough to blow up all of these dice."""
    if not dice:
        return (1,)
    before, size = _count_ways_to_blow_up(dice[:-1]), dice[-1]
    before += before[-1:] * (size - 1)
    return _convolve_with_die(before, size)[: len(before)]


def _sum_weights(dice: Sequence[int]) -> Sequence[int]:
    """The weight of each sum, from the lowest up."""
    weights: Sequence[int] = (1,)
    for size in dice:
        weights = _convolve_with_die(weights, abs(size))
    return weights


def _convolve_with_die(weights: Sequence[int], size: int) -> tuple[int, ...]:
    """Convolve the weights with one die, using the differences of a running sum."""
    running = [*accumulate([*weights, *[0] * (size - 1)])]
    return tuple(map(sub, running, [0] * size + running))


def _lowest_sum(dice: Sequence[int]) -> int:
    return sum(min(size, 1) for size in dice)
