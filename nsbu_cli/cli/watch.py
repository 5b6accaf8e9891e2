"""The whole table on a live screen."""

import gc
import time
from contextlib import suppress
from itertools import islice

from rich.console import Group
from rich.live import Live
from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.showing.sheets import table_view
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.table import Table
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.style import BAD, View

_REFRESH_SECONDS = 0.25


def watch_table(call: Call) -> None:
    """Redraw whenever the table changes. It takes no lock, so it never holds a player up."""
    gc.enable()
    table, console, shown = Table(call.folder), call.screen.console, None
    live = Live(console=console, screen=True, auto_refresh=False)
    with suppress(KeyboardInterrupt), live:
        while True:
            roster = table.peek()
            contents = [(seat.file, seat.content) for seat in roster.seats.values()]
            seen = (contents, roster.state.offset, roster.active_file, console.size)
            if seen != shown:
                shown, view = seen, _live_view(call, table, roster)
                if console.is_terminal:
                    live.update(Group(*view), refresh=True)
                else:
                    call.screen.show(view)
            time.sleep(_REFRESH_SECONDS)


def _live_view(call: Call, table: Table, roster: Roster) -> View:
    # Newest first, so that a short pane crops the oldest.
    events = [event for _, event in islice(events_before(table.log, roster.state.offset), 5)]
    recent = map(Text.from_ansi, log_rows(events, call.screen.width, call.screen.paint))
    party = call.referee.party(character=call.character, wait=False)
    problems = [Text(problem, BAD) for problem in party.warnings]
    return [*table_view(call, party), *problems, Text(), *recent]
