"""Edge cases of what players can see and do."""

import json

import pytest

from tests.support.driver import has


@pytest.fixture
def jack(nsbu, served):
    nsbu.json("new-character Jack --rules classic --die all=d12 --tokens 3")
    return nsbu


def hero(served):
    return served.table()["characters"][0]


def on_roll(served):
    return {"character": "Jack", "roll": hero(served)["roll"]["id"]}


def test_a_villain_shows_only_dice_and_a_name(jack, served):
    jack.do("villain Krull --tokens 77; roll wits vs krull -c jack --faces 5 --their-faces 2")
    against = hero(served)["roll"]["against"]
    has(against, character="Krull", total=2)
    assert not against.keys() & {"tokens", "spendable", "bonus", "die"}

    thrown = jack.json("dice 2d6 -c krull")
    has(served.table()["feed"][0]["dice"], character="Krull", total=thrown["total"])


def test_a_villain_named_as_the_payer_is_as_unknown_as_nobody(jack, served):
    jack.do("villain Krull --tokens 9; roll hot 5 --faces 3 -c jack")
    villain, nobody = (
        served.post("spend", **on_roll(served), tokens=4, **{"from": name})
        for name in ("Krull", "Nobody")
    )
    assert (villain.status_code, villain.json()) == (404, nobody.json())


def test_a_secret_turn_order_shows_no_totals(jack, served):
    jack.do("villain Krull; turns start wits secret")
    order = served.table()["turns"]["order"]
    assert sorted(order, key=str) == [{"character": "Jack"}, {"character": "Krull"}]


def test_the_feed_does_not_tell_what_was_held_back(jack):
    jack.do("roll wits 9 secret --faces 1; end-scene")
    [entry] = [e for e in jack.json("log --markdown")["entries"] if e["command"] == "end-scene"]
    assert "tokens" in json.dumps(entry["changes"])
    assert "held" not in json.dumps(entry["changes"])


def test_a_secret_roll_cannot_be_spent_on_even_by_its_id(jack, served):
    jack.json("roll wits 3 secret --faces 1")
    [entry] = [each for each in jack.json("log")["entries"] if each["command"] == "roll"]
    answer = served.post("spend", character="Jack", roll=entry["id"], tokens=2)
    assert (answer.status_code, answer.json()["code"]) == (409, "stale-roll")


def test_the_id_that_a_page_is_given_follows_the_roll(jack, served):
    jack.json("roll wits 9 --faces 1")
    for total in (2, 3):
        has(served.post("spend", **on_roll(served), tokens=1).json(), total=total)


def test_tokens_and_healing_are_a_players_only_when_their_uses_are_counted(jack, served):
    jack.do("injure; gain Salve --does heal; gain Jackpot --does 'tokens 5'")
    jack.do("gain Tip --does 'tokens 2' --uses 1; gain Aim --does 'bonus 1' --when invoked")
    assert served.post("invoke", character="Jack", name="Salve").status_code == 403
    mixed = served.post("roll", character="Jack", check="wits", effects=["Aim", "Jackpot"])
    assert mixed.status_code == 403
    has(served.post("invoke", character="Jack", name="Tip").json(), tokens=5)


def test_each_power_has_the_button_of_its_moment(jack, served):
    jack.do("gain Aim --does 'bonus 1' --when invoked; gain Again --does reroll")
    jack.json("gain Flash --does 'bonus 1' --when after-blow-up")
    jack.json("gain Flourish --does 'bonus 1' --when pass")
    assert [power["use"] for power in hero(served)["powers"]] == ["with", None, None, None]
    jack.json("roll wits 2 --faces 3")
    uses = {power["name"]: power["use"] for power in hero(served)["powers"]}
    assert uses == {"Aim": "with", "Again": None, "Flash": None, "Flourish": "after"}
    jack.json("verdict fail")
    assert [power["use"] for power in hero(served)["powers"]] == ["with", "after", None, None]


def test_a_power_for_after_a_pass_works_on_the_roll_that_is_named(jack, served):
    jack.do("gain Flourish --does 'bonus 1' --when pass; roll wits 2 --faces 5")
    unnamed = served.post("invoke", character="Jack", name="Flourish")
    assert (unnamed.status_code, unnamed.json()["code"]) == (409, "stale-roll")
    has(served.post("invoke", **on_roll(served), name="Flourish").json(), total=6)
