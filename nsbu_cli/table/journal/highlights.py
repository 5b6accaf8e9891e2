"""One character's high points, gathered as the entries stream by."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.rules.checks.record import RollRecord
from nsbu_cli.rules.sheets.differences import Plain
from nsbu_cli.table.journal.entry import Touch
from nsbu_cli.table.journal.history import Event

_OPENS_A_ROLL = {"roll"}


class Highlights(NamedTuple):
    rolls: int = 0
    grown: Mapping[str, tuple[Plain, Plain]] = {}  # Each die that grew in play, from what to what.
    longest_chain: RollRecord | None = None
    best_roll: RollRecord | None = None


class Tally:
    def __init__(self) -> None:
        self._rolls = 0
        self._grown: dict[str, tuple[Plain, Plain]] = {}
        self._longest: RollRecord | None = None
        self._best: RollRecord | None = None
        self._open: RollRecord | None = None  # A spend or a verdict may still replace it.

    def add(self, event: Event, touch: Touch) -> None:
        if not (event.stands and touch.roll and touch.roll.chain):
            return
        if event.entry.command in _OPENS_A_ROLL:
            self._settle()
        self._open = touch.roll
        for field, die, before, after in touch.differences:
            if field == "dice" and die:
                self._grown[die] = (self._grown.get(die, (before,))[0], after)

    def finish(self) -> Highlights:
        self._settle()
        return Highlights(self._rolls, self._grown, self._longest, self._best)

    def _settle(self) -> None:
        roll, self._open = self._open, None
        if roll:
            self._rolls += 1
            self._longest = max(self._longest or roll, roll, key=chain_rank)
            self._best = max(self._best or roll, roll, key=lambda each: each.total or 0)


def chain_rank(roll: RollRecord) -> tuple[int, int]:
    return len(roll.chain), roll.total or 0


def session_highlights(
    events: Iterable[Event], sessions: Mapping[str, int]
) -> dict[str, Highlights]:
    tallies = {who: Tally() for who in sessions}
    for event in events:
        for touch in event.entry.touches:
            if touch.session != sessions.get(touch.who):
                continue
            if event.stands and touch.is_arrival:
                tallies[touch.who] = Tally()
            tallies[touch.who].add(event, touch)
    return {who: tally.finish() for who, tally in tallies.items()}
