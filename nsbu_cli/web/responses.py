"""The JSON of the routes. It is worded here, so that the pages need to know no rule."""

from collections.abc import Sequence

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.results import Document
from nsbu_cli.actions.players.permissions import DC_IS_HIDDEN
from nsbu_cli.actions.players.player_view import sheet_for_players
from nsbu_cli.actions.players.player_view_types import (
    SeenAnswer,
    SeenCall,
    SeenChange,
    SeenEntry,
    SeenEvent,
    SeenGroup,
    SeenResult,
    SeenSheet,
)
from nsbu_cli.actions.players.stage_state import Show
from nsbu_cli.actions.players.table_snapshot import Look, OpenRoll
from nsbu_cli.actions.steps.call_updates import outcome_words, terms_words
from nsbu_cli.common.requests import Request
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL, Logged
from nsbu_cli.views.log_phrases import entry_lines
from nsbu_cli.views.phone_alerts import alerts_of
from nsbu_cli.views.player_phrases import (
    badges,
    conditions,
    harm_words,
    how_they_saved,
    story_of,
    what_it_did,
)
from nsbu_cli.views.player_tips import how_to_play, lessons_of
from nsbu_cli.views.roll_choices import hit_choices, offer_choice, spend_choices
from nsbu_cli.web.hero_and_shop_options import joining_payload, listings_payload, shop_payload
from nsbu_cli.web.phone_buttons import buttons_of
from nsbu_cli.web.stage import stage_payload
from nsbu_cli.web.stage_panels import recap_payload, showing_on_the_way, shown_roll


def table_payload(look: Look) -> Document:
    turns = look.turns.as_json() | {"order": [{"character": t.name} for t in look.turns.order]}
    turns["next"] = look.turns.following
    turns["is_settled"] = not any(call.kind == "turns" and call.waiting for call in look.calls)
    games: list[Ruleset] = []  # Heroes who play alike share a guide.
    for sheet in (sheet for sheet in look.heroes.values() if sheet.ruleset not in games):
        games.append(sheet.ruleset)
    return {
        "characters": [
            {"id": id, **_hero(sheet, look), "guide": games.index(sheet.ruleset)}
            for id, sheet in look.heroes.items()
        ],
        "turns": turns if look.turns.order else None,
        "calls": [*map(_call, look.calls)],
        "counters": look.clocks.as_json(),
        "scene": look.scene,
        "foes": [foe.name for foe in look.foes],
        "foe_conditions": {foe.name: [each.name for each in foe.conditions] for foe in look.foes},
        "targets": look.targets,
        "joining": look.blank_hero and joining_payload(look.blank_hero),
        "listings": listings_payload([*look.heroes.values(), *filter(None, [look.blank_hero])]),
        "feed": [feed_item(event) for event in look.feed],
        "show": [feed_item(SeenEvent(entry)) for entry in _latest_roll(look.show)],
        "recap": look.ended and recap_payload(look.ended),
        "stage": stage_payload(look),
        "guides": [how_to_play(rules) for rules in games],
        "real_dice": look.takes_real_dice,
    }


def _latest_roll(show: Show) -> Sequence[SeenEntry]:
    dice = [entry for entry in show.asides if entry.dice]
    return dice[:1] or [e for e in (show.throw.entries if show.throw else ()) if e.rolls_made]


def change_item(event: SeenEvent, show: Show | None) -> Document:
    """With what the stage plays for it, and what a phone says of it."""
    entry = event.entry
    is_undo = entry.command == Logged.UNDO
    return feed_item(event) | {
        "showing": showing_on_the_way(show) if show else None,
        "alerts": [alert._asdict() for alert in alerts_of(event)],
        "takes_back": [touch.name for touch in entry.touches if touch.roll and is_undo],
    }


def feed_item(event: SeenEvent) -> Document:
    entry = event.entry
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "opens": entry.command in OPENS_A_ROLL,
        "is_call": bool(entry.is_call),
        "rolls": [*map(shown_roll, entry.seen_rolls)],
        "dice": entry.dice and {**entry.dice, "character": entry.touches[0].name},
        "text": entry.text,
        "lines": [{"name": name, "words": words} for name, words in entry_lines(entry)],
        "story": [{"name": name, "words": words} for name, words in story_of(event)],
    }


def answer_payload(answer: SeenAnswer, entry_id: str) -> Document:
    if isinstance(answer, SeenResult):
        return _open_roll(OpenRoll(entry_id, answer))
    if isinstance(answer, SeenGroup):
        return {"rolls": [*map(shown_roll, answer.rolls)], "did": how_they_saved(answer)}
    if isinstance(answer, SeenChange):
        return sheet_for_players(answer.sheet) | {"did": what_it_did(answer)}
    if answer is None or isinstance(answer, dict):
        return {**(answer or {})}
    return sheet_for_players(answer)


def _call(call: SeenCall) -> Document:
    return call.as_json() | {"words": terms_words(call), "outcome": outcome_words(call)}


def _open_roll(roll: OpenRoll) -> Document:
    result = roll.result
    choices = spend_choices(result) + [offer_choice(result, offer) for offer in result.offers]
    choices += hit_choices(result)
    buttons = [
        {"words": words, **_as_post(step.giving(roll=roll.id))} for words, step, *_ in choices
    ]
    ways_out = result.ways_out_as_json() | {"id": roll.id, "choices": buttons}
    harm = harm_words(result.record, result.sheet)
    wait = DC_IS_HIDDEN if result.record.hides_dc else None
    told = {"harm_words": harm, "wait_words": wait, "lessons": dict(lessons_of(result))}
    closing = f"Paying closes your own {result.record.label} roll: you can spend no more on it."
    return shown_roll(result.record) | ways_out | told | {"closing_words": closing}


def _as_post(step: Request) -> Document:
    """A request as the route and the body that make it."""
    players = action_named(step.action).players
    assert players
    values = {"character": step.character, **step.values}
    body = {players.called.get(name, name): v for name, v in values.items() if v is not None}
    return {"route": step.action, "body": body}


def _hero(sheet: SeenSheet, look: Look) -> Document:
    roll = look.rolls.get(sheet.name)
    return {
        **sheet_for_players(sheet),
        **buttons_of(sheet, look),
        "roll": roll and _open_roll(roll),
        "shop": shop_payload(sheet, [hero for hero in look.heroes.values() if not hero.away]),
        "conditions": [condition._asdict() for condition in conditions(sheet)],
        "badges": [*badges(sheet)],
        "words": sheet.ruleset.words._asdict(),
    }
