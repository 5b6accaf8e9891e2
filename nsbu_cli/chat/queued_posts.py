"""A queued post, and how it creates or edits a chat message."""

import os
from collections.abc import Callable, Sequence
from typing import Self

from pydantic import BaseModel

from nsbu_cli.actions.players.player_view_types import PublicLogEntry
from nsbu_cli.chat.messages import ChatMessage, MessageRevision, format_entry_for_chat
from nsbu_cli.chat.service_markup import ChatMarkup
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand

RECAP_COMMAND = "recap"
# When undone, these may have been secrets, so their text is replaced by these labels.
RETRACTABLE_COMMANDS: dict[str | None, str] = {
    LoggedCommand.NOTE: "a note",
    LoggedCommand.SCENE: "a title",
    LoggedCommand.REVEAL: "a revealed roll",
}


class QueuedPost(BaseModel):
    """A post formatted for every service, since the webhook may change while it is queued."""

    id: str
    command: str
    lines: dict[ChatMarkup, dict[str, str]] = {}  # By markup, then by character id.
    target: str | None = None  # The id of the entry that an undo or redo applies to.
    target_command: str | None = None
    may_have_arrived: bool = False

    @classmethod
    def from_entry(cls, entry: PublicLogEntry) -> Self | None:
        """The post for a public log entry, or None if the chat shows nothing for it."""
        post = cls(id=entry.id, command=entry.command)
        if entry.target:
            post.target, post.target_command = entry.target, entry.target_command
        else:
            post.lines = {each: format_entry_for_chat(entry, each.escape) for each in ChatMarkup}
        return post if post.target or any(post.lines.values()) else None

    @classmethod
    def from_recap(cls, words: Callable[[ChatMarkup], str]) -> Self:
        lines = {markup: {"": words(markup)} for markup in ChatMarkup}
        return cls(id=os.urandom(8).hex(), command=RECAP_COMMAND, lines=lines)

    @property
    def character_ids(self) -> set[str]:
        return {who for lines in self.lines.values() for who in lines if who}

    @property
    def is_retraction(self) -> bool:
        return self.command == LoggedCommand.UNDO and self.target_command in RETRACTABLE_COMMANDS

    def format_message(self, message: ChatMessage) -> str:
        """The text to send. A retraction omits the original, which a repost would repeat."""
        if self.is_retraction:
            return f"↩ **Undone:** {RETRACTABLE_COMMANDS[self.target_command]}"
        return message.text()

    def build_message(
        self, posted: Sequence[ChatMessage], markup: ChatMarkup
    ) -> ChatMessage | None:
        """A new message, an edited copy of a posted one, or None if nothing changes."""
        if self.target:
            return self._apply_undo_or_redo(posted)
        version = MessageRevision(entry=self.id, lines=self.lines[markup])
        character_id = next(iter(version.lines))
        if character_id and self.command not in ROLL_OPENING_COMMANDS:
            for old in reversed(posted):
                if character_id in old.versions[0].lines and not old.versions[0].undone:
                    return ChatMessage(id=old.id, versions=[*old.versions, version])
        return ChatMessage(versions=[version])

    def _apply_undo_or_redo(self, posted: Sequence[ChatMessage]) -> ChatMessage | None:
        for old in posted:
            if self.target in old.entry_ids:
                new = old.model_copy(deep=True)
                revision = new.versions[old.entry_ids.index(self.target)]
                revision.undone = self.command == LoggedCommand.UNDO
                return new
        return None
