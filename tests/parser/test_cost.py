"""The work that common lines take, measured in imports and function calls."""

import cProfile
import pstats

import pytest

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.parser.lines import parse_line
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.scope import Scope
from tests.support.forking import modules_loaded_by


def test_a_plain_roll_loads_only_the_readers_that_it_uses(new_table):
    _, modules = modules_loaded_by(["roll", "dex", "--dc", "15", "--dir", new_table("5e").folder])
    loaded = {name.removeprefix("nsbu_cli.parser.") for name in modules}
    readers = {name.removeprefix("readers.") for name in loaded if name.startswith("readers.")}
    assert readers == {"characters", "checks", "lookup"}
    assert not loaded & {"grammar", "errors", "completion"}


def calls_to_parse(line, prompt):
    assert isinstance(parse_line(line, GRAMMAR, Scope(prompt.roster())), Parsed)  # Fills caches.
    profile = cProfile.Profile()
    profile.runcall(parse_line, line, GRAMMAR, Scope(prompt.roster()))
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("line", ["dex 15", "brann attacks goblin 2 with longsword"])
def test_other_characters_add_no_work(new_table, line):
    prompt = new_table("5e")
    before = calls_to_parse(line, prompt)
    prompt.do("add 40 goblins")
    assert calls_to_parse(line, prompt) < before + 40


@pytest.mark.parametrize("ending", ["for pip", "-c pip", "--who pip,wyn"])
def test_a_check_that_starts_with_a_name_is_found_on_a_sheet_named_later(new_table, ending):
    prompt = new_table("5e")
    prompt.do("pip edit --attack 'ogre slayer=+5,1d8'")
    [request] = prompt.parse(f"ogre slayer 15 {ending}")
    assert request.values["check"] == "ogre-slayer"
