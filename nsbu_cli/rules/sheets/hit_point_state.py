"""Hit points and death saves, and the events that move them.

A sheet keeps its events for as long as a roll among them can be judged again. That replaces the
roll's event, and the later ones are applied afresh.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate
from typing import Any, Literal, NamedTuple

from pydantic import TypeAdapter, ValidationError

from nsbu_cli.common import limits

DEATH_SAVE_LIMIT = 3
OWN_ROLL = ""  # In place of who rolled, for a save or a death save.


class HpEvent(NamedTuple):
    """One thing that happens to someone's hit points. A roll stores it as a list."""

    # To "lower" them is not to be hurt: it stops at 0, and costs no death save.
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
    revives: bool = False  # Whether it reaches a hero who has failed three death saves.
    secret: bool = False  # A death save that the players have not been shown.
    by: str | None = None  # Whose open roll it is, as the history knows them.


class HitPointState(NamedTuple):
    """All that such events change."""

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
        """The one place where hit points move, and where 0 gets its meaning."""
        if event.kind == "maximum":
            lost = 0 if self.most is None else self.most - self.hp
            hp = min(event.amount, max(1, event.amount - lost)) if self.hp else 0
            return self._replace(hp=hp, most=event.amount)
        if event.kind in ("temp", "gain-temp"):  # They never add up.
            return self._replace(temp=max(event.amount, self.temp * (event.kind == "gain-temp")))
        if self.temp and event.kind in ("damage", "lower", "rest"):
            absorbed = self.temp if event.kind == "rest" else min(self.temp, event.amount)
            after = self._replace(temp=0).apply_event(
                event._replace(amount=event.amount - absorbed), is_hero=is_hero
            )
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
    """The events that may yet be replayed, and how things stood before them."""

    start: HitPointState
    events: tuple[HpEvent, ...] = ()
    lapsed: tuple[dict[str, Any], ...] = ()  # The effects that ended because these reached 0.

    def states(self, *, is_hero: bool) -> list[HitPointState]:
        """At the start, and after each event."""
        return [
            *accumulate(
                self.events, partial(HitPointState.apply_event, is_hero=is_hero), initial=self.start
            )
        ]

    def final_state(self, *, is_hero: bool) -> HitPointState:
        return self.states(is_hero=is_hero)[-1]

    def public_state(self) -> HitPointState:
        """Without the secret death saves. Healing that a fallen hero missed stays missed."""
        known = real = self.start
        for event in self.events:
            real, seen = (
                real.apply_event(event, is_hero=True),
                known.apply_event(event, is_hero=True),
            )
            is_missed = seen.hp > 0 and not real.hp
            known = known if event.secret or is_missed else seen
        return known

    def with_events(self, events: Iterable[HpEvent]) -> "HpLog":
        return self._replace(events=tuple(events))

    def pruned(self, is_needed: Callable[[HpEvent], bool], *, is_hero: bool) -> "HpLog | None":
        """Without the events before the first that is needed. None if none is."""
        oldest = max(0, len(self.events) - limits.HP_EVENTS)
        for place in range(oldest, len(self.events)):
            if is_needed(self.events[place]):
                settled = self.with_events(self.events[:place]).states(is_hero=is_hero)
                lapsed = self.lapsed if all(state.hp for state in settled) else ()
                return HpLog(settled[-1], self.events[place:], lapsed)
        return None

    def as_json(self) -> dict[str, Any]:
        lapsed = {"lapsed": [*self.lapsed]} if self.lapsed else {}
        return {
            "start": _non_default_fields(self.start),
            "events": [*map(_non_default_fields, self.events)],
        } | lapsed


def parse_hp_log(given: object) -> HpLog | None:
    """This is nsbu's own note, and damage to it must not lock a player out."""
    if given is None or isinstance(given, HpLog):
        return given
    with suppress(ValidationError):
        return _type_adapter().validate_python(given)
    return None


def _non_default_fields(values: HitPointState | HpEvent) -> dict[str, Any]:
    unsaid = values._field_defaults.items()
    return {key: value for key, value in values._asdict().items() if (key, value) not in unsaid}


@cache
def _type_adapter() -> TypeAdapter[HpLog]:
    return TypeAdapter(HpLog)
