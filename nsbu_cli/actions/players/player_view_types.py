"""The types of data that players may see. Only the filter in `player_view.py` creates them.

Each is a subtype of the GM's value. Shared formatting code accepts either, while code for
players requires the public type, so the type checker rejects unfiltered data there.
"""

from typing import NamedTuple, NewType, NotRequired, TypedDict, cast

from nsbu_cli.actions.framework.results import Call, RollResult, TurnOrder
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import RolledDamage
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Clocks
from nsbu_cli.storage.journal.log_entry import CharacterChange, LogEntry
from nsbu_cli.storage.journal.log_reading import LogEvent

PublicSheet = NewType("PublicSheet", Sheet)
PublicTitle = NewType("PublicTitle", str)


class PublicRoll(RollRecord):
    """A roll whose hidden fields are blank."""

    against: "PublicRoll | None"


class PublicDice(TypedDict):
    expression: str
    working: str
    total: int
    label: NotRequired[str]
    character: NotRequired[str]


class PublicCharacterChange(CharacterChange):
    roll: PublicRoll | None


class PublicLogEntry(LogEntry):
    touches: tuple[PublicCharacterChange, ...]
    dice: PublicDice | None

    @property
    def public_rolls(self) -> list[PublicRoll]:
        return cast("list[PublicRoll]", self.rolls_made)


class PublicLogEvent(LogEvent):
    entry: PublicLogEntry


class PublicRollResult(RollResult):
    """A hero's roll, with the spend options and offers that a player may use."""

    record: PublicRoll

    @property
    def sheet(self) -> PublicSheet:
        return PublicSheet(self.character.sheet)


class PublicChanges(NamedTuple):
    """The result of a player's request that made no roll."""

    sheet: PublicSheet
    differences: tuple[tuple[str, tuple[Difference, ...]], ...]  # With each changed hero's name.
    advice: tuple[str, ...]
    action: str


class PublicGroupRoll(NamedTuple):
    """The saves that a hero's action forced."""

    rolls: tuple[PublicRoll, ...]
    damage_dice: tuple[RolledDamage | None, ...]  # The hero's own, for each of the rolls.


class PublicFoe(NamedTuple):
    name: str
    conditions: tuple[Effect, ...]


PublicActionResult = (
    PublicRollResult | PublicGroupRoll | PublicChanges | PublicSheet | PublicDice | None
)


class PublicCall(Call):
    """A call, without its DC or difficulty if those are hidden."""


class PublicTurns(TurnOrder):
    """The turn order, without totals."""


class PublicClocks(Clocks):
    """The table's clocks, without the secret ones."""
