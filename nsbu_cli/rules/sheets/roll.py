"""A check as it was declared and as the dice fell. Everything else is worked out from these."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.words.validation import require_fields

Edge = Literal["advantage", "disadvantage"]


class Declaration(NamedTuple):
    """What the player and the GM say before any die is thrown."""

    check: str = ""
    dc: int | None = None
    difficulty: int | str | None = None  # Each game has its own names.
    modifier: int = 0
    extra_dice: tuple[int, ...] = ()  # Sizes, negative for a die that is subtracted.
    edge: Edge | None = None
    take_half: bool = False
    harmless: bool = False
    note: str | None = None
    real_dice: bool = False
    everyone: bool = False


class Link(NamedTuple):
    """One die of a chain."""

    size: int
    face: int
    boost: int = 0
    mastery: int = 0

    @property
    def value(self) -> int:
        return self.face + self.boost + self.mastery


class ExtraDie(NamedTuple):
    size: int
    value: int  # Negative if the die is subtracted.


class Roll(BaseModel):
    """The record of one check. A failure by choice has no chain."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    check: str
    chain: tuple[Link, ...] = ()
    sheet_bonus: int = 0
    modifier: int = 0
    extra_dice: tuple[ExtraDie, ...] = ()
    edge: Edge | None = None
    dropped_face: int | None = None
    took_half: bool = False
    real_dice: bool = False
    harmless: bool = False
    note: str | None = None

    # At most one of these three says how it is judged.
    named_dc: int | None = None
    difficulty: int | None = None
    ruling: bool | None = None

    # What judging it again has to take back.
    credited: int = 0
    stress_before: int = 0
    injury_before: str | None = None

    seal: str = ""

    @property
    def bonus(self) -> int:
        return self.sheet_bonus + self.modifier + sum(die.value for die in self.extra_dice)

    @property
    def total(self) -> int:
        return sum(link.value for link in self.chain) + self.bonus

    def points_to_blow_up(self, rules: Ruleset) -> int | None:
        """What the last die still lacks, or None if it never blows up."""
        last = self.chain[-1]
        return None if self.took_half else rules.points_to_blow_up(last.size, last.value)

    def changed(self, **values: object) -> "Roll":
        require_fields(Roll, values)
        return Roll.model_validate(vars(self) | values)
