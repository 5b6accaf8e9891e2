"""Ordinary dice."""

from typing import Annotated

from typer import Argument

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.asides import Asides


def dice(
    call: Call,
    expression: Annotated[list[str], Argument(metavar="EXPR", help="Dice and arithmetic.")],
    secret: shared.Secret = False,
) -> None:
    """Roll ordinary dice, which never blow up. With -c they are logged.

    Examples:
        nsbu dice 2d6+3
        nsbu dice 4d6k3
    """
    if len(expression) > 1 and expression[-1].lower() == "secret":
        expression, secret = expression[:-1], True
    thrown = call.referee(Asides).dice(
        " ".join(expression), character=call.character, secret=secret
    )
    call.answer(thrown.as_json(), lambda: showing.rolls.dice_view(thrown))
