"""A character: an immutable value that is checked anew at every change."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from nsbu_cli.rules.games.house_rules import Setting
from nsbu_cli.rules.games.known import GAMES
from nsbu_cli.rules.games.ladder import SMALLEST
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets.check_names import check_spellings, dice_by_check
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.schema import SheetSchema
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import Spellings
from nsbu_cli.words.validation import explain, require_fields

DEFAULT_NAME = "Hero"


class Sheet(SheetSchema):
    @cached_property
    def ruleset(self) -> Ruleset:
        """The game as this character plays it, house rules included."""
        settings: dict[str, Any] = self.house_rules
        return replace(GAMES[self.rules], **settings) if settings else GAMES[self.rules]

    @cached_property
    def die_of(self) -> dict[str, str]:
        return dice_by_check(self.ruleset, self.skills, self.checks)

    @cached_property
    def spellings(self) -> Spellings:
        return check_spellings(self.ruleset, self.die_of)

    @cached_property
    def all_dice(self) -> dict[str, int]:
        return {die: self.dice.get(die, SMALLEST) for die in self.skills or self.ruleset.dice}

    @cached_property
    def all_bonuses(self) -> dict[str, int]:
        return {
            check: self.bonuses.get(check, self.bonuses.get(die, 0))
            for check, die in self.die_of.items()
        }

    @property
    def differing_house_rules(self) -> dict[str, Setting]:
        game = GAMES[self.rules]
        return {
            key: value for key, value in self.house_rules.items() if value != getattr(game, key)
        }

    @property
    def is_dying(self) -> bool:
        return self.ruleset.injury(self.injury).fatal

    @property
    def can_act(self) -> bool:
        return not (self.is_dying or self.out)

    @property
    def live_roll(self) -> Roll | None:
        """The last roll, unless a change to the game values has closed it."""
        roll = self.open_roll
        return roll if roll and roll.seal == self._seal(roll) else None

    def size_of(self, check: str) -> int:
        return self.all_dice[self.die_of[check]]

    def mastery_of(self, check: str) -> int:
        return self.mastery.get(self.die_of[check], 0)

    def changed(self, **values: object) -> "Sheet":
        """A copy with these values. If any is a game value, the open roll closes."""
        require_fields(Sheet, values)
        current = {key: getattr(self, key) for key in Sheet.model_fields} | (self.model_extra or {})
        if "open_roll" not in values:
            current["open_roll"] = self.live_roll
        sheet = make_sheet(current | values)
        return sheet.model_copy(update={"open_roll": sheet.live_roll})

    def holding(self, roll: Roll | None, **values: object) -> "Sheet":
        """A copy with these values, on which this roll is open."""
        sheet = self.changed(open_roll=None, **values)
        sealed = roll and roll.changed(seal=sheet._seal(roll))
        return sheet.model_copy(update={"open_roll": sealed})

    def _seal(self, roll: Roll) -> str:
        """A fingerprint of the roll and the game values. Stored sheets rely on this recipe."""
        values = [
            roll.model_dump(exclude={"seal"}, exclude_defaults=True),
            [self.rules, self.all_dice, self.checks, self.mastery, self.differing_house_rules],
            {check: bonus for check, bonus in self.all_bonuses.items() if bonus},
            [self.tokens, self.stress, self.injury, self.out, self.sessions_played],
            [[bought.name, bought.kind, bought.cost] for bought in self.purchases],
        ]
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def make_sheet(values: object) -> Sheet:
    try:
        return Sheet.model_validate(values)
    except ValidationError as error:
        raise Refusal(explain(error)) from None


def pooled_spellings(sheets: Iterable[Sheet]) -> Spellings:
    """The spellings of every check that any of these characters can make."""
    return [pair for sheet in sheets for pair in sheet.spellings]


def sheet_values(sheet: Sheet) -> dict[str, Any]:
    """Every key of a sheet as JSON, except nsbu's own notes on the last roll."""
    values = {key: getattr(sheet, key) for key in Sheet.model_fields}
    del values["last_rolled"], values["open_roll"]
    values |= {
        "skills": sheet.skills and list(sheet.skills),
        "dice": {die: f"d{size}" for die, size in sheet.all_dice.items()},
        "consequences": [dict(wound) for wound in sheet.consequences],
        "purchases": [dict(bought) for bought in sheet.purchases],
    }
    return values | (sheet.model_extra or {})
