"""Rolling a parsed dice expression, such as 2d6+3, and showing how the total was reached."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import validate_text
from nsbu_cli.common.value_parsing import normalize_minus
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.dice.notation import (
    DiceModifier,
    DicePool,
    Group,
    Operation,
    TaggedTerm,
    Term,
    parse_dice_expression,
)

ExactNumber = int | Fraction

_OPERATORS: dict[str, Callable[[ExactNumber, ExactNumber], ExactNumber]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction,
    "//": operator.floordiv, "%": operator.mod, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class ExpressionResult(NamedTuple):
    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None
    is_secret: bool = False  # Whether the label or a tag asks for a secret roll.


def roll_expression(typed: str, faces: FaceSource) -> ExpressionResult:
    """Parse and roll an expression. Parsing finishes first, so a typo wastes no real dice."""
    text = normalize_minus(validate_text(typed, "the expression", limits.EXPRESSION_LENGTH))
    term, expression, label, is_secret = parse_dice_expression(text)
    node = _Evaluator(faces).evaluate(term)
    return ExpressionResult(expression, node.working, int(node.total), label, is_secret)


@dataclass(eq=False)
class _Node:
    """An evaluated term or one die. Its text is built last, as a modifier may drop a child."""

    prefix: str
    number: ExactNumber = 0
    children: list["_Node"] = field(default_factory=list)
    suffix: str = ""
    # What modifiers select from. Their sum replaces `number`.
    members: list["_Node"] | None = None
    is_kept: bool = True
    replaced: str = ""  # The faces that a reroll has discarded.

    @property
    def total(self) -> ExactNumber:
        if self.members is None:
            return self.number
        return sum(member.total for member in self.members if member.is_kept)

    @property
    def working(self) -> str:
        text = self.prefix + ", ".join(node.working for node in self.children) + self.suffix
        return self.replaced + (text if self.is_kept else f"[{text}]")


class _Evaluator:
    def __init__(self, faces: FaceSource) -> None:
        self._faces = faces
        self._dice_left = limits.EXPRESSION_DICE

    def evaluate(self, term: Term) -> _Node:
        match term:
            case TaggedTerm(untagged, tags):
                node = self.evaluate(untagged)
                node.suffix += f" {tags}"
                return node
            case Operation(left, sign, right):
                first = None if left is None else self.evaluate(left)
                return _apply_operator(first, sign, self.evaluate(right))
            case DicePool(count, size, modifiers):
                dice = self._roll_dice(count, size)
                prefix = f"{count}d{size}{_format_modifiers(modifiers)} ("
                node = _Node(prefix, children=dice, suffix=")")
                return self._apply_modifiers(node, dice, modifiers, size)
            case Group(terms, is_list, modifiers):
                inside = [*map(self.evaluate, terms)]
                comma = "," if is_list and len(inside) == 1 else ""
                suffix = f"{comma}){_format_modifiers(modifiers)}"
                node = _Node("(", children=inside, suffix=suffix)
                members = inside if is_list or inside[0].members is None else inside[0].members
                return self._apply_modifiers(node, members, modifiers)
        return _Node(str(term), Fraction(term))

    def _roll_dice(self, count: int, size: int) -> list[_Node]:
        if count and not size:
            raise Refusal("There is no 0-sided die.")
        self._dice_left -= count
        if self._dice_left < 0:
            most = limits.EXPRESSION_DICE
            raise Refusal(f"That takes more than {most:,} dice, or would never end.")
        faces = [self._faces.throw(size) for _ in range(count)]
        return [_Node(str(face), face) for face in faces]

    def _apply_modifiers(
        self, node: _Node, members: list[_Node], modifiers: list[DiceModifier], size: int = 0
    ) -> _Node:
        node.members = members
        # Adjacent modifiers with the same verb select together, so that kh1kl1 keeps both ends.
        for verb, neighbours in groupby(modifiers, lambda modifier: modifier.verb):
            run = [*neighbours]
            selected = _select_members(members, run)
            if verb in ("k", "p"):
                for member in set(selected) if verb == "p" else set(members) - set(selected):
                    member.is_kept = False
            elif verb in ("ro", "rr"):
                while selected:
                    self._reroll(members, set(selected), size)
                    selected = _select_members(members, run) if verb == "rr" else []
            elif verb == "ra":
                members += self._explode(set(selected[:1]), size)
            elif verb == "e":
                exploded: set[_Node] = set()
                while fresh := set(_select_members(members, run)) - exploded:
                    members += self._explode(fresh, size)
                    exploded |= fresh
            elif verb == "cs":
                node.members, node.number = None, len(selected)
            else:
                _clamp_dice(members, run)
        return node

    def _reroll(self, dice: list[_Node], selected: set[_Node], size: int) -> None:
        for die in (die for die in dice if die in selected):  # From the left, for real dice.
            [new] = self._roll_dice(1, size)
            die.replaced += f"[{die.prefix}{die.suffix}], "
            die.prefix, die.number, die.suffix = new.prefix, new.number, ""

    def _explode(self, dice: set[_Node], size: int) -> list[_Node]:
        for die in dice:
            die.suffix = "!"
        return self._roll_dice(len(dice), size)


def _apply_operator(left: _Node | None, sign: str, right: _Node) -> _Node:
    if left is None:
        return _Node(sign + right.working, _OPERATORS[sign](0, right.total))
    if sign in ("/", "//", "%") and right.total == 0:
        raise Refusal("That divides by zero.")
    total = _OPERATORS[sign](left.total, right.total)
    return _Node(f"{left.working} {sign} {right.working}", total)


def _select_members(members: list[_Node], modifiers: list[DiceModifier]) -> list[_Node]:
    """Return the kept members that any of the modifiers selects. Ties go to the earliest."""
    kept = [member for member in members if member.is_kept]
    selected = []
    for _, selector, number in modifiers:
        if selector in ("h", "l"):
            ranked = sorted(kept, key=lambda member: member.total, reverse=selector == "h")
            selected += ranked[:number]
        else:
            compare = _OPERATORS[selector or "=="]
            selected += [member for member in kept if compare(member.total, number)]
    return selected


def _clamp_dice(dice: list[_Node], modifiers: list[DiceModifier]) -> None:
    for verb, _, bound in modifiers:
        for die in _select_members(dice, [DiceModifier(verb, "<" if verb == "mi" else ">", bound)]):
            die.prefix, die.number = f"{die.prefix} -> {bound}", bound


def _format_modifiers(modifiers: list[DiceModifier]) -> str:
    return "".join(f"{verb}{selector}{number}" for verb, selector, number in modifiers)
