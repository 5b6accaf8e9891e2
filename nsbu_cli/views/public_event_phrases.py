"""Descriptions of public events, and whether each is good or bad news for the heroes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import FALLEN, FLED, SAVED, STABLE, PublicEvent
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, CharacterChange, LogEntry
from nsbu_cli.views.phrase_parts import PRESENT_TENSE, change_parts
from nsbu_cli.views.phrases import describe_status

_IS_GOOD = {"damaged": False, "injured": False, "gained": None, "lost": None}  # The rest are good.
_LASTING_EVENTS = (PublicEvent.INJURY, PublicEvent.STANDING, PublicEvent.CONDITION)


class Announcement(NamedTuple):
    words: str
    tone: str = ""  # "good" or "bad", for the heroes.


def tone_for_heroes(is_good_for_them: bool | None, *, villain: bool) -> str:
    if is_good_for_them is None:
        return ""
    return "good" if is_good_for_them != villain else "bad"


def describe_public_event(event: Difference) -> tuple[str, bool | None]:
    """A phrase to follow the character's name, and whether the event is good for them."""
    if parts := change_parts(event):
        return parts.fill(PRESENT_TENSE), _IS_GOOD.get(parts.kind, True)
    kind, _, before, after = event
    match kind:
        case PublicEvent.STANDING if after == FALLEN and not before:
            return "has fallen, to massive damage", False
        case PublicEvent.FATE:
            return ("gets away", None) if after == FLED else (f"is {after}", False)
    return (describe_status(after), after in (STABLE, SAVED)) if after else ("is back up", True)


def events_without_cause(change: CharacterChange) -> list[Difference]:
    return [event for event in change.sights if event.field != PublicEvent.CAUSE]


def describe_public_events(change: CharacterChange) -> str:
    return ", ".join(describe_public_event(event)[0] for event in events_without_cause(change))


def build_announcements(changes: Iterable[CharacterChange]) -> Iterator[Announcement]:
    for change in changes:
        for event in events_without_cause(change):
            words, is_good = describe_public_event(event)
            if (parts := change_parts(event)) and parts.is_a_state:
                words = f"{'is' if event.after else 'is no longer'} {parts.what.lower()}"
            tone = tone_for_heroes(is_good, villain=change.villain)
            yield Announcement(f"{change.name} {words}", tone)


def net_harm_announcements(changes: Iterable[CharacterChange]) -> Iterator[Announcement]:
    """Announce the net change to each character's injury and status, and then to conditions."""
    net: dict[tuple[str, str, object], CharacterChange] = {}
    for change in changes:
        for event in (s for s in change.sights if s.field in _LASTING_EVENTS):
            earlier = net.get(key := (change.who, event.field, event.key))
            before = earlier.sights[0].before if earlier else event.before
            net[key] = change._replace(sights=(event._replace(before=before),))
    ranked = sorted(net.values(), key=lambda t: t.sights[0].field == PublicEvent.CONDITION)
    return build_announcements(t for t in ranked if t.sights[0].before != t.sights[0].after)


def describe_undone(entry: LogEntry) -> str:
    """Say what was taken back, given the undo or the entry that it undid."""
    rollers = [*{change.name: None for change in entry.touches if change.roll}]
    if not rollers or (entry.target_command or entry.command) not in ROLL_OPENING_COMMANDS:
        return "The last change was undone"
    return "The rolls were undone" if rollers[1:] else f"{rollers[0]}'s roll was undone"
