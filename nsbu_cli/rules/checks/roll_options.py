"""Checking what is declared of a check."""

from collections.abc import Sequence
from typing import Annotated, TypedDict, Unpack

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Misuse, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.text_formatting import plain_text, quoted
from nsbu_cli.common.value_parsing import as_integer, several, whole_number
from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.games.ability_scores import read_bonus
from nsbu_cli.rules.sheets.effect_terms import Edge, read_dice, require_few_extra_dice
from nsbu_cli.rules.sheets.roll import Declaration

Dc = Annotated[int | None, Option("The total to reach.")]
Difficulty = Annotated[
    int | str | None,
    Option("Flux: from easy to damn-near-impossible.", "NAME|N", holds=Holds.DIFFICULTY),
]
Bonus = Annotated[
    int | str | Sequence[int | str] | None, Option("Add to the sheet's bonus. Signed.", "N|1d4")
]
Harmless = Annotated[bool, Option("A Tough check that cannot hurt.")]
Note = Annotated[str | None, Option("What it is for, for the log.", "TEXT", holds=Holds.TEXT)]


Extra = Annotated[str | None, Option("5e: more damage for an attack.", "2d6", holds=Holds.DAMAGE)]


class CheckOptions(TypedDict, total=False):
    """The values that may go with a check."""

    dc: Dc
    difficulty: Difficulty
    bonus: Bonus
    advantage: Annotated[bool, Option("Advantage on the first die.", word="adv")]
    disadvantage: Annotated[bool, Option("Disadvantage on the first die.", word="dis")]
    take_half: Annotated[bool, Option("Classic: take half the die, unrolled.")]
    harmless: Harmless
    note: Note
    effects: Annotated[
        str | Sequence[str] | None, Option("Invoke an effect.", "NAME", "with", Holds.EFFECT)
    ]
    using: Annotated[str | None, Option("Roll another die for it.", "DIE", holds=Holds.CHECK)]


class RollOptions(CheckOptions, total=False):
    """With those that only the GM may give."""

    damage: Annotated[
        str | None, Option("5e: what failing costs. A pass takes half.", "8d6", holds=Holds.DAMAGE)
    ]
    extra: Extra
    no_half: Annotated[bool, Option("A pass takes no damage.")]


def declare(**options: Unpack[CheckOptions]) -> Declaration:
    """Check a roll's options, and make a declaration that still lacks the check's name."""
    dc, difficulty, note = options.get("dc"), options.get("difficulty"), options.get("note")
    if dc is not None and difficulty is not None:
        raise Misuse(Wording("Give {dc} or {difficulty}, not both."))
    edges = options.get("advantage", False), options.get("disadvantage", False)
    if options.get("take_half") and net_edge(*edges):
        message = (
            "{take_half} rolls no die, so it goes with neither {advantage} nor {disadvantage}."
        )
        raise Misuse(Wording(message))
    modifier, extra_dice = read_bonuses(several(options.get("bonus")))
    return Declaration(
        dc=None if dc is None else read_dc(dc),
        difficulty=None if difficulty is None else str(difficulty) or "?",
        modifier=modifier,
        extra_dice=extra_dice,
        edge=net_edge(*edges),
        edges_cancel=all(edges),
        effects=tuple(several(options.get("effects"))),
        using=next(iter(several(options.get("using"))), None),
        take_half=bool(options.get("take_half")),
        harmless=bool(options.get("harmless")),
        note=plain_text(note, "the note") if note and str(note).strip() else None,
    )


def net_edge(advantage: bool, disadvantage: bool) -> Edge | None:
    """Advantage, disadvantage, or None where there is neither or they cancel out."""
    if bool(advantage) == bool(disadvantage):
        return None
    return "advantage" if advantage else "disadvantage"


def read_bonuses(typed: Sequence[str]) -> tuple[int, tuple[int, ...]]:
    """Add up bonuses such as '+2' and '-1d4' into a modifier and a list of extra dice."""
    modifier = 0
    dice: list[int] = []
    for bonus in typed:
        if as_integer(bonus) is not None:
            modifier += read_bonus(bonus)
        elif extra := read_dice(bonus):
            dice += extra
            require_few_extra_dice(len(dice))
        else:
            raise Misuse(f"A bonus is a number or dice, such as -2 or 1d4, not {quoted(bonus)}.")
    return whole_number(modifier, limits.BONUS, "the added bonus"), tuple(dice)
