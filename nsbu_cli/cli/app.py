"""The `nsbu` command, and the one place where an error becomes a message and an exit status."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import Any

from nsbu_cli.cli.command import Command
from nsbu_cli.cli.grammar.speech import after_a_command
from nsbu_cli.cli.grammar.subjects import Subject, subject_in
from nsbu_cli.cli.grammar.words import Reading
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.run import Run
from nsbu_cli.table.folder import find_folder, is_shared
from nsbu_cli.table.table import Table
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.requests import request

REFUSED, MISUSED = 1, 2


def dispatch(words: Sequence[str], sitting: Sitting, subject: Subject | None = None) -> int:
    """Run one command. Whatever goes wrong for the user comes out as a Refusal.

    `subject` is who was named in front of it.
    """
    found = COMMANDS.get(words[0]) if words and not words[0].startswith("-") else None
    if words and not found and not words[0].startswith("-"):
        from nsbu_cli.cli.grammar.lines import with_command  # Such as 'end session'.

        words = with_command(words) or words
        found = COMMANDS.get(words[0])
    if found:
        words = _in_plain_words(words, sitting)
        found = COMMANDS[words[0]]
    try:
        said, flags = found.part_flags(words[1:]) if found else ([], [list(words)])
        given = found.plain_values(flags) if found else None
        if given is None:
            from nsbu_cli.cli.parsers import parse

            given = parse(found, [word for flag in flags for word in flag], sitting)
        if not (found and isinstance(given, dict)):
            return given if isinstance(given, int) else 0
        _run_command(found, said, given, sitting, subject)
        return 0
    except OSError as error:
        raise Refusal(f"{error.filename or 'The system says'}: {error.strerror}.") from None


def _in_plain_words(words: Sequence[str], sitting: Sitting) -> Sequence[str]:
    """Unless they only name someone: 'heal goon 2' is not two hit points."""
    while meant := after_a_command(words):
        roster = Table(find_folder(sitting.folder)).peek()
        if subject_in([*takewhile(lambda word: not word.startswith("-"), words[1:])], roster):
            return meant if meant == ["party"] else words
        words = meant
    return words


def run(words: Sequence[str], sitting: Sitting) -> int:
    try:
        return dispatch(words, sitting)
    except Refusal as refusal:
        print_aside(refusal.sentence())
        return MISUSED if isinstance(refusal, Misuse) else REFUSED


def _run_command(
    command: Command,
    said: list[str],
    given: dict[str, Any],
    sitting: Sitting,
    subject: Subject | None,
) -> None:
    *others, named = given.pop("character", [None])
    run = Run(sitting, named, given.pop("dir", None))
    if others:
        run.warn("Only the last -c counts. For several characters, use --who ann,bob.")
    try:
        _carry_out(
            command, run, said, given | ({} if named is None else {"character": named}), subject
        )
    except (OSError, SystemExit):  # Rich answers a broken pipe by exiting.
        if sitting.in_play or not run.conversation.saved:
            raise
        # Status 1 would tell a program that nothing changed, and it might roll again.
        with suppress(OSError):
            print_aside(f"Saved, but it could not be printed. See: {run.hint(request('log'))}")


def _carry_out(
    command: Command, run: Run, said: list[str], flagged: dict[str, Any], subject: Subject | None
) -> None:
    try:
        reading = Reading(command, said, Table(run.folder).peek)
        given = reading.values(flagged, subject)
        if "dir" in given:
            raise Misuse("Give the table's folder with its dashes: --dir.")
        run.as_json |= given.pop("json", False)
        run.is_sure, run.is_manual = given.pop("yes", False), given.pop("manual", False)
        if run.is_manual:
            given.setdefault("faces", [])
        if command.actions:
            run.request = command.request(reading.actions, given)
        own = {name: value for name, value in given.items() if name in command.dialogue_values}
        (command.dialogue or Run.carry_out)(run, **own)
    except Refusal as refusal:
        raise run.hint.worded(refusal, command.options.values()) from None
    finally:
        run.sitting.own_entries.extend(run.conversation.saved)
        run.give_warnings()
    if run.conversation.has_activated and run.sitting.in_play:
        run.sitting.usual_character = None  # Someone takes over from the one play was opened with.
    elif run.conversation.has_activated and run.sitting.usual_character:
        run.warn("NSBU_CHARACTER is set, and counts before the active character.")
    if run.conversation.saved and not run.sitting.in_play and is_shared(run.folder):
        from nsbu_cli.cli.courier import send_to_chat  # Most tables share nothing.

        send_to_chat(run)
