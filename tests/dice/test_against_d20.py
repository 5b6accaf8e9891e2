"""Given the same faces, breakdowns and totals match those of Avrae's d20 library."""

import random
from unittest.mock import patch

import pytest

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.dice.evaluation import roll_expression
from nsbu_cli.dice.face_sources import RandomFaces

# Its parser needs standard modules that Python 3.15 removed.
d20 = pytest.importorskip("d20", exc_type=ImportError)

ARITHMETIC = ["+", "-", "*", "/", "//", "%"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]


class Bracketing(d20.SimpleStringifier):
    def _stringify(self, node):
        text = super()._stringify(node)
        earlier, comma, last = (
            text.rpartition(", ") if isinstance(node, d20.Die) else ("", "", text)
        )
        return text if node.kept or last.startswith("[") else f"{earlier}{comma}[{last}]"


class FromTheLeft(set):
    def __init__(self, picked, pool):
        super().__init__(picked)
        self.pool = pool

    def __iter__(self):
        return iter([member for member in self.pool if member in self])


@pytest.fixture(autouse=True)
def rerolls_in_order(monkeypatch):
    """d20 rerolls in the order of a set, which changes from run to run."""
    select = d20.SetOperator.select

    def select_in_order(operator, target, max_targets=None):
        return FromTheLeft(select(operator, target, max_targets), target.set)

    monkeypatch.setattr(d20.SetOperator, "select", select_in_order)


def some_steps(chance, verbs):
    steps = ""
    for verb in chance.choices(verbs, k=chance.choice([0, 1, 1, 2, 3])):
        # Left out: k3, which is kh3 to us, and rrh1, which never ends.
        picks = {"k": "hl<>", "rr": ["", "<", ">"], "mi": [""], "ma": [""]}
        steps += f"{verb}{chance.choice(picks.get(verb, ['', *'hl<>']))}{chance.randint(0, 6)}"
    return steps


def some_operand(chance, depth):
    kind = chance.choice(["pool", "pool", "pool", "number", "signed", "group"][: 6 if depth else 4])
    if kind == "signed":
        return chance.choice(["-", "+", "- "]) + some_operand(chance, depth - 1)
    if kind == "pool":
        text = f"{chance.choice(['', *'012345'])}d{chance.choice([2, 4, 6, 6, 10, 20])}"
        text += some_steps(chance, ["k", "p", "rr", "ro", "ra", "e", "mi", "ma"])
    elif kind == "number":
        text = chance.choice(["0", "1", "2", "07", "30", "1.5", ".1", "2."])
    else:
        terms = [some_expression(chance, depth - 1) for _ in range(chance.choice([0, 1, 1, 2, 3]))]
        comma = chance.choice(["", "", ","]) if terms else ""
        text = f"({', '.join(terms)}{comma}){some_steps(chance, ['k', 'p'])}"
    return text + chance.choice(["", "", "", "", "[fire]", " [a, b] [2d6]"])


def some_expression(chance, depth=2):
    text = some_operand(chance, depth)
    for _ in range(chance.choice([0, 0, 1, 2])):
        sign, space = chance.choice(ARITHMETIC * 2 + COMPARISONS), chance.choice(["", " "])
        text += f"{space}{sign}{space}{some_operand(chance, depth)}"
    return text


def as_d20_rolls(expression, seed):
    faces = RandomFaces(seed)
    with patch("d20.expression.random") as their_random:
        their_random.randrange = lambda size: faces.throw(size) - 1
        try:
            result = d20.roll(expression)
            return Bracketing().stringify(result.expr.roll), result.total
        except (d20.RollValueError, d20.TooManyRolls):
            return ErrorCode.BAD_VALUE


def as_we_roll(expression, seed):
    try:
        thrown = roll_expression(expression, RandomFaces(seed))
    except Refusal as refusal:
        return None if "two things" in str(refusal) else refusal.code
    return thrown.working, thrown.total


def test_random_expressions_come_out_the_same():
    totals_compared = 0
    for seed in range(600):
        expression = some_expression(random.Random(seed))
        if len(expression) <= 200 and (ours := as_we_roll(expression, seed)):
            assert ours == as_d20_rolls(expression, seed), expression
            if ours != ErrorCode.BAD_VALUE:
                totals_compared += 1
    assert totals_compared > 400
