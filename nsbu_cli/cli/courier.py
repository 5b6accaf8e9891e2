"""Sending a shared table's news to its chat, without holding up the game."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nsbu_cli.cli.context import Call
from nsbu_cli.table.folder import is_shared
from nsbu_cli.table.private import PrivateFile
from nsbu_cli.words.errors import Refusal

_ONE_SHOT_SECONDS = 1.8
_ROUND_SECONDS = 8.0
_REST_SECONDS, _REST_AFTER_TROUBLE = 0.5, 5.0
_SLOW = "The chat has not had everything, since it is slow to answer. The rest will follow."


def missing_extra() -> Refusal:
    return Refusal(
        'Sharing needs some more packages. In your clone of nsbu, run: pip install ".[share]"\n'
        'If pipx or uv installed nsbu, install ".[share]" with that instead.',
        "missing-extra",
    )


def send_briefly(folder: Path) -> str | None:
    """Gives a warning if not all went. Its thread is left behind if it takes too long."""
    result: list[str | None] = []
    deadline = time.monotonic() + _ONE_SHOT_SECONDS
    thread = threading.Thread(
        target=lambda: result.append(_send(folder, deadline - 0.1)), daemon=True
    )
    thread.start()
    with suppress(KeyboardInterrupt):
        thread.join(_ONE_SHOT_SECONDS)
    return result[0] if result else _SLOW


class Courier:
    """Sends in the background for as long as `play` or `serve` runs."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self._folder = folder
        self._warn = warn
        self._wake = threading.Event()
        self._is_last_round = False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def __enter__(self) -> "Courier":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_last_round = True
        self.nudge()
        self._thread.join(_ONE_SHOT_SECONDS)

    def nudge(self) -> None:
        self._wake.set()

    def _run(self) -> None:
        trouble = None
        while True:
            is_last = self._is_last_round
            if is_shared(self._folder):
                earlier, trouble = trouble, _send(self._folder, time.monotonic() + _ROUND_SECONDS)
                if trouble and not earlier:
                    self._warn(trouble)
            if is_last:
                return
            self._wake.wait(_REST_AFTER_TROUBLE if trouble else _REST_SECONDS)
            self._wake.clear()


def _send(folder: Path, deadline: float) -> str | None:
    if not PrivateFile(folder, "webhook.json").path.exists():
        return None  # The table was copied from someone who shares it.
    try:
        from nsbu_cli.chat.outbox import Outbox

        return Outbox(folder).send(deadline - time.monotonic())
    except ImportError:
        return f"Nothing was posted to the chat. {missing_extra()}"
    except OSError as error:
        return f"Nothing was posted to the chat: {error.strerror}."


def send_to_chat(call: Call) -> None:
    """After a command has answered. In play the courier does it, and nobody waits."""
    if call.sitting.courier:
        call.sitting.courier.nudge()
    elif is_shared(call.folder) and (warning := send_briefly(call.folder)):
        call.warn(warning)
