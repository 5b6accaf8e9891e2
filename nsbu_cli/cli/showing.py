"""Putting a saved roll or a changed sheet in front of the user."""

from collections.abc import Sequence

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_json
from nsbu_cli.cli.process import Offer
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.odds.advice import options
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Seat
from nsbu_cli.views.documents import roll_document, roll_facts, sheet_document
from nsbu_cli.views.terminal.chain import chain_frames, chain_lines, chain_picture
from nsbu_cli.views.terminal.change_lines import changes_view
from nsbu_cli.views.terminal.next_steps import after_roll, by_price, spend_choices
from nsbu_cli.views.terminal.roll_lines import heading, result
from nsbu_cli.views.terminal.style import View

Judged = tuple[Seat, Outcome]


def record(draft: Draft, seat: Seat, outcome: Outcome) -> Judged:
    label = outcome.sheet.ruleset.label(outcome.roll.check)
    draft.put(seat, outcome.sheet, roll_facts(outcome) | {"label": label})
    return seat, outcome


def present_roll(
    call: Call, seat: Seat, outcome: Outcome, friend: Seat | None = None, *, numbered: bool = False
) -> Sequence[int]:
    """Show the roll with the spends open to the roller, or to a friend, and give their prices."""
    spends = options(outcome, friend.sheet if friend else None)
    prices = [spend.tokens for spend in spends] if call.as_json else list(by_price(spends))
    paid_by = ["--from", friend.file] if friend else []
    if outcome.sheet.open_roll:
        words = [["spend-tokens", str(price), *paid_by] for price in prices]
        call.sitting.offer = Offer(seat.path, outcome.sheet.open_roll, words)
    if call.as_json:
        print_json(roll_document(outcome, spends))
        return prices

    screen, hint = call.screen, call.hint_for(seat)
    screen.show(heading(outcome))
    view = [*_unfold_chain(call, outcome), *result(outcome, screen.width)]
    view += after_roll(outcome, hint, screen.width)
    suffix = f" --from {call.handle(friend)}" if friend else ""
    numbered = numbered or call.sitting.in_play
    view += spend_choices(
        outcome, spends, lambda spend: hint(spend + suffix), screen.width, numbered=numbered
    )
    screen.show(view)
    return prices


def present_change(call: Call, seat: Seat, after: Sheet, advice: View | None = None) -> None:
    def view() -> View:
        told = changes_view(after.name, differences(seat.sheet, after), call.screen.width)
        return told + (advice or [])

    call.answer(sheet_document(after), view)


def _unfold_chain(call: Call, outcome: Outcome) -> View:
    screen, chain, words = call.screen, outcome.roll.chain, outcome.sheet.ruleset.words
    if not chain:
        return []
    if not screen.can_draw:
        return [chain_lines(chain, words)]
    screen.animate(list(chain_frames(chain, words, screen.width, len(chain) - outcome.new_dice)))
    return [chain_picture(chain, words, screen.width)]
