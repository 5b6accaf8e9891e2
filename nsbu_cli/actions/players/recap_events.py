"""Collecting a session's public events, in order, for its recap."""

from collections import deque
from typing import Literal, NamedTuple

from nsbu_cli.actions.players.player_view_types import PublicCharacterChange, PublicLogEntry
from nsbu_cli.rules.games.definitions import is_a_worse_injury
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import DEFEATED, FALLEN, FLED, PublicEvent
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS

_MAX_RECAP_EVENTS = 200


class RecapEvent(NamedTuple):
    kind: Literal["note", "clock", "defeat", "escape", "fall", "death", "injury"]
    name: str = ""
    text: str = ""  # A note, a level of injury, or who or what struck the blow.


class RecapEventCollector:
    def __init__(self) -> None:
        self.events: deque[RecapEvent] = deque(maxlen=_MAX_RECAP_EVENTS)

    def add(self, entry: PublicLogEntry) -> None:
        if entry.narration:
            self.events.append(RecapEvent("note", text=entry.narration))
        elif entry.filled_clock:
            self.events.append(RecapEvent("clock", entry.filled_clock))
        is_judged_again = bool(entry.rolls_made) and entry.command not in ROLL_OPENING_COMMANDS
        for change in entry.touches:
            for event in change.sights:
                if is_judged_again and (gone := _recap_event_for(change, event.reversed(), entry)):
                    self._retract(gone)
                elif (
                    recap_event := _recap_event_for(change, event, entry)
                ) and not self._is_already_recorded(recap_event, event):
                    self.events.append(recap_event)

    def _retract(self, gone: RecapEvent) -> None:
        """Remove an event that a later spend or verdict cancelled."""
        for place in reversed(range(len(self.events))):
            if self.events[place][:2] == gone[:2]:
                del self.events[place]
                return

    def _is_already_recorded(self, recap_event: RecapEvent, event: Difference) -> bool:
        """Whether it repeats an event, as when a fallen villain is later removed as defeated."""
        return event.field == PublicEvent.FATE and any(
            old[:2] == recap_event[:2] for old in self.events
        )


def _recap_event_for(
    change: PublicCharacterChange, event: Difference, entry: PublicLogEntry
) -> RecapEvent | None:
    name, (kind, _, before, after) = change.name, event
    if kind == PublicEvent.FATE and after in (DEFEATED, FLED):
        return RecapEvent("defeat" if after == DEFEATED else "escape", name)
    if kind == PublicEvent.INJURY and is_a_worse_injury(after, before):
        return RecapEvent("injury", name, str(after))
    if kind == PublicEvent.STANDING and after == FALLEN:
        return RecapEvent("death", name)
    if kind == PublicEvent.STANDING and before is None:
        return RecapEvent("defeat" if change.villain else "fall", name, _cause_of_fall(name, entry))
    return None


def _cause_of_fall(name: str, entry: PublicLogEntry) -> str:
    for roll in reversed(entry.public_rolls):
        if roll.target == name:
            return roll.character
        if roll.character == name and roll.against:
            return roll.against.character
        if roll.character == name and roll.damage and roll.cause:
            return roll.cause
    return ""
