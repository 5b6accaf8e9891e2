"""Reading and appending to the log file, which holds one entry per line."""

import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

from nsbu_cli.storage.journal.log_entry import LogEntry, decode_entry
from nsbu_cli.storage.journal.log_index import FINGERPRINT_LENGTH

_READ_BLOCK_BYTES = 64 * 1024


class LogFile:
    """The log file on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def size(self) -> int:
        try:
            return self.path.stat().st_size
        except (FileNotFoundError, NotADirectoryError):
            return 0

    def append(self, line: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(line)
            file.flush()
            os.fsync(file.fileno())

    def truncate(self, size: int) -> None:
        if self.size() > size:
            with self.path.open("r+b") as file:
                file.truncate(size)
                os.fsync(file.fileno())

    def fingerprint_at(self, offset: int) -> str:
        if not 0 < offset <= self.size():
            return ""
        with self.path.open("rb", buffering=0) as file:
            file.seek(max(0, offset - FINGERPRINT_LENGTH))
            return file.read(min(offset, FINGERPRINT_LENGTH)).hex()

    def entry_at(self, offset: int) -> LogEntry | None:
        return decode_entry(next(self.lines_from(offset), b""))

    def lines_from(self, offset: int, end: int | None = None) -> Iterator[bytes]:
        if offset == end:
            return
        with self.path.open("rb") as file:
            file.seek(offset)
            for line in file:
                yield line
                offset += len(line)
                if end is not None and offset >= end:
                    return

    def lines_before(self, end: int, *containing: bytes) -> Iterator[tuple[int, bytes]]:
        """Yield lines with their offsets, newest first, and without line ends.

        If any `containing` are given, lines with none of them are skipped.
        """

        def is_wanted(text: bytes) -> bool:
            return not containing or any(part in text for part in containing)

        for start, block in self._blocks_before(end):
            offset = start + len(block) + 1
            for line in reversed(block.split(b"\n")) if is_wanted(block) else ():
                offset -= len(line) + 1
                if is_wanted(line):
                    yield offset, line

    def _blocks_before(self, offset: int) -> Iterator[tuple[int, bytes]]:
        """Yield blocks of whole lines with their offsets, reading only as many as are asked for."""
        if not offset:
            return
        with self.path.open("rb") as file:
            unfinished = b""
            while offset:
                # Growing with the line keeps a very long one from costing quadratic time.
                length = min(offset, max(_READ_BLOCK_BYTES, len(unfinished)))
                offset -= length
                file.seek(offset)
                unfinished, line_end, block = (file.read(length) + unfinished).partition(b"\n")
                if line_end:
                    yield offset + len(unfinished) + 1, block
            yield 0, unfinished

    def repair_last_line(self) -> bool:
        """Complete or remove an unterminated last line. Return whether there was one."""
        start, tail = next(self.lines_before(self.size()), (0, b""))
        if decode_entry(tail):
            self.append(b"\n")
        else:
            self.truncate(start)
        return bool(tail)


class PendingLog(LogFile):
    """A log for reading, with one more line that is only in memory. Offsets are line starts."""

    def __init__(self, previous: LogFile, offset: int, line: bytes) -> None:
        super().__init__(previous.path)
        self._previous, self._offset, self._line = previous, offset, line
        self._saved_size: int = previous._saved_size if isinstance(previous, PendingLog) else offset

    def size(self) -> int:
        return self._offset + len(self._line)

    def fingerprint_at(self, offset: int) -> str:
        if offset <= self._saved_size:
            return LogFile(self.path).fingerprint_at(offset)
        lines = (line for start, line in self._pending() if start + len(line) == offset)
        return next(lines, b"")[-FINGERPRINT_LENGTH:].hex()

    def lines_from(self, offset: int, end: int | None = None) -> Iterator[bytes]:
        end = self.size() if end is None else end
        if offset < self._saved_size:
            yield from super().lines_from(offset, min(end, self._saved_size))
        pending = list(takewhile(lambda item: item[0] >= offset, self._pending()))
        yield from (line for start, line in reversed(pending) if start < end)

    def _blocks_before(self, offset: int) -> Iterator[tuple[int, bytes]]:
        yield from ((start, line[:-1]) for start, line in self._pending() if start < offset)
        yield from super()._blocks_before(min(offset, self._saved_size))

    def _pending(self) -> Iterator[tuple[int, bytes]]:
        """The unsaved lines with their offsets, newest first."""
        log: LogFile = self
        while isinstance(log, PendingLog):
            yield log._offset, log._line
            log = log._previous
