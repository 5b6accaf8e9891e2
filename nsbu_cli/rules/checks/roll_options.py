"""The options of a check, and their validation into a `Declaration`."""

from collections.abc import Sequence
from typing import Annotated, TypedDict, Unpack

from nsbu_cli.common import limits
from nsbu_cli.common.errors import MessageTemplate, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.text_formatting import quoted, validate_text
from nsbu_cli.common.value_parsing import as_string_list, parse_int_in_range, try_parse_int
from nsbu_cli.rules.checks.verdict import parse_dc
from nsbu_cli.rules.games.ability_scores import parse_bonus
from nsbu_cli.rules.sheets.effect_terms import (
    AdvantageState,
    parse_extra_dice,
    validate_extra_dice_count,
)
from nsbu_cli.rules.sheets.roll import Declaration

DcOption = Annotated[int | None, Option("The total to reach.")]
DifficultyOption = Annotated[
    int | str | None,
    Option("Flux: from easy to damn-near-impossible.", "NAME|N", value_kind=ValueKind.DIFFICULTY),
]
BonusOption = Annotated[
    int | str | Sequence[int | str] | None, Option("Add to the sheet's bonus. Signed.", "N|1d4")
]
HarmlessOption = Annotated[bool, Option("A Tough check that cannot hurt.")]
NoteOption = Annotated[
    str | None, Option("What it is for, for the log.", "TEXT", value_kind=ValueKind.TEXT)
]


ExtraDamageOption = Annotated[
    str | None, Option("5e: more damage for an attack.", "2d6", value_kind=ValueKind.DAMAGE)
]


class CheckOptions(TypedDict, total=False):
    """The options that any check accepts."""

    dc: DcOption
    difficulty: DifficultyOption
    bonus: BonusOption
    advantage: Annotated[bool, Option("Advantage on the first die.", cli_name="adv")]
    disadvantage: Annotated[bool, Option("Disadvantage on the first die.", cli_name="dis")]
    take_half: Annotated[bool, Option("Classic: take half the die, unrolled.")]
    harmless: HarmlessOption
    note: NoteOption
    effects: Annotated[
        str | Sequence[str] | None, Option("Invoke an effect.", "NAME", "with", ValueKind.EFFECT)
    ]
    using: Annotated[
        str | None, Option("Roll another die for it.", "DIE", value_kind=ValueKind.CHECK)
    ]


class RollOptions(CheckOptions, total=False):
    """The check options, plus those that only the GM may give."""

    damage: Annotated[
        str | None,
        Option("5e: what failing costs. A pass takes half.", "8d6", value_kind=ValueKind.DAMAGE),
    ]
    extra: ExtraDamageOption
    no_half: Annotated[bool, Option("A pass takes no damage.")]


def build_declaration(**options: Unpack[CheckOptions]) -> Declaration:
    """Validate a roll's options, and return a declaration that still lacks the check's name."""
    dc, difficulty, note = options.get("dc"), options.get("difficulty"), options.get("note")
    if dc is not None and difficulty is not None:
        raise UsageError(MessageTemplate("Give {dc} or {difficulty}, not both."))
    edges = options.get("advantage", False), options.get("disadvantage", False)
    if options.get("take_half") and net_advantage_state(*edges):
        message = (
            "{take_half} rolls no die, so it goes with neither {advantage} nor {disadvantage}."
        )
        raise UsageError(MessageTemplate(message))
    modifier, extra_dice = parse_bonuses(as_string_list(options.get("bonus")))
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


def parse_bonuses(typed: Sequence[str]) -> tuple[int, tuple[int, ...]]:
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
