"""Questions about purchases. Before a session ends, nothing is saved until the last answer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nsbu_cli.actions.results import Changes, Character
from nsbu_cli.actions.sessions import Basket, SessionEnd
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.run import Run
from nsbu_cli.rules.checks.applying import name_spellings
from nsbu_cli.rules.sheets.effect_terms import read_term
from nsbu_cli.rules.sheets.fields import PURCHASE_KINDS
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import meanings, own_spellings, pick, valid_name
from nsbu_cli.words.requests import Request
from nsbu_cli.words.text import counted, listed
from nsbu_cli.words.values import comma_list, whole_number

End = Callable[..., SessionEnd]  # The referee's end_session, for those whose session it is.


def last_orders(run: Run) -> list[Basket]:
    def end(**values: object) -> SessionEnd:
        ended: SessionEnd = run.perform(run.request.giving(**values))
        return ended

    basket: list[Basket] = []
    for place in range(len(end(dry_run=True).endings)):
        while item := _ask_item(run, end, basket, place):
            basket.append(item)
    endings = end(purchases=basket, dry_run=True).endings
    lost = sum(ending.tokens_lost for ending in endings)
    names = listed(ending.character.name for ending in endings)
    warning = f" {counted(lost, 'token')} will be lost." if lost else ""
    if endings:
        run.confirm(f"End the session for {names}?{warning}", default="y")
    return basket


def _ask_item(run: Run, end: End, basket: list[Basket], place: int) -> Basket | None:
    ending = end(purchases=basket, dry_run=True).endings[place]
    sheet, file = ending.before, ending.character.path.name
    if not (sheet.ruleset.has_purchases and sheet.tokens):
        return None
    print_aside(f"{sheet.name} has {counted(sheet.tokens, sheet.ruleset.words.token)}.")
    if ending.affordable:
        offered = (f"{each.name} {each.cost}" for each in ending.affordable)
        print_aside(f"Within reach: {', '.join(offered)}.")
    name = run.ask("Buy what? (Enter for nothing)", lambda name: name and valid_name(name))
    if not name:
        return None

    def tried(item: Basket) -> Basket:
        end(purchases=[*basket, item], dry_run=True)
        return item

    found = meanings(name, name_spellings(each.name for each in ending.affordable))
    if len(found) == 1:
        listed_item = Basket(file, found[0])
        try:
            return tried(listed_item)
        except Refusal:  # It needs a skill, or is for one that this table lacks.
            return run.ask("For which skill", lambda skill: tried(listed_item._replace(on=skill)))
    cost = run.ask("Its price", lambda price: whole_number(price, Span(0, sheet.tokens)))

    def try_kind(answer: str) -> Basket:
        return tried(Basket(file, name, cost, pick(answer, own_spellings(PURCHASE_KINDS), "kind")))

    return run.ask(f"Its kind: {listed(PURCHASE_KINDS, 'or')}", try_kind, "ability")


def offer_to_wake(run: Run, buyer: Character, step: Request) -> None:
    """The purchase is saved, so leaving these questions loses nothing."""
    values: dict[str, Any] = dict(step.values)

    def wake(**answers: Any) -> Changes:
        run.conversation.waited = False  # The sheet has changed, by this very purchase.
        woken: Changes = run.perform(step.giving(**answers)._replace(character=str(buyer.path)))
        return woken

    def read_terms(typed: str) -> str:
        return ", ".join(str(read_term(term)) for term in comma_list(typed))

    with suppress(Refusal):
        if "does" in values:
            question = "What does it do, such as dc -2? (Enter keeps it a name)"
            if does := run.ask(question, read_terms):
                question = "On which checks? (Enter for all)"
                woken = run.ask(question, lambda on: wake(does=does, on=on or None, when=None))
                run.answer(woken)
            return
        run.confirm("It is in the catalogue. Make it work?", default="y")
        is_picked = values["on"] is not None
        run.answer(run.ask("For which skill", lambda on: wake(on=on)) if is_picked else wake())
