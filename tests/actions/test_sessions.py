"""The game that a new hero plays, and when a session begins and ends."""

import json
from datetime import datetime, timedelta

import pytest

from nsbu_cli.storage.journal import log_entry
from tests.support.driver import has


def played(nsbu):
    return [sheet["sessions_played"] for sheet in nsbu.json("party")["characters"]]


@pytest.fixture
def pair(nsbu):
    nsbu.do("new-character Bob --rules flux; new-character Ann; roll wits --all")
    return nsbu


def test_a_new_hero_takes_what_all_the_heroes_share(nsbu):
    rules = "--house-rule ties_pass=false --house-rule tokens_per_point=3"
    nsbu.do(
        f"new-character Vic --rules classic --skills hack,tough {rules}; villain Orc --rules 5e"
    )
    jen = nsbu.json("new-character Jen")
    has(jen, rules="classic", skills=["hack", "tough"])
    has(jen, house_rules={"ties_pass": False, "tokens_per_point": 3})
    nsbu.json("new-character Kim --rules classic --house-rule ties_pass=false")
    has(nsbu.json("new-character Lou"), rules="classic", skills=None)
    has(nsbu.json("show"), house_rules={"ties_pass": False})
    has(nsbu.json("new-character Mara --scores 10,16,14,8,12,13"), rules="5e", house_rules={})
    has(nsbu.json("new-character Ned"), rules="5e")


def test_the_interview_starts_from_the_tables_game(nsbu):
    nsbu.json("new-character Vic --rules classic --house-rule ties_pass=false")
    nsbu.text("new-character", typed="Jen\n\n\n\n")
    has(nsbu.json("show"), name="Jen", rules="classic", house_rules={"ties_pass": False})


def test_a_session_cannot_be_ended_twice(pair):
    assert "The session has not ended for Bob" in pair.text("end-session")
    assert "already ended for Ann" in pair.refused("end-session")
    ended = pair.do("roll wits -c bob; award 1 --all; end-session --all")
    assert ([sheet["name"] for sheet in ended["characters"]], ended["still_playing"]) == (
        ["Bob"],
        [],
    )
    has(pair.json("end-session --all"), characters=[])
    assert played(pair) == [1, 1]


def test_the_next_roll_begins_a_session_for_everyone(pair):
    pair.do("end-session -c ann; end-session -c bob; roll wits -c bob; end-session --all")
    assert played(pair) == [2, 2]


def test_a_hero_who_plays_on_is_in_a_new_session(pair):
    pair.do("end-session; roll wits; end-session --all")
    assert played(pair) == [2, 1]


def test_a_session_can_end_again_after_its_end_is_undone(pair):
    pair.do("end-session; undo; end-session --all")
    assert played(pair) == [1, 1]


def test_last_weeks_session_end_does_not_count_for_this_session(pair, monkeypatch):
    class LastWeek(datetime):
        @classmethod
        def now(cls):
            return datetime.now() - timedelta(days=7)

    with monkeypatch.context() as patch:
        patch.setattr(log_entry, "datetime", LastWeek)
        pair.json("end-session")
    assert len(json.loads(pair.run("end-session --all --json").out)["characters"]) == 2
