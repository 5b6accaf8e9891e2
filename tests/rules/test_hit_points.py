"""Hit points: changes to earlier rolls, death and revival, and reserved counter names."""

import json
import re
import tempfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli import Referee, Refusal
from nsbu_cli.actions.framework.context import Actor
from nsbu_cli.actions.framework.dispatch import perform
from nsbu_cli.common import limits
from nsbu_cli.common.requests import request
from tests.support.driver import has


@pytest.fixture
def fight(nsbu):
    nsbu.do("new-character Cy --attack axe=+5,7; villain Ogre --hp 10 --ac 15 --attack club=+5,6")
    nsbu.do("new-character Brann --attack sword=+5,6 --hp 12 --ac 15 --tokens 2")
    return nsbu


def vitals(nsbu, who="brann"):
    sheet = nsbu.json(f"show {who}")
    return sheet["counters"]["hp"]["value"], *sheet["death_saves"].values(), sheet["stable"]


def tap(nsbu, action, **values):
    return perform(request(action, "Brann", **values), nsbu.folder, Actor.PLAYER)


def test_a_spend_after_a_heal(fight):
    fight.do("roll dex-save 3 --damage 10 --faces 2; track hp +8; spend-tokens pass")
    assert vitals(fight)[0] == 12


def test_a_late_miss_after_another_hit_revives_the_villain_and_a_hit_downs_it_again(fight):
    fight.do("roll sword vs ogre --faces 15; roll axe vs ogre --faces 15 -c cy")
    assert "Ogre is up again" in fight.text("verdict miss -c brann")
    assert vitals(fight, "ogre")[0] == 3
    has(fight.json("verdict hit -c brann"), fells=True)
    assert vitals(fight, "ogre")[0] == 0


def test_only_the_hit_that_downs_a_target_reports_it_when_judged_again(fight):
    fight.do("roll sword vs ogre --faces 15; roll axe vs ogre --faces 15 -c cy")
    assert "fells" not in fight.json("verdict hit -c brann")
    has(fight.json("verdict hit -c cy"), fells=True)


def attack(face, by="imp"):
    def roll(table):
        sheet = table.show("brann").sheet  # At range, Unconscious and Prone cancel.
        dice = 2 if sheet.is_at_zero_hp != bool(sheet.effects) else 1
        return table.roll("club vs brann", character=by, faces=[face] * dice)

    return roll


BETWEEN = st.lists(
    st.one_of(
        st.integers(-14, 9).map(lambda n: lambda t: t.track("hp", f"{n:+}", character="brann")),
        st.integers(0, 8).map(lambda n: lambda t: t.track("hp", n, character="brann")),
        st.integers(1, 9).map(lambda n: lambda t: t.track("hp", f"+{n}", who="heroes")),
        st.integers(8, 16).map(lambda n: lambda t: t.edit(character="brann", hp=n)),
        st.sampled_from([2, 15, 20]).map(attack),
        st.just(lambda table: table.rest(who="heroes")),
    ),
    max_size=5,
)


def played(start, roll, between, late):
    with tempfile.TemporaryDirectory() as folder:
        table = Referee(folder)
        table.new_character("Brann", hp=12, ac=15)
        for name in ("Ogre", "Imp"):
            table.villain(name, attacks={"club": "+5,5d1+1,ranged"})
        table.track("hp", start, character="brann")
        roll(table)
        for step in between:
            with suppress(Refusal):  # Only damage to the fallen is refused, and it does nothing.
                step(table)
        late(table)
        sheet = table.show("brann").sheet
        return sheet.hp_state, sheet.effects


@settings(max_examples=80)
@given(st.sampled_from([0, 3, 6, 12]), st.sampled_from(["ogre", "brann"]), st.booleans(), BETWEEN)
def test_a_late_verdict_gives_what_a_plain_replay_does(start, roller, passes, between):
    def rolling(passed):
        faces = [15 if passed else 2]
        if roller == "ogre":
            return attack(faces[0], by="ogre")
        if start == 0:
            return lambda table: table.roll("death-save", character="brann", faces=faces)
        dc = 1 if passed else 9
        return lambda table: table.roll("con-save", character="brann", dc=dc, damage=9, faces=[2])

    def verdict(table):
        nonlocal final
        if (start, roller) == (0, "brann") and not table.show("brann").sheet.open_roll:
            final = not passes  # Healing has settled the death save.
        else:
            table.verdict("pass" if passes else "fail", character=roller)

    final = passes
    late = played(start, rolling(not passes), between, verdict)
    assert late == played(start, rolling(final), between, lambda table: None)


def test_a_late_miss_replays_the_death_saves_that_followed(fight):
    fight.do("track hp 6; roll club vs brann -c ogre --faces 15; roll death-save --faces 5")
    assert vitals(fight) == (0, 0, 1, False)
    fight.do("verdict miss -c ogre")
    assert vitals(fight) == (6, 0, 0, False)


def test_a_hand_edit_survives_a_late_change(fight):
    fight.do("roll sword vs ogre --faces 15")
    fight.hand_edit("ogre.json", counters={"hp": "9/20", "ac": 15})
    fight.do("verdict miss")
    assert fight.json("show ogre")["counters"]["hp"] == {"value": 9, "max": 20}


def test_a_sheet_keeps_events_only_while_their_roll_is_open(fight):
    def is_kept():
        return "hp_log" in json.loads((fight.folder / "ogre.json").read_bytes())

    fight.do("track hp -1 -c ogre")
    assert not is_kept()
    fight.do("roll sword vs ogre --faces 2; track hp -1 -c ogre")
    assert is_kept()
    fight.do("roll dex --faces 1; track hp -1 -c ogre")
    assert not is_kept()


def test_past_the_limit_a_late_change_is_refused(fight, monkeypatch):
    monkeypatch.setattr(limits, "HP_EVENTS", 2)
    fight.do("roll sword vs ogre --faces 2; track hp -1 -c ogre; track hp -1 -c ogre")
    assert "too late" in fight.refused("verdict hit")
    assert vitals(fight, "ogre")[0] == 8


def test_a_hit_stored_by_format_3_is_still_taken_back(fight):
    fight.do("roll sword vs ogre --faces 15")
    sheet = Referee(fight.folder).show("brann").sheet
    stored = sheet.with_open_roll(
        sheet.open_roll.changed(landed=None, dealt=(6, -6, 0, 0))
    ).open_roll
    fight.hand_edit("brann.json", format=3, open_roll=stored.model_dump(exclude_defaults=True))
    fight.hand_edit("ogre.json", hp_log=None)
    fight.do("verdict miss")
    assert vitals(fight, "ogre")[0] == 10


@pytest.fixture
def fallen(fight):
    fight.do("track hp 0" + "; roll death-save --faces 5" * 3 + "; end-scene")
    return fight


@pytest.mark.parametrize("line", ["rest --all", "track hp +5 --who brann,ogre", "edit --hp 40"])
def test_no_rest_or_group_revives(fallen, line):
    fallen.text(line)
    assert vitals(fallen) == (0, 0, 3, False)


@pytest.mark.parametrize("line", ["rest", "roll dex-save 5", "roll death-save", "ask stealth 5"])
def test_the_fallen_neither_rest_nor_roll(fallen, line):
    assert "failed three death saves" in fallen.refused(line)


def test_no_phone_revives(fallen):
    with pytest.raises(Refusal, match="Only the GM"):
        tap(fallen, "track", name="hp", by=1)


@pytest.mark.parametrize(
    ("line", "after"), [("stabilize", (0, 0, 0, True)), ("track hp +2", (2, 0, 0, False))]
)
def test_the_gm_revives_by_name(fallen, line, after):
    fallen.do(line)
    assert vitals(fallen) == after


@pytest.mark.parametrize(
    ("start", "damage", "failures"), [(5, 16, 0), (5, 17, 3), (0, 11, 1), (0, 12, 3)]
)
def test_massive_damage(fight, start, damage, failures):
    fight.do(f"track hp {start}; track hp -{damage}")
    assert vitals(fight) == (0, 0, failures, False)
    fight.do(f"undo; roll con-save 9 --damage {damage} --faces 1")
    assert vitals(fight) == (0, 0, failures, False)


def test_becoming_stable_clears_both_counts_and_damage_starts_them_again(fight):
    fight.do("track hp 0; roll death-save --faces 1" + "; roll death-save --faces 12" * 3)
    assert vitals(fight) == (0, 0, 0, True)
    fight.do("track hp -1")
    assert vitals(fight) == (0, 0, 1, False)


def test_a_hero_who_was_stored_as_stable_has_no_old_failures(nsbu):
    nsbu.seat("Brann", format=3, counters={"hp": "0/9"}, death_saves={"passes": 3, "failures": 2})
    assert vitals(nsbu)[3]
    nsbu.do("track hp -1")
    assert vitals(nsbu) == (0, 0, 1, False)


def test_only_the_dying_make_death_saves(fight):
    assert "is not dying" in fight.refused("roll death-save")
    with pytest.raises(Refusal, match="is not dying"):
        tap(fight, "roll", check="death-save")
    rolls = fight.do("track hp 0; roll death-save --all")["rolls"]
    assert [roll["character"] for roll in rolls] == ["Brann"]


def test_a_phones_counter_stops_at_zero_with_no_death_save(fight):
    tap(fight, "track", name="hp", by=-99)
    assert vitals(fight) == (0, 0, 0, False)


@pytest.mark.parametrize(("before", "after"), [("11/30", 19), ("0/30", 0), ("30/30", 38)])
def test_a_new_maximum_keeps_the_damage(fight, before, after):
    assert fight.do(f"track hp {before}; edit --hp 38")["counters"]["hp"] == {
        "value": after,
        "max": 38,
    }


def test_a_lower_maximum_downs_nobody(fight):
    assert fight.do("track hp 3; edit --hp 5")["counters"]["hp"] == {"value": 1, "max": 5}


def test_new_scores_name_the_attacks_that_they_could_not_move(fight):
    fight.do("edit --attack bow=dex,+2,1d6")
    warning = fight.run("edit --scores 18,14,10,10,10,10").err
    assert ("sword" in warning, "bow" in warning) == (True, False)
    assert "sword" not in fight.run("edit --level 5").err


@pytest.mark.parametrize(
    ("edge", "faces", "new", "kept"),
    [("adv", "9,4", 2, 9), ("adv", "9,4", 12, 12), ("dis", "9,4", 15, 9), ("dis", "9,4", 6, 6)],
)
def test_heroic_inspiration_rerolls_one_die(fight, edge, faces, new, kept):
    fight.do(f"gain heroic inspiration; roll sword 30 {edge} --faces {faces}")
    assert fight.json(f"invoke heroic --faces {new}")["chain"][0]["face"] == kept


@pytest.mark.parametrize(("edge", "chance"), [("adv", "11/20"), ("dis", "0")])
def test_heroic_inspirations_offered_chance_counts_one_die(fight, edge, chance):
    roll = fight.do(f"edit --tokens 0; gain heroic inspiration; roll sword 15 {edge} --faces 9,4")
    assert ([offer["chance"] for offer in roll["offers"]] or ["0"]) == [chance]


@pytest.mark.parametrize(
    ("words", "real"),
    [
        ("stress 2", {"stress": 2}),
        ("Stress +1", {"stress": 1}),
        ("tokens 3", {"tokens": 3}),
        ("flux tokens +3", {"tokens": 3}),
        ("injury moderate", {"injury": "moderate"}),
        ("injuries +1", {"injury": "mild"}),
    ],
)
def test_a_counter_cannot_imitate_a_built_in_value(nsbu, words, real):
    has(nsbu.do(f"new-character Nyx --rules flux; track {words}"), counters={}, **real)


def test_a_phone_cannot_gain_tokens_with_track(fight):
    with pytest.raises(Refusal, match="no counter"):
        tap(fight, "track", name="tokens", by=5)


@pytest.mark.parametrize(
    ("start", "damage", "is_massive"),
    [("hp 1", 13, True), ("hp 1", 12, False), ("hp 0", 12, True), ("hp 0", 11, False)],
)
def test_the_reply_names_massive_damage(fight, start, damage, is_massive):
    fight.do(f"track {start}")
    reply = fight.text(f"roll con-save 9 --damage {damage} --faces 1")
    assert ("Massive damage" in reply) == is_massive
    assert "Temporary" not in reply
    assert fight.json("show brann")["counters"]["hp"] == {"value": 0, "max": 12}


@pytest.mark.parametrize(("face", "damage"), [(1, 1), (5, 2)])
def test_an_ordinary_third_failure_is_not_called_massive_damage(fight, face, damage):
    fight.do(f"track hp 0; roll death-save --faces {face}; edit ogre --attack jab=+5,{damage}")
    reply = fight.text("roll jab vs brann --faces 15,15 -c ogre")
    assert (vitals(fight), "Massive" in reply) == ((0, 0, 3, False), False)


def test_the_reply_to_a_hit_says_what_temporary_hit_points_took(fight):
    fight.do("track temp-hp 9")
    assert "Temporary hit points take 6." in fight.text("roll club vs brann --faces 15 -c ogre")


def test_becoming_stable_keeps_the_maximum_and_temporary_hit_points(fight):
    fight.do("track hp 0; track temp-hp 4; stabilize")
    counters = fight.json("show brann")["counters"]
    assert (counters["hp"], counters["temp-hp"]) == ({"value": 0, "max": 12}, {"value": 4})


def test_damage_beyond_temporary_hit_points_is_a_failed_death_save(fight):
    fight.do("track hp 0; track temp-hp 2; track hp -3")
    assert vitals(fight) == (0, 0, 1, False)


def test_temporary_hit_points_edited_by_hand_survive_a_late_change(fight):
    fight.do("roll sword vs ogre --faces 15")
    fight.hand_edit("ogre.json", counters={"hp": "4/10", "ac": 15, "temp-hp": 3})
    fight.do("verdict miss")
    assert fight.json("show ogre")["counters"]["temp-hp"] == {"value": 3}


def test_a_late_miss_takes_back_only_the_latest_of_two_hits(fight):
    fight.do("track hp 30/30 -c ogre; roll sword vs ogre --faces 15; roll sword vs ogre --faces 15")
    fight.do("verdict miss")
    assert vitals(fight, "ogre")[0] == 24


def test_a_failed_death_save_stored_by_format_3_is_still_taken_back(fight):
    fight.do("track hp 0; roll death-save --faces 5")
    sheet = Referee(fight.folder).show("brann").sheet
    stored = sheet.with_open_roll(sheet.open_roll.changed(landed=None, dealt=(0, 0, 0, 1)))
    roll = stored.open_roll.model_dump(exclude_defaults=True)
    fight.hand_edit("brann.json", format=3, open_roll=roll, hp_log=None)
    fight.do("verdict pass")
    assert vitals(fight) == (0, 1, 0, False)


def test_a_first_maximum_keeps_hit_points_that_had_none(fight):
    sheet = fight.do("new-character Oz; track hp 5; edit --hp 9")
    assert sheet["counters"]["hp"] == {"value": 9, "max": 9}


def known_to_players(nsbu):
    known = Referee(nsbu.folder).show("brann").sheet.without_secret_saves.hp_state
    return known.hp, known.passes, known.failures


def test_each_reveal_shows_one_more_secret_death_save(fight):
    fight.do("track hp 0")
    for face in (5, 12, 12):
        fight.do(f"roll death-save --secret --faces {face}")
    assert known_to_players(fight) == (0, 0, 0)
    for known in ((0, 1, 0), (0, 2, 0), (0, 2, 1)):
        fight.do("reveal")
        assert known_to_players(fight) == known


def test_the_end_of_the_scene_shows_every_secret_death_save(fight):
    fight.do("track hp 0" + "; roll death-save --secret --faces 5" * 2 + "; end-scene")
    assert known_to_players(fight) == (0, 0, 2)


def test_players_see_damage_that_follows_secret_death_saves(fight):
    fight.do("track hp 0; roll death-save --secret --faces 5; track hp -1")
    assert (vitals(fight), known_to_players(fight)) == ((0, 0, 2, False), (0, 0, 1))


def test_a_death_save_takes_no_verdict_after_healing(fight):
    fight.do("track hp 0; roll death-save --faces 5; track hp +3")
    assert "no roll that can still be changed" in fight.refused("verdict pass")
    assert vitals(fight) == (3, 0, 0, False)


def test_a_phones_counter_takes_temporary_hit_points_first(fight):
    fight.do("track temp-hp 2")
    tap(fight, "track", name="hp", by=-3)
    assert vitals(fight)[0] == 11


def test_a_late_hit_replays_the_long_rest_that_followed(fight):
    fight.do("track hp 1 -c ogre; roll sword vs ogre --faces 2; rest ogre; verdict hit -c brann")
    assert vitals(fight, "ogre")[0] == 10


def test_damage_to_the_stored_events_does_not_lock_a_sheet(fight):
    fight.hand_edit("brann.json", hp_log={"start": "torn"})
    assert vitals(fight)[0] == 12


def test_a_new_maximum_keeps_the_damage_in_a_game_without_hit_points(nsbu):
    sheet = nsbu.do("new-character Nyx --rules flux --hp 9; track hp -4; edit --hp 12")
    assert sheet["counters"]["hp"] == {"value": 8, "max": 12}


def test_a_late_verdict_keeps_the_defences_of_the_time_of_the_hit(fight):
    fight.do("edit --attack 'torch=+5,6 fire'; roll torch vs ogre --faces 2")
    fight.do("edit ogre --resists fire; verdict hit -c brann")
    assert vitals(fight, "ogre")[0] == 4


def test_setting_zero_again_keeps_the_failed_death_saves(fight):
    fight.do("track hp 0; roll death-save --faces 5; track hp 0")
    assert vitals(fight) == (0, 0, 1, False)


def test_hit_points_with_no_maximum_can_be_healed(fight):
    assert fight.do("new-character Oz; track hp 5; track hp +2")["counters"]["hp"] == {"value": 7}


def store_as_format_3(nsbu, dealt):
    sheet = Referee(nsbu.folder).show("brann").sheet
    roll = sheet.with_open_roll(sheet.open_roll.changed(landed=None, dealt=dealt)).open_roll
    stored = roll.model_dump(exclude_defaults=True)
    nsbu.hand_edit("brann.json", format=3, open_roll=stored, hp_log=None)


def test_a_passed_death_save_stored_by_format_3_is_still_taken_back(fight):
    fight.do("track hp 0; roll death-save --faces 15")
    store_as_format_3(fight, (0, 0, 1, 0))
    fight.do("verdict fail")
    assert vitals(fight) == (0, 0, 1, False)


def test_taking_back_a_hit_stored_by_format_3_stops_at_the_maximum(fight):
    fight.do("roll sword vs ogre --faces 15; track hp +4 -c ogre")
    store_as_format_3(fight, (6, -6, 0, 0))
    fight.hand_edit("ogre.json", hp_log=None)
    fight.do("verdict miss")
    assert vitals(fight, "ogre")[0] == 10


def test_players_see_damage_at_zero_cost_a_death_save_after_a_secret_death(fight):
    fight.do("track hp 0; roll death-save --secret --faces 1; roll death-save --secret --faces 5")
    fight.do("track hp -1")
    assert known_to_players(fight) == (0, 0, 1)


def test_healing_misses_a_hero_whom_damage_and_a_secret_death_save_killed(fight):
    fight.do("track hp 0; roll death-save --secret --faces 1; track hp -1")
    fight.do("track hp +5 --who brann,ogre")
    assert known_to_players(fight) == (0, 0, 1)


def test_a_long_rest_restores_all_hit_points_and_ends_temporary_ones(fight):
    fight.do("track hp 3/20; track temp-hp 4")
    counters = fight.do("rest; show")["counters"]
    assert (counters["hp"]["value"], "temp-hp" in counters) == (20, False)


def test_a_new_maximum_leaves_a_hero_at_zero(fight):
    fight.do("track hp 0; edit --hp 90")
    assert vitals(fight)[0] == 0


def test_a_damaged_hit_point_log_does_not_lock_a_sheet(fight):
    fight.do("track hp 7")
    fight.hand_edit("brann.json", hp_log={"start": "nonsense"})
    fight.do("track hp -2")
    assert vitals(fight)[0] == 5


def test_typed_extra_damage_does_not_give_its_type_to_an_untyped_attack(fight):
    fight.do("edit -c ogre --immune fire; roll sword vs ogre --faces 15")
    has(fight.json("amend --extra '3 fire'"), damage=6)


def test_immunity_and_vulnerability_are_named_in_the_steps(fight):
    fight.do("edit --attack torch='+5,2 fire' --attack rime='+5,2 cold'")
    fight.do("edit -c ogre --vulnerable fire --immune cold")
    for attack, damage, word in (("torch", 4, "vulnerable"), ("rime", 0, "immune")):
        roll = fight.json(f"roll {attack} vs ogre --faces 15")
        assert (roll["damage"], word in re.findall(r"\w+", roll["damage_steps"][0])) == (
            damage,
            True,
        )
