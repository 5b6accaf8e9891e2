"""What the terminal says about fights, contests and clocks."""

import pytest

from nsbu_cli.rules.sheets.effects import parse_effect
from nsbu_cli.views.effect_sentences import describe_effect


@pytest.fixture
def say(nsbu):
    nsbu.play("new cleric Pip", "new fighter Brann", "add an ogre", 'villain "adult red dragon"')

    def say(*lines):
        assert [answer for answer in nsbu.play(*lines[:-1]) if "error" in answer] == []
        return nsbu.text("play", lines[-1])

    return say


@pytest.mark.parametrize("line", ["party", "show brann", "brann ac"])
def test_ac_includes_the_spells_in_effect(say, line):
    assert "ac 20 (base 18)" in say("pip casts shield of faith on brann", line)
    assert "vs AC 20" in say("ogre attacks brann faces 2")
    assert "base" not in say("pip casts bless on brann", line)


@pytest.mark.parametrize("line", ["log", "show ogre"])
def test_an_attack_is_against_ac(say, line):
    assert "vs AC 18" in say("ogre attacks brann faces 2", line)


def test_an_open_contest_is_against_the_other_side(say):
    contest = "roll athletics vs brann -c pip --faces 1 --their-faces 2"
    assert "Open roll: Athletics 2 vs Brann's 6" in say(contest, "show pip")


@pytest.mark.parametrize("rival", ["brann perception", "ogre"])
def test_a_contest_that_is_answered_at_once_has_one_winner(say, rival):
    shown = say(f"ask pip stealth vs {rival}", "answer all")
    assert shown.startswith("Contest · 2 rolls\n")
    assert (shown.count(" wins."), shown.count("passed"), shown.count("DC")) == (1, 0, 0)


def test_a_settled_contest_lists_who_wins(say):
    answers = ("pip answer faces 1", "brann answer faces 3")
    shown = say("ask pip stealth vs brann perception", *answers, "ask")
    assert "loses · Brann 6 wins" in shown


@pytest.mark.parametrize(
    ("action", "left"),
    [("tail --vs brann", "2 legendary actions"), ("detect", "2"), ("wing --vs brann", "1")],
)
def test_a_legendary_action_says_how_many_are_left(say, nsbu, action, left):
    assert nsbu.run(f"legendary {action} -c dragon").out.count(f"Dragon has {left} ") == 1
    assert "legendary" not in str(nsbu.run("roll tail vs brann -c dragon"))


def test_a_duration_before_turns_says_when_it_counts(say):
    shown = say("ogre is stunned until the end of brann's next turn")
    assert "lasts into the first round, once turns start" in " ".join(shown.split())


def test_a_potion_is_drunk_or_given(say):
    shown = say("pip casts potion", "pip casts potion on brann", "log")
    assert "Pip drinks a Potion of Healing." in shown
    assert "Pip gives Brann a Potion of Healing." in shown


@pytest.mark.parametrize("last", ["brann death save faces 3", "brann takes 1 damage"])
def test_a_hero_has_fallen_after_three_failures(say, last):
    assert "Brann has fallen: three" in say("brann hp 0", "brann death save faces 1", last)


@pytest.mark.parametrize(("dc", "words"), [(12, "DC 12"), (18, "AC 18")])
def test_only_the_targets_own_ac_is_called_its_ac(say, dc, words):
    attack = f"roll greatclub vs brann -c ogre --dc {dc} --faces 2"
    for line in (f"explain {attack}", attack, "log", "show ogre"):
        assert words in say(line)
    assert "vs DC 20" in say("ogre verdict 20")


def test_a_spells_preview_names_its_targets_once(say):
    shown = say("new wizard Wyn", "explain wyn casts fireball on pip and brann")
    assert "Wyn casts Fireball: Pip and Brann roll" in shown
    assert "noted" not in shown


def test_a_spell_without_rules_reports_no_unchanged_sheet(say):
    assert say("pip casts light").startswith("Pip casts Light.\n")


def test_a_new_clock_is_told_from_a_changed_one(say):
    assert say("clock alarm 4") == "New clock: alarm 0/4\n"
    assert say("clock alarm +1") == "Clock: alarm 0/4 → 1/4\n"


def test_a_preview_has_a_singular_subject_for_several_heroes(say):
    assert "each gains Poisoned" in say("explain gain poisoned --rounds 2 --who pip,brann")
    assert "each" not in say("explain award 1 --who pip,brann")


def test_a_duration_outside_turns_waits_for_them(say):
    shown = say("gain prone -c brann --ends-at end", "effects -c brann")
    assert "Once turns start, it ends in the first round." in " ".join(shown.split())


def test_only_a_new_clock_is_called_new(nsbu):
    assert nsbu.text("clock alarm 4").startswith("New clock: alarm 0/4")
    assert nsbu.text("clock alarm --secret") == "Clock: alarm 0/4 (secret)\n"


@pytest.mark.parametrize(
    ("line", "heading"),
    [
        ("track hp -2 -c pip", "Undid the change: Pip hp 20/20 → 18/20"),
        ("gain Prone -c pip", "Undid the change: Pip gains Prone"),
        ("note Hello", "Undid the note: Hello"),
        (
            "villain Imp --count 5 --hp 3",
            "Undid the change: Imp 1 joins the table; Imp 2 joins the table; "
            "Imp 3 joins the table; and 2 more",
        ),
    ],
)
def test_undo_describes_the_change_as_it_was_made(nsbu, line, heading):
    nsbu.do(f"new-character Pip --rules 5e --hp 20; {line}")
    assert " ".join(nsbu.text("undo").split()).startswith(heading)


def test_a_troll_says_why_it_does_not_regenerate(nsbu):
    nsbu.do("new-character Pip --rules 5e --hp 20; villain troll")
    nsbu.play("turns start --order pip,troll", "troll takes 9 fire damage")
    assert "this turn, because it took acid or fire damage." in " ".join(nsbu.text("next").split())


def test_an_ability_says_what_restores_its_uses():
    effect = parse_effect({"name": "Wind", "does": "hp 1d10", "uses": "1/short-rest"})
    assert describe_effect(effect).endswith(" 1 use left. A short rest restores it.")
    spent = effect._replace(uses=3, used=1)
    assert describe_effect(spent).endswith(" 2 of 3 uses left. A short rest restores them.")


def test_undoing_a_timed_effect_does_not_mention_its_duration(nsbu):
    nsbu.do("new-character Pip --rules 5e --hp 20; cast bless --targets pip -c pip")
    assert "Pip: loses Concentrating, loses Bless\n" in nsbu.text("undo")
