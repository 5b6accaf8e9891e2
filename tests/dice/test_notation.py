"""Ordinary dice, as people write them."""

import pytest

from nsbu_cli.dice.notation import in_d20_notation
from tests.support.driver import has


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
    ("typed", "meant"),
    [("d%", "d100"), ("1d6!", "1d6e6"), ("2d20kl+1", "2d20kl1+1"), ("1d6[d%]!=3", "1d6[d%]!=3")],
)
def test_other_rollers_notation(typed, meant):
    assert in_d20_notation(typed) == meant
