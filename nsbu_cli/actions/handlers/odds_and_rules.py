"""Exact chances, and a game's rules. Neither changes anything."""

from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Document, Warnings
from nsbu_cli.actions.framework.shared_parameters import Game, Group, Who
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save
from nsbu_cli.actions.steps.opponents import (
    OpposedCheckOptions,
    check_on,
    declare_for_group,
    find_opponents,
)
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Misuse, Notice, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.dice.face_sources import own_dice
from nsbu_cli.rules.checks.roll_options import declare
from nsbu_cli.rules.checks.setup import Setup, set_up
from nsbu_cli.rules.checks.verdict import read_dc_range
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES, find_game
from nsbu_cli.rules.games.die_sizes import LADDER, die_size
from nsbu_cli.rules.games.house_rules import SETTINGS
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.before_rolling import Row, forecast, in_other_game
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings, stand_in


class Forecast(NamedTuple):
    """The chances of one check for one character."""

    sheet: Sheet
    setup: Setup
    columns: tuple[tuple[Row, ...], ...]  # One for each size of die.


class Odds(NamedTuple):
    """The chances of one check, for one character or several."""

    forecasts: tuple[Forecast, ...]
    has_check: bool  # Without one, no sheet was read.
    is_group: bool
    warnings: Warnings = ()

    @property
    def rows(self) -> tuple[Row, ...]:
        return tuple(row for each in self.forecasts for column in each.columns for row in column)

    def as_json(self) -> Document:
        rows = []
        for sheet, _, columns in self.forecasts:
            for size, dc, alone, helped, step in (row for column in columns for row in column):
                row = {"die": f"d{size}", "dc": dc, "chance": str(alone)}
                row["chance_with_tokens"] = str(helped)
                if step is not None:
                    row["difficulty"] = sheet.ruleset.difficulty_name(step)
                rows.append(row | {"character": sheet.name} if self.is_group else row)
        return {"rows": rows}


class Reference(NamedTuple):
    """A game's rules, as one character plays them."""

    sheet: Sheet
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()

    def as_json(self) -> Document:
        game = self.sheet.ruleset
        return {
            "name": game.name,
            "title": game.title,
            "dice": self.sheet.purposes_of_dice,
            "checks": {check: self.sheet.die_of[check] for check in self.sheet.check_bonuses},
            "settings": {setting: getattr(game, setting) for setting in SETTINGS},
            "difficulties": game.difficulties,
            "injuries": [{"name": level.name, "effect": level.meaning} for level in game.injuries],
        }


@action()
def odds(
    ctx: Context,
    check: Annotated[
        str | None, Option("A check on the sheet.", "CHECK", holds=Holds.CHECK)
    ] = None,
    *,
    character: Who = None,
    who: Group = None,
    dcs: Annotated[str | None, Option("A DC, or a range of them.", "N|5..30", "dc")] = None,
    die: Annotated[
        int | str | None, Option("This die, not the sheet's.", "d8|all", holds=Holds.DIE)
    ] = None,
    tokens: Annotated[int | None, Option("This many tokens, not the sheet's.")] = None,
    rules: Game = None,
    **options: Unpack[OpposedCheckOptions],
) -> Odds:
    """Show the exact chances of a check, without tokens and with their best use.

    With no DC, draw a chart. With no check, no sheet is read. Every effect counts but rerolls.

    Examples:
        nsbu odds dex
        nsbu odds --die all --dc 5..30 --tokens 4
    """
    span = None if dcs is None else read_dc_range(str(dcs))
    if span:
        options["dc"] = span[0]
    declared = declare(**options)  # type: ignore[misc]
    if who is not None and not check:
        raise Misuse(Wording("A group needs a check. For every size of die, use {die} all."))
    if tokens is not None:
        whole_number(tokens, limits.TOKENS, "the number of tokens")

    def foresee(sheet: Sheet, named: Declaration) -> Forecast:
        sheet = sheet if tokens is None else sheet.changed(tokens=tokens)
        setup = set_up(sheet, named)
        if die and setup.roll.is_plain:
            raise Misuse(Wording("That is always on a plain d20, so leave out {die}."))
        sizes = _sizes(die) if die or not check else [setup.size]
        asked = span or (None if named.dc is None else [named.dc])
        return Forecast(sheet, setup, tuple(map(tuple, forecast(sheet, named, sizes, asked))))

    game = None if rules is None else find_game(rules)
    subjects = _subjects(ctx, character, who, declared._replace(check=check or ""), options, game)
    is_group = who is not None or any(named.damage for _, named in subjects)
    return Odds(tuple(foresee(*subject) for subject in subjects), bool(check), is_group)


@action()
def rules(
    ctx: Context,
    name: Annotated[
        str | None, Option("5e, flux or classic; else the character's.", "NAME", holds=Holds.GAME)
    ] = None,
    *,
    character: Who = None,
) -> Reference:
    """Show a game's rules on one screen.

    Examples:
        nsbu rules flux
    """
    sheet = ctx.sheet_playing(name, character)
    if ctx.has_someone(character) or sheet.rules == ctx.roster.game.name:
        return Reference(sheet)
    return Reference(
        sheet, (Notice("To play it at this table", request("game", rules=sheet.rules)),)
    )


def _sizes(die: int | str | None) -> list[int]:
    return list(LADDER) if die is None or str(die).lower() == "all" else [die_size(die)]


def _subjects(
    ctx: Context,
    character: Who,
    who: Group,
    declared: Declaration,
    options: OpposedCheckOptions,
    game: Ruleset | None,
) -> list[tuple[Sheet, Declaration]]:
    nobody = stand_in(game or GAMES.get(ctx.roster.chosen_game or "", DEFAULT_GAME))
    if not (check := declared.check):
        return [(nobody, declared._replace(check=next(iter(nobody.die_of))))]
    seats = ctx.group(character, who) if ctx.has_someone(character) else []
    sheets = [seat.sheet for seat in seats]
    if not sheets or (game and not possible_checks(check, pooled_spellings(sheets))):
        return [(nobody, declared._replace(check=check_on([nobody], check)))]
    opponents = find_opponents(ctx, options)
    if not seats[1:] and forces_a_save(sheets[0], check, opponents):
        saves = declare_saves(ctx, seats[0], check, declared, opponents, own_dice(None))
        return [(seat.sheet, terms) for seat, terms in saves.items()]
    named = declare_for_group(ctx, seats, check, declared, opponents)
    return [
        (in_other_game(sheet, game, named.check) if game else sheet, named)
        for sheet in sheets
        if named.check in sheet.die_of
    ]
