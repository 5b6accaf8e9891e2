"""The one way to read or change a table: lock, recover, load, apply, save, unlock."""

import errno
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.storage.file_lock import locked
from nsbu_cli.storage.journal.atomic_files import ChangedMeanwhile
from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.journal.crash_recovery import recover, saved_state
from nsbu_cli.storage.journal.log_entry import Entry
from nsbu_cli.storage.journal.log_index import State
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import RECORDS, is_sheet_name, prepare_for_git

LOCK_SECONDS = 10.0
_ATTEMPTS = 4
Planned = TypeVar("Planned")


class Table:
    """A folder of sheets, with its history."""

    def __init__(self, folder: Path, warn: Callable[[str], None] = lambda _: None) -> None:
        self.folder = folder
        self._journal = Journal(folder, warn)
        self._records = self._journal.records
        self.log = self._journal.log
        self.saved: list[str] = []  # The ids of the entries.

    def peek(self) -> Roster:
        """A look that takes no lock and writes nothing, for screens that refresh."""
        state = None
        with suppress(OSError):
            state = saved_state(self._journal)
        try:
            return Roster(self.folder, state or State(self.log.size(), known=None), self.log)
        except OSError as error:
            message = f"Cannot read the table at {self.folder}: {error.strerror}."
            raise Refusal(message, Code.CANNOT_READ) from None

    def read(self) -> Roster:
        """The table as it is now, read under the lock where that can be taken."""
        with suppress(OSError):  # A read-only table can still be shown.
            if self._records.exists():
                with self._locked():
                    return Roster(self.folder, recover(self._journal), self.log)
        return self.peek()

    def transact(self, plan: Callable[[Roster], tuple[Sequence[Entry], Planned]]) -> Planned:
        """Run `plan`, and save its entries as one commit. It runs again if a sheet is edited."""
        try:
            if not self._records.exists():
                # A dry run, so that no folder is left behind unless there is something to save.
                entries, result = plan(self.peek())
                if not entries:
                    return result
                self._records.mkdir(parents=True, exist_ok=True)
            with self._locked():
                prepare_for_git(self._records)
                for _ in range(_ATTEMPTS - 1):
                    with suppress(ChangedMeanwhile):
                        return self._attempt(plan)
                return self._attempt(plan)
        except ChangedMeanwhile as file:
            message = f"Another program keeps changing {file}. Nothing was saved; try again."
            raise Refusal(message, Code.SHEET_CHANGED) from None
        except OSError as error:
            raise _not_saved(error, self.folder) from None

    def _attempt(self, plan: Callable[[Roster], tuple[Sequence[Entry], Planned]]) -> Planned:
        state = recover(self._journal)
        entries, result = plan(Roster(self.folder, state, self.log))
        if entries:
            self._journal.commit(entries, state)
            self.saved += [entry.id for entry in entries]
        return result

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with ExitStack() as locks:
            for records in self._records_to_lock():
                if records is not self._records:
                    records.mkdir(exist_ok=True)
                locks.enter_context(locked(records / "lock", LOCK_SECONDS))
            yield

    def _records_to_lock(self) -> list[Path]:
        """This table's records and those of linked sheets, in one order for all processes."""
        with os.scandir(self.folder) as files:
            links = [Path(f.path) for f in files if f.is_symlink() and is_sheet_name(f.name)]
        if not links:
            return [self._records]
        homes = {link.resolve().parent for link in links if link.is_file()}
        folders = {home for home in homes if os.access(home, os.W_OK)} | {self.folder.resolve()}
        return [folder / RECORDS for folder in sorted(folders)]


def _not_saved(error: OSError, folder: Path) -> Refusal:
    place = error.filename2 or error.filename or folder
    if error.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
        advice = "See that the disk has room."
    elif isinstance(error, PermissionError) and (error.filename2 or os.name == "nt"):
        advice = "Another program may have the file open: close it there, and try again."
    else:
        advice = "See that the folder and its files can be read and written."
    message = f"Could not save to {place}: {error.strerror}.\nNothing was changed. {advice}"
    return Refusal(message, Code.CANNOT_SAVE)
