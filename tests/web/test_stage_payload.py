"""The stage's JSON, tested without a browser."""

import json
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.actions.framework.context import PlayerPolicy
from nsbu_cli.actions.players.stage_changes import changes_after
from nsbu_cli.actions.players.table_snapshot import TableWatcher
from nsbu_cli.dice.face_sources import RandomFaces
from nsbu_cli.rules.sheets.roll_record import ChainDie
from nsbu_cli.storage.transactions import Table
from nsbu_cli.web.responses import change_payload, table_payload
from nsbu_cli.web.stage_panels import die_caption
from tests.support.driver import Nsbu, has


def seen_by(watcher):
    return json.loads(json.dumps(table_payload(watcher.snapshot())))


def stage_after(nsbu, *lines):
    assert [answer["error"] for answer in nsbu.play(*lines) if "error" in answer] == []
    return seen_by(TableWatcher(nsbu.folder, PlayerPolicy()))["stage"]


def showing_after(nsbu, *lines):
    return stage_after(nsbu, *lines)["showing"]


def banners(showing):
    return [(banner["words"], banner["tone"]) for banner in showing["banners"]]


@pytest.fixture
def heist(nsbu):
    nsbu.play("game classic", "hero Jen tokens 9", "hero Vic tokens 9", "villain Krull")
    return nsbu


@pytest.fixture
def fight(nsbu):
    nsbu.play("new wizard Wyn", "new fighter Brann", "add 2 goblins", "add an ogre")
    return nsbu


def test_the_defender_wins_though_the_attacker_has_rolled_since(heist):
    contest = "krull wits vs vic --faces 3 --their-faces 1"
    showing = showing_after(heist, contest, "krull hot 2 faces 1", "vic spend 3 faces 5")
    has(showing, kind="contest", result={"words": "Vic wins", "tone": "good"})
    sides = [(side["character"], side["total"], side["verdict"]) for side in showing["sides"]]
    assert sides == [("Krull", 3, "loses"), ("Vic", 9, "wins")]


@pytest.mark.parametrize(
    "later",
    [
        [],
        ["note Pizza next week"],
        ["2d6"],
        ["award 1"] * 30,
        ["jen wits 9 secret"],
        ["injure jen"],
    ],
)
def test_the_awards_stay_until_the_next_night(heist, later):
    night = ["ask all sneak 2", "answer all", "end session all"]
    has(showing_after(heist, *night, *later), kind="awards", night=1)
    assert showing_after(heist, "jen wits 9")["kind"] == "roll"


@pytest.mark.parametrize(
    "clean_up", [[], ["krull is dead"], ["injure jen", "2d6"], ["injure jen", "undo"]]
)
def test_nothing_of_one_night_shows_in_the_next(heist, clean_up):
    night = [
        "ask all sneak 30",
        "jen answer faces 1",
        "vic answer faces 1",
        "end session all",
        *clean_up,
    ]
    assert showing_after(heist, *night, "scene Two") == {"kind": "title", "words": "Two"}
    assert showing_after(heist, "2d6")["kind"] == "dice"
    awards = showing_after(heist, "vic wits 1 faces 2", "end session all")
    has(awards, night=2, ending=[])
    assert "Jen" not in json.dumps(awards)


def test_a_new_session_has_only_its_own_villains_and_full_clocks(fight):
    def shown(*lines):
        stage = stage_after(fight, *lines)
        return [each["name"] for each in stage["villains"] + stage["clocks"]]

    fight.play("clock alarm 1", "clock flood 2", "alarm +1", "goblins take 99", "ogre is prone")
    assert shown("wyn str 9") == ["Goblin", "Ogre", "alarm", "flood"]
    assert shown("end session", "ogre takes 1") == []
    assert shown("scene Two") == ["flood"]
    assert shown("ogre takes 99", "flood +2", "wyn str 9") == ["Ogre", "flood"]


def test_old_villains_stay_away_however_long_the_session_is(fight, monkeypatch):
    monkeypatch.setattr("nsbu_cli.actions.players.log_cache._MAX_EVENTS", 3)
    watcher = TableWatcher(fight.folder, PlayerPolicy())
    for line in ("goblins take 99", "end session", "scene Two", "ogre takes 1", *["wyn str 9"] * 4):
        fight.play(line)
        stage = seen_by(watcher)["stage"]
    assert [each["name"] for each in stage["villains"]] == ["Ogre"]
    assert stage_after(fight, "wyn str 9", "undo")["villains"] == stage["villains"]
    assert seen_by(watcher)["stage"]["villains"] == stage["villains"]


def test_a_villains_attack_explains_its_total_without_the_bonus(fight):
    roll = showing_after(fight, "ogre attacks brann faces 2")["roll"]
    assert (roll["details"], roll["level"][:3]) == (["with its bonus"], "AC ")
    assert "bonus" not in roll


def test_a_calls_cards_keep_one_order(heist):
    for line in ("ask vic,jen sneak 3", "vic answer faces 3", "jen answer faces 1"):
        assert [card["name"] for card in showing_after(heist, line)["cards"]] == ["Jen", "Vic"]


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["rename vic to Victor"], "Victor"),
        (["rename vic to Victor", "jen answer faces 1"], "Victor"),
        (["rename vic to Victor", "rename victor to Vito"], "Vito"),
        (["rename vic to Victor", "undo"], "Vic"),
    ],
)
def test_a_renamed_heros_card_keeps_its_die(heist, lines, name):
    card = showing_after(heist, "ask all sneak 6", "vic answer faces 3", *lines)["cards"][-1]
    assert (card["name"], [die["value"] for die in card["chain"]]) == (name, [3])


def test_a_renamed_hero_has_one_card_in_a_contest(heist):
    showing = showing_after(
        heist, "ask vic brawl vs jen", "vic answer faces 3", "rename vic to Victor"
    )
    assert [card["name"] for card in showing["cards"]] == ["Victor", "Jen"]
    assert showing["facts"] == "Victor rolled 3"


def test_a_dies_caption_tells_mastery_from_tokens():
    caption = die_caption(ChainDie("d20", 5, 2, 8, False))
    assert caption == "d20 · 5 + 1 from mastery + 2 from tokens"


def test_the_award_for_failures_counts_them(heist):
    award = showing_after(heist, "jen wits 9 faces 1", "end session all")["awards"][-1]
    has(award, title="Most failures", deed="1 failure in 1 roll")


@pytest.mark.parametrize(("hp", "state"), [("6/20", ""), ("5/20", "low"), ("0/20", "down")])
def test_a_hero_is_low_at_a_quarter_of_their_hit_points(nsbu, hp, state):
    assert stage_after(nsbu, "new fighter Brann", f"brann hp {hp}")["heroes"][0]["state"] == state


def test_the_number_to_beat_stays(heist):
    showing = showing_after(heist, "ask krull brawl vs jen")
    [total] = [roll["total"] for each in heist.json("log")["entries"] for roll in each["rolls"]]
    assert showing["facts"] == f"Krull rolled {total}"
    assert [(c["name"], c["total"]) for c in showing["cards"]] == [("Krull", total), ("Jen", None)]


def test_a_group_that_a_late_spend_turned_keeps_its_verdict(heist):
    group = ["ask all sneak 3", "jen answer faces 1", "vic answer faces 1"]
    showing = showing_after(heist, *group, "ask jen wits 4", "jen answer", "vic spend 2")
    assert showing["result"]["words"] == "the group passes"


def test_an_undo_brings_back_no_older_roll(heist):
    showing = showing_after(heist, "vic hot 3", "jen wits 9 faces 1", "undo")
    assert banners(showing) == [("Jen's roll was undone", "")]
    assert showing_after(heist, "redo", "spend 1", "undo")["roll"]["total"] == 1


def test_a_multiattack_says_who_fell(fight):
    showing = showing_after(fight, "add an owlbear", "wyn hp 1", "owlbear attacks wyn faces 2,15")
    assert showing["heading"] == ["Owlbear", "Multiattack at Wyn"]
    assert showing["facts"].startswith("AC ")
    assert banners(showing)[0][0].startswith("Wyn ")


@pytest.mark.parametrize(
    ("line", "heading", "told"),
    [
        ("wyn casts fire bolt at ogre faces 2", ["Wyn", "Fire Bolt at Ogre"], None),
        (
            "wyn casts cure wounds on brann",
            ["Wyn casts Cure Wounds on Brann", ""],
            "Brann heals 1 hp",
        ),
        ("wyn casts bless on brann", ["Wyn casts Bless on Brann", ""], "Brann gains Bless"),
        ("wyn casts light", ["Wyn casts Light", ""], None),
        (
            "wyn casts hold person on goblin 1 faces 1",
            ["Wyn's Hold Person", ""],
            "Goblin 1 is paralyzed",
        ),
    ],
)
def test_a_spell_is_headed_by_its_caster(fight, line, heading, told):
    showing = showing_after(fight, "brann takes 1", line)
    assert showing["heading"] == heading
    assert told in dict(banners(showing)) if told else not showing["banners"]


def test_a_title_and_a_waiting_call_stay(heist):
    stage = stage_after(heist, "note The vault", "ask jen sneak 8", *["award 1"] * 25)
    assert (stage["title"], stage["showing"]["heading"]) == ("The vault", ["Roll", "Sneak, DC 8"])
    stage = stage_after(heist, "vic wits 3")
    assert (stage["showing"]["kind"], stage["calls"]) == ("roll", ["Jen to roll Sneak, DC 8"])
    assert stage_after(heist, "end scene")["title"] is None


def test_a_spell_shows_who_saved_and_who_fell(fight):
    showing = showing_after(fight, "wyn burning hands vs villains damage 8 faces 2,3,19")
    has(showing, note=None, facts="Dexterity Save · DC 12 · 1 of 3 passed")
    assert showing["heading"] == ["Wyn's Burning Hands", ""]
    cards = [(card["name"], card["verdict"], card["asides"]) for card in showing["cards"]]
    assert cards[1:] == [("Goblin 2", "fails", "8 damage"), ("Ogre", "saves", "4 damage (half)")]
    assert banners(showing) == [("Goblin 1 is down", "good"), ("Goblin 2 is down", "good")]
    assert banners(showing_after(fight, "goblin 1 verdict pass")) == [("Goblin 2 is down", "good")]


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        (["goblin 1 takes 9"], [("Goblin 1 takes 9 damage", "good"), ("Goblin 1 is down", "good")]),
        (["ogre takes 9", "ogre heals 99"], [("Ogre is healed", "bad")]),
        (["wyn takes 17", "wyn heals 5"], [("Wyn heals 5 hp", "good"), ("Wyn is back up", "good")]),
        (["ogre is prone"], [("Ogre is prone", "")]),
        (["ogre is prone", "ogre isn't prone"], [("Ogre is no longer prone", "")]),
        (["ogre is dead"], [("Ogre is defeated", "good")]),
        (["ogre runs away"], [("Ogre gets away", "")]),
        (["clock alarm 2", "alarm +2"], [("The clock for Alarm is full!", "")]),
    ],
)
def test_what_rolls_no_check_is_told(fight, lines, told):
    assert banners(showing_after(fight, "brann athletics 9", *lines)) == told


@pytest.mark.parametrize(
    "line", ["ogre takes 99", "ogre is prone", "ogre is dead", "clock doom 2/2 secret"]
)
def test_nothing_is_told_of_what_is_hidden(fight, line):
    before = stage_after(fight, "ogre is away")
    assert stage_after(fight, line) == before


@pytest.mark.parametrize(
    ("faces", "told"),
    [
        ([12, 3], ("Wyn is dying: 1 passed, 1 failed", "bad")),
        ([12, 12, 12], ("Wyn is stable", "good")),
        ([1, 3], ("Wyn has fallen: three death saves failed", "bad")),
        ([20], ("Wyn is back up", "good")),
    ],
)
def test_a_death_save_shows_the_count(fight, faces, told):
    saves = (f"wyn death save faces {face}" for face in faces)
    assert banners(showing_after(fight, "wyn hp 0", *saves)) == [told]


@pytest.mark.parametrize("letting_off", ["ask cancel vic", "vic is away"])
def test_a_groups_result_stays_when_the_last_is_let_off(heist, letting_off):
    showing = showing_after(heist, "ask all sneak 2", "jen answer faces 3", "2d6", letting_off)
    assert [card["verdict"] for card in showing["cards"]] == ["pass", "skipped"]
    assert showing["result"] == {"words": "the group passes", "tone": "good"}


def test_a_villain_who_goes_away_leaves_the_order(fight):
    stage = stage_after(fight, "turns start order ogre,wyn", "ogre is prone")
    has(stage["villains"][0], name="Ogre", conditions=["Prone"], is_current=True)
    stage = stage_after(fight, "ogre is away")
    assert "Ogre" not in json.dumps([stage["turn"], stage["villains"]])
    assert seen_by(TableWatcher(fight.folder, PlayerPolicy()))["turns"]["order"] == [
        {"character": "Wyn"}
    ]


def test_the_line_up_has_the_villains_who_were_met(fight):
    assert stage_after(fight, "add 2 orcs")["villains"] == []
    cards = stage_after(fight, "goblins take 1", "orc 1 is prone", "orc 2 takes 99")["villains"]
    assert [tuple(card.values()) for card in cards] == [
        ("Goblin", 2, [], False, False),
        ("Orc 1", 1, ["Prone"], False, False),
        ("Orc 2", 1, [], False, True),
    ]


@pytest.mark.parametrize("spend", ["spend 1", "spend 2 from vic"])
def test_nothing_moves_for_a_spend_on_a_secret_roll(heist, spend):
    before = stage_after(heist, "vic wits 1")
    assert stage_after(heist, "jen wits 9 secret faces 1", spend) == before
    tokens = sum(hero["tokens"] for hero in stage_after(heist, "reveal")["heroes"])
    assert tokens == sum(hero["tokens"] for hero in heist.json("party")["characters"])


@pytest.mark.parametrize("seed", range(6))
def test_the_cards_of_an_initiative_are_in_the_order_of_play(nsbu, seed):
    nsbu.play("hero Zed", "hero Amy bonus dex=1", "villain Bat count 4 die all=d4")
    showing = showing_after(nsbu, f"roll initiative seed {seed}")
    order = [turn["character"] for turn in nsbu.json("turns")["order"]]
    assert [card["name"] for card in showing["cards"]] == order


def test_a_card_has_hit_points_wounds_and_conditions(nsbu):
    nsbu.seat(
        "Nyx", rules="flux", injury="mild", counters={"hp": "3/9"}, consequences=[{"text": "limp"}]
    )
    [card] = stage_after(nsbu, "gain Dazed kind condition")["heroes"]
    assert [chip["words"] for chip in card["chips"]] == ["hp 3/9", "mild injury", "limp", "Dazed"]


def test_a_villains_critical_is_bad_news(fight):
    roll = showing_after(fight, "goblin 1 attacks brann faces 20")["roll"]
    assert (roll["tone"], roll["moments"][-1]["kind"]) == ("bad", "disaster")


def test_a_multiattack_keeps_its_order(fight):
    showing = showing_after(fight, "add an owlbear", "owlbear attacks brann faces 2,15")
    assert [card["asides"].partition(" ")[0] for card in showing["cards"]] == ["Beak", "Claws"]


def test_a_change_says_what_to_play_and_which_dice_have_fallen(heist):
    latest = TableWatcher(heist.folder, PlayerPolicy()).snapshot().latest_entry_id
    heist.play("jen wits 9 faces 3", "award 1", "spend 1 faces 2", "ask all hot 2", "vic answer")
    table = Table(heist.folder)
    changes = changes_after(table, table.log.size(), latest)
    played = [change_payload(each.event, each.stage)["showing"] for each in changes]
    shown = [each and (each["roll"]["character"], each["roll"]["fallen"]) for each in played]
    assert shown == [("Jen", 0), None, ("Jen", 1), None, ("Vic", 0)]


def test_the_recap_leads_with_what_happened(fight):
    fight.play("scene The Road", "goblin 1 hp 1", "brann longsword vs goblin 1 faces 19")
    fight.play("wyn burning hands vs goblin 2 damage 9 faces 1", "ogre takes 99", "ogre is dead")
    fight.play("villain Imp")
    fight.play("hero Nyx rules flux", "nyx is severely injured", "clock alarm 1", "alarm +1")
    stage_after(fight, "brann longsword vs imp extra 30 faces 19", "verdict miss", "imp flees")
    assert fight.text("recap").split("\n\n")[2].splitlines() == [
        "- The Road",
        "- Brann felled Goblin 1; Wyn's Burning Hands felled Goblin 2; Ogre was defeated",
        "- Nyx was hurt: severe injury",
        "- The alarm clock filled",
        "- Imp got away",
    ]


LINES = [
    *("jen wits 4", "vic hot 3", "everyone sneak 3", "krull wits vs vic", "jen tough 12", "2d6"),
    *(
        "spend 1",
        "jen spend 2",
        "verdict pass",
        "jen wits 5 secret",
        "reveal",
        "undo",
        "undo",
        "redo",
    ),
    *("ask all sneak 3", "ask krull brawl vs jen", "jen answer", "answer all", "ask cancel vic"),
    *("note Dawn", "note secret Hush", "scene The Vault", "end scene", "end session all"),
    *("end session jen", "turns start wits", "next", "turns end", "krull is away", "krull is back"),
    *("injure krull", "heal jen", "krull is dead", "remove vic", "clock alarm 1", "alarm +1"),
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(LINES), min_size=8, max_size=25))
def test_a_new_page_is_told_the_same_as_one_that_followed(lines):
    seeded = patch.object(RandomFaces, "throw", staticmethod(partial(Random(1).randint, 1)))
    with tempfile.TemporaryDirectory() as folder, chdir(folder), seeded:
        nsbu = Nsbu(Path(folder) / "characters")
        nsbu.folder.mkdir()
        nsbu.play("game classic", "hero Jen tokens 9", "hero Vic tokens 9", "villain Krull")
        follower = TableWatcher(nsbu.folder, PlayerPolicy())
        for line in lines:
            nsbu.play(line)
            assert seen_by(follower) == seen_by(TableWatcher(nsbu.folder, PlayerPolicy()))
