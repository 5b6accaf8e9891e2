"""A snapshot of a table's characters and state files, with lookup by name."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal
from nsbu_cli.common.name_matching import (
    Spellings,
    match_names,
    names_matching_plural,
    natural_sort_key,
    number_word_to_digits,
    require_single_match,
    slug,
    strip_trailing_number,
    trailing_word_spellings,
)
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.rules.table_state import Clocks, Consequence
from nsbu_cli.rules.turn_order import TurnState
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.atomic_files import current_content
from nsbu_cli.storage.journal.log_entry import LogEntry, encode_entry
from nsbu_cli.storage.journal.log_file import LogFile, PendingLog
from nsbu_cli.storage.journal.log_index import LogIndex
from nsbu_cli.storage.json_reading import read_limited
from nsbu_cli.storage.renamed_files import match_files_to_characters, original_first_key
from nsbu_cli.storage.state_files import (
    CALLS_FILE,
    CLOCKS_FILE,
    CONSEQUENCES_FILE,
    GAME_FILE,
    SCENE_FILE,
    TURNS_FILE,
    StateFile,
    StateValue,
)
from nsbu_cli.storage.table_folder import REMOVED_FOLDER, is_sheet_file_name, join_path

ACTIVE_FILE = "active.txt"
_NAME_PREFIX = (  # Titles and adjectives, which name nobody when they stand alone.
    "(the|old|young|adult|ancient|big|little|giant|mrs?|ms|miss|dr|doctor|sir|lord|lady|king|queen"
    "|captain|agent|officer|professor|father|mother|brother|sister|uncle|aunt)-"
)


class Roster:
    """Every file of a table, with who is active and whose turn it is."""

    def __init__(self, folder: Path, index: LogIndex, log: LogFile) -> None:
        self.folder = folder
        self.log_index = index
        self.log = log
        self._pending: dict[str, bytes | None] = {}  # The files that unsaved entries change.
        self._unsaved_states: dict[StateFile[Any], Any] = {}  # Set only by `with_values`.
        # Rosters made by `after` share these, so that the disk is read at most once.
        self._read = cache(lambda file: current_content(join_path(folder, file)))
        self._list_removed = cache(
            lambda: [path.name for path in (folder / REMOVED_FOLDER).glob("*")]
        )
        self.active_file = ""  # The file name that active.txt holds.
        with suppress(Refusal):
            marker = read_limited(join_path(folder, ACTIVE_FILE), limits.SHEET_BYTES)
            self.active_file = _parse_active_file(marker)
        files = os.listdir(folder) if folder.exists() else []  # noqa: PTH208
        self.files = sorted(files, key=natural_sort_key)
        self.character_files = {
            file: CharacterFile(join_path(folder, file))
            for file in self.files
            if is_sheet_file_name(file)
        }
        self._identify_characters()

    def copy(self) -> "Roster":
        """A roster to which characters can be added without changing this one."""
        roster = copy(self)
        for name in ("files", "character_files", "by_id", "characters", "_by_name"):
            setattr(roster, name, copy(getattr(self, name)))
        return roster

    def after(self, entry: LogEntry) -> "Roster":
        """The table as this entry would leave it, in memory only."""
        roster, line = copy(self), encode_entry(entry)
        vars(roster).pop("active", None)
        roster.log_index = self.log_index.after(line, entry)
        roster.log = PendingLog(self.log, self.log_index.offset, line)
        roster._pending = self._pending | {change.file: change.after for change in entry.files}
        characters, files = dict(self.character_files), set(self.files)
        for file, _, content in entry.files:
            if file == ACTIVE_FILE:
                roster.active_file = _parse_active_file(content or b"")
            elif "/" not in file and is_sheet_file_name(file):
                if content is not None:
                    characters[file] = CharacterFile(join_path(self.folder, file), content)
                    files.add(file)
                # A link's name stays taken, or a new sheet would be saved over its target.
                elif characters.pop(file, None) and not join_path(self.folder, file).is_symlink():
                    files.discard(file)
        roster.files = sorted(files, key=natural_sort_key)
        roster.character_files = {
            file: characters[file].as_saved() for file in roster.files if file in characters
        }
        roster._identify_characters()
        return roster

    def with_values(
        self,
        sheets: Mapping[str, Sheet | None],
        states: Mapping[StateFile[Any], Any],
        rollers: Sequence[str] | None,
        active_file: str | None,
    ) -> "Roster":
        """The table with these values, which are never encoded. A sheet of None is removed."""
        roster = copy(self)
        vars(roster).pop("active", None)
        roster.active_file = active_file or self.active_file
        roster.log_index = self.log_index._replace(rollers=rollers or self.log_index.rollers)
        roster._unsaved_states = {**self._unsaved_states, **states}
        files = roster.character_files = dict(self.character_files)
        for file, sheet in sheets.items():
            if sheet:
                files[file] = files[file].with_sheet(sheet)
            else:
                del files[file]
        roster.by_id = {
            key: files[old.file] for key, old in self.by_id.items() if old.file in files
        }
        roster.characters = [files[old.file] for old in self.characters if old.file in files]
        roster._by_name = {slug(character.name): character for character in roster.characters}
        return roster

    def _identify_characters(self) -> None:
        self.by_id = match_files_to_characters(
            self.character_files.values(), self.log_index.known or {}, self.log
        )
        marked = self.character_files.get(self.active_file)
        if marked and marked.is_unreadable:
            marked.foreign = False
        self.characters: list[CharacterFile] = []  # Including those with broken sheets.
        self._by_name: dict[str, CharacterFile] = {}
        self._mark_duplicates()

    @property
    def playable(self) -> list[CharacterFile]:
        return [character for character in self.characters if character.problem is None]

    @property
    def heroes(self) -> list[CharacterFile]:
        return [character for character in self.playable if not character.sheet.villain]

    @property
    def rollers(self) -> list[CharacterFile]:
        """The characters who rolled last and are still at the table."""
        return [
            self.by_id[character_id]
            for character_id in self.log_index.rollers
            if character_id in self.by_id
        ]

    @property
    def present_heroes(self) -> list[CharacterFile]:
        """The heroes who are not away."""
        return [character for character in self.characters if character.is_present_hero]

    @property
    def problems(self) -> list[str]:
        return [
            problem for character in self.character_files.values() if (problem := character.problem)
        ]

    @property
    def removed_files(self) -> list[str]:
        """The names of the files in the folder of removed sheets."""
        files = dict.fromkeys(self._list_removed(), True)
        for file, content in self._pending.items():
            if file.startswith(f"{REMOVED_FOLDER}/"):
                files[file.removeprefix(f"{REMOVED_FOLDER}/")] = content is not None
        return [file for file, exists in files.items() if exists]

    @cached_property
    def active(self) -> CharacterFile | None:
        known, marked = self.log_index.known or {}, self.active_file
        renamed = (
            character
            for character_id, character in self.by_id.items()
            if character_id in known and known[character_id].file == marked
        )
        character = (
            next(renamed, None) or self._find_file_ignoring_case(marked) or self.by_id.get(marked)
        )
        if character is None and (turns := self.turns):  # Whoever had the turn has been deleted.
            character = self.by_id[turns.current]
        return character and (character.original or character)

    @property
    def villains(self) -> list[CharacterFile]:
        """The villains who are not away."""
        return [
            character
            for character in self.characters
            if character.has_value("villain") and not character.sheet.away
        ]

    @property
    def foes(self) -> list[CharacterFile]:
        """The villains whom the players have met or who are in the turn order, and are not down."""
        ids = {place.who for place in turns.order} if (turns := self.turns) else ()
        able = (character for character in self.villains if character.sheet.can_act)
        return [
            character for character in able if character.sheet.met or character.character_id in ids
        ]

    @property
    def clocks(self) -> Clocks:
        return self.get_state(CLOCKS_FILE) or Clocks()

    @property
    def chosen_game(self) -> str | None:
        """The table's game, if the GM has named one."""
        chosen = self.get_state(GAME_FILE)
        return chosen.rules if chosen and chosen.rules in GAMES else None

    @property
    def game(self) -> Ruleset:
        """A new hero's game: the chosen one, else the heroes' common one, else the default."""
        if chosen := self.chosen_game:
            return GAMES[chosen]
        played = {character.sheet.rules for character in self.heroes}
        return GAMES[played.pop()] if len(played) == 1 else DEFAULT_GAME

    @property
    def scene(self) -> str | None:
        """The title of the scene, if it has one."""
        scene = self.get_state(SCENE_FILE)
        return scene.title if scene else None

    @property
    def consequences(self) -> dict[str, Consequence]:
        stored = self.get_state(CONSEQUENCES_FILE)
        return stored.rows_by_key if stored else {}

    def get_state(self, file: StateFile[StateValue]) -> StateValue | None:
        """The stored value of a state file, or None if it is missing or damaged."""
        if file in self._unsaved_states:
            value: StateValue | None = self._unsaved_states[file]
            return value
        return file.decode(self.content_of(file.name))

    def content_of(self, file: str) -> bytes | None:
        """What a file of the table holds, or None if there is no such file."""
        if file in self._pending:
            return self._pending[file]
        character = self.character_files.get(file)
        return character.content if character and character.content else self._read(file)

    @property
    def stored_turns(self) -> TurnState | None:
        turns = self.get_state(TURNS_FILE)
        return turns if turns and turns.slot_of(turns.current) else None

    @property
    def turns(self) -> TurnState | None:
        """The turn order, without the characters whose sheets no longer exist."""
        stored = self.stored_turns
        if stored is None or all(place.who in self.by_id for place in stored.order):
            return stored
        return stored.restricted_to(self.by_id, self.ids_able_to_act)

    @property
    def ids_able_to_act(self) -> set[str]:
        """The ids of the characters who can take a turn."""
        return {
            character.character_id for character in self.playable if character.sheet.takes_turns
        }

    @property
    def spellings(self) -> Spellings:
        return [(character.name, character.name) for character in self.characters]

    def add(self, file: str, content: bytes) -> CharacterFile:
        character = self.character_files[file] = CharacterFile(self.folder / file, content)
        self.files.append(file)
        self._assign_character_id(character, self._targeted_ids())
        self._register_character(character)
        return character

    def find(self, typed: str) -> CharacterFile:
        """The character of this name, or in this file of the table."""
        if is_sheet_file_name(typed) and (character := self._find_file_ignoring_case(typed)):
            return character
        if not self.character_files:
            raise self.empty_table_error()
        spellings = self.spellings
        if not match_names(typed, spellings) and (
            strays := match_names(typed, self._unusable_files())
        ):
            return self.character_files[strays[0]]
        found = [character.name for character in self.find_matches(typed)]
        return self._by_name[slug(require_single_match(found, typed, spellings, "character"))]

    def find_matches(self, typed: str) -> list[CharacterFile]:
        """The characters that a name matches. In a numbered group, the last one standing wins."""
        whole = self.spellings
        readings = (
            _filter_by_number(spelling, match_names(spelling, spell(whole)))
            for spelling in dict.fromkeys(
                [typed, number_word_to_digits(re.sub("['\u2019]s,?$", "", typed))]
            )
            for spell in (list, trailing_word_spellings)
        )
        characters = [self._by_name[slug(name)] for name in next(filter(None, readings), [])]
        if (
            characters[1:]
            and len({slug(strip_trailing_number(character.name)) for character in characters}) == 1
        ):
            standing = [
                s for s in characters if s.problem or (s.sheet.can_act and not s.sheet.away)
            ]
            return standing if len(standing) == 1 else characters
        return characters

    def character_in_file(self, file: str) -> CharacterFile:
        return self._find_file_ignoring_case(file) or CharacterFile(self.folder / file)

    def default_character(self) -> CharacterFile:
        """The active character, or else the only one."""
        if self.active:
            return self.active
        candidates = self.present_heroes or self.heroes or self.playable or self.characters
        if not candidates:
            raise self.empty_table_error()
        if len(candidates) > 1 and self.playable:
            message = MessageTemplate(
                "Which character do you mean: {names}? Name one with {character}, "
                "or choose an active character.",
                names=format_list((character.name for character in candidates), "or"),
            )
            raise Refusal(
                message, ErrorCode.WHO, request("use", name=self.short_name(candidates[0]))
            )
        return candidates[0]

    def empty_table_error(self) -> Refusal:
        message = f"There is no character in {self.folder}."
        return Refusal(message, ErrorCode.EMPTY_TABLE, request("new_character"))

    def find_exact(self, name: str) -> CharacterFile | None:
        """The character with exactly this name, and not one that starts with it."""
        return self._by_name.get(slug(name))

    def playable_by_id(self, character_id: str | None) -> CharacterFile | None:
        """The character with this id, unless they have left or their sheet cannot be read."""
        character = self.by_id.get(character_id or "")
        return character if character and not character.problem else None

    def find_numbered_group(self, plural: str) -> list[CharacterFile]:
        """The characters that a plural like 'goons' names. Absent ones count only if all are."""
        characters = [
            self._by_name[slug(name)] for name in names_matching_plural(plural, self.spellings)
        ]
        return [
            character for character in characters if not character.has_value("away")
        ] or characters

    def copies_of(self, character: CharacterFile) -> list[CharacterFile]:
        return [other for other in self.character_files.values() if other.original is character]

    def require_name_free(self, name: str, holder: CharacterFile | None = None) -> None:
        other = self.find_exact(name)
        if other and other is not holder:
            message = f"{other.name} is already at this table. Choose another name."
            raise Refusal(message, ErrorCode.NAME_TAKEN)

    def short_name(self, character: CharacterFile) -> str:
        """A short word that names this character and no other, and needs no quotes."""
        whole = slug(character.name)
        first = whole if re.match(_NAME_PREFIX, whole) else whole.partition("-")[0]
        for word in (first, whole, "".join(filter(str.isalnum, whole))):
            is_plain = word.replace("-", "").isalnum() and not character.original
            if is_plain and (word == whole or self._is_only_match(word, character)):
                return word
        return character.file

    def _is_only_match(self, word: str, character: CharacterFile) -> bool:
        """Whether the word matches only this character, counting those who are down or away."""
        return _filter_by_number(word, match_names(word, self.spellings)) == [character.name]

    def _mark_duplicates(self) -> None:
        """Of files with one character name, use the logged one, else the likeliest original."""
        namesakes: dict[str, list[CharacterFile]] = {}
        for character in self.character_files.values():
            if not character.foreign:
                self._assign_character_id(character)
                namesakes.setdefault(slug(character.name), []).append(character)
        for characters in namesakes.values():
            if len(characters) > 1:
                characters.sort(
                    key=lambda character: (character.first_offset, original_first_key(character))
                )
            for duplicate in characters[1:]:
                duplicate.original = characters[0]
            self._register_character(characters[0])

    def _assign_character_id(
        self, character: CharacterFile, reserved_ids: Iterable[str] = ()
    ) -> None:
        """Give a file that is not in the log a character id that has never been used."""
        if self.by_id.get(character.character_id) is not character:
            character.character_id = self.log_index.unused_character_id(
                character.file, {*self.by_id, *reserved_ids}
            )
            character.first_offset = (
                self.log_index.offset if self.log_index.known is not None else 0
            )
            self.by_id[character.character_id] = character

    def _targeted_ids(self) -> list[str]:
        """The ids that open rolls and calls target, which may be recorded nowhere else."""
        calls = self.get_state(CALLS_FILE)
        rolls = [character.sheet.open_roll for character in self.playable]
        targets = [roll.target for roll in rolls if roll]
        targets += [row.terms.target for row in calls.rows] if calls else []
        return [target.who for target in targets if target]

    def _register_character(self, character: CharacterFile) -> None:
        self.characters.append(character)
        self._by_name[slug(character.name)] = character

    def _find_file_ignoring_case(self, file: str) -> CharacterFile | None:
        """Find a file ignoring case and Unicode normalization, as Windows and macOS may."""
        alike = (
            character
            for name, character in self.character_files.items()
            if _normalize_name(name) == _normalize_name(file)
        )
        return self.character_files.get(file) or next(alike, None)

    def _unusable_files(self) -> Spellings:
        return [
            (file, file) for file, character in self.character_files.items() if character.problem
        ]


def _parse_active_file(marker: bytes) -> str:
    with suppress(UnicodeError):
        return marker.decode(json.detect_encoding(marker), "surrogateescape").strip()
    return ""


def _filter_by_number(typed: str, names: list[str]) -> list[str]:
    """Keep the names that contain the typed number, so 'goblin 1' does not match Goblin 10."""
    number = re.search(r"(?<![0-9])[0-9]+$", typed)
    return [name for name in names if not number or number[0] in re.findall("[0-9]+", slug(name))]


def _normalize_name(file: str) -> str:
    return unicodedata.normalize("NFC", file).casefold()
