"""Fifth edition arithmetic: from scores, level and proficiencies to bonuses."""

from collections.abc import Mapping

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.value_parsing import parse_int_in_range, split_numbers
from nsbu_cli.rules.games.definitions import ABILITIES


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
