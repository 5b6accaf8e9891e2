"""The actions for counters on sheets, the table's clocks, and rests."""

import re
from typing import Annotated, NamedTuple

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import (
    Changes,
    Character,
    FollowUpSave,
    JsonObject,
    Warnings,
)
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    FacesParam,
    GiverParam,
    GroupParam,
    ReasonParam,
    SeedParam,
)
from nsbu_cli.actions.players.permissions import counter_change_refusal, validate_counter_change
from nsbu_cli.actions.steps.call_updates import open_call
from nsbu_cli.actions.steps.follow_up_saves import record_damage
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Notice, Refusal, UsageError
from nsbu_cli.common.frozen_dict import deep_freeze
from nsbu_cli.common.name_matching import identity_spellings, is_exact_match
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import parse_int_in_range, try_parse_int
from nsbu_cli.dice.face_sources import FaceSource, open_face_source
from nsbu_cli.rules import resting
from nsbu_cli.rules.checks.damage import calculate_damage
from nsbu_cli.rules.checks.stress_and_injuries import failed_death_saves_error, stabilize_request
from nsbu_cli.rules.counters import sheet_counters, updating
from nsbu_cli.rules.counters.amount_parsing import (
    needs_evaluation,
    parse_signed_amount,
    split_by_damage_type,
)
from nsbu_cli.rules.effects.conditions import defences_of
from nsbu_cli.rules.hit_points import apply_hp_events, with_damage_types
from nsbu_cli.rules.sheets.attacks import HIT_DICE, HP, TEMP_HP
from nsbu_cli.rules.sheets.damage_notation import Defences, format_damage, parse_damage
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.hit_point_state import HpEvent
from nsbu_cli.rules.sheets.roll import Declaration, RolledDamage
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Clocks
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import Subcommand
from nsbu_cli.storage.state_files import CLOCKS_FILE


class ClockChangeResult(NamedTuple):
    """The table's counters, after a change to one of them."""

    clocks: Clocks
    words: str
    secret: bool
    is_new: bool
    filled: str | None = None  # The name of the clock, if this change filled it.
    advice: tuple[Notice, ...] = ()
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        filled = {"filled": self.filled} if self.filled else {}
        return {"counters": self.clocks.as_json()} | filled


class ClockList(NamedTuple):
    """The table's counters, or the one that was asked for."""

    clocks: Clocks
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        return {"counters": self.clocks.as_json()}


class NamedCounter(NamedTuple):
    character: Character
    name: str
    number: CounterValue


class CounterListResult(NamedTuple):
    """The value of a counter on one sheet, or on each sheet of a group."""

    readings: tuple[NamedCounter, ...]
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        rows = [
            {"character": character.name, "name": name, **number.as_json()}
            for character, name, number in self.readings
        ]
        return {"readings": rows}


@action(saves=True, players=PlayerAccess(("character", "name", "by")))
def track(
    ctx: Context,
    name: Annotated[
        str, Option("The counter's name, such as hp or gold.", "NAME", value_kind=ValueKind.COUNTER)
    ],
    amount: Annotated[
        int | str | None,
        Option(
            "A new value, a value/maximum, or a change with + or -.",
            "24/24|-7|+2d4",
            value_kind=ValueKind.AMOUNT,
        ),
    ] = None,
    *,
    by: int | None = None,
    character: CharacterParam = None,
    who: GroupParam = None,
    table: Annotated[
        bool, Option("Keep the counter for the whole table, as a clock on the stage.")
    ] = False,
    secret: Annotated[bool, Option("Hide the table's counter from the players.")] = False,
    remove: Annotated[bool, Option("Remove the counter.")] = False,
    giver: GiverParam = None,
    reason: ReasonParam = None,
    halved: Annotated[bool, Option("5e: take half of this damage.")] = False,
    faces: FacesParam = None,
    seed: SeedParam = None,
) -> Changes | CounterListResult | ClockChangeResult | ClockList:
    """Set or change a counter, such as hit points, on a sheet or for the whole table.

    With no amount, show the counter's value.

    Examples:
        nsbu track hp 24/24
        nsbu track hp -7
        nsbu track hp -2d6
        nsbu track alarm 0/6 --table
    """
    if ctx.is_player and by is None:
        raise UsageError("Say how much to change the counter by.")
    amount = amount if by is None else f"{by:+}"
    wanted, working, damage = _roll_amount(ctx, amount, faces, seed, remove=remove)
    name, is_named = str(name), character is not None or who is not None
    if table and is_named:
        raise UsageError("A counter belongs either to the table or to a character. Choose one.")
    is_typed = halved or any(part.type for part in parse_damage(damage)) if damage else halved
    if table or (not is_named and _is_table_counter(ctx, name)):
        if is_typed:
            raise _not_damage_error()
        if giver is not None or reason is not None:
            raise UsageError(MessageTemplate("{giver} and {reason} are for a counter on a sheet."))
        return _track_clock(ctx, name, wanted, working, secret=secret, remove=remove)
    if secret:
        message = (
            "A counter on a sheet cannot be secret. "
            "To make a secret counter for the whole table, add {table}."
        )
        raise Refusal(MessageTemplate(message), ErrorCode.BAD_PHRASE)

    files = ctx.resolve_group(character, who)
    if wanted is None and not remove:
        return _read_named_counters(ctx, files, name)

    advice, hits, changes = [*working], {}, []
    for file in files:
        sheet, hit = file.sheet, None
        meant = sheet_counters.match_counter_name(sheet, name)
        if ctx.is_player and meant and (refusal := counter_change_refusal(sheet, meant)):
            raise refusal
        if damage and sheet_counters.is_hp_counter(sheet, name):
            defences = Defences() if ctx.is_player else defences_of(sheet)
            hit = hits[file] = calculate_damage(RolledDamage(damage, ()), defences, halved=halved)
        move = f"-{hit.amount}" if hit else wanted
        after, whole_name, stopped_at = sheet_counters.update_sheet_counter(
            sheet, name, move, by_gm=not ctx.is_player, by_name=who is None
        )
        if ctx.is_player:
            advice += validate_counter_change(sheet, whole_name, int(by or 0))
        if is_typed and not hit:
            raise _not_damage_error()
        # Damage is judged by the death saves that the players know of.
        before = sheet.without_secret_saves if hit else sheet
        if whole_name == HP and after.has_failed_death_saves and before.has_failed_death_saves:
            _skip_or_refuse(ctx, failed_death_saves_error(sheet), who, stabilize_request(sheet))
        elif whole_name == TEMP_HP and stopped_at:
            ctx.warn(f"{sheet.name} keeps {stopped_at}: temporary hit points never add up.")
        elif stopped_at is not None and not (whole_name == HP and _is_absorbed(sheet, move)):
            ctx.warn(f"{sheet.name}'s {whole_name} stops at {stopped_at}.")
        changes.append(ctx.update_sheet(file, with_damage_types(after, hit.types if hit else ())))
    ctx.pending.record_reason(reason)
    ctx.record_cause([files[0].name] if ctx.is_player else giver, changes)
    notes, follow_ups = record_damage(ctx, hits)
    if ctx.is_player:  # The GM is offered no follow-up to a player's request.
        notes += [_queue_follow_up_save(ctx, files[0], due) for due in follow_ups]
    return Changes(tuple(changes), (*advice, *notes), who is not None, follow_ups)


def _is_absorbed(sheet: Sheet, move: str | None) -> bool:
    """Whether this is a loss that hit points and temporary hit points cover together."""
    state, loss = sheet.hp_state, -(try_parse_int(move or "") or 0)
    return state is not None and 0 < loss <= state.hp + state.temp


def _queue_follow_up_save(ctx: Context, file: CharacterFile, due: FollowUpSave) -> Notice:
    """Queue the save behind the hero's other calls."""
    terms = Declaration(due.save.check, due.save.dc, note=f"to keep {due.cause}")
    open_call(ctx.pending, {file: terms._replace(effects=(due.cause,))}, "check", replaces=False)
    label = file.sheet.ruleset.check_label(terms.check)
    ctx.pending.text = f"{file.name} to roll {label}, DC {terms.dc}, {terms.note}"
    return Notice(f"{ctx.pending.text}.")


def _not_damage_error() -> Refusal:
    message = "Only a loss of hit points has a type, or can be halved."
    return Refusal(message, ErrorCode.DOES_NOT_APPLY)


@action(saves=True)
def clock(
    ctx: Context,
    name: Annotated[str, Option("The clock's name.", "NAME", value_kind=ValueKind.COUNTER)],
    amount: Annotated[
        int | str | None,
        Option(
            "The number of segments, filled/total, or a change with + or -.",
            "4|2/6|+1",
            value_kind=ValueKind.AMOUNT,
        ),
    ] = None,
    *,
    secret: Annotated[bool, Option("Hide the clock from the players.")] = False,
    remove: Annotated[bool, Option("Remove the clock.")] = False,
) -> ClockChangeResult | ClockList:
    """Start, change or show a progress clock. nsbu announces when it is full.

    Examples:
        nsbu clock alarm 4
        nsbu clock alarm +1
    """
    wanted, working, damage = _roll_amount(ctx, amount, remove=remove)
    if damage and not damage.isdigit():
        raise _not_damage_error()
    if wanted:
        wanted = updating.normalize_clock_amount(ctx.roster.clocks.counters, str(name), wanted)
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
    character: CharacterParam = None,
    *,
    who: GroupParam = None,
    short: Annotated[bool, Option("Take a short rest instead of a long one.")] = False,
    hit_dice: Annotated[int | None, Option("5e: hit dice to spend in a short rest.")] = None,
    faces: FacesParam = None,
    seed: SeedParam = None,
) -> Changes:
    """Take a long rest, which refills every counter that has a maximum, or a short one.

    Examples:
        nsbu rest --all
        nsbu rest --short --all
    """
    what = "the number of hit dice"
    count = 0 if hit_dice is None else parse_int_in_range(hit_dice, limits.LEVEL, what)
    is_long, advice = not (short or count), list[str]()

    def rested(file: CharacterFile) -> Sheet:
        sheet = file.sheet
        if sheet.has_failed_death_saves:
            _skip_or_refuse(ctx, failed_death_saves_error(sheet), who, stabilize_request(sheet))
        if is_long and sheet.needs_death_saves:
            dying = f"{sheet.name} is dying, and cannot take a long rest."
            step = stabilize_request(sheet)
            _skip_or_refuse(ctx, Refusal(dying, ErrorCode.CANNOT_ACT, step), who, step)
            return apply_hp_events(sheet, HpEvent("rest"))  # It counts if the fall is taken back.
        ctx.pending.drop_due_saves([file])
        if is_long:
            return resting.apply_long_rest(sheet)
        if count and (refusal := resting.why_no_hit_dice(sheet, count)):
            _skip_or_refuse(ctx, refusal, who)
        elif count:
            sheet, working = resting.spend_hit_dice(sheet, count, source)
            advice.append(working)
        if sheet.hp:
            dice = sheet.counters.get(HIT_DICE)
            left = f", hit dice {dice} (d{sheet.hit_die})" if dice and sheet.hit_die else ""
            advice.append(f"{sheet.name} has hp {sheet.hp}{left}.")
        return resting.apply_short_rest(sheet)

    with open_face_source(faces, ctx.random_faces(seed, faces)) as source:
        files = ctx.resolve_group(character, who)
        changes = tuple(ctx.update_sheet(file, rested(file)) for file in files)
    # Logged even if it changes no sheet, since a short rest lets players spend hit dice.
    for file in (file for file in files if file.sheet.hp and not file.sheet.villain):
        ctx.pending.add_to_log(file)
        ctx.pending.text = "a long rest" if is_long else "a short rest"
        ctx.pending.subcommand = None if is_long else Subcommand.SHORT_REST
    return Changes(changes, tuple(map(Notice, advice)), who is not None)


def _skip_or_refuse(ctx: Context, refusal: Refusal, who: GroupParam, *steps: Request) -> None:
    """Refuse for one character. In a group, only warn, so that the others go on."""
    if who is None:
        raise refusal
    ctx.warn(str(refusal), *steps)


def _is_table_counter(ctx: Context, name: str) -> bool:
    """Whether the name is a table counter's. The active character's counters take precedence."""
    active = ctx.roster.active
    own = active.sheet.counters if active and not active.problem else {}
    shared = identity_spellings(ctx.roster.clocks.counters)
    return is_exact_match(name, shared) and not is_exact_match(name, identity_spellings(own))


def _read_named_counters(ctx: Context, files: list[CharacterFile], name: str) -> CounterListResult:
    """Read a counter from each sheet. Skip sheets that lack it, and refuse if all do."""
    found, refusals = [], []
    for file in files:
        try:
            whole_name, value = sheet_counters.get_counter(file.sheet, name)
            found.append(NamedCounter(ctx.build_character_result(file), whole_name, value))
        except Refusal as refusal:
            refusals.append((file.name, refusal))
    if not found:
        raise refusals[0][1]
    ctx.warn_left_out([who for who, _ in refusals], f"counter named {quoted(name)}")
    return CounterListResult(tuple(found))


def _track_clock(
    ctx: Context,
    typed: str,
    amount: str | None,
    working: tuple[Notice, ...],
    *,
    secret: bool,
    remove: bool,
) -> ClockChangeResult | ClockList:
    before = ctx.roster.clocks
    if amount is None and not (remove or secret):
        name = updating.find_counter_name(before.counters, None, typed)
        return ClockList(before._replace(counters=deep_freeze({name: before.counters[name]})))
    move = None if remove else amount or "+0"
    counters, name, _ = updating.update_counter(before.counters, None, typed, move)
    hidden = {*before.secret, name} if secret else {*before.secret}
    after = Clocks(deep_freeze(counters), tuple(each for each in counters if each in hidden))
    ctx.pending.set_state(CLOCKS_FILE, after if counters else None)
    old, new = before.counters.get(name), counters.get(name)
    # Unlike a clock, a store that starts full, such as 6/6 rations, has not filled.
    has_filled = old is not None and updating.is_full(new) and not updating.is_full(old)
    was = f"{old} → " if old and old != new else ""
    text = f"{name} {was}{new or 'gone'}{', and is full!' if has_filled else ''}"
    ctx.pending.text, ctx.pending.secret = text, name in hidden or None
    ctx.pending.filled_clock = name if has_filled else None
    return ClockChangeResult(
        after, text, name in hidden, not old, ctx.pending.filled_clock, working
    )


class _RolledAmount(NamedTuple):
    amount: str | None  # A value or a move, with no dice left in it.
    working: tuple[Notice, ...] = ()
    damage: str | None = None  # A move down, with any types.


def _roll_amount(
    ctx: Context,
    amount: int | str | None,
    faces: FacesParam = None,
    seed: SeedParam = None,
    *,
    remove: bool,
) -> _RolledAmount:
    if amount is not None and remove:
        message = "Give only one of these for a counter: a value, a change or {remove}."
        raise UsageError(MessageTemplate(message))
    parts, working = [], list[Notice]()
    with open_face_source(faces, ctx.random_faces(seed, faces)) as source:
        for part in [] if amount is None else split_by_damage_type(str(amount)):
            sign, expression = parse_signed_amount(part.sum)
            parts.append(part._replace(sum=_evaluate_amount(expression, source, working)))
    if not parts:
        return _RolledAmount(None)
    if sign == "-" and all(re.fullmatch("[0-9]{1,6}", part.sum) for part in parts):
        loss = sum(int(part.sum) for part in parts)
        parse_int_in_range(loss, limits.COUNTER, "the change to a counter")
        return _RolledAmount(f"-{loss}", tuple(working), format_damage(parts))
    if any(part.type for part in parts):
        raise _not_damage_error()
    return _RolledAmount(f"{sign}{parts[0].sum}" or None, tuple(working))


def _evaluate_amount(expression: str, faces: FaceSource, working: list[Notice]) -> str:
    if not needs_evaluation(expression):
        return expression
    from nsbu_cli.dice.evaluation import roll_expression  # Most amounts are plain numbers.

    rolled = roll_expression(expression, faces)
    working.append(Notice(f"{rolled.working} = {rolled.total}"))
    return str(max(0, rolled.total))
