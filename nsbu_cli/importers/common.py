"""What the importers share: a tolerant model of an export, and the form of the result."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.alias_generators import to_camel

from nsbu_cli.rules.games.known import ABILITIES, FIFTH_EDITION, SKILLS

ABILITY_OF = FIFTH_EDITION.checks
ABILITY_CHECKS = (*SKILLS, "initiative")  # Those of 5e's ability checks that have a name.

DoubtedChecks = dict[str, list[str]]  # By the reason for the doubt.


class Part(BaseModel):
    """A part of an export. Unknown keys are ignored, and null counts as missing."""

    model_config = ConfigDict(alias_generator=to_camel, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {
            key: [item for item in value if item is not None] if isinstance(value, list) else value
            for key, value in values.items()
            if value is not None
        }


class Doubt(NamedTuple):
    """Something that may change these bonuses, and that nsbu could not work out."""

    reason: str
    checks: tuple[str, ...] = ()


class Imported(NamedTuple):
    name: str
    bonuses: dict[str, int]
    doubts: list[Doubt]


def dig(value: Any, keys: Iterable[str]) -> Any:
    """What lies under these keys, or None where the way breaks off."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def level_or_first(level: int, doubts: DoubtedChecks) -> int:
    if not level:
        doubts["The file has no class levels, so level 1 is used."] = list(ABILITY_OF)
    return max(1, level)


def assumed_score(ability: str, doubts: DoubtedChecks) -> int:
    doubts[f"The file has no {ABILITIES[ability]} score, so 10 is used."] = [ability]
    return 10


def all_doubts(checks_by_reason: DoubtedChecks, extras: dict[str, int]) -> list[Doubt]:
    """`extras` is what a plain check of each ability adds to the modifier."""
    doubts = [Doubt(reason, tuple(dict.fromkeys(on))) for reason, on in checks_by_reason.items()]
    return [*doubts, *_plain_check_doubts(extras)]


def _plain_check_doubts(extras: dict[str, int]) -> Iterable[Doubt]:
    """An ability's bonus is its bare modifier, because its other checks build on it."""
    for extra in sorted(set(extras.values()) - {0}):
        abilities = ", ".join(ability for ability in extras if extras[ability] == extra)
        yield Doubt(
            f"A plain check of {abilities} gets {extra:+} more than the bare modifier shown. "
            f"Roll those with --bonus {extra}; skills have it already."
        )
