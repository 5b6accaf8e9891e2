"""Saves that give conditions, what conditions forbid, and late changes to all that followed."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli import Referee
from nsbu_cli.actions.framework.context import Actor, Context
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.actions.players.player_view import public_roll
from nsbu_cli.common.requests import request
from nsbu_cli.rules.hit_points import with_damage_types
from nsbu_cli.rules.sheets.public_events import public_events_between
from tests.parser.tables import Prompt
from tests.support.driver import Nsbu


def sheet(nsbu, name):
    return Referee(nsbu.folder).show(name).sheet


def held(nsbu, name):
    return sorted(effect.name for effect in sheet(nsbu, name).effects if effect.kind == "condition")


def bless(nsbu):
    """Sera concentrates on a spell that Pip has."""
    nsbu.do("new-character Sera --hp 20 --ac 10; new-character Pip; gain Concentrating -c sera")
    caster = sheet(nsbu, "sera")
    caster_id = Context(nsbu.folder, None).find("sera").character_id
    nsbu.hand_edit("sera.json", effects=[caster.effects[0].as_json() | {"spell": "Bless"}])
    nsbu.hand_edit(
        "pip.json",
        effects=[
            {"name": "Bless", "kind": "condition", "spell": "Bless", "sustained_by": caster_id}
        ],
    )


def played(hp, first, late):
    """The state after a bite, its save and the concentration save, and then the late verdicts."""
    with tempfile.TemporaryDirectory() as folder:
        nsbu = Nsbu(Path(folder))

        def do(line):
            return nsbu.json(f"{line} --dir {folder}")

        nsbu.do = lambda lines: [*map(do, lines.split(";"))]
        bless(nsbu)
        nsbu.do(f"track hp {hp} -c sera; villain wolf")
        due = do("roll bite vs sera -c wolf --faces 15").get("follow_ups")
        if due and hp > 1:
            do("roll str-save -c sera --faces 1")
            do("roll con-save -c sera --faces 1")
            do(f"verdict {first[1]} -c sera")
        do(f"verdict {first[0]} -c wolf")
        for verdict in late:
            do(f"verdict {verdict} -c wolf")
        return sheet(nsbu, "sera").hp_state, held(nsbu, "sera"), held(nsbu, "pip")


VERDICTS = st.sampled_from(["pass", "fail"])


@settings(max_examples=12)
@given(st.sampled_from([1, 20]), VERDICTS, VERDICTS, st.lists(VERDICTS, min_size=1, max_size=3))
def test_late_verdicts_leave_what_the_last_alone_would(hp, attack, save, late):
    state, own, blessed = played(hp, (attack, save), late)
    is_hit = late[-1] == "pass"
    keeps_spell = not is_hit or (hp > 1 and save == "pass")
    assert (state.hp < hp) == is_hit
    assert own == ["Concentrating"] * keeps_spell + ["Prone"] * is_hit
    assert blessed == ["Bless"] * keeps_spell


def bitten(attack, poison, concentration, late):
    """A spider's bite, its poison and a concentration save, each ruled as given."""
    with tempfile.TemporaryDirectory() as folder:
        table = Referee(folder)
        table.new_character("Sera", hp=40, ac=10)
        table.gain("Concentrating", character="sera")
        table.villain("giant spider")
        table.roll("bite vs sera", character="giant spider", seed=1)
        table.verdict(attack, character="giant spider")
        if attack == "pass":
            table.roll("con-save", character="sera", dc=11, seed=1)
            table.verdict(poison, character="sera")
            table.roll("con-save", character="sera", dc=10, faces=[1])
            table.verdict(concentration, character="sera")
        for verdict in late:
            table.verdict(verdict, character="giant spider")
        sera = table.show("sera").sheet
        return sera.hp_state, sera.effects


@settings(max_examples=12)
@given(VERDICTS, VERDICTS, st.lists(VERDICTS, min_size=1, max_size=3))
def test_a_late_verdict_on_a_poisoned_bite_gives_what_a_plain_replay_does(poison, focus, late):
    assert bitten("pass", poison, focus, late) == bitten(late[-1], poison, focus, [])


def test_the_wolf_example(nsbu):
    nsbu.play("new fighter Brann", "add wolf", "wolf bite vs brann faces 19", "1 faces 1")
    assert held(nsbu, "brann") == ["Prone"]
    nsbu.play("brann verdict pass")
    assert held(nsbu, "brann") == []


def test_the_giant_spider_example(nsbu):
    nsbu.play(
        "new wizard Wyn", "add giant spider", "giant spider bite vs wyn faces 15", "1 faces 1"
    )
    assert sheet(nsbu, "wyn").hp.value < 17
    nsbu.play("giant spider verdict miss")
    assert (tuple(sheet(nsbu, "wyn").hp), held(nsbu, "wyn")) == ((17, 17), [])


def test_magic_resistance_counts_in_rolls_and_odds_and_is_not_public(nsbu):
    nsbu.play("new wizard Wyn", "add imp")
    odds = nsbu.json("odds shatter vs imp -c wyn")
    record = Referee(nsbu.folder).roll("shatter vs imp", character="wyn").rolls[0].record
    assert (record.edge, record.effects) == ("advantage", ("Magic Resistance",))
    assert "Magic Resistance" not in repr(public_roll(record))
    nsbu.do("undo")
    nsbu.hand_edit("imp.json", traits=[])
    assert nsbu.json("odds shatter vs imp -c wyn") != odds


@pytest.mark.parametrize("is_called", [False, True])
def test_a_phone_answers_a_due_save(nsbu, is_called):
    nsbu.play("new fighter Brann", "add wolf", "wolf bite vs brann faces 19")
    values = {"check": "str-save"}
    if is_called:
        values = {"call": nsbu.do("ask str-save -c brann")["calls"][0]["id"]}
    perform(
        request("answer" if is_called else "roll", "Brann", **values), nsbu.folder, Actor.PLAYER
    )
    assert sheet(nsbu, "brann").open_roll.named_dc == 11
    nsbu.do("verdict fail -c brann")
    assert held(nsbu, "brann") == ["Prone"]


def test_a_called_save_gives_its_condition_after_another_roll(nsbu):
    nsbu.play("new fighter Brann", "add mummy", "ask mummy dreadful glare vs brann")
    nsbu.do("roll dex -c brann --faces 1; answer -c brann --faces 1")
    assert held(nsbu, "brann") == ["Frightened"]


def test_a_grappling_hit_names_the_escape_dc(nsbu):
    nsbu.play("new fighter Brann", "add crocodile")
    assert "grapple is 12" in nsbu.text("roll bite vs brann -c crocodile --faces 19")


@pytest.fixture
def fight(nsbu):
    nsbu.do("villain Brute --hp 10 --ac 10 --attack 'sting=+5,6 poison'")
    nsbu.do("new-character Brann --hp 12 --ac 10 --attack 'torch=+5,6 fire'")
    return nsbu


@pytest.mark.parametrize("was_prone", [False, True])
def test_prone_from_a_later_fall_is_taken_back(fight, was_prone):
    fight.do("gain Prone -c brann;" * was_prone + "roll sting vs brann -c brute --seed 1")
    fight.do("verdict hit -c brute; track hp -6 -c brann")
    assert held(fight, "brann") == ["Prone"]
    fight.do("verdict miss -c brute")
    assert held(fight, "brann") == ["Prone"] * was_prone


def test_rage_that_a_later_fall_ended_returns(fight):
    fight.do("gain Raging -c brann; roll sting vs brann -c brute --faces 15; track hp -6 -c brann")
    assert held(fight, "brann") == ["Prone"]
    fight.do("verdict miss -c brute")
    assert held(fight, "brann") == ["Raging"]


def test_players_are_not_told_that_a_defeated_villain_is_prone(fight):
    before = sheet(fight, "brute")
    fight.do("track hp 0 -c brute")
    assert [e.field for e in public_events_between(before, sheet(fight, "brute"))] == ["standing"]


def test_the_petrified_take_no_poison(fight):
    fight.do("gain Petrified -c brann; roll sting vs brann -c brute --faces 15,15")
    assert sheet(fight, "brann").hp.value == 12


def test_the_incapacitated_cannot_heal(nsbu):
    nsbu.play("new fighter Brann", "brann takes 5", "brann is stunned")
    assert "cannot use Second Wind: Stunned" in nsbu.refused("invoke 'second wind'")


@pytest.mark.parametrize(("level", "count"), [(0, 0), (1, 1), (2, 1), (3, 3)])
def test_exhaustion(fight, level, count):
    fight.do(f"track exhaustion {level}")
    edges = [fight.json(f"roll {check}").get("edge") for check in ("dex", "dex-save", "torch")]
    assert edges == ["disadvantage"] * count + [None] * (3 - count)
    assert ("half speed" in fight.text("roll dex")) == (level > 1)


def test_cancelled_advantage_names_both_sources(fight):
    fight.do("gain Poisoned; gain Helped")
    assert "Advantage (Helped) and disadvantage (Poisoned) cancel." in fight.text("roll dex")


def test_fire_stops_regeneration_unless_it_is_taken_back(fight):
    def is_stopped(troll=None):
        return (troll or sheet(fight, "brute")).features.regeneration.is_stopped

    fight.hand_edit("brute.json", features={"regeneration": {"hp": 10, "stopped_by": ["fire"]}})
    fight.do("roll torch vs brute -c brann --faces 15")
    assert is_stopped()
    fight.do("verdict miss -c brann")
    assert not is_stopped()
    assert is_stopped(with_damage_types(sheet(fight, "brute"), ["fire"]))
    assert not is_stopped(with_damage_types(sheet(fight, "brute"), ["cold"]))


def test_the_preview_of_a_save_names_its_condition_and_magic_resistance(nsbu):
    prompt = Prompt(nsbu.folder)
    prompt.do("new wizard Wyn", "add mummy", "add imp")
    assert "Frightened on a failure" in prompt.preview("mummy dreadful glare vs wyn")
    assert "with Magic Resistance" in prompt.preview("wyn shatter vs imp")
