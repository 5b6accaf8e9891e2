"""Suggested spends have exact odds on long blow-up chains, and the search for them is bounded."""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.common import limits
from nsbu_cli.dice.face_sources import ListedFaces
from nsbu_cli.rules.checks.resolver import roll_check
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.games.ruleset import DIE_SIZES, next_die_size
from nsbu_cli.rules.odds import probabilities as counting
from nsbu_cli.rules.odds.probabilities import (
    ChainState,
    best_chance,
    chances_of_reaching,
    first_die_weights,
)
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import make_sheet


def face_by_face(prospect, target):
    """Compute the chance by brute force: try each face, and blow up if the points allow."""

    def onward(size, value, points, short):
        if value + points >= short:
            return 1
        gap = prospect.rules.points_to_blow_up(size, value) if prospect.may_blow_up else None
        if gap is None or gap > points:
            return 0
        return thrown(next_die_size(size), points - gap, short - value - gap)

    @cache
    def thrown(size, points, short):
        return Fraction(sum(onward(size, face + 1, points, short) for face in range(size)), size)

    faces = [range(1, size + 1) if size > 0 else range(size, 0) for size in prospect.extra_dice]
    found = [
        onward(prospect.size, value, prospect.points, target - sum(extras))
        for extras in product(*faces)
        for value, count in prospect.values.items()
        for _ in range(count)
    ]
    return Fraction(sum(found), len(found))


@st.composite
def prospects(draw):
    size = draw(st.sampled_from(DIE_SIZES))
    edge = draw(st.sampled_from([None, "advantage", "disadvantage"]))
    return ChainState(
        GAMES[draw(st.sampled_from(["classic", "flux"]))],
        size,
        first_die_weights(size, edge, draw(st.sampled_from([0, 2, 25]))),
        draw(st.integers(0, 60)),
        draw(st.sampled_from([True, True, False])),
        tuple(draw(st.lists(st.sampled_from([2, 6, -4]), max_size=2))),
    )


@settings(max_examples=200)
@given(prospects(), st.integers(-10, 120))
def test_a_chance_is_exact_and_names_the_fewest_points_for_it(prospect, target):
    chance, points = best_chance(prospect, target)
    assert (
        chance
        == face_by_face(prospect, target)
        == chances_of_reaching(prospect, [0, target, 130])[1]
    )
    assert chance == face_by_face(prospect._replace(points=points), target)
    assert points == 0 or face_by_face(prospect._replace(points=points - 1), target) < chance


def long_shots(count=limits.EFFECTS, sign=""):
    return [
        {
            "name": f"Trick {n}",
            "does": [f"bonus {sign}10d{100 - n % 50}", "reroll", *["earn 1"] * 18],
        }
        for n in range(count)
    ]


def failure(tokens, effects, dc=200):
    values = {"rules": "classic", "dice": {"wits": 20}, "tokens": tokens, "effects": effects}
    sheet = make_sheet({"format": 2, "name": "A"} | values)
    return roll_check(sheet, Declaration("wits", dc=dc), ListedFaces([1]))


@pytest.fixture
def weighed(monkeypatch):
    """Count the totals that each pass along a chain evaluates."""
    counts, real = [], counting._count_ways_with_dice

    def counted(dice, points, totals):
        counts.append(len(totals))
        return real(dice, points, totals)

    monkeypatch.setattr(counting, "_count_ways_with_dice", counted)
    return counts


def test_a_certain_pass_needs_no_search(weighed):
    found = rescue_offers(failure(1000, long_shots()), [])
    # Eleven 1s leave 189, and each d20 that is paid to blow up brings one more.
    assert [(offer.chance, offer.more) for offer in found] == [(1, 180)] * limits.EFFECTS
    assert not weighed


@pytest.mark.parametrize(("tokens", "sign"), [(120, ""), (1000, "-")])
def test_the_work_is_bounded_and_what_is_offered_is_unchanged(weighed, tokens, sign):
    effects = long_shots(sign=sign)
    found = {offer.name: offer for offer in rescue_offers(failure(tokens, effects), [])}
    assert 0 < sum(weighed) <= limits.OFFER_STEPS
    assert 7 <= len(found) < limits.EFFECTS
    assert rescue_offers(failure(tokens, effects[6:7]), []) == [found["Trick 6"]]


def test_a_cheap_effect_is_offered_after_one_that_is_too_much_work():
    failed = failure(120, [*long_shots(1), {"name": "Again", "does": "reroll"}])
    assert [offer.name for offer in rescue_offers(failed, [], steps=3000)] == ["Again"]


def test_a_hundred_ordinary_effects_are_all_offered():
    effects = [{"name": f"Trick {n}", "does": "reroll, bonus 1d6"} for n in range(limits.EFFECTS)]
    assert len(rescue_offers(failure(3, effects, dc=25), [])) == limits.EFFECTS


def test_fifty_heroes_share_the_work_and_all_may_pay_for_each_other(nsbu, weighed):
    spent = {"name": "Spent", "does": "reroll", "uses": 1, "used": 1}
    effects = [spent, *({"name": f"Trick {n}", "does": "reroll"} for n in range(5))]
    for n in range(50):
        nsbu.seat(f"Hero {n}", format=2, rules="classic", tokens=40 + n, effects=effects)
    for roll in nsbu.json("roll wits 100 --all --seed 1")["rolls"]:
        kinds = [offer["kind"] for offer in roll["offers"]]
        assert kinds == ["effect"] * 2 + ["friend"] * 49
    assert set(weighed) == {1}
