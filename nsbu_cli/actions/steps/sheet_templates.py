"""Finds the sheet that a new character is copied from, at the table or in the book."""

from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import TemplateOrigin
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.rules.book.loading import BOOK_GAME, hero_names, load_book_sheet, monster_names
from nsbu_cli.rules.book.search import find_book_name, nearest_names
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, find_game
from nsbu_cli.rules.sheets.sheet import Sheet


class SheetTemplate(NamedTuple):
    sheet: Sheet
    is_in_book: bool = False

    @property
    def origin(self) -> TemplateOrigin:
        return TemplateOrigin(self.sheet.name, self.is_in_book)


def game_for_new_character(rules: str | None, usual: Sheet | None) -> str:
    """Return the named game, or else that of the `usual` sheet, or else the default."""
    if rules is not None:
        return find_game(rules).name
    return usual.rules if usual else DEFAULT_GAME.name


def find_template(ctx: Context, typed: str, game: str, *, for_villain: bool) -> SheetTemplate:
    """Find a template by exact name at the table, then in the book, then by prefix at the table."""
    typed = str(typed)
    name = None if ctx.roster.find_exact(typed) else find_book_name(typed)
    premade = load_book_sheet(name) if name else None
    if premade and game == BOOK_GAME and (for_villain or not premade.villain):
        return SheetTemplate(premade, is_in_book=True)
    try:
        return SheetTemplate(ctx.find(typed).sheet)
    except Refusal as refusal:
        if refusal.code not in (ErrorCode.UNKNOWN_CHARACTER, ErrorCode.EMPTY_TABLE):
            raise
        if premade:
            raise _unusable_template_error(premade, game, for_villain) from None
        if game != BOOK_GAME:
            raise
        here = refusal if refusal.word else f"There is no character {quoted(typed)}."
        near = describe_nearest_names(typed, [*monster_names() * for_villain, *hero_names()])
        message = f"{here}{near or ' The book has none either.'}"
        word = refusal.word
        raise Refusal(message, ErrorCode.UNKNOWN_CHARACTER, request("book"), word=word) from None


def describe_nearest_names(typed: str, names: list[str]) -> str:
    """Return a sentence that lists the book's nearest names, or an empty string."""
    near = nearest_names(typed, names)
    return f" Nearest in the book: {format_list(near, 'or')}." if near else ""


def _unusable_template_error(premade: Sheet, game: str, for_villain: bool) -> Refusal:
    if premade.villain and not for_villain:
        heroes = format_list(hero_names())
        message = f"The built-in {premade.name} is a monster. The built-in heroes are {heroes}."
        return Refusal(message, ErrorCode.UNKNOWN_CHARACTER, request("villain", name=premade.name))
    template = "The built-in {who} is for {own}, not {game}. To add it anyway, give {rules} {own}."
    explanation = MessageTemplate(template, who=premade.name, own=BOOK_GAME, game=game)
    return Refusal(explanation, ErrorCode.OTHER_GAME)
