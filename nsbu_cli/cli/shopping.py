"""Questions about purchases. Before a session ends, nothing is saved until the last answer."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from nsbu_cli.cli.answers import answer_change
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.prompts import ask, confirm
from nsbu_cli.referee.abilities import Abilities
from nsbu_cli.referee.results import Changes, Character
from nsbu_cli.referee.sessions import Basket, SessionEnd
from nsbu_cli.rules.checks.applying import name_spellings
from nsbu_cli.rules.sheets.effect_terms import read_term
from nsbu_cli.rules.sheets.fields import PURCHASE_KINDS
from nsbu_cli.words.errors import Refusal, WayOut
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import meanings, own_spellings, pick, valid_name
from nsbu_cli.words.text import counted, listed
from nsbu_cli.words.values import comma_list, whole_number

End = Callable[..., SessionEnd]  # The referee's end_session, for those whose session it is.


def last_orders(call: Call, end: End) -> list[Basket]:
    basket: list[Basket] = []
    for place in range(len(end(dry_run=True).endings)):
        while item := _ask_item(call, end, basket, place):
            basket.append(item)
    endings = end(purchases=basket, dry_run=True).endings
    lost = sum(ending.tokens_lost for ending in endings)
    names = listed(ending.character.name for ending in endings)
    warning = f" {counted(lost, 'token')} will be lost." if lost else ""
    if endings:
        confirm(call, f"End the session for {names}?{warning}", default="y")
    return basket


def _ask_item(call: Call, end: End, basket: list[Basket], place: int) -> Basket | None:
    ending = end(purchases=basket, dry_run=True).endings[place]
    sheet, file = ending.before, ending.character.path.name
    if not (sheet.ruleset.has_purchases and sheet.tokens):
        return None
    print_aside(f"{sheet.name} has {counted(sheet.tokens, sheet.ruleset.words.token)}.")
    if ending.affordable:
        offered = (f"{each.name} {each.cost}" for each in ending.affordable)
        print_aside(f"Within reach: {', '.join(offered)}.")
    name = ask(call, "Buy what? (Enter for nothing)", lambda name: name and valid_name(name))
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
            return ask(call, "For which skill", lambda skill: tried(listed_item._replace(on=skill)))
    cost = ask(call, "Its price", lambda price: whole_number(price, Span(0, sheet.tokens)))

    def try_kind(answer: str) -> Basket:
        return tried(Basket(file, name, cost, pick(answer, own_spellings(PURCHASE_KINDS), "kind")))

    return ask(call, f"Its kind: {listed(PURCHASE_KINDS, 'or')}", try_kind, "ability")


def offer_to_wake(call: Call, buyer: Character, step: WayOut) -> None:
    """The purchase is saved, so leaving these questions loses nothing."""
    values: dict[str, Any] = dict(step.values)

    def wake(**answers: Any) -> Changes:
        call.conversation.waited = False  # The sheet has changed, by this very purchase.
        return call.referee(Abilities).gain(**values | answers, character=buyer.path)

    def read_terms(typed: str) -> str:
        return ", ".join(str(read_term(term)) for term in comma_list(typed))

    with suppress(Refusal):
        if "does" in values:
            question = "What does it do, such as dc -2? (Enter keeps it a name)"
            if does := ask(call, question, read_terms):
                question = "On which checks? (Enter for all)"
                woken = ask(call, question, lambda on: wake(does=does, on=on or None, when=None))
                answer_change(call, woken)
            return
        confirm(call, "It is in the catalogue. Make it work?", default="y")
        is_picked = values["on"] is not None
        answer_change(
            call, ask(call, "For which skill", lambda on: wake(on=on)) if is_picked else wake()
        )
