"""How soon a change reaches every open page, and what an idle server costs."""

import json
import os
import socket
import subprocess
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import BinaryIO
from urllib.parse import urlsplit

LISTENERS = 12
IDLE_SECONDS = 10


def measure_server(program: str, table: Path, rounds: int, env: dict[str, str]) -> dict[str, float]:
    """Seconds for a tap and for a terminal's roll, and the idle share of a core."""

    def start(*words: str) -> subprocess.Popen[bytes]:
        line = [program, *words, "--json", "--dir", str(table)]
        return subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)

    with start("serve", "--port", "0") as server, start("play") as terminal:
        try:
            links = json.loads(server.stdout.readline())
            port, key = urlsplit(links["url"]).port, links["key"]
            pages = [listen(port, key) for _ in range(LISTENERS)]
            phone, taps, rolls = HTTPConnection("127.0.0.1", port), [], []
            body = json.dumps({"character": "Hero0", "check": "dex", "dc": 15})
            for number in range(rounds):
                time.sleep(0.1 + number % 7 / 100)  # Out of step with the server's polling.
                began = time.perf_counter()
                phone.request("POST", "/api/roll", body, {"Authorization": f"Bearer {key}"})
                taps.append(until_all_hear(pages) - began)
                phone.getresponse().read()
                began = time.perf_counter()
                terminal.stdin.write(b"dex 15\n")
                terminal.stdin.flush()
                rolls.append(until_all_hear(pages) - began)
                terminal.stdout.readline()
            busy = processor_seconds(server.pid)
            time.sleep(IDLE_SECONDS)
            idle = (processor_seconds(server.pid) - busy) / IDLE_SECONDS
        finally:
            server.kill()
    return {"tap": median(taps), "terminal's roll": median(rolls), "idle": idle}


def listen(port: int, key: str) -> BinaryIO:
    line = socket.create_connection(("127.0.0.1", port), timeout=10)
    line.sendall(f"GET /api/events HTTP/1.0\r\nAuthorization: Bearer {key}\r\n\r\n".encode())
    page = line.makefile("rb")
    next(text for text in page if text.startswith(b": connected"))
    return page


def until_all_hear(pages: list[BinaryIO]) -> float:
    for page in pages:
        next(text for text in page if text.startswith(b'data: {"change": {'))
    return time.perf_counter()


def processor_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().split()[13:15]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
