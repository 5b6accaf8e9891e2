"""Previewing what a line would do, with a dry run."""

from copy import copy

from nsbu_cli.actions.framework.dispatch import dry_run
from nsbu_cli.cli.command_formatting import CommandFormatter, format_prompt_line
from nsbu_cli.cli.execution import os_errors_as_refusals, plan_requests
from nsbu_cli.cli.prompt.line_reading import is_blank_or_comment, parse_prompt_line
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.parser.outcomes import Outcome, Parsed, Question
from nsbu_cli.parser.requests import is_read_only
from nsbu_cli.parser.slots import MAX_CHOICES
from nsbu_cli.storage.roster import Roster
from nsbu_cli.views.previews import describe_request, lowercase_unless_name

# These refusals suggest a command only as an example, so it is not offered as a numbered choice.
_EXAMPLES = (
    ("dice", ErrorCode.BAD_DICE),
    ("roll", ErrorCode.NO_OPEN_ROLL),
    ("roll", ErrorCode.OTHER_GAME),
)


def explain(text: str, state: CliState) -> str:
    """Describe what a line would do, or raise the refusal that Enter would get."""
    state = copy(state)
    state.at_prompt = True
    outcome = None
    try:
        if is_blank_or_comment(text):
            raise Refusal("Give a line to explain, such as: explain dex 15")
        with os_errors_as_refusals():
            return describe_parsed_line(outcome := parse_prompt_line(text, state), state)
    except Refusal as refusal:
        raise with_suggestions(refusal, outcome, state) from None


def describe_parsed_line(outcome: Outcome, state: CliState, roster: Roster | None = None) -> str:
    """Describe each request, using a dry run on the table that the earlier ones would leave."""
    if not isinstance(outcome, Parsed):
        raise outcome.refusal()
    first = outcome.requests[0]
    if first.action == "explain":
        return describe_parsed_line(
            parse_prompt_line(first.values.get("line") or "help", state, roster), state, roster
        )
    if first.action in ("quit", "help"):
        return "Leaves the table" if first.action == "quit" else "Shows the help"
    run, steps = plan_requests(outcome.requests, state)
    parts: list[str] = []
    for index, (command, request, options) in enumerate(steps, 1):
        switches = [name.replace("_", " ") for name, value in options.items() if value is True]
        if not command.actions:
            return ", ".join([f"Runs {command.name}", *switches])
        if request.action == "new_character" and "name" not in request.values and run.interactive:
            return "Makes a character, step by step"
        if options.get("catalogue"):
            request, switches = request._replace(action="catalogue"), []
        is_last = index == len(steps)
        try:
            result = dry_run(request, run.folder, run.session, run.interactive, roster, is_last)
        except Refusal as refusal:
            raise run.command_formatter.format_refusal(refusal, command.options.values()) from None
        words = ", ".join([describe_request(request, result), *switches])
        parts.append(lowercase_unless_name(words, result.roster) if parts else words)
        roster = None if is_last else result.roster_after
    return "; then ".join(parts)


def with_suggestions(refusal: Refusal, outcome: Outcome | None, state: CliState) -> Refusal:
    """Format a refusal for the prompt, keeping only the suggestions that would be accepted."""
    refusal, way_out = CommandFormatter(at_prompt=True).format_refusal(refusal), refusal.way_out
    is_secret = isinstance(outcome, Parsed) and outcome.is_secret
    if way_out and is_secret and not (is_read_only(way_out) or way_out.values.get("secret")):
        way_out, refusal.answers = None, {}
    refusal.answers = answers = {
        word: line if isinstance(line, str) else format_prompt_line(line)
        for word, line in refusal.answers.items()
    }
    lines = refusal.suggestions or ([*answers.values()] if len(answers) <= MAX_CHOICES else [])
    if way_out and not (lines or (way_out.action, refusal.code) in _EXAMPLES):
        lines = [format_prompt_line(way_out)]
    failures = {line: _failure_of(line, state) for line in lines}
    refusal.suggestions = tuple(line for line in lines if not failures[line])
    if isinstance(outcome, Question) and not outcome.word and lines and not refusal.suggestions:
        return failures[lines[0]] or refusal  # No answer would help, so say why instead of asking.
    return refusal


def _failure_of(line: str, state: CliState) -> Refusal | None:
    """Return the refusal that a line would get. A further question is not one."""
    try:
        with os_errors_as_refusals():
            if not isinstance(outcome := parse_prompt_line(line, state), Question):
                describe_parsed_line(outcome, state)
    except Refusal as refusal:
        return None if refusal.answers else refusal
    return None
