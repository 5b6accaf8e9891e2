"""Chances, as a bar chart for one die and as a grid for all of them."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from rich.text import Text

from nsbu_cli.actions.handlers.odds_and_rules import Forecast, Odds
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.before_rolling import Row
from nsbu_cli.views.phrases import percent
from nsbu_cli.views.terminal.screen import Screen, view
from nsbu_cli.views.terminal.style import DIE_STYLES, QUIET, View, dotted

Columns = Sequence[Sequence[Row]]

_WIDEST_BAR = 40
_NARROWEST_BAR = 10
_PERCENT_WIDTH = 7
_CELL_WIDTH = 6
_ALONE, _HELPED = "green", "yellow"


@view.register
def odds_view(odds: Odds, screen: Screen) -> View:
    charts = (
        _forecast_view(each, screen.width, personal=odds.has_check) for each in odds.forecasts
    )
    return [part for chart in charts for part in (Text(), *chart)][1:]


def _forecast_view(forecast: Forecast, width: int, *, personal: bool) -> View:
    rules, tokens, columns = forecast.sheet.ruleset, forecast.setup.sheet.tokens, forecast.columns
    first, *rest = _subject(forecast, personal=personal)
    shown: View = [dotted([Text(first, "bold"), *rest])]
    if any(rule.rerolls for effect in forecast.sheet.effects for rule in effect.rules):
        shown.append(Text("Rerolls are not counted.", QUIET))
    helped = f"with {counted(tokens, rules.words.token)}"
    if len(columns) == 1:
        legend = Text.assemble(("█", _ALONE), " to pass")
        if tokens:
            legend.append("   ").append("░", _HELPED).append(f" {helped}")
        return [*shown, legend, _chart(columns[0], rules, bool(tokens), width)]
    shown += [Text("% to pass", QUIET), _grid(columns, rules, lambda row: row.chance, width)]
    if tokens:
        shown.append(Text(f"\n% to pass {helped}", QUIET))
        shown.append(_grid(columns, rules, lambda row: row.chance_with_tokens, width))
    return shown


def _subject(forecast: Forecast, *, personal: bool) -> list[str]:
    sheet, setup, columns = forecast
    roll = setup.roll
    dice = [f"d{columns[0][0].size}" if len(columns) == 1 else "every die"]
    dice += [f"{roll.bonus:+}"] if roll.bonus else []
    dice += [f"{'+' if size > 0 else '-'}d{abs(size)}" for size in setup.all_extra_dice]
    return [
        *([sheet.name, sheet.ruleset.label(roll.check)] if personal else [sheet.rules]),
        " ".join(dice),
        f"mastery {setup.mastery}" if setup.mastery else "",
        roll.edge or ("taking half" if roll.took_half else ""),
        f"with {listed(effect.name for effect in roll.effects)}" if roll.effects else "",
        roll.note or "",
    ]


def _chart(rows: Sequence[Row], rules: Ruleset, with_tokens: bool, width: int) -> Text:
    room = width - _PERCENT_WIDTH * (2 if with_tokens else 1) - 1
    labels = _labels(rows, rules, room - _NARROWEST_BAR, with_dc=True)
    length = max(1, min(_WIDEST_BAR, room - len(labels[0])))
    lines = []
    for label, row in zip(labels, rows, strict=True):
        alone, helped = round(row.chance * length), round(row.chance_with_tokens * length)
        line = Text.assemble(f"{label} ", ("█" * alone, _ALONE), ("░" * (helped - alone), _HELPED))
        line.append(" " * (length - helped) + percent(row.chance).rjust(_PERCENT_WIDTH))
        if with_tokens:
            line.append(percent(row.chance_with_tokens).rjust(_PERCENT_WIDTH), _HELPED)
        lines.append(line)
    return Text("\n").join(lines)


def _grid(columns: Columns, rules: Ruleset, chance: Callable[[Row], Fraction], width: int) -> Text:
    labels = _labels(columns[0], rules, width - _CELL_WIDTH * len(columns), with_dc=False)
    grid = Text(("DC" if columns[0][0].difficulty is None else "").ljust(len(labels[0])), "")
    for column in columns:
        grid.append(f"d{column[0].size}".rjust(_CELL_WIDTH), DIE_STYLES[column[0].size])
    for label, *rows in zip(labels, *columns, strict=True):
        cells = (percent(chance(row)).removesuffix("%").rjust(_CELL_WIDTH) for row in rows)
        grid.append(f"\n{label}{''.join(cells)}")
    return grid


def _labels(rows: Sequence[Row], rules: Ruleset, room: int, *, with_dc: bool) -> list[str]:
    """Equally wide, with difficulties by name where there is room and by number where not."""

    def label(row: Row, named: bool) -> str:
        dc = f"DC {row.dc}" if with_dc else str(row.dc)
        if row.difficulty is None:
            return dc
        step = rules.difficulty_name(row.difficulty) if named else f"{row.difficulty:+}"
        return f"{dc:<6}{step}" if with_dc else step

    named = all(len(label(row, named=True)) <= room for row in rows)
    labels = [label(row, named) for row in rows]
    longest = max(map(len, labels))
    return [text.ljust(longest) for text in labels]
