"""The guide and tips for new players, and the form with which they join."""

import pytest
from playwright.sync_api import expect

from tests.support.driver import has

SMALL_PHONE = (360, 640)


def button(page, name):
    return page.get_by_role("button", name=name)


def guide(served):
    table = served.table()
    return " ".join(table["guides"][table["characters"][0]["guide"]])


@pytest.mark.parametrize(
    ("sheet", "said", "unsaid"),
    [
        ({}, ["reach the GM's", "2 tokens buy +1", "for good", "hit points"], ["injured", "Half"]),
        ({"rules": "classic"}, ["1 token buys +1", "friend's roll, 2 tokens", "Half"], ["AC"]),
        ({"rules": "flux"}, ["beat the GM's", "pops off", "stress"], ["friend", "blows up"]),
        ({"house_rules": {"tokens_per_point": 3}}, ["3 tokens buy +1"], ["2 tokens buy"]),
    ],
)
def test_how_to_play_follows_the_game_and_its_house_rules(nsbu, served, sheet, said, unsaid):
    nsbu.seat("Jo", **sheet)
    assert [words for words in (*said, *unsaid) if words in guide(served)] == said


def test_each_lesson_is_given_with_the_first_roll_that_it_fits(nsbu, visit):
    nsbu.seat("Jo", rules="classic")
    phone = visit("Jo")
    lessons = phone.locator(".lesson")
    nsbu.text("roll wits 3 --faces 2")
    expect(lessons).to_contain_text(["but not on the roll that earned it"])
    nsbu.text("roll sneak 5 --faces 4,2")
    expect(lessons).to_contain_text(["d4 reached its highest number"])
    phone.reload()
    expect(phone.locator(".who")).to_have_text("Jo")
    nsbu.text("roll hot 5 --faces 4,2")
    expect(phone.locator("#tray-title")).to_have_text("Hot")
    expect(lessons).to_contain_text(["Hot die is now a d6, for good"])


def test_a_first_failure_shows_the_buttons_and_then_one_lesson(nsbu, visit):
    nsbu.seat("Jo", rules="classic", tokens=9)
    phone = visit("Jo", size=SMALL_PHONE)
    expect(phone.locator(".who")).to_have_text("Jo")
    nsbu.text("roll wits 9 --faces 4,2")
    expect(phone.locator(".lesson")).to_have_count(1)
    last = phone.locator("#choices button").last
    expect(last).to_be_in_viewport(ratio=1)
    assert last.bounding_box()["y"] < phone.locator(".lesson").bounding_box()["y"]


def test_enter_in_the_name_box_goes_to_the_grouped_abilities(nsbu, served, visit):
    served.stop()
    served.start("--rules", "classic")
    phone = visit("New hero", size=SMALL_PHONE)
    phone.get_by_label("Name", exact=True).fill("Jo")
    expect(button(phone, "Join")).to_be_enabled()
    phone.keyboard.press("Enter")
    expect(phone.get_by_role("heading", name="Pick 3 abilities")).to_be_focused()
    groups = phone.locator("#joining section")
    assert (groups.count() > 3, groups.get_by_role("checkbox").count()) == (True, 35)
    assert all(words.endswith(".") for words in groups.locator("small").all_inner_texts())
    phone.get_by_role("checkbox", name="Burglar").check()
    button(phone, "Join, and pick abilities later").click()
    expect(phone.locator(".who")).to_have_text("Jo")
    assert [effect["name"] for effect in nsbu.json("show jo")["effects"]] == ["Burglar"]


def test_a_guests_own_hero_has_a_hit_die_and_several_weapons(nsbu, visit):
    phone = visit("New hero", size=SMALL_PHONE)
    phone.get_by_label("Name", exact=True).fill("Jo")
    phone.get_by_role("radio", name="My own numbers").check()
    phone.get_by_label("Hit die").select_option("d10")
    button(phone, "Add a weapon").click()
    phone.keyboard.type("Sword")
    button(phone, "Join").click()
    expect(phone.get_by_role("alert")).to_have_text("Give each weapon a different name.")
    bow = phone.locator(".weapon").last
    bow.get_by_label("Weapon").fill("Longbow")
    bow.get_by_label("Ranged").check()
    bow.get_by_label("Damage").fill("lots")
    button(phone, "Join").click()
    expect(bow.get_by_label("Damage")).to_be_focused()
    bow.get_by_label("Damage").fill("1d8+2")
    button(phone, "Join").click()
    expect(phone.locator(".who")).to_have_text("Jo")
    sheet = nsbu.json("show jo")
    ranged = {name: bool(attack.get("ranged")) for name, attack in sheet["attacks"].items()}
    assert (sheet["hit_die"], ranged) == ("d10", {"sword": False, "longbow": True})


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["ogre club vs jo faces 15"], "Ogre hits you with Club for 4 damage."),
        (["ogre club vs jo faces 2"], "Ogre misses you."),
        (["jo takes 3"], "The GM deals you 3 damage."),
        (["track jo hp +2 from liv"], "Liv heals you for 2 hp."),
        (["track jo hp -2 from lurker"], "The GM deals you 2 damage."),
        (
            ["gain jo Poisoned from ogre"],
            "You are now Poisoned: disadvantage on checks and attacks.",
        ),
        (["give jo 2 tokens"], "The GM gives you 2 tokens."),
        (["liv invoke salve for jo"], "Liv heals you for 3 hp."),
        (["jo dex 9 faces 1"], None),
        (["jo takes 3", "undo"], None),
    ],
)
def test_a_player_is_told_what_was_done_to_them_and_by_whom(nsbu, served, lines, told):
    nsbu.seat("Jo", counters={"hp": "9/20", "ac": 10})
    nsbu.seat("Liv", effects=[{"name": "Salve", "does": ["hp 3"], "for": "ally", "uses": 1}])
    nsbu.do("villain Ogre --hp 9 --attack club=+0,4; villain Lurker --away")
    cursor = served.news()["cursor"]
    assert ["error" in answer for answer in nsbu.play(*lines)] == [False] * len(lines)
    changes = served.news(after=cursor, wait=5)["changes"]
    alerts = [alert for change in changes for alert in change["alerts"]]
    assert [(a["name"], a["words"]) for a in alerts] == ([("Jo", told)] if told else [])


@pytest.mark.parametrize(
    ("before", "line", "alert", "story"),
    [
        (None, "injure liv", "gives you an injury: now mild", "has an injury, now mild"),
        ("mild", "injure liv", "gives you an injury: now moderate", "has an injury, now moderate"),
        ("moderate", "heal liv", "heals you: now mild", "is a little better: mild injury"),
        ("mild", "heal liv", "heals your injury", "is healed"),
    ],
)
def test_a_phone_reports_an_injury_or_a_heal_once(nsbu, served, before, line, alert, story):
    nsbu.seat("Liv", rules="flux", injury=before)
    nsbu.text("note Start")
    cursor = served.news()["cursor"]
    nsbu.play(line)
    [change] = served.news(after=cursor, wait=5)["changes"]
    assert [(a["words"], a["is_bad"]) for a in change["alerts"]] == [
        (f"The GM {alert}.", line == "injure liv")
    ]
    assert change["story"] == [{"name": "Liv", "words": story}]


def test_the_phone_says_who_paid(nsbu, visit):
    nsbu.seat("Jo", rules="classic")
    nsbu.seat("Liv", rules="classic", tokens=9)
    phone = visit("Jo")
    expect(phone.locator(".who")).to_have_text("Jo")
    nsbu.do("roll wits 3 --faces 2 -c jo; spend-tokens 2 --from liv")
    expect(phone.locator("#notice")).to_have_text("Liv pays 2 tokens for your Wits.")


@pytest.mark.parametrize("rules", ["classic", "5e"])
def test_no_effect_is_described_in_its_terms(nsbu, served, rules):
    nsbu.seat("Jo", rules=rules)
    jargon = ["dc -", "dc +", "die brawl", "foe-rolls", "-price", "takes-half", "foes-", "top-"]
    nsbu.text("gain Knack --does 'dc -3' --does 'die dex'" if rules == "5e" else "gain Burglar")
    hero, listings = served.table()["characters"][0], served.table()["listings"]
    shown = [nsbu.text("effects --catalogue"), nsbu.text("effects"), hero["powers"][0]["words"]]
    shown += [listing["words"] for listing in listings.values()]
    assert [word for word in jargon if word in " ".join(shown)] == []
    assert "3 easier" in hero["powers"][0]["words"]


def test_a_guest_gives_their_own_numbers_and_can_fight(nsbu, served):
    sheet = served.post("join", name="Jo", hp=11, ac=14, attacks={"Axe": "+4,1d8+2"}).json()
    assert sheet["counters"] == {
        "hp": {"value": 11, "max": 11},
        "ac": {"value": 14},
        "hit-dice": {"value": 1, "max": 1},
    }
    has(nsbu.json("roll axe --dc 9 --faces 10 -c jo"), total=14, passed=True)


@pytest.mark.parametrize(
    ("field", "value"),
    [("name", "!!"), ("like", "pirate"), ("hp", 0), ("ac", -4), ("attacks", {"Axe": "sharp"})],
)
def test_a_refused_guest_is_told_which_field(nsbu, served, field, value):
    answer = served.post("join", **{"name": "Jo", "hp": 9, field: value})
    assert (answer.status_code, answer.json()["field"], nsbu.sheets()) == (422, field, {})


def test_a_guest_picks_a_ready_hero_with_one_tap(nsbu, visit):
    phone = visit("New hero")
    phone.get_by_label("Name", exact=True).fill("Jo")
    phone.get_by_role("radio", name="Rogue").check()
    button(phone, "Join").click()
    expect(button(phone, "Rapier")).to_be_visible()
    assert nsbu.json("show jo")["counters"]["hp"]["value"] > 0


def test_a_refused_form_keeps_what_was_typed_and_points_at_the_field(nsbu, visit):
    phone = visit("New hero")
    phone.get_by_label("Name", exact=True).fill("Jo")
    phone.get_by_role("radio", name="My own numbers").check()
    phone.get_by_label("Hit points").fill("17")
    phone.get_by_label("Damage").fill("lots")
    button(phone, "Join").click()
    expect(phone.get_by_label("Damage")).to_have_attribute("aria-invalid", "true")
    expect(phone.get_by_label("Damage")).to_be_focused()
    sizes = (
        "[...document.querySelectorAll('input, select')].map((e) => getComputedStyle(e).fontSize)"
    )
    assert min(float(size[:-2]) for size in phone.evaluate(sizes)) >= 16
    phone.get_by_label("Damage").fill("1d6")
    button(phone, "Join").click()
    expect(phone.locator("#counters")).to_contain_text("hp 17/17")


def test_a_rescued_roll_says_where_its_token_went(vic, served):
    vic.text("roll dex 3 --faces 2")
    assert "returned" not in served.table()["characters"][0]["roll"]["lessons"]
    vic.text("spend-tokens pass")
    assert "you return any" in served.table()["characters"][0]["roll"]["lessons"]["returned"]


def test_hit_points_and_conditions_stay_in_sight(vic, visit):
    vic.do("track hp 7/9; gain Poisoned")
    expect(visit("Vic").locator("#state .chip")).to_have_text(["hp 7/9", "Poisoned"])
