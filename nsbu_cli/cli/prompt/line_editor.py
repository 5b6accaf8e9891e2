"""The prompt's line editor: completion, history, highlighting and the status bar."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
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

from nsbu_cli.actions.framework.dispatch import dry_run
from nsbu_cli.cli.command_formatting import CommandFormatter
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.cli.prompt.status_bar import STYLES, StatusBar, build_bar_content
from nsbu_cli.cli.prompt.welcome import Welcome
from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.parser.completion import completions
from nsbu_cli.parser.scope import Scope
from nsbu_cli.storage.journal.log_entry import decode_entry, net_changes
from nsbu_cli.storage.journal.log_reading import LogEvent
from nsbu_cli.storage.log_follower import LogFollower
from nsbu_cli.storage.state_files import TURNS_FILE
from nsbu_cli.storage.table_folder import RECORDS_FOLDER, find_table_folder
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.screen import Screen

_UPDATE_POLL_SECONDS = 0.2
_MAX_UPDATES = 30
_PROMPT = "\nnsbu> "
_KEY_BINDINGS = KeyBindings()


def read_prompt_lines(state: CliState) -> Iterator[str]:
    table = Table(find_table_folder(state.folder))

    def width() -> int:
        return session.output.get_size().columns

    def redraw() -> None:
        # From another thread, `invalidate` itself fails if the prompt closes meanwhile.
        if loop := session.app.loop:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(session.app.invalidate)

    bar = StatusBar(lambda text: build_bar_content(text, table, state, width()), redraw)
    session: PromptSession[str] = PromptSession(
        history=_SafeFileHistory(table.folder / RECORDS_FOLDER / "typed.txt"),
        completer=_Completer(table, state),
        complete_while_typing=False,
        key_bindings=_KEY_BINDINGS,
        enable_suspend=True,
        reserve_space_for_menu=9,
        bottom_toolbar=lambda: [*bar.content.rows(width())],
        lexer=_PromptLexer(bar),
        style=Style.from_dict(STYLES),
    )
    session.default_buffer.on_text_changed += lambda buffer: bar.set_text(buffer.text)
    state.exit_stack.callback(bar.close)
    follower = LogFollower(table.folder)
    state.queued_warnings = deque(maxlen=_MAX_UPDATES)

    async def read_line() -> str:
        # Not started by `pre_run`, which prompt_toolkit skips on a dumb terminal.
        updates = asyncio.create_task(_print_table_updates(table, follower, state))
        try:
            return await session.prompt_async([("bold", _PROMPT)])
        finally:
            updates.cancel()

    welcome = Welcome(table, state)
    welcome.greet()
    while True:
        bar.start_line()
        try:
            text = asyncio.run(read_line())
            bar.set_text(None)
            yield from text.splitlines()  # A paste has several.
            with suppress(Refusal):  # The status bar reports an unreadable table.
                welcome.after_line()
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


async def _print_table_updates(table: Table, follower: LogFollower, state: CliState) -> None:
    """Print other processes' and players' changes above the prompt as they are saved."""
    while True:
        offset = follower.offset
        news = [
            LogEvent(entry)
            for entry in follower.read_updates()
            if entry.id not in state.own_entry_ids
        ]
        if news or state.queued_warnings:
            async with in_terminal():
                if is_dumb_terminal():  # There the prompt is neither erased nor drawn again.
                    print()
                if news:
                    _print_events(news[-_MAX_UPDATES:])
                    _print_monster_turn(table, follower.log.lines_from(offset, follower.offset))
                while state.queued_warnings:
                    print_stderr(f"Warning: {state.queued_warnings.popleft()}")
                if is_dumb_terminal():
                    print(_PROMPT + get_app().current_buffer.text, end="", flush=True)
        await asyncio.sleep(_UPDATE_POLL_SECONDS)


def _print_events(events: list[LogEvent]) -> None:
    screen = Screen(CommandFormatter(at_prompt=True))
    _, *rows = log_rows(events, screen.width, screen.apply_style)
    print("\n".join(rows))


def _print_monster_turn(table: Table, log_lines: Iterable[bytes]) -> None:
    """Show the turn order and the turn's start, if these entries passed the turn to a monster."""
    with suppress(Refusal, OSError):  # The status bar reports an unreadable table.
        for file, before, after in net_changes([*filter(None, map(decode_entry, log_lines))]):
            turns = TURNS_FILE.decode(after) if file == TURNS_FILE.name else None
            if turns and turns.is_new_monster_turn(TURNS_FILE.decode(before)):
                shown = dry_run(request("turns"), table.folder).result
                Screen(CommandFormatter(at_prompt=True)).show_result(shown)


class _PromptLexer(Lexer):
    def __init__(self, bar: StatusBar) -> None:
        self._bar = bar

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        def line(row: int) -> StyleAndTextTuples:
            # This function is kept until the text changes, and the colours come later.
            now = get_app().current_buffer.document
            cursor = now.cursor_position_col if row == now.cursor_position_row else -1
            return [*self._bar.content.highlight(document.lines[row], cursor)]

        return line


def _rest_of_word() -> str:
    return re.split(r"[^\w-]", get_app().current_buffer.document.text_after_cursor)[0]


@_KEY_BINDINGS.add("tab", filter=Condition(lambda: bool(_rest_of_word())))
def _complete_whole_word(event: KeyPressEvent) -> None:
    """A completion replaces only text before the cursor, so move to the word's end first."""
    event.current_buffer.cursor_position += len(_rest_of_word())
    event.current_buffer.start_completion(insert_common_part=True)


class _Completer(Completer):
    def __init__(self, table: Table, state: CliState) -> None:
        self._table = table
        self._state = state

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        with suppress(Refusal):
            scope = Scope(self._table.read_unlocked(), self._state.default_character)
            for word, about in completions(text, GRAMMAR, scope).items():
                yield Completion(word, -len(text.rpartition(" ")[2]), display_meta=about)


class _SafeFileHistory(FileHistory):
    """Line history that ignores file errors, and never stores a webhook's URL."""

    def store_string(self, string: str) -> None:
        if "://" in string or "share" in string.lower().split()[:2]:
            return  # A webhook's URL is a secret, and this file is in the table.
        with suppress(OSError, UnicodeError):
            super().store_string(string)

    def load_history_strings(self) -> Iterator[str]:
        with suppress(OSError):
            yield from super().load_history_strings()
