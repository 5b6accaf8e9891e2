"""The parts of a monster's stat block that are not attacks. Only such sheets load this module."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import parse_name

LEGENDARY_ACTIONS_PER_ROUND = 3
_Name = Annotated[str, AfterValidator(parse_name)]
_Names = Annotated[tuple[_Name, ...], Field(max_length=limits.ATTACKS)]
_Count = Annotated[int, Field(ge=0, le=limits.USES.high)]


class _Feature(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class LegendaryAction(_Feature):
    name: _Name
    cost: Annotated[int, Field(ge=1, le=LEGENDARY_ACTIONS_PER_ROUND)] = 1
    uses_one_of: _Names = ()  # Keys of the sheet's attacks. With none, the GM resolves it.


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
