"""Reading a sheet of any format as one of today's."""

import json
from contextlib import suppress
from itertools import count
from typing import Any

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.value_parsing import as_integer
from nsbu_cli.rules.sheets.effect_terms import Term
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

# The format in which each key became nsbu's. In an earlier one, a user may have had it first.
_OURS_SINCE = dict.fromkeys(["effects", "counters", "villain", "away"], 2)
_OURS_SINCE |= dict.fromkeys(["held", "catchphrase", "attacks", "training", "death_saves"], 3)
_OURS_SINCE |= dict.fromkeys(["stable", "hp_log", "multiattack", "traits", "hit_die"], 4)
_OURS_SINCE |= dict.fromkeys(["resists", "immune", "vulnerable", "met"], 4)
# Reading ours would drop some of these, or show a villain to the players.
_NEVER_TAKEN_OVER = ("death_saves", "stable", "hp_log", "multiattack", "met")
_GAME_KEYS = ("name", "rules", "skills", "checks")  # What the reader of another key may need.


def sheet_from(document: dict[str, Any]) -> Sheet:
    """Read a sheet's JSON. A user's own key whose name nsbu has since taken becomes my_KEY."""
    written = as_integer(document.get("format")) or 1
    document = _with_villain_in_any_case(document)
    renamed = {
        key: _free_name(key, document)
        for key in document
        if _OURS_SINCE.get(key, 1) > written and not _reads_as_ours(key, document)
    }
    sheet = make_sheet({renamed.get(key, key): value for key, value in document.items()})
    if renamed:
        sheet = sheet.model_copy(update={"renamed": FrozenDict(renamed)})
    if written == 2:
        sheet = _with_suit_up_for_all(_with_contest_of_format_2(sheet, document.get("open_roll")))
    return _with_earnings_by_roll(sheet) if written == 3 and sheet.held.rolls else sheet


def _with_villain_in_any_case(document: dict[str, Any]) -> dict[str, Any]:
    """Taking "Villain": true for a key of the user's would show the sheet to the players."""
    if "villain" in document:
        return document
    return {
        "villain" if key.strip().lower() == "villain" and value is True else key: value
        for key, value in document.items()
    }


def _reads_as_ours(key: str, document: dict[str, Any]) -> bool:
    if key in _NEVER_TAKEN_OVER:
        return False
    with suppress(Refusal):
        make_sheet({each: document[each] for each in (*_GAME_KEYS, key) if each in document})
        return True
    return False


def _free_name(key: str, document: dict[str, Any]) -> str:
    names = (f"my_{key}" if number == 1 else f"my_{key}_{number}" for number in count(1))
    return next(name for name in names if name not in document)


def _with_contest_of_format_2(sheet: Sheet, stored: Any) -> Sheet:
    """There a contest ended with the other side's record, as JSON in a string."""
    roll = sheet.open_roll
    if not (roll and roll.contest):
        return sheet
    unsealed = {key: value for key, value in stored.items() if key != "seal"}
    if roll.seal != sheet.seal_of(unsealed):
        return sheet.changed(open_roll=None)
    *contest, theirs = stored["contest"]
    unsealed |= {"contest": contest, "against": json.loads(theirs)}
    return sheet.holding(Roll.model_validate(unsealed))


def _with_suit_up_for_all(sheet: Sheet) -> Sheet:
    """A sheet has its own copy of an ability, and format 2's was for the holder alone."""
    was = ("Alpha Squad: Suit Up", (Term("tokens", 2),), "invoked")
    effects = tuple(
        effect._replace(for_="everyone")
        if (effect.name, effect.does, effect.when) == was
        else effect
        for effect in sheet.effects
    )
    return sheet if effects == sheet.effects else sheet.changed(effects=effects)


def _with_earnings_by_roll(sheet: Sheet) -> Sheet:
    """Format 3 kept only the sum of what secret rolls had earned."""
    each = sheet.ruleset.tokens_per_failure
    rolls = [roll._replace(withheld=each * (roll.passed is False)) for roll in sheet.held.rolls]
    return sheet.changed(held=sheet.held._replace(rolls=tuple(rolls)))
