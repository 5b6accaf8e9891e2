"""The turn order."""

from rich.text import Text

from nsbu_cli.actions.machinery.results import TurnOrder
from nsbu_cli.views.terminal.style import FIRE, QUIET, flowed


def turns_view(turns: TurnOrder, width: int) -> list[Text]:
    """The turn order in a few lines, short enough to show at every turn."""
    if not turns.order:
        return [Text("No turns are running.")]
    cells = []
    for name, total, can_act in turns.order:
        cell = Text(f"▶ {name}", "bold reverse") if name == turns.current else Text(name)
        cell.append("" if total is None else f" {total}", QUIET)
        cells.append(cell if can_act else Text(f"({name})", QUIET))
    return [Text(turn_words(turns), FIRE), *flowed(cells, width, gap=" · ")]


def turn_words(turns: TurnOrder) -> str:
    return f"Round {turns.round} · {turns.current}'s turn"
