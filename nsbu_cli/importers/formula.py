"""A small, safe part of Foundry's formulas. They are parsed and walked, and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

_LONGEST = 200
_LARGEST = 1e6
_UNKNOWN = "unknown"
_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "abs": abs,
    "min": min,
    "max": max,
}


class Worth(NamedTuple):
    value: float  # The sum of the terms that could be worked out.
    complete: bool


def evaluate(formula: object, references: Mapping[str, int]) -> Worth:
    text = str(formula).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    if not text:
        return Worth(0, True)
    if len(text) > _LONGEST:
        return Worth(0, False)
    text = re.sub(r"\[[^\]]*\]", "", text)  # Flavour text, as in 1[cloak].
    text = re.sub(r"@([\w-]+(?:\.[\w-]+)*)", lambda found: _reference(found[1], references), text)
    text = re.sub(r"\b\d*d\d+\w*", _UNKNOWN, text, flags=re.IGNORECASE)
    if not re.fullmatch(r"[a-z\d\s+*/().,-]+", text, flags=re.ASCII) or re.search(r"\d[a-z]", text):
        return Worth(0, False)
    try:
        terms = list(_terms(ast.parse(text.strip(), mode="eval").body))
    except SyntaxError:
        return Worth(0, False)
    return Worth(sum(term for term in terms if term is not None), None not in terms)


def _reference(name: str, references: Mapping[str, int]) -> str:
    head, minus, rest = name.partition("-")
    if name not in references and head in references:  # As in @prof-1.
        return f"({references[head]}){minus}{rest}"
    return f"({references[name]})" if name in references else _UNKNOWN


def _terms(node: ast.expr, sign: int = 1) -> Iterator[float | None]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from _terms(node.left, sign)
        yield from _terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
        return
    try:
        value = _value(node)
        yield sign * value if abs(value) < _LARGEST else None
    except (LookupError, TypeError, ArithmeticError):
        yield None


def _value(node: Any) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_value(operand))
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_value(left), _value(right))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _FUNCTIONS[name](*map(_value, arguments))
    raise LookupError(node)
