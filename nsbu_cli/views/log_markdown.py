"""The log as Markdown, to paste into a chat or notes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from nsbu_cli.actions.players.player_view_types import PublicLogEvent
from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import natural_sort_key
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.storage.journal.session_highlights import HighlightsBuilder
from nsbu_cli.views.log_phrases import describe_highlights, describe_log_entry, local_date_and_time

# Inline markup, and what chats turn into links, mentions or emoji. Users' text never starts a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$@^=]|:(?=\S)|(?<=[wW]{3})\.")


def format_log_markdown(events: Iterable[PublicLogEvent]) -> Iterator[str]:
    """Yield the public log. Entries are spooled to a file because the highlights come first."""
    import tempfile  # Slow to import, and only this needs it.

    builders: defaultdict[str, HighlightsBuilder] = defaultdict(HighlightsBuilder)
    names: dict[str, str] = {}
    with tempfile.SpooledTemporaryFile(limits.MEGABYTE, "w+", encoding="utf-8") as spool:
        shown_day = None
        for event in events:
            day, clock = local_date_and_time(event.entry)
            if day != shown_day:
                shown_day = day
                spool.write(f"\n## {escape_markdown(day)}\n\n")
            for change in (change for change in event.entry.touches if not change.villain):
                names[change.who] = change.name
                builders[change.who].add(event, change)
            for name, words in describe_log_entry(event.entry):
                who = f"**{escape_markdown(name)}** " if name else ""
                undone = " *(undone)*" if event.undone else ""
                spool.write(f"- {clock} {who}{escape_markdown(words)}{undone}\n")

        yield "# Never Stop Blowing Up: the story so far\n"
        for who, builder in sorted(builders.items(), key=lambda item: natural_sort_key(item[0])):
            lines = map(escape_markdown, describe_highlights(builder.finish()))
            if facts := [f"- {line}\n" for line in lines]:
                yield f"\n## {escape_markdown(names[who])}\n\n{''.join(facts)}"
        if shown_day is None:
            yield "\nNothing has happened yet.\n"
        spool.seek(0)
        yield from spool


@lru_cache(maxsize=256)  # Names come up on every line.
def escape_markdown(text: str) -> str:
    """Escape a user's text so that it is not read as markup, a link or a mention."""
    return _MARKUP.sub(lambda mark: f"\\{mark[0]}", escape_unprintable(text))
