"""Which pages are following the table, so that there are never too many."""

import asyncio
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal

_PAGES = 100
_KEPT_SECONDS = 5  # A page keeps its place between one request and the next.


class Audience:
    def __init__(self) -> None:
        self._asking: dict[Hashable, asyncio.Event] = {}
        self._between: dict[Hashable, float] = {}  # When each of these places lapses.

    @contextmanager
    def place(self, page: str | None = None) -> Iterator[asyncio.Event]:
        """A place for one request. The event is set if the same page makes another.

        A proxy may not pass on that a page has given up a request.
        """
        now, who = time.monotonic(), page or object()
        self._between = {
            other: end for other, end in self._between.items() if end > now and other != who
        }
        if earlier := self._asking.pop(who, None):
            earlier.set()
        if len(self._asking) + len(self._between) >= _PAGES:
            raise Refusal(
                "Too many pages are open. Close one that is not in use.", Code.UNAVAILABLE
            )
        replaced = self._asking[who] = asyncio.Event()
        try:
            yield replaced
        finally:
            if not replaced.is_set():
                del self._asking[who]
                if page:
                    self._between[who] = time.monotonic() + _KEPT_SECONDS
