"""Lines of JSON that carry a checksum, so that damage is noticed before it reaches a sheet."""

import json
import zlib
from typing import Any

FORMAT = 1
_CHECKSUM = b', "crc": "%08x"}'
_CHECKSUM_LENGTH = len(_CHECKSUM % 0)


def encode_record(values: dict[str, Any]) -> bytes:
    body = json.dumps({"format": FORMAT} | values).encode()[:-1]
    return body + _CHECKSUM % zlib.crc32(body) + b"\n"


def decode_record(line: bytes) -> dict[str, Any] | None:
    line = line.strip()
    body = line[:-_CHECKSUM_LENGTH]
    if line != body + _CHECKSUM % zlib.crc32(body):
        return None
    try:
        values: dict[str, Any] = json.loads(body + b"}")
    except (ValueError, RecursionError):
        return None
    return values if values.pop("format", None) == FORMAT else None
