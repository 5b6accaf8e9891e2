"""The stored state of a table's webhook, and the locked file that holds it."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from nsbu_cli.chat.log_position import LogPosition
from nsbu_cli.chat.messages import ChatMessage
from nsbu_cli.chat.queued_posts import QueuedPost
from nsbu_cli.chat.service_markup import ChatMarkup, markup_for_url
from nsbu_cli.storage.file_lock import locked
from nsbu_cli.storage.private_files import make_private_folder, read_private, write_private

_LOCK_SECONDS = 10.0


class WebhookState(BaseModel):
    url: str
    bookmark: LogPosition
    folder: str | None = None  # The table's, where the sender looks for a late undo.
    queue: list[QueuedPost] = []
    withheld: dict[str, list[QueuedPost]] = {}  # Kept for a redo, by the undone entry's id.
    messages: list[ChatMessage] = []  # Posted messages that may still be edited.
    paused_at: float = 0  # The start and end of a pause that the service's rate limit needs.
    not_before: float = 0
    is_gone: bool = False
    trouble: str | None = None  # Why sending has stalled, and when that was last seen.
    troubled_at: float = 0
    notices: list[str] = []  # Warnings to give once.
    launched_at: float = 0  # Nonzero while a sender is starting.
    sender: int | None = None  # The pid of the last sender, which is the one that retries.

    @property
    def markup(self) -> ChatMarkup:
        return markup_for_url(self.url)

    @property
    def has_posts_to_send(self) -> bool:
        return bool(self.queue) and not self.is_gone

    @property
    def unposted(self) -> list[QueuedPost]:
        return [*self.queue, *(post for held in self.withheld.values() for post in held)]

    def pause(self, now: float, seconds: float) -> None:
        self.paused_at, self.not_before = now, now + seconds

    def is_paused(self, now: float) -> bool:
        """Setting the clock back ends the pause, instead of lengthening it."""
        return self.paused_at <= now < self.not_before

    def remove_post(self, post_id: str) -> None:
        for waiting in (self.queue, *self.withheld.values()):
            waiting[:] = [post for post in waiting if post.id != post_id]


class WebhookFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self) -> WebhookState | None:
        with suppress(ValidationError):
            return WebhookState.model_validate(read_private(self.path))
        return None

    def save(self, hook: WebhookState | None) -> None:
        """The caller holds the `lock`."""
        write_private(self.path, hook and hook.model_dump())

    @contextmanager
    def editing(self) -> Iterator[WebhookState | None]:
        with self.lock():
            hook = self.load()
            before = hook and hook.model_dump()
            yield hook
            if hook and hook.model_dump() != before:
                self.save(hook)

    def lock(self) -> AbstractContextManager[None]:
        """Never held during a request, so that no command waits for the chat."""
        make_private_folder(self.path)
        return locked(self.path.with_suffix(".lock"), _LOCK_SECONDS)

    def sender_lock(self) -> AbstractContextManager[None]:
        """Allows one sender at a time, to keep posts in order. Raises `LockTimeout` at once."""
        return locked(self.path.with_suffix(".sending"), 0)
