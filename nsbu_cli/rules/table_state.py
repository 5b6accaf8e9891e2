"""The stored records of the table's game, scene and clocks, and of the consequences of rolls."""

from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.hit_point_state import HpEvent


class TableGame(NamedTuple):
    rules: str


class Scene(NamedTuple):
    title: str


class Clocks(NamedTuple):
    """The counters that belong to the table."""

    counters: dict[str, CounterValue] = FrozenDict()
    secret: tuple[str, ...] = ()

    def as_json(self) -> dict[str, dict[str, int]]:
        return {
            name: count.as_json() | ({"secret": True} if name in self.secret else {})
            for name, count in self.counters.items()
        }


class EffectChange(NamedTuple):
    """An effect that a character gained or lost."""

    who: str
    effect: dict[str, Any]
    is_gained: bool


class Consequence(NamedTuple):
    """One attack or save. A save that has no result yet is due."""

    id: str
    who: str  # The id of the character who rolls.
    parent: str | None = None  # The id of the roll that made this save necessary.

    save: ForcedSave | None = None
    cause: str = ""  # The action that forces the save, or the effect that it is about.
    source: str | None = None  # The id of the character who forces it.
    spell: str | None = None
    needs_concentration: bool = False  # Whether its condition ends with the source's concentration.
    keeps: str | None = None  # The effect that ends if the save fails.
    ends: str | None = None  # The effect that ends if the save passes.
    secret: bool = False

    is_rolled: bool = False
    passed: bool | None = None
    total: int | None = None  # None if the total did not decide the result.
    hp_event: HpEvent | None = None
    changes: tuple[EffectChange, ...] = ()


class Consequences(NamedTuple):
    """Kept so that a late change to a roll can take back everything that followed from it."""

    rows: tuple[Consequence, ...] = ()

    @property
    def rows_by_key(self) -> dict[str, Consequence]:
        return {row.id: row for row in self.rows}

    @classmethod
    def from_rows_by_key(cls, rows: dict[str, Consequence]) -> "Consequences | None":
        return cls(tuple(rows.values())) if rows else None
