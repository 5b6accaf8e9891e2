"""Villains, turns, contests, counters, secrets and the recap."""

import re
from itertools import cycle
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt

from nsbu_cli import Referee
from nsbu_cli.actions.players.player_view import (
    public_log_events,
    public_roll_as_json,
    public_sheet,
    public_sheet_as_json,
)
from nsbu_cli.dice.face_sources import RandomFaces
from tests.support.driver import has


@pytest.fixture
def heist(nsbu):
    nsbu.play(
        "new-character Kim --rules classic --tokens 2",
        "new-character Jack --rules classic --tokens 3",
        "villain Krull --die weapons=d8",
    )
    return nsbu


def names(sheets):
    return [sheet["name"] for sheet in sheets]


def order(turns):
    return [place["character"] for place in turns["order"]]


def test_villains_are_not_in_the_party(heist):
    goons = heist.json("villain Goon --count 2 --like krull --die hot=6")["characters"]
    has(goons[1], name="Goon 2", villain=True, rules="classic")
    has(goons[1]["dice"], weapons="d8", hot="d6")
    assert set(heist.json("villain Boss --die all=d10")["dice"].values()) == {"d10"}
    has(heist.json("roll hot 9 --faces 1 -c krull"), tokens=0)
    party = heist.json("party")
    assert (names(party["characters"]), party["active"]) == (["Jack", "Kim"], "Jack")
    assert names(heist.json("award 1 --all")["characters"]) == ["Jack", "Kim"]
    assert len(heist.json("roll wits --who villains")["rolls"]) == 4
    assert len(heist.json("roll wits --who everyone")["rolls"]) == 6
    assert names(heist.json("award 1 --who kim,krull")["characters"]) == ["Kim", "Krull"]
    assert "--who" in heist.run("award 1 -c kim -c jack").err


def test_a_removed_sheet_is_kept(heist):
    before = heist.sheets()
    [kept] = heist.json("remove --who villains")["kept"]
    assert heist.json("party")["villains"] == []
    heist.json("undo")
    assert heist.sheets() == before
    heist.json("redo")
    has(heist.json(["import", kept]), name="Krull", villain=True)
    has(heist.json("show"), name="Jack")


def test_an_attack_is_answered_with_tokens(heist):
    roll = heist.json("roll weapons vs jack tough -c krull --faces 7 --their-faces 1")
    has(roll, total=7, dc=None, passed=True)
    has(roll["against"], total=1, dc=7, injury="superficial", tokens=4)
    roll = heist.json("spend-tokens 3 --faces 3")
    has(roll, character="Jack", total=7, passed=True, injury=None, die="d6", tokens=0)
    has(roll["against"], character="Krull", passed=False)


def test_the_defense_skill_defends_from_either_side(heist):
    roll = heist.json("roll tough vs krull weapons --faces 1 --their-faces 7")
    has(roll, dc=7, injury="superficial")
    has(roll["against"], dc=None, passed=True)


def test_a_closed_side_keeps_its_total_and_its_sheet(heist):
    heist.json("roll wits vs kim --faces 1 --their-faces 2")
    heist.json("roll hot --faces 1 -c kim")
    kim = heist.sheets()["kim.json"]
    roll = heist.json("spend-tokens pass -c jack")
    assert (roll["total"], roll["passed"], roll["against"]["passed"]) == (3, True, False)
    assert heist.sheets()["kim.json"] == kim


def test_in_a_contest_an_easier_dc_is_a_bonus(heist):
    *_, roll = heist.play("gain Burglar", "sneak vs krull wits faces 1 their-faces 3", "burglar")
    has(roll, total=4, passed=True, tokens=3)


def test_a_spend_changes_the_turn_order_until_the_first_turn_ends(heist):
    heist.play("edit --bonus wits=1 -c kim", "edit --bonus wits=1 -c krull", "edit --tokens 9")
    with patch.object(RandomFaces, "throw", lambda *_: 1):
        assert order(heist.json("turns start wits")) == ["Kim", "Krull", "Jack"]
    heist.json("spend-tokens 2 -c jack")
    has(heist.json("turns"), current="Jack")
    has(heist.json("next"), current="Kim", round=1)
    heist.json("spend-tokens 2 -c kim")
    assert order(heist.json("turns")) == ["Jack", "Kim", "Krull"]


def test_turns_go_on_through_renames_deletions_and_use(heist):
    heist.play("turns start order krull,kim,jack", "use kim")
    has(heist.json("turns"), current="Krull")
    (heist.folder / "kim.json").rename(heist.folder / "kimberly.json")
    (heist.folder / "krull.json").unlink()
    has(heist.json("next"), current="Kim")
    heist.play("villain Late", "turns add late", "next", "remove jack")
    has(heist.json("turns"), current="Late", round=1)
    has(heist.json("next"), current="Kim", round=2)
    has(heist.json("undo")["entry"], command="undo")
    has(heist.json("roll hot"), character="Late")


def test_counters_stop_at_their_limits_and_leave_the_roll_open(heist):
    *_, sheet = heist.play("wits 9 faces 1", "track hp 24/24", "jack hp -7")
    has(sheet, counters={"hp": {"value": 17, "max": 24}})
    assert "stops at 24" in heist.run("track hp +9").err
    assert "stops at 0" in heist.run("track hp -99").err
    assert "hp 0/24" in heist.text("party")
    has(heist.json("spend-tokens 1"), total=2)
    has(heist.json("track hp --remove"), counters={})


def test_dice_for_someone_are_logged_and_undo_skips_them(heist):
    heist.play("award 1", "undo", "2d1+1", "dice 1d1", "krull 3d1")
    entries = heist.json("log --last 2")["entries"]
    assert [(e["characters"], e["dice"]["total"]) for e in entries] == [
        (["Jack"], 3),
        (["Krull"], 3),
    ]
    has(heist.json("redo")["characters"][0], tokens=4)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("roll wits vs jack", "both sides"),
        ("roll wits 9 vs krull", "no DC"),
        ("verdict pass", "no verdict"),
        ("amend --dc 4", "no DC"),
        ("award 1 --who kim,zed", "no character 'zed'"),
        ("next", "nsbu turns start"),
        ("track hp 25/24", "0 to 24"),
        ("track hp 100001", "100,000"),
        ("track ammo -1", "nsbu track ammo"),
        ("villain Goon --count 51", "1 to 50"),
        ("recap --night 2", "1 session"),
    ],
)
def test_bad_input_changes_nothing(heist, line, cause):
    heist.json("roll wits vs krull")
    assert cause in heist.refused(line)


def test_nobody_left_to_act(heist):
    heist.play("turns start order kim", "away kim")
    assert "nsbu turns end" in heist.refused("next")


@pytest.mark.parametrize(
    ("game", "check", "price"),
    [("5e", "athletics", 2), ("flux", "fight", 1), ("classic", "brawl", 1)],
)
def test_a_whole_session(nsbu, game, check, price):
    def play(*lines):
        answers = nsbu.play(*lines)
        assert [answer for answer in answers if "error" in answer] == []
        return answers[-1]

    play(
        *(
            f"new-character {name} --rules {game} --tokens 8 --die all=d8"
            for name in ("Cy", "Bob", "Ann")
        )
    )
    play("villain Krull die all=d8", "track hp 9/9 who villains", "note The vault job")
    has(play("turns start order krull,ann,cy,bob", f"{check} 4 secret faces 1"), character="Krull")
    has(play("next", f"{check} vs bob faces 2 their-faces 4"), character="Ann", passed=False)
    needed = 4 if game == "flux" else 5  # There a tie fails the defender.
    has(play("spend pass"), character="Ann", total=needed, passed=True)
    flipped = play("spend pass")
    has(flipped, character="Bob", passed=True, total=5)
    has(flipped["against"], passed=False, tokens=9 - (needed - 2) * price)
    play(
        "next",
        f"{check} 30 up the wall faces 8,10,3",
        "krull hp -4",
        "away cy",
        "next",
        "next",
        "next",
    )
    has(play("next"), current="Bob", round=2)
    assert "so far" in play("recap")["markdown"]

    ended = play("end-session all")
    assert [(recap["character"], recap["rolls"]) for recap in ended["recaps"]] == [
        ("Ann", 1),
        ("Bob", 1),
        ("Cy", 1),
    ]
    party = play("party")
    has(party, turns=None, active="Ann")
    has(party["villains"][0], sessions_played=0, counters={"hp": {"value": 5, "max": 9}})
    assert [sheet["tokens"] for sheet in party["characters"]] == [0, 0, 0]
    recap = play("recap")["markdown"]
    assert all(
        told in recap
        for told in ("The vault job", "d8 → d12", "Longest chain: **Cy**", "Best comeback: **Bob**")
    )
    assert not any(untold in recap for untold in ("Krull", "so far"))
    assert "Session 2" in play(f"ann {check}", "recap")["markdown"]
    assert play("recap night 1")["markdown"] == recap


def test_nothing_secret_reaches_the_players(heist):
    heist.hand_edit("jack.json", diary="hidden")
    heist.play(
        "edit --bonus hot=77 -c krull",
        "gain Hidden-Plan -c krull --does 'bonus 1'",
        "krull hot 5 faces 1",
        "jack wits 66 secret the hidden door faces 1",
        "spend 1",
        "undo",
        "kim sneak vs krull wits secret hidden ambush",
        "krull 66d1 secret",
        "kim hot vs krull faces 1 their-faces 1",
    )
    referee = Referee(heist.folder)
    entries = [event.entry for event in public_log_events(referee.log().events())]
    rolls = [
        public_roll_as_json(touch.roll)
        for entry in entries
        for touch in entry.touches
        if touch.roll
    ]
    party = referee.party()
    sheets = [public_sheet_as_json(public_sheet(each.sheet)) for each in party.characters]
    touches = [entry.touches for entry in entries]
    seen = f"{touches}{rolls}{sheets}{heist.text('log --markdown')}{heist.text('recap')}".lower()
    assert not re.findall(r"hidden|\b66\b|\b77\b", seen)
    of_a_villain = {
        "character",
        "check",
        "label",
        "chain",
        "total",
        "dc",
        "passed",
        "critical",
        "villain",
    }
    assert [set(rolls[0]), set(rolls[1]["against"])] == [of_a_villain] * 2
    assert len(rolls) == 3


def test_a_long_sessions_recap_fits_one_message(nsbu):
    heroes = [f"{letter} {'*_🎲' * 30}" for letter in "ABCDEFGH"]
    referee = Referee(nsbu.folder)
    for name in heroes:
        referee.new_character(name, rules="classic")
    for seed, skill in zip(
        range(63), cycle(["wits", "hot", "drive", "tech", "sneak"]), strict=False
    ):
        referee.roll_all(f"{skill} 9", seed=seed)
        referee.note(f"1. scene {seed} " + "@everyone " * 50)
    recap = nsbu.json("recap")["markdown"]
    assert len(recap) <= 2000
    assert recap.count("63 rolls") >= 8
    assert "ordered_list_open" not in {token.type for token in MarkdownIt().parse(recap)}
