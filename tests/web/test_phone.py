"""The phone page under touch input: accidental taps are ignored, and results are shown."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.driver import has

NO_STORAGE = "Object.defineProperty(window, 'localStorage', {get() { throw new Error('No.') }})"


def button(page, name):
    return page.get_by_role("button", name=name)


def open_tab(page, name):
    page.get_by_role("tab", name=name).press("Enter")


def middle_of(target):
    expect(target).to_be_enabled()
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def double_tap(page, target, between, gap=100):
    """The second tap is sent by the page, at the same spot, `gap` ms after `between` is true."""
    x, y = middle_of(target)
    page.evaluate(
        f"""() => new MutationObserver((_, watcher) => {{
          if (!({between})) return;
          watcher.disconnect();
          setTimeout(() => {{
            const under = document.elementFromPoint({x}, {y}).closest("button");
            under?.click();
            document.body.dataset.hit = under?.textContent ?? "nothing";
          }}, {gap});
        }}).observe(document.body, {{subtree: true, childList: true, attributes: true}})"""
    )
    page.touchscreen.tap(x, y)
    expect(page.locator("body")).to_have_attribute("data-hit", re.compile("."))
    page.wait_for_timeout(400)  # Time enough for a wrong tap to be saved.
    return page.locator("body").get_attribute("data-hit")


def commands(nsbu):
    return [entry["command"] for entry in nsbu.json("log")["entries"]]


@pytest.mark.parametrize("gap", [100, 700])
def test_a_double_tap_does_not_buy_what_takes_the_buttons_place(nsbu, visit, gap):
    overclock = {"name": "Overclock", "does": ["bonus 3"], "price": 1}
    nsbu.seat("Rook", rules="flux", tokens=9, dice={"tech": "d12"}, effects=[overclock])
    phone = visit("Rook")
    nsbu.text("roll tech --dc 8 --faces 2")
    gone = "!document.querySelector('#choices').textContent.includes('Overclock')"
    hit = double_tap(phone, button(phone, "Overclock (adds"), f"{gone} && choices.firstChild", gap)
    assert ("tokens" in hit, commands(nsbu)) == (True, ["roll", "invoke"])


def test_a_spend_that_the_gms_roll_has_just_brought_does_not_listen_yet(vic, visit):
    phone = visit("Vic")
    expect(button(phone, "Dexterity, d4")).to_be_enabled()
    phone.evaluate(
        """() => new MutationObserver((_, watcher) => {
          const spend = choices.querySelector("button");
          if (!spend) return;
          watcher.disconnect();
          setTimeout(() => (spend.click(), (document.body.dataset.hit = spend.textContent)), 100);
        }).observe(choices, {childList: true})"""
    )
    vic.text("roll dex 3 --faces 2")
    expect(phone.locator("body")).to_have_attribute("data-hit", re.compile("2 tokens"))
    expect(button(phone, "2 tokens")).to_be_enabled()
    assert commands(vic)[-1] == "roll"


def test_a_double_tap_in_the_picker_rolls_nothing(nsbu, visit):
    for name in ("Ann", "Bo", "Vic"):
        nsbu.seat(name, rules="classic")
    phone = visit("")
    hit = double_tap(phone, button(phone, "Vic"), "picker.hidden")
    assert (hit[0], commands(nsbu)) == ("4", [])  # It came down on a d4.


def test_a_friends_plea_moves_nothing_and_costs_nothing_to_open(nsbu, visit):
    nsbu.seat("Jack", rules="classic")
    nsbu.seat("Liv", rules="classic", tokens=9)
    liv = visit("Liv")
    nsbu.text("roll wits --faces 2 -c liv")
    button(liv, "Close").click()
    places = [middle_of(button(liv, name)) for name in ("Adv", "Stunts, d4")]
    nsbu.do("roll stunts 3 --faces 1 -c jack")
    expect(button(liv, "Help Jack")).to_be_visible()
    assert [middle_of(button(liv, name)) for name in ("Adv", "Stunts, d4")] == places
    liv.touchscreen.tap(*middle_of(button(liv, "Help Jack")))
    expect(liv.locator("#choices")).to_contain_text("no longer spend tokens on your own Wits roll")
    double_tap(liv, button(liv, "Pay 4 tokens"), "roll.firstChild")
    expect(liv.locator("#tray")).to_contain_text("Jack's Stunts")
    expect(liv.locator(".verdict strong")).to_have_text("pass")
    has(nsbu.json("show liv"), tokens=5)


def test_a_double_tap_leaves_a_switch_on_and_an_undo_is_told(vic, visit):
    phone = visit("Vic")
    # The clicks bear the time at which they were made, however late the second is sent.
    phone.evaluate(
        """async ([clientX, clientY]) => {
          const tap = () => new MouseEvent("click", {clientX, clientY, detail: 1, bubbles: true});
          for (const click of [tap(), tap()]) {
            document.elementFromPoint(clientX, clientY).dispatchEvent(click);
            await new Promise((resolve) => setTimeout(resolve, 150));
          }
        }""",
        [*middle_of(button(phone, "Adv"))],
    )
    expect(button(phone, "Adv")).to_have_attribute("aria-pressed", "true")
    vic.play("str 9 faces 1", "dex 9 faces 1")
    expect(phone.locator("#tray-title")).to_have_text("Dexterity")
    vic.text("undo")
    expect(phone.locator("#notice")).to_have_text("The GM undid that.")
    expect(phone.locator("#tray")).to_be_hidden()


def test_a_pressed_button_is_not_replaced_under_the_finger(vic, visit):
    phone = visit("Vic")
    vic.text("roll dex 3 --faces 2")
    phone.mouse.move(*middle_of(button(phone, "2 tokens")))
    phone.mouse.down()
    vic.text("roll str 4 --faces 2")
    phone.wait_for_timeout(1000)
    expect(phone.locator("#tray-title")).to_have_text("Dexterity")
    phone.mouse.up()
    expect(phone.locator("#notice")).to_have_text("That roll has changed.")
    assert commands(vic) == ["roll", "roll"]


def test_the_tray_is_one_thing_and_an_open_roll_comes_back(vic, visit):
    phone = visit("Vic")
    vic.play("dex 3 faces 2", "str 4 faces 3")
    expect(phone.locator("#tray-title")).to_have_text("Strength")
    expect(phone.locator("#roll .total")).to_have_text("3")
    button(phone, "Close").click()
    button(phone, "d100").click()
    expect(phone.locator("#tray-title")).to_have_text("d100")
    expect(phone.locator("#choices")).to_be_empty()
    button(phone, "Close").press("Enter")
    button(phone, "Strength 3 fail").press("Enter")
    expect(button(phone, "2 tokens")).to_be_visible()


def test_a_rename_keeps_the_seat_and_terms_stay_with_their_hero(vic, visit):
    vic.seat("Jen")
    phone = visit("Vic")
    button(phone.locator("#toggles"), "Adv").click()
    phone.get_by_label("DC", exact=True).fill("9")
    vic.text("edit --name Victor -c vic")
    expect(phone.locator(".who")).to_have_text("Victor")
    phone.reload()
    button(phone.locator("#toggles"), "Adv").click()
    phone.get_by_label("DC", exact=True).fill("9")
    button(phone, "Victor").click()
    button(phone.locator("#picker"), "Jen").click()
    button(phone, "Dexterity, d4").click()
    expect(phone.locator("#roll .total")).to_be_visible()
    has({"edge": None} | vic.json("spend-tokens -c jen"), dc=None, edge=None)


def test_a_button_that_would_be_refused_is_off(nsbu, visit):
    kit = {"name": "Kit", "does": ["bonus 2"], "on": ["tech"], "price": 2}
    pills = {"name": "Pills", "does": ["heal"], "uses": 1}
    nsbu.seat("Liv", rules="classic", tokens=3, effects=[kit, kit | {"name": "Rig"}, pills])
    phone = visit("Liv")
    button(phone, "Kit").click()
    expect(button(phone, "Tech, d4")).to_be_enabled()
    for name in ("Rig", "Wits, d4"):
        expect(button(phone, name)).to_be_disabled()
    button(phone, "Adv").click()
    button(phone, "Half").click()
    expect(button(phone, "Adv")).to_have_attribute("aria-pressed", "false")
    expect(button(phone, "Use Pills")).to_have_count(0)
    nsbu.text("injure")
    button(phone, "Use Pills").click()
    expect(phone.locator("#tray")).to_contain_text("Liv is healed.")


def test_a_counter_takes_any_amount_as_one_change(vic, visit):
    vic.text("track hp 20/20")
    phone = visit("Vic", script=NO_STORAGE, tab="Sheet")
    phone.get_by_label("hp: how much").fill("7")
    double_tap(phone, button(phone, "hp down"), "counters.textContent.includes('13/20')")
    open_tab(phone, "Sheet")
    for _ in range(3):
        button(phone, "hp up").click()
    expect(phone.locator("#counters b")).to_have_text("16/20")
    assert commands(vic) == ["track"] * 5


def test_a_roll_tells_all_its_dice_and_its_harm(nsbu, visit):
    nsbu.seat("Nyx", rules="flux", injury="mild", effects=[{"name": "Hex", "does": ["bonus -1d4"]}])
    phone = visit("Nyx")
    nsbu.text("roll tough --dc 20 --adv --faces 1,2")
    roll = nsbu.json("amend --bonus 1d6")
    hexed, extra = roll["effect_dice"][0]["value"], roll["extra_dice"][0]["value"]
    assert (hexed < 0, roll["total"]) == (True, 2 + hexed + extra)
    expect(phone.locator(".verdict small")).to_have_text(
        f"advantage, dropped a 1 · Hex d4: {hexed} · extra d6: +{extra}"
    )
    expect(phone.locator("#choices")).to_contain_text(
        "Moderate injury. Adding to a roll costs twice"
    )


def test_the_feed_tells_the_story_without_slips(vic, visit):
    vic.do("award 9; undo; edit --tokens 2; use vic; note The door gives; roll dex 3 --faces 2")
    vic.do("spend-tokens 2")
    expect(visit("Vic").locator("#feed li")).to_have_text(
        [
            "Vic spends 2 tokens: Dexterity 3 (d4: 3) vs DC 3, pass",
            "Vic rolls Dexterity 2 (d4: 2) vs DC 3, fail",
            "The door gives",
        ]
    )


def test_a_tap_while_the_line_is_down_waits_and_counts_once(vic, served, visit):
    phone = visit("Vic")
    expect(button(phone, "Stealth")).to_be_enabled()
    served.stop()
    button(phone, "Stealth").click()
    expect(phone.locator("#link")).to_contain_text("Your tap is waiting")
    served.start()
    expect(phone.locator("#roll .total")).to_be_visible()
    assert commands(vic) == ["roll"]


def test_it_fits_320_pixels_at_twice_the_text_size(nsbu, visit):
    nsbu.seat("Bartholomew Featherstonehaugh", tokens=4, counters={"hit-points": "120/120"})
    phone = visit("Barth", size=(320, 568))
    phone.evaluate("document.documentElement.style.fontSize = '200%'")
    nsbu.text("roll investigation 30 --faces 4,6,8,10,3")
    expect(phone.locator("#roll .total")).to_be_visible()
    phone.mouse.wheel(0, 900)
    expect(phone.locator(".tokens")).to_be_in_viewport(ratio=1)
    too_wide = """[...document.querySelectorAll("main *, footer :not(path)")]
      .filter((node) => !node.closest("svg") && node.getBoundingClientRect().right > 320.5)
      .map((node) => node.outerHTML.slice(0, 60))"""
    assert phone.evaluate(too_wide) == []


def test_a_browser_that_cannot_read_the_script_is_told_so(served, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.route(
            "**/dom.js", lambda route: route.fulfill(content_type="text/javascript", body="?")
        )
        for link in ("url", "stage_url"):
            page.goto(served.links[link])
            expect(page.locator("#link")).to_contain_text("too old")
