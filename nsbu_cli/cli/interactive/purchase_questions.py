"""The questions of a purchase. Nothing is saved until the last answer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from nsbu_cli.actions.framework.context import HEROES
from nsbu_cli.actions.handlers.effects import wanted_in
from nsbu_cli.actions.handlers.scene_and_session_end import Basket, SessionEnd
from nsbu_cli.cli.command_run import Run
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.registry import COMMANDS, GRAMMAR
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import Span
from nsbu_cli.common.name_matching import own_spellings, pick
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.parser.lines import parse_line
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.rules.effects import gaining_and_losing
from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.sheets.effects import read_effect
from nsbu_cli.rules.sheets.field_types import PURCHASE_KINDS
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.phrases import listing_line

_MOST_NAMED = 10


def last_orders(run: Run) -> list[Basket]:
    """What each hero buys before the session's tokens are lost."""
    basket: list[Basket] = []

    def preview(*more: Basket) -> SessionEnd:
        ended: SessionEnd = run.perform(
            run.request.giving(purchases=[*basket, *more], dry_run=True)
        )
        return ended

    for place in range(len(preview().endings)):
        while (ending := preview().endings[place]).before.tokens:
            item = Basket(ending.character.path.name, "")
            if not ending.before.ruleset.has_purchases:
                break
            try:
                item = ask_purchase(run, ending.before, ending.affordable, item, preview)
            except Refusal as refusal:
                if refusal.code not in (Code.TOO_FEW_TOKENS, Code.LOCKED, Code.NAME_TAKEN):
                    raise
                print_aside(f"  {refusal.sentence()}")
                continue
            if not item.name:
                break
            basket.append(item)
    if endings := (ended := preview()).endings:
        if others := ended.still_playing:
            for_all = run.hint(request("end_session", who=HEROES))
            print_aside(f"This leaves out {listed(others)}. For everyone: {for_all}")
        lost = sum(ending.tokens_lost for ending in endings)
        names = listed(ending.character.name for ending in endings)
        warning = f" {counted(lost, 'token')} will be lost." if lost else ""
        run.confirm(f"End the session for {names}?{warning}", default="y")
    return basket


def ask_purchase(
    run: Run,
    sheet: Sheet,
    affordable: Sequence[Listing],
    item: Basket,
    try_it: Callable[[Basket], object],
) -> Basket:
    """The item with all that it lacked. `try_it` refuses one that cannot be bought."""

    def tried(**answers: str | None) -> Basket:
        try_it(answered := item._replace(**answers))  # type: ignore[arg-type]
        return answered

    if not item.name:
        print_aside(f"{sheet.name} has {counted(sheet.tokens, sheet.ruleset.words.token)}.")
        if len(affordable) > _MOST_NAMED:
            print_aside(f"{len(affordable)} abilities are within reach.")
        elif affordable:
            print_aside(f"Within reach: {', '.join(f'{e.name} {e.cost}' for e in affordable)}.")
        question = "Buy what? (? tells what each does, Enter for nothing)"
        while (wish := run.ask(question, partial(_read_wish, run, sheet, item))) is None:
            print_aside(
                "\n".join(map(listing_line, affordable)) or "Whatever the GM puts a price on."
            )
        if not (item := wish).name:
            return item
    if listing := gaining_and_losing.listing_for(sheet, wanted_in(sheet, item.name, {})[0][0]):
        if item.cost is not None:  # A price alone would buy only the name.
            item = item._replace(when=read_effect(listing.values).when)
        try:
            return tried()
        except Refusal as refusal:
            if refusal.code not in (Code.NEEDS_SKILL, Code.UNKNOWN_CHECK):
                raise
        return run.ask("For which skill", lambda skill: tried(on=skill))
    if item.cost is None:
        cost = run.ask("Its price", lambda price: whole_number(price, Span(0, sheet.tokens)))
        item = item._replace(cost=cost)
    try_it(item._replace(kind=item.kind or "ability"))  # Too dear is said before more is asked.
    if item.kind is None:
        question, kinds = f"Its kind: {listed(PURCHASE_KINDS, 'or')}", own_spellings(PURCHASE_KINDS)
        item = run.ask(question, lambda kind: tried(kind=pick(kind, kinds, "kind")), "ability")
    if tried().kind == "skill":
        return item
    question = "What does it do, such as +2 on tech? (Enter keeps it a name)"
    return run.ask(question, lambda does: tried(does=does or None))


def _read_wish(run: Run, sheet: Sheet, item: Basket, answer: str) -> Basket | None:
    """A name, or a whole purchase as at the prompt. None asks what there is."""
    if answer.lower() in ("?", "", "no", "nothing", "done", "cancel"):
        return None if answer == "?" else item
    roster = Table(run.folder).peek()
    scope = Scope(roster, sheet.name)
    whole, named = (parse_line(line, GRAMMAR, scope) for line in (answer, f"buy {answer}"))
    is_a_purchase = isinstance(whole, Parsed) and whole.requests[0].action == "buy"
    if answer.islower() and answer.split()[0] in COMMANDS and not is_a_purchase:
        raise Refusal("That is a command. Name one thing to buy, or press Enter for nothing.")
    if not isinstance(outcome := whole if is_a_purchase else named, Parsed):
        raise outcome.refusal()
    asked, *more = outcome.requests
    if more or asked.action != "buy" or "name" not in asked.values:
        raise Refusal("Name one thing to buy, or press Enter for nothing.")
    if asked.character and roster.find(Path(asked.character).name).name != sheet.name:
        raise Refusal(f"This is {sheet.name}'s turn in the shop. Enter goes on to the next.")
    if others := asked.values.keys() - Basket._fields:
        raise Refusal(f"The shop cannot take {listed(sorted(others))}. Give a name and a price.")
    return item._replace(**asked.values)
