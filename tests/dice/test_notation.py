"""Parsing and rolling dice notation, with its limits and errors."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.dice.evaluation import roll_expression
from nsbu_cli.dice.face_sources import ListedFaces, RandomFaces
from tests.support.driver import ROOT, has

MANUAL = (ROOT / "docs" / "dice.md").read_text(encoding="utf-8")


def throw(expression, *faces):
    source = ListedFaces(faces)
    thrown = roll_expression(expression, source)
    source.require_all_used()
    return thrown


def refusal_of(expression, *faces):
    with pytest.raises(Refusal) as caught:
        throw(expression, *faces)
    return caught.value


@pytest.mark.parametrize("row", re.findall(r"(?m)^\| `.*", MANUAL))
def test_each_form_in_the_manual(nsbu, row):
    written, _, faces, total = (cell.strip(" `") for cell in row.strip("|").split("|"))
    has(nsbu.json(["dice", written, "--faces", faces]), total=int(total))


@pytest.mark.parametrize(
    ("expression", "total"),
    [
        ("3d1k2", 2),
        ("5d1 -2", 3),
        ("5d1\u22122", 3),
        ("5d1 \u2013 2", 3),
        ("2d1kh", 1),
        ("4d1dl1", 3),
    ],
)
def test_ordinary_dice(nsbu, expression, total):
    has(nsbu.json(f"dice {expression}"), total=total)


@pytest.mark.parametrize(
    ("typed", "faces", "working", "total"),
    [
        ("D%", [100], "1d100 (100)", 100),
        ("1d6!", [6, 2], "1d6e6 (6!, 2)", 8),
        ("2d20KL+1", [9, 4], "2d20kl1 ([9], 4) + 1", 5),
        ("1d6[D%]!=3", [3], "1d6 (3) [d%] != 3", 0),
        ("1+d4\u00d72", [3], "1 + 1d4 (3) * 2", 7),
        ("-d4/2", [3], "-1d4 (3) / 2", -1),
        ("3d6rr<3", [2, 6, 1, 1, 4, 5], "3d6rr<3 ([2], [1], 5, 6, [1], 4)", 15),
        ("3d6dlcs<4+1", [1, 3, 5], "3d6pl1cs<4 ([1], 3, 5) + 1", 2),
        ("(d6, d8+1)cs>=4", [3, 3], "(1d6 (3), 1d8 (3) + 1)cs>=4", 1),
        ("(2d6cs>1)*3", [5, 6], "(2d6cs>1 (5, 6)) * 3", 6),
    ],
)
def test_the_breakdown_of_a_roll(typed, faces, working, total):
    assert throw(typed, *faces) == (typed.lower(), working, total, None, False)


def test_a_label_keeps_its_capitals():
    assert throw("D6 [Ice Knife]  Big Hit!", 2) == (
        "d6 [ice knife]", "1d6 (2) [ice knife]", 2, "Big Hit!", False
    )  # fmt: skip


@pytest.mark.parametrize(
    "typed",
    [
        *("d", "2d6+", "2d6fire", "2d6 fire 3", "4d6 kh3", "4d6k", "4d6k>", "4d6d1", "2d6 adv"),
        *("d6!!", "d6!pl", "d6!>4", "d6cs4", "2d6cs>4kh", "(d6)e6", "(d6", "(d6 d6)", "(,)"),
        *("d6[fire", "d\u0666", "(" * 200),
    ],
)
def test_invalid_notation_is_refused_before_any_die_is_rolled(typed):
    assert refusal_of(typed).code == ErrorCode.BAD_DICE


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1001d6", "1,000 dice"),
        ("1d0", "0-sided"),
        ("4d6mi<2", "Put a number after mi"),
        ("1//0", "zero"),
        ("1%0.0", "zero"),
        ("1" + "/(.9%.3)" * 24, "zero"),
        ("1" + "/(.9%.3)" * 24 + "*0", "zero"),
    ],
)
def test_expressions_that_cannot_be_evaluated(typed, cause):
    refusal = refusal_of(typed)
    assert (refusal.code, cause in str(refusal)) == (ErrorCode.BAD_VALUE, True)


def test_the_limit_counts_every_pool_and_reroll():
    assert throw("998d1+1d1ro1", *[1] * 1000).total == 999
    assert "1,000 dice" in str(refusal_of("999d1+1d1ro1", *[1] * 1001))


@pytest.mark.parametrize("typed", ["(" * 99 + "1" + ")" * 99, "-" * 198 + "1", "1" + "*1" * 99])
def test_the_deepest_expressions_fit(typed):
    assert throw(typed).total == 1


@pytest.mark.parametrize(
    ("typed", "counting", "summing", "totals"),
    [
        ("3d10>=7", "3d10cs>=7", "(3d10)>=7", [2, 1]),
        ("3d10 < 10 Hits", "3d10cs<10 Hits", "(3d10) < 10 Hits", [2, 0]),
        ("3d10==1", "3d10cs==1", "(3d10)==1", [1, 0]),
        ("2+( 3d%>7)*2", "2+( 3d100cs>7)*2", "2+( (3d%)>7)*2", [4, 4]),
        ("3d10[aim]>=7[far]", "3d10cs>=7[aim][far]", "(3d10[aim])>=7[far]", [2, 1]),
    ],
)
def test_a_bare_pool_compared_with_a_face_is_refused(typed, counting, summing, totals):
    refusal = refusal_of(typed)
    assert refusal.code == ErrorCode.BAD_DICE
    assert re.findall(r"write (.*?)\.(?: |$)", str(refusal)) == [counting, summing]
    assert [throw(spelling, 7, 1, 10).total for spelling in (counting, summing)] == totals


def test_no_spelling_is_offered_for_broken_dice():
    assert "does not understand the dice" in str(refusal_of("(3d10>=7"))


@pytest.mark.parametrize("typed", ["d1>=1", "2d1>=2", "2d1>0", "2d1kh>=1", "2d1+1>=1", "2d1>1d1"])
def test_other_comparisons_take_the_total(typed):
    assert roll_expression(typed, RandomFaces(0)).total == 1


def test_both_spellings_work_bare_in_play(vic):
    refused, counted, summed = vic.play("6d1>=1", "6d1cs>=1", "(6d1)>=1")
    assert "6d1cs>=1" in refused["error"]
    assert (counted["total"], summed["total"]) == (6, 1)


def test_a_seed_repeats_a_roll(nsbu):
    first, again, other = (nsbu.json(f"dice 20d20 --seed {seed}") for seed in (1, 1, 2))
    assert first == again != other


def test_real_dice_must_fit(nsbu):
    assert "A d6 must still be rolled" in nsbu.refused("dice 1d6! --faces 6")
    assert "too many numbers, and 1 was not used" in nsbu.refused("dice 1d6 --faces 6,1")
    assert "1 and 2 were not used" in nsbu.refused("dice 1d6 --faces 6,1,2")
    assert "cannot show 7" in nsbu.refused("dice 1d6 --faces 7")


def test_real_dice_are_asked_for_one_by_one(nsbu):
    assert "1d6e6 (6!, 2) + 1d4 (3) = 11" in nsbu.text("dice d6!+d4 --manual", typed="6\n2\n3\n")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"016d%!khlpe<>(),.+-/[] ", "2d6", "rr", "mi", "cs", ">="])))
def test_any_text_gives_a_whole_number_or_a_refusal(pieces):
    try:
        answer = roll_expression("".join(pieces), RandomFaces(0)).total
    except Refusal as refusal:
        answer = refusal.code
    assert type(answer) is int or answer in (ErrorCode.BAD_DICE, ErrorCode.BAD_VALUE)
