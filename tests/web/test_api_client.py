"""The pages' HTTP client, in a real browser and through an unreliable tunnel."""

import pytest
from playwright.sync_api import expect

from tests.support.tunnel import Tunnel

LOST = "Connection lost. Trying again…"
FOLLOW = """async () => {
  const { pollUpdates, post } = await import("/api-client.js");
  Object.assign(window, { changes: [], troubles: [], taps: [], asking: 0, gold: null });
  const realFetch = fetch;
  window.fetch = (...values) => (asking++, realFetch(...values).finally(() => asking--));
  window.tap = (name = "gold") => void post("track", { character: "Vic", name, by: 1 }).then(
    (sheet) => taps.push([sheet.counters.gold.value, gold]),
    (error) => taps.push([error.code, error.message]),
  );
  window.setHidden = (value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  const onUpdate = (table, news) => {
    gold = table.characters[0].counters.gold.value;
    changes.push(...news.map((change) => change.text ?? change.command));
  };
  pollUpdates(onUpdate, (trouble) => troubles.push(trouble));
}"""


@pytest.fixture
def tunnel(served):
    """Routes the pages that `visit` opens through a tunnel."""
    stand_in = Tunnel(served.port)
    for link in ("url", "stage_url"):
        served.links[link] = served.links[link].replace(f":{served.port}", f":{stand_in.port}")
    yield stand_in
    stand_in.close()


class Line:
    """Runs api-client.js alone, and records every callback that it makes."""

    def __init__(self, page):
        self.page = page
        self.run = page.evaluate

    def until(self, condition):
        for _ in range(1000):
            if self.run(condition) if isinstance(condition, str) else condition():
                return
            self.page.wait_for_timeout(20)
        pytest.fail(
            f"Never: {condition}. {self.run('({ changes, troubles, taps, asking, gold })')}"
        )


@pytest.fixture
def line(vic, served, tunnel, browser):
    vic.text("track gold 0")
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(served.links["url"].replace("/#", "/common.css#"))  # Any page without a script.
        line = Line(page)
        line.run(FOLLOW)
        line.until("gold === 0 && asking === 1")
        yield line


def commands(nsbu):
    return [entry["command"] for entry in nsbu.json("log")["entries"]]


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        *((fault, LOST) for fault in ("drop", "cut", "hold", "502", "json", "login")),
        ("429", "Slow down."),
        ("503", "Busy."),
    ],
)
def test_a_tap_is_sent_until_it_is_answered_and_done_once(vic, tunnel, line, fault, words):
    tunnel.faults["track"] = fault
    line.run("tap()")
    line.until("troubles.length === 2")
    assert line.run("taps") == []
    tunnel.faults.clear()
    line.until("taps.length")
    assert line.run("[taps, changes, troubles]") == [[[1, 1]], ["track"], [None, words, None]]
    assert commands(vic) == ["track", "track"]


def test_a_tap_whose_answer_is_lost_is_done_once_across_a_restart(vic, served, tunnel, line):
    tunnel.faults["track"] = "drop"
    line.run("tap(), tap()")
    line.until(lambda: tunnel.fault_counts["drop"])
    served.stop()
    tunnel.faults.clear()
    vic.text("note Meanwhile")
    served.start()
    line.until("taps.length === 2")
    assert line.run("[taps.map(([answer]) => answer), gold]") == [[1, 2], 2]
    assert line.run("[changes, troubles]") == [["track", "Meanwhile", "track"], [None, LOST, None]]


def test_a_tap_is_shown_though_the_waiting_request_is_stuck(tunnel, line):
    tunnel.faults["wait=20"] = "hold"
    line.run("tap()")
    line.until("taps.length")
    assert line.run("[taps, changes, troubles]") == [[[1, 1]], ["track"], [None]]


def test_a_refusal_is_not_sent_again(line):
    line.run("tap('mana'), tap()")
    line.until("taps.length === 2")
    refusal = ["unknown-counter", "Vic has no counter 'mana'. Set it first."]
    assert line.run("[taps, troubles]") == [[refusal, [1, 1]], [None]]


@pytest.mark.parametrize("fault", ["drop", "cut", "502", "login"])
def test_lost_news_comes_once_and_the_warning_lasts_as_long(vic, tunnel, line, fault):
    tunnel.faults["news"] = fault
    vic.do("note One; note Two")
    line.until(lambda: tunnel.fault_counts[fault] > 2)
    line.until("troubles.length === 2")
    tunnel.faults.clear()
    line.until("troubles.length === 3")
    vic.text("note Three")
    line.until("changes.includes('Three')")
    assert line.run("[changes, troubles]") == [["One", "Two", "Three"], [None, LOST, None]]


def test_a_hidden_tab_holds_no_connection_and_catches_up(vic, line):
    line.run("setHidden(true)")
    line.until("asking === 0")
    vic.text("track gold 5")
    line.page.wait_for_timeout(500)  # Long enough for a wrong request to be sent.
    assert line.run("[asking, gold]") == [0, 0]
    line.run("setHidden(false)")
    line.until("gold === 5")
    assert line.run("[changes, troubles]") == [["track"], [None]]


def test_a_tap_is_finished_in_a_tab_that_is_hidden(line):
    line.run("tap(), setHidden(true)")
    line.until("taps.length && asking === 0")
    assert line.run("taps") == [[1, 1]]


def test_a_wrong_key_is_told_until_the_link_is_mended(served, line):
    line.run("location.hash = 'wrong'")
    line.until("troubles.length === 2")
    line.run(f"location.hash = '{served.links['key']}'")
    line.until("troubles.length === 3")
    assert line.run("troubles") == [None, "This link is not valid. Ask the GM for a new one.", None]


@pytest.mark.parametrize("fault", ["drop", "502"])
def test_a_remote_player_rolls_once_and_the_stage_sees_it(vic, tunnel, visit, fault):
    phone, stage = visit("Vic"), visit()
    tunnel.faults["api/roll"] = fault
    phone.get_by_role("button", name="Dexterity, d4").click()
    expect(phone.locator("#link")).to_contain_text(LOST)
    tunnel.faults.clear()
    expect(phone.locator("#link")).to_be_empty()
    total = str(vic.json("spend-tokens")["total"])
    expect(phone.locator("#roll .total")).to_have_text(total)
    expect(stage.locator(".total")).to_have_text(total)
    assert commands(vic) == ["roll"]
