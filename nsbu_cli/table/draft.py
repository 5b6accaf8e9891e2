"""The changes that one command wants to make, gathered before any is saved."""

from collections.abc import Mapping

from nsbu_cli.rules.checks.record import RollRecord
from nsbu_cli.rules.sheets.differences import Difference, differences
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.journal.entry import Entry, FileChange, Touch, new_entry
from nsbu_cli.table.journal.staging import current_content
from nsbu_cli.table.roster import ACTIVE_FILE, Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.sheet_file import file_name_for, write_sheet


class Draft:
    def __init__(self, roster: Roster, command: str) -> None:
        self.roster = roster
        self._command = command
        self._seats: dict[str, Seat] = {}
        self._sheets: dict[str, Sheet] = {}
        self._rolls: dict[str, RollRecord] = {}
        self._remarks: dict[str, list[Difference]] = {}
        self._rollers: list[str] | None = None
        self._activated: str | None = None

    def put(self, seat: Seat, sheet: Sheet, roll: RollRecord | None = None) -> None:
        if sheet.name != seat.sheet.name:
            self.roster.require_free(sheet.name, holder=seat)
        self._seats[seat.file] = seat
        self._sheets[seat.file] = sheet
        if roll:
            self._rolls[seat.file] = roll

    def remark(self, seat: Seat, remark: Difference) -> None:
        """Log something about a character that is no change to the sheet."""
        self.put(seat, self.sheet_of(seat))
        self._remarks.setdefault(seat.file, []).append(remark)

    def add(self, sheet: Sheet) -> Seat:
        """Seat a new character, as the active one."""
        self.roster.require_free(sheet.name)
        seat = self.roster.add(file_name_for(sheet.name, self.roster.files), write_sheet(sheet))
        self.activate(seat)
        return seat

    def activate(self, seat: Seat) -> None:
        if seat.file not in self._sheets:
            self.put(seat, seat.sheet)
        if seat.is_new or seat is not self.roster.active:
            self._activated = seat.file

    def set_rollers(self, seats: list[Seat]) -> None:
        self._rollers = [seat.who for seat in seats]

    @property
    def sheets(self) -> Mapping[str, Sheet]:
        return self._sheets

    def sheet_of(self, seat: Seat) -> Sheet:
        """As drafted so far."""
        return self._sheets.get(seat.file) or seat.sheet

    def newly_dying(self) -> list[str]:
        return [
            sheet.name
            for file, sheet in self._sheets.items()
            if sheet.is_dying and not self._seats[file].sheet.is_dying
        ]

    def entry(self) -> Entry | None:
        """The entry that saves all this, or None if nothing happened."""
        touches, files = [], []
        for file in dict.fromkeys([*self._rolls, *self._sheets]):
            seat, sheet = self._seats[file], self._sheets[file]
            found = differences(None if seat.is_new else seat.sheet, sheet)
            found += self._remarks.get(file, [])
            content = write_sheet(sheet)
            # Layout alone is no reason to rewrite a file that someone typed.
            rewritten = seat.is_new or content != write_sheet(seat.sheet)
            if rewritten:
                files.append(FileChange(file, None if seat.is_new else seat.content, content))
            if file == self._activated and not seat.is_new:
                found.append(Difference("active", None, False, True))
            if rewritten or found or file in self._rolls:
                session = seat.sheet.sessions_played + 1
                roll = self._rolls.get(file)
                touches.append(Touch(file, sheet.name, session, found, roll, seat.who))
        # A payer is saved before the roller, so that no crash leaves a boost unpaid.
        files.sort(key=lambda change: change.file in self._rolls)
        files += self._marker()
        if not touches:
            return None
        rollers = [list(self.roster.state.rollers), self._rollers] if self._rollers else None
        return new_entry(self._command, touches, files)._replace(rollers=rollers)

    def _marker(self) -> list[FileChange]:
        """It also follows the active character's file to a new name."""
        active = self.roster.active
        wanted = self._activated or (
            active.file if active and active.file in self._sheets else None
        )
        if wanted in (None, self.roster.active_file):
            return []
        before = current_content(self.roster.folder / ACTIVE_FILE)
        return [FileChange(ACTIVE_FILE, before, f"{wanted}\n".encode(errors="surrogateescape"))]
