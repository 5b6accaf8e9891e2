"""Notices of what to check by hand after an import, each with the command that fixes it."""

from collections.abc import Collection, Mapping

from nsbu_cli.actions.framework.results import Character
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.importers.shared.imported_character import (
    ImportedCharacter,
    ImportIssue,
    format_check_list,
)
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.sheet import Sheet

_MAX_ISSUES = 20
_CHECKS_IN_A_COMMAND = _ATTACKS_IN_A_COMMAND = 2
_EXAMPLE_ATTACK = {"NAME": "+N,1d8+N"}
_MISSING_STAT_PHRASES = {
    "hit points": "no hit point maximum",
    "AC": "no AC",
    "attacks": "no weapon or prepared spell that deals damage",
}


def import_issue_notices(
    found: ImportedCharacter, character: Character, kept: Collection[str]
) -> list[Notice]:
    """Return notices for the import's issues, except those about bonuses that an update `kept`."""
    issues = [each for each in found.issues if not (each.checks and {*each.checks} <= {*kept})]
    advice = [_build_issue_notice(issue, found, character) for issue in issues[:_MAX_ISSUES]]
    if more := len(issues[_MAX_ISSUES:]):
        advice.append(Notice(f"And {more:,} more. Check every number."))
    if names := [check for check in found.bonuses if check in kept]:
        advice.append(Notice(f"Kept {format_list(names)}, for which the file has no number."))
    return advice


def kept_value_notices(
    old: Sheet, source: Sheet, found: ImportedCharacter, character: Character
) -> list[Notice]:
    """Return notices for values that an update kept although the file suggests a change."""
    fresh, advice = character.sheet, []
    if stale := _stale_bonus_checks(old, fresh, found.checks):
        reason = f"Kept the bonus of {format_list(stale)}, though its ability changed."
        advice.append(_edit_bonuses_notice(reason, stale, character))
    if clashes := [name for name in source.attacks if name not in fresh.attacks]:
        advice.append(Notice(f"Kept your own check in place of the attack {format_list(clashes)}."))
    return advice


def missing_combat_stat_notices(found: ImportedCharacter, character: Character) -> list[Notice]:
    """Return a notice with the command that adds any missing hit points, AC and attacks."""
    sheet, reported = character.sheet, {issue.option for issue in found.issues}
    reported |= {"attacks" for issue in found.issues if issue.attacks}
    if (
        found.combat_stats and found.combat_stats.attacks
    ):  # If none reached the sheet, `kept_value_notices` says why.
        reported.add("attacks")
    wanted: dict[str, dict[str, object]] = {
        "hit points": {} if HP in sheet.counters else {"hp": "N"},
        "AC": {} if AC in sheet.counters else {"ac": "N"},
        "attacks": {} if sheet.attacks else {"attacks": _EXAMPLE_ATTACK},
    }
    if not (lacking := [what for what, values in wanted.items() if values.keys() - reported]):
        return []
    values = {key: value for what in lacking for key, value in wanted[what].items()}
    missing = format_list(_MISSING_STAT_PHRASES[what] for what in lacking)
    reason = (
        f"The import left out {format_list(lacking)}, because nsbu found {missing} in the file."
    )
    return [Notice(reason, request("edit", character.handle, **values))]


def _build_issue_notice(
    issue: ImportIssue, found: ImportedCharacter, character: Character
) -> Notice:
    if issue.attacks:
        attacks = dict(issue.attacks[:_ATTACKS_IN_A_COMMAND])
        return Notice(issue.reason, request("edit", character.handle, attacks=attacks))
    if issue.option:
        blank = "TYPE" if issue.option in Defences._fields else "N"
        return Notice(
            issue.reason, request("edit", character.handle).giving(**{issue.option: blank})
        )
    # Editing an ability's bonus shifts its checks, so restate the totals read from the file.
    totals = {
        check: bonus
        for check, bonus in (found.bonuses if found.has_precomputed_bonuses else {}).items()
        if character.sheet.die_by_check[check] in issue.checks
        if check not in (*issue.checks, *found.guessed_bonuses)
    }
    return _edit_bonuses_notice(issue.reason, issue.checks, character, totals)


def _stale_bonus_checks(old: Sheet, fresh: Sheet, refreshed: Collection[str]) -> tuple[str, ...]:
    """The character's own checks whose bonuses were kept, though their abilities changed."""
    return tuple(
        check
        for check, die in fresh.checks.items()
        if check in fresh.bonuses and check not in refreshed
        if fresh.all_bonuses[die] != old.all_bonuses[die]
    )


def _edit_bonuses_notice(
    reason: str, checks: tuple[str, ...], character: Character, totals: Mapping[str, int] = {}
) -> Notice:
    """Build a notice that suggests editing these bonuses, with N for the player to fill in."""
    if not checks:
        return Notice(reason)
    spellings = character.sheet.spellings
    bonuses = {shell_safe_name(check, spellings): "N" for check in checks[:_CHECKS_IN_A_COMMAND]}
    is_listed = len(bonuses) == len(checks) or format_list(checks) in reason
    names = format_check_list(checks, all_saves="every save", all_skills="every skill")
    reach = "" if is_listed else f" It reaches {names}."
    return Notice(reason + reach, request("edit", character.handle, bonuses={**bonuses, **totals}))
