"""Natural phrasing of 5e commands, and the commands suggested for spells."""

import pytest

from tests.rules.test_damage import hp
from tests.support.driver import has


@pytest.fixture
def table(nsbu):
    nsbu.play("new wizard Wyn", "new cleric Mira", "add 2 ghouls", "add a goblin", "add an ogre")
    return nsbu


def typed(table, *lines):
    return table.run("play", "\n".join(lines))


def villains(table):
    return [each["name"] for each in table.json("party")["villains"]]


@pytest.mark.parametrize(
    "line", ["add Tam, a level 4 fighter", "new hero Tam fighter 4", "add Tam the fighter level 4"]
)
def test_a_ready_hero_in_any_order(nsbu, line):
    [tam] = nsbu.play(line)
    assert (tam["name"], tam["from_book"], tam["training"]["level"]) == ("Tam", "Fighter", 4)


@pytest.mark.parametrize(
    ("line", "check"),
    [
        ("ghoul 1 claws wyn", "claws"),
        ("ghoul 2 bites wyn", "bite"),
        ("goblin shoots wyn", "shortbow"),
        ("goblin swings at wyn", "scimitar"),
    ],
)
def test_an_attack_as_a_verb(table, line, check):
    has(table.play(line)[0], check=check, target="Wyn")


def test_sneak_is_still_a_check_where_the_game_has_one(nsbu):
    nsbu.do("new-character Jen --rules classic; new-character Pip --like rogue --rules 5e")
    has(nsbu.play("jen sneak 7 faces 2")[0], check="sneak", dc=7)


def test_oneself_is_a_target_but_not_in_a_note(table):
    blessed, roll = table.play(
        "mira casts bless on wyn and herself", "mira dex 9 throws herself clear"
    )
    assert [each["name"] for each in blessed["characters"]] == ["Mira", "Wyn"]
    has(roll, note="throws herself clear")


def test_one_line_adds_a_list_of_characters(table):
    typed(table, "2 wolves and an owlbear appear", "add heroes Ann, Bo, Cy and Di")
    assert {"Wolf 1", "Wolf 2", "Owlbear"} <= {*villains(table)}
    assert len(table.json("party")["characters"]) == 6


def test_a_program_gets_a_result_for_each_command(table):
    wolves, owlbear = table.play("2 wolves and an owlbear appear")[0]["results"]
    assert (len(wolves["characters"]), owlbear["name"]) == (2, "Owlbear")


def test_a_correction_undoes_the_line_and_runs_it_again(table):
    typed(table, "ogre takes 14 radiant", "oops that was 11 not 14")
    assert hp(table, "ogre") == 48
    typed(table, "wyn takes 5", "oops, that was meant for mira")
    assert (hp(table, "wyn"), hp(table, "mira")) == (17, 19)


def test_a_new_scene_ends_the_old_one(table):
    table.play("mira casts bless on wyn", "scene The Road", "new scene The Crypt")
    party = table.json("party")
    assert party["scene"] == "The Crypt"
    assert [each["name"] for each in party["characters"][1]["effects"]] == ["Second Sight"]
    assert "The Crypt" in table.text("recap")
    table.do("undo")
    assert "Crypt" not in table.text("log --markdown")


def test_the_slain_stay_out_of_the_next_fight(table):
    *_, turns = table.play("goblin takes 7", "kill both ghouls", "init everyone")
    assert sorted(turn["character"] for turn in turns["order"]) == ["Mira", "Ogre", "Wyn"]


def test_one_entry_of_the_catalogue(table):
    [shelf] = table.play("what does paralyzed do")
    assert [each["name"] for each in shelf["effects"]] == ["Paralyzed"]


def test_the_party_is_a_subject_too(table):
    assert len(table.play("party takes a short rest")[0]["characters"]) == 2
