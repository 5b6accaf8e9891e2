"""What players may see. Their screens, the chat and the recap all come through here.

It lists what is shown, so that whatever is added elsewhere stays hidden until it is added here.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from nsbu_cli.actions.offered import is_fair
from nsbu_cli.actions.results import Call, Character, RollResult, TurnOrder
from nsbu_cli.rules.checks.applying import find_effect
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet, sheet_document
from nsbu_cli.rules.tracking import Clocks
from nsbu_cli.table.journal.entry import Entry, Logged, Touch
from nsbu_cli.table.journal.history import Event
from nsbu_cli.words.frozen import FrozenDict

_OF_A_VILLAINS_ROLL = (
    "character",
    "check",
    "label",
    "chain",
    "total",
    "dc",
    "passed",
    "critical",
    "note",
    "villain",
    "call",
    *("is_attack", "target", "damage", "fells"),
)
_OF_A_HEROS_ROLL = (
    *_OF_A_VILLAINS_ROLL,
    *("bonus", "die", "spent", "tokens", "spendable", "stress", "injury", "edge", "dropped_face"),
    *("mastery", "extra_dice", "took_half", "harmless", "paid_by", "effects", "using"),
    *("rerolled", "suites_opened", "adrenaline", "effect_dice", "harm", "player_chose"),
)
_OF_A_HEROS_SHEET = (
    *("name", "rules", "dice", "checks", "bonuses", "tokens", "mastery", "stress", "injury", "out"),
    *("consequences", "purchases", "house_rules", "sessions_played", "effects", "counters", "away"),
    *("catchphrase", "attacks", "training", "death_saves"),
)
_CHANGES = {*_OF_A_HEROS_SHEET, "character", "active", "level", "used", "invoked", "fired"}
_BLANK = RollRecord("", "", (), 0, None, None, None, False, "", 0, 0, 0, 0, None)


def seen_entry(entry: Entry) -> Entry | None:
    """An entry as far as players may see it, or None if that is not at all."""
    if entry.is_secret:
        return None
    touches = [seen for touch in entry.touches if (seen := _seen_touch(touch, entry))]
    if not (touches or entry.text):
        return None
    is_slip = entry.target_command == Logged.NOTE and entry.command == Logged.UNDO
    return Entry(
        entry.id,
        entry.time,
        entry.command,
        tuple(touches),
        files=(),
        target=entry.target,
        target_command=entry.target_command,
        text=None if is_slip else entry.text,
        dice=entry.dice,
        is_call=entry.is_call,
    )


def seen_events(events: Iterable[Event]) -> Iterator[Event]:
    """A note or a revealed roll that was taken back was probably never meant for players."""
    for entry, undone in events:
        is_slip = undone and entry.command in (Logged.NOTE, Logged.REVEAL)
        if not is_slip and (seen := seen_entry(entry)):
            yield Event(seen, undone)


def seen_roll(roll: RollRecord) -> RollRecord:
    """What is hidden is blank."""
    return roll._replace(**_blanks(roll.villain), against=roll.against and seen_roll(roll.against))


def roll_for_players(roll: RollRecord) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    hidden = _blanks(roll.villain)
    shown = {key: value for key, value in roll.as_json().items() if key not in hidden}
    return shown | ({"against": roll_for_players(roll.against)} if roll.against else {})


@lru_cache(maxsize=256)
def seen_sheet(sheet: Sheet) -> Sheet:
    """A hero's sheet with nothing on it but what players may see."""
    assert not sheet.villain
    seen = make_sheet({key: getattr(sheet, key) for key in ("skills", *_OF_A_HEROS_SHEET)})
    roll = sheet.live_roll
    if roll is None or roll.secret:
        return seen
    return seen.holding(roll.changed(against=roll.against and seen_roll(roll.against)))


def seen_result(result: RollResult) -> RollResult:
    """A hero's roll that is no secret, with the ways out that a player may take."""
    sheet = seen_sheet(result.character.sheet)
    offers = tuple(
        offer
        for offer in result.offers
        if offer.kind == "friend" or is_fair(find_effect(sheet, offer.name, result.record.check))
    )
    outcome = Outcome(sheet, sheet.open_roll or result.outcome.roll, result.outcome.verdict)
    character, record = _seen_character(result.character.sheet), seen_roll(result.record)
    helpers = FrozenDict((name, _seen_character(f.sheet)) for name, f in result.helpers.items())
    return RollResult(character, record, result.options, outcome, result.purse, offers, helpers)


def _seen_character(sheet: Sheet) -> Character:
    return Character(seen_sheet(sheet), Path(), sheet.name)


def sheet_for_players(sheet: Sheet) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    return {key: value for key, value in sheet_document(sheet).items() if key in _OF_A_HEROS_SHEET}


def seen_turns(turns: TurnOrder) -> TurnOrder:
    """By name alone."""
    order = tuple(turn._replace(total=None) for turn in turns.order)
    return TurnOrder(order, turns.round, turns.current)


def seen_call(call: Call) -> Call:
    return call._replace(dc=None, difficulty=None) if call.hide_dc else call


def seen_clocks(clocks: Clocks) -> Clocks:
    shown = {name: count for name, count in clocks.counters.items() if name not in clocks.secret}
    return Clocks(shown)


@cache
def _blanks(is_a_villain: bool) -> Mapping[str, Any]:
    """For each field of a roll that is not listed as shown. `against` has its own."""
    shown = (*(_OF_A_VILLAINS_ROLL if is_a_villain else _OF_A_HEROS_ROLL), "against")
    return {key: blank for key, blank in _BLANK._asdict().items() if key not in shown}


def _seen_touch(touch: Touch, entry: Entry) -> Touch | None:
    found = [] if touch.villain else [item for item in touch.differences if item.field in _CHANGES]
    if not (found or touch.roll or entry.dice):
        return None
    roll = None if entry.target_command == Logged.REVEAL else touch.roll and seen_roll(touch.roll)
    if roll and touch.roll and touch.roll.hides_dc:
        roll = roll._replace(dc=None)
    return Touch("", touch.name, touch.session, tuple(found), roll, touch.who, touch.villain)
