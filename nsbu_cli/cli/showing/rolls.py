"""Rolls, with their show and their ways out."""

from rich.text import Text

from nsbu_cli.cli.context import Call
from nsbu_cli.referee.results import DiceResult, GroupRoll, RollResult, TurnOrder
from nsbu_cli.referee.revealing import Revealed
from nsbu_cli.views.choices import Choice, group_choices, sides_of
from nsbu_cli.views.log_phrases import roll_words
from nsbu_cli.views.moments import Moment, moments
from nsbu_cli.views.terminal.chain import (
    chain_frames,
    chain_lines,
    chain_picture,
    large_total,
    moment_banner,
)
from nsbu_cli.views.terminal.change_lines import changes_view
from nsbu_cli.views.terminal.next_steps import after_critical, after_roll, choices_view
from nsbu_cli.views.terminal.roll_lines import brief_result, group_result, heading, result
from nsbu_cli.views.terminal.style import View
from nsbu_cli.views.terminal.turn_lines import turns_view
from nsbu_cli.words.text import counted, printable


def roll_view(
    call: Call, roll: RollResult, offered: list[tuple[RollResult, list[Choice]]], *, numbered: bool
) -> View:
    width, sides = call.screen.width, sides_of(roll)
    view: View = []
    for side in sides:
        if side is roll or side.outcome.new_dice:
            view += heading(side.outcome)
            if frames := _frames(call, side):
                call.screen.show(view)
                call.screen.animate(frames)
                view = []
            view += [*_chain_view(call, side), *result(side.outcome, width)]
        else:
            view += brief_result(side.outcome)
    for side in sides:
        view += after_roll(side, call.hint, width) + after_critical(side, call.hint, width)
    choices = [c for side, own in offered for c in _named(side, own, bool(roll.against))]
    return view + choices_view(choices, call.hint, width, first=1 if numbered else None)


def _named(roll: RollResult, choices: list[Choice], needs_name: bool) -> list[Choice]:
    return [
        Choice(f"{roll.character.name}, " * needs_name + words, step) for words, step in choices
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
        view += [
            Text.assemble(moment_banner(m), f" {roll.character.name}") for m in _cheers(call, roll)
        ]
        choices = _named(roll, group_choices(roll), call.sitting.in_play)
        view += choices_view(
            choices, call.hint, width, first=number if call.sitting.in_play else None
        )
        number += len(choices)
    return view


def revealed_view(call: Call, shown: Revealed) -> View:
    view: View = [
        Text(printable(f"Revealed: {roll.character}'s {roll_words(roll)}")) for roll in shown.rolls
    ]
    for character, found in shown.changes:
        if landed := [item for item in found if item.field != "held"]:
            view += changes_view(character.name, landed, call.screen.width)
    return view


def dice_view(thrown: DiceResult) -> View:
    who, label = (
        f"{thrown.character}: " * bool(thrown.character),
        f" {thrown.label}" * bool(thrown.label),
    )
    return [
        Text.assemble((who, "bold"), f"{thrown.working} = ", (str(thrown.total), "bold"), label)
    ]


def order_view(call: Call, turns: TurnOrder) -> View:
    view = group_view(call, GroupRoll(turns.rolls)) if turns.rolls else []
    return [*view, *turns_view(turns, call.screen.width)]


def _cheers(call: Call, roll: RollResult) -> list[Moment]:
    """A pipe gets only those that tell something new."""
    return [m for m in moments(roll.record) if call.screen.can_draw or m.kind == "suite"]


def _frames(call: Call, roll: RollResult) -> list[Text]:
    chain, words = roll.outcome.roll.chain, roll.outcome.sheet.ruleset.words
    first = len(chain) - roll.outcome.new_dice
    return (
        list(chain_frames(chain, words, call.screen.width, first)) if call.screen.can_draw else []
    )


def _chain_view(call: Call, roll: RollResult) -> View:
    screen, outcome = call.screen, roll.outcome
    chain, words = outcome.roll.chain, outcome.sheet.ruleset.words
    banners = [*map(moment_banner, _cheers(call, roll))]
    if not chain:
        return [*banners]
    if not screen.can_draw:
        return [chain_lines(chain, words), *banners]
    total = large_total(outcome.roll.total, roll.passed)
    return [chain_picture(chain, words, screen.width, total), *banners]
