"""Making a change once, however often it is sent.

The sender's key and the answer are saved on the change's own log entry, so no crash parts them.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.storage.journal.log_entry import LogEntry, Receipt, decode_entry
from nsbu_cli.storage.roster import Roster

MAX_RECEIPTS = 1000
_MAX_ENTRIES_SEARCHED = 5000  # Entries, when the log is first read.
_RECEIPT_MARKER = b'"receipt": '


class DuplicateRequest(Exception):
    """Ends a change before it is drafted, because the log has one with its key."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


class ReceiptIndex:
    """Where the log's latest receipts are. One thread at a time may use it."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}  # By key, oldest first.
        self._end, self._mark = 0, ""  # How far the log has been read, and what stood there.

    def find(self, roster: Roster, key: str) -> Receipt | None:
        log, end = roster.log, roster.log_index.offset
        if (
            self._end > end or log.fingerprint_at(self._end) != self._mark
        ):  # Git has changed the history.
            self._offsets, self._end = {}, 0
        found: list[tuple[str, int]] = []
        offset = end + 1
        for line in islice(log.lines_before(end), _MAX_ENTRIES_SEARCHED):
            offset -= len(line) + 1
            if offset < self._end or len(found) == MAX_RECEIPTS:
                break
            if (
                _RECEIPT_MARKER in line
                and (entry := decode_entry(line, with_files=False))
                and entry.receipt
            ):
                found.append((entry.receipt.key, offset))
        self._offsets.update(reversed(found))
        for oldest in list(self._offsets)[:-MAX_RECEIPTS]:
            del self._offsets[oldest]
        self._end, self._mark = end, log.fingerprint_at(end)
        entry = log.entry_at(self._offsets[key]) if key in self._offsets else None
        return entry and entry.receipt


class IdempotentRequest(NamedTuple):
    """A request that may have been sent before."""

    receipts: ReceiptIndex
    key: str
    request_hash: str  # A hash of it, to tell a key that is used again for something else.
    build_response: Callable[[object, str], JsonObject]  # From the result and the entry's id.

    def require_new(self, roster: Roster) -> None:
        """Under the table's lock, since a server that is stopping may yet save the same change."""
        if receipt := self.receipts.find(roster, self.key):
            raise DuplicateRequest(receipt)

    def with_receipt(self, entry: LogEntry, result: object) -> LogEntry:
        answer = self.build_response(result, entry.id)
        return entry._replace(receipt=Receipt(self.key, self.request_hash, answer))
