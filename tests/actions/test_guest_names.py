"""Whoever can join can be called and named, and is taken for nobody and nothing else."""

import pytest

from nsbu_cli.actions.machinery.context import Actor
from nsbu_cli.actions.machinery.performing import perform
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.requests import request

UNSEEN = ["\u200b", "\u3164", "\u2800", "Bo\u200bb", "\u200d", "💥", "12", "..."]
ALIKE = ["V\u0456c", "V\u00edc", "Vi\u200dc", "\uff36ic", "V.i.c", "lan \u041e'Hara", "\u13d9ic"]
SAID = ["Ian", "Goons", "Goon 7", "Goon", "Vic and Ian", "Vic's", "the party", "Vic Stealth"]
WORDS = [
    *("Secret", "S\u0435cret", "GM only", "All", "Stealth", "Sleight of Hand", "Very Hard", "adv"),
    *("Bless", "hp", "Doom", "d20", "2d6+3", "The", "and", "vs", "Harmless", "x.json"),
]


def join(nsbu, name):
    return perform(request("join", name=name), nsbu.folder, Actor.PLAYER)


def called(answer):
    return [row["character"] for row in answer["calls"][0]["rows"]]


@pytest.fixture
def table(vic):
    vic.seat("Ian O'Hara")
    vic.do("villain Goon --count 2; villain Krull --away; track doom 3 --table")
    return vic


def test_names_that_would_mislead_are_refused(table):
    before, joined = table.files(), []
    for name in [*UNSEEN, *ALIKE, *SAID, *WORDS, *COMMANDS]:
        try:
            join(table, name)
        except Refusal as refusal:
            assert "full" not in str(refusal)  # noqa: PT017
        else:
            joined.append(name)
    assert joined == []
    assert table.files() == before


@pytest.mark.parametrize(
    "name", ["Mara", "Zoë", "Lucky Pete", "李明", "Борис", "Bo 💥", "Kru", "Victor", "R2-D2"]
)
def test_whoever_joins_can_be_called_and_named(table, name):
    join(table, name)
    alone, together = table.play(f"ask {name} dex 5", "ask all dex 5")
    assert called(alone) == [name]
    assert name in called(together)


@pytest.mark.parametrize("line", ["ask 💥 dex 5", "💥 ask dex 5", "ask all dex 5"])
def test_a_hero_whose_name_is_an_emoji_is_called(nsbu, line):
    nsbu.do("new-character 💥; new-character Vic")
    [answer] = nsbu.play(line)
    assert called(answer) == (["💥", "Vic"] if "all" in line else ["💥"])


@pytest.mark.parametrize("command", ["ask", "roll"])
def test_a_hero_of_another_game_is_not_left_out_in_silence(nsbu, command):
    nsbu.do("new-character 💥 --rules 5e; new-character Rook --rules flux")
    assert "Left out, with no check 'tough': 💥." in nsbu.run(f"{command} all tough 8").err
    nsbu.do("away 💥")
    assert "Left out" not in nsbu.run(f"{command} all tough 8").err
