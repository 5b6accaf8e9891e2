"""Bringing in a character from a file."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.characters import Characters
from nsbu_cli.views.documents import sheet_document


def import_character(
    call: Call,
    file: Annotated[str, Argument(metavar="FILE", help="A PDF sheet, or a JSON export.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Use this name, not the file's.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Refresh the bonuses; keep dice, tokens and history.")
    ] = False,
) -> None:
    """Import a 5e character from a PDF, D&D Beyond, Foundry VTT or Roll20.

    It also takes an nsbu sheet.

    Examples:
        nsbu import mara.json
        nsbu import mara.json --update
    """
    imported = call.referee(Characters).import_character(
        file, name=name, update=update, character=call.character
    )
    call.now_active()
    for doubt in imported.advice if call.as_json else ():  # The JSON has no place for them.
        call.warn(doubt, *doubt.steps)
    call.answer(
        sheet_document(imported.sheet),
        lambda: showing.sheets.import_view(call, imported, updated=update),
    )
