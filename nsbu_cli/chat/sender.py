"""The background process that sends queued posts. It outlives the command that starts it."""

import os
import time
from contextlib import closing
from pathlib import Path

from nsbu_cli.chat.errors import (
    DeliveryError,
    MessageRejectedError,
    NoResponseError,
    RateLimitedError,
    TemporaryError,
    WebhookGoneError,
)
from nsbu_cli.chat.messages import ChatMessage
from nsbu_cli.chat.queued_posts import RECAP_COMMAND, RETRACTABLE_COMMANDS, QueuedPost
from nsbu_cli.chat.queueing import queue_new_posts
from nsbu_cli.chat.services import ChatService, service_for_url
from nsbu_cli.chat.webhook_state import WebhookFile, WebhookState
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.storage.file_lock import LockTimeout
from nsbu_cli.views.recap_markdown import MAX_MESSAGE_LENGTH, chat_length

RETRY_SECONDS: tuple[float, ...] = (2, 4, 8, 15, 30, 60, 60, 60, 60)
_POLL_SECONDS, _SHORT_PAUSE, _LONG_PAUSE = 0.25, 3, 60
_RESENT_SUFFIX = "\n🔁 Sent again, in case the first did not arrive."


class Sender:
    def __init__(self, file: WebhookFile) -> None:
        self._file = file
        self._retries = iter(RETRY_SECONDS)

    def run(self) -> None:
        """Send until the queue is empty, another sender takes over, or the retries run out."""
        with self._file.editing() as hook:
            if hook:
                hook.launched_at = 0
        # Recheck after releasing the lock: a command that found it held started no sender.
        while (hook := self._file.load()) and hook.has_posts_to_send:
            try:
                with self._file.sender_lock():
                    retry_delay = self._post_queue(hook.url)
            except LockTimeout:
                return
            if retry_delay is None or not self._wait_before_retry(retry_delay):
                return

    def _post_queue(self, url: str) -> float | None:
        """Send the queued posts. Return the seconds until a retry, or None for no retry."""
        with self._file.editing() as hook:
            if hook:
                hook.sender = os.getpid()
        with closing(service_for_url(url)) as service:
            while hook := self._claim_next_post(url):
                if hook.not_before:
                    if (left := hook.not_before - time.time()) > _SHORT_PAUSE:
                        return left
                    # Keep the lock, so that commands neither start a sender nor wait for one.
                    time.sleep(max(0, left))
                    continue
                message = hook.queue[0].build_message(hook.messages, hook.markup)
                try:
                    if message:
                        _deliver(service, message, hook.queue[0])
                except MessageRejectedError as refusal:
                    self._record_completion(hook, message, service.delay, refusal)
                except DeliveryError as failure:
                    return self._record_failure(hook, failure, service.delay)
                else:
                    self._record_completion(hook, message, service.delay)
        return 0

    def _claim_next_post(self, url: str) -> WebhookState | None:
        """The webhook's state, if it has a post for this URL. Clears an expired pause.

        The post is marked as possibly delivered first, since this process may be killed before
        the response arrives.
        """
        with self._file.editing() as hook:
            if not (hook and hook.has_posts_to_send and hook.url == url):
                return None
            if hook.queue[0].command in (*RETRACTABLE_COMMANDS, RECAP_COMMAND):
                _check_log_for_undo(hook)
            if hook.is_paused(time.time()):
                return hook
            hook.not_before = 0
            claimed = hook.model_copy(deep=True)
            hook.queue[0].may_have_arrived = True
            return claimed

    def _record_completion(
        self,
        sent: WebhookState,
        message: ChatMessage | None,
        delay: float,
        refusal: MessageRejectedError | None = None,
    ) -> None:
        """Remove a finished post from the queue. `sent` is the state before the request."""
        self._retries = iter(RETRY_SECONDS)
        with self._file.editing() as hook:
            if hook is None:
                return
            hook.remove_post(sent.queue[0].id)
            hook.trouble = None
            if message and refusal:
                text = sent.queue[0].format_message(message)
                hook.notices.append(
                    f"The chat rejected {quoted(text)}, since {refusal}. "
                    "It stays in the log, and can be posted by hand."
                )
            if message and hook.url == sent.url:
                _store_message(hook.messages, message)
                hook.pause(time.time(), delay)

    def _record_failure(
        self, sent: WebhookState, failure: DeliveryError, delay: float
    ) -> float | None:
        with self._file.editing() as hook:
            for post in hook.unposted if hook else ():
                if post.id == sent.queue[0].id and not isinstance(failure, NoResponseError):
                    post.may_have_arrived = sent.queue[0].may_have_arrived
            if not (hook and hook.has_posts_to_send and hook.url == sent.url):
                return 0
            hook.troubled_at = time.time()
            cause = f"{failure}. {failure.advice}"
            hook.trouble = f"Some posts have not reached the chat, since {cause}"
            if isinstance(failure, WebhookGoneError):
                hook.is_gone = True
                stopped = "The chat's webhook no longer exists, so sharing has stopped"
                hook.trouble = f"{stopped}: {cause} Unsent posts will go to the new webhook."
                hook.notices.append(hook.trouble)
            retry_delay = next(self._retries, None) if isinstance(failure, TemporaryError) else None
            if isinstance(failure, RateLimitedError):
                delay, retry_delay = failure.seconds, retry_delay and failure.seconds
                if retry_delay and retry_delay < _LONG_PAUSE:  # Routine at a busy table.
                    hook.trouble, hook.troubled_at = None, 0
            hook.pause(time.time(), delay)
            return retry_delay

    def _wait_before_retry(self, seconds: float) -> bool:
        """Sleep, but return False early if this process has nothing left to retry."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))
            hook = self._file.load()
            if not (hook and hook.has_posts_to_send and hook.sender == os.getpid()):
                return False
        return True


def _check_log_for_undo(hook: WebhookState) -> None:
    """Queue new log entries, since an undo made through the Python API is only in the log."""
    folder = Path(hook.folder) if hook.folder else None
    if folder and folder.is_dir() and hook.bookmark.matches_table(folder):
        queue_new_posts(hook, folder)


def _deliver(service: ChatService, message: ChatMessage, post: QueuedPost) -> None:
    text = post.format_message(message)
    if message.id and service.edit(message.id, text):
        return
    # No service can be asked whether a message came, so a repeat must not pass for a new roll.
    if post.may_have_arrived and chat_length(text + _RESENT_SUFFIX) <= MAX_MESSAGE_LENGTH:
        text += _RESENT_SUFFIX
    message.id = service.post(text)


def _store_message(messages: list[ChatMessage], new: ChatMessage) -> None:
    for place, old in enumerate(messages):
        if old.entry_ids[0] == new.entry_ids[0]:
            messages[place] = new
            return
    messages.append(new)
