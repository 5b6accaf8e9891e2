"""The players' key permits exactly the actions that the page offers."""

import pytest


@pytest.fixture
def failed(nsbu, served):
    """Jack's open failure, as the fields that name it."""
    nsbu.do("new-character Jack --rules classic --die hot=d12; gain Lucky; gain Burglar --on hot")
    nsbu.do("new-character Kim --tokens 9; new-character Lou --tokens 9; away lou")
    nsbu.do("new-character Mara --rules flux --tokens 9; award 2 -c jack")
    nsbu.json("roll hot 5 --faces 3 -c jack")
    return lambda: {"character": "Jack", "roll": served.table()["characters"][0]["roll"]["id"]}


@pytest.mark.parametrize("when", ["always", "invoked"])
def test_a_setback_cannot_be_burnt_on_a_failed_roll(nsbu, served, failed, when):
    nsbu.json(f"gain Setback --does dc+2 --until roll --when {when} -c jack")
    before = nsbu.files()
    assert served.post("invoke", **failed(), name="Setback").status_code == 403
    assert nsbu.files() == before


@pytest.mark.parametrize(("friend", "status"), [("Kim", 200), ("Lou", 403), ("Mara", 403)])
def test_only_a_friend_who_is_offered_can_pay(served, failed, friend, status):
    assert served.post("spend", **failed(), tokens=4, **{"from": friend}).status_code == status


def test_every_choice_that_is_offered_is_taken(nsbu, served, failed):
    for place in range(4):
        choices = served.table()["characters"][0]["roll"]["choices"]
        assert len(choices) == 4
        assert served.post(choices[place]["route"], **choices[place]["body"]).is_success
        nsbu.json("undo")


def test_an_effect_that_works_by_itself_is_not_for_a_player_to_use_up(nsbu, served, failed):
    nsbu.json("gain Curse --text haunted --when always --until roll -c jack")
    assert served.post("invoke", character="Jack", name="Curse").status_code == 403
