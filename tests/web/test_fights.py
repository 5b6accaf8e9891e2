"""A 5e fight from the players' side."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.driver import has
from tests.web.test_phone import button


@pytest.fixture
def fight(nsbu):
    nsbu.play(
        "new wizard Wyn", "new rogue Pip", "add 2 goblins", "add a specter", "roll initiative"
    )
    return nsbu


def last_rolls(nsbu):
    return nsbu.json("log --last 1")["entries"][0]["rolls"]


def test_a_caster_ticks_the_targets(fight, visit):
    phone = visit("Wyn")
    for name in ("Burning Hands dex save", "Goblin 1", "Specter", "Confirm 2"):
        button(phone, name).click()
    expect(phone.locator("#tray")).to_contain_text(re.compile("Specter.*(saves|fails)"))
    assert [(roll["character"], roll["note"]) for roll in last_rolls(fight)] == [
        ("Goblin 1", "Wyn's Burning Hands"),
        ("Specter", "Wyn's Burning Hands"),
    ]


def test_a_sneak_attack_is_offered_after_a_hit(fight, visit):
    phone = visit("Pip")
    expect(phone.locator("#attacks")).to_contain_text("Rapier")
    fight.do("edit 'goblin 1' --hp 99")
    plain = fight.json("roll rapier vs goblin 1 --faces 15 -c pip")["damage"]
    button(phone, "Sneak Attack: a hit").click()
    expect(button(phone, "Sneak Attack: a hit")).to_have_count(0)
    assert last_rolls(fight)[0]["damage"] >= plain + 2


def test_a_player_sets_no_terms_for_a_save_and_reaches_only_foes(fight, served):
    fight.do("villain Lurker --like ogre --away")
    cast = {"character": "Wyn", "check": "shatter"}
    assert served.post("roll", **cast, versus=["Goblin 1"], dc=30).status_code == 422
    for name in ("Lurker", "Pip"):
        has(served.post("roll", **cast, versus=[name]).json(), code="unknown-character")
    attack = served.post(
        "roll", character="Wyn", check="fire-bolt", versus=["Goblin 1", "Goblin 2"]
    )
    assert attack.status_code == 422


def test_players_see_a_villains_conditions_and_none_of_its_defences(fight, served):
    fight.do("villain Lurker --like ogre --away; gain Invisible -c lurker")
    fight.do("gain Wards --does 'resist fire' -c specter; gain Frightened -c specter")
    fight.do("roll rapier vs specter --faces 2 -c pip")
    table = served.table()
    assert table["foe_conditions"]["Specter"] == ["Frightened"]
    story = [line for item in table["feed"] for line in item["story"]]
    assert {"name": "Specter", "words": "gains Frightened"} in story
    shown = json.dumps(table) + fight.text("log --markdown")
    assert [word for word in ("Lurker", "Invisible", "Wards", "necrotic") if word in shown] == []
