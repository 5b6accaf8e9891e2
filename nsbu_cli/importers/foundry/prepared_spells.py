"""Which of a Foundry actor's spells are available, and spell rules that the export omits."""

import re
from functools import cached_property

from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.foundry.activities import Activity
from nsbu_cli.importers.foundry.items import ItemReader
from nsbu_cli.importers.foundry.schema import FoundryActor, Item
from nsbu_cli.importers.shared.combat_stats import COMPLEX_DAMAGE_REASON, is_special_spell
from nsbu_cli.importers.shared.imported_character import get_nested, slugify_name

# Under the 2014 rules, these do not prepare spells.
_KNOWN_SPELL_CASTERS = {"bard", "ranger", "sorcerer", "warlock"}
_MULTI_RAY_SPELLS = {"eldritch-blast", "scorching-ray"}
# Foundry's data makes these look like simple damage spells too.
_OTHER_SPECIAL_SPELLS = {"arcane-hand", "bigbys-hand", "toll-the-dead"}
_SLOW_CASTING_UNITS = ("minute", "hour", "day")
_MAX_TEXT_LENGTH = 10_000


class Spellbook:
    def __init__(self, actor: FoundryActor, usual_ability: str) -> None:
        self._actor = actor
        self._usual = usual_ability
        self.spells = [i for i in actor.items if i.type == "spell" and self._is_available(i)]

    def _is_available(self, spell: Item) -> bool:
        """Whether a spell is a cantrip, prepared or known. Spells from items are not."""
        old = spell.raw_value("preparation")
        method = spell.raw_value("method") or get_nested(old, "mode")
        if get_nested(spell.flags, "dnd5e", "cachedFor") or method == "ritual":
            return False
        if method not in (None, "", "spell", "prepared") or spell.raw_value("level") in (0, "0"):
            return True
        if spell.raw_value("prepared") or get_nested(old, "prepared"):
            return True
        own = _class_of(spell)
        is_known = own in _KNOWN_SPELL_CASTERS if own else self._never_prepares_spells
        return is_known and not self._actor.uses_2024_rules

    def casting_ability(self, gear: ItemReader) -> str:
        own = gear.text("ability") if gear.item.type == "spell" else ""
        of_class = self._abilities.get(_class_of(gear.item))
        if ability := own or of_class or self._usual or self._sole_casting_ability:
            return ability
        raise Refusal("the file does not say which ability casts it")

    @cached_property
    def _abilities(self) -> dict[str, str]:
        """Map each class and subclass to its spellcasting ability."""
        found = {}
        for item in self._actor.items:
            ability = item.raw_value("spellcasting", "ability")
            if item.type in ("class", "subclass") and ability and isinstance(ability, str):
                own_class = str(item.raw_value("classIdentifier") or item.identifier)
                found[item.identifier] = found[own_class] = ability
        return found

    @cached_property
    def _sole_casting_ability(self) -> str:
        abilities = set(self._abilities.values())
        return abilities.pop() if len(abilities) == 1 else ""

    @cached_property
    def _never_prepares_spells(self) -> bool:
        casters = {item.identifier for item in self._actor.classes if _is_spellcaster(item)}
        return bool(casters) and casters <= _KNOWN_SPELL_CASTERS


def has_rays(spell: Item) -> bool:
    return bool(_names(spell) & _MULTI_RAY_SPELLS)


def require_simple_damage(gear: ItemReader, use: Activity) -> None:
    names = _names(gear.item)
    if any(map(is_special_spell, names)) or names & _OTHER_SPECIAL_SPELLS or use.on_save == "full":
        raise Refusal(COMPLEX_DAMAGE_REASON)
    if gear.text("activation.type") in _SLOW_CASTING_UNITS:
        raise Refusal("it takes too long to cast in a fight")


def is_halved(gear: ItemReader, use: Activity) -> bool:
    """Whether a passed save takes half damage.

    Old files do not say, and Foundry's migration marks them all as half, so the description
    decides.
    """
    if use.on_save == "none":
        return False
    text = gear.text("description.value")[:_MAX_TEXT_LENGTH].lower()
    if "damage" in text and re.search(r"saving throw|\bsave\b", text):
        return bool(re.search(r"\bhalf\b(?! cover)|\bhalved\b", text))
    if not use.on_save and gear.number("level"):
        raise Refusal("the file does not say what a save does to its damage")
    return use.on_save == "half"


def _names(spell: Item) -> set[str]:
    return {spell.identifier, slugify_name(spell.name).removesuffix("-legacy")}


def _class_of(spell: Item) -> str:
    source = spell.raw_value("sourceItem") or spell.raw_value("sourceClass")
    return str(source or "").rpartition(":")[2]


def _is_spellcaster(item: Item) -> bool:
    casting = item.raw_value("spellcasting")
    return (get_nested(casting, "progression") or casting) not in (None, "", "none", {})
