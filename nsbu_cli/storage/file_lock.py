"""A file lock between threads and processes. The OS releases it if its holder is killed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import locket  # Importing filelock would make a roll about 10% slower.

from nsbu_cli.common.errors import ErrorCode, Refusal


class LockTimeout(Refusal):
    """Another nsbu holds the lock."""

    code = ErrorCode.BUSY


@contextmanager
def locked(path: Path, seconds: float) -> Iterator[None]:
    """Hold the lock on this file. Raise LockTimeout after waiting `seconds` for it."""
    if path.is_symlink():  # A table may come from anyone, and locking empties the file.
        path.unlink()
    try:
        with locket.lock_file(path, timeout=seconds, retry_period=0.01):
            yield
    except locket.LockError:
        raise LockTimeout(
            f"Another nsbu has held the lock in {path.parent} for {seconds:g} seconds.\n"
            "Nothing was changed. Let it finish or close it, then try again."
        ) from None
