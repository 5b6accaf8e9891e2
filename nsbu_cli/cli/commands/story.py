"""What happens to a character between rolls."""

from collections.abc import Callable
from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask, change_with_care
from nsbu_cli.cli.showing import present_change
from nsbu_cli.rules import session
from nsbu_cli.rules.checks import harm, tokens
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.rules.sheets.fields import PurchaseKind
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Seat
from nsbu_cli.views.documents import party_document
from nsbu_cli.views.terminal.change_lines import changes_view
from nsbu_cli.views.terminal.next_steps import after_injury
from nsbu_cli.views.terminal.style import View, next_step, shell_word
from nsbu_cli.words.text import plain_text

Wound = Annotated[
    str | None, Option("--consequence", metavar="TEXT", help="The wound, in the player's words.")
]


def award(
    call: Call,
    number: Annotated[int, Argument(metavar="N", help="How many.")],
    everyone: shared.Everyone = False,
) -> None:
    """Hand out tokens. The last roll stays open.

    Examples:
        nsbu award 2 -c vic
    """
    if everyone:
        _change_each(call, lambda sheet: tokens.award(sheet, number), everyone)
    else:
        present_change(call, *call.change_sheet(lambda sheet: tokens.award(sheet, number)))


def injure(call: Call, consequence: Wound = None, yes: shared.Yes = False) -> None:
    """Add one level of injury (Flux, classic).

    Examples:
        nsbu injure --consequence "cracked ribs" -c rook
    """
    apply = call.revising(lambda sheet: harm.injure(sheet, consequence))
    seat, hurt = change_with_care(call, apply, sure=yes)
    hint, named = call.hint_for(seat), consequence is not None
    present_change(call, seat, hurt, after_injury(hurt, hint, call.screen.width, named=named))


def heal(call: Call) -> None:
    """Take away one level of injury (Flux, classic).

    Examples:
        nsbu heal -c rook
    """
    seat, healed = call.change_sheet(harm.heal)
    advice: View = []
    if passing := [wound.text for wound in healed.consequences if not wound.permanent]:
        removal = call.command_line(f"consequence --remove {shell_word(passing[-1])}", seat)
        advice = next_step("If the wound is gone too", removal, call.screen.width)
    present_change(call, seat, healed, advice)


def stabilize(call: Call, consequence: Wound = None) -> None:
    """Bring a character back from a fatal injury (Flux, classic).

    Examples:
        nsbu stabilize --consequence "a glass eye" -c rook
    """
    if consequence is None and call.interactive:
        sheet = call.who(call.read()).sheet
        if sheet.is_dying and sheet.ruleset.stabilizing_scars:
            consequence = ask(call, "The permanent consequence", plain_text)
    seat, stable = call.change_sheet(lambda sheet: harm.stabilize(sheet, consequence))
    ending = call.command_line("end-scene", seat)
    present_change(call, seat, stable, next_step("When the scene ends", ending, call.screen.width))


def consequence(
    call: Call,
    text: Annotated[list[str], Argument(metavar="TEXT", help="The wound, in the player's words.")],
    permanent: Annotated[bool, Option("--permanent", help="It will never heal.")] = False,
    remove: Annotated[bool, Option("--remove", help="Remove the wound that starts so.")] = False,
) -> None:
    """Name a wound, without adding a level of injury (Flux, classic).

    Examples:
        nsbu consequence sprained wrist -c rook
        nsbu consequence sprained --remove -c rook
    """

    def revise(sheet: Sheet) -> Sheet:
        if remove:
            return harm.remove_consequence(sheet, " ".join(text))
        return harm.add_consequence(sheet, " ".join(text), permanent=permanent)

    present_change(call, *call.change_sheet(revise))


def buy(
    call: Call,
    name: Annotated[list[str], Argument(metavar="NAME", help="What is bought.")],
    cost: Annotated[int, Option("--cost", metavar="N", help="The GM's price, in tokens.")],
    kind: Annotated[
        PurchaseKind, Option("--kind", case_sensitive=False, help="A skill becomes a new d4.")
    ] = "ability",
) -> None:
    """Buy an ability, a tool or a skill with tokens (Flux, classic).

    Examples:
        nsbu buy grappling hook --cost 2 --kind tool -c rook
    """
    bought = call.change_sheet(lambda sheet: session.buy(sheet, " ".join(name), kind, cost))
    present_change(call, *bought)


def end_scene(call: Call, everyone: shared.Everyone = False) -> None:
    """End the scene: stress clears, and the stabilized are back.

    Examples:
        nsbu end-scene --all
    """
    _change_each(call, session.end_scene, everyone)


def _change_each(call: Call, revise: Callable[[Sheet], Sheet], everyone: bool) -> None:
    shared.require_one_or_all(call, everyone)

    def apply(draft: Draft) -> list[tuple[Seat, Sheet]]:
        revised = [(seat, revise(seat.sheet)) for seat in call.one_or_all(draft.roster, everyone)]
        for seat, sheet in revised:
            draft.put(seat, sheet)
        return revised

    revised = call.change(apply)
    call.answer(
        party_document(sheet for _, sheet in revised),
        lambda: [
            line
            for seat, sheet in revised
            for line in changes_view(sheet.name, differences(seat.sheet, sheet), call.screen.width)
        ],
    )
