"""The story of the night: notes, undo, secrets revealed, and the ends of turns and sessions."""

from rich.text import Text

from nsbu_cli.actions.handlers.called_rolls import CallList
from nsbu_cli.actions.handlers.counters_and_rests import ClockMoved
from nsbu_cli.actions.handlers.notes_undo_and_log import Noted, Reversal
from nsbu_cli.actions.handlers.revealing_rolls import Revealed
from nsbu_cli.actions.handlers.scene_and_session_end import Ending, SessionEnd
from nsbu_cli.actions.handlers.turn_order import TurnsOver
from nsbu_cli.common.name_matching import title
from nsbu_cli.common.text_formatting import listed, printable
from nsbu_cli.storage.journal.log_entry import Entry, Logged
from nsbu_cli.views.log_phrases import highlight_lines, roll_words
from nsbu_cli.views.terminal.call_lines import call_view
from nsbu_cli.views.terminal.next_steps import advice_view
from nsbu_cli.views.terminal.roll_results import roll_view
from nsbu_cli.views.terminal.screen import Screen, view
from nsbu_cli.views.terminal.sheet_panel import FINALE, changes_view, open_roll_lines
from nsbu_cli.views.terminal.style import FIRE, QUIET, View


@view.register
def note_view(noted: Noted, screen: Screen) -> View:
    lead = "Noted in secret, for your log alone: " if noted.secret else "Noted for all to see: "
    return [Text.assemble((lead, QUIET), (noted.text, "italic"))]


@view.register
def calls_view(asked: CallList, screen: Screen) -> View:
    shown = [line for roll in asked.rolls for line in roll_view(roll._replace(call=None), screen)]
    shown += [line for call in asked.calls for line in call_view(call, screen.width)]
    return shown or [Text("No check has been called.")]


@view.register
def clock_view(moved: ClockMoved, screen: Screen) -> View:
    line = Text.assemble(("The table", "bold"), ": ", (moved.words, FIRE if moved.filled else ""))
    return [
        line.append(" (secret)" if moved.secret else "", FIRE),
        *advice_view(moved.advice, screen),
    ]


@view.register
def turns_over_view(turns: TurnsOver, screen: Screen) -> View:
    return [Text("The turns have ended.")]


@view.register
def reversal_view(reversal: Reversal, screen: Screen) -> View:
    shown: View = [line for entry in reversal.entries for line in _reversed_lines(entry, screen)]
    has_rolls = any(touch.roll for entry in reversal.entries for touch in entry.touches)
    for character in reversal.characters:
        if has_rolls and (roll := character.sheet.live_roll) and roll.contest:
            shown += open_roll_lines(character.sheet, f"{character.name}'s side")
    return shown


def _reversed_lines(entry: Entry, screen: Screen) -> View:
    verb = "Undid" if entry.command == Logged.UNDO else "Redid"
    rolls = [touch.roll for touch in entry.touches if touch.roll]
    labels = dict.fromkeys(roll.label for roll in rolls)
    which = entry.text or (roll_words(rolls[0]) if len(rolls) == 1 else listed(labels))
    heading = f"{verb} {entry.target_command}", FIRE
    shown: View = [Text.assemble(heading, printable(f": {which}") if which else ".")]
    for touch in {touch.who: touch for touch in entry.touches}.values():
        shown += changes_view(touch.name, touch.differences, screen.width)
    return shown


@view.register
def revealed_view(told: Revealed, screen: Screen) -> View:
    shown: View = [
        Text(printable(f"Revealed: {roll.character}'s {roll_words(roll)}")) for roll in told.rolls
    ]
    for character, found in told.changes:
        if landed := [item for item in found if item.field != "held"]:
            shown += changes_view(character.name, landed, screen.width)
    return shown


@view.register
def session_view(ended: SessionEnd, screen: Screen) -> View:
    shown = [line for ending in ended.endings for line in _ending_view(ending)]
    shown += advice_view(ended.advice, screen)
    return [*shown, FINALE] if ended.finale_due else shown


def _ending_view(ending: Ending) -> View:
    sheet = ending.character.sheet
    lines = list(highlight_lines(ending.highlights)) or ["A quiet night: no rolls."]
    lines += [f"Mastery won: {title(die)}, now {sheet.mastery[die]}" for die in ending.mastered]
    lines.append(
        f"Tokens lost: {ending.tokens_lost}"
        if sheet.ruleset.tokens_expire
        else f"Tokens kept: {sheet.tokens}"
    )
    lines.append("Every die is back to d4." if sheet.ruleset.dice_reset else "The dice stay.")
    if ending.wounds:
        lines.append(f"Wounds carried on: {'; '.join(ending.wounds)}")
    heading = Text(f"{sheet.name} · the end of session {sheet.sessions_played}", "bold")
    return [heading, *(Text(f"  {line}") for line in lines)]
