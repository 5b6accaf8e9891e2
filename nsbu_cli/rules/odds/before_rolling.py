"""The chances of a check that has not been rolled yet."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import roller_as_payer
from nsbu_cli.rules.checks.setup import CheckSetup, set_up_check, take_half_face
from nsbu_cli.rules.checks.verdict import base_dc, dc_for_difficulty, dc_shift
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, Ruleset
from nsbu_cli.rules.odds.probabilities import ChainState, chances_of_reaching, first_die_weights
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

_MIN_CHARTED_CHANCE = Fraction(1, 50)
_CHART_ROWS = 36
_EVERY_DC = range(limits.DC.low, limits.DC.high + 1)
_MAX_CHAIN_TOTAL = 100  # Fewer than one chain in 100,000 adds up to more.


class OddsRow(NamedTuple):
    """The chances of one die against one DC."""

    size: int
    dc: int
    chance: Fraction
    chance_with_tokens: Fraction
    difficulty: int | None = None


def build_odds_table(
    sheet: Sheet, declared: Declaration, sizes: Sequence[int], dcs: Sequence[int] | None = None
) -> list[list[OddsRow]]:
    """Return a column of odds for each die size. With no DC or difficulty, choose useful DCs."""
    setup, rules = set_up_check(sheet, declared), sheet.ruleset
    if dcs is None and setup.roll.named_dc is not None:
        dcs = [setup.roll.named_dc]
    if dcs is not None:
        return [_odds_column(setup, size, dcs) for size in sizes]
    if (step := setup.roll.difficulty) is not None:
        steps = list(rules.difficulties.values()) if declared.difficulty is None else [step]
        return [_difficulty_column(setup, size, steps) for size in sizes]
    columns = [_odds_column(setup, size, _EVERY_DC) for size in sizes]
    return _trim_chart_rows(columns, is_plain=setup.roll.is_plain)


def convert_sheet_to_game(sheet: Sheet, game: Ruleset, check: str) -> Sheet:
    """A character of this game, with the sheet's tokens and its die and bonus for one check."""
    if sheet.rules == game.name:
        return sheet
    converted = make_sheet({"name": sheet.name, "rules": game.name, "tokens": sheet.tokens})
    die = converted.die_by_check.get(check, next(iter(converted.all_dice)))
    return converted.changed(
        checks={} if check in converted.die_by_check else {check: die},
        dice={die: sheet.size_of(check)},
        bonuses={check: sheet.all_bonuses[check]},
    )


def chance_of_passing(setup: CheckSetup) -> Fraction | None:
    """Return the chance of passing without tokens, or None if there is no DC."""
    if setup.roll.is_doomed:
        return Fraction()
    dc = base_dc(setup.roll, setup.size)
    return None if dc is None else _chances_against(setup, setup.size, [dc])[0]


def fair_dcs(setup: CheckSetup, column: Sequence[OddsRow]) -> list[int]:
    """For each row, return the DC at which its die comes nearest to a d20's chance at the row's.

    Tokens are not counted. Of equally near DCs, the one closest to the row's is chosen.
    """
    shift = dc_shift(setup.roll, setup.sheet.ruleset)
    named = [row.dc - shift for row in column]
    own = dict(zip(_EVERY_DC, _chances_against(setup, column[0].size, _EVERY_DC), strict=True))
    return [
        min((abs(chance - wanted), abs(each - dc), each) for each, chance in own.items())[2]
        for dc, wanted in zip(named, _chances_against(setup, LARGEST_DIE, named), strict=True)
    ]


def chance_defender_wins(defender: CheckSetup, other: CheckSetup) -> Fraction:
    """Return a contest defender's chance to win without tokens, ignoring very long chains."""
    extra = other.all_extra_dice
    sums = range(sum(min(size, 0) for size in extra), _MAX_CHAIN_TOTAL + sum(map(abs, extra)))
    at_least = chances_of_reaching(_chain_without_tokens(other, other.size), sums)
    holds = _chances_against(defender, defender.size, [each + other.roll.bonus for each in sums])
    ways = zip(at_least, [*at_least[1:], Fraction()], holds, strict=True)
    return sum(((this - more) * held for this, more, held in ways), Fraction())


def _chain_without_tokens(setup: CheckSetup, size: int) -> ChainState:
    rules, roll = setup.sheet.ruleset, setup.roll
    half = {take_half_face(roll, size) + setup.mastery: 1}
    values = half if roll.took_half else first_die_weights(size, roll.edge, setup.mastery)
    return ChainState(rules, size, values, 0, roll.may_blow_up, setup.all_extra_dice, roll.is_plain)


def _chances_against(
    setup: CheckSetup, size: int, dcs: Sequence[int], points: int = 0
) -> list[Fraction]:
    """Return the chance of passing each DC, given before stress and effects move it."""
    rules, roll = setup.sheet.ruleset, setup.roll
    shift, bonus = dc_shift(roll, rules), roll.bonus
    targets = [rules.passing_total(dc + shift) - bonus for dc in dcs]
    return chances_of_reaching(_chain_without_tokens(setup, size)._replace(points=points), targets)


def _odds_column(setup: CheckSetup, size: int, dcs: Sequence[int]) -> list[OddsRow]:
    roll = setup.roll
    shift = dc_shift(roll, setup.sheet.ruleset)
    if roll.is_doomed:
        return [OddsRow(size, dc + shift, Fraction(), Fraction()) for dc in dcs]
    points = roller_as_payer(setup.sheet, roll).affordable_points
    unaided = _chances_against(setup, size, dcs)
    aided = _chances_against(setup, size, dcs, points) if points else unaided
    return [OddsRow(size, dc + shift, a, b) for dc, a, b in zip(dcs, unaided, aided, strict=True)]


def _difficulty_column(setup: CheckSetup, size: int, steps: Sequence[int]) -> list[OddsRow]:
    rows = _odds_column(setup, size, [dc_for_difficulty(size, step) for step in steps])
    return [row._replace(difficulty=step) for row, step in zip(rows, steps, strict=True)]


def _trim_chart_rows(columns: list[list[OddsRow]], *, is_plain: bool) -> list[list[OddsRow]]:
    """Keep the rows from the last certain DC to the last with at least `_MIN_CHARTED_CHANCE`."""
    lines = list(zip(*columns, strict=True))
    # A plain d20 can always pass or fail, so its chart ends where the chance stops changing.
    best, worst = ([row.chance for row in lines[end]] for end in (0, -1))
    certain = sum([row.chance for row in line] == best for line in lines)
    likely = sum(
        any(row.chance_with_tokens >= _MIN_CHARTED_CHANCE for row in line) for line in lines
    )
    if is_plain:
        likely = 1 + sum([row.chance for row in line] != worst for line in lines)
    lines = lines[max(0, certain - 1) : max(1, likely)]
    step = next(step for step in (1, 2, 5, 10, 20) if len(lines) <= step * _CHART_ROWS)
    kept = [line for line in lines if line[0].dc % step == 0]
    return [list(column) for column in zip(*kept, strict=True)]
