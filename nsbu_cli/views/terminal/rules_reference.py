"""The one-screen rules summary, generated from the ruleset so that it includes house rules."""

from collections.abc import Iterator

from rich.text import Text

from nsbu_cli.actions.handlers.odds_and_rules import RulesResult
from nsbu_cli.common.text_formatting import format_count
from nsbu_cli.rules.games.ruleset import DIE_SIZES, Ruleset
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.terminal.next_steps import advice_view
from nsbu_cli.views.terminal.screen import Screen, render_result
from nsbu_cli.views.terminal.style import DIM, View, join_with_dots, wrap_cells


@render_result.register
def reference_view(reference: RulesResult, screen: Screen) -> View:
    sheet, rules, width = reference.sheet, reference.sheet.ruleset, screen.width
    house = "with house rules" if sheet.differing_house_rules else ""
    view: View = [join_with_dots([Text(rules.title, "bold"), rules.name, house])]
    view += _dice_purpose_rows(sheet, width)
    topics = {
        "Rolling": _describe_rolling_rules(rules),
        "Tokens": _describe_token_rules(rules),
        "Sessions": _describe_session_rules(rules),
    }
    view += [_topic_line(name, " ".join(facts)) for name, facts in topics.items()]
    if rules.difficulties:
        steps = [Text(f"{name} {step:+}") for name, step in rules.difficulties.items()]
        view += [_topic_line("DC", "Half the die, plus:"), *wrap_cells(steps, width)]
    if rules.injuries:
        view.append(_topic_line("Harm", " ".join(_describe_harm_rules(rules))))
        view += [Text(f"  {level.name}: {level.description}") for level in rules.injuries]
    return view + advice_view(reference.advice, screen)


def _topic_line(name: str, text: str) -> Text:
    return Text.assemble((f"{name}. ", "bold"), text)


def _dice_purpose_rows(sheet: Sheet, width: int) -> list[Text]:
    """Each die's name and purpose, in two columns where they fit."""
    purposes = sheet.die_descriptions
    longest = max(map(len, purposes))
    cells = [
        Text.assemble((name.ljust(longest), "bold"), (f" {purpose}", DIM))
        for name, purpose in purposes.items()
    ]
    for cell in cells:
        cell.pad_right(max(0, width // 2 - 2 - cell.cell_len))
    return wrap_cells(cells, width, gap=" ")


def _describe_rolling_rules(rules: Ruleset) -> Iterator[str]:
    ladder = " → ".join(f"d{size}" for size in DIE_SIZES)
    blows_up = rules.terminology.blows_up
    yield f"On its highest number, a die {blows_up}: it grows and rolls again ({ladder})."
    yield "A d20 rolls again as a d20." if rules.d20_repeats else "A d20 does not roll again."
    yield "A tie with the DC passes." if rules.ties_pass else "A tie with the DC fails."
    if rules.critical_margin:
        yield f"{rules.critical_margin} or more from the DC is critical."
    if rules.may_take_half:
        yield "With no time pressure, you may take half the die."
    if rules.may_choose_failure:
        yield "You may choose to fail."


def _describe_token_rules(rules: Ruleset) -> Iterator[str]:
    yield f"A failed check earns {format_count(rules.tokens_per_failure, rules.terminology.token)}."
    yield f"After a roll, +1 on its last die costs {rules.tokens_per_point}."
    if rules.help_per_point:
        yield f"A friend pays {rules.help_per_point}."


def _describe_session_rules(rules: Ruleset) -> Iterator[str]:
    if rules.has_mastery:
        yield "Each d20 wins 1 mastery."
    if rules.has_purchases:
        yield "Tokens buy abilities, tools and skills."
    yield "Unspent tokens are lost." if rules.tokens_expire else "Tokens are kept."
    yield "Dice return to d4." if rules.dice_reset else "Dice stay."


def _describe_harm_rules(rules: Ruleset) -> Iterator[str]:
    if rules.defense_skill is None:
        yield "Failed checks cause no injuries."
        return
    defense = rules.check_label(rules.defense_skill)
    yield f"Failing a {defense} check by {rules.injury_margin} or more adds an injury."
    if rules.has_stress:
        yield f"Failing by less adds stress: +1 to {defense} DCs until the scene ends."
