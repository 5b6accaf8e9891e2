"""Throws ordinary dice, such as 2d6+3, and shows the working."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import plain_text
from nsbu_cli.common.value_parsing import with_plain_minus
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.dice.notation import Group, Operation, Pool, Step, Tagged, Term, read_dice

Exact = int | Fraction

_SIGNS: dict[str, Callable[[Exact, Exact], Exact]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction,
    "//": operator.floordiv, "%": operator.mod, "==": operator.eq, "!=": operator.ne,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip


class Thrown(NamedTuple):
    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None
    is_secret: bool = False  # Whether its words ask for that.


def throw_expression(typed: str, faces: FaceSource) -> Thrown:
    """All of the text is read before any die is thrown, so that a slip wastes no real dice."""
    text = with_plain_minus(plain_text(typed, "the expression", limits.EXPRESSION_LENGTH))
    term, expression, label, is_secret = read_dice(text)
    part = _Thrower(faces).throw(term)
    return Thrown(expression, part.working, int(part.total), label, is_secret)


@dataclass(eq=False)
class _Part:
    """A thrown term or a single die. Its text stays in pieces, as a later step may drop one."""

    opening: str
    number: Exact = 0
    inside: list["_Part"] = field(default_factory=list)
    closing: str = ""
    members: list["_Part"] | None = None  # What a step picks from. Their sum replaces `number`.
    is_kept: bool = True

    @property
    def total(self) -> Exact:
        if self.members is None:
            return self.number
        return sum(member.total for member in self.members if member.is_kept)

    @property
    def working(self) -> str:
        text = self.opening + ", ".join(part.working for part in self.inside) + self.closing
        return text if self.is_kept or text.startswith("[") else f"[{text}]"


class _Thrower:
    def __init__(self, faces: FaceSource) -> None:
        self._faces = faces
        self._dice_left = limits.EXPRESSION_DICE

    def throw(self, term: Term) -> _Part:
        match term:
            case Tagged(untagged, tags):
                part = self.throw(untagged)
                part.closing += f" {tags}"
                return part
            case Operation(left, sign, right):
                return _operate(None if left is None else self.throw(left), sign, self.throw(right))
            case Pool(count, size, steps):
                dice = self._new_dice(count, size)
                part = _Part(f"{count}d{size}{_spelled(steps)} (", inside=dice, closing=")")
                return self._take_steps(part, dice, steps, size)
            case Group(terms, is_list, steps):
                inside = [*map(self.throw, terms)]
                comma = "," if is_list and len(inside) == 1 else ""
                part = _Part("(", inside=inside, closing=f"{comma}){_spelled(steps)}")
                members = None if is_list else inside[0].members
                return self._take_steps(part, inside if members is None else members, steps)
        return _Part(str(term), Fraction(term))

    def _new_dice(self, count: int, size: int) -> list[_Part]:
        if count and not size:
            raise Refusal("There is no 0-sided die.")
        self._dice_left -= count
        if self._dice_left < 0:
            most = limits.EXPRESSION_DICE
            raise Refusal(f"That takes more than {most:,} dice, or would never end.")
        return [_Part(str(face), face) for face in (self._faces.throw(size) for _ in range(count))]

    def _take_steps(
        self, part: _Part, members: list[_Part], steps: list[Step], size: int = 0
    ) -> _Part:
        part.members = members
        # Neighbours with one verb pick together, so that kh1kl1 keeps both ends.
        for verb, neighbours in groupby(steps, lambda step: step.verb):
            run = [*neighbours]
            picked = _picked(members, run)
            if verb in ("k", "p"):
                for member in set(picked) if verb == "p" else set(members) - set(picked):
                    member.is_kept = False
            elif verb in ("ro", "rr"):
                while picked:
                    self._reroll(members, set(picked), size)
                    picked = _picked(members, run) if verb == "rr" else []
            elif verb == "ra":
                members += self._explode(set(picked[:1]), size)
            elif verb == "e":
                exploded: set[_Part] = set()
                while fresh := set(_picked(members, run)) - exploded:
                    members += self._explode(fresh, size)
                    exploded |= fresh
            elif verb == "cs":
                part.members, part.number = None, len(picked)
            else:
                _bound(members, run)
        return part

    def _reroll(self, dice: list[_Part], picked: set[_Part], size: int) -> None:
        for die in (die for die in dice if die in picked):  # From the left, for real dice.
            [new] = self._new_dice(1, size)
            earlier, comma, last = die.working.rpartition(", ")
            die.opening = f"{earlier}{comma}[{last}], {new.opening}"
            die.number, die.closing = new.number, ""

    def _explode(self, dice: set[_Part], size: int) -> list[_Part]:
        for die in dice:
            die.closing = "!"
        return self._new_dice(len(dice), size)


def _operate(left: _Part | None, sign: str, right: _Part) -> _Part:
    if left is None:
        return _Part(sign + right.working, _SIGNS[sign](0, right.total))
    if sign in ("/", "//", "%") and right.total == 0:
        raise Refusal("That divides by zero.")
    return _Part(f"{left.working} {sign} {right.working}", _SIGNS[sign](left.total, right.total))


def _picked(members: list[_Part], steps: list[Step]) -> list[_Part]:
    """The kept members that any of these steps picks. Of equals, the earliest comes first."""
    kept = [member for member in members if member.is_kept]
    picked = []
    for _, pick, number in steps:
        if pick in ("h", "l"):
            picked += sorted(kept, key=lambda member: member.total, reverse=pick == "h")[:number]
        else:
            picked += [member for member in kept if _SIGNS[pick or "=="](member.total, number)]
    return picked


def _bound(dice: list[_Part], steps: list[Step]) -> None:
    for verb, _, bound in steps:
        for die in _picked(dice, [Step(verb, "<" if verb == "mi" else ">", bound)]):
            die.opening, die.number = f"{die.opening} -> {bound}", bound


def _spelled(steps: list[Step]) -> str:
    return "".join(f"{verb}{pick}{number}" for verb, pick, number in steps)
