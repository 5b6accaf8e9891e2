"""The `nsbu` command, and the one place where an error becomes a message and an exit status."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from nsbu_cli.cli.command import Command
from nsbu_cli.cli.hints import posix_word
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.cli.run import Run
from nsbu_cli.cli.understanding import Heard, Line, understand
from nsbu_cli.table.folder import is_shared
from nsbu_cli.words.errors import Misuse, Refusal
from nsbu_cli.words.requests import request
from nsbu_cli.words.values import Quoted

REFUSED, MISUSED = 1, 2


def run(words: Sequence[str], sitting: Sitting) -> int:
    try:
        return dispatch(words, sitting)
    except Refusal as refusal:
        print_aside(refusal.sentence())
        for number, line in enumerate(refusal.suggestions, 1):
            print_aside(f" {number}  {line}")
        return MISUSED if isinstance(refusal, Misuse) else REFUSED


def dispatch(words: Sequence[str], sitting: Sitting) -> int:
    """Run a shell's command. Whatever goes wrong for the user comes out as a Refusal."""
    if not words and sitting.at_terminal:
        words = ["play"]
    with system_errors_refused():
        if line := _shell_line(words, sitting):
            obey(understand(line, sitting), sitting)
            return 0
        from nsbu_cli.cli.parsers import parse

        status = parse(None, words, sitting)
        return status if isinstance(status, int) else 0


@contextmanager
def system_errors_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{error.filename or 'The system says'}: {error.strerror}.") from None


def obey(heard: Heard, sitting: Sitting) -> None:
    if not (heard.command and heard.run):
        if heard.command:
            from nsbu_cli.cli.parsers import parse

            parse(heard.command, ["--help"], sitting)
        return
    run = heard.run
    if heard.warning:
        run.warn(heard.warning)
    try:
        _carry_out(heard.command, run, heard)
    except (OSError, SystemExit):  # Rich answers a broken pipe by exiting.
        if sitting.in_play or not run.conversation.saved:
            raise
        # Status 1 would tell a program that nothing changed, and it might roll again.
        with suppress(OSError):
            print_aside(f"Saved, but it could not be printed. See: {run.hint(request('log'))}")


def _shell_line(words: Sequence[str], sitting: Sitting) -> Line | None:
    """None if the words start with no way to say a command."""
    if not words or words[0].startswith("-"):
        return None
    if words[0] == "explain":
        return _as_one_line(words[1:])
    if words[0] == "roll" or (words[0] in COMMANDS and "".join(words[1:2])[:1] in ("", "-")):
        return Line(words)  # The commonest commands are spared the sayings.
    from nsbu_cli.cli.grammar.lines import read_command

    return read_command(words, sitting)


def _as_one_line(words: Sequence[str]) -> Line:
    """Explain's words, with the quotes that the shell has taken off them."""
    said, flags = COMMANDS["explain"].part_flags(words)
    text = " ".join(posix_word(word) if " " in word and said[1:] else word for word in said)
    return Line(["explain", Quoted(text), *(word for flag in flags for word in flag)])


def _carry_out(command: Command, run: Run, heard: Heard) -> None:
    try:
        (command.dialogue or Run.carry_out)(run, **heard.options)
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
