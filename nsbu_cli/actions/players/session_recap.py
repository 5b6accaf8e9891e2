"""Building the recap of each session from the public entries of the log."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Warnings
from nsbu_cli.actions.players.player_view import public_log_events
from nsbu_cli.actions.players.player_view_types import (
    PublicCharacterChange,
    PublicLogEntry,
    PublicLogEvent,
)
from nsbu_cli.actions.players.recap_events import RecapEvent, RecapEventCollector
from nsbu_cli.actions.players.stage_state import begins_session
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.storage.journal.hero_statistics import HeroStatistics
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.storage.journal.log_reading import LogEvent
from nsbu_cli.storage.journal.session_highlights import Highlights, HighlightsBuilder

_MAX_NOTES = 200


class HeroRecap(NamedTuple):
    name: str
    highlights: Highlights
    statistics: HeroStatistics


class SessionRecap(NamedTuple):
    """The recap of one session of the whole table."""

    number: int
    notes: tuple[str, ...]
    heroes: tuple[HeroRecap, ...]
    has_ended: bool
    story: tuple[RecapEvent, ...] = ()  # All events in order, including the notes.
    endings: Mapping[str, tuple[Difference, ...]] = FrozenDict()  # What the end did to each hero.
    has_begun: bool = True
    warnings: Warnings = ()


class _RecapBuilder:
    def __init__(self, number: int) -> None:
        self.number = number
        self.notes: deque[str] = deque(maxlen=_MAX_NOTES)
        self.recap_events = RecapEventCollector()
        self.tallies: defaultdict[str, HighlightsBuilder] = defaultdict(HighlightsBuilder)
        self.statistics: dict[str, HeroStatistics] = {}
        self.names: dict[str, str] = {}
        self.playing: set[str] = set()  # Those who have rolled, and not ended the session since.
        self.someone_ended = False
        self.has_begun = number == 1
        self.endings: dict[str, tuple[Difference, ...]] = {}

    def add(self, event: PublicLogEvent) -> None:
        entry = event.entry
        self.has_begun |= begins_session(entry)
        if not (self.has_begun or entry.narration):  # Cleaning up belongs to neither session.
            return
        self.recap_events.add(entry)
        if entry.narration:
            self.notes.append(entry.narration)
        for change in (change for change in entry.touches if not change.villain):
            if change.roll:
                self.playing.add(change.who)
            if change.roll or change.who in self.tallies:
                self.tallies[change.who].add(event, change)
            self.names[change.who] = change.name
            self._update_statistics(change, entry)
            if any(item.field == "sessions_played" for item in change.differences):
                self.playing.discard(change.who)
                self.endings[change.who] = change.differences
                self.someone_ended |= bool(self.tallies)
            if entry.command == LoggedCommand.REMOVE and any(
                i.field == "character" for i in change.differences
            ):
                self.playing.discard(change.who)

    def _update_statistics(self, change: PublicCharacterChange, entry: PublicLogEntry) -> None:
        statistics = self.statistics.get(change.who, HeroStatistics()).after_change(change)
        for roll in entry.rolls_made:
            if roll.paid_by == change.name and roll.spent:
                statistics = statistics.after_paying(roll.character, roll.spent)
        if statistics != HeroStatistics() or change.who in self.statistics:
            self.statistics[change.who] = statistics

    def build(self, *, has_ended: bool) -> SessionRecap:
        heroes = (
            HeroRecap(
                self.names[character_id],
                self.tallies[character_id].finish(),
                self.statistics.get(character_id, HeroStatistics()),
            )
            for character_id in {**self.tallies, **self.statistics}
        )
        return SessionRecap(
            self.number,
            tuple(self.notes),
            tuple(heroes),
            has_ended,
            tuple(self.recap_events.events),
            FrozenDict((self.names[who], changes) for who, changes in self.endings.items()),
            self.has_begun,
        )


def session_recaps(events: Iterable[LogEvent], vanished: Collection[str]) -> Iterator[SessionRecap]:
    """Yield each session's recap. One ends when every hero who rolled has ended it or left."""
    builder = _RecapBuilder(1)
    for event in public_log_events(event for event in events if event.is_in_effect):
        builder.add(event)
        may_end = (
            event.entry.command in (LoggedCommand.END_SESSION, LoggedCommand.REMOVE)
            and builder.someone_ended
        )
        if (
            may_end
            and builder.tallies
            and all(character_id in vanished for character_id in builder.playing)
        ):
            yield builder.build(has_ended=True)
            builder = _RecapBuilder(builder.number + 1)
    if builder.tallies or builder.notes or builder.number == 1:
        yield builder.build(has_ended=False)
