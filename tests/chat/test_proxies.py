"""A proxy works, or causes one accurate warning. Only a fake proxy on loopback is used."""

import socketserver
import threading

import httpx
import pytest

from nsbu_cli.chat.http_client import proxy_for
from tests.chat.helpers import notes, warnings_of
from tests.support.discord import TOKEN
from tests.support.driver import has

URL = f"https://chat.invalid/hooks/{TOKEN}"


class _Socks(socketserver.BaseRequestHandler):
    """A fake SOCKS proxy that records the requested host and connects to nothing."""

    def handle(self):
        self.request.recv(256)
        self.request.sendall(b"\x05\x00")
        self.server.asked_for.append(self.request.recv(256)[5:-2].decode())
        self.request.sendall(b"nonsense")


@pytest.fixture
def socks():
    with socketserver.TCPServer(("127.0.0.1", 0), _Socks) as server:
        server.asked_for = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("scheme", ["socks", "socks5", "socks5h"])
def test_a_socks_proxy_is_used(vic, senders, socks, monkeypatch, scheme):
    monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{socks.server_address[1]}/")
    vic.text(["share", URL])
    [warning] = warnings_of(vic, "note One")
    assert ("through your proxy" in warning, socks.asked_for) == (True, ["chat.invalid"])


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"all_proxy": "socks4://127.0.0.1:9"}, "Set https_proxy"),
        ({"https_proxy": "http://127.0.0.1:port"}, "Set https_proxy"),
        ({"https_proxy": "http://127.0.0.1:9", "SSL_CERT_FILE": "missing"}, "SSL_CERT_FILE"),
    ],
)
def test_settings_that_cannot_work_get_one_true_warning(
    vic, senders, monkeypatch, settings, advice
):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    vic.text(["share", URL])
    [warning] = warnings_of(vic, "note One")
    assert advice in warning
    has(vic.json("share"), shared=True, waiting=1)


@pytest.mark.parametrize(
    ("settings", "proxy"),
    [
        ({"https_proxy": "localhost:1", "all_proxy": "socks4://localhost:2"}, "http://localhost:1"),
        ({"all_proxy": "socks://localhost:2", "no_proxy": "a.invalid, chat.invalid"}, None),
        ({"http_proxy": "socks4://localhost:2"}, None),
    ],
)
def test_only_the_proxy_that_applies_counts(monkeypatch, settings, proxy):
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert proxy_for(httpx.URL(URL)) == proxy


def test_a_chat_on_this_computer_needs_no_proxy(vic, chat, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:9")
    assert (warnings_of(vic, "note One"), chat.texts) == ([], notes("One"))
