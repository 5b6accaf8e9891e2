"""What players may see, as types. Only the filter in `player_view.py` makes these.

Each narrows the GM's value of the same shape. So wording that both share takes either, and
whatever is for players asks for one of these, and cannot be given the GM's.
"""

from typing import NamedTuple, NewType, NotRequired, TypedDict, cast

from nsbu_cli.actions.framework.results import Call, RollResult, TurnOrder
from nsbu_cli.rules.counters.updating import Clocks
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_entry import CharacterChange, LogEntry
from nsbu_cli.storage.journal.log_reading import LogEvent

PublicSheet = NewType("PublicSheet", Sheet)
PublicTitle = NewType("PublicTitle", str)


class PublicRoll(RollRecord):
    """What is hidden is blank."""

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
    """A hero's roll, with the ways out that a player may take."""

    record: PublicRoll

    @property
    def sheet(self) -> PublicSheet:
        return PublicSheet(self.character.sheet)


class PublicChanges(NamedTuple):
    """What a tap that rolled nothing has done."""

    sheet: PublicSheet
    differences: tuple[tuple[Difference, ...], ...]  # For each hero whom it changed.
    advice: tuple[str, ...]


class PublicGroupRoll(NamedTuple):
    """The saves that a hero's action forced."""

    rolls: tuple[PublicRoll, ...]


class PublicFoe(NamedTuple):
    name: str
    conditions: tuple[Effect, ...]


PublicActionResult = (
    PublicRollResult | PublicGroupRoll | PublicChanges | PublicSheet | PublicDice | None
)


class PublicCall(Call):
    """With no DC or difficulty if those are hidden."""


class PublicTurns(TurnOrder):
    """By name alone."""


class PublicClocks(Clocks):
    """Without the secret ones."""
