"""Setting and moving counters, a sheet's or the table's."""

from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.limits import Span
from nsbu_cli.common.name_matching import meanings, own_spellings, pick, slug, valid_slug
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import whole_number, with_plain_minus
from nsbu_cli.rules.sheets.field_types import Count, read_count, read_counters

Counters = Mapping[str, Count]
TREASURE = ("gold", "gp", "sp", "cp", "pp", "xp", "credits", "cash")  # These start at 0.
FILLED = ", and is full!"  # How the log ends the move that fills a clock.


class Clocks(NamedTuple):
    """The counters that belong to the table."""

    counters: dict[str, Count] = FrozenDict()
    secret: tuple[str, ...] = ()

    def as_json(self) -> dict[str, dict[str, int]]:
        return {
            name: count.as_json() | ({"secret": True} if name in self.secret else {})
            for name, count in self.counters.items()
        }


class Tracked(NamedTuple):
    counters: dict[str, Count]
    name: str  # In full.
    stopped_at: int | None = None  # Where a move stopped, if that was short.


def track(counters: Counters, owner: str | None, name: str, amount: str | None) -> Tracked:
    """Set a counter, move it by a signed amount, or with none remove it. No owner is the table."""
    if amount is None:
        gone = find(counters, owner, name)
        return Tracked({key: count for key, count in counters.items() if key != gone}, gone)
    amount = with_plain_minus(amount)
    if not is_a_move(amount):
        name = valid_slug(name)
        old = counters.get(name)
        count = read_count(amount if "/" in amount else {"value": amount, "max": old and old.max})
        return Tracked(read_counters({**counters, name: count}), name)
    if slug(name) in TREASURE and amount.startswith("+"):
        counters = {slug(name): Count(0), **counters} if slug(name) not in counters else counters
    name, most = find(counters, owner, name), limits.COUNTER.high
    value, top = counters[name]
    wanted = value + whole_number(amount, Span(-most, most), "a counter's move")
    reached = max(0, min(wanted, most if top is None else top))
    stopped_at = None if reached == wanted else reached
    return Tracked({**counters, name: Count(reached, top)}, name, stopped_at)


def clock_amount(counters: Counters, typed: str, amount: str) -> str:
    """A bare number is the size of a new clock, or the value of one that is larger."""
    if "/" in amount or is_a_move(amount):
        return amount
    name = valid_slug(typed)
    if (old := counters.get(name)) is None:
        return f"0/{whole_number(amount, limits.COUNTER._replace(low=1), 'the size of a clock')}"
    number = whole_number(amount, limits.COUNTER, "a clock")
    if number == 0 or (old.max is not None and number < old.max):
        return amount
    raise Refusal(
        f"{name} is at {old}, so {number} could be its size or its value. Give both, or a move.",
        Code.BAD_PHRASE,
        request("clock", name=name, amount=f"{min(old.value, number)}/{number}"),
    )


def is_full(count: Count | None) -> bool:
    return bool(count and count.max and count.value == count.max)


def is_a_move(amount: str) -> bool:
    return with_plain_minus(amount).startswith(("+", "-")) and "/" not in amount


def find(counters: Counters, owner: str | None, typed: str) -> str:
    if not meanings(typed, own_spellings(counters)):
        setting = request("track", owner, name=valid_slug(typed), amount="10/10")
        message = f"{owner or 'The table'} has no counter {quoted(typed)}. Set it first."
        way_out = setting if owner else request("clock", name=valid_slug(typed), amount="4")
        raise Refusal(message, Code.UNKNOWN_COUNTER, way_out)
    return pick(typed, own_spellings(counters), "counter")
