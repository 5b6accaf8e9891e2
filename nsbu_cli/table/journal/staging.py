"""Replacing a file in two steps: all that can fail for lack of room, then one atomic rename."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path


class StagedFile:
    def __init__(self, path: Path, content: bytes | None) -> None:
        """No content means that the file is to be removed."""
        self._content = content
        self._target = path if content is None else path.resolve()
        # One fixed name, so that the next save clears what a killed one left behind.
        self._part = self._target.with_name(f".{self._target.name}.part")

    def write(self) -> None:
        exists = self._target.exists()
        if exists and not os.access(self._target, os.W_OK):
            raise PermissionError(errno.EACCES, "The file is read-only", str(self._target))
        if self._content is None:
            return
        self.discard()
        with self._part.open("xb") as file:
            if exists:
                shutil.copymode(self._target, self._part)
            file.write(self._content)
            file.flush()
            os.fsync(file.fileno())

    def publish(self) -> None:
        if self._content is None:
            self._target.unlink(missing_ok=True)
        else:
            self._part.replace(self._target)

    def discard(self) -> None:
        with suppress(OSError):
            self._part.unlink()


def replace_file(path: Path, content: bytes | None) -> None:
    staged = StagedFile(path, content)
    staged.write()
    staged.publish()
    sync_folder(path.parent)


def current_content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def sync_folder(folder: Path) -> None:
    """Make renames outlast a power cut. Windows and some network drives cannot, and need not."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
