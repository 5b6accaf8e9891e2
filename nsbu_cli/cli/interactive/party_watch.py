"""The live display of `party --watch`."""

import gc
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from rich.console import Group as Stack
from rich.live import Live

from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.requests import request
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.terminal.gm_screen import gm_screen

_REFRESH_SECONDS = 0.25
_RECENT_ENTRIES = 40


def watch_table(run: CommandRun) -> None:
    """Redraw whenever the table changes. It takes no lock, so it never blocks a player."""
    gc.enable()
    with suppress(KeyboardInterrupt):
        while True:
            live = Live(console=run.screen.console, screen=True, auto_refresh=False)
            with _exit_before_suspending(), live:
                _redraw_loop(run, live)


def _redraw_loop(run: CommandRun, live: Live) -> None:
    console, shown = live.console, None
    log = Table(run.folder).log
    while True:
        party, end = perform(request("party", wait=False), run.folder), log.size()
        if shown != (party, end, console.size):
            shown = party, end, console.size
            events = [event for _, event in islice(events_before(log, end), _RECENT_ENTRIES)]
            rows = gm_screen(party, events, *console.size)
            if console.is_terminal and not console.is_dumb_terminal:
                live.update(Stack(*rows), refresh=True)
            else:
                run.screen.show(rows)
        time.sleep(_REFRESH_SECONDS)


class _Suspend(BaseException):
    """Raised by Ctrl-Z, as KeyboardInterrupt is by Ctrl-C."""


def _raise_suspend(*_: object) -> None:
    raise _Suspend


@contextmanager
def _exit_before_suspending() -> Iterator[None]:
    """On Ctrl-Z, leave the block first, so that the shell gets its screen and cursor back."""
    if sys.platform == "win32":
        yield
        return
    previous = signal.signal(signal.SIGTSTP, _raise_suspend)
    try:
        yield
    except _Suspend:
        signal.signal(signal.SIGTSTP, previous)
        signal.raise_signal(signal.SIGTSTP)
    finally:
        signal.signal(signal.SIGTSTP, previous)
