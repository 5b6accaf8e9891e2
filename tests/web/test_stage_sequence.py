"""What the stage is told to play, and what its queue keeps, at any pace."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random

import pytest

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.dice.face_sources import RandomFaces
from nsbu_cli.storage.pending_changes import PendingChanges
from nsbu_cli.storage.transactions import Table
from nsbu_cli.web.broadcast import TableBroadcaster

HEROES = ("Jen", "Vic", "Kim")
PLAY = """async ([polls, takes]) => {
  const queue = (await import("/stage/queue.js")).createQueue();
  const played = [];
  const take = (count) => {
    for (let step; count-- && (step = queue.take(() => true)); ) played.push(step);
  };
  polls.forEach((changes, place) => (queue.add(changes), take(takes[place])));
  take(Infinity);
  return played;
}"""


@pytest.fixture
def poll(nsbu):
    """Returns the changes since it was last called, as a page gets them."""
    nsbu.play("game classic", *(f"hero {name} tokens 90" for name in HEROES), "villain Krull")
    broadcast, cursors = TableBroadcaster(nsbu.folder, lambda _: None, PlayerPolicy()), [None]

    async def news():
        await broadcast.refresh()
        answer = json.loads(await broadcast.updates_since(cursors[-1]))
        cursors.append(answer["cursor"])
        return answer["changes"]

    with ThreadPoolExecutor(1) as thread:  # Playwright runs an event loop in this one.
        thread.submit(asyncio.run, news()).result()
        yield lambda: thread.submit(asyncio.run, news()).result()


def stored_verdicts(nsbu):
    calls = PendingChanges(Table(nsbu.folder).read_unlocked(), "").calls
    verdicts = {}
    for call in {row.call for row in calls.rows} - {row.call for row in calls.waiting}:
        passes = [row.passed for row in calls.rows_of(call) if row.state == "rolled"]
        if passes:
            verdicts[call] = f"the group {'passes' if 2 * sum(passes) >= len(passes) else 'fails'}"
    return verdicts


def random_lines(random):
    for _ in range(5):
        yield "ask all sneak 5"
        for name in random.sample(HEROES, 3):
            yield random.choice([f"{name} answer"] * 4 + [f"ask cancel {name}", "answer all"])
        yield from random.choices(["krull hot 3", "2d6", "note Hm"], k=random.choice([0, 1, 18]))
        yield from ["ask all wits 4"] * random.randrange(2)
        for name in random.sample(HEROES, 2):
            yield f"{name} spend 3"
            yield from ["undo"] * random.randrange(2)


def play_at_random(nsbu, poll, seed, chance_of_poll, monkeypatch):
    """Returns each poll's changes, and each verdict that was not undone before a poll."""
    random = Random(seed)
    monkeypatch.setattr(RandomFaces, "throw", staticmethod(partial(Random(seed).randint, 1)))
    polls, due, unpolled, was_refused = [], [], [], False
    for line in random_lines(random):
        if line == "undo" and was_refused:
            continue
        before = stored_verdicts(nsbu)
        was_refused = "error" in nsbu.play(line)[0]
        if line == "undo":
            del unpolled[-1:]
        unpolled.append(stored_verdicts(nsbu).items() - before.items())
        if random.random() < chance_of_poll:
            polls.append(poll())
            due, unpolled = due + unpolled, []
    verdicts = [verdict for new in due + unpolled for verdict in new]
    assert len(verdicts) >= 4
    return [*polls, poll()], verdicts


def verdicts_in(changes):
    boards = (board for change in changes for board in change["boards"] if board["is_verdict"])
    return [(board["call"], board["showing"]["result"]["words"]) for board in boards]


@pytest.mark.parametrize(("seed", "chance_of_poll"), [(1, 0), (2, 0.05), (3, 0.3), (4, 1)])
def test_the_news_has_every_group_verdict(nsbu, poll, seed, chance_of_poll, monkeypatch):
    polls, due = play_at_random(nsbu, poll, seed, chance_of_poll, monkeypatch)
    assert verdicts_in(change for changes in polls for change in changes) == due


def test_the_queue_plays_every_group_verdict(nsbu, poll, visit, monkeypatch):
    polls, _ = play_at_random(nsbu, poll, 5, 0.3, monkeypatch)
    changes, page = [change for changes in polls for change in changes], visit()
    for random in map(Random, range(12)):
        size, most = random.choice([1, 3, 20, 500]), random.choice([0, 1, 5])
        polls = [changes[start : start + size] for start in range(0, len(changes), size)]
        steps = page.evaluate(PLAY, [polls, [random.randint(0, most) for _ in polls]])
        played = [(s["call"], s["showing"]["result"]["words"]) for s in steps if "isVerdict" in s]
        assert played == verdicts_in(changes)


def test_answers_that_arrive_together_fall_together(nsbu, poll, visit):
    nsbu.play("ask all sneak 2", *(f"{name} answer faces 3" for name in HEROES), "krull hot 3")
    board, roll = visit().evaluate(PLAY, [[poll()], [0]])
    assert (board["falling"], board["isVerdict"]) == ([*HEROES], True)
    assert roll["showing"]["heading"] == ["Krull", "Hot"]


def test_a_late_spend_and_its_undo_each_give_a_verdict(nsbu, poll):
    nsbu.play("ask all sneak 3", "jen answer faces 3", "vic answer faces 1", "kim answer faces 1")
    nsbu.play("ask jen wits 4", "jen answer")
    [(call, _)] = verdicts_in(poll())
    nsbu.play("vic spend 2")
    assert verdicts_in(poll()) == [(call, "the group passes")]
    nsbu.play("undo")
    assert verdicts_in(poll()) == [(call, "the group fails")]


def test_scenes_rounds_turns_clocks_and_undos_are_moments(nsbu, poll):
    def moments(*lines):
        nsbu.play(*lines)
        return [tuple(each.values()) for change in poll() for each in change["moments"]]

    assert moments("scene The Vault") == [("scene", "The Vault")]
    assert moments("turns start order jen,krull") == [("round", "Round 1"), ("turn", "Jen's turn")]
    assert moments("next") == [("turn", "Krull's turn")]
    assert moments("next") == [("round", "Round 2"), ("turn", "Jen's turn")]
    assert moments("clock doom 4 secret", "doom +1", "jen wits 9 secret", "undo") == []
    assert moments("clock alarm 4", "alarm +1") == [("clock", "Alarm 0/4"), ("clock", "Alarm 1/4")]
    assert moments("jen wits 9", "undo") == [("undo", "Jen's roll was undone")]
