"""Lines that show the turn order."""

from collections.abc import Mapping

from rich.text import Text

from nsbu_cli.actions.framework.results import TurnOrder, TurnStart
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.terminal.style import DIM, HIGHLIGHT, wrap_cells

_MAX_ROWS = 3


def turns_view(turns: TurnOrder, width: int) -> list[Text]:
    """The turn order in a few lines, short enough to show at every turn."""
    if not turns.order:
        return [Text("No turns are running.")]
    cells = []
    for name, total, can_act in turns.order:
        cell = Text.assemble((f"▶ {name}", "bold reverse") if name == turns.current else name)
        cell.append("" if total is None else f" ({total})", DIM)
        cells.append(cell if can_act else Text(f"{name} (skipped)", DIM))
    view = [Text(describe_current_turn(turns), HIGHLIGHT), *wrap_cells(cells, width, gap=" → ")]
    return view + _turn_start_view(turns.start) if turns.start else view


def _turn_start_view(start: TurnStart) -> list[Text]:
    sheet, facts, events = start.sheet, start.as_json(), []
    if start.regenerated:
        events.append(f"{sheet.name} regenerates {start.regenerated}, to hp {sheet.hp}.")
    elif start.regenerated == 0:
        events.append(f"{sheet.name} does not regenerate this turn, because {_why_stopped(sheet)}.")
    for action, face, recharged in start.recharges:
        outcome = "recharges" if recharged else "does not recharge"
        events.append(f"{sheet.ruleset.check_label(action)} {outcome} (d6: {face}).")
    lists = (
        f"{key.replace('_', ' ').capitalize()}: {', '.join(facts[key])}"
        for key in ("actions", "legendary_actions", "traits")
        if facts[key]
    )
    return [line for line in (Text(" ".join(events)), Text(" · ".join(lists), DIM)) if line]


def _why_stopped(sheet: Sheet) -> str:
    regeneration = sheet.features and sheet.features.regeneration
    if sheet.is_at_zero_hp or not regeneration:
        return "it is at 0 hit points"
    return f"it took {format_list(regeneration.stopped_by, 'or')} damage"


def describe_current_turn(turns: TurnOrder) -> str:
    return f"Round {turns.round} · {turns.current}'s turn"


def combat_status_rows(turns: TurnOrder, sheets: Mapping[str, Sheet], width: int) -> list[str]:
    """The current turn, then as many characters' health as fits, in turn order."""
    if not turns.order:
        return []
    names = [turn.name for turn in turns.order if turn.name in sheets]
    first = names.index(turns.current) if turns.current in names else 0
    cells = [Text(name + _describe_health(sheets[name])) for name in names[first:] + names[:first]]
    for count in range(len(cells), -1, -1):
        more = [Text(f"{len(cells) - count} more")] if cells[count:] else []
        rows = wrap_cells([*cells[:count], *more], width, indent="", gap=" · ")
        if len(rows) <= _MAX_ROWS:
            break
    return [describe_current_turn(turns), *(row.plain for row in rows)]


def _describe_health(sheet: Sheet) -> str:
    stress = f"{sheet.stress} stress" if sheet.stress else None
    state = ", ".join(str(part) for part in (sheet.hp, sheet.injury, stress) if part is not None)
    return f": {state}" if state else ""
