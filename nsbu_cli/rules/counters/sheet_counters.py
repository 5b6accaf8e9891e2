"""Reading and changing a sheet's hit points, tokens, stress, injury or counters by name."""

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import identity_spellings, match_names, resolve_name, slug
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.rules.checks.stress_and_injuries import (
    injury_level,
    is_healable,
    require_injury_track,
    set_injury_level,
)
from nsbu_cli.rules.counters import updating
from nsbu_cli.rules.hit_points import apply_hp_events
from nsbu_cli.rules.sheets.attacks import AC, HP, TEMP_HP
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet

_TOKEN_NAMES = ("token", "turbo-token", "flux-token")
_INJURY_NAMES = ("injury", "injuries", "injury-level", "injured")

# The new sheet, the counter's full name, and any limit that cut the change short.
SheetCounterResult = tuple[Sheet, str, int | None]


def update_sheet_counter(
    sheet: Sheet, typed: str, amount: str | None, *, by_gm: bool, by_name: bool
) -> SheetCounterResult:
    """Set or adjust the named counter, or remove it if `amount` is None.

    Only damage from the GM costs death saves, and only the GM's healing `by_name` revives.
    """
    if by_gm and amount is not None and (builtin := _find_builtin_counter(sheet, typed)):
        return _update_builtin_counter(sheet, *builtin, amount)
    if sheet.hp and match_counter_name(sheet, typed) == TEMP_HP:
        return _update_temp_hp(sheet, amount, by_gm=by_gm)
    if amount is None or updating.is_relative_amount(amount):
        _require_counter_in_game(sheet, typed, amount or "")
    counters, name, stopped_at = updating.update_counter(sheet.counters, sheet.name, typed, amount)
    if name != HP or sheet.hp is None or amount is None:
        return sheet.changed(counters=counters), name, stopped_at

    revives, (hp, maximum) = by_gm and by_name, counters[HP]
    if not updating.is_relative_amount(amount):
        resized = [HpEvent("maximum", maximum)] if "/" in amount and maximum is not None else []
        return apply_hp_events(sheet, *resized, HpEvent("set", hp, revives=revives)), name, None
    if (change := try_parse_int(amount) or 0) >= 0:
        return apply_hp_events(sheet, HpEvent("heal", change, revives=revives)), name, stopped_at
    after = apply_hp_events(sheet, HpEvent("damage" if by_gm else "lower", -change))
    return after, name, stopped_at if after.death_saves == sheet.death_saves else None


def is_hp_counter(sheet: Sheet, typed: str) -> bool:
    return sheet.hp is not None and match_counter_name(sheet, typed) == HP


def match_counter_name(sheet: Sheet, typed: str) -> str | None:
    if slug(typed) == TEMP_HP:  # A sheet lists this counter only while it is above 0.
        return TEMP_HP
    found = match_names(typed, identity_spellings(sheet.counters))
    return found[0] if len(found) == 1 else None


def _update_temp_hp(sheet: Sheet, amount: str | None, *, by_gm: bool) -> SheetCounterResult:
    """Change temporary hit points. They do not stack: a gain from the GM keeps the larger value."""
    if amount is not None and "/" in amount:
        raise Refusal("Temporary hit points have no maximum.")
    old = sheet.counters.get(TEMP_HP, CounterValue(0))
    is_gained = by_gm and amount is not None and amount.startswith("+")
    start = {TEMP_HP: CounterValue(0) if is_gained else old}
    counters, _, stopped_at = updating.update_counter(start, sheet.name, TEMP_HP, amount or "0")
    event = HpEvent("gain-temp" if is_gained else "temp", counters[TEMP_HP].value)
    stopped_at = old.value if is_gained and old.value else stopped_at
    after = apply_hp_events(sheet, event)
    return after, TEMP_HP, stopped_at if after.hp_state == sheet.hp_state else None


def get_counter(sheet: Sheet, typed: str) -> tuple[str, CounterValue]:
    """Return the full name and the value of a built-in or custom counter."""
    if builtin := _find_builtin_counter(sheet, typed):
        name, count = builtin
        return name, count if name == "injury" else CounterValue(count.value)
    _require_counter_in_game(sheet, typed)
    name = updating.find_counter_name(sheet.counters, sheet.name, typed)
    return name, sheet.counters[name]


def _find_builtin_counter(sheet: Sheet, typed: str) -> tuple[str, CounterValue] | None:
    """Return tokens, stress or injury as a counter, if named. These shadow custom counters."""
    rules, name = sheet.ruleset, slug(typed)
    if name.removesuffix("s").rpartition("-")[2] == "token" and name.startswith(_TOKEN_NAMES):
        return "tokens", CounterValue(sheet.tokens, limits.TOKENS.high)
    if name == "stress" and rules.has_stress:
        return "stress", CounterValue(sheet.stress, limits.STRESS.high)
    if name in _INJURY_NAMES and rules.injuries:
        return "injury", CounterValue(injury_level(sheet), len(rules.injuries))
    return None


def _require_counter_in_game(sheet: Sheet, typed: str, change: str = "") -> None:
    """Reject a counter from another game's rules, unless the sheet has it as a custom one."""
    rules, name = sheet.ruleset, slug(typed)
    if match_names(typed, identity_spellings(sheet.counters)):
        return
    if name in (HP, "hit-points") and not rules.has_hit_points:
        suggestion = None
        if change.startswith("-") and rules.injuries and not sheet.is_dying:
            suggestion = request("injure", sheet.name)
        elif change.startswith("+") and is_healable(sheet):
            suggestion = request("heal", sheet.name)
        raise rules.missing_feature_error("hit points", suggestion)
    if name == AC and not rules.has_hit_points:
        raise rules.missing_feature_error("AC")
    if name == "stress" and not rules.has_stress:
        raise rules.missing_feature_error("stress")
    if name in _INJURY_NAMES:
        require_injury_track(sheet)


def _update_builtin_counter(
    sheet: Sheet, name: str, count: CounterValue, amount: str
) -> SheetCounterResult:
    if "/" in amount:
        raise Refusal(f"The game's rules manage {name}, so you cannot set its maximum.")
    if name == "injury" and try_parse_int(amount) is None:
        levels = ["none", *(level.name for level in sheet.ruleset.injuries)]
        amount = str(levels.index(resolve_name(amount, identity_spellings(levels), "injury level")))
    counters, _, stopped_at = updating.update_counter({name: count}, sheet.name, name, amount)
    value = counters[name].value
    after = set_injury_level(sheet, value) if name == "injury" else sheet.changed(**{name: value})
    return after, name, stopped_at
