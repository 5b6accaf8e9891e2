"""Applying manual edits, and updates from an imported file, to a sheet."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.name_matching import (
    identity_spellings,
    parse_name,
    parse_slug,
    resolve_name,
    slug,
)
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import is_blank_or_none, normalize_minus, parse_int_in_range
from nsbu_cli.rules.games.ruleset import HOUSE_RULE_PARSERS, parse_die_size, parse_house_rule
from nsbu_cli.rules.hit_points import with_max_hp
from nsbu_cli.rules.sheets.ability_scores import (
    parse_bonus,
    proficiency_bonus,
    without_redundant_bonuses,
)
from nsbu_cli.rules.sheets.attacks import AC, HIT_DICE, parse_attack
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.damage_notation import Defences, parse_defence
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.levelling import (
    BuildChanges,
    apply_build_changes,
    average_hp_change,
    known_level,
    shifted_spellcasting,
    with_bonuses,
)
from nsbu_cli.rules.sheets.sheet import Sheet, find_die

NameValuePairs = Sequence[tuple[str, object]]  # Names and values, as typed.
_BASE_SPELL_DC = 8
_RANGED_WEAPON = r"\b((long|short|cross)?bow|sling|dart|blowgun|pistol|musket)s?(-of-.+|-\d+)?$"


class SheetEdit(NamedTuple):
    """The changes to make to a sheet, with names still as they were typed."""

    name: str | None = None
    tokens: int | None = None
    build: BuildChanges | None = None
    dice: NameValuePairs = ()
    bonuses: NameValuePairs = ()
    checks: NameValuePairs = ()
    mastery: NameValuePairs = ()
    house_rules: NameValuePairs = ()
    catchphrase: str | None = None
    attacks: NameValuePairs = ()
    hp: int | None = None
    ac: int | None = None
    hit_die: int | str | None = None
    defences: NameValuePairs = ()
    spellcasting: str | None = None


def apply_edit(sheet: Sheet, edit: SheetEdit) -> Sheet:
    """Apply an edit. New checks go first and bonuses last, since later steps use earlier ones."""
    before = sheet
    for name, die in edit.checks:
        removed = is_blank_or_none(die)
        sheet = _without_check(sheet, name) if removed else _with_check(sheet, name, str(die))
    for name, value in edit.house_rules:
        sheet = _with_house_rule(sheet, name, value)
    if edit.build:
        sheet = apply_build_changes(sheet, edit.build)
    for name, attack in edit.attacks:
        sheet = _with_attack(sheet, name, attack)
    bonuses = {find_check(name, sheet.spellings): parse_bonus(n) for name, n in edit.bonuses}
    dice = {
        die: parse_die_size(size) for name, size in edit.dice for die in _dice_named(sheet, name)
    }
    mastery = {
        find_die(sheet, name): parse_int_in_range(level, limits.MASTERY, "mastery")
        for name, level in edit.mastery
    }
    tokens = sheet.tokens if edit.tokens is None else edit.tokens
    sheet = sheet if edit.hp is None else with_max_hp(sheet, edit.hp)
    sheet = _sync_hit_dice(_with_defences_and_hit_die(sheet, edit))
    counters = {} if edit.ac is None else {AC: CounterValue(edit.ac)}
    sheet = with_bonuses(sheet, bonuses) if bonuses else sheet
    if edit.hp is None and sheet.hp and (change := average_hp_change(before, sheet)):
        sheet = with_max_hp(sheet, max(1, sheet.hp.refilled.value + change))
    if sheet.ready_hero and (edit.attacks or known_level(sheet) != known_level(before)):
        from nsbu_cli.rules.book.hero_levels import with_class_features  # Only heroes need it.

        sheet = with_class_features(before, sheet, [slug(name) for name, _ in edit.attacks])
    if edit.spellcasting is not None:
        sheet = _with_spellcasting(sheet, edit.spellcasting)
    return sheet.changed(
        name=sheet.name if edit.name is None else parse_name(edit.name),
        tokens=parse_int_in_range(tokens, limits.TOKENS, "the number of tokens"),
        catchphrase=sheet.catchphrase if edit.catchphrase is None else edit.catchphrase,
        dice=sheet.dice | dice,
        matches_heroes=sheet.matches_heroes and not dice,
        counters=sheet.counters | counters,
        mastery=sheet.mastery | mastery,
    )


def _sync_hit_dice(sheet: Sheet) -> Sheet:
    """Set the hit dice counter to one per level, less those already spent."""
    level, old = sheet.training.level if sheet.training else 1, sheet.counters.get(HIT_DICE)
    if not sheet.hit_die or (old and (old.max == level or not sheet.training)):
        return sheet
    spent = (old.max or old.value) - old.value if old else 0
    dice = CounterValue(max(0, level - spent), level)
    return sheet.changed(counters=sheet.counters | {HIT_DICE: dice})


def _with_spellcasting(sheet: Sheet, typed: str) -> Sheet:
    """Set spellcasting from 'wis', 'wis,14' or 'wis,14,+6', keeping any list of spells."""
    if not sheet.ruleset.has_hit_points:
        raise sheet.ruleset.missing_feature_error("spells")
    if is_blank_or_none(typed):
        return sheet.changed(spellcasting=None)
    pattern = r"([^\W\d]+)(?:[\s,]+(?:dc\s*)?([0-9]+))?(?:[\s,]+([+-]?[0-9]+))?"
    if not (found := re.fullmatch(pattern, normalize_minus(typed).strip(), re.I)):
        raise Refusal(
            "Spellcasting is an ability, and then perhaps a save DC and an attack bonus, "
            f"such as wis or wis,14,+6, not {quoted(typed)}."
        )
    ability, old, level = find_die(sheet, found[1]), sheet.spellcasting, known_level(sheet)
    proficiency = proficiency_bonus(level or 1)
    if old and not level:  # A monster has no level, but its DC includes its proficiency bonus.
        proficiency = old.dc - _BASE_SPELL_DC - sheet.all_bonuses[old.ability]
    bonus = parse_bonus(found[3]) if found[3] else sheet.all_bonuses[ability] + proficiency
    dc = parse_int_in_range(found[2] or _BASE_SPELL_DC + bonus, limits.DC, "a DC")
    numbers = {"ability": ability, "dc": dc, "bonus": bonus if found[3] else dc - _BASE_SPELL_DC}
    return sheet.changed(spellcasting=(old.model_dump() if old else {}) | numbers)


def _with_defences_and_hit_die(sheet: Sheet, edit: SheetEdit) -> Sheet:
    if (edit.defences or edit.hit_die) and not sheet.ruleset.has_hit_points:
        feature = "types of damage" if edit.defences else "hit dice"
        raise sheet.ruleset.missing_feature_error(feature)
    values: dict[str, object] = {
        key: _extend_or_clear(getattr(sheet, key), parse_defence(given, conditions=key == "immune"))
        for key, given in edit.defences
    }
    values |= {} if edit.hit_die is None else {"hit_die": edit.hit_die}
    return sheet.changed(**values) if values else sheet


def _extend_or_clear(old: tuple[str, ...], new: tuple[str, ...]) -> tuple[str, ...]:
    """Add `new` to `old`. An empty `new`, which is typed as 'none', clears the list."""
    return tuple(dict.fromkeys([*old, *new])) if new else ()


def update_bonuses_from(sheet: Sheet, source: Sheet, checks: Mapping[str, str]) -> Sheet:
    """Copy the bonuses of the game's checks, and of `checks`, from another sheet."""
    if source.rules != sheet.rules:
        raise Refusal(f"{sheet.name} plays {sheet.rules}, and the file is for {source.rules}.")
    if checks.items() - sheet.checks.items():
        sheet = sheet.changed(checks=sheet.checks | dict(checks))
    new_bonuses = {
        check: source.all_bonuses[check]
        for check in sheet.check_bonuses
        if check in source.die_by_check and (check in checks or check not in sheet.checks)
    }
    if casting := sheet.spellcasting:
        shift = new_bonuses[casting.ability] - sheet.all_bonuses[casting.ability]
        old_level, level = known_level(sheet), known_level(source)
        if old_level and level:
            shift += proficiency_bonus(level) - proficiency_bonus(old_level)
        sheet = sheet.changed(spellcasting=shifted_spellcasting(sheet, shift, level))
    if all(sheet.all_bonuses[check] == bonus for check, bonus in new_bonuses.items()):
        return sheet.changed(training=source.training) if source.training else sheet
    own = {check: bonus for check, bonus in sheet.bonuses.items() if check not in new_bonuses}
    bonuses = without_redundant_bonuses(new_bonuses, sheet.die_by_check) | own
    return sheet.changed(bonuses=bonuses, training=source.training)


def update_combat_stats_from(sheet: Sheet, source: Sheet) -> Sheet:
    """Copy combat stats from another sheet, keeping damage, spent hit dice and additions."""
    if not sheet.ruleset.has_hit_points:
        return sheet
    counters = {name: count for name, count in source.counters.items() if name == AC}
    sheet = with_max_hp(sheet, source.hp.refilled.value) if source.hp else sheet
    attacks = {
        name: attack._replace(die=sheet.attacks.get(name, attack).die)
        for name, attack in source.attacks.items()
        if name not in sheet.checks
    }
    casting = sheet.spellcasting.model_dump() if sheet.spellcasting else {}
    casting |= source.spellcasting.model_dump(exclude_defaults=True) if source.spellcasting else {}
    if source.hit_die and (dice := source.counters.get(HIT_DICE)):
        old, maximum = sheet.counters.get(HIT_DICE, dice), dice.refilled.value
        spent = old.refilled.value - old.value
        counters[HIT_DICE] = CounterValue(max(0, maximum - spent), maximum)
    return sheet.changed(
        counters=sheet.counters | counters,
        attacks=sheet.attacks | attacks,
        hit_die=source.hit_die or sheet.hit_die,
        spellcasting=casting or None,
        **{key: (*getattr(sheet, key), *getattr(source, key)) for key in Defences._fields},
    )


def attacks_not_updated(before: Sheet, after: Sheet) -> list[str]:
    """Return the attacks that name no ability, if any ability's bonus has changed."""
    has_moved = any(after.all_bonuses[die] != before.all_bonuses[die] for die in before.all_dice)
    return [name for name, attack in before.attacks.items() if has_moved and not attack.die]


def _dice_named(sheet: Sheet, typed: str) -> list[str]:
    is_all = slug(typed) == "all" and not possible_checks(typed, identity_spellings(sheet.all_dice))
    return list(sheet.all_dice) if is_all else [find_die(sheet, typed)]


def _with_check(sheet: Sheet, name: str, die: str) -> Sheet:
    return sheet.changed(checks=sheet.checks | {parse_slug(name): find_die(sheet, die)})


def _without_check(sheet: Sheet, typed: str) -> Sheet:
    removed = resolve_name(typed, identity_spellings(sheet.checks), "added check")
    return sheet.changed(
        checks={check: die for check, die in sheet.checks.items() if check != removed},
        bonuses={check: bonus for check, bonus in sheet.bonuses.items() if check != removed},
        training=sheet.training and sheet.training.without(removed),
    )


def _with_attack(sheet: Sheet, typed: str, given: object) -> Sheet:
    if not sheet.ruleset.has_hit_points:
        raise sheet.ruleset.missing_feature_error("attack rolls: a fight is a contest")
    if is_blank_or_none(given):
        removed = resolve_name(typed, identity_spellings(sheet.attacks), "attack")
        return sheet.changed(attacks={n: a for n, a in sheet.attacks.items() if n != removed})
    name = parse_slug(typed)
    if name in dict(sheet.spellings) and name not in sheet.attacks:
        message = "{who} has a check named {check}, so give the attack another name."
        if name in sheet.checks:
            message += " Or remove the check too, with {checks} {check}=none."
        raise Refusal(MessageTemplate(message, who=sheet.name, check=name), ErrorCode.NAME_TAKEN)
    attack = parse_attack(given, partial(find_die, sheet))
    says_reach = isinstance(given, Mapping) and "ranged" in given
    if re.search(_RANGED_WEAPON, name) and not (says_reach or attack.save):
        attack = attack._replace(ranged=True)
    return sheet.changed(attacks=sheet.attacks | {name: attack})


def _with_house_rule(sheet: Sheet, typed: str, value: object) -> Sheet:
    name = resolve_name(typed, identity_spellings(HOUSE_RULE_PARSERS), "house rule")
    sheet = sheet.changed(house_rules=sheet.house_rules | {name: parse_house_rule(name, value)})
    return sheet.changed(house_rules=sheet.differing_house_rules)
