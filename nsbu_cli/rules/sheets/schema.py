"""The keys of a sheet, and the values that each may hold in each game."""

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

from nsbu_cli.rules.games.house_rules import SETTINGS, Setting, read_setting
from nsbu_cli.rules.games.known import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ladder import die_size
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.games.scores import read_bonus
from nsbu_cli.rules.sheets import fields
from nsbu_cli.rules.sheets.check_names import check_spellings, dice_by_check
from nsbu_cli.rules.sheets.counters import Count, read_counters
from nsbu_cli.rules.sheets.effects import Effect, read_effects
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import Spellings, own_spellings, valid_slug
from nsbu_cli.words.values import is_nothing, whole_number

_read_setting_name = fields.exact_names(own_spellings(SETTINGS), "house rule")


def _read_game(value: object) -> str:
    return fields.exact_names(own_spellings(GAMES), "game")(value)


class SheetSchema(BaseModel):
    """Fields are read in order, and later ones are checked against earlier ones."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Annotated[int, PlainValidator(fields.read_format)] = 1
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
    effects: tuple[Effect, ...] = ()
    counters: dict[str, Count] = {}
    villain: fields.Switch = False
    away: fields.Switch = False
    last_rolled: AwareDatetime | None = None
    open_roll: Roll | None = None
    own: Any = {}  # No key of a sheet: it holds all of those that are the user's.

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
        read_check = fields.exact_names(_check_spellings(info), "check")
        return fields.read_entries(value, read_check, lambda _, bonus: read_bonus(bonus))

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

    @field_validator("effects", mode="plain")
    @classmethod
    def _effects(cls, value: object, info: ValidationInfo) -> tuple[Effect, ...]:
        return (
            () if value == () else read_effects(value, _check_spellings(info), _die_spellings(info))
        )

    @field_validator("counters", mode="plain")
    @classmethod
    def _counters(cls, value: object) -> dict[str, Count]:
        return read_counters(value)

    @field_validator("last_rolled", "open_roll", mode="wrap")
    @classmethod
    def _bookkeeping(cls, value: object, read: ValidatorFunctionWrapHandler) -> Any:
        """These are nsbu's own notes. Damage to them must not lock a player out."""
        try:
            return read(value)
        except ValidationError:
            return None


def _game(info: ValidationInfo) -> Ruleset:
    return GAMES[info.data.get("rules", DEFAULT_GAME.name)]


def _check_spellings(info: ValidationInfo) -> Spellings:
    checks = dice_by_check(_game(info), info.data.get("skills"), info.data.get("checks", {}))
    return check_spellings(_game(info), checks)


def _die_spellings(info: ValidationInfo) -> Spellings:
    return check_spellings(_game(info), info.data.get("skills") or _game(info).dice)


def _require(allowed: bool, info: ValidationInfo, feature: str) -> None:
    if not allowed:
        raise Refusal(f"the {_game(info).name} game has no {feature}")
