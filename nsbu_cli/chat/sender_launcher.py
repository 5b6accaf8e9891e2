"""Starts the sender as a process detached from the command and its terminal."""

import subprocess
import sys
import threading
import time
from pathlib import Path

from nsbu_cli.chat.webhook_state import WebhookFile
from nsbu_cli.storage.file_lock import LockTimeout

_SCRIPT = Path(__file__).with_name("sender_script.py")
_STARTUP_GRACE_SECONDS = 10

if sys.platform == "win32":
    _CREATION_FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _CREATION_FLAGS = 0


def launch_sender(file: WebhookFile) -> subprocess.Popen[bytes] | None:
    """Start a sender. Return None if one is already running or starting."""
    try:
        with file.sender_lock():
            pass
    except LockTimeout:
        return None
    with file.editing() as hook:
        if hook is None or 0 <= time.time() - hook.launched_at < _STARTUP_GRACE_SECONDS:
            return None
        hook.launched_at = time.time()
    process = subprocess.Popen(
        [sys.executable, "-P", _SCRIPT, file.path.absolute()],
        cwd=_SCRIPT.anchor,  # So that it keeps no folder of the user's in use.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_CREATION_FLAGS,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # Reap it, to leave no zombie.
    return process
