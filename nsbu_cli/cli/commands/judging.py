"""Judging or correcting the open roll afterwards."""

from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.answers import answer_roll
from nsbu_cli.cli.completion import complete_check
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import with_care
from nsbu_cli.cli.real_dice import RealDice
from nsbu_cli.referee.judging import RULINGS, Judging
from nsbu_cli.referee.results import RollResult
from nsbu_cli.referee.revealing import Revealing
from nsbu_cli.views.documents import characters_document


def verdict(
    call: Call,
    ruling: Annotated[
        str,
        Argument(metavar="pass|fail|DC", help="The GM's word.", autocompletion=lambda: [*RULINGS]),
    ],
    yes: shared.Yes = False,
) -> None:
    """Judge the last roll, when the GM names the result or the DC afterwards.

    Examples:
        nsbu verdict 12
        nsbu verdict fail
    """

    def attempt(allow_fatal: bool) -> RollResult:
        return call.referee(Judging).verdict(
            ruling, character=call.character, allow_fatal=allow_fatal
        )

    answer_roll(call, with_care(call, attempt, sure=yes))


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
    dc: Annotated[int | None, Option("--dc", metavar="N", help="A DC named late.")] = None,
    difficulty: shared.Difficulty = None,
    adv: Annotated[bool, Option("--adv", help="Late help: throw the second die.")] = False,
    harmless: shared.Harmless = False,
    harmful: Annotated[bool, Option("--harmful", help="Take --harmless back.")] = False,
    note: shared.Note = None,
    faces: shared.Faces = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
    yes: shared.Yes = False,
) -> None:
    """Correct the last roll, and keep its faces.

    Examples:
        nsbu amend --bonus 2
        nsbu amend --check stealth
    """
    real = RealDice(call, manual, faces=faces)

    def attempt(allow_fatal: bool) -> RollResult:
        return call.referee(Judging).amend(
            character=call.character,
            check=check,
            bonus=bonus,
            dc=dc,
            difficulty=difficulty,
            advantage=adv,
            harmless=harmless,
            harmful=harmful,
            note=note,
            faces=real.of(),
            seed=seed,
            keep_real=real.may_ask,
            allow_fatal=allow_fatal,
        )

    answer_roll(call, real.until_thrown(lambda: with_care(call, attempt, sure=yes)))


def reveal(call: Call, everyone: shared.Everyone = False, chosen: shared.Chosen = None) -> None:
    """Show a secret roll to the players, and hand over what it earned.

    Examples:
        nsbu reveal
    """
    who = shared.group(call, everyone, chosen)
    shown = call.referee(Revealing).reveal(character=call.character, who=who)
    document = characters_document(change.character for change in shown.changes)
    document["rolls"] = [roll.as_json() for roll in shown.rolls]
    call.answer(document, lambda: showing.rolls.revealed_view(call, shown))
