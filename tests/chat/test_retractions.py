"""An undone note or reveal is never sent, or sent again, to the chat."""

import random

import pytest

from nsbu_cli import Referee
from nsbu_cli.chat.outbox import Outbox
from tests.chat.conftest import BriefSender
from tests.chat.helpers import notes, stored, warnings_of
from tests.support.driver import has

REVEAL = "roll insight 3 secret --faces 1; reveal"


@pytest.fixture(params=["Discord", "another service"])
def any_chat(request, vic, chat):
    if request.param != "Discord":
        vic.text(["share", f"{chat.base}/hooks/abc"])
    return chat


def while_down(nsbu, chat, lines):
    chat.next_answers += [(500, {})] * 50
    nsbu.do(lines)
    chat.next_answers.clear()


def test_one_that_is_only_in_the_log(vic, any_chat):
    referee = Referee(vic.folder)
    referee.note("Mole")
    referee.undo()
    vic.text("share")
    assert any_chat.requests == []
    vic.text("redo")
    assert any_chat.texts == notes("Mole")


@pytest.mark.parametrize(("lines", "word"), [("note Mole", "Mole"), (REVEAL, "Insight")])
def test_one_that_is_queued(vic, any_chat, lines, word):
    while_down(vic, any_chat, f"note One; {lines}; undo")
    has(vic.json("share"), waiting=0)
    assert any_chat.texts == notes("One")
    vic.text("redo")
    [_, text] = any_chat.texts
    assert (word in text, "Undone" in text, "Sent again" in text) == (True, False, False)


def test_a_resting_sender_sees_a_programs_undo(vic, chat):
    while_down(vic, chat, "note Mole")
    Referee(vic.folder).undo()
    BriefSender(Outbox(vic.folder).file).run()
    assert (chat.texts, stored(vic)["queue"]) == ([], [])


def test_a_change_to_a_revealed_roll_goes_and_comes_with_it(vic, chat):
    vic.text("roll dex 9 --faces 1")
    before = chat.texts
    while_down(vic, chat, f"{REVEAL}; verdict pass; undo; undo")
    asked = len(chat.requests)
    vic.text("share")
    assert (chat.texts, len(chat.requests)) == (before, asked)
    vic.text("redo")
    assert ("Insight" in chat.texts[1], "❌ fail" in chat.texts[1]) == (True, True)
    vic.text("redo")
    assert ["✅ pass" in text for text in chat.texts] == [False, True]


def test_a_waiting_recap_that_tells_of_it_is_dropped(vic, chat):
    vic.text("note One")
    while_down(vic, chat, "recap --share; note Mole; recap --share")
    [warning] = warnings_of(vic, "undo")
    assert "recap" in warning
    assert (len(chat.texts), "Mole" in str(chat.texts)) == (2, False)


@pytest.mark.parametrize(("answers", "left"), [([], ["↩ **Undone:** a note"]), ([(500, {})], [])])
def test_one_that_is_undone_on_its_way(vic, chat, answers, left):
    chat.next_answers += answers
    chat.meanwhile.append(
        lambda: (Referee(vic.folder).undo(), Outbox(vic.folder).queue_new_entries())
    )
    vic.text("note Mole")
    vic.text("share")
    assert chat.texts == left
    vic.text("redo")
    assert chat.texts == notes("Mole")


@pytest.mark.parametrize(("lines", "words"), [("note Mole", "a note"), (REVEAL, "a revealed roll")])
def test_one_that_was_posted_is_not_repeated(vic, any_chat, lines, words):
    vic.do(lines)
    any_chat.messages.clear()
    vic.text("undo")
    assert any_chat.texts == [f"↩ **Undone:** {words}"]


def test_it_is_kept_for_another_webhook_and_only_while_redo_can_reach_it(vic, chat):
    while_down(vic, chat, "note Mole; undo; note Two; undo")
    assert "Mole" not in str(stored(vic))
    vic.text(["share", f"{chat.url}?thread_id=5"])
    vic.text("redo")
    assert chat.texts == notes("Two")


@pytest.mark.parametrize("seed", range(4))
def test_the_chat_gets_just_the_notes_that_stand(vic, any_chat, seed):
    chance, standing, undone, lines = random.Random(seed), [], [], []
    for number in range(14):
        line = chance.choice(["note", *["undo"] * bool(standing), *["redo"] * bool(undone)])
        if line == "note":
            standing, undone, line = [*standing, f"N{number}"], [], f"note N{number}"
        elif line == "undo":
            undone.append(standing.pop())
        else:
            standing.append(undone.pop())
        lines.append(line)
    while_down(vic, any_chat, ";".join(lines))
    vic.text("share")
    assert any_chat.texts == notes(*standing)
