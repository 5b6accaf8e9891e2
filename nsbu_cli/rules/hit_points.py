"""Changing a sheet's hit points. Every change is an event in a log that can be replayed."""

from collections.abc import Callable, Iterable
from typing import Any

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.effects.conditions import (
    catalogue_condition,
    ends_when_incapacitated,
    with_condition,
)
from nsbu_cli.rules.sheets.attacks import HP, TEMP_HP, DeathSaves
from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.hit_point_state import HitPointState, HpEvent, HpLog
from nsbu_cli.rules.sheets.sheet import Sheet


def apply_hp_events(sheet: Sheet, *events: HpEvent) -> Sheet:
    """Append events and replay the log. A roller's new event makes their earlier one final."""
    log, rollers = _current_hp_log(sheet), {event.by for event in events}
    earlier = (event._replace(by=None) if event.by in rollers else event for event in log.events)
    return _replay_hp_log(sheet, log.with_events([*earlier, *events]))


def replace_hp_event(sheet: Sheet, event: HpEvent) -> Sheet:
    """Replace the same roller's earlier event with this one, and replay the log."""
    log = _current_hp_log(sheet)
    if not any(old.by == event.by for old in log.events):
        message = (
            f"It is too late to change that roll: {sheet.name}'s hit points have changed since."
        )
        raise Refusal(message, ErrorCode.TOO_LATE)
    events = (event if old.by == event.by else old for old in log.events)
    return _replay_hp_log(sheet, log.with_events(events))


def stops_regeneration(sheet: Sheet, damage_types: Iterable[str]) -> bool:
    regeneration = sheet.features and sheet.features.regeneration
    return bool(regeneration and {*regeneration.stopped_by} & {*damage_types})


def with_damage_types(sheet: Sheet, damage_types: Iterable[str]) -> Sheet:
    """Stop regeneration if the damage just taken, which no roll dealt, was of a type that does."""
    if not (sheet.hp and stops_regeneration(sheet, damage_types)):
        return sheet
    return apply_hp_events(sheet, HpEvent("damage", stops_regeneration=True))


def with_prone_from_fall(sheet: Sheet) -> Sheet:
    """Give Prone to someone who has fallen to 0, so that a late change can take it back."""
    log = sheet.hp_log
    if not (log and log.count_falls(is_hero=not sheet.villain)):
        return sheet
    fallen = with_condition(sheet, catalogue_condition(sheet, "Prone"))
    return sheet if fallen is sheet else fallen.changed(hp_log=log._replace(gave_prone=True))


def can_regain_hp(sheet: Sheet) -> bool:
    """Whether healing can help. Secret death saves are ignored, or a refusal would reveal them."""
    is_hurt = sheet.hp is not None and sheet.hp.value != sheet.hp.max
    return is_hurt and not sheet.without_secret_saves.has_failed_death_saves


def hp_states_around_roll(sheet: Sheet, roller: str) -> tuple[HitPointState, HitPointState]:
    """Return the hit point states just before and just after this roller's event."""
    log = _current_hp_log(sheet)
    states = log.states(is_hero=not sheet.villain)
    place = next((n for n, event in enumerate(log.events) if event.by == roller), None)
    return (states[-1], states[-1]) if place is None else (states[place], states[place + 1])


def damage_notes_for_roll(sheet: Sheet, roller: str) -> tuple[str, ...]:
    return describe_damage_notes(*hp_states_around_roll(sheet, roller)) if sheet.hp else ()


def describe_damage_notes(before: HitPointState, after: HitPointState) -> tuple[str, ...]:
    """Describe damage that temporary hit points absorbed, and massive damage."""
    absorbed = before.temp - after.temp
    is_massive = after.has_failed_death_saves and (
        before.hp > 0 or after.failures - before.failures > 2
    )
    steps = {
        f"Temporary hit points take {absorbed}.": absorbed > 0,
        "Massive damage fails all three death saves at once, "
        "because the damage beyond 0 hp was at least the hp maximum.": is_massive,
    }
    return tuple(words for words, holds in steps.items() if holds)


def with_max_hp(sheet: Sheet, maximum: int) -> Sheet:
    """Change maximum hit points, keeping the damage taken. Nobody falls to 0 or rises from it."""
    if sheet.hp:
        return apply_hp_events(sheet, HpEvent("maximum", maximum))
    old = sheet.counters.get(HP, CounterValue(maximum, maximum))
    moved = HitPointState(*old).apply_event(HpEvent("maximum", maximum), is_hero=False)
    return sheet.changed(counters=sheet.counters | {HP: CounterValue(moved.hp, maximum)})


def with_hp_state(sheet: Sheet, state: HitPointState, log: HpLog | None = None) -> Sheet:
    counters = sheet.counters | {
        HP: CounterValue(state.hp, state.most),
        TEMP_HP: CounterValue(state.temp),
    }
    return sheet.changed(
        counters={name: count for name, count in counters.items() if name != TEMP_HP or state.temp},
        death_saves=DeathSaves(state.passes, state.failures),
        stable=state.stable,
        hp_log=log,
    )


def copy_hp_state(sheet: Sheet, other: Sheet) -> Sheet:
    return with_hp_state(sheet, other.hp_state, other.hp_log) if other.hp_state else sheet


def reveal_death_saves(sheet: Sheet, *, latest_only: bool = False) -> Sheet:
    """Make the sheet's secret death saves visible to the players."""
    if not (log := sheet.hp_log):
        return sheet
    secret = [place for place, event in enumerate(log.events) if event.secret]
    shown = secret[-1:] if latest_only else secret
    events = (e._replace(secret=False) if n in shown else e for n, e in enumerate(log.events))
    return sheet.changed(hp_log=log.with_events(events))


def prune_hp_log(sheet: Sheet, is_open: Callable[[str], bool]) -> Sheet:
    """Drop events that are no longer needed. `is_open` says if a roller's roll can still change."""

    def is_needed(event: HpEvent) -> bool:
        return (event.by is not None and is_open(event.by)) or (
            event.secret and sheet.is_at_zero_hp
        )

    log = sheet.hp_log and sheet.hp_log.pruned(is_needed, is_hero=not sheet.villain)
    return sheet if log == sheet.hp_log else sheet.changed(hp_log=log)


def _current_hp_log(sheet: Sheet) -> HpLog:
    """Return the sheet's hit point log, with events added for any edits made by hand."""
    now, is_hero = sheet.hp_state, not sheet.villain
    assert now
    log = sheet.hp_log or HpLog(now)
    if log.final_state(is_hero=is_hero) != now:
        maximum = [] if now.most is None else [HpEvent("maximum", now.most)]
        edits = [*maximum, HpEvent("set", now.hp, revives=True), HpEvent("temp", now.temp)]
        log = log.with_events([*log.events, *edits])
    log = log if log.final_state(is_hero=is_hero) == now else HpLog(now)
    regeneration = sheet.features and sheet.features.regeneration
    if regeneration and regeneration.is_stopped != log.stops_regeneration:  # A turn has started.
        events = tuple(event._replace(stops_regeneration=False) for event in log.events)
        log = log._replace(events=events, starts_stopped=regeneration.is_stopped)
    return log


def _is_death_save_overtaken(sheet: Sheet, log: HpLog, states: list[HitPointState]) -> bool:
    """Whether the character was stabilized or healed after their open death save, settling it."""
    if not (sheet.open_roll and sheet.open_roll.is_death_save):
        return False
    kinds = [
        event.kind
        for event, before, after in zip(log.events, states, states[1:], strict=False)
        if event.kind in ("death-save", "stabilize") or after.hp > before.hp
    ]
    return bool(kinds) and kinds[-1] != "death-save"


def _replay_hp_log(sheet: Sheet, log: HpLog) -> Sheet:
    """Set hit points from the log. What falling to 0 does is reversed if the fall is undone."""
    is_hero = not sheet.villain
    states, falls = log.states(is_hero=is_hero), log.count_falls(is_hero=is_hero)
    has_new_fall = falls > _current_hp_log(sheet).count_falls(is_hero=is_hero)
    if all(state.hp for state in states):
        back = [effect for effect in map(parse_effect, log.lapsed) if effect not in sheet.effects]
        effects, lapsed = [*sheet.effects, *back], list[dict[str, Any]]()
    else:
        ending = [
            each for each in sheet.effects if ends_when_incapacitated(each) and not states[-1].hp
        ]
        effects = [effect for effect in sheet.effects if effect not in ending]
        lapsed = [*log.lapsed, *(effect.as_json() for effect in ending)]
    if log.gave_prone and not falls:
        effects = [effect for effect in effects if effect.name != "Prone"]
        log = log._replace(gave_prone=False)
    if sheet.features and (old := sheet.features.regeneration):
        new = old.model_copy(update={"is_stopped": log.stops_regeneration})
        sheet = sheet.changed(features=sheet.features.model_copy(update={"regeneration": new}))
    sheet = sheet if tuple(effects) == sheet.effects else sheet.changed(effects=effects)
    if _is_death_save_overtaken(sheet, log, states):
        sheet = sheet.changed(open_roll=None)
    sheet = with_hp_state(sheet, states[-1], log._replace(lapsed=tuple(lapsed)))
    return with_prone_from_fall(sheet) if has_new_fall else sheet
