"""A character or the whole table at a glance, with where it is kept and what to do next."""

from nsbu_cli.cli.context import Call
from nsbu_cli.rules.session import finale_is_due
from nsbu_cli.table.roster import Roster, Seat
from nsbu_cli.views.terminal.sheet_panel import FINALE, party_view, sheet_view
from nsbu_cli.views.terminal.style import QUIET, View, next_step, unbroken


def arrival_view(call: Call, seat: Seat) -> View:
    """A new character's sheet, where it is kept, and the first command to try."""
    sheet, width = seat.sheet, call.screen.width
    check = "dex" if "dex" in sheet.die_of else next(iter(sheet.die_of))
    words = f"roll {check}" if sheet.ruleset.difficulties else f"roll {check} --dc 15"
    return [
        *sheet_view(sheet, width),
        unbroken(f"Saved as {seat.path}", QUIET),
        *next_step("Try", call.command_line(words, seat), width),
    ]


def table_view(call: Call, roster: Roster) -> View:
    seats, width = roster.playable, call.screen.width
    sheets = [seat.sheet for seat in seats]
    active = roster.active.sheet if roster.active and roster.active in seats else None
    view = party_view(sheets, active, width) or next_step(
        "Nobody is here yet", call.command_line("new-character"), width
    )
    view += [FINALE] if finale_is_due(sheets) else []
    return [*view, unbroken(f"Table: {roster.folder}", QUIET)]
