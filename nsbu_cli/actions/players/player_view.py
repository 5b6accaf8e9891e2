"""What players may see. Their screens, the chat and the recap all come through here.

It lists what is shown, so that whatever is added elsewhere stays hidden until it is added here.
Its values are those of `player_view_types.py`, each built field by field.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from nsbu_cli.actions.framework.results import (
    Answer,
    Call,
    Changes,
    Character,
    GroupRoll,
    RollResult,
    Turn,
    TurnOrder,
)
from nsbu_cli.actions.handlers.rolls import DiceResult
from nsbu_cli.actions.players.permissions import is_fair
from nsbu_cli.actions.players.player_view_types import (
    SeenAnswer,
    SeenCall,
    SeenChange,
    SeenClocks,
    SeenDice,
    SeenEntry,
    SeenEvent,
    SeenFoe,
    SeenGroup,
    SeenResult,
    SeenRoll,
    SeenSheet,
    SeenTitle,
    SeenTouch,
    SeenTurns,
)
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.counters.updating import Clocks
from nsbu_cli.rules.effects.applying_to_rolls import find_effect
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.public_events import Sight, conditions_on
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet, sheet_document
from nsbu_cli.storage.journal.log_entry import NARRATES, Entry, Logged, Touch
from nsbu_cli.storage.journal.log_reading import Event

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
    *("is_attack", "target", "damage", "damage_steps", "fells", "is_doomed", "stress_counted"),
)
_OF_A_HEROS_ROLL = (
    *_OF_A_VILLAINS_ROLL,
    *("bonus", "die", "spent", "tokens", "spendable", "stress", "injury", "edge", "dropped_face"),
    *("mastery", "extra_dice", "took_half", "harmless", "paid_by", "effects", "using"),
    *("rerolled", "suites_opened", "adrenaline", "effect_dice", "harm", "player_chose"),
    *("hides_dc", "effect_words", "real_dice", "own_dice"),
)
_OF_A_HEROS_SHEET = (
    *("name", "rules", "dice", "checks", "bonuses", "tokens", "mastery", "stress", "injury", "out"),
    *("consequences", "purchases", "house_rules", "sessions_played", "effects", "counters", "away"),
    *("catchphrase", "attacks", "training", "death_saves", "stable"),
    *("resists", "immune", "vulnerable", "hit_die"),
)
# Not `ends_on_turn_of` or `lender`, which are file names.
_OF_AN_EFFECT = (
    *("name", "kind", "does", "on", "when", "price", "uses", "per", "until", "text", "used"),
    *("armed", "for_", "rounds", "ends_in_round"),
)
_CHANGES = {*_OF_A_HEROS_SHEET, "character", "active", "level", "used", "lasts", "invoked", "fired"}
# The commands whose text is for the table, and the actions whose advice is for whoever tapped.
_WITH_PUBLIC_TEXT = {*NARRATES, Logged.ASK, Logged.TURNS, "next", "track", "clock"}
_WITH_PUBLIC_ADVICE = {"buy", "invoke", "track"}
_SIGHTS = {Sight.DAMAGE, Sight.HEALING, Sight.INJURY, Sight.STANDING, Sight.CONDITION}
_SIGHTS |= {Sight.FATE, Sight.CAUSE}
_BOOKKEEPING = ("edit", "import", Logged.END_SCENE, Logged.END_SESSION)
_BLANK = RollRecord("", "", (), 0, None, None, None, False, "", 0, 0, 0, 0, None)


def seen_entry(entry: Entry) -> SeenEntry | None:
    """An entry as far as players may see it, or None if that is not at all."""
    if entry.is_secret:
        return None
    touches = [seen for touch in entry.touches if (seen := _seen_touch(touch, entry))]
    text = entry.text if _has_public_text(entry) else None
    if not (touches or text):
        return None
    is_slip = entry.target_command in NARRATES and entry.command == Logged.UNDO
    return SeenEntry(
        entry.id,
        entry.time,
        entry.command,
        tuple(touches),
        files=(),
        target=entry.target,
        target_command=entry.target_command,
        text=None if is_slip else text,
        dice=_seen_dice(entry.dice) if entry.dice else None,
        is_call=entry.is_call,
    )


def seen_events(events: Iterable[Event]) -> Iterator[SeenEvent]:
    """A note, title or revealed roll that was taken back was probably not meant for players."""
    for entry, undone in events:
        is_slip = undone and (entry.command == Logged.REVEAL or entry.narration)
        if not is_slip and (seen := seen_entry(entry)):
            yield SeenEvent(seen, undone)


def seen_roll(roll: RollRecord) -> SeenRoll:
    # By position, since a long log has many rolls, and names would cost a tenth of its time.
    values = list(roll)
    for place, blank in _blanks_by_place(roll.villain):
        values[place] = blank
    seen = SeenRoll._make(values)
    seen = seen._replace(against=seen_roll(roll.against)) if roll.against else seen
    return seen._replace(dc=None) if roll.hides_dc else seen


def roll_for_players(roll: SeenRoll) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    hidden = _blanks(roll.villain)
    shown = {key: value for key, value in roll.as_json().items() if key not in hidden}
    return shown | ({"against": roll_for_players(roll.against)} if roll.against else {})


@lru_cache(maxsize=256)
def seen_sheet(sheet: Sheet) -> SeenSheet:
    """A hero's sheet with nothing on it but what players may see."""
    assert not sheet.villain
    known = sheet.as_players_know
    values = {key: getattr(known, key) for key in ("skills", *_OF_A_HEROS_SHEET)}
    seen = make_sheet(values | {"effects": [*map(_seen_effect, known.effects)]})
    roll = sheet.live_roll
    if roll is None or roll.secret:
        return SeenSheet(seen)
    against = roll.against and seen_roll(roll.against)
    return SeenSheet(seen.holding(roll.changed(against=against, defences=Defences())))


def seen_result(result: RollResult) -> SeenResult:
    """A hero's roll that is no secret. One that answers a call must come with that call."""
    if result.call and result.call.hide_dc and result.call.waiting:
        return _without_its_dc(result)
    sheet = seen_sheet(result.character.sheet)
    offers = tuple(
        offer
        for offer in result.offers
        if offer.kind == "friend" or is_fair(find_effect(sheet, offer.name, result.record.check))
    )
    outcome = Outcome(sheet, sheet.open_roll or result.outcome.roll, result.outcome.verdict)
    character, record = _seen_character(result.character.sheet), seen_roll(result.record)
    helpers = FrozenDict((name, _seen_character(f.sheet)) for name, f in result.helpers.items())
    return SeenResult(character, record, result.options, outcome, result.purse, offers, helpers)


def _without_its_dc(result: RollResult) -> SeenResult:
    """It has no ways out yet, since each price and chance would tell the DC."""
    character = _seen_character(result.character.sheet.changed(open_roll=None))
    roll = result.outcome.roll.changed(named_dc=None, difficulty=None, against=None)
    outcome = Outcome(character.sheet, roll, Verdict(passed=result.passed))
    record = seen_roll(result.record._replace(hides_dc=True))
    return SeenResult(character, record, (), outcome, result.purse)


def seen_answer(action: str, result: object) -> SeenAnswer:
    """The result of a player's own request. None for a kind of result that is not listed here."""
    if isinstance(result, RollResult):
        return seen_result(result)
    if isinstance(result, GroupRoll):
        return SeenGroup(tuple(seen_roll(r.record) for r in result.rolls if not r.record.secret))
    if isinstance(result, Changes):
        heroes = (change for change in result.changes if not change.character.sheet.villain)
        found = tuple(_seen_differences(change.differences) for change in heroes)
        advice = result.advice if action in _WITH_PUBLIC_ADVICE else ()
        return SeenChange(seen_sheet(result.sheet), found, tuple(map(str, advice)))
    if isinstance(result, Character):
        return seen_sheet(result.sheet)
    return _seen_dice(result.as_json()) if isinstance(result, DiceResult) else None


def _seen_character(sheet: Sheet) -> Character:
    return Character(seen_sheet(sheet), Path(), sheet.name)


def sheet_for_players(sheet: SeenSheet) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    return {key: value for key, value in sheet_document(sheet).items() if key in _OF_A_HEROS_SHEET}


def seen_turns(turns: TurnOrder, hidden: Collection[str]) -> SeenTurns:
    """`hidden` are the names of the villains who are away."""
    order = tuple(Turn(t.name, None, t.can_act) for t in turns.order if t.name not in hidden)
    return SeenTurns(order, turns.round, None if turns.current in hidden else turns.current)


def seen_call(call: Call) -> SeenCall:
    return SeenCall(
        id=call.id,
        check=call.check,
        label=call.label,
        dc=None if call.hide_dc else call.dc,
        difficulty=None if call.hide_dc else call.difficulty,
        hide_dc=call.hide_dc,
        edge=call.edge,
        note=call.note,
        kind=call.kind,
        versus=call.versus,
        rows=tuple(Answer(row.character, row.state, row.total, row.passed) for row in call.rows),
    )


def seen_clocks(clocks: Clocks) -> SeenClocks:
    shown = {name: count for name, count in clocks.counters.items() if name not in clocks.secret}
    return SeenClocks(shown)


def seen_foe(sheet: Sheet) -> SeenFoe:
    assert not sheet.is_hidden
    conditions = (e for e in sheet.effects if e.name in conditions_on(sheet))
    return SeenFoe(sheet.name, tuple(map(_seen_effect, conditions)))


def seen_scene(title: str | None) -> SeenTitle | None:
    """A scene's title is never secret."""
    return SeenTitle(title) if title else None


def _seen_effect(effect: Effect) -> Effect:
    return Effect(**{key: getattr(effect, key) for key in _OF_AN_EFFECT})


def _seen_dice(dice: Mapping[str, Any]) -> SeenDice:
    seen = SeenDice(expression=dice["expression"], working=dice["working"], total=dice["total"])
    if "label" in dice:
        seen["label"] = dice["label"]
    if "character" in dice:
        seen["character"] = dice["character"]
    return seen


def _has_public_text(entry: Entry) -> bool:
    """Besides those listed, a roll that answers a call says how the group has done."""
    is_an_answer = any(touch.roll and touch.roll.call for touch in entry.touches)
    return is_an_answer or (entry.target_command or entry.command) in _WITH_PUBLIC_TEXT


def _seen_differences(differences: Iterable[Difference]) -> tuple[Difference, ...]:
    return tuple(item for item in differences if item.field in _CHANGES)


@cache
def _blanks(is_a_villain: bool) -> Mapping[str, Any]:
    """For each field of a roll that is not listed as shown. `against` has its own."""
    shown = (*(_OF_A_VILLAINS_ROLL if is_a_villain else _OF_A_HEROS_ROLL), "against")
    return {key: blank for key, blank in _BLANK._asdict().items() if key not in shown}


@cache
def _blanks_by_place(is_a_villain: bool) -> list[tuple[int, Any]]:
    return [(RollRecord._fields.index(key), blank) for key, blank in _blanks(is_a_villain).items()]


def _seen_touch(touch: Touch, entry: Entry) -> SeenTouch | None:
    found = () if touch.villain else _seen_differences(touch.differences)
    is_played = entry.target is None and entry.command not in _BOOKKEEPING
    sights = tuple(item for item in touch.sights if is_played and item.field in _SIGHTS)
    if not (found or sights or touch.roll or entry.dice):
        return None
    roll = seen_roll(touch.roll) if touch.roll and entry.target_command != Logged.REVEAL else None
    return SeenTouch("", touch.name, touch.session, found, roll, touch.who, touch.villain, sights)
