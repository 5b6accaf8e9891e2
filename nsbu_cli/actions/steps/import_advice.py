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
# For each option of `edit`: the statistic's name, what the file lacked, and a value to suggest.
_COMBAT_STATS = {
    "hp": ("hit points", "no hit point maximum", "N"),
    "ac": ("AC", "no AC", "N"),
    "attacks": ("attacks", "no weapon or prepared spell that deals damage", {"NAME": "+N,1d8+N"}),
}


def issue_notices(
    found: ImportedCharacter, character: Character, kept: Collection[str]
) -> list[Notice]:
    """Return notices for the import's issues, except those about bonuses that an update `kept`."""
    issues = [each for each in found.issues if not (each.checks and {*each.checks} <= {*kept})]
    advice = [_build_issue_notice(issue, found, character) for issue in issues[:_MAX_ISSUES]]
    if more := len(issues[_MAX_ISSUES:]):
        advice.append(Notice(f"And {more:,} more. Check every number."))
    if names := [check for check in found.bonuses if check in kept]:
        message = f"Kept the current bonus for {format_list(names)}, because the file gives none."
        advice.append(Notice(message))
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
    # Other notices explain any attacks that the file has and the sheet lacks.
    in_file = found.combat_stats.attacks or any(issue.attacks for issue in found.issues)
    has_attacks = bool(sheet.attacks or in_file)
    present = {"hp": HP in sheet.counters, "ac": AC in sheet.counters, "attacks": has_attacks}
    if not (lacking := [key for key in _COMBAT_STATS if not (present[key] or key in reported)]):
        return []
    names, missing, examples = zip(*(_COMBAT_STATS[key] for key in lacking), strict=True)
    values = dict(zip(lacking, examples, strict=True))
    cause = f"nsbu found {format_list(missing)} in the file"
    reason = f"The import left out {format_list(names)}, because {cause}."
    return [Notice(reason, request("edit", character.short_name, **values))]


def _build_issue_notice(
    issue: ImportIssue, found: ImportedCharacter, character: Character
) -> Notice:
    if issue.attacks:
        attacks = dict(issue.attacks[:_ATTACKS_IN_A_COMMAND])
        return Notice(issue.reason, request("edit", character.short_name, attacks=attacks))
    if issue.option:
        blank = {issue.option: "TYPE" if issue.option in Defences._fields else "N"}
        return Notice(issue.reason, request("edit", character.short_name).giving(**blank))
    # Editing an ability's bonus shifts its checks, so restate the totals read from the file.
    totals = {
        check: bonus
        for check, bonus in (found.bonuses if found.has_precomputed_bonuses else {}).items()
        if character.sheet.die_by_check[check] in issue.checks
        if check not in (*issue.checks, *found.guessed_bonuses)
    }
    return _edit_bonuses_notice(issue.reason, issue.checks, character, totals)


def _stale_bonus_checks(old: Sheet, fresh: Sheet, refreshed: Collection[str]) -> tuple[str, ...]:
    """Return the custom checks whose bonuses were kept, though their abilities changed."""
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
    scope = "" if is_listed else f" This affects {names}."
    return Notice(
        reason + scope, request("edit", character.short_name, bonuses={**bonuses, **totals})
    )
