"""Runs requests against a table: singly, as an atomic batch, or as a dry run."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.actions.framework.action_registry import Action, action_named
from nsbu_cli.actions.framework.context import Actor, Context, PlayerPolicy, RequestSession, Result
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.parameters import REQUIRED
from nsbu_cli.common.requests import Request
from nsbu_cli.common.value_parsing import as_string_list
from nsbu_cli.dice.face_sources import PlaceholderDice, parse_faces, use_placeholder_dice
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.roster import Roster

# The refusals that a player may read. Any other could name a file, a folder or a villain.
_PLAYER_VISIBLE_CODES = {
    *(
        ErrorCode.BAD_VALUE,
        ErrorCode.BAD_DICE,
        ErrorCode.BAD_PHRASE,
        ErrorCode.TOO_LARGE,
        ErrorCode.MISUSE,
        ErrorCode.FORBIDDEN,
    ),
    *(
        ErrorCode.UNKNOWN_CHARACTER,
        ErrorCode.UNKNOWN_CHECK,
        ErrorCode.UNKNOWN_COUNTER,
        ErrorCode.UNKNOWN_EFFECT,
    ),
    *(
        ErrorCode.UNKNOWN_DIE,
        ErrorCode.UNKNOWN_DIFFICULTY,
        ErrorCode.AMBIGUOUS_NAME,
        ErrorCode.STALE_ROLL,
    ),
    *(
        ErrorCode.NO_OPEN_ROLL,
        ErrorCode.NO_SUCH_SPEND,
        ErrorCode.TOO_FEW_TOKENS,
        ErrorCode.TOO_LATE,
        ErrorCode.OWN_ROLL,
    ),
    *(
        ErrorCode.OTHER_GAME,
        ErrorCode.DOES_NOT_APPLY,
        ErrorCode.NO_USES_LEFT,
        ErrorCode.CANNOT_ACT,
        ErrorCode.NOT_HURT,
    ),
    *(
        ErrorCode.STALE_CALL,
        ErrorCode.TAKES_NO_DC,
        ErrorCode.NAME_TAKEN,
        ErrorCode.LOCKED,
        ErrorCode.NEEDS_SKILL,
    ),
    *(ErrorCode.NOTHING_TO_DO, ErrorCode.WHO, ErrorCode.OUT_OF_FACES, ErrorCode.FATAL_CHOICE),
}
# These errors list a sheet's contents, so players must not see them for a villain's sheet.
_SHEET_REVEALING_CODES = {
    ErrorCode.UNKNOWN_CHECK,
    ErrorCode.UNKNOWN_DIE,
    ErrorCode.UNKNOWN_EFFECT,
    ErrorCode.AMBIGUOUS_NAME,
}
# Temporary errors, after which the same request is worth retrying.
_TRANSIENT_CODES = {
    ErrorCode.BUSY,
    ErrorCode.CANNOT_READ,
    ErrorCode.CANNOT_SAVE,
    ErrorCode.SHEET_CHANGED,
}


def perform(
    request: Request,
    folder: Path,
    actor: Actor = Actor.GM,
    session: RequestSession | None = None,
) -> Any:
    """Run a request on the table in `folder`, and return its result with its warnings."""
    return perform_in(Context(folder, request.character, actor, session), request)


def perform_all(
    requests: Sequence[Request], folder: Path, session: RequestSession | None = None
) -> list[Any]:
    """Run the GM's requests in order, and save all of them or none.

    A refusal's `position` is the index of the refused request, or None if saving failed.
    """
    if not requests:
        return []
    outer = session or RequestSession()
    table = Context(folder, requests[0].character, session=outer)
    group = os.urandom(8).hex() if len(requests) > 1 else None

    def plan() -> tuple[list[LogEntry], tuple[list[Any], bool]]:
        roster, entries, results = table.roster, [], []
        # A separate session, so that an unsaved attempt leaves `outer` unchanged.
        inner = RequestSession(outer.default_character)
        inner.seen_contents = outer.seen_contents
        inner.has_prompted = outer.has_prompted
        inner.player_policy = outer.player_policy
        for position, request in enumerate(requests):
            ctx = _InMemoryContext(folder, request, inner, roster)
            ctx.entry_group, ctx.saved_roster = group, table.roster
            ctx.has_run_before = position < outer.requests_run
            try:
                if ctx.table.folder != roster.folder:
                    raise UsageError("Commands that are given together must be for the same table.")
                results.append(perform_in(ctx, request))
            except Refusal as refusal:
                refusal.position = position
                outer.requests_run = max(outer.requests_run, position + 1)
                raise
            entries += ctx.entries
            roster = ctx.roster_after()
        return entries, (results, inner.has_activated)

    try:
        results, has_activated = table.transact(plan)
    except Refusal as refusal:
        outer.warnings += refusal.warnings
        refusal.warnings = (*table.collect_warnings(), *refusal.warnings)
        raise
    outer.has_activated |= has_activated
    outer.warnings += dict.fromkeys(notice for result in results for notice in result.warnings)
    results[0] = results[0]._replace(warnings=(*table.collect_warnings(), *results[0].warnings))
    return results


class _DryRunFields(NamedTuple):
    result: Any
    roster: Roster  # The roster before the request, plus any character that it added.
    entry: LogEntry | None  # The first log entry that would be saved.
    used_placeholder_dice: bool  # Whether the outcome depends on placeholder dice.


class DryRunResult(_DryRunFields):
    """What a request would do."""

    context: "_InMemoryContext"

    @cached_property
    def roster_after(self) -> Roster:
        """The roster as the request would leave it."""
        return self.context.roster_after()


def dry_run(
    request: Request,
    folder: Path,
    session: RequestSession | None = None,
    can_ask: bool = True,
    roster: Roster | None = None,
    is_preview: bool = False,
) -> DryRunResult:
    """Run a request in memory with placeholder dice, and save nothing.

    With `can_ask`, values that the user would be prompted for are filled with placeholders. A
    `roster` is used in place of the table on disk, and is left unchanged. A preview may stop
    before the dice are rolled, so its `roster_after` is not to be used.
    """
    parameters = action_named(request.action).parameters
    for parameter in parameters.values():
        if (
            parameter.default is REQUIRED
            and parameter.option
            and parameter.name not in request.values
        ):
            raise UsageError(
                f"Missing argument {parameter.option.example}. {parameter.option.help}"
            )
    for name in ("faces", "their_faces"):
        if listed := request.values.get(name):
            faces = parse_faces(",".join(map(str, as_string_list(listed))), name)
            request = request.giving(**{name: faces})
    if "allow_fatal" in parameters:
        request = request.giving(allow_fatal=True)
    default_character = session.default_character if session else None
    dice = PlaceholderDice(extend_lists=can_ask)
    ctx = _InMemoryContext(folder, request, RequestSession(default_character), roster)
    ctx.is_dry_run, ctx.is_preview = True, is_preview
    try:
        with use_placeholder_dice(dice):
            result = perform_in(ctx, request)
    except Refusal as refusal:
        if can_ask and refusal.code is ErrorCode.NEEDS_CONSEQUENCE:
            answered = request.giving(consequence="to be asked")
            return dry_run(answered, folder, session, False, roster, is_preview)
        raise
    dry_run_result = DryRunResult(
        result, ctx.initial_roster, next(iter(ctx.entries), None), dice.count > 0
    )
    dry_run_result.context = ctx
    return dry_run_result


class _InMemoryContext(Context):
    """A context that works on a copy of a roster, and collects log entries instead of saving."""

    saved_roster: Roster | None = None  # In a batch, the table before its first request.
    has_run_before = False  # Whether the batch got this far before a question was asked.

    def __init__(
        self, folder: Path, request: Request, session: RequestSession, roster: Roster | None
    ) -> None:
        super().__init__(folder, request.character, session=session)
        self.entries: list[LogEntry] = []
        self._latest_roster = roster if roster and roster.folder == self.table.folder else None
        self._applied_count = 0  # How many of the entries `_latest_roster` includes.

    @cached_property
    def initial_roster(self) -> Roster:
        return self.roster_after().copy()

    @property
    def roster(self) -> Roster:
        self._roster = self._roster or self.initial_roster
        return self._roster

    def roster_after(self) -> Roster:
        """Return the roster with the collected entries applied."""
        unapplied, self._applied_count = self.entries[self._applied_count :], len(self.entries)
        self._latest_roster = reduce(
            Roster.after, unapplied, self._latest_roster or self.table.read_unlocked()
        )
        return self._latest_roster

    def read_unlocked(self) -> Roster:
        self._roster = self.roster_after().copy() if self.entries else self.initial_roster
        return self._roster

    def transact(self, plan: Callable[[], tuple[Sequence[LogEntry], Result]]) -> Result:
        self.read_unlocked()
        entries, result = plan()
        # The group is set now, since it changes the offsets that later entries record.
        self.entries += [entry._replace(group=self.entry_group) for entry in entries]
        return result

    def _saved_content(self, file: CharacterFile) -> bytes | None:
        saved = self.saved_roster.character_files.get(file.file) if self.saved_roster else file
        return saved.content if saved else None

    def _content_seen(self, file: CharacterFile) -> bytes | None:
        unseen = None if self.has_run_before else self._saved_content(file)
        return self._session.seen_contents.get(file.file, unseen)


def perform_in(ctx: Context, request: Request) -> Any:
    """Run a request in this context, and return its result with its warnings."""
    action, values = action_named(request.action), dict(request.values)
    if request.character is not None:
        values["character"] = request.character
    if ctx.is_player:
        _require_open_to_players(action, values, ctx.player_policy)
    is_dry_run = values.get("dry_run", False)
    handle = partial(action.handler, ctx, **values)
    try:
        result = (
            ctx.run_and_save(action.logged_as, handle, dry_run=is_dry_run)
            if action.saves
            else handle()
        )
    except Refusal as refusal:
        if ctx.is_player and refusal.code in _TRANSIENT_CODES:
            message = "That could not be saved just now. Try again, or tell the GM."
            raise Refusal(message, ErrorCode.UNAVAILABLE) from None
        readable = (
            _PLAYER_VISIBLE_CODES - _SHEET_REVEALING_CODES
            if ctx.has_used_a_villain
            else _PLAYER_VISIBLE_CODES
        )
        if ctx.is_player and refusal.code not in readable:
            message = "That could not be done from your phone. Ask the GM."
            raise Refusal(message, ErrorCode.FORBIDDEN) from None
        refusal.way_out = refusal.way_out and ctx.with_short_name(refusal.way_out)
        refusal.warnings = ctx.collect_warnings()
        raise
    return result._replace(warnings=ctx.collect_warnings())


def _require_open_to_players(
    action: Action[..., Any], values: dict[str, object], policy: PlayerPolicy
) -> None:
    players = action.players and action.players.under_policy(policy)
    if not (
        players and set(players.required) <= values.keys() <= {*players.required, *players.optional}
    ):
        raise Refusal("Only the GM can do that.", ErrorCode.FORBIDDEN)
