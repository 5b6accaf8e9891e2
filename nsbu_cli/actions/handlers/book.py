"""The `book` action, which looks up 5e monsters and premade heroes."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import JsonObject, Warnings
from nsbu_cli.actions.steps.sheet_templates import describe_nearest_names
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import parse_name
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.book.loading import (
    CREDIT,
    BookEntry,
    hero_names,
    load_book_entry,
    load_book_sheet,
    monster_names,
)
from nsbu_cli.rules.book.search import filter_by_challenge_rating, find_book_name, search
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_to_full_json


class BookResult(NamedTuple):
    """The book entries that match a search."""

    entries: tuple[BookEntry, ...]
    sheet: Sheet | None = None  # The first entry's sheet, if the search identifies one entry.
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {
            "entries": [entry._asdict() for entry in self.entries],
            "sheet": self.sheet and sheet_to_full_json(self.sheet),
            "credit": CREDIT,
        }


@action()
def book(
    ctx: Context,
    name: Annotated[
        str | None,
        Option("The name to search for, or part of it.", "NAME", value_kind=ValueKind.NAME),
    ] = None,
    *,
    cr: Annotated[
        int | float | str | None, Option("List monsters of this challenge rating: 2, 1/4 or 1..3.")
    ] = None,
) -> BookResult:
    """List, search or show the built-in 5e monsters and ready-made heroes.

    Examples:
        nsbu book
        nsbu book dragon
        nsbu book --cr 2
        nsbu book goblin
    """
    typed = "" if name is None else parse_name(name)
    names, match = [*hero_names(), *monster_names()], find_book_name(typed)
    found = dict.fromkeys(filter(None, [match, *search(typed, names)]))
    if not found:
        message = f"The book has no {quoted(typed)}.{describe_nearest_names(typed, names)}"
        raise Refusal(message, ErrorCode.UNKNOWN_CHARACTER, request("book"))
    entries = [*map(load_book_entry, found)]
    if cr is not None:
        entries = filter_by_challenge_rating(entries, cr)
    is_one = len(entries) == 1 or (entries and entries[0].name == match)
    return BookResult(tuple(entries), load_book_sheet(entries[0].name) if is_one else None)
