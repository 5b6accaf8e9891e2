"""Showing secret rolls to the players."""

from itertools import islice
from typing import NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import Change, Document, Warnings, documents
from nsbu_cli.actions.framework.shared_parameters import Group, Who
from nsbu_cli.actions.players.renamed_villains import with_current_names
from nsbu_cli.actions.steps.recording_rolls import open_rival, suites_opened
from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.checks.resolver import judge, record_of
from nsbu_cli.rules.scene_and_session_end import with_latest_released, without_latest_secret
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.secret_earnings import NOTHING_HELD
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster


class Revealed(NamedTuple):
    """Rolls that the players may now see, and what they brought."""

    rolls: tuple[RollRecord, ...]
    changes: tuple[Change, ...]
    warnings: Warnings = ()

    def as_json(self) -> Document:
        characters = documents(change.character for change in self.changes)
        return {"characters": characters, "rolls": [roll.as_json() for roll in self.rolls]}


@action(saves=True)
def reveal(ctx: Context, *, character: Who = None, who: Group = None) -> Revealed:
    """Show the latest secret roll to the players, and hand over what it earned.

    Examples:
        nsbu reveal
    """
    is_named = who is not None or character is not None
    named = ctx.group(character, who) if is_named else _latest_in_secret(ctx.roster)
    seats = [seat for seat in named if _has_secrets(seat.sheet)]
    if not seats:
        message = (
            "There is no secret check to reveal. A villain's is kept only until it rolls again."
        )
        raise Refusal(message, Code.NOTHING_TO_DO)
    rivals = [open_rival(ctx.roster, seat) for seat in seats if _has_open_secret(seat.sheet)]
    rolls, changes = [], []
    for seat in map(ctx.take, dict.fromkeys([*seats, *filter(None, rivals)])):
        sheet, record = _in_the_open(seat.sheet)
        if record:
            sheet, record = with_current_names(ctx.roster, sheet, record)
            rolls.append(record._replace(suites_opened=suites_opened(ctx.draft, seat, sheet)))
            ctx.draft.put(seat, sheet, rolls[-1])
        changes.append(ctx.put(seat, sheet))
    return Revealed(tuple(rolls), tuple(changes))


def _has_open_secret(sheet: Sheet) -> bool:
    return bool(sheet.live_roll and sheet.live_roll.secret)


def _has_secrets(sheet: Sheet) -> bool:
    return sheet.held != NOTHING_HELD or _has_open_secret(sheet)


def _latest_in_secret(roster: Roster) -> list[Seat]:
    seats = (seat for seat in roster.playable if not seat.sheet.is_hidden)
    waiting = {seat.who: seat for seat in seats if _has_secrets(seat.sheet)}
    recent = events_before(roster.log, roster.state.offset if waiting else 0, b'"secret": true')
    for _, event in islice(recent, limits.UNDO_DEPTH):
        whos = [touch.who for touch in event.entry.touches if touch.roll and event.stands]
        if found := [waiting[who] for who in whos if who in waiting]:
            return found
    return [seat for seat in waiting.values() if not seat.sheet.villain]


def _in_the_open(sheet: Sheet) -> tuple[Sheet, RollRecord | None]:
    """The sheet with what its latest secret roll earned, and that roll, which stays as open."""
    if (roll := sheet.live_roll) and roll.secret:
        against = roll.against and roll.against._replace(secret=False)
        outcome = judge(sheet, roll.changed(secret=False, against=against))
        sheet = without_latest_secret(outcome.sheet)
        return sheet, _told_openly(record_of(outcome._replace(sheet=sheet)))
    *_, record = sheet.held.rolls or [None]
    return with_latest_released(sheet), record and _told_openly(record)


def _told_openly(record: RollRecord) -> RollRecord:
    against = record.against and _told_openly(record.against)
    return record._replace(secret=False, withheld=0, against=against)
