"""Log entries and their JSON encoding. An entry holds enough to redo or undo one command."""

import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import deep_freeze
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.storage.journal.checksummed_lines import decode_record, encode_record
from nsbu_cli.storage.state_files import STATE_FILES
from nsbu_cli.storage.table_folder import REMOVED_FOLDER


class LoggedCommand(StrEnum):
    """The commands that code reading the log treats specially."""

    ROLL = "roll"
    FAIL = "fail"
    ASK = "ask"
    ANSWER = "answer"
    TURNS = "turns"
    REVEAL = "reveal"
    DICE = "dice"
    NOTE = "note"
    SCENE = "scene"
    UNDO = "undo"
    REDO = "redo"
    REMOVE = "remove"
    END_SCENE = "end-scene"
    END_SESSION = "end-session"


class Subcommand(StrEnum):
    """The uses of a command that decide what a player may do next."""

    ADD_TURN = "add"  # A use of `turns` that starts no turn.
    SHORT_REST = "short"
    STABILIZE = "stabilize"  # A roll that uses the turn's action.


# The commands whose text, if any, was written by the GM.
NARRATION_COMMANDS = (LoggedCommand.NOTE, LoggedCommand.SCENE, LoggedCommand.END_SCENE)
ROLL_OPENING_COMMANDS = {
    LoggedCommand.ROLL,
    LoggedCommand.FAIL,
    LoggedCommand.ASK,
    LoggedCommand.ANSWER,
    LoggedCommand.TURNS,
    LoggedCommand.REVEAL,
}


class FileChange(NamedTuple):
    """The whole content of one file, before a command and after it."""

    file: str
    before: bytes | None  # None where there is no such file.
    after: bytes | None


class CharacterChange(NamedTuple):
    """What a command did to one character."""

    file: str
    name: str
    session: int
    differences: tuple[Difference, ...]
    roll: RollRecord | None = None
    who: str = ""  # The character id, which survives renames. Stored only if it is not `file`.
    villain: bool = False
    sights: tuple[Difference, ...] = ()  # The events that players can see.

    @property
    def is_arrival(self) -> bool:
        return any(item.field == "character" and item.after for item in self.differences)

    @property
    def is_departure(self) -> bool:
        return any(item.field == "character" and item.after is None for item in self.differences)


class Receipt(NamedTuple):
    """The stored answer to a request, which is returned again if the request is repeated."""

    key: str  # These two are hashes.
    request: str
    answer: Mapping[str, Any]


class LogEntry(NamedTuple):
    """One line of the log: a command, with the characters and files that it changed."""

    id: str
    time: str
    command: str
    touches: tuple[CharacterChange, ...]  # One per character, plus one per earlier roll.
    files: tuple[FileChange, ...]
    rollers: Sequence[Sequence[str]] | None = None  # Who rolled last, before and after.
    target: str | None = None  # The id of the entry that an undo or redo is about.
    target_command: str | None = None
    text: str | None = None  # Describes an event of the whole table, such as a note or a turn.
    dice: Mapping[str, Any] | None = None  # Ordinary dice, as the JSON output gives them.
    secret: bool | None = None
    ends_night: bool | None = None  # Whether it ended the last session that was still running.
    receipt: Receipt | None = None
    is_call: bool | None = None  # Whether its text opens or ends a call.
    group: str | None = None  # Shared by the entries that were saved together.
    filled_clock: str | None = None  # The name of the clock that the command filled.
    subcommand: str | None = None

    @property
    def is_secret(self) -> bool:
        return bool(self.secret) or any(
            change.roll and change.roll.secret for change in self.touches
        )

    @property
    def narration(self) -> str | None:
        """A note, or the title of a scene."""
        return self.text if self.command in NARRATION_COMMANDS else None

    @property
    def rolls_made(self) -> list[RollRecord]:
        """The entry's rolls. Empty for an undo or a redo, which only repeats its target's."""
        return [] if self.target else [change.roll for change in self.touches if change.roll]

    def change_for(self, character_id: str) -> CharacterChange | None:
        return next(
            (change for change in reversed(self.touches) if change.who == character_id), None
        )


def new_entry(
    command: str, touches: Sequence[CharacterChange], files: Sequence[FileChange]
) -> LogEntry:
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    return LogEntry(os.urandom(8).hex(), time, command, tuple(touches), tuple(files))


def net_changes(entries: Sequence[LogEntry]) -> list[FileChange]:
    """Each file that the entries change, as it is before the first and after the last."""
    changes: dict[str, FileChange] = {}
    for change in (change for entry in entries for change in entry.files):
        changes[change.file] = changes.get(change.file, change)._replace(after=change.after)
    return list(changes.values())


def encode_entry(entry: LogEntry) -> bytes:
    values = entry._asdict() | {
        "touches": [*map(_character_change_as_json, entry.touches)],
        "receipt": entry.receipt and entry.receipt._asdict(),
        "files": [
            {"file": file, "before": _as_text(before), "after": _as_text(after)}
            for file, before, after in entry.files
        ],
    }
    return encode_record({key: value for key, value in values.items() if value is not None})


def decode_entry(line: bytes, *, with_files: bool = True) -> LogEntry | None:
    """Read a line of the log. None if it is damaged."""
    values = decode_record(line)
    if values is None:
        return None
    try:
        values["touches"] = tuple(map(_character_change_from_json, values["touches"]))
        values["files"] = tuple(map(_file_change_from_json, values["files"] if with_files else ()))
        if "rollers" in values:
            values["rollers"] = tuple(map(tuple, values["rollers"]))
        if "dice" in values:
            values["dice"] = deep_freeze(values["dice"])
        if "receipt" in values:
            values["receipt"] = Receipt(**values["receipt"])
        if values["command"] in ("clock", "track") and "filled_clock" not in values:
            values["filled_clock"] = _filled_clock_in_old_text(values.get("text", ""))
        return LogEntry(**values)
    except (KeyError, TypeError, AttributeError, ValueError):
        return None


def _filled_clock_in_old_text(text: str) -> str | None:
    """Entries written before `filled_clock` existed record a filled clock only in their text."""
    found = re.fullmatch(r"(\S+) [0-9/]+ → [0-9/]+, and is full!", text)
    return found[1] if found else None


def _character_change_as_json(change: CharacterChange) -> dict[str, Any]:
    values = change._asdict() | {"roll": change.roll and change.roll.as_json()}
    if change.who == change.file:
        del values["who"]
    return {
        key: value for key, value in values.items() if value or key not in ("villain", "sights")
    }


def _character_change_from_json(values: dict[str, Any]) -> CharacterChange:
    values["differences"] = tuple([Difference(*item) for item in values["differences"]])
    if "sights" in values:
        values["sights"] = tuple([Difference(*item) for item in values["sights"]])
    values.setdefault("who", values["file"])
    if values.get("roll"):
        values["roll"] = RollRecord.from_json(values["roll"])
    return CharacterChange(**values)


def _file_change_from_json(values: dict[str, Any]) -> FileChange:
    file = values["file"]
    # A table may come from anyone, and its history must not reach outside its folder.
    name = file.removeprefix(f"{REMOVED_FOLDER}/")
    if file not in STATE_FILES and (Path(name).name != name or name == ".."):
        raise ValueError(file)
    return FileChange(file, _as_bytes(values["before"]), _as_bytes(values["after"]))


def _as_text(content: bytes | None) -> str | None:
    """Readable where the file is UTF-8, and still byte for byte where it is not."""
    return None if content is None else content.decode(errors="surrogateescape")


def _as_bytes(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")
