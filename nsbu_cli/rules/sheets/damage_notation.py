"""Parsing and formatting damage, such as '1d8+3 slashing + 2d6 fire', and defences to it."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import closest_name, identity_spellings, parse_slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import (
    is_blank_or_none,
    normalize_minus,
    parse_int_in_range,
    parse_text_list,
    split_on_commas,
)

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
MATERIALS = ("silvered", "adamantine")
QUALITIES = ("magical", *MATERIALS)  # The words that may stand before or after a type of damage.
# A defence with one of these prefixes is passed by magic, and by the material that it names.
_DEFENCE_PREFIXES = {NONMAGICAL: None} | {f"{NONMAGICAL}non{each}-": each for each in MATERIALS}
QUALITIES_PATTERN = rf"(?: (?:{'|'.join(QUALITIES)}))*"
_TERM = r"(?:[0-9]{0,9}d[0-9]{1,9}|[0-9]{1,9})"
_TYPE = "|".join(DAMAGE_TYPES)
_PART = (
    rf"\+?({_TERM}(?:[+-]{_TERM})*+){QUALITIES_PATTERN}(?: ?({_TYPE}))?{QUALITIES_PATTERN}"
    r"(?: damage)?(?=\+|$)"
)


class DamagePart(NamedTuple):
    """An amount of damage with one type, or with no type."""

    sum: str
    type: str = ""
    is_magical: bool = False
    material: str = ""

    def __str__(self) -> str:
        words = [self.sum, self.type, "magical" * self.is_magical, self.material]
        return " ".join(filter(None, words))

    def with_qualities(self, words: Sequence[str]) -> "DamagePart":
        """Return a copy that has those of `QUALITIES` that are among these words."""
        material = next((word for word in words if word in MATERIALS), "")
        return self._replace(is_magical="magical" in words, material=material)

    @property
    def dice(self) -> tuple[int, ...]:
        """The size of each die, negative for one that is subtracted."""
        found = re.findall(r"(-?)([0-9]*)d([0-9]+)", self.sum)
        return tuple(
            int(sign + size) for sign, count, size in found for _ in range(int(count or 1))
        )

    @property
    def flat_bonus(self) -> int:
        return sum(int(term) for term in re.findall(r"[+-]?[^+-]+", self.sum) if "d" not in term)


def normalize_damage(typed: object) -> str:
    """Return typed damage in the form in which it is stored."""
    return format_damage(parse_damage(str(typed)))


def format_damage(parts: Iterable[DamagePart]) -> str:
    return " + ".join(map(str, parts))


@lru_cache(maxsize=256)
def parse_damage(typed: str) -> tuple[DamagePart, ...]:
    """Split damage into parts. A type applies to every term since the previous type."""
    text = " ".join(normalize_minus(typed).lower().split())
    text, parts, position = re.sub(r" ?([+-]) ?", r"\1", text), list[DamagePart](), 0
    pattern = re.compile(_PART)  # Here, since most commands read no damage.
    while len(text) <= limits.EXPRESSION_LENGTH and (found := pattern.match(text, position)):
        parts.append(DamagePart(found[1], found[2] or "").with_qualities(found[0].split()))
        position = found.end()
    if not parts or position < len(text):
        message = (
            f"damage is dice and numbers with any type, such as 1d8+3 fire, not {quoted(typed)}"
        )
        raise Refusal(message, ErrorCode.BAD_DICE)
    dice = re.findall("([0-9]*)d([0-9]+)", "+".join(part.sum for part in parts))
    if sum(int(count or 1) for count, _ in dice) > limits.DAMAGE_DICE:
        raise Refusal(f"damage has at most {limits.DAMAGE_DICE} dice", ErrorCode.TOO_LARGE)
    for _, size in dice:
        parse_int_in_range(size, limits.EXTRA_DIE_SIDES._replace(low=1), "a die's size")
    return tuple(parts)


def inherit_damage_type(extra: str, damage: str) -> list[DamagePart]:
    """Parse `extra`, giving each untyped part the first type in `damage`."""
    first = parse_damage(damage)[0] if damage else DamagePart("")
    return [part if part.type else first._replace(sum=part.sum) for part in parse_damage(extra)]


def combine_damage(damage: str, extra: str = "") -> str:
    parts = [*parse_damage(damage), *(inherit_damage_type(extra, damage) if extra else ())]
    # Untyped parts go last, or they would take the next type.
    return format_damage(sorted(parts, key=lambda part: not part.type))


def as_magical(damage: str) -> str:
    return format_damage(part._replace(is_magical=bool(part.type)) for part in parse_damage(damage))


class Defences(NamedTuple):
    """Resistances, immunities and vulnerabilities, such as fire or nonmagical-slashing."""

    resists: tuple[str, ...] = ()
    immune: tuple[str, ...] = ()  # Conditions too.
    vulnerable: tuple[str, ...] = ()


def defence_applies(defence: Sequence[str], part: DamagePart) -> bool:
    """Whether a defence covers this damage. Untyped damage needs every type covered."""
    types = [part.type] if part.type else DAMAGE_TYPES
    unpassed = (prefix for prefix, by in _DEFENCE_PREFIXES.items() if by != part.material)
    prefixes = ["", *(() if part.is_magical else unpassed)]
    return all(any(prefix + each in defence for prefix in prefixes) for each in types)


def parse_defence(given: object, *, conditions: bool = False) -> tuple[str, ...]:
    """Parse 'fire, nonmagical slashing' or a list. 'all' means every damage type."""
    texts = [] if is_blank_or_none(given) else parse_text_list(given)
    known = [prefix + each for prefix in ("", *_DEFENCE_PREFIXES) for each in DAMAGE_TYPES]
    known += CONDITIONS if conditions else ()
    names = [parse_slug(name) for text in texts for name in split_on_commas(text)]
    for name in (name for name in names if name not in (*known, "all", "none")):
        near = closest_name(name, identity_spellings(known))
        hint = f"Did you mean {near}?" if near else f"The types are {', '.join(DAMAGE_TYPES)}."
        raise Refusal(f"There is no type of damage {quoted(name)}. {hint}", word=name)
    expansions = {"all": DAMAGE_TYPES, "none": ()}
    return tuple({each: None for name in names for each in expansions.get(name, [name])})
