"""Tracks which log entries the chat has read, even if git or a person rewrites the log."""

import time
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.log_follower import LogFollower

_MAX_READ_IDS = 1000
_CLOCK_SLACK_SECONDS = 60


class LogPosition(BaseModel):
    """An entry is new if it is no older than `since`, and not in `read`.

    The offset only saves reading the whole log, for as long as the bytes before it are `mark`.
    """

    offset: int
    mark: str
    since: int
    read: dict[str, int] = {}  # Each entry's timestamp, by id.
    inode: int | None = None  # Of the table's folder.

    @classmethod
    def at(cls, log: LogFile, offset: int, since: int) -> Self:
        earlier = (event.entry for _, event in events_before(log, offset))
        recent = takewhile(lambda entry: entry_timestamp(entry) >= since, earlier)
        read = {entry.id: entry_timestamp(entry) for entry in recent}
        return cls(offset=offset, mark=log.fingerprint_at(offset), since=since, read=read)

    def matches_table(self, folder: Path) -> bool:
        """False if another folder, with another history, has taken the table's place."""
        if self.inode is None or _inode_of(folder) in (None, self.inode):
            return True
        follower = LogFollower(folder, 0)
        if self.mark and self.mark == follower.log.fingerprint_at(self.offset):
            return True
        return any(entry.id in self.read for entry in follower.read_updates())

    def read_new_entries(self, folder: Path) -> list[LogEntry]:
        """Return the unread entries, and mark them as read."""
        now = int(time.time())
        if self.since > now:  # The clock has been put back.
            self.since = now - _CLOCK_SLACK_SECONDS
        follower = LogFollower(folder, self.offset)
        if self.mark != follower.log.fingerprint_at(self.offset):
            follower.offset = 0
        new = []
        for entry in follower.read_updates():
            if entry_timestamp(entry) >= self.since and entry.id not in self.read:
                self.read[entry.id] = entry_timestamp(entry)
                new.append(entry)
        self.offset, self.mark = follower.offset, follower.log.fingerprint_at(follower.offset)
        self.inode = _inode_of(folder) or self.inode
        self._prune_read_ids(now)
        return new

    def _prune_read_ids(self, now: int) -> None:
        if len(self.read) > _MAX_READ_IDS:
            oldest_kept = sorted(self.read.values())[-_MAX_READ_IDS]
            self.since = min(oldest_kept, now)
            self.read = {entry: made for entry, made in self.read.items() if made >= self.since}


def _inode_of(folder: Path) -> int | None:
    with suppress(FileNotFoundError):
        return folder.stat().st_ino
    return None


def entry_timestamp(entry: LogEntry) -> int:
    with suppress(ValueError, TypeError, OverflowError, OSError):  # The log may be malformed.
        return int(datetime.fromisoformat(entry.time).timestamp())
    return 0
