"""Fifth edition arithmetic: from scores, level and proficiencies to bonuses."""

from collections.abc import Mapping

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.value_parsing import number_list, whole_number
from nsbu_cli.rules.games.definitions import ABILITIES


def modifier(score: int) -> int:
    return (score - 10) // 2


def proficiency_bonus(level: int) -> int:
    return 2 + (level - 1) // 4


def read_bonus(value: object) -> int:
    return whole_number(value, limits.BONUS, "a bonus")


def read_level(value: object) -> int:
    return whole_number(value, limits.LEVEL, "a level")


def read_scores_or_bonuses(typed: str) -> dict[str, int]:
    """Six modifiers. A sign or a zero marks the numbers as bonuses, since no score has one."""
    numbers = _by_ability(typed)
    if any(number[0] in "+-0" for number in numbers.values()):
        return {ability: read_bonus(number) for ability, number in numbers.items()}
    if all(len(number) == 1 for number in numbers.values()) and max(numbers.values()) <= "5":
        raise Refusal("Those look like bonuses. If they are, write a sign: +1 +3 and so on.")
    return read_scores(typed)


def read_scores(typed: str) -> dict[str, int]:
    """The modifiers of six scores."""
    return {
        ability: modifier(whole_number(score, limits.SCORE, "a score"))
        for ability, score in _by_ability(typed).items()
    }


def _by_ability(typed: str) -> dict[str, str]:
    numbers = number_list(typed)
    if len(numbers) != len(ABILITIES):
        raise Refusal(f"Give six numbers, for {', '.join(ABILITIES)}, not {len(numbers)}.")
    return dict(zip(ABILITIES, numbers, strict=True))


def without_repeats(bonuses: Mapping[str, int], die_of: Mapping[str, str]) -> dict[str, int]:
    """Leave out the bonuses that a check would get from its ability anyway."""
    return {
        check: bonus
        for check, bonus in bonuses.items()
        if check == die_of[check] or bonus != bonuses.get(die_of[check], 0)
    }
