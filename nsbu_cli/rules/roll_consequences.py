"""The stored record of saves that are due, and of what attacks and saves did to effects.

It is kept so that a late change to a roll can take back everything that followed from the roll.
"""

from typing import Any, NamedTuple

from nsbu_cli.rules.sheets.attacks import ForcedSave
from nsbu_cli.rules.sheets.hit_point_state import HpEvent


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
    rows: tuple[Consequence, ...] = ()

    @property
    def rows_by_key(self) -> dict[str, Consequence]:
        return {row.id: row for row in self.rows}

    @classmethod
    def from_rows_by_key(cls, rows: dict[str, Consequence]) -> "Consequences | None":
        return cls(tuple(rows.values())) if rows else None
