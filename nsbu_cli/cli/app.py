"""The Typer application. Each command is made from the declarations of its actions.

`nsbu roll dex --dc 15` goes from Typer to `_run_command`, which has the parser read `dex`. Then
`execute` performs the request (`actions/handlers/rolls.py`) and has Rich draw the result.
"""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import groupby, takewhile
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from nsbu_cli import __version__
from nsbu_cli.cli.command import SHORT_FLAGS, Command, flag_type
from nsbu_cli.cli.execution import execute, os_errors_as_refusals
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.cli.positional_words import completions, requests_from_shell
from nsbu_cli.cli.registry import COMMANDS, HEADINGS, PROMPT_LINE_COMMAND
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.parameters import Option, Parameter, ValueKind
from nsbu_cli.common.value_parsing import QuotedWord
from nsbu_cli.parser.tokens import stem
from nsbu_cli.parser.vocabulary import grammar_words

EXIT_REFUSED, EXIT_USAGE_ERROR = 1, 2
_HELP_SETTINGS: dict[str, Any] = {"help_option_names": ["-h", "--help"]}


class _LazyTyperCommands(Mapping[str, TyperCommand]):
    """Only the command that is run gets built, which keeps start-up short."""

    def __getitem__(self, name: str) -> TyperCommand:
        return typer_command(COMMANDS[name])

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _RootGroup(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        settings["commands"] = _LazyTyperCommands()
        super().__init__(**settings)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        """Also accept a prompt line that starts with a verb, such as: nsbu give vic 2 tokens."""
        name, *rest = args
        if not ctx.resilient_parsing:
            if command := COMMANDS.get(name):
                return name, typer_command(command, _options_used(command, rest)), rest
            if stem(name) in grammar_words():
                return name, typer_command(PROMPT_LINE_COMMAND), args
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, commands in groupby(COMMANDS.values(), lambda each: HEADINGS[each.topic]):
            with formatter.section(heading):
                formatter.write_dl([(each.name, each.summary.splitlines()[0]) for each in commands])


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Hide -7 and -d6 behind a Unicode minus sign, or Typer would parse them as options."""
        end = args.index("--") if "--" in args else len(args)
        ctx.meta["literal"] = [*map(QuotedWord, args[end + 1 :])]
        with_value = {
            flag for p in self.params if not getattr(p, "is_flag", True) for flag in p.opts
        }
        escaped = [
            word if before in with_value else re.sub(r"^-(?=[0-9(]|[dD][0-9%]|$)", "\u2212", word)
            for before, word in zip(["", *args], args[:end], strict=False)
        ]
        return super().parse_args(ctx, escaped)


# Help is plain, since Rich's reads brackets as markup and can crash on narrow ASCII output.
app = typer.Typer(cls=_RootGroup, rich_markup_mode=None, context_settings=_HELP_SETTINGS)


@app.callback(invoke_without_command=True)
def _root_callback(
    ctx: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Roll dice and track characters for Never Stop Blowing Up.

    \b
    Start with these:
      nsbu                     open the prompt, and run a whole game from it
      nsbu new-character       make a hero, step by step
      nsbu roll dex --dc 15    roll a check: on its highest number, a die grows
      nsbu spend-tokens 4      raise that roll with tokens that you have earned

    For help with any command, run: nsbu COMMAND -h
    """
    if version or ctx.invoked_subcommand is None:
        print(f"nsbu {__version__}" if version else ctx.get_help())
        raise typer.Exit


def run(words: Sequence[str], state: CliState) -> int:
    """Run a shell's command line. Print any error, and return the exit status."""
    words = words or (["play"] if state.at_terminal else [])
    try:
        with os_errors_as_refusals():
            if "--install-completion" in takewhile(lambda word: word.startswith("-"), words):
                _refuse_to_install_in_powershell()
            status = root_command().main(words, "nsbu", standalone_mode=False, obj=state)
    except typer.TyperException as error:
        name = f" {words[0]}" if words and words[0] in COMMANDS else ""
        print_stderr(f"{error.format_message()}\nTry: nsbu{name} --help")
        return EXIT_USAGE_ERROR
    except Refusal as refusal:
        print_stderr(refusal.sentence())
        for line in refusal.suggestions:
            print_stderr(f"  {line}")
        return EXIT_USAGE_ERROR if isinstance(refusal, UsageError) else EXIT_REFUSED
    return status if isinstance(status, int) else 0


def _refuse_to_install_in_powershell() -> None:
    """Typer's installer would set the user's execution policy to Unrestricted."""
    import shellingham

    with suppress(shellingham.ShellDetectionFailure):
        if shellingham.detect_shell()[0] in ("powershell", "pwsh"):
            raise Refusal(
                "Installing completion would change PowerShell's execution policy, so nsbu leaves "
                "that to you.\nIf your profile may run, add to it: "
                "nsbu --show-completion | Out-String | Invoke-Expression"
            )


def _run_command(
    command: Command, ctx: typer.Context, /, _words: list[str] | None, **flags: Any
) -> None:
    words = [*(re.sub("^\u2212", "-", word) for word in _words or ()), *ctx.meta["literal"]]
    given = {name: value for name, value in flags.items() if value not in (None, (), [])}
    execute(requests_from_shell(command, words, given, ctx.obj), ctx.obj)


@cache
def root_command() -> TyperGroup:
    root = typer.main.get_command(app)
    assert isinstance(root, TyperGroup)
    return root


def _options_used(command: Command, args: list[str]) -> frozenset[str] | None:
    """The options among the arguments. None if help or an error message will need them all."""
    long_names = {flag: name for name, flag in SHORT_FLAGS.items()}
    flags = (word.partition("=")[0] for word in args if word.startswith("-"))
    names = frozenset(long_names.get(flag, flag.removeprefix("--")) for flag in flags)
    return names if names <= command.options.keys() else None


@cache
def typer_command(command: Command, only: frozenset[str] | None = None) -> TyperCommand:
    """Build a Typer command, by generating a function signature from the command's options.

    Typer makes a validator for each option, so a command starts sooner with `only` those in use.
    """

    def callback(ctx: typer.Context, **values: Any) -> None:
        _run_command(command, ctx, **values)

    parameters = [_keyword_parameter("ctx", typer.Context), _build_words_argument(command)]
    options = (each for name, each in command.options.items() if only is None or name in only)
    parameters += map(_build_typer_option, options)
    callback.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {each.name: each.annotation for each in parameters}
    single = typer.Typer(add_completion=False, rich_markup_mode=None)
    single.command(
        command.name,
        cls=_Command,
        help=command.summary,
        epilog="\n  ".join(["\b\nExamples:", *command.examples]),
        context_settings=_HELP_SETTINGS
        | {"ignore_unknown_options": command is PROMPT_LINE_COMMAND},
    )(callback)
    built = typer.main.get_command(single)
    assert isinstance(built, TyperCommand)
    return built


def _build_words_argument(command: Command) -> inspect.Parameter:
    """Build the one Typer argument that collects all positional words for nsbu's parser."""
    forms: dict[str, None] = {}
    options: list[Option] = []
    declared = [(each.command_words[1:], each.parameters) for each in command.actions]
    for words, values in declared or [([], command.custom_parameters)]:
        own = [value.option for value in values.values() if value.is_argument and value.option]
        forms[" ".join([*words, *(option.example for option in own)])] = None
        options += own
    steps = tuple(word for action in command.actions for word in action.command_words[1:])
    argument = typer.Argument(
        metavar=" | ".join(filter(None, forms)),
        help=None if steps else " ".join(dict.fromkeys(option.help for option in options)),
        autocompletion=_build_completer(steps or options[0].value_kind) if any(forms) else None,
        hidden=not any(forms),
    )
    return _keyword_parameter("_words", Annotated[list[str] | None, argument])


def _build_typer_option(value: Parameter) -> inspect.Parameter:
    assert value.option
    kind = flag_type(value)
    flag = typer.Option(
        f"--{value.option_name}",
        *filter(None, [SHORT_FLAGS.get(value.option_name)]),
        metavar=None if kind is bool else value.option.example,
        help=value.option.help,
        autocompletion=_build_completer(value.option.value_kind),
        show_default=False,
    )
    return _keyword_parameter(value.name, Annotated[kind | None, flag])


def _keyword_parameter(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def _build_completer(value_kind: ValueKind | tuple[str, ...]) -> Callable[..., list[str]] | None:
    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        named = [None, *(ctx.params.get("character") or ())][-1]
        return completions(value_kind, incomplete, named, ctx.params.get("dir"))

    return None if value_kind in (ValueKind.WORD, ValueKind.TEXT, ValueKind.NAME) else complete
