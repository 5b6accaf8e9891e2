"""From a judged roll to the draft that saves it and the result that tells of it."""

from nsbu_cli.referee.action import Action
from nsbu_cli.referee.results import RollResult
from nsbu_cli.rules.checks.record import record_of
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.tokens import purse_for
from nsbu_cli.rules.odds.advice import options
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.seat import Seat


def keep(action: Action, draft: Draft, seat: Seat, outcome: Outcome) -> RollResult:
    result = tell(action, seat, outcome)
    draft.put(seat, outcome.sheet, result.record)
    return result


def tell(action: Action, seat: Seat, outcome: Outcome, friend: Seat | None = None) -> RollResult:
    """With the spends open to the roller, or to a friend."""
    payer = friend.sheet if friend else None
    return RollResult(
        action.describe(seat, outcome.sheet),
        record_of(outcome),
        tuple(options(outcome, payer)),
        outcome,
        purse_for(outcome, payer),
        friend=action.describe(friend) if friend else None,
        is_new=seat.is_new,
    )
