"""Entering the faces of physical dice, over HTTP and on the phone."""

import pytest
from playwright.sync_api import expect

from tests.support.driver import has


@pytest.fixture
def allowed(vic, served):
    served.stop()
    return served.start("--real-dice")


def wanted(nsbu, served, route, **body):
    """The die that a request still lacks. Asking must change nothing."""
    before, answer = nsbu.files(), served.post(route, character="Vic", **body)
    assert (answer.status_code, answer.json()["code"], nsbu.files()) == (
        422,
        "out-of-faces",
        before,
    )
    return answer.json()["die"]


def test_faces_are_refused_unless_the_gm_allows_them(vic, served):
    answer = served.post("roll", character="Vic", check="dex", faces=[3])
    has(answer.json(), code="bad-request", field="faces")
    assert (served.table()["real_dice"], vic.json("log")["entries"]) == (False, [])


def test_a_chain_is_asked_for_die_by_die_and_saved_whole(vic, allowed):
    dice = [wanted(vic, allowed, "roll", check="dex", faces=f) for f in ([], [4], [4, 6])]
    assert dice == ["d4", "d6", "d8"]
    roll = allowed.post("roll", character="Vic", check="dex", faces=[4, 6, 5]).json()
    has(roll, total=15, die="d8", real_dice=True)
    assert "own dice" in roll["details"]
    for line in ("spend-tokens", "log", "log --markdown"):
        assert "own dice" in vic.text(line)


def test_the_gms_real_dice_are_not_called_the_players_own(vic):
    has(vic.json("roll dex --faces 3"), real_dice=True)
    assert "own dice" not in vic.text("log")


@pytest.mark.parametrize("faces", [[5], [3, 1], [-1], ["x"], 3])
def test_faces_that_no_die_showed_change_nothing(vic, allowed, faces):
    answer = allowed.post("roll", character="Vic", check="dex", faces=faces)
    assert (answer.status_code, vic.json("log")["entries"]) == (422, [])


def test_an_answer_takes_the_pair_of_an_advantage(vic, allowed):
    call = vic.json("ask dex 3 adv")["calls"][0]["id"]
    lack = allowed.post("answer", character="Vic", call=call, faces=[4]).json()
    assert (lack["die"], "second die of your advantage" in lack["error"]) == ("d4", True)
    roll = allowed.post("answer", character="Vic", call=call, faces=[1, 3]).json()
    has(roll, total=3, dropped_face=1, passed=True, real_dice=True, own_dice=True)


def test_a_spend_asks_only_if_it_blows_up_and_then_marks_the_roll(vic, allowed):
    vic.text("roll dex 9 --faces 2")
    roll = allowed.table()["characters"][0]["roll"]["id"]
    plain = allowed.post("spend", character="Vic", roll=roll, tokens=2, faces=[]).json()
    assert (plain["total"], "own dice" in plain["details"]) == (3, False)
    assert wanted(vic, allowed, "spend", roll=plain["id"], tokens=2, faces=[]) == "d6"
    blown = allowed.post("spend", character="Vic", roll=plain["id"], tokens=2, faces=[5]).json()
    assert (blown["total"], "own dice" in blown["details"]) == (9, True)


def test_a_reroll_takes_a_face(vic, allowed):
    vic.do("gain Lucky --does reroll --uses 1; roll dex 3 --faces 1")
    asked = {"name": "Lucky", "roll": allowed.table()["characters"][0]["roll"]["id"]}
    assert wanted(vic, allowed, "invoke", faces=[], **asked) == "d4"
    has(allowed.post("invoke", character="Vic", faces=[3], **asked).json(), total=3, passed=True)


def test_nsbu_throws_the_damage_the_extra_dice_and_the_foes_side(vic, allowed):
    vic.do("edit --attack axe=+5,1d8; gain Bless; villain Ogre --hp 50 --ac 5")
    vic.do("turns start --order vic,ogre")
    hit = allowed.post("roll", character="Vic", check="axe", versus="Ogre", faces=[10]).json()
    assert hit["total"] == 15 + hit["effect_dice"][0]["value"]
    assert 1 <= hit["damage"] <= 8
    contest = allowed.post("roll", character="Vic", check="str", versus="Ogre", faces=[3]).json()
    assert (contest["total"], "real_dice" in contest["against"]) == (3, False)


def test_one_tap_for_each_face_and_closing_saves_nothing(vic, allowed, visit):
    phone = visit("Vic")
    tray = phone.locator("#tray")
    phone.get_by_role("button", name="I roll my own").press("Enter")
    phone.get_by_role("button", name="Strength, d4").click()
    tray.get_by_role("button", name="4").click()
    expect(phone.locator("#tray-title")).to_have_text("Roll a d6")
    expect(tray).to_contain_text("Your d4 blows up!")
    phone.get_by_role("button", name="Close").click()
    phone.reload()
    phone.get_by_role("button", name="Dexterity, d4").click()
    for die, face in (("d4", "4"), ("d6", "2")):
        expect(phone.locator("#tray-title")).to_have_text(f"Roll a {die}")
        assert vic.json("log")["entries"] == []
        tray.get_by_role("button", name=face).click()
    expect(phone.locator("#roll .total")).to_have_text("6")
    expect(phone.locator(".verdict")).to_contain_text("own dice")
    has(vic.json("show")["dice"], dex="d6", str="d4")


def test_the_faces_so_far_are_shown_and_back_takes_one_away(vic, allowed, visit):
    phone = visit("Vic", size=(360, 640))
    tray = phone.locator("#tray")
    phone.get_by_role("button", name="I roll my own").press("Enter")
    phone.get_by_role("button", name="Strength, d4").click()
    for face, shown in (("4", "d4 showed 4"), ("6", "d6 showed 6")):
        tray.get_by_role("button", name=face).click()
        expect(tray.get_by_role("img", name=shown)).to_be_visible()
    tray.get_by_role("button", name="Back").click()
    expect(phone.locator("#tray-title")).to_have_text("Roll a d6")
    expect(tray.get_by_role("img")).to_have_count(1)
    tray.get_by_role("button", name="3").click()
    expect(phone.locator("#roll .total")).to_have_text("7")


def test_a_spell_attack_takes_real_dice(vic, allowed, visit):
    vic.play("new wizard Wyn", "add ogre", "turns start --order wyn,ogre")
    phone = visit("Wyn", size=(360, 640))
    phone.get_by_role("button", name="I roll my own").press("Enter")
    phone.get_by_role("button", name="Cast a spell").click()
    for name in ("Scorching Ray", "Ogre", "Confirm"):
        phone.locator("#tray").get_by_role("button", name=name).first.click()
    expect(phone.locator("#tray-title")).to_contain_text("Roll a d")
