"""The turn order."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.real_dice import RealDice
from nsbu_cli.referee.results import TurnOrder
from nsbu_cli.referee.turn_taking import TurnTaking
from nsbu_cli.views.documents import turns_document
from nsbu_cli.words.errors import Misuse

_STEPS = ("start", "add", "end")


def turns(
    call: Call,
    words: Annotated[
        list[str] | None,
        Argument(metavar="[start [CHECK] | add NAME | end]", autocompletion=lambda: [*_STEPS]),
    ] = None,
    who: shared.Chosen = None,
    order: Annotated[
        str | None, Option("--order", metavar="a,b,c", help="Start in this order, without rolling.")
    ] = None,
    faces: shared.Faces = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
) -> None:
    """Start, show or end the turn order, or add a latecomer to it.

    Examples:
        nsbu turns start
        nsbu turns start --order vic,rook,jen
        nsbu turns
    """
    step, *rest = words or ["start" if order or who else ""]
    step, real = step.lower(), RealDice(call, manual, faces=faces)
    if real.of() is not None and step != "add":
        raise Misuse("Real dice are for a latecomer. To start from real rolls, use --order.")
    if step == "start":
        result = call.referee(TurnTaking).start_turns(rest, who=who, order=order, seed=seed)
    elif step == "add" and bool(rest) != bool(who) and not order:
        add = partial(call.referee(TurnTaking).add_turn, who or " ".join(rest), seed=seed)
        result = real.until_thrown(lambda: add(faces=real.of()))
    elif step in ("end", "") and not (rest or who or order):
        result = call.referee(TurnTaking).end_turns() if step else call.referee(TurnTaking).turns()
    else:
        raise Misuse("Write turns, turns start, turns add NAME or turns end.")
    _answer(call, result, moves_on=bool(step))


def next_turn(call: Call) -> None:
    """Give the turn to the next who can act, who becomes the active character.

    Examples:
        nsbu next
    """
    _answer(call, call.referee(TurnTaking).next_turn(), moves_on=True)


def _answer(call: Call, order: TurnOrder, *, moves_on: bool) -> None:
    if moves_on:
        call.now_active()
    call.answer(turns_document(order), lambda: showing.rolls.order_view(call, order))
