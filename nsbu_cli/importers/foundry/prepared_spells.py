"""Which of a Foundry actor's spells are at hand, and what their data leaves unsaid."""

import re
from functools import cached_property

from nsbu_cli.importers.foundry.activities import Use
from nsbu_cli.importers.foundry.formulas import Unclear
from nsbu_cli.importers.foundry.items import Gear
from nsbu_cli.importers.foundry.schema import Actor, Item
from nsbu_cli.importers.shared.imported_character import check_word, dig

_KNOWING = {"bard", "ranger", "sorcerer", "warlock"}  # Under the 2014 rules, they prepare none.
_RAYS = {"eldritch-blast", "scorching-ray"}
# By their data, these would pass for spells that simply deal their damage.
_SPECIAL = {
    *("alter-self", "bestow-curse", "booming-blade", "chaos-bolt", "control-water"),
    *("delayed-blast-fireball", "earthquake", "ensnaring-strike", "feeblemind"),
    *("green-flame-blade", "hail-of-thorns", "heat-metal", "lightning-arrow", "phantasmal-killer"),
    *("prismatic-spray", "prismatic-wall", "shillelagh", "spike-growth", "storm-of-vengeance"),
    *("toll-the-dead", "transmute-rock", "true-strike", "web", "weird"),
    *("arcane-hand", "bigbys-hand", "phantasmal-force"),
}
_SLOW = ("minute", "hour", "day")
_LONGEST_TEXT = 10_000


class Spellbook:
    def __init__(self, actor: Actor, usual_ability: str) -> None:
        self._actor = actor
        self._usual = usual_ability

    def is_at_hand(self, spell: Item) -> bool:
        """A cantrip, or one that is prepared or known. That of a wand or a scroll is neither."""
        old = dig(spell.stored, ["preparation"])
        method = dig(spell.stored, ["method"]) or dig(old, ["mode"])
        if dig(spell.flags, ["dnd5e", "cachedFor"]) or method == "ritual":
            return False
        if method not in (None, "", "spell", "prepared") or dig(spell.stored, ["level"]) in (
            0,
            "0",
        ):
            return True
        if dig(spell.stored, ["prepared"]) or dig(old, ["prepared"]):
            return True
        own = _class_of(spell)
        is_known = own in _KNOWING if own else self._knows_all
        return is_known and not self._actor.uses_2024_rules

    def ability(self, gear: Gear) -> str:
        own = gear.text("ability") if gear.item.type == "spell" else ""
        if ability := own or self._abilities.get(_class_of(gear.item)) or self._usual or self._only:
            return ability
        raise Unclear("the file does not say which ability casts it")

    @cached_property
    def _abilities(self) -> dict[str, str]:
        """By the class or the subclass that casts with it."""
        found = {}
        for item in self._actor.items:
            ability = dig(item.stored, ["spellcasting", "ability"])
            if item.type in ("class", "subclass") and ability and isinstance(ability, str):
                found[item.identifier] = ability
                found[str(dig(item.stored, ["classIdentifier"]) or item.identifier)] = ability
        return found

    @cached_property
    def _only(self) -> str:
        abilities = set(self._abilities.values())
        return abilities.pop() if len(abilities) == 1 else ""

    @cached_property
    def _knows_all(self) -> bool:
        casters = {item.identifier for item in self._actor.classes if _casts(item)}
        return bool(casters) and casters <= _KNOWING


def has_rays(spell: Item) -> bool:
    return bool(_names(spell) & _RAYS)


def require_simple(gear: Gear, use: Use) -> None:
    names = _names(gear.item)
    if names & _SPECIAL or use.on_save == "full" or any(n.endswith("-smite") for n in names):
        raise Unclear("its damage is not simply dealt on a hit or a failed save")
    if gear.text("activation.type") in _SLOW:
        raise Unclear("it takes too long to cast in a fight")


def is_halved(gear: Gear, use: Use) -> bool:
    """Old files do not say, and Foundry's update marks them all as half, so the text decides."""
    if use.on_save == "none":
        return False
    text = gear.text("description.value")[:_LONGEST_TEXT].lower()
    if "damage" in text and re.search(r"saving throw|\bsave\b", text):
        return bool(re.search(r"\bhalf\b(?! cover)|\bhalved\b", text))
    if not use.on_save and gear.number("level"):
        raise Unclear("the file does not say what a save does to its damage")
    return use.on_save == "half"


def _names(spell: Item) -> set[str]:
    return {spell.identifier, check_word(spell.name).removesuffix("-legacy")}


def _class_of(spell: Item) -> str:
    source = dig(spell.stored, ["sourceItem"]) or dig(spell.stored, ["sourceClass"])
    return str(source or "").rpartition(":")[2]


def _casts(item: Item) -> bool:
    casting = dig(item.stored, ["spellcasting"])
    return (dig(casting, ["progression"]) or casting) not in (None, "", "none", {})
