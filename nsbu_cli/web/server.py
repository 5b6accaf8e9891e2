"""Starts the web server, and builds the player and stage links from this computer's address."""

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

from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.text_formatting import format_list, quoted, validate_text
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.web.access_keys import load_or_create_keys
from nsbu_cli.web.broadcast import TableBroadcaster
from nsbu_cli.web.player_requests import HostSettings
from nsbu_cli.web.routes import create_app

DEFAULT_PORT = 8420
_MAX_CONNECTIONS = 500
_LOOPBACK = "127.0.0.1"
# Reserved for documentation, so only the default route leads there.
_ROUTE_PROBE_ADDRESS = ("203.0.113.1", 9)
# Adapters by their names on Linux and macOS, and by their descriptions on Windows.
_TUNNEL_ADAPTER = re.compile(
    r"^(u?tun|tap|wg|ppp|ipsec|zt|feth|cscotun|gpd)"
    r"|vpn|tunnel|wintun|tailscale|zerotier|nordlynx|mullvad|proton|warp|anyconnect|pangp|fortinet",
    re.IGNORECASE,
)
_VIRTUAL_ADAPTER = re.compile(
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
    """Opens its socket when constructed, and serves requests once `run` is called."""

    def __init__(
        self,
        folder: Path,
        warn: Callable[[str], None],
        host: HostSettings,
        *,
        lan: bool,
        port: int | None,
        url: str | None,
        new_keys: bool,
    ) -> None:
        base = None if url is None else _parse_base_url(url)
        self._socket = _open_listening_socket(
            "0.0.0.0" if lan else _LOOPBACK, DEFAULT_PORT if port is None else port
        )
        port = self._socket.getsockname()[1]
        keys = load_or_create_keys(folder, renew=new_keys)
        address = _lan_address(port, warn) if lan and not base else _LOOPBACK
        base = base or f"http://{address}:{port}"
        # A browser sends nothing after the #, so the keys reach no log and no other site.
        self.links = Links(f"{base}/#{keys.player}", f"{base}/stage#{keys.stage}", *keys)
        self._broadcast = TableBroadcaster(folder, warn, host.player_policy)
        settings = uvicorn.Config(
            create_app(self._broadcast, keys, host),
            log_config=None,
            log_level="critical",
            lifespan="off",
            ws="none",
            limit_concurrency=_MAX_CONNECTIONS,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(settings)

    def run(self) -> None:
        # Windows's default loop closes the listener if a connection resets during accept.
        runner = asyncio.Runner(loop_factory=asyncio.SelectorEventLoop)
        with self._socket, suppress(KeyboardInterrupt), runner:
            runner.run(self._serve())

    def stop(self) -> None:
        self._server.should_exit = True

    async def _serve(self) -> None:
        watching = asyncio.create_task(self._broadcast.watch(lambda: self._server.should_exit))
        await self._server.serve([self._socket])
        await watching


def _open_listening_socket(host: str, port: int) -> socket.socket:
    port = parse_int_in_range(port, IntRange(0, 65535), "a port")
    try:
        if port and _is_port_in_use(port):
            raise OSError(errno.EADDRINUSE, "in use")
        listener = socket.create_server((host, port))
    except OSError as error:
        cause = "it is in use" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        message = "Cannot listen on port {number}: {cause}. Give another {port}, or 0 for any."
        raise Refusal(
            MessageTemplate(message, number=port, cause=cause), ErrorCode.CANNOT_LISTEN
        ) from None
    # Otherwise a small response waits about 40 ms for the ACK of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _is_port_in_use(port: int) -> bool:
    """macOS lets 0.0.0.0 and 127.0.0.1 share a port, so binding alone would not tell."""
    with suppress(OSError), socket.create_connection((_LOOPBACK, port), timeout=0.2):
        return True
    return False


def _parse_base_url(typed: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(validate_text(typed, "the address"))
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and not (parts.query or parts.fragment)
        ):
            return parts.geturl().rstrip("/")
    raise Refusal(f"An address looks like https://example.com, not {quoted(typed)}.")


def _lan_address(port: int, warn: Callable[[str], None]) -> str:
    best, *others = _ranked_local_addresses() or [_LOOPBACK]
    if best == _LOOPBACK:
        warn("This computer is on no network, so only it can open these links.")
    elif others:
        warn(
            f"This computer is also at {format_list(others)}. If phones cannot reach {best}, "
            f"start again with --lan --url http://{others[0]}:{port} to get a new QR code."
        )
    return best


def _ranked_local_addresses() -> list[str]:
    """This computer's IPv4 addresses, ordered by how likely a phone is to reach them."""
    routed = _default_route_address()
    ranks = {}
    for adapter in ifaddr.get_adapters():
        name = adapter.nice_name
        for ip in (IPv4Address(each.ip) for each in adapter.ips if each.is_IPv4):
            if not (ip.is_loopback or ip.is_link_local):
                # A VPN may own the default route, but phones cannot reach its address.
                is_tunnel = bool(_TUNNEL_ADAPTER.search(name))
                is_virtual = bool(_VIRTUAL_ADAPTER.search(name))
                is_home_network = str(ip).startswith("192.168.")
                ranks[str(ip)] = (is_tunnel, str(ip) != routed, is_virtual, not is_home_network)
    return sorted(ranks, key=ranks.__getitem__)


def _default_route_address() -> str | None:
    """The address that traffic leaves from. Connecting a UDP socket finds it, and sends nothing."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as unused:
        unused.connect(_ROUTE_PROBE_ADDRESS)
        return str(unused.getsockname()[0])
    return None
