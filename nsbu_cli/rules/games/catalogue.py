"""Loading each game's catalogue of effects from catalogue.toml."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict, deep_freeze
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE, Ruleset


class CatalogueEntry(NamedTuple):
    """One effect in a catalogue, with its cost and prerequisites."""

    name: str
    values: Mapping[str, Any]  # As on a sheet.
    cost: int | None
    needs_skill_choice: bool = False
    replaces: tuple[str, ...] = ()
    suite: str | None = None
    unlock_die_size: int = SMALLEST_DIE  # The die that every hero needs before it can be bought.
    cost_for_all: int | None = None


class Catalogue(NamedTuple):
    """A game's catalogue entries, by name."""

    entries: Mapping[str, CatalogueEntry] = FrozenDict()
    credit: str = ""
    starting_picks: int = 0
    groups: Mapping[str, str] = FrozenDict()  # The heading of each entry that is in no suite.


@cache
def load_catalogue(name: str | None) -> Catalogue:
    if name is None:
        return Catalogue()
    import tomllib  # Most commands need no catalogue.

    game = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name]
    entries = [_build_entry(values, game.get("cost")) for values in game["effects"]]
    for title, suite in game.get("suites", {}).items():
        for values in suite["effects"]:
            values["name"] = f"{title}: {values['name']}"
            entry = _build_entry(values, game["suite_cost"])
            die, for_all = suite["die"], game["suite_cost_for_all"]
            entries.append(entry._replace(suite=title, unlock_die_size=die, cost_for_all=for_all))
    by_name = FrozenDict((entry.name, entry) for entry in entries)
    headings = game.get("groups", {}).items()
    groups = FrozenDict((each, heading) for heading, names in headings for each in names)
    return Catalogue(by_name, game["credit"], game.get("starting_picks", 0), groups)


def catalogue_effect_names(games: Iterable[Ruleset]) -> list[str]:
    """The names in these games' catalogues, once each and in the catalogues' order."""
    catalogues = dict.fromkeys(game.catalogue for game in games)
    return [*{name: None for each in catalogues for name in load_catalogue(each).entries}]


def _build_entry(values: dict[str, Any], cost: int | None) -> CatalogueEntry:
    pick, replaces = values.pop("pick", False), tuple(values.pop("replaces", ()))
    return CatalogueEntry(values["name"], deep_freeze(values), cost, pick, replaces)
