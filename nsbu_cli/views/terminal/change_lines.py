"""Differences between two states of a sheet, in words."""

from collections.abc import Iterable

from rich.text import Text

from nsbu_cli.rules.games.house_rules import setting_text
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.views.terminal.style import View, flowed


def changes_view(name: str, found: Iterable[Difference], width: int) -> View:
    phrases = [phrase(item) for item in found] or ["no change"]
    line = Text.assemble((name, "bold"), f": {', '.join(phrases)}")
    if line.cell_len <= width:
        return [line]
    cells = [Text(f"{text},") for text in phrases[:-1]] + [Text(phrases[-1])]
    return [Text.assemble((name, "bold"), ":"), *flowed(cells, width, gap=" ")]


def phrase(difference: Difference) -> str:
    field, key, before, after = difference
    match field:
        case "character":
            return "joins the table" if after else "leaves the table"
        case "active":
            return "is now active" if after else "is no longer active"
        case "out":
            return "out for this scene" if after else "no longer out"
        case "dice":
            return f"{key} {before or 'none'} → {after or 'none'}"
        case "bonuses":
            return f"{key} {before or 0:+} → {after or 0:+}"
        case "checks":
            return f"{key} rolls {after}" if after else f"drops the check {key}"
        case "mastery":
            return f"{key} mastery {before or 0} → {after or 0}"
        case "injury":
            return f"injury {before or 'none'} → {after or 'none'}"
        case "consequences":
            lasting = " (permanent)" if after == "permanent" else ""
            return f"suffers {key}{lasting}" if after else f"is rid of {key}"
        case "purchases":
            return f"buys {key}" if int(after or 0) > int(before or 0) else f"gives up {key}"
        case "house_rules":
            return f"{key} {setting_text(before)} → {setting_text(after)}"
    return f"{field.replace('_', ' ')} {before} → {after}"
