"""Alerts that tell a player what someone else did to their hero."""

from collections.abc import Iterator
from typing import NamedTuple

from nsbu_cli.actions.players.player_view_types import (
    PublicCharacterChange,
    PublicLogEvent,
    PublicRoll,
)
from nsbu_cli.common.name_matching import slug_to_title
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand
from nsbu_cli.views.phrase_parts import ChangeKind, change_parts, roll_parts

_TEMPLATES: dict[ChangeKind, str] = {
    "damaged": "{cause} deals you {what}.",
    "undamaged": "{cause} deals you {what}.",
    "healed": "{cause} heals you for {what}.",
    "injured": "{cause} gives you an injury: now {detail}.",
    "improved": "{cause} heals you: now {detail}.",
    "recovered": "{cause} heals your injury.",
    "gained": "{cause} gives you {what}: {detail}.",
    "lost": "{what} has ended.",
}
_BAD_NEWS = ("damaged", "undamaged", "injured")
_OWN_COMMANDS = ("dodge", "stand", "rest")  # The tray already shows what these did.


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
    for change in (change for change in entry.touches if not change.villain):
        cause = next((str(s.after) for s in change.sights if s.field == PublicEvent.CAUSE), None)
        is_from_another = cause not in (None, change.name)
        if entry.command == "rest" and entry.text:
            yield Alert(change.name, f"You take {entry.text}.")
        elif is_from_another or not (cause or entry.rolls_made or entry.command in _OWN_COMMANDS):
            yield from _change_alerts(change, cause or "The GM", entry.command)
        if entry.rolls_made and not change.roll:
            yield from _growth_alerts(change)


def _growth_alerts(change: PublicCharacterChange) -> Iterator[Alert]:
    """A die grows on someone else's roll if it was lent, or by that friend's ability."""
    for field, die, _, after in change.differences:
        if field == "dice":
            words = f"Your {slug_to_title(str(die))} die grows to a {after}, thanks to a friend."
            yield Alert(change.name, words)


def _roll_alerts(roll: PublicRoll, *, is_new: bool) -> Iterator[Alert]:
    parts = roll_parts(roll)
    if roll.target and roll.passed:
        amount = f" for {parts.damage}" if parts.damage else ""
        yield Alert(roll.target, f"{roll.character} hits you with {roll.label}{amount}.", True)
    elif roll.target and roll.passed is False:
        yield Alert(roll.target, f"{roll.character} misses you{'' if is_new else ' after all'}.")
    elif roll.damage and is_new and not roll.is_attack:
        source = f": {roll.note}" if roll.note else ""
        yield Alert(roll.character, f"You take {parts.damage}{source}.", True)
    if roll.harm and is_new:
        rival = f" against {roll.against.character}" if roll.against else ""
        yield Alert(roll.character, f"You fail {roll.label}{rival}: {parts.harm}.", True)
    if roll.paid_by:
        paid = format_count(roll.spent, "token")
        yield Alert(roll.character, f"{roll.paid_by} pays {paid} for your {roll.label}.")


def _change_alerts(change: PublicCharacterChange, cause: str, command: str) -> Iterator[Alert]:
    # An injury is logged both as a public event and as a difference.
    for item in dict.fromkeys((*change.sights, *change.differences)):
        if item.field != "effects" and (parts := change_parts(item)):
            words = parts.fill(_TEMPLATES, cause=cause)
            if parts.kind == "gained" and parts.is_a_state:
                words = f"You are now {parts.what}: {parts.detail}."
            elif parts.kind == "recovered" and command == LoggedCommand.END_SESSION:
                words = "Your injury heals before the next session."
            yield Alert(change.name, words, parts.kind in _BAD_NEWS)
        match item:
            case Difference("tokens", _, int(before), int(after)) if after > before:
                if command in ("award", "invoke"):
                    tokens = format_count(after - before, "token")
                    yield Alert(change.name, f"{cause} gives you {tokens}.")
