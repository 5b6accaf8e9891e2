"""Who is at the table."""

from typing import Annotated

from typer import Argument

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.answers import answer_change
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.seating import Seating
from nsbu_cli.views.documents import removal_document
from nsbu_cli.words.errors import Misuse

Someone = Annotated[
    list[str] | None,
    Argument(metavar="NAME", help="Or its start.", autocompletion=complete_character),
]


def away(call: Call, name: Someone = None) -> None:
    """Mark a hero whose player has left. Groups and turns pass them by.

    Examples:
        nsbu away jen
    """
    answer_change(call, call.referee(Seating).away(_named(call, name)))


def back(call: Call, name: Someone = None) -> None:
    """Bring back a hero who was away.

    Examples:
        nsbu back jen
    """
    answer_change(call, call.referee(Seating).back(_named(call, name)))


def remove(call: Call, name: Someone = None, who: shared.Chosen = None) -> None:
    """Take someone off the table. The sheet is kept, and import brings it back.

    Examples:
        nsbu remove rook
        nsbu remove --who villains
    """
    removal = call.referee(Seating).remove(_named(call, name), who=who)
    call.answer(removal_document(removal), lambda: showing.sheets.removal_view(removal))


def _named(call: Call, name: list[str] | None) -> str | None:
    if name and call.character is not None:
        raise Misuse("Name the character once.")
    return " ".join(name) if name else call.character
