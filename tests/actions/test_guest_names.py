"""Validation of guests' names, so that each can be typed and none is ambiguous."""

import pytest

from nsbu_cli.actions.framework.context import Actor
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.cli.registry import COMMANDS
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request

UNSEEN = ["\u200b", "\u3164", "\u2800", "Bo\u200bb", "\u200d", "💥", "12", "..."]
ALIKE = ["VIC", "Vi\u200dc", "\uff36ic", "V.i.c", "\uff2brull", "Kru\u200dll", "Vic\ufe0f"]
MIXED = ["V\u0456c", "Lan \u041e'Hara", "B\u03bfb", "B\u200d\u043e", "\uff22\u043e"]
SAID = ["Ian", "Goons", "Goon 7", "Goon", "Vic and Ian", "Vic's", "the party", "Vic Stealth"]
WORDS = [
    *("Secret", "S\u0435cret", "GM only", "All", "Stealth", "Sleight of Hand", "Very Hard", "adv"),
    *("Bless", "hp", "Doom", "d20", "2d6+3", "The", "and", "vs", "Harmless", "x.json"),
    *("Sécret", "Ste.alth", "The Sécret", "Goo\u200dns"),
]


def join(nsbu, name):
    return perform(request("join", name=name), nsbu.folder, Actor.PLAYER)


def called(answer):
    return [row["character"] for row in answer["calls"][0]["rows"]]


@pytest.fixture
def table(vic):
    vic.seat("Ian O'Hara")
    vic.do("villain Goon --count 2; villain Krull --away; track doom 3 --table")
    vic.do("turns start --order 'vic,goon 1,goon 2'")
    return vic


def test_names_that_would_mislead_are_refused(table):
    before, joined = table.files(), []
    for name in [*UNSEEN, *ALIKE, *MIXED, *SAID, *WORDS, *COMMANDS]:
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


@pytest.mark.parametrize(
    "names",
    [
        ("Ian", "Lan"),
        ("Tom", "Torn"),
        ("Hương", "Hường"),
        ("राम", "रीमा"),
        ("Ivan Иванов", "Νίκος-Bo"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_guests_with_similar_names_both_join_and_are_distinguished(nsbu, names, order):
    for name in names[::order]:
        join(nsbu, name)
    for name in names:
        assert called(*nsbu.play(f"ask {name} dex 5")) == [name]


@pytest.mark.parametrize("name", ["HƯỜNG LÊ", "Hươ\u0300ng Lê", "Hườ", "Lê", "Huong Le"])
def test_other_spellings_of_an_accented_name_count_as_taken(nsbu, name):
    join(nsbu, "Hường Lê")
    with pytest.raises(Refusal, match="taken"):
        join(nsbu, name)


def test_the_gm_still_reaches_secrets_whose_names_guests_took(nsbu):
    nsbu.play("new fighter Ann", "clock doom 4 secret", "add a goblin")
    join(nsbu, "Doom"), join(nsbu, "Scimitar")
    clock, attack = nsbu.play("clock doom +1", "goblin scimitar vs ann")
    assert clock["counters"]["doom"] == {"value": 1, "max": 4, "secret": True}
    assert (attack["character"], attack["check"], attack["target"]) == ("Goblin", "scimitar", "Ann")


def test_a_hidden_villain_reserves_only_their_exact_current_name(nsbu):
    nsbu.do("villain Strahd --away; edit -c strahd --name Rahadin")
    with pytest.raises(Refusal, match="taken"):
        join(nsbu, "Rahadin")
    for name in ("Strahd", "Rahadin 2"):
        join(nsbu, name)
        assert called(*nsbu.play(f"ask {name} dex 5")) == [name]


def test_a_zero_width_joiner_does_not_make_a_name_different(nsbu):
    join(nsbu, "Zo\u200dë")
    with pytest.raises(Refusal, match="taken"):
        join(nsbu, "Zoë")


@pytest.mark.parametrize("line", ["ask 💥 dex 5", "💥 ask dex 5", "ask all dex 5"])
def test_a_hero_whose_name_is_an_emoji_is_called(nsbu, line):
    nsbu.do("new-character 💥; new-character Vic")
    [answer] = nsbu.play(line)
    assert called(answer) == (["💥", "Vic"] if "all" in line else ["💥"])


@pytest.mark.parametrize("command", ["ask", "roll"])
def test_a_hero_of_another_game_is_not_silently_left_out(nsbu, command):
    nsbu.do("new-character 💥 --rules 5e; new-character Rook --rules flux")
    warnings = nsbu.run(f"{command} all tough 8").err
    assert "💥 has no check named 'tough', and was left out." in warnings
    nsbu.do("away 💥")
    assert "left out" not in nsbu.run(f"{command} all tough 8").err
