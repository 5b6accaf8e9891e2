"""One run of one command: its referee, its character, and its way to the user."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from nsbu_cli.cli.hints import Hints
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.process import Sitting
from nsbu_cli.referee.action import Conversation
from nsbu_cli.referee.base import Base
from nsbu_cli.table.folder import find_folder, sheet_path
from nsbu_cli.words.errors import WayOut

if TYPE_CHECKING:
    from nsbu_cli.cli.screen import Screen
    from nsbu_cli.views.terminal.style import View


Topic = TypeVar("Topic", bound=Base)


class Call:
    def __init__(
        self,
        sitting: Sitting,
        character: str | None = None,
        folder: str | None = None,
        as_json: bool = False,
    ) -> None:
        self.sitting = sitting
        self.as_json = as_json or sitting.as_json
        self.character = sitting.speaker if character is None else character
        self.conversation = Conversation()
        self._folder = folder or sitting.folder
        usual = None if sitting.in_play else sitting.usual_character
        self._sheet_file = sheet_path(usual if character is None else character)
        self.hint = Hints(sitting.in_play, folder, self._sheet_file)
        self._warned: set[str] = set()

    def referee(self, topic: type[Topic]) -> Topic:
        return topic(self._table, self.sitting.usual_character, conversation=self.conversation)

    @property
    def folder(self) -> Path:
        return self._sheet_file.parent if self._sheet_file else self._table

    @cached_property
    def _table(self) -> Path:
        return find_folder(self._folder)

    @cached_property
    def screen(self) -> "Screen":
        from nsbu_cli.cli.screen import Screen  # Rich is slow to import, and JSON needs none.

        return Screen()

    @property
    def interactive(self) -> bool:
        """Whether a question may be put that nobody asked for."""
        return not self.as_json and self.sitting.at_terminal

    def answer(self, document: object, view: Callable[[], "View"]) -> None:
        self.give_warnings()
        if self.as_json:
            print_json(document)
        else:
            self.screen.show(view())

    def warn(self, message: str, *steps: WayOut) -> None:
        if message not in self._warned:
            self._warned.add(message)
            print_aside(f"Warning: {self.hint.ending_with(message, steps)}")

    def give_warnings(self) -> None:
        for notice in self.conversation.warnings:
            self.warn(notice, *notice.steps)

    def now_active(self) -> None:
        """Let a newly active character take over from the one that play was opened with."""
        if self.sitting.in_play:
            self.sitting.usual_character = None
        elif self.sitting.usual_character:
            self.warn("NSBU_CHARACTER is set, and counts before the active character.")
