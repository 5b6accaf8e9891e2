"""A character's JSON file, whose sheet is validated on first use."""

from contextlib import suppress
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import parse_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import escape_unprintable
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.json_reading import MAX_CACHED_BYTES, parse_json, read_limited
from nsbu_cli.storage.sheet_writing import is_foreign_json, validate_sheet_document


class _ParsedFile:
    """The result of parsing a file's content, which is cached by that content."""

    def __init__(self, content: bytes) -> None:
        self.document: Any = None
        self.name: str | None = None
        self.foreign = False
        self._error: str | None = None
        try:
            self.document = parse_json(content)
            self.foreign = is_foreign_json(self.document)
            if self.foreign:
                raise Refusal('it is not an nsbu sheet, such as {"name": "Vic", "rules": "5e"}')
        except Refusal as refusal:
            self._error = str(refusal)
        else:
            with suppress(Refusal):
                self.name = parse_name(self.document.get("name"))

    @cached_property
    def keys_with_values(self) -> set[str]:
        items = self.document.items() if self.name else ()
        return {key.strip().lower() for key, value in items if value}

    @cached_property
    def sheet_or_error(self) -> Sheet | str:
        try:
            return self._error or validate_sheet_document(self.document)
        except Refusal as refusal:
            return str(refusal)


_parse_cached = lru_cache(maxsize=256)(_ParsedFile)


def sheet_from_bytes(content: bytes | None) -> Sheet | None:
    """Parse a sheet from file content stored in the log. None if it is not a valid sheet."""
    found = _parse_cached(content).sheet_or_error if content else None
    return found if isinstance(found, Sheet) else None


class CharacterFile:
    """One file of a table. It may hold a sheet, a broken sheet or another program's JSON."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path = path
        self.file = path.name
        self.content = content
        self.is_new = content is not None  # Not saved yet.
        self._parsed: _ParsedFile | None = None
        self._unsaved: Sheet | None = None
        self._error = ""
        try:
            self.content = content or read_limited(path, limits.SHEET_BYTES)
        except Refusal as refusal:
            self._error, self._is_foreign = str(refusal), refusal.code is ErrorCode.TOO_LARGE
        else:
            read = _parse_cached if len(self.content) <= MAX_CACHED_BYTES else _ParsedFile
            self._parsed = read(self.content)
            self._is_foreign = self._parsed.foreign
        self._reset_identity()

    def as_saved(self) -> "CharacterFile":
        """A copy for another roster, as if this content had just been read from the disk."""
        character = copy(self)
        character.is_new = False
        character._reset_identity()
        return character

    def with_sheet(self, sheet: Sheet) -> "CharacterFile":
        """The same character with a sheet that exists only in memory. `content` is not updated."""
        character = copy(self)
        character._unsaved, character.name, character.is_new = sheet, sheet.name, False
        return character

    def _reset_identity(self) -> None:
        """Reset the attributes that a roster sets when it matches files to logged characters."""
        self.character_id = self.file  # The character's id in the log.
        self.first_offset = 0  # The log offset at which that id first appears.
        self.original: CharacterFile | None = None  # The file in use, if this is a copy of it.
        self.foreign = self._is_foreign
        own_name = self._parsed and self._parsed.name
        self.is_named = bool(own_name)
        self.name = own_name or escape_unprintable(self.path.stem)  # For a broken file.

    @property
    def sheet(self) -> Sheet:
        found = self._unsaved or (self._parsed.sheet_or_error if self._parsed else self._error)
        if isinstance(found, str):
            raise Refusal(
                f"Cannot use {escape_unprintable(str(self.path))}: {found}", ErrorCode.BROKEN_SHEET
            )
        contest = found.open_roll and found.open_roll.contest
        is_copied = contest and contest.roller not in ("", self.character_id)
        return found.changed(open_roll=None) if is_copied else found

    @property
    def problem(self) -> str | None:
        """Why the sheet cannot be used, or None if it can."""
        try:
            _ = self.sheet
        except Refusal as refusal:
            return str(refusal)
        return None

    @property
    def is_present_hero(self) -> bool:
        """Whether this is a usable sheet of a hero who is not away."""
        return self.problem is None and not (self.sheet.villain or self.sheet.away)

    def require_not_away(self) -> None:
        if self.sheet.away:
            raise Refusal(f"{self.name} is away.", ErrorCode.CANNOT_ACT, request("back", self.name))

    def has_value(self, key: str) -> bool:
        """Whether the sheet sets this key. Validation is skipped if the raw JSON does not."""
        if self._unsaved:
            return bool(getattr(self._unsaved, key))
        is_set = self._parsed is not None and key in self._parsed.keys_with_values
        return is_set and self.problem is None and bool(getattr(self.sheet, key))

    @property
    def is_unreadable(self) -> bool:
        """Whether it may be a damaged sheet: it has no name, and is no other program's JSON."""
        return not (self.is_named or (self._parsed and self._parsed.foreign))
