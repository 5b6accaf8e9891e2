"""Runs `nsbu serve` on loopback, and sends it HTTP requests."""

import json
from contextlib import contextmanager

import httpx

from tests.support.forking import start_nsbu


class Served:
    def __init__(self):
        self.process = None
        self.client = httpx.Client(trust_env=False, timeout=20, verify=False)

    def start(self, *options, first=""):
        port = [] if self.process is None else ["--port", str(self.port)]
        self.process = start_nsbu(["serve", "--json", "--port", "0", *port, *options], first)
        line = self.process.stdout.readline()
        assert line, self.stop()
        self.links = json.loads(line)
        self.port = httpx.URL(self.links["url"]).port
        return self

    def stop(self):
        """Kill the server, and return its standard error."""
        self.process.kill()
        return self.process.communicate()[1].decode()

    def request(self, method, route, key=None, headers=None, **settings):
        key = self.links["key"] if key is None else key
        headers = ({"Authorization": f"Bearer {key}"} if key else {}) | (headers or {})
        url = f"http://127.0.0.1:{self.port}/{route}"
        return self.client.request(method, url, headers=headers, **settings)

    def table(self):
        return self.request("GET", "api/table").raise_for_status().json()

    def news(self, **query):
        return self.request("GET", "api/news", params=query).raise_for_status().json()

    def post(self, route, once=None, **body):
        headers = {"Idempotency-Key": once} if once else {}
        return self.request("POST", f"api/{route}", headers=headers, json=body)

    @contextmanager
    def events(self):
        url, key = f"http://127.0.0.1:{self.port}/api/events", self.links["stage_key"]
        with self.client.stream("GET", url, headers={"Authorization": f"Bearer {key}"}) as stream:
            lines = stream.iter_lines()
            next(lines)
            yield (json.loads(line[6:]) for line in lines if line.startswith("data: "))
