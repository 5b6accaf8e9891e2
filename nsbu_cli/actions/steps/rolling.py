"""Rolls declared checks: alone, in a group, in a contest, or in answer to a call."""

import os
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.steps.recording_rolls import record_roll_sides, record_rolls
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import MessageTemplate, Refusal, UsageError
from nsbu_cli.common.name_matching import match_names
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import FaceSource, RandomFaces, open_face_source
from nsbu_cli.rules.called_rolls import CallRow, apply_call_terms
from nsbu_cli.rules.checks.contests import check_forced_on_foe, open_contest
from nsbu_cli.rules.checks.damage import throw_damage
from nsbu_cli.rules.checks.resolver import Outcome, roll_check, throw_check
from nsbu_cli.rules.checks.roll_options import RollOptions, build_declaration
from nsbu_cli.rules.checks.stress_and_injuries import failed_death_saves_error, require_can_act
from nsbu_cli.rules.effects.applying_to_rolls import (
    apply_effect_declarations,
    effect_spellings,
    find_effect,
)
from nsbu_cli.rules.effects.conditions import with_target_effects
from nsbu_cli.rules.scene_and_session_end import record_roll_time, session_seems_over
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, PLAIN_D20
from nsbu_cli.rules.sheets.damage_notation import normalize_damage
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.state_files import CALLS_FILE


def declaration_from_options(options: RollOptions, own: FaceSource, *, secret: bool) -> Declaration:
    """Build a declaration from a roll's options. Damage is rolled now, once for all rollers."""
    damage, no_half, extra = options.get("damage"), options.get("no_half"), options.get("extra")
    if no_half and damage is None:
        raise UsageError(MessageTemplate("{no_half} goes with {damage}."))
    thrown = None if damage is None else throw_damage(damage, own)._replace(is_halved=not no_half)
    declared = build_declaration(**options)  # type: ignore[misc]
    return declared._replace(
        secret=bool(secret), damage=thrown, extra=extra and normalize_damage(extra)
    )


def mark_real_dice(ctx: Context, declared: Declaration, faces: Sequence[int] | None) -> Declaration:
    is_real = faces is not None
    return declared._replace(real_dice=is_real, own_dice=is_real and ctx.is_player)


def roll_one(
    ctx: Context,
    seat: CharacterFile,
    declared: Declaration,
    faces: Sequence[int] | None,
    own: RandomFaces,
    *,
    allow_fatal: bool = True,
) -> RollResult:
    """Roll and record one check, with real dice if `faces` is given.

    `allow_fatal=False` refuses only a fatal injury that no dice decided, as when taking half.
    """
    require_one_chain(declared)
    with open_face_source(faces, own) as source:
        outcomes = roll_outcomes(ctx, {seat: declared}, source, own)
    result = record_roll_sides(ctx, outcomes)
    if not allow_fatal and (roll := result.outcome.roll).took_half and not roll.extra_dice_thrown:
        ctx.forbid_fatal()
    return result


def roll_each(
    ctx: Context,
    seats: list[CharacterFile],
    declared: Declaration,
    faces: FaceSource,
    own: FaceSource | None = None,
) -> dict[CharacterFile, RollResult]:
    """Roll and record the check for each character who has it and can act."""
    return record_rolls(
        ctx, roll_outcomes(ctx, declare_for_able_rollers(ctx, seats, declared), faces, own or faces)
    )


def declare_for_able_rollers(
    ctx: Context, seats: list[CharacterFile], declared: Declaration
) -> dict[CharacterFile, Declaration]:
    able = []
    seats = [seat for seat in seats if declared.check in seat.sheet.die_by_check]
    due = [
        s
        for s in seats
        if not _is_needless_death_save(s.sheet.as_visible_to_roll(declared), declared.check)
    ]
    for seat in due or seats:
        if seat.sheet.can_act:
            able.append(seat)
        else:
            ctx.warn(f"{seat.name} is out of action, and does not roll.")
    if not able:
        raise Refusal(
            f"Nobody who has {declared.check} can act.", ErrorCode.CANNOT_ACT, request("party")
        )
    return {seat: with_held_effects_only(declared, seat, able) for seat in able}


def roll_outcomes(
    ctx: Context, rollers: Mapping[CharacterFile, Declaration], faces: FaceSource, own: FaceSource
) -> dict[CharacterFile, Outcome]:
    """Roll each character's check, applying the terms of any call that it answers."""
    outcomes: dict[CharacterFile, Outcome] = {}
    calls, sheets = ctx.pending.calls, prepare_rollers(ctx, list(rollers))
    is_hidden = _involves_hidden_villain(ctx, rollers)
    for sheet, (seat, declared) in zip(sheets, rollers.items(), strict=True):
        declared = declared._replace(secret=declared.secret or is_hidden)
        row = None if declared.takes_no_dc else find_matching_call(ctx, seat, declared)
        if row and ctx.is_player:  # An effect may take half for them.
            invoked = [find_effect(sheet, name, declared.check) for name in declared.effects]
            declared = apply_effect_declarations(declared, invoked)
        declared = apply_call_terms(row, declared, by_player=ctx.is_player) if row else declared
        if declared.target and (target := ctx.roster.by_id.get(declared.target.who)):
            declared = with_target_effects(declared, sheet, ctx.pending.sheet_of(target))
        _check_zero_hit_points(ctx, sheet.as_visible_to_roll(declared), declared.check)
        outcomes[seat] = roll_check(sheet, declared, faces, own)
        if row and (rival := calls.rival_of(row)):
            if forced := check_forced_on_foe(sheet, declared):
                outcomes |= _force_defense_check(ctx, rival, forced, own)
            outcomes |= _resolve_called_contest(ctx, seat, rival, outcomes)
    ctx.pending.set_rollers(list(outcomes))
    return outcomes


def find_matching_call(ctx: Context, seat: CharacterFile, declared: Declaration) -> CallRow | None:
    """Return the call row that this roll would answer, if any."""
    row = None if declared.secret else ctx.pending.calls.waiting_for(seat.character_id)
    if not (row and row.terms.check == declared.check):
        return None
    is_at_another = row.terms.target and declared.target not in (None, row.terms.target)
    return None if is_at_another and ctx.is_player else row


def _force_defense_check(
    ctx: Context, row: CallRow, check: str, own: FaceSource
) -> dict[CharacterFile, Outcome]:
    """Make the other side of a called contest defend with `check`. A villain rerolls at once."""
    seat = ctx.roster.by_id[row.who]
    if check not in seat.sheet.die_by_check:
        raise Refusal(f"{seat.name} has no {check} to defend with.", ErrorCode.DOES_NOT_APPLY)
    if row.state != "waiting" and not row.villain:
        raise Refusal(f"{seat.name} has rolled already.", ErrorCode.TOO_LATE)
    terms = row.terms._replace(check=check, is_defense=True, effects=())
    ctx.pending.set_state(CALLS_FILE, ctx.pending.calls.with_rows([row._replace(terms=terms)]))
    if not row.villain:
        return {}
    return {seat: roll_check(seat.sheet, terms._replace(call=row.call), own)}


def _resolve_called_contest(
    ctx: Context, seat: CharacterFile, theirs: CallRow, outcomes: Mapping[CharacterFile, Outcome]
) -> dict[CharacterFile, Outcome]:
    """Judge a called contest once both sides have rolled. A closed roll is left unchanged."""
    mine, rival = outcomes[seat], ctx.roster.by_id[theirs.who]
    sheet = outcomes[rival].sheet if rival in outcomes else rival.sheet
    live = (
        sheet.valid_open_roll
        if sheet.valid_open_roll and sheet.valid_open_roll.call == theirs.call
        else None
    )
    if not (live or theirs.roll):
        return {}
    roll = (live or Roll.model_validate(theirs.roll)).changed(ruling=None)
    thrown = {seat.character_id: (mine.sheet, mine.roll), rival.character_id: (sheet, roll)}
    whos = [row.who for row in ctx.pending.calls.rows_of(theirs.call)]
    sides = dict(
        zip(whos, open_contest(thrown[whos[0]], thrown[whos[1]], whos, theirs.call), strict=True)
    )
    earlier = (
        sides[rival.character_id]
        if rival in outcomes
        else sides[rival.character_id]._replace(new_dice=0)
    )
    return {seat: sides[seat.character_id]} | ({rival: earlier} if live else {})


def roll_contest(
    ctx: Context,
    sides: Mapping[CharacterFile, Declaration],
    real_faces: Sequence[Sequence[int] | None],
    own: RandomFaces,
) -> RollResult:
    seats, thrown = list(sides), []
    sheets, names = prepare_rollers(ctx, seats), ("faces", "their_faces")
    for seat, sheet, faces, name in zip(seats, sheets, real_faces, names, strict=True):
        secret = sides[seat].secret or _involves_hidden_villain(ctx, sides)
        declared = sides[seat]._replace(real_dice=faces is not None, secret=secret)
        row = None if ctx.is_player else find_matching_call(ctx, seat, declared)
        rival = row and ctx.pending.calls.rival_of(row)
        if row and (
            row.kind == "check" or (rival and rival.who in (s.character_id for s in seats))
        ):
            declared = apply_call_terms(row, declared, by_player=False)
        require_one_chain(declared)
        _check_zero_hit_points(ctx, sheet.as_visible_to_roll(declared), declared.check)
        with open_face_source(faces, own, name) as source:
            thrown.append(throw_check(sheet, declared, source, own))
    mark = os.urandom(6).hex()
    outcomes = open_contest(thrown[0], thrown[1], [seat.character_id for seat in seats], mark)
    return record_roll_sides(ctx, dict(zip(seats, outcomes, strict=True)))


def with_held_effects_only(
    declared: Declaration, seat: CharacterFile, group: Sequence[CharacterFile]
) -> Declaration:
    """Drop the effects that this character lacks and another in the group holds.

    An effect that nobody holds is kept, so that it raises an error later.
    """

    def holds(holder: CharacterFile, name: str) -> bool:
        return bool(match_names(name, effect_spellings(holder.sheet)))

    own = [n for n in declared.effects if holds(seat, n) or not any(holds(s, n) for s in group)]
    return declared._replace(effects=tuple(own))


def prepare_rollers(ctx: Context, seats: list[CharacterFile]) -> list[Sheet]:
    """Record these characters as the last rollers, and return their sheets with the roll time."""
    ctx.pending.set_rollers(seats)
    now = datetime.now(UTC)
    rested = [s.name for s in seats if session_seems_over(s.sheet, now) and not s.sheet.villain]
    if rested:
        alone = [request("undo", rested[0]), request("end_session", rested[0])]
        ctx.warn(
            f"{format_list(rested)} last rolled over half a day ago, and dice reset between "
            f"sessions.\n"
            "If this is a new one, take the roll back and end the old one.",
            *(alone if len(seats) == 1 else [request("undo"), request("end_session", who=HEROES)]),
        )
    return [record_roll_time(ctx.pending.sheet_of(seat), now) for seat in seats]


def require_one_chain(declared: Declaration) -> None:
    if declared.real_dice and not declared.own_dice and (declared.extra_dice or declared.take_half):
        raise UsageError(
            MessageTemplate(
                "Real dice give the faces of one chain, so they do not go with {take_half} or "
                "extra dice. Give an extra die's face as a number: {bonus} 3."
            )
        )


def validate_death_save(sheet: Sheet, check: str) -> None:
    """Refuse a death save from someone who is not dying."""
    if not _is_needless_death_save(sheet, check):
        return
    if sheet.has_failed_death_saves:
        raise failed_death_saves_error(sheet)
    require_can_act(sheet)
    state = "is stable, so their death saves are settled" if sheet.is_stable else "is not dying"
    raise Refusal(f"{sheet.name} {state}.", ErrorCode.NOTHING_TO_DO)


def _is_needless_death_save(sheet: Sheet, check: str) -> bool:
    return (
        check == DEATH_SAVE
        and sheet.die_by_check[check] == PLAIN_D20
        and not sheet.needs_death_saves
    )


def _check_zero_hit_points(ctx: Context, sheet: Sheet, check: str) -> None:
    validate_death_save(sheet, check)
    if sheet.is_at_zero_hp and sheet.can_act and not check.endswith("-save"):
        state = "dying" if sheet.needs_death_saves else "down"
        ctx.warn(f"{sheet.name} is {state}, at 0 hit points.")


def _involves_hidden_villain(ctx: Context, rollers: Mapping[CharacterFile, Declaration]) -> bool:
    targets = (ctx.roster.by_id.get(t.target.who) for t in rollers.values() if t.target)
    return any(seat and seat.sheet.is_hidden for seat in (*rollers, *targets))
