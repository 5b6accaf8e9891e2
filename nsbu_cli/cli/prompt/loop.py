"""The prompt's main loop: parse each line, run it, and print any error."""

import sys
from collections.abc import Iterable, Iterator

from nsbu_cli.cli.execution import execute, os_errors_as_refusals
from nsbu_cli.cli.output import print_json, print_stderr
from nsbu_cli.cli.prompt.line_reading import is_blank_or_comment, parse_prompt_line
from nsbu_cli.cli.prompt.preview import with_suggestions
from nsbu_cli.cli.state import CliState
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import escape_unprintable_lines
from nsbu_cli.parser.outcomes import Outcome, Parsed
from nsbu_cli.parser.requests import is_read_only
from nsbu_cli.storage.roster import Roster
from nsbu_cli.storage.table_folder import find_table_folder
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.roll_choices import Choice


def run_lines(lines: Iterable[str], state: CliState) -> None:
    for line in (line for line in lines if not is_blank_or_comment(line)):
        outcome = None
        try:
            with os_errors_as_refusals():
                roster = Table(find_table_folder(state.folder)).read_unlocked()
                outcome = parse_prompt_line(line, state, roster)
                if not isinstance(outcome, Parsed):
                    raise outcome.refusal()
                if [request.action for request in outcome.requests] == ["quit"]:
                    return
                _run_line(line, outcome, state, roster)
        except Refusal as refusal:
            _print_refusal(refusal, line, outcome, state)
        except KeyboardInterrupt:
            print_stderr("")


def read_piped_lines() -> Iterator[str]:
    """Yield lines from standard input, truncating overlong ones to bound memory use."""
    limit = limits.LINE_LENGTH + 2
    while line := sys.stdin.readline(limit):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(limit)
        yield line.removeprefix("\ufeff").removesuffix("\n")


def _run_line(line: str, parsed: Parsed, state: CliState, roster: Roster) -> None:
    requests = parsed.requests
    previous_choices, previous_suggestions = state.choices, state.suggestions
    if [request.action for request in requests] == ["help"]:
        _print_help(requests[0].values.get("topic"), state, roster)
        return
    if requests[0].action != "explain":
        state.choices, state.suggestions, state.answers = [], (), {}
    try:
        saved = execute(requests, state, roster).session.saved_entry_ids
    except Refusal:
        state.choices = previous_choices  # A typing mistake leaves the choices open.
        raise
    if not all(map(is_read_only, requests)):
        kept = [request for request in requests if request.action not in ("undo", "redo")]
        state.last_requests = kept or state.last_requests
        state.last_entry_id = saved[-1] if saved else ""
    if not previous_suggestions and line.strip().isdecimal():
        _relist_pending_saves(previous_choices, int(line) - 1, state)


def _relist_pending_saves(choices: list[Choice], taken: int, state: CliState) -> None:
    """After the user picks one follow-up saving throw, list the remaining ones again."""
    if state.as_json or not 0 <= taken < len(choices):
        return
    others = [
        choice for index, choice in enumerate(choices) if choice.is_follow_up and index != taken
    ]
    if not choices[taken].is_follow_up:  # The roll that was changed has listed its own again.
        others = [
            choice for choice in others if any(choice is pending for pending in state.pending_saves)
        ]
    state.pending_saves = others
    for choice in others:
        state.choices.append(choice)
        print(f" {len(state.choices)}  {choice.character.name}, {choice.words}")


def _print_refusal(refusal: Refusal, line: str, outcome: Outcome | None, state: CliState) -> None:
    if line.strip().isdigit() and outcome is None:  # The list on the screen still stands.
        refusal.suggestions, refusal.answers = state.suggestions, state.answers
    refusal = with_suggestions(refusal, outcome, state)
    state.suggestions = refusal.suggestions
    message = escape_unprintable_lines(str(refusal))
    if state.as_json:
        print_json({"error": message, "code": refusal.code, "suggestions": state.suggestions})
        return
    state.answers = {word: str(text) for word, text in refusal.answers.items()}
    print_stderr(message)
    for number, suggestion in enumerate(state.suggestions, 1):
        print_stderr(f" {number}  {suggestion}")


def _print_help(topic: str | None, state: CliState, roster: Roster) -> None:
    from nsbu_cli.cli.prompt.help import format_command_help, format_help_overview

    text = format_command_help(topic) if topic else format_help_overview(roster)
    if state.as_json:
        print_json({"help": text})
    else:
        print(escape_unprintable_lines(text))
