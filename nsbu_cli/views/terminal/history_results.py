"""Views of notes, calls, clock changes, undo, reveals, and the ends of turns and sessions."""

from rich.text import Text

from nsbu_cli.actions.handlers.called_rolls import CallList
from nsbu_cli.actions.handlers.counters_and_rests import ClockChangeResult
from nsbu_cli.actions.handlers.notes_undo_and_log import NoteResult, NotesResult, UndoRedoResult
from nsbu_cli.actions.handlers.revealing_rolls import RevealResult
from nsbu_cli.actions.handlers.scene_and_session_end import HeroSessionSummary, SessionEndResult
from nsbu_cli.actions.handlers.turn_order import TurnsEndedResult
from nsbu_cli.common.name_matching import slug_to_title
from nsbu_cli.common.text_formatting import escape_unprintable, format_list
from nsbu_cli.storage.journal.log_entry import LogEntry, LoggedCommand
from nsbu_cli.views.log_phrases import (
    BOOKKEEPING_FIELDS,
    describe_differences,
    describe_highlights,
    describe_roll,
    name_undone_command,
)
from nsbu_cli.views.terminal.call_lines import call_view
from nsbu_cli.views.terminal.next_steps import advice_view
from nsbu_cli.views.terminal.roll_results import roll_view
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.sheet_panel import FINALE_NOTICE, changes_view, open_roll_lines
from nsbu_cli.views.terminal.style import DIM, HIGHLIGHT, View

_MAX_UNDONE_CHANGES = 3


@render_result.register
def note_view(result: NoteResult, screen: Screen) -> View:
    lead = "Secret note saved: " if result.secret else "Note saved. The players can see it: "
    return [Text.assemble((lead, DIM), (result.text, "italic"))]


@render_result.register
def notes_view(result: NotesResult, screen: Screen) -> View:
    view = View()
    for text, secret, time in result.notes:
        day, mark = escape_unprintable(time.partition("T")[0]), ("(secret) " * secret, HIGHLIGHT)
        view.append(Text.assemble((f"{day} ", DIM), mark, escape_unprintable(text)))
    return view or [Text("There are no notes yet.")]


@render_result.register
def calls_view(result: CallList, screen: Screen) -> View:
    view = [line for roll in result.rolls for line in roll_view(roll._replace(call=None), screen)]
    view += [line for call in result.calls for line in call_view(call, screen.width)]
    return view or [Text("No check has been called.")]


@render_result.register
def clock_view(result: ClockChangeResult, screen: Screen) -> View:
    lead = "New clock" if result.is_new else "Clock"
    words = (result.words, HIGHLIGHT if result.filled else "")
    line = Text.assemble((lead, "bold"), ": ", words, (" (secret)" * result.secret, HIGHLIGHT))
    return [line, *advice_view(result.advice, screen)]


@render_result.register
def turns_over_view(turns: TurnsEndedResult, screen: Screen) -> View:
    return [Text("The turns have ended.")]


@render_result.register
def undo_redo_view(reversal: UndoRedoResult, screen: Screen) -> View:
    view: View = [line for entry in reversal.entries for line in _undo_redo_lines(entry, screen)]
    has_rolls = any(change.roll for entry in reversal.entries for change in entry.touches)
    for character in reversal.characters:
        if has_rolls and (roll := character.sheet.valid_open_roll) and roll.contest:
            view += open_roll_lines(character.sheet, f"{character.name}'s side")
    return view


def _undo_redo_lines(entry: LogEntry, screen: Screen) -> View:
    is_undo = entry.command == LoggedCommand.UNDO
    rolls = [change.roll for change in entry.touches if change.roll]
    labels = dict.fromkeys(roll.label for roll in rolls)
    which = entry.text or (describe_roll(rolls[0]) if len(rolls) == 1 else format_list(labels))
    which = which or (_describe_undone_changes(entry) if is_undo else "")
    verb, what = "Undid" if is_undo else "Redid", name_undone_command(entry)
    heading = f"{verb} the {what}", HIGHLIGHT
    view: View = [Text.assemble(heading, escape_unprintable(f": {which}") if which else ".")]
    for change in {change.who: change for change in entry.touches}.values():
        view += changes_view(change.name, change.differences, screen.width)
    return view


def _describe_undone_changes(undo: LogEntry) -> str:
    """The changes as they were first made, which is the reverse of what the undo does."""
    lines = []
    for change in undo.touches:
        shown = (d for d in change.differences if d.field not in BOOKKEEPING_FIELDS)
        made = describe_differences(d._replace(before=d.after, after=d.before) for d in shown)
        lines += [f"{change.name} {', '.join(made)}"] if made else []
    more = len(lines) - _MAX_UNDONE_CHANGES
    return "; ".join(lines[:_MAX_UNDONE_CHANGES]) + (f"; and {more} more" if more > 0 else "")


@render_result.register
def revealed_view(result: RevealResult, screen: Screen) -> View:
    lines = (f"Revealed: {roll.character}'s {describe_roll(roll)}" for roll in result.rolls)
    view: View = [Text(escape_unprintable(line)) for line in lines]
    for character, found in result.changes:
        if landed := [item for item in found if item.field != "held"]:
            view += changes_view(character.name, landed, screen.width)
    return view


@render_result.register
def session_end_view(ended: SessionEndResult, screen: Screen) -> View:
    view = [line for ending in ended.endings for line in _hero_session_end_view(ending)]
    view += advice_view(ended.advice, screen)
    return [*view, FINALE_NOTICE] if ended.finale_due else view


def _hero_session_end_view(ending: HeroSessionSummary) -> View:
    sheet = ending.character.sheet
    lines = list(describe_highlights(ending.highlights)) or ["No rolls this session."]
    for die in ending.mastered:
        lines.append(f"Mastery won: {slug_to_title(die)}, now {sheet.mastery[die]}")
    lost, kept = f"Tokens lost: {ending.tokens_lost}", f"Tokens kept: {sheet.tokens}"
    lines.append(lost if sheet.ruleset.tokens_expire else kept)
    lines.append("Every die is back to d4." if sheet.ruleset.dice_reset else "The dice stay.")
    if ending.wounds:
        lines.append(f"Wounds that remain: {'; '.join(ending.wounds)}")
    heading = Text(f"{sheet.name} · the end of session {sheet.sessions_played}", "bold")
    return [heading, *(Text(f"  {line}") for line in lines)]
