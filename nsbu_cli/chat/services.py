"""What each chat service takes, and what its answers mean. No message here holds the URL."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from ipaddress import ip_address
from typing import Any

import httpx

from nsbu_cli import __version__
from nsbu_cli.views.markdown import escaped
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import printable

_DISCORD_PATH = re.compile(r"/api(?:/v\d+)?(/webhooks/[^/]+/[^/]+)/?")
_USER_AGENT = f"DiscordBot (https://never-stop-blowing-up.invalid/nsbu, {__version__})"
_UNKNOWN_MESSAGE = 10008
_USUAL_WAIT, _LONGEST_WAIT = 5.0, 3600.0
_INVISIBLE = "\N{ZERO WIDTH SPACE}"


class NotNow(Exception):
    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class Rejected(Exception):
    """This message will never be taken, though others may."""


class Gone(Exception):
    """The webhook no longer exists."""


class Service:
    """Any that takes {"text": ...} as Markdown, such as Mattermost and Matrix hookshot."""

    name = "a chat"

    def __init__(self, url: httpx.URL) -> None:
        self._url = url

    @cached_property
    def _client(self) -> httpx.Client:
        # A proxy could not reach this machine's loopback, and plain HTTP needs no certificates.
        is_remote, is_secure = not _is_loopback(self._url.host), self._url.scheme == "https"
        return httpx.Client(
            headers={"User-Agent": _USER_AGENT}, trust_env=is_remote, verify=is_secure
        )

    def escape(self, text: str) -> str:
        return _as_entities(re.sub(r"[\\`*_\[\]~#|$]", r"\\\g<0>", printable(text)))

    def post(self, text: str, seconds: float) -> str | None:
        """Gives the message's id, if it can be edited."""
        self._send("POST", self._url, {"text": text}, seconds)
        return None

    def edit(self, message: str, text: str, seconds: float) -> None:
        raise Rejected

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    def _send(self, method: str, url: httpx.URL, body: object, seconds: float) -> dict[str, Any]:
        try:
            response = self._client.request(method, url, json=body, timeout=seconds)
        except httpx.TimeoutException:
            raise NotNow("it is slow to answer") from None
        except httpx.HTTPError:
            raise NotNow("it cannot be reached") from None
        answer, status = {}, response.status_code
        with suppress(ValueError, TypeError):
            answer = dict(response.json())
        if status == httpx.codes.TOO_MANY_REQUESTS:
            raise NotNow("it asks for a pause", _wait(answer, response.headers))
        if status in (401, 403, 404, 410) and answer.get("code") != _UNKNOWN_MESSAGE:
            raise Gone
        if response.is_client_error and status != httpx.codes.REQUEST_TIMEOUT:
            raise Rejected
        if not response.is_success:
            raise NotNow(f"it answers with status {status}")
        return answer


class Slack(Service):
    name = "Slack"

    def escape(self, text: str) -> str:
        """Slack has no backslash, but a mark between invisible spaces is no markup."""
        return _as_entities(re.sub(r"[`*_~]", rf"{_INVISIBLE}\g<0>{_INVISIBLE}", printable(text)))

    def post(self, text: str, seconds: float) -> None:
        super().post(
            re.sub(r"(?m)\*\*|^#+ (.*)", lambda m: f"*{m[1]}*" if m[1] else "*", text), seconds
        )


class Discord(Service):
    name = "Discord"

    def __init__(self, url: httpx.URL, hook: str) -> None:
        # Without a version Discord picks an old one, whose waits are in milliseconds.
        thread = {key: url.params[key] for key in ("thread_id",) if key in url.params}
        super().__init__(url.copy_with(path=f"/api/v10{hook}", params=thread))

    def escape(self, text: str) -> str:
        return escaped(text)

    def post(self, text: str, seconds: float) -> str | None:
        answer = self._send(
            "POST", self._url.copy_set_param("wait", "true"), _content(text), seconds
        )
        return message if (message := str(answer.get("id", ""))).isalnum() else None

    def edit(self, message: str, text: str, seconds: float) -> None:
        url = self._url.copy_with(path=f"{self._url.path}/messages/{message}")
        self._send("PATCH", url, _content(text), seconds)


def service_at(typed: str) -> Service:
    try:
        url = httpx.URL(typed.strip().strip("<>"))
        is_safe = url.scheme == "https" or (url.scheme == "http" and _is_loopback(url.host))
    except (httpx.InvalidURL, ValueError):
        is_safe = False
    if not (is_safe and url.host):
        raise Refusal("A webhook's URL starts with https://, unless it is on this computer.")
    if hook := _DISCORD_PATH.fullmatch(url.path):
        return Discord(url, hook[1])
    return Slack(url) if url.path.startswith("/services/") else Service(url)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def _content(text: str) -> dict[str, Any]:
    return {"content": text, "allowed_mentions": {"parse": []}}


def _as_entities(text: str) -> str:
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace("@", f"@{_INVISIBLE}")


def _wait(answer: Mapping[str, Any], headers: httpx.Headers) -> float:
    with suppress(ValueError, TypeError):
        return min(
            _LONGEST_WAIT, max(0.05, float(answer.get("retry_after") or headers.get("Retry-After")))
        )
    return _USUAL_WAIT
