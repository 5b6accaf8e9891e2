"""Reading and changing a table in a transaction: lock, recover, load, apply, save, unlock."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.storage.file_lock import locked
from nsbu_cli.storage.journal.atomic_files import ConcurrentModification
from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.journal.crash_recovery import load_valid_index, recover
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.journal.log_index import LogIndex
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import RECORDS_FOLDER, is_sheet_file_name, prepare_for_git

LOCK_TIMEOUT_SECONDS = 10.0
_MAX_SAVE_ATTEMPTS = 4
ResultT = TypeVar("ResultT")
Plan = Callable[[Roster], tuple[Sequence[LogEntry], ResultT]]


class Table:
    """A folder of sheets, with its history."""

    def __init__(self, folder: Path, warn: Callable[[str], None] = lambda _: None) -> None:
        self.folder = folder
        self._journal = Journal(folder, warn)
        self._records_folder = self._journal.records_folder
        self.log = self._journal.log
        self.saved_entry_ids: list[str] = []

    def read_unlocked(self) -> Roster:
        """Read the table without locking or writing, for screens that refresh."""
        index = None
        with suppress(OSError):
            index = load_valid_index(self._journal)
        try:
            return Roster(self.folder, index or LogIndex(self.log.size(), known=None), self.log)
        except OSError as error:
            message = f"Cannot read the table at {self.folder}: {error.strerror}."
            raise Refusal(message, ErrorCode.CANNOT_READ) from None

    def read(self) -> Roster:
        """The table as it is now, read under the lock where that can be taken."""
        with suppress(OSError):  # A read-only table can still be shown.
            if self._records_folder.exists():
                with self._locked():
                    return Roster(self.folder, recover(self._journal), self.log)
        return self.read_unlocked()

    def transact(self, plan: Plan[ResultT], just_read: Roster | None = None) -> ResultT:
        """Run `plan`, and save its entries as one commit. It runs again if a sheet is edited.

        `just_read` saves reading every sheet again, unless something has been logged since.
        """
        try:
            if not self._records_folder.exists():
                # A dry run, so that no folder is left behind unless there is something to save.
                entries, result = plan(self.read_unlocked())
                if not entries:
                    return result
                self._records_folder.mkdir(parents=True, exist_ok=True)
            with self._locked():
                prepare_for_git(self._records_folder)
                for _ in range(_MAX_SAVE_ATTEMPTS - 1):
                    with suppress(ConcurrentModification):
                        return self._plan_and_commit(plan, just_read)
                    just_read = None
                return self._plan_and_commit(plan)
        except ConcurrentModification as file:
            message = f"Another program keeps changing {file}. Nothing was saved; try again."
            raise Refusal(message, ErrorCode.SHEET_CHANGED) from None
        except OSError as error:
            raise _save_failed_error(error, self.folder) from None

    def _plan_and_commit(self, plan: Plan[ResultT], roster: Roster | None = None) -> ResultT:
        index = recover(self._journal)
        if not (roster and roster.folder == self.folder and roster.log_index == index):
            roster = Roster(self.folder, index, self.log)
        entries, result = plan(roster)
        if entries:
            self._journal.commit(entries, index)
            self.saved_entry_ids += [entry.id for entry in entries]
        return result

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with ExitStack() as locks:
            for records in self._records_to_lock():
                if records is not self._records_folder:
                    records.mkdir(exist_ok=True)
                locks.enter_context(locked(records / "lock", LOCK_TIMEOUT_SECONDS))
            yield

    def _records_to_lock(self) -> list[Path]:
        """The records folders of this table and its linked sheets, sorted to avoid deadlock."""
        with os.scandir(self.folder) as files:
            links = [Path(f.path) for f in files if f.is_symlink() and is_sheet_file_name(f.name)]
        if not links:
            return [self._records_folder]
        homes = {link.resolve().parent for link in links if link.is_file()}
        folders = {home for home in homes if os.access(home, os.W_OK)} | {self.folder.resolve()}
        return [folder / RECORDS_FOLDER for folder in sorted(folders)]


def _save_failed_error(error: OSError, folder: Path) -> Refusal:
    place = error.filename2 or error.filename or folder
    if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
        advice = "Check that the disk has free space."
    elif isinstance(error, PermissionError) and (error.filename2 or os.name == "nt"):
        advice = "Another program may have the file open: close it there, and try again."
    else:
        advice = "Check that the folder and its files can be read and written."
    message = f"Could not save to {place}: {error.strerror}.\nNothing was changed. {advice}"
    return Refusal(message, ErrorCode.CANNOT_SAVE)
