"""The interactive `new-character` command, and `party --watch`."""

from typing import Annotated

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.errors import UsageError
from nsbu_cli.common.parameters import Option


def new_character(run: CommandRun) -> None:
    if "name" in run.request.values:
        run.perform_and_show()
        return
    from nsbu_cli.cli.interactive.character_questions import ask_character_questions
    from nsbu_cli.views.terminal.character_results import first_steps_view

    hero = run.perform_and_show(run.request.giving(**ask_character_questions(run)))
    run.screen.show(first_steps_view(hero, run.screen))


def party(
    run: CommandRun,
    *,
    watch: Annotated[bool, Option("Keep the display up to date, until Ctrl-C.")] = False,
) -> None:
    if not watch:
        run.perform_and_show()
        return
    if run.as_json or (run.state.at_prompt and not run.interactive):
        raise UsageError(
            "--watch runs until stopped, so it cannot be used with --json or piped input."
        )
    from nsbu_cli.cli.interactive.party_watch import watch_table  # Slow to import.

    watch_table(run)


CUSTOM_HANDLERS = {"new-character": new_character, "party": party}
