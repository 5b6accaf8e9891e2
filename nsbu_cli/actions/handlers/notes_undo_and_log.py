"""Notes, undo and redo, the log and the recap."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Character, Document, Warnings, documents
from nsbu_cli.actions.framework.shared_parameters import Secret, Who
from nsbu_cli.actions.players.session_recap import Night, nights_in
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import counted, plain_text
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.storage.journal.log_entry import Entry
from nsbu_cli.storage.journal.log_reading import Event, Focus, Stretch, start_of_last, stretch
from nsbu_cli.storage.journal.undo import Direction, plan_reversal


class Noted(NamedTuple):
    text: str
    secret: bool = False
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"note": self.text} | ({"secret": True} if self.secret else {})


class Reversal(NamedTuple):
    """An undo or a redo, and the characters as it left them."""

    entries: tuple[Entry, ...]  # One for each command, in the order that they were reversed.
    characters: tuple[Character, ...]
    warnings: Warnings = ()

    @property
    def entry(self) -> Entry:
        return self.entries[0]

    def as_json(self) -> Document:
        entries = [Event(entry).as_json() for entry in self.entries]
        return {"characters": documents(self.characters), "entry": entries[0], "entries": entries}


class History(NamedTuple):
    """A part of the log."""

    stretch: Stretch
    warnings: Warnings = ()

    def events(self) -> Iterator[Event]:
        """In the order of play, read from the disk one at a time."""
        return self.stretch.events()


@action()
def undo(ctx: Context, *, character: Who = None) -> Reversal:
    """Take back the table's last command, or one character's.

    Examples:
        nsbu undo
        nsbu undo -c vic
    """
    return _reverse(ctx, "undo", character)


@action()
def redo(ctx: Context, *, character: Who = None) -> Reversal:
    """Bring back what undo took, with the same dice.

    Examples:
        nsbu redo
    """
    return _reverse(ctx, "redo", character)


@action(saves=True)
def note(
    ctx: Context,
    text: Annotated[str, Option("In your own words.", "TEXT", holds=Holds.TEXT)],
    *,
    secret: Secret = False,
) -> Noted:
    """Write a line in the log and the recap.

    Examples:
        nsbu note The vault job
        nsbu note secret Krull is the mole
    """
    ctx.draft.text, ctx.draft.secret = plain_text(text, "the note"), bool(secret) or None
    return Noted(ctx.draft.text, bool(secret))


@action()
def log(
    ctx: Context,
    *,
    character: Who = None,
    last: Annotated[int | None, Option("Only the newest N.")] = None,
    session: Annotated[int | None, Option("As each character counts, from 1.")] = None,
    rolls: Annotated[bool, Option("Only the entries with a roll.")] = False,
) -> History:
    """Show the table's rolls and changes, or one character's.

    Examples:
        nsbu log --last 10
        nsbu log --session 1 --markdown
    """
    if session is not None:
        session = whole_number(session, limits.SESSIONS._replace(low=1), "a session")
    if last is not None:
        last = whole_number(last, limits.LOG_ENTRIES, "the number of entries")
    roster, seat = ctx.roster, None if character is None else ctx.find(character)
    end, focus = roster.state.offset, Focus(seat.who if seat else None, session, bool(rolls))
    start = 0 if last is None else start_of_last(roster.log, end, last, focus)
    return History(stretch(roster.log, max(start, seat.since if seat else 0), end, ctx.warn, focus))


@action()
def recap(
    ctx: Context, night: Annotated[int | None, Option("From 1.", "N", "night")] = None
) -> Night:
    """Tell the story of the night, as Markdown to paste into a chat.

    Examples:
        nsbu recap
    """
    if night is not None:
        night = whole_number(night, limits.SESSIONS._replace(low=1), "a night")
    roster = ctx.roster
    is_certain = ctx.is_rehearsal and night in (None, 1)
    events = stretch(roster.log, 0, 0 if is_certain else roster.state.offset, ctx.warn).events()
    vanished = (roster.state.known or {}).keys() - roster.by_who.keys()
    [last] = deque(islice(nights_in(events, vanished), night), maxlen=1)
    if night not in (None, last.number):
        message = f"The table has had {counted(last.number, 'night')} so far."
        raise Refusal(message, Code.UNKNOWN_NIGHT, request("recap"))
    return last


def _reverse(ctx: Context, direction: Direction, character: Who) -> Reversal:
    def plan() -> tuple[list[Entry], list[Entry]]:
        seat = None if character is None else ctx.find(character)
        entries = plan_reversal(ctx.roster, direction, seat, ctx.entry_group)
        return entries, entries

    entries = tuple(ctx.transact(plan))
    seats = ctx.peek().seats
    touched = {seats[t.file]: None for entry in entries for t in entry.touches if t.file in seats}
    return Reversal(entries, tuple(ctx.describe(seat) for seat in touched if not seat.problem))
