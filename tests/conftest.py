"""Shared fixtures and Hypothesis settings."""

import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support.driver import ROOT, Nsbu
from tests.support.serving import Served

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# A shell ignores Ctrl-C for a job in the background, and what the tests start inherits that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def own_world(tmp_path, monkeypatch):
    """Isolate each test from the user's environment and tables, and from the checkout's samples."""
    for name in list(os.environ):
        if name.startswith("NSBU_") or name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    # Without bytecode, each nsbu that a test starts would first compile all of itself.
    for name in ("PYTHONUTF8", "PYTHONIOENCODING", "PYTHONDONTWRITEBYTECODE"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "characters").mkdir()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def nsbu(tmp_path):
    """A command runner for an empty table."""
    return Nsbu(tmp_path / "characters")


@pytest.fixture
def vic(nsbu):
    """A command runner for a table with one hero, Vic, who has 4 tokens."""
    nsbu.seat("Vic", tokens=4)
    return nsbu


@pytest.fixture
def served(nsbu):
    """A running server for the table. Teardown checks that it printed no traceback."""
    server = Served().start()
    yield server
    if server.process.poll() is None:
        assert "Traceback" not in server.stop()
    server.client.close()
