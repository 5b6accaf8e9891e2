"""Telling whether two names would be taken for each other on a screen."""

import re
import unicodedata
from functools import cache, lru_cache

from confusable_homoglyphs.confusables import confusables_data

# Letters, marks and symbols that draw nothing, though Unicode does not class them as formatting.
_BLANKS = (
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2065\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\ufff0-\ufff8\ufffc\U0001d159\U000e0000-\U000e0fff]"
)
_JOINERS = "\u200c\u200d\ufe0e\ufe0f"  # Emoji and Persian need these.
_ACCENTS = "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]"


def hides_characters(name: str) -> bool:
    return any(_is_invisible(each) and each not in _JOINERS for each in name)


@lru_cache(maxsize=4096)
def looks_of(name: str) -> frozenset[str]:
    """Two names look alike if they share one of these.

    There are two since a capital I looks like an l, and is also an i.
    """
    return frozenset(_outline(_outline(each).casefold()) for each in (name, name.casefold()))


def _outline(text: str) -> str:
    shapes = (_shape(each) for each in unicodedata.normalize("NFD", text))
    plain = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", "".join(shapes)))
    return "".join(
        each
        for each in plain
        if unicodedata.category(each)[0] not in "PZ" and not _is_invisible(each)
    )


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or bool(re.fullmatch(_BLANKS, character))


@lru_cache(maxsize=4096)
def _shape(character: str) -> str:
    """The plainest of all that look like this character."""
    alike = _homoglyphs()
    near = {character, *alike.get(character, ())}
    family = near.union(*(alike.get(each, ()) for each in near))
    return min(
        family, key=lambda c: (not c.isascii(), not c.isalpha(), not c.islower(), -len(c), c)
    )


@cache
def _homoglyphs() -> dict[str, list[str]]:
    """Unicode's table, which wraps right-to-left letters in direction marks."""
    return {
        key.strip("\u200e"): [each["c"].strip("\u200e") for each in others]
        for key, others in confusables_data.items()
    }
