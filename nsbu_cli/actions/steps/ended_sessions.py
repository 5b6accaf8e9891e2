"""Whose session has ended tonight, as the log tells it."""

import json
from contextlib import suppress
from datetime import UTC, datetime

from nsbu_cli.rules.scene_and_session_end import LONG_PAUSE
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import Entry, Logged
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster


def ended_tonight(roster: Roster) -> dict[Seat, bytes | None]:
    """Those who have ended a session and not rolled since, each with the sheet that this left.

    A new night begins with the first roll after everyone has ended, or after half a day.
    """
    ended: dict[Seat, bytes | None] = {}
    for offset, event in events_before(roster.log, roster.state.offset, b'"end-session"'):
        if not (event.stands and event.entry.command == Logged.END_SESSION):
            continue
        if _is_old(event.entry) or (event.entry.ends_night and _has_rolled(roster, offset)):
            break
        entry = roster.log.entry_at(offset)
        left = {change.file: change.after for change in entry.files} if entry else {}
        for touch in event.entry.touches:
            seat = roster.by_who.get(touch.who)
            has_ended = any(item.field == "sessions_played" for item in touch.differences)
            has_ended &= seat is not None and offset >= seat.since
            if seat and has_ended and not _has_rolled(roster, offset, touch.who):
                ended.setdefault(seat, left.get(touch.file))
    return ended


def _is_old(entry: Entry) -> bool:
    with suppress(ValueError, TypeError):
        return datetime.now(UTC) - datetime.fromisoformat(entry.time) >= LONG_PAUSE
    return True


def _has_rolled(roster: Roster, since: int, who: str | None = None) -> bool:
    """Whether this character, or anyone, has rolled after this offset."""
    containing = json.dumps(who).encode() if who else b""
    for offset, event in events_before(roster.log, roster.state.offset, containing):
        if offset <= since:
            break
        if event.stands and any(t.roll and who in (None, t.who) for t in event.entry.touches):
            return True
    return False
