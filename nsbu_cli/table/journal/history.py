"""Reading the past: the log's entries, and the high points of a session."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from nsbu_cli.rules.sheets.differences import Plain
from nsbu_cli.table.journal.entry import Entry, Touch, decode_entry
from nsbu_cli.table.journal.log import Log
from nsbu_cli.words.text import counted


class Event(NamedTuple):
    entry: Entry
    undone: bool

    @property
    def stands(self) -> bool:
        """Whether it is part of the story, as an undo and what it took back are not."""
        return not self.undone and self.entry.target is None


class Highlights(NamedTuple):
    rolls: int
    grown: dict[str, tuple[Plain, Plain]]  # Each die that grew in play, from what to what.
    longest_chain: dict[str, Any] | None
    best_roll: dict[str, Any] | None


def events_before(
    log: Log, offset: int, warn: Callable[[str], None]
) -> Generator[Event, None, None]:
    """Every entry that can be read, newest first, without its copies of the files."""
    undone: dict[str, bool] = {}
    unreadable = 0
    try:
        for line in filter(bytes.strip, log.lines_before(offset)):
            entry = decode_entry(line)
            if entry is None:
                unreadable += 1
                continue
            if entry.target:
                undone.setdefault(entry.target, entry.command == "undo")
            yield Event(entry._replace(files=[]), undone.pop(entry.id, False))
    finally:
        if unreadable:
            warn(f"Skipped {counted(unreadable, 'damaged line')} of the history.")


def narrowed(events: Iterable[Event], file: str | None, session: int | None) -> Iterator[Event]:
    """The events as far as they concern one character, one session, or both."""
    for entry, undone in events:
        touches = [
            touch
            for touch in entry.touches
            if file in (None, touch.file) and session in (None, touch.session)
        ]
        if touches:
            yield Event(entry._replace(touches=touches), undone)


def session_events(events: Iterable[Event], sessions: Mapping[str, int]) -> dict[str, list[Event]]:
    """For each file, the events of the given session. Reads back no further than its start."""
    found: dict[str, list[Event]] = {file: [] for file in sessions}
    reading = set(sessions)
    for event in events:
        for touch in event.entry.touches if event.stands else ():
            if touch.file not in reading:
                continue
            if touch.session == sessions[touch.file]:
                found[touch.file].append(event)
            if touch.session < sessions[touch.file] or _is_arrival(touch):
                reading.remove(touch.file)
        if not reading:
            break
    return found


def highlights(events: Sequence[Event], file: str) -> Highlights:
    """One character's high points in these events, which come newest first."""
    rolls: list[dict[str, Any]] = []
    grown: dict[str, tuple[Plain, Plain]] = {}
    for event in reversed(events):
        touch = event.entry.touch_on(file)
        if not event.stands or touch is None or not touch.roll or not touch.roll["chain"]:
            continue
        if event.entry.command != "roll" and rolls:
            rolls.pop()  # A spend, verdict or amendment is a later form of the same roll.
        rolls.append(touch.roll)
        for field, die, before, after in touch.differences:
            if field == "dice" and die:
                grown[die] = (grown.get(die, (before,))[0], after)
    return Highlights(
        rolls=len(rolls),
        grown=grown,
        longest_chain=max(
            rolls, key=lambda roll: (len(roll["chain"]), roll["total"]), default=None
        ),
        best_roll=max(rolls, key=lambda roll: roll["total"], default=None),
    )


def _is_arrival(touch: Touch) -> bool:
    return any(item.field == "character" for item in touch.differences)
