"""A D&D Beyond character's armour class."""

import re
from collections import Counter
from collections.abc import Iterator

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.importers.dnd_beyond.calculation_context import (
    HEAVY,
    LIGHT,
    MEDIUM,
    SHIELD,
    CombatContext,
    parse_optional_bonus,
)
from nsbu_cli.importers.dnd_beyond.schema import ItemDefinition, Modifier
from nsbu_cli.importers.shared.combat_stats import armour_class

_AC_RANGE = IntRange(0, 100)
_OVERRIDE, _BONUSES, _BASE_OVERRIDE = 1, (2, 3), 4  # The `typeId` values of manual edits.
_ARMOUR_CATEGORIES = {"light": LIGHT, "medium": MEDIUM, "heavy": HEAVY}
_WEARING = re.compile(r"whil(?:e|st) (?:you are )?wearing (light|medium|heavy) armou?r\.?")
_TEMPORARY = re.compile(r"\b(against|reaction|until|minutes?|bladesong|raging|active)\b")
_NEEDS_NO_SHIELD = "Bracers of Defense"  # Its modifier does not record that it requires no shield.


def read_ac(ctx: CombatContext) -> int:
    edits = {e.type_id: e.value for e in ctx.character.character_values if e.value != ""}
    if edits.get(_OVERRIDE) is not None:
        return parse_int_in_range(edits[_OVERRIDE], _AC_RANGE)
    if edits.get(_BASE_OVERRIDE) is not None:
        raise Refusal("the armor's AC was changed by hand")
    total = _ArmourClassCalculator(ctx).best_ac()
    total += sum(parse_optional_bonus(edits.get(kind)) or 0 for kind in _BONUSES)
    return parse_int_in_range(total, _AC_RANGE)


class _ArmourClassCalculator:
    def __init__(self, ctx: CombatContext) -> None:
        self.ctx, self.dex = ctx, ctx.abilities["dex"]
        self.body_armour = [gear for gear in ctx.armour if gear.armor_type_id != SHIELD]
        self.shields = [gear for gear in ctx.armour if gear.armor_type_id == SHIELD]
        self.categories = {suit.armor_type_id for suit in self.body_armour}

    def best_ac(self) -> int:
        """Return the best AC. Only one suit and one shield count, each with its own magic bonus."""
        own, others = self._bonuses()
        shield = max((_base_ac(gear) + own[gear.id] for gear in self.shields), default=0)
        unarmoured = self._unarmoured_options()
        if not self.body_armour:
            return max([10 + self.dex, *(ac for _, ac in unarmoured)]) + shield + others
        worn = max(
            armour_class(_base_ac(suit) + own[suit.id], self.dex, self._max_dex_bonus(suit))
            for suit in self.body_armour
        )
        if any(ac > worn and mod.source == "race" for mod, ac in unarmoured):
            raise Refusal("natural armor is better than the worn armor, but may not apply")
        return worn + shield + others

    def _max_dex_bonus(self, suit: ItemDefinition) -> int | None:
        """Return the suit's Dexterity limit, which a feat or the suit itself may raise."""
        if suit.armor_type_id == LIGHT:
            return None
        ctx, is_medium = self.ctx, suit.armor_type_id == MEDIUM
        mods = ctx.modifiers("set", "ac-max-dex-modifier")
        mods = [mod for mod in mods if mod.source == "item" and mod.component_id == suit.id]
        mods += ctx.modifiers("set", "ac-max-dex-armored-modifier") if is_medium else []
        raised = [ctx.modifier_value(mod) for mod in mods if self._is_permanent(mod)]
        return max([2 if is_medium else 0, *raised])

    def _bonuses(self) -> tuple[Counter[int | None], int]:
        """Return the AC bonus of each piece of armour, by id, and the sum of all other bonuses."""
        ctx, own, others = self.ctx, Counter[int | None](), 0
        pieces = {(gear.id, kind) for gear in ctx.armour for kind in (gear.entity_type_id, None)}
        kinds = (item.definition for item in ctx.character.inventory)
        barred = {kind.id for kind in kinds if self.shields and kind.name == _NEEDS_NO_SHIELD}
        applies = {
            "armor-class": True,
            "armored-armor-class": bool(self.body_armour),
            "unarmored-armor-class": not self.body_armour,
            "dual-wield-armor-class": ctx.has_two_weapons,
        }
        for mod in ctx.character.active_modifiers:
            is_from_item = mod.source == "item"
            is_from_armour = is_from_item and (mod.component_id, mod.component_type_id) in pieces
            is_proficiency = is_from_armour and (mod.type, mod.sub_type) == ("bonus", "proficiency")
            if not (mod.sub_type.endswith("armor-class") or is_proficiency):
                continue
            if (mod.type, mod.sub_type) == ("set", "unarmored-armor-class"):
                continue
            if mod.kind != "bonus" or mod.sub_type not in applies:
                raise Refusal(f"nsbu does not know {mod.description}")
            is_barred = is_from_item and mod.component_id in barred
            if is_barred or not applies[mod.sub_type] or not self._is_permanent(mod):
                continue
            if is_from_armour:
                own[mod.component_id] += ctx.modifier_value(mod)
            else:
                others += ctx.modifier_value(mod)
        return own, others

    def _is_permanent(self, mod: Modifier) -> bool:
        if not (words := mod.condition.lower()):
            return True
        if (wearing := _WEARING.fullmatch(words)) and len(self.categories) <= 1:
            return _ARMOUR_CATEGORIES[wearing[1]] in self.categories
        if not _TEMPORARY.search(words):
            raise Refusal(f"nsbu cannot tell whether {mod.description} counts")
        self.ctx.warn_about("The AC does not include {}.", mod.description)
        return False

    def _unarmoured_options(self) -> Iterator[tuple[Modifier, int]]:
        """Yield each unarmoured AC feature with its AC, applying its own Dexterity limit."""
        ctx = self.ctx
        caps = ctx.modifiers("set", "ac-max-dex-modifier")
        max_dex = {mod.component_id: ctx.modifier_value(mod) for mod in caps}
        max_dex |= {m.component_id: 0 for m in ctx.modifiers("ignore", "unarmored-dex-ac-bonus")}
        for mod in ctx.modifiers("set", "minimum-base-armor"):
            yield mod, ctx.modifier_value(mod)
        for mod in ctx.modifiers("set", "unarmored-armor-class"):
            if not (self.shields and self._needs_no_shield(mod)) and self._is_permanent(mod):
                base = 10 + ctx.modifier_value(mod)
                yield mod, armour_class(base, self.dex, max_dex.get(mod.component_id))

    def _needs_no_shield(self, mod: Modifier) -> bool:
        """Whether this is a monk's (Wisdom) or a bard's unarmoured AC, which a shield disables."""
        taken = self.ctx.character.class_by_feature_id.get(mod.component_id)
        is_from_bard = taken is not None and taken.definition.name == "Bard"
        return is_from_bard or mod.ability == "wis"


def _base_ac(gear: ItemDefinition) -> int:
    return parse_int_in_range(gear.armor_class, _AC_RANGE, f"that of {quoted(gear.name)}")
