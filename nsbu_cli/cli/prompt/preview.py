"""What Enter would do with a line, found out without doing it."""

from contextlib import suppress
from copy import copy

from nsbu_cli.actions.framework.dispatch import rehearse
from nsbu_cli.cli.command_formatting import Hints, prompt_line
from nsbu_cli.cli.execution import plan, system_errors_refused
from nsbu_cli.cli.prompt.line_reading import is_blank, read_line
from nsbu_cli.cli.state import Sitting
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.outcomes import Outcome, Parsed, Question
from nsbu_cli.parser.requests import changes_nothing
from nsbu_cli.storage.roster import Roster
from nsbu_cli.views.previews import preview

# These ways out only show what a line looks like, and are nothing to offer by number.
_EXAMPLES = (("dice", Code.BAD_DICE), ("roll", Code.NO_OPEN_ROLL), ("roll", Code.OTHER_GAME))


def explain(text: str, sitting: Sitting) -> str:
    """The line in plain words, or else the refusal that Enter would get, with its suggestions."""
    sitting = copy(sitting)
    sitting.in_play = True
    outcome = None
    try:
        if is_blank(text):
            raise Refusal("Give a line to explain, such as: explain dex 15")
        with system_errors_refused():
            return describe(outcome := read_line(text, sitting), sitting)
    except Refusal as refusal:
        raise with_suggestions(refusal, outcome, sitting) from None


def describe(outcome: Outcome, sitting: Sitting, roster: Roster | None = None) -> str:
    """Each request is tried on the table as the ones before it would leave that."""
    if not isinstance(outcome, Parsed):
        raise outcome.refusal()
    first = outcome.requests[0]
    if first.action == "explain":
        return describe(
            read_line(first.values.get("line") or "help", sitting, roster), sitting, roster
        )
    if first.action in ("quit", "help"):
        return "Leaves the table" if first.action == "quit" else "Shows the help"
    run, steps = plan(outcome.requests, sitting)
    parts = []
    for place, (command, asked, options) in enumerate(steps, 1):
        switches = [name.replace("_", " ") for name, value in options.items() if value is True]
        if not command.actions:
            return ", ".join([f"Runs {command.name}", *switches])
        if asked.action == "new_character" and "name" not in asked.values and run.interactive:
            return "Makes a character, step by step"
        if options.get("catalogue"):
            asked, switches = asked._replace(action="catalogue"), []
        try:
            rehearsal = rehearse(asked, run.folder, run.conversation, run.interactive, roster)
        except Refusal as refusal:
            raise run.hint.worded(refusal, command.options.values()) from None
        parts.append(", ".join([preview(asked, rehearsal), *switches]))
        roster = rehearsal.after if place < len(steps) else None
    return "; then ".join(parts)


def with_suggestions(refusal: Refusal, outcome: Outcome | None, sitting: Sitting) -> Refusal:
    """The refusal with those of its choices, or its way out, that would be allowed."""
    refusal, way_out = Hints(in_play=True).worded(refusal), refusal.way_out
    lines = refusal.suggestions
    is_an_example = way_out and (way_out.action, refusal.code) in _EXAMPLES
    if way_out and not (lines or is_an_example):
        is_private = changes_nothing(way_out) or way_out.values.get("secret")
        is_secret = isinstance(outcome, Parsed) and outcome.is_secret
        lines = () if is_secret and not is_private else (prompt_line(way_out),)
    refusal.suggestions = tuple(line for line in lines if _is_allowed(line, sitting))
    return refusal


def _is_allowed(line: str, sitting: Sitting) -> bool:
    with suppress(Refusal, OSError):
        outcome = read_line(line, sitting)
        return isinstance(outcome, Question) or bool(describe(outcome, sitting))
    return False
