"""The state that a process keeps between commands. Only `play` runs more than one."""

import os
import sys
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Protocol

from nsbu_cli.cli.output import is_terminal, print_stderr
from nsbu_cli.common.requests import Request

if TYPE_CHECKING:
    from nsbu_cli.views.roll_choices import Choice
    from nsbu_cli.web.server import Server


class BackgroundWorker(Protocol):
    """A thread that runs alongside the prompt."""

    def notify(self) -> None:
        """Wake the worker, because there is new work."""


class CliState:
    def __init__(
        self, *, at_prompt: bool = False, as_json: bool = False, folder: str | None = None
    ) -> None:
        self.at_prompt = at_prompt
        self.as_json = as_json
        self.folder = folder
        self.default_character = os.environ.get("NSBU_CHARACTER")
        self.choices: list[Choice] = []
        self.pending_saves: list[Choice] = []  # Saving throws still to be rolled.
        self.suggestions: tuple[str, ...] = ()  # After a refusal, a number takes one of these.
        self.answers: dict[str, str] = {}  # After a question, the line that each answer runs.
        self.last_requests: Sequence[Request] = ()  # In case it is to be repeated or corrected.
        self.last_entry_id = ""  # The id of the last entry that it saved.
        self.own_entry_ids: deque[str] = deque(maxlen=1000)  # Saved by this process.
        self.exit_stack = ExitStack()
        self.chat_poster: BackgroundWorker | None = None
        self.server: Server | None = None
        self.queued_warnings: deque[str] | None = None  # Set while a prompt owns the screen.

    def warn_from_background(self, message: str) -> None:
        """Print a warning from another thread, or queue it while the prompt is showing."""
        if self.queued_warnings is None:
            print_stderr(f"Warning: {message}")
        else:
            self.queued_warnings.append(message)

    @property
    def at_terminal(self) -> bool:
        return is_terminal(sys.stdin) and is_terminal(sys.stdout)
