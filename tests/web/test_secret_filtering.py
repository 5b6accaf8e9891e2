"""Only allow-listed fields reach players, and a hidden DC cannot be deduced."""

import json
import re

import pytest
from playwright.sync_api import expect

from nsbu_cli.actions.framework.results import Changes, SheetChange
from nsbu_cli.actions.players.player_view import public_action_result, public_entry
from nsbu_cli.common.errors import Notice
from nsbu_cli.referee import Referee
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.storage.journal.log_entry import CharacterChange, new_entry
from nsbu_cli.web.responses import action_result_payload
from tests.support.driver import ROOT, has

GAIN = Difference("tokens", None, 0, 1)


@pytest.fixture
def table(nsbu):
    for name in ("Jen", "Vic"):
        nsbu.do(f"new-character {name} --rules classic --die all=d12 --tokens 30")
    nsbu.do("use jen; gain Again --does reroll; gain Aim --does 'bonus 3' --when invoked")
    return nsbu


def entry_of(command, **values):
    return new_entry(command, [CharacterChange("jen.json", "Jen", 1, (GAIN,))], [])._replace(
        **values
    )


def test_the_text_of_an_unlisted_command_is_hidden():
    assert public_entry(entry_of("scheme", text="Krull is the mole")).text is None
    assert public_entry(entry_of("scheme", text="Krull is the mole", touches=())) is None
    undo = entry_of("undo", text="Krull is the mole", target="1", target_command="scheme")
    assert public_entry(undo).text is None


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("note The vault", "The vault"),
        ("track alarm 0/6 --table", "alarm 0/6"),
        ("turns start --order jen,vic", "the order is Jen and Vic"),
        ("turns start --order jen,vic; next", "round 1, Vic's turn"),
        ("turns start --order jen,vic; turns end", "ended in round 1"),
        ("ask wits 5 --all; ask --cancel", "Jen and Vic need not roll"),
        ("ask wits 5 --all; answer jen --faces 9; answer vic --faces 9", "the group passes"),
    ],
)
def test_what_is_said_to_the_table_is_shown(table, lines, told):
    table.do(lines)
    assert told in table.json("log --markdown")["entries"][-1]["text"]


def test_dice_show_only_their_listed_fields():
    dice = {"expression": "d6", "working": "4", "total": 4, "label": "fire"}
    assert public_entry(entry_of("dice", dice=dice | {"weakness": "cold"})).dice == dice


def test_a_tap_is_told_only_what_is_listed(table):
    jen = Referee(table.folder).party().characters[0]
    held = Difference("held", "tokens", None, 2)
    result = Changes((SheetChange(jen, (GAIN, held)),), (Notice("Krull is the mole"),))
    assert (
        action_result_payload(public_action_result("scheme", result), "")["did"] == "Tokens 0 → 1"
    )
    assert action_result_payload(public_action_result("invoke", result), "")["did"].startswith(
        "Krull"
    )
    assert (
        action_result_payload(public_action_result("scheme", Referee(table.folder).party()), "")
        == {}
    )


def test_only_the_filter_makes_what_players_see():
    making = re.compile(
        r"(?<!class )\bPublic(?!LogEvent|Event)[A-Z]\w+\("
    )  # An event only wraps an entry.
    sources = (ROOT / "nsbu_cli").rglob("*.py")
    makers = {path.name for path in sources if making.search(path.read_text("utf-8"))}
    assert makers == {"player_view.py", "player_view_types.py"}


def without_ids(document):
    return re.sub(r'"[0-9a-f]{12,}"|"time": "[^"]+"', "", json.dumps(document))


def test_players_get_the_same_whatever_the_hidden_dc_is(table, served):
    def all_that_they_get(dc):
        table.do(f"ask wits {dc} --hide-dc --all; answer jen --faces 5")
        seen = served.table()
        roll = {"character": "Jen", "roll": seen["characters"][0]["roll"]["id"]}
        probes = [served.post("spend", **roll, tokens=n, **{"from": "Vic"}) for n in (4, "pass")]
        assert [probe.status_code for probe in probes] == [403] * 2
        assert [power["use"] for power in seen["characters"][0]["powers"]] == [None, "with"]
        told = [seen | {"feed": seen["feed"][:2]}, [p.json() for p in probes], table.text("recap")]
        table.do("undo; undo")
        return without_ids(told)

    assert all_that_they_get(7) == all_that_they_get(9)


@pytest.mark.parametrize("ending", ["answer vic --faces 3", "ask --cancel"])
def test_the_ways_out_come_once_nobody_waits(table, served, ending):
    table.do("ask wits 7 --hide-dc --all; answer jen --faces 5")
    has(served.table()["characters"][0]["roll"], dc=None, hides_dc=True, passed=False, choices=[])
    table.do(ending)
    roll = served.table()["characters"][0]["roll"]
    has(roll, dc=7, wait_words=None)
    assert "Vic" in [choice["body"].get("from") for choice in roll["choices"]]
    has(served.post("spend", character="Jen", roll=roll["id"], tokens=2).json(), passed=True)


def test_only_the_last_answer_has_the_dc(table, served):
    call = table.json("ask wits 137 --hide-dc --all")["calls"][0]["id"]
    for _ in range(2):
        first = served.post("answer", once="a", character="Jen", call=call).json()
        has(first, dc=None, offers=[], options=[], choices=[])
        has(served.table()["characters"][0]["roll"], dc=None)
    has(served.post("answer", character="Vic", call=call).json(), dc=137)


def test_a_fatal_choice_is_refused_only_if_the_dc_is_known(table, served):
    table.do("injure jen; injure jen; injure jen")
    for hiding, status in (("", 422), ("--hide-dc", 200)):
        call = table.json(f"ask tough 30 --all {hiding}")["calls"][0]["id"]
        half = {"take_half": True, "allow_fatal": False}
        assert served.post("answer", character="Jen", call=call, **half).status_code == status


def test_a_dc_in_the_open_holds_up_no_spend(table, served):
    table.do("ask wits 7 --all; answer jen --faces 5")
    roll = served.table()["characters"][0]["roll"]
    has(served.post("spend", character="Jen", roll=roll["id"], tokens=2).json(), dc=7, passed=True)


def test_a_phone_says_why_it_offers_nothing_yet(table, served, visit):
    table.do("ask wits 7 --hide-dc --all; answer jen --faces 5")
    page = visit("Jen")
    page.get_by_role("button", name="Wits 5 fail").click()
    choices = page.locator("#choices")
    expect(choices).to_contain_text("hidden until everyone has rolled")
    table.do("answer vic --faces 9")
    expect(choices).to_contain_text("2 tokens: pass")


AS_ON_WINDOWS = """
import asyncio, mimetypes
for suffix in (".js", ".css", ".html", ".svg"):
    mimetypes.add_type("text/plain", suffix)
asyncio.get_event_loop_policy().new_event_loop = None  # The platform's own loop is not to be used.
"""


def test_the_pages_depend_on_neither_the_registry_nor_the_usual_loop(table, served):
    served.stop()
    served.start(first=AS_ON_WINDOWS)
    kinds = {
        "js": "text/javascript",
        "css": "text/css",
        "html": "text/html",
        "svg": "image/svg+xml",
    }
    pages = ROOT / "nsbu_cli/web/pages"
    wanted = {path.relative_to(pages).as_posix(): path.suffix[1:] for path in pages.rglob("*.*")}
    for route, suffix in (wanted | {"": "html", "stage": "html"}).items():
        assert served.request("GET", route).headers["Content-Type"].split(";")[0] == kinds[suffix]
