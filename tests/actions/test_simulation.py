"""A simulation plays by the same rules as a saved table, and saves nothing."""

import pytest

from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.actions.framework.simulation import Simulation, _SeededDice
from nsbu_cli.common.errors import Refusal, UsageError
from nsbu_cli.common.requests import Request
from nsbu_cli.dice.face_sources import use_placeholder_dice
from nsbu_cli.storage.transactions import Table

SWORD = {"sword": {"die": "str", "bonus": 9, "damage": "1d6+1"}}
ROUND = [
    Request("roll", "Ada", {"check": "sword", "vs": "Orc"}),
    Request("next_turn", None, {}),
    Request("roll", "Orc", {"check": "sword", "vs": "Ada"}),
    Request("next_turn", None, {}),
]
FIGHT = [Request("start_turns", None, {}), *ROUND * 4]


@pytest.fixture
def roster(nsbu):
    counters = {"hp": {"value": 40, "max": 40}, "ac": 10}
    nsbu.seat("Ada", rules="5e", attacks=SWORD, counters=counters)
    nsbu.seat("Orc", rules="5e", attacks=SWORD, counters=counters, villain=True)
    nsbu.do("note ready")
    return Table(nsbu.folder).read()


def state(roster):
    sheets = [file.sheet for file in roster.characters]
    values = [(s.name, s.hp, s.all_dice, s.tokens, s.met, s.open_roll.total) for s in sheets]
    return values, roster.turns.current, roster.active.name, [f.name for f in roster.rollers]


def fight(simulation):
    for request in FIGHT:
        simulation.perform(request)
    return state(simulation.roster)


@pytest.mark.parametrize("seed", range(3))
def test_a_fight_ends_as_it_does_on_disk_and_nothing_is_written(nsbu, roster, seed):
    files = nsbu.files()
    simulated = fight(Simulation(roster, seed))
    assert nsbu.files() == files
    assert [file.sheet.hp.value for file in roster.characters] == [40, 40]
    with use_placeholder_dice(_SeededDice(seed)):
        for request in FIGHT:
            perform(request, nsbu.folder)
    assert simulated == state(Table(nsbu.folder).read())


def test_a_restart_continues_the_dice(roster):
    simulation = Simulation(roster, 1)
    first = fight(simulation)
    simulation.roster = roster
    assert first == fight(Simulation(roster, 1)) != fight(simulation)


def test_characters_come_and_go_without_changing_the_first_roster(roster):
    simulation = Simulation(roster)
    simulation.perform(Request("villain", None, {"name": "Imp"}))
    simulation.perform(Request("remove", "Orc", {}))
    assert [file.name for file in simulation.roster.villains] == ["Imp"]
    assert [file.name for file in roster.villains] == ["Orc"]


def test_a_refused_request_changes_nothing(roster):
    simulation = Simulation(roster)
    with pytest.raises(Refusal):
        simulation.perform(Request("roll", "Ada", {"check": "juggling"}))
    with pytest.raises(UsageError, match="no history"):
        simulation.perform(Request("undo", None, {}))
    assert simulation.roster is roster
