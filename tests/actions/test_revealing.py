"""What `reveal` makes public, and the held tokens and growth that it applies."""

import shutil

import pytest

from nsbu_cli import Referee
from nsbu_cli.actions.players.player_view import public_sheet
from tests.support.driver import has


@pytest.fixture
def pair(nsbu):
    nsbu.do("new-character Jen --tokens 4; new-character Vic --tokens 4")
    return nsbu


def names(answer):
    return [sheet["name"] for sheet in answer["characters"]]


def test_the_rival_in_a_public_contest_keeps_their_secrets(pair):
    pair.do("roll wis 9 secret --faces 1 -c vic; roll wis 9 secret --faces 1 -c jen")
    pair.json("roll str vs jen --faces 3 --their-faces 2 -c vic")
    assert names(pair.json("reveal -c vic")) == ["Vic"]
    has(pair.json("show -c jen")["held"], tokens=1)


def test_a_bare_reveal_passes_over_an_undone_secret(pair):
    pair.do("roll wis 9 secret --faces 1 -c vic; roll wis 9 secret --faces 1 -c jen")
    pair.do("roll dex 9 secret --faces 1 -c vic; undo")
    assert names(pair.json("reveal")) == ["Jen"]


def test_with_no_history_a_bare_reveal_leaves_villains_alone(pair):
    pair.do("villain Krull; roll cha secret -c krull; roll wis 9 secret --faces 1 -c vic")
    shutil.rmtree(pair.folder / ".nsbu")
    assert names(pair.json("reveal")) == ["Vic"]


def test_a_closed_secret_contest_is_revealed_like_an_open_one(pair):
    pair.do("roll str vs jen secret --faces 3 --their-faces 2 -c vic; roll dex --faces 1 -c vic")
    [roll] = pair.json("reveal -c vic")["rolls"]
    assert ("secret" in roll, "secret" in roll["against"]) == (False, False)


def test_an_open_secret_roll_is_revealed_once(pair):
    pair.json("roll wis 9 secret --faces 1 -c vic")
    assert [roll["total"] for roll in pair.json("reveal")["rolls"]] == [1]


def test_a_public_roll_stays_open_through_a_reveal(pair):
    pair.do("roll wis 9 secret --faces 1 -c vic; roll dex 2 --faces 1 -c vic; reveal")
    has(pair.json("spend-tokens 2 -c vic"), check="dex", passed=True, tokens=3)


def test_a_suite_that_secret_growth_opens_is_announced_with_the_reveal(nsbu):
    nsbu.json("new-character Jack --rules classic")
    assert "suites_opened" not in nsbu.json("roll wits secret --faces 4,1")
    has(nsbu.json("reveal")["rolls"][0], suites_opened=["La Familia", "Criminal Conspiracy"])


def test_held_tokens_stop_at_the_most_that_a_sheet_holds(nsbu):
    nsbu.do("new-character Vic --tokens 1000; roll wis 9 secret --faces 1")
    has(nsbu.json("end-scene")["characters"][0], tokens=1000, held=None)


def test_held_growth_never_shrinks_a_die(pair):
    pair.do("roll wis secret --faces 4,1 -c vic; roll wis --faces 4,6,1 -c vic")
    has(pair.json("reveal")["characters"][0]["dice"], wis="d8")


def test_a_secret_failure_earns_once_however_often_it_is_judged(pair):
    has(pair.do("roll wis 9 secret --faces 1 -c vic; verdict 8; verdict 7")["held"], tokens=1)
    has(pair.do("verdict pass; reveal")["characters"][0], tokens=4)


def test_a_villains_secret_growth_is_not_held_back(pair):
    pair.do("villain Krull; roll cha secret --faces 4,1 -c krull")
    krull = pair.json("show -c krull")
    assert (krull["dice"]["cha"], krull["held"]) == ("d6", None)


@pytest.mark.parametrize("then", ["", "; roll dex --faces 1"])
def test_each_secret_roll_brings_only_its_own_earnings(pair, then):
    pair.do("roll wis 99 secret --faces 4,1; roll int 99 secret --faces 4,1" + then)
    [vic] = pair.json("reveal")["characters"]
    has(vic, tokens=5, held={"tokens": 1, "dice": {"wis": "d6"}})
    has(vic["dice"], int="d6", wis="d4")
    [vic] = pair.json("reveal")["characters"]
    has(vic, tokens=6, held=None)
    has(vic["dice"], wis="d6")


def seen_log(nsbu):
    return nsbu.text("log --markdown")


@pytest.mark.parametrize("shown_by", ["reveal", "end-scene"])
@pytest.mark.parametrize("then", ["", "; roll con-save --faces 1"])
def test_a_secret_death_save_is_held_back(pair, shown_by, then):
    def known():
        return tuple(public_sheet(Referee(pair.folder).show("vic").sheet).death_saves)

    pair.do("track hp 0/9; roll death-save secret --faces 5; track hp -1" + then)
    assert known() == (0, 1)
    assert "2 failed" not in seen_log(pair)
    has(pair.json("show")["death_saves"], failures=2)
    pair.do(shown_by)
    assert known() == (0, 2)


@pytest.mark.parametrize("line", ["rest --all", "track hp +3 --who vic"])
def test_healing_a_secretly_dead_hero_clears_nothing(pair, line):
    pair.do("track hp 0/9; track hp -1; roll death-save secret --faces 1")
    pair.do(line)
    assert tuple(public_sheet(Referee(pair.folder).show("vic").sheet).death_saves) == (0, 1)


@pytest.mark.parametrize(
    ("line", "is_told"),
    [
        ("roll dex-save 9 secret --damage 2 --faces 1", True),
        ("roll dex-save 1 secret --damage 2 --no-half --faces 1", False),
        ("roll club vs vic secret -c ogre --faces 19", True),
        ("roll tough 20 secret -c nyx --faces 1", True),
        ("roll dex-save 9 --damage 2 --faces 1", False),
    ],
)
def test_the_gm_is_warned_that_secret_harm_is_visible(pair, line, is_told):
    pair.do("edit --hp 9 --ac 9; villain Ogre --attack club=+5,2; new-character Nyx --rules flux")
    pair.do("use vic")
    assert ("players see this" in pair.text(line)) == is_told


@pytest.mark.parametrize(
    "line",
    [
        "roll stealth -c dragon",
        "roll stealth --who dragon,vic",
        "roll stealth vs vic -c dragon",
        "roll wis vs dragon -c vic",
        "roll axe vs dragon -c vic",
        "dice 2d6 -c dragon",
        "fail hot -c wraith",
    ],
)
def test_a_villain_who_is_away_rolls_in_secret(pair, line):
    pair.do("edit --attack axe=+5,1; villain Dragon --away --ac 9")
    pair.do("villain Wraith --away --rules flux")
    before = seen_log(pair)
    pair.do(line)
    assert seen_log(pair) == before
