"""The JSON that programs rely on. Keys may be added here, and never removed or changed."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from nsbu_cli.referee.results import Character, GroupRoll, Party, Removal, RollResult, TurnOrder
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_values

Document = dict[str, Any]


def roll_document(roll: RollResult) -> Document:
    against = {"against": roll_document(roll.against)} if roll.against else {}
    held = roll.character.sheet.held
    return (
        roll.record._replace(label="").as_json()
        | ({"held": held.as_json()} if held.tokens or held.dice else {})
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


def _exact(chance: Fraction | None) -> str | None:
    return None if chance is None else str(chance)
