"""Finding the book's sheets by their names as people type them."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import singulars
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.book.loading import Entry, entry_of, hero_names, monster_names

_MOST_NEAR = 5
_LIKENESS = 0.75
_RATING = r"[0-9]{1,2}(?:/[1-9])?|[0-9]?\.[0-9]{1,3}"


def ready_heroes() -> dict[str, str]:
    """Each one's name, with a line about them."""
    return {name: entry_of(name).about or "" for name in hero_names()}


def monster_named(typed: str) -> str | None:
    """The book's spelling of a whole name or its plural. The start of one is not enough."""
    return _among(_monsters(), typed)


def hero_named(typed: str) -> str | None:
    return _among(_by_letters(hero_names()), typed)


def name_in_book(typed: str) -> str | None:
    return monster_named(typed) or hero_named(typed)


def called(name: str, typed: str) -> str:
    """Of the two names in 'Succubus/Incubus', the one that was typed."""
    return _among(_by_letters(name.split("/")), typed) or name


def search(typed: str, names: Iterable[str]) -> list[str]:
    """The names that hold every typed word, or its singular."""
    words = [[*filter(None, map(_letters, (word, *singulars(word))))] for word in typed.split()]
    return [n for n in names if all(any(w in _letters(n) for w in word) for word in words)]


def nearest_names(typed: str, names: list[str]) -> list[str]:
    """Those that hold the typed name or are part of it, and then those that it is a slip for."""
    from difflib import get_close_matches  # Only a slip pays for it.

    typed, known = typed[: limits.NAME_LENGTH], _by_letters(names)
    holding = [name for name in search(typed, names) if _has_a_word_of(typed, name)]
    parts = [name for word in typed.split() if (name := _among(known, word))]
    slips = get_close_matches(_letters(typed), known, _MOST_NEAR, _LIKENESS)
    near = [*sorted(holding, key=len), *parts, *(known[slip] for slip in slips)]
    return list(dict.fromkeys(near))[:_MOST_NEAR]


def rated(entries: Iterable[Entry], typed: object) -> list[Entry]:
    """The monsters of one challenge rating, or of a range such as 1/4..2."""
    found = re.fullmatch(rf"({_RATING})(?:(?:\.\.|-)({_RATING}))?", str(typed).strip())
    if not found:
        raise Refusal(f"a challenge rating is such as 2, 1/4 or 1..3, not {quoted(typed)}")
    low, high = sorted(Fraction(end or found[1]) for end in found.groups())
    return [entry for entry in entries if entry.cr and low <= Fraction(entry.cr) <= high]


def _has_a_word_of(typed: str, name: str) -> bool:
    """'Al' is in Balor, but starts none of its words."""
    starts = tuple(filter(None, map(_letters, [*typed.split(), *singulars(typed)])))
    return any(_letters(word).startswith(starts) for word in name.split())


def _among(known: Mapping[str, str], typed: str) -> str | None:
    """'Swarms of rats' has its plural in front."""
    head, of, tail = typed.casefold().partition(" of ")
    forms = [typed, *(one + of + tail for one in singulars(head))]
    return next((known[key] for key in map(_letters, forms) if key in known), None)


@cache
def _monsters() -> Mapping[str, str]:
    return _by_letters(monster_names())


def _by_letters(names: Iterable[str]) -> dict[str, str]:
    return {_letters(each): name for name in names for each in (name, *name.split("/"))}


def _letters(name: str) -> str:
    """'Will o wisp' and 'owl bear' are near enough."""
    return re.sub(r"[\s_'\u2019,/()-]+", "", name.casefold())
