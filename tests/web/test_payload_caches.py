"""What is kept between snapshots never changes the bytes that players get."""

import json
import shutil
from unittest.mock import Mock

import pytest

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players import log_cache, open_roll_cache
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.cli.app import run
from nsbu_cli.cli.state import CliState
from nsbu_cli.storage.journal import log_reading
from nsbu_cli.web import responses
from nsbu_cli.web.encoded_table import EMPTY_TABLE

FRIENDS_TOKENS = [
    f"edit -c {who} --tokens {n}" for n in (40, 7, 0, 12) for who in ("Ed", "Bo", "Di")
]
LINES = [
    "edit -c Bo --tokens 4",
    "edit -c Bo --tokens 30",
    "edit -c Bo --tokens 31",
    "edit -c Al --tokens 9",
    "away -c Bo",
    "back -c Bo",
    "edit -c Cy --name Di",
    "roll stunts --dc 12 -c Bo --faces 3",
    "roll stunts --dc 6 -c Al --faces 1",
    "undo",
    "roll stunts --dc 2 -c Al --faces 2",
    "roll stunts --dc 2 -c Al --faces 3",
    "roll stunts --dc 9 -c Al --faces 2",
    "new-character Ed --rules classic --tokens 20",
    "edit -c Ed --tokens 3",
    "gain Luck -c Al --does reroll --when invoked",
    *["roll tough --dc 7 -c Di --faces 1"] * 2,  # A severe injury doubles Di's prices.
    *(
        line
        for roll in ("tough --dc 6 --faces 1", "stunts --dc 4 --faces 2")
        for line in [f"roll {roll} -c Al", *FRIENDS_TOKENS]
    ),
    "ask Al,Bo,Di stunts 9 --hide-dc",
    *(f"answer -c {name} --faces 1" for name in ("Al", "Bo", "Di")),
    "remove -c Bo",
    "note Dusk",
    "end-session --all",
    "undo",
    "redo",
    "note Dawn",
    "undo",
    "roll stunts --dc 9 -c Ed --faces 2",
    "undo",
    "roll stunts --dc 9 --all --seed 1",
]


def gm(nsbu, line):
    assert not run([*line.split(), "--dir", str(nsbu.folder)], CliState()), line


def watch_failed_rolls(nsbu):
    for name in ("Al", "Bo", "Cy"):
        gm(nsbu, f"new-character {name} --rules classic --tokens 12")
        gm(nsbu, f"roll stunts --dc 9 -c {name} --faces 2")
    watcher = TableWatcher(nsbu.folder, PlayerPolicy())
    assert responses.table_payload(watcher.snapshot())["characters"][0]["roll"]["offers"]
    return watcher


@pytest.mark.parametrize("depth", [3, 500])
def test_a_long_running_watcher_agrees_with_a_new_one(nsbu, monkeypatch, depth):
    monkeypatch.setattr(log_cache, "_MAX_EVENTS", depth)
    watcher, feed, parts = watch_failed_rolls(nsbu), [], EMPTY_TABLE
    for line in LINES:
        gm(nsbu, line)
        old_view, new_view = (
            watcher.snapshot(),
            TableWatcher(nsbu.folder, PlayerPolicy()).snapshot(),
        )
        assert old_view.session_names == new_view.session_names, line
        kept = responses.table_payload(old_view, feed)
        feed, parts = kept["feed"], parts.updated(kept)
        with monkeypatch.context() as patch:
            patch.setattr(responses, "_known_offer_buttons", lambda *_: {})
            new = responses.table_payload(new_view)
        assert parts.changes_from(EMPTY_TABLE).decode() == json.dumps(new), line


def test_rolls_are_not_rebuilt_when_only_their_friends_change(nsbu, monkeypatch):
    watcher, built, build = watch_failed_rolls(nsbu), [], open_roll_cache.build_open_roll_result
    monkeypatch.setattr(
        open_roll_cache,
        "build_open_roll_result",
        lambda ctx, roller: built.append(roller.name) or build(ctx, roller),
    )
    gm(nsbu, "roll stunts --dc 2 -c Bo --faces 3")
    before = watcher.snapshot().rolls["Al"].result.offers
    gm(nsbu, "edit -c Bo --tokens 5")
    assert watcher.snapshot().rolls["Al"].result.offers != before
    assert built == ["Bo"]


def test_a_watcher_catches_up_with_more_entries_than_it_keeps(nsbu, monkeypatch):
    monkeypatch.setattr(log_cache, "_MAX_EVENTS", 2)
    watcher = watch_failed_rolls(nsbu)
    for line in ("note Dusk", "award 1 -c Al", "award 1 -c Al"):
        gm(nsbu, line)
    assert watcher.snapshot().title == "Dusk"


def test_a_roll_that_is_undone_and_made_again_has_a_new_id(nsbu):
    watcher = watch_failed_rolls(nsbu)
    before = watcher.snapshot().rolls["Cy"].id
    gm(nsbu, "undo")
    gm(nsbu, "roll stunts --dc 9 -c Cy --faces 2")
    assert watcher.snapshot().rolls["Cy"].id != before


def test_old_log_entries_are_not_decoded_again(nsbu, monkeypatch):
    watcher, decode = watch_failed_rolls(nsbu), Mock(side_effect=log_reading.decode_entry)
    gm(nsbu, "clock alarm 4")
    monkeypatch.setattr(log_reading, "decode_entry", decode)
    watcher.snapshot()
    lines = [call.args[0] for call in decode.call_args_list if call.args[0]]
    assert len(lines) == 2  # The new entry, and the old one at which reading stops.


def test_a_watcher_follows_a_history_that_is_replaced_by_a_longer_one(nsbu, tmp_path_factory):
    watcher, other = watch_failed_rolls(nsbu), tmp_path_factory.mktemp("branch")
    shutil.copytree(nsbu.folder, other, dirs_exist_ok=True)
    gm(nsbu, "note Gone")
    watcher.snapshot()
    shutil.copytree(other, nsbu.folder, dirs_exist_ok=True)
    for text in ("One", "Two"):
        gm(nsbu, f"note {text}")
    assert [event.entry.text for event in watcher.snapshot().feed[:3]] == ["Two", "One", None]
