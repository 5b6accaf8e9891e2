"""Tokens and die growth from secret rolls, stored apart so that the sheet reveals nothing."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import identity_spellings
from nsbu_cli.rules.games.ruleset import parse_die_size
from nsbu_cli.rules.sheets.field_types import exact_name_parser, parse_mapping, parse_tokens
from nsbu_cli.rules.sheets.roll_record import RollRecord, parse_roll_record


class SecretEarnings(NamedTuple):
    """Tokens and die growth that are withheld until a reveal or the end of the scene."""

    tokens: int = 0
    dice: Mapping[str, int] = FrozenDict()  # The size that each die has grown to.
    rolls: tuple[RollRecord, ...] = ()  # The latest of those rolls, for `reveal` to show.

    def with_roll_record(self, record: RollRecord, *, is_new: bool) -> "SecretEarnings":
        """Return a copy with this roll appended, or replacing the last one if it is not new."""
        earlier = self.rolls if is_new else self.rolls[:-1]
        return self._replace(rolls=(*earlier, record)[-limits.SECRET_ROLLS :])

    def as_json(self) -> dict[str, Any]:
        return {"tokens": self.tokens, "dice": {die: f"d{n}" for die, n in self.dice.items()}}


NO_SECRET_EARNINGS = SecretEarnings()


def merge_larger_dice(dice: Mapping[str, int], grown: Mapping[str, int]) -> dict[str, int]:
    """The dice, each at the larger of its two sizes."""
    return {**dice, **{die: max(size, dice.get(die, 0)) for die, size in grown.items()}}


def parse_secret_earnings(given: object, parse_die: Callable[[object], str]) -> SecretEarnings:
    if given is None or given == NO_SECRET_EARNINGS:
        return NO_SECRET_EARNINGS
    parsers: dict[str, Callable[[Any], Any]] = {
        "tokens": parse_tokens,
        "dice": lambda dice: parse_mapping(dice, parse_die, lambda _, size: parse_die_size(size)),
        "rolls": _parse_roll_records,
    }
    entries = given._asdict() if isinstance(given, SecretEarnings) else given
    parse_key = exact_name_parser(identity_spellings(parsers), "key")
    values = parse_mapping(entries, parse_key, lambda key, value: parsers[key](value))
    return SecretEarnings(**values)


def _parse_roll_records(records: Any) -> tuple[RollRecord, ...]:
    """Return no records if any is invalid, so that the sheet still opens."""
    with suppress(ValidationError, TypeError):
        return tuple(map(parse_roll_record, records))[-limits.SECRET_ROLLS :]
    return ()
