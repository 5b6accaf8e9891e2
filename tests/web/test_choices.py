"""A phone offers only choices that would succeed, and keeps the player's selections."""

import pytest
from playwright.sync_api import expect

from tests.support.driver import has
from tests.web.test_phone import button


def hero(served, place=0):
    return served.table()["characters"][place]


def offered(served):
    return [choice["words"] for choice in hero(served)["roll"]["choices"]]


@pytest.fixture
def jo(nsbu):
    nsbu.seat("Jo", rules="classic")
    nsbu.seat("Liv", rules="classic", tokens=20)
    nsbu.do("use jo; villain Krull --die all=d8")
    return nsbu


def test_a_notice_covers_no_counters_buttons(vic, visit):
    vic.do("track hp 20/20; track ammo 9")
    phone = visit("Vic", size=(320, 568), tab="Sheet")
    button(phone, "hp down").click()
    expect(phone.locator("#notice")).to_contain_text("19/20")
    notice, header = (phone.locator(part).bounding_box() for part in ("#notice", "header"))
    assert notice["y"] + notice["height"] <= header["y"] + header["height"]


def test_what_is_typed_and_picked_outlasts_news(jo, visit):
    jo.do("award 9 -c jo; track ammo 9 -c jo")
    phone = visit("Jo", tab="Sheet")
    phone.get_by_label("ammo: how much").fill("7")
    button(phone, "Buy an ability").click()
    skill = phone.locator("#tray").get_by_label("Skill for Trained")
    [picked] = skill.select_option(index=3)
    jo.do("roll wits --faces 2 -c liv; track fuel 2 -c jo; gain Grit -c jo")
    expect(phone.locator("#powers")).to_contain_text("Grit")
    expect(phone.get_by_label("ammo: how much")).to_have_value("7")
    expect(skill).to_have_value(picked)


@pytest.fixture
def brann(nsbu):
    nsbu.do("new-character Brann --hp 9 --ac 9 --attack axe=+5,1d8")
    nsbu.do("villain Goblin --count 3 --hp 50 --ac 9 --attack bite=+0,1")
    return nsbu


def test_with_no_turns_the_targets_are_the_villains_whom_players_have_seen(brann, served):
    assert served.table()["targets"] == []
    brann.play("goblin 1 bite vs brann", "goblin 2 takes 1")
    brann.play("goblin 3 stealth secret", "edit goblin 3 hp 40")
    assert served.table()["targets"] == ["Goblin 1", "Goblin 2"]
    has(served.post("roll", character="Brann", check="axe", versus="Goblin 2").json(), dc=9)
    assert served.post("roll", character="Brann", check="axe", versus="Goblin 3").status_code == 404


@pytest.mark.parametrize("call", ["ask brann axe", "ask brann axe vs goblin 1"])
def test_a_target_that_was_picked_outlasts_a_call(brann, visit, call):
    brann.text("turns start --order brann,goblins")
    phone = visit("Brann")
    button(phone, "Axe +5").click()
    brann.text(call)
    expect(phone.locator("#call")).to_contain_text("Roll Axe")
    phone.locator("#tray").get_by_role("button", name="Goblin 2").click()
    expect(phone.locator("#tray-title")).to_have_text("Axe at Goblin 2")
    assert bool(brann.json("ask")["calls"][0]["passed"] is None) == ("goblin" in call)


def test_a_spend_after_the_gms_fail_says_that_it_still_fails(jo, served):
    jo.do("award 9 -c jo; roll wits 9 --faces 2 -c jo; verdict fail")
    assert offered(served) == [
        "Spend 2 tokens: blow up to a d6, but still fail, as the GM has ruled"
    ]


def test_an_undone_roll_leaves_a_friends_bar_and_tray(jo, visit):
    liv = visit("Liv")
    jo.do("ask jo wits 3; answer jo --faces 1")
    button(liv, "Help Jo").click()
    button(liv, "Pay for Jo's Wits").click()
    expect(liv.locator("#tray-title")).to_have_text("Jo's Wits")
    jo.do("undo; undo")
    expect(liv.locator("#tray")).to_be_hidden()
    expect(button(liv, "Help Jo")).to_have_count(0)


def test_a_half_that_is_sure_to_be_fatal_is_confirmed(jo, visit):
    jo.do("injure -c jo; injure -c jo; injure -c jo; ask jo tough 20")
    phone, before = visit("Jo"), jo.files()
    button(phone, "Half").click()
    button(phone, "Roll Tough").click()
    expect(phone.locator("#choices")).to_contain_text("fatal")
    assert jo.files() == before
    button(phone, "Do it anyway").click()
    expect(phone.locator("#roll .total")).to_have_text("2")


def test_a_friend_may_pay_just_to_avoid_the_injury(jo, served):
    jo.do("edit jo --die tough=d20; roll tough 18 --faces 7 -c jo")
    [choice] = [c for c in hero(served)["roll"]["choices"] if "injury" in c["words"]]
    assert choice["words"].startswith("Liv pays")
    has(served.post(choice["route"], **choice["body"]).json(), passed=False, injury=None)


def test_martial_artist_needs_a_foe(jo, served, visit):
    jo.do("gain 'Martial Artist' -c jo; award 5 -c jo; turns start --order jo,krull")
    before = jo.files()
    answer = served.post("roll", character="Jo", check="brawl", effects=["Martial Artist"])
    assert (answer.json()["code"], jo.files()) == ("does-not-apply", before)
    phone = visit("Jo")
    expect(button(phone, "Adv")).to_be_visible()
    expect(phone.locator("#toggles")).not_to_contain_text("Martial Artist")
    phone.locator("#versus").select_option("Krull")
    expect(phone.locator("#toggles")).to_contain_text("Martial Artist")


def test_martial_artist_works_on_a_called_contest(jo, served):
    jo.do("gain 'Martial Artist' -c jo; award 5 -c jo")
    call = jo.json("ask jo brawl vs krull")["calls"][0]["id"]
    roll = served.post("answer", character="Jo", call=call, effects=["Martial Artist"]).json()
    has(roll["against"], character="Krull", check="wits")
    assert roll["passed"] is not None


def test_a_contest_shows_the_stress_that_decided_it(nsbu, served):
    nsbu.seat("Nyx", rules="flux", stress=2)
    nsbu.do("villain Krull; roll krull fight vs nyx --faces 2 --their-faces 3")
    assert "Krull's 2 + 2 stress" in str(hero(served)["roll"])
    assert "Krull's 2 + 2 stress" in nsbu.text("log")


def test_a_calls_whole_note_is_in_sight(jo, visit):
    note = "past the sleeping guards, under the laser grid and out through the kitchen window"
    jo.text(f"ask jo sneak 6 {note}")
    shown = visit("Jo").get_by_text(note).first
    expect(shown).to_be_in_viewport(ratio=1)
    assert shown.evaluate("(node) => node.scrollWidth <= node.clientWidth")


def test_a_player_lends_a_die_and_doubles_their_tokens(jo, visit):
    jo.do("edit liv --die drive=d10; gain 'Skill Die' -c liv; gain 'Double Explosion' -c liv")
    liv = visit("Liv")
    button(liv, "Use La Familia: Skill Die").click()
    expect(liv.get_by_label("Die to lend").locator(":checked")).to_have_text("Drive d10")
    liv.locator("#tray").get_by_role("button", name="Jo").click()
    expect(liv.locator("#tray-title")).not_to_contain_text("for whom")
    has(jo.json("roll drive --faces 9 -c jo"), total=9)
    jo.text("roll wits --faces 4,6,1 -c liv")
    liv.locator("#tray").get_by_role("button", name="Double Explosion").click()
    expect(liv.locator(".tokens b")).to_have_text("40")


def test_the_attacks_of_a_hero_who_cannot_attack_are_off(brann, served):
    brann.text("gain Stunned -c brann")
    assert [each["is_off"] for each in hero(served)["attack_buttons"]] == [True]
    assert not any(each["is_off"] for each in hero(served)["buttons"])


@pytest.mark.parametrize("roll", ["18 --faces 7", "9 --faces 7", "23 --faces 19"])
def test_a_friends_choice_is_also_worded_for_the_payer(jo, served, roll):
    jo.do(f"edit jo --die tough=d20; roll tough {roll} -c jo")
    choices = hero(served)["roll"]["choices"]
    paid = [c["words"] for c in choices if "from" in c["body"]]
    expected = [words.replace("Liv pays", "Pay").replace(" for Jo", "") for words in paid]
    assert expected
    assert [c["payer_words"] for c in choices if "payer_words" in c] == expected


def test_an_effect_that_is_a_choice_gets_no_second_button(jo, visit):
    limits = ["--when", "face-1", "--uses", "1/scene", "-c", "jo"]
    jo.text(["gain", "Second Wind", "--does", "bonus 3", *limits])
    jo.text(["gain", "Second", "--does", "cash-in", *limits])
    phone = visit("Jo")
    jo.text("roll wits 3 --faces 1 -c jo")
    expect(button(phone.locator("#choices"), "Use Second")).to_have_count(1)
    expect(button(phone.locator("#choices"), "Second Wind")).to_have_count(1)
