"""How far a table's log has been read. Git or a person may rewrite the log at any time."""

import time
from contextlib import suppress
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from nsbu_cli.storage.journal.log_entry import Entry
from nsbu_cli.storage.journal.log_file import Log
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.log_follower import Follower

_ENTRIES_KEPT = 1000
_CLOCK_SLACK = 60


class Bookmark(BaseModel):
    """An entry is new if it is no older than `since`, and not in `read`.

    The offset only saves reading the whole log, for as long as the bytes before it are `mark`.
    """

    offset: int
    mark: str
    since: int
    read: dict[str, int] = {}  # The time of each, by id.
    inode: int | None = None  # Of the table's folder.

    @classmethod
    def at(cls, log: Log, offset: int, since: int) -> Self:
        earlier = (event.entry for _, event in events_before(log, offset))
        read = {e.id: time_of(e) for e in takewhile(lambda e: time_of(e) >= since, earlier)}
        return cls(offset=offset, mark=log.mark_at(offset), since=since, read=read)

    def is_for(self, folder: Path) -> bool:
        """False if another folder, with another history, has taken the table's place."""
        if self.inode is None or _inode_of(folder) in (None, self.inode):
            return True
        follower = Follower(folder, 0)
        if self.mark and self.mark == follower.log.mark_at(self.offset):
            return True
        return any(entry.id in self.read for entry in follower.news())

    def advance(self, folder: Path) -> list[Entry]:
        """The new entries, which are new no more."""
        now = int(time.time())
        if self.since > now:  # The clock has been put back.
            self.since = now - _CLOCK_SLACK
        follower = Follower(folder, self.offset)
        if self.mark != follower.log.mark_at(self.offset):
            follower.offset = 0
        new = []
        for entry in follower.news():
            if time_of(entry) >= self.since and entry.id not in self.read:
                self.read[entry.id] = time_of(entry)
                new.append(entry)
        self.offset, self.mark = follower.offset, follower.log.mark_at(follower.offset)
        self.inode = _inode_of(folder) or self.inode
        self._forget_the_oldest(now)
        return new

    def _forget_the_oldest(self, now: int) -> None:
        if len(self.read) > _ENTRIES_KEPT:
            oldest_kept = sorted(self.read.values())[-_ENTRIES_KEPT]
            self.since = min(oldest_kept, now)
            self.read = {entry: made for entry, made in self.read.items() if made >= self.since}


def _inode_of(folder: Path) -> int | None:
    with suppress(FileNotFoundError):
        return folder.stat().st_ino
    return None


def time_of(entry: Entry) -> int:
    with suppress(ValueError, TypeError, OverflowError, OSError):  # A log may come from anyone.
        return int(datetime.fromisoformat(entry.time).timestamp())
    return 0
