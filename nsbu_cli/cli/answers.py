"""Answering with a result that several commands give."""

from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.hints import command_words
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.process import Pick
from nsbu_cli.referee.results import Changes, RollResult
from nsbu_cli.views.choices import choices_for, spend_step
from nsbu_cli.views.documents import characters_document, roll_document, sheet_document
from nsbu_cli.words.errors import WayOut


def answer_roll(call: Call, roll: RollResult, *, numbered: bool = False) -> None:
    """Show the roll, and keep its choices for a number to pick from."""
    if call.as_json:
        steps = [spend_step(roll, option.tokens) for option in roll.options]
    else:
        steps = [choice.step for choice in choices_for(roll)]
    call.sitting.picks = [pick_of(roll, step) for step in steps]
    if roll.is_new:
        who = roll.character
        print_aside(f"There was no character yet, so nsbu made {who.name} in {who.path}")
    numbered = numbered or call.sitting.in_play
    call.answer(roll_document(roll), lambda: showing.rolls.roll_view(call, roll, numbered=numbered))


def answer_change(call: Call, changed: Changes, *, as_group: bool = False) -> None:
    characters = [change.character for change in changed.changes]
    document = characters_document(characters) if as_group else sheet_document(changed.sheet)
    call.answer(document, lambda: showing.sheets.changed_view(call, changed))


def pick_of(roll: RollResult, step: WayOut) -> Pick:
    who = roll.character
    return Pick(who.path, who.sheet.open_roll, command_words(step._replace(character=None)))
