"""The table as the players' pages follow it. All that leaves here has been through the filter."""

from collections import deque
from collections.abc import Iterator, Mapping
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.actions.call_keeping import current_calls, told_call
from nsbu_cli.actions.context import Context, Door
from nsbu_cli.actions.history import recap
from nsbu_cli.actions.joining import blank_hero
from nsbu_cli.actions.nights import Night
from nsbu_cli.actions.offered import is_dc_hidden, roll_id
from nsbu_cli.actions.outcomes import tell_standing
from nsbu_cli.actions.prospects import Asked, asked_of
from nsbu_cli.actions.results import Warnings
from nsbu_cli.actions.seen import (
    seen_call,
    seen_clocks,
    seen_entry,
    seen_events,
    seen_foe,
    seen_result,
    seen_scene,
    seen_sheet,
    seen_turns,
)
from nsbu_cli.actions.seen_types import (
    SeenCall,
    SeenClocks,
    SeenEntry,
    SeenEvent,
    SeenFoe,
    SeenResult,
    SeenSheet,
    SeenTitle,
    SeenTurns,
)
from nsbu_cli.actions.turn_keeping import order_of
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.entry import OPENS_A_ROLL, Logged, decode_entry
from nsbu_cli.table.journal.history import Event, events_before
from nsbu_cli.table.journal.log import Log
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat

_FEED_LENGTH = 20
_FEED_SEARCH = 500


class OpenRoll(NamedTuple):
    id: str  # Of the last entry that changed it.
    result: SeenResult


class Look(NamedTuple):
    """The table at one moment, as far as players may see it."""

    heroes: Mapping[
        str, SeenSheet
    ]  # By an id that outlasts a new name, and tells nothing of a file.
    rolls: Mapping[str, OpenRoll]  # By the hero's name.
    asked: Mapping[str, Asked]  # Likewise.
    calls: tuple[SeenCall, ...]
    turns: SeenTurns
    foes: tuple[SeenFoe, ...]
    targets: tuple[str, ...]  # The foes who can be attacked.
    clocks: SeenClocks
    scene: SeenTitle | None
    blank_hero: SeenSheet | None  # What a guest would start from.
    feed: tuple[SeenEvent, ...]  # Newest first.
    news: tuple[SeenEntry, ...]  # Since the last look, oldest first.
    show: tuple[SeenEvent, ...]  # The latest roll and what has changed it since, oldest first.
    ended: Night | None  # The night, if it has ended and nobody has rolled since.
    latest: str  # The id of the last entry that players could see, or nothing.
    log_end: int
    warnings: Warnings = ()  # For the GM.


class Watcher:
    """One thread at a time may use it."""

    def __init__(self, folder: Path, door: Door) -> None:
        self.folder = folder
        self._door = door
        self._offset: int | None = None
        self._ids: dict[str, str] = {}
        self._show: tuple[tuple[SeenEvent, ...], str] = (), ""
        self._ended: tuple[str, Night | None] = "", None

    def look(self) -> Look:
        ctx = Context(self.folder)
        roster = ctx.roster
        draft = Draft(roster, "")
        heroes = [seat for seat in ctx.everyone() if not seat.sheet.villain]
        news, rolls = self._news(roster), {}
        for seat in (seat for seat in heroes if seen_sheet(seat.sheet).open_roll):
            if seat.who not in self._ids:
                self._ids[seat.who] = roll_id(roster, seat)
            rolls[seat.name] = OpenRoll(self._ids[seat.who], _standing(ctx, draft, seat))
        log, end = roster.log, roster.state.offset
        feed = tuple(islice(seen_events(_recent(log, end)), _FEED_LENGTH))
        latest = next((entry.id for entry, _ in _recent(log, end) if seen_entry(entry)), "")
        sheets = {_id_of(seat.who): _sheet(draft, seat.sheet) for seat in heroes}
        # A show that is further back than is searched is still the one that was found before.
        self._show = show, ending = _latest_show(log, end) or self._show
        blank = blank_hero(roster, self._door)
        return Look(
            heroes=sheets,
            rolls=rolls,
            asked={seat.name: asked for seat in heroes if (asked := asked_of(draft, seat))},
            calls=tuple(map(seen_call, current_calls(draft))),
            turns=seen_turns(order_of(roster, roster.turns)),
            foes=tuple(seen_foe(seat.sheet) for seat in roster.foes),
            targets=tuple(seat.name for seat in roster.foes if AC in seat.sheet.counters),
            clocks=seen_clocks(roster.clocks),
            scene=seen_scene(roster.scene),
            blank_hero=seen_sheet(blank) if blank else None,
            feed=feed,
            news=news,
            show=show,
            ended=self._night_ended_by(ending, ctx),
            latest=latest,
            log_end=end,
            warnings=ctx.finish(),
        )

    def _news(self, roster: Roster) -> tuple[SeenEntry, ...]:
        end = roster.state.offset
        start, self._offset = end if self._offset is None else self._offset, end
        if start > end:  # Git has put back an earlier history.
            start, self._ids = end, {}
        news: deque[SeenEntry] = deque(maxlen=_FEED_SEARCH)
        for line in roster.log.lines_from(start, end):
            if entry := decode_entry(line, with_files=False):
                for touch in entry.touches:
                    self._ids.pop(touch.who, None)
                news.extend(filter(None, [seen_entry(entry)]))
        return tuple(news)

    def _night_ended_by(self, ending: str, ctx: Context) -> Night | None:
        if self._ended[0] != ending:
            night = recap.handler(ctx) if ending else None
            self._ended = ending, night if night and night.has_ended else None
        return self._ended[1]


def _standing(ctx: Context, draft: Draft, seat: Seat) -> SeenResult:
    result = tell_standing(ctx, seat)
    call = told_call(draft, result.record.call) if result.record.call else None
    return seen_result(result._replace(call=call))


def _sheet(draft: Draft, sheet: Sheet) -> SeenSheet:
    """No power is offered on a roll whose DC is hidden."""
    return seen_sheet(sheet.changed(open_roll=None) if is_dc_hidden(draft.calls, sheet) else sheet)


def changes_after(log: Log, end: int, latest: str) -> list[SeenEvent]:
    """What has happened since a look, oldest first. Nothing, if that look is too long ago."""
    since = []
    for event in _recent(log, end):
        if event.entry.id == latest:
            break
        since.append(event)
    else:
        if latest:
            return []
    return [*seen_events(reversed(since))]


def _latest_show(log: Log, end: int) -> tuple[tuple[SeenEvent, ...], str] | None:
    """The latest roll with its changes, and the id of any session's end since then."""
    found: list[SeenEvent] = []
    ending, searched = "", 0
    for event in _recent(log, end):
        searched += 1
        entry = seen_entry(event.entry) if event.stands else None
        if entry and (entry.rolls_made or entry.dice):
            found.append(SeenEvent(entry))
            if entry.dice or entry.command in OPENS_A_ROLL:
                break
        elif entry and entry.command == Logged.END_SESSION and not found:
            ending = ending or entry.id
            if event.entry.ends_night:  # Last night's roll is no show for this one.
                break
    return (tuple(reversed(found)), ending) if found or ending or searched < _FEED_SEARCH else None


def _id_of(who: str) -> str:
    return sha256(who.encode(errors="surrogateescape")).hexdigest()[:12]


def _recent(log: Log, end: int) -> Iterator[Event]:
    return (event for _, event in islice(events_before(log, end), _FEED_SEARCH))
