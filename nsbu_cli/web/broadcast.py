"""Watching the table, and telling every open page of each change."""

import asyncio
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

from nsbu_cli.actions.framework.context import Door
from nsbu_cli.actions.players.player_view_types import SeenEvent
from nsbu_cli.actions.players.table_snapshot import Look, Watcher, changes_after
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.storage.state_files import STATE_FILES
from nsbu_cli.storage.transactions import Table
from nsbu_cli.web.responses import change_item, feed_item, table_payload

Made = TypeVar("Made")
Listener = asyncio.Queue[bytes | None]  # None ends the stream.

_POLL_SECONDS = 0.03
_POLLS_A_SCAN = 16  # Sheets edited by hand are looked for less often than the log.
_BACKLOG = 64
_UNREADABLE = "The table cannot be read just now. Tell the GM."


class Snapshot(NamedTuple):
    """The table as JSON, worked out once for all who ask."""

    table: bytes
    latest: str  # The id of the last change that players could see.
    cursor: str  # That and a hash of the table, so it holds good across a restart.
    log_end: int
    changes: dict[str, bytes]  # Since the snapshot before, by its `latest`. Most pages want these.


class Broadcast:
    def __init__(self, folder: Path, warn: Callable[[str], None], door: Door) -> None:
        self.listeners: set[Listener] = set()
        self.folder = folder
        self.warn = warn
        self.moved = asyncio.Event()  # Set, and replaced, when the cursor moves. Set at the end.
        self._snapshot: Snapshot | None = None
        self._watcher = Watcher(folder, door)
        self._log = Table(folder).log
        self._worker = ThreadPoolExecutor(1)  # So that the event loop never waits for the lock.
        self._warned: Sequence[str] = ()
        self._looking: asyncio.Task[None] | None = None
        self._seen: object = None  # The files' marks before the last look. None if that failed.
        self._is_over = False

    async def ask(self, work: Callable[[], Made]) -> Made:
        return await asyncio.wrap_future(self._worker.submit(work))

    async def refresh(self) -> None:
        """Look at the table if its files have changed. Those who ask together share one look."""
        if self._looking:  # It may have begun before the change that the caller knows of.
            await asyncio.shield(self._looking)
        if not self._looking and (marks := self._marks()) != self._seen:
            self._looking = asyncio.create_task(self._look(marks))
        if self._looking:
            await asyncio.shield(self._looking)

    def last_snapshot(self) -> Snapshot:
        if self._snapshot is None:
            raise Refusal(_UNREADABLE, Code.UNAVAILABLE)
        return self._snapshot

    def true_snapshot(self) -> Snapshot:
        """The last, unless the table may have changed since and could not be read."""
        if self._is_over:
            raise Refusal("Connection lost. The GM has closed the table.", Code.UNAVAILABLE)
        if self._seen is None:
            raise Refusal(_UNREADABLE, Code.UNAVAILABLE)
        return self.last_snapshot()

    async def news(self, cursor: str | None) -> bytes:
        """What a page lacks that has the table with this cursor, or none."""
        now = self.true_snapshot()
        table, changes = b"null" if cursor == now.cursor else now.table, b"[]"
        if cursor is not None and (since := cursor.rpartition(".")[0]) != now.latest:
            changes = now.changes.get(since) or await asyncio.to_thread(
                self._changes, since, now.log_end
            )
        named = json.dumps(now.cursor).encode()
        return b'{"cursor": %b, "changes": %b, "table": %b}' % (named, changes, table)

    def listen(self) -> Listener:
        self.listeners.add(listener := Listener())
        return listener

    def send(self, message: bytes) -> None:
        for listener in list(self.listeners):
            if listener.qsize() < _BACKLOG:
                listener.put_nowait(message)
            else:  # It has stopped reading, and must catch up when it connects again.
                self.drop(listener)

    def drop(self, listener: Listener) -> None:
        self.listeners.discard(listener)
        while not listener.empty():
            listener.get_nowait()
        listener.put_nowait(None)

    async def watch(self, is_over: Callable[[], bool]) -> None:
        size, polls = -1, 0
        while not is_over():
            with suppress(OSError):
                size, before = self._log.size(), size
                if size != before or polls % _POLLS_A_SCAN == 0:
                    await self.refresh()
            polls += 1
            await asyncio.sleep(_POLL_SECONDS)
        self._is_over = True
        self.moved.set()
        for listener in list(self.listeners):
            self.drop(listener)

    async def _look(self, marks: object) -> None:
        try:
            snapshot, items, warnings = await self.ask(self._take_snapshot)
        except (Refusal, OSError) as error:
            self._seen, warnings = None, [str(error)]
        else:
            self._seen = marks
            self._publish(snapshot, items)
        finally:
            self._looking = None
        for warning in (warning for warning in warnings if warning not in self._warned):
            self.warn(warning)
        self._warned = warnings

    def _publish(self, snapshot: Snapshot, items: list[bytes]) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if before and before.cursor == snapshot.cursor:
            return
        for item in (items or [b"null"]) if self.listeners else ():
            self.send(b'data: {"change": %b, "table": %b}\n\n' % (item, snapshot.table))
        self.moved.set()
        self.moved = asyncio.Event()

    def _take_snapshot(self) -> tuple[Snapshot, list[bytes], Sequence[str]]:
        before, look = self._snapshot, self._watcher.look()
        table = json.dumps(table_payload(look)).encode()
        cursor = f"{look.latest}.{sha256(table).hexdigest()[:16]}"
        changes = {before.latest: self._changes(before.latest, look.log_end)} if before else {}
        snapshot = Snapshot(table, look.latest, cursor, look.log_end, changes)
        return snapshot, _streamed(look), look.warnings

    def _changes(self, since: str, log_end: int) -> bytes:
        with suppress(OSError):
            changes = changes_after(self._log, log_end, since)
            return json.dumps([change_item(*change) for change in changes]).encode()
        return b"[]"

    def _marks(self) -> object:
        """What differs once any of the table's files has changed. It costs no reading."""
        try:
            with os.scandir(self.folder) as entries:
                stats = {entry.name: entry.stat() for entry in entries if entry.is_file()}
            kept = [path for name in STATE_FILES if (path := self.folder / name).exists()]
            stats |= {str(path): path.stat() for path in kept}
            files = {name: (s.st_mtime_ns, s.st_ctime_ns, s.st_size) for name, s in stats.items()}
            return self._log.size(), files
        except OSError as error:
            return error.errno, error.filename


def _streamed(look: Look) -> list[bytes]:
    return [json.dumps(feed_item(SeenEvent(new))).encode() for new in look.news[-_BACKLOG // 2 :]]
