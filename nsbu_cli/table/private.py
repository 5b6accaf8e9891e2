"""A user's secrets about a table. They live in the user's own folder, so no copy carries them."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from nsbu_cli.table.folder import user_folder
from nsbu_cli.table.journal.staging import replace_file


class PrivateFile:
    def __init__(self, table: Path, name: str) -> None:
        digest = hashlib.sha256(os.fsencode(os.path.normcase(table.resolve()))).hexdigest()[:16]
        self.path = user_folder() / "private" / digest / name

    def read(self) -> Any:
        """None if it is missing or damaged."""
        with suppress(FileNotFoundError, ValueError):
            return json.loads(self.path.read_bytes())
        return None

    def write(self, values: object) -> None:
        self.make_room()
        if not self.path.exists():
            self.path.touch(0o600)
        replace_file(self.path, json.dumps(values).encode())

    def make_room(self) -> None:
        self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
