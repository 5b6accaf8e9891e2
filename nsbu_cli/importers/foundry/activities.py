"""Reading a Foundry item's attack or save into an `Activity`, from current or legacy data."""

import re
from typing import Any, NamedTuple

from nsbu_cli.common.errors import Refusal
from nsbu_cli.importers.foundry.formulas import evaluate_strictly, formula_error
from nsbu_cli.importers.foundry.items import ItemReader, as_text, collection_entries
from nsbu_cli.importers.shared.imported_character import get_nested

ATTACK_KINDS = ("mwak", "rwak", "msak", "rsak")  # Melee or ranged, weapon or spell.
SAVE = "save"
_DIE = re.compile(r"(?<![a-z.])d[0-9]|@scale", re.IGNORECASE)


class DamageFormula(NamedTuple):
    """One part of the damage."""

    formula: str
    types: list[str]
    scales: bool = False  # Whether it grows at each cantrip scaling step.
    scaling_dice: int = 1  # How many of its first dice each step adds.
    scaling_formula: str = ""  # A formula that each step adds.


class Activity(NamedTuple):
    kind: str  # One of the ATTACK_KINDS, or SAVE.
    damage: list[DamageFormula]
    ability: str = ""  # An ability, "spellcasting", "none", or blank for the item's default.
    bonus: str = ""  # Added to the attack roll or to the DC.
    is_flat: bool = False  # Whether `bonus` is the entire attack bonus or DC.
    saves: tuple[str, ...] = ()
    on_save: str = ""  # "half", "none" or "full", where the file says.
    # Whether another of the item's activities deals different damage.
    has_other_damage: bool = False


def read_activity(gear: ItemReader) -> Activity | None:
    """Return the item's first attack or damaging save, or None if it has neither."""
    activities = gear.raw_value("activities")
    if not isinstance(activities, dict) or (not activities and gear.raw_value("actionType")):
        return _read_legacy_activity(gear)
    is_weapon = gear.item.type == "weapon"
    harmful = {
        key: activity
        for key, activity in activities.items()
        if get_nested(activity, "damage", "parts")
        or (is_weapon and get_nested(activity, "type") == "attack")
    }
    kinds = ("attack",) if is_weapon else ("attack", SAVE)
    usable = [key for key in harmful if harmful[key].get("type") in kinds]
    if not usable:
        return None
    key = min(usable, key=lambda key: _activity_sort_key(harmful[key], is_weapon=is_weapon))
    gear.select_activity(key, chosen := harmful[key])
    parts = collection_entries(gear.raw_value("activity.damage.parts"))
    damage = [_read_damage_formula(gear.reader_for_part(part)) for part in parts]
    read = _read_save_activity if chosen["type"] == SAVE else _read_attack_activity
    use = read(gear, damage)
    others = (get_nested(each, "damage", "parts") for each in harmful.values())
    return use._replace(has_other_damage=any(each and each != parts for each in others))


def weapon_type(gear: ItemReader) -> str:
    """Return the weapon's type, such as simpleM or martialR."""
    return gear.text("type.value") or gear.text("weaponType")


def _activity_sort_key(activity: dict[str, Any], *, is_weapon: bool) -> tuple[bool, int]:
    """Sort a weapon's plain attack before special ones, such as a flaming attack."""
    damage = activity.get("damage")
    is_special = get_nested(damage, "parts") or get_nested(damage, "includeBase") == 0
    return is_weapon and bool(is_special), evaluate_strictly(as_text(activity.get("sort")), {})


def _read_attack_activity(gear: ItemReader, damage: list[DamageFormula]) -> Activity:
    is_weapon = gear.item.type == "weapon"
    reach = gear.text("activity.attack.type.value")
    reach = reach or ("ranged" if weapon_type(gear).endswith("R") else "melee")
    is_spell = gear.text("activity.attack.type.classification") == "spell" or not is_weapon
    if is_weapon and gear.raw_value("activity.damage.includeBase") is not False:
        base = _read_damage_formula(gear, "damage.base.")
        if _DIE.search(base.formula) and "@mod" not in base.formula:
            base = base._replace(formula=f"{base.formula} + @mod")
        damage = [base, *damage] if base.formula else damage
    return Activity(
        ("r" if reach == "ranged" else "m") + ("sak" if is_spell else "wak"),
        damage,
        gear.text("activity.attack.ability"),
        gear.text("activity.attack.bonus"),
        gear.is_set("activity.attack.flat"),
    )


def _read_save_activity(gear: ItemReader, damage: list[DamageFormula]) -> Activity:
    ability = gear.text("activity.save.dc.calculation")
    formula = gear.text("activity.save.dc.formula")
    return Activity(
        SAVE,
        damage,
        ability,
        gear.text("activity.save.dc.bonus") if ability else formula,
        is_flat=not ability,
        saves=tuple(gear.string_set("activity.save.ability")),
        on_save=gear.text("activity.damage.onSave"),
    )


def _read_damage_formula(part: ItemReader, at: str = "") -> DamageFormula:
    count, size = part.number(f"{at}number"), part.number(f"{at}denomination")
    terms = [f"{count}d{size}" if count and size else "", part.text(f"{at}bonus")]
    custom = part.text(f"{at}custom.formula")
    return DamageFormula(
        custom if part.is_set(f"{at}custom.enabled") else " + ".join(filter(None, terms)),
        part.string_set(f"{at}types"),
        part.text(f"{at}scaling.mode") == "whole",
        part.number(f"{at}scaling.number") if part.has(f"{at}scaling.number") else 1,
        part.text(f"{at}scaling.formula"),
    )


def _read_legacy_activity(gear: ItemReader) -> Activity | None:
    kind = gear.text("actionType")
    if kind not in (*ATTACK_KINDS, SAVE):
        return None
    parts = gear.raw_value("damage.parts") or []
    if not (isinstance(parts, list) and all(isinstance(p, list) and p for p in parts)):
        raise formula_error(parts)
    damage = [DamageFormula(as_text(p[0]), [as_text(t) for t in p[1:2] if t]) for p in parts]
    damage = [each for each in damage if each.formula and "healing" not in each.types]
    if not damage and gear.item.type != "weapon":
        return None
    if damage and gear.text("scaling.mode") == "cantrip":
        more = gear.text("scaling.formula")
        damage[0] = damage[0]._replace(
            scales=True, scaling_dice=int(not more), scaling_formula=more
        )
    saves = tuple(gear.string_set("save.ability"))
    if kind == SAVE:
        scaling = gear.text("save.scaling") or "spell"
        ability = (gear.text("ability") or "spellcasting") if scaling == "spell" else scaling
        is_flat = scaling == "flat"
        return Activity(SAVE, damage, ability, gear.text("save.dc") * is_flat, is_flat, saves)
    if saves and len(damage) > 1:
        raise Refusal("the file does not say which of its damage needs a failed save")
    bonus = gear.text("attack.bonus") or gear.text("attackBonus")
    return Activity(kind, damage, gear.text("ability"), bonus, gear.is_set("attack.flat"))
