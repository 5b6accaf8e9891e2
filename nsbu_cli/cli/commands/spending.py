"""Spending tokens on the open roll."""

from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.completion import complete_character
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.prompts import ask
from nsbu_cli.cli.real_dice import Thrower
from nsbu_cli.cli.showing import Judged, present_roll, record
from nsbu_cli.rules.checks.resolver import open_roll, standing_outcome
from nsbu_cli.rules.checks.tokens import GOALS, Goal, purse_for, spend
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.roster import Roster, Seat
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import meanings, own_spellings
from nsbu_cli.words.text import counted, quoted
from nsbu_cli.words.values import as_integer, whole_number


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
    thrower = Thrower(call, faces, manual, seed)
    wanted = _read_amount(" ".join(amount)) if amount else _choose(call, friend)
    if wanted is None:
        return

    def apply(draft: Draft) -> Judged:
        seat, payer = _parties(call, draft.roster, friend)
        outcome = thrower.throw(
            lambda source: spend(seat.sheet, wanted, source, payer.sheet if payer else None),
            real_so_far=open_roll(seat.sheet).real_dice,
        )
        judged = record(draft, seat, outcome)
        if payer and outcome.payer:
            draft.put(payer, outcome.payer)
        return judged

    present_roll(call, *thrower.until_thrown(lambda: call.change(apply)))


def _read_amount(typed: str) -> int | Goal:
    if (tokens := as_integer(typed)) is not None:
        return tokens
    found = meanings(typed, [*own_spellings(GOALS), ("pop-off", "blow-up")])
    for goal in GOALS:
        if found == [goal]:
            return goal
    raise Misuse(f"Spend a number of tokens, pass, blow-up or avoid-injury, not {quoted(typed)}.")


def _parties(call: Call, roster: Roster, friend: str | None) -> tuple[Seat, Seat | None]:
    seat = call.last_roller(roster)
    payer = None if friend is None else call.take(roster.find(friend))
    if payer is seat:
        raise Refusal(
            f"This is {seat.name}'s own roll, so leave out --from.",
            fix="spend-tokens",
            about=seat.name,
        )
    return seat, payer


def _choose(call: Call, friend: str | None) -> int | None:
    """List the spends, and at a terminal ask for one. In play, the next line may pick one."""
    seat, payer = _parties(call, call.read(), friend)
    standing = standing_outcome(seat.sheet)
    asking = call.interactive and not call.sitting.in_play
    prices = present_roll(call, seat, standing, payer, numbered=asking)
    if not prices and not call.as_json:
        purse = purse_for(standing, payer.sheet if payer else None)
        means = f"{purse.owner} has {counted(purse.spendable, 'token')} spendable"
        call.screen.show([Text(f"No spend is worth making: {means}, and +1 costs {purse.price}.")])
    if not (prices and asking):
        return None

    def read(answer: str) -> int | None:
        return prices[whole_number(answer, Span(1, len(prices)), "it") - 1] if answer else None

    return ask(call, "Which one? (Enter keeps the tokens)", read)
