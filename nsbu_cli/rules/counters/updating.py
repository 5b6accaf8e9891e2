"""Setting and changing the counters of a sheet or of the table."""

from collections.abc import Mapping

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


def update_counter(
    counters: Counters, owner: str | None, name: str, amount: str | None
) -> tuple[dict[str, CounterValue], str, int | None]:
    """Set a counter, change it by a signed amount, or remove it if `amount` is None.

    `owner` is a character's name, or None for the table. Return the new counters, the counter's
    full name, and any limit that cut the change short.
    """
    if amount is None:
        name = find_counter_name(counters, owner, name)
        return {key: count for key, count in counters.items() if key != name}, name, None
    amount = normalize_minus(amount)
    if not is_relative_amount(amount):
        name = parse_slug(name)
        old = counters.get(name)
        given = amount if "/" in amount else {"value": amount, "max": old and old.max}
        return parse_counters({**counters, name: parse_counter_value(given)}), name, None

    if slug(name) in CURRENCY_COUNTERS and amount.startswith("+") and slug(name) not in counters:
        counters = {slug(name): CounterValue(0), **counters}
    name, most = find_counter_name(counters, owner, name), limits.COUNTER.high
    value, top = counters[name]
    wanted = value + parse_int_in_range(amount, IntRange(-most, most), "the change to a counter")
    reached = max(0, min(wanted, most if top is None else top))
    stopped_at = None if reached == wanted else reached
    return {**counters, name: CounterValue(reached, top)}, name, stopped_at


def normalize_clock_amount(counters: Counters, typed: str, amount: str) -> str:
    """Interpret a bare number as the size of a new clock, or the value of an existing one."""
    if "/" in amount or is_relative_amount(amount):
        return amount
    name = parse_slug(typed)
    if (old := counters.get(name)) is None:
        size = parse_int_in_range(amount, limits.COUNTER._replace(low=1), "the size of a clock")
        return f"0/{size}"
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
