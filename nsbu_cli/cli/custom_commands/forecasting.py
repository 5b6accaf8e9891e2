"""The `forecast` command, which shows a progress bar."""

import sys

from nsbu_cli.cli.command_run import CommandRun
from nsbu_cli.cli.output import is_terminal


def forecast(run: CommandRun) -> None:
    from rich.console import Console  # Listing the commands needs no rich.
    from rich.progress import Progress

    is_hidden = run.as_json or not is_terminal(sys.stderr)
    with Progress(console=Console(stderr=True), transient=True, disable=is_hidden) as bar:
        task = bar.add_task("Fighting (Ctrl-C stops early)", total=None)

        def show_progress(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        result = run.perform(run.request.giving(on_progress=show_progress))
    run.show_results(result)


CUSTOM_HANDLERS = {"forecast": forecast}
