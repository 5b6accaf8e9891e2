"""Which service a URL belongs to, and how users' words stay plain text there."""

import re
from collections.abc import Callable
from enum import StrEnum
from urllib.parse import urlsplit

from nsbu_cli.common.text_formatting import printable
from nsbu_cli.views.log_markdown import escaped

Escape = Callable[[str], str]
DISCORD_PATH = re.compile(r"/api(?:/v\d+)?(/webhooks/[^/]+/[^/]+)/?")
_INVISIBLE = "\N{ZERO WIDTH SPACE}"


class Dialect(StrEnum):
    DISCORD = "Discord"
    SLACK = "Slack"
    MARKDOWN = "a chat"

    def escape(self, text: str) -> str:
        if self is Dialect.DISCORD:
            return escaped(text)
        if self is Dialect.SLACK:  # It has no backslash, but ignores a mark set off like this.
            text = re.sub(r"[`*_~]", rf"{_INVISIBLE}\g<0>{_INVISIBLE}", printable(text))
        else:
            text = re.sub(r"[\\`*_\[\]~#|$]", r"\\\g<0>", printable(text))
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return text.replace("@", f"@{_INVISIBLE}")


def bare_url(typed: str) -> str:
    """Without the brackets that a chat puts round a pasted link."""
    return typed.strip().strip("<>")


def dialect_at(url: str) -> Dialect:
    path = urlsplit(bare_url(url)).path
    if DISCORD_PATH.fullmatch(path):
        return Dialect.DISCORD
    return Dialect.SLACK if path.startswith("/services/") else Dialect.MARKDOWN
