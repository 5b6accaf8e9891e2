"""From a judged roll to the draft that saves it and the result that tells of it."""

from nsbu_cli.referee.action import Action
from nsbu_cli.referee.results import RollResult
from nsbu_cli.rules.checks.record import record_of
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.tokens import purse_for
from nsbu_cli.rules.gaining import suite_level, suites_between
from nsbu_cli.rules.odds.advice import options
from nsbu_cli.rules.odds.offers import offers
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.seat import Seat


def keep(action: Action, draft: Draft, seat: Seat, outcome: Outcome) -> RollResult:
    record = record_of(outcome)._replace(suites_opened=_suites_opened(draft, seat, outcome.sheet))
    draft.put(seat, outcome.sheet, record)
    return tell(action, draft, seat, outcome)._replace(record=record)


def tell(
    action: Action, draft: Draft, seat: Seat, outcome: Outcome, friend: Seat | None = None
) -> RollResult:
    """With the spends open to the roller, or to a friend."""
    payer = friend.sheet if friend else None
    is_open = outcome.sheet.open_roll is not None
    has_failed = is_open and outcome.verdict.passed is False and not friend
    friends = _friends(draft, seat, outcome) if has_failed else {}
    found = offers(outcome, friends.values()) if has_failed else []
    paying = {offer.name for offer in found if offer.kind == "friend"}
    return RollResult(
        action.describe(seat, outcome.sheet),
        record_of(outcome),
        tuple(options(outcome, payer)) if is_open else (),
        outcome,
        purse_for(outcome, payer),
        tuple(found),
        {s.name: action.describe(s, sheet) for s, sheet in friends.items() if s.name in paying},
        friend=action.describe(friend) if friend else None,
        is_new=seat.is_new,
    )


def _friends(draft: Draft, seat: Seat, outcome: Outcome) -> dict[Seat, Sheet]:
    """The heroes present who might pay. Where the game forbids it, only an effect lets them."""
    if outcome.sheet.villain:
        return {}
    contest, anyone = outcome.roll.contest, outcome.sheet.ruleset.help_per_point is not None
    seats = [
        other
        for other in draft.roster.characters
        if other is not seat and (anyone or other.says("effects")) and other.is_present
        if not (contest and contest.rival == other.who)
    ]
    return {other: draft.sheet_of(other) for other in seats}


def _suites_opened(draft: Draft, seat: Seat, after: Sheet) -> tuple[str, ...]:
    before = draft.sheet_of(seat)
    has_grown = suite_level([after]) > suite_level([before])
    if not (has_grown and after.ruleset.catalogue and after.ruleset.has_purchases):
        return ()
    present = draft.roster.present
    others = [draft.sheet_of(s) for s in present if s is not seat and s.sheet.rules == after.rules]
    levels = suite_level([before, *others]), suite_level([after, *others])
    return suites_between(after, *levels) if seat in present else ()
