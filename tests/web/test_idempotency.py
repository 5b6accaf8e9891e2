"""A request with an Idempotency-Key is performed once, even if the server fails."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import pytest

from nsbu_cli.actions.framework import idempotency
from nsbu_cli.actions.framework.context import Actor, RequestSession
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.common.requests import request
from tests.support.driver import has
from tests.support.serving import Served

EARN = {"character": "Vic", "name": "arrows", "by": 1}


def patched(line):
    """A line of Python to run first, which may use the module `dispatch`."""
    return f"from nsbu_cli.actions.framework import dispatch\n{line}"


@pytest.fixture
def arrows(vic):
    vic.text("track arrows 0")
    return lambda: vic.json("show")["counters"]["arrows"]["value"]


def test_every_route_gives_its_first_answer_after_a_restart(vic, arrows, served):
    vic.text("gain Nap --does 'tokens +1' --when invoked --uses 3/session")
    vic.text("roll dex 3 --faces 1")
    roll = served.table()["characters"][0]["roll"]["id"]
    taps = {
        "spend": {"roll": roll, "tokens": 2},
        "roll": {"check": "dex", "dc": 150},
        "invoke": {"name": "Nap"},
        "track": {"name": "arrows", "by": 1},
        "dice": {"expression": "9d100"},
    }

    def tap_all():
        return [
            served.post(route, once=route, character="Vic", **body).raise_for_status().json()
            for route, body in taps.items()
        ]

    first = tap_all()
    served.stop()
    vic.text("undo")  # A retry must not redo what the GM has undone.
    before = vic.files()
    served.start()
    other = served.post("track", once="track", **EARN | {"by": 2})
    assert (other.status_code, other.json()["code"]) == (422, "bad-request")
    assert tap_all() == first
    assert vic.files() == before


def test_a_kill_at_any_step_of_the_save(arrows, served):
    dying = (
        "import os; from tests.support.faults import striking; whole = dispatch.perform\n"
        "def perform(*values):\n"
        "    with striking({}, lambda: os._exit(9)): return whole(*values)\n"
        "from nsbu_cli.web import player_requests; player_requests.perform = perform"
    )
    was_saved = set()
    for step in count():
        served.stop()
        served.start(first=patched(dying.format(step)))
        with suppress(httpx.TransportError):
            served.post("track", once=f"tap-{step}", **EARN).raise_for_status()
            break
        served.stop()
        served.start()
        was_saved.add(served.table()["characters"][0]["counters"]["arrows"]["value"] > step)
        assert served.post("track", once=f"tap-{step}", **EARN).is_success
        assert arrows() == step + 1
    assert was_saved == {False, True}


def test_two_servers_that_get_one_tap(arrows, served):
    other = Served().start()
    try:
        with ThreadPoolExecutor(2) as pool:
            for key in "abcde":
                taps = [pool.submit(s.post, "track", once=key, **EARN) for s in (served, other)]
                assert taps[0].result().json() == taps[1].result().json()
    finally:
        other.stop()
        other.client.close()
    assert arrows() == 5


def test_a_503_is_not_remembered(vic, arrows, served):
    lock = vic.folder / ".nsbu" / "lock"
    served.table()
    lock.unlink()
    lock.mkdir()
    assert served.post("track", once="tap", **EARN).status_code == 503
    lock.rmdir()
    assert served.post("track", once="tap", **EARN).is_success
    assert arrows() == 1


def test_a_429_is_not_remembered(arrows, served):
    def tap(number):
        return served.post("track", once=f"tap-{number}", **EARN | {"name": "mp"}).status_code

    with ThreadPoolExecutor(8) as pool:
        slowed = list(pool.map(tap, range(120))).index(429)
    while (answer := served.post("track", once=f"tap-{slowed}", **EARN)).status_code == 429:
        pass
    assert (answer.status_code, arrows()) == (200, 1)


def test_a_late_copy_of_a_refused_tap_is_refused_too(vic, served):
    assert served.post("track", once="tap", **EARN).status_code == 422
    vic.text("track arrows 0")
    assert served.post("track", once="tap", **EARN).status_code == 422


@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ("dispatch.Refusal('vic.json', dispatch.ErrorCode.CHANGED_SINCE)", 403),
        ("KeyError('vic.json')", 500),
    ],
)
def test_trouble_that_will_not_pass_is_no_503(arrows, served, fault, status):
    served.stop()
    served.start(
        first=patched(f"def fail(*_, **__): raise {fault}\ndispatch.Context.run_and_save = fail")
    )
    answer = served.post("track", once="tap", **EARN)
    assert (answer.status_code, "Table-Refusal" in answer.headers) == (status, True)
    assert "vic.json" not in answer.text
    assert ("KeyError" in served.stop()) == (status == 500)


def test_the_latest_keys_are_kept_and_follow_a_history_that_is_put_back(vic, arrows, monkeypatch):
    monkeypatch.setattr(idempotency, "MAX_RECEIPTS", 2)
    kept = idempotency.ReceiptIndex()

    def is_new(key, index=kept):
        session = RequestSession()
        session.idempotent_request = idempotency.IdempotentRequest(index, key, "", lambda *_: {})
        with suppress(idempotency.DuplicateRequest):
            perform(request("track", "Vic", name="arrows", by=1), vic.folder, Actor.PLAYER, session)
            return True
        return False

    earlier = {path: path.read_bytes() for path in vic.folder.rglob("*") if path.is_file()}
    assert [is_new(key) for key in "abacbca"] == [True, True, False, True, False, False, True]
    for path, content in earlier.items():
        path.write_bytes(content)
    assert [is_new(key, idempotency.ReceiptIndex()) for key in "yz"] == [True, True]
    vic.do("note one; note two; track arrows +1; track arrows +1; track arrows +1; track arrows +1")
    assert [is_new(key) for key in "yzc"] == [False, False, True]
    has(vic.json("show")["counters"]["arrows"], value=7)
