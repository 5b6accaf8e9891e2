"""Running lines one after another through the ordinary commands."""

import sys
from collections.abc import Iterable, Iterator

from nsbu_cli.cli.execution import execute, system_errors_refused
from nsbu_cli.cli.output import print_aside, print_json
from nsbu_cli.cli.prompt.line_reading import is_blank, read_line
from nsbu_cli.cli.prompt.preview import with_suggestions
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.text_formatting import printable_lines
from nsbu_cli.parser.outcomes import Outcome, Parsed
from nsbu_cli.parser.requests import changes_nothing
from nsbu_cli.storage.table_folder import find_folder
from nsbu_cli.storage.transactions import Table
from nsbu_cli.views.roll_choices import Choice


def play_lines(lines: Iterable[str], sitting: Sitting) -> None:
    for line in (line for line in lines if not is_blank(line)):
        outcome = None
        try:
            with system_errors_refused():
                outcome = read_line(line, sitting)
                if not isinstance(outcome, Parsed):
                    raise outcome.refusal()
                if [asked.action for asked in outcome.requests] == ["quit"]:
                    return
                _run(line, outcome, sitting)
        except Refusal as refusal:
            _refuse(refusal, line, outcome, sitting)
        except KeyboardInterrupt:
            print_aside("")


def piped_lines() -> Iterator[str]:
    """The rest of a line that is too long is dropped, so that it takes no memory."""
    most = limits.LINE_LENGTH + 2
    while line := sys.stdin.readline(most):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = sys.stdin.readline(most)
        yield line.removeprefix("\ufeff").removesuffix("\n")


def _run(line: str, parsed: Parsed, sitting: Sitting) -> None:
    requests, standing, offered = parsed.requests, sitting.picks, sitting.suggestions
    if [asked.action for asked in requests] == ["help"]:
        _print_help(requests[0].values.get("topic"), sitting)
        return
    if requests[0].action != "explain":
        sitting.picks, sitting.suggestions = [], ()
    try:
        saved = execute(requests, sitting).conversation.saved
    except Refusal:
        sitting.picks = standing  # A typing mistake leaves the choices open.
        raise
    if not all(map(changes_nothing, requests)):
        kept = [asked for asked in requests if asked.action not in ("undo", "redo")]
        sitting.last_line, sitting.last_entry = kept or sitting.last_line, "".join(saved[-1:])
    if not offered and line.strip().isdecimal():
        _carry_over(standing, int(line) - 1, sitting)


def _carry_over(picks: list[Choice], taken: int, sitting: Sitting) -> None:
    """After one of the saves that a blow calls for, the others are still to be made."""
    if sitting.as_json or not 0 <= taken < len(picks):
        return
    others = [pick for place, pick in enumerate(picks) if pick.is_due and place != taken]
    if not picks[taken].is_due:  # The roll that was changed has listed its own again.
        others = [pick for pick in others if any(pick is owed for owed in sitting.owed)]
    sitting.owed = others
    for pick in others:
        sitting.picks.append(pick)
        print(f" {len(sitting.picks)}  {pick.character.name}, {pick.words}")


def _refuse(refusal: Refusal, line: str, outcome: Outcome | None, sitting: Sitting) -> None:
    if line.strip().isdigit() and outcome is None:  # The list on the screen still stands.
        refusal.suggestions = sitting.suggestions
    refusal = with_suggestions(refusal, outcome, sitting)
    sitting.suggestions = refusal.suggestions
    message = printable_lines(str(refusal))
    if sitting.as_json:
        print_json({"error": message, "code": refusal.code, "suggestions": sitting.suggestions})
        return
    print_aside(message)
    for number, suggestion in enumerate(sitting.suggestions, 1):
        print_aside(f" {number}  {suggestion}")


def _print_help(topic: str | None, sitting: Sitting) -> None:
    from nsbu_cli.cli.prompt.help import help_on, overview

    text = help_on(topic) if topic else overview(Table(find_folder(sitting.folder)).peek())
    if sitting.as_json:
        print_json({"help": text})
    else:
        print(printable_lines(text))
