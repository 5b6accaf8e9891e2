"""Parsing and formatting house rules: the game settings that a sheet may override."""

from collections.abc import Callable

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import parse_slug
from nsbu_cli.common.value_parsing import is_blank_or_none, parse_bool, parse_int_in_range

HouseRuleValue = bool | int | str | None


def _parse_price(value: object, what: str) -> int:
    return parse_int_in_range(value, limits.PRICE, what)


HOUSE_RULE_PARSERS: dict[str, Callable[[object, str], HouseRuleValue]] = {
    "ties_pass": parse_bool,
    "tokens_per_point": _parse_price,
    "help_per_point": lambda value, what: (
        None if is_blank_or_none(value) else _parse_price(value, what)
    ),
    "tokens_per_failure": lambda value, what: parse_int_in_range(
        value, limits.TOKENS_PER_FAILURE, what
    ),
    "d20_repeats": parse_bool,
    "dice_reset": parse_bool,
    "tokens_expire": parse_bool,
    "defense_skill": lambda value, _: None if is_blank_or_none(value) else parse_slug(value),
}


def parse_house_rule(name: str, value: object) -> HouseRuleValue:
    return HOUSE_RULE_PARSERS[name](value, f"the setting {name}")


def format_house_rule(value: object) -> str:
    """A value as it would be typed on a sheet."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
