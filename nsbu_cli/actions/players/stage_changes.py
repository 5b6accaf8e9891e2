"""The changes that a page has yet to play, read from the log so that none is missed."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import tee
from typing import NamedTuple

from nsbu_cli.actions.players.log_cache import recent_events
from nsbu_cli.actions.players.player_view import public_call, public_clocks, public_log_events
from nsbu_cli.actions.players.player_view_types import PublicCall, PublicLogEvent
from nsbu_cli.actions.players.stage_state import StageState, build_stage_state, is_stage_update
from nsbu_cli.actions.steps.call_updates import build_call_result
from nsbu_cli.rules.called_rolls import Calls
from nsbu_cli.rules.table_state import Clocks
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import (
    CALLS_FILE,
    CLOCKS_FILE,
    SCENE_FILE,
    TURNS_FILE,
    StateFile,
    StateValue,
)
from nsbu_cli.storage.transactions import Table

_MAX_STAGE_STATES = 12


class GroupUpdate(NamedTuple):
    call: PublicCall  # As the entry left it.
    has_new_verdict: bool


class StageChange(NamedTuple):
    event: PublicLogEvent
    stage: StageState | None  # Just after the event, if it is among the last few to be shown.
    groups: tuple[GroupUpdate, ...] = ()
    moments: tuple[tuple[str, str], ...] = ()  # Each is a kind, and what is new.


def changes_after(table: Table, end: int, latest: str) -> list[StageChange]:
    """The public events after the entry `latest`, oldest first. Empty if it is too far back."""
    history, stage_count = recent_events(table.log, end), 0
    since, roster = list[StageChange](), cache(table.read_unlocked)
    while True:
        history, from_here = tee(history)
        offset, event = next(history, (0, None))
        if event is None or event.entry.id == latest:
            return since[::-1] if event or not latest else []
        for public in public_log_events([event]):
            is_shown = public.is_in_effect and bool(
                public.entry.rolls_made or is_stage_update(public.entry)
            )
            stage_count += is_shown
            has_stage = is_shown and stage_count <= _MAX_STAGE_STATES
            change = StageChange(public, build_stage_state(from_here) if has_stage else None)
            if not event.undone and (whole := table.log.entry_at(offset)):
                change = change._replace(
                    groups=tuple(_group_updates(whole, roster)),
                    moments=() if whole.target else tuple(_moments(whole, roster)),
                )
            since.append(change)


def _before_and_after(entry: LogEntry, state: StateFile[StateValue]) -> list[StateValue | None]:
    """Both are None if the entry did not change that state."""
    contents = next(((f.before, f.after) for f in entry.files if f.file == state.name), (None,) * 2)
    return [*map(state.decode, contents)]


def _group_updates(entry: LogEntry, roster: Callable[[], Roster]) -> Iterator[GroupUpdate]:
    before, after = (calls or Calls() for calls in _before_and_after(entry, CALLS_FILE))

    def call_in(calls: Calls, id: str) -> PublicCall | None:
        pending = PendingChanges(roster(), "")
        pending.set_state(CALLS_FILE, calls)
        return public_call(call) if (call := build_call_result(pending, id)) else None

    for id in dict.fromkeys(row.call for row in after.rows if row not in before.rows):
        old, new = call_in(before, id), call_in(after, id)
        if old and new and new.rows[1:] and new.kind != "contest":
            yield GroupUpdate(new, new.kind == "check" and new.passed not in (None, old.passed))


def _moments(entry: LogEntry, roster: Callable[[], Roster]) -> Iterator[tuple[str, str]]:
    if scene := _before_and_after(entry, SCENE_FILE)[1]:
        yield "scene", scene.title
    was, now = _before_and_after(entry, TURNS_FILE)
    # The order is provisional while initiative is being rolled.
    if now and (now.has_begun or (entry.command == LoggedCommand.TURNS and not entry.is_call)):
        if is_new_round := not was or was.round != now.round:
            yield "round", str(now.round)
        current = roster().playable_by_id(now.current)
        is_new_turn = is_new_round or (was and was.current != now.current)
        if is_new_turn and current and not current.sheet.is_hidden:
            yield "turn", current.name
    old, new = (
        public_clocks(c or Clocks()).counters for c in _before_and_after(entry, CLOCKS_FILE)
    )
    for name, count in new.items():
        if old.get(name) != count:
            yield "clock", f"{name.replace('-', ' ')} {count}"
