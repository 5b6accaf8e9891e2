"""Listening for players, and the links that lead here."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import ifaddr
import uvicorn

from nsbu_cli.web.broadcast import Broadcast
from nsbu_cli.web.keys import keys_for
from nsbu_cli.web.routes import application
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal, Wording
from nsbu_cli.words.limits import Span
from nsbu_cli.words.text import listed, plain_text, quoted
from nsbu_cli.words.values import whole_number

USUAL_PORT = 8420
_CONNECTIONS = 500


class Links(NamedTuple):
    url: str
    stage_url: str
    key: str
    stage_key: str


class Server:
    """It listens from the moment that it is made, and answers once it runs."""

    def __init__(
        self,
        folder: Path,
        warn: Callable[[str], None],
        *,
        lan: bool,
        port: int | None,
        url: str | None,
        new_keys: bool,
    ) -> None:
        base = None if url is None else _read_url(url)
        self._socket = _listening(
            "0.0.0.0" if lan else "127.0.0.1", USUAL_PORT if port is None else port
        )
        keys = keys_for(folder, renew=new_keys)
        host = _lan_address(warn) if lan and not base else "127.0.0.1"
        base = base or f"http://{host}:{self._socket.getsockname()[1]}"
        # A browser sends nothing after the #, so the keys reach no log and no other site.
        self.links = Links(f"{base}/#{keys.player}", f"{base}/stage#{keys.stage}", *keys)
        self._broadcast = Broadcast(folder, warn)
        settings = uvicorn.Config(
            application(self._broadcast, keys),
            log_config=None,
            log_level="critical",
            lifespan="off",
            ws="none",
            limit_concurrency=_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            asyncio.run(self._serve())

    def stop(self) -> None:
        self._server.should_exit = True

    async def _serve(self) -> None:
        watching = asyncio.create_task(self._broadcast.watch(lambda: self._server.should_exit))
        await self._server.serve([self._socket])
        await watching


def _listening(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, whole_number(port, Span(0, 65535), "a port")))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        message = "Cannot listen on port {number}: {cause}. Give another {port}, or 0 for any."
        raise Refusal(Wording(message, number=port, cause=cause), Code.CANNOT_LISTEN) from None
    # Else a small answer waits some 40 ms for the phone to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _read_url(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(plain_text(typed, "the address"))
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and not (parts.query or parts.fragment)
        ):
            return parts.geturl().rstrip("/")
    raise Refusal(f"An address looks like https://example.com, not {quoted(typed)}.")


def _lan_address(warn: Callable[[str], None]) -> str:
    """A home network's address, before a VPN's or a container's."""
    found = [IPv4Address(ip.ip) for each in ifaddr.get_adapters() for ip in each.ips if ip.is_IPv4]
    usable = [str(ip) for ip in found if not (ip.is_loopback or ip.is_link_local)]
    usable.sort(key=lambda ip: (not ip.startswith("192.168."), not ip.startswith("10.")))
    if not usable:
        warn("This computer is on no network, so only it can open these links.")
    elif usable[1:]:
        warn(f"If phones cannot reach {usable[0]}, try {listed(usable[1:], 'or')} in its place.")
    return next(iter(usable), "127.0.0.1")
