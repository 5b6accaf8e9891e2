"""Numbers and switches as people type them, on a sheet or a command line."""

import re
from collections.abc import Iterable

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.text_formatting import quoted

_BOOLEAN_WORDS = dict.fromkeys(["true", "yes", "on", "1"], True)
_BOOLEAN_WORDS |= dict.fromkeys(["false", "no", "off", "0"], False)


class QuotedWord(str):
    """A word that was typed in quotes, and so is never a word of the grammar."""


def is_quoted(word: str) -> bool:
    """A shell takes the quotes off, so there only a space gives them away."""
    return isinstance(word, QuotedWord) or " " in word


def normalize_minus(text: str) -> str:
    """Phones and word processors put a minus sign or a dash for a hyphen."""
    return text.strip() if text.isascii() else re.sub(r"[\u2010-\u2015\u2212]", "-", text.strip())


def try_parse_int(value: object) -> int | None:
    """Read 3, 3.0 and '+3' alike. Anything else, true included, gives None."""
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
    return value is None or (
        isinstance(value, str) and value.strip().lower() in ("", "none", "null")
    )


def split_on_commas(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,;]", text) if part.strip()]


def split_numbers(text: str) -> list[str]:
    return text.replace(",", " ").replace(";", " ").split()


def as_string_list(given: object) -> list[str]:
    """One value or any number of them, as a list of texts."""
    if isinstance(given, Iterable) and not isinstance(given, str):
        return [item if isinstance(item, str) else str(item) for item in given]
    return [] if given is None else [str(given)]
