"""The table that a clause is parsed against."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.sheets.sheet import Sheet, blank_sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import sheet_path

T = TypeVar("T")


class Selection(NamedTuple):
    """The characters that some words refer to."""

    files: tuple[CharacterFile, ...]
    names: tuple[str, ...]  # As a request's `who` takes them.
    is_group: bool

    @property
    def are_villains(self) -> bool:
        return all(file.has_value("villain") for file in self.files)

    @classmethod
    def group(cls, files: Sequence[CharacterFile]) -> "Selection":
        return cls(tuple(files), tuple(file.file for file in files), True)


class Scope:
    """The table that one clause is parsed against."""

    def __init__(
        self, roster: Roster, default_name: str | None = None, *, at_prompt: bool = True
    ) -> None:
        """`default_name` replaces the active character for lines that name nobody."""
        self.roster = roster
        self.default_name = default_name
        self.at_prompt = at_prompt
        self.pronoun: Selection | None = None  # Who "he", "she" or "it" is.
        self._cache: dict[Hashable, Any] = {}

    @cached_property
    def default(self) -> CharacterFile | None:
        """The character for a line that names nobody, or None if that is unclear."""
        with suppress(Refusal):
            return (
                self.find(self.default_name)
                if self.default_name
                else self.roster.default_character()
            )
        return None

    @cached_property
    def all_sheets(self) -> list[Sheet]:
        return self.sheets_of(self.roster.characters)

    def find(self, name: str) -> CharacterFile | None:
        path = sheet_path(name)
        with suppress(Refusal):
            return self.roster.find(path.name if path else name)
        return None

    def sheets_of(self, files: Iterable[CharacterFile]) -> list[Sheet]:
        return [file.sheet for file in files if not file.problem] or [blank_sheet(self.roster.game)]

    def select(self, file: CharacterFile) -> Selection:
        return Selection((file,), (self.request_name(file),), False)

    def request_name(self, file: CharacterFile) -> str:
        """Return the text by which a request refers to this character."""
        name = self.cached(file, lambda: self.roster.short_name(file))
        # A bare file name could refer to a file in the working folder.
        return str(file.path) if name == file.file else name

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute a value once for this clause, since many patterns ask for the same one."""
        if key not in self._cache:
            self._cache[key] = compute()
        value: T = self._cache[key]
        return value
