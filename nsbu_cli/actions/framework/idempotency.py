"""Idempotency keys, which make a retried request take effect only once.

The key and the response are stored in the change's own log entry, so a crash cannot save one
without the other.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.storage.journal.log_entry import LogEntry, Receipt, decode_entry
from nsbu_cli.storage.roster import Roster

MAX_RECEIPTS = 1000
_MAX_ENTRIES_SEARCHED = 5000  # Limits the first scan of the log.
_RECEIPT_MARKER = b'"receipt": '


class DuplicateRequest(Exception):
    """Raised before any change is made, if the log already has an entry with the request's key."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


class ReceiptIndex:
    """An index of the log's latest receipts by key. It is not thread-safe."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}  # By key, oldest first.
        self._end, self._mark = 0, ""  # The offset read up to, and the log's fingerprint there.

    def find(self, roster: Roster, key: str) -> Receipt | None:
        log, end = roster.log, roster.log_index.offset
        # The log may have been rewritten, by Git for example.
        if self._end > end or log.fingerprint_at(self._end) != self._mark:
            self._offsets, self._end = {}, 0
        found: list[tuple[str, int]] = []
        for offset, line in islice(log.lines_before(end), _MAX_ENTRIES_SEARCHED):
            if offset < self._end or len(found) == MAX_RECEIPTS:
                break
            entry = decode_entry(line, with_files=False) if _RECEIPT_MARKER in line else None
            if entry and entry.receipt:
                found.append((entry.receipt.key, offset))
        self._offsets.update(reversed(found))
        for oldest in list(self._offsets)[:-MAX_RECEIPTS]:
            del self._offsets[oldest]
        self._end, self._mark = end, log.fingerprint_at(end)
        entry = log.entry_at(self._offsets[key]) if key in self._offsets else None
        return entry and entry.receipt


class IdempotentRequest(NamedTuple):
    """The idempotency key and response builder of a request that may be a retry."""

    receipts: ReceiptIndex
    key: str
    request_hash: str  # Detects a key that is reused for a different request.
    build_response: Callable[[object, str], JsonObject]  # Takes the result and the entry's id.

    def require_new(self, roster: Roster) -> None:
        """Raise `DuplicateRequest` if the log already has this key.

        Call it under the table's lock: a server that is stopping may still save the same change.
        """
        if receipt := self.receipts.find(roster, self.key):
            raise DuplicateRequest(receipt)

    def with_receipt(self, entry: LogEntry, result: object) -> LogEntry:
        answer = self.build_response(result, entry.id)
        return entry._replace(receipt=Receipt(self.key, self.request_hash, answer))
