"""The one way in: a request and who makes it, and then a result or a refusal."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.actions.framework.action_registry import Action, action_named
from nsbu_cli.actions.framework.context import Actor, Context, Conversation, Door, Result
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.parameters import REQUIRED
from nsbu_cli.common.requests import Request
from nsbu_cli.common.value_parsing import several
from nsbu_cli.dice.face_sources import StandIns, read_faces, standing_in
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import Entry
from nsbu_cli.storage.roster import Roster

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


def perform_all(
    requests: Sequence[Request], folder: Path, conversation: Conversation | None = None
) -> list[Any]:
    """Carry out the GM's requests in order, and save all of them or none.

    A refusal's `position` is the index of the refused request, or None if saving failed.
    """
    if not requests:
        return []
    outer = conversation or Conversation()
    table = Context(folder, requests[0].character, conversation=outer)
    group = os.urandom(8).hex() if len(requests) > 1 else None

    def plan() -> tuple[list[Entry], tuple[list[Any], bool]]:
        roster, entries, results = table.roster, [], []
        inner = Conversation(outer.usual)  # So that a plan that is not saved leaves no trace.
        inner.seen, inner.waited, inner.door = outer.seen, outer.waited, outer.door
        for position, request in enumerate(requests):
            ctx = _InMemory(folder, request, inner, roster)
            ctx.entry_group, ctx.saved_roster = group, table.roster
            ctx.has_run_before = position < outer.requests_run
            try:
                if ctx.table.folder != roster.folder:
                    raise Misuse("Commands that are given together must be for the same table.")
                results.append(_perform(ctx, request))
            except Refusal as refusal:
                refusal.position = position
                outer.requests_run = max(outer.requests_run, position + 1)
                raise
            entries += ctx.entries
            roster = ctx.after()
        return entries, (results, inner.has_activated)

    try:
        results, has_activated = table.transact(plan)
    except Refusal as refusal:
        outer.warnings += refusal.warnings
        refusal.warnings = (*table.finish(), *refusal.warnings)
        raise
    outer.has_activated |= has_activated
    outer.warnings += dict.fromkeys(notice for result in results for notice in result.warnings)
    results[0] = results[0]._replace(warnings=(*table.finish(), *results[0].warnings))
    return results


class _Rehearsed(NamedTuple):
    result: Any
    roster: Roster  # As it was before, with any character that was added.
    entry: Entry | None  # The first that would be saved.
    has_dice: bool  # Whether stand-in faces had a part in those.


class Rehearsal(_Rehearsed):
    """What a request would do."""

    context: "_InMemory"

    @cached_property
    def after(self) -> Roster:
        """The table as the request would leave it."""
        return self.context.after()


def rehearse(
    request: Request,
    folder: Path,
    conversation: Conversation | None = None,
    can_ask: bool = True,
    roster: Roster | None = None,
) -> Rehearsal:
    """With `can_ask`, what a person would be asked for is taken as given.

    A `roster` is used in place of the table on disk, and is left unchanged.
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
    ctx = _InMemory(folder, request, Conversation(usual), roster)
    ctx.is_rehearsal = True
    try:
        with standing_in(dice):
            result = _perform(ctx, request)
    except Refusal as refusal:
        if can_ask and refusal.code is Code.NEEDS_CONSEQUENCE:
            answered = request.giving(consequence="to be asked")
            return rehearse(answered, folder, conversation, can_ask=False, roster=roster)
        raise
    rehearsal = Rehearsal(result, ctx.first_roster, next(iter(ctx.entries), None), dice.count > 0)
    rehearsal.context = ctx
    return rehearsal


class _InMemory(Context):
    """Works on a copy of one roster, and collects the entries instead of saving them."""

    saved_roster: Roster | None = None  # In a batch, the table before its first request.
    has_run_before = False  # Whether the batch got this far before a question was asked.

    def __init__(
        self, folder: Path, request: Request, conversation: Conversation, roster: Roster | None
    ) -> None:
        super().__init__(folder, request.character, conversation=conversation)
        self.entries: list[Entry] = []
        self._latest = roster if roster and roster.folder == self.table.folder else None
        self._applied = 0  # How many of the entries `_latest` includes.

    @cached_property
    def first_roster(self) -> Roster:
        return self.after().copy()

    @property
    def roster(self) -> Roster:
        self._roster = self._roster or self.first_roster
        return self._roster

    def after(self) -> Roster:
        """The table as the entries so far leave it."""
        unapplied, self._applied = self.entries[self._applied :], len(self.entries)
        self._latest = reduce(Roster.after, unapplied, self._latest or self.table.peek())
        return self._latest

    def peek(self) -> Roster:
        self._roster = self.after().copy() if self.entries else self.first_roster
        return self._roster

    def transact(self, plan: Callable[[], tuple[Sequence[Entry], Result]]) -> Result:
        self.peek()
        entries, result = plan()
        # The group is set now, since it changes the offsets that later entries record.
        self.entries += [entry._replace(group=self.entry_group) for entry in entries]
        return result

    def _saved_content(self, seat: Seat) -> bytes | None:
        saved = self.saved_roster.seats.get(seat.file) if self.saved_roster else seat
        return saved.content if saved else None

    def _content_seen(self, seat: Seat) -> bytes | None:
        unseen = None if self.has_run_before else self._saved_content(seat)
        return self._conversation.seen.get(seat.file, unseen)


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
