"""Fifth edition scores, levels and proficiencies, and the bonuses that follow from them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import identity_spellings
from nsbu_cli.common.value_parsing import parse_int_in_range, split_numbers
from nsbu_cli.rules.games.definitions import ABILITIES
from nsbu_cli.rules.sheets.field_types import exact_name_parser, parse_mapping


def ability_modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency_bonus(level: int) -> int:
    return 2 + (level - 1) // 4


def parse_bonus(value: object) -> int:
    return parse_int_in_range(value, limits.BONUS, "a bonus")


def parse_level(value: object) -> int:
    return parse_int_in_range(value, limits.LEVEL, "a level")


def parse_scores_or_bonuses(typed: str) -> dict[str, int]:
    """Parse six scores or bonuses into modifiers. A sign or a zero marks them as bonuses."""
    numbers = _split_by_ability(typed)
    if any(number[0] in "+-0" for number in numbers.values()):
        return {ability: parse_bonus(number) for ability, number in numbers.items()}
    if all(len(number) == 1 for number in numbers.values()) and max(numbers.values()) <= "5":
        raise Refusal("Those look like bonuses. If they are, write a sign: +1 +3 and so on.")
    return parse_scores_to_modifiers(typed)


def parse_scores_to_modifiers(typed: str) -> dict[str, int]:
    """Parse six ability scores, and return each ability's modifier."""
    return {
        ability: ability_modifier(parse_int_in_range(score, limits.SCORE, "a score"))
        for ability, score in _split_by_ability(typed).items()
    }


def _split_by_ability(typed: str) -> dict[str, str]:
    numbers = split_numbers(typed)
    if len(numbers) != len(ABILITIES):
        raise Refusal(f"Give six numbers, for {', '.join(ABILITIES)}, not {len(numbers)}.")
    return dict(zip(ABILITIES, numbers, strict=True))


def without_redundant_bonuses(
    bonuses: Mapping[str, int], die_by_check: Mapping[str, str]
) -> dict[str, int]:
    """Leave out the bonuses that a check would get from its ability anyway."""
    return {
        check: bonus
        for check, bonus in bonuses.items()
        if check == die_by_check[check] or bonus != bonuses.get(die_by_check[check], 0)
    }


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
        return self._asdict() | {"proficient": [*self.proficient], "expertise": [*self.expertise]}


def parse_proficiencies(given: object, parse_check: Callable[[object], str]) -> Proficiencies:
    def parse(key: str, value: object) -> Any:
        if key == "level":
            return parse_level(value)
        if not isinstance(value, list | tuple):
            raise Refusal("it must be a list in [ ]")
        return tuple(dict.fromkeys(map(parse_check, value)))

    entries = given._asdict() if isinstance(given, Proficiencies) else given
    parse_key = exact_name_parser(identity_spellings(Proficiencies._fields), "key")
    return Proficiencies(**parse_mapping(entries, parse_key, parse))
