"""The `reveal` action, which shows secret rolls to the players."""

from itertools import islice
from typing import NamedTuple

from nsbu_cli.actions.framework.action_registry import action
from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import JsonObject, SheetChange, Warnings, characters_as_json
from nsbu_cli.actions.framework.shared_parameters import CharacterParam, GroupParam
from nsbu_cli.actions.players.renamed_villains import with_current_names
from nsbu_cli.actions.steps.recording_rolls import open_contest_rival, suites_unlocked_by_roll
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.checks.resolver import build_roll_record, judge
from nsbu_cli.rules.scene_and_session_end import drop_latest_secret_roll, release_latest_earnings
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.secret_earnings import NO_SECRET_EARNINGS
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster


class RevealResult(NamedTuple):
    """The revealed rolls, and the sheet changes that they released."""

    rolls: tuple[RollRecord, ...]
    changes: tuple[SheetChange, ...]
    warnings: Warnings = ()

    def as_json(self) -> JsonObject:
        characters = characters_as_json(change.character for change in self.changes)
        return {"characters": characters, "rolls": [roll.as_json() for roll in self.rolls]}


@action(saves=True)
def reveal(
    ctx: Context, *, character: CharacterParam = None, who: GroupParam = None
) -> RevealResult:
    """Show the latest secret roll to the players, and give the roller what it earned.

    Examples:
        nsbu reveal
    """
    is_named = who is not None or character is not None
    named = ctx.resolve_group(character, who) if is_named else _latest_secret_rollers(ctx.roster)
    files = [file for file in named if _has_secrets(file.sheet)]
    if not files:
        message = (
            "There is no secret check to reveal. A villain's is kept only until it rolls again."
        )
        raise Refusal(message, ErrorCode.NOTHING_TO_DO)
    rivals = [
        open_contest_rival(ctx.roster, file) for file in files if _has_open_secret(file.sheet)
    ]
    rolls, changes = [], []
    for file in map(ctx.use_character, dict.fromkeys([*files, *filter(None, rivals)])):
        sheet, record = _reveal_latest_roll(file.sheet)
        if record:
            sheet, record = with_current_names(ctx.roster, sheet, record)
            suites = suites_unlocked_by_roll(ctx.pending, file, sheet)
            rolls.append(record._replace(suites_opened=suites))
            ctx.pending.set_sheet(file, sheet, rolls[-1])
        changes.append(ctx.update_sheet(file, sheet))
    return RevealResult(tuple(rolls), tuple(changes))


def _has_open_secret(sheet: Sheet) -> bool:
    return bool(sheet.valid_open_roll and sheet.valid_open_roll.secret)


def _has_secrets(sheet: Sheet) -> bool:
    return sheet.held != NO_SECRET_EARNINGS or _has_open_secret(sheet)


def _latest_secret_rollers(roster: Roster) -> list[CharacterFile]:
    files = (file for file in roster.playable if not file.sheet.is_hidden)
    waiting = {file.character_id: file for file in files if _has_secrets(file.sheet)}
    recent = events_before(roster.log, roster.log_index.offset if waiting else 0, b'"secret": true')
    for _, event in islice(recent, limits.UNDO_DEPTH):
        rollers = [change.who for change in event.entry.touches if change.roll]
        if event.is_in_effect and (found := [waiting[who] for who in rollers if who in waiting]):
            return found
    return [file for file in waiting.values() if not file.sheet.villain]


def _reveal_latest_roll(sheet: Sheet) -> tuple[Sheet, RollRecord | None]:
    """Release the latest secret roll's earnings, and return the sheet and that roll's record.

    An open roll stays open.
    """
    if (roll := sheet.valid_open_roll) and roll.secret:
        against = roll.against and roll.against._replace(secret=False)
        outcome = judge(sheet, roll.changed(secret=False, against=against))
        sheet = drop_latest_secret_roll(outcome.sheet)
        return sheet, _as_revealed_record(build_roll_record(outcome._replace(sheet=sheet)))
    *_, record = sheet.held.rolls or [None]
    return release_latest_earnings(sheet), record and _as_revealed_record(record)


def _as_revealed_record(record: RollRecord) -> RollRecord:
    against = record.against and _as_revealed_record(record.against)
    return record._replace(secret=False, withheld=0, against=against)
