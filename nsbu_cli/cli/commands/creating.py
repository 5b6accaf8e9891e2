"""Making a character."""

from typing import Annotated, Any

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.commands import edit as editing
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.interview import interview
from nsbu_cli.referee.characters import Characters
from nsbu_cli.referee.seating import Seating
from nsbu_cli.views.documents import characters_document, sheet_document
from nsbu_cli.words.errors import Misuse, way

Skills = Annotated[
    str | None, Option("--skills", metavar="a,b,c", help="Flux, classic: your own skill list.")
]
Like = Annotated[
    str | None,
    Option(
        "--like",
        metavar="NAME",
        help="Take that character's game, skill list and house rules.",
        autocompletion=complete_character,
    ),
]


def new_character(
    call: Call,
    words: Annotated[
        list[str] | None, Argument(metavar="[NAME]", help="Leave it out to be asked step by step.")
    ] = None,
    rules: shared.Game = None,
    skills: Skills = None,
    like: Like = None,
    name: editing.Name = None,
    tokens: editing.Tokens = None,
    die: editing.Dice = None,
    bonus: editing.Bonuses = None,
    check: editing.Checks = None,
    mastery: editing.Mastery = None,
    house_rule: editing.HouseRules = None,
    scores: editing.Scores = None,
    level: editing.Level = None,
    proficient: editing.Proficient = None,
    expertise: editing.Expertise = None,
) -> None:
    """Make a character, who becomes the active one.

    Examples:
        nsbu new-character
        nsbu new-character Mara Quick --scores 10,16,14,8,12,13 --proficient stealth
        nsbu new-character Nyx --rules flux --skills hack,drive,tough
    """
    values: dict[str, Any] = {
        "name": _name(words, name),
        "rules": rules,
        "skills": skills,
        "like": like,
        **editing.edits(
            tokens, die, bonus, check, mastery, house_rule, scores, level, proficient, expertise
        ),
    }
    made = call.referee(Characters).new_character(
        **interview(call, values) if values["name"] is None else values
    )
    call.now_active()
    call.answer(sheet_document(made.sheet), lambda: showing.sheets.arrival_view(call, made))


def villain(
    call: Call,
    words: Annotated[list[str] | None, Argument(metavar="NAME", help="Who it is.")] = None,
    count: Annotated[int | None, Option("--count", metavar="N", help="So many, numbered.")] = None,
    rules: shared.Game = None,
    skills: Skills = None,
    like: Like = None,
    name: editing.Name = None,
    tokens: editing.Tokens = None,
    die: editing.Dice = None,
    bonus: editing.Bonuses = None,
    check: editing.Checks = None,
    mastery: editing.Mastery = None,
    house_rule: editing.HouseRules = None,
    scores: editing.Scores = None,
    level: editing.Level = None,
    proficient: editing.Proficient = None,
    expertise: editing.Expertise = None,
) -> None:
    """Seat someone whom the GM plays.

    It plays as the active hero does. --like also copies dice and bonuses.

    Examples:
        nsbu villain Krull --die all=d8
        nsbu villain Goon --count 3
    """
    if (name := _name(words, name)) is None:
        raise Misuse("Give the villain a name.", way_out=way("villain", name="Krull"))
    values = editing.edits(
        tokens, die, bonus, check, mastery, house_rule, scores, level, proficient, expertise
    )
    made = call.referee(Seating).villain(
        name, count=count, rules=rules, skills=skills, like=like, **values
    )
    several = characters_document(change.character for change in made.changes)
    document = sheet_document(made.sheet) if count is None else several
    call.answer(document, lambda: showing.sheets.seated_view(call, made))


def _name(words: list[str] | None, option: str | None) -> str | None:
    if words and option is not None:
        raise Misuse("Give the name once: by itself, or after --name.")
    return " ".join(words) if words else option
