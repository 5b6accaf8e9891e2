"""Annotated parameter types that several actions share."""

from collections.abc import Sequence
from typing import Annotated

from nsbu_cli.actions.framework.context import CharacterRef, OneOrManyNames
from nsbu_cli.common.parameters import Option, ValueKind

CharacterParam = Annotated[
    CharacterRef,
    Option("A character, or the path of a sheet.", "NAME", "character", ValueKind.CHARACTER),
]
GroupParam = Annotated[
    OneOrManyNames,
    Option(
        "Apply it to these characters, or to villains or everyone.", "a,b", "who", ValueKind.GROUP
    ),
]
GiverParam = Annotated[
    OneOrManyNames,
    Option("Who causes it. The players are told the name.", "NAME", "from", ValueKind.CHARACTER),
]
CheckParam = Annotated[
    str,
    Option("An ability, save or skill. You may shorten it.", "CHECK", value_kind=ValueKind.CHECK),
]
GameParam = Annotated[
    str | None, Option("The game: 5e, flux or classic.", "NAME", "rules", ValueKind.GAME)
]
ReasonParam = Annotated[
    str | None, Option("A reason, which is saved in your log.", "TEXT", value_kind=ValueKind.TEXT)
]
SecretParam = Annotated[bool, Option("Hide it from the players.")]
FacesParam = Annotated[
    Sequence[int] | None, Option("The numbers that real dice showed, in the order rolled.", "4,6,5")
]
SeedParam = Annotated[int | None, Option("Use this seed, to get the same dice each time.")]
