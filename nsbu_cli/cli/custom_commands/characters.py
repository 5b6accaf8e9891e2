"""The interview for a new character, and the party on a live screen."""

from typing import Annotated

from nsbu_cli.cli.command_run import Run
from nsbu_cli.common.errors import Misuse
from nsbu_cli.common.parameters import Option


def new_character(run: Run) -> None:
    if "name" in run.request.values:
        run.carry_out()
        return
    from nsbu_cli.cli.interactive.character_questions import interview
    from nsbu_cli.views.terminal.character_results import first_steps_view

    hero = run.carry_out(run.request.giving(**interview(run)))
    run.screen.show(first_steps_view(hero, run.screen))


def party(
    run: Run, *, watch: Annotated[bool, Option("Keep it live, until Ctrl-C.")] = False
) -> None:
    if not watch:
        run.carry_out()
        return
    if run.as_json or (run.sitting.in_play and not run.interactive):
        raise Misuse("--watch never ends, so it goes with neither --json nor a piped play.")
    from nsbu_cli.cli.interactive.party_watch import (
        watch_table,
    )  # The live display is slow to import.

    watch_table(run)


DIALOGUES = {"new-character": new_character, "party": party}
