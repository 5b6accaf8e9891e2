"""Notes, undo and redo, the log and the recap."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Character, JsonObject, Warnings, characters_as_json
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, SecretParam
from nsbu_cli.actions.players.session_recap import SessionRecap, session_recaps
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, validate_text
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_reading import (
    LogEvent,
    LogFilter,
    LogRange,
    events_before,
    offset_of_last_entries,
    read_log_range,
)
from nsbu_cli.storage.journal.undo import Direction, plan_undo_or_redo


class NoteResult(NamedTuple):
    text: str
    secret: bool = False
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"note": self.text} | ({"secret": True} if self.secret else {})


class LoggedNote(NamedTuple):
    text: str
    secret: bool
    time: str


class NotesResult(NamedTuple):
    """The GM's notes, oldest first."""

    notes: tuple[LoggedNote, ...]
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"notes": [note._asdict() for note in self.notes]}


class UndoRedoResult(NamedTuple):
    """The entries of an undo or a redo, and the affected characters after it."""

    entries: tuple[LogEntry, ...]  # One for each command, in the order that they were reversed.
    characters: tuple[Character, ...]
    warnings: Warnings = ()

    @property
    def entry(self) -> LogEntry:
        return self.entries[0]

    def as_json(self) -> JsonObject:
        entries = [LogEvent(entry).as_json() for entry in self.entries]
        characters = characters_as_json(self.characters)
        return {"characters": characters, "entry": entries[0], "entries": entries}


class LogResult(NamedTuple):
    """A part of the log."""

    log_range: LogRange
    warnings: Warnings = ()

    def events(self) -> Iterator[LogEvent]:
        """Yield the events oldest first, reading them from disk one at a time."""
        return self.log_range.events()


@action()
def undo(ctx: Context, *, character: CharacterParam = None) -> UndoRedoResult:
    """Undo the last command, or the last one for a given character.

    Examples:
        nsbu undo
        nsbu undo -c vic
    """
    return _undo_or_redo(ctx, "undo", character)


@action()
def redo(ctx: Context, *, character: CharacterParam = None) -> UndoRedoResult:
    """Restore the last undone command, with the same dice.

    Examples:
        nsbu redo
    """
    return _undo_or_redo(ctx, "redo", character)


@action(saves=True)
def note(
    ctx: Context,
    text: Annotated[str, Option("The text of the note.", "TEXT", value_kind=ValueKind.TEXT)],
    *,
    secret: SecretParam = False,
) -> NoteResult:
    """Write a line in the log and the recap.

    Examples:
        nsbu note The vault job
        nsbu note secret Krull is the mole
    """
    ctx.pending.text, ctx.pending.secret = validate_text(text, "the note"), bool(secret) or None
    return NoteResult(ctx.pending.text, bool(secret))


@action()
def notes(ctx: Context) -> NotesResult:
    """List your notes, including the secret ones.

    Examples:
        nsbu notes
    """
    return NotesResult(tuple(latest_notes(ctx.roster.log, ctx.roster.log_index.offset))[::-1])


def latest_notes(log: LogFile, end: int) -> Iterator[LoggedNote]:
    """Yield the notes that have not been undone, newest first."""
    # The marker also matches the `target_command` of an undo or a redo.
    for _, event in events_before(log, end, b'command": "note"'):
        entry = event.entry
        if event.is_in_effect and entry.command == LoggedCommand.NOTE and entry.text:
            yield LoggedNote(entry.text, bool(entry.secret), entry.time)


@action()
def log(
    ctx: Context,
    *,
    character: CharacterParam = None,
    last: Annotated[int | None, Option("Show only the newest N entries.")] = None,
    session: Annotated[
        int | None, Option("Show only this session. Each character's first is 1.")
    ] = None,
    rolls: Annotated[bool, Option("Show only the entries that have a roll.")] = False,
) -> LogResult:
    """Show the table's rolls and changes, or one character's.

    Examples:
        nsbu log --last 10
        nsbu log --session 1 --markdown
    """
    if session is not None:
        session = parse_int_in_range(session, limits.SESSIONS._replace(low=1), "a session")
    if last is not None:
        last = parse_int_in_range(last, limits.LOG_ENTRIES, "the number of entries")
    roster, file = ctx.roster, None if character is None else ctx.find(character)
    end = roster.log_index.offset
    log_filter = LogFilter(file.character_id if file else None, session, bool(rolls))
    start = 0 if last is None else offset_of_last_entries(roster.log, end, last, log_filter)
    start = max(start, file.first_offset if file else 0)
    return LogResult(read_log_range(roster.log, start, end, ctx.warn, log_filter))


@action()
def recap(
    ctx: Context,
    night: Annotated[
        int | None, Option("The session to summarize. The table's first is 1.", "N", "night")
    ] = None,
) -> SessionRecap:
    """Summarize a session, as Markdown to paste into a chat.

    Examples:
        nsbu recap
    """
    if night is not None:
        night = parse_int_in_range(night, limits.SESSIONS._replace(low=1), "the session")
    roster = ctx.roster
    can_skip_log = ctx.is_dry_run and night in (None, 1)
    end = 0 if can_skip_log else roster.log_index.offset
    events = read_log_range(roster.log, 0, end, ctx.warn).events()
    vanished = (roster.log_index.known or {}).keys() - roster.by_id.keys()
    [last] = deque(islice(session_recaps(events, vanished), night), maxlen=1)
    if night not in (None, last.number):
        message = f"The table has had {format_count(last.number, 'session')} so far."
        raise Refusal(message, ErrorCode.UNKNOWN_NIGHT, request("recap"))
    return last


def _undo_or_redo(ctx: Context, direction: Direction, character: CharacterParam) -> UndoRedoResult:
    def plan() -> tuple[list[LogEntry], list[LogEntry]]:
        file = None if character is None else ctx.find(character)
        entries = plan_undo_or_redo(ctx.roster, direction, file, ctx.entry_group)
        return entries, entries

    entries = tuple(ctx.transact(plan))
    files = ctx.read_unlocked().character_files
    touched = {files[t.file]: None for entry in entries for t in entry.touches if t.file in files}
    characters = (ctx.build_character_result(file) for file in touched if not file.problem)
    return UndoRedoResult(entries, tuple(characters))
