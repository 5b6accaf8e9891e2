"""The prompt of the interactive table: completion, history and the status bar."""

from collections.abc import Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from nsbu_cli.cli.play.next_words import suggestions
from nsbu_cli.cli.play.shorthand import usual_seat
from nsbu_cli.cli.process import Sitting
from nsbu_cli.table.folder import RECORDS, find_folder
from nsbu_cli.table.table import Table
from nsbu_cli.views.terminal.sheet_panel import status_line
from nsbu_cli.words.errors import Refusal

_WELCOME = "Type a check (dex 15), help or quit."


def typed_lines(sitting: Sitting) -> Iterator[str]:
    table = Table(find_folder(sitting.folder))
    session: PromptSession[str] = PromptSession(
        history=_ForgivingHistory(table.folder / RECORDS / "typed.txt"),
        completer=_Completer(table, sitting),
        complete_while_typing=False,
        reserve_space_for_menu=4,
        bottom_toolbar=lambda: _status(table, sitting, session.output.get_size().columns),
        refresh_interval=0.5,
    )
    print(_WELCOME)
    while True:
        try:
            yield from session.prompt([("bold", "\nnsbu> ")]).splitlines()  # A paste has several.
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


class _Completer(Completer):
    def __init__(self, table: Table, sitting: Sitting) -> None:
        self._table = table
        self._sitting = sitting

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        *words, unfinished = document.text_before_cursor.split(" ")
        with suppress(Refusal):
            for word in suggestions([*filter(None, words)], self._table.peek(), self._sitting):
                if word.startswith(unfinished.lower()) and (unfinished or word[0] != "-"):
                    yield Completion(word, -len(unfinished))


class _ForgivingHistory(FileHistory):
    """A full disk or a read-only table must not end the game."""

    def store_string(self, string: str) -> None:
        with suppress(OSError, UnicodeError):
            super().store_string(string)

    def load_history_strings(self) -> Iterator[str]:
        with suppress(OSError):
            yield from super().load_history_strings()


def _status(table: Table, sitting: Sitting, width: int) -> str:
    try:
        seat = usual_seat(table.peek(), sitting)
        return status_line(seat.sheet, width) if seat else "No active character: type a name."
    except Refusal as refusal:
        return str(refusal)
