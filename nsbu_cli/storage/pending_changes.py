"""The changes that one command makes, collected in memory before they are saved."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from nsbu_cli.common.text_formatting import validate_text
from nsbu_cli.rules.called_rolls import CallRow, Calls
from nsbu_cli.rules.hit_points import prune_hp_log
from nsbu_cli.rules.sheets.differences import Difference, diff_sheets
from nsbu_cli.rules.sheets.hit_point_state import OWN_ROLL
from nsbu_cli.rules.sheets.public_events import PublicEvent, public_events_between
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import CharacterChange, FileChange, LogEntry, new_entry
from nsbu_cli.storage.roster import ACTIVE_FILE, Roster
from nsbu_cli.storage.sheet_writing import encode_sheet, file_name_for
from nsbu_cli.storage.state_files import CALLS_FILE, TURNS_FILE, StateFile, StateValue
from nsbu_cli.storage.table_folder import REMOVED_FOLDER


class PendingChanges:
    """The unsaved changes of one command, which become one entry of the history."""

    def __init__(self, roster: Roster, command: str) -> None:
        self.roster = roster
        self.command = command
        self.text: str | None = None  # These six are copied into the log entry.
        self.dice: dict[str, Any] | None = None
        self.secret: bool | None = None
        self.ends_session: bool | None = None
        self.is_call: bool | None = None
        self.filled_clock: str | None = None
        self.has_activated = False
        self._character_files: dict[str, CharacterFile] = {}
        self._sheets: dict[str, Sheet] = {}
        self._rolls: dict[str, RollRecord] = {}
        self._closed_rolls: list[CharacterChange] = []
        self._extra_differences: dict[str, list[Difference]] = {}
        self._public_events: dict[str, list[Difference]] = {}
        self._removed: dict[str, str] = {}  # Each file's new name in the `removed` folder.
        self._rollers: list[str] | None = None
        self._activated: str | None = None
        self._state_values: dict[StateFile[Any], Any] = {}

    @property
    def sheets(self) -> Mapping[str, Sheet]:
        return self._sheets

    @property
    def turns(self) -> TurnState | None:
        return self.get_state(TURNS_FILE) if TURNS_FILE in self._state_values else self.roster.turns

    @property
    def calls(self) -> Calls:
        """The pending called rolls, with characters who have left or gone down excused."""
        calls = self.get_state(CALLS_FILE)
        return (
            calls.with_excused(self._cannot_answer_call, self.roster.log_index.offset)
            if calls
            else Calls()
        )

    def excuse_from_calls(self, is_let_off: Callable[[CallRow], bool]) -> None:
        if (stored := self.get_state(CALLS_FILE)) and stored.waiting:
            self.set_state(
                CALLS_FILE, self.calls.with_excused(is_let_off, self.roster.log_index.offset)
            )

    def sheet_of(self, seat: CharacterFile) -> Sheet:
        """A character's sheet, with the pending changes applied."""
        return self._sheets.get(seat.file) or seat.sheet

    def set_sheet(self, seat: CharacterFile, sheet: Sheet, roll: RollRecord | None = None) -> None:
        """Replace a character's sheet, and log the roll that changed it, if any."""
        if sheet.name != seat.sheet.name:
            self.roster.require_name_free(sheet.name, holder=seat)
        self._character_files[seat.file] = seat
        self._sheets[seat.file] = sheet
        if roll:
            self._rolls[seat.file] = roll

    def close_roll(self, seat: CharacterFile) -> None:
        """Log the pending roll separately, so that the same character can make another."""
        if roll := self._rolls.pop(seat.file, None):
            self._closed_rolls.append(self._build_character_change(seat, (), roll))

    def add_to_log(self, seat: CharacterFile, *remarks: Difference) -> None:
        """Log something about a character that does not change the sheet."""
        self.set_sheet(seat, self.sheet_of(seat))
        self._extra_differences.setdefault(seat.file, []).extend(remarks)

    def record_reason(self, reason: str | None) -> None:
        """Log the reason for the pending changes to sheets."""
        for seat in [*self._character_files.values()] if reason else ():
            self.add_to_log(
                seat, Difference("reason", None, None, validate_text(reason, "the reason"))
            )

    def add_public_event(self, seat: CharacterFile, kind: PublicEvent, value: int | str) -> None:
        """Log an event that players can see, where the sheet's differences do not show it."""
        self.set_sheet(seat, self.sheet_of(seat))
        self._public_events.setdefault(seat.file, []).append(Difference(kind, None, None, value))

    def add(self, sheet: Sheet, *, is_guest: bool = False) -> CharacterFile:
        """Add a new character. A hero becomes the active character, unless they are a guest."""
        self.roster.require_name_free(sheet.name)
        seat = self.roster.add(file_name_for(sheet.name, self.roster.files), encode_sheet(sheet))
        self.set_sheet(seat, seat.sheet)
        if not (sheet.villain or is_guest):
            self.activate(seat)
        return seat

    def remove(self, seat: CharacterFile) -> Path:
        """Remove a character, and return the path to which the sheet will be moved."""
        shelf = self.roster.folder / REMOVED_FOLDER
        taken = self.roster.removed_files + list(self._removed.values())
        self._removed[seat.file] = file_name_for(seat.name, taken)
        self.add_to_log(seat, Difference("character", None, seat.name, None))
        return shelf / self._removed[seat.file]

    def activate(self, seat: CharacterFile) -> None:
        self.set_sheet(seat, self.sheet_of(seat))
        self.has_activated = True
        self._activated = seat.file if seat.is_new or seat is not self.roster.active else None

    def set_rollers(self, seats: list[CharacterFile]) -> None:
        self._rollers = [seat.character_id for seat in seats]

    def get_state(self, file: StateFile[StateValue]) -> StateValue | None:
        """The value of a state file, with the pending changes applied."""
        value: StateValue | None = self._state_values.get(file, self.roster.get_state(file))
        return value

    def set_state(self, file: StateFile[StateValue], value: StateValue | None) -> None:
        self._state_values[file] = value

    def newly_dying(self) -> list[str]:
        return [
            sheet.name
            for file, sheet in self._sheets.items()
            if sheet.is_dying and not self._character_files[file].sheet.is_dying
        ]

    def build_log_entry(self) -> LogEntry | None:
        """Build the log entry for these changes. None if there are none."""
        touches, files = [*self._closed_rolls], []
        self._mark_villains_met()
        self.excuse_from_calls(self._cannot_answer_call)  # Permanent, even if they return.
        for file in dict.fromkeys([*self._rolls, *self._sheets]):
            changes = self._file_changes_for(self._character_files[file])
            if touch := self._character_change_if_any(
                self._character_files[file], is_rewritten=bool(changes)
            ):
                touches.append(touch)
            files += changes
        # A payer is saved before the roller, so that no crash leaves a boost unpaid.
        files.sort(key=lambda change: change.file in self._rolls)
        files += self._state_changes()
        if not (touches or files or self.text):
            return None
        rollers = [list(self.roster.log_index.rollers), self._rollers] if self._rollers else None
        entry = new_entry(self.command, touches, files + self._active_file_change())
        return entry._replace(
            rollers=rollers,
            text=self.text,
            dice=self.dice,
            secret=self.secret,
            ends_night=self.ends_session,
            is_call=self.is_call,
            filled_clock=self.filled_clock,
        )

    def _mark_villains_met(self) -> None:
        rolls = self._rolls.values()
        if self.secret or any(roll.secret for roll in rolls):
            return
        shown = {name for roll in rolls for name in (roll.character, roll.target)}
        for file, sheet in self._sheets.items():
            is_new = sheet.villain and not (sheet.met or sheet.away)
            if is_new and (
                sheet.name in shown or file in self._public_events or self._has_public_change(file)
            ):
                self._sheets[file] = sheet.changed(met=True)

    def _has_public_change(self, file: str) -> bool:
        return self.command != "edit" and any(
            public_events_between(self._character_files[file].sheet, self._sheets[file])
        )

    def _cannot_answer_call(self, row: CallRow) -> bool:
        target = row.terms.target
        if self._has_left(row.who) or (target and self._has_left(target.who)):
            return True
        if (seat := self.roster.by_id[row.who]).problem:
            return False
        sheet = self.sheet_of(seat)
        lost = {e.name for e in seat.sheet.effects} - {e.name for e in sheet.effects}
        has_dropped = sheet.is_at_zero_hp and not seat.sheet.is_at_zero_hp
        return not sheet.can_act or has_dropped or not lost.isdisjoint(row.terms.effects)

    def _has_left(self, who: str) -> bool:
        seat = self.roster.by_id.get(who)
        if seat is None or seat.file in self._removed:
            return True
        return not seat.problem and self.sheet_of(seat).away

    def _character_change_if_any(
        self, seat: CharacterFile, *, is_rewritten: bool
    ) -> CharacterChange | None:
        file, sheet = seat.file, self._sheets[seat.file]
        found = diff_sheets(None if seat.is_new else seat.sheet, sheet)
        found += self._extra_differences.get(file, [])
        if file == self._activated and not seat.is_new:
            found.append(Difference("active", None, False, True))
        if not (
            is_rewritten
            or found
            or file in (*self._rolls, *self._extra_differences, *self._public_events)
        ):
            return None
        touch = self._build_character_change(seat, tuple(found), self._rolls.get(file))
        if sheet.is_hidden or seat.sheet.is_hidden:
            return touch
        return touch._replace(
            sights=(*self._public_events.get(file, ()), *public_events_between(seat.sheet, sheet))
        )

    def _build_character_change(
        self, seat: CharacterFile, found: tuple[Difference, ...], roll: RollRecord | None
    ) -> CharacterChange:
        sheet, before = self.sheet_of(seat), seat.sheet
        session, villain = before.sessions_played + 1, sheet.villain or before.villain
        return CharacterChange(
            seat.file, sheet.name, session, found, roll, seat.character_id, villain
        )

    def _file_changes_for(self, seat: CharacterFile) -> list[FileChange]:
        if kept := self._removed.get(seat.file):
            shelved = FileChange(f"{REMOVED_FOLDER}/{kept}", None, seat.content)
            return [shelved, FileChange(seat.file, seat.content, None)]
        drafted = self._sheets[seat.file]
        sheet = prune_hp_log(drafted, partial(self._has_open_roll_on, seat))
        # Layout alone is no reason to rewrite a file that someone typed.
        if not seat.is_new and seat.sheet in (drafted, sheet):
            return []
        return [FileChange(seat.file, None if seat.is_new else seat.content, encode_sheet(sheet))]

    def _has_open_roll_on(self, seat: CharacterFile, roller: str) -> bool:
        other = seat if roller == OWN_ROLL else self.roster.by_id.get(roller)
        roll = self.sheet_of(other).valid_open_roll if other and not other.problem else None
        if not (roll and roll.landed):
            return False
        return roller == OWN_ROLL or bool(roll.target and roll.target.who == seat.character_id)

    def _state_changes(self) -> list[FileChange]:
        return [
            FileChange(file.name, self.roster.content_of(file.name), file.encode(value))
            for file, value in self._state_values.items()
            if value != self.roster.get_state(file)
        ]

    def _active_file_change(self) -> list[FileChange]:
        """The change to active.txt, for a new active character, a renamed file or a removal."""
        active = self.roster.active
        rewritten = active.file if active and active.file in self._sheets else None
        wanted = self._activated or rewritten
        if wanted is None or (wanted == self.roster.active_file and wanted not in self._removed):
            return []
        after = None if wanted in self._removed else f"{wanted}\n".encode(errors="surrogateescape")
        return [FileChange(ACTIVE_FILE, self.roster.content_of(ACTIVE_FILE), after)]
