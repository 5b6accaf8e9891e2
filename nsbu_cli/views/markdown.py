"""The log as Markdown, to paste into a chat or notes."""

import re
from collections.abc import Mapping, Sequence

from nsbu_cli.table.journal.history import Event, Highlights
from nsbu_cli.views.terminal.log_lines import highlight_lines, touch_words
from nsbu_cli.words.text import printable

# Inline markup, and what chats turn into links, mentions or emoji. Users' text never starts a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@^=]|:(?=\S)|(?<=[wW]{3})\.")


def markdown_recap(events: Sequence[Event], stars: Sequence[tuple[str, Highlights]]) -> str:
    lines = ["# Never Stop Blowing Up: the story so far"]
    for name, highlights in stars:
        if facts := [f"- {_escaped(line)}" for line in highlight_lines(highlights)]:
            lines += ["", f"## {_escaped(name)}", "", *facts]
    for day, happenings in _by_day(events).items():
        lines += ["", f"## {_escaped(day)}", "", *happenings]
    return "\n".join(lines if events else [*lines, "", "Nothing has happened yet."])


def _by_day(events: Sequence[Event]) -> Mapping[str, list[str]]:
    days: dict[str, list[str]] = {}
    for entry, undone in events:
        for touch in entry.touches:
            words = _escaped(touch_words(entry, touch))
            line = f"- {entry.time[11:16]} **{_escaped(touch.name)}** {words}"
            days.setdefault(entry.time[:10], []).append(line + " *(undone)*" * undone)
    return days


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
