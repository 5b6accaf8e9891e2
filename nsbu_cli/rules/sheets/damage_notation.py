"""Damage as text, such as '1d8+3 slashing + 2d6 fire', and what a sheet resists."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import nearest, own_spellings, valid_slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import comma_list, is_nothing, whole_number, with_plain_minus

DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic", "piercing"),
    *("poison", "psychic", "radiant", "slashing", "thunder"),
)
CONDITIONS = (
    *("blinded", "charmed", "deafened", "exhaustion", "frightened", "grappled", "incapacitated"),
    *("invisible", "paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned"),
    "unconscious",
)
NONMAGICAL = "nonmagical-"
_TERM = r"(?:[0-9]{0,9}d[0-9]{1,9}|[0-9]{1,9})"
_TYPE = "|".join(DAMAGE_TYPES)
_PART = (
    rf"\+?({_TERM}(?:[+-]{_TERM})*+)(?: (magical ))?(?: ?({_TYPE}))?( magical)?(?: damage)?(?=\+|$)"
)


class Part(NamedTuple):
    """Some damage of one type, or of none."""

    sum: str
    type: str = ""
    is_magical: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, [self.sum, self.type, "magical" if self.is_magical else ""]))

    @property
    def dice(self) -> tuple[int, ...]:
        """The size of each, negative for one that is subtracted."""
        found = re.findall(r"(-?)([0-9]*)d([0-9]+)", self.sum)
        return tuple(
            int(sign + size) for sign, count, size in found for _ in range(int(count or 1))
        )

    @property
    def flat(self) -> int:
        return sum(int(term) for term in re.findall(r"[+-]?[^+-]+", self.sum) if "d" not in term)


def read_damage(typed: object) -> str:
    """Damage as it is stored."""
    return written(parts_of(str(typed)))


def written(parts: Iterable[Part]) -> str:
    return " + ".join(map(str, parts))


@lru_cache(maxsize=256)
def parts_of(typed: str) -> tuple[Part, ...]:
    """A type is for all that stands between it and the type before."""
    text = " ".join(with_plain_minus(typed).lower().split())
    text, parts, at = re.sub(r" ?([+-]) ?", r"\1", text), list[Part](), 0
    pattern = re.compile(_PART)  # Here, since most commands read no damage.
    while len(text) <= limits.EXPRESSION_LENGTH and (found := pattern.match(text, at)):
        parts, at = (
            [*parts, Part(found[1], found[3] or "", bool(found[2] or found[4]))],
            found.end(),
        )
    if not parts or at < len(text):
        message = (
            f"damage is dice and numbers with any type, such as 1d8+3 fire, not {quoted(typed)}"
        )
        raise Refusal(message, Code.BAD_DICE)
    dice = re.findall("([0-9]*)d([0-9]+)", "+".join(part.sum for part in parts))
    if sum(int(count or 1) for count, _ in dice) > limits.DAMAGE_DICE:
        raise Refusal(f"damage has at most {limits.DAMAGE_DICE} dice", Code.TOO_LARGE)
    for _, size in dice:
        whole_number(size, limits.EXTRA_DIE_SIDES._replace(low=1), "a die's size")
    return tuple(parts)


def typed_like(extra: str, damage: str) -> list[Part]:
    """Extra damage that names no type has the first of the damage that it adds to."""
    like = parts_of(damage)[0] if damage else Part("")
    return [part if part.type else like._replace(sum=part.sum) for part in parts_of(extra)]


def with_extra(damage: str, extra: str = "") -> str:
    parts = [*parts_of(damage), *(typed_like(extra, damage) if extra else ())]
    return written(sorted(parts, key=lambda part: not part.type))  # A type is for all before it.


def as_magical(damage: str) -> str:
    return written(part._replace(is_magical=bool(part.type)) for part in parts_of(damage))


class Defences(NamedTuple):
    """Each is a type of damage, or one such as nonmagical-slashing."""

    resists: tuple[str, ...] = ()
    immune: tuple[str, ...] = ()  # Conditions too.
    vulnerable: tuple[str, ...] = ()


def covers(defence: Sequence[str], part: Part) -> bool:
    """Damage with no type is covered only where every type is."""
    types = [part.type] if part.type else DAMAGE_TYPES
    return all(t in defence or (not part.is_magical and NONMAGICAL + t in defence) for t in types)


def read_defence(given: object, *, conditions: bool = False) -> tuple[str, ...]:
    """From 'fire, nonmagical slashing' or a list. 'all' is every type."""
    texts = [] if is_nothing(given) else [given] if isinstance(given, str) else given
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise Refusal("it must be a list of texts in [ ]")
    known = [*DAMAGE_TYPES, *(NONMAGICAL + each for each in DAMAGE_TYPES)]
    known += CONDITIONS if conditions else ()
    names = [valid_slug(name) for text in texts for name in comma_list(text)]
    for name in (name for name in names if name not in (*known, "all", "none")):
        near = nearest(name, own_spellings(known))
        hint = f"Did you mean {near}?" if near else f"The types are {', '.join(DAMAGE_TYPES)}."
        raise Refusal(f"There is no type of damage {quoted(name)}. {hint}", word=name)
    spelt = {"all": DAMAGE_TYPES, "none": ()}
    return tuple({each: None for name in names for each in spelt.get(name, [name])})
