"""Changes that the table makes to a sheet outside the rules of play."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nsbu_cli.rules.games.house_rules import SETTINGS, read_setting
from nsbu_cli.rules.games.ladder import die_size
from nsbu_cli.rules.games.scores import proficiency_bonus, read_bonus, without_repeats
from nsbu_cli.rules.sheets.check_names import find_check, possible_checks
from nsbu_cli.rules.sheets.sheet import Sheet, find_die
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal, Wording
from nsbu_cli.words.names import own_spellings, pick, slug, valid_name, valid_slug
from nsbu_cli.words.values import is_nothing, whole_number

Pairs = Sequence[tuple[str, object]]  # Names and values, as typed.


class Build(NamedTuple):
    """The facts of a 5e character from which every bonus is worked out."""

    modifiers: Mapping[str, int]
    level: int = 1
    proficient: tuple[str, ...] = ()
    expertise: tuple[str, ...] = ()


class Edit(NamedTuple):
    """The changes to make to a sheet, with names still as they were typed."""

    name: str | None = None
    tokens: int | None = None
    build: Build | None = None
    dice: Pairs = ()
    bonuses: Pairs = ()
    checks: Pairs = ()
    mastery: Pairs = ()
    house_rules: Pairs = ()
    catchphrase: str | None = None


def apply_edit(sheet: Sheet, edit: Edit) -> Sheet:
    """Make the changes: new checks first and single bonuses last, so each can use the earlier."""
    for name, die in edit.checks:
        gone = is_nothing(die)
        sheet = _without_check(sheet, name) if gone else _with_check(sheet, name, str(die))
    for name, value in edit.house_rules:
        sheet = _with_house_rule(sheet, name, value)
    if edit.build:
        sheet = _with_build(sheet, edit.build)
    bonuses = {find_check(name, sheet.spellings): read_bonus(n) for name, n in edit.bonuses}
    dice = {die: die_size(size) for name, size in edit.dice for die in _dice_named(sheet, name)}
    mastery = {
        find_die(sheet, name): whole_number(level, limits.MASTERY, "mastery")
        for name, level in edit.mastery
    }
    tokens = sheet.tokens if edit.tokens is None else edit.tokens
    return sheet.changed(
        name=sheet.name if edit.name is None else valid_name(edit.name),
        tokens=whole_number(tokens, limits.TOKENS, "the number of tokens"),
        catchphrase=sheet.catchphrase if edit.catchphrase is None else edit.catchphrase,
        dice=sheet.dice | dice,
        bonuses=_moved_bonuses(sheet, bonuses),
        mastery=sheet.mastery | mastery,
    )


def with_fresh_bonuses(sheet: Sheet, source: Sheet, checks: Mapping[str, str]) -> Sheet:
    """Take the bonuses of the game's own checks and of these from another sheet. Keep all else."""
    if source.rules != sheet.rules:
        raise Refusal(f"{sheet.name} plays {sheet.rules}, and the file is for {source.rules}.")
    if checks.items() - sheet.checks.items():
        sheet = sheet.changed(checks=sheet.checks | dict(checks))
    fresh = {
        check: source.all_bonuses[check]
        for check in sheet.die_of
        if check in source.die_of and (check in checks or check not in sheet.checks)
    }
    if all(sheet.all_bonuses[check] == bonus for check, bonus in fresh.items()):
        return sheet
    own = {check: bonus for check, bonus in sheet.bonuses.items() if check not in fresh}
    return sheet.changed(bonuses=without_repeats(fresh, sheet.die_of) | own)


def _dice_named(sheet: Sheet, typed: str) -> list[str]:
    is_all = slug(typed) == "all" and not possible_checks(typed, own_spellings(sheet.all_dice))
    return list(sheet.all_dice) if is_all else [find_die(sheet, typed)]


def _with_check(sheet: Sheet, name: str, die: str) -> Sheet:
    return sheet.changed(checks=sheet.checks | {valid_slug(name): find_die(sheet, die)})


def _without_check(sheet: Sheet, typed: str) -> Sheet:
    gone = pick(typed, own_spellings(sheet.checks), "added check")
    return sheet.changed(
        checks={check: die for check, die in sheet.checks.items() if check != gone},
        bonuses={check: bonus for check, bonus in sheet.bonuses.items() if check != gone},
    )


def _with_house_rule(sheet: Sheet, typed: str, value: object) -> Sheet:
    name = pick(typed, own_spellings(SETTINGS), "house rule")
    sheet = sheet.changed(house_rules=sheet.house_rules | {name: read_setting(name, value)})
    return sheet.changed(house_rules=sheet.differing_house_rules)


def _with_build(sheet: Sheet, build: Build) -> Sheet:
    rules = sheet.ruleset
    if not rules.has_scores:
        message = Wording(
            "{who} plays {game}, which has no ability scores. "
            "Set a bonus directly, with {bonuses} {die}=1.",
            who=sheet.name,
            game=sheet.rules,
            die=next(iter(sheet.all_dice)),
        )
        raise Refusal(message, Code.OTHER_GAME)
    trained = {find_check(name, sheet.spellings): 1 for name in build.proficient}
    trained |= {find_check(name, sheet.spellings): 2 for name in build.expertise}
    if abilities := [check for check in trained if check in sheet.all_dice]:
        raise Refusal(f"Proficiency is in a skill or a save, such as {abilities[0]}-save.")
    bonuses = dict(build.modifiers)
    for check in [*rules.checks, *trained]:
        training = trained.get(check, 0) * proficiency_bonus(build.level)
        bonuses[check] = build.modifiers[sheet.die_of[check]] + training
    return sheet.changed(bonuses=without_repeats(_moved_bonuses(sheet, bonuses), sheet.die_of))


def _moved_bonuses(sheet: Sheet, new: Mapping[str, int]) -> dict[str, int]:
    """Set these bonuses. A changed ability takes its other checks along."""
    shift = {die: new[die] - sheet.all_bonuses[die] for die in sheet.all_dice if die in new}
    moved = {check: old + shift.get(sheet.die_of[check], 0) for check, old in sheet.bonuses.items()}
    return moved | dict(new)
