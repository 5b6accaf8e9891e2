"""Keys that a user had before nsbu did."""

import json

import pytest

from tests.support.driver import has


@pytest.mark.parametrize("written", [{}, {"format": 1}, {"format": 2}, {"format": 3}])
@pytest.mark.parametrize("mark", [{"villain": True}, {"villain": "yes"}, {"Villain": True}])
def test_a_handwritten_villain_is_one_in_any_format(vic, written, mark):
    vic.seat("Krull", **written, **mark)
    result = vic.run("party --json")
    party = json.loads(result.out)
    assert [[s["name"] for s in party[side]] for side in ("characters", "villains")] == [
        ["Vic"],
        ["Krull"],
    ]
    assert result.err == ""
    has(vic.json("roll dex 99 --who villains")["rolls"][0], character="Krull", tokens=0)


def test_an_old_key_that_reads_as_ours_is_ours(nsbu):
    nsbu.seat("Vic", effects=[{"name": "X", "does": ["dc -9"]}], counters={"hp": "3/9"})
    has(nsbu.json("roll dex 9 --faces 1"), dc=0)
    has(nsbu.json("show"), counters={"hp": {"value": 3, "max": 9}})


@pytest.mark.parametrize(
    ("written", "key"), [(1, "effects"), (1, "villain"), (1, "held"), (2, "held")]
)
def test_any_other_is_kept_under_another_name_with_one_notice(nsbu, written, key):
    path = nsbu.seat("Vic", format=written, **{key: "a cold", f"my_{key}": "taken"})
    assert nsbu.run("gain Bless").err.count(f"'my_{key}_2'") == 1
    assert nsbu.run("roll dex").err == ""
    has(json.loads(path.read_bytes()), **{f"my_{key}_2": "a cold", f"my_{key}": "taken"})


def test_in_the_format_that_has_the_key_a_bad_value_is_refused(nsbu):
    nsbu.seat("Vic", format=2, effects="a cold")
    assert "field 'effects'" in nsbu.refused("show")
