"""Finds, from the log, the characters whose session has already ended."""

import json
from contextlib import suppress
from datetime import UTC, datetime

from nsbu_cli.rules.sheets.sheet_warnings import SESSION_IDLE_TIMEOUT
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster


def characters_with_session_ended(roster: Roster) -> dict[CharacterFile, bytes | None]:
    """Map each character who ended a session and has not rolled since to their sheet's bytes then.

    A new session begins with the first roll after everyone has ended, or after half a day.
    """
    ended: dict[CharacterFile, bytes | None] = {}
    for offset, event in events_before(roster.log, roster.log_index.offset, b'"end-session"'):
        if not (event.is_in_effect and event.entry.command == LoggedCommand.END_SESSION):
            continue
        if _is_old(event.entry) or (event.entry.ends_night and _has_rolled_since(roster, offset)):
            break
        entry = roster.log.entry_at(offset)
        left = {change.file: change.after for change in entry.files} if entry else {}
        for change in event.entry.touches:
            file = roster.by_id.get(change.who)
            is_theirs = file is not None and offset >= file.first_offset
            has_ended = is_theirs and any(d.field == "sessions_played" for d in change.differences)
            if file and has_ended and not _has_rolled_since(roster, offset, change.who):
                ended.setdefault(file, left.get(change.file))
    return ended


def _is_old(entry: LogEntry) -> bool:
    with suppress(ValueError, TypeError):
        return datetime.now(UTC) - datetime.fromisoformat(entry.time) >= SESSION_IDLE_TIMEOUT
    return True


def _has_rolled_since(roster: Roster, since: int, who: str | None = None) -> bool:
    """Whether this character, or anyone, has rolled after this offset."""
    containing = json.dumps(who).encode() if who else b""
    for offset, event in events_before(roster.log, roster.log_index.offset, containing):
        if offset <= since:
            break
        if event.is_in_effect and any(t.roll and who in (None, t.who) for t in event.entry.touches):
            return True
    return False
