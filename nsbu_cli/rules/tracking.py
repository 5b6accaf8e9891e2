"""Setting and moving counters, a sheet's or the table's."""

from collections.abc import Mapping
from typing import NamedTuple

from nsbu_cli.rules.sheets.fields import Count, read_count, read_counters
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.frozen import FrozenDict
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import meanings, own_spellings, pick, valid_slug
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import whole_number, with_plain_minus

Counters = Mapping[str, Count]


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
        gone = _find(counters, owner, name)
        return Tracked({key: count for key, count in counters.items() if key != gone}, gone)
    amount = with_plain_minus(amount)
    if not is_a_move(amount):
        name = valid_slug(name)
        old = counters.get(name)
        count = read_count(amount if "/" in amount else {"value": amount, "max": old and old.max})
        return Tracked(read_counters({**counters, name: count}), name)
    name, most = _find(counters, owner, name), limits.COUNTER.high
    value, top = counters[name]
    wanted = value + whole_number(amount, Span(-most, most), "a counter's move")
    reached = max(0, min(wanted, most if top is None else top))
    stopped_at = None if reached == wanted else reached
    return Tracked({**counters, name: Count(reached, top)}, name, stopped_at)


def is_a_move(amount: str) -> bool:
    return with_plain_minus(amount).startswith(("+", "-")) and "/" not in amount


def _find(counters: Counters, owner: str | None, typed: str) -> str:
    if not meanings(typed, own_spellings(counters)):
        setting = request("track", owner, name=valid_slug(typed), amount="10/10")
        message = f"{owner or 'The table'} has no counter {quoted(typed)}. Set it first."
        raise Refusal(
            message, Code.UNKNOWN_COUNTER, setting if owner else setting.giving(table=True)
        )
    return pick(typed, own_spellings(counters), "counter")
