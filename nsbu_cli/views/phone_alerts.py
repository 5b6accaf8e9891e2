"""What others have done to a hero, said to that hero's player."""

from collections.abc import Iterator
from typing import NamedTuple

from nsbu_cli.actions.players.player_view_types import (
    PublicCharacterChange,
    PublicLogEvent,
    PublicRoll,
)
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.games.definitions import is_a_worse_injury
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS


class Alert(NamedTuple):
    name: str
    words: str
    is_bad: bool = False


def alerts_for_event(event: PublicLogEvent) -> Iterator[Alert]:
    entry = event.entry
    if not event.is_in_effect:
        return
    for roll in entry.public_rolls:
        yield from _roll_alerts(roll, is_new=entry.command in ROLL_OPENING_COMMANDS)
    for touch in (touch for touch in entry.touches if not touch.villain):
        cause = next((str(s.after) for s in touch.sights if s.field == PublicEvent.CAUSE), None)
        is_a_gift = cause not in (None, touch.name)
        if is_a_gift or not (cause or entry.rolls_made):
            yield from _change_alerts(touch, cause or "The GM", entry.command)


def _roll_alerts(roll: PublicRoll, *, is_new: bool) -> Iterator[Alert]:
    if roll.target and roll.passed:
        damage = f" for {roll.damage} damage" if roll.damage is not None else ""
        yield Alert(roll.target, f"{roll.character} hits you with {roll.label}{damage}.", True)
    elif roll.target and roll.passed is False:
        yield Alert(roll.target, f"{roll.character} misses you{'' if is_new else ' after all'}.")
    elif roll.damage and is_new and not roll.is_attack:
        source = f": {roll.note}" if roll.note else ""
        yield Alert(roll.character, f"You take {roll.damage} damage{source}.", True)
    if roll.paid_by:
        paid = format_count(roll.spent, "token")
        yield Alert(roll.character, f"{roll.paid_by} pays {paid} for your {roll.label}.")


def _change_alerts(touch: PublicCharacterChange, cause: str, command: str) -> Iterator[Alert]:
    for item in (*touch.sights, *touch.differences):
        match item:
            case Difference(PublicEvent.DAMAGE, _, _, amount):
                yield Alert(touch.name, f"{cause} deals you {amount} damage.", True)
            case Difference(PublicEvent.HEALING, _, _, amount):
                yield Alert(touch.name, f"{cause} heals you for {amount} hp.")
            case Difference(PublicEvent.INJURY, _, before, after) if is_a_worse_injury(
                after, before
            ):
                yield Alert(touch.name, f"{cause} gives you an injury: now {after}.", True)
            case Difference(PublicEvent.INJURY, _, _, after):
                yield Alert(
                    touch.name, f"{cause} heals you: {f'now {after}' if after else 'no injury'}."
                )
            case Difference(PublicEvent.CONDITION, name, _, meaning):
                gained = f"{cause} gives you {name}: {meaning}."
                yield Alert(touch.name, gained if meaning else f"{name} has ended.")
            case Difference("tokens", _, int(before), int(after)) if after > before:
                if command in ("award", "invoke"):
                    yield Alert(
                        touch.name, f"{cause} gives you {format_count(after - before, 'token')}."
                    )
