"""What players may see. Their screens, the chat and the recap all come through here.

It lists what is shown, so that whatever is added elsewhere stays hidden until it is added here.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from nsbu_cli.referee.results import TurnOrder
from nsbu_cli.rules.sheets.record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet, sheet_values
from nsbu_cli.table.journal.entry import Entry, Touch
from nsbu_cli.table.journal.history import Event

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
)
_OF_A_HEROS_ROLL = (
    *_OF_A_VILLAINS_ROLL,
    *("bonus", "die", "spent", "tokens", "spendable", "stress", "injury", "edge", "dropped_face"),
    *("mastery", "extra_dice", "took_half", "harmless", "paid_by", "effects", "using"),
    *("rerolled", "suites_opened", "adrenaline"),
)
_OF_A_HEROS_SHEET = (
    *("name", "rules", "dice", "checks", "bonuses", "tokens", "mastery", "stress", "injury", "out"),
    *("consequences", "purchases", "house_rules", "sessions_played", "effects", "counters", "away"),
)
_CHANGES = {*_OF_A_HEROS_SHEET, "character", "active", "used", "invoked", "fired"}
_BLANK = RollRecord("", "", (), 0, None, None, None, False, "", 0, 0, 0, 0, None)


def seen_entry(entry: Entry) -> Entry | None:
    """An entry as far as players may see it, or None if that is not at all."""
    if entry.is_secret:
        return None
    touches = [seen for touch in entry.touches if (seen := _seen_touch(touch, entry))]
    if not (touches or entry.text):
        return None
    return Entry(
        entry.id,
        entry.time,
        entry.command,
        tuple(touches),
        files=(),
        target=entry.target,
        target_command=entry.target_command,
        text=entry.text,
        dice=entry.dice,
    )


def seen_events(events: Iterable[Event]) -> Iterator[Event]:
    return (Event(seen, undone) for entry, undone in events if (seen := seen_entry(entry)))


def seen_roll(roll: RollRecord) -> RollRecord:
    """What is hidden is blank."""
    shown = {key: getattr(roll, key) for key in _keys_of(roll)}
    return _BLANK._replace(**shown, against=roll.against and seen_roll(roll.against))


def roll_for_players(roll: RollRecord) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    shown = {key: value for key, value in roll.as_json().items() if key in _keys_of(roll)}
    return shown | ({"against": roll_for_players(roll.against)} if roll.against else {})


def sheet_for_players(sheet: Sheet) -> dict[str, Any] | None:
    if sheet.villain:
        return None
    values = sheet_values(sheet) | {"bonuses": sheet.all_bonuses}
    return {key: values[key] for key in _OF_A_HEROS_SHEET}


def turns_for_players(turns: TurnOrder) -> dict[str, Any] | None:
    order = [{"character": turn.name} for turn in turns.order]
    return {"round": turns.round, "current": turns.current, "order": order} if order else None


def _keys_of(roll: RollRecord) -> Sequence[str]:
    return _OF_A_VILLAINS_ROLL if roll.villain else _OF_A_HEROS_ROLL


def _seen_touch(touch: Touch, entry: Entry) -> Touch | None:
    found = [] if touch.villain else [item for item in touch.differences if item.field in _CHANGES]
    if touch.villain and not (touch.roll or entry.dice):
        return None
    roll = touch.roll and seen_roll(touch.roll)
    return Touch("", touch.name, touch.session, tuple(found), roll, touch.who, touch.villain)
