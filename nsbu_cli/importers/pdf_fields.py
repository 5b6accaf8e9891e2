"""A program that reads a PDF from standard input, and prints its text fields or a fault as JSON.

It imports nothing of nsbu, so that it starts quickly.
"""

import io
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pypdf

_SECONDS = 1.0
_MEMORY = 400 * 1024 * 1024
_UNPACKED_BYTES = 10_000_000
_PAGES = 20
_LONGEST_TEXT = 200


def fields_or_fault(content: bytes) -> list[tuple[str, str]] | str:
    fields: list[tuple[str, str]] = []
    try:
        with pypdf.apply_configuration(zlib_maximum_output_length=_UNPACKED_BYTES):
            for page in islice(pypdf.PdfReader(io.BytesIO(content)).pages, _PAGES):
                fields += _fields_on(page)
                if any(name.strip().lower() == "survival" for name, _ in fields):
                    break  # The last skill. Later pages hold hundreds of boxes for spells.
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError):
        return "encrypted"
    except (pypdf.errors.LimitReachedError, MemoryError):
        return "too-much"
    except Exception:  # Pypdf meets damage with errors of every kind.
        return "damaged"
    return fields


def _fields_on(page: Any) -> Iterator[tuple[str, str]]:
    for annotation in _entry(page, "/Annots") or ():
        widget = annotation.get_object()
        name, value = _own_or_inherited(widget, "/T"), _own_or_inherited(widget, "/V")
        if isinstance(name, str) and _entry(widget, "/Subtype") in ("/Widget", None):
            yield name[:_LONGEST_TEXT], _text(value)[:_LONGEST_TEXT]


def _own_or_inherited(widget: Any, key: str) -> Any:
    own = _entry(widget, key)
    return _entry(_entry(widget, "/Parent"), key) if own is None else own


def _entry(holder: Any, key: str) -> Any:
    """Indexing follows a reference, and `get` would not."""
    return holder[key] if isinstance(holder, dict) and key in holder else None


def _text(value: Any) -> str:
    if isinstance(value, pypdf.generic.StreamObject):
        value = pypdf.generic.create_string_object(value.get_data())
    return "" if value is None or isinstance(value, pypdf.generic.NullObject) else str(value)


if __name__ == "__main__":
    pdf = sys.stdin.buffer.read()
    alarm = threading.Timer(_SECONDS, os._exit, [1])
    alarm.daemon = True
    alarm.start()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    print(json.dumps(fields_or_fault(pdf)), flush=True)
    os._exit(0)
