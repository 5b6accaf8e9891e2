"""`Sheet.changed` validates few fields, and must give what validating all of them gives."""

from functools import cached_property
from itertools import product

import pytest

from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.sheets.roll import ChainLink, Roll
from nsbu_cli.rules.sheets.sheet import SHEET_KEYS, Sheet, make_sheet

HERO = {
    "name": "Ada",
    "rules": "5e",
    "checks": {"sailing": "wis"},
    "attacks": {"sword": {"die": "str", "bonus": 5, "damage": "1d8"}},
    "multiattack": ["sword"],
    "counters": {"hp": "0/9"},
    "death_saves": {"failures": 1},
}
CHANGES = [
    {"name": "Bea"},
    {"name": ""},
    {"tokens": 2},
    {"tokens": -1},
    {"stress": 1},
    {"dice": {"str": 8}},
    {"dice": {"luck": 8}},
    {"bonuses": {"sailing": 2}},
    {"checks": {}},
    {"attacks": {}},
    {"multiattack": ["sword", "sword", "axe"]},
    {"counters": {"hp": "4/9"}},
    {"stable": True},
    {"death_saves": {"passes": 2}},
    {"effects": [{"name": "Keen", "does": ["advantage"], "on": ["sword", "sailing"]}]},
    {"house_rules": {"help_per_point": 3}},
    {"rules": "classic"},
    {"met": True},
]
CACHED = [name for name, value in vars(Sheet).items() if isinstance(value, cached_property)]


def fully_validated(sheet, change):
    values = {key: getattr(sheet, key) for key in SHEET_KEYS} | change
    return make_sheet(values | {"open_roll": make_sheet(values).valid_open_roll})


def outcome(change_sheet, sheet, change):
    try:
        changed = change_sheet(sheet, change)
    except Refusal as refusal:
        return str(refusal)
    return {name: getattr(changed, name) for name in (*SHEET_KEYS, *CACHED)}


@pytest.mark.parametrize("first", [{}, {"counters": {"hp": "4/9"}}, {"stable": True}, CHANGES[14]])
def test_any_two_changes_give_what_full_validation_gives(first):
    roll = Roll(check="str", chain=(ChainLink(4, 2),))
    sheet = make_sheet(HERO | first).with_open_roll(roll)
    assert all(hasattr(sheet, name) for name in CACHED)  # Fills the caches that could go stale.
    for one, other in product(CHANGES, repeat=2):
        change = one | other
        quick = outcome(lambda old, values: old.changed(**values), sheet, change)
        assert quick == outcome(fully_validated, sheet, change), change
