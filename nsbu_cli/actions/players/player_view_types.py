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
from nsbu_cli.storage.journal.log_entry import Entry, Touch
from nsbu_cli.storage.journal.log_reading import Event

SeenSheet = NewType("SeenSheet", Sheet)
SeenTitle = NewType("SeenTitle", str)


class SeenRoll(RollRecord):
    """What is hidden is blank."""

    against: "SeenRoll | None"


class SeenDice(TypedDict):
    expression: str
    working: str
    total: int
    label: NotRequired[str]
    character: NotRequired[str]


class SeenTouch(Touch):
    roll: SeenRoll | None


class SeenEntry(Entry):
    touches: tuple[SeenTouch, ...]
    dice: SeenDice | None

    @property
    def seen_rolls(self) -> list[SeenRoll]:
        return cast("list[SeenRoll]", self.rolls_made)


class SeenEvent(Event):
    entry: SeenEntry


class SeenResult(RollResult):
    """A hero's roll, with the ways out that a player may take."""

    record: SeenRoll

    @property
    def sheet(self) -> SeenSheet:
        return SeenSheet(self.character.sheet)


class SeenChange(NamedTuple):
    """What a tap that rolled nothing has done."""

    sheet: SeenSheet
    differences: tuple[tuple[Difference, ...], ...]  # For each hero whom it changed.
    advice: tuple[str, ...]


class SeenGroup(NamedTuple):
    """The saves that a hero's action forced."""

    rolls: tuple[SeenRoll, ...]


class SeenFoe(NamedTuple):
    name: str
    conditions: tuple[Effect, ...]


SeenAnswer = SeenResult | SeenGroup | SeenChange | SeenSheet | SeenDice | None


class SeenCall(Call):
    """With no DC or difficulty if those are hidden."""


class SeenTurns(TurnOrder):
    """By name alone."""


class SeenClocks(Clocks):
    """Without the secret ones."""
