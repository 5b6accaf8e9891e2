"""The end of a session: purchases, a last question, and the recap."""

from contextlib import closing

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.prompts import ask, confirm
from nsbu_cli.rules import session
from nsbu_cli.rules.sheets.fields import PURCHASE_KINDS
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.history import events_before, highlights, session_events
from nsbu_cli.table.roster import Roster
from nsbu_cli.views.documents import party_document
from nsbu_cli.views.terminal.log_lines import Recap, recap_document, recap_view
from nsbu_cli.views.terminal.sheet_panel import FINALE
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import own_spellings, pick, valid_name
from nsbu_cli.words.text import counted, listed
from nsbu_cli.words.values import whole_number

Endings = dict[str, tuple[Sheet, Sheet]]  # By file: the sheet after purchases, and at the end.


def end_session(call: Call, everyone: shared.Everyone = False, yes: shared.Yes = False) -> None:
    """End the session, and tell the story of the night.

    In a terminal it offers purchases and asks before any token is lost.

    Examples:
        nsbu end-session --all
    """
    shared.require_one_or_all(call, everyone)
    shoppers = _last_orders(call, everyone) if call.interactive and not yes else {}

    def apply(draft: Draft) -> tuple[Roster, Endings]:
        endings = {}
        for seat in call.one_or_all(draft.roster, everyone):
            before = shoppers.get(seat.file, seat.sheet)
            endings[seat.file] = before, session.end_session(before)
            draft.put(seat, endings[seat.file][1])
        return draft.roster, endings

    roster, endings = call.change(apply)
    recaps = _recaps(call, roster, endings)
    ended = [recap.after for recap in recaps]
    others = [seat.sheet for seat in roster.playable if seat.file not in endings]
    finale = any(s.ruleset.finale for s in ended) and session.finale_is_due([*ended, *others])
    call.answer(
        party_document(ended) | {"recaps": [*map(recap_document, recaps)], "finale_due": finale},
        lambda: [line for recap in recaps for line in recap_view(recap)] + [FINALE] * finale,
    )


def _recaps(call: Call, roster: Roster, endings: Endings) -> list[Recap]:
    sessions = {file: after.sessions_played for file, (_, after) in endings.items()}
    with closing(events_before(call.table.log, roster.state.offset, call.warn)) as events:
        nights = session_events(events, sessions)
    return [Recap(*sheets, highlights(nights[file], file)) for file, sheets in endings.items()]


def _last_orders(call: Call, everyone: bool) -> dict[str, Sheet]:
    """Each sheet with its purchases made. Nothing is saved until the last answer."""
    seats = call.one_or_all(call.read(), everyone)
    sheets = {seat.file: _shop(call, seat.sheet) for seat in seats}
    lost = sum(sheet.tokens for sheet in sheets.values() if sheet.ruleset.tokens_expire)
    names = listed(sheet.name for sheet in sheets.values())
    warning = f" {counted(lost, 'token')} will be lost." if lost else ""
    confirm(call, f"End the session for {names}?{warning}", default="y")
    return sheets


def _shop(call: Call, sheet: Sheet) -> Sheet:
    while sheet.ruleset.has_purchases and sheet.tokens:
        print_aside(f"{sheet.name} has {counted(sheet.tokens, sheet.ruleset.words.token)}.")
        name = ask(call, "Buy what? (Enter for nothing)", lambda name: name and valid_name(name))
        if not name:
            break
        sheet = _buy(call, sheet, name)
    return sheet


def _buy(call: Call, sheet: Sheet, name: str) -> Sheet:
    cost = ask(call, "Its price", lambda price: whole_number(price, Span(0, sheet.tokens)))

    def buy_as(answer: str) -> Sheet:
        chosen = pick(answer, own_spellings(PURCHASE_KINDS), "kind")
        return session.buy(sheet, name, next(k for k in PURCHASE_KINDS if k == chosen), cost)

    return ask(call, f"Its kind: {listed(PURCHASE_KINDS, 'or')}", buy_as, "ability")
