"""Small record types for a sheet's fields, and parsers that the field validators share."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeVar

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import (
    Spellings,
    identity_spellings,
    parse_slug,
    slug,
    unknown_name_error,
)
from nsbu_cli.common.text_formatting import quoted, validate_text
from nsbu_cli.common.value_parsing import (
    is_blank_or_none,
    parse_int_in_range,
    try_parse_int,
)

SHEET_FORMAT = 5
Value = TypeVar("Value")
FieldParsers = Mapping[str, Callable[[Any], Any]]
PurchaseKind = Literal["ability", "tool", "skill"]
PURCHASE_KINDS: tuple[PurchaseKind, ...] = ("ability", "tool", "skill")


class Consequence(NamedTuple):
    """A named wound, temporary or permanent."""

    text: str
    permanent: bool = False


class Purchase(NamedTuple):
    """Something that was bought with tokens."""

    name: str
    kind: PurchaseKind = "ability"
    cost: int = 0


Record = TypeVar("Record", Consequence, Purchase)


def parse_format_version(value: object) -> int:
    """Validate a stored format number, and return the current one."""
    number = try_parse_int(value)
    if number is not None and number > SHEET_FORMAT:
        raise Refusal(f"format {quoted(number)} is from a newer nsbu; upgrade to open this sheet")
    if number is None or number < 1:
        raise Refusal(f"it must be from 1 to {SHEET_FORMAT}, not {quoted(value)}")
    return SHEET_FORMAT


def exact_name_parser(spellings: Spellings, noun: str) -> Callable[[object], str]:
    """Return a parser of full names. A stored prefix could become ambiguous later."""
    by_slug = _by_slug(tuple(spellings))

    def parse(value: object) -> str:
        if meaning := by_slug.get(slug(str(value))):
            return meaning
        raise unknown_name_error(str(value), spellings, noun)

    return parse


@lru_cache(maxsize=64)
def _by_slug(spellings: Spellings) -> Mapping[str, str]:
    return {slug(spelling): meaning for spelling, meaning in spellings}


def parse_mapping(
    entries: object, parse_key: Callable[[object], str], parse_value: Callable[[str, Any], Value]
) -> FrozenDict[str, Value]:
    """Parse a JSON object's keys and values, rejecting two spellings of one key."""
    if not isinstance(entries, Mapping):
        raise Refusal("it must be names and values in { }")
    result: dict[str, Value] = {}
    for typed, value in entries.items():
        key = parse_key(typed)
        if key in result:
            raise Refusal(f"{key} is given twice")
        try:
            result[key] = parse_value(key, value)
        except Refusal as refusal:
            raise Refusal(f"for {key}, {refusal}") from None
    return FrozenDict(result)


def parse_skills(names: object) -> tuple[str, ...]:
    if not isinstance(names, list | tuple) or not names:
        raise Refusal("it must be a list of at least one name")
    skills = tuple(map(parse_slug, names))
    commonest, count = Counter(skills).most_common(1)[0]
    if count > 1:
        raise Refusal(f"{commonest} is given twice")
    return skills


def parse_records(given: object, record: type[Record], parsers: FieldParsers) -> tuple[Record, ...]:
    """Parse a list of JSON objects into records. The first key in `parsers` is required."""
    if not isinstance(given, list | tuple):
        raise Refusal("it must be a list in [ ]")
    if not given:
        return ()
    parse_key = exact_name_parser(identity_spellings(parsers), "key")
    required_key = next(iter(parsers))
    records = []
    for index, item in enumerate(given, 1):
        try:
            entries = item._asdict() if isinstance(item, record) else item
            values = parse_mapping(entries, parse_key, lambda key, value: parsers[key](value))
            if required_key not in values:
                raise Refusal(f"{quoted(required_key)} is missing")
        except Refusal as refusal:
            raise Refusal(f"in item {index}, {refusal}") from None
        records.append(record(**values))
    return tuple(records)


def parse_catchphrase(value: object) -> str | None:
    return (
        None
        if is_blank_or_none(value)
        else validate_text(value, "the catchphrase", limits.NAME_LENGTH)
    )


def parse_tokens(value: object) -> int:
    return parse_int_in_range(value, limits.TOKENS)


parse_purchase_kind = exact_name_parser(identity_spellings(PURCHASE_KINDS), "kind of purchase")


class CounterValue(NamedTuple):
    """A counter on a sheet, such as hit points."""

    value: int
    max: int | None = None

    def __str__(self) -> str:
        return str(self.value) if self.max is None else f"{self.value}/{self.max}"

    @property
    def refilled(self) -> "CounterValue":
        return self if self.max is None else CounterValue(self.max, self.max)

    def as_json(self) -> dict[str, int]:
        return {"value": self.value} | ({} if self.max is None else {"max": self.max})


def parse_counters(values: object) -> dict[str, CounterValue]:
    if isinstance(values, Mapping) and len(values) > limits.COUNTERS:
        raise Refusal(f"a sheet or the table holds at most {limits.COUNTERS} counters")
    return parse_mapping(values, parse_slug, lambda _, value: parse_counter_value(value))


def parse_counter_value(given: object) -> CounterValue:
    """Parse {"value": 17, "max": 24}, '17/24' or 17."""
    value: object = given
    raw_max: object = None
    if isinstance(given, CounterValue):
        value, raw_max = given
    elif isinstance(given, Mapping):
        if unknown_keys := given.keys() - {"value", "max"}:
            raise unknown_name_error(
                min(map(str, unknown_keys)), identity_spellings(["value", "max"]), "key"
            )
        value, raw_max = given.get("value"), given.get("max")
    elif isinstance(given, str) and "/" in given:
        value, _, raw_max = given.partition("/")
    maximum = (
        None
        if raw_max is None
        else parse_int_in_range(raw_max, limits.COUNTER, "a counter's maximum")
    )
    span = limits.COUNTER if maximum is None else IntRange(0, maximum)
    return CounterValue(parse_int_in_range(value, span, "a counter"), maximum)
