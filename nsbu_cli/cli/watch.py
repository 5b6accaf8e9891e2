"""The whole table on a live screen."""

import gc
import time
from contextlib import suppress
from itertools import islice

from rich.console import Group as Stack
from rich.live import Live

from nsbu_cli.actions.machinery.performing import perform
from nsbu_cli.cli.run import Run
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.table.table import Table
from nsbu_cli.views.terminal.gm_screen import gm_screen
from nsbu_cli.words.requests import request

_REFRESH_SECONDS = 0.25
_RECENT_ENTRIES = 40


def watch_table(run: Run) -> None:
    """Redraw whenever the table changes. It takes no lock, so it never holds a player up."""
    gc.enable()
    console, shown = run.screen.console, None
    log = Table(run.folder).log
    live = Live(console=console, screen=True, auto_refresh=False)
    with suppress(KeyboardInterrupt), live:
        while True:
            party, end = perform(request("party", wait=False), run.folder), log.size()
            if shown != (party, end, console.size):
                shown = party, end, console.size
                events = [event for _, event in islice(events_before(log, end), _RECENT_ENTRIES)]
                rows = gm_screen(party, events, *console.size)
                if console.is_terminal:
                    live.update(Stack(*rows), refresh=True)
                else:
                    run.screen.show(rows)
            time.sleep(_REFRESH_SECONDS)
