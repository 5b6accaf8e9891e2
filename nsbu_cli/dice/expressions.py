"""Ordinary dice, such as 2d6+3, rolled by Avrae's d20 library."""

import sys
from importlib import import_module
from typing import Any, NamedTuple

from nsbu_cli.dice.faces import FaceSource
from nsbu_cli.dice.notation import in_d20_notation, split_label
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import plain_text, quoted
from nsbu_cli.words.values import with_plain_minus

# d20's parser imports these by names that Python 3.15 removed.
sys.modules.setdefault("sre_parse", import_module("re._parser"))
sys.modules.setdefault("sre_constants", import_module("re._constants"))

import d20  # noqa: E402


class Thrown(NamedTuple):
    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None


def throw_expression(typed: str, faces: FaceSource) -> Thrown:
    text = with_plain_minus(plain_text(typed, "the expression", limits.EXPRESSION_LENGTH))
    roller = d20.Roller(d20.RollContext(limits.EXPRESSION_DICE))
    expression, label = text.lower(), None
    try:
        try:
            result = roller.roll(in_d20_notation(expression))
        except d20.RollSyntaxError:
            expression, label = split_label(text)
            result = roller.roll(in_d20_notation(expression))
        return Thrown(expression, _Working().stringify(result.expr.roll), result.total, label)
    except d20.TooManyRolls:
        raise Refusal(
            f"That takes more than {limits.EXPRESSION_DICE:,} dice, or would never end."
        ) from None
    except (d20.RollSyntaxError, RecursionError):
        message = f"{quoted(typed)} is not dice that nsbu knows."
        raise Refusal(message, Code.BAD_DICE, request("dice", expression="2d6+3")) from None
    except (d20.RollError, OverflowError) as error:
        raise Refusal(str(error)) from None


class _Working(d20.SimpleStringifier):  # type: ignore[misc]
    def _stringify(self, node: Any) -> str:
        text = str(super()._stringify(node))
        return text if node.kept or text.startswith("[") else f"[{text}]"


def _keep(operator: Any, dice: Any) -> None:
    kept = operator.select(dice)
    for die in dice.keptset:
        if die not in kept:
            die.drop()


# The library's own version sorts all the dice again for each one, which takes seconds.
d20.SetOperator.keep = _keep
