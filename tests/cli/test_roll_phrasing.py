"""Natural phrasing of rolls and spends, at the prompt and from a shell."""

import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.common.name_matching import slug
from nsbu_cli.parser.tokens import Line
from tests.support.driver import PROGRAM, Nsbu, has


@pytest.fixture
def table(vic):
    vic.seat("Jennifer Drips", tokens=4)
    vic.seat("Brother Conrad")
    vic.seat("Dexter")
    vic.seat("47")
    vic.seat("7 of 9")
    vic.seat("Rook", rules="flux")
    vic.json("use vic")
    return vic


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("jen stealth dc 15", {"character": "Jennifer Drips", "dc": 15}),
        ("stealth DC15", {"dc": 15}),
        ("dex adv 15", {"character": "Vic", "dc": 15, "edge": "advantage"}),
        ("stealth 15 disadvantage", {"dc": 15, "edge": "disadvantage"}),
        ("stealth 15 with advantage", {"edge": "advantage"}),
        ("sleight of hand + 2 dc -1", {"check": "sleight-of-hand", "bonus": 2, "dc": -1}),
        ("stealth 15 +2 \N{MINUS SIGN}5", {"bonus": -3}),
        ("rook fight very hard +1 adv", {"dc": 6, "bonus": 1}),
        ("stealth 15 past the guards", {"note": "past the guards"}),
        ("athletics 15 all the way up", {"note": "all the way up"}),
        ('stealth "ambush" 15', {"note": "ambush", "dc": 15}),
        ("stealth \u201cthe secret door\u201d", {"note": "the secret door"}),
        ("conrad insight 10", {"character": "Brother Conrad", "dc": 10}),
        ("47 dex 15", {"character": "47", "dc": 15}),
        ("7 of 9 dex", {"character": "7 of 9"}),
        ("dex 15 faces 4,1", {"total": 5}),
        ("2d1+3", {"total": 5}),
        ("vic 2d1 + 3 fire", {"total": 5, "label": "fire"}),
        ("roll 1d1+5", {"total": 6}),
    ],
)
def test_a_line_in_play(table, line, expected):
    has(table.play(line)[0], **expected)


def test_signed_terms_from_a_shell(vic):
    roll = vic.json("roll stealth +d4 -1 -d6 --dc -5")
    assert [die["die"] for die in roll["extra_dice"]] == ["d4", "d6"]
    has(roll, dc=-5, bonus=sum(die["value"] for die in roll["extra_dice"]) - 1)
    has(vic.json("odds str adv 4 -1")["rows"][0], chance="7/16")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("stealth 15 avd", "Did you mean adv?"),
        ("stealth 15 secert ambush", "understand 'secert'"),
        ("stealth 15 past the guards +2", "before any note"),
        ("stealth 15 past them with advantage", "before any note"),
        ("stealth 15 ambush", "in quotes"),
        ("stealth past the guards", "after the DC"),
        ("stealth 15 d4", "after 'd4'"),
        ("dex svae 15", "Did you mean save?"),
        ("stealth 15 dc 12", "already has a DC"),
        ("rook fight +3", "a bonus or a difficulty?"),
        ("1d20 adv", "2d20kh"),
        ("1d6!>4", "does not understand the dice"),
    ],
)
def test_likely_typos_are_refused(table, line, cause):
    before = table.files()
    assert cause in table.play(line)[0]["error"]
    assert table.files() == before


def test_a_late_dc_and_late_help(vic):
    vic.json("roll dex --faces 1")
    has(vic.play("amend dc 6")[0], passed=False, tokens=5)
    has(vic.json("amend --adv --faces 4,2"), total=6, passed=True, tokens=4, die="d6")
    assert "already has advantage" in vic.refused("amend --adv")
    vic.play("str 9 faces 1", "spend 2")
    assert "spent" in vic.refused("amend --adv")
    vic.json("roll str --faces 4,1")
    assert "grown" in vic.refused("amend --adv")


def test_a_groups_spends_are_numbered(nsbu):
    for name in ("Ann", "Bob"):
        nsbu.seat(name, rules="classic", tokens=4)
    shown = nsbu.text("play", typed="wits 3 half all\n2\n")
    assert " 2  Bob · Spend 1 token: pass" in shown
    assert [sheet["tokens"] for sheet in nsbu.json("party")["characters"]] == [5, 3]


def test_a_spend_with_no_roll_of_ones_own_shows_how_to_help(nsbu):
    for name in ("Ann", "Bob"):
        nsbu.seat(name, rules="classic", tokens=4)
    _, refused, helped = nsbu.play("ann wits 9 faces 1", "bob spend 2", "spend 2 from bob")
    assert refused["suggestions"] == ["ann spend-tokens 2 from bob"]
    has(helped, paid_by="Bob")


def test_the_end_of_one_scene_names_who_is_still_in_theirs(nsbu):
    for name in ("Oz", "Pia"):
        nsbu.seat(name, rules="flux", stress=1)
    assert "Oz. For all: nsbu end-scene --all" in nsbu.text("end-scene -c pia")


def test_a_chance_says_how_many_more_tokens_it_counts_on(nsbu):
    nsbu.seat("Ann", rules="classic", tokens=9)
    shown = " ".join(nsbu.text("roll wits 7 --faces 3").split())
    assert "to a d6. Paying up to 2 more then makes the chance to pass 100%" in shown


@pytest.mark.parametrize("typed", [r"/a\ b/Vic\'s\ \(1\).json", r"'/a b/Vic'\''s (1).json'"])
def test_a_dragged_path_is_one_word(typed):
    words = [token.text for token in Line(f"import {typed} ").tokens]
    assert words == ["import", "/a b/Vic's (1).json"]


AWKWARD = st.text("-1 aé'\"$`!\\*#&;|<>(\u201c", min_size=1, max_size=6).filter(slug)


@settings(max_examples=15 if sys.platform == "win32" else 100)  # There each starts a real shell.
@given(AWKWARD | st.sampled_from(["-1 to Fight", "thieves'-tools", "--help"]), st.booleans())
def test_every_suggested_command_runs_as_printed(monkeypatch, text, at_prompt):
    monkeypatch.setenv("PROMPT", "$P$G")  # As cmd sets it.

    def run(line):
        return table.text(["play", "--dir", folder], typed=line) if at_prompt else table.text(line)

    def follow(shown):
        line = re.search(r"(?:remove it|Try):\s+(.*)", shown)[1]
        if sys.platform == "win32" and not at_prompt:
            command = subprocess.list2cmdline(PROGRAM) + line.removeprefix("nsbu")
            return subprocess.run(
                command, shell=True, input=b"", capture_output=True
            ).stdout.decode()
        return run(line if at_prompt else shlex.split(line)[1:])

    with tempfile.TemporaryDirectory() as folder:
        table = Nsbu(Path(folder))
        at = ["--dir", folder]
        table.text(["new-character", "Other", *at])
        table.text(["new-character", "--name", f"x{text}", "--rules", "flux", *at])
        table.text(["injure", "--consequence", text, *at])
        assert "recovers from" in follow(run("heal" if at_prompt else ["heal", *at]))
        skill = f"{text.replace(';', '')}z"
        making = ["new-character", "--rules", "flux", "--skills", skill, *at]
        made = table.text(making, typed="Skilled\n\n")
        assert "vs DC" in follow(made)
