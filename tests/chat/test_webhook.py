"""The messages posted to a chat, and how they are edited as a roll changes."""

import pytest
from markdown_it import MarkdownIt

from nsbu_cli import Referee
from tests.chat.helpers import notes, stored, warnings_of
from tests.support.driver import has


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


def test_a_deleted_message_is_posted_again(vic, chat):
    vic.text("roll dex 3 --faces 1")
    chat.messages.clear()
    assert warnings_of(vic, "verdict pass") == []
    [text] = chat.texts
    assert "✅ pass" in text


def test_off(vic, chat):
    has(vic.json("share --off"), shared=False)
    vic.text("roll dex")
    assert chat.requests == []
    assert "not shared with a chat" in vic.refused("recap --share")


@pytest.mark.parametrize("url", ["http://chat.invalid/hooks/s3cret", "s3cret", "ftp://s3cret"])
def test_a_url_that_is_not_safe_is_refused_without_being_repeated(vic, url):
    assert "s3cret" not in vic.refused(["share", url])


def test_a_spend_edits_the_latest_standing_roll_of_its_own_hero(vic, chat):
    vic.seat("Jen")
    for line in ("dex 9 -c vic --faces 1", "str 3 -c vic --faces 2", "con 9 -c vic --faces 1"):
        vic.text(f"roll {line}")
    vic.text("undo")
    vic.text("roll dex 9 -c jen --faces 1")
    vic.text("spend-tokens 2 -c vic")
    assert ["✅ pass" in text for text in chat.texts] == [False, True, False, False]


def test_redo_restores_a_message(vic, chat):
    for line in ("note One", "undo", "redo"):
        vic.text(line)
    assert chat.texts == notes("One")


def test_undo_reaches_a_message_however_many_came_after(vic, chat):
    vic.text("note One")
    vic.play(*["dice d6 -c vic"] * 62)
    vic.text("dice d6 -c vic")
    vic.text("undo")
    assert chat.texts[0].startswith("↩ **Undone:**")
    assert len(stored(vic)["messages"]) == 61


def test_an_undo_that_waits_keeps_its_old_message(vic, chat):
    vic.text("note One")
    vic.play(*["dice d6 -c vic"] * 62)
    chat.next_answers.append((500, {}))
    vic.text("undo")
    vic.text("note Two")
    assert chat.texts[0].startswith("↩ **Undone:**")


def test_a_service_that_cannot_edit_gets_the_roll_again(vic, chat):
    vic.text(["share", f"{chat.base}/hooks/abc"])
    vic.text("roll dex 3 --faces 1")
    vic.text("verdict pass")
    assert ["✅ pass" in text for text in chat.texts] == [False, True]


def test_slack_gets_its_own_bold(vic, chat):
    vic.text(["share", f"<{chat.base}/services/T0/B0/abc>"])
    vic.text("note a_b")
    assert chat.texts == ["🎬 *a\u200b_\u200bb*"]


def test_a_recap_follows_what_it_tells_of(vic, chat):
    Referee(vic.folder).note("One")
    vic.text("recap --share")
    assert (chat.texts[:1], len(chat.texts)) == (notes("One"), 2)


def test_a_revealed_roll_is_a_message_of_its_own(vic, chat):
    for line in ("roll dex 3 --faces 1", "roll insight 12 secret --faces 1", "note secret Mole"):
        vic.text(line)
    assert len(chat.texts) == 1
    vic.text("reveal")
    assert ["Insight" in text for text in chat.texts] == [False, True]


def test_each_attack_of_a_multiattack_is_posted_with_what_resisted_it(nsbu, chat):
    nsbu.do("new-character Brann --hp 99 --ac 10 --resists slashing; villain owlbear")
    nsbu.text("roll vs brann --faces 15,15 -c owlbear")
    [text] = chat.texts
    assert [word in text for word in ("Beak", "Claws", "slashing, resisted")] == [True] * 3
    nsbu.text("verdict miss")
    [text] = chat.texts
    assert (text.count("✅ hit"), text.count("❌ miss")) == (1, 1)
