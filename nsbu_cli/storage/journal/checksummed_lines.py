"""Lines of JSON that carry a checksum, so that damage is noticed before it reaches a sheet."""

import json
import zlib
from typing import Any

FORMAT_VERSION = 1
_CHECKSUM = b', "crc": "%08x"}'
_CHECKSUM_LENGTH = len(_CHECKSUM % 0)


def encode_record(values: dict[str, Any]) -> bytes:
    body = json.dumps({"format": FORMAT_VERSION} | values, check_circular=False).encode()[:-1]
    return body + _CHECKSUM % zlib.crc32(body) + b"\n"


def has_valid_checksum(line: bytes) -> bool:
    line = line.strip()
    return line.endswith(_CHECKSUM % zlib.crc32(line[:-_CHECKSUM_LENGTH]))


def decode_record(line: bytes) -> dict[str, Any] | None:
    if not has_valid_checksum(line):
        return None
    try:
        values: dict[str, Any] = json.loads(line.strip()[:-_CHECKSUM_LENGTH].decode() + "}")
    except (ValueError, RecursionError):
        return None
    return values if values.pop("format", None) == FORMAT_VERSION else None


def is_blank_or_merge_marker(line: bytes) -> bool:
    """Whether the line is empty or a git conflict marker."""
    return not line.strip() or line.startswith((b"<<<<<<<", b"=======", b">>>>>>>", b"|||||||"))
