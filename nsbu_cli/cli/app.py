"""The `nsbu` command, and the one place where an error becomes a message and an exit status."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from nsbu_cli import __version__
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS, LazyCommands, built_command
from nsbu_cli.words.errors import Misuse, Refusal

REFUSED, MISUSED = 1, 2
_HELP: dict[str, Any] = {"help_option_names": ["-h", "--help"]}


class _Commands(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = LazyCommands()
        super().__init__(**settings)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for topic, names in groupby(COMMANDS, lambda name: COMMANDS[name].topic):
            with formatter.section(topic):
                formatter.write_dl(
                    [(name, self.commands[name].get_short_help_str(100)) for name in names]
                )


def _nsbu(
    ctx: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Roll dice and keep the score for Never Stop Blowing Up.

    \b
    Examples:
      nsbu new-character
      nsbu roll dex --dc 15
      nsbu spend-tokens 4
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


def dispatch(words: Sequence[str], sitting: Sitting) -> int:
    """Run one command. Whatever goes wrong for the user comes out as a Refusal."""
    command = f" {words[0]}" if words and words[0] in COMMANDS else ""
    try:
        # A command that is named needs no parsing by the group first.
        parser, rest = (built_command(words[0]), words[1:]) if command else (root_command(), words)
        return parser.main(rest, f"nsbu{command}", standalone_mode=False, obj=sitting, **_HELP) or 0
    except typer.TyperException as error:
        way_out = f"help{command}" if sitting.in_play else f"nsbu{command} --help"
        raise Misuse(f"{error.format_message()}\nTry: {way_out}") from None
    except typer.Abort:
        raise Refusal("Stopped.") from None
    except OSError as error:
        raise Refusal(f"{error.filename or 'The system says'}: {error.strerror}.") from None


def run(words: Sequence[str], sitting: Sitting) -> int:
    try:
        return dispatch(words, sitting)
    except Refusal as refusal:
        print_aside(refusal.sentence)
        return MISUSED if isinstance(refusal, Misuse) else REFUSED
