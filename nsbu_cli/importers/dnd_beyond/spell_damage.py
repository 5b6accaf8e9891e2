"""What a D&D Beyond spell deals on a hit or a failed save.

A spell lists every die that its text names, whatever it is for. Only the text tells whether a
failed save deals it, and whether a pass takes half.
"""

import re
from typing import Any, NamedTuple

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.dnd_beyond.schema import dicts_in
from nsbu_cli.importers.shared.combat_stats import is_special_spell
from nsbu_cli.importers.shared.imported_character import (
    get_nested,
    html_to_plain_text,
    slugify_name,
)
from nsbu_cli.rules.book.spells import cantrip_extra_dice

_MAX_TEXT_LENGTH, _MAX_DAMAGE_PARTS = 5000, 20
_DICE_SCALING_TYPE_ID = 15  # The `typeId` of a step at which a spell's dice grow.
_ON_A_FAILURE = re.compile(r"\bfail|\bor (it )?(takes?|taking)\b|\bunless the sav")
_HALF = re.compile(r"half (as much|the (initial )?damage|damage|that damage)")
_MULTIPLE_RAYS = re.compile(r"\b(rays|beams|darts)\b", re.IGNORECASE)
_ELDRITCH_BLAST = "eldritch-blast"  # It gains beams with level, while other cantrips gain dice.
_UNSCALED_CANTRIPS = (_ELDRITCH_BLAST, "magic-stone")

_COMPLEX_DAMAGE_REASON = "its damage is not simply dealt on a hit or a failed save"
_ONE_RAY_NOTE = "The attack of {} is one ray or beam. Roll it once for each."
_NO_TYPE_NOTE = "The damage of {} has no type, as the caster picks one."
_BASE_DAMAGE_NOTE = "The damage of {} is the base damage. A spell's text may change it or add more."


class SpellDamage(NamedTuple):
    parts: list[tuple[str, str]]  # Pairs of dice and damage type.
    adds_ability: bool
    is_halved: bool
    note: str  # An issue to report, with `{}` for the spell's name.


def damage_modifiers(spell: dict[str, Any]) -> list[dict[str, Any]]:
    return [mod for mod in dicts_in(spell.get("modifiers")) if mod.get("type") == "damage"]


def read_spell_damage(spell: dict[str, Any], level: int) -> SpellDamage:
    word, mods = slugify_name(str(spell.get("name"))), damage_modifiers(spell)
    if spell.get("asPartOfWeaponAttack"):
        raise Refusal("it adds to the attack of a weapon")
    if is_special_spell(word) or len(mods) > _MAX_DAMAGE_PARTS or not _dice(mods[0]):
        raise Refusal(_COMPLEX_DAMAGE_REASON)
    text = html_to_plain_text(spell.get("description"))
    is_cantrip, is_attack = not try_parse_int(spell.get("level")), spell.get("requiresAttackRoll")
    dealt, note = _immediate_damage(mods, text)
    dice = re.compile(rf"\b{re.escape(_dice(dealt[0]).split()[0])}\b")
    on_a_failure = any(dice.search(s) and _ON_A_FAILURE.search(s) for s in text.split("."))
    if is_attack and on_a_failure:
        raise Refusal(_COMPLEX_DAMAGE_REASON)
    if not is_attack:
        if not (text or is_cantrip):
            raise Refusal("the file does not say what a save does to its damage")
        if text and not on_a_failure:
            raise Refusal(_COMPLEX_DAMAGE_REASON)
    elif _MULTIPLE_RAYS.search(_restriction(mods[0])) or (
        word == _ELDRITCH_BLAST and cantrip_extra_dice(level)
    ):
        note = _ONE_RAY_NOTE
    grows = is_cantrip and cantrip_extra_dice(level) and word not in _UNSCALED_CANTRIPS
    parts = [
        (
            _scaled_cantrip_dice(mod, level) if grows else _dice(mod),
            "" if note == _NO_TYPE_NOTE else _damage_type(mod),
        )
        for mod in dealt
    ]
    return SpellDamage(parts, bool(dealt[0].get("usePrimaryStat")), bool(_HALF.search(text)), note)


def _immediate_damage(mods: list[dict[str, Any]], text: str) -> tuple[list[dict[str, Any]], str]:
    """Return the damage modifiers that apply immediately, and a note about any others."""
    first, *rest = mods
    if not rest:
        return mods, _BASE_DAMAGE_NOTE if _restriction(first) else ""
    both = [f"{_dice(mod)} {_damage_type(mod)} damage" for mod in mods]
    if " and ".join(both) in text or " and ".join(reversed(both)) in text:
        return mods, ""
    is_alike = {*map(_dice, mods)} == {_dice(first)} and len({*map(_damage_type, mods)}) == len(
        mods
    )
    if is_alike and (len(mods) > 2 or f" or {both[1]}" in text):
        return [first], _NO_TYPE_NOTE
    if not _restriction(first) and all(map(_restriction, rest)):
        return [first], _BASE_DAMAGE_NOTE
    raise Refusal(_COMPLEX_DAMAGE_REASON)


def _scaled_cantrip_dice(mod: dict[str, Any], level: int) -> str:
    """Return a cantrip's dice at this level. Each scaling step gives the total, not an increase."""
    steps = {
        try_parse_int(step.get("level")) or 0: get_nested(step, ["dice", "diceString"])
        for step in dicts_in(get_nested(mod, ["atHigherLevels", "higherLevelDefinitions"]))
        if step.get("typeId") == _DICE_SCALING_TYPE_ID
    }
    if not (dice := steps.get(max((at for at in steps if at <= level), default=0))):
        raise Refusal("the file does not say how its dice grow")
    return str(dice)


def _dice(mod: dict[str, Any]) -> str:
    return str(get_nested(mod.get("die") or mod.get("dice"), ["diceString"]) or "").strip()[
        :_MAX_TEXT_LENGTH
    ]


def _damage_type(mod: dict[str, Any]) -> str:
    return str(mod.get("subType"))


def _restriction(mod: dict[str, Any]) -> str:
    return str(mod.get("restriction") or "").strip()
