"""Exact chances."""

from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from nsbu_cli.cli import options as shared
from nsbu_cli.cli.completion import complete_check
from nsbu_cli.cli.context import Call
from nsbu_cli.rules.checks.declaring import checks_named, with_check
from nsbu_cli.rules.checks.verdict import read_dc_range
from nsbu_cli.rules.games.known import DEFAULT_GAME, find_game
from nsbu_cli.rules.games.ladder import LADDER, die_size
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.forecast import Row, forecast, in_other_game, stand_in
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.rules.sheets.sheet import Sheet, pooled_spellings
from nsbu_cli.views.terminal.odds_chart import odds_view, row_document
from nsbu_cli.views.terminal.style import View
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.values import whole_number

Subject = tuple[Sheet, Declaration]


def odds(
    call: Call,
    check: Annotated[
        list[str] | None,
        Argument(metavar="[CHECK]", help="A check on the sheet.", autocompletion=complete_check),
    ] = None,
    dc: Annotated[
        str | None, Option("--dc", metavar="N|5..30", help="A DC, or a range of them.")
    ] = None,
    difficulty: shared.Difficulty = None,
    bonus: shared.Bonuses = None,
    adv: shared.Advantage = False,
    dis: shared.Disadvantage = False,
    take_half: shared.TakeHalf = False,
    harmless: shared.Harmless = False,
    note: shared.Note = None,
    everyone: shared.Everyone = False,
    die: Annotated[
        str | None, Option("--die", metavar="d8|all", help="This die, not the sheet's.")
    ] = None,
    tokens: Annotated[
        int | None, Option("--tokens", metavar="N", help="This many tokens, not the sheet's.")
    ] = None,
    rules: shared.Game = None,
) -> None:
    """Show the exact chances of a check, without tokens and with their best use.

    With no DC, draw a chart. With no CHECK, no sheet is read.

    Examples:
        nsbu odds dex
        nsbu odds --die all --dc 5..30 --tokens 4
    """
    dcs = None if dc is None else read_dc_range(dc)
    declared = shared.declare(
        dc=dcs[0] if dcs else None,
        difficulty=difficulty,
        bonuses=bonus,
        adv=adv,
        dis=dis,
        take_half=take_half,
        harmless=harmless,
        note=note,
    )
    shared.require_one_or_all(call, everyone)
    if everyone and not check:
        raise Misuse("--all needs a check. For every size of die, use --die all.")
    if tokens is not None:
        whole_number(tokens, limits.TOKENS, "the number of tokens")
    game = None if rules is None else find_game(rules)

    results: list[tuple[Sheet, Declaration, list[list[Row]]]] = []
    for sheet, named in _subjects(call, check, declared, game, everyone):
        sheet = sheet if tokens is None else sheet.changed(tokens=tokens)
        sizes = _sizes(die) if die or not check else [sheet.size_of(named.check)]
        asked_dcs = dcs or (None if named.dc is None else [named.dc])
        results.append((sheet, named, forecast(sheet, named, sizes, asked_dcs)))

    def view() -> View:
        lines: View = []
        for sheet, named, columns in results:
            subject = _describe(sheet, named, columns, personal=bool(check))
            lines += [Text()] if lines else []
            lines += odds_view(subject, columns, sheet.ruleset, sheet.tokens, call.screen.width)
        return lines

    rows = [
        row_document(row, sheet.ruleset) | ({"character": sheet.name} if everyone else {})
        for sheet, _, columns in results
        for column in columns
        for row in column
    ]
    call.answer({"rows": rows}, view)


def _sizes(die: str | None) -> list[int]:
    return list(LADDER) if die is None or die.lower() == "all" else [die_size(die)]


def _subjects(
    call: Call, check: list[str] | None, declared: Declaration, game: Ruleset | None, everyone: bool
) -> list[Subject]:
    nobody = stand_in(game or DEFAULT_GAME)
    if not check:
        return [(nobody, declared._replace(check=next(iter(nobody.die_of))))]
    roster = call.read()
    if not call.has_someone(roster):
        return [(nobody, with_check(declared, check, nobody.spellings))]
    sheets = [seat.sheet for seat in call.one_or_all(roster, everyone)]
    spellings = pooled_spellings(sheets)
    if game and not checks_named(check, spellings):
        return [(nobody, with_check(declared, check, nobody.spellings))]
    named = with_check(declared, check, spellings)
    return [
        (in_other_game(sheet, game, named.check) if game else sheet, named)
        for sheet in sheets
        if named.check in sheet.die_of
    ]


def _describe(
    sheet: Sheet, declared: Declaration, columns: list[list[Row]], *, personal: bool
) -> list[str]:
    bonus = sheet.all_bonuses[declared.check] + declared.modifier
    mastery = sheet.mastery_of(declared.check)
    dice = [f"d{columns[0][0].size}" if len(columns) == 1 else "every die"]
    dice += [f"{bonus:+}"] if bonus else []
    dice += [f"{'+' if size > 0 else '-'}d{abs(size)}" for size in declared.extra_dice]
    return [
        *([sheet.name, sheet.ruleset.label(declared.check)] if personal else [sheet.rules]),
        " ".join(dice),
        f"mastery {mastery}" if mastery else "",
        declared.edge or ("taking half" if declared.take_half else ""),
        declared.note or "",
    ]
