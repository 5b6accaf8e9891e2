"""Loads the example lines in `examples/`, which has one file for each table of `tables.py`.

To add an example, add a line to a file:

    pip stealth 15 adv => roll@pip check=stealth dc=15 advantage
    pip takes 2, end scene => track@pip name=hp amount=-2 & end_scene who=heroes
    orc takes 5 => refused
    brnn dex 5 => asks brann dex 5 | another choice

A request is its action, any character after `@`, and all its values. A name alone means True, and
a list has commas. Write what the line should mean, and not what the parser gives.
"""

import shlex
from pathlib import Path
from typing import NamedTuple

from tests.parser.tables import SETUP


class Example(NamedTuple):
    game: str
    line: str
    expected: str

    def __str__(self):
        return f"{self.game}: {self.line}"

    @property
    def is_good(self):
        return self.expected.split()[0] not in ("refused", "asks")

    @property
    def requests(self):
        return [_expected_request(*shlex.split(each)) for each in self.expected.split(" & ")]


def comparable(requests):
    """Requests in the form of `Example.requests`."""
    return [
        (each.action, each.character or "", {k: _text(v) for k, v in each.values.items()})
        for each in requests
    ]


def _text(value):
    if hasattr(value, "items"):
        return ",".join(f"{key}:{_text(each)}" for key, each in sorted(value.items()))
    if isinstance(value, (list, tuple)):
        return ",".join(map(_text, value))
    return str(value).removesuffix(".json")  # A character may be named by their file.


def _expected_request(head, *settings):
    action, _, character = head.partition("@")
    pairs = (each.split("=", 1) if "=" in each else (each, "True") for each in settings)
    return action, character, dict(pairs)


def _load(game):
    text = (Path(__file__).parent / "examples" / f"{game}.txt").read_text(encoding="utf-8")
    rows = (row for row in text.splitlines() if row and not row.startswith("#"))
    return [Example(game, *row.split(" => ")) for row in rows]


EXAMPLES = [example for game in SETUP for example in _load(game)]
GOOD = [example for example in EXAMPLES if example.is_good]
