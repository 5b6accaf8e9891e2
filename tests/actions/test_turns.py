"""Initiative that players roll themselves, latecomers, and numbered villains."""

import pytest

from tests.support.driver import has


@pytest.fixture
def fight(nsbu):
    nsbu.do("new-character Ann --bonus initiative=50 --tokens 9; new-character Bob")
    return nsbu


def totals(turns):
    return {place["character"]: place["total"] for place in turns["order"]}


def test_an_open_initiative_roll_counts_once(fight):
    turns = fight.do("roll initiative -c ann --faces 1; turns start")
    assert (totals(turns)["Ann"], [roll["character"] for roll in turns["rolls"]]) == (51, ["Bob"])
    assert totals(fight.do("spend-tokens 2 -c ann; turns"))["Ann"] == 52
    assert len(fight.do("turns end; turns start")["rolls"]) == 2


def test_nobody_rolls_again_when_all_have_rolled(fight):
    rolls = fight.json("roll initiative --all")["rolls"]
    turns = fight.json("turns start")
    assert totals(turns) == {roll["character"]: roll["total"] for roll in rolls}
    assert ("rolls" in turns, turns["current"]) == (False, rolls[0]["character"])


def test_a_new_initiative_roll_changes_the_order_until_the_first_next(fight):
    turns = fight.do("turns start --seed 1; roll initiative +99 -c bob --faces 1; turns")
    assert (totals(turns)["Bob"], turns["current"]) == (100, "Bob")
    assert totals(fight.do("next; roll initiative -c bob --faces 1; turns"))["Bob"] == 100


def test_only_initiative_rolls_set_the_turn_order(fight):
    assert len(fight.do("roll wis -c ann; turns start wis")["rolls"]) == 2
    before = totals(fight.json("turns"))
    assert totals(fight.do("roll wis +99 -c bob; spend-tokens -c bob; turns")) == before


def test_a_latecomers_open_initiative_counts(fight):
    fight.do("turns start; next; new-character Cy; roll initiative -c cy --faces 3")
    assert totals(fight.json("turns add cy"))["Cy"] == 3


def test_faces_for_a_manual_order_are_refused_with_the_right_reason(fight):
    fight.do("villain Orc; turns start --order ann,bob")
    refusal = fight.refused("turns add orc --faces 3")
    assert "set by hand" in refusal
    assert [*totals(fight.json(refusal.partition("Try: nsbu ")[2]))] == ["Ann", "Bob", "Orc"]


def test_villain_numbers_continue_and_sort_numerically(fight):
    made = fight.do("villain Goon --count 2; villain goon --count 2")["characters"]
    assert [sheet["name"] for sheet in made] == ["Goon 3", "Goon 4"]
    fight.do("remove --who villains; villain Goblin --count 11")
    goblins = [f"Goblin {number}" for number in range(1, 12)]
    assert [sheet["name"] for sheet in fight.json("party")["villains"]] == goblins
    assert [*totals(fight.json("turns start --order villains"))] == goblins
    tied = fight.do("edit --check x=str -c ann; turns start x --who ann,villains")
    assert [*totals(tied)] == ["Ann", *goblins]
    has(fight.json("villain Goblin --count 1")["characters"][0], name="Goblin 12")


def test_adding_a_character_during_turns_shows_how_to_join_the_order(nsbu):
    assert "turns" not in "".join(nsbu.run("new-character Ada --rules classic")[1:])
    nsbu.do("turns start")
    assert "nsbu turns add Tia" in nsbu.run("new-character Tia").err
    assert "turns add" not in nsbu.text("villain Spy --away")
    joining = nsbu.text("villain Goon --count 2").partition("To join the turns: nsbu ")[2]
    order = nsbu.json(joining)["order"]
    assert [turn["character"] for turn in order] == ["Ada", "Goon 1", "Goon 2"]
