"""Spells that raise AC or are left to the GM, saves that stay due, and inspiration."""

import pytest


@pytest.fixture
def fight(nsbu):
    nsbu.play("5e", "new fighter Brann", "new wizard Wyn", "add mage")
    return nsbu


def dc_to_hit(fight):
    return fight.json("roll longsword vs mage -c brann --faces 2")["dc"]


@pytest.mark.parametrize(("spell", "ac"), [("mage armor", 15), ("shield", 17), ("haste", 14)])
def test_a_spell_raises_ac(fight, spell, ac):
    assert dc_to_hit(fight) == 12
    fight.play(f"mage casts {spell}")
    assert dc_to_hit(fight) == ac


def test_shield_ends_at_the_start_of_the_casters_turn(fight):
    fight.play("turns start order brann,wyn,mage", "mage casts shield", "next")
    assert dc_to_hit(fight) == 17
    fight.play("next")
    assert dc_to_hit(fight) == 12


def test_a_spell_that_the_gm_resolves_still_takes_concentration(fight):
    fight.play("mage casts haste", "mage casts polymorph on brann")
    assert dc_to_hit(fight) == 12
    assert [each.get("spell") for each in fight.json("show mage")["effects"]] == ["Polymorph"]


def test_a_save_that_was_not_made_is_offered_again_and_then_named(fight):
    fight.play("turns start order brann,wyn,mage", "wyn casts haste", "wyn takes 2")
    assert [each["cause"] for each in fight.json("next")["follow_ups"]] == ["Concentrating"]
    assert "did not roll the save for Concentrating" in fight.run("roll dex -c wyn").err
    assert "follow_ups" not in fight.json("next")


def test_a_save_for_an_earlier_spell_is_not_due_for_the_next(fight):
    fight.play("turns start order brann,wyn,mage", "wyn casts haste", "wyn takes 2")
    fight.play("wyn takes 20", "wyn heals 5", "wyn casts haste")
    assert "follow_ups" not in fight.json("next")
    fight.play("wyn takes 1", "wyn casts blur")
    assert "follow_ups" not in fight.json("next")


def test_inspiration_on_a_roll_is_the_kind_that_is_held(fight):
    [bardic] = fight.play("brann dex 12 inspiration")
    assert bardic["effects"] == ["Bardic Inspiration"]
    _, heroic = fight.play("brann gains Heroic Inspiration", "brann dex 12 inspiration")
    assert "Heroic Inspiration rerolls" in heroic["error"]


def test_a_dc_picks_one_of_several_concentration_saves(fight):
    fight.play("mage casts haste", "mage takes 2", "mage takes 22")
    assert fight.json("roll con save 11 --faces 1 -c mage")["effects"] == ["Concentrating"]
    assert fight.json("show mage")["effects"] == []
