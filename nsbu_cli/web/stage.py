"""Builds the stage's JSON: the main panel, turn, clocks, calls, villains and heroes."""

import re
from collections import defaultdict

from nsbu_cli.actions.framework.results import JsonObject
from nsbu_cli.actions.players.player_view_types import PublicCall, PublicSheet
from nsbu_cli.actions.players.stage_changes import StageChange
from nsbu_cli.actions.players.table_snapshot import TableSnapshot
from nsbu_cli.actions.steps.call_updates import describe_call_terms
from nsbu_cli.common.text_formatting import format_list
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE
from nsbu_cli.rules.sheets.attacks import AC, HIT_DICE, HP, TEMP_HP
from nsbu_cli.rules.sheets.public_events import condition_names, public_status
from nsbu_cli.storage.journal.log_entry import LoggedCommand
from nsbu_cli.views.phrases import capitalize_first
from nsbu_cli.views.public_event_phrases import describe_undone
from nsbu_cli.web.stage_panels import called_roll_panel, current_panel, recap_payload

_MAX_NAMES = 4
_MOMENT_TEMPLATES = {"round": "Round {}", "turn": "{}'s turn"}


def stage_payload(snapshot: TableSnapshot) -> JsonObject:
    call, turns = None if snapshot.ended_session else _displayed_call(snapshot), snapshot.turns
    if snapshot.ended_session:
        panel: JsonObject | None = {"kind": "awards", **recap_payload(snapshot.ended_session)}
    else:
        panel = (
            called_roll_panel(call, snapshot.stage.latest_rolls)
            if call
            else current_panel(snapshot.stage)
        )
    turn = {"round": turns.round, "current": turns.current, "next": turns.following}
    return {
        "title": snapshot.title,
        "turn": turn if turns.order and snapshot.is_order_settled else None,
        "clocks": [
            {"name": name.replace("-", " "), **count.as_json()}
            for name, count in snapshot.clocks.counters.items()
            if _is_in_session(snapshot, name, is_ongoing=count.value != count.max)
        ],
        "calls": [
            _describe_waiting_call(each) for each in snapshot.calls if each.waiting and each != call
        ],
        "showing": panel or {"kind": "title", "words": snapshot.title or "Roll something"},
        "heroes": [_hero_card(sheet, turns.current) for sheet in snapshot.heroes.values()],
        "villains": _villain_cards(snapshot),
    }


def stage_change_payload(change: StageChange) -> JsonObject:
    """What the stage plays besides a change's own panel: group boards, and brief moments."""
    entry, rolls = change.event.entry, change.stage.latest_rolls if change.stage else None
    is_undo = entry.command == LoggedCommand.UNDO
    moments = [("undo", describe_undone(entry))] if is_undo else change.moments
    return {
        "boards": [
            {
                "call": call.id,
                "showing": called_roll_panel(call, rolls),
                "is_verdict": has_new_verdict,
                "answered_by": [r.character for r in entry.public_rolls if r.call == call.id],
            }
            for call, has_new_verdict in change.groups
        ],
        "moments": [
            {"kind": kind, "words": capitalize_first(_MOMENT_TEMPLATES.get(kind, "{}").format(new))}
            for kind, new in moments
        ],
    }


def _is_in_session(snapshot: TableSnapshot, name: str, *, is_ongoing: bool) -> bool:
    """Whether to show a villain or a clock. Only what is ongoing outlasts its session."""
    names = snapshot.session_names
    return not snapshot.ended_session and (is_ongoing or names is None or name in names)


def _villain_cards(snapshot: TableSnapshot) -> list[JsonObject]:
    """Numbered villains of one kind share a card while they are in the same state."""
    alike = defaultdict(list)
    current = snapshot.turns.current if snapshot.is_order_settled else None
    in_order = {turn.name for turn in snapshot.turns.order}
    for foe, is_down in snapshot.villains:
        if not _is_in_session(snapshot, foe.name, is_ongoing=foe.name in in_order and not is_down):
            continue
        conditions = () if is_down else tuple(sorted(each.name for each in foe.conditions))
        kind = re.sub(r" \d+$", "", foe.name)
        alike[kind, conditions, foe.name == current, is_down].append(foe.name)
    return [
        {
            "name": kind if names[1:] else names[0],
            "count": len(names),
            "conditions": conditions,
            "is_current": is_current,
            "is_down": is_down,
        }
        for (kind, conditions, is_current, is_down), names in alike.items()
    ]


def _displayed_call(snapshot: TableSnapshot) -> PublicCall | None:
    """The call to display: one that is new, partly answered, or a just-finished group roll."""
    stage, waiting = snapshot.stage, [call for call in snapshot.calls if call.waiting]
    if waiting and stage.has_newer_call:
        return waiting[-1]
    answered = (
        stage.latest_rolls.latest.call if stage.latest_rolls and not stage.later_updates else None
    )
    for call in filter(None, [*snapshot.calls, snapshot.answered_call]):
        is_a_group = call.rows[1:] and call.kind != "contest"
        has_just_settled = call.passed is not None and snapshot.settled_at >= stage.offset
        if (call.id == answered and call.waiting) or (
            is_a_group and (call.id == answered or has_just_settled)
        ):
            return call
    return None


def _describe_waiting_call(call: PublicCall) -> str:
    who = f"{len(call.waiting)} heroes" if call.waiting[_MAX_NAMES:] else format_list(call.waiting)
    return f"{who} to roll {describe_call_terms(call)}"


def _hero_card(sheet: PublicSheet, current: str | None) -> JsonObject:
    standing = "away" if sheet.away else public_status(sheet)
    counters = {name: f"{name.replace('-', ' ')} {count}" for name, count in sheet.counters.items()}
    harm = [f"{sheet.injury} injury"] if sheet.injury else []
    harm += [f"{sheet.stress} stress"] if sheet.stress else []
    chips = {
        "standing": ["fallen" if sheet.has_failed_death_saves else standing] if standing else [],
        "health": [counters[name] for name in (HP, TEMP_HP) if name in counters],
        "hurt": [*harm, *(wound.text for wound in sheet.consequences)],
        "condition": condition_names(sheet),
        "counter": [words for n, words in counters.items() if n not in (HP, TEMP_HP, AC, HIT_DICE)],
    }
    grown = sorted(sheet.all_dice.items(), key=lambda die: -die[1])
    is_low = sheet.hp and sheet.hp.max and 4 * sheet.hp.value <= sheet.hp.max
    return {
        "name": sheet.name,
        "tokens": sheet.tokens,
        "catchphrase": sheet.catchphrase,
        "state": "away" if sheet.away else "down" if standing else "low" if is_low else "",
        "is_current": sheet.name == current,
        "chips": [{"kind": kind, "words": w} for kind, words in chips.items() for w in words],
        "dice": [{"name": name, "size": size} for name, size in grown if size > SMALLEST_DIE],
    }
