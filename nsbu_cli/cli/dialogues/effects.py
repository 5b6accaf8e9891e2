"""Asking what a purchase does."""

from typing import Annotated

from nsbu_cli.cli.run import Run
from nsbu_cli.cli.shopping import offer_to_wake
from nsbu_cli.words.options import Option


def effects(
    run: Run, *, catalogue: Annotated[bool, Option("List the game's instead.")] = False
) -> None:
    run.carry_out(run.request._replace(action="catalogue") if catalogue else None)


def buy(run: Run) -> None:
    if not run.interactive or "name" not in run.request.values:
        run.carry_out()
        return
    bought = run.perform(run.request)
    run.answer(bought._replace(advice=()))
    for notice in bought.advice:
        offer_to_wake(run, bought.character, notice.steps[0])


DIALOGUES = {"effects": effects, "buy": buy}
