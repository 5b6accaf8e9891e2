"""The `end-session` command, which asks for final purchases first."""

from typing import Annotated

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.interactive.purchase_questions import ask_final_purchases
from nsbu_cli.common.parameters import Option


def end_session(
    run: CommandRun, *, yes: Annotated[bool, Option("Do not ask any questions.")] = False
) -> None:
    is_asked = run.interactive and not run.skips_confirmation
    run.perform_and_show(run.request.giving(purchases=ask_final_purchases(run) if is_asked else ()))


CUSTOM_HANDLERS = {"end-session": end_session}
