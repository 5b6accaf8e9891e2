"""The past: the log, undo, and the end of a session."""

import io
from collections.abc import Sequence

from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_pieces
from nsbu_cli.referee.asides import Noted
from nsbu_cli.referee.past import History, Reversal
from nsbu_cli.referee.sessions import SessionEnd
from nsbu_cli.views.terminal.change_lines import ending_view, reversal_view
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.next_steps import advice_view
from nsbu_cli.views.terminal.sheet_panel import FINALE
from nsbu_cli.views.terminal.style import COMMAND, QUIET, View, next_step, unbroken
from nsbu_cli.words.errors import way
from nsbu_cli.words.text import counted


def print_log(call: Call, history: History, *, cut_at: int | None) -> None:
    screen = call.screen
    if next(history.events(), None) is None:
        screen.show([Text("Nothing has happened yet.")])
    print_pieces(f"{row}\n" for row in log_rows(history.events(), screen.width, screen.paint))
    if cut_at and sum(1 for _ in history.events()) == cut_at:
        more = way("log", call.character, last=200)
        screen.show(next_step("Further back", call.hint(more), screen.width))


def note_view(noted: Noted) -> View:
    return [
        Text.assemble(
            ("Noted in secret, for your log alone: " if noted.secret else "Noted: ", QUIET),
            (noted.text, "italic"),
        )
    ]


def undone_view(call: Call, reversal: Reversal) -> View:
    return reversal_view(reversal.entry, call.screen.width)


def session_view(call: Call, ended: SessionEnd) -> View:
    view = [line for ending in ended.endings for line in ending_view(ending)]
    view += advice_view(ended.advice, call.hint, call.screen.width)
    return view + [FINALE] * ended.finale_due


def links_view(call: Call, links: Sequence[str], with_code: bool) -> View:
    view: View = []
    if with_code and call.screen.console.encoding.startswith("utf"):
        import segno

        code = io.StringIO()
        segno.make(links[0], micro=False).terminal(code, compact=True, border=2)
        view += [unbroken(row, "bright_white on black") for row in code.getvalue().splitlines()]
    view += [unbroken(f"Players: {links[0]}", COMMAND), unbroken(f"Stage:   {links[1]}", COMMAND)]
    reach = "" if with_code else "Only this computer can open these; --lan lets phones in. "
    return [
        *view,
        Text(reach + ("It runs until you quit." if call.sitting.in_play else "Ctrl-C stops.")),
    ]


def sharing_view(service: str | None, waiting: int, is_gone: bool) -> View:
    if service is None or is_gone:
        cause = "Its webhook is gone, so this" if is_gone else "This"
        return [
            Text(f"{cause} table is not shared. To post its rolls, give share a webhook's URL.")
        ]
    behind = f" {counted(waiting, 'message')} still to go." * bool(waiting)
    return [Text(f"Rolls and notes are posted to {service}.{behind}")]
