"""The table as the players' pages follow it. All that leaves here has been through the filter."""

from collections import Counter, deque
from collections.abc import Mapping
from hashlib import sha256
from itertools import islice, tee
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context, Door
from nsbu_cli.actions.framework.results import Changes, Warnings
from nsbu_cli.actions.handlers.guest_heroes import blank_hero
from nsbu_cli.actions.handlers.notes_undo_and_log import recap
from nsbu_cli.actions.players.called_roll_odds import Asked, asked_of
from nsbu_cli.actions.players.permissions import is_dc_hidden, roll_id
from nsbu_cli.actions.players.player_view import (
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
from nsbu_cli.actions.players.player_view_types import (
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
from nsbu_cli.actions.players.session_recap import Night
from nsbu_cli.actions.players.stage_state import History, Show, is_news, show_in
from nsbu_cli.actions.steps.call_updates import current_calls, told_call
from nsbu_cli.actions.steps.recording_rolls import tell_standing
from nsbu_cli.actions.steps.turn_updates import order_of
from nsbu_cli.common import limits
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import NARRATES, Logged, decode_entry
from nsbu_cli.storage.journal.log_file import Log
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.transactions import Table

_FEED_LENGTH = 20
_FEED_SEARCH = 500
_SECRETS_SEARCH = 100
_MOST_SHOWS = 12
_RETITLING = (*NARRATES, Logged.END_SESSION)


class OpenRoll(NamedTuple):
    id: str  # Of the last entry that changed it.
    result: SeenResult


class Look(NamedTuple):
    """The table at one moment, as far as players may see it."""

    heroes: Mapping[str, SeenSheet]  # By an id that outlasts a new name, and tells of no file.
    rolls: Mapping[str, OpenRoll]  # By the hero's name.
    asked: Mapping[str, Asked]  # Likewise.
    calls: tuple[SeenCall, ...]
    settled_at: int  # The log's offset when the last of those that are settled changed.
    turns: SeenTurns
    foes: tuple[SeenFoe, ...]
    targets: tuple[str, ...]  # The foes who can be attacked.
    afflicted: tuple[SeenFoe, ...]  # The villains on the scene who have conditions.
    clocks: SeenClocks
    scene: SeenTitle | None
    title: SeenTitle | None  # The scene's, or else the latest note in it.
    blank_hero: SeenSheet | None  # What a guest would start from.
    takes_real_dice: bool
    feed: tuple[SeenEvent, ...]  # Newest first.
    news: tuple[SeenEntry, ...]  # Since the last look, oldest first.
    show: Show
    ended: Night | None  # The night, if it has ended and the next has not begun.
    latest: str  # The id of the last entry that players could see, or nothing.
    log_end: int
    warnings: Warnings = ()  # For the GM.


class Watcher:
    """It remembers only to save work, and so sees what a new one would. For one thread."""

    def __init__(self, folder: Path, door: Door) -> None:
        self.folder = folder
        self._door = door
        self._offset: int | None = None
        self._ids: dict[str, str] = {}
        self._note: tuple[SeenTitle | None] | None = None  # None until it has been looked for.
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
        for_feed, for_latest, for_show, for_tokens = tee(_recent(log, end), 4)
        paid = _paid_in_secret(for_tokens) if any(s.sheet.held.rolls for s in heroes) else {}
        show, blank = show_in(for_show), blank_hero(roster, self._door)
        self._note = self._note or (_latest_note(log, end),)
        hidden = {seat.name for seat in roster.playable if seat.sheet.is_hidden}
        on_the_scene = (seen_foe(seat.sheet) for seat in roster.villains if seat.sheet.can_act)
        return Look(
            heroes={_id_of(s): _sheet(draft, s.sheet, paid.get(s.who, 0)) for s in heroes},
            rolls=rolls,
            asked={seat.name: asked for seat in heroes if (asked := asked_of(draft, seat))},
            calls=tuple(map(seen_call, current_calls(draft))),
            settled_at=draft.calls.settled_at,
            turns=seen_turns(order_of(roster, roster.turns), hidden),
            foes=tuple(seen_foe(seat.sheet) for seat in roster.foes),
            targets=tuple(seat.name for seat in roster.foes if AC in seat.sheet.counters),
            afflicted=tuple(foe for foe in on_the_scene if foe.conditions),
            clocks=seen_clocks(roster.clocks),
            scene=seen_scene(roster.scene),
            title=seen_scene(roster.scene) or self._note[0],
            blank_hero=seen_sheet(blank) if blank else None,
            takes_real_dice=self._door.takes_real_dice,
            feed=tuple(islice(seen_events(event for _, event in for_feed), _FEED_LENGTH)),
            news=news,
            show=show,
            ended=self._night_ended_by(show.ending, ctx),
            latest=next((e.entry.id for _, e in for_latest if seen_entry(e.entry)), ""),
            log_end=end,
            warnings=ctx.finish(),
        )

    def _news(self, roster: Roster) -> tuple[SeenEntry, ...]:
        end = roster.state.offset
        start, self._offset = end if self._offset is None else self._offset, end
        if start > end:  # Git has put back an earlier history.
            start, self._ids, self._note = end, {}, None
        news: deque[SeenEntry] = deque(maxlen=_FEED_SEARCH)
        for line in roster.log.lines_from(start, end):
            if entry := decode_entry(line, with_files=False):
                for touch in entry.touches:
                    self._ids.pop(touch.who, None)
                if (entry.target_command or entry.command) in _RETITLING:
                    self._note = None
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


def _sheet(draft: Draft, sheet: Sheet, paid_in_secret: int) -> SeenSheet:
    sheet = _refunded(sheet, paid_in_secret)
    # No power is offered on a roll whose DC is hidden.
    return seen_sheet(sheet.changed(open_roll=None) if is_dc_hidden(draft.calls, sheet) else sheet)


def without_secret_spends(result: object, folder: Path) -> object:
    """A result whose sheet has as many tokens as the table shows."""
    if not (isinstance(result, Changes) and result.sheet.held.rolls):
        return result
    own, *others = result.changes
    if any(item.field == "tokens" for item in own.differences):
        return result
    roster = Table(folder).peek()
    paid = _paid_in_secret(_recent(roster.log, roster.state.offset))
    sheet = _refunded(result.sheet, paid.get(roster.in_file(own.character.path.name).who, 0))
    own = own._replace(character=own.character._replace(sheet=sheet))
    return result._replace(changes=(own, *others))


def _refunded(sheet: Sheet, paid: int) -> Sheet:
    return sheet.changed(tokens=min(sheet.tokens + paid, limits.TOKENS.high)) if paid else sheet


def _paid_in_secret(history: History) -> Mapping[str, int]:
    """The tokens that each has spent on secret rolls, since they last rolled or gained openly."""
    paid, told = Counter[str](), set[str]()
    for entry in (event.entry for _, event in islice(history, _SECRETS_SEARCH) if event.stands):
        if entry.command in (Logged.REVEAL, Logged.END_SCENE, Logged.END_SESSION):
            break
        for touch in (touch for touch in entry.touches if touch.who not in told):
            moves = [
                int(d.before or 0) - int(d.after or 0)
                for d in touch.differences
                if d.field == "tokens"
            ]
            if entry.is_secret:
                paid[touch.who] += max(0, sum(moves))
            elif moves or touch.roll:
                told.add(touch.who)
    return paid


def _latest_note(log: Log, end: int) -> SeenTitle | None:
    """None if the scene or the session has ended since."""
    commands = (f'command": "{command}"'.encode() for command in _RETITLING)
    events = (event for _, event in events_before(log, end, *commands) if event.stands)
    entries = (e.entry for e in events if e.entry.command in _RETITLING and not e.entry.is_secret)
    last = next(entries, None)
    return seen_scene(last.text) if last and last.command == Logged.NOTE else None


def changes_after(log: Log, end: int, latest: str) -> list[tuple[SeenEvent, Show | None]]:
    """What has happened since a look, oldest first. Nothing, if that look is too long ago.

    The last few come with what was on show just after each, if they changed that.
    """
    history, shows = _recent(log, end), 0
    since: list[tuple[SeenEvent, Show | None]] = []
    while True:
        history, from_here = tee(history)
        _, event = next(history, (0, None))
        if event is None or event.entry.id == latest:
            return since[::-1] if event or not latest else []
        for seen in seen_events([event]):
            is_shown = seen.stands and (bool(seen.entry.rolls_made) or is_news(seen.entry))
            shows += is_shown
            since.append((seen, show_in(from_here) if is_shown and shows <= _MOST_SHOWS else None))


def _id_of(seat: Seat) -> str:
    """With the folder, which players do not know, so that they cannot test guesses at a file."""
    return sha256(bytes(seat.path.parent.absolute() / seat.who)).hexdigest()[:12]


def _recent(log: Log, end: int) -> History:
    return islice(events_before(log, end), _FEED_SEARCH)
