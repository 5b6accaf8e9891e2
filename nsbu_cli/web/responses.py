"""Builds the JSON responses. Text is formatted here, so the pages need no game rules."""

from collections.abc import Sequence
from functools import lru_cache, partial

from nsbu_cli.actions.framework.action_registry import action_named
from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.players.open_roll_cache import OpenRoll
from nsbu_cli.actions.players.permissions import DC_HIDDEN_MESSAGE
from nsbu_cli.actions.players.player_view import public_sheet_as_json
from nsbu_cli.actions.players.player_view_types import (
    PublicActionResult,
    PublicCall,
    PublicChanges,
    PublicGroupRoll,
    PublicLogEntry,
    PublicLogEvent,
    PublicRollResult,
    PublicSheet,
)
from nsbu_cli.actions.players.stage_state import StageState
from nsbu_cli.actions.players.table_snapshot import TableSnapshot
from nsbu_cli.actions.steps.call_updates import describe_call_outcome, describe_call_terms
from nsbu_cli.common.requests import Request
from nsbu_cli.rules.checks.stress_and_injuries import injury_level
from nsbu_cli.rules.games.ruleset import Ruleset
from nsbu_cli.rules.odds.useful_spends import RescueOffer
from nsbu_cli.rules.sheets.public_events import public_status
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS, LoggedCommand
from nsbu_cli.views.hero_phrases import describe_health, describe_session_end, purchase_reminder
from nsbu_cli.views.log_phrases import describe_log_entry
from nsbu_cli.views.phone_alerts import alerts_for_event
from nsbu_cli.views.player_phrases import (
    describe_change_result,
    describe_damage_dice,
    describe_event_for_players,
    describe_group_saves,
    describe_harm,
    describe_open_verdict,
    describe_outcome,
    hero_statuses,
    is_helpful,
    status_badges,
    summarize_changes,
    summarize_group_roll,
)
from nsbu_cli.views.player_tips import how_to_play, tips_for_roll
from nsbu_cli.views.recap_markdown import session_awards
from nsbu_cli.views.roll_choices import (
    Choice,
    offer_choice,
    on_hit_choices,
    spend_choices,
)
from nsbu_cli.web.hero_and_shop_options import catalogue_payload, join_form_payload, shop_payload
from nsbu_cli.web.phone_buttons import buttons_payload
from nsbu_cli.web.stage import stage_payload
from nsbu_cli.web.stage_panels import recap_payload, roll_payload, transition_panel
from nsbu_cli.web.turn_buttons import turn_payload

# The same whether or not the GM has villains ready, since that is a secret.
_NO_FOE_MET = "No foe is in the fight yet. One appears here once it acts, or the GM starts turns."
_ALL_FOES_DOWN = "Every foe that you have met is down."


def table_payload(snapshot: TableSnapshot, earlier_feed: Sequence[JsonObject] = ()) -> JsonObject:
    """The whole table. The items of `earlier_feed` that are still right are used again."""
    known = {(item["id"], item["undone"]): item for item in earlier_feed}
    turns = snapshot.turns.as_json() | {
        "order": [{"character": t.name} for t in snapshot.turns.order]
    }
    turns["next"] = snapshot.turns.following
    turns["skipped"] = [turn.name for turn in snapshot.turns.order if not turn.can_act]
    turns["is_settled"] = snapshot.is_order_settled
    games: list[Ruleset] = []  # Heroes with the same ruleset share a guide.
    for sheet in (sheet for sheet in snapshot.heroes.values() if sheet.ruleset not in games):
        games.append(sheet.ruleset)
    no_foe = _ALL_FOES_DOWN if snapshot.knows_of_foes else _NO_FOE_MET
    return {
        "characters": [
            {"id": id, **_hero_payload(sheet, snapshot), "guide": games.index(sheet.ruleset)}
            for id, sheet in snapshot.heroes.items()
        ],
        "turns": turns if snapshot.turns.order else None,
        "calls": [*map(_call_payload, snapshot.calls)],
        "counters": snapshot.clocks.as_json(),
        "scene": snapshot.scene,
        "foes": [foe.name for foe in snapshot.foes],
        "no_foe_words": None if snapshot.foes else no_foe,
        "foe_conditions": {
            foe.name: [each.name for each in foe.conditions] for foe in snapshot.foes
        },
        "targets": snapshot.targets,
        "joining": snapshot.guest_starting_sheet
        and join_form_payload(snapshot.guest_starting_sheet),
        "listings": catalogue_payload(
            [*snapshot.heroes.values(), *filter(None, [snapshot.guest_starting_sheet])]
        ),
        "feed": [known.get((e.entry.id, e.undone)) or feed_item_payload(e) for e in snapshot.feed],
        "show": [
            feed_item_payload(PublicLogEvent(entry))
            for entry in _latest_roll_entries(snapshot.stage)
        ],
        "recap": snapshot.ended_session and recap_payload(snapshot.ended_session),
        "stage": stage_payload(snapshot),
        "guides": [how_to_play(rules) for rules in games],
        "real_dice": snapshot.allows_real_dice,
    }


def _latest_roll_entries(stage: StageState) -> Sequence[PublicLogEntry]:
    dice = [entry for entry in stage.later_updates if entry.dice]
    return dice[:1] or [
        e for e in (stage.latest_rolls.entries if stage.latest_rolls else ()) if e.rolls_made
    ]


def change_payload(event: PublicLogEvent, stage: StageState | None) -> JsonObject:
    """A feed item, plus its stage panel and its phone alerts."""
    entry = event.entry
    is_undo = entry.command == LoggedCommand.UNDO
    return feed_item_payload(event) | {
        "showing": transition_panel(stage) if stage else None,
        "alerts": [alert._asdict() for alert in alerts_for_event(event)],
        "takes_back": [touch.name for touch in entry.touches if touch.roll and is_undo],
    }


def feed_item_payload(event: PublicLogEvent) -> JsonObject:
    entry = event.entry
    return {
        "id": entry.id,
        "time": entry.time,
        "command": entry.command,
        "undone": event.undone,
        "opens": entry.command in ROLL_OPENING_COMMANDS,
        "is_call": bool(entry.is_call),
        "rolls": [*map(roll_payload, entry.public_rolls)],
        "dice": entry.dice and {**entry.dice, "character": entry.touches[0].name},
        "text": entry.text,
        "lines": [{"name": name, "words": words} for name, words in describe_log_entry(entry)],
        "story": [
            {"name": name, "words": words} for name, words in describe_event_for_players(event)
        ],
    }


def action_result_payload(result: PublicActionResult, entry_id: str) -> JsonObject:
    if isinstance(result, PublicRollResult):
        return _open_roll_payload(OpenRoll(entry_id, result))
    if result is None:
        return {}
    if isinstance(result, PublicGroupRoll):
        payload: JsonObject = {
            "rolls": [*map(roll_payload, result.rolls)],
            "did": describe_group_saves(result),
        }
        title, lines = summarize_group_roll(result)
    elif isinstance(result, PublicChanges):
        payload = public_sheet_as_json(result.sheet) | {"did": describe_change_result(result)}
        title, lines = summarize_changes(result)
    elif isinstance(result, dict):
        payload = {**result}
        title = result.get("label", result["expression"])
        lines = [f"{result['working']} = {result['total']}"]
    else:
        payload, title, lines = public_sheet_as_json(result), "Done", []
    return payload | {"title": title, "lines": lines}


def _call_payload(call: PublicCall) -> JsonObject:
    return call.as_json() | {
        "words": describe_call_terms(call),
        "outcome": describe_call_outcome(call),
    }


@lru_cache(maxsize=256)
def _open_roll_payload(roll: OpenRoll) -> JsonObject:
    result, button = roll.result, partial(_choice_button, roll.id)
    known = _known_offer_buttons(roll.id, result.sheet)
    offers = (
        known.get(offer) or known.setdefault(offer, button(offer_choice(result, offer)))
        for offer in result.offers
    )
    buttons = [*map(button, spend_choices(result)), *offers, *map(button, on_hit_choices(result))]
    ways_out = result.ways_out_as_json() | {"id": roll.id, "choices": buttons}
    harm = describe_harm(result.record, result.sheet)
    wait = DC_HIDDEN_MESSAGE if result.record.hides_dc else None
    texts = {"harm_words": harm, "wait_words": wait, "lessons": dict(tips_for_roll(result))}
    own_dice = result.outcome.roll.damage if result.record.is_attack else None
    texts["damage_words"] = describe_damage_dice(result.record, own_dice)
    texts["outcome_words"] = describe_outcome(result)
    texts["verdict_words"] = describe_open_verdict(result)
    closing = f"If you pay, you can no longer spend tokens on your own {result.record.label} roll."
    return roll_payload(result.record) | ways_out | texts | {"closing_words": closing}


@lru_cache(maxsize=256)
def _known_offer_buttons(_roll_id: str, _sheet: PublicSheet) -> dict[RescueOffer, JsonObject]:
    """The buttons built so far for a roll's offers. Few change when one friend's tokens do."""
    return {}


def _choice_button(roll_id: str, choice: Choice) -> JsonObject:
    payer = {"payer_words": choice.payer_words} if choice.payer_words else {}
    return {"words": choice.words, **payer, **_route_and_body(choice.step.giving(roll=roll_id))}


def _route_and_body(request: Request) -> JsonObject:
    """The route and JSON body that a page posts to make this request."""
    players = action_named(request.action).players
    assert players
    values = {"character": request.character, **request.values}
    body = {players.route_names.get(name, name): v for name, v in values.items() if v is not None}
    return {"route": request.action, "body": body}


def _hero_payload(sheet: PublicSheet, snapshot: TableSnapshot) -> JsonObject:
    roll, turn = snapshot.rolls.get(sheet.name), turn_payload(sheet, snapshot)
    return {
        **_sheet_payload(sheet),
        **buttons_payload(sheet, snapshot, may_roll_death_save=turn["may_roll_death_save"]),
        **turn,
        "roll": roll and _open_roll_payload(roll),
        "shop": shop_payload(sheet, [hero for hero in snapshot.heroes.values() if not hero.away]),
        "ending": _ending_payload(sheet, snapshot),
    }


@lru_cache(maxsize=256)
def _sheet_payload(sheet: PublicSheet) -> JsonObject:
    """The part of a hero's JSON that depends on nothing but the sheet."""
    return public_sheet_as_json(sheet) | {
        "conditions": [condition._asdict() for condition in hero_statuses(sheet)],
        "badges": [*status_badges(sheet)],
        "helpful": [e.name for e in sheet.effects if e.kind == "condition" and is_helpful(e)],
        "words": sheet.ruleset.terminology._asdict(),
        "health": _health_payload(sheet),
        "reminder": purchase_reminder(sheet),
    }


def _health_payload(sheet: PublicSheet) -> JsonObject:
    fraction = sheet.hp.value / sheet.hp.max if sheet.hp and sheet.hp.max else None
    if levels := len(sheet.ruleset.injuries):
        fraction = 1 - injury_level(sheet) / levels
    is_down = public_status(sheet) is not None
    return {"words": describe_health(sheet), "fraction": fraction, "is_down": is_down}


def _ending_payload(sheet: PublicSheet, snapshot: TableSnapshot) -> JsonObject | None:
    if not (session := snapshot.ended_session):
        return None
    return {
        "title": f"Session {session.number} is over",
        "awards": [f"{title}: {name}, {deed}" for title, name, deed in session_awards(session)],
        "lines": [*describe_session_end(sheet, session.endings.get(sheet.name, ()))],
    }
