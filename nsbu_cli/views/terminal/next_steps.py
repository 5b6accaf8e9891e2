"""Views of choices, advice and suggested next commands."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from nsbu_cli.actions.framework.results import Character, RollResult
from nsbu_cli.common.errors import Notice
from nsbu_cli.common.requests import request
from nsbu_cli.rules.checks.stress_and_injuries import stabilize_request
from nsbu_cli.rules.effects.applying_to_rolls import triggered_effects
from nsbu_cli.views.roll_choices import Choice, invoke_request
from nsbu_cli.views.terminal.screen import Screen
from nsbu_cli.views.terminal.style import BAD, View, suggested_command_view


def choices_view(choices: Sequence[Choice], screen: Screen, *, named: bool, first: int = 1) -> View:
    """List choices by number from `first` if the screen takes numbers, else with commands."""
    view: View = []
    for number, choice in enumerate(choices, first + screen.choices_shown):
        # A friend's payment already says whose roll it is for.
        needs_name = (named or choice.is_follow_up) and not choice.payer_words
        words = f"{choice.character.name} · " * needs_name + choice.words
        if screen.uses_numbered_choices:
            view.append(Text.assemble((f" {number} ", "bold reverse"), f" {words}"))
        else:
            view += screen.suggest_command(f"▶ {words}", choice.step)
    return view


def advice_view(advice: Iterable[Notice], screen: Screen) -> View:
    view: View = []
    for notice in advice:
        commands = ", then ".join(map(screen.format_request, notice.steps))
        lines = suggested_command_view(notice, commands, screen.width)
        view += lines if commands else [Text(notice)]
    return view


def roll_next_steps_view(roll: RollResult, screen: Screen) -> View:
    outcome, view = roll.outcome, View()
    if outcome.spent and outcome.roll.ruling is not None:
        again = request("verdict", roll.character.short_name, ruling="pass")
        view += screen.suggest_command("The GM's ruling still applies. To change it", again)
    if outcome.sheet.injury != outcome.roll.injury_before:
        view += injury_next_steps_view(roll.character, screen)
    if roll.record.suites_opened:
        catalogue = request("catalogue", rules=outcome.sheet.rules)
        view += screen.suggest_command("See what can be bought now", catalogue)
    is_open = outcome.sheet.open_roll is not None
    for effect in triggered_effects(outcome.sheet, outcome.roll, roll.passed) if is_open else ():
        from nsbu_cli.views.effect_sentences import describe_effect  # Most rolls trigger none.

        lead = f"{effect.name}: {describe_effect(effect)}"
        step = invoke_request(roll.character, effect.name)
        step = step.giving(friend="WHO") if effect.for_ == "ally" else step
        is_counted = effect.does or effect.uses or effect.price
        view += screen.suggest_command(lead, step) if is_counted else [Text(lead)]
    return view


def injury_next_steps_view(character: Character, screen: Screen) -> View:
    sheet = character.sheet
    level = sheet.ruleset.injury_level(sheet.injury)
    if level.fatal and sheet.villain:
        return [Text(f"{sheet.name} is down.", BAD)]
    if level.fatal:
        first_aid = stabilize_request(sheet)._replace(character=character.short_name)
        return [
            Text(f"{sheet.name} is down, and cannot act or speak.", BAD),
            *screen.suggest_command("After successful first aid", first_aid),
        ]
    view: View = []
    if level.doubles_prices and not sheet.villain:
        price = "pays twice as many tokens to add to a roll"
        view.append(Text(f"Because of the injury, {sheet.name} now {price}."))
    if level.last_stand and sheet.ruleset.defense_skill:
        defense = sheet.ruleset.check_label(sheet.ruleset.defense_skill)
        view.append(Text(f"The next failed {defense} check is fatal.", BAD))
    return view
