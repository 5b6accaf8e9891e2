"""The ends of scenes and sessions."""

from functools import partial

from nsbu_cli.cli import options as shared
from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import group
from nsbu_cli.cli.shopping import last_orders
from nsbu_cli.referee.sessions import Sessions
from nsbu_cli.views.documents import sheet_document
from nsbu_cli.views.story_documents import session_document


def end_scene(call: Call, everyone: shared.Everyone = False, chosen: shared.Chosen = None) -> None:
    """End the scene: stress clears, and the stabilized are back.

    With --all it also ends for villains and those away, and so do the turns.

    Examples:
        nsbu end-scene --all
    """
    ended = call.referee(Sessions).end_scene(
        character=call.character, who=group(call, everyone, chosen)
    )
    sheets = [change.character.sheet for change in ended.changes]
    villains = [sheet for sheet in sheets if sheet.villain and everyone]
    document = {
        "characters": [sheet_document(sheet) for sheet in sheets if sheet not in villains],
        "villains": [*map(sheet_document, villains)],
    }
    call.answer(document, lambda: showing.sheets.changed_view(call, ended))


def end_session(
    call: Call,
    everyone: shared.Everyone = False,
    chosen: shared.Chosen = None,
    yes: shared.Yes = False,
) -> None:
    """End the session, and tell the story of the night.

    In a terminal it offers purchases and asks before any token is lost.

    Examples:
        nsbu end-session --all
    """
    end = partial(
        call.referee(Sessions).end_session,
        character=call.character,
        who=group(call, everyone, chosen),
    )
    ended = end(purchases=last_orders(call, end) if call.interactive and not yes else ())
    call.answer(session_document(ended), lambda: showing.stories.session_view(call, ended))
