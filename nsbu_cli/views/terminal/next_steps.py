"""What to do next, each with the exact command."""

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from nsbu_cli.rules.checks.harm import stabilize_command
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.games.ladder import next_size
from nsbu_cli.rules.odds.advice import Option
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.terminal.style import BAD, Hint, View, next_step, percent
from nsbu_cli.words.text import counted, listed


def by_price(options: Sequence[Option]) -> dict[int, list[Option]]:
    """Goals that cost the same are one spend, and so one choice."""
    return {tokens: list(same) for tokens, same in groupby(options, lambda option: option.tokens)}


def spend_choices(
    outcome: Outcome, options: Sequence[Option], hint: Hint, width: int, *, numbered: bool
) -> View:
    view: View = []
    for number, (tokens, same) in enumerate(by_price(options).items(), 1):
        offer = f"{counted(tokens, 'token')}: {_promise(outcome, same)}"
        if numbered:
            view.append(Text.assemble((f" {number} ", "bold reverse"), f" {offer}"))
        else:
            view += next_step(f"▶ {offer}", hint(f"spend-tokens {tokens}"), width)
    return view


def after_roll(outcome: Outcome, hint: Hint, width: int) -> View:
    view: View = []
    if outcome.spent and outcome.roll.ruling is not None:
        view += next_step("The GM's call stands. Judge again", hint("verdict pass"), width)
    if outcome.sheet.injury != outcome.roll.injury_before:
        view += after_injury(outcome.sheet, hint, width)
    return view


def after_injury(sheet: Sheet, hint: Hint, width: int, *, named: bool = False) -> View:
    level = sheet.ruleset.injury(sheet.injury)
    if level.fatal:
        return [
            Text(f"{sheet.name} is down, and cannot act or speak.", BAD),
            *next_step("Once first aid works", hint(stabilize_command(sheet.ruleset)), width),
        ]
    view: View = []
    if level.doubles_prices:
        view.append(Text("Boosts to later rolls cost double."))
    if level.last_stand and sheet.ruleset.defense_skill:
        defense = sheet.ruleset.label(sheet.ruleset.defense_skill)
        view.append(Text(f"The next failed {defense} check is fatal.", BAD))
    if not named:
        view += next_step("Name the wound", hint('consequence "a bad cut"'), width)
    return view


def _promise(outcome: Outcome, same: Sequence[Option]) -> str:
    goals, chance = {option.goal for option in same}, same[0].chance
    blow_up = outcome.sheet.ruleset.words.blow_up
    gains = {
        "blow-up": f"{blow_up} to a d{next_size(outcome.roll.chain[-1].size)}",
        "pass": "pass",
        "avoid-injury": "avoid the injury",
    }
    promise = listed(gain for goal, gain in gains.items() if goal in goals)
    if chance is None or outcome.verdict.passed:
        return promise
    if "pass" in goals:
        return f"{promise} (100%)"
    if chance == 0 and "blow-up" not in goals:
        return f"{promise}, but still fail"
    return f"{promise}, then {percent(chance)} to pass"
