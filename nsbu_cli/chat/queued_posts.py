"""What waits to be posted, and which message it becomes or changes."""

import os
from collections.abc import Callable, Sequence
from typing import Self

from pydantic import BaseModel

from nsbu_cli.actions.players.player_view_types import SeenEntry
from nsbu_cli.chat.messages import Message, Version, lines_for
from nsbu_cli.chat.service_markup import Dialect
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Logged

RECAP = "recap"
# One of these that is undone was probably never meant for players. Each has words to stand for it.
SLIPS: dict[str | None, str] = {
    Logged.NOTE: "a note",
    Logged.SCENE: "a title",
    Logged.REVEAL: "a revealed roll",
}


class News(BaseModel):
    """It is worded for every service, since the webhook may be changed while it waits."""

    id: str
    command: str
    lines: dict[Dialect, dict[str, str]] = {}  # By whom they are about.
    target: str | None = None  # What an undo or a redo is about.
    target_command: str | None = None
    may_have_arrived: bool = False

    @classmethod
    def of_entry(cls, entry: SeenEntry) -> Self | None:
        """For an entry that players may see. None if it is nothing for a chat."""
        if entry.target:
            return cls(
                id=entry.id,
                command=entry.command,
                target=entry.target,
                target_command=entry.target_command,
            )
        lines = {dialect: lines_for(entry, dialect.escape) for dialect in Dialect}
        return cls(id=entry.id, command=entry.command, lines=lines) if any(lines.values()) else None

    @classmethod
    def of_recap(cls, words: Callable[[Dialect], str]) -> Self:
        lines = {dialect: {"": words(dialect)} for dialect in Dialect}
        return cls(id=os.urandom(8).hex(), command=RECAP, lines=lines)

    @property
    def whos(self) -> set[str]:
        return {who for lines in self.lines.values() for who in lines if who}

    @property
    def takes_back_a_slip(self) -> bool:
        return self.command == Logged.UNDO and self.target_command in SLIPS

    def text_of(self, message: Message) -> str:
        """An undone slip loses its words, which a chat that cannot edit would get again."""
        if self.takes_back_a_slip:
            return f"↩ **Undone:** {SLIPS[self.target_command]}"
        return message.text()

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
