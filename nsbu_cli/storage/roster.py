"""Who sits at the table, as read at one moment."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from pathlib import Path

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal, Wording
from nsbu_cli.common.name_matching import (
    Spellings,
    by_later_words,
    in_counting_order,
    meanings,
    numbered_under,
    only,
    slug,
    unnumbered,
    with_digits,
)
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.counters.updating import Clocks
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.turn_order import Turns
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.atomic_files import current_content
from nsbu_cli.storage.journal.log_entry import Entry, encode_entry
from nsbu_cli.storage.journal.log_file import Log, PendingLog
from nsbu_cli.storage.journal.log_index import State
from nsbu_cli.storage.json_reading import read_limited
from nsbu_cli.storage.renamed_files import plainness, recognize
from nsbu_cli.storage.state_files import CALLS, CLOCKS, GAME, SCENE, TURNS, Kept, StateFile
from nsbu_cli.storage.table_folder import REMOVED, is_sheet_name, path_in

ACTIVE_FILE = "active.txt"


class Roster:
    """Every file of a table, with who is active and whose turn it is."""

    def __init__(self, folder: Path, state: State, log: Log) -> None:
        self.folder = folder
        self.state = state
        self.log = log
        self._pending: dict[str, bytes | None] = {}  # The files that unsaved entries change.
        # Rosters made by `after` share these, so that the disk is read at most once.
        self._read = cache(lambda file: current_content(path_in(folder, file)))
        self._list_removed = cache(lambda: [path.name for path in (folder / REMOVED).glob("*")])
        self.active_file = ""  # The file name that active.txt holds.
        with suppress(Refusal):
            marker = read_limited(path_in(folder, ACTIVE_FILE), limits.SHEET_BYTES)
            self.active_file = _file_named_by(marker)
        files = os.listdir(folder) if folder.exists() else []  # noqa: PTH208
        self.files = sorted(files, key=in_counting_order)
        self.seats = {
            file: Seat(path_in(folder, file)) for file in self.files if is_sheet_name(file)
        }
        self._identify_characters()

    def copy(self) -> "Roster":
        """A roster to which characters can be added without changing this one."""
        roster = copy(self)
        for name in ("files", "seats", "by_who", "characters", "_by_name"):
            setattr(roster, name, copy(getattr(self, name)))
        return roster

    def after(self, entry: Entry) -> "Roster":
        """The table as this entry would leave it, in memory only."""
        roster, line = copy(self), encode_entry(entry)
        vars(roster).pop("active", None)
        roster.state = self.state.after(line, entry)
        roster.log = PendingLog(self.log, self.state.offset, line)
        roster._pending = self._pending | {change.file: change.after for change in entry.files}
        seats, files = dict(self.seats), set(self.files)
        for file, _, content in entry.files:
            if file == ACTIVE_FILE:
                roster.active_file = _file_named_by(content or b"")
            elif "/" not in file and is_sheet_name(file):
                if content is not None:
                    seats[file] = Seat(path_in(self.folder, file), content)
                    files.add(file)
                # A link's name stays taken, or a new sheet would be saved over its target.
                elif seats.pop(file, None) and not path_in(self.folder, file).is_symlink():
                    files.discard(file)
        roster.files = sorted(files, key=in_counting_order)
        roster.seats = {file: seats[file].as_saved() for file in roster.files if file in seats}
        roster._identify_characters()
        return roster

    def _identify_characters(self) -> None:
        self.by_who = recognize(self.seats.values(), self.state.known or {}, self.log)
        marked = self.seats.get(self.active_file)
        if marked and marked.is_unreadable:
            marked.foreign = False
        self.characters: list[Seat] = []  # Every file that is, or was meant to be, a sheet.
        self._by_name: dict[str, Seat] = {}
        self._set_copies_aside()

    @property
    def playable(self) -> list[Seat]:
        return [seat for seat in self.characters if seat.problem is None]

    @property
    def heroes(self) -> list[Seat]:
        return [seat for seat in self.playable if not seat.sheet.villain]

    @property
    def rollers(self) -> list[Seat]:
        """Those who rolled last, and are still at the table."""
        return [self.by_who[who] for who in self.state.rollers if who in self.by_who]

    @property
    def present(self) -> list[Seat]:
        """The heroes who are not away."""
        return [seat for seat in self.characters if seat.is_present]

    @property
    def problems(self) -> list[str]:
        return [problem for seat in self.seats.values() if (problem := seat.problem)]

    @property
    def removed_files(self) -> list[str]:
        """The names of the files in the folder of removed sheets."""
        files = dict.fromkeys(self._list_removed(), True)
        for file, content in self._pending.items():
            if file.startswith(f"{REMOVED}/"):
                files[file.removeprefix(f"{REMOVED}/")] = content is not None
        return [file for file, exists in files.items() if exists]

    @cached_property
    def active(self) -> Seat | None:
        known, marked = self.state.known or {}, self.active_file
        renamed = (
            seat for who, seat in self.by_who.items() if who in known and known[who].file == marked
        )
        seat = next(renamed, None) or self._in_any_case(marked) or self.by_who.get(marked)
        if seat is None and (turns := self.turns):  # Whoever had the turn has been deleted.
            seat = self.by_who[turns.current]
        return seat and (seat.original or seat)

    @property
    def villains(self) -> list[Seat]:
        """Those who are not away."""
        return [seat for seat in self.characters if seat.says("villain") and not seat.sheet.away]

    @property
    def foes(self) -> list[Seat]:
        """The villains whom the players have met or who are in the turn order, and are not down."""
        whos = {place.who for place in turns.order} if (turns := self.turns) else ()
        able = (seat for seat in self.villains if seat.sheet.can_act)
        return [seat for seat in able if seat.sheet.met or seat.who in whos]

    @property
    def clocks(self) -> Clocks:
        return self.stored(CLOCKS) or Clocks()

    @property
    def chosen_game(self) -> str | None:
        """The table's game, if the GM has named one."""
        chosen = self.stored(GAME)
        return chosen.rules if chosen and chosen.rules in GAMES else None

    @property
    def game(self) -> Ruleset:
        """What a new hero plays: the game that was chosen, or else one that the heroes share."""
        if chosen := self.chosen_game:
            return GAMES[chosen]
        played = {seat.sheet.rules for seat in self.heroes}
        return GAMES[played.pop()] if len(played) == 1 else DEFAULT_GAME

    @property
    def scene(self) -> str | None:
        """The title of the scene, if it has one."""
        scene = self.stored(SCENE)
        return scene.title if scene else None

    def stored(self, file: StateFile[Kept]) -> Kept | None:
        """A part of the table's own state, as its file has it."""
        return file.read(self.content_of(file.name))

    def content_of(self, file: str) -> bytes | None:
        """What a file of the table holds, or None if there is no such file."""
        if file in self._pending:
            return self._pending[file]
        seat = self.seats.get(file)
        return seat.content if seat and seat.content else self._read(file)

    @property
    def stored_turns(self) -> Turns | None:
        turns = self.stored(TURNS)
        return turns if turns and turns.place_of(turns.current) else None

    @property
    def turns(self) -> Turns | None:
        """The turn order, without those whose sheets have gone."""
        stored = self.stored_turns
        if stored is None or all(place.who in self.by_who for place in stored.order):
            return stored
        return stored.among(self.by_who, self.able)

    @property
    def able(self) -> set[str]:
        """Who could take a turn."""
        return {seat.who for seat in self.playable if seat.sheet.takes_turns}

    @property
    def spellings(self) -> Spellings:
        return [(seat.name, seat.name) for seat in self.characters]

    def add(self, file: str, content: bytes) -> Seat:
        seat = self.seats[file] = Seat(self.folder / file, content)
        self.files.append(file)
        self._introduce(seat, self._targets())
        self._seat_as_character(seat)
        return seat

    def find(self, typed: str) -> Seat:
        """The character of this name, or in this file of the table."""
        if is_sheet_name(typed) and (seat := self._in_any_case(typed)):
            return seat
        if not self.seats:
            raise self.nobody_here()
        spellings = self.spellings
        if not meanings(typed, spellings) and (strays := meanings(typed, self._unusable_files())):
            return self.seats[strays[0]]
        found = [seat.name for seat in self.meanings(typed)]
        return self._by_name[slug(only(found, typed, spellings, "character"))]

    def meanings(self, typed: str) -> list[Seat]:
        """All whom a name could mean. Of numbered namesakes, the last one standing is meant."""
        whole = self.spellings
        readings = (
            _with_its_number(said, meanings(said, spellings))
            for said in dict.fromkeys([typed, with_digits(re.sub("['\u2019]s,?$", "", typed))])
            for spellings in (whole, by_later_words(whole))
        )
        seats = [self._by_name[slug(name)] for name in next(filter(None, readings), [])]
        if seats[1:] and len({slug(unnumbered(seat.name)) for seat in seats}) == 1:
            standing = [s for s in seats if s.problem or (s.sheet.can_act and not s.sheet.away)]
            return standing if len(standing) == 1 else seats
        return seats

    def in_file(self, file: str) -> Seat:
        return self._in_any_case(file) or Seat(self.folder / file)

    def default(self) -> Seat:
        """The active character, or else the only one."""
        if self.active:
            return self.active
        candidates = self.present or self.heroes or self.playable or self.characters
        if not candidates:
            raise self.nobody_here()
        if len(candidates) > 1 and self.playable:
            message = Wording(
                "Who is playing: {names}? Name one with {character}, or make one the active one.",
                names=listed((seat.name for seat in candidates), "or"),
            )
            raise Refusal(message, Code.WHO, request("use", name=self.handle(candidates[0])))
        return candidates[0]

    def nobody_here(self) -> Refusal:
        message = f"There is no character in {self.folder}."
        return Refusal(message, Code.EMPTY_TABLE, request("new_character"))

    def named(self, name: str) -> Seat | None:
        """The character with exactly this name, and not one that starts with it."""
        return self._by_name.get(slug(name))

    def numbered_under(self, plural: str) -> list[Seat]:
        """Those whom 'goons' stands for. Any who are away are left out, unless all are."""
        seats = [self._by_name[slug(name)] for name in numbered_under(plural, self.spellings)]
        return [seat for seat in seats if not seat.says("away")] or seats

    def copies_of(self, seat: Seat) -> list[Seat]:
        return [other for other in self.seats.values() if other.original is seat]

    def require_free(self, name: str, holder: Seat | None = None) -> None:
        other = self.named(name)
        if other and other is not holder:
            message = f"{other.name} is already at this table. Choose another name."
            raise Refusal(message, Code.NAME_TAKEN)

    def handle(self, seat: Seat) -> str:
        """A short word that names this character and no other, and needs no quotes."""
        whole = slug(seat.name)
        for word in (whole.partition("-")[0], whole, "".join(filter(str.isalnum, whole))):
            is_plain = word.replace("-", "").isalnum() and not seat.original
            if is_plain and (word == whole or self._is_found_by(word, seat)):
                return word
        return seat.file

    def _is_found_by(self, word: str, seat: Seat) -> bool:
        """Whoever falls or comes back later."""
        return _with_its_number(word, meanings(word, self.spellings)) == [seat.name]

    def _set_copies_aside(self) -> None:
        """Of the files that share a name, the history's own plays, or else the plainest."""
        namesakes: dict[str, list[Seat]] = {}
        for seat in self.seats.values():
            if not seat.foreign:
                self._introduce(seat)
                namesakes.setdefault(slug(seat.name), []).append(seat)
        for seats in namesakes.values():
            if len(seats) > 1:
                seats.sort(key=lambda seat: (seat.since, plainness(seat)))
            for duplicate in seats[1:]:
                duplicate.original = seats[0]
            self._seat_as_character(seats[0])

    def _introduce(self, seat: Seat, spoken_of: Iterable[str] = ()) -> None:
        """Give a file that the history does not know a name in it that nobody has had."""
        if self.by_who.get(seat.who) is not seat:
            seat.who = self.state.unused_who(seat.file, {*self.by_who, *spoken_of})
            seat.since = self.state.offset if self.state.known is not None else 0
            self.by_who[seat.who] = seat

    def _targets(self) -> list[str]:
        """Whom rolls and calls are aimed at. A file may come and go with no other trace."""
        calls = self.stored(CALLS)
        rolls = [seat.sheet.open_roll for seat in self.playable]
        targets = [roll.target for roll in rolls if roll]
        targets += [row.terms.target for row in calls.rows] if calls else []
        return [target.who for target in targets if target]

    def _seat_as_character(self, seat: Seat) -> None:
        self.characters.append(seat)
        self._by_name[slug(seat.name)] = seat

    def _in_any_case(self, file: str) -> Seat | None:
        """Windows and macOS ignore case, and macOS may take accents apart."""
        alike = (seat for name, seat in self.seats.items() if _folded(name) == _folded(file))
        return self.seats.get(file) or next(alike, None)

    def _unusable_files(self) -> Spellings:
        return [(file, file) for file, seat in self.seats.items() if seat.problem]


def _file_named_by(marker: bytes) -> str:
    with suppress(UnicodeError):
        return marker.decode(json.detect_encoding(marker), "surrogateescape").strip()
    return ""


def _with_its_number(typed: str, names: list[str]) -> list[str]:
    """'goblin 1' is no start of Goblin 10."""
    number = re.search(r"(?<![0-9])[0-9]+$", typed)
    return [name for name in names if not number or number[0] in re.findall("[0-9]+", slug(name))]


def _folded(file: str) -> str:
    return unicodedata.normalize("NFC", file).casefold()
