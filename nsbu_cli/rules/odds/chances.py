"""Exact chances, with the best use of tokens.

Blowing up never lowers a total, so the best use of tokens is to blow up every die that they
can, and to put the rest on the last. That plan is the same at every DC, so one pass along the
chain gives the chances for all DCs at once. Weights are integers until the last step.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, product
from typing import NamedTuple

from nsbu_cli.rules.checks.resolver import kept_and_dropped
from nsbu_cli.rules.games.ladder import next_size
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.effect_terms import Edge
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal

Weights = Mapping[int, int]  # A value, and in how many ways it comes up.


class Prospect(NamedTuple):
    """A chain from its current die onward."""

    rules: Ruleset
    size: int
    values: Weights  # What the current die may be worth.
    points: int = 0  # The boost that the tokens can buy.
    may_blow_up: bool = True
    extra_dice: tuple[int, ...] = ()


@lru_cache(maxsize=128)
def first_values(size: int, edge: Edge | None, mastery: int) -> Weights:
    """What the first die of a chain can be worth, and in how many ways."""
    faces = range(1, size + 1)
    kept = [kept_and_dropped(edge, *pair)[0] for pair in product(faces, faces)] if edge else faces
    return Counter(face + mastery for face in kept)


def chances(prospect: Prospect, targets: Sequence[int]) -> list[Fraction]:
    """For each target, the chance that the chain and the extra dice add up to at least that."""
    extras = _sum_of(prospect.extra_dice)
    ceiling = max(1, max(targets) - min(extras))
    if ceiling > limits.ODDS_TOTAL:
        raise Refusal(
            f"Odds are worked out for totals up to {limits.ODDS_TOTAL:,}.", Code.TOO_LARGE
        )
    totals = _best_totals(prospect, ceiling)
    at_least = list(accumulate(reversed(totals)))[::-1]
    ways = at_least[0] * sum(extras.values())
    return [
        Fraction(
            sum(weight * at_least[max(0, target - extra)] for extra, weight in extras.items()), ways
        )
        for target in targets
    ]


def _best_totals(prospect: Prospect, ceiling: int) -> list[int]:
    """The weight of each best total. All totals past the ceiling count as the ceiling."""
    totals = [0] * (ceiling + 1)
    size, values = prospect.size, prospect.values
    rolling = Counter({(0, prospect.points): 1})  # Chains still going: total, points left.
    while rolling:
        ways = sum(values.values())
        totals = [weight * ways for weight in totals]
        blown: Counter[tuple[int, int]] = Counter()
        for value, count in values.items():
            gap = prospect.rules.points_to_blow_up(size, value) if prospect.may_blow_up else None
            for (total, points), weight in rolling.items():
                best = total + value + points
                if gap is None or gap > points or best >= ceiling:
                    totals[min(best, ceiling)] += weight * count
                else:
                    blown[total + value + gap, points - gap] += weight * count
        size = next_size(size)
        rolling, values = blown, first_values(size, None, 0)
    return totals


def _sum_of(dice: Sequence[int]) -> Weights:
    sums = Counter({0: 1})
    for size in dice:
        faces = range(1, size + 1) if size > 0 else range(size, 0)
        earlier, sums = sums, Counter()
        for (total, weight), face in product(earlier.items(), faces):
            sums[total + face] += weight
    return sums
