"""The JSON that programs rely on. Keys may be added here, and never removed or changed."""

import json
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from nsbu_cli.referee.abilities import Holdings, Shelf
from nsbu_cli.referee.forecasting import Odds
from nsbu_cli.referee.past import History, Reversal
from nsbu_cli.referee.results import Character, GroupRoll, Party, RollResult, TurnOrder
from nsbu_cli.referee.seating import Removal
from nsbu_cli.referee.sessions import Ending, SessionEnd
from nsbu_cli.rules.games.house_rules import SETTINGS
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.forecast import Row
from nsbu_cli.rules.sheets.effects import Effect, read_effect
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_values
from nsbu_cli.table.journal.history import Event
from nsbu_cli.views.phrases import injury_words, purposes_of_dice

Document = dict[str, Any]


def roll_document(roll: RollResult) -> Document:
    against = {"against": roll_document(roll.against)} if roll.against else {}
    return (
        roll.record._replace(label="").as_json()
        | against
        | {
            "options": [
                {"goal": option.goal, "tokens": option.tokens, "chance": _exact(option.chance)}
                for option in roll.options
            ],
            "effects": list(roll.record.effects),
            "offers": [
                {"kind": kind, "name": name, "tokens": tokens, "chance": str(chance)}
                for kind, name, tokens, chance, _ in roll.offers
            ],
        }
    )


def group_document(group: GroupRoll) -> Document:
    return {"rolls": [*map(roll_document, group.rolls)], "passed": group.passed}


def sheet_document(sheet: Sheet) -> Document:
    return sheet_values(sheet) | {"bonuses": sheet.all_bonuses}


def effects_document(held: Holdings) -> Document:
    sheet = held.character.sheet
    return {
        "character": sheet.name,
        "effects": [_effect_document(effect) for effect in sheet.effects],
        "purchases": [dict(bought) for bought in sheet.purchases],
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


def characters_document(characters: Iterable[Character]) -> Document:
    return {"characters": [sheet_document(character.sheet) for character in characters]}


def party_document(party: Party) -> Document:
    return characters_document(party.characters) | {
        "table": str(party.folder),
        "active": party.active,
        "villains": [sheet_document(villain.sheet) for villain in party.villains],
        "turns": turns_document(party.turns) if party.turns.order else None,
    }


def turns_document(turns: TurnOrder) -> Document:
    order = [{"character": turn.name, "total": turn.total} for turn in turns.order]
    rolls = {"rolls": [*map(roll_document, turns.rolls)]} if turns.rolls else {}
    return {"round": turns.round, "current": turns.current, "order": order} | rolls


def removal_document(removal: Removal) -> Document:
    kept = [str(character.path) for character in removal.characters]
    return characters_document(removal.characters) | {"kept": kept}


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


def event_document(event: Event) -> Document:
    entry = event.entry
    rolls = [touch.roll for touch in entry.touches if touch.roll and not entry.target]
    asides = {"text": entry.text, "dice": entry.dice, "secret": entry.secret}
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "target": entry.target,
        "characters": [touch.name for touch in entry.touches],
        "sessions": [touch.session for touch in entry.touches],
        "rolls": [roll.as_json() for roll in rolls],
        "changes": [
            {"character": touch.name} | item._asdict()
            for touch in entry.touches
            for item in touch.differences
        ],
    } | {key: value for key, value in asides.items() if value}


def log_as_json(history: History, markdown: Iterable[str] | None) -> Iterator[str]:
    """One document in pieces, since the whole of it may not fit in memory."""
    yield '{"entries": ['
    for place, event in enumerate(history.events()):
        yield ", " * bool(place) + json.dumps(event_document(event))
    yield "]"
    if markdown is not None:
        yield ', "markdown": "'
        for place, line in enumerate(markdown):
            yield json.dumps("\n" * bool(place) + line.removesuffix("\n"))[1:-1]
        yield '"'
    yield "}\n"


def reversal_document(reversal: Reversal) -> Document:
    entry = event_document(Event(reversal.entry))
    return characters_document(reversal.characters) | {"entry": entry}


def session_document(ended: SessionEnd) -> Document:
    return characters_document(ending.character for ending in ended.endings) | {
        "recaps": [*map(_ending_document, ended.endings)],
        "finale_due": ended.finale_due,
    }


def _ending_document(ending: Ending) -> Document:
    night = ending.highlights
    return {
        "character": ending.character.name,
        "session": ending.character.sheet.sessions_played,
        "rolls": night.rolls,
        "dice_grown": night.grown,
        "longest_chain": night.longest_chain and night.longest_chain.as_json(),
        "best_roll": night.best_roll and night.best_roll.as_json(),
        "effects": night.effects,
        "mastery_won": ending.mastered,
        "tokens_lost": ending.tokens_lost,
        "wounds": ending.wounds,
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


def _exact(chance: Fraction | None) -> str | None:
    return None if chance is None else str(chance)
