"""Queueing new log entries for the chat, starting the sender, and reporting its problems."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.errors import Refusal
from nsbu_cli.storage.journal.commit import Journal
from nsbu_cli.storage.private_files import WEBHOOK_FILE, PrivateFile
from nsbu_cli.storage.table_folder import mark_unshared

if TYPE_CHECKING:
    from nsbu_cli.chat.outbox import Outbox

SEND_WAIT_SECONDS = 1.0  # Long enough to report a quick rejection by the chat service.
_SENDER_POLL_SECONDS, _TABLE_POLL_SECONDS, _RETRY_SECONDS = 0.03, 0.5, 60.0


def send_to_chat(run: CommandRun, *, wait: bool = True) -> None:
    """Post new log entries after a command. In `play`, wake the background poster instead."""
    if run.state.chat_poster:
        run.state.chat_poster.notify()
        return
    for warning in _post_updates(run.folder, timeout=SEND_WAIT_SECONDS if wait else 0):
        run.warn(warning)


class ChatPoster:
    """A thread that posts every process's new log entries while `play` or `serve` runs."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._warn = warn
        self._wake = threading.Event()
        self._is_notified = self._is_stopping = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "ChatPoster":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_stopping = True
        self._wake.set()
        self._thread.join()

    def notify(self) -> None:
        self._is_notified = True
        self._wake.set()

    def _run(self) -> None:
        warnings: list[str] = []
        retry_at, last_stamps = 0.0, None
        watched = (
            Journal(self._folder, self._warn).index_path,
            PrivateFile(self._folder, WEBHOOK_FILE).path,
        )
        while True:
            is_last = self._is_stopping
            if retry := self._is_notified or time.monotonic() >= retry_at:
                self._is_notified, retry_at = False, time.monotonic() + _RETRY_SECONDS
            stamps = [*map(_file_signature, watched)]
            if retry or is_last or stamps != last_stamps:
                earlier, warnings = warnings, _post_updates(self._folder, retry=retry)
                for warning in dict.fromkeys(warnings):
                    if warning not in earlier:
                        self._warn(warning)
            last_stamps = stamps
            if is_last:
                return
            self._wake.wait(_TABLE_POLL_SECONDS)
            self._wake.clear()


def _file_signature(file: Path) -> tuple[int, int, int] | None:
    with suppress(OSError):
        status = file.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns
    return None


def _post_updates(folder: Path, *, timeout: float = 0, retry: bool = True) -> list[str]:
    """Post new entries and return warnings. With `retry`, also send posts that were waiting."""
    try:
        if PrivateFile(folder, WEBHOOK_FILE).read() is None:
            if retry:
                mark_unshared(folder)
            return []
        from nsbu_cli.chat.outbox import Outbox  # Slow to import, and most tables never need it.

        return _flush_outbox(Outbox(folder), timeout, retry)
    except OSError as error:
        return [f"Nothing was posted to the chat: {error.strerror}."]
    except Refusal as refusal:
        return [f"Nothing was posted to the chat. {refusal}"]


def _flush_outbox(outbox: "Outbox", timeout: float, retry: bool) -> list[str]:
    webhook = outbox.file.load()
    if webhook and not webhook.is_gone:
        is_fresh = outbox.queue_new_entries()
        if is_fresh or (webhook.has_posts_to_send and retry):
            _start_sender(outbox, timeout)
        webhook = outbox.file.load()
    notices = outbox.take_notices()
    return (
        [*notices, webhook.trouble]
        if webhook and webhook.trouble and webhook.has_posts_to_send
        else notices
    )


def _start_sender(outbox: "Outbox", timeout: float) -> None:
    """Start the sender, and wait up to `timeout` seconds for it to finish or fail."""
    from nsbu_cli.chat.sender_launcher import launch_sender

    started, deadline = time.time(), time.monotonic() + timeout
    if (sender := launch_sender(outbox.file)) is None:
        return
    with suppress(KeyboardInterrupt):
        while sender.poll() is None and time.monotonic() < deadline:
            time.sleep(_SENDER_POLL_SECONDS)
            webhook = outbox.file.load()
            if not (webhook and webhook.has_posts_to_send) or webhook.troubled_at >= started:
                return
            if webhook.not_before - time.time() > timeout:
                return
    if sender.poll():
        raise Refusal(f"The sender failed with status {sender.poll()}. Unsent posts are kept.")
