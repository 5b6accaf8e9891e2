"""No data is lost to crashes, full disks, held locks or concurrent writers."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from nsbu_cli.storage import transactions
from nsbu_cli.storage.file_lock import locked
from tests.support.driver import PROGRAM, has
from tests.support.faults import striking
from tests.support.forking import start_nsbu

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or modes")

FIRST = "roll drive 9 --faces 1 -c ann"
CHANGES = {
    "the first save": ([], "roll drive 99 --all --seed 1"),
    "one sheet": ([FIRST], "roll wits 9 --faces 4,1 -c ann"),
    "a friend pays": ([FIRST], "spend-tokens 2 --from bob"),
    "an undo": ([FIRST, "end-session --all"], "undo"),
    "a new character": ([FIRST], "new-character Cy"),
}


class Crash(BaseException):
    pass


def observe(nsbu):
    """The table as the next command finds it."""
    log = [
        (entry["command"], entry["undone"], entry["changes"])
        for entry in nsbu.json("log")["entries"]
    ]
    return nsbu.sheets(), log


def strike_at_every_step(nsbu, change, attempt):
    """`attempt` returns whether the fault fired, and whether the change was reported as saved."""
    earlier, line = CHANGES[change]
    nsbu.seat("Ann", rules="classic", tokens=4)
    nsbu.seat("Bob", rules="classic", tokens=4)
    for command in earlier:
        nsbu.json(command)
    saved = shutil.copytree(nsbu.folder, nsbu.folder.with_name("saved"))
    absent = observe(nsbu)
    nsbu.json(line)
    made = observe(nsbu)
    outcomes = []
    for step in count():
        shutil.rmtree(nsbu.folder)
        shutil.copytree(saved, nsbu.folder)
        struck, reported = attempt(step, line)
        if not struck:
            break
        found = observe(nsbu)
        assert found in {None: (absent, made), True: (made,), False: (absent,)}[reported], step
        outcomes.append(found == made)
        if found == absent:
            nsbu.json(line)
        nsbu.json("redo" if line == "undo" else "undo")
        assert nsbu.sheets() == absent[0]
    assert set(outcomes) == {False, True}


@pytest.mark.parametrize("change", CHANGES)
def test_a_failing_file_operation(nsbu, change):
    def fail():
        raise OSError(errno.ENOSPC, "No space left on device")

    def attempt(step, line):
        with striking(step, fail) as struck:
            status = nsbu.run(line).status
        return struck, status == 0

    strike_at_every_step(nsbu, change, attempt)


@posix
@pytest.mark.parametrize("change", CHANGES)
def test_a_real_kill(nsbu, change):
    def attempt(step, line):
        dying = f"from tests.support.faults import die_at; die_at({step})"
        process = start_nsbu(line.split(), dying)
        process.communicate()
        return process.poll() == -signal.SIGKILL, None

    strike_at_every_step(nsbu, change, attempt)


def test_a_crash_during_recovery_is_recovered_too(nsbu):
    def crash():
        raise Crash

    def attempt(step, line):
        for countdown, command in ((step, line), *((later, "party") for later in range(8))):
            try:
                with striking(countdown, crash):
                    nsbu.run(command)
            except Crash:
                continue
            return command != line, None
        return True, None

    strike_at_every_step(nsbu, "a friend pays", attempt)


def limited(kind, most):
    import resource

    return lambda: resource.setrlimit(getattr(resource, kind), (most, most))


@posix
@pytest.mark.parametrize("room", [0, 600])
@pytest.mark.parametrize("played_before", [False, True])
def test_a_full_disk(vic, room, played_before):
    if played_before:
        vic.json("award 1")
    before = vic.files()
    result = vic.process("roll dex --dc 99", preexec_fn=limited("RLIMIT_FSIZE", room))
    assert (result.status, result.out, vic.files()) == (1, "", before)
    assert result.err.startswith("Could not save")
    assert vic.run("roll dex").err == ""


@pytest.fixture
def into_closed_pipe(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    yield lambda line: subprocess.run(
        [*PROGRAM, *line.split()], stdout=writer, stderr=subprocess.PIPE, text=True
    )
    os.close(writer)


@pytest.mark.parametrize(
    ("line", "tokens"),
    [("roll dex 9 --faces 1", 6), ("roll dex 9 --faces 1 --json", 6), ("undo", 4)],
)
def test_a_saved_change_that_cannot_be_printed_is_not_reported_as_refused(
    vic, into_closed_pipe, line, tokens
):
    vic.json("award 1")
    done = into_closed_pipe(line)
    assert done.returncode == 0
    assert done.stderr == "Saved, but it could not be printed. See: nsbu log\n"
    has(vic.json("show"), tokens=tokens)


@posix
@pytest.mark.parametrize("line", ["show", "log --markdown", "--version"])
def test_an_answer_that_cannot_be_printed_is_a_plain_failure(vic, tmp_path, monkeypatch, line):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with (tmp_path / "out").open("w") as out:
        full = limited("RLIMIT_FSIZE", 0)
        done = subprocess.run(
            [*PROGRAM, *line.split()], stdout=out, stderr=subprocess.PIPE, preexec_fn=full
        )
    assert (done.returncode, done.stderr) == (1, b"The system says: File too large.\n")


def test_twenty_failing_rolls_at_once(vic):
    line = [*PROGRAM, "roll", "dex", "--dc", "99", "--faces", "1"]
    crowd = [subprocess.Popen(line, stdout=subprocess.DEVNULL) for _ in range(20)]
    assert [process.wait() for process in crowd] == [0] * 20
    has(vic.json("show"), tokens=24)


def test_concurrent_rolls_spends_and_undos_lose_no_update(nsbu, tmp_path):
    nsbu.seat("Vic", tokens=500, dice={"dex": 20})
    script = tmp_path / "script"
    script.write_text("dex 99 --faces 1\nspend 2\naward 3\nundo\n" * 15)
    crowd = []
    for number in range(4):
        with script.open() as lines, (tmp_path / f"{number}.out").open("w") as answers:
            crowd.append(
                subprocess.Popen([*PROGRAM, "play", "--json"], stdin=lines, stdout=answers)
            )
    assert [process.wait() for process in crowd] == [0] * 4
    answers = [
        json.loads(line) for out in tmp_path.glob("*.out") for line in out.read_text().splitlines()
    ]
    entries = nsbu.json("log")["entries"]
    assert len(entries) == sum("error" not in answer for answer in answers) > 200
    tokens = 500
    for change in (change for entry in entries for change in entry["changes"]):
        if change["field"] == "tokens":
            assert change["before"] == tokens
            tokens = change["after"]
    has(nsbu.json("show"), tokens=tokens)


def test_a_lock_held_too_long(vic, monkeypatch):
    vic.json("award 1")
    monkeypatch.setattr(transactions, "LOCK_TIMEOUT_SECONDS", 0.05)
    with locked(vic.folder / ".nsbu" / "lock", 1):
        assert "Another nsbu has held the lock" in vic.refused("roll dex")


@posix
def test_a_read_only_table_can_be_shown(vic):
    vic.json("award 1")
    script = (
        "import os, sys; from nsbu_cli.cli.app import run\n"
        "from nsbu_cli.cli.state import CliState\n"
        "import ctypes\n"
        # Root ignores file modes, until it gives up its capabilities.
        "if os.geteuid() == 0:\n"
        "    header = (ctypes.c_uint32 * 2)(0x20080522, 0)\n"
        "    assert ctypes.CDLL(None).capset(header, (ctypes.c_uint32 * 6)()) == 0\n"
        "print([run(line.split(), CliState()) for line in ('show', 'party', 'log', 'roll dex')])"
    )
    paths = [vic.folder, *vic.folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    for path in paths:
        path.chmod(0o755)
    assert done.stdout.endswith("[0, 0, 0, 1]\n"), done.stderr
    assert "tokens 4 → 5" in done.stdout
    assert "Permission denied" in done.stderr


@posix
def test_saving_follows_a_link_and_keeps_the_mode(nsbu, tmp_path):
    real = tmp_path / "synced.json"
    real.write_text('{"name": "Vic"}')
    real.chmod(0o640)
    (nsbu.folder / "vic.json").symlink_to(real)
    nsbu.json("award 2")
    assert (nsbu.folder / "vic.json").is_symlink()
    assert (json.loads(real.read_text())["tokens"], real.stat().st_mode & 0o777) == (2, 0o640)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_every_limit_is_refused_under_a_memory_cap(vic, tmp_path):
    with (vic.folder / "huge.json").open("wb") as huge:
        huge.truncate(2**33)
    (vic.folder / "deep.json").write_text("[" * 1_000_000)
    (tmp_path / "deeper.json").write_text('{"a":' * 3_000_000)
    vic.seat("Hurt", rules="flux", stress=10**100)
    big = "9" * 25
    refusals = {
        "show -c huge": "1 MB",
        "show -c deep": "nested",
        "show -c hurt": "0 to 100",
        "import characters/huge.json": "20 MB",
        "import deeper.json": "nested",
        "import /dev/zero": "device",
        f"new-character {'x' * 101}": "100 characters",
        f"dex --dc {big}": "-100 to 200",
        f"dex --bonus {big}": "-100 to 100",
        f"dex --bonus {big}d4": "10 extra dice",
        f"dex --bonus 1d{big}": "2 to 100",
        f"odds --dc 1..{big}": "-100 to 200",
        "odds --dc -100..200": "100 DCs",
        f"odds --tokens {big}": "1,000",
        f"new-character X --rules flux --mastery hot={big}": "0 to 100",
        f"award {big}": "1,000",
        f"dice {big}d{big}": "1,000 dice",
        "x" * 6000: "5,000 characters",
    }
    result = vic.process(
        "play --json", "\n".join(refusals), preexec_fn=limited("RLIMIT_AS", 300 * 2**20)
    )
    errors = [json.loads(line)["error"] for line in result.out.splitlines()]
    for error, cause in zip(errors, refusals.values(), strict=True):
        assert cause in error
