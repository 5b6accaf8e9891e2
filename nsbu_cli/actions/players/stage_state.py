"""What the stage shows, computed from the log alone so that every page agrees."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from nsbu_cli.actions.players.player_view import public_entry, public_log_events, public_roll
from nsbu_cli.actions.players.player_view_types import PublicLogEntry, PublicRoll
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import natural_sort_key
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.turn_order import TurnSlot, TurnSortKey
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LogEntry, LoggedCommand
from nsbu_cli.storage.journal.log_reading import LogEvent

EventsNewestFirst = Iterator[tuple[int, LogEvent]]  # Newest first, each with its offset.


class StageRolls(NamedTuple):
    """The current state of one roll, a contest, or a group's rolls."""

    rolls: tuple[PublicRoll, ...]
    entries: tuple[PublicLogEntry, ...]  # Those that made and changed them, oldest first.
    dice_already_shown: Mapping[str, int] = FrozenDict()  # For each roller in the last of those.
    current_names: Mapping[str, str] = FrozenDict()  # By the name on the roll.

    @property
    def latest(self) -> PublicRoll:
        return self.entries[-1].public_rolls[-1]

    @property
    def is_for_turns(self) -> bool:
        return self.entries[0].command == LoggedCommand.TURNS


class StageState(NamedTuple):
    latest_rolls: StageRolls | None = None  # In this session.
    later_updates: tuple[PublicLogEntry, ...] = ()  # Dice and events since then, newest first.
    offset: int = -1  # The log offset of the newest of those rolls and updates.
    has_newer_call: bool = False
    ending_entry_id: str = ""  # The entry that may have ended the session, if no other has begun.
    undone: PublicLogEntry | None = None  # What would be showing, had it not been undone.


def is_stage_update(entry: PublicLogEntry) -> bool:
    """Whether the entry is shown even without a check: dice, a spell, a full clock or an event."""
    events = (s for change in entry.touches for s in change.sights if s.field != PublicEvent.CAUSE)
    return bool(entry.dice or entry.filled_clock or describe_cast(entry)) or any(events)


def describe_cast(entry: PublicLogEntry) -> str | None:
    """Who cast which spell, if the entry is of a spell that needs no roll."""
    return entry.text if entry.command == "cast" else None


def begins_session(entry: PublicLogEntry) -> bool:
    """Whether the entry shows that play has begun. Notes and bookkeeping may follow the end."""
    is_scene = entry.narration and entry.command != LoggedCommand.NOTE
    return bool(
        entry.rolls_made or entry.is_call or is_scene or entry.command == LoggedCommand.TURNS
    )


def build_stage_state(history: EventsNewestFirst) -> StageState:
    stage, has_begun, closing = StageState(), False, ""
    updates_in_play = 0  # How many came after the earliest sign that play had begun.
    names: dict[str, str] = {}
    history = _collect_hero_names(history, names)
    for offset, event in history:
        if event.entry.target or not (public := next(public_log_events([event]), None)):
            continue
        entry = public.entry
        if event.undone:
            # An undone spend leaves its roll to be shown as it was before.
            is_new = entry.command in ROLL_OPENING_COMMANDS
            was_shown = is_new if entry.rolls_made else is_stage_update(entry)
            if was_shown and not (has_begun or stage.later_updates):
                stage = stage._replace(undone=entry)
            continue
        if entry.rolls_made or is_stage_update(entry):
            stage = stage._replace(offset=max(stage.offset, offset))
        if entry.rolls_made:
            return stage._replace(latest_rolls=_build_stage_rolls(event.entry, history, names))
        if is_stage_update(entry):
            stage = stage._replace(later_updates=(*stage.later_updates, entry))
        stage = stage._replace(
            has_newer_call=stage.has_newer_call or bool(entry.is_call and not stage.later_updates)
        )
        if begins_session(entry):
            has_begun, updates_in_play = True, len(stage.later_updates)
        if entry.command in (LoggedCommand.END_SESSION, LoggedCommand.REMOVE):
            closing = closing or entry.id
        if entry.command == LoggedCommand.END_SESSION and not has_begun:
            stage = stage._replace(ending_entry_id=closing)
        if event.entry.ends_night:
            updates = stage.later_updates[:updates_in_play]
            return stage._replace(later_updates=updates, offset=max(stage.offset, offset + 1))
    return stage


def _collect_hero_names(history: EventsNewestFirst, names: dict[str, str]) -> EventsNewestFirst:
    """Pass the events on, while adding each hero's latest name to `names`, by id."""
    for offset, event in history:
        if event.is_in_effect and not event.entry.is_secret:
            for change in (change for change in event.entry.touches if not change.villain):
                names.setdefault(change.who, change.name)
        yield offset, event


def _build_stage_rolls(
    last: LogEntry, history: EventsNewestFirst, names: Mapping[str, str]
) -> StageRolls:
    entries = _entries_since_roll_opened(last, history)
    opening, call = entries[0], last.rolls_made[-1].call
    rolls: dict[tuple[str, int], RollRecord] = {}
    before, is_open, public_entries = rolls.copy(), set[str](), []
    for entry in entries:
        before, opens = rolls.copy(), entry.command in ROLL_OPENING_COMMANDS
        for place, change in enumerate(entry.touches):
            if not (roll := change.roll):
                continue
            if (
                entry is opening
                or (call and roll.call == call)
                or (not opens and change.who in is_open)
            ):
                # Only someone's last roll in an entry can be changed later.
                key = change.who, -1 if change is entry.change_for(change.who) else place
                rolls[key] = roll
                is_open.add(change.who)
            elif opens:
                is_open.discard(change.who)
        if (rolls != before or entry in (opening, last)) and (public := public_entry(entry)):
            public_entries.append(public)
    ordered = [*rolls.values()]
    current = {roll.character: names.get(who, roll.character) for (who, _), roll in rolls.items()}
    if opening.command == LoggedCommand.TURNS:
        ordered.sort(key=_turn_order_rank)
    elif not last.rolls_made[-1].against:
        ordered.sort(key=lambda roll: card_order(roll.character))
    dice_before = {
        roll.character: _unchanged_dice_count(before.get((change.who, -1)), roll)
        for change in last.touches
        if (roll := change.roll)
    }
    return StageRolls(tuple(map(public_roll, ordered)), tuple(public_entries), dice_before, current)


def card_order(name: str) -> tuple[str, ...]:
    """A sort key by name, so that a card keeps its place. Goblin 2 comes before Goblin 10."""
    return natural_sort_key(name.casefold())


def _entries_since_roll_opened(last: LogEntry, history: EventsNewestFirst) -> Sequence[LogEntry]:
    """The public entries with rolls, oldest first, since the one that opened the last roll."""
    change = [change for change in last.touches if change.roll][-1]
    is_called, found = bool(change.roll and change.roll.call), []
    for entry in chain([last], (event.entry for _, event in history if event.is_in_effect)):
        own = entry.change_for(change.who)
        is_rolled = own and own.roll and entry.command in ROLL_OPENING_COMMANDS
        is_opening = (own and entry.is_call) if is_called else is_rolled
        if (entry.rolls_made or is_opening) and not entry.is_secret:
            found.append(entry)
        if is_opening:
            return found[::-1]
    return [last]


def _turn_order_rank(roll: RollRecord) -> TurnSortKey:
    return TurnSlot("", roll.character, roll.total, roll.bonus, roll.villain).sort_key


def _unchanged_dice_count(old: RollRecord | None, new: RollRecord) -> int:
    return min(len(old.chain), len(new.chain)) if old and old.rerolled == new.rerolled else 0
