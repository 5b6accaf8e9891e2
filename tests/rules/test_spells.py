"""Casting spells."""

import pytest

from nsbu_cli import Referee
from nsbu_cli.actions.framework.dispatch import dry_run
from nsbu_cli.actions.players.player_view import public_entry
from nsbu_cli.chat.messages import format_entry_for_chat
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.rules.book.spells import find_spell, is_spell, spell_names


@pytest.fixture
def gm(tmp_path):
    gm = Referee(tmp_path)
    for name, like in (("Wyn", "wizard"), ("Sera", "cleric"), ("Pip", "rogue")):
        gm.new_character(name, like=like)
    gm.villain("Ogre", like="ogre")
    return gm


def sheet(gm, name):
    return gm.show(name).sheet


def effects(gm, name):
    return {each.name for each in sheet(gm, name).effects if each.kind == "condition"}


def test_bless_ends_when_its_caster_is_stunned(gm):
    gm.cast("bless", character="sera", targets=["pip"])
    assert (effects(gm, "pip"), effects(gm, "sera")) == ({"Bless"}, {"Concentrating"})
    gm.gain("stunned", character="sera")
    assert effects(gm, "pip") == set()
    with pytest.raises(Refusal, match="Stunned"):
        gm.cast("healing word", character="sera")


def test_a_second_concentration_spell_ends_the_first(gm):
    gm.cast("bless", character="sera", targets=["pip"])
    gm.cast("hold person", character="sera", targets=["ogre"], faces=[1])
    assert (effects(gm, "pip"), effects(gm, "ogre")) == (set(), {"Paralyzed"})
    gm.cast("bless", character="sera", targets=["wyn"])
    assert (effects(gm, "wyn"), effects(gm, "ogre")) == ({"Bless"}, set())


@pytest.mark.parametrize(("level", "dice"), [(None, "8d6 fire"), (5, "10d6 fire")])
def test_a_mages_fireball(gm, level, dice):
    gm.villain("Mage", like="mage")
    [save] = gm.cast("fireball", character="mage", targets=["pip"], level=level).rolls
    assert (save.record.check, save.outcome.roll.damage.expression) == ("dex-save", dice)
    assert save.dc == 14


def test_scorching_ray_is_three_attacks_and_one_change(gm):
    cast = gm.cast("scorching ray", character="wyn", targets=["ogre"], faces=[15, 15, 15])
    assert [roll.passed for roll in cast.rolls] == [True] * 3
    assert sheet(gm, "ogre").hp.value == 59 - sum(roll.record.damage for roll in cast.rolls)
    gm.undo()
    assert sheet(gm, "ogre").hp.value == 59


def test_rays_are_split_as_named(gm):
    targets = ["ogre", "ogre", "ogre", "pip"]
    cast = gm.cast("scorching ray", character="wyn", targets=targets, level=3)
    assert [roll.record.target.lower() for roll in cast.rolls] == targets
    with pytest.raises(Refusal, match="at most 3 targets"):
        gm.cast("scorching ray", character="wyn", targets=targets)


def test_upcasting_does_not_persist(gm):
    [hit] = gm.cast("guiding bolt", character="sera", targets=["ogre"], level=3, faces=[15]).rolls
    assert len(hit.outcome.roll.damage.faces) == 6
    assert sheet(gm, "sera").attacks["guiding-bolt"].damage == "4d6 radiant"


def test_darts_call_for_a_concentration_save_and_healing_restores(gm):
    gm.cast("bless", character="sera")
    full = sheet(gm, "sera").hp.value
    cast = gm.cast("magic missile", character="wyn", targets=["sera"], faces=[4, 4, 3])
    assert [(due.character.name, due.save.dc) for due in cast.follow_ups] == [("Sera", 10)]
    gm.cast("healing potion", character="sera", faces=[1, 2])
    assert sheet(gm, "sera").hp.value == full - 14 + 5


def test_a_sheet_is_asked_for_its_ability_once(gm):
    with pytest.raises(Refusal, match="Which ability") as asked:
        gm.cast("fire bolt", character="pip", targets=["ogre"])
    gm.cast(character="pip", **asked.value.way_out.values)
    own = sheet(gm, "pip").spellcasting
    advice = gm.cast("wish", character="pip").advice
    assert f"The GM resolves Wish: save DC {own.dc}, {own.bonus:+} to hit." in advice


@pytest.mark.parametrize(
    ("name", "caster", "level", "dice", "rays"),
    [
        ("fire bolt", 4, None, "1d10 fire", 0),
        ("fire bolt", 11, None, "3d10 fire", 0),
        ("eldritch blast", 5, None, "1d10 force", 2),
        ("magic missile", 20, 2, "1d4+1 force", 4),
        ("ice storm", 9, 5, "3d8 bludgeoning + 4d6 cold", 0),
        ("spiritual weapon", 9, 5, "2d8+3 force", 0),
        ("healing word", 9, 2, "2d4+3", 0),
    ],
)
def test_scaling(name, caster, level, dice, rays):
    spell = find_spell(name).scaled(caster, level, 3)
    assert (spell.dice, spell.rays) == (dice, rays)


def test_the_chat_announces_a_spell_with_no_roll(gm):
    gm.cast("magic missile", character="wyn", targets=["ogre"], faces=[1, 1, 1])
    [event] = gm.log(last=1).events()
    [text] = format_entry_for_chat(public_entry(event.entry), str).values()
    assert text.startswith("✨ Wyn casts Magic Missile on Ogre.\nOgre takes 6")


def test_every_listed_spell_is_run_or_left_to_the_gm(gm, tmp_path):
    for name in spell_names():
        cast = dry_run(request("cast", "wyn", spell=name, targets=["ogre"]), tmp_path).result
        assert getattr(cast, "rolls", None) or cast.advice[1:] or cast.changes[-1].differences, name
    assert [is_spell(name) for name in ("Fireball", "potion", "turn undead")] == [1, 0, 0]
