"""Loading the bundled monsters and premade heroes. Only the requested monster is parsed."""

import json
import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.value_parsing import split_on_commas
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.games.ruleset import LARGEST_DIE
from nsbu_cli.rules.sheets.ability_scores import parse_scores_to_modifiers
from nsbu_cli.rules.sheets.attacks import AC, HIT_DICE, HP
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.levelling import BuildChanges, apply_build_changes
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

BOOK_GAME = "5e"
CREDIT = "From the SRD 5.1 by Wizards of the Coast (CC BY 4.0), by way of 5e-bits/5e-database."
_HERO_LEVEL = 3
_CANTRIP_LEVELS = (1, 5, 11, 17)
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
    return _monster_sheet(json.loads(line)) if line else load_hero_sheet(name)


def _monster_sheet(values: dict[str, Any]) -> Sheet:
    """Build a sheet from a monster's JSON, which has sheet keys plus hp, ac and cr."""
    hp, ac, _ = (values.pop(key) for key in (HP, AC, "cr"))
    values["counters"] = {HP: CounterValue(hp, hp), AC: CounterValue(ac)}
    values["dice"] = dict.fromkeys(ABILITIES, LARGEST_DIE)
    return make_sheet(values | {"rules": BOOK_GAME, "villain": True, "matches_heroes": True})


def load_hero_sheet(name: str, level: int = _HERO_LEVEL) -> Sheet:
    """Build a ready hero's sheet at a level. Its counters are always those of level 3."""
    hero = _load_heroes()[name]
    cantrip_dice = sum(level >= each for each in _CANTRIP_LEVELS)
    numbers = {"level": level, "half_level": (level + 1) // 2, "cantrip_dice": cantrip_dice}

    def is_reached(feature: str) -> bool:
        return bool(level >= hero.get("from_level", {}).get(slug(feature), 1))

    attacks = {k: v.format(**numbers) for k, v in hero["sheet"]["attacks"].items() if is_reached(k)}
    effect = hero["effect"] | {"does": hero["effect"]["does"].format(**numbers)}
    casting = hero.get("spellcasting")
    extra_attacks = sum(level >= each for each in hero.get("extra_attacks", ()))
    values = hero["sheet"]
    build = BuildChanges(
        parse_scores_to_modifiers(" ".join(map(str, values["scores"]))),
        _HERO_LEVEL,
        *(tuple(split_on_commas(values.get(key, ""))) for key in ("proficient", "expertise")),
    )
    sheet = apply_build_changes(make_sheet({"name": name, "rules": BOOK_GAME}), build).changed(
        attacks=attacks,
        hit_die=values["hit_die"],
        counters={
            HP: CounterValue(values[HP], values[HP]),
            HIT_DICE: CounterValue(_HERO_LEVEL, _HERO_LEVEL),
            AC: CounterValue(values[AC]),
        },
        ready_hero=name,
        effects=[effect] if is_reached(effect["name"]) else [],
        spellcasting=casting and casting | {"spells": [*filter(is_reached, casting["spells"])]},
        multiattack=[next(iter(attacks))] * (1 + extra_attacks) if extra_attacks else [],
    )
    return apply_build_changes(sheet, BuildChanges(level=level))


@cache
def _monster_lines() -> Mapping[str, str]:
    """Map each monster's name to its unparsed line of JSON, which starts with the name."""
    text = (_FOLDER / "monsters.jsonl").read_text("utf-8")
    return {found[1]: found[0] for found in re.finditer(r'\{"name":"([^"]+)".*', text)}


@cache
def _load_heroes() -> Mapping[str, Any]:
    import tomllib  # Imported late, since adding a monster does not need it.

    return tomllib.loads((_FOLDER / "heroes.toml").read_text("utf-8"))
