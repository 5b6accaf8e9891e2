"""Judging or correcting the open roll afterwards."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.completion import complete_check
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import change_with_care
from nsbu_cli.cli.showing import Judged, present_roll, record
from nsbu_cli.rules.checks import resolver
from nsbu_cli.rules.checks.faces import RandomFaces
from nsbu_cli.rules.checks.verdict import read_dc
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.table.draft import Draft
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import as_integer

_RULINGS = {"pass": True, "fail": False}


def verdict(
    call: Call,
    ruling: Annotated[
        str,
        Argument(metavar="pass|fail|DC", help="The GM's word.", autocompletion=lambda: [*_RULINGS]),
    ],
    yes: shared.Yes = False,
) -> None:
    """Judge the last roll, when the GM names the result or the DC afterwards.

    Examples:
        nsbu verdict 12
        nsbu verdict fail
    """
    passed = _RULINGS.get(ruling.lower())
    if passed is None and as_integer(ruling) is None:
        raise Misuse(f"A verdict is pass, fail or a DC, not {quoted(ruling)}.")
    dc = read_dc(ruling) if passed is None else None

    def apply(draft: Draft) -> Judged:
        seat = call.last_roller(draft.roster)
        return record(draft, seat, resolver.give_verdict(seat.sheet, passed=passed, dc=dc))

    present_roll(call, *change_with_care(call, apply, sure=yes))


def amend(
    call: Call,
    check: Annotated[
        str | None,
        Option(
            "--check",
            metavar="CHECK",
            help="Another check on the same die.",
            autocompletion=complete_check,
        ),
    ] = None,
    bonus: shared.Bonuses = None,
    difficulty: shared.Difficulty = None,
    harmless: shared.Harmless = False,
    harmful: Annotated[bool, Option("--harmful", help="Take --harmless back.")] = False,
    note: shared.Note = None,
    seed: shared.Seed = None,
    yes: shared.Yes = False,
) -> None:
    """Correct the last roll, and keep its faces.

    Examples:
        nsbu amend --bonus 2
        nsbu amend --check stealth
    """
    if not (check or bonus or difficulty or harmless or harmful or note):
        raise Misuse("Say what to correct: --check, --bonus, --difficulty, --harmless or --note.")
    if harmless and harmful:
        raise Misuse("Give --harmless or --harmful, not both.")
    declared = shared.declare(difficulty=difficulty, bonuses=bonus, harmless=harmless, note=note)

    def apply(draft: Draft) -> Judged:
        seat = call.last_roller(draft.roster)
        correction = declared._replace(
            check=find_check(check, seat.sheet.spellings) if check else ""
        )
        outcome = resolver.amend(seat.sheet, correction, RandomFaces(seed), harmful=harmful)
        return record(draft, seat, outcome)

    present_roll(call, *change_with_care(call, apply, sure=yes or bool(declared.extra_dice)))
