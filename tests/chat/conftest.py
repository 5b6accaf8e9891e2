import os
import subprocess
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from nsbu_cli.chat import sender_launcher
from nsbu_cli.chat.sender import Sender
from nsbu_cli.chat.webhook_state import WebhookFile
from tests.support.discord import Chat


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def start_with(monkeypatch):
    def replace(popen):
        stand_in = SimpleNamespace(Popen=popen, DEVNULL=subprocess.DEVNULL)
        monkeypatch.setattr(sender_launcher, "subprocess", stand_in)

    return replace


class BriefSender(Sender):
    """A sender that exits instead of waiting a long time to retry."""

    def _wait_before_retry(self, seconds):
        return seconds < 1 and super()._wait_before_retry(seconds)


@pytest.fixture
def senders(start_with):
    """Runs each sender synchronously, so that a test sees its result at once."""

    def run(words, **_):
        BriefSender(WebhookFile(Path(words[-1]))).run()
        return SimpleNamespace(poll=lambda: 0, wait=lambda: 0)

    start_with(run)


@pytest.fixture
def chat(vic, senders, monkeypatch):
    monkeypatch.setattr("nsbu_cli.chat.services._CHECK_SECONDS", 60)
    with Chat() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        vic.text(["share", server.url])
        yield server
        server.awake.set()
        server.shutdown()
    assert server.broken_rules == []
