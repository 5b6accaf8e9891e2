"""The immutable `Sheet` model of a character, and its conversion to and from JSON."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict, deep_freeze
from nsbu_cli.common.name_matching import Spellings, parse_name
from nsbu_cli.common.validation_messages import describe_validation_error, require_fields
from nsbu_cli.rules.games.definitions import DEFAULT_GAME, GAMES
from nsbu_cli.rules.games.ruleset import LARGEST_DIE, SMALLEST_DIE, HouseRuleValue, Ruleset
from nsbu_cli.rules.sheets import field_types
from nsbu_cli.rules.sheets import field_validators as validators
from nsbu_cli.rules.sheets.ability_scores import Proficiencies
from nsbu_cli.rules.sheets.attacks import (
    DEATH_SAVE,
    HP,
    PLAIN_D20,
    TEMP_HP,
    Attack,
    DeathSaves,
)
from nsbu_cli.rules.sheets.check_names import check_spellings, dice_by_check, find_check
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.hit_point_state import (
    DEATH_SAVE_LIMIT,
    HitPointState,
    HpLog,
    parse_hp_log,
)
from nsbu_cli.rules.sheets.parsed_by import ParsedBy
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.secret_earnings import NO_SECRET_EARNINGS, SecretEarnings

if TYPE_CHECKING:  # Most sheets have neither, so their validators load these on demand.
    from nsbu_cli.rules.sheets.monster_features import MonsterFeatures
    from nsbu_cli.rules.sheets.spellcasting import Spellcasting

DEFAULT_NAME = "Hero"
_LIST_FIELDS = ("multiattack", "traits", "resists", "immune", "vulnerable")
# The fields that define a sheet's checks. After a change to one, every field is validated again.
_DEFINING_FIELDS = frozenset(["rules", "skills", "checks", "bonuses", "attacks", "house_rules"])
# The cached properties that depend on those fields alone, and so survive any other change.
_DEFINED_PROPERTIES = ("ruleset", "die_by_check", "spellings", "check_bonuses", "all_bonuses")
# Fields that are validated together, since the validator of one reads another.
_HP_FIELDS = ("counters", "death_saves", "stable")


class Sheet(BaseModel):
    """One character. Fields are validated in this order, and may depend on earlier ones."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: ParsedBy[int, field_types.parse_format_version] = field_types.SHEET_FORMAT
    name: ParsedBy[str, parse_name]
    rules: ParsedBy[str, validators.validate_rules] = DEFAULT_GAME.name
    skills: ParsedBy[tuple[str, ...] | None, validators.validate_skills] = None
    dice: ParsedBy[dict[str, int], validators.validate_dice] = FrozenDict()
    checks: ParsedBy[dict[str, str], validators.validate_checks] = FrozenDict()
    bonuses: ParsedBy[dict[str, int], validators.validate_bonuses] = FrozenDict()
    attacks: ParsedBy[dict[str, Attack], validators.validate_attacks] = FrozenDict()
    multiattack: ParsedBy[tuple[str, ...], validators.validate_multiattack] = ()
    traits: ParsedBy[tuple[str, ...], validators.validate_traits] = ()
    resists: ParsedBy[tuple[str, ...], validators.validate_defence] = ()
    immune: ParsedBy[tuple[str, ...], validators.validate_defence] = ()
    vulnerable: ParsedBy[tuple[str, ...], validators.validate_defence] = ()
    hit_die: ParsedBy[int | None, validators.validate_hit_die] = None
    training: ParsedBy[Proficiencies | None, validators.validate_training] = None
    ready_hero: ParsedBy[str | None, validators.validate_ready_hero] = None
    spellcasting: ParsedBy["Spellcasting | None", validators.validate_spellcasting] = None
    features: ParsedBy["MonsterFeatures | None", validators.validate_features] = None
    tokens: ParsedBy[int, field_types.parse_tokens] = 0
    mastery: ParsedBy[dict[str, int], validators.validate_mastery] = FrozenDict()
    stress: ParsedBy[int, validators.validate_stress] = 0
    injury: ParsedBy[str | None, validators.validate_injury] = None
    out: ParsedBy[bool, validators.validate_flag] = False
    consequences: ParsedBy[
        tuple[field_types.Consequence, ...], validators.validate_consequences
    ] = ()
    purchases: ParsedBy[tuple[field_types.Purchase, ...], validators.validate_purchases] = ()
    house_rules: ParsedBy[dict[str, HouseRuleValue], validators.validate_house_rules] = FrozenDict()
    sessions_played: ParsedBy[int, validators.validate_sessions_played] = 0
    effects: ParsedBy[tuple[Effect, ...], validators.validate_effects] = ()
    counters: ParsedBy[dict[str, CounterValue], field_types.parse_counters] = FrozenDict()
    death_saves: ParsedBy[DeathSaves, validators.validate_death_saves] = DeathSaves()
    stable: ParsedBy[bool, validators.validate_stable] = False
    catchphrase: ParsedBy[str | None, field_types.parse_catchphrase] = None
    villain: ParsedBy[bool, validators.validate_flag] = False
    away: ParsedBy[bool, validators.validate_flag] = False
    matches_heroes: ParsedBy[bool, validators.validate_flag] = False  # Rolls their dice.
    met: ParsedBy[bool, validators.validate_flag] = False  # Seen by the players.
    held: ParsedBy[SecretEarnings, validators.validate_held] = NO_SECRET_EARNINGS
    last_rolled: ParsedBy[datetime | None, validators.validate_last_rolled] = None
    hp_log: ParsedBy[HpLog | None, parse_hp_log] = None
    open_roll: ParsedBy[Roll | None, validators.validate_open_roll] = None
    # These two are not keys in the sheet's JSON.
    own: Any = FrozenDict()  # The user's custom keys.
    renamed: Any = FrozenDict()  # Old name to new, for custom keys that clashed with built-in ones.

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A sheet cannot be changed.")  # `frozen` skips cached properties.

    @cached_property
    def ruleset(self) -> Ruleset:
        """The game as this character plays it, house rules included."""
        settings: dict[str, Any] = self.house_rules
        return GAMES[self.rules]._replace(**settings) if settings else GAMES[self.rules]

    @cached_property
    def die_by_check(self) -> dict[str, str]:
        """Every check, attacks and the death save among them, with the die that it rolls."""
        checks = dice_by_check(self.ruleset, self.skills, self.checks)
        if self.ruleset.has_hit_points:
            checks |= {name: attack.die for name, attack in self.attacks.items()}
            checks.setdefault(DEATH_SAVE, PLAIN_D20)
        return FrozenDict(checks)

    @cached_property
    def spellings(self) -> Spellings:
        return check_spellings(self.ruleset, self.die_by_check)

    @cached_property
    def all_dice(self) -> dict[str, int]:
        return FrozenDict(
            (die, self.dice.get(die, SMALLEST_DIE)) for die in self.skills or self.ruleset.dice
        )

    @cached_property
    def check_bonuses(self) -> dict[str, int]:
        """The bonus of every check except attacks and the death save."""
        return FrozenDict(
            (check, self.bonuses.get(check, self.bonuses.get(die, 0)))
            for check, die in self.die_by_check.items()
            if die and check not in self.attacks
        )

    @cached_property
    def all_bonuses(self) -> dict[str, int]:
        attacks = {name: attack.bonus for name, attack in self.attacks.items()}
        own = {check: self.bonuses.get(check, 0) for check in self.die_by_check}
        return FrozenDict(own | self.check_bonuses | attacks)

    @cached_property
    def help_discounts(self) -> tuple[Effect, ...]:
        """The effects that set a price for helping. Cached, since any ally's failure reads it."""
        return tuple(effect for effect in self.effects if effect.help_price is not None)

    @property
    def differing_house_rules(self) -> dict[str, HouseRuleValue]:
        game = GAMES[self.rules]
        return FrozenDict(
            {key: value for key, value in self.house_rules.items() if value != getattr(game, key)}
        )

    @property
    def die_descriptions(self) -> dict[str, str]:
        purposes = {die: self.ruleset.dice.get(die, "") for die in self.all_dice}
        for check, die in self.ruleset.checks.items():
            if not check.endswith("-save"):
                purposes[die] += f", {check}"
        return purposes

    def __hash__(self) -> int:
        return hash((self.name, self.tokens, self.open_roll and self.open_roll.seal))

    @property
    def is_dying(self) -> bool:
        return self.ruleset.injury_level(self.injury).fatal

    @property
    def hp(self) -> CounterValue | None:
        """The hit point counter. None if there is none, or the game has no hit points."""
        return self.counters.get(HP) if self.ruleset.has_hit_points else None

    @property
    def is_at_zero_hp(self) -> bool:
        return self.hp is not None and self.hp.value == 0

    @cached_property
    def hp_state(self) -> HitPointState | None:
        if self.hp is None:
            return None
        temp = self.counters[TEMP_HP].value if TEMP_HP in self.counters else 0
        if self.stable or self.death_saves.passes == DEATH_SAVE_LIMIT:
            return HitPointState(*self.hp, stable=True, temp=temp)
        return HitPointState(*self.hp, *self.death_saves, temp=temp)

    @property
    def is_stable(self) -> bool:
        return bool(self.hp_state and self.hp_state.stable)

    @property
    def has_failed_death_saves(self) -> bool:
        """Whether the character has failed three death saves."""
        return bool(self.hp_state and self.hp_state.has_failed_death_saves)

    @property
    def needs_death_saves(self) -> bool:
        return self.is_at_zero_hp and not (
            self.villain or self.is_stable or self.has_failed_death_saves
        )

    @property
    def without_secret_saves(self) -> "Sheet":
        """The sheet as it would be without its secret death saves."""
        log = self.hp_log
        if not (log and self.is_at_zero_hp and any(event.secret for event in log.events)):
            return self
        public_state = log.public_state()
        saves = DeathSaves(public_state.passes, public_state.failures)
        return self.changed(death_saves=saves, stable=public_state.stable, hp_log=None)

    def as_visible_to_roll(self, declaration: Declaration) -> "Sheet":
        """Return the sheet without its secret death saves, unless the roll is secret too."""
        return self if declaration.secret else self.without_secret_saves

    @property
    def can_act(self) -> bool:
        """Whether the character may roll.

        A hero at 0 hit points may, to make saves. Secret death saves count once revealed.
        """
        healing = self.features and self.features.regeneration
        is_down = self.is_at_zero_hp and not (
            healing and healing.at_0_hp and not healing.is_stopped
        )
        is_down = is_down if self.villain else self.without_secret_saves.has_failed_death_saves
        return not (self.is_dying or self.out or is_down)

    @property
    def is_hidden(self) -> bool:
        """Whether this is a villain who is away, and so is hidden from the players."""
        return self.villain and self.away

    @property
    def takes_turns(self) -> bool:
        has_a_turn = not self.is_at_zero_hp or self.without_secret_saves.needs_death_saves
        return self.can_act and not self.away and has_a_turn

    @cached_property
    def valid_open_roll(self) -> Roll | None:
        """The last roll, unless a change to the game values has closed it."""
        roll = self.open_roll
        return roll if roll and roll.seal == self._roll_fingerprint(roll) else None

    @property
    def spendable(self) -> int:
        """The tokens held, less those that the open roll earned."""
        roll = self.valid_open_roll
        return self.tokens - (roll.credited if roll else 0)

    def size_of(self, check: str) -> int:
        die = self.die_by_check.get(check, check)
        return LARGEST_DIE if die == PLAIN_D20 else self.all_dice[die]

    def mastery_of(self, check: str) -> int:
        return self.mastery.get(self.die_by_check.get(check, check), 0)

    def names_matching_check(self, check: str) -> tuple[str, ...]:
        """Return the names in an effect's `on` that cover this check, most specific first."""
        group = "saves" if check.endswith("-save") else "checks"
        group = "attacks" if check in self.attacks else group
        return check, self.die_by_check[check], *({group} - self.die_by_check.keys())

    def changed(self, **values: object) -> "Sheet":
        """Return a validated copy with these values. Changing a game value closes the open roll."""
        require_fields(Sheet, values)
        sheet = self._with_validated(values)
        if "open_roll" in values:
            return sheet._with_roll(sheet.valid_open_roll)
        roll = self.valid_open_roll
        return sheet._with_roll(roll if roll and sheet._game_values == self._game_values else None)

    def _with_validated(self, values: dict[str, object]) -> "Sheet":
        """Return a copy with these values, validating only the fields that they can affect."""
        values = {key: value for key, value in values.items() if value is not getattr(self, key)}
        if not values:
            return self
        if not _DEFINING_FIELDS.isdisjoint(values):
            return _validated({key: getattr(self, key) for key in _FIELDS} | values)
        if not values.keys().isdisjoint(_HP_FIELDS):
            values = {key: getattr(self, key) for key in _HP_FIELDS} | values
        # Pydantic does not validate the omitted fields.
        checked = _validated({"name": self.name} | values, original=self)
        sheet = self.model_copy(update={key: getattr(checked, key) for key in values})
        for stale in vars(sheet).keys() - _FIELDS - set(_DEFINED_PROPERTIES):
            del vars(sheet)[stale]
        return sheet

    def with_open_roll(self, roll: Roll | None, **values: object) -> "Sheet":
        """Return a copy with these values, and with this roll as its open roll."""
        require_fields(Sheet, values)
        sheet = self._with_validated(values)
        return sheet._with_roll(
            roll and roll.model_copy(update={"seal": sheet._roll_fingerprint(roll)})
        )

    def _with_roll(self, roll: Roll | None) -> "Sheet":
        """Return the sheet with a roll whose seal is known to match, so it is not hashed again."""
        sheet = self if roll is self.open_roll else self.model_copy(update={"open_roll": roll})
        vars(sheet)["valid_open_roll"] = roll
        return sheet

    def _roll_fingerprint(self, roll: Roll) -> str:
        return self.fingerprint_stored_roll(
            roll.model_dump(exclude={"seal"}, exclude_defaults=True)
        )

    def fingerprint_stored_roll(self, stored_roll: object) -> str:
        """Hash a roll with the game values. Sheets store the hash, so this must not change."""
        values = [stored_roll, *self._game_values]
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]

    @cached_property
    def _game_values(self) -> tuple[object, ...]:
        values = (
            (self.rules, self.all_dice, self.checks, self.mastery, self.differing_house_rules),
            FrozenDict({check: bonus for check, bonus in self.all_bonuses.items() if bonus}),
            (self.tokens, self.stress, self.injury, self.out, self.sessions_played),
            self.purchases,
        )
        return (*values, self.held.tokens) if self.held.tokens else values


_FIELDS = frozenset(Sheet.model_fields)
SHEET_KEYS = tuple(key for key in Sheet.model_fields if key not in ("own", "renamed"))


def make_sheet(values: Mapping[str, Any]) -> Sheet:
    """Validate a sheet's JSON in the current format. Unknown keys are kept in `own`."""
    own = {key: value for key, value in values.items() if key not in SHEET_KEYS}
    return _validated(
        {key: values[key] for key in SHEET_KEYS if key in values} | {"own": deep_freeze(own)}
    )


def _validated(values: object, original: Sheet | None = None) -> Sheet:
    """Validate values. The defining fields of `original`, if given, stand in for theirs."""
    try:
        return Sheet.model_validate(values, context=original and vars(original))
    except ValidationError as error:
        raise Refusal(describe_validation_error(error)) from None


def all_check_spellings(sheets: Iterable[Sheet]) -> Spellings:
    """The spellings of every check that any of these characters can make."""
    return [pair for sheet in sheets for pair in sheet.spellings]


def sheet_to_json(sheet: Sheet) -> dict[str, Any]:
    """Return the sheet as JSON, without `last_rolled`, `hp_log` and `open_roll`."""
    values = {key: getattr(sheet, key) for key in SHEET_KEYS}
    del values["last_rolled"], values["hp_log"], values["open_roll"]
    values |= {
        "skills": sheet.skills and list(sheet.skills),
        "dice": {die: f"d{size}" for die, size in sheet.all_dice.items()},
        "consequences": [consequence._asdict() for consequence in sheet.consequences],
        "purchases": [purchase._asdict() for purchase in sheet.purchases],
        "effects": [effect.as_json() for effect in sheet.effects],
        "counters": {name: count.as_json() for name, count in sheet.counters.items()},
        "attacks": {name: attack.as_json() for name, attack in sheet.attacks.items()},
        "hit_die": sheet.hit_die and f"d{sheet.hit_die}",
        **{key: list(getattr(sheet, key)) for key in _LIST_FIELDS},
        **{
            key: model.model_dump(mode="json", exclude_defaults=True)
            for key in ("spellcasting", "features")
            if (model := getattr(sheet, key))
        },
        "training": sheet.training and sheet.training.as_json(),
        "death_saves": sheet.death_saves._asdict() if any(sheet.death_saves) else None,
        "held": sheet.held.as_json() if sheet.held.tokens or sheet.held.dice else None,
    }
    return {**values, **sheet.own}


def sheet_to_full_json(sheet: Sheet) -> dict[str, Any]:
    """The sheet as JSON for other programs, with every bonus filled in."""
    saves = sheet.death_saves._asdict() if sheet.ruleset.has_hit_points else None
    filled_in = {
        "bonuses": sheet.check_bonuses | sheet.bonuses,
        "death_saves": saves,
        "stable": sheet.is_stable,
    }
    return sheet_to_json(sheet) | filled_in


def blank_sheet(game: Ruleset) -> Sheet:
    """Return a default sheet for this game, for use where no character is given."""
    return make_sheet({"name": "Anyone", "rules": game.name})


def find_die(sheet: Sheet, typed: str) -> str:
    """Return the name of the sheet's die that matches a typed name or prefix."""
    return find_check(typed, check_spellings(sheet.ruleset, sheet.all_dice), "die")
