"""Listing a character's checks, and matching typed names to them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from nsbu_cli.common.name_matching import Spellings, match_names, require_single_match
from nsbu_cli.rules.games.ruleset import Ruleset


def dice_by_check(
    rules: Ruleset, skills: Sequence[str] | None, own_checks: Mapping[str, str]
) -> dict[str, str]:
    """Map each check to the die that it rolls. Each die is also a check of the same name."""
    return {die: die for die in skills or rules.dice} | dict(rules.checks) | dict(own_checks)


def check_spellings(rules: Ruleset, checks: Iterable[str]) -> Spellings:
    return _cached_spellings(tuple(rules.full_names.items()), tuple(checks))


@lru_cache(maxsize=64)
def _cached_spellings(full_names: Spellings, checks: tuple[str, ...]) -> Spellings:
    spellings, full_name_of = [], dict(full_names)
    for check in checks:
        names = [check, full_name_of[check]] if check in full_name_of else [check]
        if check in full_name_of and check.endswith("-save"):
            names += [name.replace("-save", "-saving-throw") for name in names]
        spellings += [(name, check) for name in names]
    return tuple(spellings)


def possible_checks(typed: str, spellings: Spellings) -> list[str]:
    """Return the checks that match a typed name, preferring an ability to its save."""
    return prefer_abilities_to_saves(match_names(typed, spellings))


def prefer_abilities_to_saves(found: Sequence[str]) -> list[str]:
    """Remove each save whose ability is also in the list."""
    outranked = {f"{check}-save" for check in found}
    return [check for check in found if check not in outranked]


def find_check(typed: str, spellings: Spellings, noun: str = "check") -> str:
    return require_single_match(possible_checks(typed, spellings), typed, spellings, noun)
