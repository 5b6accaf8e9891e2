"""Hit points and death saves, and the events that change them.

A sheet keeps its events for as long as the outcome of a roll among them can change. When it does,
that roll's event is replaced and the later events are replayed.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate, pairwise
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from nsbu_cli.common import limits

DEATH_SAVE_LIMIT = 3
OWN_ROLL = ""  # The `by` of an event caused by the character's own save or death save.


class HpEvent(NamedTuple):
    """One change to a character's hit points. A roll stores it as a list."""

    # Unlike "damage", "lower" stops at 0 and never counts as a failed death save.
    kind: Literal[
        "damage",
        "lower",
        "heal",
        "rest",
        "set",
        "maximum",
        "stabilize",
        "death-save",
        "temp",
        "gain-temp",
    ]
    amount: int = 0  # For a death save, 1 if it passed and else minus the failures.
    critical: bool = False
    revives: bool = False  # Whether it applies to a hero who has failed three death saves.
    secret: bool = False  # A death save that the players have not been shown.
    by: str | None = None  # The id of the character whose open roll caused it.
    stops_regeneration: bool = False


class HitPointState(NamedTuple):
    """The values that an `HpEvent` can change."""

    hp: int
    most: int | None = None
    passes: int = 0
    failures: int = 0
    stable: bool = False
    temp: int = 0

    @property
    def has_failed_death_saves(self) -> bool:
        return self.failures >= DEATH_SAVE_LIMIT

    def apply_event(self, event: HpEvent, *, is_hero: bool) -> "HitPointState":
        """Return the state after an event. All hit point and death save changes go through here."""
        if event.kind == "maximum":
            lost = 0 if self.most is None else self.most - self.hp
            hp = min(event.amount, max(1, event.amount - lost)) if self.hp else 0
            return self._replace(hp=hp, most=event.amount)
        if event.kind in ("temp", "gain-temp"):  # Temporary hit points do not stack.
            return self._replace(temp=max(event.amount, self.temp * (event.kind == "gain-temp")))
        if event.kind == "rest" and is_hero and not (self.hp or self.stable):
            return self
        if self.temp and event.kind in ("damage", "lower", "rest"):
            absorbed = self.temp if event.kind == "rest" else min(self.temp, event.amount)
            remainder = event._replace(amount=event.amount - absorbed)
            after = self._replace(temp=0).apply_event(remainder, is_hero=is_hero)
            return after._replace(temp=self.temp - absorbed)
        if self.has_failed_death_saves and not event.revives:
            return self
        match event.kind:
            case "damage" if is_hero:
                return self._after_damage(event)
            case "damage" | "lower":
                return self._with_hp(self.hp - event.amount)
            case "heal":
                return self._with_hp(self.hp + event.amount)
            case "rest":
                return self._with_hp(self.most or self.hp)
            case "set":
                return self._with_hp(event.amount)
            case "stabilize" if not self.hp:
                return self._stabilized()
            case "death-save" if not self.hp and (event.critical or not self.stable):
                return self._after_death_save(event)
        return self

    def _with_hp(self, hp: int) -> "HitPointState":
        hp = max(0, min(hp, limits.COUNTER.high if self.most is None else self.most))
        return HitPointState(hp, self.most, temp=self.temp) if hp else self._replace(hp=0)

    def _after_damage(self, event: HpEvent) -> "HitPointState":
        if not event.amount:
            return self
        if self.most is not None and event.amount - self.hp >= self.most:
            return HitPointState(0, self.most, failures=DEATH_SAVE_LIMIT)
        if self.hp:
            return self._with_hp(self.hp - event.amount)
        return self._replace(stable=False)._with_failed_saves(2 if event.critical else 1)

    def _after_death_save(self, event: HpEvent) -> "HitPointState":
        if event.critical:
            return self._with_hp(1)
        if event.amount < 0:
            return self._with_failed_saves(-event.amount)
        passes = self.passes + 1
        return self._stabilized() if passes == DEATH_SAVE_LIMIT else self._replace(passes=passes)

    def _with_failed_saves(self, failures: int) -> "HitPointState":
        return self._replace(failures=min(self.failures + failures, DEATH_SAVE_LIMIT))

    def _stabilized(self) -> "HitPointState":
        return HitPointState(0, self.most, stable=True, temp=self.temp)


class HpLog(NamedTuple):
    """The events that may still be replayed, and the state before them."""

    start: HitPointState
    events: tuple[HpEvent, ...] = ()
    lapsed: tuple[dict[str, Any], ...] = ()  # The effects that ended at 0 hit points.
    gave_prone: bool = False  # Whether the character is Prone only because of a fall among these.
    starts_stopped: bool = False  # Whether regeneration was stopped before these.

    @property
    def stops_regeneration(self) -> bool:
        return self.starts_stopped or any(event.stops_regeneration for event in self.events)

    def count_falls(self, *, is_hero: bool) -> int:
        """How many of the events take the character to 0 hit points."""
        return sum(bool(a.hp and not b.hp) for a, b in pairwise(self.states(is_hero=is_hero)))

    def states(self, *, is_hero: bool) -> list[HitPointState]:
        """Return the starting state and the state after each event."""
        apply_event = partial(HitPointState.apply_event, is_hero=is_hero)
        return [*accumulate(self.events, apply_event, initial=self.start)]

    def final_state(self, *, is_hero: bool) -> HitPointState:
        return self.states(is_hero=is_hero)[-1]

    def public_state(self) -> HitPointState:
        """Return the final state without secret death saves, or healing that they prevented."""
        public = real = self.start
        for event in self.events:
            real = real.apply_event(event, is_hero=True)
            next_public = public.apply_event(event, is_hero=True)
            is_missed = next_public.hp > 0 and not real.hp
            public = public if event.secret or is_missed else next_public
        return public

    def with_events(self, events: Iterable[HpEvent]) -> "HpLog":
        return self._replace(events=tuple(events))

    def pruned(self, is_needed: Callable[[HpEvent], bool], *, is_hero: bool) -> "HpLog | None":
        """Drop the events before the first one needed. Return None if none is needed."""
        oldest = max(0, len(self.events) - limits.HP_EVENTS)
        for index in range(oldest, len(self.events)):
            if is_needed(self.events[index]):
                dropped = self.with_events(self.events[:index])
                settled = dropped.states(is_hero=is_hero)
                gave_prone = self.gave_prone and not dropped.count_falls(is_hero=is_hero)
                lapsed = self.lapsed if all(state.hp for state in settled) else ()
                return HpLog(
                    settled[-1], self.events[index:], lapsed, gave_prone, dropped.stops_regeneration
                )
        return None

    def as_json(self) -> dict[str, Any]:
        events = [*map(_non_default_fields, self.events)]
        values = {"start": _non_default_fields(self.start), "events": events}
        flags = {"gave_prone": self.gave_prone, "starts_stopped": self.starts_stopped}
        optional = {"lapsed": [*self.lapsed], **flags}
        return values | {key: value for key, value in optional.items() if value}


def parse_hp_log(given: object) -> HpLog | None:
    """Return None for an invalid log, so that the sheet still opens."""
    if given is None or isinstance(given, HpLog):
        return given
    with suppress(ValidationError):
        return _type_adapter().validate_python(given)
    return None


def _non_default_fields(values: HitPointState | HpEvent) -> dict[str, Any]:
    defaults = values._field_defaults.items()
    return {key: value for key, value in values._asdict().items() if (key, value) not in defaults}


@cache
def _type_adapter() -> TypeAdapter[HpLog]:
    return TypeAdapter(HpLog)
