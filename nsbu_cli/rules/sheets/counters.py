"""Numbers that a table keeps on a sheet, such as hit points. They mean nothing to the rules."""

from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.rules.sheets.fields import read_entries
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import own_spellings, unknown, valid_slug
from nsbu_cli.words.values import whole_number


class Count(NamedTuple):
    value: int
    max: int | None = None

    def __str__(self) -> str:
        return str(self.value) if self.max is None else f"{self.value}/{self.max}"

    def as_json(self) -> dict[str, int]:
        return {"value": self.value} | ({} if self.max is None else {"max": self.max})


def read_counters(values: object) -> dict[str, Count]:
    if isinstance(values, Mapping) and len(values) > limits.COUNTERS:
        raise Refusal(f"a sheet holds at most {limits.COUNTERS} counters")
    return read_entries(values, valid_slug, lambda _, value: read_count(value))


def read_count(given: object) -> Count:
    """From {"value": 17, "max": 24}, '17/24' or 17."""
    value: object = given
    most: object = None
    if isinstance(given, Count):
        value, most = given
    elif isinstance(given, Mapping):
        if stray := given.keys() - {"value", "max"}:
            raise unknown(min(map(str, stray)), own_spellings(["value", "max"]), "key")
        value, most = given.get("value"), given.get("max")
    elif isinstance(given, str) and "/" in given:
        value, _, most = given.partition("/")
    top = None if most is None else whole_number(most, limits.COUNTER, "a counter's maximum")
    span = limits.COUNTER if top is None else Span(0, top)
    return Count(whole_number(value, span, "a counter"), top)
