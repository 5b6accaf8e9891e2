"""Watching the table, and telling every open page of each change."""

import asyncio
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from nsbu_cli.actions.watching import Watcher
from nsbu_cli.table.journal.history import Event
from nsbu_cli.table.table import Table
from nsbu_cli.web.payloads import feed_item, table_payload
from nsbu_cli.words.errors import Refusal

Made = TypeVar("Made")
Listener = asyncio.Queue[bytes | None]  # None ends the stream.

_POLL_SECONDS = 0.05
_POLLS_A_SCAN = 10  # Sheets edited by hand are looked for less often than the log.
_BACKLOG = 64


class Broadcast:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.table = b"{}"
        self.listeners: set[Listener] = set()
        self.folder = folder
        self._watcher = Watcher(folder)
        self._log = Table(folder).log
        self._worker = ThreadPoolExecutor(1)  # So that the event loop never waits for the disk.
        self._warn = warn
        self._warned: Sequence[str] = ()

    async def ask(self, work: Callable[[], Made]) -> Made:
        return await asyncio.wrap_future(self._worker.submit(work))

    async def refresh(self) -> None:
        try:
            table, items, warnings = await self.ask(partial(_look, self._watcher))
        except (Refusal, OSError) as error:
            table, items, warnings = self.table, [], [str(error)]
        for warning in (warning for warning in warnings if warning not in self._warned):
            self._warn(warning)
        self._warned = warnings
        for item in items or [b"null"] * (table != self.table):
            self.send(b'data: {"change": %b, "table": %b}\n\n' % (item, table))
        self.table = table

    def listen(self) -> Listener:
        self.listeners.add(listener := Listener())
        return listener

    def send(self, message: bytes) -> None:
        for listener in list(self.listeners):
            if listener.qsize() < _BACKLOG:
                listener.put_nowait(message)
            else:  # It has stopped reading. Its page catches up when it connects again.
                self.drop(listener)

    def drop(self, listener: Listener) -> None:
        self.listeners.discard(listener)
        while not listener.empty():
            listener.get_nowait()
        listener.put_nowait(None)

    async def watch(self, is_over: Callable[[], bool]) -> None:
        size, files, polls = -1, None, 0
        while not is_over():
            with suppress(OSError):
                now = self._log.size(), self._scan() if polls % _POLLS_A_SCAN == 0 else files
                if now != (size, files):
                    size, files = now
                    await self.refresh()
            polls += 1
            await asyncio.sleep(_POLL_SECONDS)
        for listener in list(self.listeners):
            self.drop(listener)

    def _scan(self) -> list[tuple[str, int, int]]:
        with os.scandir(self.folder) as entries:
            stats = [(entry.name, entry.stat()) for entry in entries if entry.is_file()]
        return [(name, stat.st_mtime_ns, stat.st_size) for name, stat in stats]


def _look(watcher: Watcher) -> tuple[bytes, list[bytes], Sequence[str]]:
    look = watcher.look()
    items = [json.dumps(feed_item(Event(entry))).encode() for entry in look.news[-_BACKLOG // 2 :]]
    return json.dumps(table_payload(look)).encode(), items, look.warnings
