"""The registry of commands and their parser signatures, loaded one topic at a time."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from nsbu_cli.actions.framework.action_registry import TOPICS, action_named, actions_in_topic
from nsbu_cli.cli.command import Command
from nsbu_cli.common.parameters import Option, Parameter, ValueKind
from nsbu_cli.parser.matching import Grammar
from nsbu_cli.parser.patterns import Signature

# The extra topic holds the commands that have no action.
HEADINGS = TOPICS | {"play_serve_share": "Playing together"}


class _LazyCommands(Mapping[str, Command]):
    def __getitem__(self, name: str) -> Command:
        for topic in HEADINGS:
            if command := _commands_in(topic).get(name):
                return command
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return (name for topic in HEADINGS for name in _commands_in(topic))

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def _commands_in(topic: str) -> dict[str, Command]:
    """Build a topic's commands, with any CUSTOM_HANDLERS of its module in `custom_commands`."""
    actions = (
        [each for each in actions_in_topic(topic) if each.command_words] if topic in TOPICS else []
    )
    module = f"{__package__}.custom_commands.{topic}"
    custom_handlers = import_module(module).CUSTOM_HANDLERS if find_spec(module) else {}
    return {
        name: Command(
            name,
            topic,
            [a for a in actions if a.command_words[0] == name],
            custom_handlers.get(name),
        )
        for name in [*(each.command_words[0] for each in actions), *custom_handlers]
    }


class _LazySignatures(Mapping[str, Signature]):
    """Parser signatures, keyed by action name, or by command name where there is no action."""

    __hash__ = object.__hash__

    @cache  # noqa: B019
    def __getitem__(self, name: str) -> Signature:
        own = _PROMPT_ONLY_SIGNATURES.get(name)
        return own or next(each for each in command_for(name).signatures if each.name == name)

    def __iter__(self) -> Iterator[str]:
        yield from (each.name for command in COMMANDS.values() for each in command.signatures)
        yield from _PROMPT_ONLY_SIGNATURES

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def command_for(name: str) -> Command:
    """Return the command that runs an action, creating one if the shell has none for it."""
    for command in COMMANDS.values():
        if name in ([each.name for each in command.actions] or [command.name]):
            return command
    return Command(name, "", [] if name in _PROMPT_ONLY_SIGNATURES else [action_named(name)], None)


def _prompt_line_stub(_: object) -> None:
    """Run a line as the prompt would.

    Examples:
        nsbu give vic 2 tokens
    """


_HELP_TOPIC_PARAMETER = Parameter(
    "topic", str, None, Option("A verb.", value_kind=ValueKind.TEXT), is_argument=True
)
_REPEAT_PARAMETERS = {
    name: Parameter(name, str, None, None) for name in ("character", "now", "check")
}
_PROMPT_ONLY_SIGNATURES = {
    "help": Signature("help", ["help"], {"topic": _HELP_TOPIC_PARAMETER}, "Show examples.", False),
    "quit": Signature("quit", ["quit"], {}, "Leave the table.", False),
    "again": Signature("again", [], _REPEAT_PARAMETERS, "Repeat the last line.", False),
    "correct": Signature("correct", [], _REPEAT_PARAMETERS, "Correct the last line.", False),
}
COMMANDS = _LazyCommands()
PROMPT_LINE_COMMAND = Command("line", "", [], _prompt_line_stub)
GRAMMAR = Grammar(_LazySignatures())
