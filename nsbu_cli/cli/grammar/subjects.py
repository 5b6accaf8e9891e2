"""Who some words name: 'jen', 'jen and vic', 'everyone', 'goons'."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from nsbu_cli.actions.machinery.context import EVERYONE, GROUP_WORDS, VILLAINS
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.names import slug, with_digits
from nsbu_cli.words.values import Quoted, with_plain_minus

EVERYBODY = "everybody"  # The heroes present, unless the action's own group is wider.
_GROUPS = {word: EVERYBODY if group == EVERYONE else group for word, group in GROUP_WORDS.items()}
_MOST_WORDS = 30


class Fit(IntEnum):
    """How well a word fits a name."""

    LETTER = 0  # Its first one or two.
    START = 1
    WHOLE = 2  # The name, or a whole word of it.


class Subject(NamedTuple):
    seats: tuple[Seat, ...]
    members: tuple[str, ...]  # As the request's `who` takes them.
    is_group: bool
    fit: Fit


def subjects_in_front(words: Sequence[str], roster: Roster) -> Iterator[tuple[Subject, list[str]]]:
    """Each way to part a subject from the words after it, the longest first."""
    for length in range(min(len(words), _MOST_WORDS), 0, -1):
        if subject := subject_in(words[:length], roster):
            yield subject, list(words[length:])


def subjects_behind(words: Sequence[str], roster: Roster) -> Iterator[tuple[Subject, list[str]]]:
    """Each way to part a subject from the words before it, the longest first."""
    for start in range(max(1, len(words) - _MOST_WORDS), len(words)):
        tail = words[start:]
        is_plain = not any(isinstance(word, Quoted) for word in tail) and not tail[0].isdigit()
        if is_plain and (subject := subject_in(tail, roster)):
            yield subject, list(words[:start])


def subject_in(words: Sequence[str], roster: Roster) -> Subject | None:
    """None unless all the words name people at this table."""
    text = " ".join(words).rstrip(",:")
    if re.search(r"(^| )[+-]", with_plain_minus(text)):
        return None
    if (parted := re.fullmatch(r"(.+?) (?:but|except) (.+)", text)) and not roster.named(text):
        return _all_but(*(subject_in(part.split(), roster) for part in parted.groups()))
    names = re.split(r"\s*,\s*(?:and\s+)?|\s+(?:and|&)\s+", text, flags=re.IGNORECASE)
    if roster.named(text) or len(names) == 1:
        return _one(text, roster)
    parts = [part for name in names if (part := _one(name, roster))]
    if len(parts) < len(names):
        return None
    seats = tuple(seat for part in parts for seat in part.seats)
    members = tuple(member for part in parts for member in part.members)
    return Subject(seats, members, True, min(part.fit for part in parts))


def _all_but(group: Subject | None, spared: Subject | None) -> Subject | None:
    if not (group and spared and group.is_group):
        return None
    seats = tuple(seat for seat in group.seats if seat not in spared.seats)
    return Subject(seats, tuple(seat.file for seat in seats), True, spared.fit) if seats else None


def _one(typed: str, roster: Roster) -> Subject | None:
    if seat := roster.named(typed):
        return alone(seat, roster, Fit.WHOLE)
    typed = re.sub("['\u2019]s$", "", typed)
    word = re.sub("^((all|both)-(of-)?)?(the-)?((remaining|other)-)?", "", slug(typed))
    if not re.search(r"[^\W\d]", word):  # A bare 2 is a number, and never Goon 2.
        return None
    if group := _GROUPS.get(word):
        seats = roster.villains if group == VILLAINS else roster.present
        return Subject(tuple(seats), (group,), True, Fit.WHOLE)
    if seats := roster.numbered_under(word):
        return Subject(tuple(seats), tuple(seat.file for seat in seats), True, Fit.WHOLE)
    found = roster.meanings(typed) or roster.meanings(word)
    if len(found) != 1:
        return None
    is_whole = f"-{slug(with_digits(word.replace('-', ' ')))}-" in f"-{slug(found[0].name)}-"
    fit = Fit.WHOLE if is_whole else Fit.START if len(word) > 2 else Fit.LETTER
    return alone(found[0], roster, fit)


def alone(seat: Seat, roster: Roster, fit: Fit = Fit.WHOLE) -> Subject:
    handle = roster.handle(seat)  # A file's bare name could also be one in the working folder.
    return Subject((seat,), (str(seat.path) if handle == seat.file else handle,), False, fit)
