"""Standard output and standard error."""

import codecs
import io
import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby, islice

from rich.console import Console, Group, RenderableType
from rich.text import Text

from nsbu_cli.views.terminal.style import PLAIN_SYMBOLS, hanging
from nsbu_cli.words.text import printable_lines

_LONGEST_SHOW = 0.55
_LONGEST_FRAME = 0.3
_BATCH = 200


def prepare_streams() -> None:
    """No encoding may turn a saved roll into a crash.

    Each line goes out at once, so that a bot gets its answer and a failed write is noticed.
    """
    codecs.register_error("nsbu", _stand_in)
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "nsbu"), (sys.stderr, "nsbu")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors, line_buffering=True)


def drop_unwritable_output() -> None:
    """Python would try it again as it exits, and replace the exit status with 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(document: object) -> None:
    print(json.dumps(document))


def print_aside(message: str, end: str = "\n") -> None:
    """Warnings, refusals and questions, none of which belong in a pipe."""
    print(printable_lines(message), end=end, file=sys.stderr, flush=True)


class Screen:
    def __init__(self) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False)

    @property
    def width(self) -> int:
        return self.console.width

    @property
    def can_draw(self) -> bool:
        console = self.console
        return console.is_terminal and not (console.is_dumb_terminal or console.options.ascii_only)

    def show(self, view: Iterable[RenderableType]) -> None:
        for unbroken, parts in groupby(view, lambda part: isinstance(part, Text) and part.no_wrap):
            while batch := list(islice(parts, _BATCH)):
                fitted = batch if unbroken else map(self._fitted, batch)
                self.console.print(Group(*fitted), soft_wrap=bool(unbroken))

    def _fitted(self, part: RenderableType) -> RenderableType:
        return hanging(part, self.console) if isinstance(part, Text) else part

    def animate(self, frames: Sequence[Text]) -> None:
        """Show frames in one place, then clear it. The roll is saved, so Ctrl-C only skips."""
        if not frames or not sys.stdout.isatty():
            return
        from rich.live import Live  # Most rolls do not blow up, and need not pay for it.

        live = Live(console=self.console, auto_refresh=False, transient=True)
        with suppress(KeyboardInterrupt), live:
            for frame in frames:
                live.update(frame, refresh=True)
                time.sleep(min(_LONGEST_FRAME, _LONGEST_SHOW / len(frames)))


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(PLAIN_SYMBOLS.get(symbol, "?") for symbol in missing), error.end
