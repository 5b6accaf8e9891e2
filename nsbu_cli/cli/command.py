"""A command of the terminal, made from the declarations of its actions."""

import inspect
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

from nsbu_cli.actions.framework.action_registry import Action
from nsbu_cli.common.errors import Misuse
from nsbu_cli.common.parameters import Holds, Option, Value, values_of
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.parser.patterns import Signature

Dialogue = Callable[..., None]  # It takes a Run, and then any options of its own.
SHORT_FLAGS = {"character": "-c", "yes": "-y"}
_SWITCHES = ("manual", "yes", "dir", "json")
# The terminal's own options, each for the commands whose actions take the value named before it.
_OWN_OPTIONS = {
    "who": Value("all", bool, False, Option("For every hero who is not away.")),
    "faces": Value("manual", bool, False, Option("Ask for each face of real dice.")),
    "allow_fatal": Value("yes", bool, False, Option("Do not ask for confirmation.")),
}
_FOR_EVERY_COMMAND = (
    Value("dir", str, None, Option("The table's folder.", "PATH")),
    Value("json", bool, False, Option("Print one JSON document, and ask nothing.")),
)


class Command:
    """It may stand for several actions, and may have a dialogue that asks or prints more."""

    def __init__(
        self, name: str, topic: str, actions: Sequence[Action[..., Any]], dialogue: Dialogue | None
    ) -> None:
        self.name = name
        self.topic = topic
        self.actions = actions
        self.dialogue = dialogue
        self.dialogue_values = values_of(dialogue) if dialogue else {}

    @cached_property
    def options(self) -> Mapping[str, Value]:
        """By the word for each."""
        taken = [value for action in self.actions for value in action.values.values()]
        own = [_OWN_OPTIONS[value.name] for value in taken if value.name in _OWN_OPTIONS]
        options: dict[str, Value] = {}
        for value in (*taken, *self.dialogue_values.values(), *own, *_FOR_EVERY_COMMAND):
            if value.word:
                options.setdefault(value.word, value)
        return options

    @cached_property
    def summary(self) -> str:
        return self._doc.partition("Examples:")[0]

    @cached_property
    def examples(self) -> list[str]:
        return textwrap.dedent(self._doc.partition("Examples:\n")[2]).splitlines()

    @property
    def _doc(self) -> str:
        return inspect.getdoc(self.actions[0].handler if self.actions else self.dialogue) or ""

    @cached_property
    def signatures(self) -> list[Signature]:
        """For the parser: one for each action, or else one for the command itself."""
        options = {value.name: value for value in self.options.values()}
        extras = {*self.dialogue_values, *_SWITCHES}
        about = self.summary.partition("\n")[0]
        return [
            Signature(
                each.name,
                each.words,
                {**each.values, **options, **each.values},
                about,
                True,
                extras,
            )
            for each in self.actions
        ] or [Signature(self.name, [self.name], self.dialogue_values | options, about, False)]

    @property
    def argument_holds(self) -> Holds | tuple[str, ...] | None:
        """What its first positional argument holds."""
        values = self.signatures[0].parameters.values()
        return next((v.option.holds for v in values if v.is_argument and v.option), None)

    def request(self, asked: Request) -> Request:
        """The request without the terminal's own options, for the first action that takes it."""
        extras = self.signatures[0].extras
        values = {name: value for name, value in asked.values.items() if name not in extras}
        if asked.values.get("manual"):
            values.setdefault("faces", ())
        actions = sorted(self.actions, key=lambda each: each.name != asked.action)
        names = {*values, *(["character"] if asked.character is not None else [])}
        action = next((each for each in actions if names <= each.values.keys()), None)
        if action is None and actions:
            flags = {value.name: f"--{word}" for word, value in self.options.items()}
            words = [flags.get(name, name) for name in (*asked.values, *names - values.keys())]
            raise Misuse(f"These do not go together here: {listed(words)}.")
        return request(action.name, asked.character, **values) if action else asked


def flag_type(value: Value) -> Any:
    """What its flag gives: a bool, an int, a list if it may be repeated, or else text."""
    if value.types in ([bool], [int]):
        return value.types[0]
    return list[str] if value.name == "character" or value.is_repeatable else str
