"""One run of one command: its request, its questions and its answer."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.context import Conversation
from nsbu_cli.actions.framework.dispatch import perform, perform_all
from nsbu_cli.actions.framework.results import Changes, GroupRoll, RollResult
from nsbu_cli.cli.command_formatting import Hints
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.parameters import REQUIRED
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import plain_text
from nsbu_cli.common.value_parsing import as_integer, several
from nsbu_cli.dice.face_sources import OutOfFaces, RandomFaces, face_on, read_faces
from nsbu_cli.storage.table_folder import find_folder, sheet_path
from nsbu_cli.views.roll_choices import (
    Choice,
    choices_after,
    due_choices,
    group_choices,
    numbered_in_json,
)

if TYPE_CHECKING:
    from nsbu_cli.views.terminal.screen import Screen

Reply = TypeVar("Reply")


class Run:
    request: Request  # What the command line asks for, if the command has an action.

    def __init__(
        self,
        sitting: Sitting,
        character: str | None = None,
        folder: str | None = None,
    ) -> None:
        self.sitting = sitting
        self.as_json = sitting.as_json
        self.is_sure = False  # Whether to ask for no confirmation.
        self.is_manual = False  # Whether to ask for each face.
        self.conversation = Conversation(sitting.usual_character)
        self._table = find_folder(folder or sitting.folder)
        usual = None if sitting.in_play else sitting.usual_character
        self._sheet_file = sheet_path(usual if character is None else character)
        self.hint = Hints(sitting.in_play, folder, self._sheet_file)
        self._warned: set[str] = set()

    @property
    def folder(self) -> Path:
        return self._sheet_file.parent if self._sheet_file else self._table

    @property
    def interactive(self) -> bool:
        """Whether a question may be put that nobody asked for."""
        return not self.as_json and self.sitting.at_terminal

    @cached_property
    def screen(self) -> "Screen":
        from nsbu_cli.views.terminal.screen import Screen  # JSON needs no rich, which is slow.

        return Screen(self.hint, in_play=self.sitting.in_play)

    def perform(self, request: Request) -> Any:
        """Carry out a request as it is."""
        return perform(request, self._table, conversation=self.conversation)

    def carry_out(self, request: Request | None = None) -> Any:
        """Carry out a request and show its result."""
        return self.carry_out_all([request or self.request])[0]

    def carry_out_all(self, requests: Sequence[Request]) -> list[Any]:
        """All are saved, or none. No lock is held while a person is asked for something."""
        requests = [*map(self._prepared, requests)]
        while True:
            try:
                several = requests[1:] and perform_all(requests, self._table, self.conversation)
                results = several or [self.perform(requests[0])]
            except Refusal as refusal:
                place = refusal.position or 0
                if (answered := self._with_an_answer(requests[place], refusal)) is None:
                    raise
                requests[place] = answered
            else:
                self.answer(*results)
                return results

    def answer(self, *results: Any) -> None:
        """Show the results of one line. Their numbered choices make one list."""
        self.give_warnings()
        picks: list[Choice] = []
        for result in results:
            if isinstance(result, RollResult) and result.is_new:
                who = result.character
                print_aside(f"There was no character yet, so nsbu made {who.name} in {who.path}")
            if self.as_json:
                for notice in getattr(result, "doubts", ()):  # The JSON has no place for them.
                    self.warn(notice, *notice.steps)
            else:
                self.screen.choices_shown = len(picks)
                self.screen.show_result(result)
            if self.sitting.in_play:
                self.sitting.picks = picks = [*picks, *self._picks_in(result)]
        if self.as_json:
            documents = [result.as_json() for result in results]
            print_json({"results": documents} if results[1:] else documents[0])

    def warn(self, message: str, *steps: Request) -> None:
        if message not in self._warned:
            self._warned.add(message)
            print_aside(f"Warning: {self.hint.ending_with(message, steps)}")

    def give_warnings(self) -> None:
        for notice in self.conversation.warnings:
            self.warn(notice, *notice.steps)

    def ask(self, question: str, read: Callable[[str], Reply], default: str = "") -> Reply:
        """Ask until `read` accepts the answer."""
        if self.as_json or (self.sitting.in_play and not self.sitting.at_terminal):
            raise Refusal("nsbu cannot ask questions here. Give the values in the command.")
        self.give_warnings()
        self.conversation.waited = True
        while True:
            try:
                print_aside(f"{question} [{default}]: " if default else f"{question}: ", end="")
                answer = input().removeprefix("\ufeff").strip()
            except (EOFError, KeyboardInterrupt):
                print_aside("")
                raise Refusal("Stopped before the last answer. Nothing was saved.") from None
            if not self.sitting.at_terminal:
                print_aside(answer)
            try:
                return read(answer or default)
            except Refusal as refusal:
                print_aside(f"  {self.hint.worded(refusal)}")
                if self.sitting.at_terminal:
                    print_aside("  Ctrl-C leaves these questions, and saves nothing.")

    def confirm(self, question: str, default: str) -> None:
        if not self.ask(f"{question} (y/n)", _read_yes, default):
            raise Refusal("Nothing was changed.")

    def _prepared(self, request: Request) -> Request:
        """With real dice read, and with the action told what can be asked about."""
        takes, values = action_named(request.action).values, dict[str, object]()
        for value in takes.values():
            if value.default is REQUIRED and value.option and value.name not in request.values:
                raise Misuse(f"Missing argument {value.option.example}. {value.option.help}")
        if self.is_manual and self.as_json:
            raise Misuse("--manual asks questions, so it does not go with --json. Use --faces.")
        for name in ("faces", "their_faces"):
            if request.values.get(name):
                values[name] = read_faces(",".join(several(request.values[name])), name)
        if "keep_real" in takes:
            values["keep_real"] = self.is_manual or self.interactive
        if "allow_fatal" in takes:
            values["allow_fatal"] = self.is_sure or not self.interactive
        return request.giving(**values)

    def _with_an_answer(self, request: Request, refusal: Refusal) -> Request | None:
        """The request again, with what it lacked, if that is something a person can be asked."""
        if isinstance(refusal, OutOfFaces) and (self.is_manual or self.interactive):
            question = f"Face of the d{refusal.size} (Enter rolls it)"
            face = self.ask(question, partial(_read_face, refusal.size))
            return request.giving(**{refusal.name: [*request.values.get(refusal.name, ()), face]})
        if refusal.code is Code.FATAL_CHOICE:
            self.confirm(f"{refusal} Go on?", default="n")
            return request.giving(allow_fatal=True)
        if refusal.code is Code.NEEDS_CONSEQUENCE and self.interactive:
            return request.giving(consequence=self.ask("The permanent consequence", plain_text))
        return None

    def _picks_in(self, result: object) -> list[Choice]:
        """A program counts the options of its JSON, and a person the choices on the screen."""
        if isinstance(result, Changes):
            return due_choices(result.follow_ups)
        if isinstance(result, RollResult) and self.as_json:
            return [choice for side in result.sides for choice in numbered_in_json(side)]
        if isinstance(result, RollResult):
            return choices_after(result, with_criticals=True)
        if not isinstance(result, GroupRoll):
            return []
        if not self.as_json:
            return [choice for roll in result.rolls for choice in group_choices(roll)]
        counted = ((roll, numbered_in_json(roll)) for roll in result.rolls)
        return [c for roll, choices in counted for c in choices if roll.passed is False or c.is_due]


def _read_yes(answer: str) -> bool:
    if answer.lower() not in ("y", "yes", "n", "no"):
        raise Refusal("Answer y or n.")
    return answer.lower().startswith("y")


def _read_face(size: int, answer: str) -> int:
    if not answer:
        return RandomFaces().throw(size)
    if (face := as_integer(answer)) is None:
        raise Refusal(f"Type the face of the d{size}, from 1 to {size}.")
    return face_on(size, face)
