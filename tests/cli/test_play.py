"""The `play` prompt, with its input piped."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.parser.completion import completions
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from nsbu_cli.storage.transactions import Table
from tests.support.driver import PROGRAM, has


@pytest.fixture
def party(vic):
    vic.seat("Jennifer Drips", dice={"dex": 12}, tokens=4)
    vic.seat("Rook", rules="flux")
    vic.json("use vic")
    return vic


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("dex 15", {"character": "Vic", "check": "dex", "dc": 15}),
        ("nsbu roll dex --dc 3", {"dc": 3}),
        ("stealth --adv", {"edge": "advantage"}),
        ("sleight of hand 9", {"check": "sleight-of-hand", "dc": 9}),
        ("jen stealth 20", {"character": "Jennifer Drips", "dc": 20}),
        ("Jennifer Drips dex save", {"character": "Jennifer Drips", "check": "dex-save"}),
        ("rook fight very hard", {"character": "Rook", "dc": 6}),
        ("fight hard -c rook", {"character": "Rook", "dc": 5}),
        ("rook fail tough", {"stress": 1}),
        ("jen show", {"name": "Jennifer Drips"}),
        ("dex --note 'O Brien'", {"note": "O Brien"}),
    ],
)
def test_shorthand(party, line, expected):
    has(party.play(line)[0], **expected)


def test_name_priority_is_commands_then_checks_then_characters(party):
    party.json("edit --check show=cha")
    party.seat("Dex")
    party.seat("Per")
    shown, rolled, theirs, per = party.play("show", "dex 5", "dex stealth", "per wis")
    has(shown, name="Vic")
    has(rolled, character="Vic", check="dex")
    has(theirs, character="Dex", check="stealth")
    has(per, character="Per", check="wis")


def test_each_line_gets_one_answer_and_nothing_is_asked(party):
    refused = [
        "stelth",
        "roll",
        "per",
        "dex --manual",
        "new-character",
        "party --watch",
        "play",
        "7",
        '"',
        "--x",
        "import a\0b",
    ]
    answers = party.play(
        *refused, "", "help", "roll -h", "log --markdown", "end-session", "quit", "dex"
    )
    assert [next(iter(answer)) for answer in answers] == [
        *["error"] * 11,
        "help",
        "help",
        "entries",
        "characters",
    ]
    assert answers[0]["suggestions"] == ["stealth"]


@pytest.mark.parametrize(("line", "key"), [("dex", "total"), ("xyzzy", "error"), ("help", "help")])
def test_a_bot_gets_each_answer_before_it_sends_more(party, monkeypatch, line, key):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "play", "--json"], text=True, **pipes) as play:
        print(line, file=play.stdin, flush=True)
        with ThreadPoolExecutor() as reader, play.stdin:
            assert key in json.loads(reader.submit(play.stdout.readline).result(timeout=30))


def test_a_piped_play_never_takes_a_line_as_an_answer(party):
    result = party.run("play", typed="dex --manual\naward 1\n")
    assert "cannot ask" in result.err
    has(party.json("show"), tokens=5)


def test_a_number_picks_a_choice_until_another_command_runs(party):
    answers = party.play(
        "jen stealth 20 --faces 10",
        "xyzzy",
        "2",
        "1 --faces 8",
        "dex 2 --faces 1",
        "show",
        "1",
    )
    assert "from 1 to 1" in answers[2]["error"]
    has(answers[3], character="Jennifer Drips", spent=4, passed=True)
    assert "no choices" in answers[6]["error"]


def test_play_can_be_opened_for_one_character(party):
    first, _, second = party.play("dex", "rook", "wits", options="-c jen")
    assert (first["character"], second["character"]) == ("Jennifer Drips", "Rook")


def test_a_name_in_front_means_this_tables_character(party, tmp_path):
    (tmp_path / "rook.json").write_text('{"name": "Stranger"}')
    has(party.play("rook show")[0], name="Rook")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("use O'Brien", ["use", "O'Brien"]),
        (r"import C:\Users\me\a.json", ["import", r"C:\Users\me\a.json"]),
        ("consequence Vic's arm isn't fine", ["consequence", "Vic's", "arm", "isn't", "fine"]),
        ('dex --note "it\'s #1" --note="a b"', ["dex", "--note", "it's #1", "--note", "a b"]),
        ('dex --note "" "open', ["dex", "--note", "", '"open']),
    ],
)
def test_lines_are_split_as_people_type_them(line, words):
    parsed = Line(line)
    assert parsed.words_between(0, len(parsed)) == words


@pytest.mark.parametrize(
    ("words", "offered", "withheld"),
    [
        ([], {"stealth", "undo", "jennifer", "quit"}, {"tough"}),
        (["rook"], {"tough", "injure"}, {"stealth"}),
        (["rook", "roll"], {"tough"}, {"stealth"}),
        (["rook", "fight"], {"hard", "adv"}, {"tough"}),
        (["spend"], {"pass", "from"}, {"dc"}),
        (["show"], {"rook"}, {"json", "--json"}),
    ],
)
def test_completion(party, words, offered, withheld):
    scope = Scope(Table(party.folder).read_unlocked(), None)
    found = set(completions(" ".join([*words, ""]), GRAMMAR, scope))
    assert offered <= found
    assert not withheld & found
