"""Migrates a webhook file from nsbu 2, which used the log itself as its queue."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from nsbu_cli.chat.log_position import LogPosition, entry_timestamp
from nsbu_cli.chat.messages import ChatMessage
from nsbu_cli.chat.queued_posts import QueuedPost
from nsbu_cli.chat.service_markup import ChatMarkup, markup_for_url, strip_url_brackets
from nsbu_cli.chat.webhook_state import WebhookState
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.private_files import read_private


class _LegacyWebhook(BaseModel):
    url: str
    offset: int
    mark: str
    messages: list[ChatMessage] = []
    waiting: list[str] = []  # Recaps.
    not_before: float = 0
    is_gone: bool = False


def migrate_legacy_webhook(path: Path, log: LogFile) -> WebhookState | None:
    try:
        old = _LegacyWebhook.model_validate(read_private(path))
    except ValidationError:
        return None
    since = int(path.stat().st_mtime)
    offset = old.offset if old.mark == log.fingerprint_at(old.offset) else 0
    if offset == old.offset < log.size() and (first_unsent := log.entry_at(offset)):
        since = min(since, entry_timestamp(first_unsent))
    bookmark = LogPosition.at(log, offset, since)
    return WebhookState(
        url=strip_url_brackets(old.url),
        bookmark=bookmark,
        queue=[_migrate_recap(text, markup_for_url(old.url)) for text in old.waiting],
        messages=old.messages,
        not_before=old.not_before,
        is_gone=old.is_gone,
    )


def _migrate_recap(text: str, original_markup: ChatMarkup) -> QueuedPost:
    return QueuedPost.from_recap(
        lambda markup: (
            text if markup is original_markup else "\n".join(map(markup.escape, text.split("\n")))
        )
    )
