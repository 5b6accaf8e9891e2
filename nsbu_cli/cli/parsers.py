"""Typer's part: help, completion, and any flags that are not plainly right.

It is slow to import, and so is loaded only for those.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from nsbu_cli import __version__
from nsbu_cli.cli.command import SHORT_FLAGS, Command, flag_type
from nsbu_cli.cli.completion import completions
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS, HEADINGS
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.options import Holds, Option, Value

_HELP: dict[str, Any] = {"help_option_names": ["-h", "--help"]}


def parse(command: Command | None, words: Sequence[str], sitting: Sitting) -> Any:
    """The values that a command's flags give. After help, or with no command, an exit status."""
    parser, name = (_parser_of(command), f" {command.name}") if command else (root_command(), "")
    try:
        return parser.main(words, f"nsbu{name}", standalone_mode=False, obj=sitting, **_HELP)
    except typer.TyperException as error:
        way_out = f"help{name}" if sitting.in_play else f"nsbu{name} --help"
        raise Misuse(f"{error.format_message()}\nTry: {way_out}") from None
    except typer.Abort:
        raise Refusal("Stopped.") from None


class _Parsers(Mapping[str, TyperCommand]):
    def __getitem__(self, name: str) -> TyperCommand:
        return _parser_of(COMMANDS[name])

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _Parsers()
        super().__init__(**settings)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, commands in groupby(COMMANDS.values(), lambda each: HEADINGS[each.topic]):
            with formatter.section(heading):
                formatter.write_dl([(each.name, each.summary.splitlines()[0]) for each in commands])


def _nsbu(
    ctx: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Roll dice and keep the score for Never Stop Blowing Up.

    \b
    Start with these:
      nsbu                     open the prompt, and run a whole night from it
      nsbu new-character       make a hero, step by step
      nsbu roll dex --dc 15    roll a check: a die at its top face grows
      nsbu spend-tokens 4      bend that roll with the tokens you have earned

    The rest can wait. nsbu COMMAND -h explains any of them.
    """
    if version or ctx.invoked_subcommand is None:
        print(f"nsbu {__version__}" if version else ctx.get_help())
        raise typer.Exit


@cache
def root_command() -> TyperGroup:
    from nsbu_cli.cli.shell_setup import guarded, mend_words_from_bash

    mend_words_from_bash()
    # Plain help: rich's reads brackets as markup, and can crash on narrow ASCII output.
    app = typer.Typer(
        cls=_Commands,
        rich_markup_mode=None,
        context_settings=_HELP,
    )
    app.callback(invoke_without_command=True)(_nsbu)
    root = typer.main.get_command(app)
    assert isinstance(root, TyperGroup)
    for option in root.params:
        if "--install-completion" in option.opts and option.callback:
            option.callback = guarded(option.callback)
    return root


@cache
def _parser_of(command: Command) -> TyperCommand:
    def given(_words: object = None, **values: object) -> dict[str, object]:
        return {key: value for key, value in values.items() if value not in (None, (), [])}

    parameters = [*_argument(command), *map(_as_flag, command.options.values())]
    given.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    given.__annotations__ = {each.name: each.annotation for each in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    epilog = "\n  ".join(["\b\nExamples:", *command.examples])
    app.command(command.name, help=command.summary, epilog=epilog)(given)
    parser = typer.main.get_command(app)
    assert isinstance(parser, TyperCommand)
    return parser


def _argument(command: Command) -> list[inspect.Parameter]:
    forms: dict[str, None] = {}
    options: list[Option] = []
    for words, values in [(a.words[1:], a.values) for a in command.actions] or [
        ([], command.dialogue_values)
    ]:
        own = [value.option for value in values.values() if value.is_argument and value.option]
        forms[" ".join([*words, *(option.example for option in own)])] = None
        options += own
    if not any(forms):
        return []
    steps = tuple(word for action in command.actions for word in action.words[1:])
    argument = typer.Argument(
        metavar=" | ".join(filter(None, forms)),
        help=None if steps else " ".join(dict.fromkeys(option.help for option in options)),
        autocompletion=_completer(steps or options[0].holds),
    )
    return [_parameter("_words", Annotated[list[str] | None, argument])]


def _as_flag(value: Value) -> inspect.Parameter:
    assert value.option
    kind = flag_type(value)
    flag = typer.Option(
        f"--{value.word}",
        *filter(None, [SHORT_FLAGS.get(value.word)]),
        metavar=None if kind is bool else value.option.example,
        help=value.option.help,
        autocompletion=_completer(value.option.holds),
        show_default=False,
    )
    return _parameter(value.name, Annotated[kind | None, flag])


def _parameter(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _completer(holds: Holds | tuple[str, ...]) -> Callable[..., list[str]] | None:
    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        named = [None, *(ctx.params.get("character") or ())][-1]
        return completions(holds, incomplete, named, ctx.params.get("dir"))

    return None if holds in (Holds.WORD, Holds.TEXT, Holds.NAME) else complete
