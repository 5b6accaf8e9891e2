"""Exact chances, and a game's rules. Neither changes anything."""

from collections.abc import Sequence
from typing import NamedTuple, Unpack

from nsbu_cli.referee.action import HEROES, Action, Group, Who
from nsbu_cli.referee.base import Base
from nsbu_cli.referee.results import Warnings
from nsbu_cli.rules.checks.declaring import Declared, declare
from nsbu_cli.rules.checks.grammar import check_length, with_check
from nsbu_cli.rules.checks.terms import Terms, terms_for
from nsbu_cli.rules.checks.verdict import read_dc_range
from nsbu_cli.rules.games.known import DEFAULT_GAME, find_game
from nsbu_cli.rules.games.ladder import LADDER, die_size
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.forecast import Row, forecast, in_other_game
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, stand_in
from nsbu_cli.words import limits
from nsbu_cli.words.errors import clash
from nsbu_cli.words.values import whole_number, words_of

Subject = tuple[Sheet, Declaration]


class Forecast(NamedTuple):
    sheet: Sheet
    terms: Terms
    columns: tuple[tuple[Row, ...], ...]  # One for each size of die.


class Odds(NamedTuple):
    forecasts: tuple[Forecast, ...]
    warnings: Warnings = ()

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(row for each in self.forecasts for column in each.columns for row in column)


class Reference(NamedTuple):
    sheet: Sheet  # A character who plays by these rules.
    warnings: Warnings = ()


class Forecasting(Base):
    def odds(
        self,
        check: str | Sequence[str] | None = None,
        *,
        character: Who = None,
        who: Group = None,
        dcs: str | None = None,
        die: int | str | None = None,
        tokens: int | None = None,
        rules: str | None = None,
        **values: Unpack[Declared],
    ) -> Odds:
        """The chances of a check. `dcs` is a range such as "5..30", and `die` may be "all"."""
        span = None if dcs is None else read_dc_range(str(dcs))
        if span:
            values["dc"] = span[0]
        declared, words = declare(**values), words_of(check)
        if who is not None and not words:
            raise clash("A group needs a check. For every size of die, use `die` all.")
        if tokens is not None:
            whole_number(tokens, limits.TOKENS, "the number of tokens")
        game = None if rules is None else find_game(rules)

        def foresee(sheet: Sheet, named: Declaration) -> Forecast:
            sheet = sheet if tokens is None else sheet.changed(tokens=tokens)
            terms = terms_for(sheet, named)
            sizes = _sizes(die) if die or not words else [terms.size]
            asked = span or (None if named.dc is None else [named.dc])
            return Forecast(sheet, terms, tuple(map(tuple, forecast(sheet, named, sizes, asked))))

        def carry_out(action: Action) -> Odds:
            subjects = _subjects(action, words, declared, game, who)
            return Odds(tuple(foresee(*subject) for subject in subjects))

        return self._act(character, carry_out)

    def rules(self, name: str | None = None, *, character: Who = None) -> Reference:
        """A game by name, or else as the character plays it."""

        return self._act(character, lambda action: Reference(sheet_playing(action, name)))


def sheet_playing(action: Action, game: str | None) -> Sheet:
    """Anyone who plays this game, or else the character meant."""
    if game is not None:
        return stand_in(find_game(game))
    roster = action.read()
    return action.who(roster).sheet if action.has_someone(roster) else stand_in(DEFAULT_GAME)


def _sizes(die: int | str | None) -> list[int]:
    return list(LADDER) if die is None or str(die).lower() == "all" else [die_size(die)]


def _subjects(
    action: Action, words: list[str], declared: Declaration, game: Ruleset | None, who: Group
) -> list[Subject]:
    nobody = stand_in(game or DEFAULT_GAME)
    if not words:
        return [(nobody, declared._replace(check=next(iter(nobody.die_of))))]
    roster = action.read()
    seats = action.one_or_group(roster, who) if action.has_someone(roster) else []
    sheets = [seat.sheet for seat in seats]
    if not sheets or (game and not check_length(words, sheets)):
        return [(nobody, with_check(declared, words, [nobody]))]
    named = with_check(declared, words, sheets)
    if named.everyone and who is None:
        sheets = [seat.sheet for seat in action.one_or_group(roster, HEROES)]
    return [
        (in_other_game(sheet, game, named.check) if game else sheet, named)
        for sheet in sheets
        if named.check in sheet.die_of
    ]
