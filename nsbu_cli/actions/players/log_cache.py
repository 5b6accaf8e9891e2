"""Keeps the end of the log between snapshots, so that each new entry is decoded once."""

from collections.abc import Collection, Iterable, Iterator
from itertools import islice, takewhile

from nsbu_cli.actions.players.player_view import (
    public_entry,
    public_log_events,
    public_scene_title,
)
from nsbu_cli.actions.players.player_view_types import PublicLogEvent, PublicTitle
from nsbu_cli.actions.players.stage_state import EventsNewestFirst, begins_session
from nsbu_cli.storage.journal.log_entry import NARRATION_COMMANDS, LogEntry, LoggedCommand
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_reading import LogEvent, events_before, read_log_range

_MAX_EVENTS = 500
_TITLE_CHANGING_COMMANDS = {*NARRATION_COMMANDS, LoggedCommand.END_SESSION}


class LogCache:
    def __init__(self) -> None:
        self.events: list[tuple[int, LogEvent]] = []  # Newest first, each with its offset.
        self.note: PublicTitle | None = None
        # The characters that appeared, and the clocks that filled, since this session began.
        self.session_names: frozenset[str] | None = None  # None in the first session.
        self._has_session_begun = False
        self._public_events: list[tuple[int, PublicLogEvent]] = []
        self._end = 0
        self._fingerprint: str | None = None

    @property
    def public_events(self) -> list[PublicLogEvent]:
        """Newest first."""
        return [event for _, event in self._public_events]

    def update(self, log: LogFile, end: int) -> list[LogEntry] | None:
        """Return the new entries, oldest first. None if unknown, as after a git checkout."""
        is_appended = self._end <= end and log.fingerprint_at(self._end) == self._fingerprint
        start = self._end if is_appended else end
        new = [*takewhile(lambda item: item[0] >= start, recent_events(log, end))]
        entries = [event.entry for _, event in reversed(new)]
        commands = {entry.target_command or entry.command for entry in entries}
        self._fingerprint = None  # If a read fails below, the next update starts afresh.
        has_gap = not is_appended or len(new) == _MAX_EVENTS
        if has_gap or commands & _TITLE_CHANGING_COMMANDS:
            self.note = _latest_note(log, end)
        # An undo or a redo changes whether earlier events are in effect.
        if has_gap or any(entry.target for entry in entries):
            self.events, self._public_events = [], []
            self._add_events([*recent_events(log, end)])
            if has_gap or self.session_names is not None or LoggedCommand.END_SESSION in commands:
                self.session_names = None
                self._add_session_names(_entries_since_session_end(log, end))
        else:
            self._add_events(new)
            self._add_session_names(entries)
        self._end, self._fingerprint = end, log.fingerprint_at(end)
        return None if has_gap else entries

    def _add_events(self, new: list[tuple[int, LogEvent]]) -> None:
        self.events = (new + self.events)[:_MAX_EVENTS]
        public = [(offset, each) for offset, event in new for each in public_log_events([event])]
        oldest = self.events[-1][0] if self.events else 0
        self._public_events = [item for item in public + self._public_events if item[0] >= oldest]

    def _add_session_names(self, entries: Iterable[LogEntry]) -> None:
        for entry in entries:
            if entry.ends_night:
                self.session_names, self._has_session_begun = frozenset(), False
            elif self.session_names is not None and (public := public_entry(entry)):
                self._has_session_begun |= begins_session(public)
                names = [change.name for change in public.touches if change.roll or change.sights]
                others = [public.filled_clock, *(roll.target for roll in public.rolls_made)]
                if self._has_session_begun:
                    self.session_names |= {*names, *filter(None, others)}


def recent_events(log: LogFile, end: int) -> EventsNewestFirst:
    return islice(events_before(log, end), _MAX_EVENTS)


def _entries_since_session_end(log: LogFile, end: int) -> Iterator[LogEntry]:
    """The entries in effect from the last end of a session on, oldest first."""
    for start, entry in _find_entries(log, end, [LoggedCommand.END_SESSION]):
        if entry.ends_night:
            events = read_log_range(log, start, end, lambda _: None).events()
            return (each.entry for each in events if each.is_in_effect)
    return iter(())


def _find_entries(
    log: LogFile, end: int, commands: Collection[str]
) -> Iterator[tuple[int, LogEntry]]:
    """These commands' entries that are in effect, newest first, each with its offset."""
    # This matches `target_command` too, so the undos and redos of these commands are read.
    markers = (f'command": "{command}"'.encode() for command in commands)
    for offset, event in events_before(log, end, *markers):
        if event.is_in_effect and event.entry.command in commands:
            yield offset, event.entry


def _latest_note(log: LogFile, end: int) -> PublicTitle | None:
    """The latest public note, or None if the scene or the session has ended since."""
    entries = (entry for _, entry in _find_entries(log, end, _TITLE_CHANGING_COMMANDS))
    last = next((entry for entry in entries if not entry.is_secret), None)
    return public_scene_title(last.text) if last and last.command == LoggedCommand.NOTE else None
