"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli.completion import complete_character, complete_check, complete_effect
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.action import HEROES, Group
from nsbu_cli.rules.games.known import GAMES, difficulty_names
from nsbu_cli.words.errors import Misuse

Character = Annotated[
    list[str] | None,
    Option(
        "-c",
        "--character",
        metavar="NAME",
        help="A character, or the path of a sheet.",
        autocompletion=complete_character,
    ),
]
Folder = Annotated[str | None, Option("--dir", metavar="PATH", help="The table's folder.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document, and ask nothing.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask for confirmation.")]
Everyone = Annotated[bool, Option("--all", help="For every hero who is not away.")]
Chosen = Annotated[
    str | None,
    Option(
        "--who",
        metavar="a,b",
        help="For these, or villains, or everyone.",
        autocompletion=complete_character,
    ),
]
Secret = Annotated[bool, Option("--secret", help="Keep it from the players' screens.")]
Game = Annotated[
    str | None,
    Option("--rules", metavar="NAME", help="5e, flux or classic.", autocompletion=lambda: [*GAMES]),
]

CheckWords = Annotated[
    list[str],
    Argument(
        metavar="CHECK",
        help="An ability, save or skill, or its start.",
        autocompletion=complete_check,
    ),
]
Difficulty = Annotated[
    str | None,
    Option(
        "--difficulty",
        metavar="NAME|N",
        help="Flux: from easy to damn-near-impossible.",
        autocompletion=lambda: [name for name, _ in difficulty_names(GAMES.values())],
    ),
]
Bonuses = Annotated[
    list[str] | None,
    Option("--bonus", metavar="N|1d4", help="Add to the sheet's bonus. Signed, and repeatable."),
]
Advantage = Annotated[bool, Option("--adv", help="Advantage on the first die.")]
Disadvantage = Annotated[bool, Option("--dis", help="Disadvantage on the first die.")]
TakeHalf = Annotated[bool, Option("--take-half", help="Classic: take half the die, unrolled.")]
Harmless = Annotated[bool, Option("--harmless", help="A Tough check that cannot hurt.")]
Note = Annotated[str | None, Option("--note", metavar="TEXT", help="What it is for, for the log.")]

With = Annotated[
    list[str] | None,
    Option(
        "--with",
        metavar="NAME",
        help="Invoke an effect. Repeatable.",
        autocompletion=complete_effect,
    ),
]
Using = Annotated[str | None, Option("--using", metavar="DIE", help="Roll another die for it.")]

Faces = Annotated[
    str | None, Option("--faces", metavar="4,6,5", help="Real dice, in the order thrown.")
]
Manual = Annotated[bool, Option("--manual", help="Ask for each face of real dice.")]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Roll repeatably.")]


def group(call: Call, everyone: bool, who: str | None) -> Group:
    if sum([everyone, who is not None, call.character is not None]) > 1:
        raise Misuse("Name one character, or give --all, or --who: not both.")
    return HEROES if everyone else who
