"""What a newcomer starts from: someone at the table, or a sheet of the book."""

from typing import NamedTuple

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Origin
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal, Wording
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.rules.book.loading import BOOK_GAME, hero_names, monster_names, sheet_of
from nsbu_cli.rules.book.search import name_in_book, nearest_names
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, find_game
from nsbu_cli.rules.sheets.sheet import Sheet


class Model(NamedTuple):
    sheet: Sheet
    is_in_book: bool = False

    @property
    def origin(self) -> Origin:
        return Origin(self.sheet.name, self.is_in_book)


def game_of(rules: str | None, usual: Sheet | None) -> str:
    """What a newcomer plays: the game that was named, or else that of the `usual` sheet."""
    if rules is not None:
        return find_game(rules).name
    return usual.rules if usual else DEFAULT_GAME.name


def model_named(ctx: Context, typed: str, game: str, *, for_villain: bool) -> Model:
    """A whole name at the table comes first, then one in the book, then the start of one."""
    typed = str(typed)
    name = None if ctx.roster.named(typed) else name_in_book(typed)
    ready = sheet_of(name) if name else None
    if ready and game == BOOK_GAME and (for_villain or not ready.villain):
        return Model(ready, is_in_book=True)
    try:
        return Model(ctx.find(typed).sheet)
    except Refusal as refusal:
        if refusal.code not in (Code.UNKNOWN_CHARACTER, Code.EMPTY_TABLE):
            raise
        if ready:
            raise _unfit(ready, game, for_villain) from None
        if game != BOOK_GAME:
            raise
        here = refusal if refusal.word else f"There is no character {quoted(typed)}."
        near = nearest_words(typed, [*monster_names() * for_villain, *hero_names()])
        message = f"{here}{near or ' The book has none either.'}"
        raise Refusal(message, Code.UNKNOWN_CHARACTER, request("book"), word=refusal.word) from None


def nearest_words(typed: str, names: list[str]) -> str:
    """A sentence to add to a message, if any of the book's names is near."""
    near = nearest_names(typed, names)
    return f" Nearest in the book: {listed(near, 'or')}." if near else ""


def _unfit(ready: Sheet, game: str, for_villain: bool) -> Refusal:
    if ready.villain and not for_villain:
        message = f"The book's {ready.name} is a monster. Its heroes are {listed(hero_names())}."
        return Refusal(message, Code.UNKNOWN_CHARACTER, request("villain", name=ready.name))
    wording = "The book's {who} plays {own}, not {game}. To seat one anyway, give {rules} {own}."
    return Refusal(Wording(wording, who=ready.name, own=BOOK_GAME, game=game), Code.OTHER_GAME)
