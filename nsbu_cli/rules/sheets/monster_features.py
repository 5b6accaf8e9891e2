"""The parts of a monster's stat block that are not attacks. Only such sheets load this module."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import parse_name
from nsbu_cli.common.text_formatting import validate_text

LEGENDARY_ACTIONS_PER_ROUND = 3
_Name = Annotated[str, AfterValidator(parse_name)]
_Names = Annotated[tuple[_Name, ...], Field(max_length=limits.ATTACKS)]
_Count = Annotated[int, Field(ge=0, le=limits.USES.high)]


def _validate_note(text: str) -> str:
    return validate_text(text, "the note")


class _Feature(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class LegendaryAction(_Feature):
    name: _Name
    cost: Annotated[int, Field(ge=1, le=LEGENDARY_ACTIONS_PER_ROUND)] = 1
    uses_one_of: _Names = ()  # The GM resolves any that is not one of the sheet's attacks.
    is_legendary_only: bool = False  # Whether those attacks cannot be made as ordinary actions.


class Regeneration(_Feature):
    hp: _Count
    stopped_by: _Names = ()  # Types of damage.
    at_0_hp: bool = False
    is_stopped: bool = False  # By damage taken since the start of its last turn.


class MonsterFeatures(_Feature):
    legendary_actions: Annotated[tuple[LegendaryAction, ...], Field(max_length=limits.ATTACKS)] = ()
    legendary_actions_used: _Count = 0
    legendary_resistance: _Count = 0
    legendary_resistance_used: _Count = 0
    regeneration: Regeneration | None = None
    reactions: _Names = ()
    other_actions: _Names = ()  # Those that the GM resolves.
    # The part of its multiattack that depends on a hit, a target or a choice.
    multiattack_also: Annotated[str, AfterValidator(_validate_note)] | None = None

    @property
    def legendary_actions_left(self) -> int:
        return max(0, LEGENDARY_ACTIONS_PER_ROUND - self.legendary_actions_used)

    @property
    def legendary_resistance_left(self) -> int:
        return max(0, self.legendary_resistance - self.legendary_resistance_used)
