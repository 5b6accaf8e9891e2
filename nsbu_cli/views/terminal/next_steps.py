"""What to do next, each with the exact command."""

from collections.abc import Iterable, Sequence

from rich.text import Text

from nsbu_cli.referee.results import Character, RollResult
from nsbu_cli.rules.checks.applying import effect_spellings, reminders
from nsbu_cli.rules.checks.harm import way_to_stabilize
from nsbu_cli.views.choices import Choice
from nsbu_cli.views.phrases import effect_words
from nsbu_cli.views.terminal.style import BAD, Hint, View, next_step
from nsbu_cli.words.errors import Notice, way
from nsbu_cli.words.names import easy_word


def choices_view(choices: Sequence[Choice], hint: Hint, width: int, *, first: int | None) -> View:
    """Numbered from `first`, or else each with its command."""
    view: View = []
    for number, (words, step) in enumerate(choices, first or 0):
        if first:
            view.append(Text.assemble((f" {number} ", "bold reverse"), f" {words}"))
        else:
            view += next_step(f"▶ {words}", hint(step), width)
    return view


def advice_view(advice: Iterable[Notice], hint: Hint, width: int) -> View:
    view: View = []
    for notice in advice:
        commands = [hint(step) for step in notice.steps]
        view += next_step(notice, ", then ".join(commands), width) if commands else [Text(notice)]
    return view


def after_roll(roll: RollResult, hint: Hint, width: int) -> View:
    outcome, view = roll.outcome, View()
    if outcome.spent and outcome.roll.ruling is not None:
        again = way("verdict", roll.character.handle, ruling="pass")
        view += next_step("The GM's call stands. Judge again", hint(again), width)
    if outcome.sheet.injury != outcome.roll.injury_before:
        view += after_injury(roll.character, hint, width)
    for effect in reminders(outcome.sheet, outcome.roll, roll.passed):
        lead = f"{effect.name}: {effect_words(effect)}"
        name = easy_word(effect.name, effect_spellings(outcome.sheet))
        step = hint(way("invoke", roll.character.handle, name=name))
        is_counted = effect.does or effect.uses or effect.price
        view += next_step(lead, step, width) if is_counted else [Text(lead)]
    return view


def after_critical(roll: RollResult, hint: Hint, width: int) -> View:
    """The GM picks what it brings. These are the usual picks."""
    if not roll.critical:
        return []
    who = roll.character.handle
    if not roll.passed:
        setback = way("gain", who, name="Setback", does="dc +2", until="roll")
        return next_step("GM's pick, a harder next roll", hint(setback), width)
    opening = way("gain", who, name="Opening", does="dc -2", until="roll")
    return [
        *next_step("GM's pick, an easier next roll", hint(opening), width),
        *next_step("or a token", hint(way("award", who, amount=1)), width),
    ]


def after_injury(character: Character, hint: Hint, width: int, *, named: bool = False) -> View:
    sheet = character.sheet
    level = sheet.ruleset.injury(sheet.injury)
    if level.fatal:
        first_aid = way_to_stabilize(sheet)._replace(character=character.handle)
        return [
            Text(f"{sheet.name} is down, and cannot act or speak.", BAD),
            *next_step("Once first aid works", hint(first_aid), width),
        ]
    view: View = []
    if level.doubles_prices:
        view.append(Text("Boosts to later rolls cost double."))
    if level.last_stand and sheet.ruleset.defense_skill:
        defense = sheet.ruleset.label(sheet.ruleset.defense_skill)
        view.append(Text(f"The next failed {defense} check is fatal.", BAD))
    if not named:
        naming = way("consequence", character.handle, text="a bad cut")
        view += next_step("Name the wound", hint(naming), width)
    return view
