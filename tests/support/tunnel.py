"""A fake tunnel on loopback: a proxy that buffers whole responses, and fails on demand."""

import threading
from collections import Counter
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ERROR_PAGE = 502, {"Content-Type": "text/html"}, b"<!doctype html><h1>502 Bad Gateway</h1>"
_FAKE_RESPONSES = {
    "502": _ERROR_PAGE,
    "json": (403, {"Content-Type": "application/json"}, b'{"error": "Blocked", "code": "acl"}'),
    "login": (200, {"Content-Type": "text/html"}, b"<!doctype html><h1>Sign in to the Wi-Fi</h1>"),
    "429": (429, {"Table-Refusal": "too-fast"}, b'{"error": "Slow down.", "code": "too-fast"}'),
    "503": (503, {"Table-Refusal": "unavailable"}, b'{"error": "Busy.", "code": "unavailable"}'),
}


class Tunnel(ThreadingHTTPServer):
    """`faults` maps a substring of a request's path to the fault to inject.

    A key of `_FAKE_RESPONSES` returns that response without contacting the server. With "drop",
    "cut" and "hold" the server gets the request, and its response is discarded, truncated, or held
    until the tunnel closes.
    """

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.target = port
        self.port = self.server_port
        self.faults = {}
        self.fault_counts = Counter()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = None if self._fault() in _FAKE_RESPONSES else self._ask_the_server(body)
        fault = self._fault()  # It may have been set while the server held the request.
        self.server.fault_counts[fault] += 1
        if fault == "hold":
            self.server.closing.wait()
        elif fault != "drop":
            status, headers, content = _FAKE_RESPONSES.get(fault) or answer or _ERROR_PAGE
            with suppress(ConnectionError):
                self.send_response_only(status)
                for name, value in (headers | {"content-length": len(content)}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(content[:20] if fault == "cut" else content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        """Suppress request logging."""

    def _fault(self):
        return next((f for text, f in list(self.server.faults.items()) if text in self.path), None)

    def _ask_the_server(self, body):
        with (
            suppress(OSError, HTTPException),
            closing(HTTPConnection("127.0.0.1", self.server.target)) as line,
        ):
            line.request(self.command, self.path, body or None, dict(self.headers))
            answer = line.getresponse()
            return answer.status, dict(answer.getheaders()), answer.read()
        return None
