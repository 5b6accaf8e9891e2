"""The sheet file format: recognizing, validating, encoding and naming sheet files."""

import json
import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.sheets.migrations import migrate_and_parse_sheet
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_to_json
from nsbu_cli.storage.json_reading import TOO_DEEP_MESSAGE

GAME_KEYS = {"format", "rules", "dice", "bonuses", "checks", "tokens"}
_FOREIGN_KEY_SETS = [
    {"stats", "modifiers"},
    {"attribs"},
    {"type", "system"},
    {"type", "data"},
    {"version"},
    {"dependencies"},
]
_ALWAYS_WRITTEN = {"format", "name", "rules", "dice", "tokens"}
_compact_json = json.JSONEncoder(ensure_ascii=False).encode
_LINE_WIDTH = 100
_MAX_STEM_LENGTH = 50
_WINDOWS_DEVICE = r"con|prn|aux|nul|com[0-9]|lpt[0-9]"


def is_foreign_json(document: object) -> bool:
    """Whether this is another program's JSON. Exports and manifests have a name too."""
    if not isinstance(document, dict):
        return True
    if GAME_KEYS & document.keys():
        return False
    nameless = "name" not in map(str.lower, document)
    return nameless or any(keys <= document.keys() for keys in _FOREIGN_KEY_SETS)


def validate_sheet_document(document: dict[str, Any]) -> Sheet:
    """Validate a file's parsed JSON, and return it as a sheet."""
    level: list[object] = [document]
    for _ in range(limits.NESTING):
        level = [inner for outer in level for inner in _children(outer)]
    if level:
        raise Refusal(TOO_DEEP_MESSAGE)
    return migrate_and_parse_sheet(document)


def encode_sheet(sheet: Sheet) -> bytes:
    """The bytes of a sheet's file, in today's format and without its empty values."""
    values = {
        key: value
        for key, value in sheet_to_json(sheet).items()
        if value or key in _ALWAYS_WRITTEN or key in sheet.own
    }
    if sheet.held.rolls:
        rolls = [record.as_json() for record in sheet.held.rolls]
        values["held"] = sheet.held.as_json() | {"rolls": rolls}
    if sheet.last_rolled:
        values["last_rolled"] = sheet.last_rolled.isoformat(timespec="seconds")
    if sheet.hp_log:
        values["hp_log"] = sheet.hp_log.as_json()
    if sheet.open_roll:
        values["open_roll"] = sheet.open_roll.model_dump(exclude_defaults=True)
    entries = ",\n".join(
        _format_key_value(key, value, key in sheet.own) for key, value in values.items()
    )
    # A lone surrogate under an unknown key goes back to the JSON escape that it came from.
    content = f"{{\n{entries}\n}}\n".encode(errors="backslashreplace")
    if len(content) > limits.SHEET_BYTES:
        raise Refusal(f"{sheet.name}'s sheet would grow past the limit of 1 MB.")
    return content


def file_name_for(name: str, taken: Iterable[str]) -> str:
    """A new file name that is safe on every system."""
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    stem = "-".join(re.findall(r"[a-z0-9]+", letters))[:_MAX_STEM_LENGTH].strip("-") or "character"
    if re.fullmatch(_WINDOWS_DEVICE, stem):
        stem += "-character"
    used = {file.casefold() for file in taken}
    candidates = (f"{stem}.json" if n == 1 else f"{stem}-{n}.json" for n in count(1))
    return next(file for file in candidates if file not in used)


def _format_key_value(key: str, value: Any, is_own: bool) -> str:
    lead = f"  {_compact_json(key)}: "
    line = lead + _compact_json(value)
    if len(line) <= _LINE_WIDTH or key in ("open_roll", "held", "hp_log") or is_own:
        return line
    if key == "effects":
        rows = ",\n".join(f"    {_compact_json(effect)}" for effect in value)
        return f"{lead}[\n{rows}\n  ]"
    return lead + json.dumps(value, ensure_ascii=False, indent=2).replace("\n", "\n  ")


def _children(value: object) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    return value if isinstance(value, list) else ()
