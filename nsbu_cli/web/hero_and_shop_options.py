"""What a player can choose from, to make a hero or to buy an ability."""

from collections.abc import Iterable, Sequence
from functools import cache

from nsbu_cli.actions.framework.results import Document
from nsbu_cli.actions.players.player_view_types import SeenSheet
from nsbu_cli.common import limits
from nsbu_cli.rules.book.loading import BOOK_GAME
from nsbu_cli.rules.book.search import ready_heroes
from nsbu_cli.rules.effects.buying import affordable, skills_open_to
from nsbu_cli.rules.effects.gaining_and_losing import catalogue_of
from nsbu_cli.rules.games.catalogue import Listing, catalogue_named
from nsbu_cli.rules.games.die_sizes import SMALLEST
from nsbu_cli.rules.sheets.effects import read_effect
from nsbu_cli.views.phrases import effect_words
from nsbu_cli.views.player_tips import how_to_play

# What the form for a guest's own numbers starts with.
_USUAL = {"score": 10, "level": 1, "hp": 10, "ac": 12, "weapon": "Sword", "hit": 2, "damage": "1d8"}


def listings_payload(sheets: Iterable[SeenSheet]) -> Document:
    """What each ability does and costs, by name. Heroes and guests refer to these."""
    names = dict.fromkeys(sheet.ruleset.catalogue for sheet in sheets)
    return {name: entry for each in names for name, entry in _described(each).items()}


def joining_payload(blank: SeenSheet) -> Document:
    rules, catalogue = blank.ruleset, catalogue_of(blank)
    listings = catalogue.listings.values() if catalogue.starting_picks else ()
    first_steps = [each for each in listings if each.opens_at == SMALLEST and not each.replaces]
    scored = blank.all_dice if rules.has_scores else ()
    return {
        "game": rules.name,
        "picks": catalogue.starting_picks,
        "abilities": [_choice(blank, each) for each in first_steps],
        "scores": [rules.label(die) for die in scored],
        "ready": _ready_heroes() if rules.name == BOOK_GAME else [],
        "fights": rules.has_hit_points,
        "usual": _USUAL,
        "training": ["proficient", "expertise"],
        "limits": {"score": limits.SCORE, "level": limits.LEVEL, "name": limits.NAME_LENGTH},
        "guide": how_to_play(rules),
        "checks": {check: rules.label(check) for check in rules.checks if scored},
    }


@cache
def _ready_heroes() -> list[Document]:
    return [{"name": name, "words": words} for name, words in ready_heroes().items()]


def shop_payload(sheet: SeenSheet, party: Sequence[SeenSheet]) -> list[Document]:
    listings = affordable(sheet, party) if sheet.tokens and sheet.ruleset.has_purchases else ()
    return [_choice(sheet, listing) for listing in listings]


def _choice(sheet: SeenSheet, listing: Listing) -> Document:
    skills = {"skills": skills_open_to(sheet, listing)} if listing.pick else {}
    return {"name": listing.name, **skills}


@cache
def _described(catalogue: str | None) -> Document:
    return {
        name: {
            "words": effect_words(read_effect(listing.values)),
            "cost": listing.cost,
        }
        for name, listing in catalogue_named(catalogue).listings.items()
        if listing.cost is not None
    }
