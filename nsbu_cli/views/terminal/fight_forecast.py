"""The view of a fight's forecast."""

import math

from rich.text import Text

from nsbu_cli.actions.handlers.forecasting import FightForecast
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.views.roll_previews import format_truncated_names
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.style import DIM, View


@render_result.register
def forecast_view(result: FightForecast, screen: Screen) -> View:
    sides = " against ".join(format_truncated_names([*s]) for s in (result.heroes, result.villains))
    rows = {
        "The heroes win": f"{result.win:.0%}",
        "A hero drops": f"{result.drop:.0%}",
        "A hero dies": f"{result.death:.0%}",
        "Usual rounds": str(result.rounds),
        "Blow-ups per fight": f"{result.blow_ups:.1f}",
    }
    played = format_count(result.fights, "fight")
    lines = [
        f"{'Stopped after' if result.interrupted else 'Played'} {played}. The margin of error is "
        f"{format_count(math.ceil(result.margin * 100), 'percentage point')}."
    ]
    if result.unfinished:
        lines.append(f"{result.unfinished} did not end, and none of those counts as a win.")
    owners: dict[tuple[str, ...], list[str]] = {}
    for name, unused in result.unused.items():
        owners.setdefault(unused, []).append(name)
    lines += [
        f"The forecast left out {format_list(unused)} for {format_truncated_names(names)}."
        for unused, names in owners.items()
    ]
    table = [Text(f"  {label:<18}{value:>5}") for label, value in rows.items()]
    return [Text(sides, "bold"), *table, *(Text(line, DIM) for line in lines)]
