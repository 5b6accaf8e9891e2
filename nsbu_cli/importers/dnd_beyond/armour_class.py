"""A D&D Beyond character's armour class."""

import re
from collections import Counter
from collections.abc import Iterator

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import Span
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.importers.dnd_beyond.character import (
    HEAVY,
    LIGHT,
    MEDIUM,
    SHIELD,
    Hero,
    described,
    typed_number,
)
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID
from nsbu_cli.importers.dnd_beyond.schema import Gear, Modifier
from nsbu_cli.importers.shared.combat_stats import armour_class

_AC = Span(0, 100)
_OVERRIDE, _BONUSES, _OWN_BASE = 1, (2, 3), 4  # Kinds of manual edit.
_WEIGHTS = {"light": LIGHT, "medium": MEDIUM, "heavy": HEAVY}
_WEARING = re.compile(r"whil(?:e|st) (?:you are )?wearing (light|medium|heavy) armou?r\.?")
_PASSING = re.compile(r"\b(against|reaction|until|minutes?|bladesong|raging|active)\b")
_NEEDS_NO_SHIELD = "Bracers of Defense"  # Its modifier does not say so.


def read_ac(hero: Hero) -> int:
    edits = {e.type_id: e.value for e in hero.character.character_values if e.value != ""}
    if edits.get(_OVERRIDE) is not None:
        return whole_number(edits[_OVERRIDE], _AC)
    if edits.get(_OWN_BASE) is not None:
        raise Refusal("the armour's own number was changed by hand")
    total = _Armour(hero).best() + sum(typed_number(edits.get(kind)) or 0 for kind in _BONUSES)
    return whole_number(total, _AC)


class _Armour:
    def __init__(self, hero: Hero) -> None:
        self.hero, self.dex = hero, hero.abilities["dex"]
        self.suits = [gear for gear in hero.armour if gear.armor_type_id != SHIELD]
        self.shields = [gear for gear in hero.armour if gear.armor_type_id == SHIELD]
        self.weights = {suit.armor_type_id for suit in self.suits}

    def best(self) -> int:
        """Only one suit and one shield count, each with its own magic."""
        own, others = self._bonuses()
        shield = max((_rating(gear) + own[gear.id] for gear in self.shields), default=0)
        if not self.suits:
            return max([10 + self.dex, *(ac for _, ac in self._unarmoured())]) + shield + others
        worn = max(
            armour_class(_rating(suit) + own[suit.id], self.dex, self._most_dex(suit))
            for suit in self.suits
        )
        if any(ac > worn and self.hero.bucket(mod) == "race" for mod, ac in self._unarmoured()):
            raise Refusal("natural armour beats what is worn, and only some races may then use it")
        return worn + shield + others

    def _most_dex(self, suit: Gear) -> int | None:
        """A feat may raise the limit of medium armour, and a suit may raise its own."""
        hero, is_medium = self.hero, suit.armor_type_id == MEDIUM
        if suit.armor_type_id == LIGHT:
            return None
        raised = [
            mod
            for mod in hero.modifiers("set", "ac-max-dex-modifier")
            if hero.bucket(mod) == "item" and mod.component_id == suit.id
        ]
        raised += hero.modifiers("set", "ac-max-dex-armored-modifier") if is_medium else []
        return max([2 if is_medium else 0, *(hero.size(mod) for mod in raised if self._lasts(mod))])

    def _bonuses(self) -> tuple[Counter[int | None], int]:
        """Those of each piece of armour, and the sum of the rest."""
        hero, own, others = self.hero, Counter[int | None](), 0
        pieces = {(gear.id, kind) for gear in hero.armour for kind in (gear.entity_type_id, None)}
        kinds = (item.definition for item in hero.character.inventory)
        barred = {kind.id for kind in kinds if self.shields and kind.name == _NEEDS_NO_SHIELD}
        applies = {
            "armor-class": True,
            "armored-armor-class": bool(self.suits),
            "unarmored-armor-class": not self.suits,
            "dual-wield-armor-class": hero.has_two_weapons,
        }
        for mod in hero.active:
            is_an_items = hero.bucket(mod) == "item"
            is_a_pieces = is_an_items and (mod.component_id, mod.component_type_id) in pieces
            adds_proficiency = is_a_pieces and (mod.type, mod.sub_type) == ("bonus", "proficiency")
            if not (mod.sub_type.endswith("armor-class") or adds_proficiency):
                continue
            if (mod.type, mod.sub_type) == ("set", "unarmored-armor-class"):
                continue
            if mod.type not in ("bonus", "stacking-bonus") or mod.sub_type not in applies:
                raise Refusal(f"nsbu does not know {described(mod)}")
            is_barred = is_an_items and mod.component_id in barred
            if is_barred or not applies[mod.sub_type] or not self._lasts(mod):
                continue
            if is_a_pieces:
                own[mod.component_id] += hero.size(mod)
            else:
                others += hero.size(mod)
        return own, others

    def _lasts(self, mod: Modifier) -> bool:
        if not (words := mod.restriction.strip().lower()):
            return True
        if (wearing := _WEARING.fullmatch(words)) and len(self.weights) <= 1:
            return _WEIGHTS[wearing[1]] in self.weights
        if not _PASSING.search(words):
            raise Refusal(f"nsbu cannot tell whether {described(mod)} counts")
        self.hero.note("The AC is without {}.", described(mod))
        return False

    def _unarmoured(self) -> Iterator[tuple[Modifier, int]]:
        """Each feature's way to an AC. A limit on Dexterity belongs to the feature that has it."""
        hero = self.hero
        most_dex = {
            m.component_id: hero.size(m) for m in hero.modifiers("set", "ac-max-dex-modifier")
        }
        most_dex |= {m.component_id: 0 for m in hero.modifiers("ignore", "unarmored-dex-ac-bonus")}
        for mod in hero.modifiers("set", "minimum-base-armor"):
            yield mod, hero.size(mod)
        for mod in hero.modifiers("set", "unarmored-armor-class"):
            if not (self.shields and self._needs_no_shield(mod)) and self._lasts(mod):
                base = 10 + hero.size(mod)
                yield mod, armour_class(base, self.dex, most_dex.get(mod.component_id))

    def _needs_no_shield(self, mod: Modifier) -> bool:
        """A monk's, which adds Wisdom, and a dancing bard's."""
        taken = self.hero.character.class_of.get(mod.component_id)
        is_a_bards = taken is not None and taken.definition.name == "Bard"
        return is_a_bards or ABILITY_BY_ID.get(mod.stat_id) == "wis"


def _rating(gear: Gear) -> int:
    return whole_number(gear.armor_class, _AC, f"that of {quoted(gear.name)}")
