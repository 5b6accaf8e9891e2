"""The one way in: a request and who makes it, and then a result or a refusal."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.actions.machinery.context import Actor, Context, Conversation, Door, Result
from nsbu_cli.actions.machinery.declaration import Action, action_named
from nsbu_cli.dice.faces import StandIns, read_faces, standing_in
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.options import REQUIRED
from nsbu_cli.words.requests import Request
from nsbu_cli.words.values import several

# The refusals that a player may read. Any other could name a file, a folder or a villain.
_FOR_PLAYERS = {
    *(Code.BAD_VALUE, Code.BAD_DICE, Code.BAD_PHRASE, Code.TOO_LARGE, Code.MISUSE, Code.FORBIDDEN),
    *(Code.UNKNOWN_CHARACTER, Code.UNKNOWN_CHECK, Code.UNKNOWN_COUNTER, Code.UNKNOWN_EFFECT),
    *(Code.UNKNOWN_DIE, Code.UNKNOWN_DIFFICULTY, Code.AMBIGUOUS_NAME, Code.STALE_ROLL),
    *(Code.NO_OPEN_ROLL, Code.NO_SUCH_SPEND, Code.TOO_FEW_TOKENS, Code.TOO_LATE, Code.OWN_ROLL),
    *(Code.OTHER_GAME, Code.DOES_NOT_APPLY, Code.NO_USES_LEFT, Code.CANNOT_ACT, Code.NOT_HURT),
    *(Code.STALE_CALL, Code.TAKES_NO_DC, Code.NAME_TAKEN, Code.LOCKED, Code.NEEDS_SKILL),
    *(Code.NOTHING_TO_DO, Code.WHO, Code.OUT_OF_FACES, Code.FATAL_CHOICE),
}
# Those that list what a sheet has, which may be that of a villain whom the request names.
_LISTING = {Code.UNKNOWN_CHECK, Code.UNKNOWN_DIE, Code.UNKNOWN_EFFECT, Code.AMBIGUOUS_NAME}
# Those that may pass by themselves, so that the same request is worth sending again.
_PASSING = {Code.BUSY, Code.CANNOT_READ, Code.CANNOT_SAVE, Code.SHEET_CHANGED}


def perform(
    request: Request,
    folder: Path,
    actor: Actor = Actor.GM,
    conversation: Conversation | None = None,
) -> Any:
    """Carry out a request at the table in this folder, and give its result with its warnings."""
    return _perform(Context(folder, request.character, actor, conversation), request)


class Rehearsal(NamedTuple):
    """What a request would do."""

    result: Any
    roster: Roster  # As it was before.
    entry: Entry | None  # What would be saved.
    has_dice: bool  # Whether stand-in faces had a part in those.


def rehearse(
    request: Request,
    folder: Path,
    conversation: Conversation | None = None,
    can_ask: bool = True,
    roster: Roster | None = None,
) -> Rehearsal:
    """With `can_ask`, what a person would be asked for is taken as given.

    A `roster` saves reading the table again, and is good for nothing more afterwards.
    """
    takes = action_named(request.action).values
    for value in takes.values():
        if value.default is REQUIRED and value.option and value.name not in request.values:
            raise Misuse(f"Missing argument {value.option.example}. {value.option.help}")
    for name in ("faces", "their_faces"):
        if listed := request.values.get(name):
            faces = read_faces(",".join(map(str, several(listed))), name)
            request = request.giving(**{name: faces})
    if "allow_fatal" in takes:
        request = request.giving(allow_fatal=True)
    usual, dice = conversation.usual if conversation else None, StandIns(extend_lists=can_ask)
    ctx = _Rehearsing(folder, request.character, conversation=Conversation(usual))
    ctx.start_from(roster)
    try:
        with standing_in(dice):
            result = _perform(ctx, request)
    except Refusal as refusal:
        if can_ask and refusal.code is Code.NEEDS_CONSEQUENCE:
            answered = request.giving(consequence="to be asked")
            return rehearse(answered, folder, conversation, can_ask=False)
        raise
    return Rehearsal(result, ctx.roster, ctx.entry, dice.count > 0)


class _Rehearsing(Context):
    """Looks at the table once, and keeps the entry that would be saved."""

    is_rehearsal = True
    entry: Entry | None = None

    @property
    def roster(self) -> Roster:
        self._roster = self._roster or self.table.peek()
        return self._roster

    def start_from(self, roster: Roster | None) -> None:
        if roster and roster.folder == self.table.folder:
            self._roster = roster

    def peek(self) -> Roster:
        return self.roster

    def transact(self, plan: Callable[[], tuple[Entry | None, Result]]) -> Result:
        self.entry, result = plan()
        return result


def _perform(ctx: Context, request: Request) -> Any:
    action, values = action_named(request.action), dict(request.values)
    if request.character is not None:
        values["character"] = request.character
    if ctx.is_player:
        _require_open_to_players(action, values, ctx.door)
    is_dry_run = values.get("dry_run", False)
    handle = partial(action.handler, ctx, **values)
    try:
        result = (
            ctx.change(action.logged_as, handle, dry_run=is_dry_run) if action.saves else handle()
        )
    except Refusal as refusal:
        if ctx.is_player and refusal.code in _PASSING:
            raise Refusal("The table cannot save yet. Tell the GM.", Code.UNAVAILABLE) from None
        readable = _FOR_PLAYERS - _LISTING if ctx.has_used_a_villain else _FOR_PLAYERS
        if ctx.is_player and refusal.code not in readable:
            raise Refusal("The table cannot take that. Ask the GM.", Code.FORBIDDEN) from None
        refusal.way_out = refusal.way_out and ctx.addressed(refusal.way_out)
        refusal.warnings = ctx.finish()
        raise
    return result._replace(warnings=ctx.finish())


def _require_open_to_players(
    action: Action[..., Any], values: dict[str, object], door: Door
) -> None:
    players = action.players and action.players.through(door)
    if not (players and set(players.must) <= values.keys() <= {*players.must, *players.may}):
        raise Refusal("Only the GM can do that.", Code.FORBIDDEN)
