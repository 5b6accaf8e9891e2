"""Casting spells from a phone, and what players and the chat learn of a cast."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.driver import has
from tests.web.test_phone import button


@pytest.fixture
def fight(nsbu):
    nsbu.play("new wizard Wyn", "new cleric Sera", "add ogre", "add mage", "roll initiative")
    nsbu.do("villain Lurker --like mage --away")
    return nsbu


def test_a_higher_level_takes_more_targets(fight, visit):
    fight.do("new-character Ann; new-character Bo")
    phone = visit("Sera")
    button(phone, "Heal or aid").click()
    phone.get_by_label("Level of Bless").select_option("2")
    heroes = ("Wyn", "Sera", "Ann", "Bo")
    for name in ("Bless", *heroes, "Confirm"):
        button(phone.locator("#tray"), name).click()
    expect(phone.locator("#feed")).to_contain_text("Sera casts Bless")
    for name in heroes:
        assert "Bless" in fight.text(f"show {name}")


def test_a_healer_sees_health_and_is_told_the_amount(fight, visit):
    fight.do("edit wyn --hp 90; track hp 1 -c wyn")
    phone = visit("Sera")
    button(phone, "Heal or aid").click()
    for name in ("Healing Word", "1/90"):
        button(phone.locator("#tray"), name).click()
    expect(phone.locator("#feed")).to_contain_text("Healing Word")
    healed = fight.json("show wyn")["counters"]["hp"]["value"] - 1
    expect(phone.locator("#roll")).to_contain_text(str(healed))


def test_a_spell_that_is_not_listed_can_be_typed(fight, visit):
    phone = visit("Sera")
    button(phone, "Cast a spell").click()
    phone.get_by_label("Another spell").fill("thaumaturgy")
    for name in ("Aim", "Cast with no target"):
        button(phone.locator("#tray"), name).click()
    expect(phone.locator("#feed")).to_contain_text("Sera casts Thaumaturgy")


def test_a_player_reaches_heroes_and_known_foes(fight, served):
    rays = {"character": "Wyn", "spell": "scorching ray"}
    has(served.post("cast", **rays, targets=["Lurker"]).json(), code="unknown-character")
    has(served.post("cast", **rays, targets=["Ogre"], ability="cha").json(), code="forbidden")
    answer = served.post("cast", **rays, targets=["Ogre"]).json()
    assert answer["did"].count("Ogre") == 3
    darts = served.post("cast", character="Wyn", spell="magic missile", targets=["Ogre"])
    assert (darts.status_code, "/59" in darts.text) == (200, False)


def test_players_see_a_villains_spell_but_not_its_numbers(fight, served):
    fight.do(
        "cast wish -c mage --level 9; cast bless -c lurker; cast bless -c mage --targets lurker"
    )
    feed = json.dumps(served.table()["feed"])
    assert "Mage casts Wish." in feed
    assert not any(secret in feed for secret in ("DC 14", "level 9", "Lurker"))
