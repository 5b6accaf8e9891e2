"""What Enter would do with a line, found out without doing it."""

from copy import copy

from nsbu_cli.actions.machinery.performing import rehearse
from nsbu_cli.cli.app import system_errors_refused
from nsbu_cli.cli.hints import Hints
from nsbu_cli.cli.play.hearing import hear, is_leaving
from nsbu_cli.cli.play.suggesting import with_suggestions
from nsbu_cli.cli.process import Sitting
from nsbu_cli.cli.understanding import Heard
from nsbu_cli.table.roster import Roster
from nsbu_cli.views.previews import preview
from nsbu_cli.words.errors import Refusal


def explain(text: str, sitting: Sitting) -> str:
    """The line in plain words, or else the refusal that Enter would get, with its suggestions."""
    sitting = copy(sitting)
    sitting.in_play = True
    try:
        return in_plain_words(text, sitting)
    except Refusal as refusal:
        raise with_suggestions(refusal, text, sitting) from None


def in_plain_words(text: str, sitting: Sitting, roster: Roster | None = None) -> str:
    """Quick enough for every key, since a refusal gets no suggestions."""
    try:
        with system_errors_refused():
            heard = hear(text, sitting, roster)
            while heard.run and heard.command and heard.command.name == "explain":
                heard = hear(text := heard.options.get("line", ""), sitting, roster)
            if not text.strip():
                raise Refusal("Give a line to explain, such as: explain dex 15")
            return "Leaves the table" if is_leaving(text) else _told(heard, roster)
    except Refusal as refusal:
        raise Hints(in_play=True).worded(refusal) from None


def _told(heard: Heard, roster: Roster | None) -> str:
    command, run, asked = heard.command, heard.run, heard.request
    if not (command and run):
        return f"Shows the help on {command.name}" if command else "Shows the help"
    switches = [name.replace("_", " ") for name, value in heard.options.items() if value is True]
    if asked is None:
        return ", ".join([f"Runs {command.name}", *switches])
    if asked.action == "new_character" and "name" not in asked.values and run.interactive:
        return "Makes a character, step by step"
    if heard.options.get("catalogue"):
        asked, switches = asked._replace(action="catalogue"), []
    try:
        rehearsal = rehearse(asked, run.folder, run.conversation, run.interactive, roster)
    except Refusal as refusal:
        raise run.hint.worded(refusal, command.options.values()) from None
    return ", ".join([preview(asked, rehearsal), *switches])
