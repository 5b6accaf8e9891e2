"""Asking whose wound it is."""

from functools import partial

from nsbu_cli.cli.command_run import Run
from nsbu_cli.common.name_matching import own_spellings, pick
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import listed


def consequence(run: Run) -> None:
    if run.interactive and run.request.character is None and "remove" not in run.request.values:
        paths = {each.name: each.path for each in run.perform(request("just_hurt")).characters}
        if len(paths) > 1:
            read = partial(pick, spellings=own_spellings(paths), noun="character")
            name = run.ask(f"Whose wound: {listed(paths, 'or')}", read, next(iter(paths)))
            run.request = run.request._replace(character=str(paths[name]))
    run.carry_out()


DIALOGUES = {"consequence": consequence}
