"""Records and parsers for a sheet's attacks, the saves that they force, and death saves."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import identity_spellings, parse_name, parse_slug, slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.common.value_parsing import (
    is_blank_or_none,
    normalize_minus,
    parse_bool,
    parse_int_in_range,
)
from nsbu_cli.rules.sheets.ability_scores import parse_bonus
from nsbu_cli.rules.sheets.damage_notation import normalize_damage
from nsbu_cli.rules.sheets.effects import GROUPS_OF_CHECKS
from nsbu_cli.rules.sheets.field_types import exact_name_parser, parse_mapping
from nsbu_cli.rules.sheets.hit_point_state import DEATH_SAVE_LIMIT

CURRENCY_COUNTERS = ("gold", "gp", "sp", "cp", "pp", "xp", "credits", "cash")  # These start at 0.
HP, AC, TEMP_HP, HIT_DICE, EXHAUSTION = "hp", "ac", "temp-hp", "hit-dice", "exhaustion"
DEATH_SAVE, DEATH_SAVE_DC = "death-save", 10
MULTIATTACK = "multiattack"  # As the name of a check, it stands for all of a sheet's attacks.
PLAIN_D20 = ""  # In place of a die's name, for a check that rolls none of the sheet's.
RESERVED_NAMES = (DEATH_SAVE, *GROUPS_OF_CHECKS)  # No attack may have one.

TURN_BOUNDARIES = ("start of source", "end of source", "start of target", "end of target")
_USE_KEYS = ("recharge", "per_day", "used", "shares_uses_of")
_OPTIONAL_KEYS = ("die", "ranged", "more", *_USE_KEYS, "grapple_dc")

# Not compiled, since most commands read no typed attack.
_ATTACK_ROLL_PATTERN = r"(?s)(?:([^\W\d]+)[\s,]*)?([+-]?\s?[0-9]+)[\s,]+(.+)"
_FORCED_SAVE_PATTERN = r"(?s)([^\W\d]+)[ -]save[\s,]*(?:dc\s*)?([0-9]+)(?:[\s,]+(.+))?"
_TRAILING_FLAG_PATTERN = r"[\s,]+(ranged|no[ -]half)$"


class ForcedSave(NamedTuple):
    """A save that an action forces."""

    check: str
    dc: int
    damage: str = ""
    is_halved: bool = True  # Whether a pass takes half, and not none.
    condition: str | None = None  # What failing gives: a name from the game's catalogue.
    rounds: int | None = None
    until: str | None = None  # One of TURN_BOUNDARIES, in that character's next turn.
    repeats: bool = False  # Whether the target saves again at the end of each of their turns.

    def __str__(self) -> str:
        parts = [self.check, str(self.dc), self.damage, "" if self.is_halved else "no-half"]
        return ",".join(filter(None, parts))

    def as_json(self) -> dict[str, Any]:
        optional = {"damage": self.damage, "no_half": not self.is_halved}
        optional |= {key: getattr(self, key) for key in ("condition", "rounds", "until", "repeats")}
        return {"save": self.check, "dc": self.dc} | {k: v for k, v in optional.items() if v}


class Attack(NamedTuple):
    """An attack roll, or with a `save` an action that its targets roll against."""

    bonus: int
    damage: str
    die: str = PLAIN_D20
    ranged: bool = False
    save: ForcedSave | None = None
    then: ForcedSave | None = None  # A save that the target makes after a hit.
    more: bool = False  # Whether the SRD gives it rules that nsbu does not apply.
    recharge: int | None = None  # The lowest d6 face that recharges it.
    per_day: int | None = None
    used: int = 0  # Since it recharged, or since the last long rest.
    grapple_dc: int | None = None  # A hit grapples the target, who needs this to escape.
    shares_uses_of: str | None = None  # Another action, whose recharge or daily uses it spends.

    def __str__(self) -> str:
        parts = [self.die, f"{self.bonus:+}", self.damage, "ranged" if self.ranged else ""]
        return str(self.save) if self.save else ",".join(filter(None, parts))

    @property
    def uses_left(self) -> int | None:
        """None if its uses are unlimited."""
        uses = 1 if self.recharge else self.per_day
        return None if uses is None else max(0, uses - self.used)

    def gm_reminders(self, label: str) -> list[str]:
        return [f"The GM resolves the rest of {label}: see the SRD."] * self.more

    def as_json(self) -> dict[str, Any]:
        own = self.save.as_json() if self.save else {"bonus": self.bonus, "damage": self.damage}
        optional = {key: getattr(self, key) for key in _OPTIONAL_KEYS}
        optional["then"] = self.then and self.then.as_json()
        return own | {key: value for key, value in optional.items() if value}


class DeathSaves(NamedTuple):
    passes: int = 0
    failures: int = 0

    def __str__(self) -> str:
        return f"{self.passes} passed, {self.failures} failed"

    def adjusted_by(self, passes: int, failures: int) -> "DeathSaves":
        sums = (self.passes + passes, self.failures + failures)
        return DeathSaves(*(max(0, min(count, DEATH_SAVE_LIMIT)) for count in sums))


def parse_attack(given: object, parse_die: Callable[[str], str]) -> Attack:
    """Parse '+5,1d8+3', 'str +5 1d8+3,ranged', 'dex-save,15,8d6 fire', or a JSON object."""
    if isinstance(given, Attack):
        given = given.as_json()
    values = _parse_attack_keys(_parse_attack_text(given) if isinstance(given, str) else given)
    attack = Attack(
        0,
        "",
        more=parse_bool(values.get("more", False)),
        recharge=_optional_number(values, "recharge", IntRange(1, 6)),
        per_day=_optional_number(values, "per_day", limits.USES),
        used=_optional_number(values, "used", limits.USES._replace(low=0)) or 0,
        grapple_dc=_optional_number(values, "grapple_dc", limits.DC),
        shares_uses_of=parse_slug(other) if (other := values.get("shares_uses_of")) else None,
    )
    if "save" in values:
        return attack._replace(save=_parse_save(values, parse_die))
    then = values.get("then")
    return attack._replace(
        bonus=parse_bonus(values.get("bonus")),
        damage="" if values.get("damage") == "" else normalize_damage(values.get("damage")),
        die=PLAIN_D20 if is_blank_or_none(values.get("die")) else parse_die(str(values["die"])),
        ranged=parse_bool(values.get("ranged", False)),
        then=None if then is None else _parse_save(_parse_attack_keys(then), parse_die),
    )


def _parse_attack_text(typed: str) -> object:
    text, values = normalize_minus(typed).lower(), dict[str, object]()
    while last := re.search(_TRAILING_FLAG_PATTERN, text):
        text, values[re.sub("[ -]", "_", last[1])] = text[: last.start()], True
    if found := re.fullmatch(_FORCED_SAVE_PATTERN, text):
        return values | {"save": found[1], "dc": found[2], "damage": found[3]}
    if (found := re.fullmatch(_ATTACK_ROLL_PATTERN, text)) and "no_half" not in values:
        return values | {"die": found[1], "bonus": re.sub(r"\s", "", found[2]), "damage": found[3]}
    return typed


def _parse_attack_keys(given: object) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        examples = "+5,1d8+3 or dex-save,15,8d6"
        raise Refusal(
            f"an attack is a bonus or a save, and damage: {examples}, not {quoted(given)}"
        )
    keys = identity_spellings([*Attack._fields, "dc", "no_half", *ForcedSave._fields[-4:]])
    return parse_mapping(given, exact_name_parser(keys, "key"), lambda _, value: value)


def _parse_save(values: Mapping[str, Any], parse_die: Callable[[str], str]) -> ForcedSave:
    ability = parse_die(re.sub("[ -]save$", "", str(values.get("save"))))
    parse_until = exact_name_parser([(slug(each), each) for each in TURN_BOUNDARIES], "end")
    return ForcedSave(
        f"{ability}-save",
        parse_int_in_range(values.get("dc"), limits.DC, "a DC"),
        normalize_damage(values["damage"]) if values.get("damage") else "",
        not parse_bool(values.get("no_half", False)),
        parse_name(values["condition"]) if values.get("condition") else None,
        _optional_number(values, "rounds", limits.ROUNDS),
        parse_until(values["until"]) if values.get("until") else None,
        parse_bool(values.get("repeats", False)),
    )


def _optional_number(values: Mapping[str, Any], key: str, span: IntRange) -> int | None:
    return None if values.get(key) is None else parse_int_in_range(values[key], span, key)


def parse_death_saves(given: object) -> DeathSaves:
    entries = given._asdict() if isinstance(given, DeathSaves) else given
    parse_count = partial(parse_int_in_range, span=IntRange(0, DEATH_SAVE_LIMIT))
    parse_key = exact_name_parser(identity_spellings(DeathSaves._fields), "key")
    return DeathSaves(**parse_mapping(entries, parse_key, lambda _, count: parse_count(count)))
