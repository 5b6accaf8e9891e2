"""Last purchases, before a session ends."""

from typing import Annotated

from nsbu_cli.cli.run import Run
from nsbu_cli.cli.shopping import last_orders
from nsbu_cli.words.options import Option


def end_session(run: Run, *, yes: Annotated[bool, Option("Ask nothing.")] = False) -> None:
    is_asked = run.interactive and not run.is_sure
    run.carry_out(run.request.giving(purchases=last_orders(run) if is_asked else ()))


DIALOGUES = {"end-session": end_session}
