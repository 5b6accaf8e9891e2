"""Undo, redo and the log."""

from contextlib import closing
from itertools import islice
from typing import Annotated

from rich.text import Text
from typer import Option

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_json
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.journal.history import Event, events_before, highlights, narrowed
from nsbu_cli.table.journal.undo import Direction, plan_reversal
from nsbu_cli.table.roster import Roster
from nsbu_cli.views.documents import party_document
from nsbu_cli.views.markdown import markdown_recap
from nsbu_cli.views.terminal.log_lines import event_document, log_view, reversal_view
from nsbu_cli.views.terminal.style import next_step
from nsbu_cli.words import limits
from nsbu_cli.words.values import whole_number

_SCREENFUL = 30


def undo(call: Call) -> None:
    """Take back the table's last command, or with -c one character's.

    Examples:
        nsbu undo
        nsbu undo -c vic
    """
    _reverse(call, "undo")


def redo(call: Call) -> None:
    """Bring back what undo took, with the same dice.

    Examples:
        nsbu redo
    """
    _reverse(call, "redo")


def log(
    call: Call,
    last: Annotated[int | None, Option("--last", metavar="N", help="Only the newest N.")] = None,
    session: Annotated[
        int | None, Option("--session", metavar="N", help="As each character counts, from 1.")
    ] = None,
    markdown: Annotated[bool, Option("--markdown", help="A recap to paste into a chat.")] = False,
) -> None:
    """Show the table's rolls and changes, or with -c one character's.

    Examples:
        nsbu log --last 10
        nsbu log --session 1 --markdown
    """
    if session is not None:
        whole_number(session, limits.SESSIONS._replace(low=1), "a session")
    if last is not None:
        whole_number(last, limits.LOG_ENTRIES, "--last")
    shortened = last is None and session is None and call.interactive and not markdown
    roster = call.read()
    seat = call.named_seat(roster)
    file = seat.file if seat else None
    with closing(events_before(call.table.log, roster.state.offset, call.warn)) as everything:
        events = list(
            islice(narrowed(everything, file, session), _SCREENFUL if shortened else last)
        )
    story = events[::-1]

    if call.as_json:
        recap = {"markdown": _markdown(events)} if markdown else {}
        print_json({"entries": [event_document(event) for event in story]} | recap)
    elif markdown:
        print(_markdown(events))
    else:
        call.screen.show(log_view(story) if story else [Text("Nothing has happened yet.")])
        if shortened and len(story) == _SCREENFUL:
            more = call.command_line("log --last 200")
            call.screen.show(next_step("Further back", more, call.screen.width))


def _markdown(events: list[Event]) -> str:
    by_file: dict[str, list[Event]] = {}
    names: dict[str, str] = {}
    for event in events:
        for touch in event.entry.touches:
            by_file.setdefault(touch.file, []).append(event)
            names.setdefault(touch.file, touch.name)
    stars = [(names[file], highlights(own, file)) for file, own in sorted(by_file.items())]
    return markdown_recap(events[::-1], stars)


def _reverse(call: Call, direction: Direction) -> None:
    def plan(roster: Roster) -> tuple[Entry, Entry]:
        entry = plan_reversal(roster, call.table.log, direction, call.named_seat(roster))
        return entry, entry

    entry = call.table.transact(plan)
    if not call.as_json:
        call.screen.show(reversal_view(entry, call.screen.width))
        return
    seats = call.table.peek().seats
    touched = [seats[touch.file] for touch in entry.touches if touch.file in seats]
    document = party_document(seat.sheet for seat in touched if seat.problem is None)
    print_json(document | {"entry": event_document(Event(entry, undone=False))})
