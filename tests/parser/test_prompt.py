"""What the prompt does besides turning one line into requests."""

import re

import pytest

from nsbu_cli import Referee
from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.completion import completions
from nsbu_cli.parser.scope import Scope
from tests.support.driver import has


@pytest.fixture
def complete(shared_table):
    return lambda text, game="5e": completions(text, GRAMMAR, Scope(shared_table(game).roster()))


@pytest.fixture
def table(new_table):
    return new_table("5e")


def hp(table, *names):
    return [table.sheet(name).counters["hp"].value for name in names]


def test_after_a_name_come_attacks_and_then_the_best_checks(complete):
    offers = [*complete("pip ").items()]
    assert offers[:2] == [("rapier", "+4, 1d8+2 piercing"), ("shortbow", "+4, 1d6+2 piercing")]
    assert dict(offers[2:4]) == {"stealth": "d4 +6", "sleight-of-hand": "d4 +6"}
    assert len(offers) >= 8
    assert all(description for _, description in offers[:8])


def test_after_an_attack_the_other_side_comes_first(complete):
    assert {*[*complete("pip rapier vs ")][:3]} == {"goblin-1", "goblin-2", "ogre"}
    assert {*[*complete("ogre greatclub vs ")][:4]} == {"brann", "pip", "sera", "wyn"}
    assert complete("pip rapier vs ")["ogre"] == "villain, hp 59/59"


@pytest.mark.parametrize(
    ("game", "text", "first"),
    [
        ("5e", "pi", "pip"),
        ("5e", "pip ste", "stealth"),
        ("5e", "pip is poi", "poisoned"),
        ("5e", "pip stealth 15 ad", "adv"),
        ("5e", "tick ", "alarm"),
        ("5e", "brann takes 2, then pip ra", "rapier"),
        ("flux", "ana stunts har", "hard"),
        ("classic", "jen gains burg", "burglar"),
    ],
)
def test_the_likeliest_completion_comes_first(complete, game, text, first):
    offers = [*complete(text, game)]
    assert offers[0] == first
    assert all(word.startswith(text.rpartition(" ")[2]) for word in offers)


@pytest.mark.parametrize(
    ("game", "wanted", "unwanted"),
    [
        ("5e", ["brann stealth 12", "brann longsword vs goblin-1", "give pip 2"], "injure brann"),
        ("flux", ["ana stunts hard", "fight vs ana", "give bo 2"], "goblin"),
        ("classic", ["jen stunts 6", "brawl vs jen", "injure jen"], "hard"),
    ],
)
def test_help_shows_lines_that_the_table_understands(new_table, game, wanted, unwanted):
    prompt = new_table(game)
    text = prompt.do("help")["help"]
    assert [each for each in wanted if each not in text] == []
    assert unwanted not in text
    lines = [re.split(" {2,}", row)[0] for row in text.partition("\n\n")[0].splitlines()]
    assert [line for line in lines if isinstance(prompt.parse(line), Refusal)] == ["1"]


@pytest.mark.parametrize(
    ("word", "command"),
    [
        *(("give", "award"), ("grant", "award"), ("kill", "remove"), ("tick", "clock")),
        *(("attack", "roll"), ("attacks", "roll"), ("purchase", "buy"), ("rename", "edit")),
        *(("bandage", "heal"), ("end session", "end-session"), ("spend", "spend-tokens")),
    ],
)
def test_help_finds_a_command_by_any_of_its_verbs(table, word, command):
    summary = GRAMMAR.signatures[command.replace("-tokens", "").replace("-", "_")].summary
    text = table.do(f"help {word}")["help"]
    assert text.startswith(summary.strip())
    assert word.removesuffix("s") in text.partition("Forms:")[2].replace("-", " ")


def test_help_refuses_an_unknown_word(table):
    assert "There is no command 'xyzzy'" in table.enter("help xyzzy")["error"]


def test_again_repeats_the_last_change_and_skips_lookups(table):
    table.do("pip takes 2, wyn takes 3", "party", "again")
    assert hp(table, "pip", "wyn") == [20, 11]


def test_again_rolls_new_dice_for_whoever_is_named(table):
    table.do("pip stealth 15 faces 2")
    answer = table.do("wyn again")
    has(answer, character="Wyn", check="stealth", dc=15)
    assert not answer.get("real_dice")


def test_again_for_one_character_after_a_group_roll(table):
    table.do("everyone stealth 12")
    has(table.do("wyn again"), character="Wyn", check="stealth", dc=12)


@pytest.mark.parametrize("line", ["again", "no wait, that was 11"])
def test_the_first_line_has_nothing_to_go_back_to(table, line):
    has(table.enter(line), error="There is no earlier line to repeat or correct.", suggestions=[])


def test_a_new_dc_keeps_the_dice(table):
    has(table.do("pip stealth 15 faces 2"), total=8, passed=False)
    has(table.do("actually dc 6"), character="Pip", total=8, dc=6, passed=True)


def test_a_new_difficulty_keeps_the_dice(new_table):
    corrected = new_table("flux").do("bo stunts easy faces 3", "make that hard")
    direct = new_table("flux").do("bo stunts hard faces 3")
    has(corrected, **{key: direct[key] for key in ("character", "total", "dc", "passed", "tokens")})


def test_a_corrected_check_replaces_the_roll(table):
    table.do("pip stealth 15 faces 2")
    has(table.do("make that acrobatics"), character="Pip", check="acrobatics", dc=15, bonus=4)


def test_a_corrected_amount_replaces_the_first(table):
    table.do("pip takes 7 fire damage", "no wait, that was 11")
    assert hp(table, "pip") == [13]
    table.do("no wait, that was 3")
    assert hp(table, "pip") == [21]


def test_a_corrected_name_moves_the_change(table):
    table.do("pip takes 7", "sorry, that was wyn")
    assert hp(table, "pip", "wyn") == [24, 10]


def test_a_correction_leaves_another_programs_later_change_alone(table):
    table.do("pip takes 7")
    Referee(table.folder).track("hp", "-1", character="wyn")
    assert "error" in table.enter("no wait, that was 11")
    assert hp(table, "pip", "wyn") == [17, 16]


def test_a_comment_gets_no_answer_and_keeps_the_choices(table):
    assert table.enter("pip takes 5 fier damage")["suggestions"] == ["pip takes 5 fire damage"]
    assert table.enter("# pip takes 9") is None
    assert table.enter("  #pip takes 9") is None
    table.do("1")
    assert hp(table, "pip") == [19]


def test_several_commands_answer_with_results(table):
    answer = table.do("pip stealth 5 faces 2, then wyn arcana 9 faces 1")
    assert [*answer] == ["results"]
    rolls = [(each["character"], each["total"], each["passed"]) for each in answer["results"]]
    assert rolls == [("Pip", 8, True), ("Wyn", 5, False)]
    assert "results" not in table.do("pip stealth 5")


def test_undo_takes_a_count(table):
    table.do("pip takes 1", "pip takes 2", "pip takes 4", "undo 2")
    assert hp(table, "pip", "goblin 2") == [23, 7]


def test_explain_says_that_a_lookup_changes_nothing(table):
    assert table.preview("explain ogre hp").startswith("Shows")


def test_a_bare_lookup_is_for_every_hero(table):
    passives = {e["character"]: e["total"] for e in table.do("passive perception")["passives"]}
    assert passives == {"Brann": 13, "Pip": 12, "Sera": 12 - 5, "Wyn": 11}  # Sera is poisoned.
    readings = {each["character"]: each["value"] for each in table.do("hp")["readings"]}
    assert readings == {"Brann": 18, "Pip": 24, "Sera": 24, "Wyn": 17}


@pytest.mark.parametrize(
    ("whose", "notices"),
    [
        ("brann", {"Brann": True}),
        ("wyn's", {"Wyn": False}),
        ("", {"Brann": True, "Pip": False, "Sera": False, "Wyn": False}),
        ("everyone's", {"Brann": True, "Pip": False, "Sera": False, "Wyn": False}),
    ],
)
def test_against_passive_perception_only_the_villain_rolls(table, whose, notices):
    before = table.sheet("wyn"), table.sheet("pip"), table.sheet("brann").tokens
    answer = table.do(f"ogre stealth vs {whose} passive perception faces 13")
    has(answer, character="Ogre", total=12)
    assert {each["character"]: each["notices"] for each in answer["passives"]} == notices
    assert (table.sheet("wyn"), table.sheet("pip"), table.sheet("brann").tokens) == before


@pytest.mark.parametrize(
    ("game", "line", "targets"),
    [
        ("flux", "krull fight vs ana and nyx", ["Ana", "Nyx"]),
        ("classic", "krull brawl vs jen and vic", ["Jen", "Vic"]),
    ],
)
def test_an_attack_on_several_targets_is_a_contest_with_each(new_table, game, line, targets):
    prompt = new_table(game)
    before = prompt.state()
    contests = prompt.do(line)["results"]
    sides = [(each["character"], each["against"]["character"]) for each in contests]
    assert sides == [("Krull", target) for target in targets]
    prompt.do("undo")
    assert prompt.state() == before


def test_the_party_keeps_its_treasure_together(table):
    sheets, _ = table.state()
    assert table.do("party finds 120 gp")["counters"]["gp"] == {"value": 120}
    assert table.do("the party pays 20 gp")["counters"]["gp"] == {"value": 100}
    assert table.state()[0] == sheets


@pytest.mark.parametrize(
    ("game", "line"),
    [
        ("flux", "give bo 2 tokens for the betrayal"),
        ("5e", "pip takes 5 because of the betrayal"),
        ("5e", "everyone takes 5 from the betrayal"),
        ("classic", "injure jen because of the betrayal"),
    ],
)
def test_a_reason_is_in_the_log_and_players_do_not_see_it(new_table, nsbu, game, line):
    prompt = new_table(game)
    before = prompt.players_view().latest_entry_id
    prompt.do(line)
    assert "the betrayal" in " ".join(nsbu.text(["log", "--dir", prompt.folder]).split())
    view = prompt.players_view()
    assert view.latest_entry_id != before
    assert "betrayal" not in repr(view)
    assert "betrayal" not in nsbu.text(["recap", "--dir", prompt.folder])


def test_the_referee_reads_a_phrase(table):
    phrase = "stealth 15 +2 past the guards"
    roll = Referee(table.folder).roll(phrase, character="pip", faces=[2]).record
    assert (roll.character, roll.check, roll.dc, roll.total) == ("Pip", "stealth", 15, 10)
    assert roll.note == "past the guards"


def test_the_referee_reads_a_contest(new_table):
    contest = Referee(new_table("classic").folder, "jen").roll("sneak vs krull wits").record
    sides = [(roll.character, roll.check) for roll in (contest, contest.against)]
    assert sides == [("Jen", "sneak"), ("Krull", "wits")]


def test_the_referee_keeps_a_phrase_secret(table):
    before = table.players_view().latest_entry_id
    assert Referee(table.folder, "pip").roll("stealth 15 gm only").record.secret
    assert table.players_view().latest_entry_id == before


@pytest.mark.parametrize(
    "phrase", ["stealth 15 avd", "stealth vs zorblax", "not stealth 15", "stealth 15; end session"]
)
def test_the_referee_refuses_a_bad_phrase(table, phrase):
    before = table.state()
    with pytest.raises(Refusal):
        Referee(table.folder, "pip").roll(phrase)
    assert table.state() == before


def test_a_phrase_casts_a_spell_once_for_all_its_targets(table):
    table.do("wyn edit --attack 'scorching ray=+4,2d6'")
    result = Referee(table.folder, "wyn").roll("scorching-ray vs goblin 1 and ogre", seed=1)
    assert len(result.rolls) == 3
