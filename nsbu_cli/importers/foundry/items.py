"""A Foundry item's values, read through its enchantments, and what a class gives by level."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.foundry.active_effects import changed_number, changed_words, unclear_change
from nsbu_cli.importers.foundry.data_paths import usual_path
from nsbu_cli.importers.foundry.formulas import Unclear, exactly
from nsbu_cli.importers.foundry.schema import Actor, Change, Item
from nsbu_cli.importers.shared.imported_character import check_word, dig

_ABOUT_NUMBERS = re.compile(
    r"(activities[^.]*\.([^.]+\.)?)?(ability|armor|attack|damage|magicalBonus|save)"
)
_HARMLESS = re.compile(r"versatile|critical")


class Gear:
    """It notes what is read, which finds an enchantment that nsbu does not understand."""

    def __init__(self, item: Item, references: Mapping[str, int]) -> None:
        self.item = item
        self._references = references
        self._changes: dict[str, list[tuple[str, Change]]] = defaultdict(list)
        self._used: set[str] = set()
        self._unreadable = [e.name for e in item.enchantments if e.changes is None]
        lasting = [
            (effect.name, change)
            for effect in item.enchantments
            for change in effect.changes or ()
            if effect.why_not_lasting(change) is None
        ]
        for source, change in sorted(lasting, key=lambda sourced: sourced[1].order):
            self._changes[usual_path(change.key)].append((source, change))
        self._activity: tuple[Any, tuple[str, ...]] = None, ()

    @cached_property
    def name(self) -> str:
        name = self.item.name
        for change in self.changes("name"):
            new = str(change.value)[: limits.NAME_LENGTH]
            name = name + new if change.operation == "add" else new.replace("{}", name, 1)
            name = name[: limits.NAME_LENGTH]
        return name

    def choose(self, key: str, activity: dict[str, Any]) -> None:
        """From here on, a path that starts with `activity.` leads into this one."""
        self._activity = activity, (f"activities.{key}.", f"activities[{activity['type']}].")

    def within(self, part: dict[str, Any]) -> "Gear":
        """An entry of one of its lists, which no enchantment reaches."""
        return Gear(self.item.model_copy(update={"stored": part, "effects": []}), self._references)

    def stored(self, path: str) -> Any:
        head, *rest = path.split(".")
        return dig(self._activity[0] if head == "activity" else dig(self.item.stored, [head]), rest)

    def changes(self, path: str) -> list[Change]:
        inner = path.removeprefix("activity.")
        paths = [path] if inner == path else [start + inner for start in self._activity[1]]
        self._used.update(paths)
        return [change for each in paths for _, change in self._changes.get(each, ())]

    def text(self, path: str) -> str:
        """A word or a formula, to which an enchantment may add a term."""
        terms = [as_text(self.stored(path))]
        for change in self.changes(path):
            if change.operation not in ("add", "override"):
                raise Unclear.of(change.value)
            if change.operation == "override":
                terms.clear()
            terms.append(as_text(change.value))
        return " + ".join(filter(None, terms))

    def is_set(self, path: str) -> bool:
        last = [self.stored(path), *(change.value for change in self.changes(path))][-1]
        return as_text(last).lower() not in ("", "0", "false")

    def number(self, path: str) -> int:
        number = exactly(as_text(self.stored(path)), self._references)
        for change in self.changes(path):
            number = changed_number(number, change, self._references)
        return number

    def has(self, path: str) -> bool:
        return self.stored(path) not in (None, "") or bool(self.changes(path))

    def words(self, path: str) -> list[str]:
        return changed_words(self.stored(path), self.changes(path))

    def magic_bonus(self, path: str) -> int:
        bonus = self.number(path)
        return bonus if "mgc" in self.words("properties") and not self.item.lacks_attunement else 0

    def require_all_read(self) -> None:
        if self._unreadable:
            raise Unclear(f"nsbu cannot read the enchantment {quoted(self._unreadable[0])}")
        for path, changes in self._changes.items():
            is_elsewhere = path.startswith("activities") and not path.startswith(self._activity[1])
            is_harmless = path in self._used or is_elsewhere or _HARMLESS.search(path)
            if not is_harmless and _ABOUT_NUMBERS.match(path):
                raise unclear_change(*changes[0])


def as_text(value: object) -> str:
    if isinstance(value, dict | list):
        raise Unclear.of(value)
    return "" if value is None else str(value).strip()


def entries(value: object) -> list[dict[str, Any]]:
    """Foundry keeps some collections as lists, and later as objects by id."""
    each = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [entry for entry in each if isinstance(entry, dict)]


def advancements(item: Item, kind: str) -> list[dict[str, Any]]:
    return [each for each in entries(dig(item.stored, ["advancement"])) if each.get("type") == kind]


def scale_values(actor: Actor) -> Iterator[tuple[str, str]]:
    """Each @scale name, with the number or the dice that it stands for at this level."""
    levels = {item.identifier: item.system.levels for item in actor.classes}
    for item in actor.items:
        if not (scales := advancements(item, "ScaleValue")):
            continue
        own_class = dig(item.stored, ["classIdentifier"]) or item.identifier
        level = min(levels.get(str(own_class), actor.level), limits.LEVEL.high)
        for scale in scales:
            steps = dig(scale, ["configuration", "scale"])
            value: dict[str, Any] = {}
            for step in entries([dig(steps, [str(n)]) for n in range(level + 1)]):
                value |= {key: part for key, part in step.items() if part is not None}
            word = dig(scale, ["configuration", "identifier"]) or check_word(
                str(scale.get("title"))
            )
            name = f"scale.{item.identifier[: limits.NAME_LENGTH]}.{word}"
            if faces := value.get("faces") or value.get("die"):
                if not value.get("modifiers"):
                    yield name, f"{value.get('number') or value.get('n') or ''}d{faces}"
                    yield f"{name}.die", f"d{faces}"
            elif "value" in value:
                yield name, str(value["value"])
