"""`serve --lan` on made-up networks. Whatever it listens on or looks up is really loopback."""

import re
import socket

import ifaddr
import pytest
import segno
from rich.console import Console
from rich.text import Text

from nsbu_cli.web import server

WIFI = {"wlan0": "10.0.0.7"}


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """It also binds whatever port is asked for without complaint, as macOS may."""
    create = socket.create_server
    monkeypatch.setattr(socket, "create_server", lambda _: create(("127.0.0.1", 0)))
    monkeypatch.setattr(server, "_ROUTE_PROBE_ADDRESS", ("127.0.0.1", 9))
    monkeypatch.setattr(server.Server, "run", lambda self: self._socket.close())


@pytest.fixture
def network(monkeypatch):
    def join(addresses, routed=None):
        adapters = [
            ifaddr.Adapter(
                name, name, [ifaddr.IP(("fe80::1", 0, 0), 64, name), ifaddr.IP(ip, 24, name)]
            )
            for name, ip in ({"lo": "127.0.0.1", "en5": "169.254.3.3"} | addresses).items()
        ]
        monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
        monkeypatch.setattr(server, "_default_route_address", lambda: routed)

    return join


@pytest.mark.parametrize(
    ("others", "routed"),
    [
        ({"eth0": "192.168.1.2"}, "10.0.0.7"),  # Unplugged, with a fixed address.
        ({"docker0": "172.17.0.1", "virbr0": "192.168.122.1"}, "10.0.0.7"),
        ({"docker0": "172.17.0.1", "virbr0": "192.168.122.1"}, None),
        ({"Hyper-V Virtual Ethernet Adapter": "192.168.80.1"}, None),
        ({"bridge100": "192.168.64.1", "utun4": "10.8.0.2"}, "10.8.0.2"),
        ({"WireGuard Tunnel": "192.168.9.2"}, "192.168.9.2"),
    ],
)
def test_the_links_hold_the_address_of_the_wifi(nsbu, network, others, routed):
    network(others | WIFI, routed)
    assert nsbu.json("serve --lan --port 0")["url"].startswith("http://10.0.0.7:")


@pytest.mark.parametrize("routed", ["10.0.0.7", None])
def test_a_virtual_switch_is_right_when_it_has_the_default_route(nsbu, network, routed):
    network(
        {"Hyper-V Virtual Ethernet": "10.0.0.7", "eth0": "10.1.1.1", "eth1": "192.168.1.2"}, routed
    )
    assert f"//{routed or '192.168.1.2'}:" in nsbu.json("serve --lan --port 0")["url"]


def test_the_advice_for_another_address_works(nsbu, network):
    network(WIFI | {"eth0": "172.20.0.4"}, "10.0.0.7")
    first = nsbu.run("serve --lan --port 0")
    port = re.search(r"10\.0\.0\.7:(\d+)/#", first.out)[1]
    advice = re.search(r"--lan --url \S+", first.err)[0]
    again = nsbu.run(f"serve --port 0 {advice}")
    assert f"Players: http://172.20.0.4:{port}/#" in again.out
    assert not again.err


def test_one_address_needs_no_advice_and_none_is_told(nsbu, network):
    network(WIFI)
    assert not nsbu.run("serve --lan --port 0").err
    network({})
    alone = nsbu.run("serve --lan --port 0")
    assert "on no network" in alone.err
    assert "http://127.0.0.1:" in alone.out


def test_finding_the_route_sends_nothing(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as far:
        far.bind(("127.0.0.1", 0))
        monkeypatch.setattr(server, "_ROUTE_PROBE_ADDRESS", far.getsockname())
        assert server._default_route_address() == "127.0.0.1"
        far.sendto(b"first", far.getsockname())
        assert far.recv(99) == b"first"


def test_a_computer_may_have_no_default_route(monkeypatch):
    def unreachable(*_):
        raise OSError("Network is unreachable")

    monkeypatch.setattr(socket.socket, "connect", unreachable)
    assert server._default_route_address() is None


def test_a_port_is_not_shared_where_the_system_would_allow_it(nsbu, network):
    network(WIFI)
    with socket.create_server(None) as other:
        assert "in use" in nsbu.refused(f"serve --lan --port {other.getsockname()[1]}")


def as_seen(output, is_light):
    """The screen as a camera has it: two squares to a character, and # for a dark one."""

    def shade(colour, usual):
        return usual if colour is None else "# "[sum(colour.get_truecolor()) > 384]

    rows = []
    for line in Text.from_ansi(output).split(allow_blank=True):
        for inked in ("▀█", "▄█"):
            row = ""
            for at, symbol in enumerate(line.plain):
                style = line.get_style_at_offset(Console(), at)
                ink, paper = (
                    shade(style.color, " #"[is_light]),
                    shade(style.bgcolor, "# "[is_light]),
                )
                row += ink if symbol in inked else paper
            rows.append(row.ljust(200, "# "[is_light]))
    return rows


@pytest.mark.parametrize("is_light", [False, True])
@pytest.mark.parametrize("width", [50, 80])
@pytest.mark.parametrize("settings", ["FORCE_COLOR", "FORCE_COLOR NO_COLOR", ""])
def test_the_code_is_dark_on_light_anywhere(nsbu, network, monkeypatch, is_light, width, settings):
    network(WIFI)
    monkeypatch.setenv("COLUMNS", str(width))
    for name in settings.split():
        monkeypatch.setenv(name, "1")
    output = nsbu.text("serve --lan --port 0")
    text = Text.from_ansi(output)
    link = re.search(r"Players: (\S+)", text.plain)
    squares = segno.make(link[1], micro=False).matrix_iter(border=2)
    code = ["".join(" #"[square] for square in row) for row in squares]
    rows = as_seen(output, is_light)
    assert any(
        [row[left : left + len(code)] for row in rows[top : top + len(code)]] == code
        for top in range(len(rows))
        for left in range(width - len(code) + 1)
    )
    assert text.get_style_at_offset(Console(), link.start(1)).color is None
    white = "[97;40m" if Console().legacy_windows else "38;5"  # That console has 16 colours.
    assert (white in output) == (settings == "FORCE_COLOR")
