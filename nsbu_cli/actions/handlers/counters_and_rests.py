"""Counters: on a sheet, such as hit points, or the table's own, such as an alarm."""

import re
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Changes, Character, Document, FollowUp, Warnings
from nsbu_cli.actions.framework.shared_parameters import Faces, Giver, Group, Reason, Seed, Who
from nsbu_cli.actions.players.permissions import validate_move, why_not_to_move
from nsbu_cli.actions.steps.call_updates import open_call
from nsbu_cli.actions.steps.follow_up_saves import after_damage
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Notice, Refusal, Wording
from nsbu_cli.common.frozen_dict import frozen
from nsbu_cli.common.name_matching import is_whole_name, own_spellings
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.dice.face_sources import FaceSource, own_dice, throwing
from nsbu_cli.rules import resting
from nsbu_cli.rules.checks.damage import taken
from nsbu_cli.rules.checks.stress_and_injuries import has_fallen, way_to_stabilize
from nsbu_cli.rules.counters import sheet_counters, updating
from nsbu_cli.rules.counters.amount_parsing import needs_working_out, part_amount, part_at_types
from nsbu_cli.rules.counters.updating import Clocks
from nsbu_cli.rules.effects.conditions import defences_of
from nsbu_cli.rules.hit_points import landing_words
from nsbu_cli.rules.sheets.attacks import HIT_DICE, HP, TEMP_HP
from nsbu_cli.rules.sheets.damage_notation import Defences, parts_of, written
from nsbu_cli.rules.sheets.field_types import Count
from nsbu_cli.rules.sheets.public_events import Sight
from nsbu_cli.rules.sheets.roll import Damage, Declaration
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.state_files import CLOCKS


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
    giver: Giver = None,
    reason: Reason = None,
    halved: Annotated[bool, Option("5e: take half of this damage.")] = False,
    faces: Faces = None,
    seed: Seed = None,
) -> Changes | Readings | ClockMoved | ClockList:
    """Keep a number on a sheet, such as hit points, or for the table.

    With no amount, show it.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
        nsbu track hp -2d6
        nsbu track alarm 0/6 --table
    """
    if ctx.is_player and by is None:
        raise Misuse("Say by how much the counter moves.")
    thrown = _thrown(amount if by is None else f"{by:+}", faces, seed, remove=remove)
    wanted, working, damage = thrown
    name, is_named = str(name), character is not None or who is not None
    if table and is_named:
        raise Misuse("A counter is the table's or a character's, not both.")
    is_typed = halved or any(part.type for part in parts_of(damage)) if damage else halved
    if table or (not is_named and _is_the_tables(ctx, name)):
        if is_typed:
            raise _not_damage()
        if giver is not None or reason is not None:
            raise Misuse(Wording("{giver} and {reason} are for a counter on a sheet."))
        return _track_clock(ctx, name, wanted, working, secret=secret, remove=remove)
    if secret:
        message = Wording("A counter on a sheet cannot be secret. For one that can, add {table}.")
        raise Refusal(message, Code.BAD_PHRASE)

    if wanted is None and not remove:
        return _readings(ctx, ctx.group(character, who), name)

    advice, dealt = [*working], dict[str, int]()

    def tracked(sheet: Sheet) -> Sheet:
        blow, meant = None, sheet_counters.counter_meant(sheet, name)
        if ctx.is_player and meant and (refusal := why_not_to_move(sheet, meant)):
            raise refusal
        if damage and sheet_counters.means_hp(sheet, name):
            defences = Defences() if ctx.is_player else defences_of(sheet)
            blow = taken(Damage(damage, ()), defences, halved=halved)
        move = f"-{blow.amount}" if blow else wanted
        after, whole_name, stopped_at = sheet_counters.track(
            sheet, name, move, by_gm=not ctx.is_player, by_name=who is None
        )
        if ctx.is_player:
            advice.extend(validate_move(sheet, whole_name, int(by or 0)))
        if blow and sheet.vitals and after.vitals:
            steps = [f"{step}." for step in blow.steps]
            steps += landing_words(sheet.vitals, after.vitals) if not ctx.is_player else ()
            advice.extend(Notice(f"{sheet.name}: {step}") for step in steps)
            dealt[sheet.name] = blow.amount
        elif is_typed:
            raise _not_damage()
        before = sheet.as_players_know if blow else sheet  # The players expect damage to count.
        if whole_name == HP and after.has_fallen and before.has_fallen:
            _pass_over(ctx, sheet, is_group=who is not None)
        elif whole_name == TEMP_HP and stopped_at:
            ctx.warn(f"{sheet.name} keeps {stopped_at}: temporary hit points never add up.")
        elif stopped_at is not None:
            ctx.warn(f"{sheet.name}'s {whole_name} stops at {stopped_at}.")
        return after

    changes = ctx.revise(character, who, tracked)
    ctx.draft.give_reason(reason)
    ctx.credit([changes.character.name] if ctx.is_player else giver, changes.changes)
    hurt = [change.character for change in changes.changes]
    for each in (each for each in hurt if each.name in dealt):
        ctx.draft.witness(ctx.roster.in_file(each.path.name), Sight.DAMAGE, dealt[each.name])
    follow_ups = [due for each in hurt for due in after_damage(each, dealt.get(each.name, 0))]
    if ctx.is_player:  # The GM is offered no follow-up to a player's request.
        advice += [_call_for(ctx, due) for due in follow_ups]
    return changes._replace(advice=tuple(advice), follow_ups=tuple(follow_ups))


def _call_for(ctx: Context, due: FollowUp) -> Notice:
    """Queue the save behind the hero's other calls."""
    seat = ctx.roster.in_file(due.character.path.name)
    terms = Declaration(due.save.check, due.save.dc, note=f"to keep {due.cause}")
    terms = terms._replace(effects=(due.cause,))
    open_call(ctx.draft, {seat: terms}, "check", replaces=False)
    label = seat.sheet.ruleset.label(terms.check)
    ctx.draft.text = f"{seat.name} to roll {label}, DC {terms.dc}, {terms.note}"
    return Notice(f"{ctx.draft.text}.")


def _not_damage() -> Refusal:
    return Refusal("Only a loss of hit points has a type, or can be halved.", Code.DOES_NOT_APPLY)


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
    wanted, working, damage = _thrown(amount, remove=remove)
    if damage and not damage.isdigit():
        raise _not_damage()
    wanted = wanted and updating.clock_amount(ctx.roster.clocks.counters, str(name), wanted)
    return _track_clock(ctx, str(name), wanted, working, secret=secret, remove=remove)


@action()
def clocks(ctx: Context) -> ClockList:
    """Show the table's clocks.

    Examples:
        nsbu clocks
    """
    return ClockList(ctx.roster.clocks)


@action(saves=True)
def rest(
    ctx: Context,
    character: Who = None,
    *,
    who: Group = None,
    short: Annotated[bool, Option("Refill only what a short rest does.")] = False,
    hit_dice: Annotated[int | None, Option("5e: heal so many, in a short rest.")] = None,
    faces: Faces = None,
    seed: Seed = None,
) -> Changes:
    """Take a long rest, which refills every counter that has a maximum, or a short one.

    Examples:
        nsbu rest --all
        nsbu rest --short --all
    """
    count = hit_dice is not None and whole_number(hit_dice, limits.LEVEL, "the number of hit dice")
    advice: list[str] = []

    def rested(sheet: Sheet) -> Sheet:
        if sheet.has_fallen:
            _pass_over(ctx, sheet, is_group=who is not None)
        if not (short or count):
            return resting.after_a_long_rest(sheet)
        if count and (refusal := resting.why_no_hit_dice(sheet, count)):
            if who is None:
                raise refusal
            ctx.warn(str(refusal))
        elif count:
            sheet, working = resting.spend_hit_dice(sheet, count, source)
            advice.append(working)
        if sheet.hp:
            dice = sheet.counters.get(HIT_DICE)
            left = f", hit dice {dice} (d{sheet.hit_die})" if dice and sheet.hit_die else ""
            advice.append(f"{sheet.name} has hp {sheet.hp}{left}.")
        return resting.after_a_short_rest(sheet)

    with throwing(faces, own_dice(seed, faces)) as source:
        return ctx.revise(character, who, rested)._replace(advice=tuple(map(Notice, advice)))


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
        name = updating.find(before.counters, None, typed)
        return ClockList(before._replace(counters=frozen({name: before.counters[name]})))
    counters, name, _ = updating.track(
        before.counters, None, typed, None if remove else amount or "+0"
    )
    hidden = {*before.secret, name} if secret else {*before.secret}
    after = Clocks(frozen(counters), tuple(each for each in counters if each in hidden))
    ctx.draft.store(CLOCKS, after if counters else None)
    old, new = before.counters.get(name), counters.get(name)
    # Unlike a clock, a store that starts full, such as 6/6 rations, has not filled.
    has_filled = old is not None and updating.is_full(new) and not updating.is_full(old)
    was = f"{old} → " if old else ""
    ctx.draft.text = f"{name} {was}{new or 'gone'}{updating.FILLED if has_filled else ''}"
    ctx.draft.secret = name in hidden or None
    return ClockMoved(after, ctx.draft.text, name in hidden, name if has_filled else None, working)


class _Thrown(NamedTuple):
    amount: str | None  # A value or a move, with no dice left in it.
    working: tuple[Notice, ...] = ()
    damage: str | None = None  # A move down, with any types.


def _thrown(
    amount: int | str | None, faces: Faces = None, seed: Seed = None, *, remove: bool
) -> _Thrown:
    if amount is not None and remove:
        raise Misuse(Wording("Give a counter a value, a move or {remove}, and only one of them."))
    parts, working = [], list[Notice]()
    with throwing(faces, own_dice(seed, faces)) as source:
        for part in [] if amount is None else part_at_types(str(amount)):
            sign, expression = part_amount(part.sum)
            parts.append(part._replace(sum=_worked_out(expression, source, working)))
    if not parts:
        return _Thrown(None)
    is_a_loss = sign == "-" and all(re.fullmatch("[0-9]{1,6}", part.sum) for part in parts)
    if not is_a_loss and any(part.type for part in parts):
        raise _not_damage()
    total = sum(int(part.sum) for part in parts) if is_a_loss else parts[0].sum
    if is_a_loss:
        whole_number(total, limits.COUNTER, "a counter's move")
    return _Thrown(f"{sign}{total}" or None, tuple(working), written(parts) if is_a_loss else None)


def _worked_out(expression: str, faces: FaceSource, working: list[Notice]) -> str:
    if not needs_working_out(expression):
        return expression
    from nsbu_cli.dice.evaluation import throw_expression  # Most amounts are plain numbers.

    thrown = throw_expression(expression, faces)
    working.append(Notice(f"{thrown.working} = {thrown.total}"))
    return str(max(0, thrown.total))
