"""The changes that one command makes, collected in memory before they are saved."""

from collections.abc import Callable, Iterable, Mapping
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
from nsbu_cli.rules.table_state import Consequence, Consequences
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import CharacterChange, FileChange, LogEntry, new_entry
from nsbu_cli.storage.roster import ACTIVE_FILE, Roster
from nsbu_cli.storage.sheet_writing import encode_sheet, file_name_for
from nsbu_cli.storage.state_files import (
    CALLS_FILE,
    CONSEQUENCES_FILE,
    TURNS_FILE,
    StateFile,
    StateValue,
)
from nsbu_cli.storage.table_folder import REMOVED_FOLDER


class PendingChanges:
    """The unsaved changes of one command, which become one entry of the history."""

    def __init__(self, roster: Roster, command: str) -> None:
        self.roster = roster
        self.command = command
        self.text: str | None = None  # These seven are copied into the log entry.
        self.dice: dict[str, Any] | None = None
        self.secret: bool | None = None
        self.ends_session: bool | None = None
        self.is_call: bool | None = None
        self.filled_clock: str | None = None
        self.subcommand: str | None = None
        self.has_activated = False
        self.remarks: tuple[str, ...] = ()  # Lines to add to the result. They are not logged.
        self._character_files: dict[str, CharacterFile] = {}
        self._sheets: dict[str, Sheet] = {}
        self._rolls: dict[str, RollRecord] = {}
        self._closed_rolls: list[CharacterChange] = []
        self._extra_differences: dict[str, list[Difference]] = {}
        self._public_events: dict[str, list[Difference]] = {}
        self._hidden_events: set[tuple[str, str]] = set()  # Each is a file and a kind.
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
    def monster_with_turn(self) -> CharacterFile | None:
        """The 5e monster that has the turn. Nobody has the first turn until all have rolled."""
        if not (turns := self.turns):
            return None
        file = self.roster.by_id[turns.current]
        if not file.has_value("villain") or file.problem or not file.sheet.ruleset.has_hit_points:
            return None
        is_waiting = not turns.has_begun and any(row.kind == "turns" for row in self.calls.waiting)
        return None if is_waiting else file

    @property
    def calls(self) -> Calls:
        """The pending called rolls, with characters who have left or gone down excused."""
        if not (calls := self.get_state(CALLS_FILE)):
            return Calls()
        return calls.with_excused(self._cannot_answer_call, self.roster.log_index.offset)

    @property
    def consequences(self) -> dict[str, Consequence]:
        """The due saves and the records of recent rolls, by id."""
        stored = self.get_state(CONSEQUENCES_FILE)
        return stored.rows_by_key if stored else {}

    def set_consequences(self, rows: dict[str, Consequence]) -> None:
        self.set_state(CONSEQUENCES_FILE, Consequences.from_rows_by_key(rows))

    def add_consequences(self, rows: Iterable[Consequence]) -> None:
        self.set_consequences(self.consequences | {row.id: row for row in rows})

    def drop_due_saves(self, characters: Iterable[CharacterFile]) -> None:
        """Forget the saves that these characters were never asked to make."""
        ids = {character.character_id for character in characters}
        rows = self.consequences
        if due := {key for key, row in rows.items() if row.who in ids and not row.is_rolled}:
            dropped = due - {row.terms.consequence for row in self.calls.waiting}
            self.set_consequences({key: row for key, row in rows.items() if key not in dropped})

    @property
    def has_removals(self) -> bool:
        return bool(self._removed)

    def is_removed(self, character: CharacterFile) -> bool:
        return character.file in self._removed

    def excuse_from_calls(self, is_excused: Callable[[CallRow], bool]) -> None:
        if (stored := self.get_state(CALLS_FILE)) and stored.waiting:
            self.set_state(
                CALLS_FILE, self.calls.with_excused(is_excused, self.roster.log_index.offset)
            )

    def sheet_of(self, character: CharacterFile) -> Sheet:
        """A character's sheet, with the pending changes applied."""
        return self._sheets.get(character.file) or character.sheet

    def set_sheet(
        self, character: CharacterFile, sheet: Sheet, roll: RollRecord | None = None
    ) -> None:
        """Replace a character's sheet, and log the roll that changed it, if any."""
        if sheet.name != character.sheet.name:
            self.roster.require_name_free(sheet.name, holder=character)
        self._character_files[character.file] = character
        self._sheets[character.file] = sheet
        if roll:
            self._rolls[character.file] = roll

    def close_roll(self, character: CharacterFile) -> None:
        """Log the pending roll separately, so that the same character can make another."""
        if roll := self._rolls.pop(character.file, None):
            self._closed_rolls.append(self._build_character_change(character, (), roll))

    def add_to_log(self, character: CharacterFile, *remarks: Difference) -> None:
        """Log something about a character that does not change the sheet."""
        self.set_sheet(character, self.sheet_of(character))
        self._extra_differences.setdefault(character.file, []).extend(remarks)

    def record_reason(self, reason: str | None) -> None:
        """Log the reason for the pending changes to sheets."""
        for character in [*self._character_files.values()] if reason else ():
            self.add_to_log(
                character, Difference("reason", None, None, validate_text(reason, "the reason"))
            )

    def add_public_event(
        self, character: CharacterFile, kind: PublicEvent, value: int | str
    ) -> None:
        """Log an event that players can see, where the sheet's differences do not show it."""
        self.set_sheet(character, self.sheet_of(character))
        self._public_events.setdefault(character.file, []).append(
            Difference(kind, None, None, value)
        )

    def hide_public_event(self, character: CharacterFile, kind: PublicEvent) -> None:
        self._hidden_events.add((character.file, kind))

    def add(self, sheet: Sheet, *, is_guest: bool = False) -> CharacterFile:
        """Add a new character. A hero becomes the active character, unless they are a guest."""
        self.roster.require_name_free(sheet.name)
        character = self.roster.add(
            file_name_for(sheet.name, self.roster.files), encode_sheet(sheet)
        )
        self.set_sheet(character, character.sheet)
        if not (sheet.villain or is_guest):
            self.activate(character)
        return character

    def remove(self, character: CharacterFile) -> Path:
        """Remove a character, and return the path to which the sheet will be moved."""
        removed_folder = self.roster.folder / REMOVED_FOLDER
        taken = self.roster.removed_files + list(self._removed.values())
        self._removed[character.file] = file_name_for(character.name, taken)
        self.add_to_log(character, Difference("character", None, character.name, None))
        return removed_folder / self._removed[character.file]

    def activate(self, character: CharacterFile) -> None:
        self.set_sheet(character, self.sheet_of(character))
        self.has_activated = True
        is_change = character.is_new or character is not self.roster.active
        self._activated = character.file if is_change else None

    def set_rollers(self, characters: list[CharacterFile]) -> None:
        self._rollers = [character.character_id for character in characters]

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
        character_changes, files = [*self._closed_rolls], []
        self._finalize()
        for file in dict.fromkeys([*self._rolls, *self._sheets]):
            character = self._character_files[file]
            changes = self._file_changes_for(character)
            if change := self._character_change_if_any(character, is_rewritten=bool(changes)):
                character_changes.append(change)
            files += changes
        # A payer is saved before the roller, so that no crash leaves a boost unpaid.
        files.sort(key=lambda change: change.file in self._rolls)
        files += self._state_changes()
        if not (character_changes or files or self.text):
            return None
        rollers = [list(self.roster.log_index.rollers), self._rollers] if self._rollers else None
        entry = new_entry(self.command, character_changes, files + self._active_file_change())
        return entry._replace(
            rollers=rollers,
            text=self.text,
            dice=self.dice,
            secret=self.secret,
            ends_night=self.ends_session,
            is_call=self.is_call,
            filled_clock=self.filled_clock,
            subcommand=self.subcommand,
        )

    def build_roster(self) -> Roster:
        """Build the roster that these changes would leave, without encoding or logging them."""
        self._finalize()
        sheets = {
            file: None if file in self._removed else self._sheet_to_save(character)
            for file, character in self._character_files.items()
        }
        return self.roster.with_values(sheets, self._state_values, self._rollers, self._activated)

    def _finalize(self) -> None:
        self._mark_villains_met()
        self._prune_consequences()
        self.excuse_from_calls(self._cannot_answer_call)  # Permanent, even if they return.

    def _sheet_to_save(self, character: CharacterFile) -> Sheet:
        return prune_hp_log(self.sheet_of(character), partial(self._has_open_roll_on, character))

    def _prune_consequences(self) -> None:
        """Keep the due saves, and what followed from a roll that can still be changed."""
        if not self.consequences:
            return
        kept: dict[str, Consequence] = {}
        changeable: set[str | None] = set()
        for row in self.consequences.values():  # Parents come before their children.
            if character := self.roster.playable_by_id(row.who):
                roll = self.sheet_of(character).valid_open_roll
                if (roll and roll.consequence == row.id) or row.parent in changeable:
                    changeable.add(row.id)
                if row.id in changeable if row.is_rolled else self._is_still_due(row, character):
                    kept[row.id] = row
        self.set_consequences(kept)

    def _is_still_due(self, row: Consequence, character: CharacterFile) -> bool:
        """A save about an effect is not for a later effect of the same name."""
        name = row.keeps or row.ends
        before, after = (
            {effect.spell for effect in sheet.effects if effect.name == name}
            for sheet in (character.sheet, self.sheet_of(character))
        )
        return name is None or bool(after and (before == after or not before))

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
        if (character := self.roster.by_id[row.who]).problem:
            return False
        sheet = self.sheet_of(character)
        lost = {e.name for e in character.sheet.effects} - {e.name for e in sheet.effects}
        has_dropped = sheet.is_at_zero_hp and not character.sheet.is_at_zero_hp
        return not sheet.can_act or has_dropped or not lost.isdisjoint(row.terms.effects)

    def _has_left(self, character_id: str) -> bool:
        character = self.roster.by_id.get(character_id)
        if character is None or character.file in self._removed:
            return True
        return not character.problem and self.sheet_of(character).away

    def _character_change_if_any(
        self, character: CharacterFile, *, is_rewritten: bool
    ) -> CharacterChange | None:
        file, sheet = character.file, self._sheets[character.file]
        found = diff_sheets(None if character.is_new else character.sheet, sheet)
        found += self._extra_differences.get(file, [])
        if file == self._activated and not character.is_new:
            found.append(Difference("active", None, False, True))
        if not (
            is_rewritten
            or found
            or file in (*self._rolls, *self._extra_differences, *self._public_events)
        ):
            return None
        change = self._build_character_change(character, tuple(found), self._rolls.get(file))
        if sheet.is_hidden or character.sheet.is_hidden:
            return change
        events = *self._public_events.get(file, ()), *public_events_between(character.sheet, sheet)
        shown = (event for event in events if (file, event.field) not in self._hidden_events)
        return change._replace(sights=tuple(shown))

    def _build_character_change(
        self, character: CharacterFile, found: tuple[Difference, ...], roll: RollRecord | None
    ) -> CharacterChange:
        sheet, before = self.sheet_of(character), character.sheet
        session, villain = before.sessions_played + 1, sheet.villain or before.villain
        return CharacterChange(
            character.file, sheet.name, session, found, roll, character.character_id, villain
        )

    def _file_changes_for(self, character: CharacterFile) -> list[FileChange]:
        if kept := self._removed.get(character.file):
            moved = FileChange(f"{REMOVED_FOLDER}/{kept}", None, character.content)
            return [moved, FileChange(character.file, character.content, None)]
        pending_sheet, sheet = self.sheet_of(character), self._sheet_to_save(character)
        # Layout alone is no reason to rewrite a file that someone typed.
        if not character.is_new and character.sheet in (pending_sheet, sheet):
            return []
        before = None if character.is_new else character.content
        return [FileChange(character.file, before, encode_sheet(sheet))]

    def _has_open_roll_on(self, character: CharacterFile, roller: str) -> bool:
        own = self.sheet_of(character).open_roll
        if roller in self.consequences or (own and own.consequence == roller):
            return True
        other = character if roller == OWN_ROLL else self.roster.by_id.get(roller)
        roll = self.sheet_of(other).valid_open_roll if other and not other.problem else None
        if not (roll and roll.landed):
            return False
        return roller == OWN_ROLL or bool(roll.target and roll.target.who == character.character_id)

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
