"""Evaluating a safe subset of Foundry's formulas by walking a syntax tree, without `eval`."""

import ast
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted

_MAX_FORMULA_LENGTH = 200
_MAX_VALUE = 1e6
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

_DICE = re.compile(
    r"([0-9]{0,4}|[a-z]*\(.*\))d([0-9]{1,4})((?:min|rr?|xo?)[<=>]{0,2}[0-9]*)?", re.IGNORECASE
)
_LABELLED = re.compile(r"(.*)\[([^\[\]]*)\]", re.DOTALL)
_REFERENCE = re.compile(r"@([\w-]+(?:\.[\w-]+)*)")


class DamageTerm(NamedTuple):
    """One term of a damage formula: dice or a number."""

    dice: str
    number: float = 0
    label: str = ""  # As in 1d8[radiant].
    dice_modifier: str = ""  # As in 2d6min3.


class FormulaResult(NamedTuple):
    value: float  # The sum of the terms that could be worked out.
    complete: bool


def formula_error(formula: object) -> Refusal:
    return Refusal(f"nsbu cannot work out {quoted(formula)}")


def evaluate(formula: object, references: Mapping[str, int]) -> FormulaResult:
    text = str(formula).strip()
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    if not text:
        return FormulaResult(0, True)
    if len(text) > _MAX_FORMULA_LENGTH:
        return FormulaResult(0, False)
    text = re.sub(r"\[[^\]]*\]", "", text)  # Flavour text, as in 1[cloak].
    text = _REFERENCE.sub(lambda found: _substitute_reference(found[1], references), text)
    text = re.sub(r"\b\d*d\d+\w*", _UNKNOWN, text, flags=re.IGNORECASE)
    if not re.fullmatch(r"[a-z\d\s+*/().,-]+", text, flags=re.ASCII) or re.search(r"\d[a-z]", text):
        return FormulaResult(0, False)
    try:
        terms = list(_evaluate_terms(ast.parse(text.strip(), mode="eval").body))
    except SyntaxError:
        return FormulaResult(0, False)
    return FormulaResult(sum(term for term in terms if term is not None), None not in terms)


def evaluate_strictly(formula: object, references: Mapping[str, int]) -> int:
    value, complete = evaluate(formula, references)
    if not complete:
        raise formula_error(formula)
    return math.floor(value)


def split_summands(formula: str) -> list[str]:
    """Split a formula into signed terms, without splitting brackets or hyphenated @names."""
    found, depth = [""], 0
    for token in re.findall(r"@[\w.]+(?:-[a-z][\w.]*)*|\S", formula):
        depth += (token in "([") - (token in ")]")
        if token in "+-" and not depth and not found[-1].endswith(("*", "/", "-")):
            found.append(token.strip("+"))
        else:
            found[-1] += token
    return [summand for summand in found if summand]


def parse_damage_terms(
    formula: str, references: Mapping[str, int], dice: Mapping[str, str]
) -> list[DamageTerm]:
    """Parse a damage formula into terms. `dice` maps @names to dice, such as a monk's."""
    if len(formula) > _MAX_FORMULA_LENGTH:
        raise formula_error(formula)
    try:
        expanded = _REFERENCE.sub(lambda found: dice.get(found[1], found[0]), formula)
        return list(_parse_damage_terms(expanded, references, ""))
    except Refusal:
        raise formula_error(formula) from None


def _parse_damage_terms(
    formula: str, references: Mapping[str, int], label: str
) -> Iterator[DamageTerm]:
    for summand in split_summands(formula):
        labelled = _LABELLED.fullmatch(summand)
        text, own = (labelled[1], labelled[2].lower()) if labelled else (summand, label)
        if found := _DICE.fullmatch(text):
            count = evaluate_strictly(found[1] or 1, references)
            if count:
                yield DamageTerm(f"{count}d{found[2]}", label=own, dice_modifier=found[3] or "")
        elif (result := evaluate(text, references)).complete:
            yield DamageTerm("", result.value, own)
        elif text.startswith("(") and text.endswith(")"):
            yield from _parse_damage_terms(text[1:-1], references, own)
        else:
            raise formula_error(text)


def _substitute_reference(name: str, references: Mapping[str, int]) -> str:
    head, minus, rest = name.partition("-")
    if name not in references and head in references:  # As in @prof-1.
        return f"({references[head]}){minus}{rest}"
    return f"({references[name]})" if name in references else _UNKNOWN


def _evaluate_terms(node: ast.expr, sign: int = 1) -> Iterator[float | None]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        yield from _evaluate_terms(node.left, sign)
        yield from _evaluate_terms(node.right, sign if isinstance(node.op, ast.Add) else -sign)
        return
    try:
        value = _evaluate_node(node)
        yield sign * value if abs(value) < _MAX_VALUE else None
    except (LookupError, TypeError, ArithmeticError):
        yield None


def _evaluate_node(node: Any) -> float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return number
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_evaluate_node(operand))
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_evaluate_node(left), _evaluate_node(right))
        case ast.Call(func=ast.Name(id=name), args=arguments):
            return _FUNCTIONS[name](*map(_evaluate_node, arguments))
    raise LookupError(node)
