"""Reading a Foundry actor's stored values with its active effects applied."""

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
    affects_check_bonuses,
    affects_combat,
    canonical_path,
    checks_affected_by,
    v6_path,
)
from nsbu_cli.importers.foundry.formulas import evaluate, evaluate_strictly, formula_error
from nsbu_cli.importers.foundry.schema import EffectChange, FoundryActor
from nsbu_cli.importers.shared.imported_character import ChecksByIssue, get_nested
from nsbu_cli.rules.sheets.ability_scores import ability_modifier

_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "multiply": operator.mul,
    "add": operator.add,
    "subtract": operator.sub,
    "downgrade": min,
    "upgrade": max,
    "override": lambda _, new: new,
}
_SIGNS = {"add": 1, "override": 1, "subtract": -1}
_MAX_VALUE = 1000
ACTOR_BONUS_SOURCE = "the actor's own bonus"


class _FormulaTotal(NamedTuple):
    total: int
    issues: list[str]


class ActorReader:
    """Reads an actor's values, and tracks the paths read so that unused effects can be reported."""

    def __init__(self, actor: FoundryActor, issues: ChecksByIssue) -> None:
        self.references: dict[str, int] = {}  # The values of the @names in formulas.
        self.dice: dict[str, str] = {}  # The @names that stand for dice, such as a monk's die.
        self.changes: dict[str, list[tuple[str, EffectChange]]] = defaultdict(list)
        # References that could not be fully calculated.
        self.uncertain_references: set[str] = set()
        self.actor = actor
        self._issues = issues
        self._used: set[str] = set()
        self._sums: dict[str, _FormulaTotal] = {}
        for source, effect in actor.active_effects():
            if effect.changes is None:
                issues[f"Left out {quoted(source)}: nsbu cannot read its effect."] += []
            for change in effect.changes or ():
                path, reason = canonical_path(change.key), effect.why_not_permanent(change)
                if reason is None:
                    self.changes[path].append((source, change))
                elif affects_check_bonuses(path):
                    issues[f"Left out {quoted(source)}: {reason}."] += checks_affected_by(path)
                elif affects_combat(path):
                    issues[f"Left out {quoted(source)}: {reason}."] += []
        for changes in self.changes.values():
            changes.sort(key=lambda sourced: sourced[1].order)

    def warn_of_unused_changes(self) -> None:
        for path, source, change in self.unused_changes(affects_check_bonuses):
            self._issues[describe_skipped_formula(source, change.value)] += checks_affected_by(path)

    def unused_changes(
        self, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[str, str, EffectChange]]:
        """Yield the path, source and change of each wanted effect change that was never read."""
        for path, changes in self.changes.items():
            if path not in self._used and is_wanted(path):
                for source, change in changes:
                    if "advantage" not in change.operation:
                        yield path, source, change

    def drop_uncertain_references(self) -> None:
        """Remove the uncertain references, so that later formulas which use them are unresolved."""
        for path in self.uncertain_references:
            for name in (path, path.replace(".value", ".mod"), path.removeprefix("attributes.")):
                self.references.pop(name, None)

    def modifier(self, ability: str) -> int:
        if (known := self.references.get(f"abilities.{ability}.mod")) is None:
            raise Refusal(f"nsbu is not sure of the ability {quoted(ability)}")
        return known

    def proficiency(self) -> int:
        if "prof" not in self.references:
            raise Refusal("nsbu is not sure of the proficiency bonus")
        return self.references["prof"]

    def string_set(self, path: str) -> list[str]:
        changes = (change for _, change in self.changes.get(path, ()))
        return apply_changes_to_set(self.raw_value(path), changes)

    def strict_number(self, path: str, *, is_required: bool = False) -> int:
        """Return a field's value with its effects applied. Raise if any part is unresolved."""
        if (stored := self.raw_value(path)) not in (None, ""):
            number = evaluate_strictly(stored, self.references)
        elif is_required and path not in self.changes:
            raise Refusal("the file has no number for it")
        else:
            number = 0
        for source, change in self.changes.get(path, ()):
            try:
                number = apply_change_to_number(number, change, self.references)
            except Refusal:
                raise unresolved_change_error(source, change) from None
        return number

    def formula_steps(self, path: str) -> list[tuple[str, str, Any]]:
        """Return the source, operation and formula of a field's stored value and each effect."""
        stored = self.raw_value(path)
        steps = [] if stored in (None, "") else [(ACTOR_BONUS_SOURCE, "add", stored)]
        return steps + [(source, c.operation, c.value) for source, c in self.changes.get(path, ())]

    def raw_value(self, path: str) -> Any:
        self._used.add(path)
        root = {"flags": self.actor.flags} if path.startswith("flags.") else self.actor.system
        moved = get_nested(root, *v6_path(path).split("."))
        return get_nested(root, *path.split(".")) if moved in (None, "") else moved

    def string(self, path: str) -> str:
        stored, changes = self.raw_value(path), self.changes.get(path)
        return str((changes[-1][1].value if changes else stored) or "").strip().lower()

    def flag(self, name: str) -> bool:
        return self.string(f"flags.dnd5e.{name}") not in ("", "0", "false")

    def number(self, path: str, check: str, default: float = 0) -> float:
        stored = self.raw_value(path)
        number, complete = evaluate(stored, {})
        if stored is not None and not complete:
            raise Refusal(f"field {quoted(path)}: it must be a number, not {quoted(stored)}")
        return self.with_effects(path, default if stored is None else number, check)

    def with_effects(self, path: str, number: float, *checks: str) -> float:
        self._used.add(path)
        for source, change in self.changes.get(path, ()):
            self.set_reference(path, floor(number))
            # dnd5e 6 writes a capped increase as 2<=20.
            formula, capped, ceiling = str(change.value).partition("<=")
            amount, complete = evaluate(formula, self.references)
            limit = evaluate(ceiling if capped else _MAX_VALUE, self.references)
            if complete and limit.complete and change.operation in _OPERATIONS:
                changed = _OPERATIONS[change.operation](number, amount)
                number = max(-_MAX_VALUE, min(changed, max(number, limit.value)))
            else:
                self._issues[describe_skipped_formula(source, change.value)] += checks
                self.uncertain_references.add(path)
        self.set_reference(path, floor(number))
        return number

    def set_reference(self, path: str, number: int) -> None:
        self.references[path] = number
        if score := re.fullmatch(r"(abilities\.\w+)\.value", path):
            self.references[f"{score[1]}.mod"] = ability_modifier(number)

    def sum_formula_fields(self, check: str, *paths: str) -> int:
        for path in paths:
            if path not in self._sums:  # Some fields apply to every check, so the sums are cached.
                self._sums[path] = self.sum_steps(self.formula_steps(path))
            for reason in self._sums[path].issues:
                self._issues[reason].append(check)
        return sum(self._sums[path].total for path in paths)

    def sum_steps(self, steps: Iterable[tuple[str, str, Any]]) -> _FormulaTotal:
        """Evaluate a formula field's steps in order. Return the total, and any issues."""
        total: float | None = None
        issues: dict[str, None] = {}
        for source, operation, formula in steps:
            amount, complete = evaluate(formula, self.references)
            if operation == "override":
                total, issues = None, {}
            if operation in _SIGNS:
                total = (total or 0) + _SIGNS[operation] * amount
            elif operation in _OPERATIONS and complete:
                is_first = total is None and operation != "multiply"
                total = amount if is_first else _OPERATIONS[operation](total or 0, amount)
                total = max(-_MAX_VALUE, min(total, _MAX_VALUE))
            else:
                amount, complete = 0, False
            if not complete:
                issues[describe_skipped_formula(source, formula, counted=amount)] = None
        return _FormulaTotal(floor(total or 0), list(issues))


def apply_change_to_number(number: int, change: EffectChange, references: Mapping[str, int]) -> int:
    amount, complete = evaluate(change.value, references)
    if complete and change.operation in _OPERATIONS:
        changed = _OPERATIONS[change.operation](number, amount)
        if abs(changed) <= limits.COUNTER.high:
            return floor(changed)
    raise formula_error(change.value)


def apply_changes_to_set(stored: object, changes: Iterable[EffectChange]) -> list[str]:
    """Apply effect changes to a set of words. A word with a leading minus is removed.

    Old files store the set as an object, such as {"fin": true}.
    """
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


def unresolved_change_error(source: str, change: EffectChange) -> Refusal:
    return Refusal(f"nsbu cannot work out {quoted(change.value)} from {quoted(source)}")


def describe_skipped_formula(source: str, formula: object, counted: float = 0) -> str:
    part = f"Counted only {counted:+g} of" if counted else "Left out"
    return f"{part} {quoted(formula)} from {quoted(source)}: nsbu cannot work it out."
