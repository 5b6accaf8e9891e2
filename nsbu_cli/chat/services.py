"""Clients for Discord, Slack and generic webhooks. Error messages never include the URL."""

import re
from contextlib import closing, suppress
from typing import Any

import httpx

from nsbu_cli.chat.errors import (
    DeliveryBlockedError,
    DeliveryError,
    MessageRejectedError,
    RateLimitedError,
    TemporaryError,
    WebhookGoneError,
)
from nsbu_cli.chat.http_client import HttpClient, is_loopback
from nsbu_cli.chat.service_markup import (
    DISCORD_PATH,
    ChatMarkup,
    markup_for_url,
    strip_url_brackets,
)
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.text_formatting import escape_unprintable, truncate

REQUEST_SECONDS = 30.0
_CHECK_SECONDS = 1.0
_DEFAULT_RETRY_SECONDS, _MAX_RETRY_SECONDS = 5.0, 3600.0
_SLACK_INTERVAL = 1.0
_REASON_LENGTH, _SECRET_LENGTH = 200, 8
_NEW_WEBHOOK_ADVICE = "Make a new webhook, and share its URL."
_CHECK_WEBHOOK_ADVICE = (
    "If this continues, check that the webhook still exists and may post, or share another."
)

_REOPEN_THREAD_ADVICE = (
    "Open the thread again in Discord, or share the URL with another ?thread_id=ID."
)
# Discord's codes.
_UNKNOWN_CHANNEL, _UNKNOWN_MESSAGE, _UNKNOWN_WEBHOOK = 10003, 10008, 10015
_INVALID_FORM, _NEEDS_A_THREAD = 50035, 220001
_THREAD_ARCHIVED, _THREAD_LOCKED = 50083, 160005
_BLOCKED_BY_A_FILTER = (200000, 240000)


class ChatService:
    """A webhook that accepts {"text": ...} as Markdown, such as Mattermost or Matrix hookshot."""

    def __init__(self, url: httpx.URL) -> None:
        self._url = url
        self._connection = HttpClient(url)
        self.delay = 0.0  # Seconds from the latest request to the next, to keep the rate limit.

    def check(self, seconds: float) -> None:
        """Raise if the webhook is invalid, for services that can tell without a post."""

    def post(self, text: str) -> str | None:
        """Post a message. Return its id if it can be edited later."""
        self._send("POST", self._url, {"text": text})
        return None

    def edit(self, message: str, text: str) -> bool:
        """Edit a message. Return False if it must be posted again instead."""
        return False

    def close(self) -> None:
        self._connection.close()

    def _send(
        self, method: str, url: httpx.URL, body: object, seconds: float | None = None
    ) -> dict[str, Any]:
        response = self._connection.request(method, url, body, seconds or REQUEST_SECONDS)
        self.delay = self._delay_after(response.headers)
        answer = {}
        with suppress(ValueError, TypeError):
            answer = dict(response.json())
        if response.is_success:
            return answer
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS:
            wait = answer.get("retry_after") or response.headers.get("Retry-After")
            raise RateLimitedError(_parse_retry_seconds(wait))
        reason = self._describe_response(response, answer)
        raise self._error_for_status(response.status_code, answer, reason)

    def _delay_after(self, headers: httpx.Headers) -> float:
        return 0

    def _error_for_status(self, status: int, answer: dict[str, Any], reason: str) -> DeliveryError:
        if status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            return MessageRejectedError(reason)
        if status == httpx.codes.REQUEST_TIMEOUT or httpx.codes.is_server_error(status):
            return TemporaryError(reason)
        if status == httpx.codes.FORBIDDEN:  # A firewall's block may be temporary.
            return TemporaryError(reason, _CHECK_WEBHOOK_ADVICE)
        return DeliveryBlockedError(reason, _CHECK_WEBHOOK_ADVICE)

    def _describe_response(self, response: httpx.Response, answer: dict[str, Any]) -> str:
        """The status and the service's error text, with any part of the URL redacted."""
        is_plain = not answer and "<" not in response.text
        words = response.text if is_plain else str(answer.get("message") or answer.get("error", ""))
        for part in (*self._url.path.split("/"), *self._url.params.values()):
            if len(part) >= _SECRET_LENGTH and part not in ("services", "webhooks"):
                words = words.replace(part, "…")
        words = truncate(escape_unprintable(" ".join(words.split())), _REASON_LENGTH)
        status = f"it answers with status {response.status_code}"
        return f'{status}, "{words}"' if words else status


class Slack(ChatService):
    def post(self, text: str) -> None:
        super().post(re.sub(r"(?m)\*\*|^#+ (.*)", lambda m: f"*{m[1]}*" if m[1] else "*", text))

    def _delay_after(self, headers: httpx.Headers) -> float:
        return _SLACK_INTERVAL


class _CannotEditError(DeliveryBlockedError):
    """The message is deleted, or its thread is archived. A new message reopens such a thread."""


class Discord(ChatService):
    def __init__(self, url: httpx.URL) -> None:
        # Without a version Discord picks an old one, whose waits are in milliseconds.
        path = DISCORD_PATH.sub(r"/api/v10\1", url.path)
        thread = {key: url.params[key] for key in ("thread_id",) if key in url.params}
        super().__init__(url.copy_with(path=path, params=thread))

    def check(self, seconds: float) -> None:
        self._send("GET", self._url, None, seconds)

    def post(self, text: str) -> str | None:
        url = self._url.copy_set_param("wait", "true")
        answer = self._send("POST", url, _discord_payload(text))
        return message if (message := str(answer.get("id", ""))).isalnum() else None

    def edit(self, message: str, text: str) -> bool:
        url = self._url.copy_with(path=f"{self._url.path}/messages/{message}")
        try:
            self._send("PATCH", url, _discord_payload(text))
        except _CannotEditError:
            return False
        return True

    def _delay_after(self, headers: httpx.Headers) -> float:
        is_used_up = headers.get("X-RateLimit-Remaining") == "0"
        return _parse_retry_seconds(headers.get("X-RateLimit-Reset-After")) if is_used_up else 0

    def _error_for_status(self, status: int, answer: dict[str, Any], reason: str) -> DeliveryError:
        code = answer.get("code")
        if code == _UNKNOWN_WEBHOOK or status == httpx.codes.UNAUTHORIZED:
            return WebhookGoneError(reason, _NEW_WEBHOOK_ADVICE)
        if code == _UNKNOWN_MESSAGE:
            return _CannotEditError(reason)
        if code == _THREAD_ARCHIVED:
            return _CannotEditError("its thread is archived", _REOPEN_THREAD_ADVICE)
        if code == _THREAD_LOCKED:
            return DeliveryBlockedError("its thread is locked", _REOPEN_THREAD_ADVICE)
        if code in (_NEEDS_A_THREAD, _UNKNOWN_CHANNEL):
            advice = (
                "Share the URL again with ?thread_id=ID on its end, for a thread in its channel."
            )
            return DeliveryBlockedError(reason, advice)
        bad_fields = errors if isinstance(errors := answer.get("errors"), dict) else {}
        if (code == _INVALID_FORM and "content" in bad_fields) or code in _BLOCKED_BY_A_FILTER:
            return MessageRejectedError(reason)
        return super()._error_for_status(status, answer, reason)


def service_for_url(typed: str) -> ChatService:
    try:
        url, markup = httpx.URL(strip_url_brackets(typed)), markup_for_url(typed)
        is_safe = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    except (httpx.InvalidURL, ValueError):
        is_safe = False
    if not (is_safe and url.host):
        raise Refusal("A webhook's URL starts with https://, unless it is on this computer.")
    return {ChatMarkup.DISCORD: Discord, ChatMarkup.SLACK: Slack}.get(markup, ChatService)(url)


def check_webhook(url: str) -> str | None:
    """Refuse a webhook that is known to be gone. Return a warning if it cannot be checked."""
    with closing(service_for_url(url)) as service:
        try:
            service.check(_CHECK_SECONDS)
        except WebhookGoneError as gone:
            message = f"That webhook no longer exists, or is mistyped: {gone}.\n{gone.advice}"
            raise Refusal(message, ErrorCode.WEBHOOK_GONE) from None
        except DeliveryBlockedError as block:
            return f"The webhook could not be checked, since {block}. {block.advice}"
        except DeliveryError as failure:
            return f"The webhook could not be checked, since {failure}."
    return None


def _discord_payload(text: str) -> dict[str, Any]:
    return {"content": text, "allowed_mentions": {"parse": []}}


def _parse_retry_seconds(value: Any) -> float:
    with suppress(ValueError, TypeError):
        return min(_MAX_RETRY_SECONDS, max(0.05, float(value)))
    return _DEFAULT_RETRY_SECONDS
