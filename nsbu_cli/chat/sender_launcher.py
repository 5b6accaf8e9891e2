"""Starting the sender, in a process that owes nothing to the command or its terminal."""

import subprocess
import sys
import threading
import time
from pathlib import Path

from nsbu_cli.chat.webhook_state import WebhookFile
from nsbu_cli.storage.file_lock import Busy

_SCRIPT = Path(__file__).with_name("sender_script.py")
_STARTING_SECONDS = 10

if sys.platform == "win32":
    _OWN_CONSOLE = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _OWN_CONSOLE = 0


def launch_sender(file: WebhookFile) -> subprocess.Popen[bytes] | None:
    """None if one is at work already, or about to be."""
    try:
        with file.right_to_send():
            pass
    except Busy:
        return None
    with file.editing() as hook:
        if hook is None or 0 <= time.time() - hook.launched_at < _STARTING_SECONDS:
            return None
        hook.launched_at = time.time()
    process = subprocess.Popen(
        [sys.executable, "-P", _SCRIPT, file.path.absolute()],
        cwd=_SCRIPT.anchor,  # So that it keeps no folder of the user's in use.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=_OWN_CONSOLE,
    )
    threading.Thread(target=process.wait, daemon=True).start()  # So that play leaves no zombies.
    return process
