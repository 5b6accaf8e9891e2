"""Rolls, with their show and their ways out."""

from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.referee.results import GroupRoll, RollResult
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.views.choices import Choice, choices_for, group_choices
from nsbu_cli.views.terminal.chain import chain_frames, chain_lines, chain_picture
from nsbu_cli.views.terminal.next_steps import after_critical, after_roll, choices_view
from nsbu_cli.views.terminal.roll_lines import group_result, heading, result
from nsbu_cli.views.terminal.style import View
from nsbu_cli.words.text import counted


def roll_view(call: Call, roll: RollResult, *, numbered: bool) -> View:
    screen, width = call.screen, call.screen.width
    screen.show(heading(roll.outcome))
    return [
        *_unfold_chain(call, roll.outcome),
        *result(roll.outcome, width),
        *after_roll(roll, call.hint, width),
        *after_critical(roll, call.hint, width),
        *choices_view(choices_for(roll), call.hint, width, first=1 if numbered else None),
    ]


def no_spend_view(roll: RollResult) -> View:
    owner, spendable, price = roll.purse.owner, roll.purse.spendable, roll.purse.cost(1)
    means = f"{owner} has {counted(spendable, 'token')} spendable"
    return [Text(f"No spend is worth making: {means}, and +1 costs {price}.")]


def group_view(call: Call, group: GroupRoll) -> View:
    view, width = group_result([roll.outcome for roll in group.rolls]), call.screen.width
    number = 1
    for roll in group.rolls:
        view += after_roll(roll, call.hint, width)
        choices = group_choices(roll)
        if call.sitting.in_play:
            choices = [Choice(f"{roll.character.name}, {words}", step) for words, step in choices]
        view += choices_view(
            choices, call.hint, width, first=number if call.sitting.in_play else None
        )
        number += len(choices)
    return view


def dice_view(working: str, total: int, label: str | None) -> View:
    return [Text.assemble(f"{working} = ", (str(total), "bold"), f" {label}" if label else "")]


def _unfold_chain(call: Call, outcome: Outcome) -> View:
    screen, chain, words = call.screen, outcome.roll.chain, outcome.sheet.ruleset.words
    if not chain:
        return []
    if not screen.can_draw:
        return [chain_lines(chain, words)]
    screen.animate(list(chain_frames(chain, words, screen.width, len(chain) - outcome.new_dice)))
    return [chain_picture(chain, words, screen.width)]
