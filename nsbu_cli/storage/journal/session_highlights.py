"""A character's roll totals and best rolls in a session, collected from the log."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.sheets.differences import JsonScalar
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, CharacterChange, LoggedCommand
from nsbu_cli.storage.journal.log_reading import LogEvent


class Highlights(NamedTuple):
    """One character's totals and best rolls, over some part of the history."""

    rolls: int = 0
    grown: Mapping[str, tuple[JsonScalar, JsonScalar]] = FrozenDict()  # First and last die size.
    longest_chain: RollRecord | None = None
    best_roll: RollRecord | None = None
    failures: int = 0
    comeback: tuple[int, RollRecord] | None = None  # A failure made a pass, and its shortfall.
    effects: Mapping[str, int] = FrozenDict()  # How many rolls each effect applied to.


class HighlightsBuilder:
    """Gathers `Highlights` from one character's events, in the order of play."""

    def __init__(self) -> None:
        self._rolls = self._failures = 0
        self._effects: Counter[str] = Counter()
        self._comeback: tuple[int, RollRecord] | None = None
        self._first_shortfall = 0
        self._grown: dict[str, tuple[JsonScalar, JsonScalar]] = {}
        self._longest: RollRecord | None = None
        self._best: RollRecord | None = None
        self._open_roll: RollRecord | None = None  # A spend or a verdict may still replace it.

    def add(self, event: LogEvent, change: CharacterChange) -> None:
        if not event.is_in_effect:
            return
        if change.roll and change.roll.chain:
            # The first side of a called contest is logged again when the second has rolled.
            is_repeat = (
                change.roll.call and self._open_roll and self._open_roll.call == change.roll.call
            )
            if event.entry.command in ROLL_OPENING_COMMANDS and not is_repeat:
                self._count_open_roll()
            self._open_roll = change.roll
            self._first_shortfall = self._first_shortfall or _shortfall(change.roll)
        # Growth from secret rolls is applied at a reveal, or at the end of the scene.
        if change.roll or event.entry.command in (LoggedCommand.END_SCENE, LoggedCommand.REVEAL):
            for field, die, before, after in change.differences:
                if field == "dice" and die:
                    self._grown[die] = (self._grown.get(die, (before,))[0], after)

    def finish(self) -> Highlights:
        self._count_open_roll()
        return Highlights(
            self._rolls,
            FrozenDict(self._grown),
            self._longest,
            self._best,
            self._failures,
            self._comeback,
            FrozenDict(self._effects),
        )

    def _count_open_roll(self) -> None:
        roll, self._open_roll = self._open_roll, None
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
    events: Iterable[LogEvent], sessions: Mapping[str, int]
) -> dict[str, Highlights]:
    """The highlights of each character in `sessions`, for the session that it gives them."""
    builders = {character_id: HighlightsBuilder() for character_id in sessions}
    for event in events:
        for change in event.entry.touches:
            if change.session != sessions.get(change.who):
                continue
            if event.is_in_effect and change.is_arrival:
                builders[change.who] = HighlightsBuilder()
            # A revealed roll was counted when it was made.
            is_repeat = event.entry.command == LoggedCommand.REVEAL
            builders[change.who].add(event, change._replace(roll=None) if is_repeat else change)
    return {character_id: each.finish() for character_id, each in builders.items()}
