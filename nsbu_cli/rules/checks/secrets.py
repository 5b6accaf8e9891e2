"""A hero's secret roll must not show on the sheet, so what it earns is held back."""

from collections.abc import Mapping

from nsbu_cli.rules.sheets.held import NOTHING_HELD
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits


def released(sheet: Sheet) -> Sheet:
    """With all that was held back. The open roll closes if it still has a share in that."""
    if sheet.held == NOTHING_HELD:
        return sheet
    roll = sheet.live_roll
    return sheet.holding(
        None if roll and roll.secret else roll,
        tokens=min(sheet.tokens + sheet.held.tokens, limits.TOKENS.high),
        dice=larger_of(sheet.dice, sheet.held.dice),
        held=NOTHING_HELD,
    )


def larger_of(dice: Mapping[str, int], grown: Mapping[str, int]) -> dict[str, int]:
    return {**dice, **{die: max(size, dice.get(die, 0)) for die, size in grown.items()}}
