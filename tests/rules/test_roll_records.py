"""The details that a roll's result reports besides its total."""

import pytest

from nsbu_cli import Referee
from nsbu_cli.common import limits
from tests.support.driver import has


@pytest.fixture
def referee(nsbu):
    nsbu.seat("Ann", rules="classic", tokens=2)
    nsbu.do("use ann")
    return Referee(nsbu.folder)


@pytest.mark.parametrize(
    ("rules", "injury", "dc", "harm", "adrenaline"),
    [
        ("flux", None, 2, "stress", 0),
        ("flux", None, 9, "injury", 0),
        ("classic", "severe", 9, "injury", 10),
        ("classic", "adrenalized", 1, None, 0),
    ],
)
def test_a_roll_reports_only_the_harm_that_it_did(nsbu, rules, injury, dc, harm, adrenaline):
    nsbu.seat("Ann", rules=rules, injury=injury)
    record = Referee(nsbu.folder).roll("tough", dc=dc, faces=[1]).record
    assert (record.harm, record.adrenaline) == (harm, adrenaline)


def test_only_a_spend_that_takes_back_an_injury_says_so(referee, nsbu):
    assert "avoided" not in nsbu.text("roll tough --dc 6 --faces 1")
    assert "The injury is avoided." in nsbu.text("spend-tokens 1")
    assert "avoided" not in nsbu.text("spend-tokens 1")


def test_a_roll_reports_how_it_was_made(referee):
    half = referee.roll("tough", dc=9, take_half=True, harmless=True).record
    assert (half.took_half, half.harmless, half.rerolled, half.injury) == (True, True, False, None)
    referee.gain("Lucky")
    assert referee.roll("hot", dc=9, faces=[1]).record.real_dice
    assert referee.invoke("lucky", faces=[2]).record.rerolled


def test_only_the_defender_in_a_contest_counts_stress(nsbu):
    nsbu.seat("Ann", rules="flux", stress=2)
    nsbu.seat("Bo", rules="flux", stress=3)
    roll = Referee(nsbu.folder).roll("fight vs ann tough", character="bo").record
    assert (roll.stress_counted, roll.against.stress_counted) == (0, 2)


def test_mastery_decides_which_die_of_an_advantage_is_higher(nsbu):
    roll = nsbu.do("new-character Nyx --rules flux --mastery hot=1; roll hot --adv --faces 1,2")
    has(roll, total=3, mastery=1, dropped_face=1)


def test_a_subtracted_die_counts_as_a_negative_whole_number(vic):
    roll = vic.json("roll dex --bonus -1d4 --seed 1")
    [die] = roll["extra_dice"]
    assert (type(die["value"]), die["value"] < 0) == (int, True)
    assert roll["total"] == sum(link["value"] for link in roll["chain"]) + die["value"]


def test_a_villain_earns_no_token_by_failing(vic):
    has(vic.do("villain Krull; roll dex --dc 9 --faces 1 -c krull"), tokens=0)


@pytest.mark.parametrize("earning", ["award 1", "roll dex --dc 9 --faces 1"])
def test_tokens_reach_the_limit_and_never_pass_it(nsbu, earning):
    nsbu.seat("Vic", tokens=limits.TOKENS.high - 1)
    has(nsbu.json(earning), tokens=limits.TOKENS.high)
    assert "nobody can hold more" in nsbu.refused("award 1")
    has(nsbu.json("roll dex --dc 9 --faces 1"), tokens=limits.TOKENS.high)


def test_a_passive_check_counts_a_flat_bonus_and_no_effect_that_gets_used_up(vic):
    vic.do("gain Charm --does 'bonus 1' --uses 1 --when always")
    vic.do("gain Bribe --does 'bonus 4' --price 1 --when always")
    assert " 12" in vic.text("passive perception +2")
    assert " 10" in vic.text("passive perception adv dis")


def test_advantage_and_disadvantage_cancel_an_effects_advantage_too(vic):
    roll = vic.do("gain Helped; roll athletics --adv --dis --faces 2")
    assert (roll["total"], roll.get("edge")) == (2, None)


def test_a_fatal_injury_makes_a_stabilized_hero_dying_and_no_longer_out(nsbu):
    nsbu.do("new-character Nyx --rules flux; injure --level fatal --yes")
    has(nsbu.json("stabilize --consequence limp"), out=True)
    has(nsbu.json("injure --yes"), injury="fatal", out=False)


@pytest.mark.parametrize(("face", "hits"), [(1, False), (2, True)])
def test_only_a_natural_one_misses_whatever_the_bonus(vic, face, hits):
    has(vic.do(f"edit --attack axe=+9,7; roll axe --dc 5 --faces {face}"), passed=hits)


def test_an_attacker_who_loses_a_contest_of_tough_is_not_harmed(nsbu):
    nsbu.do("new-character Bo --rules flux; new-character Ann --rules flux")
    roll = nsbu.json("roll tough vs bo tough --faces 1 --their-faces 4,6,7")
    has(roll, passed=False, stress=0, injury=None)


def test_an_injury_from_a_roll_arms_an_effect_for_the_next_one(referee, nsbu):
    nsbu.do("gain 'Injury Advantage'; roll tough --dc 9 --faces 1")
    has(nsbu.json("roll hot --faces 1,3"), edge="advantage", total=3)


def test_a_reroll_armed_by_a_blow_up_can_be_invoked_on_the_next_roll(referee, nsbu):
    nsbu.do("gain Streak --does reroll --when after-blow-up; roll hot --faces 4,1")
    has(nsbu.do("roll wits --dc 3 --faces 1; invoke streak --faces 3"), total=3)


def test_a_roll_names_its_effects_and_their_dice(vic):
    roll = vic.do("gain Cloak --does 'bonus 1d4'; roll dex --seed 1")
    assert [(die["effect"], die["die"]) for die in roll["effect_dice"]] == [("Cloak", "d4")]
    assert ["d4" in words for words in roll["effect_words"]] == [True]
    assert "real_dice" not in roll


def test_a_villains_roll_says_so(vic):
    has(vic.do("villain Krull; roll dex -c krull"), villain=True)


def test_a_secret_failure_reports_the_token_that_waits_for_its_reveal(referee):
    record = referee.roll("hot", dc=9, faces=[1], secret=True).record
    assert (record.withheld, record.tokens) == (1, 2)


def test_a_failure_by_choice_has_no_mastery_and_nothing_to_spend(nsbu):
    nsbu.seat("Nyx", rules="flux", tokens=4)
    roll = nsbu.json("fail hot")
    assert (roll["total"], roll["spendable"], roll.get("mastery", 0)) == (None, 0, 0)


def test_an_effects_dice_are_not_rolled_for_an_automatic_failure(vic):
    roll = vic.do("gain Cloak --does 'bonus 1d4'; gain Paralyzed; roll dex-save --dc 9")
    assert (roll["passed"], roll.get("effect_dice", [])) == (False, [])


def test_a_passive_check_reports_its_check_and_advantage_state(vic):
    [passive] = vic.json("passive perception adv")["passives"]
    has(passive, check="perception", edge="advantage")


def test_stress_counts_for_one_side_when_both_roll_the_defense(nsbu):
    nsbu.seat("Ann", rules="flux", stress=2)
    nsbu.seat("Bo", rules="flux", stress=3)
    roll = Referee(nsbu.folder).roll("tough vs ann tough", character="bo").record
    assert (roll.stress_counted, roll.against.stress_counted) == (0, 2)


def test_a_range_of_dcs_may_reach_its_limit(vic):
    vic.text(f"odds dex --dc 1..{limits.DCS_IN_RANGE}")
    assert "at most" in vic.refused(f"odds dex --dc 1..{limits.DCS_IN_RANGE + 1}")
