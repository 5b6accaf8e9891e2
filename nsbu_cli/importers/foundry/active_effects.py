"""A Foundry actor's stored values, each read through the effects that change it."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from math import floor
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.foundry.data_paths import (
    checks_under,
    is_about_bonuses,
    is_about_fights,
    new_path,
    usual_path,
)
from nsbu_cli.importers.foundry.formulas import Unclear, evaluate, exactly
from nsbu_cli.importers.foundry.schema import Actor, Change
from nsbu_cli.importers.shared.imported_character import DoubtedChecks, dig
from nsbu_cli.rules.games.ability_scores import modifier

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
OWN_BONUS = "the actor's own bonus"


class _Sum(NamedTuple):
    total: int
    doubts: list[str]


class Values:
    """It notes what is read, which finds the effects that were never used."""

    def __init__(self, actor: Actor, doubts: DoubtedChecks) -> None:
        self.references: dict[str, int] = {}  # What a formula's @names stand for.
        self.changes: dict[str, list[tuple[str, Change]]] = defaultdict(list)
        self.unsure: set[str] = set()  # The references that lack a part.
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
                elif is_about_fights(path):
                    doubts[f"Left out {quoted(source)}: {reason}."] += []
        for changes in self.changes.values():
            changes.sort(key=lambda sourced: sourced[1].order)

    def doubt_the_unused(self) -> None:
        for path, source, change in self.unused(is_about_bonuses):
            self._doubts[left_out(source, change.value)] += checks_under(path)

    def unused(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, str, Change]]:
        """The changes that nothing has read, each after its path and its source."""
        for path, changes in self.changes.items():
            if path not in self._used and is_wanted(path):
                for source, change in changes:
                    if "advantage" not in change.operation:
                        yield path, source, change

    def forget_the_unsure(self) -> None:
        """From here on, what builds on one of them is not worked out at all."""
        for path in self.unsure:
            for name in (path, path.replace(".value", ".mod"), path.removeprefix("attributes.")):
                self.references.pop(name, None)

    def modifier(self, ability: str) -> int:
        if (known := self.references.get(f"abilities.{ability}.mod")) is None:
            raise Unclear(f"nsbu is not sure of the ability {quoted(ability)}")
        return known

    def proficiency(self) -> int:
        if "prof" not in self.references:
            raise Unclear("nsbu is not sure of the proficiency bonus")
        return self.references["prof"]

    def words(self, path: str) -> list[str]:
        return changed_words(self.stored(path), (c for _, c in self.changes.get(path, ())))

    def exact(self, path: str, default: int | None = 0) -> int:
        """A number or a formula, with all of its effects."""
        stored = self.stored(path)
        if stored in (None, "") and default is None and path not in self.changes:
            raise Unclear("the file has no number for it")
        number = (default or 0) if stored in (None, "") else exactly(stored, self.references)
        for source, change in self.changes.get(path, ()):
            try:
                number = changed_number(number, change, self.references)
            except Unclear:
                raise unclear_change(source, change) from None
        return number

    def steps(self, path: str) -> list[tuple[str, str, Any]]:
        """What makes up a formula field: each source, operation and formula."""
        stored = self.stored(path)
        steps = [] if stored in (None, "") else [(OWN_BONUS, "add", stored)]
        return steps + [(source, c.operation, c.value) for source, c in self.changes.get(path, ())]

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
                self.unsure.add(path)
        self.refer_to(path, floor(number))
        return number

    def refer_to(self, path: str, number: int) -> None:
        self.references[path] = number
        if score := re.fullmatch(r"(abilities\.\w+)\.value", path):
            self.references[f"{score[1]}.mod"] = modifier(number)

    def formulas(self, check: str, *paths: str) -> int:
        for path in paths:
            if path not in self._sums:  # Some are added to every check, so each is summed once.
                self._sums[path] = self.sum_of(self.steps(path))
            for reason in self._sums[path].doubts:
                self._doubts[reason].append(check)
        return sum(self._sums[path].total for path in paths)

    def sum_of(self, steps: Iterable[tuple[str, str, Any]]) -> _Sum:
        """A formula field. An effect joins a term to it, or works on all of it."""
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


def changed_number(number: int, change: Change, references: Mapping[str, int]) -> int:
    amount, complete = evaluate(change.value, references)
    if complete and change.operation in _OPERATIONS:
        changed = _OPERATIONS[change.operation](number, amount)
        if abs(changed) <= limits.COUNTER.high:
            return floor(changed)
    raise Unclear.of(change.value)


def changed_words(stored: object, changes: Iterable[Change]) -> list[str]:
    """A set, which old files write as {"fin": true}. An effect takes one out with a minus."""
    if isinstance(stored, dict):
        stored = [word for word, is_in in stored.items() if is_in]
    words = dict.fromkeys(_words_in(stored))
    for change in changes:
        if change.operation == "override":
            words = {}
        for word in _words_in(change.value):
            if word.startswith("-") or change.operation == "subtract":
                words.pop(word.removeprefix("-"), None)
            else:
                words[word] = None
    return list(words)


def _words_in(value: object) -> list[str]:
    return re.findall(r"[\w-]+", str(value).lower()) if value else []


def unclear_change(source: str, change: Change) -> Unclear:
    return Unclear(f"nsbu cannot work out {quoted(change.value)} from {quoted(source)}")


def left_out(source: str, formula: object, counted: float = 0) -> str:
    part = f"Counted only {counted:+g} of" if counted else "Left out"
    return f"{part} {quoted(formula)} from {quoted(source)}: nsbu cannot work it out."
