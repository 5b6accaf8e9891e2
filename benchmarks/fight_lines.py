"""Print, as JSON, the seconds that the prompt takes for the steps of a 5e fight, and to open.

The argument is the folder that prepare.py filled.
"""

import io
import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from statistics import mean

from previews import seconds_for

from nsbu_cli.cli.prompt.loop import run_lines
from nsbu_cli.cli.prompt.welcome import Welcome
from nsbu_cli.cli.state import CliState
from nsbu_cli.storage.transactions import Table

FIREBALL = "wizard casts fireball on goblins"
REPEATS = 20


def time_step(step: Callable[[], None], expected: str) -> float:
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(io.StringIO()) as errors:
        start = time.perf_counter()
        step()
        seconds = time.perf_counter() - start
    if errors.getvalue() or expected not in printed.getvalue():
        sys.exit(f"Expected '{expected}' in:\n{printed.getvalue()}{errors.getvalue()}")
    return seconds


def enter(line: str, table: Path, expected: str) -> float:
    """Return the seconds that a line takes to save and print. The line is then undone."""
    state = CliState(at_prompt=True, folder=str(table))
    seconds = time_step(partial(run_lines, [line], state), expected)
    time_step(partial(run_lines, ["undo"], state), "Undid")
    return seconds


def timed_steps(folder: Path) -> dict[str, Callable[[], float]]:
    def prompt_at(table: str) -> tuple[Table, CliState]:
        return Table(folder / table), CliState(at_prompt=True, folder=str(folder / table))

    return {
        "attack, 100 characters": partial(
            enter, "hero3 attacks goblin 2 with longsword", folder / "battle", "Goblin 2"
        ),
        "preview of a spell on 50": partial(seconds_for, FIREBALL, *prompt_at("horde")),
        "fireball on 6": partial(enter, FIREBALL, folder / "goblins", "of 6 passed"),
        "next, to a monster": partial(enter, "next", folder / "turns", "Scimitar"),
        "summary of the long table": partial(
            time_step, Welcome(*prompt_at("long")).greet, "Hero00"
        ),
    }


if __name__ == "__main__":
    # The first pass loads the modules.
    steps = timed_steps(Path(sys.argv[1]))
    times = {name: [step() for _ in range(1 + REPEATS)][1:] for name, step in steps.items()}
    print(json.dumps({name: mean(seconds) for name, seconds in times.items()}))
