"""Expiry of effects that last a number of rounds, or until someone's next turn."""

from collections.abc import Callable, Iterator
from itertools import dropwhile

from nsbu_cli.rules.sheets.effects import ROUNDS_PER_MINUTE, Effect
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.pending_changes import PendingChanges


def with_expiry_round(effect: Effect, turns: TurnState | None) -> Effect:
    """Set the round in which an effect expires. Outside turns, its time does not run yet."""
    if (effect.rounds or effect.ends_at) and effect.until == "scene":
        effect = effect._replace(until=None)
    if effect.ends_at:
        ends = turns and turns.round + turns.has_reached(turns.round, effect.ends_on_turn_of or "")
        return effect._replace(rounds=None, ends_in_round=ends or None)
    if not (effect.rounds and turns):
        return effect._replace(ends_in_round=None, ends_on_turn_of=None)
    return effect._replace(ends_in_round=turns.round + effect.rounds, ends_on_turn_of=turns.current)


def start_durations(pending: PendingChanges) -> None:
    """Count every duration from the start of round 1."""

    def started(effect: Effect) -> Effect:
        is_timed = effect.rounds or effect.ends_at
        return effect._replace(ends_in_round=1 + (effect.rounds or 0)) if is_timed else effect

    _update_effects(pending, started)


def expire_effects(pending: PendingChanges, turns: TurnState | None) -> None:
    """Remove the timed effects that have expired by `turns`. None means that the turns end."""
    before = pending.roster.stored_turns
    _update_effects(pending, lambda effect: _effect_unless_expired(effect, before, turns))


def expired_effects(pending: PendingChanges) -> Iterator[tuple[str, str]]:
    """Yield (character name, effect name) for each timed or sustained effect that is removed."""
    for file, sheet in pending.sheets.items():
        kept = {effect.key for effect in sheet.effects}
        for effect in pending.roster.character_files[file].sheet.effects:
            if (effect.rounds or effect.ends_at or effect.sustained_by) and effect.key not in kept:
                yield sheet.name, effect.name


def _update_effects(pending: PendingChanges, update: Callable[[Effect], Effect | None]) -> None:
    for file in (s for s in pending.roster.characters if s.has_value("effects") and not s.problem):
        sheet = pending.sheet_of(file)
        if (kept := tuple(filter(None, map(update, sheet.effects)))) != sheet.effects:
            pending.set_sheet(file, sheet.changed(effects=kept))


def _effect_unless_expired(
    effect: Effect, before: TurnState | None, turns: TurnState | None
) -> Effect | None:
    ends, owner = effect.ends_in_round, effect.ends_on_turn_of
    if ends is None:
        return effect
    if turns is None:
        return _paused(effect, ends - (before.round if before else 1))
    if owner is None:
        return effect if turns.round < ends else None
    if before and before.slot_of(owner) and not turns.slot_of(owner):
        # The owner has left the order, so the effect expires as the next character's turn starts.
        later = dropwhile(lambda slot: slot.who != owner, before.order)
        owner = next((slot.who for slot in later if turns.slot_of(slot.who)), owner)
        effect = effect._replace(ends_on_turn_of=owner, ends_at=effect.ends_at and "start")
    is_in_last_turn = effect.ends_at == "end" and (turns.round, turns.current) == (ends, owner)
    return None if turns.has_reached(ends, owner) and not is_in_last_turn else effect


def _paused(effect: Effect, rounds_left: int) -> Effect | None:
    """What is left of an effect when the turns end."""
    if not effect.outlasts_turns:
        return None
    # `until` records that it outlasts turns, once its rounds are too few to show that.
    until = effect.until or ("short-rest" if rounds_left < ROUNDS_PER_MINUTE else None)
    return effect._replace(
        rounds=max(1, rounds_left), until=until, ends_in_round=None, ends_on_turn_of=None
    )
