"""A character: an immutable value that is checked anew at every change."""

import hashlib
import json
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import (
    AwareDatetime,
    BaseModel,
    ConfigDict,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_validator,
)

from nsbu_cli.rules import limits
from nsbu_cli.rules import sheet_fields as fields
from nsbu_cli.rules.checks import check_spellings, dice_by_check
from nsbu_cli.rules.errors import Refusal
from nsbu_cli.rules.games import DEFAULT_GAME, GAMES
from nsbu_cli.rules.house_rules import SETTINGS, Setting, read_setting
from nsbu_cli.rules.ladder import SMALLEST, die_size
from nsbu_cli.rules.names import Spellings, own_spellings, valid_slug
from nsbu_cli.rules.roll import Roll
from nsbu_cli.rules.ruleset import Ruleset
from nsbu_cli.rules.validation import explain
from nsbu_cli.rules.values import is_nothing, whole_number

DEFAULT_NAME = "Hero"

_read_game = fields.exact_names(own_spellings(GAMES), "game")
_read_setting_name = fields.exact_names(own_spellings(SETTINGS), "house rule")


class Sheet(BaseModel):
    """Fields are read in order, and later ones are checked against earlier ones."""

    model_config = ConfigDict(frozen=True, extra="allow")

    format: Annotated[int, PlainValidator(fields.read_format)] = fields.FORMAT
    name: fields.Name
    rules: Annotated[str, PlainValidator(_read_game)] = DEFAULT_GAME.name
    skills: tuple[str, ...] | None = None
    dice: dict[str, int] = {}
    checks: dict[str, str] = {}
    bonuses: dict[str, int] = {}
    tokens: fields.Tokens = 0
    mastery: dict[str, int] = {}
    stress: int = 0
    injury: str | None = None
    out: fields.Switch = False
    consequences: tuple[fields.Consequence, ...] = ()
    purchases: tuple[fields.Purchase, ...] = ()
    house_rules: dict[str, Setting] = {}
    sessions_played: int = 0
    last_rolled: AwareDatetime | None = None
    open_roll: Roll | None = None

    @field_validator("skills", mode="plain")
    @classmethod
    def _skills(cls, value: object, info: ValidationInfo) -> tuple[str, ...] | None:
        if value is None:
            return None
        _require(_game(info).has_custom_skills, info, "custom skill list")
        return fields.read_skills(value)

    @field_validator("dice", mode="plain")
    @classmethod
    def _dice(cls, value: object, info: ValidationInfo) -> dict[str, int]:
        read_die = fields.exact_names(_die_spellings(info), "die")
        return fields.read_entries(value, read_die, lambda _, size: die_size(size))

    @field_validator("checks", mode="plain")
    @classmethod
    def _checks(cls, value: object, info: ValidationInfo) -> dict[str, str]:
        game = _game(info)
        taken = dict(check_spellings(game, dice_by_check(game, info.data.get("skills"), {})))
        read_die = fields.exact_names(_die_spellings(info), "die")

        def read_new_name(typed: object) -> str:
            if (name := valid_slug(typed)) in taken:
                raise Refusal(f"{name} is already one of the game's checks")
            return name

        return fields.read_entries(value, read_new_name, lambda _, die: read_die(die))

    @field_validator("bonuses", mode="plain")
    @classmethod
    def _bonuses(cls, value: object, info: ValidationInfo) -> dict[str, int]:
        checks = dice_by_check(_game(info), info.data.get("skills"), info.data.get("checks", {}))
        read_check = fields.exact_names(check_spellings(_game(info), checks), "check")
        return fields.read_entries(value, read_check, lambda _, bonus: fields.read_bonus(bonus))

    @field_validator("mastery", mode="plain")
    @classmethod
    def _mastery(cls, value: object, info: ValidationInfo) -> dict[str, int]:
        read_die = fields.exact_names(_die_spellings(info), "skill")
        levels = fields.read_entries(value, read_die, lambda _, n: whole_number(n, limits.MASTERY))
        _require(_game(info).has_mastery or not any(levels.values()), info, "mastery")
        return {die: level for die, level in levels.items() if level}

    @field_validator("stress", mode="plain")
    @classmethod
    def _stress(cls, value: object, info: ValidationInfo) -> int:
        stress = whole_number(value, limits.STRESS)
        _require(_game(info).has_stress or not stress, info, "stress")
        return stress

    @field_validator("injury", mode="plain")
    @classmethod
    def _injury(cls, value: object, info: ValidationInfo) -> str | None:
        if is_nothing(value):
            return None
        levels = [level.name for level in _game(info).injuries]
        _require(bool(levels), info, "injuries")
        return fields.exact_names(own_spellings(levels), "injury level")(value)

    @field_validator("house_rules", mode="plain")
    @classmethod
    def _house_rules(cls, value: object) -> dict[str, Setting]:
        return fields.read_entries(value, _read_setting_name, read_setting)

    @field_validator("sessions_played", mode="plain")
    @classmethod
    def _sessions_played(cls, value: object) -> int:
        return whole_number(value, limits.SESSIONS)

    @field_validator("last_rolled", "open_roll", mode="wrap")
    @classmethod
    def _bookkeeping(cls, value: object, read: ValidatorFunctionWrapHandler) -> Any:
        """These are nsbu's own notes. Damage to them must not lock a player out."""
        try:
            return read(value)
        except ValidationError:
            return None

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
    def live_roll(self) -> Roll | None:
        """The last roll, unless a change to the game values has closed it."""
        roll = self.open_roll
        return roll if roll and roll.seal == self._seal(roll) else None

    def size_of(self, check: str) -> int:
        return self.all_dice[self.die_of[check]]

    def changed(self, **values: object) -> "Sheet":
        """A copy with these values. If any is a game value, the open roll closes."""
        current = {key: getattr(self, key) for key in Sheet.model_fields} | (self.model_extra or {})
        sheet = make_sheet(current | {"open_roll": self.live_roll} | values)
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


def _game(info: ValidationInfo) -> Ruleset:
    return GAMES[info.data.get("rules", DEFAULT_GAME.name)]


def _die_spellings(info: ValidationInfo) -> Spellings:
    return check_spellings(_game(info), info.data.get("skills") or _game(info).dice)


def _require(allowed: bool, info: ValidationInfo, feature: str) -> None:
    if not allowed:
        raise Refusal(f"the {_game(info).name} game has no {feature}")
