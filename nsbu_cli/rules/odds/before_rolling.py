"""The chances of a check that has not been rolled yet."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import own_purse
from nsbu_cli.rules.checks.setup import Setup, half_of, set_up
from nsbu_cli.rules.checks.verdict import dc_for_difficulty, dc_shift, starting_dc
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.probabilities import Prospect, chances, first_values
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

_LONG_SHOT = Fraction(1, 50)
_CHART_ROWS = 36
_REACH = 100  # Fewer than one chain in 100,000 adds up to more.


class Row(NamedTuple):
    """The chances of one die against one DC."""

    size: int
    dc: int
    chance: Fraction
    chance_with_tokens: Fraction
    difficulty: int | None = None


def forecast(
    sheet: Sheet, declared: Declaration, sizes: Sequence[int], dcs: Sequence[int] | None = None
) -> list[list[Row]]:
    """A column of rows for each size. With no DC or difficulty, for the DCs worth charting."""
    setup, rules = set_up(sheet, declared), sheet.ruleset
    if dcs is not None:
        return [_column(setup, size, dcs) for size in sizes]
    if setup.roll.named_dc is not None:
        return [_column(setup, size, [setup.roll.named_dc]) for size in sizes]
    if (step := setup.roll.difficulty) is not None:
        steps = list(rules.difficulties.values()) if declared.difficulty is None else [step]
        return [_difficulty_column(setup, size, steps) for size in sizes]
    every_dc = range(limits.DC.low, limits.DC.high + 1)
    columns = [_column(setup, size, every_dc) for size in sizes]
    return _worth_charting(columns, is_plain=setup.roll.is_plain)


def in_other_game(sheet: Sheet, game: Ruleset, check: str) -> Sheet:
    """A character of this game, with the sheet's tokens and its die and bonus for one check."""
    if sheet.rules == game.name:
        return sheet
    double = make_sheet({"name": sheet.name, "rules": game.name, "tokens": sheet.tokens})
    die = double.die_of.get(check, next(iter(double.all_dice)))
    return double.changed(
        checks={} if check in double.die_of else {check: die},
        dice={die: sheet.size_of(check)},
        bonuses={check: sheet.all_bonuses[check]},
    )


def chance_of(setup: Setup) -> Fraction | None:
    """Of passing without tokens. None if there is no DC."""
    rules, roll = setup.sheet.ruleset, setup.roll
    if roll.is_doomed:
        return Fraction()
    if (dc := starting_dc(roll, setup.size)) is None:
        return None
    target = rules.passing_total(dc + dc_shift(roll, rules)) - roll.bonus
    return chances(_unaided(setup, setup.size), [target])[0]


def chance_of_holding(defender: Setup, other: Setup) -> Fraction:
    """That a contest's defender wins without tokens, leaving out the very longest chains."""
    rules, roll, extra = defender.sheet.ruleset, defender.roll, other.all_extra_dice
    sums = range(sum(min(size, 0) for size in extra), _REACH + sum(map(abs, extra)))
    at_least = chances(_unaided(other, other.size), sums)
    lead = other.roll.bonus + dc_shift(roll, rules)
    targets = [rules.passing_total(each + lead) - roll.bonus for each in sums]
    holds = chances(_unaided(defender, defender.size), targets)
    ways = zip(at_least, [*at_least[1:], Fraction()], holds, strict=True)
    return sum(((this - more) * held for this, more, held in ways), Fraction())


def _unaided(setup: Setup, size: int) -> Prospect:
    rules, roll = setup.sheet.ruleset, setup.roll
    half = {half_of(roll, size) + setup.mastery: 1}
    values = half if roll.took_half else first_values(size, roll.edge, setup.mastery)
    return Prospect(rules, size, values, 0, roll.may_blow_up, setup.all_extra_dice, roll.is_plain)


def _column(setup: Setup, size: int, dcs: Sequence[int]) -> list[Row]:
    rules, roll = setup.sheet.ruleset, setup.roll
    alone, points = _unaided(setup, size), own_purse(setup.sheet, roll).points

    shift, bonus = dc_shift(roll, rules), roll.bonus
    faced = [dc + shift for dc in dcs]
    targets = [rules.passing_total(dc) - bonus for dc in faced]
    unaided = [Fraction()] * len(targets) if roll.is_doomed else chances(alone, targets)
    may_spend = points and not roll.is_doomed
    aided = chances(alone._replace(points=points), targets) if may_spend else unaided
    return [Row(size, *row) for row in zip(faced, unaided, aided, strict=True)]


def _difficulty_column(setup: Setup, size: int, steps: Sequence[int]) -> list[Row]:
    rows = _column(setup, size, [dc_for_difficulty(size, step) for step in steps])
    return [row._replace(difficulty=step) for row, step in zip(rows, steps, strict=True)]


def _worth_charting(columns: list[list[Row]], *, is_plain: bool) -> list[list[Row]]:
    """From the last DC that is certain to the last that is more than a long shot."""
    lines = list(zip(*columns, strict=True))
    # A plain d20 is never sure to pass or to fail, so its chart runs between where it levels off.
    best, worst = ([row.chance for row in lines[end]] for end in (0, -1))
    certain = sum([row.chance for row in line] == best for line in lines)
    hopeful = sum(any(row.chance_with_tokens >= _LONG_SHOT for row in line) for line in lines)
    if is_plain:
        hopeful = 1 + sum([row.chance for row in line] != worst for line in lines)
    lines = lines[max(0, certain - 1) : max(1, hopeful)]
    step = next(step for step in (1, 2, 5, 10, 20) if len(lines) <= step * _CHART_ROWS)
    kept = [line for line in lines if line[0].dc % step == 0]
    return [list(column) for column in zip(*kept, strict=True)]
