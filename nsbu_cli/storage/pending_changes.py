"""The changes that one command wants to make, gathered before any is saved."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from nsbu_cli.common.text_formatting import plain_text
from nsbu_cli.rules.called_rolls import Calls, Row
from nsbu_cli.rules.hit_points import without_settled_events
from nsbu_cli.rules.sheets.differences import Difference, differences
from nsbu_cli.rules.sheets.hit_point_state import OWN_ROLL
from nsbu_cli.rules.sheets.public_events import Sight, sights
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.turn_order import Turns
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import Entry, FileChange, Touch, new_entry
from nsbu_cli.storage.roster import ACTIVE_FILE, Roster
from nsbu_cli.storage.sheet_writing import file_name_for, write_sheet
from nsbu_cli.storage.state_files import CALLS, TURNS, Kept, StateFile
from nsbu_cli.storage.table_folder import REMOVED


class Draft:
    """The unsaved changes of one command, which become one entry of the history."""

    def __init__(self, roster: Roster, command: str) -> None:
        self.roster = roster
        self.command = command
        self.text: str | None = None  # These five go into the log's entry as they are.
        self.dice: dict[str, Any] | None = None
        self.secret: bool | None = None
        self.ends_night: bool | None = None
        self.is_call: bool | None = None
        self.has_activated = False
        self._seats: dict[str, Seat] = {}
        self._sheets: dict[str, Sheet] = {}
        self._rolls: dict[str, RollRecord] = {}
        self._closed_rolls: list[Touch] = []
        self._remarks: dict[str, list[Difference]] = {}
        self._sights: dict[str, list[Difference]] = {}
        self._removed: dict[str, str] = {}  # Where each sheet is kept.
        self._rollers: list[str] | None = None
        self._activated: str | None = None
        self._state: dict[StateFile[Any], Any] = {}

    @property
    def sheets(self) -> Mapping[str, Sheet]:
        return self._sheets

    @property
    def turns(self) -> Turns | None:
        return self.stored(TURNS) if TURNS in self._state else self.roster.turns

    @property
    def calls(self) -> Calls:
        """As drafted so far, with those let off who have left or gone down."""
        calls = self.stored(CALLS)
        return calls.letting_off(self._is_out, self.roster.state.offset) if calls else Calls()

    def let_off(self, is_let_off: Callable[[Row], bool]) -> None:
        if (stored := self.stored(CALLS)) and stored.waiting:
            self.store(CALLS, self.calls.letting_off(is_let_off, self.roster.state.offset))

    def sheet_of(self, seat: Seat) -> Sheet:
        """A character's sheet, with the changes drafted so far."""
        return self._sheets.get(seat.file) or seat.sheet

    def put(self, seat: Seat, sheet: Sheet, roll: RollRecord | None = None) -> None:
        """Replace a character's sheet, and log the roll that changed it, if any."""
        if sheet.name != seat.sheet.name:
            self.roster.require_free(sheet.name, holder=seat)
        self._seats[seat.file] = seat
        self._sheets[seat.file] = sheet
        if roll:
            self._rolls[seat.file] = roll

    def close_roll(self, seat: Seat) -> None:
        """Log the roll drafted so far by itself, so that the same character can make another."""
        if roll := self._rolls.pop(seat.file, None):
            self._closed_rolls.append(self._touch_of(seat, (), roll))

    def remark(self, seat: Seat, *remarks: Difference) -> None:
        """Log something about a character that does not change the sheet."""
        self.put(seat, self.sheet_of(seat))
        self._remarks.setdefault(seat.file, []).extend(remarks)

    def give_reason(self, reason: str | None) -> None:
        """Log why the sheets drafted so far have changed."""
        for seat in [*self._seats.values()] if reason else ():
            self.remark(seat, Difference("reason", None, None, plain_text(reason, "the reason")))

    def witness(self, seat: Seat, kind: Sight, value: int | str) -> None:
        """Log what the room would notice, where the change to the sheet does not show it."""
        self.put(seat, self.sheet_of(seat))
        self._sights.setdefault(seat.file, []).append(Difference(kind, None, None, value))

    def add(self, sheet: Sheet, *, is_guest: bool = False) -> Seat:
        """Seat a new character. A hero becomes the active one, unless they joined by themselves."""
        self.roster.require_free(sheet.name)
        seat = self.roster.add(file_name_for(sheet.name, self.roster.files), write_sheet(sheet))
        self.put(seat, seat.sheet)
        if not (sheet.villain or is_guest):
            self.activate(seat)
        return seat

    def remove(self, seat: Seat) -> Path:
        """Take a character off the table, and give the path where the sheet is kept."""
        shelf = self.roster.folder / REMOVED
        taken = self.roster.removed_files + list(self._removed.values())
        self._removed[seat.file] = file_name_for(seat.name, taken)
        self.remark(seat, Difference("character", None, seat.name, None))
        return shelf / self._removed[seat.file]

    def activate(self, seat: Seat) -> None:
        self.put(seat, self.sheet_of(seat))
        self.has_activated = True
        self._activated = seat.file if seat.is_new or seat is not self.roster.active else None

    def set_rollers(self, seats: list[Seat]) -> None:
        self._rollers = [seat.who for seat in seats]

    def stored(self, file: StateFile[Kept]) -> Kept | None:
        """A part of the table's own state, as drafted so far."""
        value: Kept | None = self._state.get(file, self.roster.stored(file))
        return value

    def store(self, file: StateFile[Kept], value: Kept | None) -> None:
        self._state[file] = value

    def newly_dying(self) -> list[str]:
        return [
            sheet.name
            for file, sheet in self._sheets.items()
            if sheet.is_dying and not self._seats[file].sheet.is_dying
        ]

    def entry(self) -> Entry | None:
        """The entry that saves all this, or None if nothing happened."""
        touches, files = [*self._closed_rolls], []
        self._note_who_is_met()
        self.let_off(self._is_out)  # For good, even if they come back.
        for file in dict.fromkeys([*self._rolls, *self._sheets]):
            changes = self._changes_to(self._seats[file])
            if touch := self._touch(self._seats[file], is_rewritten=bool(changes)):
                touches.append(touch)
            files += changes
        # A payer is saved before the roller, so that no crash leaves a boost unpaid.
        files.sort(key=lambda change: change.file in self._rolls)
        files += self._state_changes()
        if not (touches or files or self.text):
            return None
        rollers = [list(self.roster.state.rollers), self._rollers] if self._rollers else None
        entry = new_entry(self.command, touches, files + self._marker_change())
        return entry._replace(
            rollers=rollers,
            text=self.text,
            dice=self.dice,
            secret=self.secret,
            ends_night=self.ends_night,
            is_call=self.is_call,
        )

    def _note_who_is_met(self) -> None:
        rolls = self._rolls.values()
        if self.secret or any(roll.secret for roll in rolls):
            return
        shown = {name for roll in rolls for name in (roll.character, roll.target)}
        for file, sheet in self._sheets.items():
            is_new = sheet.villain and not (sheet.met or sheet.away)
            if is_new and (
                sheet.name in shown or file in self._sights or self._changes_in_sight(file)
            ):
                self._sheets[file] = sheet.changed(met=True)

    def _changes_in_sight(self, file: str) -> bool:
        return self.command != "edit" and any(sights(self._seats[file].sheet, self._sheets[file]))

    def _is_out(self, row: Row) -> bool:
        target = row.terms.target
        if self._has_left(row.who) or (target and self._has_left(target.who)):
            return True
        if (seat := self.roster.by_who[row.who]).problem:
            return False
        sheet = self.sheet_of(seat)
        lost = {e.name for e in seat.sheet.effects} - {e.name for e in sheet.effects}
        has_dropped = sheet.is_at_zero and not seat.sheet.is_at_zero
        return not sheet.can_act or has_dropped or not lost.isdisjoint(row.terms.effects)

    def _has_left(self, who: str) -> bool:
        seat = self.roster.by_who.get(who)
        if seat is None or seat.file in self._removed:
            return True
        return not seat.problem and self.sheet_of(seat).away

    def _touch(self, seat: Seat, *, is_rewritten: bool) -> Touch | None:
        file, sheet = seat.file, self._sheets[seat.file]
        found = differences(None if seat.is_new else seat.sheet, sheet)
        found += self._remarks.get(file, [])
        if file == self._activated and not seat.is_new:
            found.append(Difference("active", None, False, True))
        if not (is_rewritten or found or file in (*self._rolls, *self._remarks, *self._sights)):
            return None
        touch = self._touch_of(seat, tuple(found), self._rolls.get(file))
        if sheet.is_hidden or seat.sheet.is_hidden:
            return touch
        return touch._replace(sights=(*self._sights.get(file, ()), *sights(seat.sheet, sheet)))

    def _touch_of(
        self, seat: Seat, found: tuple[Difference, ...], roll: RollRecord | None
    ) -> Touch:
        sheet, before = self.sheet_of(seat), seat.sheet
        session, villain = before.sessions_played + 1, sheet.villain or before.villain
        return Touch(seat.file, sheet.name, session, found, roll, seat.who, villain)

    def _changes_to(self, seat: Seat) -> list[FileChange]:
        if kept := self._removed.get(seat.file):
            shelved = FileChange(f"{REMOVED}/{kept}", None, seat.content)
            return [shelved, FileChange(seat.file, seat.content, None)]
        drafted = self._sheets[seat.file]
        sheet = without_settled_events(drafted, partial(self._has_open_roll_on, seat))
        # Layout alone is no reason to rewrite a file that someone typed.
        if not seat.is_new and seat.sheet in (drafted, sheet):
            return []
        return [FileChange(seat.file, None if seat.is_new else seat.content, write_sheet(sheet))]

    def _has_open_roll_on(self, seat: Seat, roller: str) -> bool:
        other = seat if roller == OWN_ROLL else self.roster.by_who.get(roller)
        roll = self.sheet_of(other).live_roll if other and not other.problem else None
        if not (roll and roll.landed):
            return False
        return roller == OWN_ROLL or bool(roll.target and roll.target.who == seat.who)

    def _state_changes(self) -> list[FileChange]:
        return [
            FileChange(file.name, self.roster.content_of(file.name), file.write(value))
            for file, value in self._state.items()
            if value != self.roster.stored(file)
        ]

    def _marker_change(self) -> list[FileChange]:
        """The change to active.txt, for a new active character, a renamed file or a removal."""
        active = self.roster.active
        rewritten = active.file if active and active.file in self._sheets else None
        wanted = self._activated or rewritten
        if wanted is None or (wanted == self.roster.active_file and wanted not in self._removed):
            return []
        after = None if wanted in self._removed else f"{wanted}\n".encode(errors="surrogateescape")
        return [FileChange(ACTIVE_FILE, self.roster.content_of(ACTIVE_FILE), after)]
