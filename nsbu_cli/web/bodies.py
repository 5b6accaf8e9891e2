"""What each route takes, and what it asks of the referee."""

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from nsbu_cli.referee.player_referee import OpenRoll, PlayerReferee
from nsbu_cli.referee.results import DiceResult
from nsbu_cli.rules.sheets.sheet import Sheet


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    character: str

    def carry_out(self, referee: PlayerReferee) -> OpenRoll | Sheet | DiceResult:
        raise NotImplementedError


class RollBody(Body):
    check: str
    dc: int | None = None
    difficulty: int | str | None = None
    bonus: int | str | list[int | str] | None = None
    advantage: bool = Field(False, validation_alias=AliasChoices("advantage", "adv"))
    disadvantage: bool = Field(False, validation_alias=AliasChoices("disadvantage", "dis"))
    take_half: bool = False
    harmless: bool = False
    note: str | None = None
    effects: list[str] = Field([], validation_alias=AliasChoices("effects", "with"))
    using: str | None = None

    def carry_out(self, referee: PlayerReferee) -> OpenRoll:
        declared = self.model_dump(exclude={"character", "check"})
        return referee.roll(self.character, self.check, **declared)


class SpendBody(Body):
    roll: str
    tokens: int | str
    friend: str | None = Field(None, alias="from")

    def carry_out(self, referee: PlayerReferee) -> OpenRoll:
        return referee.spend(self.character, self.roll, self.tokens, self.friend)


class InvokeBody(Body):
    name: str
    roll: str | None = None

    def carry_out(self, referee: PlayerReferee) -> OpenRoll | Sheet:
        return referee.invoke(self.character, self.name, self.roll)


class TrackBody(Body):
    name: str
    by: int

    def carry_out(self, referee: PlayerReferee) -> Sheet:
        return referee.move_counter(self.character, self.name, self.by)


class DiceBody(Body):
    expression: str

    def carry_out(self, referee: PlayerReferee) -> DiceResult:
        return referee.dice(self.character, self.expression)


BODIES: dict[str, type[Body]] = {
    "roll": RollBody,
    "spend": SpendBody,
    "invoke": InvokeBody,
    "track": TrackBody,
    "dice": DiceBody,
}
