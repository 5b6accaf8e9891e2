"""Reading and parsing untrusted JSON files, with helpful error messages."""

import json
import math
import os
import re
import stat
import time
from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.storage.journal.atomic_files import retry_on_permission_error

TOO_DEEP_MESSAGE = "it is nested too deeply"
MAX_CACHED_BYTES = 32 * 1024
# A file that is newer than this could change again without its times changing. FAT has 2 seconds.
_TIMESTAMP_RESOLUTION_SECONDS = 3
_SYNTAX_HINTS = {
    r",\s*[}\]]": "remove the comma after the last value",
    r"//|/\*|#": "remove the comment, since JSON has none",
    r"```": "remove the ``` lines around it",
    r"['\u2018\u2019\u201c\u201d]": 'use straight double quotes (")',
    r"\+\d": 'write the number without its plus, or in quotes ("+3")',
}


def read_limited(path: Path, limit: int) -> bytes:
    """The bytes of an ordinary file of at most `limit` bytes. Refuses anything else."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("it is a folder or a device, not a file")
        if status.st_size > limit:
            raise Refusal(
                f"it is larger than the limit of {limit // limits.MEGABYTE} MB", ErrorCode.TOO_LARGE
            )
        age = time.time() - max(status.st_mtime, status.st_ctime)
        if age < _TIMESTAMP_RESOLUTION_SECONDS or status.st_size > MAX_CACHED_BYTES:
            return _read(path)
        return _read_unchanged(
            path, status.st_ino, status.st_size, status.st_mtime, status.st_ctime
        )
    except OSError as error:
        raise Refusal(f"it cannot be read: {error.strerror}") from None


def _read(path: Path) -> bytes:
    return retry_on_permission_error(path.read_bytes) if os.name == "nt" else path.read_bytes()


@lru_cache(maxsize=512)
def _read_unchanged(path: Path, *_metadata: float) -> bytes:
    """Read a file again only if its metadata has changed, as Git does."""
    return _read(path)


def parse_json(content: bytes) -> Any:
    """Parse strict JSON, or raise a Refusal that says how to fix it."""
    if not content.strip():
        raise Refusal("it is empty")
    try:
        return json.loads(
            content,
            object_pairs_hook=_reject_duplicate_keys,
            parse_float=_parse_finite_float,
            parse_constant=_parse_finite_float,
        )
    except Refusal:
        raise
    except json.JSONDecodeError as error:
        raise Refusal(_describe_syntax_error(error)) from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise Refusal(f"line {line} is not UTF-8 text; save the file as UTF-8") from None
    except RecursionError:
        raise Refusal(TOO_DEEP_MESSAGE) from None
    except ValueError:
        raise Refusal("it holds a number with too many digits") from None


def _describe_syntax_error(error: json.JSONDecodeError) -> str:
    if marker := re.search(r"^(<{7}|>{7})", error.doc, re.MULTILINE):
        line = error.doc.count("\n", 0, marker.start()) + 1
        return f"it holds the conflict markers of a merge at line {line}; keep one side of each"
    place = f"at line {error.lineno}, column {error.colno}"
    rest = error.doc[error.pos :].strip()
    if not rest or error.msg.startswith("Unterminated"):
        return f"it is cut short {place}"
    if error.doc[: error.pos].rstrip().endswith(",") and rest[0] in "}]":
        rest = "," + rest  # Python before 3.13 points past the comma.
    hints = (hint for sign, hint in _SYNTAX_HINTS.items() if re.match(sign, rest))
    return f"it is not valid JSON {place}: {next(hints, error.msg.lower().removesuffix(' at'))}"


def _reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        doubled = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Refusal(f"the key {quoted(doubled)} is given twice")
    return values


def _parse_finite_float(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise Refusal(f"{quoted(text)} is not a number that JSON can hold")
    return number
