"""What a handler works with: the table, who is meant, the draft and the warnings."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from nsbu_cli.actions.framework.results import Change, Changes, Character, Warnings
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Notice, Refusal
from nsbu_cli.common.name_matching import meanings, own_spellings, slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import listed, quoted
from nsbu_cli.common.value_parsing import comma_list, several
from nsbu_cli.rules.games.definitions import find_game
from nsbu_cli.rules.sheets.differences import differences
from nsbu_cli.rules.sheets.public_events import Sight
from nsbu_cli.rules.sheets.sheet import Sheet, stand_in
from nsbu_cli.rules.sheets.sheet_warnings import cautions
from nsbu_cli.storage.character_file import Seat
from nsbu_cli.storage.journal.log_entry import Entry
from nsbu_cli.storage.pending_changes import Draft
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import is_sheet_name, sheet_path
from nsbu_cli.storage.transactions import Table

if TYPE_CHECKING:  # Only the server needs it loaded.
    from nsbu_cli.actions.framework.idempotency import Once

Result = TypeVar("Result")
Someone = str | os.PathLike[str] | None  # A name, a file of the table, or the path of a sheet.
Several = str | Sequence[str] | None
HEROES, VILLAINS, EVERYONE = "heroes", "villains", "everyone"
# What the GM may say for each of those, and so what no guest may be named.
GROUP_WORDS = {
    **dict.fromkeys([HEROES, "all", "party", "players"], HEROES),
    **dict.fromkeys([EVERYONE, "everybody", "group"], EVERYONE),
    VILLAINS: VILLAINS,
}


class Actor(Enum):
    GM = auto()
    PLAYER = auto()  # Acts for any hero, and knows of nobody else.


class Door(NamedTuple):
    """What the GM lets players do."""

    is_open: bool = True  # To guests, who make heroes.
    takes_real_dice: bool = False


class Conversation:
    """What a front end keeps from one request to the next, such as around a question."""

    def __init__(self, usual: Someone = None) -> None:
        self.usual = usual  # Who is meant when nobody is named, in place of the active character.
        self.warnings: list[Notice] = []
        self.seen: dict[str, bytes | None] = {}
        self.waited = False  # Whether a question has been put since those sheets were seen.
        self.requests_run = 0  # How many requests of a refused batch have seen their sheets.
        self.saved: list[str] = []  # The ids of the entries.
        self.has_activated = False  # Whether someone has been made the active character.
        self.once: Once | None = None  # For a request that may have been sent before.
        self.door = Door()


class Context:
    """One request at one table."""

    draft: Draft  # The changes to save. It is there only inside `change`.
    is_rehearsal = False  # If so, work that could bring no refusal may be left out.
    entry_group: str | None = None  # Of the entries of the batch that this request is part of.

    def __init__(
        self,
        folder: Path,
        named: Someone = None,
        actor: Actor = Actor.GM,
        conversation: Conversation | None = None,
    ) -> None:
        self._conversation = conversation or Conversation()
        self.is_player = actor is Actor.PLAYER
        self.door = self._conversation.door
        self._sheet_file = None if self.is_player else sheet_path(self._meant(named))
        self.table = Table(self._sheet_file.parent if self._sheet_file else folder, self.warn)
        self._is_elsewhere = self.table.folder != folder
        self._roster: Roster | None = None
        self._used: dict[str, Sheet] = {}
        self._warnings: list[Notice] = []

    @property
    def roster(self) -> Roster:
        """Who is at the table. Outside `change`, it is read when first asked for."""
        self._roster = self._roster or self.table.read()
        return self._roster

    @property
    def has_used_a_villain(self) -> bool:
        return any(sheet.villain for sheet in self._used.values())

    def peek(self) -> Roster:
        """Read the table anew, without taking the lock."""
        self._roster = self.table.peek()
        return self._roster

    def change(self, command: str, apply: Callable[[], Result], *, dry_run: bool = False) -> Result:
        """Run `apply`, which may be called again, and save what it drafts unless in a dry run."""

        def plan() -> tuple[Sequence[Entry], Result]:
            if once := self._conversation.once:
                once.require_new(self.roster)
            self.draft = Draft(self.roster, command)
            result = apply()
            entry = None if dry_run else self.draft.entry()
            if entry is None:
                return [], result
            return [once.stamped(entry, result) if once else entry], result

        if dry_run:
            return plan()[1]
        result = self.transact(plan)
        self._used |= self.draft.sheets
        self._conversation.has_activated |= self.draft.has_activated
        return result

    def transact(self, plan: Callable[[], tuple[Sequence[Entry], Result]]) -> Result:
        """Under the lock, save the entries that `plan` makes."""

        def with_roster(roster: Roster) -> tuple[Sequence[Entry], Result]:
            self._roster = roster
            return plan()

        result = self.table.transact(with_roster)
        self._conversation.saved += self.table.saved
        return result

    def find(self, typed: str | os.PathLike[str]) -> Seat:
        """The character that this name or path stands for."""
        roster, typed = self.roster, str(typed)
        if self.is_player:
            heroes = {seat.name: seat for seat in roster.heroes}
            found = meanings(typed, own_spellings(heroes))
            if len(found) != 1 or (is_sheet_name(Path(typed).name) and typed not in heroes):
                raise Refusal("There is no such hero at this table.", Code.UNKNOWN_CHARACTER)
            return heroes[found[0]]
        file = self._sheet_file and sheet_path(typed)
        is_here = file and file.parent == roster.folder
        return roster.in_file(file.name) if file and is_here else roster.find(typed)

    def is_named(self, character: Someone) -> bool:
        return self._meant(character) is not None

    def has_someone(self, character: Someone) -> bool:
        """False only at an empty table where nobody was asked for."""
        return self.is_named(character) or bool(self.roster.characters)

    def one(self, character: Someone) -> Seat:
        """The character who is named, or else the active one."""
        if (meant := self._meant(character)) is not None:
            return self.take(self.find(meant))
        seat = self.take(self.roster.default())
        if seat.sheet.away:
            self.warn(f"{seat.name} is away, but still the active character.")
        return seat

    def group(self, character: Someone, who: Several) -> list[Seat]:
        """Those whom `who` names, or else just the one character."""
        if who is None:
            return [self.one(character)]
        if character is not None:
            raise Misuse("Name one character or a group, not both.")
        roster = self.roster
        names = [n for t in several(who) for n in ([t] if roster.named(t) else comma_list(t))]
        seats = {seat: None for name in names for seat in self._members(name)}
        if not roster.playable:
            raise roster.nobody_here()
        if not seats:
            message = f"Nobody at the table is among {quoted(', '.join(names))}."
            raise Refusal(message, Code.NOBODY, request("party"))
        return [self.take(seat) for seat in seats]

    def everyone(self) -> list[Seat]:
        """All whose sheets can be used, with a warning for each of the rest."""
        for problem in self.roster.problems:
            self.warn(problem)
        return [self.take(seat) for seat in self.roster.playable]

    def sheet_playing(self, game: str | None, character: Someone) -> Sheet:
        """Anyone who plays this game, or else the character meant."""
        if game is not None:
            return stand_in(find_game(game))
        is_someone = self.has_someone(character)
        return self.one(character).sheet if is_someone else stand_in(self.roster.game)

    def take(self, seat: Seat) -> Seat:
        """Use this sheet. Answers given about an earlier state of it must not be saved."""
        seen, content = self._conversation.seen, self._saved_content(seat)
        if self._conversation.waited and self._content_seen(seat) != content:
            raise Refusal(
                f"{seat.name}'s sheet changed while nsbu waited for your answer. "
                "Nothing was saved; run the command again.",
                Code.SHEET_CHANGED,
            )
        seen[seat.file] = content
        self._note_doubles(seat)
        self._used[seat.file] = seat.sheet
        return seat

    def put(self, seat: Seat, sheet: Sheet) -> Change:
        """Draft a new state of a sheet."""
        self.draft.put(seat, sheet)
        before = None if seat.is_new else seat.sheet
        return Change(self.describe(seat, sheet), tuple(differences(before, sheet)))

    def revise(self, character: Someone, who: Several, revise: Callable[[Sheet], Sheet]) -> Changes:
        """Draft the same change to one sheet, or to each of a group."""
        changes = (self.put(seat, revise(seat.sheet)) for seat in self.group(character, who))
        return Changes(tuple(changes), is_group=who is not None)

    def credit(self, giver: Several, changes: Iterable[Change]) -> None:
        """Log who has done this to them. A villain who is away goes unnamed."""
        givers = [] if giver is None else self.group(None, giver)
        if names := listed(seat.name for seat in givers if not seat.sheet.is_hidden):
            for change in (change for change in changes if change.differences):
                self.draft.witness(
                    self.roster.in_file(change.character.path.name), Sight.CAUSE, names
                )

    def forbid_fatal(self) -> None:
        """Refuse if the draft so far gives someone a fatal injury, unless that reveals a DC."""
        hidden = {row.call for row in self.draft.calls.rows if row.hides_dc}
        rolls = (sheet.open_roll for sheet in self.draft.sheets.values())
        if self.is_player and any(roll and roll.call in hidden for roll in rolls):
            return
        if dying := self.draft.newly_dying():
            raise Refusal(f"That is a fatal injury for {listed(dying)}.", Code.FATAL_CHOICE)

    def describe(self, seat: Seat, sheet: Sheet | None = None) -> Character:
        return Character(sheet or seat.sheet, seat.path, self._handle(seat))

    def warn(self, message: str, *steps: Request) -> None:
        if message not in self._warnings:
            self._warnings.append(Notice(message, *map(self.addressed, steps)))
            self._conversation.warnings.append(self._warnings[-1])

    def finish(self) -> Warnings:
        """Cautions are about the sheets as they are left, so a fault just mended is not named."""
        for file, sheet in self._used.items():
            for caution in cautions(sheet):
                self.warn(f"In {file}, {caution}", *caution.steps)
        return tuple(self._warnings)

    def addressed(self, step: Request) -> Request:
        """The rules know a character by name. A caller needs a word that finds no other."""
        if not (self._roster and step.character):
            return step
        files = [file for file, sheet in self._used.items() if sheet.name == step.character]
        seat = self._roster.in_file(files[0]) if files else self._roster.named(step.character)
        return step._replace(character=self._handle(seat)) if seat else step

    def _saved_content(self, seat: Seat) -> bytes | None:
        return seat.content

    def _content_seen(self, seat: Seat) -> bytes | None:
        return self._conversation.seen.get(seat.file)

    def _meant(self, character: Someone) -> str | None:
        meant = (self._conversation.usual or None) if character is None else character
        return None if meant is None else str(meant)

    def _members(self, name: str) -> Iterable[Seat]:
        roster, group = self.roster, slug(name)
        groups = {HEROES: roster.present, VILLAINS: roster.villains}
        groups[EVERYONE] = groups[HEROES] + groups[VILLAINS]
        if group not in groups:
            return ([] if roster.named(name) else roster.numbered_under(name)) or [self.find(name)]
        for problem in roster.problems:
            self.warn(problem)
        return groups[group]

    def _note_doubles(self, seat: Seat) -> None:
        original = seat.original or seat
        if copies := [copy.file for copy in self.roster.copies_of(original)]:
            self.warn(
                f"{original.name} is in {listed([original.file, *copies])}. The first plays, and a "
                "copy is touched only when named by its file. Keep one, or give it another name."
            )
        with suppress(OSError):
            if seat.path.stat().st_nlink > 1:
                self.warn(
                    f"{seat.file} is a hard link, so its other names will not get what is saved. "
                    "To share a sheet between tables, use a symbolic link."
                )

    def _handle(self, seat: Seat) -> str | None:
        if self._is_elsewhere:
            return str(seat.path)
        is_alone = len(self.roster.characters) == 1 and not seat.original
        return None if is_alone else self.roster.handle(seat)
