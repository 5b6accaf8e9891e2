"""What is on show, worked out from the log alone. So every page is told the same."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from nsbu_cli.actions.players.player_view import seen_entry, seen_roll
from nsbu_cli.actions.players.player_view_types import SeenEntry, SeenRoll
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.counters.updating import FILLED
from nsbu_cli.rules.sheets.public_events import Sight
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.turn_order import Place, Rank
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Entry, Logged
from nsbu_cli.storage.journal.log_reading import Event

History = Iterator[tuple[int, Event]]  # Newest first, each with its offset.


class Throw(NamedTuple):
    """One roll, a contest, or a group's rolls, as they have come to stand."""

    rolls: tuple[SeenRoll, ...]
    entries: tuple[SeenEntry, ...]  # Those that made and changed them, oldest first.
    dice_before: Mapping[str, int] = FrozenDict()  # For each roller in the last of those.

    @property
    def latest(self) -> SeenRoll:
        return self.entries[-1].seen_rolls[-1]

    @property
    def is_for_turns(self) -> bool:
        return self.entries[0].command == Logged.TURNS


class Show(NamedTuple):
    throw: Throw | None = None  # The latest of this night.
    asides: tuple[SeenEntry, ...] = ()  # Plain dice and other news since then, newest first.
    offset: int = -1  # Of the newest of all those.
    is_called_since: bool = False
    ending: str = ""  # The id of what may have ended the night, if no other has begun.


def is_news(entry: SeenEntry) -> bool:
    """Whether it is worth the stage, though it rolls no check."""
    has_filled = entry.command in ("clock", "track") and (entry.text or "").endswith(FILLED)
    sights = (s for touch in entry.touches for s in touch.sights if s.field != Sight.CAUSE)
    return bool(entry.dice) or has_filled or any(sights)


def show_in(history: History) -> Show:
    show, has_begun, closing = Show(), False, ""
    for offset, event in history:
        if not (entry := seen_entry(event.entry) if event.stands else None):
            continue
        if entry.rolls_made or is_news(entry):
            show = show._replace(offset=max(show.offset, offset))
        if entry.rolls_made:
            return show._replace(throw=_throw_ending_with(event.entry, history))
        if is_news(entry):
            show = show._replace(asides=(*show.asides, entry))
        show = show._replace(
            is_called_since=show.is_called_since or bool(entry.is_call and not show.asides)
        )
        has_begun |= bool(entry.narration or entry.is_call or entry.command == Logged.TURNS)
        if entry.command in (Logged.END_SESSION, Logged.REMOVE):
            closing = closing or entry.id
        if entry.command == Logged.END_SESSION and not has_begun:
            show = show._replace(ending=closing)
        if event.entry.ends_night:
            break
    return show


def _throw_ending_with(last: Entry, history: History) -> Throw:
    entries = _back_to_its_opening(last, history)
    opening, call = entries[0], last.rolls_made[-1].call
    firsts: dict[tuple[str, int], RollRecord] = {}
    rolls, before, is_open, told = firsts.copy(), firsts.copy(), set[str](), []
    for entry in entries:
        before, opens = rolls.copy(), entry.command in OPENS_A_ROLL
        for place, touch in enumerate(entry.touches):
            if not (roll := touch.roll):
                continue
            if (
                entry is opening
                or (call and roll.call == call)
                or (not opens and touch.who in is_open)
            ):
                # Only someone's last roll in an entry can be changed later.
                key = touch.who, -1 if touch is entry.touch_on(touch.who) else place
                rolls[key] = roll
                firsts.setdefault(key, roll)
                is_open.add(touch.who)
            elif opens:
                is_open.discard(touch.who)
        if (rolls != before or entry in (opening, last)) and (seen := seen_entry(entry)):
            told.append(seen)
    is_ranked = len(is_open) > 1 and not last.rolls_made[-1].against
    ranked = rolls if opening.command == Logged.TURNS else firsts  # A card changes in its place.
    keys = sorted(rolls, key=lambda key: _rank(ranked[key])) if is_ranked else [*rolls]
    dice_before = {
        roll.character: _dice_kept(before.get((touch.who, -1)), roll)
        for touch in last.touches
        if (roll := touch.roll)
    }
    return Throw(tuple(seen_roll(rolls[key]) for key in keys), tuple(told), dice_before)


def _back_to_its_opening(last: Entry, history: History) -> Sequence[Entry]:
    """The public entries with rolls, oldest first, from the one that rolled or called for this."""
    touch = [touch for touch in last.touches if touch.roll][-1]
    is_called, found = bool(touch.roll and touch.roll.call), []
    for entry in chain([last], (event.entry for _, event in history if event.stands)):
        own = entry.touch_on(touch.who)
        is_rolled = own and own.roll and entry.command in OPENS_A_ROLL
        is_opening = (own and entry.is_call) if is_called else is_rolled
        if (entry.rolls_made or is_opening) and not entry.is_secret:
            found.append(entry)
        if is_opening:
            return found[::-1]
    return [last]


def _rank(roll: RollRecord) -> Rank:
    return Place("", roll.character, roll.total, roll.bonus, roll.villain).rank


def _dice_kept(old: RollRecord | None, new: RollRecord) -> int:
    return min(len(old.chain), len(new.chain)) if old and old.rerolled == new.rerolled else 0
