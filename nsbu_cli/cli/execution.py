"""Carrying out the requests of one command line, whether from a shell or from the prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from nsbu_cli.cli.command import Command
from nsbu_cli.cli.command_run import Run
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.registry import command_for
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common.errors import Misuse, Refusal
from nsbu_cli.common.requests import Request, request
from nsbu_cli.storage.table_folder import is_shared

_PRINT_FOR_THEMSELVES = ("log", "recap")


class Step(NamedTuple):
    """One request, apart from the options that only the terminal has."""

    command: Command
    request: Request
    options: dict[str, Any]  # Those of the command's dialogue.


def plan(requests: Sequence[Request], sitting: Sitting) -> tuple[Run, list[Step]]:
    """Nothing is changed or printed yet."""
    switches = {name: value for asked in requests for name, value in asked.values.items()}
    run = Run(sitting, requests[0].character, switches.get("dir"))
    run.as_json |= switches.get("json", False)
    run.is_sure, run.is_manual = switches.get("yes", False), switches.get("manual", False)
    steps = []
    for asked in requests:
        command = command_for(asked.action)
        options = {
            name: asked.values[name] for name in command.dialogue_values if name in asked.values
        }
        if "character" in command.dialogue_values:
            options["character"] = asked.character
        steps.append(Step(command, command.request(asked), options))
        if requests[1:] and (
            options or not command.actions or command.name in _PRINT_FOR_THEMSELVES
        ):
            raise Misuse(f"Give {command.name} a line of its own.")
    run.request = steps[0].request
    return run, steps


def execute(requests: Sequence[Request], sitting: Sitting) -> Run:
    run, steps = plan(requests, sitting)
    try:
        _carry_out(run, steps)
    except (OSError, SystemExit):  # Rich answers a broken pipe by exiting.
        if sitting.in_play or not run.conversation.saved:
            raise
        # Status 1 would tell a program that nothing changed, and it might roll again.
        with suppress(OSError):
            print_aside(f"Saved, but it could not be printed. See: {run.hint(request('log'))}")
    return run


@contextmanager
def system_errors_refused() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{error.filename or 'The system says'}: {error.strerror}.") from None


def _carry_out(run: Run, steps: list[Step]) -> None:
    sitting, (command, _, options) = run.sitting, steps[0]
    try:
        if steps[1:]:
            run.carry_out_all([step.request for step in steps])
        else:
            (command.dialogue or Run.carry_out)(run, **options)
    except Refusal as refusal:
        raise run.hint.worded(
            refusal, steps[refusal.position or 0].command.options.values()
        ) from None
    finally:
        sitting.own_entries.extend(run.conversation.saved)
        run.give_warnings()
    if run.conversation.has_activated and sitting.in_play:
        sitting.usual_character = None  # Someone takes over from the one play was opened with.
    elif run.conversation.has_activated and sitting.usual_character:
        run.warn("NSBU_CHARACTER is set, and counts before the active character.")
    if run.conversation.saved and not sitting.in_play and is_shared(run.folder):
        from nsbu_cli.cli.chat_posting import send_to_chat  # Most tables share nothing.

        send_to_chat(run)
