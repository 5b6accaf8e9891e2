"""Parsing numbers, booleans and lists from a sheet or a command line."""

import re
from collections.abc import Iterable, Sequence

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.text_formatting import quoted

_BOOLEAN_WORDS = dict.fromkeys(["true", "yes", "on", "1"], True)
_BOOLEAN_WORDS |= dict.fromkeys(["false", "no", "off", "0"], False)


class QuotedWord(str):
    """A word that was typed in quotes, and so is never treated as a keyword."""


def is_quoted(word: str) -> bool:
    """Whether a word was quoted. A shell strips quotes, so a space also counts as a sign."""
    return isinstance(word, QuotedWord) or " " in word


def normalize_minus(text: str) -> str:
    """Replace the minus signs and dashes that phones insert with a hyphen, and trim."""
    return text.strip() if text.isascii() else re.sub(r"[\u2010-\u2015\u2212]", "-", text.strip())


def try_parse_int(value: object) -> int | None:
    """Parse 3, 3.0 or '+3'. Return None for anything else, including a boolean."""
    if isinstance(value, bool):
        return None
    if isinstance(value, int):
        return value
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    if isinstance(value, str):
        text = normalize_minus(value)
        return int(text) if re.fullmatch(r"[+-]?[0-9]{1,30}", text) else None
    return None


def parse_int_in_range(value: object, span: IntRange, what: str = "it") -> int:
    number = try_parse_int(value)
    if number is None or not span.low <= number <= span.high:
        raise Refusal(
            f"{what} must be a whole number from {span.low:,} to {span.high:,}, not {quoted(value)}"
        )
    return number


def parse_bool(value: object, what: str = "it") -> bool:
    state = _BOOLEAN_WORDS.get(str(value).strip().lower())
    if state is None:
        raise Refusal(f"{what} must be true or false, not {quoted(value)}")
    return state


def is_blank_or_none(value: object) -> bool:
    return (
        value.strip().lower() in ("", "none", "null") if isinstance(value, str) else value is None
    )


def split_on_commas(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,;]", text) if part.strip()]


def parse_text_list(given: object) -> Sequence[str]:
    """Validate one string or a list of strings, and return it as a list."""
    texts = [given] if isinstance(given, str) else given
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise Refusal("it must be a list of texts in [ ]")
    return texts


def split_numbers(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def as_string_list(given: object) -> list[str]:
    """Convert None, one value or an iterable of values to a list of strings."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [item if isinstance(item, str) else str(item) for item in given]
    return [] if given is None else [str(given)]
