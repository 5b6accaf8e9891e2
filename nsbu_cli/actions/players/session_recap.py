"""The story of one night, as players may see it."""

from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Warnings
from nsbu_cli.actions.players.player_view import seen_events
from nsbu_cli.actions.players.player_view_types import SeenEntry, SeenEvent, SeenTouch
from nsbu_cli.actions.players.recap_events import Beat, Story
from nsbu_cli.storage.journal.hero_statistics import Deeds
from nsbu_cli.storage.journal.log_entry import Logged
from nsbu_cli.storage.journal.log_reading import Event
from nsbu_cli.storage.journal.session_highlights import Highlights, Tally

_NOTES_KEPT = 200


class Star(NamedTuple):
    name: str
    highlights: Highlights
    deeds: Deeds


class Night(NamedTuple):
    """One session of the whole table, as its recap tells it."""

    number: int
    notes: tuple[str, ...]
    heroes: tuple[Star, ...]
    has_ended: bool
    story: tuple[Beat, ...] = ()  # The notes, among all else that happened.
    warnings: Warnings = ()


class _Telling:
    def __init__(self, number: int) -> None:
        self.number = number
        self.notes: deque[str] = deque(maxlen=_NOTES_KEPT)
        self.story = Story()
        self.tallies: defaultdict[str, Tally] = defaultdict(Tally)
        self.deeds: dict[str, Deeds] = {}
        self.names: dict[str, str] = {}
        self.playing: set[str] = set()  # Those who have rolled, and not ended the session since.
        self.someone_ended = False

    def add(self, event: SeenEvent) -> None:
        entry = event.entry
        self.story.add(entry)
        if entry.narration:
            self.notes.append(entry.narration)
        for touch in (touch for touch in entry.touches if not touch.villain):
            if touch.roll:
                self.playing.add(touch.who)
            if touch.roll or touch.who in self.tallies:
                self.tallies[touch.who].add(event, touch)
            self.names[touch.who] = touch.name
            self._note(touch, entry)
            if any(item.field == "sessions_played" for item in touch.differences):
                self.playing.discard(touch.who)
                self.someone_ended |= bool(self.tallies)
            if entry.command == Logged.REMOVE and any(
                i.field == "character" for i in touch.differences
            ):
                self.playing.discard(touch.who)

    def _note(self, touch: SeenTouch, entry: SeenEntry) -> None:
        deeds = self.deeds.get(touch.who, Deeds()).after(touch)
        for roll in entry.rolls_made:
            if roll.paid_by == touch.name and roll.spent:
                deeds = deeds.after_paying(roll.character, roll.spent)
        if deeds != Deeds() or touch.who in self.deeds:
            self.deeds[touch.who] = deeds

    def night(self, *, has_ended: bool) -> Night:
        stars = (
            Star(self.names[who], self.tallies[who].finish(), self.deeds.get(who, Deeds()))
            for who in {**self.tallies, **self.deeds}
        )
        return Night(
            self.number, tuple(self.notes), tuple(stars), has_ended, tuple(self.story.beats)
        )


def nights_in(events: Iterable[Event], vanished: Collection[str]) -> Iterator[Night]:
    """A night ends once every hero who rolled in it has ended the session, or left for good."""
    telling = _Telling(1)
    for event in seen_events(event for event in events if event.stands):
        telling.add(event)
        may_end = (
            event.entry.command in (Logged.END_SESSION, Logged.REMOVE) and telling.someone_ended
        )
        if may_end and telling.tallies and all(who in vanished for who in telling.playing):
            yield telling.night(has_ended=True)
            telling = _Telling(telling.number + 1)
    if telling.tallies or telling.notes or telling.number == 1:
        yield telling.night(has_ended=False)
