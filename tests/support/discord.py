"""A fake chat server on loopback that enforces Discord's documented webhook rules."""

import json
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "s3cret-token"
_HOOK = re.compile(rf"/api/v10/webhooks/1/{TOKEN}(?:/messages/(\d+))?")


class Chat(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.base = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.base}/api/webhooks/1/{TOKEN}"
        self.messages = {}
        self.requests = []
        self.broken_rules = []
        self.next_answers = []  # A status, a body and any headers, sent before any normal answer.
        self.check_answer = 200, {"type": 1}  # To a GET of the webhook.
        self.rate_limit = dict  # Returns the headers for each normal Discord answer.
        self.meanwhile = []  # Callbacks. One runs before each answer is sent.
        self.awake = threading.Event()
        self.awake.set()
        self.asked = threading.Event()

    @property
    def texts(self):
        return list(self.messages.values())

    def answer(self, method, path, agent, body):
        url = urlsplit(path)
        query = parse_qs(url.query)
        self.requests.append((method, query))
        if self.next_answers:
            return self.next_answers.pop(0)
        if "/webhooks/" not in url.path:
            self.messages[len(self.requests)] = body["text"]
            return 200, "ok"
        hook = _HOOK.fullmatch(url.path)
        rules = {
            "version 10": hook,
            "user agent": re.fullmatch(r"DiscordBot \(\S+, \S+\)", agent),
            "no mentions": body.get("allowed_mentions") == {"parse": []},
            "length": 0 < len(body["content"].encode("utf-16-le")) // 2 <= 2000,
        }
        if broken := [rule for rule, is_kept in rules.items() if not is_kept]:
            self.broken_rules += broken
            return 400, {"code": 50035}
        if method == "PATCH" and hook[1] not in self.messages:
            return 404, {"code": 10008}
        number = hook[1] or str(len(self.requests))
        self.messages[number] = body["content"]
        has_body = hook[1] or query.get("wait") == ["true"]
        return (200, {"id": number}, self.rate_limit()) if has_body else (204, None)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.set()
        self.server.awake.wait()
        if self.server.meanwhile:
            self.server.meanwhile.pop(0)()
        self._reply(*self.server.answer(self.command, self.path, self.headers["User-Agent"], body))

    def do_GET(self):
        self.server.awake.wait()
        self._reply(*self.server.check_answer)

    def _reply(self, status, answer, headers=None):
        if status is None:  # Simulates a dropped connection.
            return
        with suppress(OSError):
            self.send_response(status)
            for header in (headers or {}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

    def do_PATCH(self):
        self.do_POST()

    def log_message(self, *_):
        pass
