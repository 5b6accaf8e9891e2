"""All that is on the stage. The page only draws it."""

from nsbu_cli.actions.framework.results import Document
from nsbu_cli.actions.players.player_view_types import SeenCall, SeenSheet
from nsbu_cli.actions.players.table_snapshot import Look
from nsbu_cli.actions.steps.call_updates import terms_words
from nsbu_cli.common.text_formatting import listed
from nsbu_cli.rules.games.die_sizes import SMALLEST
from nsbu_cli.rules.sheets.attacks import AC, HIT_DICE, HP, TEMP_HP
from nsbu_cli.rules.sheets.public_events import conditions_on, standing_of
from nsbu_cli.web.stage_panels import board_of, recap_payload, showing_of

_MOST_NAMES = 4


def stage_payload(look: Look) -> Document:
    call, turns = None if look.ended else _call_on_show(look), look.turns
    if look.ended:
        showing: Document | None = {"kind": "awards", **recap_payload(look.ended)}
    else:
        showing = board_of(call, look.show.throw) if call else showing_of(look.show)
    is_settled = not any(each.kind == "turns" and each.waiting for each in look.calls)
    turn = {"round": turns.round, "current": turns.current, "next": turns.following}
    return {
        "title": look.title,
        "turn": turn if turns.order and is_settled else None,
        "clocks": [
            {"name": name.replace("-", " "), **count.as_json()}
            for name, count in look.clocks.counters.items()
        ],
        "calls": [_waiting(each) for each in look.calls if each.waiting and each is not call],
        "showing": showing or {"kind": "title", "words": look.title or "Roll something"},
        "heroes": [_hero_card(sheet, turns.current) for sheet in look.heroes.values()],
        "foes": [
            {"name": foe.name, "words": ", ".join(each.name for each in foe.conditions)}
            for foe in look.afflicted
        ],
    }


def _call_on_show(look: Look) -> SeenCall | None:
    """From when it is made, between its answers, and once a group's result is known."""
    show, waiting = look.show, [call for call in look.calls if call.waiting]
    if waiting and show.is_called_since:
        return waiting[-1]
    answered = show.throw.latest.call if show.throw and not show.asides else None
    for call in look.calls:
        is_a_group = call.rows[1:] and call.kind != "contest"
        has_just_settled = call.passed is not None and look.settled_at >= show.offset
        if (call.id == answered and call.waiting) or (
            is_a_group and (call.id == answered or has_just_settled)
        ):
            return call
    return None


def _waiting(call: SeenCall) -> str:
    who = f"{len(call.waiting)} heroes" if call.waiting[_MOST_NAMES:] else listed(call.waiting)
    return f"{who} to roll {terms_words(call)}"


def _hero_card(sheet: SeenSheet, current: str | None) -> Document:
    standing = "away" if sheet.away else standing_of(sheet)
    counters = {name: f"{name.replace('-', ' ')} {count}" for name, count in sheet.counters.items()}
    harm = [f"{sheet.injury} injury"] if sheet.injury else []
    harm += [f"{sheet.stress} stress"] if sheet.stress else []
    chips = {
        "standing": ["fallen" if sheet.has_fallen else standing] if standing else [],
        "health": [counters[name] for name in (HP, TEMP_HP) if name in counters],
        "hurt": [*harm, *(wound.text for wound in sheet.consequences)],
        "condition": conditions_on(sheet),
        "counter": [words for n, words in counters.items() if n not in (HP, TEMP_HP, AC, HIT_DICE)],
    }
    grown = sorted(sheet.all_dice.items(), key=lambda die: -die[1])
    return {
        "name": sheet.name,
        "tokens": sheet.tokens,
        "catchphrase": sheet.catchphrase,
        "state": "away" if sheet.away else "down" if standing else "",
        "is_current": sheet.name == current,
        "chips": [{"kind": kind, "words": w} for kind, words in chips.items() for w in words],
        "dice": [{"name": name, "size": size} for name, size in grown if size > SMALLEST],
    }
