"""Building the recap of each session from the public entries of the log."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Warnings
from nsbu_cli.actions.players.player_view import public_log_events
from nsbu_cli.actions.players.player_view_types import (
    PublicCharacterChange,
    PublicLogEntry,
    PublicLogEvent,
)
from nsbu_cli.actions.players.recap_events import RecapEvent, RecapEventCollector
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

    def add(self, event: PublicLogEvent) -> None:
        entry = event.entry
        self.recap_events.add(entry)
        if entry.narration:
            self.notes.append(entry.narration)
        for touch in (touch for touch in entry.touches if not touch.villain):
            if touch.roll:
                self.playing.add(touch.who)
            if touch.roll or touch.who in self.tallies:
                self.tallies[touch.who].add(event, touch)
            self.names[touch.who] = touch.name
            self._update_statistics(touch, entry)
            if any(item.field == "sessions_played" for item in touch.differences):
                self.playing.discard(touch.who)
                self.someone_ended |= bool(self.tallies)
            if entry.command == LoggedCommand.REMOVE and any(
                i.field == "character" for i in touch.differences
            ):
                self.playing.discard(touch.who)

    def _update_statistics(self, touch: PublicCharacterChange, entry: PublicLogEntry) -> None:
        deeds = self.statistics.get(touch.who, HeroStatistics()).after_change(touch)
        for roll in entry.rolls_made:
            if roll.paid_by == touch.name and roll.spent:
                deeds = deeds.after_paying(roll.character, roll.spent)
        if deeds != HeroStatistics() or touch.who in self.statistics:
            self.statistics[touch.who] = deeds

    def build(self, *, has_ended: bool) -> SessionRecap:
        stars = (
            HeroRecap(
                self.names[who],
                self.tallies[who].finish(),
                self.statistics.get(who, HeroStatistics()),
            )
            for who in {**self.tallies, **self.statistics}
        )
        return SessionRecap(
            self.number, tuple(self.notes), tuple(stars), has_ended, tuple(self.recap_events.events)
        )


def session_recaps(events: Iterable[LogEvent], vanished: Collection[str]) -> Iterator[SessionRecap]:
    """Yield each session's recap. One ends when every hero who rolled has ended it or left."""
    telling = _RecapBuilder(1)
    for event in public_log_events(event for event in events if event.is_in_effect):
        telling.add(event)
        may_end = (
            event.entry.command in (LoggedCommand.END_SESSION, LoggedCommand.REMOVE)
            and telling.someone_ended
        )
        if may_end and telling.tallies and all(who in vanished for who in telling.playing):
            yield telling.build(has_ended=True)
            telling = _RecapBuilder(telling.number + 1)
    if telling.tallies or telling.notes or telling.number == 1:
        yield telling.build(has_ended=False)
