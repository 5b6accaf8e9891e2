"""Exact odds, against a published table, against icepool and against the resolver itself."""

import random
from collections import Counter
from fractions import Fraction

import icepool
import pytest

from nsbu_cli.dice.face_sources import ListedFaces, OutOfFaces, RandomFaces
from nsbu_cli.rules.checks.boost_prices import payer_for
from nsbu_cli.rules.checks.resolver import roll_check
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.checks.spending_tokens import spend
from nsbu_cli.rules.effects.invoking import invoke_on_roll
from nsbu_cli.rules.games.definitions import GAMES
from nsbu_cli.rules.games.ruleset import DIE_SIZES
from nsbu_cli.rules.odds.before_rolling import build_odds_table
from nsbu_cli.rules.odds.rescue_offers import rescue_offers
from nsbu_cli.rules.odds.useful_spends import spend_options
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import make_sheet
from nsbu_cli.views.phrases import format_percent
from tests.support.driver import has

# From github.com/ElectrifyPro/never-stop-blowing-up-probabilities: percent for d4, d8, d12, d20.
PUBLISHED = {
    (0, 10): [4.166667, 11.25, 25, 55],
    (0, 20): [0.46875, 1.145833, 5.416667, 5],
    (2, 10): [25, 36.25, 41.666667, 65],
    (5, 20): [26.145833, 25.625, 38.75, 30],
}


@pytest.mark.parametrize(("tokens", "dc"), PUBLISHED)
def test_the_published_table(nsbu, tokens, dc):
    rows = nsbu.json(f"odds --die all --rules classic --dc {dc} --tokens {tokens}")["rows"]
    ours = {row["die"]: float(Fraction(row["chance_with_tokens"]) * 100) for row in rows}
    assert [ours[die] for die in ("d4", "d8", "d12", "d20")] == pytest.approx(
        PUBLISHED[tokens, dc], abs=1e-6
    )


def icepool_chain(size, repeats, first=None, depth=9):
    die = icepool.d(size) if first is None else first
    if depth == 0 or (size == 20 and not repeats):
        return die
    following = icepool_chain(
        DIE_SIZES[min(DIE_SIZES.index(size) + 1, 5)], repeats, depth=depth - 1
    )
    return die.map(lambda value: following + value if value >= size else value)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("edge", [None, "advantage", "disadvantage"])
def test_without_tokens_odds_equal_icepools(game, edge):
    check, mastery = ("dex", 0) if game == "5e" else ("wits", 2 * (game == "flux"))
    sheet = make_sheet(
        {"name": "A", "rules": game, "bonuses": {check: 2}, "mastery": {check: mastery}}
    )
    declared = Declaration(check, modifier=-1, extra_dice=(4, -6), edge=edge)
    for size, rows in zip(
        DIE_SIZES, build_odds_table(sheet, declared, DIE_SIZES, range(-8, 60)), strict=True
    ):
        die = icepool.d(size)
        first = {None: die, "advantage": die.highest(2), "disadvantage": die.lowest(2)}[edge]
        total = icepool_chain(size, game != "flux", first + mastery) + 1 + icepool.d4 - icepool.d6
        comparison = ">" if game == "flux" else ">="
        assert [row.chance for row in rows] == [
            total.probability(comparison, row.dc) for row in rows
        ]


def expected_best(step, faces=()):
    """The chance to pass over every face that a step may throw. Three 20s pass any DC here."""
    try:
        return best_chance(step(ListedFaces(faces)))
    except OutOfFaces as shortage:
        if faces.count(20) > 2:
            return Fraction(1)
        size = shortage.size
        return sum(expected_best(step, (*faces, face)) for face in range(1, size + 1)) / size


def best_chance(outcome):
    """Try every spend through the real resolver, assuming nothing about which is best."""
    if outcome.verdict.passed:
        return Fraction(1)
    purse = payer_for(outcome)
    spends = range(purse.cost(1), purse.spendable + 1, max(1, purse.cost(1)))
    return max((after_spending(outcome.sheet, tokens) for tokens in spends), default=Fraction(0))


def after_spending(sheet, tokens):
    return expected_best(lambda faces: spend(sheet, tokens, faces))


@pytest.mark.parametrize(
    ("values", "declared"),
    [
        ({"tokens": 5}, Declaration("dex", dc=12)),
        ({"tokens": 4, "dice": {"dex": 12}, "bonuses": {"dex": -2}}, Declaration("dex", dc=24)),
        ({"tokens": 2, "dice": {"dex": 20}}, Declaration("dex", dc=30)),
        ({"tokens": 2, "dice": {"dex": 10}}, Declaration("dex", dc=13, extra_dice=(-2,))),
        (
            {"rules": "flux", "tokens": 2, "stress": 2, "mastery": {"tough": 1}},
            Declaration("tough", difficulty=6),
        ),
        (
            {"rules": "flux", "tokens": 4, "injury": "severe", "dice": {"tough": 12}},
            Declaration("tough", dc=31),
        ),
        ({"rules": "flux", "tokens": 3, "dice": {"hot": 20}}, Declaration("hot", dc=21)),
        ({"rules": "classic", "tokens": 2}, Declaration("wits", dc=7, edge="disadvantage")),
        (
            {"rules": "classic", "tokens": 4, "injury": "severe", "dice": {"tough": 8}},
            Declaration("tough", dc=15),
        ),
        ({"rules": "classic", "tokens": 3}, Declaration("wits", dc=5, take_half=True)),
        ({"rules": "classic", "tokens": 3}, Declaration("wits", dc=6, take_half=True)),
    ],
)
def test_with_tokens_odds_equal_a_search_through_the_resolver(values, declared):
    sheet = make_sheet({"name": "A"} | values)
    dcs = None if declared.dc is None else [declared.dc]
    [[row]] = build_odds_table(sheet, declared, [sheet.size_of(declared.check)], dcs)
    assert row.chance_with_tokens == expected_best(lambda faces: roll_check(sheet, declared, faces))


def with_effect(does, **values):
    effect = {"name": "X", "does": does, "when": "invoked", "price": 1}
    return make_sheet({"format": 2, "name": "A", "rules": "classic", "effects": [effect]} | values)


LATE = ["dc -2", "bonus 1d4", "advantage", "half-price", "bonus 1, tokens 2"]


@pytest.mark.parametrize("does", [*LATE, "disadvantage", "die tough", "bonus -1d2, dc +1"])
def test_odds_with_effects_equal_the_search(does):
    sheet = with_effect(does, tokens=3, dice={"tough": 6})
    declared = Declaration("wits", dc=8, effects=("x",))
    [[row]] = build_odds_table(sheet, declared, [set_up_check(sheet, declared).size], [8])
    assert row.chance_with_tokens == expected_best(lambda faces: roll_check(sheet, declared, faces))


@pytest.mark.parametrize("does", [*LATE, "reroll", "reroll, advantage"])
def test_an_offers_chance_equals_the_search(does):
    failed = roll_check(with_effect(does, tokens=3), Declaration("wits", dc=8), ListedFaces([2]))
    [offer], [effect] = rescue_offers(failed, []), failed.sheet.effects
    assert offer.chance == expected_best(lambda f: invoke_on_roll(failed.sheet, effect, f, f))


@pytest.mark.parametrize("game", ["flux", "classic"])
@pytest.mark.parametrize("dc", [6, 9, 14])
def test_an_options_chance_equals_the_search(game, dc):
    sheet = make_sheet({"name": "A", "rules": game, "dice": {"tough": 6}, "tokens": 3})
    outcome = roll_check(sheet, Declaration("tough", dc=dc), ListedFaces([4]))
    offered = spend_options(outcome)
    assert offered
    assert [option.chance for option in offered] == [
        after_spending(outcome.sheet, o.tokens) for o in offered
    ]


def test_odds_for_a_given_die_return_json_and_read_no_sheet(nsbu):
    (nsbu.folder / "vic.json").write_text("{")
    assert nsbu.json("odds --die d4 --dc 15 --tokens 4") == {
        "rows": [{"die": "d4", "dc": 15, "chance": "1/48", "chance_with_tokens": "7/48"}]
    }


def test_a_smaller_die_can_be_better(nsbu):
    chances = [row["chance"] for row in nsbu.json("odds --die all --dc 6")["rows"]]
    assert chances[:2] == ["5/24", "1/6"]


def test_options_override_the_sheet(nsbu):
    nsbu.seat("Vic", dice={"dex": 20}, bonuses={"stealth": 5}, tokens=4)
    has(nsbu.json("odds stealth 20")["rows"][0], chance="3/10", chance_with_tokens="2/5")
    has(nsbu.json("odds stealth --dc 8 --die d4 --tokens 0")["rows"][0], chance_with_tokens="1/2")
    has(nsbu.json("odds stealth --dc 20 --rules classic")["rows"][0], chance_with_tokens="1/2")
    has(nsbu.json("odds fight --rules flux")["rows"][1], difficulty="normal", dc=2, chance="1/2")
    has(nsbu.json("odds dex 20 --all")["rows"][0], character="Vic", chance="1/20")


@pytest.mark.parametrize("dc", ["1..101", "5..201", "30..5", "1..", "x", "1..99999999999999"])
def test_bad_ranges(nsbu, dc):
    assert "DC" in nsbu.refused(f"odds --die d4 --dc {dc}")


@pytest.mark.parametrize("bonus", [-100, 0, 100])
@pytest.mark.parametrize("tokens", [0, 1000])
def test_a_chart_is_never_empty_or_endless(nsbu, bonus, tokens):
    assert 1 <= len(nsbu.json(f"odds --die d6 --bonus {bonus} --tokens {tokens}")["rows"]) <= 37


def test_only_a_certain_result_is_shown_as_certain():
    tiny = Fraction(1, 10**9)
    chances = [Fraction(0), tiny, Fraction(9, 80), Fraction(13, 20), 1 - tiny, Fraction(1)]
    assert [format_percent(chance) for chance in chances] == [
        "0%",
        "<0.1%",
        "11.3%",
        "65%",
        ">99.9%",
        "100%",
    ]


def test_odds_for_all_at_a_table_of_broken_sheets(nsbu):
    nsbu.seat("Vic", tokens="many")
    assert nsbu.refused("odds dex --all") == nsbu.refused("roll dex --all")


def within_chance(count, trials, chance):
    return abs(count - trials * chance) <= 4 * (trials * chance * (1 - chance)) ** 0.5


@pytest.mark.parametrize("size", DIE_SIZES)
def test_faces_are_fair(size):
    source, trials = RandomFaces(seed=size), 3000 * size
    counts = Counter(source.throw(size) for _ in range(trials))
    assert set(counts) == set(range(1, size + 1))
    assert all(within_chance(count, trials, 1 / size) for count in counts.values())


def test_rolls_blow_up_and_pass_as_often_as_the_odds_say():
    sheet, source, trials = make_sheet({"name": "A"}), RandomFaces(seed=1), 4000
    rolls = [roll_check(sheet, Declaration("dex"), source).roll for _ in range(trials)]
    for dice, chance in ((2, 1 / 4), (3, 1 / 24), (4, 1 / 192)):
        assert within_chance(sum(len(roll.chain) >= dice for roll in rolls), trials, chance)
    for row in build_odds_table(sheet, Declaration("dex"), [4], range(1, 16))[0]:
        assert within_chance(sum(roll.total >= row.dc for roll in rolls), trials, row.chance)


def test_the_default_dice_are_the_operating_systems():
    assert isinstance(RandomFaces().generator, random.SystemRandom)
