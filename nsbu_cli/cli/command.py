"""A command of the terminal, made from the declarations of its actions."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from nsbu_cli.actions.context import HEROES
from nsbu_cli.actions.declaration import Action
from nsbu_cli.cli.completion import completer
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.options import Option, Value, values_of
from nsbu_cli.words.requests import Request
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import Quoted

Dialogue = Callable[..., None]  # It takes a Run, and then any options of its own.
HELP: dict[str, Any] = {"help_option_names": ["-h", "--help"]}
_NEGATIVE = re.compile(r"-(?:[0-9(]|[dD][0-9%]|$)")
_SHORT_FLAGS = {"character": "-c", "yes": "-y"}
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

    def read_flags(self, words: Sequence[str]) -> tuple[list[str], dict[str, Any] | None]:
        """The words that are no flags, and the values that the flags give: None after help."""
        said, flags, rest = [], [], iter(words)
        for word in rest:
            if isinstance(word, Quoted) or not word.startswith("-") or _NEGATIVE.match(word):
                said.append(word)
            elif word == "--":
                said += map(Quoted, rest)
            else:
                flags += [word, *islice(rest, self._takes_a_value(word))]
        if not flags:
            return said, {}
        given = self.parser.main(flags, f"nsbu {self.name}", standalone_mode=False, **HELP)
        return said, given if isinstance(given, dict) else None

    def request(self, actions: Sequence[Action[..., Any]], given: Mapping[str, Any]) -> Request:
        """For the first of these actions that takes all the values."""
        values = {name: value for name, value in given.items() if name not in self.dialogue_values}
        if values.pop("all", False):
            if "who" in values:
                raise Misuse("Give --all or --who, not both.")
            values["who"] = HEROES
        action = next((each for each in actions if values.keys() <= each.values.keys()), None)
        if action is None:
            words = [f"--{word}" for word, value in self.options.items() if value.name in given]
            raise Misuse(f"These do not go together here: {listed(words)}.")
        return Request(action.name, values.pop("character", None), values)

    def _takes_a_value(self, flag: str) -> bool:
        value = self.options.get(flag.removeprefix("--"))
        return value.type is not bool if value else bool(re.fullmatch(r"-[yh]*c", flag))

    @cached_property
    def parser(self) -> TyperCommand:
        """Typer reads the flags, prints the help and completes words."""

        def given(_words: object = None, **values: object) -> dict[str, object]:
            return {key: value for key, value in values.items() if value not in (None, (), [])}

        parameters = [*self._argument(), *map(_as_flag, self.options.values())]
        given.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        given.__annotations__ = {each.name: each.annotation for each in parameters}
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        epilog = "\n  ".join(["\b\nExamples:", *self.examples])
        app.command(self.name, help=self.summary, epilog=epilog)(given)
        parser = typer.main.get_command(app)
        assert isinstance(parser, TyperCommand)
        return parser

    def _argument(self) -> list[inspect.Parameter]:
        forms: dict[str, None] = {}
        options: list[Option] = []
        for words, values in [(a.words[1:], a.values) for a in self.actions] or [
            ([], self.dialogue_values)
        ]:
            own = [value.option for value in values.values() if value.is_argument and value.option]
            forms[" ".join([*words, *(option.example for option in own)])] = None
            options += own
        if not any(forms):
            return []
        steps = tuple(word for action in self.actions for word in action.words[1:])
        argument = typer.Argument(
            metavar=" | ".join(filter(None, forms)),
            help=None if steps else " ".join(dict.fromkeys(option.help for option in options)),
            autocompletion=completer(steps or options[0].holds),
        )
        return [_parameter("_words", Annotated[list[str] | None, argument])]


def _as_flag(value: Value) -> inspect.Parameter:
    assert value.option
    is_repeatable = value.name == "character" or value.is_repeatable
    kind = value.types[0] if value.types in ([bool], [int]) else list[str] if is_repeatable else str
    flag = typer.Option(
        f"--{value.word}",
        *filter(None, [_SHORT_FLAGS.get(value.word)]),
        metavar=None if kind is bool else value.option.example,
        help=value.option.help,
        autocompletion=completer(value.option.holds),
        show_default=False,
    )
    return _parameter(value.name, Annotated[kind | None, flag])


def _parameter(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
