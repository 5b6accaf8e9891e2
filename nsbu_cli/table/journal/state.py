"""The little that a command needs to know of history, so that it never has to read the log."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.journal.records import decode_record, encode_record
from nsbu_cli.words import limits

MARK_LENGTH = 12


class Step(NamedTuple):
    """An entry that can be undone or redone, and where the log holds it."""

    id: str
    offset: int


class State(NamedTuple):
    offset: int = 0  # How much of the log the sheets already show.
    mark: str = ""  # The log's last bytes before that offset, to tell that it is the same log.
    rollers: Sequence[str] = ()
    undo: Sequence[Step] = ()
    redo: Sequence[Step] = ()

    def after(self, line: bytes, entry: Entry | None) -> "State":
        """The state once this line of the log has been applied."""
        state = self._replace(offset=self.offset + len(line), mark=line[-MARK_LENGTH:].hex())
        if entry is None:
            return state
        if entry.rollers:
            state = state._replace(rollers=entry.rollers[1])
        if entry.command == "undo":
            undo, redo = _move(entry.target, self.undo, self.redo)
        elif entry.command == "redo":
            redo, undo = _move(entry.target, self.redo, self.undo)
        else:
            undo, redo = [*self.undo, Step(entry.id, self.offset)], []
        return state._replace(undo=undo[-limits.UNDO_DEPTH :], redo=redo)

    def encode(self) -> bytes:
        return encode_record(self._asdict())


def load_state(path: Path) -> State | None:
    try:
        values = decode_record(path.read_bytes())
        if values is None:
            return None
        undo, redo = ([Step(*step) for step in values[name]] for name in ("undo", "redo"))
        return State(**values)._replace(undo=undo, redo=redo)
    except (OSError, KeyError, TypeError):
        return None


def _move(
    entry_id: str | None, source: Sequence[Step], destination: Sequence[Step]
) -> tuple[list[Step], list[Step]]:
    moved = [step for step in source if step.id == entry_id]
    return [step for step in source if step.id != entry_id], [*destination, *moved]
