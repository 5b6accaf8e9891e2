"""The prompt of the interactive table: completion, history, colours and the bar."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app, in_terminal
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import is_dumb_terminal

from nsbu_cli.cli.command_formatting import Hints
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.prompt.status_bar import STYLES, Bar, shown_for
from nsbu_cli.cli.prompt.welcome import Welcome
from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.completion import completions
from nsbu_cli.parser.scope import Scope
from nsbu_cli.storage.journal.log_reading import Event
from nsbu_cli.storage.log_follower import Follower
from nsbu_cli.storage.table_folder import RECORDS, find_folder
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.screen import Screen

_NEWS_SECONDS = 0.2
_MOST_NEWS = 30
_PROMPT = "\nnsbu> "
_KEYS = KeyBindings()


def typed_lines(sitting: Sitting) -> Iterator[str]:
    table = Table(find_folder(sitting.folder))

    def width() -> int:
        return session.output.get_size().columns

    def redraw() -> None:
        # From another thread, `invalidate` itself fails if the prompt closes meanwhile.
        if loop := session.app.loop:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(session.app.invalidate)

    bar = Bar(lambda text: shown_for(text, table, sitting, width()), redraw)
    session: PromptSession[str] = PromptSession(
        history=_ForgivingHistory(table.folder / RECORDS / "typed.txt"),
        completer=_Completer(table, sitting),
        complete_while_typing=False,
        key_bindings=_KEYS,
        enable_suspend=True,
        reserve_space_for_menu=9,
        bottom_toolbar=lambda: [*bar.shown.rows(width())],
        lexer=_Colouring(bar),
        style=Style.from_dict(STYLES),
    )
    session.default_buffer.on_text_changed += lambda buffer: bar.follow(buffer.text)
    sitting.at_the_end.callback(bar.close)
    follower = Follower(table.folder)
    sitting.held_warnings = deque(maxlen=_MOST_NEWS)

    async def read_line() -> str:
        # Not started by `pre_run`, which prompt_toolkit skips on a dumb terminal.
        news = asyncio.create_task(_show_news(follower, sitting))
        try:
            return await session.prompt_async([("bold", _PROMPT)])
        finally:
            news.cancel()

    welcome = Welcome(table, sitting)
    welcome.open()
    while True:
        bar.open()
        try:
            text = asyncio.run(read_line())
            bar.follow(None)
            yield from text.splitlines()  # A paste has several.
            with suppress(Refusal):  # The bar tells of a table that cannot be read.
                welcome.follow()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


async def _show_news(follower: Follower, sitting: Sitting) -> None:
    """What others do at this table appears above the prompt, as it lands."""
    while True:
        news = [Event(entry) for entry in follower.news() if entry.id not in sitting.own_entries]
        if news or sitting.held_warnings:
            async with in_terminal():
                if is_dumb_terminal():  # There the prompt is neither erased nor drawn again.
                    print()
                if news:
                    _print_events(news[-_MOST_NEWS:])
                while sitting.held_warnings:
                    print_aside(f"Warning: {sitting.held_warnings.popleft()}")
                if is_dumb_terminal():
                    print(_PROMPT + get_app().current_buffer.text, end="", flush=True)
        await asyncio.sleep(_NEWS_SECONDS)


def _print_events(events: list[Event]) -> None:
    screen = Screen(Hints(in_play=True))
    _, *rows = log_rows(events, screen.width, screen.paint)
    print("\n".join(rows))


class _Colouring(Lexer):
    def __init__(self, bar: Bar) -> None:
        self._bar = bar

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def line(row: int) -> StyleAndTextTuples:
            # This function is kept until the text changes, and the colours come later.
            now = get_app().current_buffer.document
            cursor = now.cursor_position_col if row == now.cursor_position_row else -1
            return [*self._bar.shown.painted(document.lines[row], cursor)]

        return line


def _rest_of_word() -> str:
    return re.split(r"[^\w-]", get_app().current_buffer.document.text_after_cursor)[0]


@_KEYS.add("tab", filter=Condition(lambda: bool(_rest_of_word())))
def _complete_whole_word(event: KeyPressEvent) -> None:
    """A completion replaces only text before the cursor, so move to the word's end first."""
    event.current_buffer.cursor_position += len(_rest_of_word())
    event.current_buffer.start_completion(insert_common_part=True)


class _Completer(Completer):
    def __init__(self, table: Table, sitting: Sitting) -> None:
        self._table = table
        self._sitting = sitting

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        with suppress(Refusal):
            scope = Scope(self._table.peek(), self._sitting.usual_character)
            for word, about in completions(text, GRAMMAR, scope).items():
                yield Completion(word, -len(text.rpartition(" ")[2]), display_meta=about)


class _ForgivingHistory(FileHistory):
    """A full disk or a read-only table must not end the game."""

    def store_string(self, string: str) -> None:
        if "://" in string or "share" in string.lower().split()[:2]:
            return  # A webhook's URL is a secret, and this file is in the table.
        with suppress(OSError, UnicodeError):
            super().store_string(string)

    def load_history_strings(self) -> Iterator[str]:
        with suppress(OSError):
            yield from super().load_history_strings()
