"""The JSON for the new-hero form and the ability shop."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.players.player_view_types import PublicSheet
from nsbu_cli.common import limits
from nsbu_cli.rules.book.loading import BOOK_GAME
from nsbu_cli.rules.book.search import premade_hero_summaries
from nsbu_cli.rules.effects.buying import affordable_entries, eligible_skills, free_entries
from nsbu_cli.rules.effects.gaining_and_losing import catalogue_of
from nsbu_cli.rules.games.catalogue import CatalogueEntry, load_catalogue
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE
from nsbu_cli.views.effect_sentences import describe_catalogue_entry
from nsbu_cli.views.player_tips import how_to_play

# Default values in the form for a hero with custom stats.
_GUEST_FORM_DEFAULTS = {
    "score": 10,
    "level": 1,
    "hp": 10,
    "ac": 12,
    "weapon": "Sword",
    "hit": 2,
    "damage": "1d8",
}


def catalogue_payload(sheets: Iterable[PublicSheet]) -> JsonObject:
    """Each ability's description and cost, by name. The form and the shop refer to these."""
    names = dict.fromkeys(sheet.ruleset.catalogue for sheet in sheets)
    return {name: entry for each in names for name, entry in _describe_catalogue(each).items()}


def join_form_payload(blank: PublicSheet) -> JsonObject:
    rules, catalogue = blank.ruleset, catalogue_of(blank)
    entries = catalogue.entries.values() if catalogue.starting_picks else ()
    first_steps = [
        each for each in entries if each.unlock_die_size == SMALLEST_DIE and not each.replaces
    ]
    scored = blank.all_dice if rules.has_scores else ()
    return {
        "game": rules.name,
        "picks": catalogue.starting_picks,
        "abilities": [_ability_option(blank, each) for each in first_steps],
        "scores": [rules.check_label(die) for die in scored],
        "ready": _ready_heroes() if rules.name == BOOK_GAME else [],
        "fights": rules.has_hit_points,
        "usual": _GUEST_FORM_DEFAULTS,
        "training": ["proficient", "expertise"],
        "limits": {"score": limits.SCORE, "level": limits.LEVEL, "name": limits.NAME_LENGTH},
        "guide": how_to_play(rules),
        "checks": {check: rules.check_label(check) for check in rules.checks if scored},
    }


@cache
def _ready_heroes() -> list[JsonObject]:
    return [{"name": name, "words": words} for name, words in premade_hero_summaries().items()]


def shop_payload(sheet: PublicSheet, party: Sequence[PublicSheet]) -> list[JsonObject]:
    if free := _free_options(sheet):
        return free
    entries = (
        affordable_entries(sheet, party) if sheet.tokens and sheet.ruleset.has_purchases else ()
    )
    return [_ability_option(sheet, entry) for entry in entries]


@lru_cache(maxsize=256)
def _free_options(sheet: PublicSheet) -> list[JsonObject]:
    return [_ability_option(sheet, entry) | {"cost": 0} for entry in free_entries(sheet)]


def _ability_option(sheet: PublicSheet, entry: CatalogueEntry) -> JsonObject:
    skills = {"skills": eligible_skills(sheet, entry)} if entry.needs_skill_choice else {}
    return {"name": entry.name, **skills}


@cache
def _describe_catalogue(name: str | None) -> JsonObject:
    catalogue, listings = load_catalogue(name), {}
    for entry in (entry for entry in catalogue.entries.values() if entry.cost is not None):
        about = describe_catalogue_entry(entry)
        group = entry.suite or catalogue.groups[entry.name]
        listings[entry.name] = {"words": about, "about": about, "cost": entry.cost, "group": group}
    return listings
