"""The GM's screen: the latest roll, the turns and everyone at the table, fitted to a pane."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.text import Text

from nsbu_cli.actions.framework.results import Party
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.rules.checks.boost_prices import roller_as_payer
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE, GameTerminology, parse_die_size
from nsbu_cli.rules.sheets.roll import ChainLink
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.journal.log_reading import LogEvent
from nsbu_cli.views.phrase_parts import roll_parts
from nsbu_cli.views.phrases import roll_callouts
from nsbu_cli.views.terminal.call_lines import call_line, clocks_view
from nsbu_cli.views.terminal.dice_art import callout_banner, draw_chain, draw_large_total
from nsbu_cli.views.terminal.log_lines import log_rows
from nsbu_cli.views.terminal.roll_lines import styled_verdict
from nsbu_cli.views.terminal.sheet_panel import (
    dice_cells,
    effect_tags,
    name_with_active_marker,
    status_cells,
)
from nsbu_cli.views.terminal.style import BAD, DIM, GOOD, HIGHLIGHT, wrap_cells
from nsbu_cli.views.terminal.turn_lines import turns_view

_MIN_TWO_COLUMN_WIDTH = 100
_GUTTER = " │ "


def gm_screen(party: Party, events: Sequence[LogEvent], width: int, height: int) -> list[Text]:
    """The screen's rows, cropped to the pane. `events` are the latest log events, newest first."""
    if width < _MIN_TWO_COLUMN_WIDTH:
        rows = _latest_roll_rows(party, events, width)
        rows += _party_rows(party, width, height - len(rows))
        return _crop_rows(rows + _recent_log_rows(events, width), width, height)
    left = width * 9 // 20
    right = width - left - len(_GUTTER)
    rolls = _latest_roll_rows(party, events, left) + _recent_log_rows(events, left)
    characters = _party_rows(party, right, height)
    columns = _crop_rows(rolls, left, height), _crop_rows(characters, right, height)
    pairs = zip_longest(*columns, fillvalue=Text())
    return [Text.assemble(a, " " * (left - a.cell_len), (_GUTTER, DIM), b) for a, b in pairs]


def _latest_roll_rows(party: Party, events: Sequence[LogEvent], width: int) -> list[Text]:
    rolls = (touch.roll for event in events if event.is_in_effect for touch in event.entry.touches)
    roll = next((each for each in rolls if each and each.chain), None)
    if roll is None or roll.total is None:
        return []
    sheets = (each.sheet for each in (*party.characters, *party.villains))
    terminology = next(
        (s.ruleset.terminology for s in sheets if s.name == roll.character), GameTerminology()
    )
    chain = [
        ChainLink(parse_die_size(d.die), d.face, d.boost, d.value - d.face - d.boost)
        for d in roll.chain
    ]
    verdict = styled_verdict(Verdict(None, roll.passed, roll.critical, is_attack=roll.is_attack))
    parts = roll_parts(roll)
    cells = [Text(roll.character, "bold"), Text(parts.check), Text(parts.opposition), verdict]
    cells += [Text(parts.choices, DIM), Text("secret" * roll.secret, HIGHLIGHT)]
    picture = draw_chain(chain, terminology, width, draw_large_total(roll.total, roll.passed))
    heading = wrap_cells(filter(None, cells), width, indent="", gap=" · ")
    return [*heading, *picture.split("\n"), *map(callout_banner, roll_callouts(roll))]


def _party_rows(party: Party, width: int, height: int) -> list[Text]:
    """Rows for the party. To fit the height, villains' dice are dropped, then heroes' dice."""
    turns = turns_view(party.turns, width) if party.turns.order else []
    turns += [*map(call_line, party.calls), *clocks_view(party.clocks, width)]
    problems = [Text(escape_unprintable(problem), BAD) for problem in party.warnings]
    for detail in (2, 1, 0):
        rows = [*turns, *problems, _section_divider("Heroes", width)]
        for hero in party.characters:
            rows += _character_rows(hero.sheet, party.active, width, with_dice=detail > 0)
        if party.villains:
            rows.append(_section_divider("Villains", width))
        lines = []
        for villain in party.villains:
            lines += _character_rows(villain.sheet, party.active, width, with_dice=detail > 1)
        rows += lines if detail else wrap_cells(lines, width, indent="", gap="   ")
        if len(rows) <= height:
            break
    return rows


def _character_rows(sheet: Sheet, active: str | None, width: int, *, with_dice: bool) -> list[Text]:
    roll = sheet.valid_open_roll
    payer = roller_as_payer(sheet, roll) if roll else None
    cells = [name_with_active_marker(sheet, active), *status_cells(sheet, brief=width < 50)]
    if payer and payer.affordable_points:
        cells.append(Text(f"can spend {payer.spendable}", GOOD))
    rows = wrap_cells(cells, width, indent="", gap=" · ")
    grown = dice_cells(sheet, except_size=SMALLEST_DIE)
    return rows + wrap_cells(grown + effect_tags(sheet), width) if with_dice else rows


def _recent_log_rows(events: Sequence[LogEvent], width: int) -> list[Text]:
    rows = list(log_rows(events, width, lambda text, _: text))[1:]
    return [_section_divider("Latest", width), *(Text(row, DIM) for row in rows)] if rows else []


def _section_divider(title: str, width: int) -> Text:
    return Text(f"── {title} ".ljust(width, "─"), DIM)


def _crop_rows(rows: list[Text], width: int, height: int) -> list[Text]:
    for row in rows:
        row.truncate(width, overflow="ellipsis")
    return rows[:height]
