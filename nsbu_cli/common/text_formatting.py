"""Validating and escaping users' text, and formatting quotes, counts and lists."""

import json
import re
from collections.abc import Iterable, Sequence

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal

# Control characters, line separators, direction overrides and lone surrogates.
UNPRINTABLE = r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
_MAX_QUOTED_LENGTH = 60
_MAX_LISTED_NAMES = 60


def escape_unprintable(text: str) -> str:
    """Escape control characters that could take over a terminal."""
    return text if text.isprintable() else re.sub(UNPRINTABLE, lambda c: ascii(c[0])[1:-1], text)


def escape_unprintable_lines(message: str) -> str:
    return "\n".join(map(escape_unprintable, message.split("\n")))


def quoted(value: object) -> str:
    text = str(value) if isinstance(value, str) else json.dumps(value, default=str)
    if len(text) > _MAX_QUOTED_LENGTH:
        text = text[:_MAX_QUOTED_LENGTH] + "..."
    return f"'{escape_unprintable(text)}'"


def validate_text(value: object, what: str = "the text", longest: int = limits.TEXT_LENGTH) -> str:
    """Return a user's text as one line. Raise if it is empty, too long or unprintable."""
    if not isinstance(value, str):
        raise Refusal(f"{what} must be text in double quotes")
    text = re.sub(r"[\t\r\n]+", " ", value).strip()
    if not text:
        raise Refusal(f"{what} is empty")
    if len(text) > longest:
        raise Refusal(f"{what} is longer than {longest:,} characters")
    if found := not text.isprintable() and re.search(UNPRINTABLE, text):
        raise Refusal(f"{what} contains a control character, {escape_unprintable(found[0])}")
    return text


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def format_list(names: Iterable[str], last_word: str = "and") -> str:
    """Join names as in 'a, b and c'."""
    items = list(names)
    if len(items) > _MAX_LISTED_NAMES:
        items[_MAX_LISTED_NAMES:] = [f"{len(items) - _MAX_LISTED_NAMES:,} more"]
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} {last_word} {items[-1]}"


def format_subject(names: Sequence[str], singular: str, plural: str) -> str:
    """Join names, and add the verb that agrees with them, as in 'a and b are'."""
    return f"{format_list(names)} {plural if names[1:] else singular}"


def truncate(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
