"""The attacks and forced saves of a D&D Beyond character's spells.

A spell lists every die that its text names, whatever it is for. Only the text tells whether a
failed save deals it, and whether a pass takes half.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import DAMAGE_BONUS, CombatContext
from nsbu_cli.importers.dnd_beyond.schema import (
    ABILITY_BY_ID,
    RANGED,
    BeyondCharacter,
    CharacterClass,
    dicts_in,
)
from nsbu_cli.importers.shared.combat_stats import (
    COMPLEX_DAMAGE_REASON,
    PHYSICAL,
    AttackCandidate,
    blank_attack_template,
    build_attack_roll,
    build_save_attack,
    damage_part,
    format_damage_parts,
    is_special_spell,
    save_dc,
)
from nsbu_cli.importers.shared.imported_character import (
    ImportedSpellcasting,
    get_nested,
    html_to_plain_text,
    slugify_name,
)
from nsbu_cli.importers.shared.uncounted_features import CANTRIP, SPELL
from nsbu_cli.rules.book.spells import cantrip_extra_dice
from nsbu_cli.rules.sheets.attacks import Attack

Json = dict[str, Any]

_DC_BONUS, _DC_OVERRIDE = 14, 15  # The `typeId` values of manual edits.
_ATTACKS, _SAVE_DC = "spell-attacks", "spell-save-dc"  # The subjects of modifiers.
_PREPARED_CASTERS = ("Artificer", "Cleric", "Druid", "Paladin", "Wizard")


_MAX_TEXT_LENGTH, _MAX_DAMAGE_PARTS = 5000, 20
_DICE_SCALING_TYPE_ID = 15  # The `typeId` of a step at which a spell's dice grow.
_ON_A_FAILURE = re.compile(r"\bfail|\bor (it )?(takes?|taking)\b|\bunless the sav")
_HALF = re.compile(r"half (as much|the (initial )?damage|damage|that damage)")
_MULTIPLE_RAYS = re.compile(r"\b(rays|beams|darts)\b", re.IGNORECASE)
_ELDRITCH_BLAST = "eldritch-blast"  # It gains beams with level, while other cantrips gain dice.
_SLOW_SPELLS = ("contact-other-plane", "dream", "glyph-of-warding")  # Not cast in a fight.
_UNSCALED_CANTRIPS = (_ELDRITCH_BLAST, "magic-stone")

_ONE_RAY_NOTE = "The attack of {} is one ray or beam. Roll it once for each."
_NO_TYPE_NOTE = "The damage of {} has no type, because the caster chooses it."
_BASE_DAMAGE_NOTE = "The damage of {} is the base damage. A spell's text may change it or add more."


def spell_candidates(ctx: CombatContext) -> Iterator[AttackCandidate]:
    """Yield an attack candidate for each damaging spell, in order of level."""
    for spell, taken in sorted(_available_spells(ctx.character), key=lambda each: _level(each[0])):
        if not isinstance(definition := spell.get("definition"), dict):
            continue
        is_attack, save_id = definition.get("requiresAttackRoll"), definition.get("saveDcAbilityId")
        if not ((is_attack or save_id) and _damage_modifiers(definition)):
            continue
        name, is_ranged = str(definition.get("name") or ""), definition.get("attackType") == RANGED
        save = None if is_attack else ABILITY_BY_ID.get(try_parse_int(save_id), "")
        try:
            attack: Attack | str = _build_attack(ctx, spell, taken, save, is_ranged)
        except Refusal as refusal:
            attack = str(refusal)
        template = blank_attack_template(is_ranged=is_ranged, save=save)
        yield AttackCandidate(name, attack, SPELL if _level(spell) else CANTRIP, template)


def read_spellcasting(ctx: CombatContext) -> ImportedSpellcasting | None:
    """Return the numbers of the first class that has spells, with the names of all the spells."""
    spells = [*_available_spells(ctx.character)]
    names = [str(get_nested(spell, "definition", "name") or "") for spell, _ in spells]
    for spell, taken in spells:
        with suppress(Refusal):
            ability = _casting_ability({} if taken else spell, taken)
            modifier = ctx.abilities[ability]
            to_hit = ctx.modifier_total("bonus", [_ATTACKS, _for_class(_ATTACKS, taken)])
            dc = _spell_dc(ctx, modifier, taken)
            return ImportedSpellcasting(ability, dc, ctx.proficiency + modifier + to_hit, names)
    return None


def _for_class(subject: str, taken: CharacterClass | None) -> str:
    """Return the variant of a modifier's subject that applies to the spells of one class."""
    return f"{slugify_name(taken.definition.name) if taken else ''}-{subject}"


def _spell_dc(ctx: CombatContext, modifier: int, taken: CharacterClass | None) -> int:
    bonus = ctx.modifier_total("bonus", [_SAVE_DC, _for_class(_SAVE_DC, taken)])
    return save_dc(ctx.proficiency, modifier) + bonus


def _level(spell: Json) -> int:
    return try_parse_int(get_nested(spell, "definition", "level")) or 0


def _available_spells(character: BeyondCharacter) -> Iterator[tuple[Json, CharacterClass | None]]:
    """Yield the prepared or known spells, each with its class. Spells from items are left out."""
    by_id = {try_parse_int(taken.id): taken for taken in character.classes}
    for group in dicts_in(character.class_spells):
        taken = by_id.get(try_parse_int(group.get("characterClassId")))
        kind = taken and taken.definition
        prepares = kind and (kind.spell_prepare_type or kind.name in _PREPARED_CASTERS)
        for spell in dicts_in(group.get("spells")):
            is_prepared = spell.get("prepared") or spell.get("alwaysPrepared")
            if is_prepared or not prepares or not _level(spell):
                yield spell, taken
    for spell in dicts_in(get_nested(character.spells, "class")):
        yield spell, character.class_by_feature_id.get(try_parse_int(spell.get("componentId")))
    for source in ("race", "background", "feat"):
        yield from ((spell, None) for spell in dicts_in(get_nested(character.spells, source)))


def _casting_ability(spell: Json, taken: CharacterClass | None) -> str:
    numbers = [spell.get("spellCastingAbilityId")]
    if taken:
        of_subclass = get_nested(taken.subclass_definition, "spellCastingAbilityId")
        numbers += [taken.definition.spell_casting_ability_id, of_subclass]
    for number in numbers:
        if isinstance(number, int) and (ability := ABILITY_BY_ID.get(number)):
            return ability
    raise Refusal("the file does not say which ability casts it")


def _build_attack(
    ctx: CombatContext, spell: Json, taken: CharacterClass | None, save: str | None, is_ranged: bool
) -> Attack:
    """Build a spell's attack. `save` is the ability of its save, or None for an attack roll."""
    definition, key = spell["definition"], (spell.get("id"), spell.get("entityTypeId"))
    name = str(definition.get("name") or "")
    text = html_to_plain_text(definition.get("description"))
    parts, note = _read_spell_damage(definition, text, ctx.character.level)
    modifier = ctx.abilities[_casting_ability(spell, taken)]
    bonus = modifier if _damage_modifiers(definition)[0].get("usePrimaryStat") else 0
    bonus += ctx.manual_bonus(DAMAGE_BONUS, key)
    bonus += ctx.modifier_total(slugify_name(name), ["bonus-damage"])
    if not _level(spell):
        bonus += ctx.modifier_total("bonus", [_for_class("cantrip-damage", taken)])
    damage = format_damage_parts(
        damage_part(dice, 0 if index else bonus, kind, is_magical=kind in PHYSICAL)
        for index, (dice, kind) in enumerate(parts)
    )
    if save is None:
        reach = "ranged" if is_ranged else "melee"
        subjects = [_ATTACKS, _for_class(_ATTACKS, taken), f"{reach}-{_ATTACKS}"]
        to_hit = ctx.attack_bonus(key, ctx.proficiency + modifier, subjects)
        attack = build_attack_roll(to_hit, damage, is_ranged=is_ranged)
    elif save:
        dc = ctx.manual_bonus(_DC_BONUS, key) + _spell_dc(ctx, modifier, taken)
        dc = ctx.manual_bonus(_DC_OVERRIDE, key) or spell.get("overrideSaveDc") or dc
        attack = build_save_attack(save, dc, damage, is_halved=bool(_HALF.search(text)))
    else:
        raise Refusal("the file does not say which save it forces")
    if note:
        ctx.warn_about(note, quoted(name))
    return attack


def _damage_modifiers(spell: Json) -> list[Json]:
    return [mod for mod in dicts_in(spell.get("modifiers")) if mod.get("type") == "damage"]


def _read_spell_damage(spell: Json, text: str, level: int) -> tuple[list[tuple[str, str]], str]:
    """Return pairs of dice and damage type, and any warning, with `{}` for the spell's name."""
    word, mods = slugify_name(str(spell.get("name"))), _damage_modifiers(spell)
    if spell.get("asPartOfWeaponAttack"):
        raise Refusal("it adds to the attack of a weapon")
    is_special = is_special_spell(word) or word in _SLOW_SPELLS
    if is_special or len(mods) > _MAX_DAMAGE_PARTS or not _dice(mods[0]):
        raise Refusal(COMPLEX_DAMAGE_REASON)

    is_cantrip, is_attack = not try_parse_int(spell.get("level")), spell.get("requiresAttackRoll")
    dealt, note = _immediate_damage(mods, text)
    dice = re.compile(rf"\b{re.escape(_dice(dealt[0]).split()[0])}\b")
    on_a_failure = any(dice.search(s) and _ON_A_FAILURE.search(s) for s in text.split("."))
    if not (is_attack or text or is_cantrip):
        raise Refusal("the file does not say what a save does to its damage")
    if (is_attack and on_a_failure) or (not is_attack and text and not on_a_failure):
        raise Refusal(COMPLEX_DAMAGE_REASON)
    has_beams = word == _ELDRITCH_BLAST and cantrip_extra_dice(level)
    if is_attack and (has_beams or _MULTIPLE_RAYS.search(_restriction(mods[0]))):
        note = _ONE_RAY_NOTE
    grows = is_cantrip and cantrip_extra_dice(level) and word not in _UNSCALED_CANTRIPS
    amounts = [_scaled_cantrip_dice(mod, level) if grows else _dice(mod) for mod in dealt]
    types = ["" if note == _NO_TYPE_NOTE else _damage_type(mod) for mod in dealt]
    return list(zip(amounts, types, strict=True)), note


def _immediate_damage(mods: list[Json], text: str) -> tuple[list[Json], str]:
    """Return the damage modifiers that apply immediately, and a note about any others."""
    first, *rest = mods
    if not rest:
        return mods, _BASE_DAMAGE_NOTE if _restriction(first) else ""
    both = [f"{_dice(mod)} {_damage_type(mod)} damage" for mod in mods]
    if " and ".join(both) in text or " and ".join(reversed(both)) in text:
        return mods, ""
    has_distinct_types = len({*map(_damage_type, mods)}) == len(mods)
    is_alike = has_distinct_types and {*map(_dice, mods)} == {_dice(first)}
    if is_alike and (len(mods) > 2 or f" or {both[1]}" in text):
        return [first], _NO_TYPE_NOTE
    if not _restriction(first) and all(map(_restriction, rest)):
        return [first], _BASE_DAMAGE_NOTE
    raise Refusal(COMPLEX_DAMAGE_REASON)


def _scaled_cantrip_dice(mod: Json, level: int) -> str:
    """Return a cantrip's dice at this level. Each scaling step gives the total, not an increase."""
    steps = {
        try_parse_int(step.get("level")) or 0: get_nested(step, "dice", "diceString")
        for step in dicts_in(get_nested(mod, "atHigherLevels", "higherLevelDefinitions"))
        if step.get("typeId") == _DICE_SCALING_TYPE_ID
    }
    if not (dice := steps.get(max((at for at in steps if at <= level), default=0))):
        raise Refusal("the file does not say how its dice grow")
    return str(dice)


def _dice(mod: Json) -> str:
    dice = get_nested(mod.get("die") or mod.get("dice"), "diceString")
    return str(dice or "").strip()[:_MAX_TEXT_LENGTH]


def _damage_type(mod: Json) -> str:
    return str(mod.get("subType"))


def _restriction(mod: Json) -> str:
    return str(mod.get("restriction") or "").strip()
