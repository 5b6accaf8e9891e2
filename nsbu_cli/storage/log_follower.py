"""Reading log entries as other processes append them, without taking the lock."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.journal.crash_recovery import load_valid_index
from nsbu_cli.storage.journal.log_entry import LogEntry, decode_entry


class LogFollower:
    """A reader of new entries in a table's log."""

    def __init__(self, folder: Path, offset: int | None = None) -> None:
        """Start at this offset of the log, or else at its end."""
        self._journal = Journal(folder, lambda _: None)
        self.log = self._journal.log
        self.offset = self.log.size() if offset is None else offset

    @property
    def reversible_ids(self) -> set[str] | None:
        """The ids of the entries that undo or redo can reach, if that is known."""
        index = load_valid_index(self._journal)
        return None if index is None else {entry for entry, _ in (*index.undo, *index.redo)}

    def read_updates(self) -> Iterator[LogEntry]:
        """Yield the entries that have been committed since the last call."""
        if self.log.size() == self.offset:
            return
        with suppress(OSError):
            index = load_valid_index(self._journal)
            if index is None:
                return
            self.offset = min(self.offset, index.offset)  # Git may have put back a shorter log.
            for line in self.log.lines_from(self.offset, index.offset):
                self.offset += len(line)
                if entry := decode_entry(line, with_files=False):
                    yield entry
