"""A D&D Beyond character's combat stats: hit points, defences, AC and attacks."""

from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import chain

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.armour_class import read_ac
from nsbu_cli.importers.dnd_beyond.calculation_context import CombatContext
from nsbu_cli.importers.dnd_beyond.schema import Modifier, dicts_in
from nsbu_cli.importers.dnd_beyond.spells import read_spellcasting, spell_candidates
from nsbu_cli.importers.dnd_beyond.uncounted_features import find_uncounted_features
from nsbu_cli.importers.dnd_beyond.weapon_attacks import weapon_candidates
from nsbu_cli.importers.shared.combat_stats import PHYSICAL, collect_attacks, read_or_report
from nsbu_cli.importers.shared.imported_character import CombatStats, get_nested
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, NONMAGICAL, Defences

_FIXED_HIT_POINTS = 1  # The value of `hitPointType`.
_HIT_POINT_RANGE = limits.COUNTER._replace(low=1)
_HIT_DICE = (4, 6, 8, 10, 12)
_DEFENCES = {"resistance": "resists", "immunity": "immune", "vulnerability": "vulnerable"}
_DEFENCE_GROUPS = {
    "all": DAMAGE_TYPES,
    "bludgeoning-piercing-and-slashing-from-nonmagical-attacks": [
        NONMAGICAL + kind for kind in PHYSICAL
    ],
    "disease": (),  # These two do not affect combat in nsbu.
    "magical-sleep": (),
}
_TYPES_BY_ID = (
    *(*PHYSICAL, "lightning", "thunder", "poison", "cold"),
    *("radiant", "fire", "necrotic", "acid", "psychic"),
)
# For each kind of defence, the `adjustmentId` of the first of those damage types, and of force.
_ADJUSTMENT_IDS = {"resistance": (1, 47), "immunity": (17, 48), "vulnerability": (33, 49)}
# The defences that a player may add by hand, by `type` and `adjustmentId`.
_CUSTOM_DEFENCES: dict[tuple[int | None, int | None], tuple[str, str]] = {
    (2, number): (kind, name)
    for kind, (first, force) in _ADJUSTMENT_IDS.items()
    for number, name in [*enumerate(_TYPES_BY_ID, first), (force, "force")]
}
_CUSTOM_DEFENCES |= {(1, number): ("immunity", name) for number, name in enumerate(CONDITIONS, 1)}


def read_combat_stats(ctx: CombatContext, taken: Collection[str]) -> CombatStats:
    def read(stat: Callable[[CombatContext], int], what: str, option: str) -> int | None:
        failure = f"Could not work out the {what}"
        return read_or_report(lambda: stat(ctx), failure, option, ctx.issues)

    character = ctx.character
    has_hit_dice = any(each.definition.hit_dice is not None for each in character.classes)
    has_total = character.base_hit_points is not None or character.override_hit_points
    candidates = chain(weapon_candidates(ctx), spell_candidates(ctx))
    stats = CombatStats(
        hp=read(_hit_points, "hit points", "hp") if has_hit_dice or has_total else None,
        ac=read(read_ac, "AC", "ac"),
        attacks=collect_attacks(candidates, taken, ctx.issues, find_uncounted_features(character)),
        defences=_defences(ctx),
        hit_die=read(_hit_die, "hit die", "hit_die") if has_hit_dice else None,
        death_save=_death_save_bonus(ctx),
        spellcasting=read_spellcasting(ctx),
    )
    ctx.issues.extend(ctx.grouped_issues())
    if toggles := [*map(quoted, character.active_toggles.values())]:
        ctx.warn(f"Left out {format_list(toggles)}, since it is temporary.")
    if any(each.definition.name == "Artificer" and each.level > 1 for each in character.classes):
        ctx.warn("The file holds no infusions. Add any to the AC and attacks.")
    return stats


def _hit_points(ctx: CombatContext) -> int:
    character = ctx.character
    if character.override_hit_points:
        return parse_int_in_range(character.override_hit_points, _HIT_POINT_RANGE, "the maximum")
    if not character.level:
        raise Refusal("the file has no class levels")
    total = _hp_from_hit_dice(ctx) + ctx.abilities["con"] * character.level
    span = _HIT_POINT_RANGE._replace(low=-_HIT_POINT_RANGE.high)
    total += parse_int_in_range(character.bonus_hit_points or 0, span, "the change to the maximum")
    for mod in ctx.modifiers("bonus", "hit-points-per-level"):
        own_class = mod.source == "class" and character.class_by_feature_id.get(mod.component_id)
        total += _permanent_value(ctx, mod) * (own_class or character).level
    for mod in ctx.modifiers("bonus", "hit-points"):
        if not mod.dice_text:  # Dice are healing, such as a potion's.
            total += _permanent_value(ctx, mod)
    return parse_int_in_range(total, _HIT_POINT_RANGE, "the maximum")


def _permanent_value(ctx: CombatContext, mod: Modifier) -> int:
    if mod.condition or (mod.sub_type, mod.source) == ("hit-points", "item"):
        raise Refusal(f"nsbu cannot tell whether {mod.description} lasts")
    return ctx.modifier_value(mod)


def _hp_from_hit_dice(ctx: CombatContext) -> int:
    """Sum the hit dice. Fixed hit points are recalculated, since `baseHitPoints` may be stale."""
    character = ctx.character
    dice = [(each, each.definition.hit_dice) for each in character.classes]
    is_fixed = get_nested(character.preferences, "hitPointType") == _FIXED_HIT_POINTS
    firsts = [die for each, die in dice if each.is_starting_class]
    if is_fixed and len(firsts) == 1 and all(die in _HIT_DICE for _, die in dice):
        return int(sum((die // 2 + 1) * each.level for each, die in dice) + firsts[0] // 2 - 1)
    if character.base_hit_points is None:
        raise Refusal("the file has none")
    span = _HIT_POINT_RANGE._replace(low=character.level)
    return parse_int_in_range(character.base_hit_points, span, "the sum of the hit dice")


def _hit_die(ctx: CombatContext) -> int:
    sizes = {try_parse_int(each.definition.hit_dice) for each in ctx.character.classes}
    if len(sizes) > 1:
        raise Refusal("the classes have different hit dice, and a sheet holds one size")
    if (size := sizes.pop()) is None or size not in _HIT_DICE:
        raise Refusal("the class's hit die is not one of the usual sizes")
    return size


def _death_save_bonus(ctx: CombatContext) -> int:
    """Return the death save bonus, without a paladin's aura (Charisma), which ends at 0 hp."""
    mods = [mod for mod in ctx.modifiers("bonus", "saving-throws") if mod.ability != "cha"]
    total = 0
    for mod in mods + ctx.modifiers("bonus", "death-saving-throws"):
        with suppress(Refusal):
            if not mod.condition:
                total += ctx.modifier_value(mod)
                continue
        if mod.sub_type != "saving-throws":  # Those were already reported for the other saves.
            ctx.warn_about("Death saves do not include {}.", mod.description, (DEATH_SAVE,))
    return total


def _permanent_defences(ctx: CombatContext) -> list[Modifier]:
    """Return the defence modifiers, without those of a rage.

    The file does not mark those as temporary, so they are recognized as a class feature that
    resists bludgeoning damage.
    """
    blunt = ctx.modifiers("resistance", "bludgeoning") if "Rage" in ctx.character.features else []
    rages = {("class", mod.component_id) for mod in blunt}
    mods = [mod for mod in ctx.character.active_modifiers if mod.type in _DEFENCES]
    lasting = [mod for mod in mods if (mod.source, mod.component_id) not in rages]
    if len(lasting) < len(mods):
        ctx.warn("Left out the resistances from Rage, because they apply only while raging.")
    return lasting


def _defences(ctx: CombatContext) -> Defences:
    found: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    unknown: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    for mod in _permanent_defences(ctx):
        known = (*DAMAGE_TYPES, *CONDITIONS) if mod.type == "immunity" else DAMAGE_TYPES
        name = mod.sub_type.removesuffix("-damage")
        names = [name] if name in known else _DEFENCE_GROUPS.get(name)
        if names is None or (names and mod.condition):
            unknown[mod.type][mod.description] = None
        else:
            found[mod.type] |= dict.fromkeys(names)
    for added in dicts_in(ctx.character.custom_defense_adjustments):
        key = try_parse_int(added.get("type")), try_parse_int(added.get("adjustmentId"))
        if key in _CUSTOM_DEFENCES:
            kind, name = _CUSTOM_DEFENCES[key]
            found[kind][name] = None
        else:
            unknown["resistance"]["a defense that was added by hand"] = None
    for kind, left_out in unknown.items():
        if left_out:
            reason = "a sheet holds only permanent, unconditional defenses"
            ctx.warn(f"Left out {format_list(left_out)}: {reason}.", _DEFENCES[kind])
    return Defences(**{_DEFENCES[kind]: tuple(names) for kind, names in found.items()})
