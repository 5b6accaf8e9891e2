"""Spending tokens on the open roll."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.answers import answer_either, answer_roll
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask
from nsbu_cli.cli.real_dice import RealDice
from nsbu_cli.referee.abilities import Abilities
from nsbu_cli.referee.judging import Judging
from nsbu_cli.rules.checks.tokens import GOALS
from nsbu_cli.views.choices import side_choices, sides_of
from nsbu_cli.words.errors import WayOut, way
from nsbu_cli.words.limits import Span
from nsbu_cli.words.values import whole_number


def spend_tokens(
    call: Call,
    amount: Annotated[
        list[str] | None,
        Argument(
            metavar="[N|pass|blow-up|avoid-injury]",
            help="How many tokens, or what they should achieve.",
            autocompletion=lambda: [*GOALS],
        ),
    ] = None,
    friend: Annotated[
        str | None,
        Option("--from", metavar="NAME", help="A friend pays.", autocompletion=complete_character),
    ] = None,
    faces: shared.Faces = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
) -> None:
    """Boost the last roll with tokens.

    With no amount, list the spends worth making.

    Examples:
        nsbu spend-tokens 4
        nsbu spend-tokens blow-up
    """
    real = RealDice(call, manual, faces=faces)
    step = way("spend", amount=" ".join(amount), friend=friend) if amount else _choose(call, friend)
    if step:
        take = partial(
            getattr(call.referee(Judging if step.action == "spend" else Abilities), step.action),
            character=step.character or call.character,
            **step.values,
        )
        attempt = partial(take, seed=seed, keep_real=real.may_ask)
        answer_either(call, real.until_thrown(lambda: attempt(faces=real.of())))


def _choose(call: Call, friend: str | None) -> WayOut | None:
    """List the ways out, and at a terminal ask for one. In play, the next line may pick one."""
    standing = call.referee(Judging).standing(character=call.character, friend=friend)
    steps = [choice.step for side in sides_of(standing) for choice in side_choices(side)]
    asking = bool(steps) and call.interactive and not call.sitting.in_play
    answer_roll(call, standing, numbered=asking)
    if not standing.options and not call.as_json:
        call.screen.show(showing.rolls.no_spend_view(standing))

    def read(answer: str) -> WayOut | None:
        return steps[whole_number(answer, Span(1, len(steps)), "it") - 1] if answer else None

    return ask(call, "Which one? (Enter keeps the tokens)", read) if asking else None
