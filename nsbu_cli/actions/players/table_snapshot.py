"""Snapshots of the table for the players' pages, filtered through `player_view.py`."""

from collections import Counter
from collections.abc import Mapping
from hashlib import sha256
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context, PlayerPolicy
from nsbu_cli.actions.framework.results import Changes, Warnings
from nsbu_cli.actions.handlers.guest_heroes import guest_starting_sheet
from nsbu_cli.actions.handlers.notes_undo_and_log import recap
from nsbu_cli.actions.players.called_roll_odds import HeroCallView, call_view_for_hero
from nsbu_cli.actions.players.log_cache import LogCache, recent_events
from nsbu_cli.actions.players.open_roll_cache import OpenRoll, OpenRollCache
from nsbu_cli.actions.players.permissions import is_dc_hidden
from nsbu_cli.actions.players.player_view import (
    public_call,
    public_clocks,
    public_entry,
    public_foe,
    public_scene_title,
    public_sheet,
    public_turns,
)
from nsbu_cli.actions.players.player_view_types import (
    PublicCall,
    PublicClocks,
    PublicFoe,
    PublicLogEntry,
    PublicLogEvent,
    PublicSheet,
    PublicTitle,
    PublicTurns,
)
from nsbu_cli.actions.players.session_recap import SessionRecap
from nsbu_cli.actions.players.stage_state import EventsNewestFirst, StageState, build_stage_state
from nsbu_cli.actions.steps.call_updates import build_call_result, current_calls
from nsbu_cli.actions.steps.follow_up_saves import due_saves
from nsbu_cli.actions.steps.turn_options import affects_turn_options
from nsbu_cli.actions.steps.turn_updates import build_turn_order
from nsbu_cli.common import limits
from nsbu_cli.rules.sheets.attacks import AC
from nsbu_cli.rules.sheets.public_events import public_status
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.transactions import Table

_FEED_LENGTH = 20
_SECRETS_SEARCH_DEPTH = 100


class TableSnapshot(NamedTuple):
    """The table at one moment, as far as players may see it."""

    heroes: Mapping[str, PublicSheet]  # By an id that survives renames and hides the file name.
    rolls: Mapping[str, OpenRoll]  # By the hero's name.
    calls_by_hero: Mapping[str, HeroCallView]  # Likewise.
    due_saves: Mapping[str, Mapping[str, str]]  # Likewise: each save's check, by its cause.
    calls: tuple[PublicCall, ...]
    answered_call: PublicCall | None  # That of the latest roll, even if it is an older call.
    settled_at: int  # The log's offset when the last of those that are settled changed.
    turns: PublicTurns
    foes: tuple[PublicFoe, ...]
    knows_of_foes: bool  # Whether a villain whom the players have met is here, even if down.
    targets: tuple[str, ...]  # The foes who can be attacked.
    villains: tuple[tuple[PublicFoe, bool], ...]  # Those met, each with whether it is down.
    clocks: PublicClocks
    scene: PublicTitle | None
    title: PublicTitle | None  # The scene's, or else the latest note in it.
    guest_starting_sheet: PublicSheet | None  # What a guest would start from.
    allows_real_dice: bool
    feed: tuple[PublicLogEvent, ...]  # Newest first.
    turn_history: tuple[PublicLogEvent, ...]  # 5e: likewise, since the turn or the scene began.
    updates: tuple[PublicLogEntry, ...]  # Since the last snapshot, oldest first.
    stage: StageState
    session_names: frozenset[str] | None  # Who and what has appeared. None in the first session.
    ended_session: SessionRecap | None  # Set if a session has ended and the next has not begun.
    latest_entry_id: str  # The id of the last entry that players could see, or "".
    log_end: int
    warnings: Warnings = ()  # For the GM.

    @property
    def is_order_settled(self) -> bool:
        """Whether the turns can be taken. A latecomer's initiative roll holds nobody up."""
        return self.turns.has_begun or not any(c.kind == "turns" and c.waiting for c in self.calls)


class TableWatcher:
    """Takes snapshots of a table. Its caches never affect the result. Not thread-safe."""

    def __init__(self, folder: Path, player_policy: PlayerPolicy) -> None:
        self.folder = folder
        self._player_policy = player_policy
        self._log = LogCache()
        self._open_rolls = OpenRollCache()
        self._cached_recap: tuple[str, SessionRecap | None] = "", None

    def snapshot(self) -> TableSnapshot:
        ctx = Context(self.folder)
        roster = ctx.roster
        pending = PendingChanges(roster, "")
        heroes = [
            character for character in ctx.playable_characters() if not character.sheet.villain
        ]
        new_entries = self._log.update(roster.log, roster.log_index.offset)
        self._open_rolls.forget_changed(new_entries)
        events, history = self._log.events, self._log.public_events
        paid = _secret_token_spends(iter(events)) if any(s.sheet.held.rolls for s in heroes) else {}
        stage = build_stage_state(iter(events))
        blank = guest_starting_sheet(roster, self._player_policy)
        call_id = stage.latest_rolls.latest.call if stage.latest_rolls else None
        answered = build_call_result(pending, call_id) if call_id else None
        hidden = {character.name for character in roster.playable if character.sheet.is_hidden}
        in_turns = {place.who for place in roster.turns.order} if roster.turns else set()
        met = [v.sheet for v in roster.villains if v.sheet.met or v.character_id in in_turns]
        return TableSnapshot(
            heroes={
                _public_hero_id(s): _snapshot_sheet(pending, s.sheet, paid.get(s.character_id, 0))
                for s in heroes
            },
            rolls=self._open_rolls.open_rolls(ctx, heroes),
            calls_by_hero={
                character.name: call_view
                for character in heroes
                if (call_view := call_view_for_hero(pending, character))
            },
            due_saves={hero.name: _public_due_saves(pending, hero) for hero in heroes},
            calls=tuple(map(public_call, current_calls(pending))),
            answered_call=public_call(answered) if answered else None,
            settled_at=pending.calls.settled_at,
            turns=public_turns(build_turn_order(roster, roster.turns), hidden),
            foes=tuple(public_foe(character.sheet) for character in roster.foes),
            knows_of_foes=bool(met),
            targets=tuple(
                character.name for character in roster.foes if AC in character.sheet.counters
            ),
            villains=tuple((public_foe(s), public_status(s) is not None) for s in met),
            clocks=public_clocks(roster.clocks),
            scene=public_scene_title(roster.scene),
            title=public_scene_title(roster.scene) or self._log.note,
            guest_starting_sheet=public_sheet(blank) if blank else None,
            allows_real_dice=self._player_policy.allows_real_dice,
            feed=tuple(history[:_FEED_LENGTH]),
            turn_history=tuple(takewhile(affects_turn_options, history))
            if any(hero.sheet.hp for hero in heroes)
            else (),
            updates=tuple(filter(None, map(public_entry, new_entries or ()))),
            stage=stage,
            session_names=self._log.session_names,
            ended_session=self._session_ended_by(stage.ending_entry_id, ctx),
            latest_entry_id=next((e.entry.id for _, e in events if public_entry(e.entry)), ""),
            log_end=roster.log_index.offset,
            warnings=ctx.collect_warnings(),
        )

    def _session_ended_by(self, ending: str, ctx: Context) -> SessionRecap | None:
        if self._cached_recap[0] != ending:
            session = recap.handler(ctx) if ending else None
            if session and not session.has_begun:  # It has only notes from after the last one.
                session = recap.handler(ctx, session.number - 1)
            self._cached_recap = ending, session if session and session.has_ended else None
        return self._cached_recap[1]


def _public_due_saves(pending: PendingChanges, hero: CharacterFile) -> dict[str, str]:
    return {r.cause: r.save.check for r in due_saves(pending, hero) if r.save and not r.secret}


def _snapshot_sheet(pending: PendingChanges, sheet: Sheet, paid_in_secret: int) -> PublicSheet:
    sheet = _with_tokens_added_back(sheet, paid_in_secret)
    # No power is offered on a roll whose DC is hidden.
    return public_sheet(
        sheet.changed(open_roll=None) if is_dc_hidden(pending.calls, sheet) else sheet
    )


def without_secret_spends(result: object, folder: Path) -> object:
    """The result with secretly spent tokens added back, to match the snapshot."""
    if not (isinstance(result, Changes) and result.sheet.held.rolls):
        return result
    own, *others = result.changes
    if any(item.field == "tokens" for item in own.differences):
        return result
    roster = Table(folder).read_unlocked()
    paid = _secret_token_spends(recent_events(roster.log, roster.log_index.offset))
    sheet = _with_tokens_added_back(
        result.sheet, paid.get(roster.character_in_file(own.character.path.name).character_id, 0)
    )
    own = own._replace(character=own.character._replace(sheet=sheet))
    return result._replace(changes=(own, *others))


def _with_tokens_added_back(sheet: Sheet, paid: int) -> Sheet:
    return sheet.changed(tokens=min(sheet.tokens + paid, limits.TOKENS.high)) if paid else sheet


def _secret_token_spends(history: EventsNewestFirst) -> Mapping[str, int]:
    """Tokens spent on secret rolls, by character id, since each one's last public roll or gain."""
    paid, finished = Counter[str](), set[str]()
    for entry in (
        event.entry for _, event in islice(history, _SECRETS_SEARCH_DEPTH) if event.is_in_effect
    ):
        if entry.command in (
            LoggedCommand.REVEAL,
            LoggedCommand.END_SCENE,
            LoggedCommand.END_SESSION,
        ):
            break
        for change in (change for change in entry.touches if change.who not in finished):
            moves = [
                int(d.before or 0) - int(d.after or 0)
                for d in change.differences
                if d.field == "tokens"
            ]
            if entry.is_secret:
                paid[change.who] += max(0, sum(moves))
            elif moves or change.roll:
                finished.add(change.who)
    return paid


def _public_hero_id(character: CharacterFile) -> str:
    """Hash the character id with the folder, so that players cannot guess file names from it."""
    return sha256(bytes(character.path.parent.absolute() / character.character_id)).hexdigest()[:12]
