"""What the room notices, in words, and whether that is good for the heroes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nsbu_cli.rules.games.definitions import is_a_worse_injury
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.public_events import FALLEN, FLED, SAVED, STABLE, Sight
from nsbu_cli.storage.journal.log_entry import Touch


class Happening(NamedTuple):
    words: str
    tone: str = ""  # "good" or "bad", for the heroes.


def tone_of(is_good_for_them: bool | None, *, villain: bool) -> str:
    if is_good_for_them is None:
        return ""
    return "good" if is_good_for_them != villain else "bad"


def sight_words(sight: Difference) -> tuple[str, bool | None]:
    """To follow a name, and whether it is good for that character."""
    kind, name, before, after = sight
    match kind:
        case Sight.DAMAGE:
            return f"takes {after or 'no'} damage", not after
        case Sight.HEALING:
            return ("is healed" if after is True else f"heals {after} hp"), True
        case Sight.INJURY if is_a_worse_injury(after, before):
            return f"is hurt: {after} injury", False
        case Sight.INJURY:
            return (f"is a little better: {after} injury" if after else "is healed"), True
        case Sight.CONDITION:
            return f"{'gains' if after else 'loses'} {name}", None
        case Sight.STANDING if after == FALLEN and not before:
            return "has fallen, to massive damage", False
        case Sight.FATE:
            return ("gets away", None) if after == FLED else (f"is {after}", False)
    return (f"is {after}", after in (STABLE, SAVED)) if after else ("is back up", True)


def plain_sights(touch: Touch) -> list[Difference]:
    return [sight for sight in touch.sights if sight.field != Sight.CAUSE]


def all_sights_words(touch: Touch) -> str:
    return ", ".join(sight_words(sight)[0] for sight in plain_sights(touch))


def happenings(touches: Iterable[Touch]) -> Iterator[Happening]:
    for touch in touches:
        for words, is_good in map(sight_words, plain_sights(touch)):
            yield Happening(f"{touch.name} {words}", tone_of(is_good, villain=touch.villain))


def lasting(touches: Iterable[Touch]) -> Iterator[Happening]:
    """What a roll and the changes to it have come to: who is hurt, down, stable or up again."""
    net: dict[tuple[str, str], Touch] = {}
    for touch in touches:
        for sight in (s for s in touch.sights if s.field in (Sight.INJURY, Sight.STANDING)):
            earlier = net.get((touch.who, sight.field))
            before = earlier.sights[0].before if earlier else sight.before
            net[touch.who, sight.field] = touch._replace(sights=(sight._replace(before=before),))
    return happenings(t for t in net.values() if t.sights[0].before != t.sights[0].after)
