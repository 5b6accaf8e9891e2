"""Windows-specific behaviour, simulated so that it can be tested on any system."""

import errno
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from nsbu_cli.cli.command_formatting import quote_windows
from tests.support.driver import PROGRAM, has


def denied(operation, times, name):
    """Simulate another process holding the file open."""
    left = iter(range(times))

    def attempt(path, *more):
        if name in path.name and next(left, None) is not None:
            raise PermissionError(
                errno.EACCES, "Access is denied", str(path), None, *map(str, more)
            )
        return operation(path, *more)

    return patch.object(Path, operation.__name__, attempt)


def test_a_sheet_that_is_open_elsewhere_is_waited_for(vic):
    with denied(Path.replace, 3, "vic.json"):
        has(vic.json("award 1"), tokens=5)
    with denied(Path.replace, 99, "vic.json"), patch("time.sleep"):
        message = vic.refused("award 1")
    assert "have the file open" in message
    assert "room" not in message


def test_an_unreadable_state_file_is_not_treated_as_damaged(vic):
    vic.json("award 1")
    with denied(Path.read_bytes, 99, "state.json"), patch("time.sleep"):
        assert "damaged" not in vic.refused("award 1") + vic.run("show").err
    assert vic.json("undo")["characters"][0]["tokens"] == 4


def test_pipes_are_utf_8_whatever_the_locale(nsbu, monkeypatch):
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    nsbu.process("play", typed="new-character Łucja\ndex --note café\n")
    assert {"Łucja", "café"} <= set(re.findall(r"\w+", nsbu.process("log --markdown").out))


@pytest.mark.parametrize(
    ("word", "for_cmd", "for_powershell"),
    [
        (r"C:\Users\me\a.json", r"C:\Users\me\a.json", r"C:\Users\me\a.json"),
        ("Vic's arm!", '"Vic\'s arm!"', '"Vic\'s arm!"'),
        ("C:\\My $tuff\\", '"C:\\My $tuff\\\\"', "'C:\\My $tuff\\'"),
    ],
)
def test_suggestions_are_quoted_for_the_shell(monkeypatch, word, for_cmd, for_powershell):
    monkeypatch.setenv("PROMPT", "$P$G")
    assert quote_windows(word) == for_cmd
    monkeypatch.delenv("PROMPT")
    assert quote_windows(word) == for_powershell


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_file_names_match_in_any_case(vic, encoding):
    vic.seat("Jen")
    (vic.folder / "active.txt").write_text("VIC.Json\r\n", encoding=encoding)
    vic.json("award 1")
    vic.json("award 1 -c Vic.JSON")
    assert len(vic.json("log -c vic")["entries"]) == 2


def test_play_ends_quietly_with_nothing_to_read(vic):
    null = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    done = subprocess.run([*PROGRAM, "play"], timeout=60, **null)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs a closed descriptor")
@pytest.mark.parametrize(("command", "status"), [("play", 0), ("new-character", 1)])
def test_closed_input_does_not_crash(vic, command, status):
    done = subprocess.run([*PROGRAM, command], capture_output=True, preexec_fn=lambda: os.close(0))
    assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


def test_ctrl_c_during_start_up_is_quiet():
    script = (
        "import sys\n"
        "class Interrupt:\n"
        "    def find_spec(name, *_):\n"
        "        if name == 'pydantic': raise KeyboardInterrupt\n"
        "sys.meta_path.insert(0, Interrupt)\n"
        "from nsbu_cli.__main__ import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "show"], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")


def test_completion_never_changes_the_execution_policy(nsbu):
    with (
        patch("shellingham.detect_shell", lambda: ("pwsh", "")),
        patch("subprocess.run") as started,
    ):
        assert "execution policy" in nsbu.refused("--install-completion")
        assert "execution policy" in nsbu.refused("--version --install-completion")
    assert not started.called
