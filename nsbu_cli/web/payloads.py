"""The JSON of the routes. It is worded here, so that the pages need to know no rule."""

from nsbu_cli.referee.offered import is_fair, use_of
from nsbu_cli.referee.player_referee import Look, OpenRoll
from nsbu_cli.referee.players import (
    roll_for_players,
    seen_roll,
    sheet_for_players,
    turns_for_players,
)
from nsbu_cli.referee.results import DiceResult
from nsbu_cli.rules.checks.applying import find_effect, why_unusable
from nsbu_cli.rules.checks.invoking import why_not_on
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.table.journal.entry import OPENS_A_ROLL
from nsbu_cli.table.journal.history import Event
from nsbu_cli.views.choices import offer_choice, spend_choices
from nsbu_cli.views.documents import Document, roll_document
from nsbu_cli.views.log_phrases import entry_lines
from nsbu_cli.views.moments import moments
from nsbu_cli.views.phrases import effect_words
from nsbu_cli.views.recap import awards


def table_payload(look: Look) -> Document:
    ended = look.ended and {
        "night": look.ended.number,
        "awards": [award._asdict() for award in awards(look.ended)],
    }
    return {
        "characters": [_hero(sheet, look) for sheet in look.heroes],
        "turns": turns_for_players(look.turns),
        "feed": [feed_item(event) for event in look.feed],
        "recap": ended,
    }


def feed_item(event: Event) -> Document:
    entry = event.entry
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "opens": entry.command in OPENS_A_ROLL,
        "rolls": [*map(_shown_roll, entry.rolls_made)],
        "dice": entry.dice and {**entry.dice, "character": entry.touches[0].name},
        "text": entry.text,
        "lines": [{"name": name, "words": words} for name, words in entry_lines(entry)],
    }


def answer_payload(answer: OpenRoll | Sheet | DiceResult) -> Document:
    if isinstance(answer, OpenRoll):
        return _open_roll(answer)
    return answer.as_json() if isinstance(answer, DiceResult) else sheet_for_players(answer) or {}


def _shown_roll(record: RollRecord) -> Document:
    cheers = [moment._asdict() for moment in moments(seen_roll(record))]
    return roll_for_players(record) | {"moments": cheers}


def _open_roll(roll: OpenRoll) -> Document:
    result, sheet = roll.result, roll.result.character.sheet
    usable = [
        offer
        for offer in result.offers
        if offer.kind == "friend" or is_fair(find_effect(sheet, offer.name, result.record.check))
    ]
    ways = roll_document(result._replace(offers=tuple(usable), against=None))
    target = {"character": sheet.name, "roll": roll.id}
    choices = [
        {"words": words, "route": "spend", "body": target | {"tokens": step.values["amount"]}}
        for words, step in spend_choices(result)
    ]
    for offer in usable:
        paying = {"route": "spend", "body": target | {"tokens": offer.tokens, "from": offer.name}}
        invoking = {"route": "invoke", "body": target | {"name": offer.name}}
        words = offer_choice(result, offer).words
        choices.append({"words": words, **(paying if offer.kind == "friend" else invoking)})
    released = {key: ways[key] for key in ("options", "effects", "offers")}
    return _shown_roll(result.record) | released | {"id": roll.id, "choices": choices}


def _hero(sheet: Sheet, look: Look) -> Document:
    rules, roll = sheet.ruleset, look.rolls.get(sheet.name)
    buttons = [
        {
            "check": check,
            "label": rules.label(check),
            "die": f"d{sheet.size_of(check)}",
            "bonus": sheet.all_bonuses[check],
            "is_die": check == die,
        }
        for check, die in sheet.die_of.items()
    ]
    return (sheet_for_players(sheet) or {}) | {
        "roll": roll and _open_roll(roll),
        "buttons": buttons,
        "powers": [_power(effect, sheet) for effect in sheet.effects],
        "difficulties": list(rules.difficulties),
        "may_take_half": rules.may_take_half,
        "can_act": sheet.can_act,
        "words": rules.words._asdict(),
    }


def _power(effect: Effect, sheet: Sheet) -> Document:
    use, roll = None if why_unusable(sheet, effect) else use_of(effect), sheet.live_roll
    if use == "after" and roll and not roll.secret:
        fits = effect.touches(roll.check, sheet.die_of) and not why_not_on(sheet, roll, effect)
        use = use if fits else None
    return {"name": effect.name, "words": effect_words(effect), "use": use}
