"""Looking at characters and games, and picking who is active."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import showing
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.characters import Characters
from nsbu_cli.referee.forecasting import Forecasting
from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.views.documents import party_document, sheet_document
from nsbu_cli.views.reference_documents import reference_document
from nsbu_cli.words.errors import Misuse


def use(
    call: Call,
    name: Annotated[
        list[str], Argument(metavar="NAME", help="Or its start.", autocompletion=complete_character)
    ],
) -> None:
    """Pick the active character.

    Examples:
        nsbu use jen
    """
    active = call.referee(Characters).use(" ".join(name))
    call.now_active()
    call.answer(sheet_document(active.sheet), lambda: showing.sheets.active_view(call, active))


def show(call: Call) -> None:
    """Show one character's sheet.

    Examples:
        nsbu show -c jen
    """
    shown = call.referee(Characters).show(call.character)
    call.answer(sheet_document(shown.sheet), lambda: showing.sheets.character_view(call, shown))


def party(
    call: Call,
    watch: Annotated[bool, Option("--watch", help="Keep it live, until Ctrl-C.")] = False,
) -> None:
    """Show everyone at the table.

    Examples:
        nsbu party
        nsbu party --watch
    """
    if watch and (call.as_json or (call.sitting.in_play and not call.interactive)):
        raise Misuse("--watch never ends, so it goes with neither --json nor a piped play.")
    seated = call.referee(Characters).party(character=call.character)
    if watch:
        from nsbu_cli.cli.watch import watch_table  # Spares show and use the live display.

        watch_table(call)
        return
    call.answer(party_document(seated), lambda: showing.sheets.table_view(call, seated))


def rules(
    call: Call,
    name: Annotated[
        str | None,
        Argument(
            metavar="[NAME]",
            help="5e, flux or classic; else the character's game.",
            autocompletion=lambda: [*GAMES],
        ),
    ] = None,
) -> None:
    """Show a game's rules on one screen.

    Examples:
        nsbu rules flux
    """
    game = call.referee(Forecasting).rules(name, character=call.character)
    call.answer(reference_document(game.sheet), lambda: showing.sheets.rules_view(call, game))
