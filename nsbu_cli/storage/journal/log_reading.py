"""Reading the log as a stream, so that a long campaign takes no more memory than a short one."""

from collections.abc import Callable, Generator, Iterator, Mapping
from itertools import islice
from typing import Any, NamedTuple

from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.storage.journal.checksummed_lines import has_valid_checksum, is_blank_or_merge_marker
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand, decode_entry
from nsbu_cli.storage.journal.log_file import LogFile

_UNDO_REDO_MARKER = b'"target": '


class LogEvent(NamedTuple):
    """An entry of the log, and whether it has been undone."""

    entry: LogEntry  # Without its copies of the files.
    undone: bool = False

    @property
    def is_in_effect(self) -> bool:
        """Whether the entry still applies: it is not undone, and is not an undo or a redo."""
        return not self.undone and self.entry.target is None

    def as_json(self) -> dict[str, Any]:
        entry = self.entry
        touched = {change.who: change for change in entry.touches}.values()
        details = {"text": entry.text, "dice": entry.dice, "secret": entry.secret}
        return {
            "id": entry.id,
            "time": entry.time,
            "command": entry.command,
            "undone": self.undone,
            "target": entry.target,
            "characters": [change.name for change in touched],
            "sessions": [change.session for change in touched],
            "rolls": [roll.as_json() for roll in entry.rolls_made],
            "changes": [
                {"character": change.name} | item._asdict()
                for change in entry.touches
                for item in change.differences
            ],
        } | {key: value for key, value in details.items() if value}


class LogFilter(NamedTuple):
    """A filter on the log: by character, by session, and for rolls alone."""

    character_id: str | None = None
    session: int | None = None
    rolls_only: bool = False

    def apply(self, entry: LogEntry) -> LogEntry | None:
        if self.rolls_only and not (entry.rolls_made or entry.dice):
            return None
        if self.character_id is None and self.session is None:
            return entry
        changes = [
            change
            for change in entry.touches
            if self.character_id in (None, change.who) and self.session in (None, change.session)
        ]
        return entry._replace(touches=tuple(changes)) if changes else None


class LogRange(NamedTuple):
    """A part of the log, to read in the order of play as often as needed."""

    log: LogFile
    start: int
    end: int
    undone: frozenset[str]
    log_filter: LogFilter

    def events(self) -> Iterator[LogEvent]:
        for line in self.log.lines_from(self.start, self.end):
            entry = decode_entry(line, with_files=False)
            if entry and (entry := self.log_filter.apply(entry)):
                yield LogEvent(entry, entry.id in self.undone)


def read_log_range(
    log: LogFile,
    start: int,
    end: int,
    warn: Callable[[str], None],
    log_filter: LogFilter | None = None,
) -> LogRange:
    """The log between two offsets. It is scanned once first, to learn what was undone."""
    undone: set[str] = set()
    damaged = 0
    for line in log.lines_from(start, end):
        if not has_valid_checksum(line):
            damaged += not is_blank_or_merge_marker(line)
        elif _UNDO_REDO_MARKER in line and (entry := decode_entry(line)) and entry.target:
            (undone.add if entry.command == LoggedCommand.UNDO else undone.discard)(entry.target)
    if damaged:
        warn(f"Skipped {format_count(damaged, 'damaged line')} of the history.")
    return LogRange(log, start, end, frozenset(undone), log_filter or LogFilter())


def events_before(
    log: LogFile, end: int, *containing: bytes
) -> Generator[tuple[int, LogEvent], None, None]:
    """Newest first, each with its offset. Lines with none of `containing` are skipped unread."""
    undone: dict[str, bool] = {}
    for offset, line in log.lines_before(end, *containing):
        if entry := decode_entry(line, with_files=False):
            if entry.target:
                undone.setdefault(entry.target, entry.command == LoggedCommand.UNDO)
            yield offset, LogEvent(entry, undone.pop(entry.id, False))


def offset_of_last_entries(log: LogFile, end: int, count: int, log_filter: LogFilter) -> int:
    """The offset at which the last `count` matching entries begin."""
    if count == 0:
        return end
    offsets = (offset for offset, event in events_before(log, end) if log_filter.apply(event.entry))
    return next(islice(offsets, count - 1, None), 0)


def offset_before_sessions(log: LogFile, end: int, sessions: Mapping[str, int]) -> int:
    """An offset before every entry of the given session of each given character."""
    waiting = set(sessions)
    for offset, event in events_before(log, end, b'"end-session"'):
        for change in event.entry.touches if event.is_in_effect else ():
            if change.session < sessions.get(change.who, 0):
                waiting.discard(change.who)
        if not waiting:
            return offset
    return 0
