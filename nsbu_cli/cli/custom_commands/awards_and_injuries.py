"""The `consequence` command, which asks who is meant if several were just injured."""

from functools import partial

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.common.name_matching import identity_spellings, resolve_name
from nsbu_cli.common.requests import request
from nsbu_cli.common.text_formatting import format_list


def consequence(run: CommandRun) -> None:
    if run.interactive and run.request.character is None and "remove" not in run.request.values:
        paths = {each.name: each.path for each in run.perform(request("just_hurt")).characters}
        if len(paths) > 1:
            parse = partial(resolve_name, spellings=identity_spellings(paths), noun="character")
            name = run.ask(f"Whose wound: {format_list(paths, 'or')}", parse, next(iter(paths)))
            run.request = run.request._replace(character=str(paths[name]))
    run.perform_and_show()


CUSTOM_HANDLERS = {"consequence": consequence}
