"""Views of the book's list and sheets, and of a monster's action that the GM resolves."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from rich.text import Text

from nsbu_cli.actions.handlers.book import BookResult
from nsbu_cli.actions.handlers.monster_actions import UnresolvedAction
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.book.loading import CREDIT, BookEntry
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.sheet_panel import sheet_view
from nsbu_cli.views.terminal.style import DIM, View, wrap_cells

_MAX_TABLE_ROWS = 50  # A longer list shows only names.


@render_result.register
def book_view(book: BookResult, screen: Screen) -> View:
    if not book.entries:
        return [Text("The book has no such monster of that challenge rating.")]
    if book.sheet:
        view = _entry_view(book.sheet, book.entries, screen)
    else:
        view = _hero_list_view([entry for entry in book.entries if not entry.is_monster])
        view += _monster_list_view([e for e in book.entries if e.is_monster], screen.width)
        first = request("book", name=book.entries[0].name.lower())
        view += screen.suggest_command("To see one", first)
    return [*view, Text(CREDIT, DIM)]


@render_result.register
def unresolved_action_view(used: UnresolvedAction, screen: Screen) -> View:
    return [Text(f"{used.character} {used.description}. The GM resolves it: see the SRD.")]


def _entry_view(sheet: Sheet, entries: Sequence[BookEntry], screen: Screen) -> View:
    entry, *others = entries
    view = sheet_view(sheet, screen.width)
    view.append(Text(f"{entry.about or f'Challenge rating {entry.cr}'}."))
    view += [Text(f"See also {format_list(each.name for each in others)}.")] if others else []
    name = entry.name.lower()
    hero, villain = request("new_character", name="Pip", like=name), request("villain", name=name)
    return view + screen.suggest_command("To add one", villain if entry.is_monster else hero)


def _hero_list_view(heroes: Sequence[BookEntry]) -> View:
    longest = max((len(hero.name) for hero in heroes), default=0)
    rows = [Text(f"  {hero.name:<{longest}}  {hero.about}") for hero in heroes]
    return [Text("Ready heroes", "bold"), *rows] if heroes else []


def _monster_list_view(monsters: Sequence[BookEntry], width: int) -> View:
    """List monsters by rising challenge rating."""
    monsters, view = sorted(monsters, key=lambda entry: Fraction(entry.cr or 0)), View()
    if len(monsters) > _MAX_TABLE_ROWS:
        for cr, group in groupby(monsters, lambda entry: entry.cr):
            view.append(Text(f"Challenge rating {cr}", "bold"))
            view += wrap_cells((Text(entry.name) for entry in group), width, gap=" · ")
    elif monsters:
        longest = max(len("Monster"), *(len(entry.name) for entry in monsters))
        row = f"{{:<{longest}}} {{:>4}} {{:>4}} {{:>3}}".format
        view.append(Text(row("Monster", "CR", "hp", "AC"), "bold"))
        view += [Text(row(entry.name, entry.cr, entry.hp, entry.ac)) for entry in monsters]
    return view
