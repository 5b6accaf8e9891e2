"""The ruling that a book monster rolls the heroes' size of die in initiative and contests."""

from collections.abc import Iterable

from nsbu_cli.rules.games.die_sizes import LARGEST_DIE
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_order import INITIATIVE


def with_matched_dice(sheet: Sheet, declared: Declaration, heroes: Iterable[Sheet]) -> Sheet:
    """Return the sheet with the heroes' median dice if the ruling applies, and else unchanged."""
    is_initiative = declared.check == INITIATIVE and declared.dc is None
    if not (sheet.matches_heroes and (declared.takes_no_dc or is_initiative)):
        return sheet
    from statistics import median_low  # Imported late, to keep a plain roll fast.

    party = [hero.all_dice for hero in heroes]
    medians = {
        die: median_low([dice[die] for dice in party if die in dice] or [size])
        for die, size in sheet.all_dice.items()
        if size == LARGEST_DIE  # Any other size was set by hand in the file.
    }
    return sheet.changed(dice=sheet.dice | medians)
