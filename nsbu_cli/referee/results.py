"""What the referee gives back."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.rules.checks.purses import Purse
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.odds.advice import Offer, Spend
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.record import ChainDie, RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words.errors import Notice
from nsbu_cli.words.frozen import FrozenDict

Warnings = tuple[Notice, ...]


class Character(NamedTuple):
    """Someone at the table, as a call left them."""

    sheet: Sheet
    path: Path
    handle: str | None  # A short value for `character`, or None where there is nobody else.
    warnings: Warnings = ()

    @property
    def name(self) -> str:
        return self.sheet.name


class RollResult(NamedTuple):
    """A roll as it stands. `record` holds all its facts, and the commonest are properties."""

    character: Character
    record: RollRecord
    options: tuple[Spend, ...]  # The spends worth making.
    outcome: Outcome
    purse: Purse  # What pays for the options.
    offers: tuple[Offer, ...] = ()  # The other ways out of a failure.
    helpers: Mapping[str, Character] = FrozenDict()  # The friends among those, by name.
    friend: Character | None = None  # Whose purse that is, if not the roller's.
    against: "RollResult | None" = None  # The other side of a contest, while that is open too.
    is_new: bool = False  # The table was empty, so the character was made for this roll.
    warnings: Warnings = ()

    @property
    def total(self) -> int | None:
        return self.record.total

    @property
    def dc(self) -> int | None:
        return self.record.dc

    @property
    def passed(self) -> bool | None:
        return self.record.passed

    @property
    def critical(self) -> bool:
        return self.record.critical

    @property
    def chain(self) -> tuple[ChainDie, ...]:
        return self.record.chain

    @property
    def tokens(self) -> int:
        return self.record.tokens

    @property
    def spendable(self) -> int:
        return self.record.spendable


class GroupRoll(NamedTuple):
    rolls: tuple[RollResult, ...]  # Highest first.
    warnings: Warnings = ()

    @property
    def passed(self) -> int:
        return sum(bool(roll.passed) for roll in self.rolls)


class Change(NamedTuple):
    character: Character
    differences: tuple[Difference, ...]


class Changes(NamedTuple):
    """What one call did to one or more sheets."""

    changes: tuple[Change, ...]
    advice: tuple[Notice, ...] = ()  # What the table may want to do next.
    warnings: Warnings = ()

    @property
    def character(self) -> Character:
        return self.changes[0].character

    @property
    def sheet(self) -> Sheet:
        return self.character.sheet


class Turn(NamedTuple):
    name: str
    total: int | None
    can_act: bool


class TurnOrder(NamedTuple):
    """While no turns run, it is empty."""

    order: tuple[Turn, ...] = ()
    round: int | None = None
    current: str | None = None
    rolls: tuple[RollResult, ...] = ()  # Those that this call made.
    warnings: Warnings = ()


class Party(NamedTuple):
    folder: Path
    characters: tuple[Character, ...]  # The heroes, also those who are away.
    villains: tuple[Character, ...]
    turns: TurnOrder
    active: str | None
    finale_due: bool
    warnings: Warnings = ()


class Removal(NamedTuple):
    characters: tuple[Character, ...]  # Each with the path where the sheet is now kept.
    warnings: Warnings = ()


class DiceResult(NamedTuple):
    expression: str
    working: str  # Every face, with dropped ones in square brackets.
    total: int
    label: str | None = None
    character: str | None = None
    warnings: Warnings = ()

    def as_json(self) -> dict[str, Any]:
        return {k: v for k, v in self._asdict().items() if v is not None and k != "warnings"}
