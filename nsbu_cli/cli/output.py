"""Standard output and standard error."""

import codecs
import io
import json
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator
from itertools import islice
from typing import IO

from nsbu_cli.common.text_formatting import escape_unprintable_lines

_PIECES_PER_WRITE = 200

# Replacements of the same width, for encodings that lack these symbols.
_ASCII_FALLBACKS = dict(zip("→·✔✘▶■□█░\N{MINUS SIGN}", ">-+x>#.#+-", strict=True)) | {
    "💥": "**",
    "⚡": "!!",
    "★": "*",
    "…": ".",
}


def prepare_streams() -> None:
    """Configure the standard streams so that an encoding error cannot follow a saved roll.

    Output is line-buffered, so that a bot gets its answer and a failed write is noticed.
    """
    codecs.register_error("nsbu", _replace_unencodable)
    if sys.stdin is None:
        sys.stdin = io.StringIO()
    chosen = os.environ.get("PYTHONIOENCODING", "").partition(":")[0]
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, "nsbu"), (sys.stderr, "nsbu")):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give pipes and files its old code page.
            encoding = None if chosen or stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors=errors, line_buffering=True)


def drop_unwritable_output() -> None:
    """Discard output that cannot be flushed, or Python would retry at exit and return 120."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_terminal(stream: IO[str] | None) -> bool:
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":  # There NUL claims to be a terminal too.
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def print_streamed(pieces: Iterator[str]) -> None:
    """Print text of any length in batches, without holding it all in memory."""
    while batch := list(islice(pieces, _PIECES_PER_WRITE)):
        print("".join(batch), end="")


def print_json(document: object) -> None:
    print(json.dumps(document))


def print_stderr(message: str, end: str = "\n") -> None:
    """Print a warning, error or question to standard error, escaping control characters."""
    text = escape_unprintable_lines(message)
    if is_terminal(sys.stderr):
        # A message of several lines ends with a suggested command, which must stay easy to copy.
        *prose, last = text.split("\n")
        text = "\n".join(
            [*map(_wrap_to_terminal, prose), last if prose else _wrap_to_terminal(last)]
        )
    print(text, end=end, file=sys.stderr, flush=True)


def _wrap_to_terminal(line: str) -> str:
    width = shutil.get_terminal_size().columns - 1
    if len(line) <= width:
        return line
    rows = textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False)
    return rows + " " * line.endswith(" ")


def _replace_unencodable(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(_ASCII_FALLBACKS.get(symbol, "?") for symbol in missing), error.end
