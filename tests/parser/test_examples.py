"""Each example gives its requests, and each pattern of the grammar has an example."""

from contextlib import suppress

import pytest

from nsbu_cli.cli.registry import GRAMMAR
from nsbu_cli.common.errors import Refusal
from nsbu_cli.parser.clauses import LineParser
from nsbu_cli.parser.grammar import OPTIONS, PATTERNS, QUESTIONS
from nsbu_cli.parser.lines import parse_line
from nsbu_cli.parser.outcomes import Parsed
from nsbu_cli.parser.scope import Scope
from nsbu_cli.parser.tokens import Line
from tests.parser.example_lines import EXAMPLES, GOOD, comparable


@pytest.mark.parametrize("example", GOOD, ids=str)
def test_a_line_gives_its_requests(shared_table, example):
    outcome = parse_line(example.line, GRAMMAR, Scope(shared_table(example.game).roster()))
    assert isinstance(outcome, Parsed), outcome
    assert comparable(outcome.requests) == example.requests


@pytest.mark.parametrize("example", [each for each in EXAMPLES if not each.is_good], ids=str)
def test_a_refused_line_offers_only_its_choices(shared_table, example):
    refusal = shared_table(example.game).parse(example.line)
    assert isinstance(refusal, Refusal), refusal
    choices = example.expected.partition(" ")[2]
    assert " | ".join(refusal.suggestions) == choices


def test_every_pattern_is_used_by_an_example(shared_table, monkeypatch):
    # A match does not list its options, so each one is given a value that no action receives.
    for number, option in enumerate(OPTIONS):
        monkeypatch.setattr(option, "values", {**option.values, f"_option{number}": True})
    used = set()
    for example in EXAMPLES:
        parser = LineParser(GRAMMAR, Line(example.line), Scope(shared_table(example.game).roster()))
        with suppress(Refusal):
            for match in (clause.match for clause in parser.parse() or ()):
                if example.is_good or "_refusal" in match.values:
                    used.add(match.pattern)
                    used |= {o for n, o in enumerate(OPTIONS) if f"_option{n}" in match.values}
    groups = {"PATTERNS": PATTERNS, "OPTIONS": OPTIONS, "QUESTIONS": QUESTIONS}
    unused = [
        f"{name} {pattern.action}: {pattern.source}"
        for name, group in groups.items()
        for pattern in group
        if pattern not in used
    ]
    assert not unused, "Add a line to tests/parser/examples for:\n" + "\n".join(unused)
