"""The `spend-tokens` command, which lists the choices if no amount is given."""

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.views.roll_choices import choices_after_roll


def spend_tokens(run: CommandRun) -> None:
    """With no amount, list the choices and ask for one. In `play`, the next line picks it."""
    if "amount" in run.request.values or run.as_json:
        run.perform_and_show()
        return
    from nsbu_cli.views.terminal.roll_results import no_spend_view  # JSON needs no rich.

    open_roll = run.perform(run.request)
    choices = choices_after_roll(open_roll)
    is_asking = bool(choices) and run.interactive and not run.state.at_prompt
    run.screen.uses_numbered_choices |= is_asking
    run.show_results(open_roll)
    run.screen.uses_numbered_choices = run.state.at_prompt
    if not open_roll.options:
        run.screen.show(no_spend_view(open_roll))

    def parse(answer: str) -> int:
        return parse_int_in_range(answer, IntRange(1, len(choices))) if answer else 0

    if is_asking and (number := run.ask("Which one? (Enter keeps the tokens)", parse)):
        dice = {name: value for name, value in run.request.values.items() if name != "friend"}
        run.perform_and_show(choices[number - 1].step.giving(**dice))


CUSTOM_HANDLERS = {"spend-tokens": spend_tokens}
