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
    OneOrManyNames, Option("For these, or villains, or everyone.", "a,b", "who", ValueKind.GROUP)
]
GiverParam = Annotated[
    OneOrManyNames, Option("Who does it, to tell the players.", "NAME", "from", ValueKind.CHARACTER)
]
CheckParam = Annotated[
    str,
    Option("An ability, save or skill, or its start.", "CHECK", value_kind=ValueKind.CHECK),
]
GameParam = Annotated[str | None, Option("5e, flux or classic.", "NAME", "rules", ValueKind.GAME)]
ReasonParam = Annotated[str | None, Option("Why, for your log.", "TEXT", value_kind=ValueKind.TEXT)]
SecretParam = Annotated[bool, Option("Keep it from the players.")]
FacesParam = Annotated[Sequence[int] | None, Option("Real dice, in the order thrown.", "4,6,5")]
SeedParam = Annotated[int | None, Option("Roll repeatably.")]
