"""Common 5e spells, with estimated attack bonuses, DCs and damage for a caster."""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.games.ability_scores import proficiency_bonus
from nsbu_cli.rules.games.definitions import FIFTH_EDITION
from nsbu_cli.rules.sheets.attacks import Attack, parse_attack
from nsbu_cli.rules.sheets.sheet import Sheet, blank_sheet

_CASTING_ABILITIES = ("int", "wis", "cha")
_CANTRIP_SCALING_LEVELS = (1, 5, 11, 17)


class Spell(NamedTuple):
    name: str
    kind: Literal["action", "hp", "told"]
    text: str = ""  # An attack as it is typed, or a change in hit points.


def spells_for(caster: Sheet) -> Iterator[Spell]:
    """Yield each spell using the caster's best ability. That is a guess, so only suggest them."""
    book, level = _load_spells(), caster.training.level if caster.training else 1
    modifier = max(caster.all_bonuses[ability] for ability in _CASTING_ABILITIES)
    to_hit, dice = (
        modifier + proficiency_bonus(level),
        sum(level >= n for n in _CANTRIP_SCALING_LEVELS),
    )

    def filled(text: str) -> str:
        return text.replace("+MOD", f"{modifier:+}").replace("Nd", f"{dice}d")

    for name, text in book["attack"].items():
        yield Spell(name, "action", f"{to_hit:+},{filled(text)}")
    for name, text in book["save"].items():
        ability, comma, damage = filled(text).partition(",")
        yield Spell(name, "action", f"{ability}-save,{8 + to_hit}{comma}{damage}")
    yield from (Spell(name, "hp", filled(text)) for name, text in book["hp"].items())
    yield from (Spell(name, "told") for name in book["told"])


def is_spell(name: str) -> bool:
    return any(slug(name) in names for names in _load_spells().values())


def default_spell_attack(name: str) -> Attack | None:
    """Return the named spell as an attack, with the numbers of a blank sheet."""
    return parse_attack(text, str) if (text := _spell_attack_texts().get(name)) else None


@cache
def _spell_attack_texts() -> dict[str, str]:
    spells = spells_for(blank_sheet(FIFTH_EDITION))
    return {spell.name: spell.text for spell in spells if spell.kind == "action"}


@cache
def _load_spells() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
