"""Counters: on a sheet, such as hit points, or the table's own, such as an alarm."""

import re
from typing import Annotated, NamedTuple

from nsbu_cli.actions.context import Context
from nsbu_cli.actions.declaration import Players, action
from nsbu_cli.actions.options import Faces, Group, Seed, Who
from nsbu_cli.actions.results import Changes, Document, Warnings
from nsbu_cli.dice.faces import own_dice, throwing
from nsbu_cli.rules import sheet_counters, tracking
from nsbu_cli.rules.checks.harm import has_fallen, way_to_stabilize
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.tracking import Clocks
from nsbu_cli.table.state_files import CLOCKS
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Notice, Refusal, Wording
from nsbu_cli.words.frozen import frozen
from nsbu_cli.words.names import is_whole_name, own_spellings
from nsbu_cli.words.options import Holds, Option
from nsbu_cli.words.values import with_plain_minus


class ClockMoved(NamedTuple):
    """The table's counters, after a change to one of them."""

    clocks: Clocks
    words: str
    secret: bool
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"counters": self.clocks.as_json()}


@action(saves=True, players=Players(("character", "name", "by")))
def track(
    ctx: Context,
    name: Annotated[str, Option("A counter.", "NAME", holds=Holds.COUNTER)],
    amount: Annotated[
        int | str | None, Option("Its value, or a move.", "24/24|-7|+2d4", holds=Holds.AMOUNT)
    ] = None,
    *,
    by: int | None = None,
    character: Who = None,
    who: Group = None,
    table: Annotated[bool, Option("It is the table's, and a clock on the stage.")] = False,
    secret: Annotated[bool, Option("Keep the table's from the players.")] = False,
    remove: Annotated[bool, Option("Remove the counter.")] = False,
    faces: Faces = None,
    seed: Seed = None,
) -> Changes | ClockMoved:
    """Keep a number on a sheet, such as hit points, or for the table.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
        nsbu track alarm 0/6 --table
    """
    name, amount = str(name), amount if by is None else f"{by:+}"
    if (amount is None) != bool(remove):
        raise Misuse(
            Wording("Give a counter a value such as 24/24, a move such as -7, or {remove}.")
        )
    amount, working = _thrown(str(amount), faces, seed)
    wanted, is_named = None if remove else amount, character is not None or who is not None
    if table and is_named:
        raise Misuse("A counter is the table's or a character's, not both.")
    if table or (not is_named and _is_the_tables(ctx, name)):
        return _track_clock(ctx, name, wanted, secret)._replace(advice=working)
    if secret:
        message = Wording("A counter on a sheet cannot be secret. For one that can, add {table}.")
        raise Refusal(message, Code.BAD_PHRASE)

    def tracked(sheet: Sheet) -> Sheet:
        after, whole_name, stopped_at = sheet_counters.track(
            sheet, name, wanted, by_gm=not ctx.is_player, by_name=who is None
        )
        if whole_name == HP and after.has_fallen and sheet.has_fallen:
            _pass_over(ctx, sheet, is_group=who is not None)
        elif stopped_at is not None:
            ctx.warn(f"{sheet.name}'s {whole_name} stops at {stopped_at}.")
        return after

    changes = ctx.revise(character, who, tracked)
    return changes._replace(advice=working)


@action(saves=True)
def rest(ctx: Context, character: Who = None, *, who: Group = None) -> Changes:
    """Refill every counter that has a maximum, such as hit points.

    Examples:
        nsbu rest --all
    """

    def rested(sheet: Sheet) -> Sheet:
        if sheet.has_fallen:
            _pass_over(ctx, sheet, is_group=who is not None)
        return sheet_counters.rested(sheet)

    return ctx.revise(character, who, rested)


def _pass_over(ctx: Context, fallen: Sheet, *, is_group: bool) -> None:
    refusal = has_fallen(fallen)
    if not is_group:
        raise refusal
    ctx.warn(str(refusal), way_to_stabilize(fallen))


def _is_the_tables(ctx: Context, name: str) -> bool:
    """A counter of the active character's comes first."""
    active = ctx.roster.active
    own = active.sheet.counters if active and not active.problem else {}
    clocks = own_spellings(ctx.roster.clocks.counters)
    return is_whole_name(name, clocks) and not is_whole_name(name, own_spellings(own))


def _track_clock(ctx: Context, typed: str, amount: str | None, secret: bool) -> ClockMoved:
    before = ctx.roster.clocks
    counters, name, _ = tracking.track(before.counters, None, typed, amount)
    hidden = {*before.secret, name} if secret else {*before.secret}
    clocks = Clocks(frozen(counters), tuple(each for each in counters if each in hidden))
    ctx.draft.store(CLOCKS, clocks if counters else None)
    was = f"{before.counters[name]} → " if name in before.counters else ""
    ctx.draft.text = f"{name} {was}{counters.get(name, 'gone')}"
    ctx.draft.secret = name in hidden or None
    return ClockMoved(clocks, ctx.draft.text, name in hidden)


def _thrown(amount: str, faces: Faces, seed: Seed) -> tuple[str, tuple[Notice, ...]]:
    """The amount with any dice in it thrown. A sign in front is for the whole of them."""
    amount = re.sub(r"\s+", "", with_plain_minus(amount))
    sign, expression = (amount[0], amount[1:]) if amount.startswith(("+", "-")) else ("", amount)
    with throwing(faces, own_dice(seed, faces)) as source:
        if not re.search(r"[dD][0-9]|[0-9][+-][0-9]", expression):
            return amount, ()
        from nsbu_cli.dice.expressions import throw_expression  # Most amounts are plain numbers.

        thrown = throw_expression(expression, source)
    return f"{sign}{max(0, thrown.total)}", (Notice(f"{thrown.working} = {thrown.total}"),)
