"""A D&D Beyond character's combat stats: hit points, defences, AC and attacks."""

from collections.abc import Callable, Collection

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.importers.dnd_beyond.armour_class import read_ac
from nsbu_cli.importers.dnd_beyond.calculation_context import CombatContext, describe_modifier
from nsbu_cli.importers.dnd_beyond.modifiers import ABILITY_BY_ID
from nsbu_cli.importers.dnd_beyond.schema import Modifier, dicts_in
from nsbu_cli.importers.dnd_beyond.spell_attacks import read_spellcasting, spell_candidates
from nsbu_cli.importers.dnd_beyond.uncounted_features import find_uncounted_features
from nsbu_cli.importers.dnd_beyond.weapon_attacks import weapon_candidates
from nsbu_cli.importers.shared.combat_stats import collect_attacks
from nsbu_cli.importers.shared.imported_character import CombatStats, ImportIssue, get_nested
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.damage_notation import CONDITIONS, DAMAGE_TYPES, NONMAGICAL, Defences

_FIXED_HIT_POINTS = 1  # The value of `hitPointType`.
_HIT_POINT_RANGE = limits.COUNTER._replace(low=1)
_HIT_DICE = (4, 6, 8, 10, 12)
_DEFENCES = {"resistance": "resists", "immunity": "immune", "vulnerability": "vulnerable"}
_PHYSICAL = ("bludgeoning", "piercing", "slashing")
_DEFENCE_GROUPS = {
    "all": DAMAGE_TYPES,
    "bludgeoning-piercing-and-slashing-from-nonmagical-attacks": [
        NONMAGICAL + kind for kind in _PHYSICAL
    ],
    "disease": (),  # These two do not affect combat in nsbu.
    "magical-sleep": (),
}
_DAMAGE_TYPES_BY_ID = (
    *_PHYSICAL,
    "lightning",
    "thunder",
    "poison",
    "cold",
    "radiant",
    "fire",
    "necrotic",
)
# The defences that a player may add by hand, by `type` and `adjustmentId`.
_CUSTOM_DEFENCES: dict[tuple[int | None, int | None], tuple[str, str]] = {
    (2, number): (kind, name)
    for kind, first, force in (
        ("resistance", 1, 47),
        ("immunity", 17, 48),
        ("vulnerability", 33, 49),
    )
    for number, name in [
        *enumerate((*_DAMAGE_TYPES_BY_ID, "acid", "psychic"), first),
        (force, "force"),
    ]
}
_CUSTOM_DEFENCES |= {(1, number): ("immunity", name) for number, name in enumerate(CONDITIONS, 1)}


def read_combat_stats(hero: CombatContext, taken: Collection[str]) -> CombatStats:
    def or_doubt(read: Callable[[CombatContext], int], what: str, option: str) -> int | None:
        try:
            return read(hero)
        except Refusal as refusal:
            hero.issues.append(
                ImportIssue(f"Could not work out the {what}: {refusal}.", option=option)
            )
            return None

    classes = hero.character.classes
    has_hit_dice = any(each.definition.hit_dice is not None for each in classes)
    has_a_total = hero.character.base_hit_points is not None or hero.character.override_hit_points
    fight = CombatStats(
        hp=or_doubt(_hit_points, "hit points", "hp") if has_hit_dice or has_a_total else None,
        ac=or_doubt(read_ac, "AC", "ac"),
        attacks=collect_attacks(
            [*weapon_candidates(hero), *spell_candidates(hero)],
            taken,
            hero.issues,
            find_uncounted_features(hero),
        ),
        defences=_defences(hero),
        hit_die=or_doubt(_hit_die, "hit die", "hit_die") if has_hit_dice else None,
        death_save=_death_save_bonus(hero),
        spellcasting=read_spellcasting(hero),
    )
    hero.issues.extend(hero.grouped_issues())
    if passing := [*map(quoted, hero.character.active_toggles.values())]:
        hero.issues.append(ImportIssue(f"Left out {format_list(passing)}, since it is temporary."))
    if any(each.definition.name == "Artificer" and each.level > 1 for each in classes):
        hero.issues.append(
            ImportIssue("The file holds no infusions. Add any to the AC and attacks.")
        )
    return fight


def _hit_points(hero: CombatContext) -> int:
    character = hero.character
    if character.override_hit_points:
        return parse_int_in_range(character.override_hit_points, _HIT_POINT_RANGE, "the maximum")
    if not character.level:
        raise Refusal("the file has no class levels")
    total = _hp_from_hit_dice(hero) + hero.abilities["con"] * character.level
    either_way = _HIT_POINT_RANGE._replace(low=-_HIT_POINT_RANGE.high)
    total += parse_int_in_range(
        character.bonus_hit_points or 0, either_way, "the change to the maximum"
    )
    for subject in ("hit-points-per-level", "hit-points"):
        for mod in hero.modifiers("bonus", subject):
            if subject == "hit-points" and mod.dice_text:
                continue  # This is healing, such as a potion's.
            if mod.restriction.strip() or (subject, hero.modifier_source(mod)) == (
                "hit-points",
                "item",
            ):
                raise Refusal(f"nsbu cannot tell whether {describe_modifier(mod)} lasts")
            own = hero.modifier_source(mod) == "class" and character.class_by_feature_id.get(
                mod.component_id
            )
            total += hero.modifier_value(mod) * (
                1 if subject == "hit-points" else (own or character).level
            )
    return parse_int_in_range(total, _HIT_POINT_RANGE, "the maximum")


def _hp_from_hit_dice(hero: CombatContext) -> int:
    """Sum the hit dice. Fixed hit points are recalculated, since `baseHitPoints` may be stale."""
    character = hero.character
    dice = [(each, each.definition.hit_dice) for each in character.classes]
    is_fixed = get_nested(character.preferences, ["hitPointType"]) == _FIXED_HIT_POINTS
    firsts = [die for each, die in dice if each.is_starting_class]
    if is_fixed and len(firsts) == 1 and all(die in _HIT_DICE for _, die in dice):
        return int(sum((die // 2 + 1) * each.level for each, die in dice) + firsts[0] // 2 - 1)
    if character.base_hit_points is None:
        raise Refusal("the file has none")
    span = _HIT_POINT_RANGE._replace(low=character.level)
    return parse_int_in_range(character.base_hit_points, span, "the sum of the hit dice")


def _hit_die(hero: CombatContext) -> int:
    sizes = {try_parse_int(each.definition.hit_dice) for each in hero.character.classes}
    if len(sizes) > 1:
        raise Refusal("the classes have several sizes, and a sheet holds one")
    if (size := sizes.pop()) is None or size not in _HIT_DICE:
        raise Refusal("the class has none of the usual sizes")
    return size


def _death_save_bonus(hero: CombatContext) -> int:
    """Return the death save bonus, without a paladin's aura (Charisma), which ends at 0 hp."""
    mods = [
        mod
        for mod in hero.modifiers("bonus", "saving-throws")
        if ABILITY_BY_ID.get(mod.stat_id) != "cha"
    ]
    mods += hero.modifiers("bonus", "death-saving-throws")
    total = 0
    for mod in mods:
        try:
            if mod.restriction.strip():
                raise Refusal("it has a condition")
            total += hero.modifier_value(mod)
        except Refusal:
            # Otherwise it was already reported for the other saves.
            if mod.sub_type != "saving-throws":
                hero.add_issue(
                    "Death saves do not include {}.", describe_modifier(mod), (DEATH_SAVE,)
                )
    return total


def _permanent_defences(hero: CombatContext) -> list[Modifier]:
    """Return the defence modifiers, without those of a rage.

    The file does not mark those as temporary, so they are recognized as a class feature that
    resists bludgeoning damage.
    """
    blunt = hero.modifiers("resistance", "bludgeoning") if "Rage" in hero.character.features else []
    rages = {("class", mod.component_id) for mod in blunt}
    mods = [mod for mod in hero.active_modifiers if mod.type in _DEFENCES]
    lasting = [mod for mod in mods if (hero.modifier_source(mod), mod.component_id) not in rages]
    if len(lasting) < len(mods):
        hero.issues.append(
            ImportIssue("The resistances of a rage do not last, so the sheet has none.")
        )
    return lasting


def _defences(hero: CombatContext) -> Defences:
    found: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    unknown: dict[str, dict[str, None]] = {kind: {} for kind in _DEFENCES}
    for mod in _permanent_defences(hero):
        known = (*DAMAGE_TYPES, *CONDITIONS) if mod.type == "immunity" else DAMAGE_TYPES
        name = mod.sub_type.removesuffix("-damage")
        names = [name] if name in known else _DEFENCE_GROUPS.get(name)
        if names is None or (names and mod.restriction.strip()):
            unknown[mod.type][describe_modifier(mod)] = None
        else:
            found[mod.type] |= dict.fromkeys(names)
    for added in dicts_in(hero.character.custom_defense_adjustments):
        key = try_parse_int(added.get("type")), try_parse_int(added.get("adjustmentId"))
        if key in _CUSTOM_DEFENCES:
            found[_CUSTOM_DEFENCES[key][0]][_CUSTOM_DEFENCES[key][1]] = None
        else:
            unknown["resistance"]["a defence that was added by hand"] = None
    for kind, left_out in unknown.items():
        if left_out:
            reason = (
                f"Left out {format_list(left_out)}: a sheet holds only plain, lasting defences."
            )
            hero.issues.append(ImportIssue(reason, option=_DEFENCES[kind]))
    return Defences(**{_DEFENCES[kind]: tuple(names) for kind, names in found.items()})
