"""Looking up the book's monsters and ready heroes. Nothing changes."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Document, Warnings
from nsbu_cli.actions.steps.sheet_templates import nearest_words
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import valid_name
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.book.loading import CREDIT, Entry, entry_of, hero_names, monster_names, sheet_of
from nsbu_cli.rules.book.search import name_in_book, rated, search
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_document


class Book(NamedTuple):
    """What was found in the book."""

    entries: tuple[Entry, ...]
    sheet: Sheet | None = None  # The first entry's, if that is the one that was meant.
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {
            "entries": [entry._asdict() for entry in self.entries],
            "sheet": self.sheet and sheet_document(self.sheet),
            "credit": CREDIT,
        }


@action()
def book(
    ctx: Context,
    name: Annotated[str | None, Option("A name, or part of one.", "NAME", holds=Holds.NAME)] = None,
    *,
    cr: Annotated[
        int | float | str | None, Option("Of this challenge rating: 2, 1/4 or 1..3.")
    ] = None,
) -> Book:
    """List, search or show 5e's monsters and ready heroes.

    Examples:
        nsbu book
        nsbu book dragon
        nsbu book --cr 2
        nsbu book goblin
    """
    typed = "" if name is None else valid_name(name)
    names, meant = [*hero_names(), *monster_names()], name_in_book(typed)
    found = dict.fromkeys(filter(None, [meant, *search(typed, names)]))
    if not found:
        message = f"The book has no {quoted(typed)}.{nearest_words(typed, names)}"
        raise Refusal(message, Code.UNKNOWN_CHARACTER, request("book"))
    entries = [*map(entry_of, found)] if cr is None else rated(map(entry_of, found), cr)
    is_one = len(entries) == 1 or (entries and entries[0].name == meant)
    return Book(tuple(entries), sheet_of(entries[0].name) if is_one else None)
