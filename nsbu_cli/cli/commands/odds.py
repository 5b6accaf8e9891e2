"""Exact chances."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.completion import complete_check
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.referee.forecasting import Forecasting
from nsbu_cli.views.reference_documents import odds_document


def odds(
    call: Call,
    check: Annotated[
        list[str] | None,
        Argument(metavar="[CHECK]", help="A check on the sheet.", autocompletion=complete_check),
    ] = None,
    dc: Annotated[
        str | None, Option("--dc", metavar="N|5..30", help="A DC, or a range of them.")
    ] = None,
    difficulty: shared.Difficulty = None,
    bonus: shared.Bonuses = None,
    adv: shared.Advantage = False,
    dis: shared.Disadvantage = False,
    take_half: shared.TakeHalf = False,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    effects: shared.With = None,
    using: shared.Using = None,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
    die: Annotated[
        str | None, Option("--die", metavar="d8|all", help="This die, not the sheet's.")
    ] = None,
    tokens: Annotated[
        int | None, Option("--tokens", metavar="N", help="This many tokens, not the sheet's.")
    ] = None,
    rules: shared.Game = None,
) -> None:
    """Show the exact chances of a check, without tokens and with their best use.

    With no DC, draw a chart. With no CHECK, no sheet is read. Every effect counts but rerolls.

    Examples:
        nsbu odds dex
        nsbu odds --die all --dc 5..30 --tokens 4
    """
    found = call.referee(Forecasting).odds(
        check,
        character=call.character,
        who=group(call, everyone, chosen),
        dcs=dc,
        die=die,
        tokens=tokens,
        rules=rules,
        difficulty=difficulty,
        bonus=bonus,
        advantage=adv,
        disadvantage=dis,
        take_half=take_half,
        harmless=harmless,
        note=note,
        effects=effects,
        using=using,
    )
    call.answer(
        odds_document(found, with_names=everyone or chosen is not None),
        lambda: showing.sheets.chances_view(call, found, personal=bool(check)),
    )
