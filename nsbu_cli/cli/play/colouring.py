"""Colours for a line as it is typed: names, checks, numbers, and a word with no place."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from nsbu_cli.words.names import slug

STYLES = {"name": "bold ansicyan", "check": "ansigreen", "number": "ansiyellow"}
STYLES |= {"stray": "ansired underline"}
_PIECE = re.compile(r'"[^"]*"?|[^\s,]+|[\s,]+')
_NUMBER = re.compile(r"[+-]?([0-9]+|[0-9]*d[0-9]+)([/+-]([0-9]+|[0-9]*d[0-9]+))*", re.IGNORECASE)
_SHORTEST_START = 3


class Colours(NamedTuple):
    """By word and not by place, so that they hold while the next key is being heard."""

    kinds: Mapping[str, str] = {}
    stray: str | None = None

    def painted(self, text: str, cursor: int) -> list[tuple[str, str]]:
        """The word at the cursor may be unfinished, and so is never marked."""
        pieces = []
        for found in _PIECE.finditer(text):
            word = found[0].lower()
            is_stray = word.strip('"') == self.stray and found.end() != cursor
            kind = "stray" if is_stray else self.kinds.get(word)
            pieces.append((f"class:{kind}" if kind else "", found[0]))
        return pieces


def colours_for(
    text: str, names: Iterable[str], checks: Iterable[str], heard: str, stray: str | None
) -> Colours:
    """Words that `heard` has in quotes became text, and stay plain."""
    texts = {word for quote in re.findall(r'"([^"]*)"', heard.lower()) for word in quote.split()}
    tests: dict[str, Callable[[str], object]] = {
        "number": _NUMBER.fullmatch,
        "name": _starts_one_of(names),
        "check": _starts_one_of(checks),
    }
    kinds = {
        word: kind
        for word in set(_PIECE.findall(text.lower())) - texts
        if word[0] != '"' and (kind := next((k for k, fits in tests.items() if fits(word)), None))
    }
    return Colours(kinds, stray and stray.lower())


def _starts_one_of(names: Iterable[str]) -> Callable[[str], bool]:
    wholes = {*map(slug, names)}
    words = wholes | {word for whole in wholes for word in whole.split("-")}

    def fits(typed: str) -> bool:
        word = slug(typed)
        is_long = len(word) >= _SHORTEST_START
        return word in wholes or (is_long and any(each.startswith(word) for each in words))

    return fits
