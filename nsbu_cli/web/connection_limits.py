"""Limits the number of pages that are connected at once."""

import asyncio
import time
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from nsbu_cli.common.errors import ErrorCode, Refusal

_MAX_PAGES = 100
_SLOT_GRACE_SECONDS = 5  # A page keeps its slot between one request and the next.


class ConnectionLimiter:
    def __init__(self) -> None:
        self._active_requests: dict[Hashable, asyncio.Event] = {}
        self._idle_slot_expiry: dict[Hashable, float] = {}  # When each idle slot expires.

    @contextmanager
    def reserve_slot(self, page: str | None = None) -> Iterator[asyncio.Event]:
        """Hold a slot for one request. The event is set if the same page makes another.

        That ends the old request, whose cancellation a proxy may not have forwarded.
        """
        now, client = time.monotonic(), page or object()
        self._idle_slot_expiry = {
            other: end
            for other, end in self._idle_slot_expiry.items()
            if end > now and other != client
        }
        if earlier := self._active_requests.pop(client, None):
            earlier.set()
        if len(self._active_requests) + len(self._idle_slot_expiry) >= _MAX_PAGES:
            raise Refusal(
                "Too many pages are open. Close one that is not in use.", ErrorCode.UNAVAILABLE
            )
        replaced = self._active_requests[client] = asyncio.Event()
        try:
            yield replaced
        finally:
            if not replaced.is_set():
                del self._active_requests[client]
                if page:
                    self._idle_slot_expiry[client] = time.monotonic() + _SLOT_GRACE_SECONDS
