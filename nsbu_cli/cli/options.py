"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli.completion import complete_character, complete_check
from nsbu_cli.cli.context import Call
from nsbu_cli.rules.checks.declaring import read_bonuses
from nsbu_cli.rules.checks.verdict import DIFFICULTY_SPELLINGS, read_dc, read_difficulty
from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.rules.sheets.roll import Declaration, Edge
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.text import plain_text

Character = Annotated[
    str | None,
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
Everyone = Annotated[bool, Option("--all", help="For everyone at the table.")]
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
        autocompletion=lambda: [name for name, _ in DIFFICULTY_SPELLINGS],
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

Faces = Annotated[
    str | None, Option("--faces", metavar="4,6,5", help="Real dice, in the order thrown.")
]
Manual = Annotated[bool, Option("--manual", help="Ask for each face of real dice.")]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Roll repeatably.")]


def require_one_or_all(call: Call, everyone: bool) -> None:
    if everyone and call.named is not None:
        raise Misuse("Name one character or give --all, not both.")


def declare(
    *,
    dc: int | None = None,
    difficulty: str | None = None,
    bonuses: list[str] | None = None,
    adv: bool = False,
    dis: bool = False,
    take_half: bool = False,
    harmless: bool = False,
    note: str | None = None,
) -> Declaration:
    """The options of a check, as a declaration that still lacks the check itself."""
    if dc is not None and difficulty is not None:
        raise Misuse("Give --dc or --difficulty, not both.")
    edge: Edge | None = None if adv == dis else "advantage" if adv else "disadvantage"
    if take_half and edge:
        raise Misuse("--take-half rolls no die, so it goes with neither --adv nor --dis.")
    modifier, extra_dice = read_bonuses(bonuses or [])
    return Declaration(
        dc=None if dc is None else read_dc(dc),
        difficulty=None if difficulty is None else read_difficulty(difficulty),
        modifier=modifier,
        extra_dice=extra_dice,
        edge=edge,
        take_half=take_half,
        harmless=harmless,
        note=plain_text(note, "the note") if note and note.strip() else None,
    )
