"""Changing a sheet by command."""

from typing import Annotated

from typer import Option

from nsbu_cli.cli.answers import answer_change
from nsbu_cli.cli.context import Call
from nsbu_cli.referee.characters import Characters
from nsbu_cli.rules.sheets.editing import Pairs
from nsbu_cli.rules.sheets.making import Edits
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.text import quoted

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
    values = edits(
        tokens, die, bonus, check, mastery, house_rule, scores, level, proficient, expertise
    )
    answer_change(
        call, call.referee(Characters).edit(character=call.character, name=name, **values)
    )


def edits(
    tokens: int | None,
    die: Many,
    bonus: Many,
    check: Many,
    mastery: Many,
    house_rule: Many,
    scores: str | None,
    level: int | None,
    proficient: Many,
    expertise: Many,
) -> Edits:
    return Edits(
        tokens=tokens,
        dice=_pairs(die),
        bonuses=_pairs(bonus),
        checks=_pairs(check),
        mastery=_pairs(mastery),
        house_rules=_pairs(house_rule),
        scores=scores,
        level=level,
        proficient=proficient,
        expertise=expertise,
    )


def _pairs(typed: Many) -> Pairs:
    found = []
    for text in typed or ():
        name, equals, value = text.rpartition("=")
        if not (equals and name.strip()):
            raise Misuse(f"Write NAME=VALUE, such as dex=d8 or stealth=7, not {quoted(text)}.")
        found.append((name, value))
    return tuple(found)
