"""The attacks of a D&D Beyond character's weapons."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import (
    CUSTOM_NAME,
    DAMAGE_BONUS,
    HIT_BONUS,
    HIT_OVERRIDE,
    CombatContext,
    parse_optional_bonus,
)
from nsbu_cli.importers.dnd_beyond.schema import Item, ItemDefinition, Modifier, dicts_in
from nsbu_cli.importers.shared.combat_stats import (
    AttackCandidate,
    blank_attack_template,
    damage_part,
    format_damage_parts,
    martial_arts_dice,
    weapon_ability,
)
from nsbu_cli.importers.shared.imported_character import get_nested, slugify_name
from nsbu_cli.importers.shared.uncounted_features import UNARMED, WEAPON
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES, DamagePart

_MELEE, _RANGED = 1, 2
_CATEGORIES: dict[int | None, str] = {1: "simple-weapons", 2: "martial-weapons", 3: "firearms"}
_PACT_WEAPON, _HEX_WEAPON, _PROFICIENCY_EDIT, _DEDICATED_WEAPON = (
    28,
    29,
    33,
    48,
)  # The `typeId` values of manual edits.
_PROFICIENT = 3  # The value of a proficiency edit that means proficient.
_ON_EVERY_MELEE_HIT = "melee weapon attacks"  # The restriction text of a paladin's extra die.
_DICE = re.compile("[0-9]{1,2}d[0-9]{1,2}")
_UNARMED = ItemDefinition.model_construct(
    name="Unarmed Strike", attack_type=_MELEE, damage_type="bludgeoning", is_monk_weapon=True
)


def weapon_candidates(hero: CombatContext) -> Iterator[AttackCandidate]:
    """Yield an attack candidate for each weapon: equipped first, a monk's unarmed strike last."""
    arms = _WeaponAttackBuilder(hero)
    items = sorted(hero.character.inventory, key=lambda item: not item.equipped)
    items += (
        [Item.model_construct(definition=_UNARMED)] if arms.martial_arts and not hero.armour else []
    )
    for item in items:
        own_name = hero.manual_edit(CUSTOM_NAME, item.id, item.entity_type_id)
        name = own_name if isinstance(own_name, str) and own_name else item.definition.name
        try:
            if weapon := _as_a_weapon(item.definition):
                source = UNARMED if weapon is _UNARMED else WEAPON
                yield AttackCandidate(name, arms.build_attack(name, item, weapon), source)
        except Refusal as refusal:
            template = blank_attack_template(is_ranged=item.definition.attack_type == _RANGED)
            yield AttackCandidate(name, str(refusal), template=template)
        except ValidationError:
            yield AttackCandidate(name, "the file has it in a form that nsbu does not know")


def is_on_every_melee_hit(mod: Modifier) -> bool:
    is_dice = (
        mod.type == "damage" and mod.sub_type in DAMAGE_TYPES and _DICE.fullmatch(mod.dice_text)
    )
    return bool(is_dice) and mod.restriction.strip().lower() == _ON_EVERY_MELEE_HIT


def _as_a_weapon(gear: ItemDefinition) -> ItemDefinition | None:
    if behaviours := dicts_in(gear.weapon_behaviors):
        gear = gear if gear.damage else ItemDefinition.model_validate(behaviours[0])
    return gear if gear.attack_type in (_MELEE, _RANGED) and gear.type != "Ammunition" else None


class _WeaponAttackBuilder:
    def __init__(self, hero: CombatContext) -> None:
        self.hero = hero
        self.martial_arts = hero.character.features.get("Martial Arts")
        self.has_magical_fists = "Ki-Empowered Strikes" in hero.character.features
        self.has_improved_pact = "Improved Pact Weapon" in hero.character.features
        die = self.martial_arts and get_nested(self.martial_arts.level_scale, ["dice", "diceValue"])
        self.martial_die = try_parse_int(die)
        self.on_melee_hits = [
            damage_part(mod.dice_text, 0, mod.sub_type)
            for mod in hero.active_modifiers
            if is_on_every_melee_hit(mod)
        ][: limits.TERMS]

    def build_attack(self, name: str, item: Item, weapon: ItemDefinition) -> Attack:
        hero = self.hero

        def edit(kind: int) -> object:
            return hero.manual_edit(kind, item.id, item.entity_type_id)

        is_awake = item.is_attuned or not item.definition.can_attune
        granted = dicts_in(item.definition.granted_modifiers) if is_awake else []
        own = [Modifier.model_validate(mod) for mod in granted]
        lasting = [mod for mod in own if not mod.restriction.strip()]
        properties = {str(each.get("name")).lower() for each in dicts_in(weapon.properties)}
        properties |= {mod.sub_type for mod in lasting if mod.type == "weapon-property"}
        is_ranged, is_pact = weapon.attack_type == _RANGED, bool(edit(_PACT_WEAPON))
        is_magical = bool(item.definition.magic) or is_pact
        is_a_monks = self._is_monk_weapon(weapon, is_dedicated=bool(edit(_DEDICATED_WEAPON)))

        others = ["dex"] * is_a_monks + ["int"] * (is_magical and self._is_a_battle_smith())
        others += ["cha"] * (bool(edit(_HEX_WEAPON)) or (is_pact and self._pact_uses_charisma()))
        ability = weapon_ability(
            hero.abilities, is_ranged=is_ranged, is_finesse="finesse" in properties, others=others
        )
        magic = sum(
            hero.modifier_value(m) for m in lasting if (m.type, m.sub_type) == ("bonus", "magic")
        )
        if is_pact and not magic:
            magic = int(self.has_improved_pact)
        both, subjects = (
            hero.abilities[ability] + magic,
            self._modifier_subtypes(weapon, properties),
        )

        to_hit = parse_optional_bonus(edit(HIT_OVERRIDE))
        if to_hit is None:
            to_hit = (
                both
                + hero.modifier_total("bonus", subjects)
                + (parse_optional_bonus(edit(HIT_BONUS)) or 0)
            )
            to_hit += hero.proficiency * (is_pact or self._is_proficient(weapon))
        bonus = (
            both
            + hero.modifier_total("damage", subjects)
            + (parse_optional_bonus(edit(DAMAGE_BONUS)) or 0)
        )
        kind = next((m.sub_type for m in lasting if m.type == "replace-damage-type"), None)
        kind = kind or str(weapon.damage_type)
        dice = self._dice(weapon, is_a_monks)
        if not dice:
            bonus += parse_int_in_range(weapon.fixed_damage, limits.BONUS, "its damage")
        is_magical = is_magical or (weapon is _UNARMED and self.has_magical_fists)
        parts = [damage_part(dice, bonus, kind, is_magical=is_magical)]
        parts += self._extra_damage(name, own, parts[0])
        if not is_ranged and weapon is not _UNARMED:
            parts += self.on_melee_hits
        to_hit = parse_int_in_range(to_hit, limits.BONUS, "its bonus")
        return Attack(to_hit, format_damage_parts(parts), ranged=is_ranged)

    def _dice(self, weapon: ItemDefinition, is_a_monks: bool) -> str:
        dice = str(get_nested(weapon.damage, ["diceString"]) or "")
        if not (dice or weapon.fixed_damage or weapon is _UNARMED):
            raise Refusal("it deals no damage")
        if not is_a_monks:
            return dice
        if (size := self.martial_die) is None:
            raise Refusal("the file lacks the Martial Arts die")
        return martial_arts_dice(dice, size)

    def _extra_damage(
        self, name: str, own: list[Modifier], first: DamagePart
    ) -> Iterator[DamagePart]:
        for mod in (mod for mod in own if mod.type == "damage"):
            if mod.restriction.strip() or not (mod.dice_text or mod.value or mod.stat_id):
                self.hero.add_issue("Add by hand what {} may deal in a special case.", quoted(name))
            else:
                yield self._extra_damage_part(mod, first)

    def _extra_damage_part(self, mod: Modifier, first: DamagePart) -> DamagePart:
        """Return an extra damage part. If it names no damage type, it takes the weapon's."""
        flat = 0 if mod.dice_text else self.hero.modifier_value(mod)
        part = damage_part(mod.dice_text, flat, mod.sub_type)
        return first._replace(sum=part.sum) if part.type in ("", first.type) else part

    def _modifier_subtypes(self, weapon: ItemDefinition, properties: set[str]) -> list[str]:
        """Return the modifier subtypes that apply to this weapon."""
        if weapon is _UNARMED:
            return ["unarmed-attacks", "melee-attacks"]
        reach = "ranged" if weapon.attack_type == _RANGED else "melee"
        subjects = [
            "weapon-attacks",
            f"{reach}-weapon-attacks",
            f"{reach}-attacks",
            _weapon_slug(weapon),
        ]
        is_duelling = not (
            reach == "ranged" or "two-handed" in properties or self.hero.has_two_weapons
        )
        return subjects + ["one-handed-melee-attacks"] * is_duelling

    def _is_proficient(self, weapon: ItemDefinition) -> bool:
        names = [_weapon_slug(weapon), _CATEGORIES.get(try_parse_int(weapon.category_id), "")]
        base = weapon.base_item_id or weapon.id, weapon.base_type_id or weapon.entity_type_id
        if (try_parse_int(self.hero.manual_edit(_PROFICIENCY_EDIT, *base)) or 0) >= _PROFICIENT:
            return True
        return weapon is _UNARMED or any(self.hero.modifiers("proficiency", n) for n in names if n)

    def _is_monk_weapon(self, weapon: ItemDefinition, *, is_dedicated: bool) -> bool:
        """Whether Martial Arts applies to a weapon. It never does with armour or a shield."""
        is_chosen = any(
            self.hero.modifiers(k, _weapon_slug(weapon)) for k in ("monk-weapon", "kensei")
        )
        is_free = self.martial_arts is not None and not self.hero.armour
        return is_free and bool(weapon.is_monk_weapon or is_chosen or is_dedicated)

    def _is_a_battle_smith(self) -> bool:
        return bool(
            self.hero.modifiers("bonus", "magic-item-attack-with-intelligence")
            or self.hero.modifiers("replace-weapon-ability", "intelligence-score")
        )

    def _pact_uses_charisma(self) -> bool:
        """Whether a pact weapon uses Charisma: for a hexblade, or any warlock under 2024 rules."""
        is_a_hexblade = self.hero.modifiers("enable-feature", "enable-hex-weapon")
        return bool(is_a_hexblade) or "Warlock" in self.hero.character.classes_of_2024


def _weapon_slug(weapon: ItemDefinition) -> str:
    return slugify_name(str(weapon.type or weapon.name))
