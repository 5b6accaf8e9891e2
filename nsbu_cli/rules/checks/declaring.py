"""Checking what is declared of a check."""

from collections.abc import Sequence
from typing import TypedDict

from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.games.scores import read_bonus
from nsbu_cli.rules.sheets.effect_terms import read_dice, require_few_extra_dice
from nsbu_cli.rules.sheets.roll import Declaration, Edge
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Misuse, clash
from nsbu_cli.words.text import plain_text, quoted
from nsbu_cli.words.values import as_integer, several, whole_number


class Declared(TypedDict, total=False):
    """The values that may go with a check."""

    dc: int | None
    difficulty: int | str | None
    bonus: int | str | Sequence[int | str] | None
    advantage: bool
    disadvantage: bool
    take_half: bool
    harmless: bool
    note: str | None
    effects: str | Sequence[str] | None
    using: str | None
    secret: bool


def declare(
    *,
    dc: int | None = None,
    difficulty: int | str | None = None,
    bonus: int | str | Sequence[int | str] | None = None,
    advantage: bool = False,
    disadvantage: bool = False,
    take_half: bool = False,
    harmless: bool = False,
    note: str | None = None,
    effects: str | Sequence[str] | None = None,
    using: str | None = None,
    secret: bool = False,
) -> Declaration:
    """A declaration that still lacks the check itself."""
    if dc is not None and difficulty is not None:
        raise clash("Give `dc` or `difficulty`, not both.")
    edge = net_edge(advantage, disadvantage)
    if take_half and edge:
        raise clash(
            "`take_half` rolls no die, so it goes with neither `advantage` nor `disadvantage`."
        )
    modifier, extra_dice = read_bonuses(several(bonus))
    return Declaration(
        dc=None if dc is None else read_dc(dc),
        difficulty=None if difficulty is None else str(difficulty) or "?",
        modifier=modifier,
        extra_dice=extra_dice,
        edge=edge,
        edges_cancel=bool(advantage and disadvantage),
        effects=tuple(several(effects)),
        using=None if using is None else str(using),
        secret=bool(secret),
        take_half=bool(take_half),
        harmless=bool(harmless),
        note=plain_text(note, "the note") if note and str(note).strip() else None,
    )


def net_edge(advantage: bool, disadvantage: bool) -> Edge | None:
    if bool(advantage) == bool(disadvantage):
        return None
    return "advantage" if advantage else "disadvantage"


def read_bonuses(typed: Sequence[str]) -> tuple[int, tuple[int, ...]]:
    """Add up terms such as '+2' and '-1d4' into a modifier and a list of extra dice."""
    modifier = 0
    dice: list[int] = []
    for term in typed:
        if as_integer(term) is not None:
            modifier += read_bonus(term)
        elif extra := read_dice(term):
            dice += extra
            require_few_extra_dice(len(dice))
        else:
            raise Misuse(f"A bonus is a number or dice, such as -2 or 1d4, not {quoted(term)}.")
    return whole_number(modifier, limits.BONUS, "the added bonus"), tuple(dice)
