"""A shell command's positional words: parsing them, and completing them."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from nsbu_cli.actions.framework.context import HEROES
from nsbu_cli.cli.command import Command
from nsbu_cli.cli.command_formatting import quote_posix
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.cli.registry import GRAMMAR, PROMPT_LINE_COMMAND
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.parameters import ValueKind
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.value_parsing import QuotedWord
from nsbu_cli.parser.lines import parse_command
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.slots import Cursor, slot_type_named
from nsbu_cli.parser.tokens import Line
from nsbu_cli.storage.table_folder import find_table_folder, sheet_path
from nsbu_cli.storage.transactions import Table


def requests_from_shell(
    command: Command, words: list[str], flags: dict[str, Any], state: CliState
) -> Sequence[Request]:
    """Parse a command's positional words, and combine them with its flags into requests."""
    *others, character = flags.pop("character", [None])
    if others:
        print_stderr("Warning: Only the last -c counts. For several characters, use --who ann,bob.")
    if flags.pop("all", False):
        if "who" in flags:
            raise UsageError("Give --all or --who, not both.")
        flags["who"] = HEROES
    if command.name == "explain":  # Its line gets back the quotes that the shell has removed.
        flags["line"] = " ".join(quote_posix(w) if " " in w and words[1:] else w for w in words)
    if not words or command.name == "explain":
        return [request(command.signatures[0].name, character, **flags)]
    if command is not PROMPT_LINE_COMMAND:
        is_text = not words[1:] and command.argument_kind in (ValueKind.NAME, ValueKind.TEXT)
        words = [command.name, *map(QuotedWord if is_text else lambda word: word, words)]
    actions = [] if command is PROMPT_LINE_COMMAND else [each.name for each in command.signatures]
    given = flags | ({} if character is None else {"character": character})
    scope = _load_scope(character or state.default_character, flags.get("dir"))
    if isinstance(outcome := parse_command(actions, words, given, GRAMMAR, scope), Parsed):
        return outcome.requests
    refusal = outcome.refusal()
    refusal.suggestions = tuple(
        f"nsbu {choice}" for choice in refusal.suggestions if not flags and not character
    )
    raise refusal


def completions(
    value_kind: ValueKind | tuple[str, ...],
    incomplete: str,
    character: str | None,
    folder: str | None,
) -> list[str]:
    """List completions for a shell. They contain no spaces, since shells do not quote them."""
    words = value_kind if isinstance(value_kind, tuple) else ()
    with suppress(Refusal):
        if isinstance(value_kind, ValueKind):
            scope = _load_scope(character or CliState().default_character, folder)
            cursor = Cursor(Line(""), 0, scope, GRAMMAR.signatures["roll"], {})
            words = tuple(word for word, _ in slot_type_named(value_kind).suggest(cursor))
    # Typer keeps only what starts exactly as typed, and nsbu reads names in any case.
    prefix = incomplete.lower()
    return [incomplete + word[len(prefix) :] for word in words if word.startswith(prefix)]


def _load_scope(character: str | None, folder: str | None) -> Scope:
    file = sheet_path(character)
    roster = Table(file.parent if file else find_table_folder(folder)).read_unlocked()
    return Scope(roster, character, at_prompt=False)
