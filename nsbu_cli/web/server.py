"""Listening for players, and the links that lead here."""

import asyncio
import errno
import os
import re
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import IPv4Address
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import ifaddr
import uvicorn

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal, Wording
from nsbu_cli.common.limits import Span
from nsbu_cli.common.text_formatting import listed, plain_text, quoted
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.web.access_keys import keys_for
from nsbu_cli.web.broadcast import Broadcast
from nsbu_cli.web.player_requests import Host
from nsbu_cli.web.routes import application

USUAL_PORT = 8420
_CONNECTIONS = 500
_LOOPBACK = "127.0.0.1"
_ELSEWHERE = ("203.0.113.1", 9)  # Kept for documentation, so only the default route leads there.
# Adapters by their names on Linux and macOS, and by their descriptions on Windows.
_TUNNEL = re.compile(
    r"^(u?tun|tap|wg|ppp|ipsec|zt|feth|cscotun|gpd)"
    r"|vpn|tunnel|wintun|tailscale|zerotier|nordlynx|mullvad|proton|warp|anyconnect|pangp|fortinet",
    re.IGNORECASE,
)
_VIRTUAL = re.compile(
    r"^(docker|podman|br-|virbr|lx[cd]br|incusbr|cni|veth|vboxnet|vmnet|vnic|bridge\d{3})"
    r"|virtual|vmware",
    re.IGNORECASE,
)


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
        host: Host,
        *,
        lan: bool,
        port: int | None,
        url: str | None,
        new_keys: bool,
    ) -> None:
        base = None if url is None else _read_url(url)
        self._socket = _listening(
            "0.0.0.0" if lan else _LOOPBACK, USUAL_PORT if port is None else port
        )
        port = self._socket.getsockname()[1]
        keys = keys_for(folder, renew=new_keys)
        address = _lan_address(port, warn) if lan and not base else _LOOPBACK
        base = base or f"http://{address}:{port}"
        # A browser sends nothing after the #, so the keys reach no log and no other site.
        self.links = Links(f"{base}/#{keys.player}", f"{base}/stage#{keys.stage}", *keys)
        self._broadcast = Broadcast(folder, warn, host.door)
        settings = uvicorn.Config(
            application(self._broadcast, keys, host),
            log_config=None,
            log_level="critical",
            lifespan="off",
            ws="none",
            limit_concurrency=_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        # Windows's usual loop stops listening for good if a phone drops while it is accepted.
        runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        with self._socket, suppress(KeyboardInterrupt), runner:
            runner.run(self._serve())

    def stop(self) -> None:
        self._server.should_exit = True

    async def _serve(self) -> None:
        watching = asyncio.create_task(self._broadcast.watch(lambda: self._server.should_exit))
        await self._server.serve([self._socket])
        await watching


def _listening(host: str, port: int) -> socket.socket:
    port = whole_number(port, Span(0, 65535), "a port")
    try:
        if port and _is_answered(port):
            raise OSError(errno.EADDRINUSE, "in use")
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        message = "Cannot listen on port {number}: {cause}. Give another {port}, or 0 for any."
        raise Refusal(Wording(message, number=port, cause=cause), Code.CANNOT_LISTEN) from None
    # Else a small answer waits some 40 ms for the phone to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_answered(port: int) -> bool:
    """macOS would let 0.0.0.0 and 127.0.0.1 share a port, and so two tables one link."""
    with suppress(OSError), socket.create_connection((_LOOPBACK, port), timeout=0.2):
        return True
    return False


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


def _lan_address(port: int, warn: Callable[[str], None]) -> str:
    best, *others = _addresses() or [_LOOPBACK]
    if best == _LOOPBACK:
        warn("This computer is on no network, so only it can open these links.")
    elif others:
        warn(
            f"This computer is also {listed(others)}. If phones cannot reach {best}, "
            f"start again with --lan --url http://{others[0]}:{port} for another code."
        )
    return best


def _addresses() -> list[str]:
    """This computer's addresses, first the one that a phone in the room is likeliest to reach."""
    routed = _default_route()
    ranks = {}
    for adapter in ifaddr.get_adapters():
        name = adapter.nice_name
        for ip in (IPv4Address(each.ip) for each in adapter.ips if each.is_IPv4):
            if not (ip.is_loopback or ip.is_link_local):
                # A VPN may take the default route too, but it does not lead to the room.
                is_tunnel = bool(_TUNNEL.search(name))
                is_virtual = bool(_VIRTUAL.search(name))
                is_homely = str(ip).startswith("192.168.")
                ranks[str(ip)] = (is_tunnel, str(ip) != routed, is_virtual, not is_homely)
    return sorted(ranks, key=ranks.__getitem__)


def _default_route() -> str | None:
    """The address that traffic leaves from. Connecting a UDP socket finds it, and sends nothing."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as unused:
        unused.connect(_ELSEWHERE)
        return str(unused.getsockname()[0])
    return None
