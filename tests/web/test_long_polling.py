"""Long polling for updates, and the limit on connected pages."""

import asyncio
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from http.client import HTTPConnection
from unittest.mock import patch

import pytest

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.common.errors import Refusal
from nsbu_cli.web.broadcast import TableBroadcaster
from nsbu_cli.web.connection_limits import ConnectionLimiter
from tests.support.driver import has


def texts(news):
    return [change["text"] for change in news["changes"]]


def test_news_is_what_the_asker_lacks(vic, served):
    vic.text("note Old")
    first = served.news()
    has(first, changes=[], table=served.table())
    assert served.news(after=first["cursor"]) == first | {"table": None}
    vic.text("note One")
    second = served.news(after=first["cursor"])
    vic.text("note Two")
    assert texts(second) == ["One"]
    assert texts(served.news(after=second["cursor"])) == ["Two"]
    assert texts(served.news(after=first["cursor"])) == ["One", "Two"]
    has(served.news(after="from.elsewhere"), changes=[], table=served.table())


def test_a_patch_leaves_out_what_the_asker_has(vic, served):
    vic.text("new-character Zed")
    first = served.news(patch="")
    assert first["table"] == served.table()
    vic.text("award 1 -c Zed")
    changed, table = served.news(after=first["cursor"], patch="")["table"], served.table()
    assert changed["characters"] == [None, table["characters"][1]]
    assert changed.keys() == {"characters", "feed", "stage"}
    assert first["table"] | changed | {"characters": table["characters"]} == table
    assert served.news(after=first["cursor"])["table"] == table
    served.stop()
    assert served.start().news(after=first["cursor"], patch="")["table"] == table


def test_a_wait_ends_with_a_change_or_an_edit_by_hand(vic, served):
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(served.news, after=served.news()["cursor"], wait=25)
        answer = served.post("roll", character="Vic", check="dex")
        has(waiting.result(), cursor=answer.headers["Table-Cursor"])
        assert [change["id"] for change in waiting.result()["changes"]] == [answer.json()["id"]]
        waiting = pool.submit(served.news, after=waiting.result()["cursor"], wait=25)
        vic.hand_edit("vic.json", tokens=77)
        has(waiting.result(), changes=[])
        has(waiting.result()["table"]["characters"][0], tokens=77)


def test_a_cursor_outlasts_a_restart_and_the_feeds_length(vic, served):
    cursor = served.news()["cursor"]
    served.stop()
    notes = [f"Number {number}" for number in range(30)]
    vic.play(*(f"note {note}" for note in notes))
    assert texts(served.start().news(after=cursor)) == notes


def test_secrets_and_slips_are_no_news(vic, served):
    vic.text("note Old")
    cursor = served.news()["cursor"]
    vic.text("note secret The butler")
    has(served.news(after=cursor, wait=1), cursor=cursor, table=None)
    vic.text("note Slip")
    seen = served.news(after=cursor)["cursor"]
    vic.do("undo; note Right")
    for after in (cursor, seen):
        assert [*filter(None, texts(served.news(after=after)))] == ["Right"]


@pytest.mark.parametrize("wait", ["26", "-1", "nan", ""])
def test_a_bad_wait(served, wait):
    assert served.request("GET", "api/news", params={"wait": wait}).status_code == 422


def test_a_table_that_cannot_be_read_is_not_passed_off_as_news(vic, served):
    served.news()
    moved = vic.folder.rename(vic.folder.with_name("moved"))
    vic.folder.write_text("")
    assert served.request("GET", "api/news").status_code == 503
    vic.folder.unlink()
    moved.rename(vic.folder)
    has(served.news()["table"]["characters"][0], name="Vic")


def test_the_table_is_worked_out_once_for_each_change(vic):
    async def read_twice():
        for _ in range(2):
            await asyncio.gather(*(broadcast.refresh() for _ in range(10)))
        return look.call_count

    broadcast = TableBroadcaster(vic.folder, print, PlayerPolicy())
    with patch.object(
        TableWatcher, "snapshot", autospec=True, side_effect=TableWatcher.snapshot
    ) as look:
        assert asyncio.run(read_twice()) == 1
        vic.text("award 1")
        assert asyncio.run(read_twice()) == 2


def test_a_pages_new_request_ends_its_old_one(vic, served):
    query = {"after": served.news()["cursor"], "page": "one", "wait": 25}
    with ThreadPoolExecutor(2) as pool:
        ended = as_completed([pool.submit(served.news, **query) for _ in range(2)])
        has(next(ended).result(), table=None)
        vic.text("note Hello")
        assert texts(next(ended).result()) == ["Hello"]


@pytest.mark.parametrize("route", ["events", "news?page={}"])
def test_of_150_pages_at_once_100_get_in(vic, served, route):
    with ExitStack() as stack:
        pages = [HTTPConnection("127.0.0.1", served.port, timeout=20) for _ in range(150)]
        for page in pages:
            stack.callback(page.close)
            page.connect()
        vic.text("award 1")  # So that all of them wait for a reload.
        key = {"Authorization": f"Bearer {served.links['key']}"}
        for number, page in enumerate(pages):
            page.request("GET", f"/api/{route.format(number)}", headers=key)
        answers = [stack.enter_context(page.getresponse()) for page in pages]
        assert sorted(answer.status for answer in answers) == [200] * 100 + [503] * 50
        assert served.post("roll", character="Vic", check="dex").is_success
    while served.request("GET", "api/news").status_code == 503:
        pass  # Until their slots are free.


def test_a_page_keeps_its_place_between_requests_but_not_for_ever():
    def ask(page):
        with audience.reserve_slot(page):
            return True

    audience = ConnectionLimiter()
    with patch("nsbu_cli.web.connection_limits.time") as clock:
        clock.monotonic.return_value = 0
        assert all(ask(f"page {number}") for number in range(100))
        with pytest.raises(Refusal, match="Too many pages"):
            ask("late")
        assert ask("page 7")
        clock.monotonic.return_value = 60
        assert ask("late")
