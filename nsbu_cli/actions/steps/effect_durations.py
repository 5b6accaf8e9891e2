"""Expiry of effects that last a number of rounds."""

from collections.abc import Iterator
from itertools import dropwhile

from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.pending_changes import PendingChanges


def with_expiry_round(effect: Effect, turns: TurnState | None) -> Effect:
    """Set the round in which an effect expires. Outside turns, it lasts the scene instead."""
    if not (effect.rounds and turns):
        return effect._replace(ends_in_round=None, ends_on_turn_of=None)
    return effect._replace(ends_in_round=turns.round + effect.rounds, ends_on_turn_of=turns.current)


def expire_effects(pending: PendingChanges, turns: TurnState | None) -> None:
    """Remove the timed effects that have expired by `turns`, or all of them if it is None."""
    before = pending.roster.stored_turns
    for file in (s for s in pending.roster.characters if s.has_value("effects") and not s.problem):
        sheet = pending.sheet_of(file)
        kept = [
            left
            for effect in sheet.effects
            if (left := _effect_unless_expired(effect, before, turns))
        ]
        if tuple(kept) != sheet.effects:
            pending.set_sheet(file, sheet.changed(effects=kept))


def expired_effects(pending: PendingChanges) -> Iterator[tuple[str, str]]:
    """Yield (character name, effect name) for each timed effect that the changes remove."""
    for file, sheet in pending.sheets.items():
        kept = {effect.key for effect in sheet.effects}
        for effect in pending.roster.character_files[file].sheet.effects:
            if effect.ends_in_round and effect.key not in kept:
                yield sheet.name, effect.name


def _effect_unless_expired(
    effect: Effect, before: TurnState | None, turns: TurnState | None
) -> Effect | None:
    if effect.ends_in_round is None:
        return effect
    if turns is None:
        return None
    owner = effect.ends_on_turn_of or ""
    if before and before.slot_of(owner) and not turns.slot_of(owner):
        # The owner has left the order, so the effect expires on the next character's turn.
        later = dropwhile(lambda slot: slot.who != owner, before.order)
        owner = next((slot.who for slot in later if turns.slot_of(slot.who)), owner)
    is_up = turns.has_reached(effect.ends_in_round, owner)
    return None if is_up else effect._replace(ends_on_turn_of=owner or None)
