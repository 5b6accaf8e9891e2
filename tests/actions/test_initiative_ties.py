"""Turn order: by total, then by bonus, then heroes before villains, then by name."""

import pytest


def order(turns):
    return [place["character"] for place in turns["order"]]


@pytest.mark.parametrize("first_to_join", [0, 1])
@pytest.mark.parametrize(
    "pair",
    [
        pytest.param([("Zed", "villain", 0, 3), ("Ann", "new-character", 1, 1)], id="total"),
        pytest.param([("Zed", "villain", 2, 1), ("Ann", "new-character", 0, 3)], id="bonus"),
        pytest.param([("Zed", "new-character", 0, 2), ("Ann", "villain", 0, 2)], id="hero"),
        pytest.param([("Ann", "new-character", 0, 2), ("Zed", "new-character", 0, 2)], id="name"),
    ],
)
def test_a_latecomer_is_placed_by_the_same_rule_whoever_came_first(nsbu, pair, first_to_join):
    nsbu.seat("Flash", bonuses={"initiative": 20})
    nsbu.text("turns start --seed 1")
    for name, command, bonus, face in (pair[first_to_join], pair[1 - first_to_join]):
        nsbu.text(f"{command} {name} --bonus initiative={bonus}")
        nsbu.text(f"turns add {name} --faces {face}")
    assert order(nsbu.json("turns")) == ["Flash", pair[0][0], pair[1][0]]


def test_ties_in_the_opening_roll_are_broken_by_bonus_then_side_then_name(nsbu):
    # So many, on a d4, that every kind of tie comes up.
    cast = {f"{letter}x": (n % 2, n % 3 == 0) for n, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUV")}
    for name, (bonus, is_villain) in cast.items():
        nsbu.text(f"{'villain' if is_villain else 'new-character'} {name} --bonus dex={bonus}")
    turns = nsbu.json("turns start --seed 1")

    totals = {place["character"]: place["total"] for place in turns["order"]}
    ranks = sorted((-totals[name], -bonus, side, name) for name, (bonus, side) in cast.items())
    assert order(turns) == [rank[-1] for rank in ranks]
    told_apart = [len({rank[:length] for rank in ranks}) for length in (1, 2, 3, 4)]
    assert told_apart == sorted(set(told_apart))
