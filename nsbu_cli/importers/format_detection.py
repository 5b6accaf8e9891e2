"""Telling from its content what a file is, and reading it."""

import re
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.validation_messages import explain
from nsbu_cli.importers.shared.imported_character import Imported, dig
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.json_reading import parse_json, read_limited
from nsbu_cli.storage.sheet_writing import GAME_KEYS, is_foreign, read_sheet

_WANTED = (
    "nsbu reads a filled-in PDF sheet, JSON from D&D Beyond, Foundry VTT or Roll20, or its own"
)
_HEAD = 1024
_OTHER_KINDS = {
    rb"(?is)<(.*<)?(!doctype html|html|head|body|pre)\b": "a saved web page",
    rb"<": "XML",
    rb"PK\x03\x04": "a zip archive",
    rb"\x89PNG|\xd8\xff": "a picture",
}
_MONSTER_KEYS = {"challengeRatingId", "challenge_rating", "challengeRating", "cr"}
_BEYOND_PLACES = ((), ("data",), ("ddb", "character"), ("character",))


def read_character(path: Path) -> Imported | Sheet:
    try:
        content = read_limited(path, limits.IMPORT_BYTES)
        head = content[:_HEAD].replace(b"\0", b"").lstrip(b" \t\r\n\xef\xbb\xbf\xff\xfe")
        if b"%PDF" in head and not head.startswith((b"{", b"[", b"PK")):
            from nsbu_cli.importers.pdf.form import read_pdf

            return read_pdf(content)
        for signature, kind in _OTHER_KINDS.items():
            if re.match(signature, head):
                raise Refusal(f"it is {kind}, and {_WANTED}")
        brackets, commas = content.count(b"{") + content.count(b"["), content.count(b",")
        if brackets > limits.IMPORT_BRACKETS or commas > limits.IMPORT_COMMAS:
            raise Refusal("it holds far more values, or more nested ones, than any character")
        return _read_document(parse_json(content))
    except ValidationError as error:
        raise Refusal(f"Cannot import {path.name}: {explain(error)}") from None
    except Refusal as refusal:
        raise Refusal(f"Cannot import {path.name}: {refusal}", way_out=refusal.way_out) from None


def _read_document(document: Any) -> Imported | Sheet:
    if not isinstance(document, dict):
        raise Refusal(f"it is not one character; {_WANTED}")
    actors = [value for value in document.values() if _is_an_actor(value)]
    if len(actors) == 1 and not (_is_an_actor(document) or GAME_KEYS & document.keys()):
        document = actors[0]  # As a macro writes it.
    places = [_object_at(document, keys) for keys in _BEYOND_PLACES]
    if document.get("type") == "npc" or any(_MONSTER_KEYS & place.keys() for place in places):
        raise Refusal("it is a monster or an NPC, not a player's character")
    for place in places:
        if "stats" in place and "modifiers" in place:
            from nsbu_cli.importers.dnd_beyond.bonuses import read_beyond

            return read_beyond(place)
        if "attribs" in place:
            from nsbu_cli.importers.roll20.character import read_roll20

            return read_roll20(place, document.get("schema_version"))
    if _is_an_actor(document):
        from nsbu_cli.importers.foundry.bonuses import read_foundry

        return read_foundry(document)
    if document.get("success") is False or "errorCode" in document or "serverMessage" in places[1]:
        said = places[1].get("serverMessage") or document.get("message") or "no reason given"
        raise Refusal(
            f"it is an error reply from D&D Beyond ({quoted(said)}), as a private character gives. "
            "Set the character's privacy to Public, and save it again"
        )
    if not is_foreign(document) and (GAME_KEYS & document.keys() or len(document) == 1):
        return read_sheet(document)
    raise Refusal(f"it holds no character that nsbu knows; {_WANTED}")


def _is_an_actor(value: object) -> bool:
    return isinstance(value, dict) and "type" in value and ("system" in value or "data" in value)


def _object_at(document: Any, keys: tuple[str, ...]) -> dict[str, Any]:
    found = dig(document, keys)
    return found if isinstance(found, dict) else {}
