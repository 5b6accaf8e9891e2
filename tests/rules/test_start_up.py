"""A plain roll loads none of the rules that only other commands run."""

from importlib.util import find_spec

import pytest

from tests.support.forking import modules_loaded_by

NOT_FOR_A_PLAIN_ROLL = [
    "nsbu_cli.actions.players.permissions",
    "nsbu_cli.actions.steps.monster_turns",
    "nsbu_cli.dice.notation",
    "nsbu_cli.rules.checks.amending",
    "nsbu_cli.rules.checks.spending_tokens",
    "nsbu_cli.rules.counters",
    "nsbu_cli.rules.effects.invoking",
    "nsbu_cli.rules.odds.probabilities",
    "nsbu_cli.rules.scene_and_session_end",
    "nsbu_cli.rules.sheets.editing",
]
FOR_A_SPEND = ["nsbu_cli.rules.checks.spending_tokens", "nsbu_cli.rules.odds.probabilities"]


@pytest.mark.parametrize(("tokens", "needed"), [(0, []), (20, FOR_A_SPEND)])
def test_a_plain_roll_loads_only_the_rules_that_it_runs(nsbu, tokens, needed):
    nsbu.seat("Vic", tokens=tokens)
    nsbu.do("villain Ogre --rules 5e; turns start --order ogre,vic; use vic")
    printed, loaded = modules_loaded_by(["roll", "dex", "--dc", "15", "--faces", "2"])
    assert "FAIL" in printed
    assert all(map(find_spec, NOT_FOR_A_PLAIN_ROLL))
    assert [name for name in NOT_FOR_A_PLAIN_ROLL if name in loaded] == needed
