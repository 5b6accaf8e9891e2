"""Last purchases, before a session ends."""

from typing import Annotated

from nsbu_cli.cli.command_run import Run
from nsbu_cli.cli.interactive.purchase_questions import last_orders
from nsbu_cli.common.parameters import Option


def end_session(run: Run, *, yes: Annotated[bool, Option("Ask nothing.")] = False) -> None:
    is_asked = run.interactive and not run.is_sure
    run.carry_out(run.request.giving(purchases=last_orders(run) if is_asked else ()))


DIALOGUES = {"end-session": end_session}
