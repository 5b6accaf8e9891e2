"""Validators for the fields of `Sheet`. Each sees the earlier fields, such as the game."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

from pydantic import ValidationError, ValidationInfo

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import Spellings, identity_spellings, parse_name, parse_slug
from nsbu_cli.common.text_formatting import validate_text
from nsbu_cli.common.value_parsing import is_blank_or_none, parse_bool, parse_int_in_range
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import (
    HOUSE_RULE_PARSERS,
    HouseRuleValue,
    Ruleset,
    parse_die_size,
    parse_house_rule,
)
from nsbu_cli.rules.sheets import field_types
from nsbu_cli.rules.sheets.ability_scores import Proficiencies, parse_bonus, parse_proficiencies
from nsbu_cli.rules.sheets.attacks import (
    DEATH_SAVE,
    HP,
    RESERVED_NAMES,
    Attack,
    DeathSaves,
    parse_attack,
    parse_death_saves,
)
from nsbu_cli.rules.sheets.check_names import check_spellings, dice_by_check
from nsbu_cli.rules.sheets.damage_notation import parse_defence
from nsbu_cli.rules.sheets.effects import Effect, parse_effects
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.secret_earnings import SecretEarnings, parse_secret_earnings

_parse_house_rule_name = field_types.exact_name_parser(
    identity_spellings(HOUSE_RULE_PARSERS), "house rule"
)


def validate_rules(value: object) -> str:
    return field_types.exact_name_parser(identity_spellings(GAMES), "game")(value)


def validate_skills(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None:
        return None
    _require_game_feature(_game(info).has_custom_skills, info, "custom skill list")
    return field_types.parse_skills(value)


def validate_dice(value: object, info: ValidationInfo) -> dict[str, int]:
    parse_die = field_types.exact_name_parser(_die_spellings(info), "die")
    return field_types.parse_mapping(value, parse_die, lambda _, size: parse_die_size(size))


def validate_checks(value: object, info: ValidationInfo) -> dict[str, str]:
    if value == {}:
        return FrozenDict()
    taken = dict(_check_spellings(info))  # The game's own, since `checks` is not set yet.
    parse_die = field_types.exact_name_parser(_die_spellings(info), "die")

    def parse_new_name(typed: object) -> str:
        if (name := parse_slug(typed)) in taken:
            raise Refusal(f"{name} is already one of the game's checks")
        return name

    return field_types.parse_mapping(value, parse_new_name, lambda _, die: parse_die(die))


def validate_bonuses(value: object, info: ValidationInfo) -> dict[str, int]:
    death_save = identity_spellings([DEATH_SAVE] if _game(info).has_hit_points else [])
    parse_check = field_types.exact_name_parser([*_check_spellings(info), *death_save], "check")
    return field_types.parse_mapping(value, parse_check, lambda _, bonus: parse_bonus(bonus))


def validate_attacks(value: object, info: ValidationInfo) -> dict[str, Attack]:
    if value == {}:
        return FrozenDict()
    _require_game_feature(_game(info).has_hit_points, info, "attacks")
    if isinstance(value, Mapping) and len(value) > limits.ATTACKS:
        raise Refusal(f"a sheet holds at most {limits.ATTACKS} attacks")
    taken = dict(_check_spellings(info))
    parse_die = field_types.exact_name_parser(_die_spellings(info), "die")

    def parse_new_name(typed: object) -> str:
        if (name := parse_slug(typed)) in (*taken, *RESERVED_NAMES):
            raise Refusal(f"{name} is the name of a check")
        return name

    return field_types.parse_mapping(
        value, parse_new_name, lambda _, given: parse_attack(given, parse_die)
    )


def validate_multiattack(value: object, info: ValidationInfo) -> tuple[str, ...]:
    """Drop names that are no longer attack rolls on the sheet."""
    attacks = _defining_fields(info).get("attacks", {})
    names = map(parse_slug, _require_list(value, limits.MULTIATTACK))
    return tuple(name for name in names if name in attacks and not attacks[name].save)


def validate_traits(value: object) -> tuple[str, ...]:
    return tuple(map(parse_name, _require_list(value, limits.EFFECTS)))


def validate_defence(value: object, info: ValidationInfo) -> tuple[str, ...]:
    names = parse_defence(value, conditions=info.field_name == "immune") if value else ()
    _require_game_feature(_game(info).has_hit_points or not names, info, "types of damage")
    return names


def validate_ready_hero(value: object) -> str | None:
    return None if value is None else parse_name(value)


def validate_spellcasting(value: object, info: ValidationInfo) -> object:
    if value is None:
        return None
    from nsbu_cli.rules.sheets.spellcasting import Spellcasting

    _require_game_feature(_game(info).has_hit_points, info, "spells")
    return Spellcasting.model_validate(value)


def validate_features(value: object, info: ValidationInfo) -> object:
    if value is None:
        return None
    from nsbu_cli.rules.sheets.monster_features import MonsterFeatures

    _require_game_feature(_game(info).has_hit_points, info, "monster features")
    return MonsterFeatures.model_validate(value)


def validate_hit_die(value: object, info: ValidationInfo) -> int | None:
    if is_blank_or_none(value):
        return None
    _require_game_feature(_game(info).has_hit_points, info, "hit dice")
    return parse_die_size(value)


def validate_training(value: object, info: ValidationInfo) -> Proficiencies | None:
    if value is None:
        return None
    _require_game_feature(_game(info).has_scores, info, "levels")
    return parse_proficiencies(
        value, field_types.exact_name_parser(_check_spellings(info), "check")
    )


def validate_death_saves(value: object, info: ValidationInfo) -> DeathSaves:
    """Reset the death saves unless the character is at 0 hit points."""
    saves = parse_death_saves(value or {})
    return saves if _is_at_zero_hp(info) else DeathSaves()


def validate_flag(value: object) -> bool:
    return parse_bool(value)


def validate_stable(value: object, info: ValidationInfo) -> bool:
    return parse_bool(value) and _is_at_zero_hp(info)


def validate_mastery(value: object, info: ValidationInfo) -> dict[str, int]:
    parse_die = field_types.exact_name_parser(_die_spellings(info), "skill")
    levels = field_types.parse_mapping(
        value, parse_die, lambda _, n: parse_int_in_range(n, limits.MASTERY)
    )
    _require_game_feature(_game(info).has_mastery or not any(levels.values()), info, "mastery")
    return FrozenDict({die: level for die, level in levels.items() if level})


def validate_stress(value: object, info: ValidationInfo) -> int:
    level = parse_int_in_range(value, limits.STRESS)
    _require_game_feature(_game(info).has_stress or not level, info, "stress")
    return level


def validate_injury(value: object, info: ValidationInfo) -> str | None:
    if is_blank_or_none(value):
        return None
    levels = [level.name for level in _game(info).injuries]
    _require_game_feature(bool(levels), info, "injuries")
    return field_types.exact_name_parser(identity_spellings(levels), "injury level")(value)


def validate_house_rules(value: object) -> dict[str, HouseRuleValue]:
    return field_types.parse_mapping(value, _parse_house_rule_name, parse_house_rule)


def validate_consequences(value: object) -> tuple[field_types.Consequence, ...]:
    parsers: field_types.FieldParsers = {"text": validate_text, "permanent": parse_bool}
    return field_types.parse_records(value, field_types.Consequence, parsers)


def validate_purchases(value: object) -> tuple[field_types.Purchase, ...]:
    parsers: field_types.FieldParsers = {
        "name": parse_name,
        "kind": field_types.parse_purchase_kind,
        "cost": field_types.parse_tokens,
    }
    return field_types.parse_records(value, field_types.Purchase, parsers)


def validate_sessions_played(value: object) -> int:
    return parse_int_in_range(value, limits.SESSIONS)


def validate_effects(value: object, info: ValidationInfo) -> tuple[Effect, ...]:
    if value in ((), []):
        return ()
    fighting = (
        [*_defining_fields(info).get("attacks", ()), DEATH_SAVE]
        if _game(info).has_hit_points
        else []
    )
    checks = [*_check_spellings(info), *identity_spellings(fighting)]
    return parse_effects(value, checks, _die_spellings(info))


def validate_held(value: object, info: ValidationInfo) -> SecretEarnings:
    return parse_secret_earnings(value, field_types.exact_name_parser(_die_spellings(info), "die"))


def validate_last_rolled(value: object) -> datetime | None:
    """Return None for an invalid time, so that the sheet still opens."""
    with suppress(ValueError):
        time = value if isinstance(value, datetime) else datetime.fromisoformat(str(value))
        return time if time.tzinfo else None
    return None


def validate_open_roll(value: object) -> Roll | None:
    """Return None for an invalid roll, so that the sheet still opens."""
    with suppress(ValidationError):
        return None if value is None else Roll.model_validate(value)
    return None


def _require_list(value: object, max_length: int) -> Sequence[object]:
    if not isinstance(value, list | tuple) or len(value) > max_length:
        raise Refusal(f"it must be a list in [ ], of at most {max_length}")
    return value


def _defining_fields(info: ValidationInfo) -> Mapping[str, Any]:
    """The fields validated so far, or those of the sheet of which a few values are changing."""
    return info.context or info.data


def _game(info: ValidationInfo) -> Ruleset:
    return GAMES[_defining_fields(info).get("rules", DEFAULT_GAME.name)]


def _is_at_zero_hp(info: ValidationInfo) -> bool:
    hp = info.data.get("counters", {}).get(HP)
    return bool(_game(info).has_hit_points and hp and not hp.value)


def _check_spellings(info: ValidationInfo) -> Spellings:
    game, fields = _game(info), _defining_fields(info)
    return check_spellings(
        game, dice_by_check(game, fields.get("skills"), fields.get("checks", {}))
    )


def _die_spellings(info: ValidationInfo) -> Spellings:
    return check_spellings(_game(info), _defining_fields(info).get("skills") or _game(info).dice)


def _require_game_feature(allowed: bool, info: ValidationInfo, feature: str) -> None:
    if not allowed:
        raise Refusal(f"the {_game(info).name} game has no {feature}")
