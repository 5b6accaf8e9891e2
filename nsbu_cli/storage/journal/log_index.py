"""The index of the log: undo and redo stacks, last rollers and known characters."""

import re
from collections.abc import Container, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.storage.journal.atomic_files import retry_on_permission_error
from nsbu_cli.storage.journal.checksummed_lines import decode_record, encode_record
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand

FINGERPRINT_LENGTH = 12


EntryRef = tuple[str, int]  # The id of an entry that can be undone or redone, and its offset.


class KnownCharacter(NamedTuple):
    """A character's file and name, as last recorded in the log."""

    file: str
    name: str
    first_offset: int  # The offsets of their first entry, and of the last that wrote their sheet.
    last_offset: int


class LogIndex(NamedTuple):
    """A summary of the log, stored in a file so that a command need not read the log."""

    offset: int = 0  # How many bytes of the log have been applied to the sheets.
    mark: str = ""  # The log's last bytes before that offset, to tell that it is the same log.
    rollers: Sequence[str] = ()
    undo: Sequence[EntryRef] = ()
    redo: Sequence[EntryRef] = ()
    known: Mapping[str, KnownCharacter] | None = {}  # None until computed from the log.
    gone: Mapping[str, int] | None = {}  # By file, the highest id number of a removed character.

    def after(self, line: bytes, entry: LogEntry | None) -> "LogIndex":
        """The index after this line of the log is applied."""
        index = self._replace(offset=self.offset + len(line), mark=line[-FINGERPRINT_LENGTH:].hex())
        if entry is None:
            return index
        index = index._replace(known=self._known_after(entry), gone=self._departed_after(entry))
        if entry.rollers:
            index = index._replace(rollers=entry.rollers[1])
        if entry.command == LoggedCommand.DICE:
            return index
        if entry.command == LoggedCommand.UNDO:
            undo, redo = _move_between_stacks(entry.target, self.undo, self.redo)
        elif entry.command == LoggedCommand.REDO:
            redo, undo = _move_between_stacks(entry.target, self.redo, self.undo)
        else:
            undo, redo = [*self.undo, (entry.id, self.offset)], []
        return index._replace(undo=undo[-limits.UNDO_DEPTH :], redo=redo)

    def encode(self) -> bytes:
        line = encode_record(self._asdict())
        _LAST_WRITTEN[:] = [(line, self)]
        return line

    def unused_character_id(self, file: str, taken: Container[str]) -> str:
        """An id for a new character. Old ids are not reused, as rolls and calls may hold them."""
        numbers = count((self.gone or {}).get(file, 0) + 1)
        ids = (file if number == 1 else f"{file}#{number}" for number in numbers)
        return next(
            character_id
            for character_id in ids
            if character_id not in taken and character_id not in (self.known or {})
        )

    def _departed_after(self, entry: LogEntry) -> Mapping[str, int] | None:
        gone = self.gone
        for change in entry.touches:
            if gone is not None and change.is_departure:
                found = re.fullmatch(r"(.+)#([0-9]+)", change.who)
                file, number = (found[1], int(found[2])) if found else (change.who, 1)
                gone = {**gone, file: max(number, gone.get(file, 0))}
        return gone

    def _known_after(self, entry: LogEntry) -> dict[str, KnownCharacter]:
        known = dict(self.known or {})
        written = {change.file for change in entry.files}
        for character_change in entry.touches:
            changed = {item.field: item.after for item in character_change.differences}
            old = known.pop(character_change.who, None)
            if character_change.is_departure:
                continue
            if old is None or "character" in changed:
                # A character restored by undo has earlier entries.
                old = KnownCharacter("", "", 0 if entry.target else self.offset, self.offset)
            last = self.offset if character_change.file in written else old.last_offset
            name = str(changed.get("name", character_change.name))
            known[character_change.who] = KnownCharacter(
                character_change.file, name, old.first_offset, last
            )
        return known


# A cache, since `play` reads the index twice for each command.
_LAST_WRITTEN = [(encode_record(LogIndex()._asdict()), LogIndex())]


def load_indexes(path: Path) -> list[LogIndex]:
    """Load the indexes in a file; a git merge may leave several. Read errors propagate."""
    try:
        content = retry_on_permission_error(path.read_bytes)
    except (FileNotFoundError, NotADirectoryError):
        return []
    written, last = _LAST_WRITTEN[0]
    if content == written:
        return [last]
    return [index for line in content.splitlines() if (index := _decode(line))]


def _decode(line: bytes) -> LogIndex | None:
    values = decode_record(line)
    if values is None:
        return None
    try:
        undo, redo = ([(entry, at) for entry, at in values[name]] for name in ("undo", "redo"))
        stored = values.get("known")
        known = (
            None
            if stored is None
            else {character_id: KnownCharacter(*each) for character_id, each in stored.items()}
        )
        return LogIndex(**values)._replace(
            undo=undo, redo=redo, known=known, gone=values.get("gone")
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return None


def _move_between_stacks(
    entry_id: str | None, source: Sequence[EntryRef], destination: Sequence[EntryRef]
) -> tuple[list[EntryRef], list[EntryRef]]:
    moved = [step for step in source if step[0] == entry_id]
    return [step for step in source if step not in moved], [*destination, *moved]
