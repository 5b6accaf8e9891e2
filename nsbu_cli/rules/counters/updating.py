"""Setting and changing the counters of a sheet or of the table."""

from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import (
    identity_spellings,
    match_names,
    parse_slug,
    resolve_name,
    slug,
)
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import normalize_minus, parse_int_in_range
from nsbu_cli.rules.sheets.attacks import CURRENCY_COUNTERS
from nsbu_cli.rules.sheets.field_types import CounterValue, parse_counter_value, parse_counters

Counters = Mapping[str, CounterValue]


class CounterResult(NamedTuple):
    counters: dict[str, CounterValue]
    name: str  # The full name, even if a prefix was typed.
    stopped_at: int | None = None  # The value reached, if a limit cut the move short.


def update_counter(
    counters: Counters, owner: str | None, name: str, amount: str | None
) -> CounterResult:
    """Set a counter, move it by a signed amount, or remove it if `amount` is None.

    `owner` is a character's name, or None for the table.
    """
    if amount is None:
        gone = find_counter_name(counters, owner, name)
        return CounterResult({key: count for key, count in counters.items() if key != gone}, gone)
    amount = normalize_minus(amount)
    if not is_relative_amount(amount):
        name = parse_slug(name)
        old = counters.get(name)
        count = parse_counter_value(
            amount if "/" in amount else {"value": amount, "max": old and old.max}
        )
        return CounterResult(parse_counters({**counters, name: count}), name)
    if slug(name) in CURRENCY_COUNTERS and amount.startswith("+"):
        counters = (
            {slug(name): CounterValue(0), **counters} if slug(name) not in counters else counters
        )
    name, most = find_counter_name(counters, owner, name), limits.COUNTER.high
    value, top = counters[name]
    wanted = value + parse_int_in_range(amount, IntRange(-most, most), "the change to a counter")
    reached = max(0, min(wanted, most if top is None else top))
    stopped_at = None if reached == wanted else reached
    return CounterResult({**counters, name: CounterValue(reached, top)}, name, stopped_at)


def normalize_clock_amount(counters: Counters, typed: str, amount: str) -> str:
    """Interpret a bare number as the size of a new clock, or the value of an existing one."""
    if "/" in amount or is_relative_amount(amount):
        return amount
    name = parse_slug(typed)
    if (old := counters.get(name)) is None:
        return (
            f"0/{parse_int_in_range(amount, limits.COUNTER._replace(low=1), 'the size of a clock')}"
        )
    number = parse_int_in_range(amount, limits.COUNTER, "a clock")
    if number == 0 or (old.max is not None and number < old.max):
        return amount
    raise Refusal(
        f"{name} is at {old}, so {number} could be its size or its value. Give both, "
        "or use + or -.",
        ErrorCode.BAD_PHRASE,
        request("clock", name=name, amount=f"{min(old.value, number)}/{number}"),
    )


def is_full(count: CounterValue | None) -> bool:
    return bool(count and count.max and count.value == count.max)


def is_relative_amount(amount: str) -> bool:
    return normalize_minus(amount).startswith(("+", "-")) and "/" not in amount


def find_counter_name(counters: Counters, owner: str | None, typed: str) -> str:
    if not match_names(typed, identity_spellings(counters)):
        setting = request("track", owner, name=parse_slug(typed), amount="10/10")
        message = f"{owner or 'The table'} has no counter {quoted(typed)}. Set it first."
        way_out = setting if owner else request("clock", name=parse_slug(typed), amount="4")
        raise Refusal(message, ErrorCode.UNKNOWN_COUNTER, way_out)
    return resolve_name(typed, identity_spellings(counters), "counter")
