"""The sender as a real process, with a chat that answers only when the test lets it."""

import os
import shutil
import subprocess
import threading
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest

from nsbu_cli import Referee
from nsbu_cli.chat import sender_launcher
from nsbu_cli.chat.outbox import Outbox
from nsbu_cli.chat.services import REQUEST_SECONDS
from nsbu_cli.cli.chat_posting import ChatPoster
from nsbu_cli.storage.file_lock import LockTimeout
from tests.chat.helpers import notes, stored, warnings_of
from tests.support.driver import has

STUCK = 120  # Seconds after which a test has surely hung.


@pytest.fixture
def senders(start_with):
    started = []

    def start(*words, **settings):
        started.append(subprocess.Popen(*words, **settings))
        return started[-1]

    start_with(start)
    yield started
    for process in started:
        process.kill()
        process.wait()


def end_by_themselves(senders):
    return {process.wait(STUCK) for process in senders} == {0}


def until(condition):
    end = time.monotonic() + STUCK
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def is_sending(nsbu):
    with suppress(LockTimeout), Outbox(nsbu.folder).file.sender_lock():
        return False
    return True


def is_idle(nsbu):
    return not stored(nsbu)["queue"] and not is_sending(nsbu)


def test_a_slow_chat_gets_each_message_once_and_holds_up_no_command(vic, chat, senders):
    assert REQUEST_SECONDS > 10
    chat.awake.clear()
    for text in "ABCDEF":
        assert warnings_of(vic, ["note", text]) == []
    assert chat.asked.wait(STUCK)
    vic.text("recap --share")
    has(vic.json("share"), shared=True, waiting=7, trouble=None)
    chat.awake.set()
    assert end_by_themselves(senders)
    assert (chat.texts[:6], len(chat.requests), len(senders)) == (notes(*"ABCDEF"), 7, 1)


def test_the_sender_holds_no_pipe_and_imports_nothing_of_the_users(vic, chat, tmp_path):
    chat.awake.clear()
    assert vic.process("note One", timeout=STUCK).status == 0
    assert chat.asked.wait(STUCK)
    chat.awake.set()
    until(lambda: is_idle(vic))
    (tmp_path / "httpx.py").write_text("raise SystemExit(9)")
    vic.text("note Two")
    until(lambda: is_idle(vic))
    assert chat.texts == notes("One", "Two")


@pytest.mark.skipif(os.name == "nt", reason="it has no sessions")
def test_closing_the_terminal_does_not_reach_the_sender(vic, chat, senders):
    chat.awake.clear()
    vic.text("note One")
    assert os.getsid(senders[0].pid) != os.getsid(0)


def test_what_was_played_is_posted_after_quitting(vic, chat, senders):
    chat.awake.clear()
    vic.play(*(f"note {text}" for text in "ABCDEF"))
    chat.awake.set()
    assert end_by_themselves(senders)
    assert (chat.texts, len(senders)) == (notes(*"ABCDEF"), 1)


def test_a_note_is_posted_though_its_entry_is_gone_before_the_chat_answers(vic, chat, senders):
    chat.awake.clear()
    vic.text("note One")
    vic.text("note Two")
    (vic.folder / ".nsbu" / "log.jsonl").unlink()
    chat.awake.set()
    assert end_by_themselves(senders)
    assert chat.texts == notes("One", "Two")


def test_a_sender_that_rests_gives_way_to_a_new_one_and_ends_with_sharing(vic, chat, senders):
    chat.next_answers.append((429, {"retry_after": 3000}))
    vic.text("note One")
    until(lambda: stored(vic)["trouble"] and not is_sending(vic))
    vic.text("note Two")
    assert end_by_themselves(senders[:1])
    vic.text("share --off")
    assert end_by_themselves(senders[1:])
    assert len(chat.requests) == 1


def test_a_refusal_reaches_the_command_that_waits_for_it(vic, chat, monkeypatch):
    monkeypatch.setattr("nsbu_cli.cli.chat_posting.SEND_WAIT_SECONDS", STUCK)
    chat.next_answers.append((503, {}))
    [warning] = warnings_of(vic, "note One")
    assert "503" in warning


def test_a_sender_that_crashes_is_reported(vic, chat, start_with):
    start_with(lambda *_, **__: SimpleNamespace(poll=lambda: 1, wait=lambda: 1))
    [warning] = warnings_of(vic, "note One")
    assert ("status 1" in warning, len(stored(vic)["queue"])) == (True, 1)


def test_the_courier_posts_for_other_processes_and_warns_once(vic, chat, senders):
    warnings, warned = [], threading.Event()
    with ChatPoster(vic.folder, lambda warning: (warnings.append(warning), warned.set())):
        Referee(vic.folder).note("One")
        until(lambda: chat.texts == notes("One"))
        chat.next_answers += [(400, {})] * 9
        Referee(vic.folder).note("Two")
        assert warned.wait(STUCK)
        assert end_by_themselves(senders)
    assert (len(warnings), len(chat.requests)) == (1, 2)


def test_what_a_killed_sender_was_posting_is_marked_as_a_repeat(vic, chat, senders):
    chat.awake.clear()
    vic.text("note One")
    assert chat.asked.wait(STUCK)
    senders[0].kill()
    senders[0].wait()
    chat.awake.set()
    until(lambda: chat.texts)
    vic.text("note Two")
    assert end_by_themselves(senders[1:])
    assert ["Sent again" in text for text in chat.texts] == [False, True, False]


def test_the_sender_is_this_nsbu_and_imports_nothing_beside_it(vic, chat, tmp_path, monkeypatch):
    package, ran = tmp_path / "clone" / "nsbu_cli", tmp_path / "ran"
    shutil.copytree(sender_launcher._SCRIPT.parents[1], package)
    with (package / "chat" / "__init__.py").open("a") as file:
        file.write(f"open({str(ran)!r}, 'w').close()")
    for folder in (package.parent, package / "chat"):
        (folder / "httpx.py").write_text("raise SystemExit(9)")
    monkeypatch.setattr(sender_launcher, "_SCRIPT", package / "chat" / sender_launcher._SCRIPT.name)
    monkeypatch.setattr("nsbu_cli.cli.chat_posting.SEND_WAIT_SECONDS", STUCK)
    assert warnings_of(vic, "note One") == []
    assert (chat.texts, ran.exists()) == (notes("One"), True)
