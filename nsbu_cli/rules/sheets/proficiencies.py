"""A 5e character's level and proficiencies, which the sheet keeps for a level-up."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import identity_spellings
from nsbu_cli.rules.games.ability_scores import parse_level, proficiency_bonus
from nsbu_cli.rules.sheets.field_types import exact_name_parser, parse_mapping


class Proficiencies(NamedTuple):
    level: int = 1
    proficient: tuple[str, ...] = ()
    expertise: tuple[str, ...] = ()

    def bonus_on(self, check: str) -> int:
        times = 2 if check in self.expertise else check in self.proficient
        return times * proficiency_bonus(self.level)

    def without(self, check: str) -> "Proficiencies":
        return self._replace(
            proficient=tuple(each for each in self.proficient if each != check),
            expertise=tuple(each for each in self.expertise if each != check),
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "level": self.level,
            "proficient": [*self.proficient],
            "expertise": [*self.expertise],
        }


def parse_proficiencies(given: object, parse_check: Callable[[object], str]) -> Proficiencies:
    def parse(key: str, value: object) -> Any:
        if key == "level":
            return parse_level(value)
        if not isinstance(value, list | tuple):
            raise Refusal("it must be a list in [ ]")
        return tuple(dict.fromkeys(map(parse_check, value)))

    entries = given._asdict() if isinstance(given, Proficiencies) else given
    return Proficiencies(
        **parse_mapping(
            entries, exact_name_parser(identity_spellings(Proficiencies._fields), "key"), parse
        )
    )
