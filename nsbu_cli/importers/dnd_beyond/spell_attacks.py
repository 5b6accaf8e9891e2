"""The attacks and forced saves of a D&D Beyond character's spells."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import (
    DAMAGE_BONUS,
    HIT_BONUS,
    HIT_OVERRIDE,
    CombatContext,
    parse_optional_bonus,
)
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID
from nsbu_cli.importers.dnd_beyond.schema import CharacterClass, dicts_in
from nsbu_cli.importers.dnd_beyond.spell_damage import damage_modifiers, read_spell_damage
from nsbu_cli.importers.shared.combat_stats import (
    AttackCandidate,
    blank_attack_template,
    build_save_attack,
    damage_part,
    format_damage_parts,
    save_dc,
)
from nsbu_cli.importers.shared.imported_character import (
    ImportedSpellcasting,
    get_nested,
    slugify_name,
)
from nsbu_cli.importers.shared.uncounted_features import CANTRIP, SPELL
from nsbu_cli.rules.sheets.attacks import Attack

_RANGED = 2
_DC_BONUS, _DC_OVERRIDE = 14, 15  # The `typeId` values of manual edits.
_PREPARED_CASTERS = ("Artificer", "Cleric", "Druid", "Paladin", "Wizard")
_PHYSICAL = ("bludgeoning", "piercing", "slashing")


def spell_candidates(hero: CombatContext) -> Iterator[AttackCandidate]:
    """Yield an attack candidate for each damaging spell, in order of level."""
    damaging = [
        (spell, taken)
        for spell, taken in _available_spells(hero)
        if isinstance(kind := spell.get("definition"), dict)
        if (kind.get("requiresAttackRoll") or kind.get("saveDcAbilityId"))
        and damage_modifiers(kind)
    ]
    for spell, taken in sorted(damaging, key=lambda each: _level(each[0])):
        name = str(spell["definition"].get("name") or "")
        try:
            yield AttackCandidate(
                name, _build_attack(hero, name, spell, taken), SPELL if _level(spell) else CANTRIP
            )
        except Refusal as refusal:
            yield AttackCandidate(
                name, str(refusal), template=_attack_template(spell["definition"])
            )


def read_spellcasting(hero: CombatContext) -> ImportedSpellcasting | None:
    """Return the numbers of the first class that has spells, with the names of all the spells."""
    spells = [*_available_spells(hero)]
    names = [str(get_nested(spell, ["definition", "name"]) or "") for spell, _ in spells]
    for spell, taken in spells:
        with suppress(Refusal):
            ability = _casting_ability({} if taken else spell, taken)
            caster = slugify_name(taken.definition.name) if taken else ""
            modifier = hero.abilities[ability]
            to_hit, to_dc = (
                hero.modifier_total("bonus", [subject, f"{caster}-{subject}"])
                for subject in ("spell-attacks", "spell-save-dc")
            )
            dc = save_dc(hero.proficiency, modifier) + to_dc
            return ImportedSpellcasting(ability, dc, hero.proficiency + modifier + to_hit, names)
    return None


def _attack_template(definition: dict[str, Any]) -> str:
    if definition.get("requiresAttackRoll"):
        return blank_attack_template(is_ranged=definition.get("attackType") == _RANGED)
    return blank_attack_template(
        save=ABILITY_BY_ID.get(try_parse_int(definition["saveDcAbilityId"]), "")
    )


def _level(spell: dict[str, Any]) -> int:
    return try_parse_int(get_nested(spell, ["definition", "level"])) or 0


def _available_spells(
    hero: CombatContext,
) -> Iterator[tuple[dict[str, Any], CharacterClass | None]]:
    """Yield the prepared or known spells, each with its class. Spells from items are left out."""
    character = hero.character
    by_id = {try_parse_int(taken.id): taken for taken in character.classes}
    for group in dicts_in(character.class_spells):
        taken = by_id.get(try_parse_int(group.get("characterClassId")))
        kind = taken and taken.definition
        prepares = kind and (kind.spell_prepare_type or kind.name in _PREPARED_CASTERS)
        for spell in dicts_in(group.get("spells")):
            is_prepared = spell.get("prepared") or spell.get("alwaysPrepared")
            if is_prepared or not prepares or not _level(spell):
                yield spell, taken
    for spell in dicts_in(get_nested(character.spells, ["class"])):
        yield spell, character.class_by_feature_id.get(try_parse_int(spell.get("componentId")))
    for source in ("race", "background", "feat"):
        yield from ((spell, None) for spell in dicts_in(get_nested(character.spells, [source])))


def _casting_ability(spell: dict[str, Any], taken: CharacterClass | None) -> str:
    numbers = [spell.get("spellCastingAbilityId")]
    if taken:
        of_subclass = get_nested(taken.subclass_definition, ["spellCastingAbilityId"])
        numbers += [taken.definition.spell_casting_ability_id, of_subclass]
    for number in numbers:
        if isinstance(number, int) and (ability := ABILITY_BY_ID.get(number)):
            return ability
    raise Refusal("the file does not say which ability casts it")


def _build_attack(
    hero: CombatContext, name: str, spell: dict[str, Any], taken: CharacterClass | None
) -> Attack:
    def edit(kind: int) -> int | None:
        return parse_optional_bonus(
            hero.manual_edit(kind, spell.get("id"), spell.get("entityTypeId"))
        )

    definition, caster = spell["definition"], slugify_name(taken.definition.name) if taken else ""
    damage = read_spell_damage(definition, hero.character.level)
    modifier = hero.abilities[_casting_ability(spell, taken)]
    bonus = modifier * damage.adds_ability + (edit(DAMAGE_BONUS) or 0)
    bonus += hero.modifier_total(slugify_name(name), ["bonus-damage"])
    bonus += 0 if _level(spell) else hero.modifier_total("bonus", [f"{caster}-cantrip-damage"])
    text = format_damage_parts(
        damage_part(dice, 0 if at else bonus, kind, is_magical=kind in _PHYSICAL)
        for at, (dice, kind) in enumerate(damage.parts)
    )
    if definition.get("requiresAttackRoll"):
        reach = "ranged" if definition.get("attackType") == _RANGED else "melee"
        subjects = ["spell-attacks", f"{caster}-spell-attacks", f"{reach}-spell-attacks"]
        if (to_hit := edit(HIT_OVERRIDE)) is None:
            to_hit = hero.proficiency + modifier + hero.modifier_total("bonus", subjects)
            to_hit += edit(HIT_BONUS) or 0
        attack = Attack(
            parse_int_in_range(to_hit, limits.BONUS, "its bonus"), text, ranged=reach == "ranged"
        )
    else:
        if not (ability := ABILITY_BY_ID.get(try_parse_int(definition["saveDcAbilityId"]))):
            raise Refusal("the file does not say which save it forces")
        dc = save_dc(hero.proficiency, modifier) + (edit(_DC_BONUS) or 0)
        dc += hero.modifier_total("bonus", ["spell-save-dc", f"{caster}-spell-save-dc"])
        dc = parse_int_in_range(
            edit(_DC_OVERRIDE) or spell.get("overrideSaveDc") or dc, limits.DC, "its DC"
        )
        attack = build_save_attack(ability, dc, text, is_halved=damage.is_halved)
    if damage.note:
        hero.add_issue(damage.note, quoted(name))
    return attack
