"""Watches the table's files, and sends each change to the connected pages."""

import asyncio
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, TypeVar

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.player_view_types import PublicLogEvent
from nsbu_cli.actions.players.stage_changes import changes_after
from nsbu_cli.actions.players.table_snapshot import TableSnapshot, TableWatcher
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.storage.state_files import STATE_FILES
from nsbu_cli.storage.transactions import Table
from nsbu_cli.web.encoded_table import EMPTY_TABLE, EncodedTable
from nsbu_cli.web.responses import change_payload, feed_item_payload, table_payload
from nsbu_cli.web.stage import stage_change_payload

ResultT = TypeVar("ResultT")
Listener = asyncio.Queue[bytes | None]  # None ends the stream.

_POLL_SECONDS = 0.015  # Any faster, and an idle server uses 2% of a core.
_POLLS_PER_FILE_SCAN = 32  # Scan for hand-edited sheets less often than the log.
_MAX_BACKLOG = 64
_MAX_KEPT_TABLES = 16  # A page that is further behind gets the whole table.
_UNREADABLE_MESSAGE = "The server cannot read the game's files just now. Tell the GM."


class JsonSnapshot(NamedTuple):
    """The table's JSON, encoded once and shared by all clients."""

    table: bytes
    parts: EncodedTable
    latest_entry_id: str  # The id of the last change that players could see.
    cursor: str  # That id plus a hash of the table, so it survives a restart.
    log_end: int
    # The changes since the previous snapshot, keyed by that snapshot's `latest_entry_id`.
    changes: dict[str, bytes]


class TableBroadcaster:
    def __init__(self, folder: Path, warn: Callable[[str], None], policy: PlayerPolicy) -> None:
        self.listeners: set[Listener] = set()
        self.folder = folder
        self.warn = warn
        # Set and replaced when the cursor changes, and set at shutdown.
        self.cursor_changed = asyncio.Event()
        self._snapshot: JsonSnapshot | None = None
        self._recent_tables: dict[str | None, EncodedTable] = {}  # By cursor, oldest first.
        self._watcher = TableWatcher(folder, policy)
        self._log = Table(folder).log
        self._worker = ThreadPoolExecutor(1)  # So that the event loop never waits for the lock.
        self._warned: Sequence[str] = ()
        self._reload_task: asyncio.Task[None] | None = None
        self._last_fingerprint: object = None  # Taken before the last reload. None if that failed.
        self._is_closed = False

    async def run_in_worker(self, work: Callable[[], ResultT]) -> ResultT:
        return await asyncio.wrap_future(self._worker.submit(work))

    async def refresh(self) -> None:
        """Reload the table if its files have changed. Concurrent callers share one reload."""
        if self._reload_task:  # It may have started before the caller's change.
            await asyncio.shield(self._reload_task)
        if not self._reload_task and self._file_fingerprint() != self._last_fingerprint:
            self._reload_task = asyncio.create_task(self._reload())
        if self._reload_task:
            await asyncio.shield(self._reload_task)

    def last_snapshot(self) -> JsonSnapshot:
        if self._snapshot is None:
            raise Refusal(_UNREADABLE_MESSAGE, ErrorCode.UNAVAILABLE)
        return self._snapshot

    def current_snapshot(self) -> JsonSnapshot:
        """The last snapshot. Refuses if the server has closed or the last reload failed."""
        if self._is_closed:
            raise Refusal("Connection lost. The GM has closed the table.", ErrorCode.UNAVAILABLE)
        if self._last_fingerprint is None:
            raise Refusal(_UNREADABLE_MESSAGE, ErrorCode.UNAVAILABLE)
        return self.last_snapshot()

    async def updates_since(self, cursor: str | None, *, as_patch: bool = False) -> bytes:
        """The JSON that brings a page up to date from `cursor`, which is None at first."""
        now = self.current_snapshot()
        table, changes = b"null" if cursor == now.cursor else now.table, b"[]"
        if as_patch and cursor != now.cursor and (old := self._recent_tables.get(cursor)):
            table = now.parts.changes_from(old)
        if cursor is not None and (since := cursor.rpartition(".")[0]) != now.latest_entry_id:
            changes = now.changes.get(since) or await asyncio.to_thread(
                self._encode_changes_since, since, now.log_end
            )
        cursor_json = json.dumps(now.cursor).encode()
        return b'{"cursor": %b, "changes": %b, "table": %b}' % (cursor_json, changes, table)

    def add_listener(self) -> Listener:
        self.listeners.add(listener := Listener())
        return listener

    def send(self, message: bytes) -> None:
        for listener in list(self.listeners):
            if listener.qsize() < _MAX_BACKLOG:
                listener.put_nowait(message)
            else:  # The client has stopped reading, and must catch up when it reconnects.
                self.remove_listener(listener)

    def remove_listener(self, listener: Listener) -> None:
        self.listeners.discard(listener)
        while not listener.empty():
            listener.get_nowait()
        listener.put_nowait(None)

    async def watch(self, is_over: Callable[[], bool]) -> None:
        size, polls = -1, 0
        while not is_over():
            with suppress(OSError):
                size, before = self._log.size(), size
                if size != before or polls % _POLLS_PER_FILE_SCAN == 0:
                    await self.refresh()
            polls += 1
            await asyncio.sleep(_POLL_SECONDS)
        self._is_closed = True
        self.cursor_changed.set()
        for listener in list(self.listeners):
            self.remove_listener(listener)

    async def _reload(self) -> None:
        try:
            # The fingerprint is taken in the worker, after any save that it is still making.
            fingerprint, (snapshot, items, warnings) = await self.run_in_worker(
                lambda: (self._file_fingerprint(), self._take_snapshot())
            )
        except (Refusal, OSError) as error:
            self._last_fingerprint, warnings = None, [str(error)]
        else:
            self._last_fingerprint = fingerprint
            self._publish(snapshot, items)
        finally:
            self._reload_task = None
        for warning in (warning for warning in warnings if warning not in self._warned):
            self.warn(warning)
        self._warned = warnings

    def _publish(self, snapshot: JsonSnapshot, items: list[bytes]) -> None:
        before, self._snapshot = self._snapshot, snapshot
        if before and before.cursor == snapshot.cursor:
            return
        self._recent_tables[snapshot.cursor] = snapshot.parts
        if len(self._recent_tables) > _MAX_KEPT_TABLES:
            del self._recent_tables[next(iter(self._recent_tables))]
        for item in (items or [b"null"]) if self.listeners else ():
            self.send(b'data: {"change": %b, "table": %b}\n\n' % (item, snapshot.table))
        self.cursor_changed.set()
        self.cursor_changed = asyncio.Event()

    def _take_snapshot(self) -> tuple[JsonSnapshot, list[bytes], Sequence[str]]:
        before, view = self._snapshot, self._watcher.snapshot()
        old = before.parts if before else EMPTY_TABLE
        parts = old.updated(table_payload(view, old.fields["feed"].value if before else ()))
        table, changes = parts.changes_from(EMPTY_TABLE), {}
        cursor = f"{view.latest_entry_id}.{sha256(table).hexdigest()[:16]}"
        if before:
            since = before.latest_entry_id
            changes[since] = self._encode_changes_since(since, view.log_end)
        snapshot = JsonSnapshot(table, parts, view.latest_entry_id, cursor, view.log_end, changes)
        return snapshot, _encode_stream_items(view), view.warnings

    def _encode_changes_since(self, since: str, log_end: int) -> bytes:
        with suppress(OSError):
            changes = changes_after(Table(self.folder), log_end, since)
            payloads = [change_payload(c.event, c.stage) | stage_change_payload(c) for c in changes]
            return json.dumps(payloads).encode()
        return b"[]"

    def _file_fingerprint(self) -> object:
        """A value that changes whenever a table file does. It reads only file metadata."""
        try:
            with os.scandir(self.folder) as entries:
                stats = {entry.name: entry.stat() for entry in entries if entry.is_file()}
            state_paths = [path for name in STATE_FILES if (path := self.folder / name).exists()]
            stats |= {str(path): path.stat() for path in state_paths}
            files = {name: (s.st_mtime_ns, s.st_ctime_ns, s.st_size) for name, s in stats.items()}
            return self._log.size(), files
        except OSError as error:
            return error.errno, error.filename


def _encode_stream_items(view: TableSnapshot) -> list[bytes]:
    return [
        json.dumps(feed_item_payload(PublicLogEvent(new))).encode()
        for new in view.updates[-_MAX_BACKLOG // 2 :]
    ]
