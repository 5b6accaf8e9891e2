"""Helpers that run nsbu commands, in this process or in a subprocess."""

import io
import json
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from nsbu_cli.cli.app import run
from nsbu_cli.cli.state import CliState

ROOT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "nsbu_cli"]


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Nsbu:
    """Runs commands, and reads and writes the files in one table folder."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, line, typed=""):
        with (
            redirect_stdout(io.StringIO()) as out,
            redirect_stderr(io.StringIO()) as err,
            patch("sys.stdin", io.StringIO(typed)),
        ):
            status = run(words(line), CliState())
        return Result(status, out.getvalue(), err.getvalue())

    def process(self, line, typed="", **settings):
        done = subprocess.run(
            [*PROGRAM, *words(line)], input=typed.encode(), capture_output=True, **settings
        )
        return Result(
            done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
        )

    def text(self, line, typed=""):
        result = self.run(line, typed)
        assert result.status == 0, (line, result.err)
        return result.out

    def json(self, line):
        return json.loads(self.text([*words(line), "--json"]))

    def play(self, *lines, options=""):
        """Pipe the lines to `play --json`, and return the parsed answer to each."""
        answers = self.text(f"play --json {options}", typed="\n".join(lines)).splitlines()
        return [json.loads(answer) for answer in answers]

    def do(self, lines):
        """Run semicolon-separated commands, which must all succeed, and return the last answer."""
        return [self.json(line) for line in lines.split(";")][-1]

    def refused(self, line, status=1, typed=""):
        """Assert that the command fails with no output or changes, and return its message."""
        before = self.files()
        result = self.run(line, typed)
        assert (result.status, result.out) == (status, ""), (line, result)
        assert self.files() == before
        return result.err

    def seat(self, name, **values):
        """Write a character's sheet file directly, and return its path."""
        path = self.folder / f"{name.lower().replace(' ', '-')}.json"
        path.write_text(json.dumps({"name": name} | values), encoding="utf-8")
        return path

    def hand_edit(self, file, **values):
        """Save as an editor does, so that a running server never reads half a file."""
        path, saved = self.folder / file, self.folder / f".{file}.swap"
        saved.write_text(json.dumps(json.loads(path.read_bytes()) | values), encoding="utf-8")
        saved.replace(path)

    def sheets(self):
        return {
            path.name: path.read_bytes() for path in self.folder.glob("[!.]*") if path.is_file()
        }

    def files(self):
        log = self.folder / ".nsbu" / "log.jsonl"
        return self.sheets(), log.read_bytes() if log.exists() else b""


def words(line):
    return shlex.split(line) if isinstance(line, str) else [str(word) for word in line]


def has(document, **expected):
    """Assert that the document has these keys and values. Other keys are ignored."""
    assert {key: document[key] for key in expected} == expected
