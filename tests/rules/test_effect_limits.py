"""When an effect does not apply, what it costs, and what outlasts a scene."""

import pytest

from tests.support.driver import has


@pytest.fixture
def jack(nsbu):
    nsbu.json("new-character Jack --rules classic --die all=d8 --tokens 6")
    return nsbu


@pytest.fixture
def kim(jack):
    """A friend for Jack, who has just failed by 4."""
    jack.do("new-character Kim --rules classic --tokens 5; roll wits 5 --faces 1 -c jack")
    return jack


def effect(nsbu):
    [held] = nsbu.json("show -c jack")["effects"]
    return held


def test_the_last_rolls_token_can_pay_for_an_effect_on_the_next(jack):
    jack.do("gain Aim --does 'bonus 2' --price 7; roll wits 9 --faces 1")
    has(jack.json("roll wits aim --faces 1"), total=3, tokens=0)


def test_an_effect_named_twice_is_paid_for_once(jack):
    jack.json("gain Aim --does 'bonus 2' --price 2")
    has(jack.json("roll wits --with aim --with aim --faces 1"), total=3, tokens=4)


def test_an_effect_of_the_same_name_replaces_one_that_is_used_up(jack):
    jack.do("gain Aim --does 'bonus 3' --on wits --uses 1; gain Aim --does 'bonus 1' --uses 1")
    assert [jack.json("roll wits aim --faces 1")["total"] for _ in range(2)] == [4, 2]


def test_a_standing_effect_that_is_used_up_is_passed_over(jack):
    jack.json("gain Aim --does 'bonus 2' --when always --uses 1")
    assert [jack.json("roll wits --faces 1")["total"] for _ in range(2)] == [3, 1]


def test_an_effect_that_heals_on_a_roll_heals_one_level(jack):
    jack.do("injure; injure; gain Grit --does 'bonus 1' --does heal; roll wits 2 --faces 1")
    jack.json("invoke grit")
    has(jack.json("show"), injury="superficial", tokens=6)


def test_an_effect_that_heals_is_judged_first(jack):
    jack.do("gain Grit --does 'bonus 6' --does heal; roll tough 7 --faces 1")
    assert "The injury is avoided" in jack.text("invoke grit")


def test_a_die_taken_at_half_cannot_be_rerolled(nsbu):
    nsbu.do("new-character Jack --rules classic; gain Again --does reroll; roll wits 9 half")
    assert "taken at half" in nsbu.refused("invoke again")


def test_an_armed_effect_cannot_be_named_before_it_is_armed(jack):
    jack.json("gain Flash --does 'bonus 5' --when after-blow-up")
    assert "not ready" in jack.refused("roll wits flash")


def test_a_failure_by_choice_uses_up_only_effects_that_reward_it(nsbu):
    nsbu.do("new-character Nyx --rules flux; gain Aim --does 'bonus 2' --when always --until roll")
    nsbu.do("gain Wise --does 'earn 3'; fail wits")
    sheet = nsbu.json("show")
    assert (sheet["tokens"], [each["name"] for each in sheet["effects"]]) == (3, ["Aim", "Wise"])


@pytest.mark.parametrize(
    "terms",
    ["--does 'tokens 2' --when scene-end", "--does 'help-price 1' --when always --price 1"],
)
def test_an_automatic_effect_cannot_be_invoked(jack, terms):
    jack.json(f"gain Boon {terms}")
    assert "applies automatically" in jack.refused("invoke boon")


def test_a_scene_end_effect_written_by_hand_cannot_be_invoked_on_a_roll(jack):
    jack.hand_edit("jack.json", effects=[{"name": "Late", "does": "bonus 2", "when": "scene-end"}])
    jack.json("roll wits 3 --faces 1")
    assert "when a scene ends" in jack.refused("invoke late")


def test_a_discount_that_is_ready_is_not_paid_for_again(jack):
    jack.do("gain Hand --does 'help-price 1' --price 2; invoke hand")
    assert "already active" in jack.refused("invoke hand")


def test_a_reroll_keeps_disadvantage(jack):
    jack.do("gain Again --does reroll; roll wits 9 dis --faces 1,2")
    has(jack.json("invoke again --faces 7,3"), total=3, edge="disadvantage")


def test_a_reroll_starts_on_the_die_as_it_has_grown(jack):
    jack.do("gain Again --does reroll; roll wits 20 --faces 8,1")
    assert [link["die"] for link in jack.json("invoke again --faces 2")["chain"]] == ["d10"]


def test_a_discount_applies_only_to_its_checks(kim):
    kim.json("gain Hand --does 'help-price 1' --on hot -c kim")
    has(kim.json("spend-tokens 4 --from kim -c jack"), total=3)


def test_the_cheapest_discount_is_the_one_used(kim):
    kim.do("gain Paw --does 'help-price 2' -c kim; gain Hand --does 'help-price 1' -c kim")
    has(kim.json("spend-tokens 4 --from kim -c jack"), total=5)


def test_a_discount_is_doubled_by_the_payers_injury(kim):
    kim.do("gain Hand --does 'help-price 1' -c kim; injure -c kim; injure -c kim")
    has(kim.json("spend-tokens 4 --from kim -c jack"), total=3)


def test_a_discounts_own_price_buys_no_points(kim):
    kim.json("gain Hand --does 'help-price 1' --when always --price 2 -c kim")
    has(kim.json("spend-tokens 5 --from kim -c jack"), total=4, spent=5)


def test_an_amended_check_trades_effects_and_pays_for_the_new_one(vic):
    vic.json("gain Soft --does 'bonus 1' --on stealth")
    vic.json("gain Spry --does 'bonus 5' --on acrobatics --when always --price 3")
    vic.json("roll stealth --faces 1")
    has(vic.json("amend --check acrobatics"), total=6, effects=["Spry"], tokens=1)


def test_an_amended_check_takes_the_most_specific_effect_of_a_name(vic):
    vic.do("gain Ward --does 'bonus 1' --on saves; gain Ward --does 'bonus 5' --on dex-save")
    has(vic.do("roll stealth --faces 1; amend --check dex-save"), total=6)


def test_amending_does_not_bring_in_an_effect_gained_after_the_roll(vic):
    vic.do("roll stealth --faces 1; gain Spry --does 'bonus 5'")
    has(vic.json("amend --check acrobatics"), total=1)


def test_an_old_injury_arms_nothing(jack):
    jack.do("injure; gain Rage --does 'bonus 5' --when after-injury; roll wits --faces 1")
    has(jack.json("roll wits --faces 1"), total=1)


def test_a_sessions_use_does_not_come_back_with_a_scene(jack):
    jack.do("gain Aim --does 'bonus 2' --uses 1/session; roll wits aim --faces 1; end-scene")
    assert "no use of Aim left" in jack.refused("roll wits aim")


@pytest.mark.parametrize(("ending", "total"), [("end-scene", 6), ("end-session", 1)])
def test_an_armed_effect_outlasts_a_scene_and_not_a_session(jack, ending, total):
    jack.do(f"gain Flash --does 'bonus 5' --when after-blow-up; roll wits --faces 8,1; {ending}")
    has(jack.json("roll hot --faces 1"), total=total)


def test_healing_at_a_scenes_end_waits_for_an_injury(jack):
    jack.do("gain Nap --does heal --when scene-end --uses 1; roll wits --faces 1; end-scene")
    has(jack.do("injure; roll wits --faces 1; end-scene")["characters"][0], injury=None)


def test_a_scene_in_which_nobody_rolled_fires_nothing(jack):
    jack.do("gain Pay --does 'tokens 2' --when scene-end; roll wits --faces 1")
    has(jack.do("end-scene; end-scene")["characters"][0], tokens=8)
