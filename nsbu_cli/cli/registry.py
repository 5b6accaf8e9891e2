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
from typer.core import TyperCommand, TyperOption

from nsbu_cli.cli.context import Call
from nsbu_cli.cli.options import Character, Folder, Json
from nsbu_cli.cli.output import print_aside
from nsbu_cli.table.folder import is_shared
from nsbu_cli.words.errors import Refusal, way

_UNSAID = "nsbu.unsaid"
_NEGATIVE = re.compile(r"-(?:[0-9(]|[dD][0-9%])")


class Command(NamedTuple):
    topic: str
    function: str  # Its module under nsbu_cli.cli.commands, and its name there.
    takes_character: bool = True
    takes_negatives: bool = False  # Whether '-5' and '-d4' are arguments, not unknown options.
    yields_to_names: bool = False  # Newer than `play`, where a check or a name may start so.


_NEWER: dict[str, Any] = {"yields_to_names": True}
_FOR_THE_TABLE = _NEWER | {"takes_character": False}
COMMANDS = {
    "roll": Command("Every day", "rolling.roll", takes_negatives=True),
    "spend-tokens": Command("Every day", "spending.spend_tokens"),
    "new-character": Command("Every day", "creating.new_character", takes_character=False),
    "play": Command("Rolling", "play.play"),
    "verdict": Command("Rolling", "judging.verdict", takes_negatives=True),
    "amend": Command("Rolling", "judging.amend"),
    "reveal": Command("Rolling", "judging.reveal", **_NEWER),
    "fail": Command("Rolling", "rolling.fail"),
    "dice": Command("Rolling", "dice.dice", takes_negatives=True),
    "odds": Command("Rolling", "odds.odds", takes_negatives=True),
    "undo": Command("Rolling", "log.undo"),
    "redo": Command("Rolling", "log.redo"),
    "show": Command("Characters", "viewing.show"),
    "use": Command("Characters", "viewing.use", takes_character=False),
    "edit": Command("Characters", "edit.edit"),
    "import": Command("Characters", "importing.import_character"),
    "award": Command("Characters", "story.award", takes_negatives=True),
    "track": Command("Characters", "story.track", takes_negatives=True, **_NEWER),
    "rules": Command("Characters", "viewing.rules"),
    "effects": Command("Effects", "abilities.effects", **_NEWER),
    "invoke": Command("Effects", "abilities.invoke", **_NEWER),
    "gain": Command("Effects", "abilities.gain", **_NEWER),
    "buy": Command("Effects", "abilities.buy"),
    "lose": Command("Effects", "abilities.lose", **_NEWER),
    "injure": Command("Harm", "story.injure"),
    "heal": Command("Harm", "story.heal"),
    "stabilize": Command("Harm", "story.stabilize"),
    "consequence": Command("Harm", "story.consequence"),
    "party": Command("The table", "viewing.party"),
    "villain": Command("The table", "creating.villain", **_FOR_THE_TABLE),
    "turns": Command("The table", "turns.turns", takes_negatives=True, **_FOR_THE_TABLE),
    "next": Command("The table", "turns.next_turn", **_FOR_THE_TABLE),
    "away": Command("The table", "seating.away", **_NEWER),
    "back": Command("The table", "seating.back", **_NEWER),
    "remove": Command("The table", "seating.remove", **_NEWER),
    "note": Command("The story", "log.note", takes_negatives=True, **_FOR_THE_TABLE),
    "end-scene": Command("The story", "ending.end_scene"),
    "end-session": Command("The story", "ending.end_session"),
    "recap": Command("The story", "log.recap", **_FOR_THE_TABLE),
    "log": Command("The story", "log.log"),
    "serve": Command("Sharing", "sharing.serve", **_FOR_THE_TABLE),
    "share": Command("Sharing", "sharing.share", **_FOR_THE_TABLE),
}


class LazyCommands(Mapping[str, TyperCommand]):
    def __getitem__(self, name: str) -> TyperCommand:
        return built_command(name)

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _Command(TyperCommand):
    """It skips the options that a line does not mention, since Typer builds a checker for each."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        flags = {word.partition("=")[0] for word in args if word.startswith("-")}
        if flags <= {flag for each in self.params for flag in each.opts}:
            options = (each for each in self.params if isinstance(each, TyperOption))
            unsaid = {o.name: o.default for o in options if flags.isdisjoint(o.opts)}
            ctx.meta[_UNSAID] = unsaid
            ctx.params.update(unsaid)
        try:
            return super().parse_args(ctx, args)
        finally:
            ctx.meta.pop(_UNSAID, None)

    def get_params(self, ctx: Any) -> list[Any]:
        unsaid = ctx.meta.get(_UNSAID, ())
        return [each for each in super().get_params(ctx) if each.name not in unsaid]


class _TakingNegatives(_Command):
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
def built_command(name: str) -> TyperCommand:
    command = COMMANDS[name]
    module, _, attribute = command.function.partition(".")
    function = getattr(import_module(f"nsbu_cli.cli.commands.{module}"), attribute)
    summary, _, examples = (inspect.getdoc(function) or "").partition("Examples:\n")
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(
        name,
        help=summary,
        epilog="\b\nExamples:\n" + textwrap.indent(textwrap.dedent(examples), "  "),
        cls=_TakingNegatives if command.takes_negatives else _Command,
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
        call = Call(ctx.obj, character[-1] if character else None, folder, as_json)
        if character and character[1:]:
            call.warn("Only the last -c counts. For several characters, use --who ann,bob.")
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
        call.sitting.own_entries.extend(call.conversation.saved)
        call.give_warnings()
    if call.conversation.saved and not call.sitting.in_play and is_shared(call.folder):
        from nsbu_cli.cli.courier import send_to_chat

        send_to_chat(call)
