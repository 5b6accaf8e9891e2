"""Which counters the players' link may move, and what follows from damage."""

import pytest
from playwright.sync_api import expect

from tests.support.driver import has
from tests.web.test_phone import button, open_tab


@pytest.fixture
def wyn(nsbu):
    nsbu.play("new wizard Wyn", "wyn track ammo 5/5", "wyn track exhaustion 2")
    nsbu.do("track hp 60/60")
    return nsbu


def move(served, name, by):
    return served.post("track", character="Wyn", name=name, by=by)


def waiting(nsbu):
    calls = nsbu.json("ask")["calls"]
    return [(call["check"], call["dc"]) for call in calls if call["rows"][0]["state"] == "waiting"]


def answer(served):
    call = served.table()["characters"][0]["call"]["id"]
    return served.post("answer", character="Wyn", call=call).json()


def test_the_gms_counters_do_not_move_under_any_spelling(wyn, served):
    before = wyn.files()
    for name in ("ac", "AC", "hit-dice", "Hit Dice", "hit", "exhaustion", "ex"):
        for by in (1, -1):
            has(move(served, name, by).json(), code="forbidden")
    assert wyn.files() == before
    assert move(served, "am", -2).json()["counters"]["ammo"]["value"] == 3


def test_hit_points_move_only_above_zero(wyn, served):
    assert move(served, "hp", -60).json()["counters"]["hp"]["value"] == 0
    wyn.do("roll death-save --faces 5")
    before = wyn.files()
    for name, by in (("hp", 1), ("hp", -1), ("temp hp", 5)):
        has(move(served, name, by).json(), code="forbidden")
    assert wyn.files() == before
    assert move(served, "ammo", -1).is_success


def test_the_page_has_buttons_only_for_what_may_move(wyn, served, visit):
    phone = visit("Wyn")
    open_tab(phone, "Sheet")
    rows = phone.locator("#counters .row")
    movable = rows.filter(has=phone.get_by_role("button"))
    expect(rows).to_have_count(5)
    expect(movable).to_contain_text(["hp 60/60", "ammo 5/5"])
    expect(movable).to_have_count(2)
    phone.get_by_label("hp: how much").fill("60")
    button(phone, "hp down").click()
    expect(button(phone, "Roll a death save")).to_be_visible()
    open_tab(phone, "Sheet")
    expect(movable).to_have_count(1)
    expect(rows.first).to_contain_text("hp 0/60")
    expect(rows.first.locator("small")).to_have_text(move(served, "hp", 1).json()["error"])
    wyn.do("track hp +1")
    expect(movable).to_have_count(2)
    expect(movable.locator("small")).to_have_count(0)


@pytest.mark.parametrize(("name", "held"), [("ammo", 5), ("temp-hp", 3)])
def test_a_player_cannot_take_more_than_a_counter_holds(wyn, served, name, held):
    wyn.do("track temp-hp 3")
    before, reason = (
        wyn.files(),
        f"Wyn's {name} is at {held}, so you cannot take {held + 1} off it.",
    )
    has(move(served, name, -held - 1).json(), code="no-uses-left", error=reason)
    assert wyn.files() == before
    assert move(served, name, -held).is_success
    has(move(served, name, -1).json(), error=f"Wyn's {name} is already at 0.")


def test_damage_and_the_gms_moves_stop_at_zero(wyn, served):
    assert move(served, "hp", -61).json()["counters"]["hp"]["value"] == 0
    assert wyn.do("track ammo -9; show")["counters"]["ammo"]["value"] == 0


def test_a_move_that_changes_nothing_says_why(wyn, served):
    for name in ("hp", "ammo"):
        has(move(served, name, 1).json(), did=f"Nothing changed: Wyn's {name} is already full.")
        has(move(served, name, 0).json(), did="Nothing changed: the amount was 0.")
        for by in (-1, 9):
            assert "Nothing" not in move(served, name, by).json()["did"]


def test_damage_calls_for_the_concentration_save(wyn, served):
    wyn.do("gain Concentrating; edit --bonus con-save=-90; edit --die con=d20")
    move(served, "hp", 1), move(served, "ammo", -1)
    assert waiting(wyn) == []
    assert "DC 12, to keep Concentrating" in move(served, "hp", -25).json()["did"]
    move(served, "hp", -1), move(served, "hp", -1)
    assert waiting(wyn) == [("con-save", 12), ("con-save", 10), ("con-save", 10)]
    has(answer(served), dc=12, passed=False)
    assert "Concentrating" not in wyn.text("show")
    assert waiting(wyn) == []


def test_each_hit_has_its_own_save(wyn, served):
    wyn.do("gain Concentrating; edit --bonus con-save=90")
    move(served, "hp", -4), move(served, "hp", -4)
    for left in (1, 0):
        has(answer(served), check="con-save", dc=10, passed=True)
        assert len(waiting(wyn)) == left


def test_that_save_waits_behind_the_gms_call(wyn, served):
    wyn.do("gain Concentrating; ask dex 5")
    move(served, "hp", -3)
    assert [answer(served)["check"] for _ in range(2)] == ["dex", "con-save"]


def test_the_gms_own_damage_makes_no_call(wyn):
    assert wyn.do("gain Concentrating; track hp -3")["follow_ups"]
    assert waiting(wyn) == []


def test_a_secret_death_outlasts_what_the_players_do(wyn, served):
    wyn.do("track hp 0; roll death-save secret --faces 1; roll death-save secret --faces 2")
    assert "failed three death saves" in wyn.refused("roll death-save secret")
    wyn.do("roll death-save --faces 15")
    has(served.table()["characters"][0]["death_saves"], passes=1, failures=0)
    wyn.do("new-character Pip; gain Mend --does 'hp 3' --uses 1 --for ally")
    assert served.post("invoke", character="Pip", name="Mend", **{"for": "Wyn"}).is_success
    wyn.do("end-scene --all")
    hero = served.table()["characters"][1]
    assert (hero["counters"]["hp"]["value"], hero["death_saves"]["failures"]) == (0, 3)


def test_a_twenty_wakes_a_hero_who_is_stable_in_secret(wyn):
    wyn.do(
        "track hp 0" + "; roll death-save secret --faces 12" * 3 + "; roll death-save --faces 20"
    )
    assert wyn.json("show")["counters"]["hp"]["value"] == 1
