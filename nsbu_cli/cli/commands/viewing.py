"""Looking at characters and games, and picking who is active."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.overviews import table_view
from nsbu_cli.rules.games.known import DEFAULT_GAME, GAMES, find_game
from nsbu_cli.rules.odds.forecast import stand_in
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Seat
from nsbu_cli.views.documents import party_document, sheet_document
from nsbu_cli.views.terminal.reference import reference_document, reference_view
from nsbu_cli.views.terminal.sheet_panel import party_view, sheet_view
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

    def apply(draft: Draft) -> Seat:
        seat = call.take(draft.roster.find(" ".join(name)))
        draft.activate(seat)
        return seat

    seat = call.change(apply)
    call.now_active(seat)
    sheet = seat.sheet
    call.answer(sheet_document(sheet), lambda: party_view([sheet], sheet, call.screen.width))


def show(call: Call) -> None:
    """Show one character's sheet.

    Examples:
        nsbu show -c jen
    """
    sheet = call.who(call.read()).sheet
    call.answer(sheet_document(sheet), lambda: sheet_view(sheet, call.screen.width))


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
    roster = call.read()
    if watch:
        from nsbu_cli.cli.watch import watch_table  # Spares show and use the live display.

        watch_table(call)
        return
    document = party_document(seat.sheet for seat in call.everyone(roster))
    document |= {"table": str(roster.folder), "active": roster.active and roster.active.name}
    call.answer(document, lambda: table_view(call, roster))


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
    if name is not None:
        sheet = stand_in(find_game(name))
    else:
        roster = call.read()
        sheet = call.who(roster).sheet if call.has_someone(roster) else stand_in(DEFAULT_GAME)
    call.answer(reference_document(sheet), lambda: reference_view(sheet, call.screen.width))
