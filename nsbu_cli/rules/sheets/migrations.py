"""Migrating sheets stored in older formats to the current one."""

import json
from contextlib import suppress
from itertools import count
from typing import Any

from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.common.value_parsing import try_parse_int
from nsbu_cli.rules.sheets.effect_terms import EffectTerm
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet

# The format that added each key. In an older sheet, a key of that name may be a custom one.
_KEY_ADDED_IN_FORMAT = dict.fromkeys(["effects", "counters", "villain", "away"], 2)
_KEY_ADDED_IN_FORMAT |= dict.fromkeys(
    ["held", "catchphrase", "attacks", "training", "death_saves"], 3
)
_KEY_ADDED_IN_FORMAT |= dict.fromkeys(["stable", "hp_log", "multiattack", "traits", "hit_die"], 4)
_KEY_ADDED_IN_FORMAT |= dict.fromkeys(["resists", "immune", "vulnerable", "met"], 4)
_KEY_ADDED_IN_FORMAT |= dict.fromkeys(
    ["ready_hero", "spellcasting", "features", "matches_heroes"], 5
)
# Parsed as built-in keys, these could lose a user's value or show a villain to the players.
_ALWAYS_RENAMED_KEYS = (
    "death_saves",
    "stable",
    "hp_log",
    "multiattack",
    "met",
    "ready_hero",
    "features",
)
_GAME_KEYS = ("name", "rules", "skills", "checks")  # Other keys' validators depend on these.


def migrate_and_parse_sheet(document: dict[str, Any]) -> Sheet:
    """Parse a sheet's JSON. A custom key that clashes with a newer built-in becomes my_KEY."""
    stored_format = try_parse_int(document.get("format")) or 1
    document = _normalize_villain_key(document)
    renamed = {
        key: _unused_custom_key(key, document)
        for key in document
        if _KEY_ADDED_IN_FORMAT.get(key, 1) > stored_format
        and not _is_valid_builtin_value(key, document)
    }
    sheet = make_sheet({renamed.get(key, key): value for key, value in document.items()})
    if renamed:
        sheet = sheet.model_copy(update={"renamed": FrozenDict(renamed)})
    if stored_format == 2:
        sheet = _migrate_format_2_suit_up(
            _migrate_format_2_contest(sheet, document.get("open_roll"))
        )
    if stored_format == 4:
        sheet = _migrate_format_4_roll(sheet, document.get("open_roll"))
    return _migrate_format_3_earnings(sheet) if stored_format == 3 and sheet.held.rolls else sheet


def _normalize_villain_key(document: dict[str, Any]) -> dict[str, Any]:
    """Accept "Villain": true. As a custom key, it would leave the sheet visible to players."""
    if "villain" in document:
        return document
    return {
        "villain" if key.strip().lower() == "villain" and value is True else key: value
        for key, value in document.items()
    }


def _is_valid_builtin_value(key: str, document: dict[str, Any]) -> bool:
    if key in _ALWAYS_RENAMED_KEYS:
        return False
    with suppress(Refusal):
        make_sheet({each: document[each] for each in (*_GAME_KEYS, key) if each in document})
        return True
    return False


def _unused_custom_key(key: str, document: dict[str, Any]) -> str:
    names = (f"my_{key}" if number == 1 else f"my_{key}_{number}" for number in count(1))
    return next(name for name in names if name not in document)


def _migrate_format_2_contest(sheet: Sheet, stored: Any) -> Sheet:
    """Move the opposing roll, which format 2 stored as a string in `contest`, to `against`."""
    roll = sheet.open_roll
    if not (roll and roll.contest):
        return sheet
    unsealed = {key: value for key, value in stored.items() if key != "seal"}
    if roll.seal != sheet.fingerprint_stored_roll(unsealed):
        return sheet.changed(open_roll=None)
    *contest, opposing_record = stored["contest"]
    unsealed |= {"contest": contest, "against": json.loads(opposing_record)}
    return sheet.with_open_roll(Roll.model_validate(unsealed))


def _migrate_format_2_suit_up(sheet: Sheet) -> Sheet:
    """Make a stored Suit Up apply to everyone. In format 2 it applied only to its holder."""
    old_effect = ("Alpha Squad: Suit Up", (EffectTerm("tokens", 2),), "invoked")
    effects = tuple(
        effect._replace(for_="everyone")
        if (effect.name, effect.does, effect.when) == old_effect
        else effect
        for effect in sheet.effects
    )
    return sheet if effects == sheet.effects else sheet.changed(effects=effects)


def _migrate_format_3_earnings(sheet: Sheet) -> Sheet:
    """Fill in each secret roll's withheld tokens. Format 3 stored only their sum."""
    each = sheet.ruleset.tokens_per_failure
    rolls = [roll._replace(withheld=each * (roll.passed is False)) for roll in sheet.held.rolls]
    return sheet.changed(held=sheet.held._replace(rolls=tuple(rolls)))


def _migrate_format_4_roll(sheet: Sheet, stored: Any) -> Sheet:
    """Keep a valid roll open. Its records have since gained fields, which changes its hash."""
    roll = sheet.open_roll
    if not roll or sheet.valid_open_roll:
        return sheet
    unsealed = {key: value for key, value in stored.items() if key != "seal"}
    is_valid = roll.seal == sheet.fingerprint_stored_roll(unsealed)
    return sheet.with_open_roll(roll) if is_valid else sheet
