"""Arithmetic in dice expressions has no floating-point error."""

import pytest

from nsbu_cli.dice.evaluation import roll_expression
from nsbu_cli.dice.face_sources import RandomFaces


@pytest.mark.parametrize(
    ("expression", "total"),
    [
        ("90*0.7", 63),
        ("-90*0.7", -63),
        ("1/49*49", 1),
        ("0.1+0.2==0.3", 1),
        ("1//0.1", 10),
        ("(1%0.1)*100", 0),
        ("(0.1+0.2, 5)p>1*10", 3),
        ("9007199254740993/1", 9007199254740993),
        (f"0.{'9' * 150}*1", 0),
    ],
)
def test_arithmetic_is_exact(expression, total):
    assert roll_expression(expression, RandomFaces(1)).total == total
