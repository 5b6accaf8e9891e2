"""A showing is what fills the stage: a roll, a contest, cards, plain dice, news or the awards."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from nsbu_cli.actions.framework.results import Answer, Document
from nsbu_cli.actions.players.player_view import roll_for_players
from nsbu_cli.actions.players.player_view_types import SeenCall, SeenEntry, SeenRoll
from nsbu_cli.actions.players.session_recap import Night
from nsbu_cli.actions.players.stage_state import Show, Throw
from nsbu_cli.actions.steps.call_updates import terms_words
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.rules.counters.updating import FILLED
from nsbu_cli.rules.sheets.public_events import Sight
from nsbu_cli.storage.journal.log_entry import OPENS_A_ROLL
from nsbu_cli.views.phrases import level_words, moments, sentence, verdict_words
from nsbu_cli.views.player_phrases import roll_details
from nsbu_cli.views.public_event_phrases import Happening, happenings, lasting, tone_of
from nsbu_cli.views.recap_markdown import awards, deed_words, story_lines

Value = TypeVar("Value")
_MOST_CARDS = 60
_MOST_BANNERS = 6
_LAST_BEATS = 4
_GRAVE = ("defeat", "escape", "death")
_ROWS = {"waiting": "…", "skipped": "let off"}


def shown_roll(record: SeenRoll) -> Document:
    return roll_for_players(record) | {
        "verdict": verdict_words(record),
        "level": f"vs {level_words(record)}" if record.against else level_words(record),
        "tone": tone_of(record.passed, villain=record.villain),
        "details": [*roll_details(record)],
        "moments": [moment._asdict() for moment in moments(record)],
    }


def recap_payload(night: Night) -> Document:
    return {
        "night": night.number,
        "awards": [award._asdict() for award in awards(night)],
        "story": [
            {"name": star.name, "words": words}
            for star in night.heroes
            if (words := "; ".join(deed_words(star.deeds)))
        ],
        "ending": story_lines(b for b in night.story if b.kind in _GRAVE)[-_LAST_BEATS:],
    }


def showing_of(show: Show) -> Document | None:
    if show.asides:
        return _of_an_aside(show.asides[0])
    return _of_a_throw(show.throw) if show.throw else None


def showing_on_the_way(show: Show) -> Document | None:
    """An answer falls by itself, before it joins the others. Nothing interrupts the awards."""
    throw = None if show.asides else show.throw
    if throw and throw.latest.call and not throw.latest.against:
        own = tuple(roll for roll in throw.rolls if roll.character in throw.dice_before)
        return _of_a_throw(throw._replace(rolls=own, entries=throw.entries[-1:]))
    return None if show.ending else showing_of(show)


def board_of(call: SeenCall, throw: Throw | None) -> Document:
    """A call, with a card for each who was called."""
    throw = throw if throw and throw.latest.call == call.id else None
    rolls = {roll.character: roll for roll in throw.rolls} if throw else {}
    rows = {row.character: row for row in call.rows}
    names = [*rolls, *rows] if call.kind == "turns" else rows
    cards = [
        _card(rolls[name]) if name in rolls else _row_card(rows[name])
        for name in dict.fromkeys(names)
    ]
    result = None
    if call.passed is not None and call.kind == "check":
        tone = tone_of(call.passed, villain=False)
        result = Happening(f"the group {'passes' if call.passed else 'fails'}", tone)._asdict()
    return {
        "kind": "cards",
        "heading": ["Roll" if call.waiting else "", terms_words(call)],
        "facts": "",
        "note": call.note,
        "cards": cards[:_MOST_CARDS],
        "result": result,
        "banners": _lasting(throw) if throw else [],
    }


def _of_an_aside(entry: SeenEntry) -> Document:
    if dice := entry.dice:
        heading = [entry.touches[0].name, dice.get("label", dice["expression"])]
        return {"kind": "dice", "heading": heading, "total": dice["total"], "note": dice["working"]}
    news = [*happenings(entry.touches)]
    if entry.text and entry.text.endswith(FILLED):
        clock = entry.text.partition(" ")[0].replace("-", " ")
        news.append(Happening(f"{sentence(clock)} is full!"))
    sights = [sight for touch in entry.touches for sight in touch.sights]
    notes = {f"{s.key}: {s.after}": None for s in sights if s.field == Sight.CONDITION and s.after}
    notes |= {f"from {s.after}": None for s in sights if s.field == Sight.CAUSE}
    return {"kind": "news", "banners": _banners(news), "note": " · ".join(notes)}


def _of_a_throw(throw: Throw) -> Document:
    rolls, latest = throw.rolls, throw.latest
    names = {latest.character, latest.against and latest.against.character}
    if latest.against and all(roll.character in names for roll in rolls):
        showing = _contest(throw, latest, latest.against)
    elif rolls[1:]:
        showing = _group(throw)
    else:
        heading = [latest.character, _aimed(latest.label, latest.target)]
        showing = {"kind": "roll", "heading": heading, "roll": _falling(latest, throw)}
    note = _shared(roll.note for roll in rolls)
    return showing | {"note": note, "banners": _lasting(throw)}


def _contest(throw: Throw, one: SeenRoll, other: SeenRoll) -> Document:
    """Both sides come from the latest record, which knows the winner even if one has closed."""
    winner = one if one.passed else other
    tone = "" if one.villain == other.villain else tone_of(True, villain=winner.villain)
    sides = [one, other] if throw.rolls[0].character == one.character else [other, one]

    def side(roll: SeenRoll) -> Document:
        wins = roll is winner
        told = {"verdict": "wins" if wins else "loses", "tone": tone if wins else "beaten"}
        stress = [f"{roll.stress_counted} stress counts against it"] if roll.stress_counted else []
        shown = _falling(roll, throw)
        return (
            shown
            | told
            | {"details": [*shown["details"], *stress]}
            | {"level": "", "against": None}
        )

    result = Happening(f"{winner.character} wins", tone)
    return {"kind": "contest", "sides": [*map(side, sides)], "result": result._asdict()}


def _group(throw: Throw) -> Document:
    rolls = throw.rolls
    label, dc = _shared(roll.label for roll in rolls), _shared(roll.dc for roll in rolls)
    judged = [roll for roll in rolls if roll.passed is not None]
    verb = "hit" if rolls[0].is_attack else "save" if rolls[0].check.endswith("-save") else "pass"
    facts = [
        "for the turn order" if throw.is_for_turns else "",
        "" if dc is None else f"DC {dc}",
        f"{sum(bool(roll.passed) for roll in judged)} of {len(judged)} {verb}" if judged else "",
        f"{len(rolls) - _MOST_CARDS} more are in the log" if rolls[_MOST_CARDS:] else "",
    ]
    changed = () if throw.entries[-1].command in OPENS_A_ROLL else throw.dice_before
    cards = []
    for roll in rolls[:_MOST_CARDS]:
        asides = ["" if label else roll.label, "" if dc is not None else level_words(roll)]
        cards.append(_card(roll, asides) | {"is_changed": roll.character in changed})
    target = _shared(roll.target for roll in rolls)
    return {
        "kind": "cards",
        "heading": [_who_rolled(rolls), _aimed(label or "attacks" * rolls[0].is_attack, target)],
        "facts": " · ".join(filter(None, facts)),
        "cards": cards,
        "result": None,
    }


def _who_rolled(rolls: Sequence[SeenRoll]) -> str:
    sides = {roll.character: roll.villain for roll in rolls}
    if len(sides) <= 2:
        return listed(sides)
    villains = sum(sides.values())
    heroes = len(sides) - villains
    ours = f"{heroes} {'hero' if heroes == 1 else 'heroes'}" if heroes else ""
    return listed(filter(None, [ours, counted(villains, "villain") if villains else ""]))


def _card(roll: SeenRoll, asides: Iterable[str] = ()) -> Document:
    damage = "" if roll.damage is None else f"{roll.damage} damage"
    return {
        "name": roll.character,
        "chain": [{"die": d.die, "value": d.value, "blew_up": d.blew_up} for d in roll.chain],
        "total": roll.total,
        "verdict": verdict_words(roll).replace("critical", "crit."),
        "passed": roll.passed,
        "tone": tone_of(roll.passed, villain=roll.villain),
        "asides": " · ".join(filter(None, [*asides, damage, "down" if roll.fells else ""])),
    }


def _row_card(row: Answer) -> Document:
    verdict = "" if row.passed is None else "pass" if row.passed else "fail"
    return {
        "name": row.character,
        "chain": [],
        "total": row.total,
        "verdict": _ROWS.get(row.state, verdict),
        "passed": row.passed,
        "tone": tone_of(row.passed, villain=False),
        "asides": "",
    }


def _falling(roll: SeenRoll, throw: Throw) -> Document:
    """`fallen` dice were on the table already. Who fell is left to the banners."""
    fallen = throw.dice_before.get(roll.character, len(roll.chain))
    shown = shown_roll(roll._replace(fells=False))
    paid = (
        [{"kind": "spend", "words": f"{counted(roll.spent, 'token')} spent"}] if roll.spent else []
    )
    return shown | {"fallen": fallen, "moments": [*paid, *shown["moments"]]}


def _lasting(throw: Throw) -> list[Document]:
    return _banners([*lasting(touch for entry in throw.entries for touch in entry.touches)])


def _banners(news: list[Happening]) -> list[Document]:
    if news[_MOST_BANNERS:]:
        news = [*news[: _MOST_BANNERS - 1], Happening(f"and {len(news) - _MOST_BANNERS + 1} more")]
    return [each._asdict() for each in news]


def _aimed(label: str, target: str | None) -> str:
    return f"{label} at {target}" if target else label


def _shared(values: Iterable[Value]) -> Value | None:
    first, *others = values
    return first if all(other == first for other in others) else None
