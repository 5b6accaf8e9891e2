"""The referee as a player may use it: for any hero, and with none of the GM's powers."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Unpack

from nsbu_cli.referee.action import Action, Conversation
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.nights import Night
from nsbu_cli.referee.offered import is_fair, may_invoke_late, may_pay, use_of
from nsbu_cli.referee.outcomes import tell_standing
from nsbu_cli.referee.players import seen_entry, seen_events
from nsbu_cli.referee.results import DiceResult, RollResult, TurnOrder, Warnings
from nsbu_cli.referee.turn_keeping import order_of
from nsbu_cli.referee.whole import Referee
from nsbu_cli.rules.checks.applying import find_effect
from nsbu_cli.rules.checks.declaring import Declared
from nsbu_cli.rules.checks.invoking import needs_a_roll
from nsbu_cli.rules.sheets.check_names import find_check
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.folder import is_sheet_name
from nsbu_cli.table.journal.entry import Entry, decode_entry
from nsbu_cli.table.journal.history import Event, events_before
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import meanings, own_spellings
from nsbu_cli.words.values import several

_FEED_LENGTH = 20
_FEED_SEARCH = 500
# The GM's own messages for these name files and folders.
_FOR_THE_GM = {"broken-sheet", "busy", "cannot-read", "cannot-save", "empty-table", "sheet-changed"}


class OpenRoll(NamedTuple):
    id: str  # Of the last entry that changed it.
    result: RollResult


class Look(NamedTuple):
    """The table at one moment, as far as players may see it."""

    heroes: tuple[Sheet, ...]
    rolls: Mapping[str, OpenRoll]  # By the hero's name.
    turns: TurnOrder
    feed: tuple[Event, ...]  # Newest first.
    news: tuple[Entry, ...]  # Since the last look, oldest first.
    ended: Night | None  # The night, if its end is the latest thing to have happened.
    warnings: Warnings = ()


class PlayerReferee(Base):
    """One thread at a time may use it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._offset: int | None = None
        self._ids: dict[str, str] = {}
        self._ended: tuple[str, Night | None] = "", None

    def look(self) -> Look:
        return self._act(None, self._look)

    def roll(self, hero: str, check: str, **values: Unpack[Declared]) -> OpenRoll:
        def is_offered(roster: Roster, seat: Seat) -> bool:
            named = find_check(check, seat.sheet.spellings)
            effects = [find_effect(seat.sheet, n, named) for n in several(values.get("effects"))]
            return all(map(is_fair, effects))

        with self._acting_for(hero, None, is_offered) as (referee, seat, conversation):
            named = [find_check(check, seat.sheet.spellings)]
            result = referee.roll(named, character=seat.path, **values)
            return OpenRoll(conversation.saved[-1], result)

    def spend(self, hero: str, roll: str, amount: int | str, friend: str | None) -> OpenRoll:
        def is_offered(roster: Roster, seat: Seat) -> bool:
            return friend is None or may_pay(self._standing(roster, seat), self._hero(friend).name)

        with self._acting_for(hero, roll, is_offered) as (referee, seat, conversation):
            payer = None if friend is None else str(self._hero(friend).path)
            result = referee.spend(amount, character=seat.path, friend=payer)
            return OpenRoll(conversation.saved[-1], result)

    def invoke(self, hero: str, name: str, roll: str | None) -> OpenRoll | Sheet:
        def is_offered(roster: Roster, seat: Seat) -> bool:
            effect = find_effect(seat.sheet, name)
            if not (needs_a_roll(effect) and is_fair(effect)):
                return use_of(effect) == "alone"
            if roll is None:
                raise Refusal("That effect is for a roll. Say which.", "stale-roll")
            return may_invoke_late(self._standing(roster, seat), name)

        with self._acting_for(hero, roll, is_offered) as (referee, seat, conversation):
            result = referee.invoke(name, character=seat.path)
            if isinstance(result, RollResult):
                return OpenRoll(conversation.saved[-1], result)
            return result.sheet

    def _standing(self, roster: Roster, seat: Seat) -> RollResult:
        return tell_standing(Action(self.folder, None, None, Conversation()), roster, seat, None)

    def move_counter(self, hero: str, name: str, by: int) -> Sheet:
        with self._acting_for(hero) as (referee, seat, _):
            return referee.track(name, f"{by:+}", character=seat.path).sheet

    def dice(self, hero: str, expression: str) -> DiceResult:
        with self._acting_for(hero) as (referee, seat, _):
            return referee.dice(expression, character=seat.path)

    @contextmanager
    def _acting_for(
        self,
        hero: str,
        roll: str | None = None,
        is_offered: Callable[[Roster, Seat], bool] | None = None,
    ) -> Iterator[tuple[Referee, Seat, Conversation]]:
        def guard(roster: Roster, seat: Seat) -> None:
            """Under the table's lock, where nothing can change before the save."""
            if seat.sheet.villain:
                raise _no_such_hero()
            if roll is not None and seat.file == chosen.file:
                live = seat.sheet.live_roll
                if not live or live.secret or _roll_id(roster, seat) != roll:
                    raise Refusal("That roll has changed.", "stale-roll")
            if is_offered and seat.file == chosen.file and not is_offered(roster, seat):
                raise Refusal("Only the GM can do that.", "forbidden")

        conversation = Conversation()
        conversation.guard = guard
        try:
            chosen = self._hero(hero)
            yield Referee(self.folder, conversation=conversation), chosen, conversation
        except Refusal as refusal:
            if refusal.code in _FOR_THE_GM:
                raise Refusal(
                    "The table cannot take that now. Ask the GM.", "unavailable"
                ) from None
            raise

    def _hero(self, name: str) -> Seat:
        """By name alone, and as if there were nobody at the table but heroes."""
        heroes = {s.name: s for s in Table(self.folder).peek().playable if not s.sheet.villain}
        found = meanings(name, own_spellings(heroes))
        if len(found) != 1 or (is_sheet_name(Path(name).name) and name not in heroes):
            raise _no_such_hero()
        return heroes[found[0]]

    def _look(self, action: Action) -> Look:
        roster = action.read()
        heroes = [seat for seat in action.everyone(roster) if not seat.sheet.villain]
        news = self._news(roster)
        rolls = {}
        for seat in heroes:
            if (live := seat.sheet.live_roll) and not live.secret:
                if seat.who not in self._ids:
                    self._ids[seat.who] = _roll_id(roster, seat)
                rolls[seat.name] = OpenRoll(
                    self._ids[seat.who], tell_standing(action, roster, seat, None)
                )
        recent = islice(events_before(roster.log, roster.state.offset), _FEED_SEARCH)
        feed = tuple(islice(seen_events(event for _, event in recent), _FEED_LENGTH))
        sheets, turns = tuple(seat.sheet for seat in heroes), order_of(roster, roster.turns)
        return Look(sheets, rolls, turns, feed, news, self._night_just_ended(feed))

    def _news(self, roster: Roster) -> tuple[Entry, ...]:
        end = roster.state.offset
        start, self._offset = end if self._offset is None else self._offset, end
        if start > end:  # Git has put back an earlier history.
            start, self._ids = end, {}
        news: deque[Entry] = deque(maxlen=_FEED_SEARCH)
        for line in roster.log.lines_from(start, end):
            if entry := decode_entry(line, with_files=False):
                for touch in entry.touches:
                    self._ids.pop(touch.who, None)
                news.extend(filter(None, [seen_entry(entry)]))
        return tuple(news)

    def _night_just_ended(self, feed: Sequence[Event]) -> Night | None:
        last = next((event.entry for event in feed if event.stands), None)
        if last is None or last.command != "end-session":
            return None
        if self._ended[0] != last.id:
            night = Referee(self.folder).recap()
            self._ended = last.id, night if night.has_ended else None
        return self._ended[1]


def _roll_id(roster: Roster, seat: Seat) -> str:
    for _, event in events_before(roster.log, roster.state.offset, json.dumps(seat.who).encode()):
        if (touch := event.entry.touch_on(seat.who)) and touch.roll:
            return event.entry.id
    return seat.sheet.open_roll.seal if seat.sheet.open_roll else ""


def _no_such_hero() -> Refusal:
    return Refusal("There is no such hero at this table.", "unknown-character")
