"""How one side of a contest affects the other: secrecy and late spends."""

import pytest

from tests.support.driver import has


@pytest.fixture
def rivals(nsbu):
    for name in ("Ann", "Bob", "Cy"):
        nsbu.seat(name, tokens=8, dice={"str": "d12", "dex": "d12"})
    return nsbu


@pytest.mark.parametrize(
    "contest", ["athletics secret vs bob acrobatics", "athletics vs bob acrobatics secret"]
)
def test_either_side_can_make_a_contest_secret(rivals, contest):
    rivals.text("roll stealth --faces 2 -c cy")
    rivals.text(f"roll {contest} --faces 5 --their-faces 3 -c ann")
    checks = ("Stealth", "Athletics", "Acrobatics")
    for_the_gm, for_players = rivals.text("log"), rivals.text("log --markdown")
    assert [check for check in checks if check in for_the_gm] == list(checks)
    assert [check for check in checks if check in for_players] == ["Stealth"]


def test_a_spend_on_an_old_contest_leaves_the_rivals_new_one_alone(rivals):
    rivals.text("roll str vs bob str --faces 3 --their-faces 5 -c ann")
    rivals.text("roll dex vs cy dex --faces 11 --their-faces 2 -c bob")
    sheet, roll = rivals.json("show -c bob"), rivals.json("spend-tokens -c bob")

    spent = rivals.json("spend-tokens 6 -c ann")
    has(spent, total=6, passed=True)
    has(spent["against"], character="Bob", check="str", total=5)
    assert (rivals.json("show -c bob"), rivals.json("spend-tokens -c bob")) == (sheet, roll)
