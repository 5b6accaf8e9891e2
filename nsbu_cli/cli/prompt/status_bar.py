"""The status bar under the prompt. A thread computes it, so that typing never waits."""

import textwrap
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from nsbu_cli.actions.steps.call_updates import saved_calls
from nsbu_cli.actions.steps.turn_updates import build_turn_order
from nsbu_cli.cli.prompt.line_reading import is_blank_or_comment, parse_prompt_line
from nsbu_cli.cli.prompt.preview import describe_parsed_line
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.parser.outcomes import Colours
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.terminal.call_lines import call_line
from nsbu_cli.views.terminal.sheet_panel import status_line
from nsbu_cli.views.terminal.turn_lines import combat_status_rows

STYLES = {"heard": "noreverse bold", "refused": "noreverse ansibrightblack"}
STYLES |= {"name": "bold ansicyan", "check": "ansigreen", "number": "ansiyellow"}
STYLES |= {"stray": "ansired underline"}
_REFRESH_SECONDS = 0.5  # Others may change the table meanwhile.
_MAX_CALLS = 4
_MAX_PREVIEW_ROWS = 4


class StatusBarContent(NamedTuple):
    status: str = ""
    preview: str = ""
    is_refused: bool = False
    # Keyed by word, so that they stay valid while the next keystroke is being parsed.
    colours: Colours = FrozenDict()

    def highlight(self, text: str, cursor: int) -> list[tuple[str, str]]:
        """Colour a line. The word at the cursor may be unfinished, so it is never an error."""
        pieces, done = list[tuple[str, str]](), 0
        for word, start, end, stem in Line(text).tokens:
            colour = self.colours.get(word.lower()) if stem else None
            if colour and not (colour == "stray" and end == cursor):
                pieces += [("", text[done:start])] * (start > done) + [
                    (f"class:{colour}", text[start:end])
                ]
                done = end
        return [*pieces, ("", text[done:])]

    def rows(self, width: int) -> list[tuple[str, str]]:
        style = "class:refused" if self.is_refused else "class:heard"
        limit = 1 if self.is_refused else _MAX_PREVIEW_ROWS
        rows = textwrap.wrap(self.preview, max(width, 8), max_lines=limit, placeholder=" ...")
        return [*((style, row.ljust(width) + "\n") for row in rows), ("", self.status)]


def build_bar_content(text: str, table: Table, state: CliState, width: int) -> StatusBarContent:
    try:
        roster = table.read_unlocked()
        content = StatusBarContent(_format_status(roster, state, width))
    except Refusal as refusal:
        return StatusBarContent(str(refusal))
    first, *others = text.strip().splitlines() or [""]
    if is_blank_or_comment(first):
        return content
    # A bug here should only blank the preview. Enter would report it.
    with suppress(Exception):
        colours: Colours = {}
        try:
            outcome = parse_prompt_line(first, state, roster)
            colours = outcome.colours
            description = describe_parsed_line(outcome, state, roster)
        except Refusal as refusal:
            description = escape_unprintable(refusal.sentence().splitlines()[0])
            colours = {**colours, (refusal.word or "").lower(): "stray"}
            content = content._replace(is_refused=True)
        more = f" (the first of {len(others) + 1} lines)" if others else ""
        return content._replace(preview=description + more, colours=colours)
    return content


class StatusBar:
    """Keeps `content` up to date with the latest text, skipping any that arrive while busy."""

    def __init__(
        self, build_content: Callable[[str], StatusBarContent], redraw: Callable[[], None]
    ) -> None:
        self.content = StatusBarContent()
        self._build_content = build_content
        self._redraw = redraw
        self._text: str | None = None  # None while a command has the screen.
        self._changed = threading.Event()
        self._is_closed = False
        threading.Thread(target=self._refresh_loop, daemon=True).start()

    def start_line(self) -> None:
        """Reset the bar for an empty line."""
        self._text = ""
        self.content = self._build_content("")

    def set_text(self, text: str | None) -> None:
        self._text = text
        self._changed.set()

    def close(self) -> None:
        self._is_closed = True
        self.set_text(None)

    def _refresh_loop(self) -> None:
        while not self._is_closed:
            self._changed.wait(_REFRESH_SECONDS)
            self._changed.clear()
            if (text := self._text) is None:
                continue
            try:
                content = self._build_content(text)
            except Exception:
                content = StatusBarContent(self.content.status)
            if text == self._text and content != self.content:
                self.content = content
                self._redraw()


def _format_status(roster: Roster, state: CliState, width: int) -> str:
    file = Scope(roster, state.default_character).default
    turns = build_turn_order(roster, roster.turns)
    hint = "No character is active. Type a name to choose one."
    nobody = hint if roster.characters else "Nobody is here yet."
    status = status_line(file.sheet, width) if file else nobody
    calls = [call_line(call).plain for call in saved_calls(roster) if call.waiting]
    sheets = {each.name: each.sheet for each in roster.playable} if turns.order else {}
    return "\n".join([*calls[:_MAX_CALLS], *combat_status_rows(turns, sheets, width), status])
