"""Sharing follows the table, whatever git or a person does to its folder."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from nsbu_cli import Referee
from nsbu_cli.storage.journal.log_entry import encode_entry, new_entry
from nsbu_cli.storage.table_folder import may_be_shared, user_data_folder
from nsbu_cli.web.access_keys import AccessKeys, load_or_create_keys
from tests.chat.helpers import notes, stored, warnings_of
from tests.support.discord import TOKEN
from tests.support.driver import has

LONG_AGO = "2020-01-01T20:00:00+00:00"


@pytest.fixture
def git(vic):
    if not shutil.which("git"):
        pytest.skip("needs git")

    def run(*lines):
        for line in lines:
            settings = ["-c", "user.name=GM", "-c", "user.email=gm@table.invalid"]
            command = ["git", *settings, *line.split()]
            subprocess.run(command, cwd=vic.folder, check=True, capture_output=True)

    run("init")
    return run


def log_of(nsbu):
    return nsbu.folder / ".nsbu" / "log.jsonl"


def old_note(text):
    return encode_entry(new_entry("note", [], [])._replace(text=text, time=LONG_AGO))


def store_as_2_0_did(table, name, values):
    digest = hashlib.sha256(os.fsencode(os.path.normcase(table.resolve()))).hexdigest()[:16]
    path = user_data_folder() / "private" / digest / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(values))


def hook_of_2_0(nsbu, chat, **values):
    log = log_of(nsbu).read_bytes()
    return {"url": chat.url, "offset": len(log), "mark": log[-12:].hex()} | values


@pytest.mark.parametrize("after", ["X", "Owt", "Much longer than what was lost"])
def test_a_note_after_git_has_put_the_log_back(vic, chat, git, after):
    vic.text("note One")
    git("add .", "commit -m One")
    vic.text("note Two")
    git("checkout .")
    vic.text(["note", after])
    assert chat.texts == notes("One", "Two", after)


def test_going_to_and_fro_in_git_posts_nothing_twice(vic, chat, git):
    for text in ("One", "Two"):
        vic.text(["note", text])
        git("add .", f"commit -m {text}", f"tag {text}")
    for text in ("One", "Two"):
        git(f"checkout {text}")
        has(vic.json("share"), shared=True, waiting=0)
    vic.text("note Three")
    assert chat.texts == notes("One", "Two", "Three")


def test_a_rewritten_log_posts_only_what_is_new(vic, chat):
    vic.text("share --off")
    vic.text("note Private")
    vic.text(["share", chat.url])
    vic.text("note One")
    lines = old_note("Merged") + log_of(vic).read_bytes()
    log_of(vic).write_bytes(lines.replace(b"\n", b"\r\n"))
    vic.text("note Two")
    assert chat.texts == notes("One", "Two")


def test_a_long_history_is_forgotten_and_not_posted_again(vic, chat, monkeypatch):
    monkeypatch.setattr("nsbu_cli.chat.log_position._MAX_READ_IDS", 2)
    start = time.time()
    for hour, text in zip([1, 2, 3, 3, 3], "ABCDE", strict=True):
        now = start + 3600 * hour
        entry = new_entry("note", [], [])._replace(
            text=text, time=time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(now))
        )
        with log_of(vic).open("ab") as log:
            log.write(encode_entry(entry))
        with monkeypatch.context() as patch:
            patch.setattr("time.time", lambda now=now: now)
            vic.text("show")
            vic.text("share")
            log_of(vic).write_bytes(old_note("Merged") + log_of(vic).read_bytes())
    assert (chat.texts, len(stored(vic)["bookmark"]["read"])) == (notes(*"ABCDE"), 3)


def test_a_clock_that_is_put_back(vic, chat, monkeypatch):
    vic.text("share --off")
    with monkeypatch.context() as patch:
        patch.setattr("time.time", lambda ahead=time.time() + 3600: ahead)  # noqa: B008
        vic.text(["share", chat.url])
    vic.text("note One")
    assert chat.texts == notes("One")


@pytest.mark.parametrize("first", ["note Two", "share"])
def test_the_records_are_deleted(vic, chat, first):
    vic.text("note One")
    shutil.rmtree(vic.folder / ".nsbu")
    vic.text(first)
    vic.text("note Three")
    assert chat.texts == notes("One", *first.split()[1:], "Three")


def test_git_cleans_away_what_it_ignores(vic, chat, git):
    vic.text("note One")
    git("clean -fX")
    vic.text("note Two")
    assert chat.texts == notes("One", "Two")


def test_a_mark_from_before_the_sharing_is_restored(vic, chat):
    (vic.folder / ".nsbu" / "shared").write_text(str(int(time.time()) - 600))
    vic.text("note One")
    assert chat.texts == notes("One")


def test_a_table_that_is_not_shared_looks_for_a_webhook_once(vic):
    vic.text("roll dex")
    script = (
        "from nsbu_cli.cli.app import run, CliState; run(['roll', 'dex'], CliState());"
        "import sys; print(*sys.modules)"
    )
    program = [sys.executable, "-X", "utf8", "-c", script]  # It skips the set-up of its streams.
    loaded = subprocess.check_output(program, encoding="utf-8").split()
    assert not {"platformdirs", "nsbu_cli.cli.chat_posting"} & set(loaded)


def test_sharing_begins_at_a_table_known_not_to_be_shared(vic, chat):
    vic.text("share --off")
    shutil.rmtree(vic.folder / ".nsbu")
    vic.text("note One")
    assert not may_be_shared(vic.folder)
    vic.text(["share", chat.url])
    vic.text("note Two")
    assert chat.texts == notes("Two")


def test_another_user_of_the_folder_does_not_end_the_sharing(vic, chat, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("nsbu_cli.storage.private_files.user_data_folder", lambda: tmp_path / "other")
        vic.text("note One")
    vic.text("note Two")
    assert chat.texts == notes("One", "Two")


@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move])
def test_the_url_is_not_in_the_table_so_it_sends_nothing_from_elsewhere(vic, chat, tmp_path, carry):
    vic.text("roll dex")
    kept = b"".join(path.read_bytes() for path in vic.folder.rglob("*") if path.is_file())
    assert TOKEN.encode() not in kept
    elsewhere = carry(vic.folder, tmp_path / "elsewhere")
    assert warnings_of(vic, ["roll", "dex", "--dir", elsewhere]) == []
    has(vic.json(["share", "--dir", elsewhere]), shared=False)
    has(vic.json(["share", "--dir", vic.folder]), shared=True)
    assert len(chat.requests) == 1


@pytest.mark.parametrize("earlier", [[], ["One"]])
def test_another_table_in_its_place_sends_nothing(vic, chat, tmp_path, earlier):
    for text in earlier:
        vic.text(["note", text])
    vic.folder.rename(tmp_path / "last year")
    vic.folder.mkdir()
    [warning] = warnings_of(vic, "note Two")
    assert "sharing has stopped" in warning
    has(vic.json("share"), shared=False)
    assert chat.texts == notes(*earlier)


@pytest.mark.parametrize("is_rewritten", [False, True])
def test_the_same_table_put_back_in_its_place_goes_on(vic, chat, tmp_path, is_rewritten):
    vic.text("note One")
    shutil.copytree(vic.folder.rename(tmp_path / "backup"), vic.folder)
    if is_rewritten:
        log_of(vic).write_bytes(old_note("Merged") + log_of(vic).read_bytes())
    vic.text("note Two")
    assert chat.texts == notes("One", "Two")


def test_a_table_put_back_before_anything_was_posted_goes_on(vic, chat, tmp_path):
    log_of(vic).write_bytes(old_note("Last year"))
    vic.text("show")
    vic.text("share")
    shutil.copytree(vic.folder.rename(tmp_path / "backup"), vic.folder)
    vic.text("note One")
    assert chat.texts == notes("One")


def test_a_webhook_stored_by_2_0_outlasts_a_rewritten_log(vic, chat):
    vic.text("share --off")
    log_of(vic).write_bytes(old_note("Lost"))
    store_as_2_0_did(vic.folder, "webhook.json", hook_of_2_0(vic, chat))
    shutil.rmtree(vic.folder / ".nsbu")
    vic.text(["note", "Longer than the one that was lost"])
    assert chat.texts == notes("Longer than the one that was lost")


def test_a_message_posted_by_2_0_is_still_edited(vic, chat):
    vic.text("roll dex 3 --faces 1")
    hook = hook_of_2_0(vic, chat, messages=stored(vic)["messages"])
    store_as_2_0_did(vic.folder, "webhook.json", hook)
    vic.text("verdict pass")
    assert ["✅ pass" in text for text in chat.texts] == [True]


def test_a_webhook_stored_by_2_0_goes_on_where_it_was(vic, chat):
    vic.text("share --off")
    vic.text("note Sent")
    hook = hook_of_2_0(vic, chat, waiting=["A recap"], messages=[], not_before=0, is_gone=False)
    with log_of(vic).open("ab") as log:
        log.write(old_note("Unsent"))
    store_as_2_0_did(vic.folder, "webhook.json", hook)
    vic.text("note New")
    assert (chat.texts[0], chat.texts[-2:]) == ("A recap", notes("Unsent", "New"))


def test_a_webhook_that_2_0_gave_up_on_keeps_what_waited(vic, chat):
    vic.text("share --off")
    vic.text("note Sent")
    hook = hook_of_2_0(vic, chat, waiting=["@all"], is_gone=True)
    store_as_2_0_did(vic.folder, "webhook.json", hook)
    Referee(vic.folder).note("Unsent")
    has(vic.json("share"), shared=False, waiting=2)
    vic.text(["share", f"{chat.base}/hooks/abc"])
    assert chat.texts == ["@\u200ball", *notes("Unsent")]


@pytest.fixture
def shouted(vic, monkeypatch):
    """The table's path in capitals, which leads to the table as it does on macOS."""
    path = vic.folder.with_name("CHARACTERS")
    if not path.exists():
        path.symlink_to(vic.folder)
        listdir = os.listdir
        monkeypatch.setattr(os, "listdir", lambda at: [n for n in listdir(at) if n != path.name])
        monkeypatch.setattr(Path, "resolve", Path.absolute)
    return path


def test_another_letter_case_is_the_same_table(vic, chat, shouted):
    vic.text(["note", "One", "--dir", shouted])
    assert chat.texts == notes("One")
    assert load_or_create_keys(shouted) == load_or_create_keys(vic.folder)


def test_where_case_counts_it_is_another_table(vic, chat):
    other = vic.folder.with_name("CHARACTERS")
    if other.exists():
        pytest.skip("this file system ignores case")
    has(vic.json(["share", "--dir", other]), shared=False)
    shutil.copytree(vic.folder, other)
    vic.text(["note", "One", "--dir", other])
    assert chat.requests == []


def test_keys_stored_under_another_case_are_kept(vic, shouted):
    store_as_2_0_did(shouted, "keys.json", {"player": "p", "stage": "s"})
    assert load_or_create_keys(shouted) == load_or_create_keys(vic.folder) == AccessKeys("p", "s")


@pytest.mark.skipif(os.name == "nt", reason="every spelling has always had one file there")
def test_a_webhook_stored_under_another_case_does_not_outlast_off(vic, chat, shouted):
    vic.text("note One")
    store_as_2_0_did(shouted, "webhook.json", hook_of_2_0(vic, chat))
    vic.text("share --off")
    vic.text(["note", "Two", "--dir", shouted])
    assert chat.texts == notes("One")
