"""Abilities, tools and conditions."""

from typing import Annotated, Literal

from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.answers import answer_change, answer_either
from nsbu_cli.cli.completion import complete_effect, complete_listed
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.real_dice import RealDice
from nsbu_cli.cli.shopping import offer_to_wake
from nsbu_cli.referee.abilities import Abilities
from nsbu_cli.referee.results import Changes, RollResult
from nsbu_cli.rules.gaining import Described
from nsbu_cli.rules.sheets.effects import WHENS
from nsbu_cli.views.reference_documents import catalogue_document, effects_document
from nsbu_cli.words.text import listed

Listed = Annotated[
    list[str],
    Argument(
        metavar="NAME", help="From the catalogue, or your own.", autocompletion=complete_listed
    ),
]
Held = Annotated[
    list[str], Argument(metavar="NAME", help="Or its start.", autocompletion=complete_effect)
]
Kind = Annotated[
    Literal["ability", "tool", "condition"] | None, Option("--kind", case_sensitive=False)
]
Does = Annotated[
    list[str] | None,
    Option("--does", metavar="TERM", help='Such as "dc -2" or reroll. Repeatable.'),
]
On = Annotated[str | None, Option("--on", metavar="a,b", help="The checks that it touches.")]
When = Annotated[
    str | None,
    Option(
        "--when", metavar="WHEN", help=f"{listed(WHENS, 'or')}.", autocompletion=lambda: [*WHENS]
    ),
]
Price = Annotated[int | None, Option("--price", metavar="N", help="Tokens for each use.")]
Uses = Annotated[str | None, Option("--uses", metavar="1/session", help="Or 2/scene.")]
Until = Annotated[str | None, Option("--until", metavar="END", help="roll, scene or session.")]
Words = Annotated[str | None, Option("--text", metavar="TEXT", help="A line in your own words.")]


def gain(
    call: Call,
    name: Listed,
    kind: Kind = None,
    does: Does = None,
    on: On = None,
    when: When = None,
    price: Price = None,
    uses: Uses = None,
    until: Until = None,
    text: Words = None,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
) -> None:
    """Give an ability, a tool or a condition, free.

    Examples:
        nsbu gain Guidance
        nsbu gain Opening --does "dc -2" --until roll
    """
    who = group(call, everyone, chosen)
    values = Described(
        kind=kind, does=does, on=on, when=when, price=price, uses=uses, until=until, text=text
    )
    gained = call.referee(Abilities).gain(
        " ".join(name), character=call.character, who=who, **values
    )
    answer_change(call, gained, as_group=bool(who))


def buy(
    call: Call,
    name: Listed,
    cost: Annotated[
        int | None, Option("--cost", metavar="N", help="The GM's price; else the catalogue's.")
    ] = None,
    kind: Annotated[
        Literal["ability", "tool", "skill", "condition"] | None,
        Option("--kind", case_sensitive=False, help="A skill becomes a new d4."),
    ] = None,
    does: Does = None,
    on: On = None,
    when: When = None,
    price: Price = None,
    uses: Uses = None,
    until: Until = None,
    text: Words = None,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
) -> None:
    """Buy an ability, a tool or a skill with tokens (Flux, classic).

    Examples:
        nsbu buy Cyberdeck --kind tool --cost 3 --does "dc -2" --on tech -c rook
    """
    who = group(call, everyone, chosen)
    values = Described(
        kind=kind, does=does, on=on, when=when, price=price, uses=uses, until=until, text=text
    )
    bought = call.referee(Abilities).buy(
        " ".join(name), cost=cost, character=call.character, who=who, **values
    )
    answer_change(
        call, bought._replace(advice=()) if call.interactive else bought, as_group=bool(who)
    )
    for notice in bought.advice:
        if call.interactive:
            offer_to_wake(call, bought.character, notice.steps[0])
        elif call.as_json:
            print_aside(f"{notice}: {call.hint(notice.steps[0])}")


def lose(
    call: Call,
    name: Held,
    on: On = None,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
) -> None:
    """Remove an effect.

    Examples:
        nsbu lose poisoned
    """
    who = group(call, everyone, chosen)
    lost = call.referee(Abilities).lose(" ".join(name), character=call.character, who=who, on=on)
    answer_change(call, lost, as_group=bool(who))


def effects(
    call: Call,
    catalogue: Annotated[bool, Option("--catalogue", help="List the game's instead.")] = False,
    rules: shared.Game = None,
) -> None:
    """List a character's effects, or the game's catalogue.

    Examples:
        nsbu effects
        nsbu effects --catalogue --rules classic
    """
    if catalogue or rules:
        shelf = call.referee(Abilities).catalogue(rules, character=call.character)
        call.answer(catalogue_document(shelf), lambda: showing.sheets.shelf_view(call, shelf))
    else:
        held = call.referee(Abilities).effects(call.character)
        call.answer(effects_document(held), lambda: showing.sheets.holdings_view(call, held))


def invoke(
    call: Call,
    name: Held,
    faces: shared.Faces = None,
    manual: shared.Manual = False,
    seed: shared.Seed = None,
) -> None:
    """Use an effect on the last roll, or by itself.

    Examples:
        nsbu invoke lucky
    """
    real = RealDice(call, manual, faces=faces)

    def attempt() -> RollResult | Changes:
        return call.referee(Abilities).invoke(
            " ".join(name),
            character=call.character,
            faces=real.of(),
            seed=seed,
            keep_real=real.may_ask,
        )

    answer_either(call, real.until_thrown(attempt))
