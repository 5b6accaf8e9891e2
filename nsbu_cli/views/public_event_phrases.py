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


def describe_public_event(sight: Difference) -> tuple[str, bool | None]:
    """A phrase to follow the character's name, and whether the event is good for them."""
    if parts := change_parts(sight):
        return parts.fill(PRESENT_TENSE), _IS_GOOD.get(parts.kind, True)
    kind, _, before, after = sight
    match kind:
        case PublicEvent.STANDING if after == FALLEN and not before:
            return "has fallen, to massive damage", False
        case PublicEvent.FATE:
            return ("gets away", None) if after == FLED else (f"is {after}", False)
    return (f"is {after}", after in (STABLE, SAVED)) if after else ("is back up", True)


def events_without_cause(touch: CharacterChange) -> list[Difference]:
    return [sight for sight in touch.sights if sight.field != PublicEvent.CAUSE]


def describe_public_events(touch: CharacterChange) -> str:
    return ", ".join(describe_public_event(sight)[0] for sight in events_without_cause(touch))


def build_announcements(touches: Iterable[CharacterChange]) -> Iterator[Announcement]:
    for touch in touches:
        for words, is_good in map(describe_public_event, events_without_cause(touch)):
            yield Announcement(
                f"{touch.name} {words}", tone_for_heroes(is_good, villain=touch.villain)
            )


def net_harm_announcements(touches: Iterable[CharacterChange]) -> Iterator[Announcement]:
    """Announce the net change to each character's injury and status over these changes."""
    net: dict[tuple[str, str], CharacterChange] = {}
    for touch in touches:
        for sight in (
            s for s in touch.sights if s.field in (PublicEvent.INJURY, PublicEvent.STANDING)
        ):
            earlier = net.get((touch.who, sight.field))
            before = earlier.sights[0].before if earlier else sight.before
            net[touch.who, sight.field] = touch._replace(sights=(sight._replace(before=before),))
    return build_announcements(t for t in net.values() if t.sights[0].before != t.sights[0].after)
