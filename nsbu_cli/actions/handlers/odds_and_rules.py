"""Read-only actions that show a check's exact odds and a game's rules."""

from functools import partial
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import JsonObject, Warnings
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GameParam, GroupParam
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save
from nsbu_cli.actions.steps.opponents import (
    OpposedCheckOptions,
    declare_for_group,
    find_opponents,
    resolve_check,
)
from nsbu_cli.common import limits
from nsbu_cli.common.errors import MessageTemplate, Notice, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.dice.face_sources import make_random_faces
from nsbu_cli.rules.checks.contests import with_matched_dice
from nsbu_cli.rules.checks.roll_options import build_declaration
from nsbu_cli.rules.checks.setup import CheckSetup, set_up_check
from nsbu_cli.rules.checks.verdict import parse_dc_range
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES, find_game
from nsbu_cli.rules.games.ruleset import DIE_SIZES, HOUSE_RULE_PARSERS, Ruleset, parse_die_size
from nsbu_cli.rules.odds.before_rolling import (
    OddsRow,
    build_odds_table,
    convert_sheet_to_game,
    fair_dcs,
)
from nsbu_cli.rules.sheets.check_names import possible_checks
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, all_check_spellings, blank_sheet


class Forecast(NamedTuple):
    """The chances of one check for one character."""

    sheet: Sheet
    setup: CheckSetup
    columns: tuple[tuple[OddsRow, ...], ...]  # One for each size of die.


class OddsResult(NamedTuple):
    """The chances of one check, for one character or several."""

    forecasts: tuple[Forecast, ...]
    has_check: bool  # False if no check was named, so that no sheet was read.
    is_group: bool
    warnings: Warnings = ()

    @property
    def rows(self) -> tuple[OddsRow, ...]:
        return tuple(row for each in self.forecasts for column in each.columns for row in column)

    def as_json(self) -> JsonObject:
        rows = []
        for sheet, setup, columns in self.forecasts:
            pairs = (pair for c in columns for pair in zip(c, fair_dcs(setup, c), strict=True))
            for (size, dc, alone, helped, step), fair_dc in pairs:
                row = {"die": f"d{size}", "dc": dc, "chance": str(alone)}
                row["chance_with_tokens"] = str(helped)
                if step is not None:
                    row["difficulty"] = sheet.ruleset.difficulty_name(step)
                elif self.has_check:
                    row["fair_dc"] = fair_dc
                rows.append(row | {"character": sheet.name} if self.is_group else row)
        return {"rows": rows}


class RulesResult(NamedTuple):
    """A game's rules, with one character's house rules applied."""

    sheet: Sheet
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        game = self.sheet.ruleset
        return {
            "name": game.name,
            "title": game.title,
            "dice": self.sheet.die_descriptions,
            "checks": {check: self.sheet.die_by_check[check] for check in self.sheet.check_bonuses},
            "settings": {setting: getattr(game, setting) for setting in HOUSE_RULE_PARSERS},
            "difficulties": game.difficulties,
            "injuries": [
                {"name": level.name, "effect": level.description} for level in game.injuries
            ],
        }


@action()
def odds(
    ctx: Context,
    check: Annotated[
        str | None,
        Option("The check to work out the chances of.", "CHECK", value_kind=ValueKind.CHECK),
    ] = None,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    dcs: Annotated[str | None, Option("A DC, or a range of them.", "N|5..30", "dc")] = None,
    die: Annotated[
        int | str | None,
        Option(
            "Use this size of die instead of the sheet's, or all sizes.",
            "d8|all",
            value_kind=ValueKind.DIE,
        ),
    ] = None,
    tokens: Annotated[int | None, Option("Assume this many tokens instead of the sheet's.")] = None,
    rules: GameParam = None,
    **options: Unpack[OpposedCheckOptions],
) -> OddsResult:
    """Show the exact chances of a check, without tokens and with the best use of those held.

    With no DC, draw a chart. With no check, show the chances of a die alone, without a sheet.
    All effects are taken into account except rerolls.

    Examples:
        nsbu odds dex
        nsbu odds --die all --dc 5..30 --tokens 4
    """
    span = None if dcs is None else parse_dc_range(str(dcs))
    if span:
        options["dc"] = span[0]
    declaration = build_declaration(**options)  # type: ignore[misc]
    if who is not None and not check:
        message = "A group needs a check. For every size of die, use {die} all."
        raise UsageError(MessageTemplate(message))
    if tokens is not None:
        parse_int_in_range(tokens, limits.TOKENS, "the number of tokens")

    def forecast(sheet: Sheet, named: Declaration) -> Forecast:
        sheet = sheet if tokens is None else sheet.changed(tokens=tokens)
        if sheet.matches_heroes:
            sheet = with_matched_dice(sheet, named, (s.sheet for s in ctx.roster.present_heroes))
        setup = set_up_check(sheet, named)
        if die and setup.roll.is_plain:
            raise UsageError(MessageTemplate("That is always on a plain d20, so leave out {die}."))
        sizes = _parse_die_sizes(die) if die or not check else [setup.size]
        dc_values = span or (None if named.dc is None else [named.dc])
        columns = build_odds_table(sheet, named, sizes, dc_values)
        return Forecast(sheet, setup, tuple(map(tuple, columns)))

    game = None if rules is None else find_game(rules)
    declaration = declaration._replace(check=check or "")
    subjects = _checks_to_forecast(ctx, character, who, declaration, options, game)
    is_group = who is not None or any(named.damage for _, named in subjects)
    return OddsResult(tuple(forecast(*subject) for subject in subjects), bool(check), is_group)


@action()
def rules(
    ctx: Context,
    name: Annotated[
        str | None,
        Option(
            "The game: 5e, flux or classic. The default is the character's game.",
            "NAME",
            value_kind=ValueKind.GAME,
        ),
    ] = None,
    *,
    character: CharacterParam = None,
) -> RulesResult:
    """Show a game's rules on one screen.

    Examples:
        nsbu rules flux
    """
    sheet = ctx.sheet_for_game(name, character)
    if ctx.has_character(character) or sheet.rules == ctx.roster.game.name:
        return RulesResult(sheet)
    advice = Notice("To play it at this table", request("game", rules=sheet.rules))
    return RulesResult(sheet, (advice,))


def _parse_die_sizes(die: int | str | None) -> list[int]:
    return list(DIE_SIZES) if die is None or str(die).lower() == "all" else [parse_die_size(die)]


def _checks_to_forecast(
    ctx: Context,
    character: CharacterParam,
    who: GroupParam,
    declaration: Declaration,
    options: OpposedCheckOptions,
    game: Ruleset | None,
) -> list[tuple[Sheet, Declaration]]:
    blank = blank_sheet(game or GAMES.get(ctx.roster.chosen_game or "", DEFAULT_GAME))
    if not (check := declaration.check):
        return [(blank, declaration._replace(check=next(iter(blank.die_by_check))))]
    files = ctx.resolve_group(character, who) if ctx.has_character(character) else []
    sheets = [file.sheet for file in files]
    if not sheets or (game and not possible_checks(check, all_check_spellings(sheets))):
        return [(blank, declaration._replace(check=resolve_check([blank], check)))]
    opponents = find_opponents(ctx, options)
    if not files[1:] and forces_a_save(sheets[0], check, opponents):
        faces = make_random_faces(None)
        declare = partial(declare_saves, ctx, files[0], check, declaration, opponents, faces)
        saves = ctx.run_and_save("odds", declare, dry_run=True)
        return [(file.sheet, terms) for file, terms in saves.items()]
    named = declare_for_group(ctx, files, check, declaration, opponents)
    return [
        (convert_sheet_to_game(sheet, game, named.check) if game else sheet, named)
        for sheet in sheets
        if named.check in sheet.die_by_check
    ]
