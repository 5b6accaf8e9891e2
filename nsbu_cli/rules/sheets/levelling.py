"""Recalculating a 5e sheet's bonuses from new scores, a new level or new proficiencies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.sheets.ability_scores import (
    Proficiencies,
    proficiency_bonus,
    without_redundant_bonuses,
)
from nsbu_cli.rules.sheets.attacks import HIT_DICE, Attack
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.sheet import Sheet

_MIN_PROFICIENCY_BONUS = proficiency_bonus(limits.LEVEL.low)
_MAX_PROFICIENCY_BONUS = proficiency_bonus(limits.LEVEL.high)


class BuildChanges(NamedTuple):
    """Changes to a 5e character's scores, level and proficiencies. None means no change."""

    modifiers: Mapping[str, int] | None = None
    level: int | None = None
    proficient: tuple[str, ...] | None = None
    expertise: tuple[str, ...] | None = None


def apply_build_changes(sheet: Sheet, build: BuildChanges) -> Sheet:
    """Recalculate every bonus if scores are given, and otherwise adjust the existing ones."""
    _require_scores(sheet)
    old = sheet.training or _infer_proficiencies(sheet, build)
    new = _updated_proficiencies(sheet, old or Proficiencies(), build)
    increase = proficiency_bonus(new.level) - _previous_proficiency_bonus(sheet, old, new)
    if increase and not build.level:
        message = "{who}'s sheet does not say its level, which is above 4. Give {level} as well."
        raise Refusal(MessageTemplate(message, who=sheet.name), ErrorCode.NEEDS_SKILL)
    if old and not build.modifiers:
        new_bonuses = {
            c: n + new.bonus_on(c) - old.bonus_on(c) for c, n in sheet.check_bonuses.items()
        }
    elif not build.modifiers:
        new_bonuses = _raise_proficient_bonuses(sheet, new, increase)
    else:
        new_bonuses = {die: sheet.all_bonuses[die] for die in sheet.all_dice} | {**build.modifiers}
        for check in [*sheet.ruleset.checks, *new.proficient, *new.expertise]:
            new_bonuses[check] = new_bonuses[sheet.die_by_check[check]] + new.bonus_on(check)
    sheet = with_bonuses(sheet, new_bonuses)
    return sheet.changed(
        bonuses=without_redundant_bonuses(sheet.bonuses, sheet.die_by_check),
        attacks={name: _raise_attack_bonus(each, increase) for name, each in sheet.attacks.items()},
        training=new,
        spellcasting=shifted_spellcasting(sheet, increase, build.level),
    )


def known_level(sheet: Sheet) -> int | None:
    """Return the sheet's level. Some imported sheets show it only in their number of hit dice."""
    if sheet.training:
        return sheet.training.level
    dice = sheet.counters[HIT_DICE].refilled.value if HIT_DICE in sheet.counters else 0
    return dice if limits.LEVEL.low < dice <= limits.LEVEL.high else None


def average_hp_change(before: Sheet, after: Sheet) -> int:
    """Return the hit points that an edit adds, by the average of the hit die.

    A ready hero's follow level and Constitution both ways. Any other hero may have rolled theirs,
    so they only gain those of new levels.
    """
    old, new, die = known_level(before), known_level(after), after.hit_die
    if not (old and new and die and after.hp):
        return 0

    def total(sheet: Sheet, level: int) -> int:
        con = sheet.all_bonuses["con"]
        return die + con + (level - 1) * max(1, die // 2 + 1 + con)

    if after.ready_hero:
        return total(after, new) - total(before, old)
    return max(0, total(after, new) - total(after, old))


def shifted_spellcasting(
    sheet: Sheet, shift: int, level: int | None = None
) -> dict[str, object] | None:
    """Return the sheet's spellcasting with its DC and bonus moved, and any level of its own set."""
    if not (casting := sheet.spellcasting):
        return None
    moved = {"dc": casting.dc + shift, "bonus": casting.bonus + shift}
    return casting.model_dump() | moved | {"level": casting.level and (level or casting.level)}


def with_bonuses(sheet: Sheet, new: Mapping[str, int]) -> Sheet:
    """Set these bonuses. Changing an ability shifts its checks, attacks and spells by as much."""
    shift = {die: new[die] - sheet.all_bonuses[die] for die in sheet.all_dice if die in new}
    moved = {
        check: old + shift.get(sheet.die_by_check[check], 0) for check, old in sheet.bonuses.items()
    }
    casting_shift = shift.get(sheet.spellcasting.ability, 0) if sheet.spellcasting else 0
    given = {check: bonus for check, bonus in new.items() if check not in sheet.attacks}
    return sheet.changed(
        spellcasting=shifted_spellcasting(sheet, casting_shift),
        bonuses=moved | given,
        attacks={
            name: attack._replace(bonus=new.get(name, attack.bonus + shift.get(attack.die, 0)))
            for name, attack in sheet.attacks.items()
        },
    )


def _raise_attack_bonus(attack: Attack, increase: int) -> Attack:
    if attack.save:
        return attack._replace(save=attack.save._replace(dc=attack.save.dc + increase))
    return attack._replace(bonus=attack.bonus + increase)


def _raise_proficient_bonuses(sheet: Sheet, new: Proficiencies, increase: int) -> dict[str, int]:
    """Return bonuses for a sheet with no stored proficiencies, keeping feat and item bonuses."""
    if increase < 0:
        message = (
            "{who}'s bonuses are above those of level {number}. List the skills with double "
            "proficiency in {expertise}, or give {scores} to recalculate all the bonuses."
        )
        raise Refusal(
            MessageTemplate(message, who=sheet.name, number=new.level), ErrorCode.NEEDS_SKILL
        )
    each = proficiency_bonus(new.level)
    return {
        check: max(
            sheet.all_bonuses[check] + new.bonus_on(check) // each * increase,
            sheet.all_bonuses[sheet.die_by_check[check]] + new.bonus_on(check),
        )
        for check in [*new.proficient, *new.expertise]
    }


def _infer_proficiencies(sheet: Sheet, build: BuildChanges) -> Proficiencies | None:
    """Assume level 1 if no bonus suggests a proficiency. Otherwise `build` must list them."""
    gaps = {check: _bonus_above_ability(sheet, check) for check in sheet.ruleset.checks}
    raised = [check for check, gap in gaps.items() if gap >= _MIN_PROFICIENCY_BONUS]
    if raised and build.proficient is None:
        message = (
            "{who}'s sheet does not say which of its bonuses are proficiencies, and this would "
            "lose them. Name them once with {proficient} and {expertise}. They may be {checks}."
            " For an imported character, it is easier to import the new file as an update."
        )
        template = MessageTemplate(message, who=sheet.name, checks=format_list(raised))
        raise Refusal(template, ErrorCode.NEEDS_SKILL)
    return None if raised else Proficiencies()


def _updated_proficiencies(sheet: Sheet, old: Proficiencies, build: BuildChanges) -> Proficiencies:
    def named(typed: Sequence[str] | None, before: tuple[str, ...]) -> tuple[str, ...]:
        checks = [find_check(name, sheet.spellings) for name in typed or ()]
        if wrong := [c for c in checks if c in sheet.all_dice or c not in sheet.check_bonuses]:
            example = f"{wrong[0] if wrong[0] in sheet.all_dice else 'dex'}-save"
            raise Refusal(f"Proficiency is in a skill or a save, such as {example}.")
        replaces = typed is not None and (build.modifiers or not typed)
        return tuple(dict.fromkeys(checks if replaces else [*before, *checks]))

    level = build.level or old.level
    return Proficiencies(
        level, named(build.proficient, old.proficient), named(build.expertise, old.expertise)
    )


def _previous_proficiency_bonus(sheet: Sheet, old: Proficiencies | None, new: Proficiencies) -> int:
    """Return the proficiency bonus included in the attacks, estimating it if not stored."""
    if old:
        return proficiency_bonus(old.level)
    gaps = [_bonus_above_ability(sheet, c) for c in new.proficient if c not in new.expertise]
    plausible = [gap for gap in gaps if _MIN_PROFICIENCY_BONUS <= gap <= _MAX_PROFICIENCY_BONUS]
    return min(plausible, default=proficiency_bonus(new.level))


def _bonus_above_ability(sheet: Sheet, check: str) -> int:
    return sheet.all_bonuses[check] - sheet.all_bonuses[sheet.die_by_check[check]]


def _require_scores(sheet: Sheet) -> None:
    if not sheet.ruleset.has_scores:
        message = MessageTemplate(
            "{who} plays {game}, which has no ability scores. "
            "Set a bonus directly, with {bonuses} {die}=1.",
            who=sheet.name,
            game=sheet.rules,
            die=next(iter(sheet.all_dice)),
        )
        raise Refusal(message, ErrorCode.OTHER_GAME)
