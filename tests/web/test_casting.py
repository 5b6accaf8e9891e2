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


def test_the_cast_form(fight, visit):
    phone = visit("Sera")
    button(phone, "Spell or potion").click()
    phone.get_by_label("Spell", exact=True).fill("bless")
    phone.get_by_role("checkbox", name="Wyn").check()
    phone.get_by_role("button", name="Cast", exact=True).click()
    expect(phone.locator("#feed")).to_contain_text("Sera casts Bless on Wyn")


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
