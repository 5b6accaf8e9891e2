"""The turn order."""

from collections.abc import Mapping
from typing import Annotated

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import EVERYONE, HEROES, Context, Several
from nsbu_cli.actions.framework.results import Call, RollResult, TurnOrder
from nsbu_cli.actions.framework.shared_parameters import Faces, Group, Secret, Seed
from nsbu_cli.actions.players.player_view import seen_call
from nsbu_cli.actions.steps.call_updates import current_calls, open_call, terms_words
from nsbu_cli.actions.steps.effect_durations import lapse, lapsed
from nsbu_cli.actions.steps.opponents import check_on
from nsbu_cli.actions.steps.rolling import roll_each
from nsbu_cli.actions.steps.turn_updates import (
    as_placed,
    finish_turns,
    give_turn,
    is_for_a_place,
    order_of,
)
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.dice.face_sources import own_dice, throwing
from nsbu_cli.rules.checks.resolver import standing_outcome
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.turn_order import INITIATIVE, Place, Turns
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.state_files import TURNS


class TurnsOver(TurnOrder):
    """The empty order that is left when the turns have just ended."""


@action()
def turns(ctx: Context) -> TurnOrder:
    """Start, show or end the turn order, or add a latecomer to it.

    Examples:
        nsbu turns start
        nsbu turns start --order vic,rook,jen
        nsbu turns
    """
    return _told(Draft(ctx.roster, ""), {})


@action("turns start", saves=True)
def start_turns(
    ctx: Context,
    check: Annotated[str | None, Option("What to roll for it.", "CHECK", holds=Holds.CHECK)] = None,
    *,
    who: Group = EVERYONE,
    order: Annotated[
        Several, Option("Start in this order, without rolling.", "a,b,c", holds=Holds.GROUP)
    ] = None,
    ask: Annotated[bool, Option("Call the heroes to roll for themselves.")] = False,
    take_half: Annotated[bool, Option("Classic: take half the die, unrolled.")] = False,
    secret: Secret = False,
    seed: Seed = None,
) -> TurnOrder:
    """Roll a check for the order, or initiative where the game has it, or set the order."""
    roster, draft = ctx.roster, ctx.draft
    if order is not None and (check or who not in (None, EVERYONE)):
        raise Misuse(Wording("{order} sets the turns without a roll, so give it alone."))
    seats = ctx.group(None, order or who or EVERYONE)
    _require_at_the_table(seats)
    if order is None and who in (None, EVERYONE):  # Those slain in an earlier fight stay out.
        seats = [s for s in seats if not (s.sheet.villain and s.sheet.is_at_zero)] or seats
    if not (check or order) and any(INITIATIVE in seat.sheet.ruleset.checks for seat in seats):
        check = INITIATIVE
    declared = Declaration(takes_no_dc=True, secret=bool(secret), take_half=bool(take_half))
    if check:
        declared = declared._replace(check=check_on([seat.sheet for seat in seats], check))
    lapse(draft, None)
    rolled = _already_rolled(draft, seats, declared.check)
    if any(roll.secret for roll in rolled.values()):
        declared = declared._replace(secret=True)
    rest = [seat for seat in seats if seat not in rolled]
    draft.let_off(lambda row: row.kind == "turns")
    called = _call_the_heroes(draft, rest, declared) if ask else []
    rest = [seat for seat in rest if seat not in called]
    must_roll = bool(check) and (not (rolled or called) or _can_roll(rest, declared.check))
    rolls = roll_each(ctx, rest, declared, own_dice(seed)) if must_roll else {}
    places = _places(seats, rolled, rolls, may_move=True)
    started = Turns(
        tuple(sorted(places, key=lambda place: place.rank) if check else places),
        check=declared.check or None,
        secret=declared.secret,
        resume=_hero_to_resume(roster),
    )
    give_turn(draft, started.from_the_top(roster.able))
    told = _told(draft, rolls)._replace(is_unrolled=not (check or order))
    draft.text = f"the order is {listed(turn.name for turn in told.order)}"
    if told.calls:
        draft.text = (
            f"{listed(told.calls[0].waiting)} to roll {terms_words(seen_call(told.calls[0]))}"
        )
    return told


@action("turns add", saves=True)
def add_turn(ctx: Context, who: Group, *, faces: Faces = None, seed: Seed = None) -> TurnOrder:
    """Add a latecomer, who rolls what the others rolled."""
    draft, order, named = ctx.draft, _running(ctx.roster), ctx.group(None, who or "")
    _require_at_the_table(named)
    seats = [seat for seat in named if not order.place_of(seat.who)]
    if not seats:
        message = f"The order already has {listed(seat.name for seat in named)}."
        raise Refusal(message, Code.NOTHING_TO_DO, request("turns"))
    declared = Declaration(order.check or "", takes_no_dc=True, secret=order.secret)
    rolled = {} if faces else _already_rolled(draft, seats, declared.check)
    rest, rolls = [seat for seat in seats if seat not in rolled], {}
    if _can_roll(rest, declared.check):
        with throwing(faces, own := own_dice(seed, faces)) as source:
            rolls = roll_each(ctx, rest, declared, source, own)
    elif faces:
        raise _no_roll_to_make(order, seats)
    for place in _places(seats, rolled, rolls, may_move=not order.has_begun):
        order = order.joined_by(place)
    draft.store(TURNS, order)
    if not order.has_begun:
        give_turn(draft, order.from_the_top(ctx.roster.able))
    draft.text = f"the order gains {listed(seat.name for seat in seats)}"
    return _told(draft, rolls)


@action("turns end", saves=True)
def end_turns(ctx: Context) -> TurnOrder:
    """End the turns. The hero who was active before them is again."""
    ctx.draft.text = f"ended in round {_running(ctx.roster).round}"
    finish_turns(ctx.draft)
    return TurnsOver(ended=tuple(lapsed(ctx.draft)))


@action("next", saves=True)
def next_turn(ctx: Context) -> TurnOrder:
    """Give the turn to the next who can act, who becomes the active character.

    Examples:
        nsbu next
    """
    roster = ctx.roster
    _running(roster)
    if calls := _calls_for_places(ctx.draft):
        message = f"The order still waits for {listed(calls[0].waiting)}."
        raise Refusal(message, Code.CANNOT_ACT, request("answer", who=HEROES))
    order = roster.stored_turns and roster.stored_turns.advanced(roster.able)
    order = order and order.among(roster.by_who, roster.able)
    if order is None:
        raise Refusal("Nobody in the order can act.", Code.CANNOT_ACT, request("end_turns"))
    give_turn(ctx.draft, order)
    if (seat := roster.by_who[order.current]).sheet.needs_death_saves:
        ctx.warn(f"{seat.name} is dying.", request("roll", seat.name, check=DEATH_SAVE))
    ctx.draft.text = f"round {order.round}, {roster.by_who[order.current].name}'s turn"
    return _told(ctx.draft, {})


def _call_the_heroes(draft: Draft, seats: list[Seat], declared: Declaration) -> list[Seat]:
    if declared.secret:
        raise Refusal("A secret roll is no call. Roll for them all.", Code.DOES_NOT_APPLY)
    if not declared.check:
        asking = request("start_turns", check="wits", ask=True)
        raise Refusal("Say which check the heroes are to roll.", Code.UNKNOWN_CHECK, asking)
    heroes = [s for s in seats if s.is_present and _can_roll([s], declared.check)]
    if heroes:
        open_call(draft, dict.fromkeys(heroes, declared), "turns")
    return heroes


def _require_at_the_table(seats: list[Seat]) -> None:
    """The order would show the players a name that is being kept for later."""
    for seat in seats:
        if seat.sheet.villain:
            seat.require_not_away()


def _running(roster: Roster) -> Turns:
    if turns := roster.turns:
        return turns
    raise Refusal("No turns are running.", Code.NO_TURNS, request("start_turns"))


def _already_rolled(draft: Draft, seats: list[Seat], check: str) -> dict[Seat, Roll]:
    """The open initiative rolls that no order has used, which this one now does."""
    rolled = {}
    for seat in seats:
        roll = seat.sheet.live_roll
        if roll and roll.check == check and is_for_a_place(roll) and not roll.is_placed:
            draft.put(seat, as_placed(standing_outcome(draft.sheet_of(seat))).sheet)
            rolled[seat] = roll
    return rolled


def _can_roll(seats: list[Seat], check: str) -> bool:
    return any(check in seat.sheet.die_of and seat.sheet.can_act for seat in seats)


def _no_roll_to_make(turns: Turns, seats: list[Seat]) -> Refusal:
    names = listed(seat.name for seat in seats)
    cause = f"{names} cannot roll {turns.check}" if turns.check else "This order was set by hand"
    message = "{cause}, so no dice are thrown. Without {faces}, {names} goes last."
    adding = request("add_turn", who=",".join(seat.name for seat in seats))
    return Refusal(Wording(message, cause=cause, names=names), Code.DOES_NOT_APPLY, adding)


def _places(
    seats: list[Seat],
    rolled: Mapping[Seat, Roll],
    results: Mapping[Seat, RollResult],
    *,
    may_move: bool,
) -> list[Place]:
    rolls = {**rolled, **{seat: result.outcome.roll for seat, result in results.items()}}
    return [
        Place(seat.who, seat.name, roll.total, roll.bonus, seat.sheet.villain, may_move)
        if (roll := rolls.get(seat))
        else Place(seat.who, seat.name, villain=seat.sheet.villain)
        for seat in seats
    ]


def _hero_to_resume(roster: Roster) -> str | None:
    if roster.stored_turns:
        return roster.stored_turns.resume
    return roster.active.who if roster.active and not roster.active.says("villain") else None


def _told(draft: Draft, rolls: Mapping[Seat, RollResult]) -> TurnOrder:
    told = order_of(draft.roster, draft.turns)._replace(ended=tuple(lapsed(draft)))
    places = [turn.name for turn in told.order]
    in_order = sorted(rolls.values(), key=lambda roll: places.index(roll.character.name))
    return told._replace(rolls=tuple(in_order), calls=_calls_for_places(draft))


def _calls_for_places(draft: Draft) -> tuple[Call, ...]:
    return tuple(call for call in current_calls(draft) if call.kind == "turns" and call.waiting)
