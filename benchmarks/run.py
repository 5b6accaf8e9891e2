"""Time whole processes, interleaved in one run, and report their median ratios.

Usage: python benchmarks/run.py [ROUNDS]

This process imports none of nsbu, because a child's peak memory starts from its parent's.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from serving import measure_crowd, measure_pages, measure_server

HERE = Path(__file__).parent
PLAY_ROLLS = 200
SLOW_EVERY = 5  # The cases that take seconds run in one round of so many.
NSBU = shutil.which("nsbu", path=Path(sys.executable).parent) or sys.exit("Install nsbu.")
EPIC = ("log", "log --json", "log --markdown", "end-session --all")
COMPARISONS = [
    ("drawn roll", "drawn bare", "seconds", 1.05),
    ("roll", "bare", "seconds", None),
    ("roll", "d20", "seconds", None),
    ("roll", "dice", "seconds", None),
    ("roll in play", "bare", "seconds", 0.018),
    ("roll in fight", "roll in play", "seconds", 1.5),
    ("preview in fight", "bare", "seconds", 0.05),
    ("attack, 100 characters", "bare", "seconds", 0.05),
    ("preview of a spell on 50", "bare", "seconds", 0.1),
    ("fireball on 6", "bare", "seconds", 0.1),
    ("next, to a monster", "bare", "seconds", 0.05),
    ("summary of the long table", "bare", "seconds", 0.25),
    ("refused line, 5 heroes", "bare", "seconds", 0.1),
    ("narrated line, 5 heroes", "bare", "seconds", 0.1),
    ("refused line, 100 seated", "bare", "seconds", 0.25),
    ("narrated line, 100 seated", "bare", "seconds", 0.25),
    ("roll with effects", "roll", "seconds", 1.1),
    ("failure with a reroll", "roll", "seconds", 5),
    ("failure with 100 rerolls", "roll", "seconds", 5),
    ("long roll", "roll", "seconds", 1.15),
    ("long undo", "undo", "seconds", 1.15),
    ("monster", "roll", "seconds", 1.2),
    ("odds", "roll", "seconds", 1.4),
    ("far odds", "roll", "seconds", 5),
    ("forecast", "bare", "seconds", 50),
    ("import", "roll", "seconds", 1.5),
    ("pdf", "roll", "seconds", 10),
    ("endless pdf", "roll", "seconds", 10),
    *((line, "roll", "seconds", 20) for line in EPIC),
    ("tap", "bare", "seconds", 0.25),
    ("terminal's roll", "bare", "seconds", 1.0),
    ("tap to 12 pages", "bare", "seconds", 0.08),
    ("call to 12 pages", "bare", "seconds", 0.2),
    ("crowd's table", "bare", "seconds", 0.05),
    ("crowd's tap", "bare", "seconds", 0.4),
    ("roll", "bare", "memory", 1.15),
    ("long roll", "roll", "memory", 1.15),
    ("long undo", "undo", "memory", 1.15),
    *((line, "roll", "memory", 2) for line in EPIC),
]


class Case(NamedTuple):
    words: list[str]
    piped: str = ""
    is_slow: bool = False
    status: int = 0
    is_drawn: bool = False  # As for a terminal, but with no animation.


class Cost(NamedTuple):
    seconds: float
    memory: float


def cases(folder: Path) -> dict[str, Case]:
    """Return the cases in running order, so that each undo follows the command it reverts."""

    def nsbu(line: str, table: str = "new", *files: str, **more: Any) -> Case:
        paths = [str(folder / file) for file in files]
        return Case([NSBU, *line.split(), *paths, "--dir", str(folder / table)], **more)

    bare = Case([sys.executable, str(HERE / "bare.py"), "roll", "dex", "--dc", "15"])
    rolls = "dex 15\n" * PLAY_ROLLS
    failure = "roll dex --dc 200 --faces 1"
    return {
        "drawn bare": bare._replace(is_drawn=True),
        "drawn roll": nsbu("roll dex --dc 15", is_drawn=True),
        "undo drawn": nsbu("undo"),
        "bare": bare,
        "roll": nsbu("roll dex --dc 15"),
        "undo": nsbu("undo"),
        "monster": nsbu("villain goblin"),
        "undo monster": nsbu("undo"),
        "roll with effects": nsbu("roll dex --dc 15", "effects"),
        "undo with effects": nsbu("undo", "effects"),
        "failure with a reroll": nsbu(failure, "reroll"),
        "undo with a reroll": nsbu("undo", "reroll"),
        "failure with 100 rerolls": nsbu(failure, "rerolls"),
        "undo with 100 rerolls": nsbu("undo", "rerolls"),
        "long roll": nsbu("roll dex --dc 15", "long"),
        "long undo": nsbu("undo", "long"),
        "d20": Case([sys.executable, "-c", "import d20; print(d20.roll('1d4e4'))"]),
        "dice": Case([sys.executable, "-c", "import dice; print(dice.roll('1d4x'))"]),
        "odds": nsbu("odds --die all --dc 1..80 --tokens 10"),
        "far odds": nsbu("odds --die all --dc 101..200 --tokens 300"),
        "import": nsbu("import", "imports", "export.json"),
        "undo import": nsbu("undo", "imports"),
        "empty play": nsbu("play", "played"),
        "play": nsbu("play", "played", piped=rolls),
        "end played": nsbu("edit --tokens 0", "played"),
        "empty fight": nsbu("play", "fight"),
        "fight": nsbu("play", "fight", piped=rolls),
        "end fight": nsbu("edit --tokens 0", "fight"),
        "forecast": nsbu("forecast --seed 1", "goblins", is_slow=True),
        "pdf": nsbu("import", "imports", "sheet.pdf", is_slow=True),
        "undo pdf": nsbu("undo", "imports", is_slow=True),
        "endless pdf": nsbu("import", "imports", "endless.pdf", is_slow=True, status=1),
        **{line: nsbu(line, "epic", is_slow=True) for line in EPIC},
        "undo end-session": nsbu("undo", "epic", is_slow=True),
    }


def measure(case: Case, environment: dict[str, str]) -> Cost:
    if case.is_drawn:
        environment = environment | {"FORCE_COLOR": "1", "TERM": "xterm-256color"}
    start = time.perf_counter()
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(case.words, env=environment, **streams) as process:
        process.stdin.write(case.piped.encode())
        process.stdin.close()
        errors = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != case.status or (case.piped and errors):
        sys.exit(f"This failed: {' '.join(case.words)}\n{errors}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss)


Round = dict[str, Cost]


def run_round(programs: dict[str, Case], environment: dict[str, str], with_slow: bool) -> Round:
    costs = {
        name: measure(case, environment)
        for name, case in programs.items()
        if with_slow or not case.is_slow
    }
    for name in ("play", "fight"):
        each = (costs[name].seconds - costs[f"empty {name}"].seconds) / PLAY_ROLLS
        costs[f"roll in {name}"] = Cost(each, 0)
    table = programs["fight"].words[-1]
    previews = subprocess.check_output(
        [sys.executable, HERE / "previews.py", table], env=environment
    )
    costs["preview in fight"] = Cost(float(previews), 0)
    for size, folder in {"5 heroes": "five", "100 seated": "hundred"}.items():
        script = [sys.executable, HERE / "long_lines.py", Path(table).with_name(folder)]
        refused, narrated = subprocess.check_output(script, env=environment).split()
        costs[f"refused line, {size}"] = Cost(float(refused), 0)
        costs[f"narrated line, {size}"] = Cost(float(narrated), 0)
    script = [sys.executable, HERE / "fight_lines.py", Path(table).parent]
    steps = json.loads(subprocess.check_output(script, env=environment))
    return costs | {name: Cost(seconds, 0) for name, seconds in steps.items()}


def report(rounds: list[Round], idle: float) -> None:
    """Print median ratios. Each is taken within a round, since a machine's speed drifts."""

    def usual_ratio(name: str, base: str, what: str) -> float:
        pairs = [(costs[name], costs[base]) for costs in rounds if name in costs]
        return median(getattr(one, what) / getattr(other, what) for one, other in pairs)

    times = {name: median(r[name].seconds for r in rounds if name in r) for name in rounds[0]}
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores")
    print(", ".join(f"{name} {seconds * 1000:.1f} ms" for name, seconds in times.items()))
    rows = [
        (f"{name} / {base}", what, usual_ratio(name, base, what), target)
        for name, base, what, target in COMPARISONS
    ]
    for label, what, ratio, target in [*rows, ("idle server / a core", "seconds", idle, 0.02)]:
        verdict = f"target {target}: {'met' if ratio <= target else 'MISSED'}" if target else ""
        print(f"{label:<34}{what:<9}{ratio:6.3f}  {verdict}")


def main(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Every program gets cached bytecode, as it has after an ordinary install.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        environment["XDG_DATA_HOME"] = scratch
        for name in ("PYTHONDONTWRITEBYTECODE", "NSBU_CHARACTER", "FORCE_COLOR"):
            environment.pop(name, None)
        subprocess.run([sys.executable, HERE / "prepare.py", folder], check=True, env=environment)
        run = partial(run_round, cases(folder), environment)
        run(with_slow=True)  # To warm up.
        timed = [run(with_slow=number % SLOW_EVERY == 0) for number in range(rounds)]
        served = measure_server(NSBU, folder / "fight", rounds, environment)
        served |= measure_pages(NSBU, folder / "six", rounds, environment)
        served |= measure_crowd(NSBU, folder / "crowd", rounds, environment)
    idle = served.pop("idle")
    latencies = {name: Cost(seconds, 0) for name, seconds in served.items()}
    report([costs | latencies for costs in timed], idle)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 21)
