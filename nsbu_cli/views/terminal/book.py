"""The book: a list of its monsters and heroes, or one of their sheets."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from rich.text import Text

from nsbu_cli.actions.handlers.book import Book
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.book.loading import CREDIT, Entry
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.terminal.screen import Screen, view
from nsbu_cli.views.terminal.sheet_panel import sheet_view
from nsbu_cli.views.terminal.style import QUIET, View, flowed

_MOST_ROWS = 50  # A longer list has names alone.


@view.register
def book_view(book: Book, screen: Screen) -> View:
    if not book.entries:
        return [Text("The book has no such monster of that challenge rating.")]
    if book.sheet:
        shown = _page(book.sheet, book.entries, screen)
    else:
        shown = _heroes([entry for entry in book.entries if not entry.is_monster])
        shown += _monsters([entry for entry in book.entries if entry.is_monster], screen.width)
        shown += screen.step("See one", request("book", name=book.entries[0].name.lower()))
    return [*shown, Text(CREDIT, QUIET)]


def _page(sheet: Sheet, entries: Sequence[Entry], screen: Screen) -> View:
    entry, *others = entries
    shown = sheet_view(sheet, screen.width)
    shown.append(Text(f"{entry.about or f'Challenge rating {entry.cr}'}."))
    shown += [Text(f"See also {listed(each.name for each in others)}.")] if others else []
    name = entry.name.lower()
    if entry.is_monster:
        return shown + screen.step("Seat one", request("villain", name=name))
    return shown + screen.step("Seat one", request("new_character", name="Pip", like=name))


def _heroes(heroes: Sequence[Entry]) -> View:
    longest = max((len(hero.name) for hero in heroes), default=0)
    rows = [Text(f"  {hero.name:<{longest}}  {hero.about}") for hero in heroes]
    return [Text("Ready heroes", "bold"), *rows] if heroes else []


def _monsters(monsters: Sequence[Entry], width: int) -> View:
    """The weakest first."""
    monsters, shown = sorted(monsters, key=lambda entry: Fraction(entry.cr or 0)), View()
    if len(monsters) > _MOST_ROWS:
        for cr, group in groupby(monsters, lambda entry: entry.cr):
            shown.append(Text(f"Challenge rating {cr}", "bold"))
            shown += flowed((Text(entry.name) for entry in group), width, gap=" · ")
    elif monsters:
        longest = max(len("Monster"), *(len(entry.name) for entry in monsters))
        row = f"{{:<{longest}}} {{:>4}} {{:>4}} {{:>3}}".format
        shown.append(Text(row("Monster", "CR", "hp", "AC"), "bold"))
        shown += [Text(row(entry.name, entry.cr, entry.hp, entry.ac)) for entry in monsters]
    return shown
