"""The questions for buying an ability. Nothing is saved until the last answer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from nsbu_cli.actions.framework.context import HEROES
from nsbu_cli.actions.handlers.effects import parse_requested_effects
from nsbu_cli.actions.handlers.scene_and_session_end import PurchaseOrder, SessionEndResult
from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.cli.registry import COMMANDS, GRAMMAR
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import identity_spellings, resolve_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.parser.lines import parse_line
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.rules.effects import gaining_and_losing
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.rules.sheets.field_types import PURCHASE_KINDS
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.phrases import format_catalogue_entry

_MAX_LISTED_ITEMS = 10


def ask_final_purchases(run: CommandRun) -> list[PurchaseOrder]:
    """Ask what each hero buys before their tokens are lost, then confirm the session's end."""
    orders: list[PurchaseOrder] = []

    def preview(*more: PurchaseOrder) -> SessionEndResult:
        ended: SessionEndResult = run.perform(
            run.request.giving(purchases=[*orders, *more], dry_run=True)
        )
        return ended

    for index in range(len(preview().endings)):
        while (ending := preview().endings[index]).before.tokens:
            item = PurchaseOrder(ending.character.path.name, "")
            if not ending.before.ruleset.has_purchases:
                break
            try:
                item = ask_purchase(run, ending.before, ending.affordable, item, preview)
            except Refusal as refusal:
                if refusal.code not in (
                    ErrorCode.TOO_FEW_TOKENS,
                    ErrorCode.LOCKED,
                    ErrorCode.NAME_TAKEN,
                ):
                    raise
                print_stderr(f"  {refusal.sentence()}")
                continue
            if not item.name:
                break
            orders.append(item)
    if endings := (ended := preview()).endings:
        if others := ended.still_playing:
            for_all = run.command_formatter(request("end_session", who=HEROES))
            print_stderr(f"This does not end the session for {format_list(others)}.")
            print_stderr(f"To end it for everyone: {for_all}")
        lost = sum(ending.tokens_lost for ending in endings)
        names = format_list(ending.character.name for ending in endings)
        warning = f" {format_count(lost, 'token')} will be lost." if lost else ""
        run.confirm(f"End the session for {names}?{warning}", default="y")
    return orders


def ask_purchase(
    run: CommandRun,
    sheet: Sheet,
    affordable: Sequence[CatalogueEntry],
    item: PurchaseOrder,
    validate: Callable[[PurchaseOrder], object],
) -> PurchaseOrder:
    """Ask for the item's missing fields. `validate` raises Refusal if it cannot be bought."""

    def tried(**answers: str | None) -> PurchaseOrder:
        validate(answered := item._replace(**answers))  # type: ignore[arg-type]
        return answered

    if not item.name:
        print_stderr(
            f"{sheet.name} has {format_count(sheet.tokens, sheet.ruleset.terminology.token)}."
        )
        if len(affordable) > _MAX_LISTED_ITEMS:
            print_stderr(f"{len(affordable)} abilities are affordable.")
        elif affordable:
            print_stderr(f"Affordable: {', '.join(f'{e.name} {e.cost}' for e in affordable)}.")
        question = "What to buy (? describes each, Enter buys nothing)"
        while (
            order := run.ask(question, partial(_parse_purchase_answer, run, sheet, item))
        ) is None:
            print_stderr(
                "\n".join(map(format_catalogue_entry, affordable))
                or "You can buy anything that the GM sets a price for."
            )
        if not (item := order).name:
            return item
    if entry := gaining_and_losing.find_catalogue_entry(
        sheet, parse_requested_effects(sheet, item.name, {})[0][0]
    ):
        if item.cost is not None:  # A price alone would buy only the name.
            item = item._replace(when=parse_effect(entry.values).when)
        try:
            return tried()
        except Refusal as refusal:
            if refusal.code not in (ErrorCode.NEEDS_SKILL, ErrorCode.UNKNOWN_CHECK):
                raise
        return run.ask("For which skill", lambda skill: tried(on=skill))
    if item.cost is None:
        cost = run.ask(
            "What it costs", lambda price: parse_int_in_range(price, IntRange(0, sheet.tokens))
        )
        item = item._replace(cost=cost)
    validate(item._replace(kind=item.kind or "ability"))  # Refuse a high price early.
    if item.kind is None:
        question = f"Kind of purchase: {format_list(PURCHASE_KINDS, 'or')}"
        kinds = identity_spellings(PURCHASE_KINDS)
        item = run.ask(
            question, lambda kind: tried(kind=resolve_name(kind, kinds, "kind")), "ability"
        )
    if tried().kind == "skill":
        return item
    question = "What does it do, such as +2 on tech? (Enter for no effect on rolls)"
    return run.ask(question, lambda does: tried(does=does or None))


def _parse_purchase_answer(
    run: CommandRun, sheet: Sheet, item: PurchaseOrder, answer: str
) -> PurchaseOrder | None:
    """Parse a name or a whole `buy` line. Return None if the user asks for the list."""
    if answer.lower() in ("?", "", "no", "nothing", "done", "cancel"):
        return None if answer == "?" else item
    roster = Table(run.folder).read_unlocked()
    scope = Scope(roster, sheet.name)
    whole, named = (parse_line(line, GRAMMAR, scope) for line in (answer, f"buy {answer}"))
    is_a_purchase = isinstance(whole, Parsed) and whole.requests[0].action == "buy"
    is_a_command = answer.split()[0] in (*COMMANDS, "quit", "exit", "help")
    if answer.islower() and is_a_command and not is_a_purchase:
        raise Refusal("That is a command. Name one thing to buy, or press Enter for nothing.")
    if not isinstance(outcome := whole if is_a_purchase else named, Parsed):
        raise outcome.refusal()
    parsed_request, *more = outcome.requests
    if more or parsed_request.action != "buy" or "name" not in parsed_request.values:
        raise Refusal("Name one thing to buy, or press Enter for nothing.")
    if (
        parsed_request.character
        and roster.find(Path(parsed_request.character).name).name != sheet.name
    ):
        raise Refusal(f"{sheet.name} is buying now. Press Enter to go on to the next hero.")
    if others := parsed_request.values.keys() - PurchaseOrder._fields:
        raise Refusal(
            f"Here you cannot set {format_list(sorted(others))}. Give a name and a price."
        )
    return item._replace(**parsed_request.values)
