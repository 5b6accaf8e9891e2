"""Starts and stops sharing a table with a chat, and queues its posts."""

import time
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.actions.players.session_recap import SessionRecap
from nsbu_cli.chat.log_position import LogPosition
from nsbu_cli.chat.queued_posts import QueuedPost
from nsbu_cli.chat.queueing import queue_new_posts
from nsbu_cli.chat.service_markup import strip_url_brackets
from nsbu_cli.chat.webhook_migration import migrate_legacy_webhook
from nsbu_cli.chat.webhook_state import WebhookFile, WebhookState
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.storage.private_files import WEBHOOK_FILE, PrivateFile
from nsbu_cli.storage.table_folder import mark_shared
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.recap_markdown import format_recap_markdown

_TABLE_REPLACED_NOTICE = (
    "This is not the table that was shared from this folder, so sharing has stopped."
)


class SharingStatus(NamedTuple):
    service: str | None = None  # None where the table is not shared.
    waiting: int = 0
    is_gone: bool = False
    trouble: str | None = None


class Outbox:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._table = Table(folder)
        self.file = WebhookFile(PrivateFile(folder, WEBHOOK_FILE).path)
        self._notices: list[str] = []
        if self.file.path.exists():
            with self.file.lock():
                self._validate_or_migrate()

    def start(self, url: str) -> None:
        """Start sharing with this URL. Posts queued for an earlier webhook are kept."""
        mark_shared(self._folder)
        end = self._table.read().log_index.offset
        with self.file.lock():
            bookmark = LogPosition.at(self._table.log, end, int(time.time()))
            hook = WebhookState(url=strip_url_brackets(url), bookmark=bookmark)
            if old := self.file.load():
                hook.bookmark, hook.queue, hook.notices = old.bookmark, old.queue, old.notices
                hook.withheld = old.withheld
                if old.url == hook.url:
                    hook.messages = old.messages
                    hook.paused_at, hook.not_before = old.paused_at, old.not_before
            queue_new_posts(hook, self._folder)
            self.file.save(hook)

    def stop(self) -> None:
        with self.file.lock():
            self.file.save(None)

    def status(self) -> SharingStatus:
        if (hook := self.file.load()) is None:
            return SharingStatus()
        waiting = sum(post.target is None for post in hook.queue)
        return SharingStatus(hook.markup.value, waiting, hook.is_gone, hook.trouble)

    def queue_new_entries(self) -> bool:
        """Queue what is new in the log. True if there was any."""
        if not self.file.path.exists():
            return False
        with self.file.editing() as hook:
            return hook is not None and queue_new_posts(hook, self._folder)

    def add_recap(self, recap: SessionRecap) -> None:
        with self.file.editing() as hook:
            if hook is None or hook.is_gone:
                message = (
                    "This table is not shared with a chat. Run share with a webhook's URL first."
                )
                raise Refusal(message, ErrorCode.NOT_SHARED)
            queue_new_posts(hook, self._folder)
            post = QueuedPost.from_recap(lambda markup: format_recap_markdown(recap, markup.escape))
            hook.queue.append(post)

    def take_notices(self) -> list[str]:
        """Return the pending warnings, and clear them."""
        notices, self._notices = self._notices, []
        if self.file.path.exists():
            with self.file.editing() as hook:
                if hook:
                    notices, hook.notices = [*notices, *hook.notices], []
        return notices

    def _validate_or_migrate(self) -> None:
        if hook := self.file.load():
            if not hook.bookmark.matches_table(self._folder):
                self.file.save(None)
                self._notices.append(_TABLE_REPLACED_NOTICE)
        elif hook := migrate_legacy_webhook(self.file.path, self._table.log):
            self.file.save(hook)
