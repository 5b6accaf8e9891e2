"""From a judged roll to the draft that saves it and the result that tells of it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from nsbu_cli.actions.framework.context import Context, Someone
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.actions.steps.call_updates import follow_answer, tell_if_settled, told_call
from nsbu_cli.actions.steps.follow_up_saves import after_a_roll
from nsbu_cli.actions.steps.turn_updates import follow_roll, order_of
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal, Wording
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.dice.face_sources import FaceSource, own_dice, throwing
from nsbu_cli.rules.checks.contests import are_sides, settle
from nsbu_cli.rules.checks.resolver import Outcome, record_of, standing_outcome, strike, with_roll
from nsbu_cli.rules.checks.spending_tokens import purse_for
from nsbu_cli.rules.checks.verdict import verdict_on
from nsbu_cli.rules.effects.lending_dice import grown_by
from nsbu_cli.rules.hit_points import with_wounds_of
from nsbu_cli.rules.odds.useful_spends import options
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster


def last_roller(ctx: Context, character: Someone) -> Seat:
    """The character who is named, or else whoever rolled last."""
    roster = ctx.roster
    if ctx.is_named(character) or not roster.state.rollers:
        return ctx.one(character)
    seats = _side_to_act(roster.rollers) if len(roster.rollers) == 2 else roster.rollers
    if not seats:
        message = "Whoever rolled last has left the table. Say whose roll with {character}."
        raise Refusal(Wording(message), Code.WHO)
    if len(seats) > 1:
        message = "Several rolled together. Say whose roll with {character}: {names}."
        raise Refusal(Wording(message, names=listed((s.name for s in seats), "or")), Code.WHO)
    return ctx.take(seats[0])


def _side_to_act(pair: list[Seat]) -> list[Seat]:
    """Of a contest: the hero if only one side is, and else the side that is losing."""
    sides = {}
    for seat, other in (pair, pair[::-1]):
        roll = None if seat.problem else seat.sheet.live_roll
        if roll and roll.contest and roll.contest.rival == other.who:
            sides[seat] = seat.sheet.villain, bool(verdict_on(roll, seat.sheet.ruleset).passed)
    if not sides:
        return pair
    heroes = [seat for seat in pair if not seat.says("villain")]
    return heroes if len(heroes) == 1 else [min(sides, key=sides.__getitem__)]


@contextmanager
def going_on(
    seat: Seat, faces: Sequence[int] | None, seed: int | None, keep_real: bool
) -> Iterator[tuple[FaceSource, FaceSource]]:
    """The faces for more of an open roll's chain, and nsbu's own for any extra dice.

    With `keep_real`, a chain that began with real dice can only go on with them.
    """
    own, roll = own_dice(seed, faces), seat.sheet.live_roll
    is_real = keep_real and seed is None and roll and roll.real_dice
    with throwing(() if faces is None and is_real else faces, own) as source:
        yield source, own


def with_own_dice(ctx: Context, outcome: Outcome, faces: Sequence[int] | None) -> Outcome:
    """Marked as such, if a player has given faces for more of it."""
    if not (ctx.is_player and faces):
        return outcome
    return with_roll(outcome, outcome.roll.changed(real_dice=True, own_dice=True))


def keep(ctx: Context, seat: Seat, outcome: Outcome) -> RollResult:
    """Draft a roll as it now stands, with all that follows from it."""
    rival, answer = _rival_of(ctx.roster, outcome.roll), None
    if rival:
        outcome, answer = settle(outcome, seat.who, ctx.draft.sheet_of(rival))
    return keep_sides(ctx, {seat: outcome} | ({rival: answer} if rival and answer else {}))


def keep_sides(ctx: Context, sides: Mapping[Seat, Outcome]) -> RollResult:
    """One roll, or both of a contest, of which the first is that of whoever acted."""
    first, *others = keep_all(ctx, sides).values()
    if (turns := ctx.draft.turns) and turns != ctx.roster.turns and first.outcome.roll.is_placed:
        first = first._replace(turns=order_of(ctx.roster, turns))
    return first._replace(against=others[0]) if others else first


def keep_all(ctx: Context, outcomes: Mapping[Seat, Outcome]) -> dict[Seat, RollResult]:
    draft = ctx.draft
    kept: dict[Seat, tuple[Outcome, RollRecord]] = {}
    # Attacks land last, since a target's own roll would put back the sheet from before the blow.
    for seat, outcome in sorted(outcomes.items(), key=lambda item: bool(item[1].roll.target)):
        if outcome.roll.target and kept:  # They may have been hit by one who rolled with them.
            outcome = outcome._replace(sheet=with_wounds_of(outcome.sheet, draft.sheet_of(seat)))
        outcome = follow_roll(draft, seat, outcome)
        outcome = _landed(ctx, seat, outcome)
        sheet, record = outcome.sheet, record_of(outcome)
        record = record._replace(suites_opened=suites_opened(draft, seat, sheet))
        if record.secret and not sheet.villain:
            held = sheet.held.noting(record, is_new=draft.command in OPENS_A_ROLL)
            outcome = outcome._replace(sheet=sheet.changed(held=held))
        draft.put(seat, outcome.sheet, record)
        if record.call:
            follow_answer(draft, seat, outcome.roll, record)
        kept[seat] = outcome, record
    for roll in (outcome.roll for outcome in outcomes.values()):
        lender = ctx.roster.by_who.get(roll.lender) if roll.lender and roll.chain[1:] else None
        if lender and not lender.problem:
            draft.put(lender, grown_by(roll, draft.sheet_of(lender)))
    hidden = {row.call for row in draft.calls.waiting if row.hides_dc}
    for seat, (outcome, record) in kept.items():
        kept[seat] = outcome._replace(sheet=draft.sheet_of(seat)), record
        if record.call in hidden:
            draft.put(seat, draft.sheet_of(seat), record._replace(hides_dc=True))
    # What friends could pay is known only once all of them have rolled.
    results = {seat: _tell(ctx, draft, seat, *both) for seat, both in kept.items()}
    return {seat: _with_its_bearings(ctx, result) for seat, result in results.items()}


def _landed(ctx: Context, seat: Seat, outcome: Outcome) -> Outcome:
    """Draft what an attack does to its target."""
    if target := _target_of(ctx.roster, outcome.roll):
        outcome, sheet = strike(outcome, seat.who, ctx.draft.sheet_of(target))
        ctx.draft.put(target, sheet)
    return outcome


def _with_its_bearings(ctx: Context, result: RollResult) -> RollResult:
    if target := _target_of(ctx.roster, result.outcome.roll):
        result = result._replace(struck=ctx.put(target, ctx.draft.sheet_of(target)))
    hurt = result.struck.character if result.struck else None
    hurt = hurt if result.record.is_attack else result.character
    follow_ups = after_a_roll(result.outcome, result.record.damage, hurt)
    result = result._replace(follow_ups=tuple(follow_ups))
    if result.record.call and (call := told_call(ctx.draft, result.record.call)):
        result = result._replace(call=call)
        tell_if_settled(ctx.draft, call)
    return result


def _target_of(roster: Roster, roll: Roll) -> Seat | None:
    target = roster.by_who.get(roll.target.who) if roll.target else None
    return target if target and not target.problem else None


def tell_standing(ctx: Context, seat: Seat, friend: Seat | None = None) -> RollResult:
    """The open roll as it stands, with the spends open to the roller or to a friend."""
    roster = ctx.roster

    def told(side: Seat, payer: Seat | None = None) -> RollResult:
        outcome = standing_outcome(side.sheet)
        return _tell(ctx, Draft(roster, ""), side, outcome, record_of(outcome), payer)

    result, rival = told(seat, friend), open_rival(roster, seat)
    return result._replace(against=told(rival)) if rival else result


def open_rival(roster: Roster, seat: Seat) -> Seat | None:
    """The other side of this character's open contest, while that is open too."""
    roll = seat.sheet.live_roll
    rival = roll and _rival_of(roster, roll)
    return rival if roll and rival and are_sides(roll, seat.who, rival.sheet.live_roll) else None


def _rival_of(roster: Roster, roll: Roll) -> Seat | None:
    rival = roster.by_who.get(roll.contest.rival) if roll.contest else None
    return rival if rival and not rival.problem else None


def _tell(
    ctx: Context,
    draft: Draft,
    seat: Seat,
    outcome: Outcome,
    record: RollRecord,
    friend: Seat | None = None,
) -> RollResult:
    payer = friend.sheet if friend else None
    is_open = outcome.sheet.open_roll is not None
    has_failed = is_open and outcome.verdict.passed is False and not (friend or ctx.is_rehearsal)
    friends = _friends(draft, seat, outcome) if has_failed else {}
    found = []
    if has_failed and (friends or outcome.sheet.effects):
        from nsbu_cli.rules.odds.rescue_offers import offers  # A plain roll need not load it.

        found = offers(outcome, friends.values(), _steps_for(draft.roster, outcome.sheet))
    paying = {offer.name for offer in found if offer.kind == "friend"}
    return RollResult(
        ctx.describe(seat, outcome.sheet),
        record,
        tuple(options(outcome, payer)) if is_open else (),
        outcome,
        purse_for(outcome, payer),
        tuple(found),
        FrozenDict(
            (s.name, ctx.describe(s, sheet)) for s, sheet in friends.items() if s.name in paying
        ),
        friend=ctx.describe(friend) if friend else None,
        is_new=seat.is_new,
    )


def _steps_for(roster: Roster, roller: Sheet) -> int:
    """All who have effects may roll at once, and so they share the work that is allowed."""
    if not roller.effects:
        return 0
    sharers = sum(
        seat.says("effects") and seat.sheet.villain == roller.villain for seat in roster.characters
    )
    return limits.OFFER_STEPS // max(1, sharers)


def _friends(draft: Draft, seat: Seat, outcome: Outcome) -> dict[Seat, Sheet]:
    """The heroes present who play the same game. If it forbids help, only an effect allows it."""
    if outcome.sheet.villain:
        return {}
    contest, anyone = outcome.roll.contest, outcome.sheet.ruleset.help_per_point is not None
    seats = [
        other
        for other in draft.roster.characters
        if other is not seat and (anyone or other.says("effects")) and other.is_present
        if not (contest and contest.rival == other.who)
    ]
    return {s: draft.sheet_of(s) for s in seats if s.sheet.rules == outcome.sheet.rules}


def suites_opened(draft: Draft, seat: Seat, after: Sheet) -> tuple[str, ...]:
    before = draft.sheet_of(seat)
    has_grown = max(after.all_dice.values()) > max(before.all_dice.values())
    if not (has_grown and after.ruleset.catalogue and after.ruleset.has_purchases):
        return ()
    from nsbu_cli.rules.effects.gaining_and_losing import (
        suite_level,
        suites_between,
    )  # As seldom needed.

    present = draft.roster.present
    others = [draft.sheet_of(s) for s in present if s is not seat and s.sheet.rules == after.rules]
    levels = suite_level([before, *others]), suite_level([after, *others])
    return suites_between(after, *levels) if seat in present else ()
