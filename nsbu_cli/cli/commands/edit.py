"""Changing a sheet by command."""

from typing import Annotated

from typer import Option

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.showing import present_change
from nsbu_cli.rules.games.scores import Build, read_level, read_scores
from nsbu_cli.rules.sheets.editing import Edit, Pairs, apply_edit
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import comma_list

Many = list[str] | None
Name = Annotated[str | None, Option("--name", metavar="NAME", help="The character's name.")]
Tokens = Annotated[int | None, Option("--tokens", metavar="N", help="The tokens held.")]
Dice = Annotated[Many, Option("--die", metavar="dex=d8", help="A die's size. Repeatable.")]
Bonuses = Annotated[
    Many, Option("--bonus", metavar="stealth=7", help="An ability's moves its checks. Repeatable.")
]
Checks = Annotated[
    Many, Option("--check", metavar="longsword=str", help="Add a check, or =none to remove it.")
]
Mastery = Annotated[Many, Option("--mastery", metavar="tech=1", help="Flux: a skill's mastery.")]
HouseRules = Annotated[
    Many, Option("--house-rule", metavar="ties_pass=true", help="Change a setting. Repeatable.")
]
Scores = Annotated[
    str | None, Option("--scores", metavar="10,16,14,8,12,13", help="5e: work out all bonuses.")
]
Level = Annotated[int | None, Option("--level", metavar="N", help="With --scores; 1 if left out.")]
Proficient = Annotated[
    Many, Option("--proficient", metavar="stealth,dex-save", help="With --scores.")
]
Expertise = Annotated[Many, Option("--expertise", metavar="stealth", help="With --scores.")]


def edit(
    call: Call,
    name: Name = None,
    tokens: Tokens = None,
    die: Dice = None,
    bonus: Bonuses = None,
    check: Checks = None,
    mastery: Mastery = None,
    house_rule: HouseRules = None,
    scores: Scores = None,
    level: Level = None,
    proficient: Proficient = None,
    expertise: Expertise = None,
) -> None:
    """Change a character's name, dice, bonuses, tokens or house rules.

    For a level-up, give --scores again with every proficiency.

    Examples:
        nsbu edit --die dex=d8 --bonus stealth=7
        nsbu edit --scores 10,16,14,8,12,13 --level 5 --proficient stealth,dex-save
    """
    build = read_build(scores, level, proficient, expertise)
    wanted = Edit(name, tokens, build, *map(pairs, (die, bonus, check, mastery, house_rule)))
    if wanted == Edit():
        raise Misuse("Say what to change, such as --tokens 3 or --die dex=d8.", fix="edit --help")
    present_change(call, *call.change_sheet(lambda sheet: apply_edit(sheet, wanted)))


def pairs(typed: Many) -> Pairs:
    found = []
    for text in typed or ():
        name, equals, value = text.rpartition("=")
        if not (equals and name.strip()):
            raise Misuse(f"Write NAME=VALUE, such as dex=d8 or stealth=7, not {quoted(text)}.")
        found.append((name, value))
    return tuple(found)


def read_build(
    scores: str | None, level: int | None, proficient: Many, expertise: Many
) -> Build | None:
    if scores is not None:
        return Build(
            read_scores(scores),
            1 if level is None else read_level(level),
            tuple(comma_list(",".join(proficient or ()))),
            tuple(comma_list(",".join(expertise or ()))),
        )
    if level is not None or proficient or expertise:
        raise Misuse(
            "--level, --proficient and --expertise need --scores, "
            "because a sheet keeps only the bonuses that come of them."
        )
    return None
