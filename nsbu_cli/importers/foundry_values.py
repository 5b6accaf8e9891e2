"""A Foundry actor's stored values, each read through the effects that change it."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable
from math import floor
from typing import Any, NamedTuple

from nsbu_cli.importers.common import DoubtedChecks, dig
from nsbu_cli.importers.formula import evaluate
from nsbu_cli.importers.foundry_format import Actor, Change
from nsbu_cli.importers.foundry_paths import checks_under, is_about_bonuses, new_path, usual_path
from nsbu_cli.rules.games.scores import modifier
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import quoted

_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "multiply": operator.mul,
    "add": operator.add,
    "subtract": operator.sub,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, new: new,
}
_SIGNS = {"add": 1, "override": 1, "subtract": -1}
_LARGEST = 1000


class _Sum(NamedTuple):
    total: int
    doubts: list[str]


class Values:
    """It notes what is read, which finds the effects that were never used."""

    def __init__(self, actor: Actor, doubts: DoubtedChecks) -> None:
        self.references: dict[str, int] = {}  # What a formula's @names stand for.
        self.changes: dict[str, list[tuple[str, Change]]] = defaultdict(list)
        self._actor = actor
        self._doubts = doubts
        self._used: set[str] = set()
        self._sums: dict[str, _Sum] = {}
        for source, effect in actor.active_effects():
            if effect.changes is None:
                doubts[f"Left out {quoted(source)}: nsbu cannot read its effect."] += []
            for change in effect.changes or ():
                path, reason = usual_path(change.key), effect.why_not_lasting(change)
                if reason is None:
                    self.changes[path].append((source, change))
                elif is_about_bonuses(path):
                    doubts[f"Left out {quoted(source)}: {reason}."] += checks_under(path)
        for changes in self.changes.values():
            changes.sort(key=lambda sourced: sourced[1].order)

    def doubt_the_unused(self) -> None:
        for path, changes in self.changes.items():
            if path not in self._used and is_about_bonuses(path):
                for source, change in changes:
                    if "advantage" not in change.operation:
                        self._doubts[left_out(source, change.value)] += checks_under(path)

    def stored(self, path: str) -> Any:
        self._used.add(path)
        root = {"flags": self._actor.flags} if path.startswith("flags.") else self._actor.system
        moved = dig(root, new_path(path).split("."))
        return dig(root, path.split(".")) if moved in (None, "") else moved

    def word(self, path: str) -> str:
        stored, changes = self.stored(path), self.changes.get(path)
        return str((changes[-1][1].value if changes else stored) or "").strip().lower()

    def flag(self, name: str) -> bool:
        return self.word(f"flags.dnd5e.{name}") not in ("", "0", "false")

    def number(self, path: str, check: str, default: float = 0) -> float:
        stored = self.stored(path)
        number, complete = evaluate(stored, {})
        if stored is not None and not complete:
            raise Refusal(f"field {quoted(path)}: it must be a number, not {quoted(stored)}")
        return self.with_effects(path, default if stored is None else number, check)

    def with_effects(self, path: str, number: float, *checks: str) -> float:
        self._used.add(path)
        for source, change in self.changes.get(path, ()):
            self.refer_to(path, floor(number))
            # dnd5e 6 writes an increase with a ceiling as 2<=20.
            formula, capped, ceiling = str(change.value).partition("<=")
            amount, complete = evaluate(formula, self.references)
            limit = evaluate(ceiling if capped else _LARGEST, self.references)
            if complete and limit.complete and change.operation in _OPERATIONS:
                changed = _OPERATIONS[change.operation](number, amount)
                number = max(-_LARGEST, min(changed, max(number, limit.value)))
            else:
                self._doubts[left_out(source, change.value)] += checks
        self.refer_to(path, floor(number))
        return number

    def refer_to(self, path: str, number: int) -> None:
        self.references[path] = number
        if score := re.fullmatch(r"(abilities\.\w+)\.value", path):
            self.references[f"{score[1]}.mod"] = modifier(number)

    def formulas(self, check: str, *paths: str) -> int:
        for path in paths:
            if path not in self._sums:  # Some are added to every check, so each is summed once.
                self._sums[path] = self._sum(path)
            for reason in self._sums[path].doubts:
                self._doubts[reason].append(check)
        return sum(self._sums[path].total for path in paths)

    def _sum(self, path: str) -> _Sum:
        """A formula field. An effect joins a term to it, or works on all of it."""
        stored = self.stored(path)
        steps = [] if stored in (None, "") else [("the actor's own bonus", "add", stored)]
        steps += [(source, c.operation, c.value) for source, c in self.changes.get(path, ())]
        total: float | None = None
        doubts: dict[str, None] = {}
        for source, operation, formula in steps:
            amount, complete = evaluate(formula, self.references)
            if operation == "override":
                total, doubts = None, {}
            if operation in _SIGNS:
                total = (total or 0) + _SIGNS[operation] * amount
            elif operation in _OPERATIONS and complete:
                is_first = total is None and operation != "multiply"
                total = amount if is_first else _OPERATIONS[operation](total or 0, amount)
                total = max(-_LARGEST, min(total, _LARGEST))
            else:
                amount, complete = 0, False
            if not complete:
                doubts[left_out(source, formula, counted=amount)] = None
        return _Sum(floor(total or 0), list(doubts))


def left_out(source: str, formula: object, counted: float = 0) -> str:
    part = f"Counted only {counted:+g} of" if counted else "Left out"
    return f"{part} {quoted(formula)} from {quoted(source)}: nsbu cannot work it out."
