"""Parsing an attack as people write it on a sheet: 'Longbow', '+5', '1d8 + 3 Prcg'."""

import re
from contextlib import suppress

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import normalize_minus
from nsbu_cli.importers.shared.combat_stats import (
    AttackCandidate,
    blank_attack_template,
    build_save_attack,
)
from nsbu_cli.importers.shared.imported_character import slugify_name
from nsbu_cli.rules.book.spells import default_spell_attack
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import (
    DAMAGE_TYPES,
    as_magical,
    combine_damage,
    normalize_damage,
)

# Matches text after the dice that continues the sum, as in '1d8 + STR', and is not a damage type.
SUM_CONTINUATION = re.compile(
    rf"[+*\u00d7]|\b(d|x|mod|pb|prof|{'|'.join(ABILITIES)})\b", re.IGNORECASE
)
_DAMAGE = re.compile(r"([-+\ddD\s]*\d)(\D*)")
_DAMAGE_SEPARATOR = re.compile(r"(?<=[^\W\d])\.?\s*(?:\+|plus|&)\s*(?=[0-9])")
_DAMAGE_TYPE_ALIASES = {"b": "bludgeoning", "p": "piercing", "s": "slashing"}
_DAMAGE_TYPE_ALIASES |= {"contondant": "bludgeoning", "perforant": "piercing"}  # French.
_DAMAGE_TYPE_ALIASES |= {"tranchant": "slashing", "feu": "fire", "froid": "cold"}
_RANGED = re.compile(r"bow\b|\b(sling|darts?|blowgun|pistol|musket|arc|fronde)\b", re.IGNORECASE)
_ENCHANTED = re.compile(r"\+\s?[1-3]\b")
_DC = re.compile(r"(?<![+-])\b(?:dc)?([0-9]{1,2})\b")
_PROPERTY = re.compile(
    r"simple|martial|ammunition|finesse|heavy|light|loading|range|reach|special|thrown|two-handed"
    r"|versatile|magical|cleave|graze|nick|push|sap|slow|topple|vex"
)
_PROPERTY_DETAIL = re.compile(r"(range|thrown|ammunition|versatile)\s?\(?[0-9d/+ ]*\)?")
_EXTRA = re.compile(rf"\+\s?([0-9]+(?:d[0-9]+)? (?:{'|'.join(DAMAGE_TYPES)}))(?: damage)?")
_DICE_OR_BONUS = re.compile(r"(\b|[0-9])d[0-9]|\+\s?[0-9]")
_UNPARSABLE_REASON = "it needs a plain bonus and plain damage, such as +5 and 1d8+3"
_UNKNOWN_SAVE_REASON = "the sheet does not give both its save and the damage on a success"


def parse_written_attack(
    name: str, bonus: int | None, bonus_box: str, damage_box: str, notes: str = ""
) -> AttackCandidate:
    """Parse one attack row. `bonus` is the number in `bonus_box`, if that holds only a number."""
    damage, usual = parse_written_damage(damage_box), default_spell_attack(slugify_name(name))
    damage, omitted = _add_damage_from_notes(damage, notes) if damage else (None, "")
    if damage and _ENCHANTED.search(name):
        damage = as_magical(damage)
    dc, words = _DC.search(bonus_box.lower()), re.findall("[a-z]+", bonus_box.lower())
    abilities = named_abilities(bonus_box)
    forced = usual and usual.save
    ability = next(iter(abilities), forced.check.removesuffix("-save") if forced else "")
    is_a_save = bool(forced or (dc and (abilities or "dc" in words)))
    is_ranged = usual.ranged if usual else bool(_RANGED.search(name))
    is_halved = "half" in f"{bonus_box} {damage_box}".lower() or (forced and forced.is_halved)
    attack: Attack | str = _UNPARSABLE_REASON
    if damage and is_a_save and dc:
        attack = _UNKNOWN_SAVE_REASON
        if ability and not abilities[1:] and is_halved is not None:
            attack = build_save_attack(ability, int(dc[1]), damage, is_halved=is_halved)
    elif damage and not is_a_save and bonus is not None:
        attack = Attack(bonus, damage, ranged=is_ranged)
    template = blank_attack_template(is_ranged=is_ranged, save=ability if is_a_save else None)
    return AttackCandidate(name, attack, template=template, omitted=omitted)


def named_abilities(text: str) -> list[str]:
    words = set(re.findall("[a-z]+", text.lower()))
    return [short for short, full in ABILITIES.items() if {short, full} & words]


def _add_damage_from_notes(damage: str, notes: str) -> tuple[str, str]:
    """Add extra damage from the notes, such as '+1d6 Cold', unless it may be conditional.

    Return the damage, and a description of any note that was left out.
    """
    text = _PROPERTY_DETAIL.sub("", notes[: limits.TEXT_LENGTH].lower())
    pieces = [piece.strip() for piece in text.split(",")]
    extras = [_EXTRA.fullmatch(each) for each in pieces if each and not _PROPERTY.fullmatch(each)]
    if all(extras):
        with suppress(Refusal):
            more = [found[1] for found in extras if found and found[1] not in damage.split(" + ")]
            return normalize_damage(combine_damage(damage, " + ".join(more))), ""
    return damage, f"the note {quoted(notes)}" if _DICE_OR_BONUS.search(text) else ""


def parse_written_damage(written: str) -> str | None:
    """Parse damage text, or return None. If there are several parts, each needs a type."""
    if len(written) > limits.EXPRESSION_LENGTH:
        return None
    pieces = _DAMAGE_SEPARATOR.split(normalize_minus(written))
    parts = []
    for piece in pieces:
        found = _DAMAGE.fullmatch(piece)
        if not found or SUM_CONTINUATION.search(found[2]):
            return None
        kind = _guess_damage_type(found[2])
        if pieces[1:] and not kind:
            return None
        parts.append(f"{found[1]} {kind}{' magical' * bool(kind and 'magic' in found[2].lower())}")
    with suppress(Refusal):
        return normalize_damage(" + ".join(parts))
    return None


def _guess_damage_type(label: str) -> str:
    """Return the one damage type that a label names or abbreviates, such as 'Bldg', or else ''."""
    words = [word for word in re.findall("[a-z]+", label.lower()) if not word.startswith("magic")]
    found = {kind for word in words for kind in _matching_damage_types(word)}
    return found.pop() if len(found) == 1 else ""


def _matching_damage_types(word: str) -> list[str]:
    if known := _DAMAGE_TYPE_ALIASES.get(word.removesuffix("s") or word):
        return [known]
    if word == "light":  # That is a weapon property, not short for lightning.
        return []
    shortened = re.compile(".*".join(word[:12]))
    return [kind for kind in DAMAGE_TYPES if word[2:] and shortened.match(kind)]
