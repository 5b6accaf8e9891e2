"""Completion of checks and characters. Slugs only, since shells do not quote spaces."""

from collections.abc import Callable, Iterable
from contextlib import suppress

import typer

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.process import Sitting
from nsbu_cli.rules.games.known import DEFAULT_GAME
from nsbu_cli.rules.sheets.sheet import Sheet, stand_in
from nsbu_cli.table.folder import sheet_path
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import easy_word, slug


def complete_check(ctx: typer.Context, incomplete: str) -> list[str]:
    return _as_begun(incomplete, _checks(ctx))


def complete_effect(ctx: typer.Context, incomplete: str) -> list[str]:
    return _from_sheet(ctx, incomplete, lambda sheet: (effect.name for effect in sheet.effects))


def complete_listed(ctx: typer.Context, incomplete: str) -> list[str]:
    from nsbu_cli.rules.gaining import catalogue_of  # Every command loads this module.

    return _from_sheet(ctx, incomplete, lambda sheet: catalogue_of(sheet).listings)


def _from_sheet(
    ctx: typer.Context, incomplete: str, names_on: Callable[[Sheet], Iterable[str]]
) -> list[str]:
    call = _call(ctx)
    with suppress(Refusal):
        sheet = seat_meant(Table(call.folder).peek(), call.character, call.sitting).sheet
        return _as_begun(incomplete, dict.fromkeys(map(easy_word, names_on(sheet))))
    return []


def _as_begun(incomplete: str, words: Iterable[str]) -> list[str]:
    """Typer keeps only what starts exactly as typed, and nsbu reads names in any case."""
    begun = incomplete.lower()
    return [incomplete + word[len(begun) :] for word in words if word.startswith(begun)]


def _checks(ctx: typer.Context) -> list[str]:
    call = _call(ctx)
    with suppress(Refusal):
        roster = Table(call.folder).peek()
        with suppress(Refusal):
            return list(seat_meant(roster, call.character, call.sitting).sheet.die_of)
        return all_checks(roster)
    return []


def complete_character(ctx: typer.Context, incomplete: str) -> list[str]:
    with suppress(Refusal):
        return _as_begun(incomplete, character_words(Table(_call(ctx).folder).peek()))
    return []


def seat_meant(roster: Roster, named: str | None, sitting: Sitting) -> Seat:
    typed = named or sitting.usual_character
    file = sheet_path(typed)
    return roster.find(file.name if file else typed) if typed else roster.default()


def all_checks(roster: Roster) -> list[str]:
    sheets = [seat.sheet for seat in roster.playable] or [stand_in(DEFAULT_GAME)]
    return list({check: None for sheet in sheets for check in sheet.die_of})


def character_words(roster: Roster) -> list[str]:
    return [
        word if (word := slug(seat.name)).replace("-", "").isalnum() else roster.handle(seat)
        for seat in roster.characters
    ]


def _call(ctx: typer.Context) -> Call:
    sitting = ctx.obj if isinstance(ctx.obj, Sitting) else Sitting()
    return Call(sitting, [None, *(ctx.params.get("character") or ())][-1], ctx.params.get("folder"))
