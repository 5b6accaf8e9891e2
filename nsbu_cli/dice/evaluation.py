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
    part = _Evaluator(faces).evaluate(term)
    return ExpressionResult(expression, part.working, int(part.total), label, is_secret)


@dataclass(eq=False)
class _ResultNode:
    """An evaluated term or one die. Its text is built last, as a modifier may drop a child."""

    prefix: str
    number: ExactNumber = 0
    children: list["_ResultNode"] = field(default_factory=list)
    suffix: str = ""
    # What modifiers select from. Their sum replaces `number`.
    members: list["_ResultNode"] | None = None
    is_kept: bool = True

    @property
    def total(self) -> ExactNumber:
        if self.members is None:
            return self.number
        return sum(member.total for member in self.members if member.is_kept)

    @property
    def working(self) -> str:
        text = self.prefix + ", ".join(part.working for part in self.children) + self.suffix
        return text if self.is_kept or text.startswith("[") else f"[{text}]"


class _Evaluator:
    def __init__(self, faces: FaceSource) -> None:
        self._faces = faces
        self._dice_left = limits.EXPRESSION_DICE

    def evaluate(self, term: Term) -> _ResultNode:
        match term:
            case TaggedTerm(untagged, tags):
                part = self.evaluate(untagged)
                part.suffix += f" {tags}"
                return part
            case Operation(left, sign, right):
                return _apply_operator(
                    None if left is None else self.evaluate(left), sign, self.evaluate(right)
                )
            case DicePool(count, size, steps):
                dice = self._roll_dice(count, size)
                part = _ResultNode(
                    f"{count}d{size}{_format_modifiers(steps)} (", children=dice, suffix=")"
                )
                return self._apply_modifiers(part, dice, steps, size)
            case Group(terms, is_list, steps):
                inside = [*map(self.evaluate, terms)]
                comma = "," if is_list and len(inside) == 1 else ""
                part = _ResultNode(
                    "(", children=inside, suffix=f"{comma}){_format_modifiers(steps)}"
                )
                members = None if is_list else inside[0].members
                return self._apply_modifiers(part, inside if members is None else members, steps)
        return _ResultNode(str(term), Fraction(term))

    def _roll_dice(self, count: int, size: int) -> list[_ResultNode]:
        if count and not size:
            raise Refusal("There is no 0-sided die.")
        self._dice_left -= count
        if self._dice_left < 0:
            most = limits.EXPRESSION_DICE
            raise Refusal(f"That takes more than {most:,} dice, or would never end.")
        return [
            _ResultNode(str(face), face) for face in (self._faces.throw(size) for _ in range(count))
        ]

    def _apply_modifiers(
        self,
        part: _ResultNode,
        members: list[_ResultNode],
        steps: list[DiceModifier],
        size: int = 0,
    ) -> _ResultNode:
        part.members = members
        # Adjacent modifiers with the same verb select together, so that kh1kl1 keeps both ends.
        for verb, neighbours in groupby(steps, lambda step: step.verb):
            run = [*neighbours]
            picked = _select_members(members, run)
            if verb in ("k", "p"):
                for member in set(picked) if verb == "p" else set(members) - set(picked):
                    member.is_kept = False
            elif verb in ("ro", "rr"):
                while picked:
                    self._reroll(members, set(picked), size)
                    picked = _select_members(members, run) if verb == "rr" else []
            elif verb == "ra":
                members += self._explode(set(picked[:1]), size)
            elif verb == "e":
                exploded: set[_ResultNode] = set()
                while fresh := set(_select_members(members, run)) - exploded:
                    members += self._explode(fresh, size)
                    exploded |= fresh
            elif verb == "cs":
                part.members, part.number = None, len(picked)
            else:
                _clamp_dice(members, run)
        return part

    def _reroll(self, dice: list[_ResultNode], picked: set[_ResultNode], size: int) -> None:
        for die in (die for die in dice if die in picked):  # From the left, for real dice.
            [new] = self._roll_dice(1, size)
            earlier, comma, last = die.working.rpartition(", ")
            die.prefix = f"{earlier}{comma}[{last}], {new.prefix}"
            die.number, die.suffix = new.number, ""

    def _explode(self, dice: set[_ResultNode], size: int) -> list[_ResultNode]:
        for die in dice:
            die.suffix = "!"
        return self._roll_dice(len(dice), size)


def _apply_operator(left: _ResultNode | None, sign: str, right: _ResultNode) -> _ResultNode:
    if left is None:
        return _ResultNode(sign + right.working, _OPERATORS[sign](0, right.total))
    if sign in ("/", "//", "%") and right.total == 0:
        raise Refusal("That divides by zero.")
    return _ResultNode(
        f"{left.working} {sign} {right.working}", _OPERATORS[sign](left.total, right.total)
    )


def _select_members(members: list[_ResultNode], steps: list[DiceModifier]) -> list[_ResultNode]:
    """Return the kept members that any of the modifiers selects. Ties go to the earliest."""
    kept = [member for member in members if member.is_kept]
    picked = []
    for _, pick, number in steps:
        if pick in ("h", "l"):
            picked += sorted(kept, key=lambda member: member.total, reverse=pick == "h")[:number]
        else:
            picked += [member for member in kept if _OPERATORS[pick or "=="](member.total, number)]
    return picked


def _clamp_dice(dice: list[_ResultNode], steps: list[DiceModifier]) -> None:
    for verb, _, bound in steps:
        for die in _select_members(dice, [DiceModifier(verb, "<" if verb == "mi" else ">", bound)]):
            die.prefix, die.number = f"{die.prefix} -> {bound}", bound


def _format_modifiers(steps: list[DiceModifier]) -> str:
    return "".join(f"{verb}{pick}{number}" for verb, pick, number in steps)
