"""Fair DCs, the list of notes, and the summary with which the prompt opens."""

from fractions import Fraction

import pytest

from nsbu_cli.cli.prompt.welcome import Welcome
from nsbu_cli.cli.state import CliState
from nsbu_cli.storage.transactions import Table


@pytest.mark.parametrize("dc", [5, 10, 15, 20])
def test_a_fair_dc_is_nearest_to_a_d20s_chance(nsbu, dc):
    for name, die in {"Ann": "d4", "Bo": "d8", "Cy": "d20"}.items():
        nsbu.seat(name, rules="5e", dice={"dex": die}, bonuses={"stealth": 3}, tokens=4)
    rows = nsbu.json(f"odds stealth --dc {dc} --all")["rows"]
    assert rows[2]["fair_dc"] == dc
    for row in rows:
        chart = nsbu.json(f"odds stealth --dc 1..40 -c {row['character']}")["rows"]
        gaps = {r["dc"]: abs(Fraction(r["chance"]) - Fraction(24 - dc, 20)) for r in chart}
        assert gaps[row["fair_dc"]] == min(gaps.values())
    assert f"The fair DC is {rows[0]['fair_dc']}," in nsbu.text(f"odds stealth --dc {dc} --all")
    assert nsbu.play(f"everyone odds stealth {dc}")[0]["rows"] == rows


def test_notes_lists_those_that_were_not_undone(vic):
    assert vic.text("notes") == "There are no notes yet.\n"
    vic.do("note One; undo; redo; note Two --secret; scene Docks; note Three; undo")
    [answer] = vic.play("notes")
    assert [(n["text"], n["secret"]) for n in answer["notes"]] == [("One", False), ("Two", True)]
    assert "(secret) Two" in vic.text("notes")


def test_the_prompt_opens_with_a_dozen_lines_at_most(nsbu, capsys):
    for number in range(20):
        nsbu.seat(f"Hero Number {number}", rules="5e")
    nsbu.play(*(f"note Something happened for time {n}" for n in range(20)))
    nsbu.play(*(f"note secret Clue {n}" for n in range(4)))
    nsbu.do("villain Goblin; scene Docks; clock alarm 1/4; turns start")
    capsys.readouterr()
    Welcome(Table(nsbu.folder), CliState()).greet()
    shown = capsys.readouterr().out
    assert len(shown.splitlines()) == 12
    for part in ("time 19", "more", "Docks", "alarm 1/4", "round 1", "Goblin (hp 7/7)", "Clue 3"):
        assert part in shown
    assert "Clue 1" not in shown


def test_a_villain_leaves_without_a_path(vic):
    vic.do("villain Krull")
    assert vic.text("remove krull") == "Krull leaves the table.\n"


def test_a_title_is_not_a_short_name(nsbu):
    for name in ("Old Man Sato", "Jen Drips"):
        nsbu.seat(name)
    roster = Table(nsbu.folder).read_unlocked()
    assert {roster.short_name(file) for file in roster.characters} == {"old-man-sato", "jen"}
