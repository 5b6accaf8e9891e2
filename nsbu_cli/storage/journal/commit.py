"""Committing log entries and their file changes atomically. The caller holds the table's lock.

A change is committed once its lines are synced to the log. The sheets are replaced next and the
index last, so a staged index that matches the log's end indicates an interrupted save.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from nsbu_cli.storage.journal.atomic_files import (
    ConcurrentModification,
    StagedFile,
    current_content,
    replace_file,
    sync_folder,
)
from nsbu_cli.storage.journal.log_entry import FileChange, LogEntry, encode_entry, net_changes
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_index import LogIndex
from nsbu_cli.storage.table_folder import RECORDS_FOLDER, join_path


class Journal:
    """A table's log and index file, through which every change is saved."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.records_folder = join_path(folder, RECORDS_FOLDER)
        self.log = LogFile(join_path(self.records_folder, "log.jsonl"))
        self.index_path = join_path(self.records_folder, "state.json")
        self.warn = warn

    def matches_log(self, index: LogIndex) -> bool:
        return index.mark == self.log.fingerprint_at(index.offset)

    def commit(self, entries: Sequence[LogEntry], index: LogIndex) -> None:
        """Save the entries together, each as a line of its own."""
        if len(entries) > 1:
            group = entries[0].group or entries[0].id
            entries = [entry._replace(group=group) for entry in entries]
        lines, changes, after = [*map(encode_entry, entries)], net_changes(entries), index
        for line, entry in zip(lines, entries, strict=True):
            after = after.after(line, entry)
        files = [StagedFile(join_path(self.folder, c.file), c.after) for c in changes]
        new_index = StagedFile(self.index_path, after.encode())
        published = 0
        try:
            for staged in (*files, new_index):
                staged.write()
            self.log.append(b"".join(lines))
            if not index.offset:
                sync_folder(self.log.path.parent)
            for staged, change in zip(files, changes, strict=True):
                staged.publish_if_unchanged(change.before)
                published += 1
            sync_folder(self.folder)
            new_index.publish()
        except (OSError, ConcurrentModification) as error:
            if published and isinstance(error, OSError):
                self.warn(
                    f"The change is in the history, but a file could not be updated "
                    f"({error.strerror}). The next command will bring it up to date."
                )
                return
            self.roll_back(changes[:published], index.offset)
            for staged in (new_index, *files):
                staged.discard()
            raise

    def roll_back(self, published: Sequence[FileChange], offset: int) -> None:
        """Restore the published files, and truncate the log at this offset."""
        for file, before, after in published:
            if current_content(self.folder / file) == after:
                replace_file(self.folder / file, before, ".back")
        self.log.truncate(offset)
