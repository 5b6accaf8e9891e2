"""The values that several actions take."""

from collections.abc import Sequence
from typing import Annotated

from nsbu_cli.actions.framework.context import Several, Someone
from nsbu_cli.common.parameters import Holds, Option

Who = Annotated[
    Someone, Option("A character, or the path of a sheet.", "NAME", "character", Holds.CHARACTER)
]
Group = Annotated[
    Several, Option("For these, or villains, or everyone.", "a,b", "who", Holds.GROUP)
]
Giver = Annotated[
    Several, Option("Who does it, to tell the players.", "NAME", "from", Holds.CHARACTER)
]
Check = Annotated[
    str,
    Option("An ability, save or skill, or its start.", "CHECK", holds=Holds.CHECK),
]
Game = Annotated[str | None, Option("5e, flux or classic.", "NAME", "rules", Holds.GAME)]
Reason = Annotated[str | None, Option("Why, for your log.", "TEXT", holds=Holds.TEXT)]
Secret = Annotated[bool, Option("Keep it from the players.")]
Faces = Annotated[Sequence[int] | None, Option("Real dice, in the order thrown.", "4,6,5")]
Seed = Annotated[int | None, Option("Roll repeatably.")]
