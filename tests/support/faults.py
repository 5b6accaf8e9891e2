"""Fault injection at the Nth file operation of a command."""

import os
import pathlib
import signal
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

OPERATIONS = [
    (os, "fsync"),
    *((pathlib.Path, name) for name in ("open", "replace", "unlink", "chmod")),
]
_LIFELONG = ExitStack()


@contextmanager
def striking(countdown, strike):
    """Call `strike` before the file operation at index `countdown`, not counting reads.

    Yields a list that receives that operation's name, and stays empty if it is never reached.
    """
    struck = []

    def watched(operation):
        def watcher(*arguments, **settings):
            nonlocal countdown
            mode = settings.get("mode", arguments[1] if arguments[1:] else "r")
            if operation.__name__ != "open" or mode not in ("r", "rb"):
                countdown -= 1
                if countdown == -1:
                    struck.append(operation.__name__)
                    strike()
            return operation(*arguments, **settings)

        return watcher

    with ExitStack() as stack:
        for owner, name in OPERATIONS:
            stack.enter_context(patch.object(owner, name, watched(getattr(owner, name))))
        yield struck


def die_at(countdown):
    """Kill this process before the file operation at index `countdown`."""
    _LIFELONG.enter_context(striking(countdown, lambda: os.kill(os.getpid(), signal.SIGKILL)))
