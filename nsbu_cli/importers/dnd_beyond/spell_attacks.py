"""The attacks and forced saves of a D&D Beyond character's spells."""

from collections.abc import Iterator
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import as_integer, whole_number
from nsbu_cli.importers.dnd_beyond.character import (
    DAMAGE_BONUS,
    HIT_BONUS,
    HIT_OVERRIDE,
    Hero,
    typed_number,
)
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID
from nsbu_cli.importers.dnd_beyond.schema import CharacterClass, objects
from nsbu_cli.importers.dnd_beyond.spell_damage import damage_modifiers, read_spell_damage
from nsbu_cli.importers.shared.combat_stats import (
    Candidate,
    blank_attack,
    damage_part,
    damage_text,
    save_action,
    save_dc,
)
from nsbu_cli.importers.shared.imported_character import check_word, dig
from nsbu_cli.importers.shared.uncounted_features import CANTRIP, SPELL
from nsbu_cli.rules.sheets.attacks import Attack

_RANGED = 2
_DC_BONUS, _DC_OVERRIDE = 14, 15  # Kinds of manual edit.
_PREPARING = ("Artificer", "Cleric", "Druid", "Paladin", "Wizard")
_PHYSICAL = ("bludgeoning", "piercing", "slashing")


def spells(hero: Hero) -> Iterator[Candidate]:
    """Cantrips first, and then by level."""
    damaging = [
        (spell, taken)
        for spell, taken in _at_hand(hero)
        if isinstance(kind := spell.get("definition"), dict)
        if (kind.get("requiresAttackRoll") or kind.get("saveDcAbilityId"))
        and damage_modifiers(kind)
    ]
    for spell, taken in sorted(damaging, key=lambda each: _level(each[0])):
        name = str(spell["definition"].get("name") or "")
        try:
            yield Candidate(
                name, _attack(hero, name, spell, taken), SPELL if _level(spell) else CANTRIP
            )
        except Refusal as refusal:
            yield Candidate(name, str(refusal), template=_template(spell["definition"]))


def _template(definition: dict[str, Any]) -> str:
    if definition.get("requiresAttackRoll"):
        return blank_attack(is_ranged=definition.get("attackType") == _RANGED)
    return blank_attack(save=ABILITY_BY_ID.get(as_integer(definition["saveDcAbilityId"]), ""))


def _level(spell: dict[str, Any]) -> int:
    return as_integer(dig(spell, ["definition", "level"])) or 0


def _at_hand(hero: Hero) -> Iterator[tuple[dict[str, Any], CharacterClass | None]]:
    """Those that are prepared or known, each with its class. An item's are neither."""
    character = hero.character
    by_id = {as_integer(taken.id): taken for taken in character.classes}
    for group in objects(character.class_spells):
        taken = by_id.get(as_integer(group.get("characterClassId")))
        kind = taken and taken.definition
        prepares = kind and (kind.spell_prepare_type or kind.name in _PREPARING)
        for spell in objects(group.get("spells")):
            is_prepared = spell.get("prepared") or spell.get("alwaysPrepared")
            if is_prepared or not prepares or not _level(spell):
                yield spell, taken
    for spell in objects(dig(character.spells, ["class"])):
        yield spell, character.class_of.get(as_integer(spell.get("componentId")))
    for source in ("race", "background", "feat"):
        yield from ((spell, None) for spell in objects(dig(character.spells, [source])))


def _casting_modifier(hero: Hero, spell: dict[str, Any], taken: CharacterClass | None) -> int:
    numbers = [spell.get("spellCastingAbilityId")]
    if taken:
        of_subclass = dig(taken.subclass_definition, ["spellCastingAbilityId"])
        numbers += [taken.definition.spell_casting_ability_id, of_subclass]
    for number in numbers:
        if isinstance(number, int) and (ability := ABILITY_BY_ID.get(number)):
            return hero.abilities[ability]
    raise Refusal("the file does not say which ability casts it")


def _attack(hero: Hero, name: str, spell: dict[str, Any], taken: CharacterClass | None) -> Attack:
    def edit(kind: int) -> int | None:
        return typed_number(hero.edit(kind, spell.get("id"), spell.get("entityTypeId")))

    definition, caster = spell["definition"], check_word(taken.definition.name) if taken else ""
    damage = read_spell_damage(definition, hero.character.level)
    modifier = _casting_modifier(hero, spell, taken)
    bonus = modifier * damage.adds_ability + (edit(DAMAGE_BONUS) or 0)
    bonus += hero.total(check_word(name), ["bonus-damage"])
    bonus += 0 if _level(spell) else hero.total("bonus", [f"{caster}-cantrip-damage"])
    text = damage_text(
        damage_part(dice, 0 if at else bonus, kind, is_magical=kind in _PHYSICAL)
        for at, (dice, kind) in enumerate(damage.parts)
    )
    if definition.get("requiresAttackRoll"):
        reach = "ranged" if definition.get("attackType") == _RANGED else "melee"
        subjects = ["spell-attacks", f"{caster}-spell-attacks", f"{reach}-spell-attacks"]
        if (to_hit := edit(HIT_OVERRIDE)) is None:
            to_hit = hero.proficiency + modifier + hero.total("bonus", subjects)
            to_hit += edit(HIT_BONUS) or 0
        attack = Attack(
            whole_number(to_hit, limits.BONUS, "its bonus"), text, ranged=reach == "ranged"
        )
    else:
        if not (ability := ABILITY_BY_ID.get(as_integer(definition["saveDcAbilityId"]))):
            raise Refusal("the file does not say which save it forces")
        dc = save_dc(hero.proficiency, modifier) + (edit(_DC_BONUS) or 0)
        dc += hero.total("bonus", ["spell-save-dc", f"{caster}-spell-save-dc"])
        dc = whole_number(
            edit(_DC_OVERRIDE) or spell.get("overrideSaveDc") or dc, limits.DC, "its DC"
        )
        attack = save_action(ability, dc, text, is_halved=damage.is_halved)
    if damage.note:
        hero.note(damage.note, quoted(name))
    return attack
