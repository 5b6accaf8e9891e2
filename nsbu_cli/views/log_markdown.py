"""The log as Markdown, to paste into a chat or notes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from nsbu_cli.actions.players.player_view_types import SeenEvent
from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import in_counting_order
from nsbu_cli.common.text_formatting import printable
from nsbu_cli.storage.journal.session_highlights import Tally
from nsbu_cli.views.log_phrases import day_and_time, entry_lines, highlight_lines

# Inline markup, and what chats turn into links, mentions or emoji. Users' text never starts a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@^=]|:(?=\S)|(?<=[wW]{3})\.")


def markdown_log(events: Iterable[SeenEvent]) -> Iterator[str]:
    """The log as players may see it. Highlights come first, so the entries wait in a file."""
    import tempfile  # Slow to import, and only this needs it.

    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    names: dict[str, str] = {}
    with tempfile.SpooledTemporaryFile(limits.MEGABYTE, "w+", encoding="utf-8") as spool:
        shown_day = None
        for event in events:
            day, clock = day_and_time(event.entry)
            if day != shown_day:
                shown_day = day
                spool.write(f"\n## {escaped(day)}\n\n")
            for touch in (touch for touch in event.entry.touches if not touch.villain):
                names[touch.who] = touch.name
                tallies[touch.who].add(event, touch)
            for name, words in entry_lines(event.entry):
                who = f"**{escaped(name)}** " if name else ""
                undone = " *(undone)*" if event.undone else ""
                spool.write(f"- {clock} {who}{escaped(words)}{undone}\n")

        yield "# Never Stop Blowing Up: the story so far\n"
        for who, tally in sorted(tallies.items(), key=lambda item: in_counting_order(item[0])):
            if facts := [f"- {escaped(line)}\n" for line in highlight_lines(tally.finish())]:
                yield f"\n## {escaped(names[who])}\n\n{''.join(facts)}"
        if shown_day is None:
            yield "\nNothing has happened yet.\n"
        spool.seek(0)
        yield from spool


@lru_cache(maxsize=256)  # Names come up on every line.
def escaped(text: str) -> str:
    """A user's text, made safe to put into Markdown."""
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", printable(text))
