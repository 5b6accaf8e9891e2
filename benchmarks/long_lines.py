"""Print the seconds that Enter takes for two lines of 25 words, at the table in a folder.

The first figure is for a line that is refused, and the second for a roll with narration.
"""

import io
import json
import sys
import time
from contextlib import redirect_stdout
from statistics import mean

from nsbu_cli.cli.prompt.loop import run_lines
from nsbu_cli.cli.state import CliState

REFUSED = (
    "hero3 wonders aloud whether the old stone bridge over the river will bear the weight "
    "of the wagon once the winter floods have gone down"
)
NARRATED = (
    "hero3 creeps along the old stone bridge over the river while the wagon rattles "
    "loudly past the sleeping sentries toward the distant gate, stealth 15"
)
REPEATS = 5


def enter(line: str, folder: str, expected_key: str) -> float:
    """Return the seconds until the answer is printed, including the time to save a roll."""
    state = CliState(at_prompt=True, folder=folder, as_json=True)
    with redirect_stdout(io.StringIO()) as printed:
        start = time.perf_counter()
        run_lines([line], state)
        seconds = time.perf_counter() - start
    if expected_key not in json.loads(printed.getvalue()):
        sys.exit(f"This got the wrong kind of answer: {line}\n{printed.getvalue()}")
    return seconds


if __name__ == "__main__":
    table = sys.argv[1]
    refused, narrated = [], []
    for _ in range(1 + REPEATS):
        refused.append(enter(REFUSED, table, "error"))
        narrated.append(enter(NARRATED, table, "note"))
        enter("undo", table, "entries")
    print(mean(refused[1:]), mean(narrated[1:]))  # The first pass loads the modules.
