"""Rolls declared checks: alone, in a group, in a contest, or in answer to a call."""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from nsbu_cli.actions.framework.context import HEROES, Context
from nsbu_cli.actions.framework.results import GroupRoll, RollResult, sort_highest_first
from nsbu_cli.actions.steps.recording_rolls import record_roll_sides, record_rolls
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.name_matching import match_names
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import FaceSource, RandomFaces, open_face_source
from nsbu_cli.rules.called_rolls import CallRow, apply_call_terms
from nsbu_cli.rules.checks.contests import check_forced_on_foe, open_contest, with_matched_dice
from nsbu_cli.rules.checks.damage import throw_damage
from nsbu_cli.rules.checks.resolver import Outcome, roll_check, throw_check
from nsbu_cli.rules.checks.roll_options import RollOptions, build_declaration
from nsbu_cli.rules.checks.setup import set_up_check
from nsbu_cli.rules.checks.stress_and_injuries import failed_death_saves_error, require_can_act
from nsbu_cli.rules.effects.applying_to_rolls import (
    apply_effect_declarations,
    effect_spellings,
    find_effect,
)
from nsbu_cli.rules.effects.conditions import with_target_effects
from nsbu_cli.rules.sheets.attacks import DEATH_SAVE, PLAIN_D20
from nsbu_cli.rules.sheets.damage_notation import normalize_damage
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.sheets.sheet_warnings import record_roll_time, session_seems_over
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.state_files import CALLS_FILE


def declaration_from_options(
    options: RollOptions, random_faces: FaceSource, *, secret: bool
) -> Declaration:
    """Build a declaration from a roll's options. Damage is rolled now, once for all rollers."""
    damage, no_half, extra = options.get("damage"), options.get("no_half"), options.get("extra")
    if no_half and damage is None:
        raise UsageError(MessageTemplate("{no_half} goes with {damage}."))
    thrown = (
        None
        if damage is None
        else throw_damage(damage, random_faces)._replace(is_halved=not no_half)
    )
    declaration = build_declaration(**options)  # type: ignore[misc]
    return declaration._replace(
        secret=bool(secret), damage=thrown, extra=extra and normalize_damage(extra)
    )


def mark_real_dice(
    ctx: Context, declaration: Declaration, faces: Sequence[int] | None
) -> Declaration:
    is_real = faces is not None
    return declaration._replace(real_dice=is_real, own_dice=is_real and ctx.is_player)


def roll_one(
    ctx: Context,
    file: CharacterFile,
    declaration: Declaration,
    faces: Sequence[int] | None,
    random_faces: RandomFaces,
    *,
    allow_fatal: bool = True,
) -> RollResult:
    """Roll and record one check, with real dice if `faces` is given.

    `allow_fatal=False` refuses only a fatal injury that no dice decided, as when taking half.
    """
    require_one_chain(declaration)
    with open_face_source(faces, random_faces) as source:
        outcomes = roll_outcomes(ctx, {file: declaration}, source, random_faces)
    result = record_roll_sides(ctx, outcomes)
    if not allow_fatal and (roll := result.outcome.roll).took_half and not roll.extra_dice_thrown:
        ctx.forbid_fatal()
    return result


def roll_each(
    ctx: Context,
    files: list[CharacterFile],
    declaration: Declaration,
    faces: FaceSource,
    random_faces: FaceSource | None = None,
) -> dict[CharacterFile, RollResult]:
    """Roll and record the check for each character who has it and can act."""
    return record_rolls(
        ctx,
        roll_outcomes(
            ctx, declare_for_able_rollers(ctx, files, declaration), faces, random_faces or faces
        ),
    )


def declare_for_able_rollers(
    ctx: Context, files: list[CharacterFile], declaration: Declaration
) -> dict[CharacterFile, Declaration]:
    able = []
    files = [file for file in files if declaration.check in file.sheet.die_by_check]
    due = [
        s
        for s in files
        if not _is_needless_death_save(s.sheet.as_visible_to_roll(declaration), declaration.check)
    ]
    for file in due or files:
        if file.sheet.can_act:
            able.append(file)
        else:
            ctx.warn(f"{file.name} is out of action, and does not roll.")
    if not able:
        message = f"Everyone who would roll {declaration.check} is out of action."
        raise Refusal(message, ErrorCode.CANNOT_ACT, request("party"))
    return {file: with_held_effects_only(declaration, file, able) for file in able}


def roll_group(
    ctx: Context,
    rollers: Mapping[CharacterFile, Declaration],
    faces: FaceSource,
    random_faces: FaceSource,
) -> GroupRoll:
    """Roll and record the checks that end a request. A preview only sets them up."""
    if ctx.is_preview and faces is random_faces:  # Real faces are checked by using them.
        checks = _final_declarations(ctx, rollers, random_faces)
        return GroupRoll((), setups=tuple(set_up_check(s, terms) for _, s, terms, _ in checks))
    rolls = record_rolls(ctx, roll_outcomes(ctx, rollers, faces, random_faces))
    return GroupRoll(sort_highest_first(rolls.values()))


def roll_outcomes(
    ctx: Context,
    rollers: Mapping[CharacterFile, Declaration],
    faces: FaceSource,
    random_faces: FaceSource,
) -> dict[CharacterFile, Outcome]:
    """Roll each character's check, and judge any called contest that it completes."""
    outcomes: dict[CharacterFile, Outcome] = {}
    calls = ctx.pending.calls
    for file, sheet, declaration, row in _final_declarations(ctx, rollers, random_faces):
        outcomes[file] = _roll_check(ctx, sheet, declaration, faces, random_faces)
        if row and (rival := calls.rival_of(row)):
            if forced := check_forced_on_foe(sheet, declaration):
                outcomes |= _force_defense_check(ctx, rival, forced, random_faces)
            outcomes |= _resolve_called_contest(ctx, file, rival, outcomes)
    ctx.pending.set_rollers(list(outcomes))
    return outcomes


def _final_declarations(
    ctx: Context, rollers: Mapping[CharacterFile, Declaration], random_faces: FaceSource
) -> Iterator[tuple[CharacterFile, Sheet, Declaration, CallRow | None]]:
    """Add to each declaration the terms of its call, its target and any save that is due."""
    sheets, is_hidden = prepare_rollers(ctx, list(rollers)), _involves_hidden_villain(ctx, rollers)
    for sheet, (file, declaration) in zip(sheets, rollers.items(), strict=True):
        declaration = declaration._replace(secret=declaration.secret or is_hidden)
        row = None if declaration.takes_no_dc else find_matching_call(ctx, file, declaration)
        if row and ctx.is_player:  # An effect may take half for them.
            invoked = [find_effect(sheet, name, declaration.check) for name in declaration.effects]
            declaration = apply_effect_declarations(declaration, invoked)
        if row:
            declaration = apply_call_terms(row, declaration, by_player=ctx.is_player)
        if declaration.target and (target := ctx.roster.by_id.get(declaration.target.who)):
            declaration = with_target_effects(declaration, sheet, ctx.pending.sheet_of(target))
        if sheet.ruleset.has_hit_points and not declaration.takes_no_dc:
            declaration = _with_due_save(ctx, file, declaration, random_faces)
        _check_zero_hit_points(ctx, sheet.as_visible_to_roll(declaration), declaration.check)
        if ctx.is_player and declaration.check == DEATH_SAVE and not row:
            _require_death_save_due(ctx, sheet)
        yield file, sheet, declaration, row


def _matched_sheet(ctx: Context, sheet: Sheet, declaration: Declaration) -> Sheet:
    heroes = (file.sheet for file in ctx.roster.characters if file.is_present_hero)
    return with_matched_dice(sheet, declaration, heroes)


def _roll_check(
    ctx: Context,
    sheet: Sheet,
    declared: Declaration,
    faces: FaceSource,
    own: FaceSource | None = None,
) -> Outcome:
    """Roll a check. A monster that matches the heroes rolls their dice, and keeps its own."""
    matched = _matched_sheet(ctx, sheet, declared)
    outcome = roll_check(matched, declared, faces, own)
    if matched is sheet:
        return outcome
    restored = outcome.sheet.with_open_roll(outcome.sheet.open_roll, dice=sheet.dice)
    return outcome._replace(sheet=restored, roll=restored.open_roll or outcome.roll)


def _with_due_save(
    ctx: Context, file: CharacterFile, declaration: Declaration, random_faces: FaceSource
) -> Declaration:
    """A save may be one that is due. Any other roll shows that those were passed over."""
    if not declaration.check.endswith("-save"):
        before = ctx.pending.consequences
        ctx.pending.drop_due_saves([file])
        for key in sorted(before.keys() - ctx.pending.consequences.keys()):
            ctx.warn(
                f"{file.name} did not roll the save for {before[key].cause}, "
                "and nsbu no longer asks for it."
            )
        return declaration
    from nsbu_cli.actions.steps.follow_up_saves import with_due_save  # A check need not load it.

    return with_due_save(ctx, file, declaration, random_faces)


def find_matching_call(
    ctx: Context, file: CharacterFile, declaration: Declaration
) -> CallRow | None:
    """Return the call row that this roll would answer, if any."""
    row = None if declaration.secret else ctx.pending.calls.waiting_for(file.character_id)
    if not (row and row.terms.check == declaration.check):
        return None
    is_at_another = row.terms.target and declaration.target not in (None, row.terms.target)
    return None if is_at_another and ctx.is_player else row


def _force_defense_check(
    ctx: Context, row: CallRow, check: str, random_faces: FaceSource
) -> dict[CharacterFile, Outcome]:
    """Make the other side of a called contest defend with `check`. A villain rerolls at once."""
    file = ctx.roster.by_id[row.who]
    if check not in file.sheet.die_by_check:
        raise Refusal(f"{file.name} has no {check} to defend with.", ErrorCode.DOES_NOT_APPLY)
    if row.state != "waiting" and not row.villain:
        raise Refusal(f"{file.name} has rolled already.", ErrorCode.TOO_LATE)
    terms = row.terms._replace(check=check, is_defense=True, effects=())
    ctx.pending.set_state(CALLS_FILE, ctx.pending.calls.with_rows([row._replace(terms=terms)]))
    if not row.villain:
        return {}
    return {file: _roll_check(ctx, file.sheet, terms._replace(call=row.call), random_faces)}


def _resolve_called_contest(
    ctx: Context, file: CharacterFile, theirs: CallRow, outcomes: Mapping[CharacterFile, Outcome]
) -> dict[CharacterFile, Outcome]:
    """Judge a called contest once both sides have rolled. A closed roll is left unchanged."""
    mine, rival = outcomes[file], ctx.roster.by_id[theirs.who]
    sheet = outcomes[rival].sheet if rival in outcomes else rival.sheet
    live = (
        sheet.valid_open_roll
        if sheet.valid_open_roll and sheet.valid_open_roll.call == theirs.call
        else None
    )
    if not (live or theirs.roll):
        return {}
    roll = (live or Roll.model_validate(theirs.roll)).changed(ruling=None)
    thrown = {file.character_id: (mine.sheet, mine.roll), rival.character_id: (sheet, roll)}
    character_ids = [row.who for row in ctx.pending.calls.rows_of(theirs.call)]
    sides = dict(
        zip(
            character_ids,
            open_contest(
                thrown[character_ids[0]], thrown[character_ids[1]], character_ids, theirs.call
            ),
            strict=True,
        )
    )
    earlier = (
        sides[rival.character_id]
        if rival in outcomes
        else sides[rival.character_id]._replace(new_dice=0)
    )
    return {file: sides[file.character_id]} | ({rival: earlier} if live else {})


def roll_contest(
    ctx: Context,
    sides: Mapping[CharacterFile, Declaration],
    real_faces: Sequence[Sequence[int] | None],
    random_faces: RandomFaces,
) -> RollResult:
    files, thrown = list(sides), []
    sheets, names = prepare_rollers(ctx, files), ("faces", "their_faces")
    for file, sheet, faces, name in zip(files, sheets, real_faces, names, strict=True):
        secret = sides[file].secret or _involves_hidden_villain(ctx, sides)
        declaration = sides[file]._replace(real_dice=faces is not None, secret=secret)
        row = None if ctx.is_player else find_matching_call(ctx, file, declaration)
        rival = row and ctx.pending.calls.rival_of(row)
        if row and (
            row.kind == "check" or (rival and rival.who in (s.character_id for s in files))
        ):
            declaration = apply_call_terms(row, declaration, by_player=False)
        require_one_chain(declaration)
        _check_zero_hit_points(ctx, sheet.as_visible_to_roll(declaration), declaration.check)
        has_hero = not all(side.villain for side in sheets)
        matched = _matched_sheet(ctx, sheet, declaration) if has_hero else sheet
        with open_face_source(faces, random_faces, name) as source:
            charged, roll = throw_check(matched, declaration, source, random_faces)
        thrown.append((charged.changed(dice=sheet.dice), roll))
    contest_id = os.urandom(6).hex()
    outcomes = open_contest(thrown[0], thrown[1], [file.character_id for file in files], contest_id)
    return record_roll_sides(ctx, dict(zip(files, outcomes, strict=True)))


def with_held_effects_only(
    declaration: Declaration, file: CharacterFile, group: Sequence[CharacterFile]
) -> Declaration:
    """Drop the effects that this character lacks and another in the group holds.

    An effect that nobody holds is kept, so that it raises an error later.
    """

    def holds(holder: CharacterFile, name: str) -> bool:
        return bool(match_names(name, effect_spellings(holder.sheet)))

    effects = [
        n for n in declaration.effects if holds(file, n) or not any(holds(s, n) for s in group)
    ]
    return declaration._replace(effects=tuple(effects))


def prepare_rollers(ctx: Context, files: list[CharacterFile]) -> list[Sheet]:
    """Record these characters as the last rollers, and return their sheets with the roll time."""
    ctx.pending.set_rollers(files)
    now = datetime.now(UTC)
    idle = [s.name for s in files if session_seems_over(s.sheet, now) and not s.sheet.villain]
    if idle:
        alone = [request("undo", idle[0]), request("end_session", idle[0])]
        ctx.warn(
            f"{format_list(idle)} last rolled over half a day ago, and dice reset between "
            f"sessions.\n"
            "If this is a new session, undo the roll and end the old session first.",
            *(alone if len(files) == 1 else [request("undo"), request("end_session", who=HEROES)]),
        )
    return [record_roll_time(ctx.pending.sheet_of(file), now) for file in files]


def require_one_chain(declaration: Declaration) -> None:
    if (
        declaration.real_dice
        and not declaration.own_dice
        and (declaration.extra_dice or declaration.take_half)
    ):
        raise UsageError(
            MessageTemplate(
                "Real dice give only the main die's rolls, so they cannot be used "
                "with {take_half} or "
                "extra dice. Give an extra die's result as a number: {bonus} 3."
            )
        )


def validate_death_save(sheet: Sheet, check: str) -> None:
    """Refuse a death save from someone who is not dying."""
    if not _is_needless_death_save(sheet, check):
        return
    if sheet.has_failed_death_saves:
        raise failed_death_saves_error(sheet)
    require_can_act(sheet)
    state = "is stable, and needs no more death saves" if sheet.is_stable else "is not dying"
    raise Refusal(f"{sheet.name} {state}.", ErrorCode.NOTHING_TO_DO)


def _require_death_save_due(ctx: Context, sheet: Sheet) -> None:
    from nsbu_cli.actions.steps.turn_options import TurnOptions  # A plain roll needs none.

    if refusal := TurnOptions.at_table(ctx.roster, sheet).why_no_death_save():
        raise refusal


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
    return any(file and file.sheet.is_hidden for file in (*rollers, *targets))
