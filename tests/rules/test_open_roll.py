"""Spending on, judging and amending the last roll, and what closes it."""

import pytest

from tests.support.driver import has


@pytest.fixture
def failed(nsbu):
    nsbu.seat("Vic", dice={"dex": "d12"}, bonuses={"stealth": 2}, tokens=20)
    nsbu.json("roll dex --dc 8 --faces 5")
    return nsbu


def test_options_are_cheapest_first_and_a_listing_spends_nothing(failed):
    before = failed.files()
    assert failed.json("spend-tokens")["options"] == [
        {"goal": "pass", "tokens": 6, "chance": "1"},
        {"goal": "blow-up", "tokens": 14, "chance": "1"},
    ]
    assert "nsbu spend-tokens 6" in failed.text("spend-tokens")
    assert failed.files() == before


def test_a_goal_costs_just_what_it_needs(failed):
    has(failed.json("spend-tokens pass"), spent=6, total=8, passed=True, tokens=14)
    assert "already passes" in failed.refused("spend-tokens pass")
    has(failed.json("spend-tokens blow up --faces 2"), spent=8, total=14, die="d20", tokens=6)


def test_a_pass_beyond_the_die_points_to_the_blow_up(failed):
    failed.json("verdict 14")
    assert "nsbu spend-tokens blow-up" in failed.refused("spend-tokens pass")
    failed.json("verdict 13")
    has(failed.json("spend-tokens pass --faces 1"), spent=14, passed=True)


@pytest.mark.parametrize(
    ("amount", "cause"), [("1", "buy nothing"), ("0", "buy nothing"), ("21", "award 1")]
)
def test_a_refused_spend_changes_nothing(failed, amount, cause):
    assert cause in failed.refused(f"spend-tokens {amount}")


def test_the_output_says_that_spare_tokens_stay(failed):
    assert "Kept the other 1" in failed.text("spend-tokens 3")
    assert "Kept the other 4" in failed.text("spend-tokens 16 --faces 1")


def test_a_repeating_d20_can_be_bought_into_blowing_up(nsbu):
    nsbu.seat("Vic", dice={"dex": "d20"}, tokens=2)
    nsbu.json("roll dex --faces 19")
    has(nsbu.json("spend-tokens 2 --faces 3"), total=23, die="d20")


def test_verdicts_replace_each_other(failed):
    has(failed.json("verdict pass"), dc=None, passed=True, tokens=20)
    has(failed.json("verdict fail"), dc=None, passed=False, tokens=21)
    has(failed.json("verdict fail"), tokens=21)
    assert "ruling still applies" in failed.text("spend-tokens 2")
    has(failed.json("verdict -5"), dc=-5, passed=True, tokens=18)
    assert "pass, fail or a DC" in failed.refused("verdict maybe", 2)


def test_amending_keeps_the_faces(failed):
    has(failed.json("amend --check stealth"), check="stealth", total=7, passed=False)
    has(failed.json("amend --bonus 1"), total=8, passed=True, tokens=20)
    has(failed.json("amend --bonus -2"), total=6, tokens=21)
    assert "nsbu undo" in failed.refused("amend --check arcana")
    assert "--bonus" in failed.refused("amend", 2)


@pytest.mark.parametrize(
    "line", ["edit --tokens 9", "edit --die str=d6", "end-scene", "end-session"]
)
def test_a_change_closes_the_roll(failed, line):
    failed.json(line)
    assert "no roll that can still be changed" in failed.refused("verdict pass")


def test_an_award_or_a_rename_leaves_the_roll_open(failed):
    failed.json("award 3")
    failed.json("edit --name Victor")
    has(failed.json("verdict pass"), character="Victor", tokens=23)


def test_a_hand_edit_closes_the_roll_for_good(failed):
    failed.hand_edit("vic.json", tokens=20)
    assert "The sheet has changed since the last roll" in failed.refused("spend-tokens 2")
    failed.json("award 1")
    assert "no roll that can still be changed" in failed.refused("spend-tokens 2")


def test_reformatting_the_sheet_leaves_the_roll_open(failed):
    failed.hand_edit("vic.json", dice={"Dexterity": 12}, notes="owes Sam lunch")
    has(failed.json("spend-tokens 2"), total=6)


@pytest.mark.parametrize("damage", ["x", {"check": "dex"}, {"check": "nope", "chain": [[7, 7]]}])
def test_a_damaged_open_roll_only_closes(failed, damage):
    failed.hand_edit("vic.json", open_roll=damage)
    assert "no roll that can still be changed" in failed.refused("spend-tokens 2")
    has(failed.json("roll dex --faces 1"), tokens=21)


def test_spends_go_to_whoever_rolled_last(vic, monkeypatch):
    vic.seat("Jen", tokens=4)
    vic.json("use vic")
    vic.json("roll dex --faces 1")
    assert "nsbu spend-tokens 2 -c jen" in vic.text("roll dex --dc 2 --faces 1 -c jen")
    has(vic.json("spend-tokens 2"), character="Jen")
    monkeypatch.setenv("NSBU_CHARACTER", "vic")
    has(vic.json("spend-tokens 2"), character="Vic")


def test_only_what_was_credited_is_withdrawn(nsbu):
    nsbu.seat("Vic", tokens=1000)
    has(nsbu.json("roll dex --dc 9 --faces 1"), tokens=1000, spendable=1000)
    has(nsbu.json("verdict pass"), tokens=1000)
    assert "1,000" in nsbu.refused("award 1")
    assert "from 1 to" in nsbu.refused("award -1")
