"""The JSON of odds, rules and effects. Its keys are as stable as the others."""

from nsbu_cli.referee.abilities import Holdings, Shelf
from nsbu_cli.referee.forecasting import Odds
from nsbu_cli.rules.games.house_rules import SETTINGS
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.forecast import Row
from nsbu_cli.rules.sheets.effects import Effect, read_effect
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.views.documents import Document
from nsbu_cli.views.phrases import injury_words, purposes_of_dice


def effects_document(held: Holdings) -> Document:
    sheet = held.character.sheet
    return {
        "character": sheet.name,
        "effects": [_effect_document(effect) for effect in sheet.effects],
        "purchases": [bought._asdict() for bought in sheet.purchases],
    }


def catalogue_document(shelf: Shelf) -> Document:
    listed_effects = [
        _effect_document(read_effect(listing.values))
        | {"cost": listing.cost, "suite": listing.suite, "pick": listing.pick}
        for listing in shelf.catalogue.listings.values()
    ]
    return {"rules": shelf.game, "credit": shelf.catalogue.credit, "effects": listed_effects}


def _effect_document(effect: Effect) -> Document:
    lists = {"does": [*map(str, effect.does)], "on": effect.on}
    return effect._asdict() | lists | {"uses_left": effect.uses_left}


def odds_document(odds: Odds, *, with_names: bool) -> Document:
    return {
        "rows": [
            _row_document(row, sheet.ruleset) | ({"character": sheet.name} if with_names else {})
            for sheet, _, columns in odds.forecasts
            for column in columns
            for row in column
        ]
    }


def reference_document(sheet: Sheet) -> Document:
    rules = sheet.ruleset
    return {
        "name": rules.name,
        "title": rules.title,
        "dice": purposes_of_dice(sheet),
        "checks": sheet.die_of,
        "settings": {setting: getattr(rules, setting) for setting in SETTINGS},
        "difficulties": dict(rules.difficulties),
        "injuries": [
            {"name": level.name, "effect": injury_words(level)} for level in rules.injuries
        ],
    }


def _row_document(row: Row, rules: Ruleset) -> Document:
    document = {
        "die": f"d{row.size}",
        "dc": row.dc,
        "chance": str(row.chance),
        "chance_with_tokens": str(row.chance_with_tokens),
    }
    if row.difficulty is not None:
        document["difficulty"] = rules.difficulty_name(row.difficulty)
    return document
