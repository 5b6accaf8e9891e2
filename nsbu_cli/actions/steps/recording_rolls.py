"""Records judged rolls in the pending changes, and builds their `RollResult`s."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from nsbu_cli.actions.framework.context import CharacterRef, Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.steps.call_updates import (
    build_call_result,
    log_group_outcome,
    record_call_answer,
)
from nsbu_cli.actions.steps.turn_updates import build_turn_order, update_turn_order_for_roll
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.dice.face_sources import FaceSource, open_face_source
from nsbu_cli.rules.checks.boost_prices import payer_for
from nsbu_cli.rules.checks.contests import are_in_same_contest, rejudge_rival
from nsbu_cli.rules.checks.resolver import (
    Outcome,
    apply_attack_to_target,
    build_roll_record,
    open_roll_outcome,
    with_roll,
)
from nsbu_cli.rules.checks.verdict import calculate_verdict
from nsbu_cli.rules.effects.applying_to_rolls import grow_lent_die
from nsbu_cli.rules.hit_points import copy_hp_state
from nsbu_cli.rules.odds.useful_spends import spend_options
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster


def last_roller(ctx: Context, character: CharacterRef) -> CharacterFile:
    """Return the named character, or else whoever rolled last."""
    roster = ctx.roster
    if ctx.is_named(character) or not roster.log_index.rollers:
        return ctx.resolve_character(character)
    files = _default_contest_side(roster.rollers) if len(roster.rollers) == 2 else roster.rollers
    question = "Say whose roll you mean with {character}"
    if not files:
        message = f"Whoever rolled last has left the table. {question}."
        raise Refusal(MessageTemplate(message), ErrorCode.WHO)
    if len(files) > 1:
        message = f"Several characters rolled together. {question}: {{names}}."
        names = format_list((file.name for file in files), "or")
        raise Refusal(MessageTemplate(message, names=names), ErrorCode.WHO)
    return ctx.use_character(files[0])


def _default_contest_side(pair: list[CharacterFile]) -> list[CharacterFile]:
    """Pick a contest's only hero, or else its losing side. Return both if it is no contest."""
    sides = {}
    for file, other in (pair, pair[::-1]):
        roll = None if file.problem else file.sheet.valid_open_roll
        if roll and roll.contest and roll.contest.rival == other.character_id:
            has_won = bool(calculate_verdict(roll, file.sheet.ruleset).passed)
            sides[file] = file.sheet.villain, has_won
    if not sides:
        return pair
    heroes = [file for file in pair if not file.has_value("villain")]
    return heroes if len(heroes) == 1 else [min(sides, key=sides.__getitem__)]


@contextmanager
def continued_face_sources(
    ctx: Context,
    file: CharacterFile,
    faces: Sequence[int] | None,
    seed: int | None,
    keep_real: bool,
) -> Iterator[tuple[FaceSource, FaceSource]]:
    """Yield two face sources: one that continues an open roll's chain, and one for extra dice.

    With `keep_real`, a chain that began with real dice can only continue with real dice.
    """
    random_faces, roll = ctx.random_faces(seed, faces), file.sheet.valid_open_roll
    is_real = keep_real and seed is None and roll and roll.real_dice
    with open_face_source(() if faces is None and is_real else faces, random_faces) as source:
        yield source, random_faces


def mark_player_dice(ctx: Context, outcome: Outcome, faces: Sequence[int] | None) -> Outcome:
    """Mark the roll as using a player's real dice, or unmark it if nsbu threw the new dice."""
    if outcome.roll.own_dice and outcome.new_dice and not faces:
        return with_roll(outcome, outcome.roll.changed(real_dice=False, own_dice=False))
    if not (ctx.is_player and faces):
        return outcome
    return with_roll(outcome, outcome.roll.changed(real_dice=True, own_dice=True))


def record_roll(ctx: Context, file: CharacterFile, outcome: Outcome) -> RollResult:
    """Record a roll and its consequences, and rejudge the other side if it is in a contest."""
    rival, answer = _rival_of(ctx.roster, outcome.roll), None
    if rival:
        outcome, answer = rejudge_rival(outcome, file.character_id, ctx.pending.sheet_of(rival))
    return record_roll_sides(ctx, {file: outcome} | ({rival: answer} if rival and answer else {}))


def record_roll_sides(ctx: Context, sides: Mapping[CharacterFile, Outcome]) -> RollResult:
    """Record one roll or both sides of a contest. The acting character's side comes first."""
    first, *others = record_rolls(ctx, sides).values()
    if (turns := ctx.pending.turns) and turns != ctx.roster.turns and first.outcome.roll.is_placed:
        first = first._replace(turns=build_turn_order(ctx.roster, turns))
    return first._replace(against=others[0]) if others else first


def record_rolls(
    ctx: Context, outcomes: Mapping[CharacterFile, Outcome]
) -> dict[CharacterFile, RollResult]:
    pending = ctx.pending
    recorded: dict[CharacterFile, tuple[Outcome, RollRecord]] = {}
    # Attacks go last, or recording a target's own roll would overwrite the damage.
    for file, outcome in sorted(outcomes.items(), key=lambda item: bool(item[1].roll.target)):
        if outcome.roll.target and recorded:  # An earlier roll in this group may have hit them.
            outcome = outcome._replace(sheet=copy_hp_state(outcome.sheet, pending.sheet_of(file)))
        outcome = update_turn_order_for_roll(pending, file, outcome)
        outcome = _record_attack_on_target(ctx, file, outcome)
        sheet, record = outcome.sheet, build_roll_record(outcome)
        record = record._replace(suites_opened=suites_unlocked_by_roll(pending, file, sheet))
        if record.secret and not sheet.villain:
            is_new = pending.command in ROLL_OPENING_COMMANDS
            held = sheet.held.with_roll_record(record, is_new=is_new)
            outcome = outcome._replace(sheet=sheet.changed(held=held))
        pending.set_sheet(file, outcome.sheet, record)
        if record.call:
            record_call_answer(pending, file, outcome.roll, record)
        recorded[file] = outcome, record
    for roll in (outcome.roll for outcome in outcomes.values()):
        if roll.chain[1:] and (lender := ctx.roster.playable_by_id(roll.lender)):
            pending.set_sheet(lender, grow_lent_die(roll, pending.sheet_of(lender)))
    consequence_ids = {}
    for file, (outcome, _) in recorded.items():
        roll = outcome.roll
        is_about_a_spell = any(term.rule.is_concentration for term in roll.terms)
        if roll.target or roll.damage or roll.consequence or roll.is_death_save or is_about_a_spell:
            # A plain check need not load this.
            from nsbu_cli.actions.steps.roll_consequences import apply_consequences

            consequence_ids[file] = apply_consequences(ctx, file, outcome)
    hidden = {row.call for row in pending.calls.waiting if row.hides_dc}
    for file, (outcome, record) in recorded.items():
        recorded[file] = outcome._replace(sheet=pending.sheet_of(file)), record
        if record.call in hidden:
            pending.set_sheet(file, pending.sheet_of(file), record._replace(hides_dc=True))
    # Build results last: friends' tokens are known only once all the rolls are recorded.
    results = {
        file: _build_roll_result(ctx, pending, file, *both) for file, both in recorded.items()
    }
    return {
        file: _attach_consequences(ctx, result, consequence_ids.get(file))
        for file, result in results.items()
    }


def _record_attack_on_target(ctx: Context, file: CharacterFile, outcome: Outcome) -> Outcome:
    """Apply an attack to its target's pending sheet."""
    if target := _target_of(ctx.roster, outcome.roll):
        sheet = ctx.pending.sheet_of(target)
        outcome, sheet = apply_attack_to_target(outcome, file.character_id, sheet)
        ctx.pending.set_sheet(target, sheet)
    return outcome


def _attach_consequences(ctx: Context, result: RollResult, row_id: str | None) -> RollResult:
    if target := _target_of(ctx.roster, result.outcome.roll):
        result = result._replace(
            target_change=ctx.update_sheet(target, ctx.pending.sheet_of(target))
        )
    if row_id:
        from nsbu_cli.actions.steps.roll_consequences import with_consequences

        result = with_consequences(ctx, result, row_id)
    if result.record.call and (call := build_call_result(ctx.pending, result.record.call)):
        result = result._replace(call=call)
        log_group_outcome(ctx.pending, call)
    return result


def _target_of(roster: Roster, roll: Roll) -> CharacterFile | None:
    return roster.playable_by_id(roll.target.who) if roll.target else None


def build_open_roll_result(
    ctx: Context, file: CharacterFile, friend: CharacterFile | None = None
) -> RollResult:
    """Build the open roll's result, with the spends available to the roller or to `friend`."""
    roster = ctx.roster

    def build_result(side: CharacterFile, payer: CharacterFile | None = None) -> RollResult:
        outcome = open_roll_outcome(side.sheet)
        record = build_roll_record(outcome)
        return _build_roll_result(ctx, PendingChanges(roster, ""), side, outcome, record, payer)

    result, rival = build_result(file, friend), open_contest_rival(roster, file)
    return result._replace(against=build_result(rival)) if rival else result


def open_contest_rival(roster: Roster, file: CharacterFile) -> CharacterFile | None:
    """Return the rival in this character's contest, if both rolls are still open."""
    roll = file.sheet.valid_open_roll
    if not (roll and (rival := _rival_of(roster, roll))):
        return None
    is_open = are_in_same_contest(roll, file.character_id, rival.sheet.valid_open_roll)
    return rival if is_open else None


def _rival_of(roster: Roster, roll: Roll) -> CharacterFile | None:
    return roster.playable_by_id(roll.contest.rival) if roll.contest else None


def _build_roll_result(
    ctx: Context,
    pending: PendingChanges,
    file: CharacterFile,
    outcome: Outcome,
    record: RollRecord,
    friend: CharacterFile | None = None,
) -> RollResult:
    payer = friend.sheet if friend else None
    can_spend = outcome.sheet.open_roll is not None and not ctx.is_simulated
    has_failed = can_spend and outcome.verdict.passed is False and not (friend or ctx.is_dry_run)
    friends = _possible_helpers(pending, file, outcome) if has_failed else {}
    found = []
    if has_failed and (friends or outcome.sheet.effects):
        from nsbu_cli.rules.odds.rescue_offers import rescue_offers  # Not for a plain roll.

        budget = _offer_search_budget(pending.roster, outcome.sheet)
        found = rescue_offers(outcome, friends.values(), budget)
    paying = {offer.name for offer in found if offer.kind == "friend"}
    return RollResult(
        ctx.build_character_result(file, outcome.sheet),
        record,
        tuple(spend_options(outcome, payer)) if can_spend else (),
        outcome,
        payer_for(outcome, payer),
        tuple(found),
        FrozenDict(
            (s.name, ctx.build_character_result(s, sheet))
            for s, sheet in friends.items()
            if s.name in paying
        ),
        friend=ctx.build_character_result(friend) if friend else None,
        is_new=file.is_new,
    )


def _offer_search_budget(roster: Roster, roller: Sheet) -> int:
    """Return this roller's share of the search steps, since all with effects may roll at once."""
    if not roller.effects:
        return 0
    sharers = sum(
        file.has_value("effects") and file.sheet.villain == roller.villain
        for file in roster.characters
    )
    return limits.OFFER_STEPS // max(1, sharers)


def _possible_helpers(
    pending: PendingChanges, file: CharacterFile, outcome: Outcome
) -> dict[CharacterFile, Sheet]:
    """Return the present heroes who could help. If the game forbids help, they need an effect."""
    if outcome.sheet.villain:
        return {}
    contest, anyone = outcome.roll.contest, outcome.sheet.ruleset.help_per_point is not None
    files = [
        other
        for other in pending.roster.characters
        if other is not file and (anyone or other.has_value("effects")) and other.is_present_hero
        if not (contest and contest.rival == other.character_id)
    ]
    return {s: pending.sheet_of(s) for s in files if s.sheet.rules == outcome.sheet.rules}


def suites_unlocked_by_roll(
    pending: PendingChanges, file: CharacterFile, after: Sheet
) -> tuple[str, ...]:
    before = pending.sheet_of(file)
    has_grown = max(after.all_dice.values()) > max(before.all_dice.values())
    if not (has_grown and after.ruleset.catalogue and after.ruleset.has_purchases):
        return ()
    from nsbu_cli.rules.effects import gaining_and_losing  # It is seldom needed.

    present = pending.roster.present_heroes
    others = [
        pending.sheet_of(s) for s in present if s is not file and s.sheet.rules == after.rules
    ]
    levels = (gaining_and_losing.suite_unlock_die_size([own, *others]) for own in (before, after))
    return gaining_and_losing.newly_unlocked_suites(after, *levels) if file in present else ()
