"""One call to the referee: its table, who it is about, and its warnings."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from nsbu_cli.referee.results import Character, Warnings
from nsbu_cli.rules.checks.verdict import verdict_on
from nsbu_cli.rules.sheets.cautions import cautions
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import sheet_path
from nsbu_cli.table.journal.entry import Entry
from nsbu_cli.table.roster import Roster
from nsbu_cli.table.seat import Seat
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Misuse, Notice, Refusal, WayOut, way
from nsbu_cli.words.names import slug
from nsbu_cli.words.text import listed, quoted
from nsbu_cli.words.values import comma_list, several

Result = TypeVar("Result")
Who = str | os.PathLike[str] | None  # A name, a file of the table, or the path of a sheet.
Group = str | Sequence[str] | None
HEROES, VILLAINS, EVERYONE = "heroes", "villains", "everyone"


class Conversation:
    """What a front end that asks questions keeps from one call to the next."""

    def __init__(self) -> None:
        self.warnings: list[Notice] = []
        self.seen: dict[str, bytes | None] = {}
        self.waited = False  # Whether a question has been put since those sheets were seen.
        self.saved: list[str] = []  # The ids of the entries.
        self.guard: Callable[[Roster, Seat], None] | None = None  # May refuse the use of a sheet.


class Action:
    def __init__(self, folder: Path, named: Who, usual: Who, conversation: Conversation) -> None:
        self.named = None if named is None else str(named)
        self.character = self.named if named is not None or not usual else str(usual)
        self._sheet_file = sheet_path(self.character)
        self.table = Table(self._sheet_file.parent if self._sheet_file else folder, self.warn)
        self._is_elsewhere = self.table.folder != folder
        self._conversation = conversation
        self._roster: Roster | None = None
        self._used: dict[str, Sheet] = {}
        self._warnings: list[Notice] = []

    def read(self, *, settled: bool = True) -> Roster:
        """Unless `settled`, no lock is taken and nothing is written."""
        self._roster = self.table.read() if settled else self.table.peek()
        return self._roster

    def change(
        self, command: str, apply: Callable[[Draft], Result], *, allow_fatal: bool = True
    ) -> Result:
        """Run `apply`, which may be called again, and save what it drafts."""

        def plan(roster: Roster) -> tuple[Entry | None, tuple[Draft, Result]]:
            draft = Draft(roster, command)
            result = apply(draft)
            if not allow_fatal and (dying := draft.newly_dying()):
                raise fatal_choice(dying)
            return draft.entry(), (draft, result)

        draft, result = self.transact(plan)
        self._used |= draft.sheets
        return result

    def transact(self, plan: Callable[[Roster], tuple[Entry | None, Result]]) -> Result:
        def remembering(roster: Roster) -> tuple[Entry | None, Result]:
            self._roster = roster
            return plan(roster)

        result = self.table.transact(remembering)
        self._conversation.saved += self.table.saved
        return result

    def find(self, roster: Roster, typed: str) -> Seat:
        file = self._sheet_file and sheet_path(typed)
        is_here = file and file.parent == roster.folder
        return roster.in_file(file.name) if file and is_here else roster.find(typed)

    def named_seat(self, roster: Roster) -> Seat | None:
        """Who this very call names, whoever is active."""
        return None if self.named is None else self.find(roster, self.named)

    def has_someone(self, roster: Roster) -> bool:
        """False only at an empty table where nobody was asked for."""
        return self.character is not None or bool(roster.characters)

    def who(self, roster: Roster) -> Seat:
        if self.character is None:
            seat = self.take(roster.default())
            if seat.sheet.away:
                self.warn(f"{seat.name} is away, but still the active character.")
            return seat
        return self.take(self.find(roster, self.character))

    def last_roller(self, roster: Roster) -> Seat:
        rollers = roster.state.rollers
        if self.character is not None or not rollers:
            return self.who(roster)
        seats = [roster.by_who[who] for who in rollers if who in roster.by_who]
        if not seats:
            message = "Whoever rolled last has left the table. Say whose roll with `character`."
            raise Refusal(message, "who", names=["character"])
        seats = _side_to_act(seats) if len(seats) == 2 else seats
        if len(seats) > 1:
            names = listed((seat.name for seat in seats), "or")
            message = f"Several rolled together. Say whose roll with `character`: {names}."
            raise Refusal(message, "who", names=["character"])
        return self.take(seats[0])

    def everyone(self, roster: Roster) -> list[Seat]:
        for problem in roster.problems:
            self.warn(problem)
        return [self.take(seat) for seat in roster.playable]

    def one_or_group(self, roster: Roster, group: Group) -> list[Seat]:
        if group is None:
            return [self.who(roster)]
        if self.named is not None:
            raise Misuse("Name one character or a group, not both.")
        names = [part for text in several(group) for part in _names_in(roster, text)]
        seats = {seat: None for name in names for seat in self._members(roster, name)}
        if not roster.playable:
            raise roster.nobody_here()
        if not seats:
            message = f"Nobody at the table is among {quoted(', '.join(names))}."
            raise Refusal(message, "nobody", way("party"))
        return [self.take(seat) for seat in seats]

    def _members(self, roster: Roster, name: str) -> list[Seat]:
        group = slug(name)
        if group not in (HEROES, VILLAINS, EVERYONE):
            return [roster.find(name)]
        for problem in roster.problems:
            self.warn(problem)
        return roster.present * (group != VILLAINS) + roster.villains * (group != HEROES)

    def take(self, seat: Seat) -> Seat:
        """Use this sheet. Answers given about an earlier state of it must not be saved."""
        seen = self._conversation.seen
        if self._conversation.guard and self._roster:
            self._conversation.guard(self._roster, seat)
        if self._conversation.waited and seen.get(seat.file) != seat.content:
            raise Refusal(
                f"{seat.name}'s sheet changed while nsbu waited for your answer. "
                "Nothing was saved; run the command again.",
                "sheet-changed",
            )
        seen[seat.file] = seat.content
        self._note_doubles(seat)
        self._used[seat.file] = seat.sheet
        return seat

    def describe(self, seat: Seat, sheet: Sheet | None = None) -> Character:
        return Character(sheet or seat.sheet, seat.path, self._handle(seat))

    def warn(self, message: str, *steps: WayOut) -> None:
        if message not in self._warnings:
            self._warnings.append(Notice(message, *map(self.addressed, steps)))
            self._conversation.warnings.append(self._warnings[-1])

    def finish(self) -> Warnings:
        """Cautions are about the sheets as they are left, so a fault just mended is not named."""
        for file, sheet in self._used.items():
            for caution in cautions(sheet):
                self.warn(f"In {file}, {caution}", *caution.steps)
        return tuple(self._warnings)

    def addressed(self, way_out: WayOut) -> WayOut:
        """The rules know a character by name. A caller needs a word that finds no other."""
        if not (self._roster and way_out.character):
            return way_out
        files = [file for file, sheet in self._used.items() if sheet.name == way_out.character]
        seat = self._roster.in_file(files[0]) if files else self._roster.named(way_out.character)
        return way_out._replace(character=self._handle(seat)) if seat else way_out

    def _note_doubles(self, seat: Seat) -> None:
        original = seat.original or seat
        if (
            copies := [copy.file for copy in self._roster.copies_of(original)]
            if self._roster
            else []
        ):
            self.warn(
                f"{original.name} is in {listed([original.file, *copies])}. The first plays, and a "
                "copy is touched only when named by its file. Keep one, or give it another name."
            )
        with suppress(OSError):
            if seat.path.stat().st_nlink > 1:
                self.warn(
                    f"{seat.file} is a hard link, which saving parts from its other names. "
                    "To share a sheet between tables, use a symbolic link."
                )

    def _handle(self, seat: Seat) -> str | None:
        if self._is_elsewhere:
            return str(seat.path)
        roster = self._roster
        return (
            roster.handle(seat)
            if roster and (len(roster.characters) > 1 or seat.original)
            else None
        )


def _names_in(roster: Roster, text: str) -> list[str]:
    return [text] if roster.named(text) else comma_list(text)


def _side_to_act(pair: list[Seat]) -> list[Seat]:
    """Of a contest: the hero if only one side is, and else the side that is losing."""
    sides = {}
    for seat, other in (pair, pair[::-1]):
        roll = None if seat.problem else seat.sheet.live_roll
        if roll and roll.contest and roll.contest.rival == other.who:
            sides[seat] = seat.sheet.villain, bool(verdict_on(roll, seat.sheet.ruleset).passed)
    if not sides:
        return pair
    heroes = [seat for seat in pair if not seat.says("villain")]
    return heroes if len(heroes) == 1 else [min(sides, key=sides.__getitem__)]


def fatal_choice(names: Sequence[str]) -> Refusal:
    return Refusal(f"That is a fatal injury for {listed(names)}.", "fatal-choice")
