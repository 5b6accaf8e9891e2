"""Ordinary dice."""

from typing import Annotated

from typer import Argument

from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call


def dice(
    call: Call,
    expression: Annotated[list[str], Argument(metavar="EXPR", help="Dice and arithmetic.")],
) -> None:
    """Roll ordinary dice, which never blow up and change no sheet.

    Examples:
        nsbu dice 2d6+3
        nsbu dice 4d6kh3
    """
    # Slow to import, and help and completion load this module too.
    from nsbu_cli.dice.expressions import throw_expression

    thrown = throw_expression(" ".join(expression))
    document = {key: value for key, value in thrown._asdict().items() if value is not None}
    call.answer(document, lambda: showing.rolls.dice_view(*thrown[1:]))
