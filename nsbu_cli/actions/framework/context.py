"""The `Context` passed to every handler: the table, name lookup, pending changes and warnings."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

from nsbu_cli.actions.framework.results import Changes, Character, SheetChange, Warnings
from nsbu_cli.actions.steps.dependent_effects import update_dependent_effects, with_own_dependencies
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal, UsageError
from nsbu_cli.common.name_matching import identity_spellings, match_names, slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import as_string_list, split_on_commas
from nsbu_cli.dice.face_sources import RandomFaces, make_random_faces
from nsbu_cli.rules.games.definitions import find_game
from nsbu_cli.rules.sheets.differences import diff_sheets
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.sheets.sheet import Sheet, blank_sheet
from nsbu_cli.rules.sheets.sheet_warnings import sheet_warnings
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_entry import LogEntry
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import is_sheet_file_name, sheet_path
from nsbu_cli.storage.transactions import Table

if TYPE_CHECKING:  # Only the server needs it loaded.
    from nsbu_cli.actions.framework.idempotency import IdempotentRequest

Result = TypeVar("Result")
CharacterRef = str | os.PathLike[str] | None  # A name, a sheet's file name, or its path.
OneOrManyNames = str | Sequence[str] | None
HEROES, VILLAINS, EVERYONE = "heroes", "villains", "everyone"
# The words that name each group. Guests may not take them as names.
GROUP_WORDS = {
    **dict.fromkeys([HEROES, "all", "party", "players"], HEROES),
    **dict.fromkeys([EVERYONE, "everybody", "group"], EVERYONE),
    VILLAINS: VILLAINS,
}


class Actor(Enum):
    GM = auto()
    PLAYER = auto()  # May act for any hero, and cannot look up other characters.


class PlayerPolicy(NamedTuple):
    """What the GM lets players do."""

    allows_guests: bool = True  # Whether guests may create their own heroes.
    allows_real_dice: bool = False


class RequestSession:
    """State that a front end keeps between requests, such as before and after a prompt."""

    def __init__(self, default_character: CharacterRef = None) -> None:
        # Replaces the active character when a request names nobody.
        self.default_character = default_character
        self.just_read: Roster | None = None  # For the first transaction, if it follows at once.
        self.warnings: list[Notice] = []
        self.seen_contents: dict[str, bytes | None] = {}
        self.has_prompted = False  # Whether the user was prompted since `seen_contents` was read.
        self.requests_run = 0  # How many requests of a refused batch have read their sheets.
        self.saved_entry_ids: list[str] = []
        self.has_activated = False  # Whether a request has set the active character.
        self.idempotent_request: IdempotentRequest | None = None  # Set if it may be a retry.
        self.player_policy = PlayerPolicy()


class Context:
    """The state of one request: its table, its actor, its pending changes and its warnings."""

    pending: PendingChanges  # The changes to save. Set by `run_and_save`.
    is_dry_run = False  # If true, handlers may skip work that cannot raise a `Refusal`.
    is_preview = False  # If true, this is a dry run whose resulting table is not needed either.
    is_simulated = False  # If true, handlers may skip work that is only shown.
    entry_group: str | None = None  # The id shared by the log entries of this request's batch.

    def __init__(
        self,
        folder: Path,
        named: CharacterRef = None,
        actor: Actor = Actor.GM,
        session: RequestSession | None = None,
    ) -> None:
        self._session = session or RequestSession()
        self.is_player = actor is Actor.PLAYER
        self.player_policy = self._session.player_policy
        self._sheet_file = None if self.is_player else sheet_path(self._named_or_default(named))
        self.table = Table(self._sheet_file.parent if self._sheet_file else folder, self._report)
        self._is_other_table = self.table.folder != folder
        self._random_faces: RandomFaces | None = None
        self._roster: Roster | None = None
        self._used_sheets: dict[str, Sheet] = {}
        self._warnings: list[Notice] = []
        self._held_warnings: list[Notice] | None = None  # Collected while changes are pending.

    @property
    def roster(self) -> Roster:
        """The table's roster. Outside `run_and_save`, it is read on first access."""
        self._roster = self._roster or self.table.read()
        return self._roster

    @property
    def has_used_a_villain(self) -> bool:
        return any(sheet.villain for sheet in self._used_sheets.values())

    def read_unlocked(self) -> Roster:
        """Reread the table without taking the lock."""
        self._roster = self.table.read_unlocked()
        return self._roster

    def run_and_save(
        self, command: str, apply: Callable[[], Result], *, dry_run: bool = False
    ) -> Result:
        """Run `apply` and save its pending changes, unless `dry_run`. `apply` may be retried."""

        def plan() -> tuple[Sequence[LogEntry], Result]:
            if idempotent := self._session.idempotent_request:
                idempotent.require_new(self.roster)
            self.pending, self._held_warnings = PendingChanges(self.roster, command), []
            result = self._start_monster_turn(apply())
            if self.pending.remarks:
                result = cast(Any, result)._replace(remarks=self.pending.remarks)
            for holder, effect in update_dependent_effects(self.pending):
                self.warn(f"{effect.name} ends for {holder.name}.")
            entry = None if dry_run else self.pending.build_log_entry()
            if entry is None:
                return [], result
            return [idempotent.with_receipt(entry, result) if idempotent else entry], result

        try:
            result = plan()[1] if dry_run else self.transact(plan)
        finally:
            held, self._held_warnings = self._held_warnings or [], None
        for notice in held:
            self._report(notice, *notice.steps)
        if not dry_run:
            self._used_sheets |= self.pending.sheets
            self._session.has_activated |= self.pending.has_activated
        return result

    def random_faces(self, seed: int | None, real_faces: object = None) -> RandomFaces:
        """Create the request's dice. A monster's turn start uses them too, to follow the seed."""
        self._random_faces = make_random_faces(seed, real_faces)
        return self._random_faces

    def transact(self, plan: Callable[[], tuple[Sequence[LogEntry], Result]]) -> Result:
        """Run `plan` under the table's lock, and save the log entries that it returns."""

        def with_roster(roster: Roster) -> tuple[Sequence[LogEntry], Result]:
            self._roster = roster
            return plan()

        just_read, self._session.just_read = self._session.just_read, None
        result = self.table.transact(with_roster, None if self._session.has_prompted else just_read)
        self._session.saved_entry_ids += self.table.saved_entry_ids
        return result

    def find(self, typed: str | os.PathLike[str]) -> CharacterFile:
        """Return the character with this name or path. A player can find only heroes."""
        roster, typed = self.roster, str(typed)
        if self.is_player:
            heroes = {character_file.name: character_file for character_file in roster.heroes}
            found = match_names(typed, identity_spellings(heroes))
            if len(found) != 1 or (is_sheet_file_name(Path(typed).name) and typed not in heroes):
                raise Refusal("There is no such hero at this table.", ErrorCode.UNKNOWN_CHARACTER)
            return heroes[found[0]]
        file = self._sheet_file and sheet_path(typed)
        is_here = file and file.parent == roster.folder
        return roster.character_in_file(file.name) if file and is_here else roster.find(typed)

    def is_named(self, character: CharacterRef) -> bool:
        return self._named_or_default(character) is not None

    def has_character(self, character: CharacterRef) -> bool:
        """Return False only if the table is empty and no character is named."""
        return self.is_named(character) or bool(self.roster.characters)

    def resolve_character(self, character: CharacterRef) -> CharacterFile:
        """Return the named character, or else the active one."""
        if (name_or_path := self._named_or_default(character)) is not None:
            return self.use_character(self.find(name_or_path))
        file = self.use_character(self.roster.default_character())
        if file.sheet.away:
            self._report(f"{file.name} is away, but still the active character.")
        return file

    def resolve_group(self, character: CharacterRef, who: OneOrManyNames) -> list[CharacterFile]:
        """Return the characters that `who` names, or else the single `character`."""
        if who is None:
            return [self.resolve_character(character)]
        if character is not None:
            raise UsageError("Name one character or a group, not both.")
        roster = self.roster
        names = [
            n
            for t in as_string_list(who)
            for n in ([t] if roster.find_exact(t) else split_on_commas(t))
        ]
        files = {file: None for name in names for file in self._expand_group_name(name)}
        if all(file.problem for file in roster.characters):
            raise roster.empty_table_error()
        if not files:
            message = f"Nobody at the table is among {quoted(', '.join(names))}."
            raise Refusal(message, ErrorCode.NOBODY, request("party"))
        return [self.use_character(file) for file in files]

    def playable_characters(self) -> list[CharacterFile]:
        """Return the characters with usable sheets, and warn about the others."""
        for problem in self.roster.problems:
            self._report(problem)
        return [self.use_character(file) for file in self.roster.playable]

    def sheet_for_game(self, game: str | None, character: CharacterRef) -> Sheet:
        """Return a blank sheet for `game` if one is given, or else the character's sheet."""
        if game is not None:
            return blank_sheet(find_game(game))
        if not self.has_character(character):
            return blank_sheet(self.roster.game)
        return self.resolve_character(character).sheet

    def use_character(self, file: CharacterFile) -> CharacterFile:
        """Record that the request uses this sheet. Refuse if it changed during a prompt."""
        seen, content = self._session.seen_contents, self._saved_content(file)
        if self._session.has_prompted and self._content_seen(file) != content:
            raise Refusal(
                f"{file.name}'s sheet changed while nsbu waited for your answer. "
                "Nothing was saved; run the command again.",
                ErrorCode.SHEET_CHANGED,
            )
        seen[file.file] = content
        self._warn_of_duplicates(file)
        self._used_sheets[file.file] = file.sheet
        return file

    def update_sheet(self, file: CharacterFile, sheet: Sheet) -> SheetChange:
        """Add a new version of a sheet to the pending changes, and return the differences."""
        sheet = with_own_dependencies(file, sheet) or sheet
        self.pending.set_sheet(file, sheet)
        return self._describe_change(file, sheet)

    def update_sheets(
        self, character: CharacterRef, who: OneOrManyNames, revise: Callable[[Sheet], Sheet]
    ) -> Changes:
        """Apply `revise` to one character's sheet, or to every sheet in a group."""
        files = self.resolve_group(character, who)
        changes = (self.update_sheet(file, revise(file.sheet)) for file in files)
        return Changes(tuple(changes), is_group=who is not None)

    def record_cause(self, giver: OneOrManyNames, changes: Iterable[SheetChange]) -> None:
        """Log who caused these changes. Hidden villains are not named."""
        givers = [] if giver is None else self.resolve_group(None, giver)
        if names := format_list(file.name for file in givers if not file.sheet.is_hidden):
            for change in (change for change in changes if change.differences):
                file = self.roster.character_in_file(change.character.path.name)
                self.pending.add_public_event(file, PublicEvent.CAUSE, names)

    def forbid_fatal(self) -> None:
        """Refuse if the pending changes include a fatal injury, unless that would reveal a DC."""
        hidden = {row.call for row in self.pending.calls.rows if row.hides_dc}
        rolls = (sheet.open_roll for sheet in self.pending.sheets.values())
        if self.is_player and any(roll and roll.call in hidden for roll in rolls):
            return
        if dying := self.pending.newly_dying():
            raise Refusal(
                f"That is a fatal injury for {format_list(dying)}.", ErrorCode.FATAL_CHOICE
            )

    def build_character_result(self, file: CharacterFile, sheet: Sheet | None = None) -> Character:
        return Character(sheet or file.sheet, file.path, self._short_name(file))

    def warn(self, message: str, *steps: Request) -> None:
        """Warn the user. In `run_and_save`, the warning is dropped if the request fails."""
        if self._held_warnings is None:
            self._report(message, *steps)
        else:
            self._held_warnings.append(Notice(message, *steps))

    def warn_left_out(self, names: Sequence[str], lacking: str) -> None:
        """Warn that these characters, if any, were skipped because they lack something."""
        if names:
            have, were = ("have", "were") if names[1:] else ("has", "was")
            self.warn(f"{format_list(names)} {have} no {lacking}, and {were} left out.")

    def collect_warnings(self) -> Warnings:
        """Return all warnings. Sheets are checked as updated, so fixed problems are omitted."""
        for file, sheet in self._used_sheets.items():
            for caution in sheet_warnings(sheet):
                self.warn(f"In {file}, {caution}", *caution.steps)
        return tuple(self._warnings)

    def with_short_name(self, step: Request) -> Request:
        """Replace the character's name in a suggested request with an unambiguous short name."""
        if not (self._roster and step.character):
            return step
        files = [file for file, sheet in self._used_sheets.items() if sheet.name == step.character]
        roster = self._roster
        file = roster.character_in_file(files[0]) if files else roster.find_exact(step.character)
        return step._replace(character=self._short_name(file)) if file else step

    def _report(self, message: str, *steps: Request) -> None:
        """Give a warning now, as for a problem with the table that holds whatever is saved."""
        if message not in self._warnings:
            self._warnings.append(Notice(message, *map(self.with_short_name, steps)))
            self._session.warnings.append(self._warnings[-1])

    def _start_monster_turn(self, result: Result) -> Result:
        """If the turn has just reached a monster, start it, and add that to the GM's result."""
        pending, turns = self.pending, self.pending.turns
        is_under_way = turns and turns.upkeep and not turns.is_new_monster_turn(self.roster.turns)
        if is_under_way or not pending.monster_with_turn:
            return result
        from nsbu_cli.actions.steps import monster_turns  # Not for a plain roll.

        monster_turns.start_turn(pending, self._random_faces or make_random_faces(None))
        is_shown = not (self.is_player or self.is_simulated)
        return monster_turns.with_turn_start(result, pending) if is_shown else result

    def _describe_change(self, file: CharacterFile, sheet: Sheet) -> SheetChange:
        differences = diff_sheets(None if file.is_new else file.sheet, sheet)
        return SheetChange(self.build_character_result(file, sheet), tuple(differences))

    def _saved_content(self, file: CharacterFile) -> bytes | None:
        return file.content

    def _content_seen(self, file: CharacterFile) -> bytes | None:
        return self._session.seen_contents.get(file.file)

    def _named_or_default(self, character: CharacterRef) -> str | None:
        name_or_path = (self._session.default_character or None) if character is None else character
        return None if name_or_path is None else str(name_or_path)

    def _expand_group_name(self, name: str) -> Iterable[CharacterFile]:
        roster, group = self.roster, slug(name)
        if group not in (HEROES, VILLAINS, EVERYONE):
            is_one = roster.find_exact(name) or is_sheet_file_name(name)
            return ([] if is_one else roster.find_numbered_group(name)) or [self.find(name)]
        for problem in roster.problems:
            self._report(problem)
        heroes = [] if group == VILLAINS else roster.present_heroes
        return heroes if group == HEROES else heroes + roster.villains

    def _warn_of_duplicates(self, file: CharacterFile) -> None:
        original = file.original or file
        if copies := [copy.file for copy in self.roster.copies_of(original)]:
            self._report(
                f"{original.name} is in {format_list([original.file, *copies])}. nsbu uses the "
                "first, and changes a copy only if you give its file name. Delete the copy, or "
                "rename the character in it."
            )
        with suppress(OSError):
            if file.path.stat().st_nlink > 1:
                self._report(
                    f"{file.file} is a hard link, so its other names will not get what is saved. "
                    "To share a sheet between tables, use a symbolic link."
                )

    def _short_name(self, file: CharacterFile) -> str | None:
        if self._is_other_table:
            return str(file.path)
        is_alone = len(self.roster.characters) == 1 and not file.original
        return None if is_alone else self.roster.short_name(file)
