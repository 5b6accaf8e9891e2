"""Detects a webhook's service from its URL, and escapes users' text for that service."""

import re
from collections.abc import Callable
from enum import StrEnum
from urllib.parse import urlsplit

from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.views.log_markdown import escape_markdown

EscapeFunction = Callable[[str], str]
DISCORD_PATH = re.compile(r"/api(?:/v\d+)?(/webhooks/[^/]+/[^/]+)/?")
_ZERO_WIDTH_SPACE = "\N{ZERO WIDTH SPACE}"


class ChatMarkup(StrEnum):
    DISCORD = "Discord"
    SLACK = "Slack"
    MARKDOWN = "a chat"

    def escape(self, text: str) -> str:
        if self is ChatMarkup.DISCORD:
            return escape_markdown(text)
        text = escape_unprintable(text)
        if self is ChatMarkup.SLACK:  # Slack has no escapes, but zero-width spaces disable a mark.
            text = re.sub(r"[`*_~]", rf"{_ZERO_WIDTH_SPACE}\g<0>{_ZERO_WIDTH_SPACE}", text)
        else:
            text = re.sub(r"[\\`*_\[\]~#|$]", r"\\\g<0>", text)
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return text.replace("@", f"@{_ZERO_WIDTH_SPACE}")


def strip_url_brackets(typed: str) -> str:
    """Remove the angle brackets that chat apps put around a pasted link."""
    return typed.strip().strip("<>")


def markup_for_url(url: str) -> ChatMarkup:
    path = urlsplit(strip_url_brackets(url)).path
    if DISCORD_PATH.fullmatch(path):
        return ChatMarkup.DISCORD
    return ChatMarkup.SLACK if path.startswith("/services/") else ChatMarkup.MARKDOWN
