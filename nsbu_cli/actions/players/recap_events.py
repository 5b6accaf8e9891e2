"""The things that happened in a night, in their order, as players saw them."""

from collections import deque
from typing import Literal, NamedTuple

from nsbu_cli.actions.players.player_view_types import SeenEntry, SeenTouch
from nsbu_cli.rules.counters.updating import FILLED
from nsbu_cli.rules.games.definitions import is_a_worse_injury
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import DEFEATED, FALLEN, FLED, Sight
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL

_BEATS_KEPT = 200


class Beat(NamedTuple):
    kind: Literal["note", "clock", "defeat", "escape", "fall", "death", "injury"]
    name: str = ""
    text: str = ""  # A note, a level of injury, or who or what struck the blow.


class Story:
    def __init__(self) -> None:
        self.beats: deque[Beat] = deque(maxlen=_BEATS_KEPT)

    def add(self, entry: SeenEntry) -> None:
        if entry.narration:
            self.beats.append(Beat("note", text=entry.narration))
        elif entry.text and entry.text.endswith(FILLED):
            self.beats.append(Beat("clock", entry.text.partition(" ")[0]))
        is_judged_again = bool(entry.rolls_made) and entry.command not in OPENS_A_ROLL
        for touch in entry.touches:
            for sight in touch.sights:
                if is_judged_again and (gone := _beat_of(touch, sight.reversed(), entry)):
                    self._take_back(gone)
                elif (beat := _beat_of(touch, sight, entry)) and not self._is_told(beat, sight):
                    self.beats.append(beat)

    def _take_back(self, gone: Beat) -> None:
        """A spend or a verdict has meant that it never happened."""
        for place in reversed(range(len(self.beats))):
            if self.beats[place][:2] == gone[:2]:
                del self.beats[place]
                return

    def _is_told(self, beat: Beat, sight: Difference) -> bool:
        """A villain who is down may be cleared off the table as defeated."""
        return sight.field == Sight.FATE and any(old[:2] == beat[:2] for old in self.beats)


def _beat_of(touch: SeenTouch, sight: Difference, entry: SeenEntry) -> Beat | None:
    name, (kind, _, before, after) = touch.name, sight
    if kind == Sight.FATE and after in (DEFEATED, FLED):
        return Beat("defeat" if after == DEFEATED else "escape", name)
    if kind == Sight.INJURY and is_a_worse_injury(after, before):
        return Beat("injury", name, str(after))
    if kind == Sight.STANDING and after == FALLEN:
        return Beat("death", name)
    if kind == Sight.STANDING and before is None:
        return Beat("defeat" if touch.villain else "fall", name, _cause(name, entry))
    return None


def _cause(name: str, entry: SeenEntry) -> str:
    for roll in reversed(entry.seen_rolls):
        if roll.target == name:
            return roll.character
        if roll.character == name and roll.against:
            return roll.against.character
        if roll.character == name and roll.damage and "'s " in (roll.note or ""):
            return str(roll.note).partition(": ")[0]  # Such as Wyn's Fireball.
    return ""
