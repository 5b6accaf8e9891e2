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
from nsbu_cli.parser.requests import changes_nothing
from nsbu_cli.storage.table_folder import find_table_folder
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.roll_choices import Choice


def run_lines(lines: Iterable[str], sitting: CliState) -> None:
    for line in (line for line in lines if not is_blank_or_comment(line)):
        outcome = None
        try:
            with os_errors_as_refusals():
                outcome = parse_prompt_line(line, sitting)
                if not isinstance(outcome, Parsed):
                    raise outcome.refusal()
                if [asked.action for asked in outcome.requests] == ["quit"]:
                    return
                _run_line(line, outcome, sitting)
        except Refusal as refusal:
            _print_refusal(refusal, line, outcome, sitting)
        except KeyboardInterrupt:
            print_stderr("")


def read_piped_lines() -> Iterator[str]:
    """Yield lines from standard input, truncating overlong ones to bound memory use."""
    most = limits.LINE_LENGTH + 2
    while line := sys.stdin.readline(most):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(most)
        yield line.removeprefix("\ufeff").removesuffix("\n")


def _run_line(line: str, parsed: Parsed, sitting: CliState) -> None:
    requests, standing, offered = parsed.requests, sitting.choices, sitting.suggestions
    if [asked.action for asked in requests] == ["help"]:
        _print_help(requests[0].values.get("topic"), sitting)
        return
    if requests[0].action != "explain":
        sitting.choices, sitting.suggestions = [], ()
    try:
        saved = execute(requests, sitting).session.saved_entry_ids
    except Refusal:
        sitting.choices = standing  # A typing mistake leaves the choices open.
        raise
    if not all(map(changes_nothing, requests)):
        kept = [asked for asked in requests if asked.action not in ("undo", "redo")]
        sitting.last_requests, sitting.last_entry_id = (
            kept or sitting.last_requests,
            "".join(saved[-1:]),
        )
    if not offered and line.strip().isdecimal():
        _relist_pending_saves(standing, int(line) - 1, sitting)


def _relist_pending_saves(picks: list[Choice], taken: int, sitting: CliState) -> None:
    """After the user picks one follow-up saving throw, list the remaining ones again."""
    if sitting.as_json or not 0 <= taken < len(picks):
        return
    others = [pick for place, pick in enumerate(picks) if pick.is_follow_up and place != taken]
    if not picks[taken].is_follow_up:  # The roll that was changed has listed its own again.
        others = [pick for pick in others if any(pick is owed for owed in sitting.pending_saves)]
    sitting.pending_saves = others
    for pick in others:
        sitting.choices.append(pick)
        print(f" {len(sitting.choices)}  {pick.character.name}, {pick.words}")


def _print_refusal(refusal: Refusal, line: str, outcome: Outcome | None, sitting: CliState) -> None:
    if line.strip().isdigit() and outcome is None:  # The list on the screen still stands.
        refusal.suggestions = sitting.suggestions
    refusal = with_suggestions(refusal, outcome, sitting)
    sitting.suggestions = refusal.suggestions
    message = escape_unprintable_lines(str(refusal))
    if sitting.as_json:
        print_json({"error": message, "code": refusal.code, "suggestions": sitting.suggestions})
        return
    print_stderr(message)
    for number, suggestion in enumerate(sitting.suggestions, 1):
        print_stderr(f" {number}  {suggestion}")


def _print_help(topic: str | None, sitting: CliState) -> None:
    from nsbu_cli.cli.prompt.help import format_command_help, format_help_overview

    text = (
        format_command_help(topic)
        if topic
        else format_help_overview(Table(find_table_folder(sitting.folder)).read_unlocked())
    )
    if sitting.as_json:
        print_json({"help": text})
    else:
        print(escape_unprintable_lines(text))
