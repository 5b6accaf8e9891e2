"""Drawing views on standard output."""

import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.segment import Segments
from rich.text import Text

from nsbu_cli.cli.output import is_terminal
from nsbu_cli.views.terminal.style import hanging

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

_LONGEST_SHOW = 0.55
_LONGEST_FRAME = 0.3
_BATCH = 200


class Screen:
    """With no terminal about, plain lines are printed without loading rich's console."""

    def __init__(self) -> None:
        is_forced = "FORCE_COLOR" in os.environ or "TTY_COMPATIBLE" in os.environ
        self._is_plain = not (
            is_forced or any(map(is_terminal, (sys.stdout, sys.stdin, sys.stderr)))
        )

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        width = self.width if self._is_plain else None
        return Console(markup=False, emoji=False, highlight=False, width=width)

    @cached_property
    def width(self) -> int:
        return shutil.get_terminal_size().columns if self._is_plain else self.console.width

    @cached_property
    def can_draw(self) -> bool:
        if self._is_plain or not self.console.is_terminal:
            return False
        return not (self.console.is_dumb_terminal or self.console.options.ascii_only)

    def show(self, view: Iterable["RenderableType"]) -> None:
        for unbroken, parts in groupby(view, lambda part: isinstance(part, Text) and part.no_wrap):
            while batch := list(islice(parts, _BATCH)):
                lines = [part for part in batch if isinstance(part, Text)]
                if len(lines) == len(batch) and (unbroken or all(map(self._fits, lines))):
                    self._print_as_they_are(lines)
                else:
                    from rich.console import Group

                    self.console.print(Group(*map(self._fitted, batch)))

    def _print_as_they_are(self, lines: list[Text]) -> None:
        """Laying out lines that need none would be a fifth of a roll in `play`."""
        if self._is_plain:
            print("".join(f"{line.plain}\n" for line in lines), end="")
        else:
            segments = Text("\n").join(lines).render(self.console, end="\n")
            self.console.print(Segments(segments), crop=False)

    def paint(self, text: str, style: str) -> str:
        colours = self._colours
        return self.console.get_style(style).render(text, color_system=colours) if colours else text

    @cached_property
    def _colours(self) -> ColorSystem | None:
        from rich.console import COLOR_SYSTEMS

        console = self.console
        return None if console.legacy_windows else COLOR_SYSTEMS.get(console.color_system or "")

    def _fits(self, text: Text) -> bool:
        return all(cell_len(line) <= self.width for line in text.plain.split("\n"))

    def _fitted(self, part: "RenderableType") -> "RenderableType":
        return hanging(part, self.console) if isinstance(part, Text) else part

    def animate(self, frames: Sequence[Text]) -> None:
        """Show frames in one place, then clear it. The roll is saved, so Ctrl-C only skips."""
        if not frames or not is_terminal(sys.stdout):
            return
        from rich.live import Live  # Most rolls do not blow up, and need not pay for it.

        live = Live(console=self.console, auto_refresh=False, transient=True)
        with suppress(KeyboardInterrupt), _without_echo(), live:
            for frame in frames:
                live.update(frame, refresh=True)
                time.sleep(min(_LONGEST_FRAME, _LONGEST_SHOW / len(frames)))


@contextmanager
def _without_echo() -> Iterator[None]:
    """An echoed Enter would move the cursor, and strand a frame. What is typed is kept."""
    if sys.platform == "win32" or not is_terminal(sys.stdin):
        yield
        return
    import termios

    settings = termios.tcgetattr(sys.stdin)
    quiet = [*settings[:3], settings[3] & ~termios.ECHO, *settings[4:]]
    in_front = False
    with suppress(OSError):
        in_front = os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    try:
        if in_front:  # A job in the background would be stopped for this.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, quiet)
        yield
    finally:
        if in_front:
            termios.tcsetattr(sys.stdin, termios.TCSANOW, settings)
