"""Asking which way out of a roll to take."""

from nsbu_cli.cli.command_run import Run
from nsbu_cli.common.limits import Span
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.views.roll_choices import choices_after


def spend_tokens(run: Run) -> None:
    """With no amount, list the ways out and ask for one. In play, the next line may pick one."""
    if "amount" in run.request.values or run.as_json:
        run.carry_out()
        return
    from nsbu_cli.views.terminal.roll_results import no_spend_view  # JSON needs no rich.

    standing = run.perform(run.request)
    choices = choices_after(standing)
    is_asking = bool(choices) and run.interactive and not run.sitting.in_play
    run.screen.numbers_choices |= is_asking
    run.answer(standing)
    run.screen.numbers_choices = run.sitting.in_play
    if not standing.options:
        run.screen.show(no_spend_view(standing))

    def read(answer: str) -> int:
        return whole_number(answer, Span(1, len(choices))) if answer else 0

    if is_asking and (number := run.ask("Which one? (Enter keeps the tokens)", read)):
        dice = {name: value for name, value in run.request.values.items() if name != "friend"}
        run.carry_out(choices[number - 1].step.giving(**dice))


DIALOGUES = {"spend-tokens": spend_tokens}
