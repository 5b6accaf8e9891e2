"""Moving a number on a sheet by its name: hit points, the game's own numbers, or a counter."""

from collections.abc import Callable
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import meanings, own_spellings, pick, slug
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import as_integer
from nsbu_cli.rules.checks.stress_and_injuries import (
    injury_level,
    is_healable,
    require_injury_track,
    with_injury,
)
from nsbu_cli.rules.counters import updating
from nsbu_cli.rules.hit_points import undergo
from nsbu_cli.rules.sheets.attacks import AC, HP, TEMP_HP
from nsbu_cli.rules.sheets.field_types import Count
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.sheet import Sheet


class Moved(NamedTuple):
    sheet: Sheet
    name: str  # In full.
    stopped_at: int | None = None  # Where a move stopped, if that was short.


class _GameValue(NamedTuple):
    name: str
    now: Count
    put: Callable[[int], Sheet]


def track(sheet: Sheet, typed: str, amount: str | None, *, by_gm: bool, by_name: bool) -> Moved:
    """Only the GM's damage costs death saves, and only the GM's healing `by_name` revives."""
    if by_gm and amount is not None and (real := game_value(sheet, typed)):
        return _track_game_value(sheet, real, amount)
    if sheet.hp and counter_meant(sheet, typed) == TEMP_HP:
        return _track_temp_hp(sheet, amount, by_gm=by_gm)
    if amount is None or updating.is_a_move(amount):
        _require_in_game(sheet, typed, amount or "")
    counters, name, stopped_at = updating.track(sheet.counters, sheet.name, typed, amount)
    if name != HP or sheet.hp is None or amount is None:
        return Moved(sheet.changed(counters=counters), name, stopped_at)
    revives, (hp, most) = by_gm and by_name, counters[HP]
    if not updating.is_a_move(amount):
        resized = [HpEvent("maximum", most)] if "/" in amount and most is not None else []
        return Moved(undergo(sheet, *resized, HpEvent("set", hp, revives=revives)), name)
    if (move := as_integer(amount) or 0) >= 0:
        return Moved(undergo(sheet, HpEvent("heal", move, revives=revives)), name, stopped_at)
    after = undergo(sheet, HpEvent("damage" if by_gm else "lower", -move))
    return Moved(after, name, stopped_at if after.death_saves == sheet.death_saves else None)


def means_hp(sheet: Sheet, typed: str) -> bool:
    return sheet.hp is not None and counter_meant(sheet, typed) == HP


def counter_meant(sheet: Sheet, typed: str) -> str | None:
    if slug(typed) == TEMP_HP:  # A sheet lists it only while it is above 0.
        return TEMP_HP
    found = meanings(typed, own_spellings(sheet.counters))
    return found[0] if len(found) == 1 else None


def _track_temp_hp(sheet: Sheet, amount: str | None, *, by_gm: bool) -> Moved:
    """They never add up: of the old and those that the GM gives, the larger number stays."""
    if amount is not None and "/" in amount:
        raise Refusal("Temporary hit points have no maximum.")
    old = sheet.counters.get(TEMP_HP, Count(0))
    is_gained = by_gm and amount is not None and amount.startswith("+")
    start = {TEMP_HP: Count(0) if is_gained else old}
    counters, _, stopped_at = updating.track(start, sheet.name, TEMP_HP, amount or "0")
    event = HpEvent("gain-temp" if is_gained else "temp", counters[TEMP_HP].value)
    stopped_at = old.value if is_gained and old.value else stopped_at
    after = undergo(sheet, event)
    return Moved(after, TEMP_HP, stopped_at if after.vitals == sheet.vitals else None)


def reading(sheet: Sheet, typed: str) -> tuple[str, Count]:
    """The full name of a counter or of a number of the game's own, and where it stands."""
    if real := game_value(sheet, typed):
        return real.name, real.now if real.name == "injury" else Count(real.now.value, None)
    _require_in_game(sheet, typed)
    name = updating.find(sheet.counters, sheet.name, typed)
    return name, sheet.counters[name]


def game_value(sheet: Sheet, typed: str) -> _GameValue | None:
    """The number of the game's own that this name stands for. No counter may pose as it."""
    rules, name = sheet.ruleset, slug(typed)
    if name.removesuffix("s").rpartition("-")[2] == "token" and name.startswith(_TOKENS):
        count = Count(sheet.tokens, limits.TOKENS.high)
        return _GameValue("tokens", count, lambda tokens: sheet.changed(tokens=tokens))
    if name == "stress" and rules.has_stress:
        count = Count(sheet.stress, limits.STRESS.high)
        return _GameValue(name, count, lambda stress: sheet.changed(stress=stress))
    if name in _INJURIES and rules.injuries:
        count = Count(injury_level(sheet), len(rules.injuries))
        return _GameValue("injury", count, lambda level: with_injury(sheet, level))
    return None


_TOKENS = ("token", "turbo-token", "flux-token")
_INJURIES = ("injury", "injuries", "injury-level", "injured")


def _require_in_game(sheet: Sheet, typed: str, move: str = "") -> None:
    """Refuse another game's number, unless the table keeps a counter of that name anyway."""
    rules, name = sheet.ruleset, slug(typed)
    if meanings(typed, own_spellings(sheet.counters)):
        return
    if name in (HP, "hit-points") and not rules.has_hit_points:
        way_out = None
        if move.startswith("-") and rules.injuries and not sheet.is_dying:
            way_out = request("injure", sheet.name)
        elif move.startswith("+") and is_healable(sheet):
            way_out = request("heal", sheet.name)
        raise rules.lacks("hit points", way_out)
    if name == AC and not rules.has_hit_points:
        raise rules.lacks("AC")
    if name == "stress" and not rules.has_stress:
        raise rules.lacks("stress")
    if name in _INJURIES:
        require_injury_track(sheet)


def _track_game_value(sheet: Sheet, real: _GameValue, amount: str) -> Moved:
    if "/" in amount:
        raise Refusal(f"The game keeps {real.name} itself, with no maximum of yours.")
    if real.name == "injury" and as_integer(amount) is None:
        levels = ["none", *(level.name for level in sheet.ruleset.injuries)]
        amount = str(levels.index(pick(amount, own_spellings(levels), "injury level")))
    counters, _, stopped_at = updating.track({real.name: real.now}, sheet.name, real.name, amount)
    return Moved(real.put(counters[real.name].value), real.name, stopped_at)
