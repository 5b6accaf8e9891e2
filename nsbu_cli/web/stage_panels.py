"""The JSON for the stage's panels: a roll, a contest, cards, plain dice, events or awards."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from nsbu_cli.actions.framework.results import CallAnswer, JsonObject
from nsbu_cli.actions.players.player_view import public_roll_as_json
from nsbu_cli.actions.players.player_view_types import PublicCall, PublicLogEntry, PublicRoll
from nsbu_cli.actions.players.session_recap import SessionRecap
from nsbu_cli.actions.players.stage_state import StageRolls, StageState, card_order, describe_cast
from nsbu_cli.actions.steps.call_updates import describe_call_terms
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.sheets.public_events import PublicEvent
from nsbu_cli.rules.sheets.roll_record import ChainDie
from nsbu_cli.storage.journal.log_entry import ROLL_OPENING_COMMANDS
from nsbu_cli.views.phrase_parts import roll_parts
from nsbu_cli.views.phrases import (
    capitalize_first,
    describe_verdict,
    roll_callouts,
)
from nsbu_cli.views.player_phrases import roll_details
from nsbu_cli.views.public_event_phrases import (
    Announcement,
    build_announcements,
    describe_undone,
    net_harm_announcements,
    tone_for_heroes,
)
from nsbu_cli.views.recap_markdown import (
    describe_hero_statistics,
    describe_recap_events,
    session_awards,
)

Value = TypeVar("Value")
_MAX_CARDS = 60
_MAX_BANNERS = 6
_MAX_ENDING_LINES = 4
_ENDING_EVENT_KINDS = ("defeat", "escape", "death")
_ANSWER_STATE_LABELS = {"waiting": "…", "skipped": "skipped"}


def roll_payload(record: PublicRoll) -> JsonObject:
    parts = roll_parts(record)
    return public_roll_as_json(record) | {
        "captions": [*map(die_caption, record.chain)],
        "verdict": parts.verdict,
        "level": parts.opposition,
        "tone": tone_for_heroes(record.passed, villain=record.villain),
        "details": [*roll_details(record)],
        "moments": [moment._asdict() for moment in roll_callouts(record)],
    }


def die_caption(die: ChainDie) -> str:
    """The die's size, and why its value differs from its face."""
    raises = {"mastery": die.value - die.face - die.boost, "tokens": die.boost}
    added = [f"{amount} from {source}" for source, amount in raises.items() if amount]
    return " + ".join([f"{die.die} · {die.face}", *added]) if added else die.die


def recap_payload(session: SessionRecap) -> JsonObject:
    endings = (event for event in session.story if event.kind in _ENDING_EVENT_KINDS)
    return {
        "night": session.number,
        "awards": [award._asdict() for award in session_awards(session)],
        "story": [
            {"name": hero.name, "words": words}
            for hero in session.heroes
            if (words := "; ".join(describe_hero_statistics(hero.statistics)))
        ],
        "ending": describe_recap_events(endings)[-_MAX_ENDING_LINES:],
    }


def current_panel(stage: StageState) -> JsonObject | None:
    if stage.undone:
        return {"kind": "news", "banners": _banners([Announcement(describe_undone(stage.undone))])}
    if stage.later_updates:
        return _dice_or_event_panel(stage.later_updates[0])
    return _roll_panel(stage.latest_rolls) if stage.latest_rolls else None


def transition_panel(stage: StageState) -> JsonObject | None:
    """The panel to animate first. An answer to a call appears alone; None during the awards."""
    stage_rolls = None if stage.later_updates else stage.latest_rolls
    if stage_rolls and stage_rolls.latest.call and not stage_rolls.latest.against:
        rollers = stage_rolls.dice_already_shown
        own = tuple(roll for roll in stage_rolls.rolls if roll.character in rollers)
        return _roll_panel(stage_rolls._replace(rolls=own, entries=stage_rolls.entries[-1:]))
    return None if stage.ending_entry_id else current_panel(stage)


def called_roll_panel(call: PublicCall, stage_rolls: StageRolls | None) -> JsonObject:
    """The panel for a call, with a card for each character called."""
    stage_rolls = stage_rolls if stage_rolls and stage_rolls.latest.call == call.id else None
    rolls = {}
    if stage_rolls:
        rolls = {stage_rolls.current_names[roll.character]: roll for roll in stage_rolls.rolls}
    rows = {row.character: row for row in call.rows}
    names = [*rolls, *rows] if call.kind != "check" else sorted(rows, key=card_order)
    cards = [
        _roll_card(rolls[name]) | {"name": name} if name in rolls else _answer_card(rows[name])
        for name in dict.fromkeys(names)
    ]
    result, facts = None, ""
    if call.kind == "contest" and call.waiting and stage_rolls:
        latest = stage_rolls.latest
        facts = f"{stage_rolls.current_names[latest.character]} rolled {latest.total}"
    if call.passed is not None and call.kind == "check":
        tone = tone_for_heroes(call.passed, villain=False)
        result = Announcement(f"the group {'passes' if call.passed else 'fails'}", tone)._asdict()
    return {
        "kind": "cards",
        "heading": ["Roll" if call.waiting else "", describe_call_terms(call)],
        "facts": facts,
        "note": call.note,
        "cards": cards[:_MAX_CARDS],
        "result": result,
        "banners": _harm_banners(stage_rolls) if stage_rolls else [],
    }


def _dice_or_event_panel(entry: PublicLogEntry) -> JsonObject:
    if dice := entry.dice:
        heading = [entry.touches[0].name, dice.get("label", dice["expression"])]
        return {"kind": "dice", "heading": heading, "total": dice["total"], "note": dice["working"]}
    announcements = [*build_announcements(entry.touches)]
    if entry.filled_clock:
        clock = entry.filled_clock.replace("-", " ")
        announcements.append(Announcement(f"The clock for {capitalize_first(clock)} is full!"))
    events = [event for change in entry.touches for event in change.sights]
    notes = {
        f"{s.key}: {s.after}": None for s in events if s.field == PublicEvent.CONDITION and s.after
    }
    notes |= {f"from {s.after}": None for s in events if s.field == PublicEvent.CAUSE}
    return {
        "kind": "news",
        "heading": [cast.removesuffix("."), ""] if (cast := describe_cast(entry)) else None,
        "banners": _banners(announcements),
        "note": " · ".join(notes),
    }


def _roll_panel(stage_rolls: StageRolls) -> JsonObject:
    rolls, latest = stage_rolls.rolls, stage_rolls.latest
    names = {latest.character, latest.against and latest.against.character}
    if latest.against and all(roll.character in names for roll in rolls):
        panel = _contest_panel(stage_rolls, latest, latest.against)
    elif rolls[1:]:
        panel = _group_panel(stage_rolls)
    else:
        heading = [latest.character, roll_parts(latest).check]
        shown = _animated_roll_payload(latest, stage_rolls)
        panel = {"kind": "roll", "heading": heading, "roll": shown}
    note = _common_value(roll.note for roll in rolls)
    if cause := _common_value(roll.cause for roll in rolls):
        save = latest.label if rolls[1:] else f"{latest.character}: {latest.label}"
        facts = " · ".join(filter(None, [save, panel.get("facts")]))
        panel |= {"heading": [cause, ""], "facts": facts}
        note = None if note == cause else note
    return panel | {"note": note, "banners": _harm_banners(stage_rolls)}


def _contest_panel(stage_rolls: StageRolls, one: PublicRoll, other: PublicRoll) -> JsonObject:
    """Both sides come from the latest record, which knows the winner even if one has closed."""
    winner = one if one.passed else other
    tone = "" if one.villain == other.villain else tone_for_heroes(True, villain=winner.villain)
    sides = [one, other] if stage_rolls.rolls[0].character == one.character else [other, one]

    def side(roll: PublicRoll) -> JsonObject:
        wins = roll is winner
        outcome = {"verdict": "wins" if wins else "loses", "tone": tone if wins else "beaten"}
        stress = [f"{roll.stress_counted} stress counts against it"] if roll.stress_counted else []
        shown = _animated_roll_payload(roll, stage_rolls)
        details = [*shown["details"], *stress]
        return shown | outcome | {"details": details, "level": "", "against": None}

    result = Announcement(f"{winner.character} wins", tone)
    return {"kind": "contest", "sides": [*map(side, sides)], "result": result._asdict()}


def _group_panel(stage_rolls: StageRolls) -> JsonObject:
    rolls = stage_rolls.rolls
    label = _common_value(roll.label for roll in rolls)
    dc = _common_value(roll.dc for roll in rolls)
    judged = [roll for roll in rolls if roll.passed is not None]
    verb = "hit" if rolls[0].is_attack else "passed"
    facts = [
        "for the turn order" if stage_rolls.is_for_turns else "",
        "" if dc is None else roll_parts(rolls[0]).to_beat,
        f"{sum(bool(roll.passed) for roll in judged)} of {len(judged)} {verb}" if judged else "",
        f"{len(rolls) - _MAX_CARDS} more are in the log" if rolls[_MAX_CARDS:] else "",
    ]
    is_new = stage_rolls.entries[-1].command in ROLL_OPENING_COMMANDS
    changed = () if is_new else stage_rolls.dice_already_shown
    cards, target = [], _common_value(roll.target for roll in rolls)
    for roll in rolls[:_MAX_CARDS]:
        parts = roll_parts(roll)
        details = ["" if label else roll.label, "" if target else parts.target]
        details.append(parts.to_beat if dc is None else "")
        cards.append(_roll_card(roll, details) | {"is_changed": roll.character in changed})
    if all(roll.is_attack and roll.character == rolls[0].character for roll in rolls):
        action = f"Multiattack at {target}" if target else "Multiattack"
    elif label:
        action = f"roll {roll_parts(rolls[0]).check if target else label}"
    else:
        action = f"attack {target or ''}".strip() if rolls[0].is_attack else ""
    return {
        "kind": "cards",
        "heading": [_describe_rollers(rolls), action],
        "facts": " · ".join(filter(None, facts)),
        "cards": cards,
        "result": None,
    }


def _describe_rollers(rolls: Sequence[PublicRoll]) -> str:
    sides = {roll.character: roll.villain for roll in rolls}
    if len(sides) <= 2:
        return format_list(sides)
    villains = sum(sides.values())
    heroes = len(sides) - villains
    ours = f"{heroes} {'hero' if heroes == 1 else 'heroes'}" if heroes else ""
    return format_list(filter(None, [ours, format_count(villains, "villain") if villains else ""]))


def _describe_verdict(roll: PublicRoll) -> str:
    verdict = describe_verdict(roll)
    is_save = roll.villain and roll.check.endswith("-save")
    return {"pass": "saves", "fail": "fails"}.get(verdict, verdict) if is_save else verdict


def _describe_hidden_bonus(roll: PublicRoll) -> str:
    """Explains why a villain's total differs from its dice, without giving the number."""
    differs = roll.chain and roll.total != sum(die.value for die in roll.chain)
    return "with its bonus" if roll.villain and differs else ""


def _roll_card(roll: PublicRoll, details: Iterable[str] = ()) -> JsonObject:
    parts = roll_parts(roll)
    is_halved = bool(roll.passed and roll.damage and not roll.is_attack)
    return {
        "name": roll.character,
        "chain": [{"die": d.die, "value": d.value, "blew_up": d.blew_up} for d in roll.chain],
        "total": roll.total,
        "bonus": parts.bonus or _describe_hidden_bonus(roll),
        "verdict": _describe_verdict(roll).replace("critical", "crit."),
        "passed": roll.passed,
        "tone": tone_for_heroes(roll.passed, villain=roll.villain),
        "asides": " · ".join(filter(None, [*details, parts.damage + " (half)" * is_halved])),
    }


def _answer_card(row: CallAnswer) -> JsonObject:
    verdict = "" if row.passed is None else "pass" if row.passed else "fail"
    return {
        "name": row.character,
        "chain": [],
        "total": row.total,
        "verdict": _ANSWER_STATE_LABELS.get(row.state, verdict),
        "passed": row.passed,
        "tone": tone_for_heroes(row.passed, villain=False),
        "asides": "",
    }


def _animated_roll_payload(roll: PublicRoll, stage_rolls: StageRolls) -> JsonObject:
    """A roll to animate. `fallen` counts dice already shown; banners report who went down."""
    fallen = stage_rolls.dice_already_shown.get(roll.character, len(roll.chain))
    shown = roll_payload(roll._replace(fells=False))
    spent = {"kind": "spend", "words": f"{format_count(roll.spent, 'token')} spent"}
    return shown | {
        "fallen": fallen,
        "moments": [spent, *shown["moments"]] if roll.spent else shown["moments"],
        "verdict": _describe_verdict(roll),
        "details": [*filter(None, [_describe_hidden_bonus(roll)]), *shown["details"]],
    }


def _harm_banners(stage_rolls: StageRolls) -> list[JsonObject]:
    changes = (change for entry in stage_rolls.entries for change in entry.touches)
    return _banners([*net_harm_announcements(changes)])


def _banners(announcements: list[Announcement]) -> list[JsonObject]:
    if announcements[_MAX_BANNERS:]:
        more = Announcement(f"and {len(announcements) - _MAX_BANNERS + 1} more")
        announcements = [*announcements[: _MAX_BANNERS - 1], more]
    return [each._asdict() for each in announcements]


def _common_value(values: Iterable[Value]) -> Value | None:
    first, *others = values
    return first if all(other == first for other in others) else None
