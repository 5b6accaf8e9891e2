"""The whole table on a live screen."""

import gc
import time
from contextlib import suppress
from itertools import islice

from rich.console import Group as Stack
from rich.live import Live

from nsbu_cli.cli.context import Call
from nsbu_cli.referee.characters import Characters
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.table.table import Table
from nsbu_cli.views.terminal.gm_screen import gm_screen

_REFRESH_SECONDS = 0.25
_RECENT_ENTRIES = 40


def watch_table(call: Call) -> None:
    """Redraw whenever the table changes. It takes no lock, so it never holds a player up."""
    gc.enable()
    referee, console, shown = Characters(call.folder), call.screen.console, None
    log = Table(call.folder).log
    live = Live(console=console, screen=True, auto_refresh=False)
    with suppress(KeyboardInterrupt), live:
        while True:
            party, end = referee.party(wait=False), log.size()
            if shown != (party, end, console.size):
                shown = party, end, console.size
                events = [event for _, event in islice(events_before(log, end), _RECENT_ENTRIES)]
                rows = gm_screen(party, events, *console.size)
                if console.is_terminal:
                    live.update(Stack(*rows), refresh=True)
                else:
                    call.screen.show(rows)
            time.sleep(_REFRESH_SECONDS)
