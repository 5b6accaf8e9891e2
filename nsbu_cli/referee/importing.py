"""Bringing in a character from a file."""

import re
from collections.abc import Collection

from nsbu_cli.importers.common import Doubt, Imported
from nsbu_cli.importers.detect import read_character
from nsbu_cli.referee.action import Action
from nsbu_cli.referee.base import put
from nsbu_cli.referee.results import Changes, Character
from nsbu_cli.rules.games.known import SAVES, SKILLS
from nsbu_cli.rules.games.scores import without_repeats
from nsbu_cli.rules.sheets.editing import with_fresh_bonuses
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import user_path
from nsbu_cli.table.seat import Seat
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Notice, Refusal, way
from nsbu_cli.words.names import easy_word
from nsbu_cli.words.text import UNPRINTABLE, listed

_MOST_DOUBTS = 20
_CHECKS_IN_A_COMMAND = 2
_GROUPS = {"every save": SAVES, "every skill": SKILLS}


def import_file(action: Action, file: str, name: str | None, update: bool) -> Changes:
    found = read_character(user_path(file))
    if isinstance(found, Sheet):
        sheet, doubts = found.changed(open_roll=None), []
    else:
        own_name = re.sub(UNPRINTABLE, " ", found.name).strip()[: limits.NAME_LENGTH]
        if not (name or own_name or update):
            action.warn(f"The file has no name, so this is {DEFAULT_NAME} until you edit it.")
        sheet, doubts = _sheet_from(found, name or own_name or DEFAULT_NAME), found.doubts
    sheet = sheet if name is None else sheet.changed(name=name)

    def apply(draft: Draft) -> Changes:
        seat = _seat_to_update(action, draft, sheet) if update else _add(draft, sheet, file)
        own_checks = {} if isinstance(found, Sheet) else found.checks
        fresh = with_fresh_bonuses(seat.sheet, sheet, own_checks) if update else sheet
        change = put(action, draft, seat, fresh)
        if not fresh.villain:
            draft.activate(seat)
        stale = _stale(seat.sheet, fresh, own_checks)
        advice = [_advice(doubt, change.character) for doubt in _shortened(doubts) + stale]
        return Changes((change,), tuple(advice))

    return action.change("import", apply)


def _sheet_from(found: Imported, name: str) -> Sheet:
    sheet = make_sheet({"name": name, "checks": found.checks, "bonuses": found.bonuses})
    return sheet.changed(bonuses=without_repeats(sheet.bonuses, sheet.die_of))


def _add(draft: Draft, sheet: Sheet, file: str) -> Seat:
    if other := draft.roster.named(sheet.name):
        raise Refusal(
            f"{other.name} is already at this table. Add `name` for a second character, "
            "or `update` to refresh the bonuses.",
            "name-taken",
            way("import_character", other.name, file=file, update=True),
            names=["name", "update"],
        )
    return draft.add(sheet)


def _seat_to_update(action: Action, draft: Draft, source: Sheet) -> Seat:
    seat = action.named_seat(draft.roster) or draft.roster.named(source.name)
    if seat is None:
        raise Refusal(
            f"There is no {source.name} to update. "
            "Say who with `character`, or leave out `update`.",
            "unknown-character",
            names=["character", "update"],
        )
    return action.take(seat)


def _shortened(doubts: list[Doubt]) -> list[Doubt]:
    more = len(doubts) - _MOST_DOUBTS
    return doubts[:_MOST_DOUBTS] + [Doubt(f"And {more:,} more. Check every number.")] * (more > 0)


def _stale(old: Sheet, fresh: Sheet, refreshed: Collection[str]) -> list[Doubt]:
    stale = tuple(
        check
        for check, die in fresh.checks.items()
        if check in fresh.bonuses and check not in refreshed
        if fresh.all_bonuses[die] != old.all_bonuses[die]
    )
    reason = f"Kept the bonus of {listed(stale)}, though its ability changed."
    return [Doubt(reason, stale)] if stale else []


def _advice(doubt: Doubt, character: Character) -> Notice:
    """Only the player knows the right number, so the step leaves it as N."""
    if not doubt.checks:
        return Notice(doubt.reason)
    spellings = character.sheet.spellings
    bonuses = {easy_word(check, spellings): "N" for check in doubt.checks[:_CHECKS_IN_A_COMMAND]}
    is_told = len(bonuses) == len(doubt.checks) or listed(doubt.checks) in doubt.reason
    reach = "" if is_told else f" It reaches {_reach(doubt.checks)}."
    return Notice(doubt.reason + reach, way("edit", character.handle, bonuses=bonuses))


def _reach(checks: Collection[str]) -> str:
    whole = {words: group for words, group in _GROUPS.items() if group.keys() <= set(checks)}
    others = [check for check in checks if not any(check in group for group in whole.values())]
    return listed([*whole, *others])
