"""A line is parsed completely or rejected, and every suggested replacement runs."""

import shutil

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from nsbu_cli.actions.steps.guest_names import validate_guest_name
from nsbu_cli.cli.prompt.line_reading import parse_prompt_line
from nsbu_cli.cli.state import CliState
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.tokens import stem
from nsbu_cli.storage.transactions import Table
from tests.support.driver import has

GOOD = [
    *("jen sneak 6 adv +2", "jen makes a sneak check against a 6", "jen brawl vs krull tough"),
    *("everyone wits 5", "ask jen to roll sneak 8", "nyx tech very hard secret", "2d6+3"),
    *("brann takes 5 fire damage", "brann hp -5", "nyx heals brann for 2d4+2", "long rest"),
    *("brann sword vs ogre adv", "brann dex save 13 damage 2d6", "brann is blessed"),
    *("vic spends 2 tokens", "jen helps vic with 2", "give vic a token", "vic fails"),
    *("nyx takes a moderate injury", "nyx takes 1 stress", "heal goon 2", "goon 1 is dead"),
    *("villain Imp all d8", "add 3 thugs", "new flux hero called Ann", "jen gain burglar"),
    *("nyx buys rope for 2 tokens", "clock Bomb 4", "tick the alarm", "scene The Vault"),
    *("roll initiative", "end session", "undo last roll", "show jen's sheet", "game flux"),
    *("set krull's brawl to d8", "odds jen sneak 8", "secret note he lies", "show the log"),
]


@pytest.fixture
def table(nsbu):
    nsbu.do(
        "new-character Brann --hp 20 --attack sword=+5,1d8; villain Ogre --hp 30 --ac 11;"
        "new-character Nyx --rules flux --tokens 5; new-character Jen --rules classic --tokens 9;"
        "villain Krull; villain Goon --count 2; injure -c goon-2; clock alarm 4;"
        "new-character Vic --rules classic --tokens 6; roll wits 9 --faces 1"
    )
    return nsbu


def requests_for(line, table):
    """What the prompt would ask for, or None if it does not understand the line."""
    try:
        outcome = parse_prompt_line(line, CliState(at_prompt=True, folder=str(table.folder)))
    except Refusal:
        return None
    return outcome.requests if isinstance(outcome, Parsed) else None


def test_a_junk_word_gets_a_line_refused_or_is_shown_as_text(table):
    assert [
        answer for answer in table.play(*(f"explain {x}" for x in GOOD)) if "error" in answer
    ] == []
    lines = [
        " ".join([*words[:place], junk, *words[place:]])
        for words in map(str.split, GOOD)
        for place in range(len(words) + 1)
        for junk in ("blorp", "Zqx")
    ]
    heard = [line for line in lines if requests_for(line, table)]
    for line, answer in zip(heard, table.play(*(f"explain {x}" for x in heard)), strict=True):
        shown = answer.get("heard", "blorp").lower()
        assert "blorp" in shown or "zqx" in shown, (line, shown)


def test_every_suggestion_is_accepted(table, tmp_path):
    start = shutil.copytree(table.folder, tmp_path / "start")
    words = st.sampled_from([*" ".join(GOOD).split(), "blorp", "and", "-1", "it's", '"a b"'])

    def afresh(*lines):
        shutil.rmtree(table.folder)
        shutil.copytree(start, table.folder)
        return table.play(*lines)

    @settings(max_examples=200, phases=[Phase.generate])
    @given(st.sampled_from(GOOD), st.integers(0, 6), st.none() | st.just("") | words)
    def holds(good, place, replacement):
        said = good.split()
        old = said[place % len(said)]
        misspelt = old[:1] + old[2:3] + old[1:2] + old[3:]
        said[place % len(said)] = misspelt if replacement is None else replacement
        line = " ".join(said).strip() or old
        suggestions = afresh(line)[0].get("suggestions", [])
        assert len(suggestions) <= 6
        for number, suggestion in enumerate(suggestions, 1):
            assert " --" not in suggestion
            answer = afresh(line, str(number))[1]
            is_a_further_question = answer.get("error", "").endswith("?") or answer.get(
                "suggestions"
            )
            assert "error" not in answer or is_a_further_question, (line, suggestion)
        offered.extend(suggestions)

    offered = []
    holds()
    assert len(offered) > 30


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("krull attacks jen", ["krull attacks jen with brawl", "krull attacks jen with weapons"]),
        ("jen snaek 8", ["jen sneak 8"]),
        ("jne sneak 8", ["jen sneak 8"]),
        ("goon tough 4", ["goon-1 tough 4", "goon-2 tough 4"]),
        ("jen tries to hack the door dc 10", []),
        ("brann thieves tools 15", []),
        ("jen is dazed until the end of the scene", []),
        ("villain Viper is the boss", []),
        ("end-session episode", []),
    ],
)
def test_a_choice_differs_from_the_line_in_one_argument(table, line, offered):
    before = table.files()
    assert table.play(line)[0]["suggestions"] == offered
    assert table.files() == before


@pytest.mark.parametrize(
    ("said", "plain"),
    [
        ("jen sneak 6 and vic sneak 8", "jen sneak 6; vic sneak 8"),
        ("jen jumps over the gap, stunts 12", 'jen stunts 12 "jumps over the gap"'),
        ("jen wits 8, don't tell her", "jen wits 8 --secret"),
        ("vic gets 2 tokens for a great line", 'vic award 2 --reason "for a great line"'),
        ("brann hp -5 from the explosion", 'brann hp -5 --reason "from the explosion"'),
        ("brann dex save 13 3d6", "brann dex-save 13 --damage 3d6"),
        ("jen rolled a 3 on wits against a 5", "jen wits 5 --faces 3"),
        ("jen tough 12, she rolled a 2", "jen tough 12 --faces 2"),
        ("nyx fight d8 tough d6", "nyx edit --die fight=d8 --die tough=d6"),
        ("bump jen's stunts up a die", "jen edit --die stunts=d6"),
        ("add two more heroes, Dex and Ann Lee", 'new-character Dex; new-character "Ann Lee"'),
        ("how many tokens would he need to pass?", "spend-tokens"),
        ("what were the last 5 rolls", "log --rolls --last 5"),
        ("actually the DC was 12", "amend --dc 12"),
        ("jen drive 15, dice came up 4 then 5", "jen drive 15 faces 4,5"),
        ("krull shoots at jen, weapons against her stunts", "krull weapons vs jen stunts"),
        ("what would it take to pass", "spend-tokens"),
        ("that's it for tonight", "end-session --all"),
    ],
)
def test_a_sentence_does_the_same_as_its_command(table, said, plain):
    first, second = table.play(f"explain {said}", f"explain {plain}")
    assert first["heard"].replace(", ", ",") == second["heard"].replace(", ", ",")


def test_a_number_picks_a_suggestion_once(table):
    _, _, taken, again = table.play("vci gets 2 tokens", "9", "1", "1")
    has(taken, name="Vic", tokens=9)
    assert "no choices" in again["error"]


def test_a_question_is_answered_and_changes_nothing(table):
    before = table.files()
    assert table.play("how's the alarm clock looking") == table.play("alarm")
    assert table.files() == before


def test_a_list_of_new_heroes_is_one_line(table):
    table.play("add heroes Ann, Bob and Cy")
    names = [sheet["name"] for sheet in table.json("party")["characters"]]
    assert names == ["Ann", "Bob", "Brann", "Cy", "Jen", "Nyx", "Vic"]


def test_healing_a_group_skips_the_unhurt(table):
    assert table.json("show goon 2")["injury"]
    table.json("heal goons")
    assert table.json("show goon 2")["injury"] is None


def test_the_suggestions_are_numbered_for_people(table):
    shown = table.run("play", typed="krull attacks jen\n").err
    assert " 2  krull attacks jen with weapons\n" in shown


def test_with_no_name_the_prompt_means_the_table_and_a_shell_the_active_hero(table):
    heroes = ["Brann", "Jen", "Nyx", "Vic"]
    ended, _ = table.play("end-session", "undo")
    assert [sheet["name"] for sheet in ended["characters"]] == heroes
    assert [sheet["name"] for sheet in table.json("end-session")["characters"]] == ["Vic"]


def test_initiative_starts_the_turns_unless_someone_is_named(nsbu):
    nsbu.do("new-character Ann; new-character Bob")
    own, turns = nsbu.play("bob roll initiative", "roll initiative")
    assert (own["character"], len(turns["order"])) == ("Bob", 2)


def test_no_guest_alters_a_line_that_is_not_about_them(table):
    altered = []
    for line in GOOD:
        meant = requests_for(line, table)
        assert meant, line
        for word in {stem(word).title() for word in line.split() if word.islower()}:
            try:
                path = table.seat(validate_guest_name(word, Table(table.folder).read_unlocked()))
            except Refusal:
                continue
            if requests_for(line, table) != meant:
                altered.append((line, word))
            path.unlink()
    assert altered == []


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("villain The Boss", "The Boss"),
        ("add a villain called The Eel", "The Eel"),
        ("hero An", "An"),
        ("new hero Just Jim", "Just Jim"),
        ("new rogue Her Majesty", "Her Majesty"),
        ("add The Fox the rogue", "The Fox"),
    ],
)
def test_a_name_keeps_a_leading_filler_word(nsbu, line, name):
    has(nsbu.play(line)[0], name=name)


def test_a_name_keeps_a_leading_filler_word_from_a_shell(nsbu):
    has(nsbu.json("villain The Boss"), name="The Boss")
