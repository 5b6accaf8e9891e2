"""The log as terminal rows. It may be very long, so it is laid out without Rich's renderer."""

from collections.abc import Callable, Iterable, Iterator

from rich.cells import cell_len, chop_cells

from nsbu_cli.storage.journal.log_reading import LogEvent
from nsbu_cli.views.log_phrases import describe_log_entry, local_date_and_time
from nsbu_cli.views.terminal.style import DIM

StyleFunction = Callable[[str, str], str]  # From text and a style to the text in that style.


def log_rows(events: Iterable[LogEvent], width: int, paint: StyleFunction) -> Iterator[str]:
    """The log's rows, wrapped to the width, with a heading for each day."""
    shown_day = None
    for entry, undone in events:
        day, clock = local_date_and_time(entry)
        if day != shown_day:
            shown_day = day
            yield paint(day, "bold underline")
        for name, words in describe_log_entry(entry):
            line = " ".join(filter(None, (clock, name, words, "(undone)" if undone else "")))
            first, *later = _wrap_line(line, width)
            start, end, style = len(clock), len(clock) + 1 + len(name), "strike" if undone else ""
            lead = paint(first[:start], DIM) + paint(first[start:end], "bold")
            yield lead + paint(first[end:], style)
            yield from (paint(row, style) for row in later)


def _wrap_line(line: str, width: int) -> list[str]:
    if cell_len(line) <= width:
        return [line]
    rows, used = [""], -1
    for word in line.split(" "):
        length = len(word) if word.isascii() else cell_len(word)
        if used + 1 + length <= width:
            rows[-1] += f" {word}" if rows[-1] else word
            used += 1 + length
        else:
            rows += chop_cells(word, width) if length > width else [word]
            used = cell_len(rows[-1])
    return rows
