"""The options of a check, and their validation into a `Declaration`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict, Unpack

from nsbu_cli.common import limits
from nsbu_cli.common.errors import MessageTemplate, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.text_formatting import quoted, validate_text
from nsbu_cli.common.value_parsing import as_string_list, parse_int_in_range, try_parse_int
from nsbu_cli.rules.checks.verdict import parse_dc
from nsbu_cli.rules.sheets.ability_scores import parse_bonus
from nsbu_cli.rules.sheets.effect_terms import (
    AdvantageState,
    parse_extra_dice,
    validate_extra_dice_count,
)
from nsbu_cli.rules.sheets.roll import Declaration

DcOption = Annotated[int | None, Option("The difficulty class: the total needed to pass.")]
DifficultyOption = Annotated[
    int | str | None,
    Option(
        "Flux: a named difficulty, from easy to damn-near-impossible.",
        "NAME|N",
        value_kind=ValueKind.DIFFICULTY,
    ),
]
BonusOption = Annotated[
    int | str | Sequence[int | str] | None,
    Option("Add a number or dice to the roll. A minus sign subtracts.", "N|1d4"),
]
HarmlessOption = Annotated[bool, Option("Make a Tough check cause no harm if it fails.")]
NoteOption = Annotated[
    str | None,
    Option("A note for the log, such as what the roll is for.", "TEXT", value_kind=ValueKind.TEXT),
]


ExtraDamageOption = Annotated[
    str | None, Option("5e: add this damage to an attack.", "2d6", value_kind=ValueKind.DAMAGE)
]


class CheckOptions(TypedDict, total=False):
    """The options that any check accepts."""

    dc: DcOption
    difficulty: DifficultyOption
    bonus: BonusOption
    advantage: Annotated[bool, Option("Roll the first die with advantage.", cli_name="adv")]
    disadvantage: Annotated[bool, Option("Roll the first die with disadvantage.", cli_name="dis")]
    take_half: Annotated[bool, Option("Classic: take half the die's size instead of rolling.")]
    harmless: HarmlessOption
    note: NoteOption
    effects: Annotated[
        str | Sequence[str] | None,
        Option("Use this effect on the roll.", "NAME", "with", ValueKind.EFFECT),
    ]
    using: Annotated[
        str | None,
        Option("Roll this die instead of the check's own.", "DIE", value_kind=ValueKind.CHECK),
    ]


class RollOptions(CheckOptions, total=False):
    """The check options, plus those that only the GM may give."""

    damage: Annotated[
        str | None,
        Option(
            "5e: the damage for failing the save. A pass takes half.",
            "8d6",
            value_kind=ValueKind.DAMAGE,
        ),
    ]
    extra: ExtraDamageOption
    no_half: Annotated[bool, Option("5e: a passed save takes no damage instead of half.")]


def build_declaration(**options: Unpack[CheckOptions]) -> Declaration:
    """Validate a roll's options, and return a declaration that still lacks the check's name."""
    dc, difficulty, note = options.get("dc"), options.get("difficulty"), options.get("note")
    if dc is not None and difficulty is not None:
        raise UsageError(MessageTemplate("Give {dc} or {difficulty}, not both."))
    edges = options.get("advantage", False), options.get("disadvantage", False)
    if options.get("take_half") and net_advantage_state(*edges):
        message = (
            "{take_half} rolls no die, so it cannot be used with {advantage} or {disadvantage}."
        )
        raise UsageError(MessageTemplate(message))
    modifier, extra_dice = _parse_bonuses(as_string_list(options.get("bonus")))
    return Declaration(
        dc=None if dc is None else parse_dc(dc),
        difficulty=None if difficulty is None else str(difficulty) or "?",
        modifier=modifier,
        extra_dice=extra_dice,
        edge=net_advantage_state(*edges),
        edges_cancel=all(edges),
        effects=tuple(as_string_list(options.get("effects"))),
        using=next(iter(as_string_list(options.get("using"))), None),
        take_half=bool(options.get("take_half")),
        harmless=bool(options.get("harmless")),
        note=validate_text(note, "the note") if note and str(note).strip() else None,
    )


def net_advantage_state(advantage: bool, disadvantage: bool) -> AdvantageState | None:
    """Advantage, disadvantage, or None where there is neither or they cancel out."""
    if bool(advantage) == bool(disadvantage):
        return None
    return "advantage" if advantage else "disadvantage"


def _parse_bonuses(typed: Sequence[str]) -> tuple[int, tuple[int, ...]]:
    """Add up bonuses such as '+2' and '-1d4' into a modifier and a list of extra dice."""
    modifier = 0
    dice: list[int] = []
    for bonus in typed:
        if try_parse_int(bonus) is not None:
            modifier += parse_bonus(bonus)
        elif extra := parse_extra_dice(bonus):
            dice += extra
            validate_extra_dice_count(len(dice))
        else:
            raise UsageError(
                f"A bonus is a number or dice, such as -2 or 1d4, not {quoted(bonus)}."
            )
    return parse_int_in_range(modifier, limits.BONUS, "the added bonus"), tuple(dice)
