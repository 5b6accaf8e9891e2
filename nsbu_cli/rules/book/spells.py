"""The figures of common 5e spells and potions."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.sheets.attacks import Attack, ForcedSave
from nsbu_cli.rules.sheets.damage_notation import format_damage, parse_damage

_CANTRIP_SCALING_LEVELS = (5, 11, 17)


class Spell(NamedTuple):
    """An entry of spells.toml, at its lowest level."""

    name: str
    level: int | None = None  # 0 for a cantrip. None for a potion or a class feature.
    aliases: Sequence[str] = ()
    attack: str | None = None  # "melee" or "ranged".
    save: str | None = None  # An ability.
    damage: str = ""
    heals: str = ""
    pool: str = ""  # Dice whose total the GM applies.
    adds_modifier: bool = False  # Whether the caster's ability modifier is added to the dice.
    no_half: bool = False
    upcast: float = 0  # What each higher level adds to the first number of its dice.
    rays: int = 0  # Separate attacks or darts. If it has any, it grows by one more of them.
    targets: int | None = None  # The most that it can have. None for an area.
    adds_targets: bool = False  # Whether each higher level allows one more.
    condition: str | None = None  # What it gives, after a failed save if it has a save.
    does: Sequence[str] = ()  # The terms of a condition that the catalogue lacks.
    on: Sequence[str] = ()
    rounds: int | None = None
    ends_at: str | None = None  # The "start" or "end" of the target's next turn.
    repeats: bool = False
    concentration: bool = False
    lingers: bool = False  # Whether it may be cast on nobody, and has its effect on later turns.
    gm: str = ""  # What nsbu leaves to the GM.

    @property
    def title(self) -> str:
        words = self.name.split("-")
        return " ".join(w if w in ("of", "and") else w[:1].upper() + w[1:] for w in words)

    @property
    def is_potion(self) -> bool:
        return self.name.startswith("potion")

    @property
    def dice(self) -> str:
        return self.damage or self.heals or self.pool

    def scaled(self, caster_level: int, level: int | None = None, modifier: int = 0) -> "Spell":
        """Return the spell as this caster casts it at this level."""
        is_cantrip = self.level == 0
        steps = level - self.level if level and self.level else 0
        steps = cantrip_extra_dice(caster_level) if is_cantrip else steps
        more = 0 if self.rays else int(steps * (1 if is_cantrip else self.upcast))

        def grown(dice: str) -> str:
            if not dice:
                return dice
            first, *rest = parse_damage(dice)
            total = re.sub("^[0-9]+", lambda count: str(int(count[0]) + more), first.sum)
            total += f"{modifier:+}" if modifier and self.adds_modifier else ""
            return format_damage([first._replace(sum=total), *rest])

        return self._replace(
            damage=grown(self.damage),
            heals=grown(self.heals),
            pool=grown(self.pool),
            rays=self.rays and self.rays + steps,
            targets=self.targets and self.targets + steps * self.adds_targets,
        )

    def as_attack(self, bonus: int, dc: int) -> Attack | None:
        """Return its attack roll or its forced save, if it has either."""
        if self.save:
            save = ForcedSave(f"{self.save}-save", dc, self.damage, not self.no_half)
            return Attack(0, "", save=self.with_condition(save))
        return Attack(bonus, self.damage, ranged=self.attack == "ranged") if self.attack else None

    def with_condition(self, save: ForcedSave) -> ForcedSave:
        if not self.condition:
            return save
        return save._replace(condition=self.condition, rounds=self.rounds, repeats=self.repeats)


def cantrip_extra_dice(level: int) -> int:
    """Return how many dice a cantrip has gained by this character level."""
    return sum(level >= step for step in _CANTRIP_SCALING_LEVELS)


def find_spell(name: str) -> Spell | None:
    return _spells_by_name().get(slug(name.replace("/", " ")))


def spell_names() -> list[str]:
    """The name and the aliases of every spell, potion and class feature that can be cast."""
    return [name.replace("-", " ") for name in _spells_by_name()]


def is_spell(name: str) -> bool:
    """Whether it is a listed spell, and not a potion or a class feature."""
    return (spell := find_spell(name)) is not None and spell.level is not None


def needs_casting(attack: str) -> bool:
    """Whether a sheet's attack is a spell that does more than its one roll."""
    spell = find_spell(attack)
    return bool(spell and (spell.rays or spell.concentration or spell.condition))


def default_spell_attack(name: str) -> Attack | None:
    """Return the named spell as an attack, with the numbers of a blank sheet."""
    return spell.as_attack(2, 10) if (spell := find_spell(name)) else None


@cache
def _spells_by_name() -> dict[str, Spell]:
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    spells = (Spell(name, **values) for name, values in entries.items())
    return {slug(name): spell for spell in spells for name in (spell.name, *spell.aliases)}
