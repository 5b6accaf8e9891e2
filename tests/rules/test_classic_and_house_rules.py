"""Rules specific to the classic game, and house rules."""

import pytest

from nsbu_cli.rules.games.definitions import FLUX, GAMES
from tests.support.driver import has


def test_taking_half_never_blows_up(nsbu):
    nsbu.seat("Kim", rules="classic", dice={"drive": 8}, tokens=9)
    has(nsbu.json("roll drive --take-half --dc 12"), total=4, passed=False)
    assert "cannot blow up" in nsbu.refused("spend-tokens blow-up")
    has(nsbu.json("spend-tokens pass"), total=12, die="d8", tokens=1)


def test_a_near_miss_does_no_harm(nsbu):
    nsbu.seat("Kim", rules="classic")
    has(nsbu.json("roll tough --dc 5 --faces 1"), stress=0, injury=None)
    has(nsbu.json("verdict 6"), injury="superficial")


def test_adrenaline_comes_with_each_step_up_and_goes_with_a_rescue(nsbu):
    nsbu.seat("Kim", rules="classic", injury="severe", tokens=2)
    has(nsbu.json("roll tough --dc 6 --faces 1"), tokens=13, spendable=2)
    has(nsbu.json("spend-tokens 2"), injury="severe", tokens=1)
    has(nsbu.json("injure"), injury="adrenalized", tokens=11)
    has(nsbu.json("roll tough --dc 2 --faces 1"), injury="fatal", tokens=12)
    has(nsbu.json("stabilize"), injury="adrenalized", tokens=12, out=True, consequences=[])


@pytest.mark.parametrize(
    ("roller", "payer", "price"), [(None, None, 2), ("severe", None, 2), (None, "severe", 4)]
)
def test_a_friend_pays_by_their_own_injury(nsbu, roller, payer, price):
    nsbu.seat("Kim", rules="classic", injury=roller)
    nsbu.seat("Pal", rules="classic", injury=payer, tokens=9)
    nsbu.json("roll wits --faces 1 -c pal")
    nsbu.json("roll drive --dc 2 --faces 1 -c kim")
    assert f"nsbu spend-tokens {price} --from pal -c kim" in nsbu.text("spend-tokens --from pal")
    has(nsbu.json("spend-tokens pass --from pal"), spent=price, paid_by="Pal", tokens=0)
    has(nsbu.json("show -c pal"), tokens=9 - price)
    assert "no roll to spend on" in nsbu.refused("spend-tokens 2 -c pal")
    assert "own roll" in nsbu.refused("spend-tokens 2 --from kim")


def test_helping_is_a_house_rule_in_5e(vic):
    vic.seat("Pal", tokens=3)
    vic.json("edit --house-rule tokens_per_failure=0 -c vic")
    vic.json("roll dex --faces 1 -c vic")
    assert "5e has no helping." in vic.refused("spend-tokens 3 --from pal")
    vic.json("edit --house-rule help_per_point=3 -c vic")
    vic.json("roll dex --faces 1 -c vic")
    has(vic.json("spend-tokens 3 --from pal"), total=2)


@pytest.mark.parametrize(
    ("rule", "lines", "expected"),
    [
        ("ties_pass=false", ["roll dex --dc 2 --faces 2"], {"passed": False}),
        ("tokens_per_point=1", ["roll dex --faces 1", "spend-tokens 3"], {"total": 4}),
        ("tokens_per_failure=3", ["roll dex --dc 9 --faces 1"], {"tokens": 7}),
        ("d20_repeats=false", ["roll dex --faces 20"], {"total": 20}),
        ("dice_reset=true", ["end-session", "roll dex --faces 1"], {"die": "d4", "tokens": 0}),
        ("tokens_expire=false", ["end-session", "roll dex --faces 1"], {"die": "d20", "tokens": 4}),
    ],
)
def test_house_rules(vic, rule, lines, expected):
    vic.json(f"edit --die dex=d20 --house-rule {rule}")
    assert rule in vic.text("show")
    has([vic.json(line) for line in lines][-1], **expected)


def test_a_house_rule_equal_to_the_games_is_not_shown(nsbu):
    nsbu.seat("Vic", house_rules={"ties_pass": True})
    assert "ties_pass" not in nsbu.text("show")


def test_the_reference_follows_house_rules(vic):
    vic.json("edit --house-rule tokens_per_point=7")
    assert "costs 7" in vic.text("rules")
    assert "costs 2" in vic.text("rules 5e")
    assert vic.json("rules flux")["difficulties"]["hard"] == 3


def test_the_resolver_reads_values_and_never_the_games_name(nsbu, monkeypatch):
    monkeypatch.setitem(GAMES, "classic", FLUX._replace(name="classic"))
    nsbu.seat("Kim", rules="classic", dice={"tough": 6}, injury="mild", tokens=1)
    has(nsbu.json("roll tough hard --faces 1"), dc=6, critical=True, injury="moderate")
    has(nsbu.json("spend-tokens 1"), injury="mild", stress=1)


@pytest.mark.parametrize(
    ("first", "second", "due"),
    [
        ({"sessions_played": 8}, {}, False),
        ({"sessions_played": 9}, {}, True),
        ({"dice": dict.fromkeys(["str", "dex", "con", "int"], 20)}, {}, False),
        ({"dice": dict.fromkeys(["str", "dex", "con", "int"], 20)}, {"rules": "flux"}, True),
    ],
)
def test_the_finale(nsbu, first, second, due):
    nsbu.seat("Vic", **first)
    nsbu.seat("Jen", **second)
    assert ("finale" in nsbu.text("end-session -c vic")) is due
