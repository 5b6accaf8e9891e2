"""Reading a Foundry item's values with its enchantments applied, and a class's scale values."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.importers.foundry.active_effects import (
    apply_change_to_number,
    apply_changes_to_set,
    unresolved_change_error,
)
from nsbu_cli.importers.foundry.data_paths import canonical_path
from nsbu_cli.importers.foundry.formulas import evaluate_strictly, formula_error
from nsbu_cli.importers.foundry.schema import EffectChange, FoundryActor, Item
from nsbu_cli.importers.shared.imported_character import get_nested, slugify_name

_COMBAT_STAT_PATH = re.compile(
    r"(activities[^.]*\.([^.]+\.)?)?(ability|armor|attack|damage|magicalBonus|save)"
)
_IGNORED_PATH = re.compile(r"versatile|critical")


class ItemReader:
    """Reads an item's values, and tracks the paths read to detect unsupported enchantments."""

    def __init__(self, item: Item, references: Mapping[str, int]) -> None:
        self.item = item
        self._references = references
        self._changes: dict[str, list[tuple[str, EffectChange]]] = defaultdict(list)
        self._used: set[str] = set()
        self._unreadable = [e.name for e in item.enchantments if e.changes is None]
        lasting = [
            (effect.name, change)
            for effect in item.enchantments
            for change in effect.changes or ()
            if effect.why_not_permanent(change) is None
        ]
        for source, change in sorted(lasting, key=lambda sourced: sourced[1].order):
            self._changes[canonical_path(change.key)].append((source, change))
        self._activity: tuple[Any, tuple[str, ...]] = None, ()

    @cached_property
    def name(self) -> str:
        name = self.item.name
        for change in self.changes("name"):
            new = str(change.value)[: limits.NAME_LENGTH]
            name = name + new if change.operation == "add" else new.replace("{}", name, 1)
            name = name[: limits.NAME_LENGTH]
        return name

    def select_activity(self, key: str, activity: dict[str, Any]) -> None:
        """Make paths that start with `activity.` refer to this activity."""
        self._activity = activity, (f"activities.{key}.", f"activities[{activity['type']}].")

    def reader_for_part(self, part: dict[str, Any]) -> "ItemReader":
        """Return a reader for one entry of a list, to which no enchantment applies."""
        item = self.item.model_copy(update={"stored": part, "effects": []})
        return ItemReader(item, self._references)

    def raw_value(self, path: str) -> Any:
        head, *rest = path.split(".")
        root = self._activity[0] if head == "activity" else get_nested(self.item.stored, head)
        return get_nested(root, *rest)

    def changes(self, path: str) -> list[EffectChange]:
        inner = path.removeprefix("activity.")
        paths = [path] if inner == path else [start + inner for start in self._activity[1]]
        self._used.update(paths)
        return [change for each in paths for _, change in self._changes.get(each, ())]

    def text(self, path: str) -> str:
        """Return a text or formula field, with any terms that enchantments add or override."""
        terms = [as_text(self.raw_value(path))]
        for change in self.changes(path):
            if change.operation not in ("add", "override"):
                raise formula_error(change.value)
            if change.operation == "override":
                terms.clear()
            terms.append(as_text(change.value))
        return " + ".join(filter(None, terms))

    def is_set(self, path: str) -> bool:
        last = [self.raw_value(path), *(change.value for change in self.changes(path))][-1]
        return as_text(last).lower() not in ("", "0", "false")

    def number(self, path: str) -> int:
        number = evaluate_strictly(as_text(self.raw_value(path)), self._references)
        for change in self.changes(path):
            number = apply_change_to_number(number, change, self._references)
        return number

    def has(self, path: str) -> bool:
        return self.raw_value(path) not in (None, "") or bool(self.changes(path))

    def string_set(self, path: str) -> list[str]:
        return apply_changes_to_set(self.raw_value(path), self.changes(path))

    def magic_bonus(self, path: str) -> int:
        bonus = self.number(path)
        is_active = "mgc" in self.string_set("properties") and not self.item.lacks_attunement
        return bonus if is_active else 0

    def require_changes_applied(self) -> None:
        if self._unreadable:
            raise Refusal(f"nsbu cannot read the enchantment {quoted(self._unreadable[0])}")
        for path, changes in self._changes.items():
            is_elsewhere = path.startswith("activities") and not path.startswith(self._activity[1])
            is_harmless = path in self._used or is_elsewhere or _IGNORED_PATH.search(path)
            if not is_harmless and _COMBAT_STAT_PATH.match(path):
                raise unresolved_change_error(*changes[0])


def as_text(value: object) -> str:
    if isinstance(value, dict | list):
        raise formula_error(value)
    return "" if value is None else str(value).strip()


def collection_entries(value: object) -> list[dict[str, Any]]:
    """Return a collection's entries. Foundry stores a list, or in later versions a dict by id."""
    each = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [entry for entry in each if isinstance(entry, dict)]


def advancements(item: Item, kind: str) -> list[dict[str, Any]]:
    entries = collection_entries(item.raw_value("advancement"))
    return [each for each in entries if each.get("type") == kind]


def scale_values(actor: FoundryActor) -> Iterator[tuple[str, str]]:
    """Yield each @scale name, with its number or dice at the actor's level."""
    levels = {item.identifier: item.system.levels for item in actor.classes}
    for item in actor.items:
        if not (scales := advancements(item, "ScaleValue")):
            continue
        own_class = item.raw_value("classIdentifier") or item.identifier
        level = min(levels.get(str(own_class), actor.level), limits.LEVEL.high)
        for scale in scales:
            steps = get_nested(scale, "configuration", "scale")
            value: dict[str, Any] = {}
            for step in collection_entries([get_nested(steps, str(n)) for n in range(level + 1)]):
                value |= {key: part for key, part in step.items() if part is not None}
            word = get_nested(scale, "configuration", "identifier")
            word = word or slugify_name(str(scale.get("title")))
            name = f"scale.{item.identifier[: limits.NAME_LENGTH]}.{word}"
            if faces := value.get("faces") or value.get("die"):
                if not value.get("modifiers"):
                    yield name, f"{value.get('number') or value.get('n') or ''}d{faces}"
                    yield f"{name}.die", f"d{faces}"
            elif "value" in value:
                yield name, str(value["value"])
