"""Time whole processes, interleaved in one run, and report their medians as ratios.

Usage: python benchmarks/run.py [ROUNDS]

This process imports none of nsbu, because a child's peak memory starts from its parent's.
"""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
PLAY_ROLLS = 200


class Case(NamedTuple):
    words: list[str]
    piped: str = ""


class Cost(NamedTuple):
    seconds: float
    memory: float


def cases(folder: Path) -> dict[str, Case]:
    """In the order that they run, so that each undo has a command to take back."""
    program = shutil.which("nsbu", path=Path(sys.executable).parent) or sys.exit("Install nsbu.")

    def nsbu(line: str, table: str = "new", *more: str, piped: str = "") -> Case:
        return Case([program, *line.split(), *more, "--dir", str(folder / table)], piped)

    return {
        "bare": Case([sys.executable, str(HERE / "bare.py"), "roll", "dex", "--dc", "15"]),
        "d20": Case([sys.executable, "-c", "import d20; print(d20.roll('1d4e4'))"]),
        "dice": Case([sys.executable, "-c", "import dice; print(dice.roll('1d4x'))"]),
        "roll": nsbu("roll dex --dc 15"),
        "undo": nsbu("undo"),
        "long roll": nsbu("roll dex --dc 15", "long"),
        "long undo": nsbu("undo", "long"),
        "odds": nsbu("odds --die all --dc 1..80 --tokens 10"),
        "far odds": nsbu("odds --die all --dc 101..200 --tokens 300"),
        "import": nsbu("import", "imports", str(folder / "export.json")),
        "undo import": nsbu("undo", "imports"),
        "empty play": nsbu("play", "played"),
        "play": nsbu("play", "played", piped="dex 15\n" * PLAY_ROLLS),
    }


def measure(case: Case, environment: dict[str, str]) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        case.words, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment
    ) as process:
        assert process.stdin
        process.stdin.write(case.piped.encode())
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(case.words)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss)


def run_rounds(rounds: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # Every program gets cached bytecode, as it has after an ordinary install.
        environment = os.environ | {"PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        for name in ("PYTHONDONTWRITEBYTECODE", "NSBU_CHARACTER"):
            environment.pop(name, None)
        subprocess.run([sys.executable, HERE / "prepare.py", folder], check=True, env=environment)
        shutil.copytree(folder / "new", folder / "played")
        programs = cases(folder)
        _warm_up, *timed = [
            {name: measure(case, environment) for name, case in programs.items()}
            for _ in range(rounds + 1)
        ]
    return {
        name: Cost(*(median(values) for values in zip(*(run[name] for run in timed), strict=True)))
        for name in programs
    }


def report(costs: dict[str, Cost]) -> None:
    in_play = (costs["play"].seconds - costs["empty play"].seconds) / PLAY_ROLLS
    costs["roll in play"] = Cost(in_play, 0)
    comparisons = [
        ("roll", "bare", "seconds", 1.1),
        ("roll", "d20", "seconds", None),
        ("roll", "dice", "seconds", None),
        ("roll in play", "bare", "seconds", 0.05),
        ("long roll", "roll", "seconds", 1.15),
        ("long undo", "undo", "seconds", 1.15),
        ("odds", "roll", "seconds", 1.4),
        ("far odds", "roll", "seconds", 5),
        ("import", "roll", "seconds", 1.5),
        ("roll", "bare", "memory", 1.15),
        ("long roll", "roll", "memory", 1.15),
        ("long undo", "undo", "memory", 1.15),
    ]
    print(f"Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores")
    print(", ".join(f"{name} {cost.seconds * 1000:.0f} ms" for name, cost in costs.items()))
    for name, baseline, quantity, target in comparisons:
        ratio = getattr(costs[name], quantity) / getattr(costs[baseline], quantity)
        verdict = f"target {target}: {'met' if ratio <= target else 'MISSED'}" if target else ""
        print(f"{f'{name} / {baseline}':<22}{quantity:<9}{ratio:6.3f}  {verdict}")


if __name__ == "__main__":
    report(run_rounds(int(sys.argv[1]) if sys.argv[1:] else 21))
