"""The `effects --catalogue` option, and the interactive `buy` command."""

from typing import Annotated

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.parameters import Option
from nsbu_cli.common.requests import Request, request
from nsbu_cli.rules.effects import buying


def effects(
    run: CommandRun,
    *,
    catalogue: Annotated[bool, Option("List the game's catalogue instead.")] = False,
) -> None:
    run.perform_and_show(run.request._replace(action="catalogue") if catalogue else None)


def buy(run: CommandRun) -> None:
    given, fields = run.request.values, {"name", "cost", "kind", "on"}
    if run.interactive and given.keys() <= fields and given.get("kind") != "condition":
        from nsbu_cli.actions.handlers.scene_and_session_end import PurchaseOrder
        from nsbu_cli.cli.interactive.purchase_questions import ask_purchase

        def as_request(item: PurchaseOrder) -> Request:
            return run.request.giving(
                **{k: v for k, v in item._asdict().items() if v is not None and k != "character"}
            )

        sheet = run.perform(request("show", run.request.character)).sheet
        buying.require_purchases(sheet)
        heroes = [hero.sheet for hero in run.perform(request("party")).characters]
        affordable = buying.affordable_entries(sheet, [hero for hero in heroes if not hero.away])
        item = PurchaseOrder("", "")._replace(**given)
        item = ask_purchase(
            run,
            sheet,
            affordable,
            item,
            lambda it: run.perform(as_request(it).giving(dry_run=True)),
        )
        if not item.name:
            return
        run.request = as_request(item)
    run.perform_and_show()


CUSTOM_HANDLERS = {"effects": effects, "buy": buy}
