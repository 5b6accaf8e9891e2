"""Atomic file replacement: write a temporary file, then rename it over the target."""

import errno
import os
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

ResultT = TypeVar("ResultT")
_RETRY_DELAYS = (0.005, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.4)


class ConcurrentModification(Exception):
    """Another program wrote the file after nsbu read it."""


class StagedFile:
    """New content that is written beside its target, and then renamed into place."""

    def __init__(self, path: Path, content: bytes | None, purpose: str = "") -> None:
        """No content means that the file is to be removed."""
        self.path = path
        self._content = content
        self._target = path
        if content is not None and path.is_symlink():
            self._target = path.resolve()
            purpose += f".{zlib.crc32(os.fsencode(path)):08x}"  # Another table may link it too.
        # One fixed name, so that the next save clears what a killed one left behind.
        self.temp_path = self._target.with_name(f".{self._target.name}{purpose}.part")

    def write(self) -> None:
        try:
            mode = self._target.stat().st_mode
        except FileNotFoundError:
            mode = None
        if mode is not None and not os.access(self._target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only", str(self._target))
        if self._content is None:
            return
        if mode is None:
            self.temp_path.parent.mkdir(exist_ok=True)
        self.discard()
        with self.temp_path.open("xb") as file:
            if mode is not None:
                self.temp_path.chmod(mode)
            file.write(self._content)
            file.flush()
            os.fsync(file.fileno())

    def publish(self) -> None:
        retry_on_permission_error(self._swap)

    def publish_if_unchanged(self, expected: bytes | None) -> None:
        """Publish unless the file differs from `expected`, so that an editor's save is not lost."""

        def attempt() -> None:
            if current_content(self.path) != expected:
                raise ConcurrentModification(self.path.name)
            self._swap()

        retry_on_permission_error(attempt)

    def discard(self) -> None:
        with suppress(OSError):
            self.temp_path.unlink()

    def _swap(self) -> None:
        if self._content is None:
            self._target.unlink(missing_ok=True)
        else:
            self.temp_path.replace(self._target)


def retry_on_permission_error(attempt: Callable[[], ResultT]) -> ResultT:
    """Retry briefly, since Windows denies access to a file that another process has open."""
    for pause in _RETRY_DELAYS:
        with suppress(PermissionError):
            return attempt()
        time.sleep(pause)
    return attempt()


def replace_file(path: Path, content: bytes | None, purpose: str = "") -> None:
    staged = StagedFile(path, content, purpose)
    staged.write()
    staged.publish()
    sync_folder(path.parent)


def current_content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def sync_folder(folder: Path) -> None:
    """Flush renames to disk. Errors are ignored: Windows and some network drives cannot do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
