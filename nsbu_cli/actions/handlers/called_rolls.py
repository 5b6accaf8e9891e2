"""The GM calls a check, and the table answers."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import Players, action
from nsbu_cli.actions.framework.context import HEROES, Context, Several
from nsbu_cli.actions.framework.results import (
    Call,
    Document,
    GroupRoll,
    RollResult,
    Warnings,
    highest_first,
)
from nsbu_cli.actions.framework.shared_parameters import Faces, Group, Seed, Who
from nsbu_cli.actions.players.permissions import require_offered_with_a_roll
from nsbu_cli.actions.players.player_view import seen_call
from nsbu_cli.actions.players.player_view_types import SeenCall
from nsbu_cli.actions.steps.call_updates import (
    calls_at,
    current_calls,
    let_off,
    open_call,
    terms_words,
    told_call,
)
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save
from nsbu_cli.actions.steps.opponents import (
    Opponents,
    OpposedRollOptions,
    check_on,
    declare_for_group,
    declare_sides,
    find_opponents,
)
from nsbu_cli.actions.steps.recording_rolls import keep_all
from nsbu_cli.actions.steps.rolling import (
    declared_by,
    for_each_able,
    outcomes_of,
    require_unsettled,
    roll_one,
    with_faces,
    with_own_effects,
)
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal, Wording
from nsbu_cli.common.parameters import Holds, Option
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.dice.face_sources import own_dice
from nsbu_cli.rules.called_rolls import Row
from nsbu_cli.rules.checks.roll_options import declare
from nsbu_cli.rules.checks.stress_and_injuries import require_able
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import Seat


class CallList(NamedTuple):
    """A new call, or else the open ones and the last one settled."""

    calls: tuple[Call, ...]
    rolls: tuple[RollResult, ...] = ()  # The villain's side of a new contest.
    warnings: Warnings = ()

    def as_json(self) -> Document:
        rolls = {"rolls": [roll.as_json() for roll in self.rolls]} if self.rolls else {}
        return {"calls": [call.as_json() for call in self.calls]} | rolls


@action()
def ask(
    ctx: Context,
    check: Annotated[
        str | None, Option("With the words of a roll.", "CHECK", holds=Holds.CHECK)
    ] = None,
    *,
    character: Who = None,
    who: Group = None,
    hide_dc: Annotated[bool, Option("Players see the DC once all have rolled.")] = False,
    cancel: Annotated[bool, Option("End the open calls, or let one hero off.")] = False,
    secret: Annotated[bool, Option("Refused: a secret roll is no call.")] = False,
    **options: Unpack[OpposedRollOptions],
) -> CallList:
    """Call for a check. It lights one button on each hero's phone.

    With no check, show the open calls and the last one settled.

    Examples:
        nsbu ask jen stealth 12
        nsbu ask dex save 12 the floor gives way --all
        nsbu ask --cancel
    """
    declared = declared_by(options, own_dice(None), secret=secret)
    if cancel:
        return ctx.change("ask", lambda: _cancel(ctx, character, who or check))
    if check:
        declared = declared._replace(check=check)
        return ctx.change("ask", lambda: _call(ctx, character, who, declared, options, hide_dc))
    if hide_dc or options.get("versus") or declared != Declaration():
        raise Refusal("Say which check to ask for.", Code.UNKNOWN_CHECK)
    return CallList(calls_at(ctx.roster))


@action(
    saves=True,
    players=Players(
        ("character", "call"), ("effects", "advantage", "take_half", "faces", "allow_fatal")
    ),
)
def answer(
    ctx: Context,
    character: Who = None,
    *,
    who: Group = None,
    call: str | None = None,
    advantage: Annotated[bool, Option("Advantage on the first die.", word="adv")] = False,
    take_half: Annotated[bool, Option("Classic: take half the die, unrolled.")] = False,
    effects: Annotated[
        str | Sequence[str] | None, Option("Invoke an effect.", "NAME", "with", Holds.EFFECT)
    ] = None,
    faces: Faces = None,
    seed: Seed = None,
    allow_fatal: bool = True,
) -> RollResult | GroupRoll:
    """Roll what a hero was asked for, or with all for everyone who still waits.

    Examples:
        nsbu answer
        nsbu answer --all
    """
    added = declare(advantage=advantage, take_half=take_half, effects=effects)
    own, calls = own_dice(seed, faces), ctx.draft.calls
    if who is None:
        seat = _who_answers(ctx, character)
        row = _row_of(calls.waiting_for(seat.who), seat, call)
        if ctx.is_player:
            require_offered_with_a_roll(seat.sheet, row.terms.check, added.effects)
        declared = with_faces(ctx, added._replace(check=row.terms.check), faces)
        return roll_one(ctx, seat, declared, faces, own, allow_fatal=allow_fatal)
    if faces is not None:
        raise Misuse(Wording("{faces} gives one chain, so it does not go with a group."))
    seats = ctx.group(character, who)
    rows = {seat: asked for seat in seats if (asked := calls.waiting_for(seat.who))}
    if not rows:
        raise _nobody_waits()
    rollers = {
        seat: with_own_effects(added._replace(check=row.terms.check), seat, [*rows])
        for seat, row in rows.items()
    }
    rolls = keep_all(ctx, outcomes_of(ctx, rollers, own, own)).values()
    return GroupRoll(highest_first(rolls))


def _call(
    ctx: Context,
    character: Who,
    who: Group,
    declared: Declaration,
    options: OpposedRollOptions,
    hide_dc: bool,
) -> CallList:
    draft, seats = ctx.draft, ctx.group(character, who)
    called = _declared_for(
        ctx, seats, declared, find_opponents(ctx, options), is_group=who is not None
    )
    is_contest = any(terms.takes_no_dc for terms in called.values())
    villains = [seat for seat in called if seat.sheet.villain]
    if any(terms.secret for terms in called.values()):
        cause = "A secret roll is no call, since the player would see it"
    elif len(villains) > (1 if is_contest else 0):
        cause = f"Only heroes are called, and not {listed(seat.name for seat in villains)}"
    else:
        cause = ""
    if cause:
        rolling = request("roll", seats[0].name) if who is None else request("roll_all", who=who)
        rolling = rolling.giving(check=declared.check, secret=declared.secret, **options)
        raise Refusal(f"{cause}. Use roll.", Code.DOES_NOT_APPLY, rolling)
    for seat in called:
        if (row := draft.calls.waiting_for(seat.who)) and (old := told_call(draft, row.call)):
            ctx.warn(f"This replaces {seat.name}'s call for {terms_words(old)}.")
    id = open_call(draft, called, "contest" if is_contest else "check", hides_dc=bool(hide_dc))
    own = own_dice(None)
    rolls = [roll_one(ctx, seat, Declaration(called[seat].check), None, own) for seat in villains]
    call = told_call(draft, id)
    assert call
    draft.text = _announcement(seen_call(call))
    return CallList((call,), tuple(rolls))


def _announcement(call: SeenCall) -> str:
    note = f": {call.note}" if call.note else ""
    return f"{listed(call.waiting)} to roll {terms_words(call)}{note}"


def _declared_for(
    ctx: Context, seats: list[Seat], declared: Declaration, opponents: Opponents, *, is_group: bool
) -> dict[Seat, Declaration]:
    seat, check = seats[0], declared.check
    if is_group:
        called = for_each_able(
            ctx, seats, declare_for_group(ctx, seats, check, declared, opponents)
        )
    elif forces_a_save(seat.sheet, check, opponents):
        called = declare_saves(ctx, seat, check, declared, opponents, own_dice(None))
    else:
        declared = declared._replace(check=check_on([seat.sheet], check))
        called = declare_sides(ctx, seat, declared, opponents)
    for each, terms in called.items():
        require_able(each.sheet)
        require_unsettled(each.sheet.as_players_know, terms.check)
        each.require_not_away()
        if terms.target:
            ctx.roster.by_who[terms.target.who].require_not_away()
    return called


def _cancel(ctx: Context, character: Who, who: Several) -> CallList:
    draft = ctx.draft
    is_named = character is not None or who is not None
    seats = ctx.group(character, who) if is_named else ctx.roster.characters
    if not (waiting := [seat for seat in seats if draft.calls.waiting_for(seat.who)]):
        raise _nobody_waits(seats if is_named else ())
    let_off(draft, waiting)
    for seat in waiting:
        draft.remark(seat)
    draft.text = f"{listed(seat.name for seat in waiting)} need not roll"
    draft.is_call = True
    return CallList(current_calls(draft))


def _who_answers(ctx: Context, character: Who) -> Seat:
    """Whoever is named, or the only one who waits, or else the active hero if they do."""
    if ctx.is_named(character):
        return ctx.one(character)
    waiting = [ctx.roster.by_who[row.who] for row in ctx.draft.calls.waiting]
    if not waiting:
        raise _nobody_waits()
    if waiting[1:] and ctx.roster.active not in waiting:
        names = listed((seat.name for seat in waiting), "or")
        raise Refusal(f"Who answers: {names}?", Code.WHO, request("answer", who=HEROES))
    return ctx.one(None) if waiting[1:] else ctx.take(waiting[0])


def _row_of(row: Row | None, seat: Seat, call: str | None) -> Row:
    if call is not None and not (row and row.call == call):
        raise Refusal("That call no longer waits for you.", Code.STALE_CALL)
    if row is None:
        raise _nobody_waits([seat])
    return row


def _nobody_waits(among: Sequence[Seat] = ()) -> Refusal:
    names = listed((seat.name for seat in among), "or") or "anyone"
    return Refusal(f"No call waits for {names}.", Code.NOTHING_TO_DO, request("ask"))
