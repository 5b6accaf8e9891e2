"""A command-line command, built from the declarations of its actions."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from nsbu_cli.actions.framework.action_registry import Action
from nsbu_cli.common.errors import UsageError
from nsbu_cli.common.parameters import Option, Parameter, ValueKind, parameters_of
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.parser.patterns import Signature

CustomHandler = Callable[..., None]  # Takes a CommandRun, then its own options.
SHORT_FLAGS = {"character": "-c", "yes": "-y"}
_CLI_ONLY_FLAGS = ("manual", "yes", "dir", "json")
# Command-line-only options, keyed by the action parameter that gives a command that option.
_CLI_OPTIONS_BY_PARAMETER = {
    "who": Parameter("all", bool, False, Option("Apply it to every hero who is not away.")),
    "faces": Parameter("manual", bool, False, Option("Use real dice, and ask for each number.")),
    "allow_fatal": Parameter("yes", bool, False, Option("Do not ask for confirmation.")),
}
_GLOBAL_OPTIONS = (
    Parameter("dir", str, None, Option("The table's folder.", "PATH")),
    Parameter("json", bool, False, Option("Print one JSON document, and ask nothing.")),
)


class Command:
    """A command that runs one of its actions, or a custom handler that asks or prints more."""

    def __init__(
        self,
        name: str,
        topic: str,
        actions: Sequence[Action[..., Any]],
        custom_handler: CustomHandler | None,
    ) -> None:
        self.name = name
        self.topic = topic
        self.actions = actions
        self.custom_handler = custom_handler
        self.custom_parameters = parameters_of(custom_handler) if custom_handler else {}

    @cached_property
    def options(self) -> Mapping[str, Parameter]:
        """The command's options, keyed by flag name without dashes."""
        parameters = [value for action in self.actions for value in action.parameters.values()]
        own = [
            _CLI_OPTIONS_BY_PARAMETER[value.name]
            for value in parameters
            if value.name in _CLI_OPTIONS_BY_PARAMETER
        ]
        options: dict[str, Parameter] = {}
        for value in (*parameters, *self.custom_parameters.values(), *own, *_GLOBAL_OPTIONS):
            if value.option_name:
                options.setdefault(value.option_name, value)
        return options

    @cached_property
    def summary(self) -> str:
        return self._doc.partition("Examples:")[0]

    @cached_property
    def examples(self) -> list[str]:
        return textwrap.dedent(self._doc.partition("Examples:\n")[2]).splitlines()

    @property
    def _doc(self) -> str:
        return (
            inspect.getdoc(self.actions[0].handler if self.actions else self.custom_handler) or ""
        )

    @cached_property
    def signatures(self) -> list[Signature]:
        """The parser's signatures: one for each action, or else one for the command itself."""
        options = {value.name: value for value in self.options.values()}
        extras = {*self.custom_parameters, *_CLI_ONLY_FLAGS}
        about = self.summary.partition("\n")[0]
        return [
            Signature(
                each.name,
                each.command_words,
                {**each.parameters, **options, **each.parameters},
                about,
                True,
                extras,
            )
            for each in self.actions
        ] or [Signature(self.name, [self.name], self.custom_parameters | options, about, False)]

    @property
    def argument_kind(self) -> ValueKind | tuple[str, ...] | None:
        """The kind of the first positional argument, if there is one."""
        values = self.signatures[0].parameters.values()
        return next((v.option.value_kind for v in values if v.is_argument and v.option), None)

    def to_action_request(self, parsed_request: Request) -> Request:
        """Drop command-line-only options, and pick the first action that accepts the rest."""
        extras = self.signatures[0].extras
        values = {
            name: value for name, value in parsed_request.values.items() if name not in extras
        }
        if parsed_request.values.get("manual"):
            values.setdefault("faces", ())
        actions = sorted(self.actions, key=lambda each: each.name != parsed_request.action)
        names = {*values, *(["character"] if parsed_request.character is not None else [])}
        action = next((each for each in actions if names <= each.parameters.keys()), None)
        if action is None and actions:
            flags = {value.name: f"--{word}" for word, value in self.options.items()}
            words = [
                flags.get(name, name) for name in (*parsed_request.values, *names - values.keys())
            ]
            raise UsageError(f"These options cannot be used together: {format_list(words)}.")
        return (
            request(action.name, parsed_request.character, **values) if action else parsed_request
        )


def flag_type(value: Parameter) -> Any:
    """Return the flag's type for Typer: bool, int, a list if it is repeatable, or else str."""
    if value.types in ([bool], [int]):
        return value.types[0]
    return list[str] if value.name == "character" or value.is_repeatable else str
