"""Counters: on a sheet, such as hit points, or the table's own, such as an alarm."""

from typing import Annotated, NamedTuple

from nsbu_cli.actions.context import Context
from nsbu_cli.actions.declaration import Players, action
from nsbu_cli.actions.options import Faces, Group, Seed, Who
from nsbu_cli.actions.results import Changes, Character, Document, Warnings
from nsbu_cli.dice.faces import own_dice, throwing
from nsbu_cli.rules import sheet_counters, tracking
from nsbu_cli.rules.amounts import needs_working_out, part_amount
from nsbu_cli.rules.checks.harm import has_fallen, way_to_stabilize
from nsbu_cli.rules.sheets.attacks import HP
from nsbu_cli.rules.sheets.fields import Count
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.tracking import Clocks
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.state_files import CLOCKS
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Misuse, Notice, Refusal, Wording
from nsbu_cli.words.frozen import frozen
from nsbu_cli.words.names import is_whole_name, own_spellings
from nsbu_cli.words.options import Holds, Option
from nsbu_cli.words.text import listed, quoted


class ClockMoved(NamedTuple):
    """The table's counters, after a change to one of them."""

    clocks: Clocks
    words: str
    secret: bool
    filled: str | None = None  # The name of the clock, if this change filled it.
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"counters": self.clocks.as_json()} | (
            {"filled": self.filled} if self.filled else {}
        )


class ClockList(NamedTuple):
    """The table's counters, or the one that was asked for."""

    clocks: Clocks
    warnings: Warnings = ()

    def as_json(self) -> Document:
        return {"counters": self.clocks.as_json()}


class Reading(NamedTuple):
    character: Character
    name: str
    number: Count


class Readings(NamedTuple):
    """Where a counter stands on one sheet, or on each of a group's."""

    readings: tuple[Reading, ...]
    warnings: Warnings = ()

    def as_json(self) -> Document:
        rows = [
            {"character": character.name, "name": name, **number.as_json()}
            for character, name, number in self.readings
        ]
        return {"readings": rows}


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
) -> Changes | Readings | ClockMoved | ClockList:
    """Keep a number on a sheet, such as hit points, or for the table.

    With no amount, show it.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
        nsbu track alarm 0/6 --table
    """
    if ctx.is_player and by is None:
        raise Misuse("Say by how much the counter moves.")
    wanted, working = _thrown(amount if by is None else f"{by:+}", faces, seed, remove=remove)
    name, is_named = str(name), character is not None or who is not None
    if table and is_named:
        raise Misuse("A counter is the table's or a character's, not both.")
    if table or (not is_named and _is_the_tables(ctx, name)):
        return _track_clock(ctx, name, wanted, working, secret=secret, remove=remove)
    if secret:
        message = Wording("A counter on a sheet cannot be secret. For one that can, add {table}.")
        raise Refusal(message, Code.BAD_PHRASE)

    if wanted is None and not remove:
        return _readings(ctx, ctx.group(character, who), name)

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
def clock(
    ctx: Context,
    name: Annotated[str, Option("A clock.", "NAME", holds=Holds.COUNTER)],
    amount: Annotated[
        int | str | None, Option("Its size, or a move.", "4|2/6|+1", holds=Holds.AMOUNT)
    ] = None,
    *,
    secret: Annotated[bool, Option("Keep it from the players.")] = False,
    remove: Annotated[bool, Option("Remove the clock.")] = False,
) -> ClockMoved | ClockList:
    """Start a clock for the table, move it, or show it. Filling it is announced.

    Examples:
        nsbu clock alarm 4
        nsbu clock alarm +1
    """
    wanted, working = _thrown(amount, remove=remove)
    wanted = wanted and tracking.clock_amount(ctx.roster.clocks.counters, str(name), wanted)
    return _track_clock(ctx, str(name), wanted, working, secret=secret, remove=remove)


@action()
def clocks(ctx: Context) -> ClockList:
    """Show the table's clocks.

    Examples:
        nsbu clocks
    """
    return ClockList(ctx.roster.clocks)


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
    shared = own_spellings(ctx.roster.clocks.counters)
    return is_whole_name(name, shared) and not is_whole_name(name, own_spellings(own))


def _readings(ctx: Context, seats: list[Seat], name: str) -> Readings:
    """Of a group, those without the counter are passed over, unless all are."""
    found, refusals = [], []
    for seat in seats:
        try:
            found.append(Reading(ctx.describe(seat), *sheet_counters.reading(seat.sheet, name)))
        except Refusal as refusal:
            refusals.append((seat.name, refusal))
    if not found:
        raise refusals[0][1]
    if refusals:
        ctx.warn(f"Left out, with no {quoted(name)}: {listed(who for who, _ in refusals)}.")
    return Readings(tuple(found))


def _track_clock(
    ctx: Context,
    typed: str,
    amount: str | None,
    working: tuple[Notice, ...],
    *,
    secret: bool,
    remove: bool,
) -> ClockMoved | ClockList:
    before = ctx.roster.clocks
    if amount is None and not (remove or secret):
        name = tracking.find(before.counters, None, typed)
        return ClockList(before._replace(counters=frozen({name: before.counters[name]})))
    counters, name, _ = tracking.track(
        before.counters, None, typed, None if remove else amount or "+0"
    )
    hidden = {*before.secret, name} if secret else {*before.secret}
    after = Clocks(frozen(counters), tuple(each for each in counters if each in hidden))
    ctx.draft.store(CLOCKS, after if counters else None)
    old, new = before.counters.get(name), counters.get(name)
    # Unlike a clock, a store that starts full, such as 6/6 rations, has not filled.
    has_filled = old is not None and tracking.is_full(new) and not tracking.is_full(old)
    was = f"{old} → " if old else ""
    ctx.draft.text = f"{name} {was}{new or 'gone'}{tracking.FILLED if has_filled else ''}"
    ctx.draft.secret = name in hidden or None
    return ClockMoved(after, ctx.draft.text, name in hidden, name if has_filled else None, working)


def _thrown(
    amount: int | str | None, faces: Faces = None, seed: Seed = None, *, remove: bool
) -> tuple[str | None, tuple[Notice, ...]]:
    """The amount with any dice in it thrown, and the working."""
    if amount is not None and remove:
        raise Misuse(Wording("Give a counter a value, a move or {remove}, and only one of them."))
    sign, expression = ("", "") if amount is None else part_amount(str(amount))
    with throwing(faces, own_dice(seed, faces)) as source:
        if not needs_working_out(expression):
            return f"{sign}{expression}" or None, ()
        from nsbu_cli.dice.expressions import throw_expression  # Most amounts are plain numbers.

        thrown = throw_expression(expression, source)
    return f"{sign}{max(0, thrown.total)}", (Notice(f"{thrown.working} = {thrown.total}"),)
