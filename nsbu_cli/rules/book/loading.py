"""What the book's files hold, as sheets. One monster is read without reading the rest."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.games.die_sizes import LARGEST
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.creation import new_sheet, read_edit
from nsbu_cli.rules.sheets.field_types import Count
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

BOOK_GAME = "5e"
CREDIT = "From the SRD 5.1 by Wizards of the Coast (CC BY 4.0), by way of 5e-bits/5e-database."
_HERO_LEVEL = 3
_FOLDER = Path(__file__).parent


class Entry(NamedTuple):
    """A monster or a ready hero, as a list shows it."""

    name: str
    hp: int
    ac: int
    cr: str | None = None  # A monster's challenge rating, such as 1/4.
    about: str | None = None  # A hero in one line.

    @property
    def is_monster(self) -> bool:
        return self.cr is not None


def monster_names() -> list[str]:
    return list(_monster_lines())


def hero_names() -> list[str]:
    return list(_heroes())


def entry_of(name: str) -> Entry:
    """By its name as the book spells it, as is `sheet_of`."""
    if line := _monster_lines().get(name):
        values = json.loads(line)
        return Entry(name, values[HP], values[AC], cr=values["cr"])
    hero = _heroes()[name]
    return Entry(name, hero["sheet"][HP], hero["sheet"][AC], about=hero["about"])


def sheet_of(name: str) -> Sheet:
    line = _monster_lines().get(name)
    return _monster_sheet(json.loads(line)) if line else _hero_sheet(name)


def _monster_sheet(values: dict[str, Any]) -> Sheet:
    """Its line has a sheet's keys, and these three."""
    hp, ac, _ = (values.pop(key) for key in (HP, AC, "cr"))
    values["counters"] = {HP: Count(hp, hp), AC: Count(ac)}
    values["dice"] = dict.fromkeys(ABILITIES, LARGEST)
    return make_sheet(values | {"rules": BOOK_GAME, "villain": True})


def _hero_sheet(name: str) -> Sheet:
    hero = _heroes()[name]
    edit = read_edit(name, hero["sheet"] | {"level": _HERO_LEVEL})
    return new_sheet(edit, BOOK_GAME, None, None).changed(effects=[hero["effect"]])


@cache
def _monster_lines() -> Mapping[str, str]:
    """Each line starts with its name, and so is found without being parsed."""
    text = (_FOLDER / "monsters.jsonl").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r'\{"name":"([^"]+)".*', text)}


@cache
def _heroes() -> Mapping[str, Any]:
    import tomllib  # Seating a monster needs none.

    return tomllib.loads((_FOLDER / "heroes.toml").read_text("utf-8"))
