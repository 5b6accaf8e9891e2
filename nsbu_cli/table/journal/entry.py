"""One command in a table's history, with all that is needed to replay it or take it back."""

import os
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.table.journal.records import decode_record, encode_record


class FileChange(NamedTuple):
    file: str
    before: bytes | None  # None where there is no such file.
    after: bytes | None


class Touch(NamedTuple):
    """What a command did to one character."""

    file: str
    name: str
    session: int
    differences: list[Difference]
    roll: dict[str, Any] | None = None  # As the JSON output gives it, without the options.


class Entry(NamedTuple):
    id: str
    time: str
    command: str
    touches: list[Touch]
    files: list[FileChange]
    rollers: list[list[str]] | None = None  # The files of who rolled last, before and after.
    target: str | None = None  # The id of the entry that an undo or redo is about.
    target_command: str | None = None

    def touch_on(self, file: str) -> Touch | None:
        return next((touch for touch in self.touches if touch.file == file), None)


def new_entry(command: str, touches: list[Touch], files: list[FileChange]) -> Entry:
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    return Entry(os.urandom(8).hex(), time, command, touches, files)


def encode_entry(entry: Entry) -> bytes:
    values = entry._asdict() | {
        "touches": [touch._asdict() for touch in entry.touches],
        "files": [
            {"file": file, "before": _as_text(before), "after": _as_text(after)}
            for file, before, after in entry.files
        ],
    }
    return encode_record({key: value for key, value in values.items() if value is not None})


def decode_entry(line: bytes) -> Entry | None:
    values = decode_record(line)
    if values is None:
        return None
    try:
        touches = [
            Touch(**touch | {"differences": [Difference(*item) for item in touch["differences"]]})
            for touch in values["touches"]
        ]
        files = [
            FileChange(change["file"], _as_bytes(change["before"]), _as_bytes(change["after"]))
            for change in values["files"]
        ]
        entry = Entry(**values)._replace(touches=touches, files=files)
        # A table may come from anyone, and its history must not reach outside its folder.
        return entry if all(Path(file).name == file for file, _, _ in files) else None
    except (KeyError, TypeError, AttributeError, ValueError):
        return None


def _as_text(content: bytes | None) -> str | None:
    """Readable where the file is UTF-8, and still byte for byte where it is not."""
    return None if content is None else content.decode(errors="surrogateescape")


def _as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")
