"""Views of odds: a bar chart for one die size, or a grid for all sizes."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from rich.text import Text

from nsbu_cli.actions.handlers.odds_and_rules import Forecast, OddsResult
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, Ruleset
from nsbu_cli.rules.odds.before_rolling import OddsRow, fair_dcs
from nsbu_cli.views.phrases import format_percent
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.style import DIE_STYLES, DIM, View, join_with_dots

Columns = Sequence[Sequence[OddsRow]]

_MAX_BAR_WIDTH = 40
_MIN_BAR_WIDTH = 10
_PERCENT_WIDTH = 7
_CELL_WIDTH = 6
_BASE_CHANCE_STYLE, _WITH_TOKENS_STYLE = "green", "yellow"


@render_result.register
def odds_view(odds: OddsResult, screen: Screen) -> View:
    charts = (_forecast_view(f, screen.width, personal=odds.has_check) for f in odds.forecasts)
    return [part for chart in charts for part in (Text(), *chart)][1:]


def _forecast_view(forecast: Forecast, width: int, *, personal: bool) -> View:
    rules, tokens, columns = forecast.sheet.ruleset, forecast.setup.sheet.tokens, forecast.columns
    first, *rest = _heading_parts(forecast, personal=personal)
    view: View = [join_with_dots([Text(first, "bold"), *rest])]
    if any(rule.rerolls for effect in forecast.sheet.effects for rule in effect.rules):
        view.append(Text("Rerolls are not counted.", DIM))
    helped = f"with {format_count(tokens, rules.terminology.token)}"
    if len(columns) == 1:
        legend = Text.assemble(("█", _BASE_CHANCE_STYLE), " to pass")
        if tokens:
            legend.append("   ").append("░", _WITH_TOKENS_STYLE).append(f" {helped}")
        view += [legend, _bar_chart(columns[0], rules, bool(tokens), width)]
        first_row, *more = columns[0]
        if personal and not more and first_row.difficulty is None and first_row.size != LARGEST_DIE:
            [fair] = fair_dcs(forecast.setup, columns[0])
            advice = f"The fair DC is {fair}, which best matches a d20's chance at the DC you gave."
            view.append(Text(advice, DIM))
        return view
    view += [Text("% to pass", DIM), _grid(columns, rules, lambda row: row.chance, width)]
    if tokens:
        view.append(Text(f"\n% to pass {helped}", DIM))
        view.append(_grid(columns, rules, lambda row: row.chance_with_tokens, width))
    return view


def _heading_parts(forecast: Forecast, *, personal: bool) -> list[str]:
    sheet, setup, columns = forecast
    roll = setup.roll
    dice = [f"d{columns[0][0].size}" if len(columns) == 1 else "every die"]
    dice += [f"{roll.bonus:+}"] if roll.bonus else []
    dice += [f"{'+' if size > 0 else '-'}d{abs(size)}" for size in setup.all_extra_dice]
    return [
        *([sheet.name, sheet.ruleset.check_label(roll.check)] if personal else [sheet.rules]),
        " ".join(dice),
        f"mastery {setup.mastery}" if setup.mastery else "",
        roll.edge or ("taking half" if roll.took_half else ""),
        f"with {format_list(effect.name for effect in roll.effects)}" if roll.effects else "",
        roll.note or "",
    ]


def _bar_chart(rows: Sequence[OddsRow], rules: Ruleset, with_tokens: bool, width: int) -> Text:
    room = width - _PERCENT_WIDTH * (2 if with_tokens else 1) - 1
    labels = _labels(rows, rules, room - _MIN_BAR_WIDTH, with_dc=True)
    length = max(1, min(_MAX_BAR_WIDTH, room - len(labels[0])))
    lines = []
    for label, row in zip(labels, rows, strict=True):
        alone, helped = round(row.chance * length), round(row.chance_with_tokens * length)
        line = Text(f"{label} ").append("█" * alone, _BASE_CHANCE_STYLE)
        line.append("░" * (helped - alone), _WITH_TOKENS_STYLE)
        line.append(" " * (length - helped) + format_percent(row.chance).rjust(_PERCENT_WIDTH))
        if with_tokens:
            percent = format_percent(row.chance_with_tokens)
            line.append(percent.rjust(_PERCENT_WIDTH), _WITH_TOKENS_STYLE)
        lines.append(line)
    return Text("\n").join(lines)


def _grid(
    columns: Columns, rules: Ruleset, chance: Callable[[OddsRow], Fraction], width: int
) -> Text:
    labels = _labels(columns[0], rules, width - _CELL_WIDTH * len(columns), with_dc=False)
    grid = Text(("DC" if columns[0][0].difficulty is None else "").ljust(len(labels[0])), "")
    for column in columns:
        grid.append(f"d{column[0].size}".rjust(_CELL_WIDTH), DIE_STYLES[column[0].size])
    for label, *rows in zip(labels, *columns, strict=True):
        cells = (format_percent(chance(row)).removesuffix("%").rjust(_CELL_WIDTH) for row in rows)
        grid.append(f"\n{label}{''.join(cells)}")
    return grid


def _labels(rows: Sequence[OddsRow], rules: Ruleset, room: int, *, with_dc: bool) -> list[str]:
    """Row labels of equal width. Difficulties are named if they fit, and otherwise numbered."""

    def label(row: OddsRow, named: bool) -> str:
        dc = f"DC {row.dc}" if with_dc else str(row.dc)
        if row.difficulty is None:
            return dc
        step = rules.difficulty_name(row.difficulty) if named else f"{row.difficulty:+}"
        return f"{dc:<6}{step}" if with_dc else step

    named = all(len(label(row, named=True)) <= room for row in rows)
    labels = [label(row, named) for row in rows]
    longest = max(map(len, labels))
    return [text.ljust(longest) for text in labels]
