"""Posting to a chat, and every way in which that can go wrong."""

import shutil
import threading

import pytest
from markdown_it import MarkdownIt

from tests.support.discord import TOKEN, Chat
from tests.support.driver import has


@pytest.fixture
def chat(vic):
    with Chat() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        vic.text(["share", server.url])
        yield server
        server.awake.set()
        server.shutdown()
    assert server.broken_rules == []


def warnings_of(nsbu, line):
    """Whatever the chat does, the command succeeds and keeps the URL to itself."""
    result = nsbu.run(line)
    assert (result.status, bool(result.out), TOKEN in result.out + result.err) == (0, True, False)
    return result.err.splitlines()


def test_a_message_shows_the_chain_and_follows_its_roll(vic, chat):
    vic.text("roll dex 16 --faces 4,6,5")
    [text] = chat.texts
    assert "d4: 4 💥 d6: 6 💥 d8: 5 = **15** ❌ fail" in text
    vic.text("spend-tokens 2")
    [text] = chat.texts
    assert "**16** ✅ pass" in text
    vic.text("undo")
    [text] = chat.texts
    assert ("❌ fail" in text, "undone" in text) == (True, True)
    vic.text("undo")
    [text] = chat.texts
    assert text.startswith("↩ **Undone:**")


def test_only_what_players_see_is_posted(vic, chat):
    for line in ("roll stealth 12 secret --faces 1", "spend-tokens 2", "undo", "award 2"):
        vic.text(line)
    vic.play("note The vault")
    assert chat.texts == ["🎬 **The vault**"]


def test_text_stays_text(vic, chat):
    words = "<img src=x onerror=1> @everyone **x** [a](b) `c`"
    vic.text(["note", words])
    [inline] = [token for token in MarkdownIt().parse(chat.texts[0]) if token.children]
    shown = "".join(child.content for child in inline.children if child.type == "text")
    assert shown.replace("\u200b", "") == f"🎬 {words}"


def test_the_longest_messages_fit(vic, chat):
    for number in range(30):
        vic.seat(f"{'*' * 90} {number}".replace("*", "_x"[number % 2]))
    vic.text(["roll", "dex", "--all", "--note", "*" * 1000])
    vic.text(["note", "💥" * 1000])
    vic.text("recap --share")
    assert len(chat.texts) == 3


@pytest.mark.parametrize("path", ["/hooks/abc", "/services/T0/B0/abc"])
def test_other_services_get_text_that_pings_nobody(vic, chat, path):
    vic.text(["share", chat.base + path])
    vic.text(["note", "<!channel> & @all"])
    [text] = chat.texts
    assert "&lt;!channel&gt; &amp; @\u200ball" in text


def test_a_thread_is_kept_on_posts_and_edits(vic, chat):
    vic.text(["share", f"{chat.url}?thread_id=77"])
    vic.text("roll dex 3 --faces 1")
    vic.text("verdict pass")
    assert [(method, query["thread_id"]) for method, query in chat.requests] == [
        ("POST", ["77"]),
        ("PATCH", ["77"]),
    ]


def test_what_could_not_be_sent_goes_later_in_order(vic, chat):
    chat.next_answers += [(500, {}), (502, {})]
    assert len(warnings_of(vic, "note One")) == len(warnings_of(vic, "note Two")) == 1
    assert warnings_of(vic, "note Three") == []
    assert chat.texts == ["🎬 **One**", "🎬 **Two**", "🎬 **Three**"]


def test_a_chat_that_never_answers(vic, chat):
    chat.awake.clear()
    [warning] = warnings_of(vic, "roll dex")
    assert "slow" in warning
    assert len(vic.json("log")["entries"]) == 1


def test_a_chat_that_is_down(vic, chat):
    chat.shutdown()
    chat.server_close()
    assert len(warnings_of(vic, "roll dex")) == 1
    has(vic.json("share"), shared=True, waiting=1)


def test_a_short_pause_is_waited_out_and_a_long_one_kept(vic, chat):
    chat.next_answers.append((429, {"retry_after": 0.05}))
    assert (warnings_of(vic, "note One"), len(chat.texts)) == ([], 1)
    chat.next_answers.append((429, {"retry_after": 300}))
    assert len(warnings_of(vic, "note Two")) == len(warnings_of(vic, "note Three")) == 1
    assert len(chat.requests) == 3


def test_a_deleted_webhook_is_left_alone(vic, chat):
    chat.next_answers.append((404, {"code": 10015}))
    assert (len(warnings_of(vic, "roll dex")), warnings_of(vic, "roll dex")) == (1, [])
    assert len(chat.requests) == 1
    has(vic.json("share"), shared=False)


def test_a_deleted_message_is_posted_again(vic, chat):
    vic.text("roll dex 3 --faces 1")
    chat.messages.clear()
    assert warnings_of(vic, "verdict pass") == []
    [text] = chat.texts
    assert "✅ pass" in text


def test_the_url_is_not_in_the_table_so_a_copy_sends_nothing(vic, chat, tmp_path):
    vic.text("roll dex")
    kept = b"".join(path.read_bytes() for path in vic.folder.rglob("*") if path.is_file())
    assert TOKEN.encode() not in kept
    copy = shutil.copytree(vic.folder, tmp_path / "copy")
    assert warnings_of(vic, ["roll", "dex", "--dir", copy]) == []
    assert len(chat.requests) == 1


def test_off(vic, chat):
    has(vic.json("share --off"), shared=False)
    vic.text("roll dex")
    assert chat.requests == []
    assert "shared with no chat" in vic.refused("recap --share")


@pytest.mark.parametrize("url", ["http://chat.invalid/hooks/s3cret", "s3cret", "ftp://s3cret"])
def test_a_url_that_is_not_safe_is_refused_without_being_repeated(vic, url):
    assert "s3cret" not in vic.refused(["share", url])
