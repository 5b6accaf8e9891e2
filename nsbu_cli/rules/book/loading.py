"""Loading the bundled monsters and premade heroes. Only the requested monster is parsed."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.games.die_sizes import LARGEST_DIE
from nsbu_cli.rules.sheets.attacks import AC, HP
from nsbu_cli.rules.sheets.creation import new_sheet, parse_sheet_edit
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

BOOK_GAME = "5e"
CREDIT = "From the SRD 5.1 by Wizards of the Coast (CC BY 4.0), by way of 5e-bits/5e-database."
_HERO_LEVEL = 3
_FOLDER = Path(__file__).parent


class BookEntry(NamedTuple):
    """The summary of a monster or a premade hero, for lists."""

    name: str
    hp: int
    ac: int
    cr: str | None = None  # A monster's challenge rating, such as 1/4.
    about: str | None = None  # A hero's one-line description.

    @property
    def is_monster(self) -> bool:
        return self.cr is not None


def monster_names() -> list[str]:
    return list(_monster_lines())


def hero_names() -> list[str]:
    return list(_load_heroes())


def load_book_entry(name: str) -> BookEntry:
    """Return the summary for a name, which must be spelled exactly as in the book."""
    if line := _monster_lines().get(name):
        values = json.loads(line)
        return BookEntry(name, values[HP], values[AC], cr=values["cr"])
    hero = _load_heroes()[name]
    return BookEntry(name, hero["sheet"][HP], hero["sheet"][AC], about=hero["about"])


def load_book_sheet(name: str) -> Sheet:
    line = _monster_lines().get(name)
    return _monster_sheet(json.loads(line)) if line else _hero_sheet(name)


def _monster_sheet(values: dict[str, Any]) -> Sheet:
    """Build a sheet from a monster's JSON, which has sheet keys plus hp, ac and cr."""
    hp, ac, _ = (values.pop(key) for key in (HP, AC, "cr"))
    values["counters"] = {HP: CounterValue(hp, hp), AC: CounterValue(ac)}
    values["dice"] = dict.fromkeys(ABILITIES, LARGEST_DIE)
    return make_sheet(values | {"rules": BOOK_GAME, "villain": True})


def _hero_sheet(name: str) -> Sheet:
    hero = _load_heroes()[name]
    edit = parse_sheet_edit(name, hero["sheet"] | {"level": _HERO_LEVEL})
    return new_sheet(edit, BOOK_GAME, None, None).changed(
        effects=[hero["effect"]], ready_hero=name, spellcasting=hero.get("spellcasting")
    )


@cache
def _monster_lines() -> Mapping[str, str]:
    """Map each monster's name to its unparsed line of JSON, which starts with the name."""
    text = (_FOLDER / "monsters.jsonl").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r'\{"name":"([^"]+)".*', text)}


@cache
def _load_heroes() -> Mapping[str, Any]:
    import tomllib  # Imported late, since adding a monster does not need it.

    return tomllib.loads((_FOLDER / "heroes.toml").read_text("utf-8"))
