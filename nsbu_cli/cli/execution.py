"""Executing the requests of one command line, from a shell or from the prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from nsbu_cli.cli.command import Command
from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import print_stderr
from nsbu_cli.cli.registry import command_for
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.requests import Request, request
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import may_be_shared

_SELF_PRINTING_COMMANDS = ("log", "recap")


class PlannedRequest(NamedTuple):
    """A request with its command, and the command-line-only options split off."""

    command: Command
    request: Request
    options: dict[str, Any]  # For the command's custom handler.


def plan_requests(
    requests: Sequence[Request], state: CliState
) -> tuple[CommandRun, list[PlannedRequest]]:
    """Pair each request with its command, without changing or printing anything."""
    switches = {
        name: value for parsed_request in requests for name, value in parsed_request.values.items()
    }
    run = CommandRun(state, requests[0].character, switches.get("dir"))
    run.as_json |= switches.get("json", False)
    run.skips_confirmation = switches.get("yes", False)
    run.asks_for_faces = switches.get("manual", False)
    steps = []
    for parsed_request in requests:
        command = command_for(parsed_request.action)
        options = {
            name: parsed_request.values[name]
            for name in command.custom_parameters
            if name in parsed_request.values
        }
        if "character" in command.custom_parameters:
            options["character"] = parsed_request.character
        steps.append(PlannedRequest(command, command.to_action_request(parsed_request), options))
        if requests[1:] and (
            options or not command.actions or command.name in _SELF_PRINTING_COMMANDS
        ):
            raise UsageError(
                f"{command.name} cannot be combined with other commands. "
                "Type it on a line of its own."
            )
    run.request = steps[0].request
    return run, steps


def execute(
    requests: Sequence[Request], state: CliState, just_read: Roster | None = None
) -> CommandRun:
    run, steps = plan_requests(requests, state)
    run.session.just_read = just_read
    try:
        _execute_planned(run, steps)
    except (OSError, SystemExit):  # Rich answers a broken pipe by exiting.
        if state.at_prompt or not run.session.saved_entry_ids:
            raise
        # Status 1 would tell a program that nothing changed, and it might roll again.
        with suppress(OSError):
            print_stderr(
                f"Saved, but it could not be printed. See: {run.command_formatter(request('log'))}"
            )
    return run


@contextmanager
def os_errors_as_refusals() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(f"{error.filename or 'The system says'}: {error.strerror}.") from None


def _execute_planned(run: CommandRun, steps: list[PlannedRequest]) -> None:
    state, (command, _, options) = run.state, steps[0]
    try:
        if steps[1:]:
            run.perform_and_show_all([step.request for step in steps])
        else:
            (command.custom_handler or CommandRun.perform_and_show)(run, **options)
    except Refusal as refusal:
        raise run.command_formatter.format_refusal(
            refusal, steps[refusal.position or 0].command.options.values()
        ) from None
    finally:
        state.own_entry_ids.extend(run.session.saved_entry_ids)
        run.print_warnings()
    if run.session.has_activated and state.at_prompt:
        state.default_character = None  # The new active character replaces play's -c.
    elif run.session.has_activated and state.default_character:
        run.warn("NSBU_CHARACTER is set, and overrides the active character.")
    if run.session.saved_entry_ids and not state.at_prompt and may_be_shared(run.folder):
        from nsbu_cli.cli.chat_posting import send_to_chat  # Most tables share nothing.

        send_to_chat(run)
