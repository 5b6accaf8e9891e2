"""What an amendment, a verdict or an invoked effect changes in a roll, and what it keeps."""

from itertools import permutations

import pytest

from nsbu_cli import Referee
from nsbu_cli.actions.framework.context import Actor
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.common import limits
from nsbu_cli.common.requests import request
from tests.support.driver import has


@pytest.fixture
def flux(nsbu):
    nsbu.seat("Nyx", rules="flux", tokens=6, dice={"hot": "d8", "tech": "d10"})
    return nsbu


@pytest.mark.parametrize("change", ["amend --dc 2", "verdict 2"])
def test_a_late_dc_replaces_a_difficulty(flux, change):
    has(flux.do(f"roll hot --difficulty hard --faces 3; {change}"), dc=2, passed=True)


def test_an_amendment_keeps_the_note_and_extra_dice_and_can_add_more(vic):
    vic.do("roll dex --dc 9 --bonus 1d4 --note climbing --seed 1")
    roll = vic.json("amend --bonus 1d6 --seed 1")
    assert (roll["note"], [die["die"] for die in roll["extra_dice"]]) == ("climbing", ["d4", "d6"])
    has(vic.json("amend --note jumping"), note="jumping")


@pytest.mark.parametrize(("second", "kept", "dropped"), [(3, 3, 2), (1, 2, 1)])
def test_late_advantage_keeps_the_higher_face(vic, second, kept, dropped):
    roll = vic.do(f"roll dex --dc 9 --faces 2; amend --adv --faces {second}")
    has(roll, total=kept, dropped_face=dropped, edge="advantage")


def test_late_advantage_can_blow_up(vic):
    has(vic.do("roll dex --dc 9 --faces 2; amend --adv --faces 4,5"), total=9, die="d6")


@pytest.mark.parametrize(
    "before",
    ["roll dex --dc 9 --faces 4,1", "gain Poisoned; roll dex --dc 9 --adv --faces 2"],
)
@pytest.mark.parametrize("line", ["amend --adv", "invoke edge"])
def test_advantage_is_too_late_after_a_blow_up_or_once_it_has_cancelled(vic, before, line):
    vic.do(f"gain Edge --does advantage --when invoked; {before}")
    assert "too late" in vic.refused(line)


def test_an_attack_cannot_be_amended_to_another_attack(vic):
    vic.do("edit --attack axe=+5,7 --attack bow=+1,2; roll axe --dc 10 --faces 9")
    assert "is rolled differently" in vic.refused("amend --check bow")


def test_a_check_cannot_be_amended_to_one_with_another_advantage_state(vic):
    vic.do("gain Limp --does disadvantage --on stealth; roll stealth --dc 9 --faces 2,3")
    assert "changes how the dice are thrown" in vic.refused("amend --check acrobatics")


def test_an_amended_check_gains_the_dice_of_its_own_effects(vic):
    vic.do("gain Cloak --does 'bonus 1d4' --on stealth; roll acrobatics --dc 9 --faces 2")
    roll = vic.json("amend --check stealth --seed 1")
    assert (roll["effects"], roll["total"] > 2) == (["Cloak"], True)


def test_a_retry_takes_the_bonus_of_its_new_die(vic):
    vic.do("edit --bonus dex=1 --bonus str=5; gain Again --does retry; roll dex --dc 9 --faces 1")
    has(vic.json("invoke again --using str --faces 2"), total=7, using="str")


def test_a_retry_takes_the_mastery_of_its_new_die(flux):
    flux.do("edit --mastery tech=2; gain Again --does retry; roll hot --dc 9 --faces 1")
    has(flux.json("invoke again --using tech --faces 3"), total=5)


def test_a_retry_with_advantage_rolls_both_dice_again(vic):
    vic.do("gain Again --does retry; roll dex --dc 9 --adv --faces 3,2")
    has(vic.json("invoke again --using str --faces 1,2"), total=2, dropped_face=1)


def test_a_reroll_after_a_blow_up_rolls_one_die(vic):
    vic.do("gain Heroic Inspiration; roll dex --dc 20 --adv --faces 4,2,1")
    roll = vic.json("invoke heroic --faces 5")
    assert (roll["total"], roll.get("edge")) == (5, None)


def test_a_reroll_drops_the_boost_from_the_die_that_stays(vic):
    vic.do("edit --die dex=d10; gain Heroic Inspiration; roll dex --dc 20 --dis --faces 5,2")
    has(vic.do("spend-tokens 2; invoke heroic --faces 9"), total=5)


@pytest.mark.parametrize(("dc", "is_critical"), [(2, True), (3, False), (11, False), (12, True)])
def test_a_margin_of_five_is_critical_in_flux(flux, dc, is_critical):
    has(flux.json(f"roll hot --dc {dc} --faces 7"), critical=is_critical)


@pytest.mark.parametrize(("spends", "total"), [([1], 3), ([1, 1], 5), ([3], 7)])
def test_each_token_buys_two_points_at_half_price(flux, spends, total):
    flux.do("gain Thrift --does half-price; roll tech --dc 20 --faces 1")
    rolls = [flux.json(f"spend-tokens {tokens}") for tokens in spends]
    has(rolls[-1], total=total, spendable=6 - sum(spends))


def test_half_price_rounds_up_once_for_the_whole_roll(flux):
    flux.do("gain Thrift --does half-price; roll tech --dc 1 --faces 1")
    has(flux.json("spend-tokens pass"), total=2, spent=1)
    has(flux.do("verdict 2; spend-tokens pass"), total=3, spent=0)
    has(flux.do("verdict 3; spend-tokens pass"), total=4, spent=1)


def test_a_friend_pays_at_their_best_discount(nsbu):
    nsbu.seat("Liv", rules="classic", tokens=9)
    nsbu.seat("Jen", rules="classic")
    nsbu.do("gain Dear --does 'help-price 3' -c liv; gain Loyal -c liv")
    nsbu.do("roll wits --dc 3 --faces 1 -c jen")
    has(nsbu.json("spend-tokens pass --from liv -c jen"), spent=2, paid_by="Liv")


def test_a_spend_to_pass_may_count_on_one_point_from_the_next_die(flux):
    flux.do("roll hot --dc 9 --faces 6")
    assert "cannot raise this die far enough" in flux.refused("spend-tokens pass")
    has(flux.do("verdict 8; spend-tokens pass --faces 1"), spent=2, passed=True)


def test_a_spend_takes_back_a_secret_failures_token_and_keeps_earlier_growth(vic):
    vic.do("roll wis --secret --faces 4,1; roll dex --dc 2 --secret --faces 1")
    has(vic.json("spend-tokens pass"), held={"tokens": 0, "dice": {"wis": "d6"}})


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ("verdict 3", ("harmless",)),
        ("amend --dc 3", ("harmless",)),
        ("amend --harmful", ("dc",)),
        ("amend --harmless", ("dc",)),
        ("amend --bonus 1", ("dc", "harmless")),
    ],
)
def test_a_term_that_the_gm_sets_is_no_longer_the_players_choice(flux, change, left):
    asked = request("roll", "Nyx", check="tough", dc=2, harmless=True)
    perform(asked, flux.folder, Actor.PLAYER)
    flux.do(f"{change} --yes")
    assert Referee(flux.folder).standing().record.player_chose == left


def test_an_amendment_leaves_a_harmless_check_harmless(flux):
    roll = flux.do("roll tough --dc 9 --harmless --faces 1; amend --bonus 1")
    has(roll, harmless=True, injury=None)


@pytest.mark.parametrize("line", ["amend --bonus 1d4", "invoke more"])
def test_late_extra_dice_count_toward_the_limit(vic, line):
    vic.do(f"gain More --does 'bonus 1d4' --when invoked; roll dex --bonus {limits.EXTRA_DICE}d4")
    assert "extra dice" in vic.refused(line)


def test_an_effect_for_before_the_roll_cannot_be_invoked_after_it(vic):
    vic.do("gain Brute --does 'die str'; roll dex --dc 9 --faces 1")
    assert "before the roll" in vic.refused("invoke brute")


def test_a_late_effect_reports_its_price(vic):
    vic.do("gain Luck --does 'bonus 1' --price 3; roll dex --faces 1")
    has(vic.json("invoke luck"), total=2, spent=3, tokens=1)


def test_a_retried_attack_is_no_longer_a_plain_d20(vic):
    vic.do("edit --attack axe=+5,7; gain Again --does retry; roll axe --dc 30 --faces 2")
    has(vic.json("invoke again --using str --faces 4,1"), total=10)


def test_only_the_effects_that_add_to_this_hit_are_offered_after_it(vic):
    vic.do("edit --attack axe=+5,7; gain Smite --does 'damage 3' --when invoked")
    vic.do("gain Volley --does 'damage 3 ranged' --when invoked")
    vic.do("gain Aim --does 'bonus 1' --when invoked")
    reply = vic.text("roll axe --dc 10 --faces 15")
    assert [name for name in ("Smite", "Volley", "Aim") if name in reply] == ["Smite"]


def test_a_point_left_over_at_half_price_is_added_to_the_next_spend(flux):
    flux.do("gain Thrift --does half-price; roll tech --dc 1 --faces 1; spend-tokens pass")
    has(flux.json("spend-tokens 1"), total=5)


def test_a_spend_at_full_price_leaves_no_point_over_for_a_later_half_price(flux):
    flux.do("gain Thrift --does half-price --when invoked; roll tech --dc 20 --faces 1")
    has(flux.do("spend-tokens 1; invoke thrift; spend-tokens 1"), total=4)


def test_an_earlier_injury_doubles_the_price_of_a_point(flux):
    flux.do("injure --level moderate; roll tech --dc 1 --faces 1")
    has(flux.json("spend-tokens pass"), total=2, spent=2)


def test_an_amended_check_keeps_shared_effects_and_gains_none_from_after_the_roll(vic):
    vic.do("gain Grace --does 'bonus 2' --on dex; roll acrobatics --dc 9 --faces 1")
    vic.do("gain Late --does 'bonus 5' --on dex")
    has(vic.json("amend --check stealth"), effects=["Grace"], total=3)


def test_an_amended_check_gains_no_effect_that_is_only_for_taking_half(vic):
    vic.do("gain Calm --does bigger-half --on stealth; roll acrobatics --dc 9 --faces 1")
    has(vic.json("amend --check stealth"), effects=[])


def test_an_effect_that_an_amended_check_gains_grows_no_die(vic):
    vic.do("gain Focus --does 'bonus 2' --does grow-smallest --on stealth --when after-blow-up")
    dice = vic.do("roll str --faces 4,1; roll acrobatics --faces 1; show")["dice"]
    has(vic.json("amend --check stealth"), effects=["Focus"], total=3)
    has(vic.json("show"), dice=dice)


def test_an_armed_effect_stays_ready_through_amendments_that_it_does_not_apply_to(vic):
    vic.do("gain Surge --does 'bonus 3' --on stealth --when after-blow-up")
    vic.do("roll str --dc 9 --faces 4,1; roll acrobatics --dc 9 --faces 1")
    has(vic.do("amend --check sleight-of-hand"), total=1)
    has(vic.do("amend --check stealth"), total=4, effects=["Surge"])


@pytest.fixture
def rivals(nsbu):
    nsbu.do("new-character Ann --rules flux; new-character Bo --rules flux")
    return nsbu


def test_undo_reopens_a_contest_whose_other_side_was_edited_by_hand(rivals):
    rivals.do("roll hot vs bo -c ann --seed 1; roll tech -c ann --faces 1")
    rivals.hand_edit("bo.json", tokens=9)
    edited = rivals.sheets()["bo.json"]
    rivals.do("undo -c ann")
    assert Referee(rivals.folder).show("ann").sheet.valid_open_roll.check == "hot"
    assert rivals.sheets()["bo.json"] == edited


@pytest.mark.parametrize(
    ("first", "second"),
    [*permutations(["edit --tokens 7", "roll hot --seed 1", "roll hot vs bo --seed 1"], 2)],
)
def test_undo_does_not_overwrite_a_sheet_that_was_restored_from_a_copy(rivals, first, second):
    rivals.do(f"{first} -c ann")
    copy = rivals.sheets()["ann.json"]
    rivals.do(f"{second} -c ann")
    (rivals.folder / "ann.json").write_bytes(copy)
    assert "changed since" in rivals.refused("undo")
