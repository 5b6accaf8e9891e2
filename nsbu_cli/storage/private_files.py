"""Per-table secrets, stored in the user's data folder so that copies of a table omit them."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize

from nsbu_cli.storage.journal.atomic_files import replace_file, retry_on_permission_error
from nsbu_cli.storage.table_folder import user_data_folder

WEBHOOK_FILE = "webhook.json"


class PrivateFile:
    """A JSON file about one table that only this user can read."""

    def __init__(self, table: Path, name: str) -> None:
        typed = table.resolve()
        self.path = _folder_for(_path_with_real_case(typed)) / name
        self._migrate_from(_folder_for(typed) / name)

    def read(self) -> Any:
        return read_private(self.path)

    def write(self, values: object) -> None:
        write_private(self.path, values)

    def _migrate_from(self, stray: Path) -> None:
        """Move a file that was stored under another spelling of the table's path."""
        if stray == self.path:
            return
        with suppress(FileNotFoundError):
            if self.path.exists():
                stray.unlink()
            elif stray.exists():
                make_private_folder(self.path)
                stray.replace(self.path)


def read_private(path: Path) -> Any:
    """The JSON in a private file, or None if it is missing or damaged."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(retry_on_permission_error(path.read_bytes))
    return None


def write_private(path: Path, values: object) -> None:
    make_private_folder(path)
    if not path.exists():
        path.touch(0o600)
    replace_file(path, json.dumps(values).encode())


def make_private_folder(path: Path) -> None:
    """Make the folder for a private file, closed to other users."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)


def _folder_for(table: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(os.path.normcase(table))).hexdigest()[:16]
    return user_data_folder() / "private" / digest


def _path_with_real_case(path: Path) -> Path:
    """The path in its on-disk letter case. On macOS, `resolve` keeps the case as typed."""
    found = Path(path.anchor)
    for name in path.parts[1:]:
        found /= _name_with_real_case(found, name)
    return found


def _name_with_real_case(folder: Path, name: str) -> str:
    with suppress(OSError):  # What is missing, or cannot be listed, stays as it was typed.
        names = os.listdir(folder)  # noqa: PTH208
        for other in () if name in names else names:
            if _normalize_name(other) == _normalize_name(name) and (folder / other).samefile(
                folder / name
            ):
                return other
    return name


def _normalize_name(name: str) -> str:
    return normalize("NFD", name).casefold()
