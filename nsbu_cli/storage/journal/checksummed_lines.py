"""Lines of JSON that carry a checksum, so that damage is noticed before it reaches a sheet."""

import json
import zlib
from typing import Any

FORMAT = 1
_CHECKSUM = b', "crc": "%08x"}'
_CHECKSUM_LENGTH = len(_CHECKSUM % 0)


def encode_record(values: dict[str, Any]) -> bytes:
    body = json.dumps({"format": FORMAT} | values, check_circular=False).encode()[:-1]
    return body + _CHECKSUM % zlib.crc32(body) + b"\n"


def is_intact(line: bytes) -> bool:
    line = line.strip()
    return line.endswith(_CHECKSUM % zlib.crc32(line[:-_CHECKSUM_LENGTH]))


def decode_record(line: bytes) -> dict[str, Any] | None:
    if not is_intact(line):
        return None
    try:
        values: dict[str, Any] = json.loads(line.strip()[:-_CHECKSUM_LENGTH].decode() + "}")
    except (ValueError, RecursionError):
        return None
    return values if values.pop("format", None) == FORMAT else None


def is_filler(line: bytes) -> bool:
    """An empty line, or one that git adds to a merge."""
    return not line.strip() or line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"))
