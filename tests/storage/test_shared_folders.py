"""Table folders that git, sync clients or editors also modify."""

import json
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest

from nsbu_cli import Referee
from nsbu_cli.storage.journal.log_entry import decode_entry, encode_entry
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.transactions import Table
from tests.support.driver import ROOT, has
from tests.support.exports import beyond

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
needs_links = pytest.mark.skipif(os.name != "posix", reason="Windows makes links a privilege")


def git(nsbu, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *words], cwd=nsbu.folder, check=True, capture_output=True)


def commit(nsbu):
    git(nsbu, "init", "-b", "main")
    git(nsbu, "add", "-A")
    git(nsbu, "commit", "-m", "play")


def tokens(nsbu):
    return {sheet["name"]: sheet["tokens"] for sheet in nsbu.json("party")["characters"]}


@pytest.fixture
def pair(nsbu):
    nsbu.seat("Mara", rules="classic", tokens=4)
    nsbu.seat("Vic", rules="classic", tokens=4)
    nsbu.json("use mara")
    nsbu.json("roll drive 9 --faces 1 -c vic")
    return nsbu


@needs_git
def test_a_sheet_restored_from_git_stays_restored(vic):
    vic.json("award 5")
    commit(vic)
    vic.json("end-session")
    commit(vic)
    git(vic, "checkout", "HEAD~1", "--", "*.json")
    assert (vic.run("show").err, tokens(vic)) == ("", {"Vic": 9})


@needs_git
def test_two_copies_merge_without_conflict_and_keep_undo(pair):
    commit(pair)
    git(pair, "checkout", "-b", "other")
    pair.json("award 1 -c mara")
    commit(pair)
    git(pair, "checkout", "main")
    pair.json("award 2 -c vic")
    commit(pair)
    git(pair, "merge", "other")
    assert (pair.run("party").err, tokens(pair)) == ("", {"Mara": 5, "Vic": 7})
    pair.json("undo -c vic")
    pair.json("undo")
    assert tokens(pair) == {"Mara": 4, "Vic": 5}


def test_changed_line_endings_keep_undo(pair):
    for path in filter(Path.is_file, pair.folder.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert (pair.run("undo").err, tokens(pair)) == ("", {"Mara": 4, "Vic": 4})


def test_conflict_markers_are_named(vic):
    (vic.folder / "vic.json").write_text('{\n<<<<<<< HEAD\n"name": "Vic"\n=======\n>>>>>>> b\n}')
    assert "conflict markers of a merge at line 2" in vic.refused("show")


class Killed(BaseException):
    pass


@pytest.mark.parametrize("edited", ["mara.json", "vic.json"])
@pytest.mark.parametrize("published", [0, 1])
def test_an_interrupted_save_is_complete_or_absent_after_an_edit(pair, edited, published):
    real, calls = Path.replace, iter(range(9))

    def dying(part, target):
        if next(calls) == published:
            raise Killed
        return real(part, target)

    with patch.object(Path, "replace", dying), pytest.raises(Killed):
        pair.run("spend-tokens 2 --from mara")
    pair.hand_edit(edited, notes="mine")
    assert "interrupted" in pair.run("party").err
    paid, total = 4 - tokens(pair)["Mara"], pair.json("spend-tokens -c vic")["total"]
    assert (paid, total) == ((2, 2) if (edited, published) == ("mara.json", 1) else (0, 1))
    assert json.loads((pair.folder / edited).read_bytes())["notes"] == "mine"


def test_a_save_that_format_1_left_unfinished_is_finished(nsbu):
    shutil.copytree(ROOT / "tests" / "stored" / "format-1-cut", nsbu.folder, dirs_exist_ok=True)
    assert "finished saving it" in nsbu.run("party").err
    assert tokens(nsbu) == {"Ann": 5, "Bob": 2}
    nsbu.json("undo")
    assert tokens(nsbu) == {"Ann": 5, "Bob": 4}


@pytest.mark.parametrize("edited", ["mara.json", "vic.json"])
def test_an_edit_during_a_save_is_kept(pair, edited):
    real, edits = LogFile.append, [edited]

    def append(log, line):
        real(log, line)
        if edits:
            pair.hand_edit(edits.pop(), notes="mine")

    with patch.object(LogFile, "append", append):
        has(pair.json("spend-tokens 2 --from mara"), total=2)
    assert json.loads((pair.folder / edited).read_bytes())["notes"] == "mine"
    assert (tokens(pair)["Mara"], len(pair.json("log")["entries"])) == (2, 3)


@pytest.mark.parametrize(
    "copy", ["mara (conflicted copy).json", "mara.sync-conflict-1.json", "m.json"]
)
@pytest.mark.parametrize("played", [False, True])
def test_a_duplicate_sheet_is_left_out_with_a_warning(nsbu, copy, played):
    original = nsbu.seat("Mara")
    if played:
        nsbu.json("use mara")
    content = shutil.copy(original, nsbu.folder / copy).read_bytes()
    assert f"mara.json and {copy}" in nsbu.run("award 1 --all").err
    assert len(nsbu.json("roll dex 1 --all")["rolls"]) == 1
    Path("new.json").write_text('{"name": "Mara", "bonuses": {"dex": 3}}')
    nsbu.json("import new.json --update")
    assert (nsbu.folder / copy).read_bytes() == content
    has(nsbu.json(["award", 7, "-c", copy]), tokens=7)
    assert tokens(nsbu) == {"Mara": 1}


def test_the_file_in_the_history_is_preferred_to_one_with_a_plainer_name(nsbu):
    nsbu.seat("Mara").rename(nsbu.folder / "the quick one.json")
    nsbu.json("award 2")
    nsbu.seat("Mara")
    assert tokens(nsbu) == {"Mara": 2}


def test_undo_never_gives_two_characters_one_name(vic):
    vic.json("edit --name Victor")
    (vic.folder / "other.json").write_text('{"name": "Vic"}')
    assert "other.json already holds" in vic.refused("undo")


def test_history_and_the_last_roll_follow_a_rename(pair):
    (pair.folder / "vic.json").rename(pair.folder / "victor.json")
    (pair.folder / "mara.json").rename(pair.folder / "vic.json")
    has(pair.json("spend-tokens 2"), character="Vic", tokens=3)
    has(pair.json("award 1"), name="Mara")
    has(pair.json("show"), name="Mara")
    assert len(pair.json("log -c vic")["entries"]) == 2
    pair.json("undo -c vic")
    pair.json("undo -c vic")
    assert tokens(pair) == {"Mara": 5, "Vic": 4}


def test_a_name_typed_into_the_sheet_keeps_its_history(pair):
    pair.hand_edit("vic.json", name="Nitro")
    has(pair.json("spend-tokens 2"), character="Nitro")
    assert len(pair.json("log -c nitro")["entries"]) == 2


def test_a_new_character_in_an_old_file_inherits_nothing(pair):
    (pair.folder / "vic.json").write_text('{"name": "Zed", "tokens": 9}')
    assert "has left the table" in pair.refused("spend-tokens 2")
    pair.json("award 1 -c zed")
    assert len(pair.json("log -c zed")["entries"]) == 1
    assert pair.json("end-session -c zed")["recaps"][0]["rolls"] == 0


def test_a_large_export_in_the_folder_is_not_read_as_a_sheet(nsbu):
    (nsbu.folder / "mara quick.json").write_text(json.dumps(beyond()) + " " * 1_100_000)
    name = nsbu.json(["import", nsbu.folder / "mara quick.json"])["name"]
    assert list(tokens(nsbu)) == [name]


@needs_links
def test_a_sheet_linked_into_two_tables_loses_no_update(vic, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "vic.json").symlink_to(vic.folder / "vic.json")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda table: Referee(table).award(1), ["characters", "other"] * 40))
    assert tokens(vic) == {"Vic": 84}


@needs_links
def test_a_hard_link_is_warned_of(vic, tmp_path):
    (tmp_path / "twin.json").hardlink_to(vic.folder / "vic.json")
    assert "hard link" in vic.run("award 1").err


def test_one_undo_is_advised_for_a_group_after_a_pause(nsbu):
    for name in ("Ann", "Bob"):
        nsbu.seat(name, rules="flux", last_rolled="2020-01-01T00:00:00+00:00")
    warning = nsbu.run("roll wits --all").err
    assert warning.count("nsbu undo") == 1
    assert warning.endswith("Try: nsbu undo, then nsbu end-session --all\n")


def test_the_log_keeps_the_order_of_play_across_time_zones(vic):
    for number in (1, 2, 3):
        vic.json(f"award {number}")
    log = Table(vic.folder).log
    times = ["2026-01-02T09:00:00+13:00", "2026-01-01T13:00:00-08:00", "2026-01-02T11:00:00+13:00"]
    entries = [decode_entry(line) for line in log.lines_from(0)]
    log.path.write_bytes(
        b"".join(encode_entry(e._replace(time=t)) for e, t in zip(entries, times, strict=True))
    )
    assert re.findall(r"→ (\d+)", vic.text("log --markdown")) == ["5", "7", "10"]
