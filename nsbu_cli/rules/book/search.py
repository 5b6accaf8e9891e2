"""Searching the bundled monsters and premade heroes by name or challenge rating."""

import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cache

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import singulars
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.book.loading import BookEntry, hero_names, load_book_entry, monster_names

_MAX_SUGGESTIONS = 5
_MIN_SIMILARITY = 0.75
_RATING = r"[0-9]{1,2}(?:/[1-9])?|[0-9]?\.[0-9]{1,3}"


def premade_hero_summaries() -> dict[str, str]:
    """Map each premade hero's name to a one-line description."""
    return {name: load_book_entry(name).about or "" for name in hero_names()}


def find_monster_name(typed: str) -> str | None:
    """Return the book's spelling of a full name or its plural. Prefixes do not match."""
    return _look_up_name(_monster_index(), typed)


def find_hero_name(typed: str) -> str | None:
    return _look_up_name(_index_names(hero_names()), typed)


def find_book_name(typed: str) -> str | None:
    return find_monster_name(typed) or find_hero_name(typed)


def matching_alias(name: str, typed: str) -> str:
    """Return the typed half of a name such as 'Succubus/Incubus', or else the whole name."""
    return _look_up_name(_index_names(name.split("/")), typed) or name


def search(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names that contain every typed word, or its singular."""
    words = [
        [*filter(None, map(_normalize_name, (word, *singulars(word))))] for word in typed.split()
    ]
    return [n for n in names if all(any(w in _normalize_name(n) for w in word) for word in words)]


def nearest_names(typed: str, names: list[str]) -> list[str]:
    """Suggest names: first those that contain the text or are in it, then similar spellings."""
    from difflib import get_close_matches  # Imported late: only a typo needs it.

    typed, known = typed[: limits.NAME_LENGTH], _index_names(names)
    containing = [name for name in search(typed, names) if _matches_word_prefix(typed, name)]
    parts = [name for word in typed.split() if (name := _look_up_name(known, word))]
    similar = get_close_matches(_normalize_name(typed), known, _MAX_SUGGESTIONS, _MIN_SIMILARITY)
    near = [*sorted(containing, key=len), *parts, *(known[key] for key in similar)]
    return list(dict.fromkeys(near))[:_MAX_SUGGESTIONS]


def filter_by_challenge_rating(entries: Iterable[BookEntry], typed: object) -> list[BookEntry]:
    """The monsters of one challenge rating, or of a range such as 1/4..2."""
    found = re.fullmatch(rf"({_RATING})(?:(?:\.\.|-)({_RATING}))?", str(typed).strip())
    if not found:
        raise Refusal(f"a challenge rating must look like 2, 1/4 or 1..3, not {quoted(typed)}")
    low, high = sorted(Fraction(end or found[1]) for end in found.groups())
    return [entry for entry in entries if entry.cr and low <= Fraction(entry.cr) <= high]


def _matches_word_prefix(typed: str, name: str) -> bool:
    """Whether a typed word starts a word of the name. 'Al' does not match Balor."""
    starts = tuple(filter(None, map(_normalize_name, [*typed.split(), *singulars(typed)])))
    return any(_normalize_name(word).startswith(starts) for word in name.split())


def _look_up_name(known: Mapping[str, str], typed: str) -> str | None:
    """Look up a name or its plural, including plurals such as 'swarms of rats'."""
    head, of, tail = typed.casefold().partition(" of ")
    forms = [typed, *(one + of + tail for one in singulars(head))]
    return next((known[key] for key in map(_normalize_name, forms) if key in known), None)


@cache
def _monster_index() -> Mapping[str, str]:
    return _index_names(monster_names())


def _index_names(names: Iterable[str]) -> dict[str, str]:
    return {_normalize_name(each): name for name in names for each in (name, *name.split("/"))}


def _normalize_name(name: str) -> str:
    """Remove case, spaces and punctuation, so that 'owl bear' matches Owlbear."""
    return re.sub(r"[\s_'\u2019,/()-]+", "", name.casefold())
