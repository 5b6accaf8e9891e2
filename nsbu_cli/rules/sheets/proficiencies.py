"""A 5e character's level and proficiencies, which the sheet keeps for a level-up."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import own_spellings
from nsbu_cli.rules.games.ability_scores import proficiency_bonus, read_level
from nsbu_cli.rules.sheets.field_types import exact_names, read_entries


class Training(NamedTuple):
    level: int = 1
    proficient: tuple[str, ...] = ()
    expertise: tuple[str, ...] = ()

    def bonus_on(self, check: str) -> int:
        times = 2 if check in self.expertise else check in self.proficient
        return times * proficiency_bonus(self.level)

    def without(self, check: str) -> "Training":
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


def read_training(given: object, read_check: Callable[[object], str]) -> Training:
    def read(key: str, value: object) -> Any:
        if key == "level":
            return read_level(value)
        if not isinstance(value, list | tuple):
            raise Refusal("it must be a list in [ ]")
        return tuple(dict.fromkeys(map(read_check, value)))

    entries = given._asdict() if isinstance(given, Training) else given
    return Training(
        **read_entries(entries, exact_names(own_spellings(Training._fields), "key"), read)
    )
