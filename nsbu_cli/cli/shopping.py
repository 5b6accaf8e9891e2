"""The questions before a session ends. Nothing is saved until the last answer."""

from collections.abc import Callable

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.prompts import ask, confirm
from nsbu_cli.referee.sessions import Basket, SessionEnd
from nsbu_cli.rules.sheets.fields import PURCHASE_KINDS
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import own_spellings, pick, valid_name
from nsbu_cli.words.text import counted, listed
from nsbu_cli.words.values import whole_number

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
    confirm(call, f"End the session for {names}?{warning}", default="y")
    return basket


def _ask_item(call: Call, end: End, basket: list[Basket], place: int) -> Basket | None:
    ending = end(purchases=basket, dry_run=True).endings[place]
    sheet, file = ending.before, ending.character.path.name
    if not (sheet.ruleset.has_purchases and sheet.tokens):
        return None
    print_aside(f"{sheet.name} has {counted(sheet.tokens, sheet.ruleset.words.token)}.")
    name = ask(call, "Buy what? (Enter for nothing)", lambda name: name and valid_name(name))
    if not name:
        return None
    cost = ask(call, "Its price", lambda price: whole_number(price, Span(0, sheet.tokens)))

    def try_kind(answer: str) -> Basket:
        item = Basket(file, name, pick(answer, own_spellings(PURCHASE_KINDS), "kind"), cost)
        end(purchases=[*basket, item], dry_run=True)
        return item

    return ask(call, f"Its kind: {listed(PURCHASE_KINDS, 'or')}", try_kind, "ability")
