"""The end of a session: purchases, a last question, and the recap."""

from functools import partial

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.cli.shopping import last_orders
from nsbu_cli.views.documents import session_document


def end_session(call: Call, everyone: shared.Everyone = False, yes: shared.Yes = False) -> None:
    """End the session, and tell the story of the night.

    In a terminal it offers purchases and asks before any token is lost.

    Examples:
        nsbu end-session --all
    """
    end = partial(call.referee.end_session, character=call.character, who=group(call, everyone))
    ended = end(purchases=last_orders(call, end) if call.interactive and not yes else ())
    call.answer(session_document(ended), lambda: showing.stories.session_view(ended))
