"""A script that reads a PDF from standard input, and prints its text fields or an error as JSON.

It imports nothing from nsbu, so that it starts quickly.
"""

import io
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import pypdf

# These limit work instead of elapsed time, so that results do not depend on the machine's load.
_MAX_PAGES = 20
_MAX_FIELDS = 10_000
_MAX_READS = 1_500_000
_MAX_UNPACKED_BYTES = 10_000_000
_MAX_MEMORY_BYTES = 400 * 1024 * 1024
_MAX_CPU_SECONDS = 20  # Limits parsing inside compressed streams, where reads are not counted.
_MAX_TEXT_LENGTH = 200


class _WorkLimitExceeded(BaseException):
    """Not an Exception, since pypdf would treat that as a damaged file and try to continue."""


class _ReadLimitedFile(io.BytesIO):
    """A file that limits the number of reads, which is a measure of pypdf's work."""

    _reads = 0

    def read(self, size: int | None = -1, /) -> bytes:
        self._reads += 1
        if self._reads > _MAX_READS:
            raise _WorkLimitExceeded
        return super().read(size)


def extract_fields_or_error(content: bytes) -> list[tuple[str, str]] | str:
    fields: list[tuple[str, str]] = []
    boxes = 0
    try:
        with pypdf.apply_configuration(zlib_maximum_output_length=_MAX_UNPACKED_BYTES):
            for page in islice(pypdf.PdfReader(_ReadLimitedFile(content)).pages, _MAX_PAGES):
                annotations = _entry(page, "/Annots") or ()
                if (boxes := boxes + len(annotations)) > _MAX_FIELDS:
                    raise _WorkLimitExceeded
                fields += _fields_in(annotations)
    except pypdf.errors.FileNotDecryptedError:
        return "encrypted"
    except (_WorkLimitExceeded, pypdf.errors.LimitReachedError, MemoryError):
        return "too-much"
    except Exception:  # pypdf raises many exception types for damaged files.
        return "damaged"
    return fields


def _fields_in(annotations: Any) -> Iterator[tuple[str, str]]:
    for annotation in annotations:
        widget = annotation.get_object()
        name, value = _own_or_inherited(widget, "/T"), _own_or_inherited(widget, "/V")
        if isinstance(name, str) and _entry(widget, "/Subtype") in ("/Widget", None):
            yield name[:_MAX_TEXT_LENGTH], _text(value)[:_MAX_TEXT_LENGTH]


def _own_or_inherited(widget: Any, key: str) -> Any:
    own = _entry(widget, key)
    return _entry(_entry(widget, "/Parent"), key) if own is None else own


def _entry(holder: Any, key: str) -> Any:
    """Look up a key by indexing, which resolves an indirect reference while `get` does not."""
    return holder[key] if isinstance(holder, dict) and key in holder else None


def _text(value: Any) -> str:
    if isinstance(value, pypdf.generic.StreamObject):
        value = pypdf.generic.create_string_object(value.get_data())
    return "" if value is None or isinstance(value, pypdf.generic.NullObject) else str(value)


def _exit_at_cpu_limit() -> None:
    while time.process_time() < _MAX_CPU_SECONDS:
        time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    pdf = sys.stdin.buffer.read()
    threading.Thread(target=_exit_at_cpu_limit, daemon=True).start()
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is already lower.
            resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    print(json.dumps(extract_fields_or_error(pdf)), flush=True)
    os._exit(0)
