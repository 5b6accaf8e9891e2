"""Basic rolls: checks, modifiers, advantage, manual faces and groups."""

import re

import pytest

from tests.support.driver import has


@pytest.mark.parametrize(
    ("options", "total", "passed"),
    [
        ("--bonus -2 --dc 0", -1, False),
        ("--bonus=+2 --dc 3", 3, True),
        ("--dc 0", 1, True),
        ("--bonus -3", -2, None),
        ("--bonus 2 --bonus -5 --dc -2", -2, True),
    ],
)
def test_signed_numbers_are_taken_as_typed(vic, options, total, passed):
    has(vic.json(f"roll dex --faces 1 {options}"), total=total, passed=passed)


def test_a_sum_never_doubles_its_signs(nsbu):
    nsbu.seat("Vic", bonuses={"dex": -3})
    shown = nsbu.text("roll dex --bonus -1 --bonus -1d4 --seed 1")
    assert re.search(r"- 3 bonus - 1 bonus - \d \(d4\) = ", shown)
    assert not re.search(r"[+-] ?-", shown)


@pytest.mark.parametrize(
    ("typed", "check"),
    [
        ("int", "int"),
        ("inti", "intimidation"),
        ("Dexterity", "dex"),
        ("dext", "dex"),
        ("dex save", "dex-save"),
        ("DEXTERITY_SAVE", "dex-save"),
        ("wisdom saving throw", "wis-save"),
        ("sleight of hand", "sleight-of-hand"),
        ("perc", "perception"),
        ("animal handling 12", "animal-handling"),
    ],
)
def test_check_names(vic, typed, check):
    has(vic.json(f"roll {typed} --faces 1"), check=check)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("per", 1, "perception, performance or persuasion"),
        ("stelth", 1, "Did you mean stealth?"),
        ("'[/x]'", 1, "'[/x]'"),
        ("dex --faces 5", 1, "d4 cannot show 5"),
        ("dex --faces 0", 1, "d4 cannot show 0"),
        ("dex --faces 4", 1, "A d6 must still be rolled"),
        ("dex --faces 2,3", 1, "3 was not used"),
        ("dex --adv --faces 2", 1, "A d4 must still be rolled"),
        ("dex --dc 201", 1, "-100 to 200"),
        ("dex --bonus 60 --bonus 60", 1, "-100 to 100"),
        ("dex --bonus 6d4 --bonus 5d4", 1, "at most 10 extra dice"),
        ("dex --difficulty hard", 1, "nsbu roll dex --dc 10"),
        ("dex --take-half", 1, "no taking half"),
        ("dex --harmless", 1, "no harm"),
        ("dex --faces x", 2, "4,6,5"),
        ("dex --bonus lots", 2, "1d4"),
        ("dex 12 --dc 15", 2, "already has a DC"),
        ("dex --faces 1 --all", 2, "for a group"),
        ("dex --faces 1 --bonus 1d4", 2, "extra dice"),
        ("dex --faces 1 --seed 1", 2, "--seed"),
        ("dex --manual --json", 2, "--json"),
        ("dex --dc 5 --difficulty hard", 2, "not both"),
        ("dex --all -c vic", 2, "not both"),
        ("dex --dice", 2, "nsbu roll --help"),
    ],
)
def test_bad_rolls(vic, line, status, cause):
    assert cause in vic.refused(f"roll {line}", status)


@pytest.mark.parametrize(
    ("options", "total"),
    [
        ("--adv --faces 1,3", 3),
        ("--dis --faces 4,2", 2),
        ("--adv --dis --faces 2", 2),
        ("--adv --faces 1,4,5", 9),
    ],
)
def test_advantage_is_for_the_first_die(vic, options, total):
    has(vic.json(f"roll dex {options}"), total=total)


def test_a_d10_shows_ten_as_zero(nsbu):
    nsbu.seat("Vic", dice={"dex": "d10"})
    has(nsbu.json("roll dex --faces 0,1"), total=11, die="d12")


def test_checks_use_their_own_bonus_or_their_abilitys(nsbu):
    nsbu.seat("Vic", bonuses={"dex": 3, "stealth": 7, "axe": 4}, checks={"axe": "str"})
    bonuses = [
        nsbu.json(f"roll {c} --faces 1")["bonus"] for c in ("stealth", "initiative", "axe", "wis")
    ]
    assert bonuses == [7, 3, 4, 0]
    nsbu.json("roll axe --faces 4,1")
    assert nsbu.json("show")["dice"]["str"] == "d6"


def test_a_seed_repeats_the_dice(vic):
    first = vic.json("roll dex --bonus 10d20 --seed 7")
    vic.json("undo")
    assert vic.json("roll dex --bonus 10d20 --seed 7") == first
    assert first["bonus"] == sum(die["value"] for die in first["extra_dice"])


def test_manual_faces_can_be_piped_and_a_bad_one_is_asked_again(vic):
    assert "nothing was saved" in vic.refused("roll dex --manual", typed="4\n")
    assert "4 + 2 = 6" in vic.text("roll dex --manual", typed="4\n9\nx\n2\n")


def test_an_empty_table_gets_a_character(nsbu):
    result = nsbu.run("roll dex --dc 15 --faces 1")
    assert str(nsbu.folder / "hero.json") in result.err
    has(nsbu.json("show"), name="Hero", tokens=1)


def test_a_group_check(nsbu):
    nsbu.seat("Low", bonuses={"dex": -100})
    nsbu.seat("High", bonuses={"dex": 100})
    nsbu.seat("Other", rules="flux")
    group = nsbu.json("roll initiative --all --dc 50 --seed 1")
    assert [(roll["character"], roll["passed"]) for roll in group["rolls"]] == [
        ("High", True),
        ("Low", False),
    ]
    assert "High or Low" in nsbu.refused("verdict pass")
    has(nsbu.json("verdict pass -c low"), tokens=0)
    assert "1 of 2 passed" in nsbu.text("roll dex --all --dc 50 --seed 1")


def test_a_group_check_leaves_out_the_fallen(nsbu):
    nsbu.seat("Up", rules="flux")
    nsbu.seat("Down", rules="flux", injury="fatal")
    assert [roll["character"] for roll in nsbu.json("roll wits --all")["rolls"]] == ["Up"]


@pytest.mark.parametrize(
    ("expression", "total"),
    [("2d1+3", 5), ("4D1kh3", 3), ("1d1 - 4", -3), ("1000d1", 1000), ("1000d1kh999pl9", 990)],
)
def test_ordinary_dice(nsbu, expression, total):
    has(nsbu.json(["dice", expression]), total=total)
    assert list(nsbu.folder.iterdir()) == []


def test_kept_dice_are_the_highest(nsbu):
    thrown = nsbu.json("dice 40d20kh3")
    faces = [int(face) for face in re.findall(r"\d+", thrown["working"].partition("(")[2])]
    assert thrown["total"] == sum(sorted(faces)[-3:])
    assert thrown["working"].count("[") == 37


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("99999d99999", "1,000 dice"),
        ("1d1e1", "never end"),
        ("1d6rr<7", "never end"),
        ("1/0", "zero"),
        ("1d0", "0-sided"),
        ("banana", "2d6+3"),
        ("(" * 300, "200 characters"),
    ],
)
def test_bad_dice(nsbu, expression, cause):
    assert cause in nsbu.refused(["dice", expression])
