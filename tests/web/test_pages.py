"""Both pages in a real browser, while the GM acts from the command line."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.driver import has
from tests.web.test_phone import open_tab

MARKUP = "<img src=x onerror=alert(1)> **x** @everyone"


def last_roll(nsbu, who):
    return nsbu.json(["spend-tokens", "-c", who])


def test_a_flux_scene(nsbu, visit):
    nsbu.seat("Rook", rules="flux", tokens=6)
    nsbu.seat("Nyx", rules="flux")
    rook, nyx, stage = visit("Rook"), visit("Nyx"), visit()

    nsbu.play("note The vault job", "villain Krull")
    expect(stage.locator("#show")).to_have_text("The vault job")
    nsbu.text("turns start --order nyx,krull,rook")
    expect(nyx.locator("#now")).to_contain_text("Your turn")
    expect(stage.locator("#turns [aria-current=true]")).to_have_text("Nyx")

    nyx.locator("#difficulty").select_option("hard")
    nyx.get_by_role("button", name="Fight, d4").click()
    expect(nyx.locator("#roll .total")).to_be_visible()
    roll = last_roll(nsbu, "nyx")
    has(roll, check="fight", dc=5, passed=roll["total"] > 5)  # Half a d4, and 3 for hard.
    for page in (nyx, stage):
        expect(page.locator(".total")).to_have_text(str(roll["total"]))
    expect(nyx.locator("#roll")).to_contain_text("DC 5")
    expect(stage.locator("#show")).to_contain_text("DC 5")

    nsbu.text("roll tech --dc 3 --faces 2 -c rook")
    rook.get_by_role("button", name="2 tokens: pop off to a d6 and pass").click()
    expect(stage.locator(".verdict strong")).to_contain_text(re.compile("pass|success"))
    assert nsbu.json("show -c rook")["dice"]["tech"] != "d4"

    nsbu.text("track hp 5/9 -c rook")
    open_tab(rook, "Sheet")
    rook.get_by_role("button", name="hp up").click()
    expect(stage.locator("#heroes")).to_contain_text("hp 6/9")
    nsbu.text("end-session --all")
    expect(stage.locator("#show")).to_contain_text("That's a wrap")


def test_a_classic_scene_with_a_friend_paying(nsbu, visit):
    nsbu.seat("Jack", rules="classic")
    nsbu.seat("Liv", rules="classic", tokens=9)
    jack, liv, stage = visit("Jack"), visit("Liv"), visit()
    nsbu.text("roll stunts 3 --faces 1 -c jack")
    expect(jack.locator("#choices")).to_contain_text("Could pay for you: Liv")
    liv.get_by_role("button", name="Help Jack").click()
    liv.get_by_role("button", name="Pay for Jack's Stunts").click()
    for page in (jack, stage):
        expect(page.locator(".verdict")).to_contain_text("Liv paid")
        expect(page.locator(".verdict strong")).to_have_text("pass")
    expect(liv.locator(".tokens b")).to_have_text(str(nsbu.json("show -c liv")["tokens"]))
    assert nsbu.json("show -c liv")["tokens"] < 9


@pytest.mark.parametrize(
    ("button", "terms"),
    [
        ("Adv", {"edge": "advantage"}),
        ("Dis", {"edge": "disadvantage"}),
        ("Half", {"took_half": True, "total": 4}),
    ],
)
def test_a_pressed_button_sets_the_terms_of_one_roll(nsbu, visit, button, terms):
    nsbu.seat("Jack", rules="classic", dice={"stunts": "d8"})
    jack = visit("Jack")
    toggle = jack.get_by_role("button", name=button, exact=True)
    toggle.press("Enter")  # A tap so soon, where the picker's was, would count as its bounce.
    expect(toggle).to_have_attribute("aria-pressed", "true")
    jack.get_by_label("DC", exact=True).fill("3")
    jack.get_by_role("button", name="Stunts, d8").click()
    expect(jack.locator("#roll .total")).to_be_visible()
    has({"edge": None, "took_half": False} | last_roll(nsbu, "jack"), dc=3, **terms)
    expect(toggle).to_have_attribute("aria-pressed", "false")


def test_a_chain_falls_die_by_die(vic, visit):
    stage = visit(motion="no-preference")
    expect(stage.locator("#show")).to_have_text("Roll something")
    stage.evaluate(
        """() => {
          window.counts = new Set();
          const count = () => counts.add(document.querySelectorAll('.die:not(.waiting)').length);
          new MutationObserver(count).observe(document.body, {subtree: true, attributes: true});
        }"""
    )
    vic.text("roll dex 15 --faces 4,6,5")
    expect(stage.locator(".total")).to_be_visible()
    assert [count for count in stage.evaluate("[...counts]") if count] == [1, 2, 3]
    expect(stage.locator("#spoken")).to_contain_text("4 on a d4, then 6 on a d6, then 5 on a d8")


def test_names_and_notes_stay_text(nsbu, visit):
    nsbu.text(["new-character", MARKUP])
    phone, stage = visit("onerror"), visit()
    nsbu.text(["roll", "dex", "--note", MARKUP])
    expect(stage.locator(".note")).to_have_text(MARKUP)
    expect(stage.locator(".heading b")).to_have_text(MARKUP)
    expect(phone.locator("#feed li").first).to_contain_text(MARKUP)
    assert phone.locator("img").count() == stage.locator("img").count() == 0


def test_pages_say_when_the_server_is_gone_and_catch_up(vic, served, visit):
    phone, stage = visit("Vic"), visit()
    expect(stage.locator(".coin")).to_have_text("4")
    served.stop()
    expect(phone.locator("#link")).to_contain_text("Connection lost")
    vic.text("award 3")
    served.start()
    expect(phone.locator(".tokens b")).to_have_text("7")
    expect(stage.locator(".coin")).to_have_text("7")
    expect(phone.locator("#link")).to_be_empty()


def test_the_keyboard_rolls_and_a_double_tap_rolls_once(vic, visit):
    phone = visit("Vic")
    expect(phone.get_by_role("button", name="Stealth")).to_be_enabled()
    phone.get_by_role("button", name="Stealth").focus()
    phone.keyboard.press("Enter")
    phone.keyboard.press("Enter")
    expect(phone.locator("#spoken")).to_contain_text("Stealth")
    assert len(vic.json("log")["entries"]) == 1
    assert phone.evaluate("document.documentElement.scrollWidth") == 360


def test_a_classic_scene_from_an_empty_table(nsbu, served, visit):
    """The GM types one line for each roll, and no player types a number."""
    served.stop()
    served.start("--rules", "classic")
    stage, phones = visit(), {}
    for name, ability in (("Jen", "Burglar"), ("Vic", "Loyal")):
        phones[name] = phone = visit("New hero")
        phone.get_by_label("Name", exact=True).fill(name)
        phone.get_by_label("Catchphrase").fill("Too easy")
        phone.get_by_role("checkbox", name=ability).check()
        phone.get_by_role("button", name="Join").click()
        expect(phone.locator(".who")).to_have_text(name)
    jen, vic = phones.values()

    def answer(phone, name, words):
        phone.get_by_role("button", name=f"Roll {words}").click()
        expect(phone.locator("#call button")).to_have_count(0)
        expect(phone.locator("#roll .total")).to_have_text(str(last_roll(nsbu, name)["total"]))

    nsbu.play("ask jen sneak 3 past the guards")
    expect(jen.locator("#call")).to_contain_text("50% to pass")
    expect(stage.locator("#show")).to_contain_text("Roll Sneak, DC 3")
    answer(jen, "jen", "Sneak, DC 3")

    nsbu.play("ask all stunts 1")
    answer(vic, "vic", "Stunts")
    expect(stage.locator(".result")).to_contain_text(["…", "pass"])
    served.stop()
    served.start()
    answer(jen, "jen", "Stunts")
    expect(stage.locator(".winner")).to_have_text("the group passes")

    # Jen's d20 does not repeat, so she is sure to fall short of 22 and Vic to save her.
    nsbu.play(
        "villain Krull", "award 60 vic", "edit jen die tough=d20 house-rule d20_repeats=false"
    )
    nsbu.play("ask krull brawl half +20 vs jen")
    answer(jen, "jen", "Tough against Krull, who rolled 22")
    expect(stage.locator(".winner")).to_have_text("Krull wins")
    vic.get_by_role("button", name="Help Jen").click()
    vic.get_by_role("button", name="pass (100%)").click()
    expect(stage.locator(".winner")).to_have_text("Jen wins")
    has(nsbu.json("show jen"), injury=None)

    open_tab(vic, "Roll")
    vic.get_by_role("button", name="Pick 2 free abilities").click()
    vic.get_by_role("button", name="Buy Grit for free").click()
    expect(vic.locator("#powers")).to_contain_text("Grit")
    nsbu.play("track alarm 2/6 table", "jen hot faces 4,6,1")
    expect(stage.locator("#clocks")).to_have_text("alarm 2/6")
    expect(stage.locator(".catchphrase")).to_have_text("“Too easy”")


def test_an_attack_is_a_tap_and_a_target_and_the_dying_get_their_save(nsbu, visit):
    nsbu.do(
        "new-character Brann --hp 9 --attack axe=+5,1d8; villain Goblin --count 2 --hp 50 --ac 9"
    )
    nsbu.do("turns start --order brann,goblins")
    phone, stage = visit("Brann"), visit()
    phone.get_by_role("button", name="Axe").click()
    phone.get_by_role("button", name="Goblin 2").click()
    expect(phone.locator("#tray-title")).to_have_text("Axe at Goblin 2")
    damage = nsbu.json("verdict pass")["damage"]
    expect(stage.locator("#show")).to_contain_text("Brann Axe at Goblin 2")
    expect(stage.locator(".moment.damage")).to_have_text(f"{damage} damage")
    assert nsbu.json("show goblin 2")["counters"]["hp"]["value"] == 50 - damage
    nsbu.text("track hp 0")
    expect(phone.get_by_role("button", name="Axe +5")).to_be_disabled()
    phone.get_by_role("button", name="Roll a death save").click()
    expect(stage.locator(".heading")).to_have_text("Brann Death Save")


def test_a_pass_offers_inspiring_and_then_an_ally(nsbu, visit):
    nsbu.do("new-character Liv --rules classic; new-character Jack; gain Inspiring")
    phone = visit("Jack")
    nsbu.text("roll wits 2 --faces 2")
    phone.locator("#tray").get_by_role("button", name="Use Inspiring").click()
    phone.get_by_role("button", name="Liv").click()
    expect(phone.locator("#tray-title")).not_to_contain_text("for whom")
    has(nsbu.json("show liv"), tokens=1)
