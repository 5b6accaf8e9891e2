"""Prints views and animations on standard output."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, singledispatch
from importlib import import_module
from itertools import groupby, islice

from rich.cells import cell_len
from rich.color import ColorSystem
from rich.console import Console, Group, RenderableType
from rich.segment import Segments
from rich.text import Text

from nsbu_cli.common.requests import Request
from nsbu_cli.views.terminal.style import (
    RequestFormatter,
    View,
    suggested_command_view,
    wrap_with_hanging_indent,
)

# Imported one at a time until a view for the result is registered, to keep start-up fast.
_VIEW_MODULES = (
    "roll_results",
    "character_results",
    "history_results",
    "lookup_results",
    "odds_chart",
    "rules_reference",
    "book",
    "fight_forecast",
)
_MAX_ANIMATION_SECONDS = 0.55
_MAX_FRAME_SECONDS = 0.3
_COLOR_SYSTEMS = {each.name.lower(): each for each in ColorSystem} | {"256": ColorSystem.EIGHT_BIT}
_PRINT_BATCH_SIZE = 200


@singledispatch
def render_result(result: object, screen: "Screen") -> View:
    """Build the terminal view of a result. Each result type registers an implementation."""
    raise NotImplementedError(type(result))


class Screen:
    """The output console, with the settings for how choices and suggested commands are shown."""

    def __init__(self, format_request: RequestFormatter, *, at_prompt: bool = False) -> None:
        self.console = Console(markup=False, emoji=False, highlight=False)
        self.width = self.console.width
        self.format_request = format_request
        self.at_prompt = self.uses_numbered_choices = at_prompt
        self.choices_shown = 0  # Choices already numbered for earlier results of this line.

    @cached_property
    def can_draw(self) -> bool:
        console = self.console
        return console.is_terminal and not (console.is_dumb_terminal or console.options.ascii_only)

    @cached_property
    def can_animate(self) -> bool:
        return self.can_draw and sys.stdout.isatty()

    def suggest_command(self, lead: str, request: Request) -> View:
        """A command to type next, with its reason."""
        return suggested_command_view(lead, self.format_request(request), self.width)

    def show_result(self, result: object) -> None:
        for module in _VIEW_MODULES:
            if type(result) not in render_result.registry:
                import_module(f"{__package__}.{module}")
        self.show([*render_result(result, self), *map(Text, getattr(result, "remarks", ()))])
        if new_turn := getattr(result, "new_turn", None):
            self.show_result(new_turn)

    def show(self, view: Iterable[RenderableType]) -> None:
        for unbroken, parts in groupby(view, lambda part: isinstance(part, Text) and part.no_wrap):
            while batch := list(islice(parts, _PRINT_BATCH_SIZE)):
                lines = [part for part in batch if isinstance(part, Text)]
                if len(lines) == len(batch) and (unbroken or all(map(self._fits, lines))):
                    self._print_without_layout(lines)
                else:
                    wrapped = (wrap_with_hanging_indent(part, self.console) for part in batch)
                    self.console.print(Group(*wrapped))

    def _print_without_layout(self, lines: list[Text]) -> None:
        """Skip Rich's layout, which would take a fifth of a roll's time in `play`."""
        if self.console.color_system:
            segments = Text("\n").join(lines).render(self.console, end="\n")
            self.console.print(Segments(segments), crop=False)
        else:
            print("".join(f"{line.plain}\n" for line in lines), end="")

    def apply_style(self, text: str, style: str) -> str:
        console = self.console
        colours = None if console.legacy_windows else _COLOR_SYSTEMS.get(console.color_system or "")
        return console.get_style(style).render(text, color_system=colours) if colours else text

    def _fits(self, text: Text) -> bool:
        return all(cell_len(line) <= self.width for line in text.plain.split("\n"))

    def animate(self, frames: Sequence[Text]) -> None:
        """Show frames in one place, then clear it. The roll is saved, so Ctrl-C only skips."""
        from rich.live import Live  # Most rolls do not blow up, so import it only here.

        live = Live(console=self.console, auto_refresh=False, transient=True)
        with suppress(KeyboardInterrupt), _without_echo(), live:
            for frame in frames:
                live.update(frame, refresh=True)
                time.sleep(min(_MAX_FRAME_SECONDS, _MAX_ANIMATION_SECONDS / len(frames)))


@contextmanager
def _without_echo() -> Iterator[None]:
    """Turn off echo, since an echoed Enter would leave a frame on screen. Input is kept."""
    if sys.platform == "win32" or not sys.stdin.isatty():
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
