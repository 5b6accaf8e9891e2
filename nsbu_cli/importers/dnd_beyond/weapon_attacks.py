"""The attacks of a D&D Beyond character's weapons."""

import re
from collections.abc import Iterator

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.calculation_context import DAMAGE_BONUS, CombatContext
from nsbu_cli.importers.dnd_beyond.schema import (
    MELEE,
    RANGED,
    Item,
    ItemDefinition,
    Modifier,
    dicts_in,
)
from nsbu_cli.importers.shared.combat_stats import (
    AttackCandidate,
    blank_attack_template,
    build_attack_roll,
    damage_part,
    format_damage_parts,
    martial_arts_dice,
    weapon_ability,
)
from nsbu_cli.importers.shared.imported_character import get_nested, slugify_name
from nsbu_cli.importers.shared.uncounted_features import UNARMED, WEAPON
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import DAMAGE_TYPES, DamagePart

_CATEGORIES: dict[int | None, str] = {1: "simple-weapons", 2: "martial-weapons", 3: "firearms"}
# The `typeId` values of manual edits.
_CUSTOM_NAME, _PACT_WEAPON, _HEX_WEAPON, _PROFICIENCY_EDIT, _DEDICATED_WEAPON = 8, 28, 29, 33, 48
_PROFICIENT = 3  # The value of a proficiency edit that means proficient.
_ON_EVERY_MELEE_HIT = "melee weapon attacks"  # The restriction text of a paladin's extra die.
_DICE = re.compile("[0-9]{1,2}d[0-9]{1,2}")
_UNARMED = ItemDefinition.model_construct(
    name="Unarmed Strike", attack_type=MELEE, damage_type="bludgeoning", is_monk_weapon=True
)


def weapon_candidates(ctx: CombatContext) -> Iterator[AttackCandidate]:
    """Yield an attack candidate for each weapon: equipped first, a monk's unarmed strike last."""
    builder = _WeaponAttackBuilder(ctx)
    items = sorted(ctx.character.inventory, key=lambda item: not item.equipped)
    if builder.has_martial_arts:
        items.append(Item.model_construct(definition=_UNARMED))
    for item in items:
        own_name = ctx.manual_edit(_CUSTOM_NAME, item.key)
        name = own_name if isinstance(own_name, str) and own_name else item.definition.name
        try:
            if weapon := _as_weapon(item.definition):
                source = UNARMED if weapon is _UNARMED else WEAPON
                yield AttackCandidate(name, builder.build_attack(name, item, weapon), source)
        except Refusal as refusal:
            template = blank_attack_template(is_ranged=item.definition.attack_type == RANGED)
            yield AttackCandidate(name, str(refusal), template=template)
        except ValidationError:
            yield AttackCandidate(name, "the file has it in a form that nsbu does not know")


def is_on_every_melee_hit(mod: Modifier) -> bool:
    is_damage = mod.type == "damage" and mod.sub_type in DAMAGE_TYPES
    is_every_hit = mod.condition.lower() == _ON_EVERY_MELEE_HIT
    return is_damage and is_every_hit and bool(_DICE.fullmatch(mod.dice_text))


def _as_weapon(gear: ItemDefinition) -> ItemDefinition | None:
    if behaviours := dicts_in(gear.weapon_behaviors):
        gear = gear if gear.damage else ItemDefinition.model_validate(behaviours[0])
    return gear if gear.attack_type in (MELEE, RANGED) and gear.type != "Ammunition" else None


class _WeaponAttackBuilder:
    def __init__(self, ctx: CombatContext) -> None:
        self.ctx = ctx
        martial_arts = ctx.character.features.get("Martial Arts")
        self.has_martial_arts = bool(martial_arts) and not ctx.armour  # A shield also disables it.
        die = martial_arts and get_nested(martial_arts.level_scale, "dice", "diceValue")
        self.martial_die = try_parse_int(die)
        mods = [*filter(is_on_every_melee_hit, ctx.character.active_modifiers)][: limits.TERMS]
        self.on_melee_hits = [damage_part(mod.dice_text, 0, mod.sub_type) for mod in mods]

    def build_attack(self, name: str, item: Item, weapon: ItemDefinition) -> Attack:
        ctx, features = self.ctx, self.ctx.character.features
        is_active = item.is_attuned or not item.definition.can_attune
        granted = dicts_in(item.definition.granted_modifiers) if is_active else []
        own = [Modifier.model_validate(mod) for mod in granted]
        lasting = [mod for mod in own if not mod.condition]
        properties = {str(each.get("name")).lower() for each in dicts_in(weapon.properties)}
        properties |= {mod.sub_type for mod in lasting if mod.type == "weapon-property"}
        is_ranged = weapon.attack_type == RANGED
        is_pact = bool(ctx.manual_edit(_PACT_WEAPON, item.key))
        is_magical = bool(item.definition.magic) or is_pact
        is_monk_weapon = self._is_monk_weapon(item, weapon)

        is_hex = bool(ctx.manual_edit(_HEX_WEAPON, item.key))
        others = ["dex"] * is_monk_weapon + ["int"] * (is_magical and self._is_battle_smith())
        others += ["cha"] * (is_hex or (is_pact and self._pact_uses_charisma()))
        ability = weapon_ability(
            ctx.abilities, is_ranged=is_ranged, is_finesse="finesse" in properties, others=others
        )
        magic = [mod for mod in lasting if (mod.type, mod.sub_type) == ("bonus", "magic")]
        bonus = sum(map(ctx.modifier_value, magic))
        bonus = bonus or int(is_pact and "Improved Pact Weapon" in features)
        bonus += ctx.abilities[ability]

        subjects = self._modifier_subtypes(weapon, properties)
        proficiency = ctx.proficiency if is_pact or self._is_proficient(weapon) else 0
        to_hit = ctx.attack_bonus(item.key, bonus + proficiency, subjects)
        bonus += ctx.modifier_total("damage", subjects) + ctx.manual_bonus(DAMAGE_BONUS, item.key)
        kind = next((m.sub_type for m in lasting if m.type == "replace-damage-type"), None)
        if not (dice := self._dice(weapon, is_monk_weapon)):
            bonus += parse_int_in_range(weapon.fixed_damage, limits.BONUS, "its damage")
        is_magical = is_magical or (weapon is _UNARMED and "Ki-Empowered Strikes" in features)
        parts = [damage_part(dice, bonus, kind or str(weapon.damage_type), is_magical=is_magical)]
        parts += self._extra_damage(name, own, parts[0])
        if not is_ranged and weapon is not _UNARMED:
            parts += self.on_melee_hits
        return build_attack_roll(to_hit, format_damage_parts(parts), is_ranged=is_ranged)

    def _dice(self, weapon: ItemDefinition, is_monk_weapon: bool) -> str:
        dice = str(get_nested(weapon.damage, "diceString") or "")
        if not (dice or weapon.fixed_damage or weapon is _UNARMED):
            raise Refusal("it deals no damage")
        if not is_monk_weapon:
            return dice
        if self.martial_die is None:
            raise Refusal("the file lacks the Martial Arts die")
        return martial_arts_dice(dice, self.martial_die)

    def _extra_damage(
        self, name: str, mods: list[Modifier], first: DamagePart
    ) -> Iterator[DamagePart]:
        """Yield a weapon's extra damage. A part that names no damage type takes the weapon's."""
        for mod in (mod for mod in mods if mod.type == "damage"):
            if mod.condition or not (mod.dice_text or mod.value or mod.stat_id):
                message = "Left out the conditional damage of {}. Add it yourself when it applies."
                self.ctx.warn_about(message, quoted(name))
                continue
            flat = 0 if mod.dice_text else self.ctx.modifier_value(mod)
            part = damage_part(mod.dice_text, flat, mod.sub_type)
            yield first._replace(sum=part.sum) if part.type in ("", first.type) else part

    def _modifier_subtypes(self, weapon: ItemDefinition, properties: set[str]) -> list[str]:
        """Return the modifier subtypes that apply to this weapon."""
        if weapon is _UNARMED:
            return ["unarmed-attacks", "melee-attacks"]
        reach = "ranged" if weapon.attack_type == RANGED else "melee"
        subjects = ["weapon-attacks", f"{reach}-weapon-attacks", f"{reach}-attacks", _slug(weapon)]
        if reach == "melee" and not ("two-handed" in properties or self.ctx.has_two_weapons):
            subjects.append("one-handed-melee-attacks")
        return subjects

    def _is_proficient(self, weapon: ItemDefinition) -> bool:
        names = [_slug(weapon), _CATEGORIES.get(try_parse_int(weapon.category_id), "")]
        base = weapon.base_item_id or weapon.id, weapon.base_type_id or weapon.entity_type_id
        if (try_parse_int(self.ctx.manual_edit(_PROFICIENCY_EDIT, base)) or 0) >= _PROFICIENT:
            return True
        return weapon is _UNARMED or any(self.ctx.modifiers("proficiency", n) for n in names if n)

    def _is_monk_weapon(self, item: Item, weapon: ItemDefinition) -> bool:
        is_chosen = any(self.ctx.modifiers(k, _slug(weapon)) for k in ("monk-weapon", "kensei"))
        is_dedicated = self.ctx.manual_edit(_DEDICATED_WEAPON, item.key)
        return self.has_martial_arts and bool(weapon.is_monk_weapon or is_chosen or is_dedicated)

    def _is_battle_smith(self) -> bool:
        return bool(
            self.ctx.modifiers("bonus", "magic-item-attack-with-intelligence")
            or self.ctx.modifiers("replace-weapon-ability", "intelligence-score")
        )

    def _pact_uses_charisma(self) -> bool:
        """Whether a pact weapon uses Charisma: for a hexblade, or any warlock under 2024 rules."""
        is_hexblade = self.ctx.modifiers("enable-feature", "enable-hex-weapon")
        return bool(is_hexblade) or "Warlock" in self.ctx.character.classes_of_2024


def _slug(weapon: ItemDefinition) -> str:
    return slugify_name(str(weapon.type or weapon.name))
