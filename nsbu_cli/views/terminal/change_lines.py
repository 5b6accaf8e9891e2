"""Differences between two states of a sheet, in words."""

from collections.abc import Iterable

from rich.text import Text

from nsbu_cli.referee.sessions import Ending
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.views.log_phrases import highlight_lines, phrase, roll_words
from nsbu_cli.views.terminal.style import FIRE, View, flowed
from nsbu_cli.words.names import title
from nsbu_cli.words.text import printable


def changes_view(name: str, found: Iterable[Difference], width: int) -> View:
    phrases = [phrase(item) for item in found] or ["no change"]
    line = Text.assemble((name, "bold"), f": {', '.join(phrases)}")
    if line.cell_len <= width:
        return [line]
    cells = [Text(f"{text},") for text in phrases[:-1]] + [Text(phrases[-1])]
    return [Text.assemble((name, "bold"), ":"), *flowed(cells, width, gap=" ")]


def reversal_view(entry: Entry, width: int) -> View:
    verb = "Undid" if entry.command == "undo" else "Redid"
    rolls = [touch.roll for touch in entry.touches if touch.roll]
    which = f": {roll_words(rolls[0])}" if len(rolls) == 1 else "."
    which = f": {printable(entry.text)}" if entry.text else which
    view: View = [Text.assemble((f"{verb} {entry.target_command}", FIRE), which)]
    for touch in entry.touches:
        view += changes_view(touch.name, touch.differences, width)
    return view


def ending_view(ending: Ending) -> View:
    sheet = ending.character.sheet
    lines = list(highlight_lines(ending.highlights)) or ["A quiet night: no rolls."]
    lines += [f"Mastery won: {title(die)}, now {sheet.mastery[die]}" for die in ending.mastered]
    lines.append(
        f"Tokens lost: {ending.tokens_lost}"
        if sheet.ruleset.tokens_expire
        else f"Tokens kept: {sheet.tokens}"
    )
    lines.append("Every die is back to d4." if sheet.ruleset.dice_reset else "The dice stay.")
    if ending.wounds:
        lines.append(f"Wounds carried on: {'; '.join(ending.wounds)}")
    heading = Text(f"{sheet.name} · the end of session {sheet.sessions_played}", "bold")
    return [heading, *(Text(f"  {line}") for line in lines)]
