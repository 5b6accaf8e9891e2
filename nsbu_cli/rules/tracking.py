"""Setting and moving a sheet's counters. The open roll stays open."""

from nsbu_cli.rules.sheets.fields import Count, read_count
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import meanings, own_spellings, pick, valid_slug
from nsbu_cli.words.requests import request
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import whole_number, with_plain_minus


def track(sheet: Sheet, name: str, amount: str) -> tuple[Sheet, str | None]:
    """Set a counter, or move it by a signed amount. Also says if that stopped short."""
    amount = with_plain_minus(amount)
    if not (amount.startswith(("+", "-")) and "/" not in amount):
        name = valid_slug(name)
        old = sheet.counters.get(name)
        count = read_count(amount if "/" in amount else {"value": amount, "max": old and old.max})
        return sheet.changed(counters=sheet.counters | {name: count}), None
    name, most = _find(sheet, name), limits.COUNTER.high
    value, top = sheet.counters[name]
    wanted = value + whole_number(amount, Span(-most, most), "a counter's move")
    reached = max(0, min(wanted, most if top is None else top))
    stop = f"{sheet.name}'s {name} stops at {reached}." if reached != wanted else None
    return sheet.changed(counters=sheet.counters | {name: Count(reached, top)}), stop


def untrack(sheet: Sheet, name: str) -> Sheet:
    gone = _find(sheet, name)
    return sheet.changed(counters={k: count for k, count in sheet.counters.items() if k != gone})


def _find(sheet: Sheet, typed: str) -> str:
    if not meanings(typed, own_spellings(sheet.counters)):
        setting = request("track", sheet.name, name=valid_slug(typed), amount="10/10")
        message = f"{sheet.name} has no counter {quoted(typed)}. Set it first."
        raise Refusal(message, Code.UNKNOWN_COUNTER, setting)
    return pick(typed, own_spellings(sheet.counters), "counter")
