"""The settings that a sheet may change, and the values that each takes."""

from collections.abc import Callable

from nsbu_cli.common import limits
from nsbu_cli.common.name_matching import valid_slug
from nsbu_cli.common.value_parsing import is_nothing, switch, whole_number

Setting = bool | int | str | None


def _price(value: object, what: str) -> int:
    return whole_number(value, limits.PRICE, what)


SETTINGS: dict[str, Callable[[object, str], Setting]] = {
    "ties_pass": switch,
    "tokens_per_point": _price,
    "help_per_point": lambda value, what: None if is_nothing(value) else _price(value, what),
    "tokens_per_failure": lambda value, what: whole_number(value, limits.TOKENS_PER_FAILURE, what),
    "d20_repeats": switch,
    "dice_reset": switch,
    "tokens_expire": switch,
    "defense_skill": lambda value, _: None if is_nothing(value) else valid_slug(value),
}


def read_setting(name: str, value: object) -> Setting:
    return SETTINGS[name](value, f"the setting {name}")


def setting_text(value: object) -> str:
    """A value as it would be typed on a sheet."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
