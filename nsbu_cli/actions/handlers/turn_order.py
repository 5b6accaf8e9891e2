"""Actions that start, show, advance and end the turn order."""

from collections.abc import Mapping
from typing import Annotated

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import EVERYONE, HEROES, Context, OneOrManyNames
from nsbu_cli.actions.framework.results import Call, RollResult, TurnOrder
from nsbu_cli.actions.framework.shared_parameters import (
    FacesParam,
    GroupParam,
    SecretParam,
    SeedParam,
)
from nsbu_cli.actions.players.player_view import public_call
from nsbu_cli.actions.steps.call_updates import current_calls, describe_call_terms, open_call
from nsbu_cli.actions.steps.effect_durations import expire_effects, expired_effects
from nsbu_cli.actions.steps.opponents import resolve_check
from nsbu_cli.actions.steps.rolling import roll_each
from nsbu_cli.actions.steps.turn_updates import (
    build_turn_order,
    finish_turns,
    give_turn,
    is_initiative_roll,
    mark_used_for_turn_order,
)
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import MessageTemplate, Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import make_random_faces, open_face_source
from nsbu_cli.rules.checks.resolver import open_roll_outcome
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.turn_order import INITIATIVE, TurnSlot, TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import TURNS_FILE


class TurnsEndedResult(TurnOrder):
    """The empty turn order that `end_turns` returns."""


@action()
def turns(ctx: Context) -> TurnOrder:
    """Start, show or end the turn order, or add a latecomer to it.

    Examples:
        nsbu turns start
        nsbu turns start --order vic,rook,jen
        nsbu turns
    """
    return _build_turn_order_result(PendingChanges(ctx.roster, ""), {})


@action("turns start", saves=True)
def start_turns(
    ctx: Context,
    check: Annotated[
        str | None, Option("What to roll for it.", "CHECK", value_kind=ValueKind.CHECK)
    ] = None,
    *,
    who: GroupParam = EVERYONE,
    order: Annotated[
        OneOrManyNames,
        Option("Start in this order, without rolling.", "a,b,c", value_kind=ValueKind.GROUP),
    ] = None,
    ask: Annotated[bool, Option("Call the heroes to roll for themselves.")] = False,
    take_half: Annotated[bool, Option("Classic: take half the die, unrolled.")] = False,
    secret: SecretParam = False,
    seed: SeedParam = None,
) -> TurnOrder:
    """Roll a check for the order, or initiative where the game has it, or set the order."""
    roster, draft = ctx.roster, ctx.pending
    if order is not None and (check or who not in (None, EVERYONE)):
        raise UsageError(
            MessageTemplate("{order} sets the turns without a roll, so give it alone.")
        )
    seats = ctx.resolve_group(None, order or who or EVERYONE)
    _require_villains_present(seats)
    if order is None and who in (None, EVERYONE):  # Omit villains defeated in an earlier fight.
        seats = [s for s in seats if not (s.sheet.villain and s.sheet.is_at_zero_hp)] or seats
    if not (check or order) and any(INITIATIVE in seat.sheet.ruleset.checks for seat in seats):
        check = INITIATIVE
    declared = Declaration(takes_no_dc=True, secret=bool(secret), take_half=bool(take_half))
    if check:
        declared = declared._replace(check=resolve_check([seat.sheet for seat in seats], check))
    expire_effects(draft, None)
    rolled = _claim_initiative_rolls(draft, seats, declared.check)
    if any(roll.secret for roll in rolled.values()):
        declared = declared._replace(secret=True)
    rest = [seat for seat in seats if seat not in rolled]
    draft.excuse_from_calls(lambda row: row.kind == "turns")
    called = _call_for_initiative(draft, rest, declared) if ask else []
    rest = [seat for seat in rest if seat not in called]
    must_roll = bool(check) and (not (rolled or called) or _can_roll(rest, declared.check))
    rolls = roll_each(ctx, rest, declared, make_random_faces(seed)) if must_roll else {}
    places = _build_turn_slots(seats, rolled, rolls, may_move=True)
    started = TurnState(
        tuple(sorted(places, key=lambda place: place.sort_key) if check else places),
        check=declared.check or None,
        secret=declared.secret,
        resume=_hero_active_after_turns(roster),
    )
    give_turn(draft, started.starting_at_first(roster.ids_able_to_act))
    told = _build_turn_order_result(draft, rolls)._replace(is_unrolled=not (check or order))
    draft.text = f"the order is {format_list(turn.name for turn in told.order)}"
    if told.calls:
        draft.text = (
            f"{format_list(told.calls[0].waiting)} to roll "
            f"{describe_call_terms(public_call(told.calls[0]))}"
        )
    return told


@action("turns add", saves=True)
def add_turn(
    ctx: Context, who: GroupParam, *, faces: FacesParam = None, seed: SeedParam = None
) -> TurnOrder:
    """Add a latecomer, who rolls what the others rolled."""
    draft, order, named = (
        ctx.pending,
        _require_running_turns(ctx.roster),
        ctx.resolve_group(None, who or ""),
    )
    _require_villains_present(named)
    seats = [seat for seat in named if not order.slot_of(seat.character_id)]
    if not seats:
        message = f"The order already has {format_list(seat.name for seat in named)}."
        raise Refusal(message, ErrorCode.NOTHING_TO_DO, request("turns"))
    declared = Declaration(order.check or "", takes_no_dc=True, secret=order.secret)
    rolled = {} if faces else _claim_initiative_rolls(draft, seats, declared.check)
    rest, rolls = [seat for seat in seats if seat not in rolled], {}
    if _can_roll(rest, declared.check):
        with open_face_source(faces, own := make_random_faces(seed, faces)) as source:
            rolls = roll_each(ctx, rest, declared, source, own)
    elif faces:
        raise _no_initiative_roll_error(order, seats)
    for place in _build_turn_slots(seats, rolled, rolls, may_move=not order.has_begun):
        order = order.with_slot(place)
    draft.set_state(TURNS_FILE, order)
    if not order.has_begun:
        give_turn(draft, order.starting_at_first(ctx.roster.ids_able_to_act))
    draft.text = f"the order gains {format_list(seat.name for seat in seats)}"
    return _build_turn_order_result(draft, rolls)


@action("turns end", saves=True)
def end_turns(ctx: Context) -> TurnOrder:
    """End the turns, and make the previously active hero active again."""
    ctx.pending.text = f"ended in round {_require_running_turns(ctx.roster).round}"
    finish_turns(ctx.pending)
    return TurnsEndedResult(ended=tuple(expired_effects(ctx.pending)))


@action("next", saves=True)
def next_turn(ctx: Context) -> TurnOrder:
    """Give the turn to the next character who can act, and make them active.

    Examples:
        nsbu next
    """
    roster = ctx.roster
    _require_running_turns(roster)
    if calls := _open_initiative_calls(ctx.pending):
        message = f"The order still waits for {format_list(calls[0].waiting)}."
        raise Refusal(message, ErrorCode.CANNOT_ACT, request("answer", who=HEROES))
    order = roster.stored_turns and roster.stored_turns.advanced(roster.ids_able_to_act)
    order = order and order.restricted_to(roster.by_id, roster.ids_able_to_act)
    if order is None:
        raise Refusal("Nobody in the order can act.", ErrorCode.CANNOT_ACT, request("end_turns"))
    give_turn(ctx.pending, order)
    if (seat := roster.by_id[order.current]).sheet.needs_death_saves:
        ctx.warn(f"{seat.name} is dying.", request("roll", seat.name, check=DEATH_SAVE))
    ctx.pending.text = f"round {order.round}, {roster.by_id[order.current].name}'s turn"
    return _build_turn_order_result(ctx.pending, {})


def _call_for_initiative(
    draft: PendingChanges, seats: list[CharacterFile], declared: Declaration
) -> list[CharacterFile]:
    if declared.secret:
        raise Refusal("A secret roll is no call. Roll for them all.", ErrorCode.DOES_NOT_APPLY)
    if not declared.check:
        asking = request("start_turns", check="wits", ask=True)
        raise Refusal("Say which check the heroes are to roll.", ErrorCode.UNKNOWN_CHECK, asking)
    heroes = [s for s in seats if s.is_present_hero and _can_roll([s], declared.check)]
    if heroes:
        open_call(draft, dict.fromkeys(heroes, declared), "turns")
    return heroes


def _require_villains_present(seats: list[CharacterFile]) -> None:
    """Refuse villains who are away, since the turn order would show players their names."""
    for seat in seats:
        if seat.sheet.villain:
            seat.require_not_away()


def _require_running_turns(roster: Roster) -> TurnState:
    if turns := roster.turns:
        return turns
    raise Refusal("No turns are running.", ErrorCode.NO_TURNS, request("start_turns"))


def _claim_initiative_rolls(
    draft: PendingChanges, seats: list[CharacterFile], check: str
) -> dict[CharacterFile, Roll]:
    """Return the open initiative rolls that no turn order has used, and mark them as used."""
    rolled = {}
    for seat in seats:
        roll = seat.sheet.valid_open_roll
        if roll and roll.check == check and is_initiative_roll(roll) and not roll.is_placed:
            draft.set_sheet(
                seat, mark_used_for_turn_order(open_roll_outcome(draft.sheet_of(seat))).sheet
            )
            rolled[seat] = roll
    return rolled


def _can_roll(seats: list[CharacterFile], check: str) -> bool:
    return any(check in seat.sheet.die_by_check and seat.sheet.can_act for seat in seats)


def _no_initiative_roll_error(turns: TurnState, seats: list[CharacterFile]) -> Refusal:
    names = format_list(seat.name for seat in seats)
    cause = f"{names} cannot roll {turns.check}" if turns.check else "This order was set by hand"
    message = "{cause}, so no dice are thrown. Without {faces}, {names} goes last."
    adding = request("add_turn", who=",".join(seat.name for seat in seats))
    return Refusal(
        MessageTemplate(message, cause=cause, names=names), ErrorCode.DOES_NOT_APPLY, adding
    )


def _build_turn_slots(
    seats: list[CharacterFile],
    rolled: Mapping[CharacterFile, Roll],
    results: Mapping[CharacterFile, RollResult],
    *,
    may_move: bool,
) -> list[TurnSlot]:
    rolls = {**rolled, **{seat: result.outcome.roll for seat, result in results.items()}}
    return [
        TurnSlot(seat.character_id, seat.name, roll.total, roll.bonus, seat.sheet.villain, may_move)
        if (roll := rolls.get(seat))
        else TurnSlot(seat.character_id, seat.name, villain=seat.sheet.villain)
        for seat in seats
    ]


def _hero_active_after_turns(roster: Roster) -> str | None:
    if roster.stored_turns:
        return roster.stored_turns.resume
    return (
        roster.active.character_id
        if roster.active and not roster.active.has_value("villain")
        else None
    )


def _build_turn_order_result(
    draft: PendingChanges, rolls: Mapping[CharacterFile, RollResult]
) -> TurnOrder:
    told = build_turn_order(draft.roster, draft.turns)._replace(ended=tuple(expired_effects(draft)))
    places = [turn.name for turn in told.order]
    in_order = sorted(rolls.values(), key=lambda roll: places.index(roll.character.name))
    return told._replace(rolls=tuple(in_order), calls=_open_initiative_calls(draft))


def _open_initiative_calls(draft: PendingChanges) -> tuple[Call, ...]:
    return tuple(call for call in current_calls(draft) if call.kind == "turns" and call.waiting)
