"""The HTTP routes: responses, authentication, limits and errors."""

import asyncio
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.web.broadcast import TableBroadcaster
from tests.support.driver import has

WITH_TIME_STOPPED = """
import types
from nsbu_cli.web import player_requests
player_requests.time = types.SimpleNamespace(monotonic=lambda: 0)
"""


@pytest.fixture
def table(nsbu, served):
    nsbu.seat("Vic", tokens=30, diary="Vic's own words")
    nsbu.text("villain Krull --tokens 9")
    return served


def refusal(nsbu, request):
    before = nsbu.files()
    answer = request()
    assert nsbu.files() == before
    assert answer.json().keys() - {"field"} == {"error", "code"}
    assert str(nsbu.folder) not in answer.text
    return answer.status_code, answer.json()["code"]


def test_a_tap_is_a_roll_that_the_terminal_can_spend_on(nsbu, table):
    roll = table.post("roll", character="Vic", check="dex", dc=150).json()
    has(roll, character="Vic", passed=False, dc=150)
    has(nsbu.json("spend-tokens"), total=roll["total"], tokens=31)


def test_a_roll_from_the_terminal_is_spent_on_once(nsbu, table):
    nsbu.text("roll dex 2 --faces 1")
    roll = table.table()["characters"][0]["roll"]
    spend = {"character": "Vic", "roll": roll["id"], "tokens": 2}
    spent = table.post("spend", **spend).json()
    has(spent, total=2, passed=True)
    assert spent["id"] != roll["id"]
    assert refusal(nsbu, lambda: table.post("spend", **spend)) == (409, "stale-roll")


def test_an_id_does_not_come_back_with_undo(nsbu, table):
    nsbu.text("roll dex 3 --faces 1")
    first = table.table()["characters"][0]["roll"]["id"]
    nsbu.play("verdict 4", "undo")
    assert table.post("spend", character="Vic", roll=first, tokens=2).status_code == 409


def test_a_double_tap_is_done_once(nsbu, table):
    def tap(_):
        return table.post("roll", once="tap-1", character="Vic", check="dex").json()

    with ThreadPoolExecutor(4) as taps:
        first, *others = taps.map(tap, range(4))
    assert others == [first] * 3
    assert [entry["command"] for entry in nsbu.json("log")["entries"]].count("roll") == 1
    other = {"once": "tap-1", "character": "Vic", "check": "str"}
    assert refusal(nsbu, lambda: table.post("roll", **other)) == (422, "bad-request")


def test_keys(nsbu, table):
    body, stage = {"character": "Vic", "check": "dex"}, table.links["stage_key"]
    for key, expected in [("", 401), ("wrong", 401), (stage, 403)]:
        status, _ = refusal(nsbu, lambda k=key: table.request("POST", "api/roll", k, json=body))
        assert status == expected
    for route in ("api/table", "api/news", "api/events"):
        assert table.request("GET", route, "").status_code == 401
    assert table.request("GET", "api/table", stage).status_code == 200


def test_keys_last_until_replaced_and_stay_out_of_the_table(nsbu, table):
    links = table.links
    table.stop()
    assert table.start().links == links
    table.stop()
    table.start("--new-keys")
    assert table.request("GET", "api/table", links["key"]).status_code == 401
    kept = b"".join(path.read_bytes() for path in nsbu.folder.rglob("*") if path.is_file())
    assert table.links["key"].encode() not in kept


def test_a_player_has_none_of_the_gms_powers(nsbu, table):
    nsbu.text("gain Jackpot --does 'tokens +5' --when invoked")
    (nsbu.folder.parent / "x.json").write_text('{"name": "X"}')

    def refused(route, **body):
        return refusal(nsbu, lambda: table.post(route, **{"character": "Vic"} | body))

    for who in ("Krull", "krull.json", "vic.json", "../x.json", str(nsbu.folder / "vic.json"), ""):
        assert refused("roll", character=who, check="dex") == (404, "unknown-character")
    for field in ({"faces": [4]}, {"seed": 1}, {"secret": True}, {"dc": "x"}):
        assert refused("roll", check="dex", **field) == (422, "bad-request")
    for check in ("dex vs krull", "dex secret", "dex all"):
        assert refused("roll", check=check) == (422, "unknown-check")
    assert refused("roll", check="dex", dc=10**9)[0] == 422
    assert refused("invoke", name="Jackpot") == (403, "forbidden")
    assert refused("roll", check="dex", effects=["Jackpot"]) == (403, "forbidden")
    for route in ("award", "edit", "undo"):
        assert refused(route) == (404, "no-route")
    assert refused("roll", check="dex", note="x" * 17_000) == (413, "body-too-large")


@pytest.mark.parametrize(
    ("body", "words", "field"),
    [
        ({"dc": 1.5}, "A DC must be a whole number.", "dc"),
        ({"check": None}, "The check must be text.", "check"),
        ({"seed": 1}, "A player cannot choose 'seed'.", "seed"),
        ({"dc": 3, "difficulty": "hard"}, "Give a DC or a difficulty, not both.", None),
        ({"take_half": True, "advantage": True}, "Taking half rolls no die, so", None),
    ],
)
def test_a_refusal_is_in_a_players_words(table, body, words, field):
    answer = table.post("roll", **{"character": "Vic", "check": "dex"} | body).json()
    assert (answer["error"][: len(words)], answer.get("field")) == (words, field)


def test_a_body_that_is_no_json(table):
    answer = table.request("POST", "api/roll", content="<html>")
    has(answer.json(), code="bad-request", error="The server could not read that. Reload the page.")


def test_a_flood_of_changes_is_slowed(table):
    table.stop()
    table.start(first=WITH_TIME_STOPPED)  # On a busy machine no flood is fast enough.
    statuses = [table.post("roll", character="Nobody", check="dex").status_code for _ in range(22)]
    assert statuses == [404] * 20 + [429] * 2


def test_nothing_secret_reaches_a_page(nsbu, table):
    with table.events() as events:
        answers = nsbu.play(
            "vic stealth 17 secret --note hush --faces 1",
            "spend 2",
            "krull track plans 7",
            "krull dex 5 --faces 2",
        )
        assert not any("error" in answer for answer in answers)
        seen = [next(events)]
        while not (seen[-1]["change"] or {}).get("rolls"):
            seen.append(next(events))
    text = json.dumps([seen, table.table()])
    assert [word for word in ("hush", "plans", "own words", ".json") if word in text] == []
    [roll] = seen[-1]["change"]["rolls"]
    has(roll, character="Krull", total=2)
    assert not roll.keys() & {"tokens", "bonus", "spendable"}
    assert [hero["roll"] for hero in table.table()["characters"]] == [None]


def test_what_happens_to_a_villains_sheet_stays_out_of_the_feed(nsbu, table):
    with table.events() as events:
        nsbu.text("track plans 7 -c krull")
        nsbu.text("gain Venom --does 'bonus 1' --until roll -c krull")
        nsbu.text("award 5 --who vic,krull")
        nsbu.text("roll dex 5 --faces 4,1 -c krull")  # The die grows, and the effect goes.
        nsbu.text("spend-tokens 2 -c krull")
        nsbu.text("note The end")
        changes = []
        while not changes or changes[-1]["text"] != "The end":
            changes += filter(None, [next(events)["change"]])
    feed = table.table()["feed"]
    assert changes == feed[::-1]
    assert [item["command"] for item in changes] == ["award", "roll", "spend-tokens", "note"]
    assert [line["name"] for line in changes[0]["lines"]] == ["Vic"]
    hidden = ("plans", "Venom", "→")
    assert [w for w in hidden if w not in nsbu.text("log -c krull")] == []
    assert [w for w in hidden if w in json.dumps(changes[1:], ensure_ascii=False)] == []


def block_the_log(folder):
    log = folder / ".nsbu" / "log.jsonl"
    log.rename(log.with_name("aside"))  # On Windows a deleted file keeps its name while it is read.
    log.mkdir()


def put_a_file_in_its_place(folder):
    folder.rename(folder.with_name("moved"))
    folder.write_text("")


@pytest.mark.parametrize("mishap", [block_the_log, put_a_file_in_its_place])
def test_trouble_with_files_names_a_path_to_the_gm_and_none_to_a_phone(nsbu, table, mishap):
    table.table()
    mishap(nsbu.folder)
    told = nsbu.run(["roll", "dex", "-c", "vic", "--dir", nsbu.folder])
    assert (told.status, str(nsbu.folder) in told.err) == (1, True), told

    answer = table.post("roll", character="Vic", check="dex")
    seen = answer.text + table.request("GET", "api/table").text
    places = (nsbu.folder.parent.name, ".nsbu", ".json")
    assert [place for place in places if place in seen] == []
    assert (answer.status_code, answer.json()["code"]) == (503, "unavailable")


def test_each_change_is_one_event_and_so_is_an_edit_by_hand(nsbu, table):
    table.table()
    with table.events() as events:
        nsbu.play("note One", "note Two")
        assert [next(events)["change"]["text"] for _ in range(2)] == ["One", "Two"]
        nsbu.hand_edit("vic.json", tokens=7)
        has(next(events)["table"]["characters"][0], tokens=7)


def test_twelve_phones_and_two_terminals_lose_no_update(nsbu, table):
    nsbu.text("track gold 0")

    def phone():
        for _ in range(3):
            while (answer := table.post("track", character="Vic", name="gold", by=1)).is_error:
                assert answer.status_code == 429
                time.sleep(0.2)

    def terminal():
        assert nsbu.process("play", typed="vic gold +1\n" * 20).err == ""

    with ThreadPoolExecutor(14) as pool:
        for job in [pool.submit(each) for each in [terminal] * 2 + [phone] * 12]:
            job.result()
    assert nsbu.json("show")["counters"]["gold"]["value"] == 12 * 3 + 2 * 20


def test_a_server_killed_among_rolls_leaves_the_table_whole(nsbu, table):
    with ThreadPoolExecutor(8) as pool:
        body = {"character": "Vic", "check": "dex", "dc": 200}
        taps = [pool.submit(table.post, "roll", **body) for _ in range(8)]
        taps[0].result()
        table.stop()
    [vic] = table.start().table()["characters"]
    rolls = [entry for entry in nsbu.json("log")["entries"] if entry["command"] == "roll"]
    assert vic["tokens"] == 30 + len(rolls) > 30


def test_a_broken_sheet_is_named_to_the_gm_and_the_others_play_on(nsbu, table):
    nsbu.seat("Jen", tokens="many")
    assert [hero["name"] for hero in table.table()["characters"]] == ["Vic"]
    assert table.post("roll", character="Vic", check="dex").is_success
    assert table.stop().count("jen.json") == 1


def test_a_port_in_use(nsbu, table):
    assert "in use. Give another --port" in nsbu.refused(f"serve --port {table.port}")


def test_a_page_that_stops_reading_is_dropped(nsbu):
    async def flood():
        broadcast = TableBroadcaster(nsbu.folder, print, PlayerPolicy())
        stuck, reading = broadcast.add_listener(), broadcast.add_listener()
        for _ in range(1000):
            broadcast.send(b"news")
            assert reading.get_nowait() == b"news"
        return broadcast.listeners == {reading}, stuck.qsize()

    assert asyncio.run(flood()) == (True, 1)


def test_the_stage_is_small_and_names_no_other_host(served):
    files = ["stage", "common.css", "stage.css", "icon.svg", "unsupported-browser.js", "stage.js"]
    for name in files:  # The list grows by each module's imports.
        source = served.request("GET", name, "").raise_for_status().text
        found = re.findall(r'from "(\.[^"]+)"', source)
        files += {urljoin(name, each) for each in found} - {*files}
    assert "stage/main-panel.js" in files
    text = "".join(served.request("GET", f, "").raise_for_status().text for f in files)
    assert len(text.encode()) < 100_000
    assert "://" not in text.replace("http://www.w3.org/2000/svg", "")


def test_serve_runs_beside_the_prompt(vic):
    links, roll = vic.play("serve --port 0", "dex 3")
    assert links.keys() == {"url", "stage_url", "key", "stage_key"}
    has(roll, character="Vic")
