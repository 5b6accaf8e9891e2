"""Detecting likely mistakes on a valid sheet, including a session that was never ended."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice

from nsbu_cli.common.errors import Notice
from nsbu_cli.common.name_matching import closest_name, identity_spellings
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.sheets.sheet import SHEET_KEYS, Sheet

_MAX_KEYS_CHECKED = 100  # Comparing spellings is slow, and a sheet may hold any number of keys.
SESSION_IDLE_TIMEOUT = timedelta(hours=12)


def sheet_warnings(sheet: Sheet) -> Iterator[Notice]:
    """Warnings to show when the sheet is read."""
    if sheet.renamed:
        moves = format_list(f"{quoted(old)} to {quoted(new)}" for old, new in sheet.renamed.items())
        yield Notice(f"nsbu renamed {moves}, so that your data does not clash with a built-in key.")
    for key in islice((key for key in sheet.own if not key.startswith("my_")), _MAX_KEYS_CHECKED):
        if near := closest_name(key, identity_spellings(SHEET_KEYS), likeness=0.75):
            yield Notice(f"the key {quoted(key)} is kept but not used. Did you mean '{near}'?")
    defense = sheet.ruleset.defense_skill
    if defense is not None and not sheet.ruleset.injuries:
        yield Notice(f"defense_skill has no effect, since {sheet.rules} has no injury track.")
    elif defense is not None and defense not in sheet.die_by_check:
        yield Notice(
            f"there is no {defense} skill, so failed checks cause no injuries. "
            "Set defense_skill to another skill, or to none.",
            request("edit", sheet.name, house_rules={"defense_skill": next(iter(sheet.all_dice))}),
        )


def record_roll_time(sheet: Sheet, now: datetime) -> Sheet:
    """Record the time of a roll, in games where dice reset, to detect a session left unended."""
    return sheet.changed(last_rolled=now) if sheet.ruleset.dice_reset else sheet


def session_seems_over(sheet: Sheet, now: datetime) -> bool:
    """Whether the last roll was so long ago that someone forgot to end the session."""
    last = sheet.last_rolled
    return sheet.ruleset.dice_reset and last is not None and now - last >= SESSION_IDLE_TIMEOUT
