"""Creating, editing and selecting characters, and finding the table folder."""

import re

import pytest

from tests.support.driver import has


def test_bonuses_from_scores(nsbu):
    sheet = nsbu.json(
        "new-character Mara Quick --scores 9,16,7,1,12,13 --level 5 "
        "--proficient 'stealth,dex save,perc' --expertise stealth"
    )
    has(sheet, name="Mara Quick", tokens=0)
    has(
        sheet["bonuses"],
        str=-1,
        con=-2,
        int=-5,
        stealth=9,
        perception=4,
        initiative=3,
        **{"dex-save": 6},
    )
    assert len(sheet["bonuses"]) == 31


def test_an_ability_moves_its_checks(nsbu):
    nsbu.seat(
        "Vic", bonuses={"dex": 3, "stealth": 7, "dex-save": 5, "bow": 5}, checks={"bow": "dex"}
    )
    bonuses = nsbu.json("edit --bonus dex-save=1 --bonus dex=4")["bonuses"]
    has(bonuses, dex=4, stealth=8, acrobatics=4, bow=6, **{"dex-save": 1})
    bonuses = nsbu.json("edit --scores 10,20,10,10,10,10 --level 9 --proficient acro")["bonuses"]
    has(bonuses, dex=5, stealth=5, acrobatics=9, bow=7)


def test_own_checks_come_and_go(vic):
    has(
        vic.json("edit --check 'Thieves Tools=dex' --bonus thie=4")["bonuses"],
        **{"thieves-tools": 4},
    )
    has(vic.json("edit --check thie=none"), checks={})


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("", 2, "Say what"),
        ("--die dex", 2, "NAME=VALUE"),
        ("--level 33", 1, "from 1 to 20"),
        ("--die dex=d7", 1, "d4, d6, d8, d10, d12 or d20"),
        ("--die stealth=d8", 1, "no die"),
        ("--tokens 1001", 1, "1,000"),
        ("--bonus dex=101", 1, "100"),
        ("--scores 10,10", 1, "six numbers"),
        ("--scores 10,10,10,10,10,31", 1, "1 to 30"),
        ("--scores 10,10,10,10,10,10 --level 21", 1, "1 to 20"),
        ("--scores 10,10,10,10,10,10 --proficient dex", 1, "dex-save"),
        ("--check stealth=str", 1, "already"),
        ("--mastery dex=1", 1, "no mastery"),
        ("--house-rule tokens_per_point=0", 1, "1 to 100"),
        ("--house-rule ties_pas=maybe", 1, "true or false"),
        (f"--name {'x' * 101}", 1, "100 characters"),
        ("--name ' '", 1, "empty"),
        ("--name '\x1b[2J'", 1, "control character"),
        ("--name 'a\u202eb'", 1, "control character"),
    ],
)
def test_bad_edits(vic, options, status, cause):
    assert cause in vic.refused(f"edit {options}", status)


def test_the_interview(nsbu):
    answers = [
        "Mara",
        "",
        "10 16",
        "10 16 14 8 12 13",
        "99",
        "5",
        "per",
        "stealth, dex save",
        "stealth",
        "x",
        "3",
    ]
    shown = nsbu.text("new-character", typed="\n".join(answers) + "\n")
    assert "nsbu roll dex --dc 15" in shown
    assert str(nsbu.folder / "mara.json") in shown
    sheet = nsbu.json("show")
    has(sheet, name="Mara", tokens=3)
    has(sheet["bonuses"], stealth=9, int=-1, **{"dex-save": 6})


def test_pressing_enter_accepts_the_defaults(nsbu):
    for _ in range(2):
        nsbu.text("new-character", typed="\n" * 6)
    has(nsbu.json("show"), name="Hero 2", rules="5e", tokens=0)


def test_the_interview_takes_bonuses_and_asks_when_they_might_be_scores(nsbu):
    nsbu.text("new-character --rules 5e --tokens 1", typed="Mara\n1 3 2 1 1 2\n+1 3 2 -1 0 2\n\n\n")
    has(nsbu.json("show")["bonuses"], str=1, dex=3, int=-1)


def test_the_interview_for_flux(vic):
    vic.text("new-character", typed="vic\nNyx\nflux\nhack, hack\nhack, tough\n\n")
    has(vic.json("show"), name="Nyx", rules="flux", dice={"hack": "d4", "tough": "d4"})


@pytest.mark.parametrize("option", ["--tokens 5000", "--die nothing=d8", "--house-rule luck=1"])
def test_an_option_that_no_game_takes_is_refused_before_the_interview(nsbu, option):
    refusal = nsbu.refused(f"new-character Mara {option}")
    assert nsbu.refused(f"new-character {option}", typed="Mara\n\n\n") == refusal


def test_the_interview_asks_again_for_a_game_that_takes_the_options(nsbu):
    nsbu.text("new-character --die tough=d8", typed="Nyx\n5e\nflux\n\n\n")
    assert nsbu.json("show")["dice"]["tough"] == "d8"


def test_an_unfinished_interview_saves_nothing(nsbu):
    assert "nothing was saved" in nsbu.refused("new-character", typed="Mara\n")
    assert "put the name" in nsbu.refused("new-character --json", 2)


def test_like_copies_only_the_rules_settings(nsbu):
    nsbu.seat(
        "Nyx", rules="flux", skills=["hack", "tough"], house_rules={"ties_pass": True}, tokens=5
    )
    nsbu.json("buy lore --kind skill --cost 1")
    has(
        nsbu.json("new-character Oz --like nyx"),
        skills=["hack", "tough"],
        house_rules={"ties_pass": True},
        tokens=0,
    )


def test_any_name_gets_a_portable_file_inside_the_table(nsbu):
    names = [
        "AC/DC",
        "../x",
        "Who?",
        "Who!",
        "CON",
        "李",
        "王",
        "a\\b",
        "x" * 100,
        ".nsbu",
        "active",
        "a.json",
    ]
    for name in names:
        nsbu.json(["new-character", name])
    files = set(nsbu.sheets()) - {"active.txt"}
    assert len(files) == len(names)
    assert all(re.fullmatch(r"[a-z0-9][a-z0-9-]{0,59}\.json", file) for file in files)
    assert "con.json" not in files
    for name in names:
        has(nsbu.json(["show", "-c", name]), name=name)


def test_nobody_is_overwritten(vic):
    (vic.folder / "Jen.JSON").write_text("[]")
    assert "already at this table" in vic.refused("new-character vic")
    vic.json("new-character Jen")
    assert (vic.folder / "Jen.JSON").read_text() == "[]"
    assert "already at this table" in vic.refused("edit --name VIC")
    has(vic.json("edit --name JEN"), name="JEN")
    assert "jen-2.json" in vic.sheets()


def test_which_character_a_command_selects(vic, monkeypatch):
    has(vic.json("show"), name="Vic")
    vic.seat("Vicky Ödön")
    assert "Vic or Vicky Ödön" in vic.refused("show").replace(
        "Vicky Ödön or Vic", "Vic or Vicky Ödön"
    )
    assert "could be" in vic.refused("show -c vi")
    assert "Did you mean Vicky Ödön?" in vic.refused("show -c vikky")
    vic.json("use vicky odon")
    has(vic.json("show"), name="Vicky Ödön")
    monkeypatch.setenv("NSBU_CHARACTER", "VIC")
    has(vic.json("show"), name="Vic")
    has(vic.json("show -c vicky_"), name="Vicky Ödön")


def test_a_copied_sheet_is_identified_by_its_file_name(vic):
    (vic.folder / "copy.json").write_text('{"name": "Vic", "tokens": 9}')
    has(vic.json("show -c vic"), tokens=4)
    assert "-c copy.json" in vic.text("roll dex --dc 2 --faces 1 -c copy.json")


def test_which_table_folder_is_used(vic, tmp_path, monkeypatch):
    below = tmp_path / "notes" / "deep"
    below.mkdir(parents=True)
    monkeypatch.chdir(below)
    assert str(tmp_path / "home") in vic.json("party")["table"]
    vic.json(["roll", "dex", "--dir", vic.folder])
    has(vic.json("party"), table=str(vic.folder))
    (below / "characters").mkdir()
    has(vic.json("party"), table=str(below / "characters"))
    monkeypatch.setenv("NSBU_DIR", "elsewhere")
    has(vic.json("party"), table=str(below / "elsewhere"))
    has(vic.json("party --dir here"), table=str(below / "here"))
    has(vic.json(["show", "-c", vic.folder / "vic.json"]), name="Vic")


def test_a_refusal_makes_no_folder(nsbu, tmp_path):
    nsbu.refused("roll nonsense --dir typo")
    assert "cannot be read" in nsbu.refused("roll dex -c typo/vic.json")
    assert not (tmp_path / "typo").exists()


@pytest.mark.parametrize("place", ["--dir 'my table'", "-c 'my table/o-brien.json'"])
def test_a_suggested_command_works_as_typed(nsbu, place):
    nsbu.json("new-character \"O'Malley\" --dir 'my table'")
    nsbu.json("new-character \"O'Brien\" --tokens 2 --dir 'my table'")
    command = re.search(r"nsbu (spend-tokens.*)", nsbu.text(f"roll dex 2 --faces 1 {place}"))[1]
    has(nsbu.json(command), character="O'Brien", passed=True)
