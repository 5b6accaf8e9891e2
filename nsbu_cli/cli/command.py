"""A command of the terminal, made from the declarations of its actions."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from nsbu_cli.actions.machinery.context import HEROES
from nsbu_cli.actions.machinery.declaration import Action
from nsbu_cli.words.errors import Misuse
from nsbu_cli.words.options import Option, Value, values_of
from nsbu_cli.words.requests import Request
from nsbu_cli.words.text import listed
from nsbu_cli.words.values import Quoted

Dialogue = Callable[..., None]  # It takes a Run, and then any options of its own.
_NEGATIVE = re.compile(r"-(?:[0-9(]|[dD][0-9%]|$)")
SHORT_FLAGS = {"character": "-c", "yes": "-y"}
_LONG_FORMS = {flag: word for word, flag in SHORT_FLAGS.items()}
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

    def part_flags(self, words: Sequence[str]) -> tuple[list[str], list[list[str]]]:
        """The words that are no flags, and each flag with any word that is its value."""
        said, flags, rest = [], [], iter(words)
        for word in rest:
            if isinstance(word, Quoted) or not word.startswith("-") or _NEGATIVE.match(word):
                said.append(word)
            elif word == "--":
                said += map(Quoted, rest)
            else:
                flags.append([word, *islice(rest, self._takes_a_value(word))])
        return said, flags

    def plain_values(self, flags: Iterable[Sequence[str]]) -> dict[str, Any] | None:
        """None unless each flag is one of its own, in full and with a value of the right kind."""
        given: dict[str, Any] = {}
        for flag, *text in flags:
            word = _LONG_FORMS.get(flag) or (flag[2:] if flag.startswith("--") else "")
            value = self.options.get(word)
            kind = value and flag_type(value)
            if not value or (kind is not bool and not text):
                return None
            if kind is int and not re.fullmatch("-?[0-9]{1,9}", text[0]):
                return None
            if kind in (bool, int, str):
                given[value.name] = True if kind is bool else kind(text[0])
            else:
                given.setdefault(value.name, []).append(str(text[0]))
        return given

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


def flag_type(value: Value) -> Any:
    """What its flag gives: a bool, an int, a list if it may be repeated, or else text."""
    if value.types in ([bool], [int]):
        return value.types[0]
    return list[str] if value.name == "character" or value.is_repeatable else str
