"""The phone's tray: results, lists of targets, and what happened while the phone slept."""

import pytest
from playwright.sync_api import expect

from tests.web.test_newcomers import SMALL_PHONE, button

SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def fight(nsbu):
    nsbu.play("new wizard Wyn", "new cleric Sera", "add 2 ogres")
    nsbu.do("turns start --order wyn,sera,ogres")
    return nsbu


def choose_spell(phone, name):
    button(phone, "Cast a spell").click()
    button(phone.locator("#tray"), name).click()
    return phone.locator("#tray")


def test_a_roll_with_no_dc_waits_for_the_gm_and_is_centred(vic, visit):
    phone = visit("Vic", size=SMALL_PHONE)
    vic.text("roll dex --faces 4,2")
    expect(phone.locator(".verdict")).to_contain_text("Waiting for the GM")
    dice, total = (phone.locator(part).bounding_box() for part in (".chain", ".total"))
    assert total["x"] + total["width"] / 2 == pytest.approx(dice["x"] + dice["width"] / 2, abs=1)
    assert total["y"] >= dice["y"] + dice["height"]


def test_a_hit_shows_its_damage_dice(fight, visit):
    fight.text("edit wyn --attack axe=+5,1d8+2")
    phone = visit("Wyn", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Wyn")
    fight.text("roll axe vs ogre 1 --faces 15 -c wyn")
    expect(phone.locator("#tray")).to_contain_text("damage: 1d8+2; the die shows")


def test_a_healer_sees_health_is_told_the_amount_and_can_look_again(fight, visit):
    fight.do("track hp 1 -c wyn; gain Poisoned -c wyn; next")
    phone = visit("Sera", size=SMALL_PHONE)
    tray = choose_spell(phone, "Healing Word")
    expect(button(tray, "Wyn")).to_contain_text("1/")
    expect(button(tray, "Wyn")).to_contain_text("Poisoned")
    button(tray, "Wyn").click()
    expect(tray.locator(".result-lines")).to_contain_text("Wyn")
    healed = fight.json("show wyn")["counters"]["hp"]["value"] - 1
    button(phone, "Close").click()
    expect(tray).to_be_hidden()
    button(phone, "▲").press("Enter")
    expect(tray.locator(".result-lines")).to_contain_text(str(healed))


def test_rays_are_split_among_targets(fight, visit):
    phone = visit("Wyn", size=SMALL_PHONE)
    tray = choose_spell(phone, "Scorching Ray")
    expect(tray).to_contain_text("Tap a target once for each shot.")
    for name in ("Ogre 1", "Ogre 2", "Ogre 2", "Ogre 2"):  # The fourth is one too many.
        tray.locator(".target", has_text=name).click()
    button(tray, "One fewer at Ogre 2").click()
    tray.locator(".target", has_text="Ogre 1").click()
    with phone.expect_request("**/api/cast") as sent:
        button(tray, "Confirm 3 of 3").click()
    assert sorted(sent.value.post_data_json["targets"]) == ["Ogre 1", "Ogre 1", "Ogre 2"]
    expect(tray.locator(".result-lines li", has_text="Ogre 1")).to_have_count(2)


def test_of_several_rays_the_last_is_drawn_whole(fight, visit):
    phone = visit("Wyn", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Wyn")
    fight.text("cast 'scorching ray' --targets 'ogre 1' --faces 15,2,2 -c wyn")
    expect(phone.locator(".verdict")).to_contain_text("Miss", ignore_case=True)
    expect(phone.locator(".moment.damage")).to_have_count(0)


def test_a_long_tray_leaves_the_header_uncovered(nsbu, visit):
    nsbu.seat("Jo", rules="classic", tokens=20)
    phone = visit("Jo", size=SMALL_PHONE, tab="Sheet")
    button(phone, "Buy an ability").click()
    expect(phone.locator("#tray-title")).to_have_text("Buy an ability")
    header, tray = (phone.locator(part).bounding_box() for part in ("header", "#tray"))
    assert tray["y"] >= header["y"] + header["height"] - 1


def test_a_phone_that_slept_says_what_happened_and_offers_the_spends(nsbu, visit):
    nsbu.seat("Jo", rules="classic", tokens=9)
    nsbu.text("villain Krull --die all=d8")
    phone = visit("Jo", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Jo")
    phone.evaluate(SET_HIDDEN, True)
    nsbu.text("roll krull brawl vs jo --faces 3 --their-faces 1")
    phone.evaluate(SET_HIDDEN, False)
    expect(phone.locator("#tray .result-lines")).to_contain_text("Krull rolls Brawl")
    expect(phone.locator("#choices .way-out").first).to_be_in_viewport(ratio=1)


def test_a_phone_that_slept_lists_everything_that_it_missed(vic, visit):
    vic.text("track hp 20/20")
    phone = visit("Vic", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Vic")
    phone.evaluate(SET_HIDDEN, True)
    vic.play("vic takes 3", "vic takes 4", "vic takes 5", "vic takes 6", "undo")
    phone.evaluate(SET_HIDDEN, False)
    missed = [f"The GM deals you {amount} damage." for amount in (3, 4, 5)]
    expect(phone.locator("#tray li")).to_have_text(missed)
    button(phone, "Close").click()
    vic.play("vic takes 1")
    expect(phone.locator("#notice")).to_contain_text("1 damage")
    expect(phone.locator("#tray")).to_be_hidden()


def test_a_notice_goes_when_its_own_event_is_undone(fight, visit):
    phone = visit("Wyn")
    expect(phone.locator(".who")).to_have_text("Wyn")
    phone.clock.install()
    phone.clock.pause_at("2100-01-01")  # So that no notice times out.
    notice = phone.locator("#notice")
    fight.play("wyn is poisoned", "sera is prone")
    expect(phone.locator("#feed")).to_contain_text("Prone")
    fight.play("undo")
    expect(phone.locator("#feed li").first).not_to_contain_text("is now Prone")
    expect(notice).to_contain_text("You are now Poisoned")
    fight.play("undo")
    expect(notice).to_be_empty()
    fight.play("remove wyn")
    expect(notice).to_have_text("Wyn has left the table.")
    fight.play("undo")
    expect(notice).to_be_empty()


def test_a_roll_that_has_closed_leaves_the_bar(vic, visit):
    phone = visit("Vic")
    expect(phone.locator(".who")).to_have_text("Vic")
    vic.text("roll dex 2 --faces 3")
    button(phone, "Close").click()
    expect(phone.locator("#bar button")).to_have_text(["Dexterity 3 pass ▲"])
    vic.text("end-session")
    expect(phone.locator("#bar button")).to_have_count(0)


def test_two_results_in_the_bar_are_not_cut_off(fight, visit):
    phone = visit("Sera", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Sera")
    fight.play("sera casts guiding bolt at ogre 1 faces 2")
    button(phone, "Close").click()
    phone.evaluate(SET_HIDDEN, True)
    fight.play("give sera 3 tokens")
    phone.evaluate(SET_HIDDEN, False)
    expect(phone.locator("#tray-title")).to_have_text("While you were away")
    button(phone, "Close").press("Enter")
    buttons = phone.locator("#bar button")
    expect(buttons).to_contain_text(["Guiding Bolt", "While you were away"])
    overflows = "(nodes) => nodes.map((node) => node.scrollWidth > node.clientWidth)"
    assert buttons.evaluate_all(overflows) == [False, False]


def test_a_raised_die_says_what_raised_it(nsbu, visit):
    nsbu.seat("Jo", rules="classic", tokens=9)
    phone = visit("Jo", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Jo")
    nsbu.do("roll wits 9 --faces 3; spend-tokens 1 --faces 2")
    expect(phone.locator("figcaption")).to_have_text(["d4 · 3 + 1 from tokens", "d6"])
