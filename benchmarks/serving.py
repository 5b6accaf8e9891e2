"""Measuring how soon a change reaches every open page, and an idle server's CPU use."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import BinaryIO
from urllib.parse import urlsplit

LISTENERS = 12
CONNECTING = 10
IDLE_SECONDS = 10
SERVE = "serve --port 0"
Process = subprocess.Popen[bytes]


class Page:
    """An HTTP connection that behaves like the phone page."""

    def __init__(self, port: int, key: str) -> None:
        self.port, self.key = port, key
        self._connection = HTTPConnection("127.0.0.1", port)
        self._name = os.urandom(8).hex()

    def send(self, route: str, body: str | None = None) -> None:
        headers = {"Authorization": f"Bearer {self.key}"}
        if body:
            headers["Idempotency-Key"] = os.urandom(8).hex()
        self._connection.request("POST" if body else "GET", f"/api/{route}", body, headers)

    def poll(self, last: bytes | None = None) -> None:
        after = f"&wait=20&after={json.loads(last)['cursor']}" if last else ""
        self.send(f"news?patch&page={self._name}{after}")

    def roll(self, check: str) -> None:
        self.send("roll", json.dumps({"character": "Hero0", "check": check, "dc": 15}))

    def response(self) -> bytes:
        answer = self._connection.getresponse()
        content = answer.read()
        if answer.status != 200:
            sys.exit(f"The server refused: {content.decode()}")
        return content

    def close(self) -> None:
        self._connection.close()


@contextmanager
def running(program: str, line: str, table: Path, env: dict[str, str]) -> Iterator[Process]:
    words = [program, *line.split(), "--json", "--dir", str(table)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def pages_of(server: Process, count: int) -> list[Page]:
    links = json.loads(server.stdout.readline())
    return [Page(urlsplit(links["url"]).port, links["key"]) for _ in range(count)]


def pause(number: int) -> None:
    time.sleep(0.1 + number % 7 / 100)  # Out of step with the server's polling.


def measure_server(program: str, table: Path, rounds: int, env: dict[str, str]) -> dict[str, float]:
    """Time a phone's roll and a terminal's roll to the event streams, and measure idle CPU."""
    with (
        running(program, SERVE, table, env) as server,
        running(program, "play", table, env) as terminal,
    ):
        [phone], phone_rolls, rolls = pages_of(server, 1), [], []
        streams = [listen(phone.port, phone.key) for _ in range(LISTENERS)]
        for number in range(rounds):
            pause(number)
            began = time.perf_counter()
            phone.roll("dex")
            phone_rolls.append(wait_for_change(streams) - began)
            phone.response()
            began = time.perf_counter()
            terminal.stdin.write(b"dex 15\n")
            terminal.stdin.flush()
            rolls.append(wait_for_change(streams) - began)
            terminal.stdout.readline()
        busy = processor_seconds(server.pid)
        time.sleep(IDLE_SECONDS)
        idle = (processor_seconds(server.pid) - busy) / IDLE_SECONDS
    return {"tap": median(phone_rolls), "terminal's roll": median(rolls), "idle": idle}


def measure_pages(program: str, table: Path, rounds: int, env: dict[str, str]) -> dict[str, float]:
    """Time a phone's roll, and a call typed in `play`, to pages that are long-polling."""
    with (
        running(program, SERVE, table, env) as server,
        running(program, "play", table, env) as terminal,
    ):
        (phone, *pages), phone_rolls, calls = pages_of(server, 1 + LISTENERS), [], []
        phone.poll()
        updates = phone.response()
        for number in range(rounds):
            for page in pages:
                page.poll(updates)
            pause(number)
            began = time.perf_counter()
            phone.roll("dex")
            updates = [page.response() for page in pages][-1]
            phone_rolls.append(time.perf_counter() - began)
            phone.response()
            for page in pages:
                page.poll(updates)
            pause(number)
            began = time.perf_counter()
            terminal.stdin.write(b"ask all dex 15\n")
            terminal.stdin.flush()
            updates = [page.response() for page in pages][-1]
            calls.append(time.perf_counter() - began)
            terminal.stdin.write(b"ask cancel\n")
            terminal.stdin.flush()
            for _ in range(2):
                terminal.stdout.readline()
            phone.poll(updates)
            updates = phone.response()
    return {
        f"tap to {LISTENERS} pages": median(phone_rolls),
        f"call to {LISTENERS} pages": median(calls),
    }


def measure_crowd(program: str, table: Path, rounds: int, env: dict[str, str]) -> dict[str, float]:
    """Time a read of an unchanged table, and a phone's roll while other pages reconnect."""
    with running(program, SERVE, table, env) as server:
        # A phone taps on one connection while its poll waits on another.
        (phone, phone_poll, *pages), reads, phone_rolls = pages_of(server, 2 + CONNECTING), [], []
        phone_poll.poll()
        updates = phone_poll.response()
        for number in range(rounds):
            phone_poll.poll(updates)
            pause(number)
            began = time.perf_counter()
            phone.send("table")
            phone.response()
            reads.append(time.perf_counter() - began)
            for page in pages:
                page.close()
                page.poll()
            began = time.perf_counter()
            phone.roll("stunts")
            phone.response()
            updates = phone_poll.response()
            phone_rolls.append(time.perf_counter() - began)
            for page in pages:
                page.response()
    return {"crowd's table": median(reads), "crowd's tap": median(phone_rolls)}


def listen(port: int, key: str) -> BinaryIO:
    line = socket.create_connection(("127.0.0.1", port), timeout=10)
    line.sendall(f"GET /api/events HTTP/1.0\r\nAuthorization: Bearer {key}\r\n\r\n".encode())
    page = line.makefile("rb")
    next(text for text in page if text.startswith(b": connected"))
    return page


def wait_for_change(pages: list[BinaryIO]) -> float:
    for page in pages:
        next(text for text in page if text.startswith(b'data: {"change": {'))
    return time.perf_counter()


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
