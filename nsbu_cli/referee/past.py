"""Undo, redo and the log."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from nsbu_cli.referee.action import Action, Who
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.nights import Night, nights_in
from nsbu_cli.referee.results import Character, Warnings
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.journal.history import Event, Focus, Stretch, start_of_last, stretch
from nsbu_cli.table.journal.undo import Direction, plan_reversal
from nsbu_cli.table.roster import Roster
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way
from nsbu_cli.words.text import counted
from nsbu_cli.words.values import whole_number


class Reversal(NamedTuple):
    entry: Entry
    characters: tuple[Character, ...]
    warnings: Warnings = ()


class History(NamedTuple):
    stretch: Stretch
    warnings: Warnings = ()

    def events(self) -> Iterator[Event]:
        """In the order of play, read from the disk one at a time."""
        return self.stretch.events()


class Past(Base):
    def undo(self, *, character: Who = None) -> Reversal:
        """Take back the table's last action, or one character's."""
        return self._act(character, lambda action: _reverse(action, "undo"))

    def redo(self, *, character: Who = None) -> Reversal:
        """Bring back what undo took, with the same dice."""
        return self._act(character, lambda action: _reverse(action, "redo"))

    def log(
        self, *, character: Who = None, last: int | None = None, session: int | None = None
    ) -> History:
        """The table's history, or one character's."""
        if session is not None:
            session = whole_number(session, limits.SESSIONS._replace(low=1), "a session")
        if last is not None:
            last = whole_number(last, limits.LOG_ENTRIES, "the number of entries")

        def carry_out(action: Action) -> History:
            roster = action.read()
            seat = action.named_seat(roster)
            log, end = action.table.log, roster.state.offset
            focus = Focus(seat.who if seat else None, session)
            start = 0 if last is None else start_of_last(log, end, last, focus)
            start = max(start, seat.since) if seat else start
            return History(stretch(log, start, end, action.warn, focus))

        return self._act(character, carry_out)

    def recap(self, night: int | None = None) -> Night:
        """The night so far, the one just ended, or one by its number."""
        if night is not None:
            night = whole_number(night, limits.SESSIONS._replace(low=1), "a night")

        def carry_out(action: Action) -> Night:
            roster = action.read()
            events = stretch(roster.log, 0, roster.state.offset, action.warn).events()
            vanished = (roster.state.known or {}).keys() - roster.by_who.keys()
            [last] = deque(islice(nights_in(events, vanished), night), maxlen=1)
            if night not in (None, last.number):
                message = f"The table has had {counted(last.number, 'night')} so far."
                raise Refusal(message, "unknown-night", way("recap"))
            return last

        return self._act(None, carry_out)


def _reverse(action: Action, direction: Direction) -> Reversal:
    def plan(roster: Roster) -> tuple[Entry, Entry]:
        entry = plan_reversal(roster, direction, action.named_seat(roster))
        return entry, entry

    entry = action.transact(plan)
    seats = action.read(settled=False).seats
    touched = [seats[touch.file] for touch in entry.touches if touch.file in seats]
    return Reversal(entry, tuple(action.describe(seat) for seat in touched if not seat.problem))
