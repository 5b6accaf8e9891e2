"""The one way in: a request and who makes it, and then a result or a refusal."""

from functools import partial
from pathlib import Path
from typing import Any

from nsbu_cli.actions.context import Actor, Context, Conversation
from nsbu_cli.actions.declaration import Action, action_named
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.requests import Request

# The refusals that a player may read. Any other could name a file, a folder or a villain.
_FOR_PLAYERS = {
    *(Code.BAD_VALUE, Code.BAD_DICE, Code.BAD_PHRASE, Code.TOO_LARGE, Code.MISUSE, Code.FORBIDDEN),
    *(Code.UNKNOWN_CHARACTER, Code.UNKNOWN_CHECK, Code.UNKNOWN_COUNTER, Code.UNKNOWN_EFFECT),
    *(Code.UNKNOWN_DIE, Code.UNKNOWN_DIFFICULTY, Code.AMBIGUOUS_NAME, Code.STALE_ROLL),
    *(Code.NO_OPEN_ROLL, Code.NO_SUCH_SPEND, Code.TOO_FEW_TOKENS, Code.TOO_LATE, Code.OWN_ROLL),
    *(Code.OTHER_GAME, Code.DOES_NOT_APPLY, Code.NO_USES_LEFT, Code.CANNOT_ACT, Code.NOT_HURT),
    *(Code.STALE_CALL, Code.TAKES_NO_DC, Code.NAME_TAKEN, Code.LOCKED, Code.NEEDS_SKILL),
    *(Code.NOTHING_TO_DO, Code.WHO),
}
# Those that may pass by themselves, so that the same request is worth sending again.
_PASSING = {Code.BUSY, Code.CANNOT_READ, Code.CANNOT_SAVE, Code.SHEET_CHANGED}


def perform(
    request: Request,
    folder: Path,
    actor: Actor = Actor.GM,
    conversation: Conversation | None = None,
) -> Any:
    """Carry out a request at the table in this folder, and give its result with its warnings."""
    action, values = action_named(request.action), dict(request.values)
    if request.character is not None:
        values["character"] = request.character
    if actor is Actor.PLAYER:
        _require_open_to_players(action, values)
    ctx = Context(folder, request.character, actor, conversation)
    is_dry_run = values.get("dry_run", False)
    handle = partial(action.handler, ctx, **values)
    try:
        result = (
            ctx.change(action.logged_as, handle, dry_run=is_dry_run) if action.saves else handle()
        )
    except Refusal as refusal:
        if actor is Actor.PLAYER and refusal.code in _PASSING:
            raise Refusal("The table cannot save yet. Tell the GM.", Code.UNAVAILABLE) from None
        if actor is Actor.PLAYER and refusal.code not in _FOR_PLAYERS:
            raise Refusal("The table cannot take that. Ask the GM.", Code.FORBIDDEN) from None
        refusal.way_out = refusal.way_out and ctx.addressed(refusal.way_out)
        refusal.warnings = ctx.finish()
        raise
    return result._replace(warnings=ctx.finish())


def _require_open_to_players(action: Action[..., Any], values: dict[str, object]) -> None:
    players = action.players
    if not (players and set(players.must) <= values.keys() <= {*players.must, *players.may}):
        raise Refusal("Only the GM can do that.", Code.FORBIDDEN)
