"""Showing secret rolls to the players."""

from itertools import islice
from typing import NamedTuple

from nsbu_cli.referee.action import Action, Group, Who
from nsbu_cli.referee.base import Base, put
from nsbu_cli.referee.outcomes import open_rival, suites_opened
from nsbu_cli.referee.results import Change, Warnings
from nsbu_cli.rules.checks.record import record_of
from nsbu_cli.rules.checks.resolver import judge
from nsbu_cli.rules.checks.secrets import released
from nsbu_cli.rules.sheets.held import NOTHING_HELD
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.journal.history import events_before
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal


class Revealed(NamedTuple):
    rolls: tuple[RollRecord, ...]
    changes: tuple[Change, ...]
    warnings: Warnings = ()


class Revealing(Base):
    def reveal(self, *, character: Who = None, who: Group = None) -> Revealed:
        """Show a character's secret rolls, and hand over the tokens and growth that they earned.

        With no name, it is for those who made the latest secret roll.
        """

        def apply(action: Action, draft: Draft) -> Revealed:
            roster, is_named = draft.roster, who is not None or character is not None
            named = action.one_or_group(roster, who) if is_named else _latest_in_secret(roster)
            seats = [seat for seat in named if _has_secrets(seat.sheet)]
            if not seats:
                raise Refusal("There is no secret roll to reveal.", "nothing-to-do")
            rivals = [open_rival(roster, s) for s in seats if _has_open_secret(s.sheet)]
            rolls, changes = [], []
            for seat in map(action.take, dict.fromkeys([*seats, *filter(None, rivals)])):
                sheet, records = _in_the_open(seat.sheet)
                if records:
                    opened = suites_opened(draft, seat, sheet)
                    records[-1] = records[-1]._replace(suites_opened=opened)
                for record in records:
                    draft.retell(seat, record)
                rolls += records
                changes.append(put(action, draft, seat, sheet))
            return Revealed(tuple(rolls), tuple(changes))

        return self._change("reveal", character, apply)


def _has_open_secret(sheet: Sheet) -> bool:
    return bool(sheet.live_roll and sheet.live_roll.secret)


def _has_secrets(sheet: Sheet) -> bool:
    return sheet.held != NOTHING_HELD or _has_open_secret(sheet)


def _latest_in_secret(roster: Roster) -> list[Seat]:
    waiting = {seat.who: seat for seat in roster.playable if _has_secrets(seat.sheet)}
    recent = events_before(roster.log, roster.state.offset if waiting else 0, b'"secret": true')
    for _, event in islice(recent, limits.UNDO_DEPTH):
        whos = [touch.who for touch in event.entry.touches if touch.roll and event.stands]
        if seats := [waiting[who] for who in whos if who in waiting]:
            return seats
    return [seat for seat in waiting.values() if not seat.sheet.villain]


def _in_the_open(sheet: Sheet) -> tuple[Sheet, list[RollRecord]]:
    """The sheet with nothing held back, and its secret rolls. An open one stays open."""
    records = [*sheet.held.rolls]
    if (roll := sheet.live_roll) and roll.secret:
        against = roll.against and roll.against._replace(secret=False)
        outcome = judge(sheet, roll.changed(secret=False, against=against))
        sheet = released(outcome.sheet)
        records[-1:] = [record_of(outcome._replace(sheet=sheet))]
    return released(sheet), [_told_openly(record) for record in records]


def _told_openly(record: RollRecord) -> RollRecord:
    return record._replace(secret=False, against=record.against and _told_openly(record.against))
