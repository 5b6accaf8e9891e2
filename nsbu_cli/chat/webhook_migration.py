"""Reading a webhook as nsbu 2 stored it, with the log itself for a queue."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from nsbu_cli.chat.log_position import Bookmark, time_of
from nsbu_cli.chat.messages import Message
from nsbu_cli.chat.queued_posts import News
from nsbu_cli.chat.service_markup import Dialect, bare_url, dialect_at
from nsbu_cli.chat.webhook_state import Webhook
from nsbu_cli.storage.journal.log_file import Log
from nsbu_cli.storage.private_files import read_private


class _Stored(BaseModel):
    url: str
    offset: int
    mark: str
    messages: list[Message] = []
    waiting: list[str] = []  # Recaps.
    not_before: float = 0
    is_gone: bool = False


def older_webhook(path: Path, log: Log) -> Webhook | None:
    try:
        old = _Stored.model_validate(read_private(path))
    except ValidationError:
        return None
    since = int(path.stat().st_mtime)
    offset = old.offset if old.mark == log.mark_at(old.offset) else 0
    if offset == old.offset < log.size() and (first_unsent := log.entry_at(offset)):
        since = min(since, time_of(first_unsent))
    bookmark = Bookmark.at(log, offset, since)
    return Webhook(
        url=bare_url(old.url),
        bookmark=bookmark,
        queue=[_recap(text, dialect_at(old.url)) for text in old.waiting],
        messages=old.messages,
        not_before=old.not_before,
        is_gone=old.is_gone,
    )


def _recap(text: str, worded_for: Dialect) -> News:
    return News.of_recap(
        lambda dialect: (
            text if dialect is worded_for else "\n".join(map(dialect.escape, text.split("\n")))
        )
    )
