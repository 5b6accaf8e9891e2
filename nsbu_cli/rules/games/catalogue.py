"""The effects that a game lists, as they stand in catalogue.toml."""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from nsbu_cli.common.frozen_dict import FrozenDict, frozen
from nsbu_cli.rules.games.die_sizes import SMALLEST
from nsbu_cli.rules.games.ruleset import Ruleset


class Listing(NamedTuple):
    """One effect in a catalogue, with what it takes to buy it."""

    name: str
    values: Mapping[str, Any]  # As on a sheet.
    cost: int | None
    pick: bool = False
    replaces: tuple[str, ...] = ()
    suite: str | None = None
    opens_at: int = SMALLEST  # The die that every hero needs before it can be bought.
    cost_for_all: int | None = None


class Catalogue(NamedTuple):
    """A game's listings, by name."""

    listings: Mapping[str, Listing] = FrozenDict()
    credit: str = ""
    starting_picks: int = 0


@cache
def catalogue_named(name: str | None) -> Catalogue:
    if name is None:
        return Catalogue()
    import tomllib  # Most commands need no catalogue.

    game = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name]
    listings = [_listing(values, game.get("cost")) for values in game["effects"]]
    for suite, about in game.get("suites", {}).items():
        for values in about["effects"]:
            member = _listing(values | {"name": f"{suite}: {values['name']}"}, game["suite_cost"])
            for_all = game["suite_cost_for_all"]
            listings.append(
                member._replace(suite=suite, opens_at=about["die"], cost_for_all=for_all)
            )
    by_name = FrozenDict((listing.name, listing) for listing in listings)
    return Catalogue(by_name, game["credit"], game.get("starting_picks", 0))


def listed_in(games: Iterable[Ruleset]) -> list[str]:
    """The names in these games' catalogues, once each and in the catalogues' order."""
    catalogues = dict.fromkeys(game.catalogue for game in games)
    return [*{name: None for each in catalogues for name in catalogue_named(each).listings}]


def _listing(values: dict[str, Any], cost: int | None) -> Listing:
    pick, replaces = values.pop("pick", False), tuple(values.pop("replaces", ()))
    return Listing(values["name"], frozen(values), cost, pick, replaces)
