"""Every command and where it lives. One is imported and built only when it is called."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import typer
from typer.core import TyperCommand

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import Character, Folder, Json
from nsbu_cli.cli.output import print_aside
from nsbu_cli.words.errors import Refusal, way

_NEGATIVE = re.compile(r"-(?:[0-9(]|[dD][0-9%])")


class Command(NamedTuple):
    topic: str
    function: str  # Its module under nsbu_cli.cli.commands, and its name there.
    takes_character: bool = True
    takes_negatives: bool = False  # Whether '-5' and '-d4' are arguments, not unknown options.
    yields_to_names: bool = False  # Newer than `play`, where a check or a name may start so.


COMMANDS = {
    "roll": Command("Play", "rolling.roll", takes_negatives=True),
    "spend-tokens": Command("Play", "spending.spend_tokens"),
    "verdict": Command("Play", "judging.verdict", takes_negatives=True),
    "amend": Command("Play", "judging.amend"),
    "fail": Command("Play", "rolling.fail"),
    "dice": Command("Play", "dice.dice", takes_character=False, takes_negatives=True),
    "odds": Command("Play", "odds.odds", takes_negatives=True),
    "undo": Command("Play", "log.undo"),
    "redo": Command("Play", "log.redo"),
    "play": Command("Play", "play.play"),
    "new-character": Command("Characters", "creating.new_character", takes_character=False),
    "import": Command("Characters", "importing.import_character"),
    "edit": Command("Characters", "edit.edit"),
    "use": Command("Characters", "viewing.use", takes_character=False),
    "show": Command("Characters", "viewing.show"),
    "party": Command("Characters", "viewing.party"),
    "rules": Command("Characters", "viewing.rules"),
    "effects": Command("Effects", "abilities.effects", yields_to_names=True),
    "invoke": Command("Effects", "abilities.invoke", yields_to_names=True),
    "gain": Command("Effects", "abilities.gain", yields_to_names=True),
    "buy": Command("Effects", "abilities.buy"),
    "lose": Command("Effects", "abilities.lose", yields_to_names=True),
    "award": Command("Story", "story.award", takes_negatives=True),
    "injure": Command("Story", "story.injure"),
    "heal": Command("Story", "story.heal"),
    "stabilize": Command("Story", "story.stabilize"),
    "consequence": Command("Story", "story.consequence"),
    "end-scene": Command("Story", "story.end_scene"),
    "end-session": Command("Story", "ending.end_session"),
    "log": Command("Story", "log.log"),
}


class LazyCommands(Mapping[str, TyperCommand]):
    def __getitem__(self, name: str) -> TyperCommand:
        return _build(name)

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _TakingNegatives(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A space in front hides the hyphen from the parser, and from no reader of numbers."""
        valued = valued_flags(self)
        shielded = [
            f" {word}" if _NEGATIVE.match(word) and before not in valued else word
            for before, word in zip(["", *args], args, strict=False)
        ]
        return super().parse_args(ctx, shielded)


def valued_flags(command: TyperCommand) -> set[str]:
    options = (p for p in command.params if not getattr(p, "is_flag", True))
    return {flag for option in options for flag in option.opts}


@cache
def _build(name: str) -> TyperCommand:
    command = COMMANDS[name]
    module, _, attribute = command.function.partition(".")
    function = getattr(import_module(f"nsbu_cli.cli.commands.{module}"), attribute)
    summary, _, examples = (inspect.getdoc(function) or "").partition("Examples:\n")
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(
        name,
        help=summary,
        epilog="\b\nExamples:\n" + textwrap.indent(textwrap.dedent(examples), "  "),
        cls=_TakingNegatives if command.takes_negatives else TyperCommand,
    )(_with_shared_options(name, function))
    built = typer.main.get_command(app)
    assert isinstance(built, TyperCommand)
    return built


def _with_shared_options(name: str, function: Callable[..., None]) -> Callable[..., None]:
    """Give Typer a signature with -c, --dir and --json, and the function a Call made of them."""

    def command(
        *,
        ctx: typer.Context,
        character: Character = None,
        folder: Folder = None,
        as_json: Json = False,
        **own: Any,
    ) -> None:
        call = Call(ctx.obj, character, folder, as_json)
        try:
            _carry_out(function, call, own)
        except (OSError, SystemExit):  # Rich answers a broken pipe by exiting.
            if call.sitting.in_play or not call.conversation.saved:
                raise
            # Status 1 would tell a program that nothing changed, and it might roll again.
            with suppress(OSError):
                print_aside(f"Saved, but it could not be printed. See: {call.hint(way('log'))}")

    _, *parameters = inspect.signature(function).parameters.values()
    *shared, _ = inspect.signature(command).parameters.values()
    parameters += [p for p in shared if p.name != "character" or COMMANDS[name].takes_character]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _carry_out(function: Callable[..., None], call: Call, options: dict[str, Any]) -> None:
    try:
        function(call, **options)
    except Refusal as refusal:
        raise call.hint.worded(refusal) from None
    finally:
        call.give_warnings()
