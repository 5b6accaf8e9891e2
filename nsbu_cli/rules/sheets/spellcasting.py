"""A sheet's spellcasting numbers. Only the sheets of casters load this module."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import parse_name

SpellName = Annotated[str, AfterValidator(parse_name)]
_Count = Annotated[int, Field(ge=0, le=limits.USES.high)]


class Spellcasting(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    ability: Literal["str", "dex", "con", "int", "wis", "cha"]
    dc: Annotated[int, Field(ge=limits.DC.low, le=limits.DC.high)]
    bonus: Annotated[int, Field(ge=limits.BONUS.low, le=limits.BONUS.high)]
    level: Annotated[int, Field(ge=1, le=limits.LEVEL.high)] | None = None  # Else the sheet's.
    slots: dict[Annotated[str, Field(pattern="^[1-9]$")], _Count] = {}  # By level. Only shown.
    spells: Annotated[tuple[SpellName, ...], Field(max_length=limits.EFFECTS)] = ()
    per_day: dict[SpellName, _Count] = {}  # Only shown.
