"""What a called hero's phone says before the tap."""

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from nsbu_cli.actions.players.player_view import seen_call
from nsbu_cli.actions.players.player_view_types import SeenCall
from nsbu_cli.actions.steps.call_updates import told_call
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.called_rolls import Row
from nsbu_cli.rules.checks.contests import first_defends, level_against
from nsbu_cli.rules.checks.setup import set_up
from nsbu_cli.rules.odds.before_rolling import forecast
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.pending_changes import Draft


class Asked(NamedTuple):
    """A call as one hero has it, and as players may see it."""

    call: SeenCall
    chance: Fraction | None  # Without tokens. None if the DC is hidden, or there is none yet.
    rivals_total: int | None


def asked_of(draft: Draft, seat: Seat) -> Asked | None:
    row = draft.calls.waiting_for(seat.who)
    if not (row and (call := told_call(draft, row.call))):
        return None
    check, rival, chance = row.terms.check, draft.calls.rival_of(row), None
    own = call._replace(check=check, label=seat.sheet.ruleset.label(check), edge=row.terms.edge)
    with suppress(Refusal):  # The sheet may have changed since the call.
        chance = None if row.hides_dc else _chance(draft, seat, row, rival)
    return Asked(seen_call(own), chance, rival.total if rival else None)


def _chance(draft: Draft, seat: Seat, row: Row, rival: Row | None) -> Fraction | None:
    sheet, terms = seat.sheet, row.terms
    if terms.check not in sheet.die_of:
        return None
    setup, dc = set_up(sheet, terms), terms.dc
    if rival and rival.roll:
        other = draft.roster.by_who[rival.who].sheet
        mine, theirs = (sheet, terms.check), (other, rival.terms.check)
        is_first = draft.calls.rows_of(row.call)[0].who == row.who
        defends = first_defends(mine, theirs) if is_first else not first_defends(theirs, mine)
        level = level_against((other, Roll.model_validate(rival.roll)), defends=defends)
        dc = level if defends else level - sheet.ruleset.passing_total(0)
    if dc is None and setup.roll.difficulty is None:
        return None
    terms = terms._replace(difficulty=setup.roll.difficulty)
    [[found]] = forecast(sheet, terms, [setup.size], None if dc is None else [dc])
    return found.chance
