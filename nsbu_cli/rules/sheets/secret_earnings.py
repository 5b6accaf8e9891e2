"""What a hero's secret rolls have earned, kept aside so that the sheet gives none away."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from nsbu_cli.common import limits
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import own_spellings
from nsbu_cli.rules.games.die_sizes import die_size
from nsbu_cli.rules.sheets.field_types import exact_names, read_entries, read_tokens
from nsbu_cli.rules.sheets.roll_record import RollRecord, read_record


class Held(NamedTuple):
    """The tokens and the growth of dice that wait for a reveal, or for the scene's end."""

    tokens: int = 0
    dice: Mapping[str, int] = FrozenDict()  # The size that each die has grown to.
    rolls: tuple[RollRecord, ...] = ()  # The latest of those rolls, for `reveal` to show.

    def noting(self, record: RollRecord, *, is_new: bool) -> "Held":
        """With this roll added, or put in place of the last one if it is not new."""
        earlier = self.rolls if is_new else self.rolls[:-1]
        return self._replace(rolls=(*earlier, record)[-limits.SECRET_ROLLS :])

    def as_json(self) -> dict[str, Any]:
        return {"tokens": self.tokens, "dice": {die: f"d{n}" for die, n in self.dice.items()}}


NOTHING_HELD = Held()


def larger_of(dice: Mapping[str, int], grown: Mapping[str, int]) -> dict[str, int]:
    """The dice, each at the larger of its two sizes."""
    return {**dice, **{die: max(size, dice.get(die, 0)) for die, size in grown.items()}}


def read_held(given: object, read_die: Callable[[object], str]) -> Held:
    if given is None or given == NOTHING_HELD:
        return NOTHING_HELD
    readers: dict[str, Callable[[Any], Any]] = {
        "tokens": read_tokens,
        "dice": lambda dice: read_entries(dice, read_die, lambda _, size: die_size(size)),
        "rolls": _read_rolls,
    }
    entries = given._asdict() if isinstance(given, Held) else given
    read_key = exact_names(own_spellings(readers), "key")
    return Held(**read_entries(entries, read_key, lambda key, value: readers[key](value)))


def _read_rolls(records: Any) -> tuple[RollRecord, ...]:
    """These are nsbu's own notes, and damage to them must not lock a player out."""
    with suppress(ValidationError, TypeError):
        return tuple(map(read_record, records))[-limits.SECRET_ROLLS :]
    return ()
