"""Die sizes, the `Ruleset` that defines a game, and the house rules that override its settings.

Rules code reads the settings, and never the game's name.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.name_matching import (
    identity_spellings,
    parse_slug,
    resolve_name,
    slug_to_title,
)
from nsbu_cli.common.requests import Request
from nsbu_cli.common.text_formatting import format_list, quoted
from nsbu_cli.common.value_parsing import (
    is_blank_or_none,
    parse_bool,
    parse_int_in_range,
    try_parse_int,
)

DIE_SIZES = (4, 6, 8, 10, 12, 20)  # In the order in which dice blow up.
SMALLEST_DIE, LARGEST_DIE = DIE_SIZES[0], DIE_SIZES[-1]
HouseRuleValue = bool | int | str | None


def next_die_size(size: int) -> int:
    """The die that this one blows up to. A d20 stays a d20."""
    return size if size == LARGEST_DIE else DIE_SIZES[DIE_SIZES.index(size) + 1]


def parse_die_size(value: object) -> int:
    """Parse 12, 'd12', 'D12' or '1d12'."""
    size = try_parse_int(re.sub(r"^\s*1?[dD]", "", value) if isinstance(value, str) else value)
    if size is None or size not in DIE_SIZES:
        sizes = format_list((f"d{size}" for size in DIE_SIZES), "or")
        raise Refusal(f"a die must be {sizes}, not {quoted(value)}")
    return size


class GameTerminology(NamedTuple):
    """What a game calls its tokens, and blowing up."""

    token: str = "turbo token"
    blow_up: str = "blow up"
    blows_up: str = "blows up"


class InjuryLevel(NamedTuple):
    """A level of an injury track, with the effects that it keeps from the levels below."""

    name: str
    doubles_prices: bool = False
    last_stand: bool = False  # Any failed defense check is fatal.
    adrenaline: int = 0
    fatal: bool = False

    @property
    def description(self) -> str:
        if self.fatal:
            return "no actions until stabilized"
        effects = {
            f"gain {self.adrenaline} tokens": self.adrenaline,
            "boosts cost double": self.doubles_prices,
            "any further harm is fatal": self.last_stand,
        }
        return "; ".join(effect for effect, applies in effects.items() if applies) or "no effect"


class FinaleThreshold(NamedTuple):
    """The number of sessions, or of d20s on every sheet, after which a finale is due."""

    sessions: int
    top_dice: int


UNHURT = InjuryLevel("unhurt")


class Ruleset(NamedTuple):
    """The settings and features of one game."""

    name: str
    title: str
    tagline: str  # Shown when the GM chooses a game.
    dice: Mapping[str, str]  # Each die, and what it is for.

    # The settings that house rules may change.
    ties_pass: bool
    tokens_per_point: int
    help_per_point: int | None
    tokens_per_failure: int
    d20_repeats: bool
    dice_reset: bool
    tokens_expire: bool
    defense_skill: str | None

    checks: Mapping[str, str] = FrozenDict()  # Further checks, and their dice.
    full_names: Mapping[str, str] = FrozenDict()
    terminology: GameTerminology = GameTerminology()
    difficulties: Mapping[str, int] = FrozenDict()
    attack_skills: tuple[str, ...] = ()  # The checks that a foe opposes with the defense skill.
    critical_margin: int | None = None
    injuries: tuple[InjuryLevel, ...] = ()
    injury_margin: int = 5
    finale: FinaleThreshold | None = None
    catalogue: str | None = None  # Its table in catalogue.toml.
    has_scores: bool = False
    has_hit_points: bool = False  # Also enables attacks, damage and death saves.
    has_passive_checks: bool = False
    has_stress: bool = False
    has_mastery: bool = False
    has_purchases: bool = False
    has_custom_skills: bool = False
    may_take_half: bool = False
    may_choose_failure: bool = False
    stabilizing_scars: bool = False
    rerolls_one_die: bool = False  # With advantage or disadvantage, only one die is rerolled.

    def missing_feature_error(self, feature: str, way_out: Request | None = None) -> Refusal:
        """Return the error for a feature that this game does not have."""
        message = f"{slug_to_title(self.name)} has no {feature}."
        return Refusal(message, ErrorCode.OTHER_GAME, way_out)

    def points_to_blow_up(self, size: int, value: int) -> int | None:
        """Return the points that a die needs to blow up: 0 if it has, None if it cannot."""
        if size == LARGEST_DIE and not self.d20_repeats:
            return None
        return max(0, size - value)

    def passing_total(self, dc: int) -> int:
        return dc if self.ties_pass else dc + 1

    def injury_level(self, name: str | None) -> InjuryLevel:
        return next((level for level in self.injuries if level.name == name), UNHURT)

    def price_with_injury(self, base: int, injury: str | None) -> int:
        return base * 2 if self.injury_level(injury).doubles_prices else base

    def parse_difficulty(self, typed: int | str) -> int:
        if try_parse_int(typed) is not None:
            return parse_int_in_range(typed, limits.DIFFICULTY, "a difficulty")
        name = resolve_name(str(typed), identity_spellings(self.difficulties), "difficulty")
        return self.difficulties[name]

    def difficulty_name(self, step: int) -> str:
        names = {value: name for name, value in self.difficulties.items()}
        return names.get(step, f"difficulty {step:+}")

    def check_label(self, check: str) -> str:
        """A check as a sheet would print it: 'dex-save' is 'Dexterity Save'."""
        return slug_to_title(self.full_names.get(check, check))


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
