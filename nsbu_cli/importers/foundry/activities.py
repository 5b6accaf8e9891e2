"""How a Foundry weapon or spell is used: one shape for activities and for older files."""

import re
from typing import Any, NamedTuple

from nsbu_cli.importers.foundry.formulas import Unclear, exactly
from nsbu_cli.importers.foundry.items import Gear, as_text, entries
from nsbu_cli.importers.shared.imported_character import dig

PHYSICAL = ("bludgeoning", "piercing", "slashing")
ATTACK_KINDS = ("mwak", "rwak", "msak", "rsak")  # Melee or ranged, weapon or spell.
SAVE = "save"
_DIE = re.compile(r"(?<![a-z.])d[0-9]|@scale", re.IGNORECASE)


class Hurt(NamedTuple):
    """One part of the damage."""

    formula: str
    types: list[str]
    grows: bool = False  # Whether a cantrip's step adds to it:
    more_dice: int = 1  # so many of its first dice,
    more: str = ""  # and this formula.


class Use(NamedTuple):
    kind: str  # One of the ATTACK_KINDS, or SAVE.
    damage: list[Hurt]
    ability: str = ""  # Or "spellcasting", "none", or blank for the item's usual one.
    bonus: str = ""  # To the attack or to the DC.
    is_flat: bool = False  # Whether that bonus is the whole of it.
    saves: tuple[str, ...] = ()
    on_save: str = ""  # "half", "none" or "full", where the file says.
    has_more: bool = False  # Whether it also does harm in another way.


def use_of(gear: Gear) -> Use | None:
    """The first way in which it attacks, or forces a save against damage."""
    activities = gear.stored("activities")
    if not isinstance(activities, dict) or (not activities and gear.stored("actionType")):
        return _before_activities(gear)
    is_weapon = gear.item.type == "weapon"
    harmful = {
        key: activity
        for key, activity in activities.items()
        if dig(activity, ["damage", "parts"]) or (is_weapon and dig(activity, ["type"]) == "attack")
    }
    kinds = ("attack",) if is_weapon else ("attack", SAVE)
    usable = [key for key in harmful if harmful[key].get("type") in kinds]
    if not usable:
        return None
    key = min(usable, key=lambda key: _place(harmful[key], is_weapon=is_weapon))
    gear.choose(key, chosen := harmful[key])
    parts = entries(gear.stored("activity.damage.parts"))
    damage = [_hurt(gear.within(part)) for part in parts]
    use = _forced(gear, damage) if chosen["type"] == SAVE else _rolled(gear, damage)
    others = (dig(each, ["damage", "parts"]) for each in harmful.values())
    return use._replace(has_more=any(each and each != parts for each in others))


def weapon_type(gear: Gear) -> str:
    """Such as simpleM or martialR."""
    return gear.text("type.value") or gear.text("weaponType")


def _place(activity: dict[str, Any], *, is_weapon: bool) -> tuple[bool, int]:
    """A weapon's plain attack comes before one that is ablaze, say."""
    is_special = dig(activity, ["damage", "parts"]) or dig(activity, ["damage", "includeBase"]) == 0
    return is_weapon and bool(is_special), exactly(as_text(activity.get("sort")), {})


def _rolled(gear: Gear, damage: list[Hurt]) -> Use:
    is_weapon = gear.item.type == "weapon"
    reach = gear.text("activity.attack.type.value")
    reach = reach or ("ranged" if weapon_type(gear).endswith("R") else "melee")
    is_spell = gear.text("activity.attack.type.classification") == "spell" or not is_weapon
    if is_weapon and gear.stored("activity.damage.includeBase") is not False:
        base = _hurt(gear, "damage.base.")
        if _DIE.search(base.formula) and "@mod" not in base.formula:
            base = base._replace(formula=f"{base.formula} + @mod")
        damage = [base, *damage] if base.formula else damage
    return Use(
        ("r" if reach == "ranged" else "m") + ("sak" if is_spell else "wak"),
        damage,
        gear.text("activity.attack.ability"),
        gear.text("activity.attack.bonus"),
        gear.is_set("activity.attack.flat"),
    )


def _forced(gear: Gear, damage: list[Hurt]) -> Use:
    ability = gear.text("activity.save.dc.calculation")
    formula = gear.text("activity.save.dc.formula")
    return Use(
        SAVE,
        damage,
        ability,
        gear.text("activity.save.dc.bonus") if ability else formula,
        is_flat=not ability,
        saves=tuple(gear.words("activity.save.ability")),
        on_save=gear.text("activity.damage.onSave"),
    )


def _hurt(part: Gear, at: str = "") -> Hurt:
    count, size = part.number(f"{at}number"), part.number(f"{at}denomination")
    terms = [f"{count}d{size}" if count and size else "", part.text(f"{at}bonus")]
    custom = part.text(f"{at}custom.formula")
    return Hurt(
        custom if part.is_set(f"{at}custom.enabled") else " + ".join(filter(None, terms)),
        part.words(f"{at}types"),
        part.text(f"{at}scaling.mode") == "whole",
        part.number(f"{at}scaling.number") if part.has(f"{at}scaling.number") else 1,
        part.text(f"{at}scaling.formula"),
    )


def _before_activities(gear: Gear) -> Use | None:
    kind = gear.text("actionType")
    if kind not in (*ATTACK_KINDS, SAVE):
        return None
    parts = gear.stored("damage.parts") or []
    if not (isinstance(parts, list) and all(isinstance(p, list) and p for p in parts)):
        raise Unclear.of(parts)
    damage = [Hurt(as_text(p[0]), [as_text(each) for each in p[1:2] if each]) for p in parts]
    damage = [hurt for hurt in damage if hurt.formula and "healing" not in hurt.types]
    if not damage and gear.item.type != "weapon":
        return None
    if damage and gear.text("scaling.mode") == "cantrip":
        more = gear.text("scaling.formula")
        damage[0] = damage[0]._replace(grows=True, more_dice=int(not more), more=more)
    saves = tuple(gear.words("save.ability"))
    if kind == SAVE:
        scaling = gear.text("save.scaling") or "spell"
        ability = (gear.text("ability") or "spellcasting") if scaling == "spell" else scaling
        is_flat = scaling == "flat"
        return Use(SAVE, damage, ability, gear.text("save.dc") * is_flat, is_flat, saves)
    if saves and len(damage) > 1:
        raise Unclear("the file does not say which of its damage needs a failed save")
    bonus = gear.text("attack.bonus") or gear.text("attackBonus")
    return Use(kind, damage, gear.text("ability"), bonus, gear.is_set("attack.flat"))
