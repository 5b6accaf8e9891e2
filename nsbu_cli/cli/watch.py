"""The whole table on a live screen."""

import gc
import time
from contextlib import suppress
from itertools import islice

from rich.console import Group
from rich.live import Live
from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.overviews import table_view
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.table.roster import Roster
from nsbu_cli.views.terminal.log_lines import log_view
from nsbu_cli.views.terminal.style import BAD, View

_REFRESH_SECONDS = 0.25
_RECENT_ENTRIES = 5


def watch_table(call: Call) -> None:
    """Redraw whenever the table changes. It takes no lock, so it never holds a player up."""
    gc.enable()
    console, shown = call.screen.console, None
    live = Live(console=console, screen=True, auto_refresh=False)
    with suppress(KeyboardInterrupt), live:
        while True:
            roster = call.table.peek()
            contents = [(seat.file, seat.content) for seat in roster.seats.values()]
            seen = (contents, roster.state.offset, roster.active_file, console.size)
            if seen != shown:
                shown, view = seen, _live_view(call, roster)
                if console.is_terminal:
                    live.update(Group(*view), refresh=True)
                else:
                    call.screen.show(view)
            time.sleep(_REFRESH_SECONDS)


def _live_view(call: Call, roster: Roster) -> View:
    events = events_before(call.table.log, roster.state.offset, warn=lambda _: None)
    # Newest first, so that a short pane crops the oldest.
    recent = log_view(list(islice(events, _RECENT_ENTRIES)))
    problems = [Text(problem, BAD) for problem in roster.problems]
    return [*table_view(call, roster), *problems, Text(), *recent]
