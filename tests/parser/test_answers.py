"""Answering the prompt's questions with a word."""

import pytest

from nsbu_cli.cli.prompt.loop import run_lines
from nsbu_cli.rules.book.loading import hero_names


@pytest.fixture
def at_prompt(new_table, capsys):
    """Enter lines at a prompt that prints text, and return the last one's output."""

    def enter(game, *lines):
        prompt = new_table(game)
        prompt.cli_state.as_json = False
        for line in lines:
            capsys.readouterr()
            run_lines([line], prompt.cli_state)
        return "".join(capsys.readouterr())

    return enter


@pytest.mark.parametrize(
    ("game", "lines", "printed"),
    [
        ("classic", ["jen 12", "stunts"], "Jen · Stunts"),
        ("classic", ["jen 12", "Stu"], "Jen · Stunts"),
        ("classic", ["jen 12", "99", "stunts"], "Jen · Stunts"),
        ("classic", ["krull attacks jen", "with weapons"], "Krull · Weapons"),
        ("5e", ["wyn 12", "dexterity"], "Wyn · Dexterity"),
        ("5e", ["pip attacks", "ogre", "rapier"], "Pip · Rapier"),
        ("5e", ["pip takes 5 fier damage", "fire"], "19/24"),
        ("5e", ["hero Kael hp 9", "kael casts cure wounds on brann", "wisdom"], "Kael casts"),
    ],
)
def test_a_word_answers_the_question(at_prompt, game, lines, printed):
    assert printed in at_prompt(game, *lines)


@pytest.mark.parametrize("between", ["party", "xyzzy"])
def test_another_line_drops_the_question(at_prompt, between):
    assert "Vic · Stunts" in at_prompt("classic", "jen 12", between, "stunts")


def test_a_command_is_not_taken_as_an_abbreviated_answer(at_prompt):
    question = ["hero Undorin", "krull attacks"]
    assert "attacks undorin with" in at_prompt("classic", *question, "undor")
    assert "Undid" in at_prompt("classic", *question, "undo")


def test_a_program_answers_only_with_a_number(new_table):
    prompt = new_table("classic")
    assert prompt.enter("jen 12")["error"] == "Which check?"
    assert prompt.do("stunts")["character"] == "Vic"


def test_each_spellcasting_ability_is_offered(new_table):
    prompt = new_table("5e")
    prompt.do("hero Kael hp 9")
    offered = prompt.enter("kael casts cure wounds on brann")["suggestions"]
    assert [line.split()[-1] for line in offered] == ["int", "wis", "cha"]


def test_a_question_that_no_answer_would_help_gives_the_reason(new_table):
    prompt = new_table("classic")
    answer = prompt.enter("goon 1 and goon 2 attack jen")
    assert answer["error"] == prompt.enter("goon 1 and goon 2 attack jen with brawl")["error"]


def test_a_class_with_no_ready_made_hero_lists_those_that_exist(new_table):
    message = new_table("5e").enter("new paladin Kael")["error"]
    assert [name for name in hero_names() if name.lower() not in message] == []


def test_an_answer_keeps_the_line_secret(at_prompt):
    line = "kael casts sacred flame on ogre gm only"
    assert "Save · secret" in at_prompt("5e", "hero Kael hp 9", line, "wis")


def test_the_attack_is_set_apart_from_an_option_that_follows(at_prompt):
    line = "pip attacks ogre with advantage"
    assert "1  pip attacks ogre with rapier, with advantage\n" in at_prompt("5e", line)
    assert "Advantage (declared)" in at_prompt("5e", line, "rapier")


def test_a_choice_that_leads_to_another_question_is_offered(at_prompt):
    lines = ["hero Kael hp 9", "kael casts sacred flame on gob"]
    assert " 2  kael casts sacred flame on goblin-2\n" in at_prompt("5e", *lines)
    assert "Goblin 2" in at_prompt("5e", *lines, "2", "wis")
