"""Print the seconds that the status bar takes to preview a line, at the table in a folder."""

import sys
import time
from pathlib import Path
from statistics import mean

from nsbu_cli.cli.prompt.status_bar import build_bar_content
from nsbu_cli.cli.state import CliState
from nsbu_cli.storage.transactions import Table

LINES = ("hero3 stealth 15 adv +d4", "athletics vs goon 7", "villain Krull", "give hero2 2 tokens")
REPEATS = 5


def seconds_for(line: str, table: Table, state: CliState) -> float:
    start = time.perf_counter()
    content = build_bar_content(line, table, state, 100)
    if content.is_refused or not content.preview:
        sys.exit(f"This was not understood: {line}\n{content.preview}")
    return time.perf_counter() - start


if __name__ == "__main__":
    at = Table(Path(sys.argv[1])), CliState(at_prompt=True, folder=sys.argv[1])
    times = [seconds_for(line, *at) for line in LINES * (1 + REPEATS)]
    print(mean(times[len(LINES) :]))  # The first pass loads the modules.
