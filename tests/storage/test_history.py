"""Undo, redo and the log, including recovery from a damaged log."""

import shutil

import pytest

from nsbu_cli.storage.journal.log_entry import FileChange, encode_entry, new_entry
from tests.support.driver import ROOT, has


@pytest.fixture
def played(vic):
    vic.seat("Jen", tokens=4)
    vic.json("roll dex --dc 9 --faces 4,1 -c vic --note 'the vault'")
    vic.json("roll wis --dc 9 --faces 1 -c jen")
    return vic


def commands(nsbu, options=""):
    return [(entry["command"], entry["undone"]) for entry in nsbu.json(f"log {options}")["entries"]]


def test_undo_says_what_changed_and_stays_in_the_log(played):
    assert "tokens 5 → 4" in played.text("undo")
    assert commands(played) == [("roll", False), ("roll", True), ("undo", False)]
    assert "(undone)" in played.text("log")
    assert "tokens 4 → 5" in played.text("redo")
    assert commands(played) == [("roll", False), ("roll", False), ("undo", False), ("redo", False)]


def test_undo_gives_the_turn_back_to_the_roller_before(played):
    played.json("undo")
    has(played.json("spend-tokens 2"), character="Vic")
    assert "nothing to redo" in played.refused("redo")


def test_undo_for_one_character(played):
    [vic] = played.json("undo -c vic")["characters"]
    has(vic, name="Vic", tokens=4)
    has(played.json("spend-tokens 2"), character="Jen")
    assert "nothing to undo for Vic" in played.refused("undo -c vic")


def test_undo_never_loses_a_hand_edit(played):
    played.hand_edit("jen.json", notes="mine")
    assert "jen.json has been changed since" in played.refused("undo")


def test_undo_of_a_shared_step_waits_for_the_later_ones(played):
    played.json("roll initiative --all")
    played.json("award 1 -c jen")
    assert "jen.json" in played.refused("undo -c vic")


def test_undo_goes_200_deep(vic):
    vic.text("play", typed="award 1\n" * 205 + "undo\n" * 205)
    has(vic.json("show"), tokens=9)


def test_the_log_can_be_narrowed(played):
    played.json("end-session -c vic")
    played.json("roll initiative --all")
    assert len(commands(played, "-c jen")) == 2
    assert commands(played, "--last 2") == [("end-session", False), ("roll", False)]
    assert commands(played, "--last 0") == []
    assert [entry["characters"] for entry in played.json("log --session 2")["entries"]] == [["Vic"]]
    first = played.json("log")["entries"][0]
    has(first["rolls"][0], total=5, note="the vault")
    assert {
        "character": "Vic",
        "field": "dice",
        "key": "dex",
        "before": "d4",
        "after": "d6",
    } in first["changes"]


def test_a_recap_counts_a_rescued_roll_once(played):
    played.json("spend-tokens 4 -c vic")
    [recap] = played.json("end-session -c vic")["recaps"]
    assert (recap["rolls"], recap["best_roll"]["total"]) == (1, 7)


DAMAGE = {
    "cut": (lambda log: log[:-20], 1),
    "emptied": (lambda log: b"", 0),
    "torn": (lambda log: log + log[:50], 2),
    "garbage": (lambda log: log + b'\x00\xff\n{"command": 1}\n[]\n', 2),
    "a line removed": (lambda log: log.partition(b"\n")[2], 1),
    "no last line end": (lambda log: log[:-1], 2),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_log_is_mentioned_once_and_harms_nothing(played, kind):
    damage, readable = DAMAGE[kind]
    log = played.folder / ".nsbu" / "log.jsonl"
    log.write_bytes(damage(log.read_bytes()))
    first, second = (played.run("roll str --dc 9 --faces 1 -c vic") for _ in range(2))
    assert (first.status, second.status, second.err) == (0, 0, "")
    assert first.err.count("missing or damaged") == 1
    assert len(commands(played)) == readable + 2
    played.json("undo")
    assert [sheet["tokens"] for sheet in played.json("party")["characters"]] == [5, 6]


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"offset": -1}'])
def test_a_lost_state_only_restarts_undo(played, content):
    state = played.folder / ".nsbu" / "state.json"
    state.unlink() if content is None else state.write_bytes(content)
    assert "nothing to undo" in played.refused("undo")
    has(played.json("spend-tokens 2 -c jen"), total=2)
    assert len(commands(played)) == 3


def test_a_changed_byte_is_never_undone_onto_a_sheet(played):
    log = played.folder / ".nsbu" / "log.jsonl"
    log.write_bytes(
        log.read_bytes().replace(b'\\"Jen\\", \\"tokens\\": 4', b'\\"Jen\\", \\"tokens\\": 9')
    )
    assert "damaged" in played.refused("undo")
    assert "Skipped 1 damaged line" in played.run("log").err


def test_history_cannot_touch_files_outside_the_table_folder(played, tmp_path):
    with (played.folder / ".nsbu" / "log.jsonl").open("ab") as log:
        log.write(encode_entry(new_entry("edit", [], [FileChange("../outside", None, b"x")])))
    played.json("party")
    assert not (tmp_path / "outside").exists()


def test_a_table_stored_by_format_2_opens_whole(nsbu):
    """Like the next, it is never regenerated."""
    shutil.copytree(ROOT / "tests" / "stored" / "format-2", nsbu.folder, dirs_exist_ok=True)
    stored = nsbu.sheets()
    assert nsbu.run("party").err == ""
    party = nsbu.json("party")
    has(party["turns"], round=1, current="Krull")
    has(party["villains"][0], name="Krull", counters={"hp": {"value": 23, "max": 30}})
    has(nsbu.json("show -c liv"), away=True)
    held = {
        effect["name"]: effect["uses_left"] for effect in nsbu.json("effects -c jack")["effects"]
    }
    assert held == {"Lucky": 0, "Burglar": None}
    assert "The vault job" in nsbu.text("recap")

    rescue = nsbu.json("spend-tokens 3 --faces 3")
    has(rescue, character="Jack", total=7, passed=True, injury=None)
    has(rescue["against"], character="Krull", passed=False)
    nsbu.text("undo")
    assert nsbu.sheets() == stored
    for _ in commands(nsbu)[:-2]:
        nsbu.text("undo")
    assert nsbu.sheets() == {}


def test_a_table_stored_by_format_1_opens_whole(nsbu):
    """Never regenerate tests/stored/format-1: add a folder when the format changes."""
    shutil.copytree(ROOT / "tests" / "stored" / "format-1", nsbu.folder, dirs_exist_ok=True)
    stored = nsbu.sheets()
    assert nsbu.run("party").err == ""
    has(
        nsbu.json("show"),
        name="Kim",
        rules="classic",
        tokens=2,
        house_rules={"tokens_per_failure": 2},
    )
    has(nsbu.json("show -c łucja")["bonuses"], stealth=9, longsword=4)
    has(
        nsbu.json("show -c nyx"),
        mastery={"hack": 1},
        injury="moderate",
        consequences=[{"text": "a limp", "permanent": True}],
        purchases=[{"name": "rope", "kind": "tool", "cost": 1}],
        sessions_played=1,
    )
    assert len(commands(nsbu)) == 15

    has(nsbu.json("redo")["entry"], command="redo")
    has(nsbu.json("spend-tokens 4 --faces 8"), character="Łucja", total=30, passed=True, die="d20")
    has(nsbu.json("spend-tokens 1 -c nyx"), injury="mild", stress=1)
    for _ in range(3):
        nsbu.json("undo")
    assert nsbu.sheets() == stored
    for _ in range(13):
        nsbu.json("undo")
    assert nsbu.sheets() == {}
