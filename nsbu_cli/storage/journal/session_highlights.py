"""One character's high points, gathered as the entries stream by."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.sheets.differences import Plain
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Logged, Touch
from nsbu_cli.storage.journal.log_reading import Event


class Highlights(NamedTuple):
    """One character's totals and best rolls, over some part of the history."""

    rolls: int = 0
    grown: Mapping[str, tuple[Plain, Plain]] = FrozenDict()  # Each die's first size and last.
    longest_chain: RollRecord | None = None
    best_roll: RollRecord | None = None
    failures: int = 0
    comeback: tuple[int, RollRecord] | None = None  # A failure turned round, and by how much.
    effects: Mapping[str, int] = FrozenDict()  # How many rolls each one met.


class Tally:
    """Gathers `Highlights` from one character's events, in the order of play."""

    def __init__(self) -> None:
        self._rolls = self._failures = 0
        self._effects: Counter[str] = Counter()
        self._comeback: tuple[int, RollRecord] | None = None
        self._first_shortfall = 0
        self._grown: dict[str, tuple[Plain, Plain]] = {}
        self._longest: RollRecord | None = None
        self._best: RollRecord | None = None
        self._open: RollRecord | None = None  # A spend or a verdict may still replace it.

    def add(self, event: Event, touch: Touch) -> None:
        if not event.stands:
            return
        if touch.roll and touch.roll.chain:
            # The first side of a called contest is told again when the second has rolled.
            is_retold = touch.roll.call and self._open and self._open.call == touch.roll.call
            if event.entry.command in OPENS_A_ROLL and not is_retold:
                self._settle()
            self._open = touch.roll
            self._first_shortfall = self._first_shortfall or _shortfall(touch.roll)
        # Growth from secret rolls lands at a reveal, or at the end of the scene.
        if touch.roll or event.entry.command in (Logged.END_SCENE, Logged.REVEAL):
            for field, die, before, after in touch.differences:
                if field == "dice" and die:
                    self._grown[die] = (self._grown.get(die, (before,))[0], after)

    def finish(self) -> Highlights:
        self._settle()
        return Highlights(
            self._rolls,
            FrozenDict(self._grown),
            self._longest,
            self._best,
            self._failures,
            self._comeback,
            FrozenDict(self._effects),
        )

    def _settle(self) -> None:
        roll, self._open = self._open, None
        gap, self._first_shortfall = self._first_shortfall, 0
        if roll:
            self._rolls += 1
            self._failures += roll.passed is False
            if roll.effects:
                self._effects.update(roll.effects)
            if roll.passed and gap > (self._comeback[0] if self._comeback else 0):
                self._comeback = gap, roll
            self._longest = max(self._longest or roll, roll, key=chain_rank)
            self._best = max(self._best or roll, roll, key=lambda each: each.total or 0)


def _shortfall(roll: RollRecord) -> int:
    level = roll.against.total if roll.against and roll.dc is None else roll.dc
    return max(1, level - (roll.total or 0)) if roll.passed is False and level is not None else 0


def chain_rank(roll: RollRecord) -> tuple[int, int]:
    return len(roll.chain), roll.total or 0


def session_highlights(
    events: Iterable[Event], sessions: Mapping[str, int]
) -> dict[str, Highlights]:
    """The highlights of each character in `sessions`, for the session that it gives them."""
    tallies = {who: Tally() for who in sessions}
    for event in events:
        for touch in event.entry.touches:
            if touch.session != sessions.get(touch.who):
                continue
            if event.stands and touch.is_arrival:
                tallies[touch.who] = Tally()
            is_retold = event.entry.command == Logged.REVEAL  # Its rolls were counted when made.
            tallies[touch.who].add(event, touch._replace(roll=None) if is_retold else touch)
    return {who: tally.finish() for who, tally in tallies.items()}
