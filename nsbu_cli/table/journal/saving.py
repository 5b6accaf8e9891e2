"""Saving a change wholly or not at all. The caller holds the table's lock.

The synced line in the log is the commit. The sheets follow it, and the state comes last, so
whatever a crash leaves undone lies past the state's offset, where `recover` finds it.
"""

from collections.abc import Callable
from pathlib import Path

from nsbu_cli.table.folder import RECORDS
from nsbu_cli.table.journal.entry import Entry, decode_entry, encode_entry
from nsbu_cli.table.journal.log import Log
from nsbu_cli.table.journal.staging import StagedFile, current_content, replace_file, sync_folder
from nsbu_cli.table.journal.state import State, load_state


class Journal:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.log = Log(folder / RECORDS / "log.jsonl")
        self._state_path = folder / RECORDS / "state.json"
        self._folder = folder
        self._warn = warn

    def saved_state(self) -> State | None:
        """The state on disk, if it belongs to this log."""
        state = load_state(self._state_path)
        return state if state and state.mark == self.log.mark_at(state.offset) else None

    def recover(self) -> State:
        """Finish what a killed command began, and get past any damage to the history."""
        state = self.saved_state()
        if state and state.offset == self.log.size():
            return state
        state = self._replay(state) if state else self._start_afresh()
        replace_file(self._state_path, state.encode())
        return state

    def commit(self, entry: Entry, state: State) -> None:
        line = encode_entry(entry)
        files = [StagedFile(self._folder / change.file, change.after) for change in entry.files]
        new_state = StagedFile(self._state_path, state.after(line, entry).encode())
        try:
            for staged in (*files, new_state):
                staged.write()
            self.log.append(line)
            if not state.offset:
                sync_folder(self.log.path.parent)
            for staged in files[:1]:
                staged.publish()
        except OSError:
            # No sheet has changed yet, so the commit can still be taken back.
            self.log.cut_to(state.offset)
            for staged in (*files, new_state):
                staged.discard()
            raise
        try:
            for staged in files[1:]:
                staged.publish()
            sync_folder(self._folder)
            new_state.publish()
        except OSError as error:
            self._warn(
                f"The change is safe in the history, but a file lags behind ({error.strerror}). "
                "The next command will bring it up to date."
            )

    def _replay(self, state: State) -> State:
        damaged = self.log.mend_end()
        for line in self.log.lines_from(state.offset):
            entry = decode_entry(line)
            damaged |= entry is None
            for file, before, after in entry.files if entry else ():
                if current_content(self._folder / file) == before:
                    replace_file(self._folder / file, after)
            state = state.after(line, entry)
        if damaged:
            self._warn("The end of the history was cut or damaged. The sheets are not affected.")
        return state

    def _start_afresh(self) -> State:
        if self.log.size() or self._state_path.exists():
            self._warn(
                "The history was cut or damaged. The sheets are not affected and the log keeps "
                "what can be read, but undo starts again from here."
            )
        self.log.mend_end()
        size = self.log.size()
        return State(size, self.log.mark_at(size))
