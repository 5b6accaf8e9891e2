"""Triggered effects, effects that share a name, and each term's uses and price."""

import pytest

from tests.support.driver import has


@pytest.fixture
def jack(nsbu):
    nsbu.do("new-character Jack --rules classic --die tough=d12 --tokens 6")
    return nsbu


def test_an_armed_effect_cannot_wipe_the_injury_that_armed_it(jack):
    jack.do("gain Injury Advantage; roll tough 6 --faces 1")
    assert "roll after an injury" in jack.refused("invoke injury advantage --faces 9")
    has(jack.json("roll wits --faces 1,3"), total=3, injury="superficial")
    has(jack.json("roll wits --faces 1"), effects=[])


def test_flashy_works_once_and_on_the_next_roll(jack):
    jack.do("gain Flashy; roll hot 9 --faces 4,1")
    jack.refused("invoke flashy")
    has(jack.json("roll hot 9 --faces 1"), dc=4)
    jack.refused("invoke flashy")
    has(jack.json("roll hot 9 --faces 1"), dc=9)


def test_tokens_after_a_blow_up_come_once_however_often_it_is_judged(jack):
    jack.do("gain Mint --does 'tokens 2' --when after-blow-up; roll hot --faces 4,1")
    for dc in (2, 3):
        jack.refused("invoke mint")
        has(jack.json(f"verdict {dc}"), tokens=6)
    has(jack.json("roll hot --faces 1"), tokens=8)
    jack.json("verdict 1")
    jack.refused("invoke mint")
    has(jack.json("roll hot --faces 1"), tokens=8)


def test_an_armed_reroll_is_for_the_next_roll(jack):
    jack.do("gain Again --does reroll --when after-blow-up; roll hot 9 --faces 4,1")
    jack.refused("invoke again --faces 2")
    assert [offer["name"] for offer in jack.json("roll wits 3 --faces 1")["offers"]] == ["Again"]
    has(jack.json("invoke again --faces 4,2"), total=6)
    jack.refused("invoke again --faces 2")


def test_an_armed_effect_follows_an_amended_check_once(nsbu):
    nsbu.do("new-character Vic; gain Mint --does 'tokens 2' --on stealth --when after-blow-up")
    nsbu.do("roll str --faces 4,1; roll dex --faces 1")
    tokens = [nsbu.json(f"amend --check {c}")["tokens"] for c in ("stealth", "dex", "stealth")]
    assert tokens == [2, 2, 2]


def test_a_triggered_effect_needs_its_trigger_and_applies_to_a_roll_once(jack):
    jack.do("gain Cheer --does 'tokens 1' --when pass; roll hot 3 --faces 2")
    assert "has passed" in jack.refused("invoke cheer")
    jack.refused("roll hot 3 --with cheer")
    has(jack.do("verdict 2; invoke cheer"), tokens=7)
    jack.refused("invoke cheer")


def test_two_effects_of_one_name_never_both_apply_to_a_roll(vic):
    vic.json("gain Bless")
    assert "loses" not in vic.text("gain Bless --does 'bonus 7' --on dex-save")
    has(vic.json("roll dex-save --faces 1"), effects=["Bless"], bonus=7)
    vic.refused("invoke bless")
    has(vic.json("roll dex-save --faces 1 --with bless"), effects=["Bless"], bonus=7)
    has(vic.do("roll dex --faces 1; amend --check dex-save"), effects=["Bless"], bonus=7)
    assert vic.json("roll wis-save --faces 1")["bonus"] in range(1, 5)
    assert "gains" not in vic.text("lose bless --on dex-save")


def test_effects_of_one_name_are_offered_once(jack):
    jack.do(
        "gain Aid --does 'bonus 1' --when invoked; gain Aid --does 'bonus 2' --on hot --price 1"
    )
    [offer] = jack.json("roll hot 3 --faces 1")["offers"]
    has(offer, name="Aid", tokens=1)


def test_a_standing_help_price_takes_its_price_and_its_use(jack):
    jack.do("new-character Bob --tokens 9")
    jack.json("gain Pal --does 'help-price 1' --uses 1/session --price 3 --when always")
    assert jack.json("roll tough 5 --faces 3 -c jack")["offers"][0]["tokens"] == 3 + 2
    has(jack.json("spend-tokens pass --from bob"), spent=3 + 2, total=5)
    has(jack.do("roll tough 5 --faces 3 -c jack; spend-tokens pass --from bob"), spent=2 * 2)
    has(jack.json("show -c bob"), tokens=0)


def test_a_help_price_that_cannot_be_paid_for_does_not_apply(jack):
    jack.do("new-character Bob --tokens 3; gain Pal --does 'help-price 1' --price 3 --when always")
    has(jack.do("roll tough 5 --faces 3 -c jack; spend-tokens 2 --from bob"), spent=2, total=4)


def test_an_invoked_help_price_is_paid_for_once(jack):
    jack.do("new-character Bob --tokens 9; gain Pal --does 'help-price 1' --price 3 --uses 2")
    has(jack.json("invoke pal -c bob"), tokens=6)
    jack.refused("invoke pal -c bob")
    has(jack.do("roll tough 5 --faces 3 -c jack; spend-tokens pass --from bob"), spent=2)
    has(jack.json("effects -c bob")["effects"][0], uses_left=1, armed=False)


def test_a_note_at_the_scenes_end_counts_its_use(jack):
    jack.do("gain Rest --text naps --when scene-end --uses 1 --price 2; roll hot --faces 1")
    has(jack.do("end-scene; roll hot --faces 1; end-scene")["characters"][0], tokens=4)


@pytest.mark.parametrize(
    ("mix", "cause"),
    [("dc-2 --when scene-end", "there is no roll"), ("dis --when pass", "already decided")],
)
def test_a_term_that_could_do_nothing_at_its_trigger_is_refused(jack, mix, cause):
    assert cause in jack.refused(f"gain Dud --does {mix}")
