"""Rejudging a contest when undo or redo restores only one of its sides."""

from collections.abc import Iterable, Iterator
from itertools import chain, tee

from nsbu_cli.rules.checks.contests import (
    are_in_same_contest,
    differs_only_by_rejudging,
    sync_with_rival,
)
from nsbu_cli.rules.sheets.differences import diff_sheets
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import sheet_from_bytes
from nsbu_cli.storage.journal.log_entry import CharacterChange, FileChange, LogEntry
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.sheet_writing import encode_sheet


def with_contests_rejudged(
    roster: Roster, entry: LogEntry, standing: Iterable[LogEntry]
) -> LogEntry:
    """Rejudge the entry's contests. `standing` is the entries still in effect, newest first."""
    files = {change.file: change.after for change in entry.files}
    for character_change in entry.touches:
        sheet = sheet_from_bytes(files.get(character_change.file))
        roll = sheet and sheet.valid_open_roll
        if not (sheet and roll and roll.contest):
            continue
        rival = roster.by_id.get(roll.contest.rival)
        theirs = sheet_from_bytes(files.get(rival.file, rival.content)) if rival else None
        standing, history = tee(standing)
        for version in chain([theirs], _past_sheets_of(roll.contest.rival, history)):
            if (
                version
                and version.open_roll
                and are_in_same_contest(roll, character_change.who, version.open_roll)
            ):
                settled = sync_with_rival(sheet, (version, version.open_roll))
                entry = _with_sheet_change(roster, entry, character_change.who, sheet, settled)
                if rival and version is theirs:
                    answer = sync_with_rival(version, (sheet, roll))
                    entry = _with_sheet_change(roster, entry, rival.character_id, version, answer)
                break
        files = {change.file: change.after for change in entry.files}
    return entry


def is_only_rejudged(content: bytes | None, expected: bytes | None) -> bool:
    """Whether a sheet differs from the logged one only because a contest was rejudged."""
    sheet, earlier = sheet_from_bytes(content), sheet_from_bytes(expected)
    return bool(
        sheet and earlier and content != expected and differs_only_by_rejudging(sheet, earlier)
    )


def _past_sheets_of(character_id: str, history: Iterable[LogEntry]) -> Iterator[Sheet | None]:
    for entry in history:
        if change := entry.change_for(character_id):
            yield from (sheet_from_bytes(c.after) for c in entry.files if c.file == change.file)


def _with_sheet_change(
    roster: Roster, entry: LogEntry, character_id: str, sheet: Sheet, settled: Sheet
) -> LogEntry:
    """Return the entry with this character's change to the rejudged sheet added."""
    if settled is sheet:
        return entry
    character = roster.by_id.get(character_id)
    session, file = sheet.sessions_played + 1, character.file if character else character_id
    character_change = entry.change_for(character_id) or CharacterChange(
        file, sheet.name, session, (), None, character_id, sheet.villain
    )
    now = sheet_from_bytes(character.content) if character else None
    changes = {each.who: each for each in entry.touches}
    changes[character_id] = character_change._replace(differences=tuple(diff_sheets(now, settled)))
    files = {change.file: change for change in entry.files}
    files[character_change.file] = FileChange(
        character_change.file, character.content if character else None, encode_sheet(settled)
    )
    return entry._replace(touches=tuple(changes.values()), files=tuple(files.values()))
