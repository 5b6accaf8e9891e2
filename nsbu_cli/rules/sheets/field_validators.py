"""A reader for each key of a sheet. It sees the earlier keys, and so knows the game."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from pydantic import GetPydanticSchema, ValidationError, ValidationInfo
from pydantic_core import core_schema

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import Spellings, own_spellings, valid_name, valid_slug
from nsbu_cli.common.text_formatting import plain_text
from nsbu_cli.common.value_parsing import is_nothing, switch, whole_number
from nsbu_cli.rules.games.ability_scores import read_bonus
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.die_sizes import die_size
from nsbu_cli.rules.games.house_rules import SETTINGS, Setting, read_setting
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.sheets import field_types
from nsbu_cli.rules.sheets.attacks import (
    DEATH_SAVE,
    HP,
    RESERVED_NAMES,
    Attack,
    DeathSaves,
    read_attack,
    read_death_saves,
)
from nsbu_cli.rules.sheets.check_names import check_spellings, dice_by_check
from nsbu_cli.rules.sheets.damage_notation import read_defence
from nsbu_cli.rules.sheets.effects import Effect, read_effects
from nsbu_cli.rules.sheets.field_types import Count, read_counters
from nsbu_cli.rules.sheets.hit_point_state import HpLog, read_hp_log
from nsbu_cli.rules.sheets.proficiencies import Training, read_training
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.secret_earnings import Held, read_held

_read_setting_name = field_types.exact_names(own_spellings(SETTINGS), "house rule")


def rules(value: object, _: ValidationInfo) -> str:
    return field_types.exact_names(own_spellings(GAMES), "game")(value)


def skills(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None:
        return None
    _require(_game(info).has_custom_skills, info, "custom skill list")
    return field_types.read_skills(value)


def dice(value: object, info: ValidationInfo) -> dict[str, int]:
    read_die = field_types.exact_names(_die_spellings(info), "die")
    return field_types.read_entries(value, read_die, lambda _, size: die_size(size))


def checks(value: object, info: ValidationInfo) -> dict[str, str]:
    if value == {}:
        return FrozenDict()
    game = _game(info)
    taken = dict(check_spellings(game, dice_by_check(game, info.data.get("skills"), {})))
    read_die = field_types.exact_names(_die_spellings(info), "die")

    def read_new_name(typed: object) -> str:
        if (name := valid_slug(typed)) in taken:
            raise Refusal(f"{name} is already one of the game's checks")
        return name

    return field_types.read_entries(value, read_new_name, lambda _, die: read_die(die))


def bonuses(value: object, info: ValidationInfo) -> dict[str, int]:
    death_save = own_spellings([DEATH_SAVE] if _game(info).has_hit_points else [])
    read_check = field_types.exact_names([*_check_spellings(info), *death_save], "check")
    return field_types.read_entries(value, read_check, lambda _, bonus: read_bonus(bonus))


def attacks(value: object, info: ValidationInfo) -> dict[str, Attack]:
    if value == {}:
        return FrozenDict()
    _require(_game(info).has_hit_points, info, "attacks")
    if isinstance(value, Mapping) and len(value) > limits.ATTACKS:
        raise Refusal(f"a sheet holds at most {limits.ATTACKS} attacks")
    taken, read_die = (
        dict(_check_spellings(info)),
        field_types.exact_names(_die_spellings(info), "die"),
    )

    def read_new_name(typed: object) -> str:
        if (name := valid_slug(typed)) in (*taken, *RESERVED_NAMES):
            raise Refusal(f"{name} is the name of a check")
        return name

    return field_types.read_entries(
        value, read_new_name, lambda _, given: read_attack(given, read_die)
    )


def multiattack(value: object, info: ValidationInfo) -> tuple[str, ...]:
    """An attack that has been removed since is left out."""
    attacks = info.data.get("attacks", {})
    names = map(valid_slug, _texts(value, limits.MULTIATTACK))
    return tuple(name for name in names if name in attacks and not attacks[name].save)


def traits(value: object, _: ValidationInfo) -> tuple[str, ...]:
    return tuple(map(valid_name, _texts(value, limits.EFFECTS)))


def defence(value: object, info: ValidationInfo) -> tuple[str, ...]:
    names = read_defence(value, conditions=info.field_name == "immune") if value else ()
    _require(_game(info).has_hit_points or not names, info, "types of damage")
    return names


def hit_die(value: object, info: ValidationInfo) -> int | None:
    if is_nothing(value):
        return None
    _require(_game(info).has_hit_points, info, "hit dice")
    return die_size(value)


def training(value: object, info: ValidationInfo) -> Training | None:
    if value is None:
        return None
    _require(_game(info).has_scores, info, "levels")
    return read_training(value, field_types.exact_names(_check_spellings(info), "check"))


def death_saves(value: object, info: ValidationInfo) -> DeathSaves:
    """They count only at 0 hit points, so any healing clears them."""
    saves = read_death_saves(value or {})
    return saves if _is_at_zero(info) else DeathSaves()


def stable(value: object, info: ValidationInfo) -> bool:
    return switch(value) and _is_at_zero(info)


def hp_log(value: object, _: ValidationInfo) -> HpLog | None:
    return read_hp_log(value)


def mastery(value: object, info: ValidationInfo) -> dict[str, int]:
    read_die = field_types.exact_names(_die_spellings(info), "skill")
    levels = field_types.read_entries(value, read_die, lambda _, n: whole_number(n, limits.MASTERY))
    _require(_game(info).has_mastery or not any(levels.values()), info, "mastery")
    return FrozenDict({die: level for die, level in levels.items() if level})


def stress(value: object, info: ValidationInfo) -> int:
    level = whole_number(value, limits.STRESS)
    _require(_game(info).has_stress or not level, info, "stress")
    return level


def injury(value: object, info: ValidationInfo) -> str | None:
    if is_nothing(value):
        return None
    levels = [level.name for level in _game(info).injuries]
    _require(bool(levels), info, "injuries")
    return field_types.exact_names(own_spellings(levels), "injury level")(value)


def house_rules(value: object, _: ValidationInfo) -> dict[str, Setting]:
    return field_types.read_entries(value, _read_setting_name, read_setting)


def consequences(value: object, _: ValidationInfo) -> tuple[field_types.Consequence, ...]:
    readers: field_types.Readers = {"text": plain_text, "permanent": switch}
    return field_types.read_records(value, field_types.Consequence, readers)


def purchases(value: object, _: ValidationInfo) -> tuple[field_types.Purchase, ...]:
    readers: field_types.Readers = {
        "name": valid_name,
        "kind": field_types.read_kind,
        "cost": field_types.read_tokens,
    }
    return field_types.read_records(value, field_types.Purchase, readers)


def sessions_played(value: object, _: ValidationInfo) -> int:
    return whole_number(value, limits.SESSIONS)


def effects(value: object, info: ValidationInfo) -> tuple[Effect, ...]:
    if value in ((), []):
        return ()
    fighting = [*info.data.get("attacks", ()), DEATH_SAVE] if _game(info).has_hit_points else []
    checks = [*_check_spellings(info), *own_spellings(fighting)]
    return read_effects(value, checks, _die_spellings(info))


def counters(value: object, _: ValidationInfo) -> dict[str, Count]:
    return read_counters(value)


def held(value: object, info: ValidationInfo) -> Held:
    return read_held(value, field_types.exact_names(_die_spellings(info), "die"))


def last_rolled(value: object, _: ValidationInfo) -> datetime | None:
    """This and the open roll are nsbu's own notes. Damage to them must not lock a player out."""
    with suppress(ValueError):
        time = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return time if time.tzinfo else None
    return None


def open_roll(value: object, _: ValidationInfo) -> Roll | None:
    with suppress(ValidationError):
        return None if value is None else Roll.model_validate(value)
    return None


def read_by(reader: Callable[[object, ValidationInfo], object]) -> GetPydanticSchema:
    """As PlainValidator, which would also build the type's own schema at every start."""
    return GetPydanticSchema(lambda *_: core_schema.with_info_plain_validator_function(reader))


def _texts(value: object, most: int) -> Sequence[object]:
    if not isinstance(value, list | tuple) or len(value) > most:
        raise Refusal(f"it must be a list in [ ], of at most {most}")
    return value


def _game(info: ValidationInfo) -> Ruleset:
    return GAMES[info.data.get("rules", DEFAULT_GAME.name)]


def _is_at_zero(info: ValidationInfo) -> bool:
    hp = info.data.get("counters", {}).get(HP)
    return bool(_game(info).has_hit_points and hp and not hp.value)


def _check_spellings(info: ValidationInfo) -> Spellings:
    die_of = dice_by_check(_game(info), info.data.get("skills"), info.data.get("checks", {}))
    return check_spellings(_game(info), die_of)


def _die_spellings(info: ValidationInfo) -> Spellings:
    return check_spellings(_game(info), info.data.get("skills") or _game(info).dice)


def _require(allowed: bool, info: ValidationInfo, feature: str) -> None:
    if not allowed:
        raise Refusal(f"the {_game(info).name} game has no {feature}")
