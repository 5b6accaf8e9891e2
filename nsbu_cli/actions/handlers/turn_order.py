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
from nsbu_cli.actions.steps.call_updates import announce_call, current_calls, open_call
from nsbu_cli.actions.steps.dependent_effects import update_dependent_effects
from nsbu_cli.actions.steps.effect_durations import expire_effects, expired_effects, start_durations
from nsbu_cli.actions.steps.monster_turns import with_turn_start
from nsbu_cli.actions.steps.opponents import resolve_check
from nsbu_cli.actions.steps.rolling import roll_each
from nsbu_cli.actions.steps.turn_updates import (
    build_turn_order,
    finish_turns,
    give_turn,
    ids_with_a_turn,
    is_initiative_roll,
    mark_used_for_turn_order,
)
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.parameters import Option, ValueKind
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list, format_subject
from nsbu_cli.dice.face_sources import open_face_source
from nsbu_cli.rules.checks.resolver import open_roll_outcome
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.turn_order import INITIATIVE, TurnSlot, TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import Subcommand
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
    pending = PendingChanges(ctx.roster, "")
    return with_turn_start(_build_turn_order_result(pending, {}), pending)


@action("turns start", saves=True)
def start_turns(
    ctx: Context,
    check: Annotated[
        str | None, Option("The check that decides the order.", "CHECK", value_kind=ValueKind.CHECK)
    ] = None,
    *,
    who: GroupParam = EVERYONE,
    order: Annotated[
        OneOrManyNames,
        Option("Start in this order, without rolling.", "a,b,c", value_kind=ValueKind.GROUP),
    ] = None,
    ask: Annotated[bool, Option("Ask the players to roll for their own heroes.")] = False,
    take_half: Annotated[
        bool, Option("Classic: take half the die's size instead of rolling.")
    ] = False,
    secret: SecretParam = False,
    seed: SeedParam = None,
) -> TurnOrder:
    """Roll a check for the order, or initiative where the game has it, or set the order."""
    roster, pending = ctx.roster, ctx.pending
    if order is not None and (check or who not in (None, EVERYONE)):
        message = "{order} sets the turns without a roll, so give it alone."
        raise UsageError(MessageTemplate(message))
    files = ctx.resolve_group(None, order or who or EVERYONE)
    _require_villains_present(files)
    if order is None and who in (None, EVERYONE):  # Omit villains defeated in an earlier fight.
        files = [s for s in files if not (s.sheet.villain and s.sheet.is_at_zero_hp)] or files
    if not (check or order) and any(INITIATIVE in file.sheet.ruleset.checks for file in files):
        check = INITIATIVE
    check = resolve_check([file.sheet for file in files], check) if check else ""
    declaration = Declaration(
        check, takes_no_dc=True, secret=bool(secret), take_half=bool(take_half)
    )
    rolled = _claim_initiative_rolls(pending, files, check)
    expire_effects(pending, None)
    start_durations(pending)
    if any(roll.secret for roll in rolled.values()):
        declaration = declaration._replace(secret=True)
    rest = [file for file in files if file not in rolled]
    pending.excuse_from_calls(lambda row: row.kind == "turns")
    called = _call_for_initiative(pending, rest, declaration) if ask else []
    rest = [file for file in rest if file not in called]
    must_roll = bool(check) and (not (rolled or called) or _can_roll(rest, check))
    faces = ctx.random_faces(seed)
    rolls = roll_each(ctx, rest, declaration, faces) if must_roll else {}
    slots = _build_turn_slots(files, rolled, rolls, may_move=True)
    started = TurnState(
        tuple(sorted(slots, key=lambda slot: slot.sort_key) if check else slots),
        check=check or None,
        secret=declaration.secret,
        resume=_hero_active_after_turns(roster),
    )
    give_turn(pending, started.starting_at_first(roster.ids_able_to_act))
    update_dependent_effects(pending)
    result = _build_turn_order_result(pending, rolls)
    result = result._replace(is_unrolled=not (check or order))
    pending.text = f"the order is {format_list(turn.name for turn in result.order)}"
    if result.calls:
        pending.text = announce_call(public_call(result.calls[0]))
    return result


@action("turns add", saves=True)
def add_turn(
    ctx: Context, who: GroupParam, *, faces: FacesParam = None, seed: SeedParam = None
) -> TurnOrder:
    """Add a latecomer, who rolls what the others rolled."""
    pending, order = ctx.pending, _require_running_turns(ctx.roster)
    named = ctx.resolve_group(None, who or "")
    _require_villains_present(named)
    files = [file for file in named if not order.slot_of(file.character_id)]
    if not files:
        they_are = format_subject([file.name for file in named], "is", "are")
        message = f"{they_are} already in the turn order."
        raise Refusal(message, ErrorCode.NOTHING_TO_DO, request("turns"))
    declaration = Declaration(order.check or "", takes_no_dc=True, secret=order.secret)
    rolled = {} if faces else _claim_initiative_rolls(pending, files, declaration.check)
    rest, rolls = [file for file in files if file not in rolled], {}
    random_faces = ctx.random_faces(seed, faces)
    if _can_roll(rest, declaration.check):
        with open_face_source(faces, random_faces) as source:
            rolls = roll_each(ctx, rest, declaration, source, random_faces)
    elif faces:
        raise _no_initiative_roll_error(order, files)
    for slot in _build_turn_slots(files, rolled, rolls, may_move=not order.has_begun):
        order = order.with_slot(slot)
    pending.set_state(TURNS_FILE, order)
    if not order.has_begun:
        give_turn(pending, order.starting_at_first(ctx.roster.ids_able_to_act))
    pending.text = f"the order gains {format_list(file.name for file in files)}"
    pending.subcommand = Subcommand.ADD_TURN
    return _build_turn_order_result(pending, rolls)


@action("turns end", saves=True)
def end_turns(ctx: Context) -> TurnOrder:
    """End the turns, and make the previously active hero active again."""
    ctx.pending.text = f"ended in round {_require_running_turns(ctx.roster).round}"
    finish_turns(ctx.pending)
    update_dependent_effects(ctx.pending)
    return TurnsEndedResult(ended=tuple(expired_effects(ctx.pending)))


@action("next", saves=True)
def next_turn(ctx: Context, *, seed: SeedParam = None) -> TurnOrder:
    """Give the turn to the next character who can act, and make them active.

    Timed effects end, saves are repeated, and a monster regenerates and rolls its recharges.

    Examples:
        nsbu next
    """
    roster, faces = ctx.roster, ctx.random_faces(seed)
    has_begun = _require_running_turns(roster).has_begun  # A latecomer holds nobody up.
    if not has_begun and (calls := _open_initiative_calls(ctx.pending)):
        message = (
            f"Turns cannot start until {format_subject(calls[0].waiting, 'has', 'have')} rolled."
        )
        raise Refusal(message, ErrorCode.CANNOT_ACT, request("answer", who=HEROES))
    before, able = roster.stored_turns, ids_with_a_turn(roster)
    order = before and before.advanced(able)
    order = order and order.restricted_to(roster.by_id, able)
    if order is None:
        raise Refusal("Nobody in the order can act.", ErrorCode.CANNOT_ACT, request("end_turns"))
    give_turn(ctx.pending, order)
    update_dependent_effects(ctx.pending)
    result = _build_turn_order_result(ctx.pending, {})
    last = before and roster.playable_by_id(before.current)
    if last and any(effect.repeats for effect in last.sheet.effects):
        from nsbu_cli.actions.steps.repeated_saves import repeat_saves  # Only 5e needs it.

        rolls, due = repeat_saves(ctx, last, faces)
        result = result._replace(rolls=rolls, follow_ups=due)
    if (file := roster.by_id[order.current]).sheet.needs_death_saves:
        ctx.warn(f"{file.name} is dying.", request("roll", file.name, check=DEATH_SAVE))
    ctx.pending.text = f"round {order.round}, {file.name}'s turn"
    for each in result.follow_ups:
        label = each.character.sheet.ruleset.check_label(each.save.check)
        ctx.pending.text += f"; {each.character.name} to roll {label} against {each.cause}"
    if unmade := [row for row in ctx.pending.consequences.values() if not row.is_rolled]:
        from nsbu_cli.actions.steps.follow_up_saves import as_follow_ups  # Only 5e needs it.

        earlier = as_follow_ups(ctx, (row for row in unmade if not row.ends))
        result = result._replace(follow_ups=(*result.follow_ups, *earlier))
    return result


def _call_for_initiative(
    pending: PendingChanges, files: list[CharacterFile], declaration: Declaration
) -> list[CharacterFile]:
    if declaration.secret:
        message = "You cannot ask players for a secret roll. Roll for them instead."
        raise Refusal(message, ErrorCode.DOES_NOT_APPLY)
    if not declaration.check:
        asking = request("start_turns", check="wits", ask=True)
        raise Refusal("Say which check the heroes are to roll.", ErrorCode.UNKNOWN_CHECK, asking)
    heroes = [s for s in files if s.is_present_hero and _can_roll([s], declaration.check)]
    if heroes:
        open_call(pending, dict.fromkeys(heroes, declaration), "turns")
    return heroes


def _require_villains_present(files: list[CharacterFile]) -> None:
    """Refuse villains who are away, since the turn order would show players their names."""
    for file in files:
        if file.sheet.villain:
            file.require_not_away()


def _require_running_turns(roster: Roster) -> TurnState:
    if turns := roster.turns:
        return turns
    raise Refusal("No turns are running.", ErrorCode.NO_TURNS, request("start_turns"))


def _claim_initiative_rolls(
    pending: PendingChanges, files: list[CharacterFile], check: str
) -> dict[CharacterFile, Roll]:
    """Return the open initiative rolls that no turn order has used, and mark them as used."""
    rolled = {}
    for file in files:
        roll = file.sheet.valid_open_roll
        if roll and roll.check == check and is_initiative_roll(roll) and not roll.is_placed:
            outcome = mark_used_for_turn_order(open_roll_outcome(pending.sheet_of(file)))
            pending.set_sheet(file, outcome.sheet)
            rolled[file] = roll
    return rolled


def _can_roll(files: list[CharacterFile], check: str) -> bool:
    return any(check in file.sheet.die_by_check and file.sheet.can_act for file in files)


def _no_initiative_roll_error(turns: TurnState, files: list[CharacterFile]) -> Refusal:
    names = format_list(file.name for file in files)
    cause = f"{names} cannot roll {turns.check}" if turns.check else "This order was set by hand"
    message = "{cause}, so there are no dice to enter. Leave out {faces}, and {names} will go last."
    adding = request("add_turn", who=",".join(file.name for file in files))
    explanation = MessageTemplate(message, cause=cause, names=names)
    return Refusal(explanation, ErrorCode.DOES_NOT_APPLY, adding)


def _build_turn_slots(
    files: list[CharacterFile],
    rolled: Mapping[CharacterFile, Roll],
    results: Mapping[CharacterFile, RollResult],
    *,
    may_move: bool,
) -> list[TurnSlot]:
    rolls = {**rolled, **{file: result.outcome.roll for file, result in results.items()}}
    return [
        TurnSlot(file.character_id, file.name, roll.total, roll.bonus, file.sheet.villain, may_move)
        if (roll := rolls.get(file))
        else TurnSlot(file.character_id, file.name, villain=file.sheet.villain)
        for file in files
    ]


def _hero_active_after_turns(roster: Roster) -> str | None:
    if roster.stored_turns:
        return roster.stored_turns.resume
    active = roster.active
    return active.character_id if active and not active.has_value("villain") else None


def _build_turn_order_result(
    pending: PendingChanges, rolls: Mapping[CharacterFile, RollResult]
) -> TurnOrder:
    result = build_turn_order(pending.roster, pending.turns)
    names = [turn.name for turn in result.order]
    in_order = sorted(rolls.values(), key=lambda roll: names.index(roll.character.name))
    ended, calls = tuple(expired_effects(pending)), _open_initiative_calls(pending)
    return result._replace(rolls=tuple(in_order), calls=calls, ended=ended)


def _open_initiative_calls(pending: PendingChanges) -> tuple[Call, ...]:
    return tuple(call for call in current_calls(pending) if call.kind == "turns" and call.waiting)
