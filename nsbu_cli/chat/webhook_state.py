"""All that is stored about a table's chat. Commands add to its queue, and the sender takes."""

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
    withheld: dict[str, list[QueuedPost]] = {}  # For a redo, by the entry that was undone unposted.
    messages: list[ChatMessage] = []  # Those posted that may still change.
    paused_at: float = 0  # The start and end of a pause that the service's rate limit needs.
    not_before: float = 0
    is_gone: bool = False
    trouble: str | None = None  # Why the queue stands still, and when that was last found.
    troubled_at: float = 0
    notices: list[str] = []  # Warnings to give once.
    launched_at: float = 0  # While a sender is starting up.
    sender: int | None = None  # The process that tried last, and so the one to try again.

    @property
    def markup(self) -> ChatMarkup:
        return markup_for_url(self.url)

    @property
    def has_posts_to_send(self) -> bool:
        return bool(self.queue) and not self.is_gone

    @property
    def unposted(self) -> list[QueuedPost]:
        return [*self.queue, *(news for held in self.withheld.values() for news in held)]

    def pause(self, now: float, seconds: float) -> None:
        self.paused_at, self.not_before = now, now + seconds

    def is_paused(self, now: float) -> bool:
        """A clock that is put back ends the pause, which would otherwise grow by as much."""
        return self.paused_at <= now < self.not_before

    def remove_post(self, news_id: str) -> None:
        for waiting in (self.queue, *self.withheld.values()):
            waiting[:] = [news for news in waiting if news.id != news_id]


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
        """One process has it at a time, which keeps the order. Raises Busy at once."""
        return locked(self.path.with_suffix(".sending"), 0)
