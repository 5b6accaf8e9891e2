"""Answering with a result that several commands give."""

from collections.abc import Sequence

from nsbu_cli.cli import showing
from nsbu_cli.cli.context import Call
from nsbu_cli.cli.hints import command_words
from nsbu_cli.cli.output import print_aside
from nsbu_cli.cli.process import Pick
from nsbu_cli.referee.results import Changes, GroupRoll, RollResult
from nsbu_cli.views.choices import (
    Choice,
    group_choices,
    offer_choice,
    side_choices,
    sides_of,
    spend_step,
)
from nsbu_cli.views.documents import (
    characters_document,
    group_document,
    roll_document,
    sheet_document,
)


def answer_roll(call: Call, roll: RollResult, *, numbered: bool = False) -> None:
    """Show the roll, and keep its choices for a number to pick from."""
    choices = [(side, side_choices(side)) for side in sides_of(roll)]
    call.sitting.picks = [pick for side in choices for pick in _picks(call, *side)]
    if roll.is_new:
        who = roll.character
        print_aside(f"There was no character yet, so nsbu made {who.name} in {who.path}")
    numbered = numbered or call.sitting.in_play
    call.answer(
        roll_document(roll), lambda: showing.rolls.roll_view(call, roll, choices, numbered=numbered)
    )


def answer_group(call: Call, group: GroupRoll) -> None:
    failed = [roll for roll in group.rolls if roll.passed is False]
    call.sitting.picks = [pick for r in failed for pick in _picks(call, r, group_choices(r))]
    call.answer(group_document(group), lambda: showing.rolls.group_view(call, group))


def answer_change(call: Call, changed: Changes, *, as_group: bool = False) -> None:
    characters = [change.character for change in changed.changes]
    document = characters_document(characters) if as_group else sheet_document(changed.sheet)
    call.answer(document, lambda: showing.sheets.changed_view(call, changed))


def answer_either(call: Call, result: RollResult | Changes) -> None:
    if isinstance(result, RollResult):
        answer_roll(call, result)
    else:
        answer_change(call, result)


def _picks(call: Call, roll: RollResult, choices: Sequence[Choice]) -> list[Pick]:
    """A program counts the options of its JSON, and a person the choices on the screen."""
    if not call.sitting.in_play:
        return []
    steps = [choice.step for choice in choices]
    if call.as_json:
        steps = [spend_step(roll, option.tokens) for option in roll.options]
        steps += [offer_choice(roll, offer).step for offer in roll.offers]
    path, open_roll = roll.character.path, roll.character.sheet.open_roll
    return [Pick(path, open_roll, command_words(step._replace(character=None))) for step in steps]
