"""One run of one command: its table, its character, and its way to the user."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TypeVar

from rich.console import RenderableType

from nsbu_cli.cli.output import Screen, print_aside, print_json
from nsbu_cli.cli.process import Sitting
from nsbu_cli.rules.sheets.cautions import cautions
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.draft import Draft
from nsbu_cli.table.folder import find_folder, sheet_path
from nsbu_cli.table.roster import Roster, Seat
from nsbu_cli.table.table import Table
from nsbu_cli.views.terminal.style import Hint, shell_word
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.text import listed

Result = TypeVar("Result")


class Call:
    def __init__(
        self,
        sitting: Sitting,
        command: str,
        character: str | None = None,
        folder: str | None = None,
        as_json: bool = False,
    ) -> None:
        self.sitting = sitting
        self.command = command
        self.as_json = as_json or sitting.as_json
        self.named = sitting.speaker if character is None else character
        self.character = (sitting.usual_character or None) if self.named is None else self.named
        self.asked = False
        self._given_folder = folder
        # Play names characters by their files, which are always those of its own table.
        self._sheet_file = sheet_path(character if sitting.in_play else self.character)
        self._roster: Roster | None = None
        self._taken: dict[str, bytes | None] = {}
        self._used: dict[str, Sheet] = {}
        self._warned: set[str] = set()

    @cached_property
    def table(self) -> Table:
        if self._sheet_file:
            return Table(self._sheet_file.parent, self.warn)
        return Table(find_folder(self._given_folder or self.sitting.folder), self.warn)

    @cached_property
    def screen(self) -> Screen:
        return Screen()

    @property
    def interactive(self) -> bool:
        """Whether a question may be put that nobody asked for."""
        return self.sitting.at_terminal and not self.as_json

    def read(self) -> Roster:
        self._roster = self.table.read()
        return self._roster

    def change(self, apply: Callable[[Draft], Result]) -> Result:
        def remembering(draft: Draft) -> Result:
            self._roster = draft.roster
            return apply(draft)

        return self.table.change(self.command, remembering)

    def revising(self, revise: Callable[[Sheet], Sheet]) -> Callable[[Draft], tuple[Seat, Sheet]]:
        """A change to this call's character, which gives the seat and the new sheet."""

        def apply(draft: Draft) -> tuple[Seat, Sheet]:
            seat = self.who(draft.roster)
            sheet = revise(seat.sheet)
            draft.put(seat, sheet)
            self._used[seat.file] = sheet
            return seat, sheet

        return apply

    def change_sheet(self, revise: Callable[[Sheet], Sheet]) -> tuple[Seat, Sheet]:
        return self.change(self.revising(revise))

    def find(self, roster: Roster, typed: str) -> Seat:
        if self._sheet_file and typed == self.character:
            return roster.in_file(self._sheet_file.name)
        return roster.find(typed)

    def named_seat(self, roster: Roster) -> Seat | None:
        """Who this very line names, whoever is active."""
        return None if self.named is None else self.find(roster, self.named)

    def has_someone(self, roster: Roster) -> bool:
        """False only at an empty table where nobody was asked for."""
        return self.character is not None or bool(roster.characters)

    def who(self, roster: Roster) -> Seat:
        if self.character is None:
            return self.take(roster.default())
        return self.take(self.find(roster, self.character))

    def last_roller(self, roster: Roster) -> Seat:
        seats = [roster.seats[file] for file in roster.state.rollers if file in roster.seats]
        if self.character is not None or not seats:
            return self.who(roster)
        if len(seats) > 1:
            names = listed((seat.name for seat in seats), "or")
            raise Refusal(f"Several rolled together. Say whose roll with -c: {names}.")
        return self.take(seats[0])

    def everyone(self, roster: Roster) -> list[Seat]:
        for problem in roster.problems:
            self.warn(problem)
        return [self.take(seat) for seat in roster.playable]

    def one_or_all(self, roster: Roster, everyone: bool) -> list[Seat]:
        seats = self.everyone(roster) if everyone else [self.who(roster)]
        if not seats:
            raise roster.nobody_here()
        return seats

    def now_active(self, seat: Seat) -> None:
        """Let a newly active character take over from the one that play was opened with."""
        self._used.setdefault(seat.file, seat.sheet)
        if self.sitting.in_play:
            self.sitting.usual_character = None
        elif self.sitting.usual_character:
            self.warn("NSBU_CHARACTER is set, and counts before the active character.")

    def take(self, seat: Seat) -> Seat:
        """Use this sheet. Answers given about an earlier state of it must not be saved."""
        if self.asked and self._taken.get(seat.file) != seat.content:
            raise Refusal(
                f"{seat.name}'s sheet changed while nsbu waited for your answer. "
                "Nothing was saved; run the command again."
            )
        self._taken[seat.file] = seat.content
        self._used[seat.file] = seat.sheet
        return seat

    def give_cautions(self) -> None:
        """About the sheets as the command leaves them, so that a fault just mended is not named."""
        for file, sheet in self._used.items():
            for caution in cautions(sheet):
                self.warn(f"In {file}, {caution}")

    def warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            print_aside(f"Warning: {message}")

    def answer(self, document: object, view: Callable[[], Iterable[RenderableType]]) -> None:
        if self.as_json:
            print_json(document)
        else:
            self.screen.show(view())

    def hint_for(self, seat: Seat | None) -> Hint:
        return lambda words: self.command_line(words, seat)

    def command_line(self, words: str, seat: Seat | None = None) -> str:
        """The exact line that runs a command for this character at this table."""
        line = words if self.sitting.in_play else f"nsbu {words}"
        if words.startswith("dice "):
            return line
        if self._sheet_file:
            path = self._sheet_file.parent
            flag, place = ("-c", path / seat.file) if seat else ("--dir", path)
            return f"{line} {flag} {shell_word(str(place))}"
        if seat and self._roster and len(self._roster.characters) > 1:
            line += f" -c {self.handle(seat)}"
        return f"{line} --dir {shell_word(self._given_folder)}" if self._given_folder else line

    def handle(self, seat: Seat) -> str:
        return shell_word(self._roster.handle(seat) if self._roster else seat.file)

    def with_way_out(self, refusal: Refusal) -> Refusal:
        """The refusal, ending with the command that it suggests."""
        if refusal.fix is None:
            return refusal
        seat = self._roster.named(refusal.about) if self._roster and refusal.about else None
        return type(refusal)(f"{refusal}\nTry: {self.command_line(refusal.fix, seat)}")
