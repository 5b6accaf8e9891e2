"""Running one command: performing its requests, asking for input and printing results."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.context import RequestSession
from nsbu_cli.actions.framework.dispatch import perform, perform_all
from nsbu_cli.actions.framework.results import Changes, GroupRoll, RollResult, TurnOrder
from nsbu_cli.cli.command_formatting import CommandFormatter
from nsbu_cli.cli.output import print_json, print_stderr
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import ErrorCode, Refusal, UsageError
from nsbu_cli.common.parameters import REQUIRED
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import validate_text
from nsbu_cli.common.value_parsing import as_string_list, try_parse_int
from nsbu_cli.dice.face_sources import OutOfFaces, RandomFaces, parse_faces, validate_face
from nsbu_cli.storage.table_folder import find_table_folder, sheet_path
from nsbu_cli.views.roll_choices import (
    Choice,
    choices_after_roll,
    choices_in_json_order,
    follow_up_choices,
    group_choices,
)

if TYPE_CHECKING:
    from nsbu_cli.views.terminal.screen import Screen

Reply = TypeVar("Reply")


class CommandRun:
    request: Request  # What the command line asks for, if the command has an action.

    def __init__(
        self,
        state: CliState,
        character: str | None = None,
        folder: str | None = None,
    ) -> None:
        self.state = state
        self.as_json = state.as_json
        self.skips_confirmation = False  # Set by --yes.
        self.asks_for_faces = False  # Set by --manual.
        self.session = RequestSession(state.default_character)
        self._table_folder = find_table_folder(folder or state.folder)
        default_character = None if state.at_prompt else state.default_character
        self._sheet_file = sheet_path(default_character if character is None else character)
        self.command_formatter = CommandFormatter(state.at_prompt, folder, self._sheet_file)
        self._warned: set[str] = set()

    @property
    def folder(self) -> Path:
        return self._sheet_file.parent if self._sheet_file else self._table_folder

    @property
    def interactive(self) -> bool:
        """Whether a person is at the terminal to answer questions."""
        return not self.as_json and self.state.at_terminal

    @cached_property
    def screen(self) -> "Screen":
        from nsbu_cli.views.terminal.screen import Screen  # JSON needs no rich, which is slow.

        return Screen(self.command_formatter, at_prompt=self.state.at_prompt)

    def perform(self, request: Request) -> Any:
        """Perform a request without asking or printing anything."""
        return perform(request, self._table_folder, session=self.session)

    def perform_and_show(self, request: Request | None = None) -> Any:
        """Perform a request, by default the command's own, and print its result."""
        return self.perform_and_show_all([request or self.request])[0]

    def perform_and_show_all(self, requests: Sequence[Request]) -> list[Any]:
        """Perform the requests atomically, and print the results. Ask for input between tries."""
        requests = [*map(self._prepare_request, requests)]
        while True:
            try:
                several = requests[1:] and perform_all(requests, self._table_folder, self.session)
                results = several or [self.perform(requests[0])]
            except Refusal as refusal:
                index = refusal.position or 0
                if (answered := self._ask_for_missing_value(requests[index], refusal)) is None:
                    raise
                requests[index] = answered
            else:
                self.show_results(*results)
                return results

    def show_results(self, *results: Any) -> None:
        """Print the results of one line, numbering their choices in a single list."""
        self.print_warnings()
        choices: list[Choice] = []
        for result in results:
            if isinstance(result, RollResult) and result.is_new:
                character = result.character
                print_stderr(
                    f"There was no character yet, so nsbu made {character.name} in {character.path}"
                )
            if self.as_json:
                for notice in getattr(result, "json_warnings", ()):  # The JSON omits them.
                    self.warn(notice, *notice.steps)
            else:
                self.screen.choices_shown = len(choices)
                self.screen.show_result(result)
            if self.state.at_prompt:
                self.state.choices = choices = [*choices, *self._choices_for(result)]
        if self.as_json:
            documents = [result.as_json() for result in results]
            print_json({"results": documents} if results[1:] else documents[0])

    def warn(self, message: str, *steps: Request) -> None:
        if message not in self._warned:
            self._warned.add(message)
            print_stderr(f"Warning: {self.command_formatter.append_suggestion(message, steps)}")

    def print_warnings(self) -> None:
        for notice in self.session.warnings:
            self.warn(notice, *notice.steps)

    def ask(self, question: str, parse: Callable[[str], Reply], default: str = "") -> Reply:
        """Ask until `parse` accepts the answer."""
        if self.as_json or (self.state.at_prompt and not self.state.at_terminal):
            raise Refusal("nsbu cannot ask questions here. Give the values in the command.")
        self.print_warnings()
        self.session.has_prompted = True
        while True:
            try:
                print_stderr(f"{question} [{default}]: " if default else f"{question}: ", end="")
                answer = input().removeprefix("\ufeff").strip()
            except (EOFError, KeyboardInterrupt):
                print_stderr("")
                raise Refusal("Not every question was answered, so nothing was saved.") from None
            if not self.state.at_terminal:
                print_stderr(answer)
            try:
                return parse(answer or default)
            except Refusal as refusal:
                print_stderr(f"  {self.command_formatter.format_refusal(refusal)}")
                if self.state.at_terminal:
                    print_stderr("  Ctrl-C leaves these questions, and saves nothing.")

    def confirm(self, question: str, default: str) -> None:
        if not self.ask(f"{question} (y/n)", _parse_yes_no, default):
            raise Refusal("Nothing was changed.")

    def _prepare_request(self, request: Request) -> Request:
        """Check required arguments, parse real dice, and tell the action whether it may ask."""
        parameters, values = action_named(request.action).parameters, dict[str, object]()
        for value in parameters.values():
            if value.default is REQUIRED and value.option and value.name not in request.values:
                raise UsageError(f"Missing argument {value.option.example}. {value.option.help}")
        if self.asks_for_faces and self.as_json:
            raise UsageError(
                "--manual asks questions, so it cannot be used with --json. Use --faces."
            )
        for name in ("faces", "their_faces"):
            if request.values.get(name):
                values[name] = parse_faces(",".join(as_string_list(request.values[name])), name)
        if "keep_real" in parameters:
            values["keep_real"] = self.asks_for_faces or self.interactive
        if "allow_fatal" in parameters:
            values["allow_fatal"] = self.skips_confirmation or not self.interactive
        return request.giving(**values)

    def _ask_for_missing_value(self, request: Request, refusal: Refusal) -> Request | None:
        """Ask for what a refused request lacked. Return the completed request, or None."""
        if isinstance(refusal, OutOfFaces) and (self.asks_for_faces or self.interactive):
            question = f"Number on the d{refusal.size} (Enter lets nsbu roll it)"
            face = self.ask(question, partial(_parse_or_roll_face, refusal.size))
            return request.giving(**{refusal.name: [*request.values.get(refusal.name, ()), face]})
        if refusal.code is ErrorCode.FATAL_CHOICE:
            self.confirm(f"{refusal} Go on?", default="n")
            return request.giving(allow_fatal=True)
        if refusal.code is ErrorCode.NEEDS_CONSEQUENCE and self.interactive:
            return request.giving(consequence=self.ask("The permanent consequence", validate_text))
        return None

    def _choices_for(self, result: object) -> list[Choice]:
        """List a result's numbered choices, in the order of the JSON or of the screen."""
        if isinstance(result, Changes | TurnOrder):
            return follow_up_choices(result.follow_ups)
        if isinstance(result, RollResult) and self.as_json:
            return [choice for side in result.sides for choice in choices_in_json_order(side)]
        if isinstance(result, RollResult):
            return choices_after_roll(result, with_criticals=True)
        if not isinstance(result, GroupRoll):
            return []
        if not self.as_json:
            return [choice for roll in result.rolls for choice in group_choices(roll)]
        counted = ((roll, choices_in_json_order(roll)) for roll in result.rolls)
        return [
            c
            for roll, choices in counted
            for c in choices
            if roll.passed is False or c.is_follow_up
        ]


def _parse_yes_no(answer: str) -> bool:
    if answer.lower() not in ("y", "yes", "n", "no"):
        raise Refusal("Answer y or n.")
    return answer.lower().startswith("y")


def _parse_or_roll_face(size: int, answer: str) -> int:
    if not answer:
        return RandomFaces().throw(size)
    if (face := try_parse_int(answer)) is None:
        raise Refusal(f"Type the number that the d{size} shows, from 1 to {size}.")
    return validate_face(size, face)
