"""Bringing in a character from a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from rich.text import Text
from typer import Argument, Option

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.overviews import arrival_view
from nsbu_cli.cli.showing import present_change
from nsbu_cli.rules.games.scores import without_repeats
from nsbu_cli.rules.sheets.editing import with_fresh_bonuses
from nsbu_cli.rules.sheets.sheet import DEFAULT_NAME, Sheet, make_sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import user_path
from nsbu_cli.table.roster import Seat
from nsbu_cli.views.documents import sheet_document
from nsbu_cli.views.terminal.style import FIRE, View, next_step, shell_word
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.text import UNPRINTABLE, listed

if TYPE_CHECKING:
    from nsbu_cli.importers.common import Doubt


def import_character(
    call: Call,
    file: Annotated[str, Argument(metavar="FILE", help="The character's JSON.")],
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="Use this name, not the file's.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Refresh the bonuses; keep dice, tokens and history.")
    ] = False,
) -> None:
    """Import a 5e character from D&D Beyond or Foundry VTT, or an nsbu sheet.

    Examples:
        nsbu import mara.json
        nsbu import mara.json --update
    """
    # Help and completion load this module too, and must not pay for the importers.
    from nsbu_cli.importers.common import Doubt
    from nsbu_cli.importers.detect import read_character

    if call.named is not None and not update:
        raise Misuse("-c picks the character to --update. To name a new one, use --name.")
    found = read_character(user_path(file))
    if isinstance(found, Sheet):
        sheet, doubts = found.changed(open_roll=None), []
    else:
        own_name = UNPRINTABLE.sub(" ", found.name).strip()[: limits.NAME_LENGTH]
        if not (name or own_name or update):
            call.warn(f"The file has no name, so this is {DEFAULT_NAME} until edit --name.")
        sheet = make_sheet({"name": name or own_name or DEFAULT_NAME, "bonuses": found.bonuses})
        sheet = sheet.changed(bonuses=without_repeats(sheet.bonuses, sheet.die_of))
        doubts = found.doubts
    sheet = sheet if name is None else sheet.changed(name=name)

    if not update:
        seat = call.change(lambda draft: _add(draft, sheet, file))
        call.now_active(seat)
        notes = _doubts_view(call, seat, sheet, doubts)
        call.answer(sheet_document(sheet), lambda: [*arrival_view(call, seat), *notes])
        return
    seat, fresh = call.change(lambda draft: _update(call, draft, sheet))
    call.now_active(seat)
    if stale := [
        check
        for check, die in fresh.checks.items()
        if check in fresh.bonuses and fresh.all_bonuses[die] != seat.sheet.all_bonuses[die]
    ]:
        reason = f"Kept the bonus of {listed(stale)}, though its ability changed."
        doubts = [*doubts, Doubt(reason, tuple(stale))]
    present_change(call, seat, fresh, _doubts_view(call, seat, fresh, doubts))


def _add(draft: Draft, sheet: Sheet, file: str) -> Seat:
    if other := draft.roster.named(sheet.name):
        raise Refusal(
            f"{other.name} is already at this table. Add --name for a second character, "
            "or --update to refresh the bonuses.",
            fix=f"import {shell_word(file)} --update",
            about=other.name,
        )
    return draft.add(sheet)


def _update(call: Call, draft: Draft, source: Sheet) -> tuple[Seat, Sheet]:
    seat = call.named_seat(draft.roster) or draft.roster.named(source.name)
    if seat is None:
        raise Refusal(
            f"There is no {source.name} to update. Say who with -c, or leave out --update."
        )
    fresh = with_fresh_bonuses(call.take(seat).sheet, source)
    draft.put(seat, fresh)
    draft.activate(seat)
    return seat, fresh


def _doubts_view(call: Call, seat: Seat, sheet: Sheet, doubts: Sequence["Doubt"]) -> View:
    """What to check by hand. JSON has no place for it, so there it goes to standard error."""
    view: View = [Text("Check these by hand:", FIRE)] if doubts else []
    for reason, checks in doubts:
        settings = [f"--bonus {shell_word(c)}={sheet.all_bonuses[c]}" for c in checks]
        command = call.command_line(f"edit {' '.join(settings)}", seat)
        view.append(Text(f"▶ {reason}"))
        if checks:
            view += next_step("  Put the right numbers into", command, call.screen.width)
        if call.as_json:
            call.warn(f"{reason} Put the right numbers into: {command}" if checks else reason)
    return view
