"""The one way to read or change a table: lock, recover, load, apply, save, unlock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout

from nsbu_cli.table.folder import RECORDS
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.journal.saving import Journal
from nsbu_cli.table.journal.state import State
from nsbu_cli.table.roster import Roster
from nsbu_cli.words.errors import Refusal

LOCK_SECONDS = 10.0
Result = TypeVar("Result")


class Table:
    def __init__(self, folder: Path, warn: Callable[[str], None] = lambda _: None) -> None:
        self.folder = folder
        self._records = folder / RECORDS
        self._journal = Journal(folder, warn)
        self.log = self._journal.log
        self.has_saved = False

    def peek(self) -> Roster:
        """A look that takes no lock and writes nothing, for screens that refresh."""
        try:
            return Roster(self.folder, self._journal.saved_state() or State(self.log.size()))
        except OSError as error:
            raise Refusal(f"Cannot read the table at {self.folder}: {error.strerror}.") from None

    def read(self) -> Roster:
        try:
            if self._records.exists():
                with self._locked():
                    return Roster(self.folder, self._journal.recover())
        except OSError:
            pass  # A read-only table can still be shown.
        return self.peek()

    def transact(self, plan: Callable[[Roster], tuple[Entry | None, Result]]) -> Result:
        """Run `plan`, which may be called again, and save the entry that it gives."""
        try:
            if not self._records.exists():
                plan(self.peek())  # A dry run, so that a refusal leaves no folder behind.
                self._records.mkdir(parents=True, exist_ok=True)
            with self._locked():
                state = self._journal.recover()
                entry, result = plan(Roster(self.folder, state))
                if entry:
                    self._journal.commit(entry, state)
                    self.has_saved = True
                return result
        except OSError as error:
            place = error.filename2 or error.filename or self.folder
            raise Refusal(
                f"Could not save to {place}: {error.strerror}.\n"
                "Nothing was changed. See that the disk has room and the folder can be written to."
            ) from None

    @contextmanager
    def _locked(self) -> Iterator[None]:
        try:
            with FileLock(self._records / "lock").acquire(LOCK_SECONDS, poll_interval=0.01):
                yield
        except Timeout:
            raise Refusal(
                f"Another nsbu has held the lock on {self.folder} for {LOCK_SECONDS:g} seconds.\n"
                "Nothing was changed. Let it finish or close it, then try again."
            ) from None
