"""The `ask` and `answer` actions: the GM calls for a check, and heroes roll it."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, NamedTuple, Unpack

from nsbu_cli.actions.framework.action_registry import PlayerAccess, action
from nsbu_cli.actions.framework.context import HEROES, Context, OneOrManyNames
from nsbu_cli.actions.framework.results import (
    Call,
    GroupRoll,
    JsonObject,
    RollResult,
    TurnOrder,
    Warnings,
    sort_highest_first,
)
from nsbu_cli.actions.framework.shared_parameters import (
    CharacterParam,
    FacesParam,
    GroupParam,
    SeedParam,
)
from nsbu_cli.actions.players.permissions import require_usable_with_roll
from nsbu_cli.actions.players.player_view import public_call
from nsbu_cli.actions.steps.call_updates import (
    announce_call,
    build_call_result,
    current_calls,
    describe_call_terms,
    excuse_from_calls,
    open_call,
    saved_calls,
)
from nsbu_cli.actions.steps.forced_saves import declare_saves, forces_a_save
from nsbu_cli.actions.steps.opponents import (
    Opponents,
    OpposedRollOptions,
    declare_for_group,
    declare_sides,
    find_opponents,
    resolve_check,
)
from nsbu_cli.actions.steps.recording_rolls import record_rolls
from nsbu_cli.actions.steps.rolling import (
    declaration_from_options,
    declare_for_able_rollers,
    mark_real_dice,
    roll_one,
    roll_outcomes,
    validate_death_save,
    with_held_effects_only,
)
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import make_random_faces
from nsbu_cli.rules.checks.roll_options import build_declaration
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.sheets.roll import Declaration
from nsbu_cli.storage.character_file import CharacterFile


class CallList(NamedTuple):
    """A new call, or else the open ones and the last one settled."""

    calls: tuple[Call, ...]
    rolls: tuple[RollResult, ...] = ()  # The villain's side of a new contest.
    warnings: Warnings = ()
    new_turn: TurnOrder | None = None

    def as_json(self) -> JsonObject:
        rolls = {"rolls": [roll.as_json() for roll in self.rolls]} if self.rolls else {}
        return {"calls": [call.as_json() for call in self.calls]} | rolls


@action()
def ask(
    ctx: Context,
    check: Annotated[
        str | None,
        Option(
            "The check to ask for, written as you would for roll.",
            "CHECK",
            value_kind=ValueKind.CHECK,
        ),
    ] = None,
    *,
    character: CharacterParam = None,
    who: GroupParam = None,
    hide_dc: Annotated[bool, Option("Hide the DC from the players until all have rolled.")] = False,
    cancel: Annotated[bool, Option("Cancel the waiting checks, or only one hero's.")] = False,
    secret: Annotated[
        bool, Option("This option is refused, because the players see what you ask for.")
    ] = False,
    **options: Unpack[OpposedRollOptions],
) -> CallList:
    """Ask heroes to roll a check. It appears as a button on each player's phone.

    With no check, show the checks that are still waiting, and the last one completed.

    Examples:
        nsbu ask jen stealth 12
        nsbu ask dex save 12 the floor gives way --all
        nsbu ask --cancel
    """
    declaration = declaration_from_options(options, make_random_faces(None), secret=secret)
    if cancel:
        return ctx.run_and_save("ask", lambda: _cancel_calls(ctx, character, who or check))
    if check:
        terms = declaration._replace(check=check)
        create = partial(_create_call, ctx, character, who, terms, options, hide_dc)
        return ctx.run_and_save("ask", create)
    if hide_dc or options.get("versus") or declaration != Declaration():
        raise Refusal("Say which check to ask for.", ErrorCode.UNKNOWN_CHECK)
    return CallList(saved_calls(ctx.roster))


@action(
    saves=True,
    players=PlayerAccess(
        ("character", "call"), ("effects", "advantage", "take_half", "faces", "allow_fatal")
    ),
)
def answer(
    ctx: Context,
    character: CharacterParam = None,
    *,
    who: GroupParam = None,
    call: str | None = None,
    advantage: Annotated[
        bool, Option("Roll the first die with advantage.", cli_name="adv")
    ] = False,
    take_half: Annotated[
        bool, Option("Classic: take half the die's size instead of rolling.")
    ] = False,
    effects: Annotated[
        str | Sequence[str] | None,
        Option("Use this effect on the roll.", "NAME", "with", ValueKind.EFFECT),
    ] = None,
    faces: FacesParam = None,
    seed: SeedParam = None,
    allow_fatal: bool = True,
) -> RollResult | GroupRoll:
    """Roll the check that a hero was asked for, or every waiting check of a group.

    Examples:
        nsbu answer
        nsbu answer --all
    """
    added = build_declaration(advantage=advantage, take_half=take_half, effects=effects)
    random_faces, calls = ctx.random_faces(seed, faces), ctx.pending.calls
    if who is None:
        file = _find_answering_hero(ctx, character)
        row = calls.waiting_for(file.character_id)
        if call is not None and not (row and row.call == call):
            raise Refusal("You are no longer being asked for that roll.", ErrorCode.STALE_CALL)
        if row is None:
            raise _no_waiting_call_error([file])
        if ctx.is_player:
            require_usable_with_roll(file.sheet, row.terms.check, added.effects)
        declaration = mark_real_dice(ctx, added._replace(check=row.terms.check), faces)
        return roll_one(ctx, file, declaration, faces, random_faces, allow_fatal=allow_fatal)
    if faces is not None:
        message = "{faces} gives one character's dice, so it cannot be used for a group."
        raise UsageError(MessageTemplate(message))
    files = ctx.resolve_group(character, who)
    rows = {file: asked for file in files if (asked := calls.waiting_for(file.character_id))}
    if not rows:
        raise _no_waiting_call_error()
    rollers = {
        file: with_held_effects_only(added._replace(check=row.terms.check), file, [*rows])
        for file, row in rows.items()
    }
    rolls = record_rolls(ctx, roll_outcomes(ctx, rollers, random_faces, random_faces)).values()
    return GroupRoll(sort_highest_first(rolls))


def _create_call(
    ctx: Context,
    character: CharacterParam,
    who: GroupParam,
    declaration: Declaration,
    options: OpposedRollOptions,
    hide_dc: bool,
) -> CallList:
    pending, files = ctx.pending, ctx.resolve_group(character, who)
    opponents = find_opponents(ctx, options)
    called = _declare_called_rolls(ctx, files, declaration, opponents, is_group=who is not None)
    is_contest = any(terms.takes_no_dc for terms in called.values())
    villains = [file for file in called if file.sheet.villain]
    is_secret = any(terms.secret for terms in called.values())
    if is_secret or len(villains) > (1 if is_contest else 0):
        cause = f"Only heroes can be asked to roll, not {format_list(f.name for f in villains)}"
        if is_secret:
            cause = "You cannot ask for a secret roll, because the player would see it"
        rolling = request("roll", files[0].name) if who is None else request("roll_all", who=who)
        rolling = rolling.giving(check=declaration.check, secret=declaration.secret, **options)
        raise Refusal(f"{cause}. Use roll.", ErrorCode.DOES_NOT_APPLY, rolling)
    for file in called:
        row = pending.calls.waiting_for(file.character_id)
        if old := row and build_call_result(pending, row.call):
            ctx.warn(f"This replaces {file.name}'s call for {describe_call_terms(old)}.")
    id = open_call(pending, called, "contest" if is_contest else "check", hides_dc=bool(hide_dc))
    random_faces = make_random_faces(None)
    rolls = [
        roll_one(ctx, file, Declaration(called[file].check), None, random_faces)
        for file in villains
    ]
    call = build_call_result(pending, id)
    assert call
    pending.text = announce_call(public_call(call)) + (f": {call.note}" if call.note else "")
    return CallList((call,), tuple(rolls))


def _declare_called_rolls(
    ctx: Context,
    files: list[CharacterFile],
    declaration: Declaration,
    opponents: Opponents,
    *,
    is_group: bool,
) -> dict[CharacterFile, Declaration]:
    file, check = files[0], declaration.check
    if is_group:
        shared = declare_for_group(ctx, files, check, declaration, opponents)
        called = declare_for_able_rollers(ctx, files, shared)
    elif forces_a_save(file.sheet, check, opponents):
        called = declare_saves(ctx, file, check, declaration, opponents, make_random_faces(None))
    else:
        declaration = declaration._replace(check=resolve_check([file.sheet], check))
        called = declare_sides(ctx, file, declaration, opponents)
    for each, terms in called.items():
        require_can_act(each.sheet)
        validate_death_save(each.sheet.without_secret_saves, terms.check)
        each.require_not_away()
        if terms.target:
            ctx.roster.by_id[terms.target.who].require_not_away()
    return called


def _cancel_calls(ctx: Context, character: CharacterParam, who: OneOrManyNames) -> CallList:
    pending = ctx.pending
    is_named = character is not None or who is not None
    files = ctx.resolve_group(character, who) if is_named else ctx.roster.characters
    if not (waiting := [file for file in files if pending.calls.waiting_for(file.character_id)]):
        raise _no_waiting_call_error(files if is_named else ())
    excuse_from_calls(pending, waiting)
    for file in waiting:
        pending.add_to_log(file)
    pending.text = f"{format_list(file.name for file in waiting)} need not roll"
    pending.is_call = True
    return CallList(current_calls(pending))


def _find_answering_hero(ctx: Context, character: CharacterParam) -> CharacterFile:
    """Return the named hero, or the only one with a pending call, or else the active hero."""
    if ctx.is_named(character):
        return ctx.resolve_character(character)
    waiting = [ctx.roster.by_id[row.who] for row in ctx.pending.calls.waiting]
    if not waiting:
        raise _no_waiting_call_error()
    if waiting[1:] and ctx.roster.active not in waiting:
        names = format_list((file.name for file in waiting), "or")
        raise Refusal(f"Who answers: {names}?", ErrorCode.WHO, request("answer", who=HEROES))
    return ctx.resolve_character(None) if waiting[1:] else ctx.use_character(waiting[0])


def _no_waiting_call_error(among: Sequence[CharacterFile] = ()) -> Refusal:
    names = format_list((file.name for file in among), "or") or "anyone"
    return Refusal(f"No check is waiting for {names}.", ErrorCode.NOTHING_TO_DO, request("ask"))
