"""Who sits at the table, as read at one moment."""

from collections import Counter
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.journal.state import State
from nsbu_cli.table.json_file import parse_json, read_limited
from nsbu_cli.table.sheet_file import is_foreign, read_sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way
from nsbu_cli.words.names import Spellings, meanings, only, slug, valid_name
from nsbu_cli.words.text import listed, printable

ACTIVE_FILE = "active.txt"


class Seat:
    """One JSON file of the table. Its sheet is checked only when someone asks for it."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        self.path = path
        self.file = path.name
        self.who = self.file
        self.name = printable(path.stem)  # All that a broken file can be called by.
        self.content = content
        self.is_new = content is not None  # Drafted, and not read from the disk.
        self.foreign = False
        self._fault: str | None = None
        try:
            self.content = content or read_limited(path, limits.SHEET_BYTES)
            self._document = parse_json(self.content)
            self.foreign = is_foreign(self._document)
            if self.foreign:
                raise Refusal('it is not an nsbu sheet, such as {"name": "Vic", "rules": "5e"}')
        except Refusal as refusal:
            self._fault = str(refusal)
        else:
            with suppress(Refusal):
                self.name = valid_name(self._document.get("name"))

    @cached_property
    def sheet(self) -> Sheet:
        if self._fault is None:
            try:
                return read_sheet(self._document)
            except Refusal as refusal:
                self._fault = str(refusal)
        raise Refusal(f"Cannot use {printable(str(self.path))}: {self._fault}", "broken-sheet")

    @property
    def problem(self) -> str | None:
        try:
            _ = self.sheet
        except Refusal as refusal:
            return str(refusal)
        return None


class Roster:
    def __init__(self, folder: Path, state: State) -> None:
        self.folder = folder
        self.state = state
        self.files = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
        self.seats = {
            file: Seat(folder / file)
            for file in self.files
            if file.lower().endswith(".json") and not file.startswith(".")
        }

    @property
    def characters(self) -> list[Seat]:
        """Every file that is, or was meant to be, a sheet."""
        return [seat for seat in self.seats.values() if not seat.foreign]

    @property
    def playable(self) -> list[Seat]:
        return [seat for seat in self.seats.values() if seat.problem is None]

    @property
    def problems(self) -> list[str]:
        return [problem for seat in self.seats.values() if (problem := seat.problem)]

    @cached_property
    def active_file(self) -> str:
        with suppress(Refusal):
            marker = read_limited(self.folder / ACTIVE_FILE, limits.SHEET_BYTES)
            return marker.decode("utf-8-sig", "surrogateescape").strip()
        return ""

    @property
    def active(self) -> Seat | None:
        return self.seats.get(self.active_file)

    @property
    def spellings(self) -> Spellings:
        return [(seat.name, label) for label, seat in self._by_label().items()]

    def find(self, typed: str) -> Seat:
        """The character of this name, or in this file of the table."""
        if typed in self.seats:
            return self.seats[typed]
        if not self.seats:
            raise self.nobody_here()
        spellings = self.spellings
        found = meanings(typed, spellings)
        if not found and (strays := meanings(typed, self._unusable_files())):
            return self.seats[strays[0]]
        return self._by_label()[only(found, typed, spellings, "character")]

    def in_file(self, file: str) -> Seat:
        return self.seats.get(file) or Seat(self.folder / file)

    def default(self) -> Seat:
        """The active character, or else the only one."""
        if self.active:
            return self.active
        candidates = self.playable or self.characters
        if not candidates:
            raise self.nobody_here()
        if len(candidates) > 1 and self.playable:
            raise Refusal(
                f"Who is playing: {listed((seat.name for seat in candidates), 'or')}? "
                "Name one with `character`, or make one the active character.",
                "who",
                way("use", name=self.handle(candidates[0])),
                names=["character"],
            )
        return candidates[0]

    def nobody_here(self) -> Refusal:
        return Refusal(
            f"There is no character in {self.folder}.", "empty-table", way("new_character")
        )

    def named(self, name: str) -> Seat | None:
        """The character with just this name, prefixes aside."""
        return next((seat for seat in self.characters if slug(seat.name) == slug(name)), None)

    def require_free(self, name: str, holder: Seat | None = None) -> None:
        other = self.named(name)
        if other and other is not holder:
            raise Refusal(
                f"{other.name} is already at this table. Choose another name.", "name-taken"
            )

    def handle(self, seat: Seat) -> str:
        """A short word that names this character and no other, and needs no quotes."""
        by_label, spellings = self._by_label(), self.spellings
        whole = slug(seat.name)
        for word in (whole.partition("-")[0], whole, "".join(filter(str.isalnum, whole))):
            found = meanings(word, spellings) if word.replace("-", "").isalnum() else []
            if len(found) == 1 and by_label[found[0]].file == seat.file:
                return word
        return seat.file

    def _by_label(self) -> dict[str, Seat]:
        """Characters by name, with the file added where a copied sheet shares its name."""
        uses = Counter(slug(seat.name) for seat in self.characters)
        return {
            seat.name if uses[slug(seat.name)] == 1 else f"{seat.name} ({seat.file})": seat
            for seat in self.characters
        }

    def _unusable_files(self) -> Spellings:
        return [(file, file) for file, seat in self.seats.items() if seat.problem]
