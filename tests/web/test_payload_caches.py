"""What is kept between snapshots never changes the bytes that players get."""

import json

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players import open_roll_cache
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.cli.app import run
from nsbu_cli.cli.state import CliState
from nsbu_cli.web import responses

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
    "remove -c Bo",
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


def test_a_long_running_watcher_agrees_with_a_new_one(nsbu, monkeypatch):
    watcher = watch_failed_rolls(nsbu)
    for line in LINES:
        gm(nsbu, line)
        kept, new = watcher.snapshot(), TableWatcher(nsbu.folder, PlayerPolicy()).snapshot()
        assert kept.rolls == new.rolls, line
        with monkeypatch.context() as patch:
            patch.setattr(responses, "_known_offer_buttons", lambda *_: {})
            expected = json.dumps(responses.table_payload(new))
        assert json.dumps(responses.table_payload(kept)) == expected, line


def test_rolls_are_not_rebuilt_while_their_offers_stay_the_same(nsbu, monkeypatch):
    watcher, built, build = watch_failed_rolls(nsbu), [], open_roll_cache.build_open_roll_result
    monkeypatch.setattr(
        open_roll_cache,
        "build_open_roll_result",
        lambda ctx, roller: built.append(roller.name) or build(ctx, roller),
    )
    gm(nsbu, "roll stunts --dc 2 -c Bo --faces 3")
    watcher.snapshot()
    assert built == ["Bo"]
