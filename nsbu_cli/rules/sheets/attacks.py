"""What a sheet keeps for a fight: its attacks, their damage, and its death saves."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from nsbu_cli.rules.games.scores import read_bonus
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS
from nsbu_cli.rules.sheets.fields import exact_names, read_entries
from nsbu_cli.rules.sheets.vitals import SAVES_TO_SETTLE
from nsbu_cli.words import limits
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.limits import Span
from nsbu_cli.words.names import own_spellings
from nsbu_cli.words.text import quoted
from nsbu_cli.words.values import is_nothing, whole_number, with_plain_minus

HP, AC = "hp", "ac"
DEATH_SAVE, DEATH_SAVE_DC = "death-save", 10
PLAIN_D20 = ""  # In place of a die's name, for a check that rolls none of the sheet's.
RESERVED_NAMES = (DEATH_SAVE, *GROUPS_OF_CHECKS)  # No attack may have one.

_PART = r"(?:[0-9]{0,9}d[0-9]{1,9}|[0-9]{1,9})"
DAMAGE_TYPES = (
    *("acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic", "piercing"),
    *("poison", "psychic", "radiant", "slashing", "thunder"),
)
_KIND = re.compile(rf"\s({'|'.join(DAMAGE_TYPES)})( damage)?$")
_SPOKEN = re.compile(r"(?:([^\W\d]+)[\s,]*)?([+-]?\s?[0-9]+)[\s,]+(.+)", re.DOTALL)


class Attack(NamedTuple):
    bonus: int
    damage: str
    die: str = PLAIN_D20

    def __str__(self) -> str:
        return ",".join(filter(None, [self.die, f"{self.bonus:+}", self.damage]))

    def as_json(self) -> dict[str, Any]:
        return {"bonus": self.bonus, "damage": self.damage} | (
            {"die": self.die} if self.die else {}
        )


class DeathSaves(NamedTuple):
    passes: int = 0
    failures: int = 0

    def __str__(self) -> str:
        return f"{self.passes} passed, {self.failures} failed"

    def moved(self, passes: int, failures: int) -> "DeathSaves":
        sums = (self.passes + passes, self.failures + failures)
        return DeathSaves(*(max(0, min(count, SAVES_TO_SETTLE)) for count in sums))


def read_attack(given: object, read_die: Callable[[str], str]) -> Attack:
    """From '+5,1d8+3', 'str +5 1d8+3', or an object with a bonus, damage and perhaps a die."""
    if isinstance(given, Attack):
        given = given.as_json()
    if isinstance(given, str) and (found := _SPOKEN.fullmatch(with_plain_minus(given))):
        given = {"die": found[1], "bonus": re.sub(r"\s", "", found[2]), "damage": found[3]}
    if not isinstance(given, Mapping):
        raise Refusal(f"an attack is a bonus and damage, such as +5,1d8+3, not {quoted(given)}")
    values = read_entries(given, exact_names(own_spellings(Attack._fields), "key"), lambda _, v: v)
    die = PLAIN_D20 if is_nothing(values.get("die")) else read_die(str(values["die"]))
    return Attack(read_bonus(values.get("bonus")), read_damage(values.get("damage")), die)


def read_damage(typed: object) -> str:
    """Damage as it is stored, such as '1d8+3'. Its kind means nothing to nsbu, and is dropped."""
    text = _KIND.sub("", with_plain_minus(str(typed)).lower())
    text = re.sub(r"\s*([+-])\s*", r"\1", text).removeprefix("+")
    if len(text) > limits.EXPRESSION_LENGTH or not re.fullmatch(rf"{_PART}([+-]{_PART})*", text):
        message = f"damage is dice and numbers, such as 1d8+3, not {quoted(typed)}"
        raise Refusal(message, Code.BAD_DICE)
    damage_parts(text)
    return text


@lru_cache(maxsize=256)
def damage_parts(damage: str) -> tuple[tuple[int, ...], int]:
    """The size of each die, negative for one that is subtracted, and the number that is added."""
    dice: list[int] = []
    flat = 0
    for sign, count, size, number in re.findall(r"(-?)(?:([0-9]*)d([0-9]+)|([0-9]+))", damage):
        if number:
            flat += int(sign + number)
            continue
        if len(dice) + int(count or 1) > limits.DAMAGE_DICE:
            raise Refusal(f"damage has at most {limits.DAMAGE_DICE} dice", Code.TOO_LARGE)
        sides = whole_number(size, limits.EXTRA_DIE_SIDES._replace(low=1), "a die's size")
        dice += [-sides if sign else sides] * int(count or 1)
    return tuple(dice), flat


def read_death_saves(given: object) -> DeathSaves:
    entries = given._asdict() if isinstance(given, DeathSaves) else given
    read_count = partial(whole_number, span=Span(0, SAVES_TO_SETTLE))
    read_key = exact_names(own_spellings(DeathSaves._fields), "key")
    return DeathSaves(**read_entries(entries, read_key, lambda _, count: read_count(count)))
