"""Descriptions of public events, and whether each is good or bad news for the heroes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import FALLEN, FLED, SAVED, STABLE, PublicEvent
from nsbu_cli.storage.journal.log_entry import CharacterChange
from nsbu_cli.views.phrase_parts import PRESENT_TENSE, change_parts

_IS_GOOD = {"damaged": False, "injured": False, "gained": None, "lost": None}  # The rest are good.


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
    return (f"is {after}", after in (STABLE, SAVED)) if after else ("is back up", True)


def events_without_cause(change: CharacterChange) -> list[Difference]:
    return [event for event in change.sights if event.field != PublicEvent.CAUSE]


def describe_public_events(change: CharacterChange) -> str:
    return ", ".join(describe_public_event(event)[0] for event in events_without_cause(change))


def build_announcements(changes: Iterable[CharacterChange]) -> Iterator[Announcement]:
    for change in changes:
        for words, is_good in map(describe_public_event, events_without_cause(change)):
            yield Announcement(
                f"{change.name} {words}", tone_for_heroes(is_good, villain=change.villain)
            )


def net_harm_announcements(changes: Iterable[CharacterChange]) -> Iterator[Announcement]:
    """Announce the net change to each character's injury and status over these changes."""
    net: dict[tuple[str, str], CharacterChange] = {}
    for change in changes:
        for event in (
            s for s in change.sights if s.field in (PublicEvent.INJURY, PublicEvent.STANDING)
        ):
            earlier = net.get((change.who, event.field))
            before = earlier.sights[0].before if earlier else event.before
            net[change.who, event.field] = change._replace(sights=(event._replace(before=before),))
    return build_announcements(t for t in net.values() if t.sights[0].before != t.sights[0].after)
