"""Making a change once, however often it is sent.

The sender's key and the answer are saved on the change's own log entry, so no crash parts them.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Document
from nsbu_cli.storage.journal.log_entry import Entry, Receipt, decode_entry
from nsbu_cli.storage.roster import Roster

REMEMBERED = 1000
_SEARCHED = 5000  # Entries, when the log is first read.
_SIGN = b'"receipt": '


class AlreadyDone(Exception):
    """Ends a change before it is drafted, because the log has one with its key."""

    def __init__(self, receipt: Receipt) -> None:
        self.receipt = receipt


class Receipts:
    """Where the log's latest receipts are. One thread at a time may use it."""

    def __init__(self) -> None:
        self._offsets: dict[str, int] = {}  # By key, oldest first.
        self._end, self._mark = 0, ""  # How far the log has been read, and what stood there.

    def find(self, roster: Roster, key: str) -> Receipt | None:
        log, end = roster.log, roster.state.offset
        if self._end > end or log.mark_at(self._end) != self._mark:  # Git has changed the history.
            self._offsets, self._end = {}, 0
        found: list[tuple[str, int]] = []
        offset = end + 1
        for line in islice(log.lines_before(end), _SEARCHED):
            offset -= len(line) + 1
            if offset < self._end or len(found) == REMEMBERED:
                break
            if _SIGN in line and (entry := decode_entry(line, with_files=False)) and entry.receipt:
                found.append((entry.receipt.key, offset))
        self._offsets.update(reversed(found))
        for oldest in list(self._offsets)[:-REMEMBERED]:
            del self._offsets[oldest]
        self._end, self._mark = end, log.mark_at(end)
        entry = log.entry_at(self._offsets[key]) if key in self._offsets else None
        return entry and entry.receipt


class Once(NamedTuple):
    """A request that may have been sent before."""

    receipts: Receipts
    key: str
    request: str  # A hash of it, to tell a key that is used again for something else.
    answer: Callable[[object, str], Document]  # From the result and the entry's id.

    def require_new(self, roster: Roster) -> None:
        """Under the table's lock, since a server that is stopping may yet save the same change."""
        if receipt := self.receipts.find(roster, self.key):
            raise AlreadyDone(receipt)

    def stamped(self, entry: Entry, result: object) -> Entry:
        answer = self.answer(result, entry.id)
        return entry._replace(receipt=Receipt(self.key, self.request, answer))
