"""Every command. Those of a topic are loaded only when a search gets that far."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from nsbu_cli.actions.machinery.declaration import TOPICS, actions_in
from nsbu_cli.cli.command import Command

HEADINGS = TOPICS | {"table": "Playing together"}  # The last has commands without actions.


class _Commands(Mapping[str, Command]):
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
    """The topic's module in `dialogues`, if it has one, lists its own in DIALOGUES."""
    actions = [each for each in actions_in(topic) if each.words] if topic in TOPICS else []
    module = f"{__package__}.dialogues.{topic}"
    dialogues = import_module(module).DIALOGUES if find_spec(module) else {}
    return {
        name: Command(name, topic, [a for a in actions if a.words[0] == name], dialogues.get(name))
        for name in [*(each.words[0] for each in actions), *dialogues]
    }


COMMANDS = _Commands()
