"""Detecting an imported file's format from its content, and calling the matching reader."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.validation_messages import describe_validation_error
from nsbu_cli.importers.shared.imported_character import ImportedCharacter, get_nested
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.json_reading import parse_json, read_limited
from nsbu_cli.storage.sheet_writing import GAME_KEYS, is_foreign_json, validate_sheet_document

_SUPPORTED_FORMATS_TEXT = (
    "nsbu reads a filled-in PDF sheet, JSON from D&D Beyond, Foundry VTT or Roll20, or its own"
)
_HEADER_BYTES = 1024
_UNSUPPORTED_SIGNATURES = {
    rb"(?is)<(.*<)?(!doctype html|html|head|body|pre)\b": "a saved web page",
    rb"<": "XML",
    rb"PK\x03\x04": "a zip archive",
    rb"\x89PNG|\xd8\xff": "a picture",
}
_MONSTER_KEYS = {"challengeRatingId", "challenge_rating", "challengeRating", "cr"}
_BEYOND_ROOT_PATHS = ((), ("data",), ("ddb", "character"), ("character",))


def read_character(path: Path) -> ImportedCharacter | Sheet:
    try:
        content = read_limited(path, limits.IMPORT_BYTES)
        head = content[:_HEADER_BYTES].replace(b"\0", b"").lstrip(b" \t\r\n\xef\xbb\xbf\xff\xfe")
        if b"%PDF" in head and not head.startswith((b"{", b"[", b"PK")):
            from nsbu_cli.importers.pdf.form import read_pdf

            return read_pdf(content)
        for signature, kind in _UNSUPPORTED_SIGNATURES.items():
            if re.match(signature, head):
                raise Refusal(f"it is {kind}, and {_SUPPORTED_FORMATS_TEXT}")
        brackets, commas = content.count(b"{") + content.count(b"["), content.count(b",")
        if brackets > limits.IMPORT_BRACKETS or commas > limits.IMPORT_COMMAS:
            raise Refusal("it holds far more values, or more nested ones, than any character")
        return _read_document(parse_json(content))
    except ValidationError as error:
        raise Refusal(f"Cannot import {path.name}: {describe_validation_error(error)}") from None
    except Refusal as refusal:
        raise Refusal(f"Cannot import {path.name}: {refusal}", way_out=refusal.way_out) from None


def _read_document(document: Any) -> ImportedCharacter | Sheet:
    if not isinstance(document, dict):
        raise Refusal(f"it is not one character; {_SUPPORTED_FORMATS_TEXT}")
    actors = [value for value in document.values() if _is_foundry_actor(value)]
    if len(actors) == 1 and not (_is_foundry_actor(document) or GAME_KEYS & document.keys()):
        document = actors[0]  # Export macros wrap the actor in another object.
    places = [_object_at(document, keys) for keys in _BEYOND_ROOT_PATHS]
    if document.get("type") == "npc" or any(_MONSTER_KEYS & place.keys() for place in places):
        raise Refusal("it is a monster or an NPC, not a player's character")
    for place in places:
        if "stats" in place and "modifiers" in place:
            from nsbu_cli.importers.dnd_beyond.bonuses import read_beyond

            return read_beyond(place)
        if "attribs" in place:
            from nsbu_cli.importers.roll20 import read_roll20

            return read_roll20(place, document.get("schema_version"))
    if _is_foundry_actor(document):
        from nsbu_cli.importers.foundry.bonuses import read_foundry

        return read_foundry(document)
    if document.get("success") is False or "errorCode" in document or "serverMessage" in places[1]:
        why = places[1].get("serverMessage") or document.get("message") or "no reason given"
        raise Refusal(
            f"it is an error message from D&D Beyond ({quoted(why)}). The character may be "
            "private. Set the character's privacy to Public, and save it again"
        )
    if not is_foreign_json(document) and (GAME_KEYS & document.keys() or len(document) == 1):
        return validate_sheet_document(document)
    raise Refusal(f"it contains no character that nsbu can read; {_SUPPORTED_FORMATS_TEXT}")


def _is_foundry_actor(value: object) -> bool:
    return isinstance(value, dict) and "type" in value and ("system" in value or "data" in value)


def _object_at(document: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    found = get_nested(document, *keys)
    return found if isinstance(found, dict) else {}
