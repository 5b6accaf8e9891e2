"""Several requests that are saved as one commit."""

import errno
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest

from nsbu_cli.actions.framework.context import RequestSession
from nsbu_cli.actions.framework.dispatch import dry_run, perform, perform_all
from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.storage.journal.log_file import LogFile
from nsbu_cli.storage.transactions import Table
from tests.support.faults import striking

UNDO = request("undo")


class Crash(BaseException):
    pass


def award(name, amount):
    return request("award", name, amount=amount)


BATCH = [award("ann", 1), request("new_character", name="Cy"), award("cy", 2), award("ann", 3)]


@pytest.fixture
def pair(nsbu):
    nsbu.seat("Ann", tokens=0)
    nsbu.seat("Bob", tokens=0)
    perform(award("bob", 1), nsbu.folder)
    return nsbu


def tokens(roster):
    return {seat.name: seat.sheet.tokens for seat in roster.playable}


def observe(nsbu):
    roster = Table(nsbu.folder).read()
    return tokens(roster), roster.active_file, len(list(roster.log.lines_from(0)))


def test_undo_and_redo_take_the_whole_group(pair):
    session, before = RequestSession(), pair.sheets()
    perform_all(
        [*BATCH, request("dice", "ann", expression="d6"), award("bob", 1)],
        pair.folder,
        session,
    )
    made = pair.sheets()
    assert (len(session.saved_entry_ids), session.has_activated) == (6, True)
    assert len(pair.json("undo -c cy")["entries"]) == 5
    assert pair.sheets() == before
    assert pair.run("redo").out.count("Redid") == 5
    assert pair.sheets() == made


def test_a_commit_may_hold_undos(pair):
    perform_all([UNDO, award("bob", 11)], pair.folder)
    perform_all([award("ann", 1), award("ann", 2), UNDO], pair.folder)
    assert observe(pair)[0] == {"Ann": 1, "Bob": 11}
    perform_all([UNDO, UNDO], pair.folder)
    assert observe(pair)[0] == {"Ann": 0, "Bob": 0}


def test_half_a_group_is_never_undone(pair, monkeypatch):
    monkeypatch.setattr(limits, "UNDO_DEPTH", 2)
    perform_all(BATCH, pair.folder)
    assert "too far back" in pair.refused("undo")


def test_a_refusal_saves_nothing(pair):
    session, before = RequestSession(), observe(pair)
    with pytest.raises(Refusal) as refused:
        perform_all([*BATCH, award("nobody", 1)], pair.folder, session)
    assert (refused.value.position, observe(pair)) == (4, before)
    assert (session.saved_entry_ids, session.has_activated) == ([], False)


@pytest.mark.parametrize("is_changed", [False, True])
def test_running_again_after_a_question(pair, is_changed):
    def run(*faces):
        roll = request("roll", "ann", check=["dex"], faces=list(faces))
        return perform_all([award("ann", 1), roll, award("bob", 1)], pair.folder, session)

    session = RequestSession()
    with pytest.raises(Refusal, match="must still be rolled"):
        run(4)
    session.has_prompted = True
    if is_changed:
        perform(award("ann", 5), pair.folder)
        with pytest.raises(Refusal, match="changed while"):
            run(4, 1)
    else:
        assert len(run(4, 1)) == len(session.saved_entry_ids) == 3


def test_dry_runs_chain_and_leave_their_roster_unchanged(pair):
    roster = first = Table(pair.folder).read_unlocked()
    for asked in [*BATCH, UNDO]:
        before = tokens(roster)
        after = dry_run(asked, pair.folder, roster=roster).roster_after
        assert tokens(roster) == before
        roster = after
    assert tokens(first) == observe(pair)[0] == {"Ann": 0, "Bob": 1}
    assert (tokens(roster)["Ann"], roster.active.name) == (1, "Cy")
    text = b"".join(roster.log.lines_from(0))
    found = [(offset, line) for offset, line in roster.log.lines_before(len(text)) if line]
    assert [line for _, line in found] == text.splitlines()[::-1]
    assert all(text.startswith(line, offset) for offset, line in found)


@pytest.mark.parametrize("error", [Crash(), OSError(errno.ENOSPC, "No space left on device")])
@pytest.mark.parametrize("requests", [BATCH, [UNDO, award("ann", 11)]])
def test_a_fault_at_every_file_operation(pair, requests, error):
    def fail():
        raise error

    saved = shutil.copytree(pair.folder, pair.folder.with_name("saved"))
    absent = observe(pair)
    perform_all(requests, pair.folder)
    made, outcomes = observe(pair), set()
    for step in count():
        shutil.rmtree(pair.folder)
        shutil.copytree(saved, pair.folder)
        allowed = (absent, made)
        with striking(step, fail) as struck, suppress(Crash):
            try:
                perform_all(requests, pair.folder)
                allowed = (made,)
            except Refusal:
                allowed = (absent,)
        if not struck:
            break
        assert observe(pair) in allowed, step
        outcomes.add(observe(pair) == made)
    assert outcomes == {False, True}


@pytest.mark.parametrize("lines", [1, 3])
@pytest.mark.parametrize("extra", [-1, 0, 20])
def test_a_commit_that_partly_reached_the_log_is_dropped(pair, monkeypatch, lines, extra):
    append, before = LogFile.append, observe(pair)

    def cut_short(log, text):
        append(log, text[: len(b"".join(text.splitlines(keepends=True)[:lines])) + extra])
        raise Crash

    with monkeypatch.context() as patch:
        patch.setattr(LogFile, "append", cut_short)
        with pytest.raises(Crash):
            perform_all(BATCH, pair.folder)
    assert observe(pair) == before


def test_a_group_with_a_damaged_line_is_not_undone(pair):
    perform_all([award("ann", 1), award("bob", 2), award("bob", 3)], pair.folder)
    path = Table(pair.folder).log.path
    lines = path.read_bytes().splitlines(keepends=True)
    lines[-3] = lines[-3].replace(b"award", b"xxxxx")
    path.write_bytes(b"".join(lines))
    assert "damaged" in pair.refused("undo")


def test_a_sheet_edited_during_the_save_makes_the_batch_run_again(pair):
    def edit():
        pair.seat("Bob", tokens=7)

    session = RequestSession()
    with striking(0, edit):
        perform_all([award("ann", 1), award("bob", 1)], pair.folder, session)
    assert (observe(pair)[0], len(session.saved_entry_ids)) == ({"Ann": 1, "Bob": 8}, 2)


def test_ending_a_session_in_a_batch_counts_the_pending_rolls(pair):
    requests = [
        request("roll", "ann", check="dex", dc=9, faces=[1]),
        request("end_session", "ann"),
    ]
    other = shutil.copytree(pair.folder, pair.folder.with_name("other"))
    together = perform_all(requests, pair.folder)[-1]
    apart = [perform(asked, other) for asked in requests][-1]
    assert str(together.as_json()).replace(pair.folder.name, "other") == str(
        apart.as_json()
    ).replace(pair.folder.name, "other")


@pytest.mark.parametrize("change", ["nothing", "command", "edit by hand", "other table"])
def test_a_roster_that_was_just_read_never_loses_a_change(pair, change):
    session, folder = RequestSession(), pair.folder
    if change == "other table":
        folder = shutil.copytree(folder, folder.with_name("copy"))
    session.just_read = Table(folder).read_unlocked()
    if change == "command":
        perform(award("bob", 4), pair.folder)
    elif change == "edit by hand":
        pair.hand_edit("ann.json", tokens=7)
    result = perform(award("ann", 1), pair.folder, session=session)
    assert result.character.path.parent == pair.folder
    perform(award("bob", 1), pair.folder, session=session)
    assert observe(pair)[0] == {
        "Ann": 8 if change == "edit by hand" else 1,
        "Bob": 6 if change == "command" else 2,
    }


@pytest.mark.parametrize("is_logged", [True, False])
def test_a_roster_that_is_out_of_date_causes_no_refusal(pair, is_logged):
    session = RequestSession()
    session.just_read = Table(pair.folder).read_unlocked()
    if is_logged:
        perform(request("new_character", name="Cy"), pair.folder)
    else:
        (pair.folder / "cy.json").write_text('{"name": "Cy", "rules": "5e"}')
        session.has_prompted, session.seen_contents = True, {"cy.json": pair.sheets()["cy.json"]}
    assert perform(award("cy", 2), pair.folder, session=session).sheet.tokens == 2


@pytest.mark.parametrize("containing", [(), (b"7",), (b"42", b"9"), (b"none",)])
@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_reading_the_log_backwards_in_blocks(tmp_path, monkeypatch, containing, ending):
    monkeypatch.setattr("nsbu_cli.storage.journal.log_file._READ_BLOCK_BYTES", 16)
    text = b"\n".join(str(number).encode() * (number % 13) for number in range(100)) + ending
    (tmp_path / "log").write_bytes(text)
    expected = [
        (found.start(), found[0])
        for found in re.finditer(rb"(?m)^.*$", text)
        if not containing or any(part in found[0] for part in containing)
    ]
    assert [*LogFile(tmp_path / "log").lines_before(len(text), *containing)] == expected[::-1]
