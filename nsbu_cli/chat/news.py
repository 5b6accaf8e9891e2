"""What waits to be posted, and which message it becomes or changes."""

import os
from collections.abc import Callable, Sequence
from typing import Self

from pydantic import BaseModel

from nsbu_cli.chat.dialects import Dialect
from nsbu_cli.chat.messages import Message, Version, lines_for
from nsbu_cli.table.journal.entry import OPENS_A_ROLL, Entry, Logged


class News(BaseModel):
    """It is worded for every service, since the webhook may be changed while it waits."""

    id: str
    command: str
    lines: dict[Dialect, dict[str, str]] = {}  # By whom they are about.
    target: str | None = None  # What an undo or a redo is about.
    may_have_arrived: bool = False

    @classmethod
    def of_entry(cls, entry: Entry) -> Self | None:
        """For an entry that players may see. None if it is nothing for a chat."""
        if entry.target:
            return cls(id=entry.id, command=entry.command, target=entry.target)
        lines = {dialect: lines_for(entry, dialect.escape) for dialect in Dialect}
        return cls(id=entry.id, command=entry.command, lines=lines) if any(lines.values()) else None

    @classmethod
    def of_recap(cls, words: Callable[[Dialect], str]) -> Self:
        lines = {dialect: {"": words(dialect)} for dialect in Dialect}
        return cls(id=os.urandom(8).hex(), command="recap", lines=lines)

    def message(self, posted: Sequence[Message], dialect: Dialect) -> Message | None:
        """A new message, or a new form of one that is posted. None if it changes none."""
        if self.target:
            return self._reversal(posted)
        version = Version(entry=self.id, lines=self.lines[dialect])
        who = next(iter(version.lines))
        if who and self.command not in OPENS_A_ROLL:
            for old in reversed(posted):
                if who in old.versions[0].lines and not old.versions[0].undone:
                    return Message(id=old.id, versions=[*old.versions, version])
        return Message(versions=[version])

    def _reversal(self, posted: Sequence[Message]) -> Message | None:
        for old in posted:
            if self.target in old.entries:
                new = old.model_copy(deep=True)
                new.versions[old.entries.index(self.target)].undone = self.command == Logged.UNDO
                return new
        return None
