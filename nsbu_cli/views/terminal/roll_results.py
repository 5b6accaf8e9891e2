"""Views of roll results and the turn order, with their animations and choices."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from nsbu_cli.actions.framework.results import GroupRoll, RollResult, TurnOrder
from nsbu_cli.actions.handlers.rolls import DiceResult
from nsbu_cli.actions.steps.turn_updates import is_initiative_roll
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.views.phrase_parts import roll_parts
from nsbu_cli.views.phrases import describe_effect_update, roll_callouts
from nsbu_cli.views.roll_choices import (
    choices_after_roll,
    critical_choices,
    follow_up_choices,
    group_choices,
)
from nsbu_cli.views.terminal.dice_art import (
    callout_banner,
    chain_lines,
    draw_chain,
    draw_large_total,
)
from nsbu_cli.views.terminal.next_steps import advice_view, choices_view, roll_next_steps_view
from nsbu_cli.views.terminal.roll_lines import (
    SECRET_ROLL_VISIBLE_NOTICE,
    brief_outcome_view,
    group_outcome_view,
    outcome_view,
    roll_heading_view,
)
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.style import HIGHLIGHT, View


@render_result.register
def roll_view(roll: RollResult, screen: Screen) -> View:
    width, sides = screen.width, roll.sides
    view: View = []
    for side in sides:
        if side is roll or side.outcome.new_dice:
            parts = roll_parts(side.record)
            view += roll_heading_view(side.outcome, parts)
            if screen.can_animate and (frames := _animation_frames(side, screen)):
                screen.show(view)
                screen.animate(frames)
                view = []
            view += [*_chain_view(side, screen), *_banners(side, screen)]
            view += outcome_view(side.outcome, parts, width)
        else:
            view += brief_outcome_view(side.outcome)
    view += _affected_characters_view([roll], width)
    for side in sides:
        view += roll_next_steps_view(side, screen)
        for words, step, *_ in () if screen.at_prompt else critical_choices(side):
            view += screen.suggest_command(words, step)
    if roll.turns:
        from nsbu_cli.views.terminal.turn_lines import turns_view  # Only a fight needs it.

        view += [] if roll.new_turn else turns_view(roll.turns, width)  # That follows the roll.
    elif screen.at_prompt and roll.character.short_name and is_initiative_roll(roll.outcome.roll):
        lead = "To roll for the others and start a fight"
        view += screen.suggest_command(lead, request("start_turns"))
    view += _call_status_view([roll]) if roll.call else []
    choices = choices_after_roll(roll, with_criticals=screen.at_prompt)
    return view + choices_view(choices, screen, named=bool(roll.against))


def no_spend_view(roll: RollResult) -> View:
    owner, spendable, price = roll.payer.owner, roll.payer.spendable, roll.payer.cost(1)
    means = f"{owner} has {format_count(spendable, 'token')} to spend"
    return [Text(f"Spending tokens would not help: {means}, and +1 costs {price}.")]


@render_result.register
def group_view(group: GroupRoll, screen: Screen) -> View:
    kinds: dict[str, list[RollResult]] = {}
    for roll in group.rolls:
        record = roll.record
        kind = "contests" if record.against else "attacks" if record.is_attack else record.check
        kinds.setdefault(kind, []).append(roll)
    view, number = [line for rolls in kinds.values() for line in group_outcome_view(rolls)], 1
    view += _affected_characters_view(group.rolls, screen.width) + _call_status_view(group.rolls)
    view += advice_view(group.advice, screen)
    for roll in group.rolls:
        view += roll_next_steps_view(roll, screen)
        view += [Text.assemble(each, f" {roll.character.name}") for each in _banners(roll, screen)]
        choices = group_choices(roll)
        view += choices_view(choices, screen, named=screen.uses_numbered_choices, first=number)
        number += len(choices)
    return view


@render_result.register
def dice_view(result: DiceResult, screen: Screen) -> View:
    line = Text(f"{result.character}: " if result.character else "", "bold")
    line = Text.assemble(line, f"{result.working} = ", (str(result.total), "bold"))
    line.append(f" {result.label}" if result.label else "")
    return [line.append(" (secret)", HIGHLIGHT) if result.secret else line]


@render_result.register
def turn_order_view(turns: TurnOrder, screen: Screen) -> View:
    from nsbu_cli.views.terminal.call_lines import call_line  # A plain roll needs neither.
    from nsbu_cli.views.terminal.turn_lines import turns_view

    view = group_view(GroupRoll(turns.rolls), screen) if turns.rolls else []
    view += [Text(f"{effect} ends for {name}.", HIGHLIGHT) for name, effect in turns.ended]
    view += [*turns_view(turns, screen.width), *map(call_line, turns.calls)]
    view += choices_view(follow_up_choices(turns.follow_ups), screen, named=True)
    if turns.is_unrolled and screen.at_prompt:
        lead = "Nobody rolled for this order, as this game has no initiative. To roll Wits for it"
        view += screen.suggest_command(lead, request("start_turns", check="wits"))
    return view


def _affected_characters_view(rolls: Sequence[RollResult], width: int) -> View:
    """Who noticed these rolls, and the changes to their targets and to effects' recipients."""
    targets = {each.character.name: each for roll in rolls if (each := roll.target_change)}
    view = View()
    for roll in (roll for roll in rolls if roll.passives):
        noticing = filter(roll.is_noticed_by, roll.passives)
        names = format_list(f"{each.character} ({each.total})" for each in noticing)
        view.append(Text(f"{roll.character.name} is noticed by {names or 'nobody'}."))
    for character, found in (*targets.values(), *(gift for roll in rolls for gift in roll.gifts)):
        from nsbu_cli.views.terminal import sheet_panel  # Most rolls affect nobody else.

        view += sheet_panel.changes_view(character.name, found, width) if found else []
        view += sheet_panel.zero_hp_status_view(character.sheet, found)
        if found and rolls[0].record.secret and not character.sheet.villain:
            view.append(SECRET_ROLL_VISIBLE_NOTICE)
    shown = {(name, each.key) for name, (_, found) in targets.items() for each in found}
    for update in dict.fromkeys(update for roll in rolls for update in roll.effect_updates):
        if (update.character, update.effect.name) not in shown:
            view.append(Text(describe_effect_update(update), HIGHLIGHT))
    for roll in rolls:
        attack, target = roll.outcome.sheet.attacks.get(roll.record.check), roll.target_change
        held = target.character.sheet.effects if target and roll.passed else ()
        if attack and attack.grapple_dc and any(each.name == "Grappled" for each in held):
            view.append(Text(f"The DC to escape the grapple is {attack.grapple_dc}."))
    if failed := [roll for roll in rolls if roll.is_left_to_gm]:
        names = format_list(roll.character.name for roll in failed)
        view.append(Text(f"The GM resolves what {failed[0].record.cause} does to {names}."))
    return view


def _call_status_view(rolls: Iterable[RollResult]) -> View:
    """A line for each call that is still waiting, or that asked several heroes for a check."""
    from nsbu_cli.views.terminal.call_lines import call_line  # Most rolls answer no call.

    calls = {roll.call.id: roll.call for roll in rolls if roll.call}.values()
    return [call_line(c) for c in calls if c.waiting or (c.kind == "check" and c.rows[1:])]


def _banners(roll: RollResult, screen: Screen) -> list[Text]:
    """Damage has a line of its own, and plain output gets only the banner for unlocked suites."""
    callouts = (each for each in roll_callouts(roll.record) if each.kind != "damage")
    return [callout_banner(each) for each in callouts if screen.can_draw or each.kind == "suite"]


def _animation_frames(roll: RollResult, screen: Screen) -> list[Text]:
    """A frame for each new die after a blow-up, with that die's face hidden."""
    chain, terminology = roll.outcome.roll.chain, roll.outcome.sheet.ruleset.terminology
    counts = range(max(2, len(chain) - roll.outcome.new_dice + 1), len(chain) + 1)
    return [draw_chain(chain[:count], terminology, screen.width) for count in counts]


def _chain_view(roll: RollResult, screen: Screen) -> View:
    chain, terminology = roll.outcome.roll.chain, roll.outcome.sheet.ruleset.terminology
    if chain and screen.can_draw:
        total = draw_large_total(roll.outcome.roll.total, roll.passed)
        return [draw_chain(chain, terminology, screen.width, total)]
    return [chain_lines(chain, terminology)] if chain else []
