"""From a judged roll to the draft that saves it and the result that tells of it."""

from collections.abc import Mapping

from nsbu_cli.referee.action import Action
from nsbu_cli.referee.results import RollResult
from nsbu_cli.referee.turn_keeping import follow_roll
from nsbu_cli.rules.checks.contests import are_sides, settle
from nsbu_cli.rules.checks.record import record_of
from nsbu_cli.rules.checks.resolver import Outcome, standing_outcome
from nsbu_cli.rules.checks.tokens import purse_for
from nsbu_cli.rules.odds.advice import options
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.entry import OPENS_A_ROLL
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words.frozen import FrozenDict


def keep(action: Action, draft: Draft, seat: Seat, outcome: Outcome) -> RollResult:
    """Draft a roll as it now stands, with all that follows from it."""
    rival, answer = _rival_of(draft.roster, outcome.roll), None
    if rival:
        outcome, answer = settle(outcome, seat.who, draft.sheet_of(rival))
    return keep_sides(
        action, draft, {seat: outcome} | ({rival: answer} if rival and answer else {})
    )


def keep_sides(action: Action, draft: Draft, sides: Mapping[Seat, Outcome]) -> RollResult:
    """One roll, or both of a contest, of which the first is that of whoever acted."""
    first, *others = keep_all(action, draft, sides).values()
    return first._replace(against=others[0]) if others else first


def keep_all(
    action: Action, draft: Draft, outcomes: Mapping[Seat, Outcome]
) -> dict[Seat, RollResult]:
    kept = {}
    for seat, outcome in outcomes.items():
        outcome = follow_roll(draft, seat, outcome)
        sheet = outcome.sheet
        record = record_of(outcome)._replace(suites_opened=suites_opened(draft, seat, sheet))
        if record.secret and not sheet.villain:
            held = sheet.held.noting(record, is_new=draft.command in OPENS_A_ROLL)
            outcome = outcome._replace(sheet=sheet.changed(held=held))
        draft.put(seat, outcome.sheet, record)
        kept[seat] = outcome, record
    # What friends could pay is known only once all of them have rolled.
    return {seat: tell(action, draft, seat, *both) for seat, both in kept.items()}


def tell_standing(action: Action, roster: Roster, seat: Seat, friend: Seat | None) -> RollResult:
    def told(side: Seat, payer: Seat | None = None) -> RollResult:
        outcome = standing_outcome(side.sheet)
        return tell(action, Draft(roster, ""), side, outcome, record_of(outcome), payer)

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


def tell(
    action: Action,
    draft: Draft,
    seat: Seat,
    outcome: Outcome,
    record: RollRecord,
    friend: Seat | None = None,
) -> RollResult:
    """With the spends open to the roller, or to a friend."""
    payer = friend.sheet if friend else None
    is_open = outcome.sheet.open_roll is not None
    has_failed = is_open and outcome.verdict.passed is False and not friend
    friends = _friends(draft, seat, outcome) if has_failed else {}
    found = []
    if has_failed and (friends or outcome.sheet.effects):
        from nsbu_cli.rules.odds.offers import offers  # A plain roll need not load it.

        found = offers(outcome, friends.values())
    paying = {offer.name for offer in found if offer.kind == "friend"}
    return RollResult(
        action.describe(seat, outcome.sheet),
        record,
        tuple(options(outcome, payer)) if is_open else (),
        outcome,
        purse_for(outcome, payer),
        tuple(found),
        FrozenDict(
            (s.name, action.describe(s, sheet)) for s, sheet in friends.items() if s.name in paying
        ),
        friend=action.describe(friend) if friend else None,
        is_new=seat.is_new,
    )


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
    from nsbu_cli.rules.gaining import suite_level, suites_between  # As seldom needed.

    present = draft.roster.present
    others = [draft.sheet_of(s) for s in present if s is not seat and s.sheet.rules == after.rules]
    levels = suite_level([before, *others]), suite_level([after, *others])
    return suites_between(after, *levels) if seat in present else ()
