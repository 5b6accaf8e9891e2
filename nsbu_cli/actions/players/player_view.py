"""The filter that removes secrets from all data for players' screens, the chat and the recap.

It uses allowlists, so a field added elsewhere stays hidden until it is listed here.
It returns the types of `player_view_types.py`, each built field by field.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from nsbu_cli.actions.framework.results import (
    Call,
    CallAnswer,
    Changes,
    Character,
    GroupRoll,
    RollResult,
    Turn,
    TurnOrder,
)
from nsbu_cli.actions.handlers.rolls import DiceResult
from nsbu_cli.actions.players.permissions import player_may_invoke
from nsbu_cli.actions.players.player_view_types import (
    PublicActionResult,
    PublicCall,
    PublicChanges,
    PublicCharacterChange,
    PublicClocks,
    PublicDice,
    PublicFoe,
    PublicGroupRoll,
    PublicLogEntry,
    PublicLogEvent,
    PublicRoll,
    PublicRollResult,
    PublicSheet,
    PublicTitle,
    PublicTurns,
)
from nsbu_cli.common.frozen_dict import FrozenDict
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.verdict import Verdict
from nsbu_cli.rules.effects.applying_to_rolls import find_effect
from nsbu_cli.rules.sheets.damage_notation import Defences
from nsbu_cli.rules.sheets.differences import Difference
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.public_events import PublicEvent, condition_names
from nsbu_cli.rules.sheets.roll_record import RollRecord
from nsbu_cli.rules.sheets.sheet import Sheet, make_sheet, sheet_to_full_json
from nsbu_cli.rules.table_state import Clocks
from nsbu_cli.storage.journal.log_entry import (
    NARRATION_COMMANDS,
    CharacterChange,
    LogEntry,
    LoggedCommand,
)
from nsbu_cli.storage.journal.log_reading import LogEvent

_PUBLIC_VILLAIN_ROLL_FIELDS = (
    "character",
    "check",
    "label",
    "chain",
    "total",
    "dc",
    "passed",
    "critical",
    "overrides_ac",
    "note",
    "villain",
    "call",
    "cause",
    *("is_attack", "target", "damage", "damage_steps", "fells", "is_doomed", "stress_counted"),
)
_PUBLIC_HERO_ROLL_FIELDS = (
    *_PUBLIC_VILLAIN_ROLL_FIELDS,
    *("bonus", "die", "spent", "tokens", "spendable", "stress", "injury", "edge", "dropped_face"),
    *("mastery", "extra_dice", "took_half", "harmless", "paid_by", "effects", "using"),
    *("rerolled", "suites_opened", "adrenaline", "effect_dice", "harm", "player_chose"),
    *("hides_dc", "effect_words", "real_dice", "own_dice"),
)
_PUBLIC_SHEET_FIELDS = (
    *("name", "rules", "dice", "checks", "bonuses", "tokens", "mastery", "stress", "injury", "out"),
    *("consequences", "purchases", "house_rules", "sessions_played", "effects", "counters", "away"),
    *("catchphrase", "attacks", "training", "death_saves", "stable"),
    *("resists", "immune", "vulnerable", "hit_die", "spellcasting"),
)
# Not `ends_on_turn_of` or `lender`, which are file names.
_PUBLIC_EFFECT_FIELDS = (
    *("name", "kind", "does", "on", "when", "price", "uses", "per", "until", "text", "used"),
    *("armed", "for_", "rounds", "ends_in_round", "ends_at", "repeats"),
)
_PUBLIC_DIFFERENCE_FIELDS = {
    *_PUBLIC_SHEET_FIELDS,
    "character",
    "active",
    "level",
    "used",
    "lasts",
    "invoked",
    "fired",
}
# The commands whose text is public, and the actions whose advice the requesting player sees.
_COMMANDS_WITH_PUBLIC_TEXT = {
    *NARRATION_COMMANDS,
    LoggedCommand.ASK,
    LoggedCommand.TURNS,
    "cast",
    "next",
    "rest",
    "track",
    "clock",
}
_ACTIONS_WITH_PUBLIC_ADVICE = {"buy", "cast", "invoke", "spend_hit_die", "track"}
_PUBLIC_EVENT_KINDS = {
    PublicEvent.DAMAGE,
    PublicEvent.HEALING,
    PublicEvent.INJURY,
    PublicEvent.STANDING,
    PublicEvent.CONDITION,
    PublicEvent.FATE,
    PublicEvent.CAUSE,
}
_BOOKKEEPING_COMMANDS = ("edit", "import", LoggedCommand.END_SCENE, LoggedCommand.END_SESSION)
_BLANK_ROLL = RollRecord("", "", (), 0, None, None, None, False, "", 0, 0, 0, 0, None)


def public_entry(entry: LogEntry) -> PublicLogEntry | None:
    """The public part of an entry, or None if it has none."""
    if entry.is_secret:
        return None
    changes = [
        public for change in entry.touches if (public := _public_character_change(change, entry))
    ]
    text = entry.text if _has_public_text(entry) else None
    if not (changes or text):
        return None
    is_retracted = (
        entry.target_command in NARRATION_COMMANDS and entry.command == LoggedCommand.UNDO
    )
    return PublicLogEntry(
        entry.id,
        entry.time,
        entry.command,
        tuple(changes),
        files=(),
        target=entry.target,
        target_command=entry.target_command,
        text=None if is_retracted else text,
        dice=_public_dice(entry.dice) if entry.dice else None,
        is_call=entry.is_call,
        filled_clock=entry.filled_clock,
        subcommand=entry.subcommand,
    )


def public_log_events(events: Iterable[LogEvent]) -> Iterator[PublicLogEvent]:
    """The public events. Undone notes, titles and reveals are left out as likely mistakes."""
    for entry, undone in events:
        is_retracted = undone and (entry.command == LoggedCommand.REVEAL or entry.narration)
        if not is_retracted and (public := public_entry(entry)):
            yield PublicLogEvent(public, undone)


def public_roll(roll: RollRecord) -> PublicRoll:
    # By position, since a long log has many rolls, and names would cost a tenth of its time.
    values = list(roll)
    for place, blank in _hidden_blanks_by_index(roll.villain):
        values[place] = blank
    public = PublicRoll._make(values)
    public = public._replace(against=public_roll(roll.against)) if roll.against else public
    return public._replace(dc=None) if roll.hides_dc else public


def public_roll_as_json(roll: PublicRoll) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    hidden = _hidden_field_blanks(roll.villain)
    shown = {key: value for key, value in roll.as_json().items() if key not in hidden}
    return shown | ({"against": public_roll_as_json(roll.against)} if roll.against else {})


@lru_cache(maxsize=256)
def public_sheet(sheet: Sheet) -> PublicSheet:
    """A hero's sheet with nothing on it but what players may see."""
    assert not sheet.villain
    known = sheet.without_secret_saves
    values = {key: getattr(known, key) for key in ("skills", *_PUBLIC_SHEET_FIELDS)}
    public = make_sheet(values | {"effects": [*map(_public_effect, known.effects)]})
    roll = sheet.valid_open_roll
    if roll is None or roll.secret:
        return PublicSheet(public)
    against = roll.against and public_roll(roll.against)
    return PublicSheet(public.with_open_roll(roll.changed(against=against, defences=Defences())))


def public_roll_result(result: RollResult) -> PublicRollResult:
    """The public view of a hero's non-secret roll. The result must include any call it answers."""
    if result.call and result.call.hide_dc and result.call.waiting:
        return _public_result_without_dc(result)
    sheet = public_sheet(result.character.sheet)
    offers = tuple(
        offer
        for offer in result.offers
        if offer.kind == "friend"
        or player_may_invoke(find_effect(sheet, offer.name, result.record.check))
    )
    outcome = Outcome(sheet, sheet.open_roll or result.outcome.roll, result.outcome.verdict)
    character, record = _public_character(result.character.sheet), public_roll(result.record)
    helpers = FrozenDict((name, _public_character(f.sheet)) for name, f in result.helpers.items())
    call = public_call(result.call) if result.call else None
    return PublicRollResult(
        character, record, result.options, outcome, result.payer, offers, helpers, call=call
    )


def _public_result_without_dc(result: RollResult) -> PublicRollResult:
    """The result without spend options or offers, whose prices and chances reveal the DC."""
    character = _public_character(result.character.sheet.changed(open_roll=None))
    roll = result.outcome.roll.changed(named_dc=None, difficulty=None, against=None)
    outcome = Outcome(character.sheet, roll, Verdict(passed=result.passed))
    record = public_roll(result.record._replace(hides_dc=True))
    return PublicRollResult(character, record, (), outcome, result.payer)


def public_action_result(action: str, result: object) -> PublicActionResult:
    """The result of a player's own request. None for a kind of result that is not listed here."""
    if isinstance(result, RollResult):
        return public_roll_result(result)
    if isinstance(result, GroupRoll):
        shown = [roll for roll in result.rolls if not roll.record.secret]
        dice = tuple(roll.outcome.roll.damage for roll in shown)
        return PublicGroupRoll(tuple(public_roll(roll.record) for roll in shown), dice)
    if isinstance(result, Changes):
        heroes = (change for change in result.changes if not change.character.sheet.villain)
        found = tuple((c.character.sheet.name, _public_differences(c.differences)) for c in heroes)
        advice = result.advice if action in _ACTIONS_WITH_PUBLIC_ADVICE else ()
        return PublicChanges(public_sheet(result.sheet), found, tuple(map(str, advice)), action)
    if isinstance(result, Character):
        return public_sheet(result.sheet)
    return _public_dice(result.as_json()) if isinstance(result, DiceResult) else None


@lru_cache(maxsize=256)
def _public_character(sheet: Sheet) -> Character:
    return Character(public_sheet(sheet), Path(), sheet.name)


def public_sheet_as_json(sheet: PublicSheet) -> dict[str, Any]:
    """As JSON, where what is hidden is absent."""
    return {
        key: value
        for key, value in sheet_to_full_json(sheet).items()
        if key in _PUBLIC_SHEET_FIELDS
    }


def public_turns(turns: TurnOrder, hidden: Collection[str]) -> PublicTurns:
    """The turn order without totals or the villains named in `hidden`."""
    order = tuple(Turn(t.name, None, t.can_act) for t in turns.order if t.name not in hidden)
    return PublicTurns(
        order,
        turns.round,
        None if turns.current in hidden else turns.current,
        has_begun=turns.has_begun,
    )


def public_call(call: Call) -> PublicCall:
    return PublicCall(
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
        rows=tuple(
            CallAnswer(row.character, row.state, row.total, row.passed) for row in call.rows
        ),
    )


def public_clocks(clocks: Clocks) -> PublicClocks:
    shown = {name: count for name, count in clocks.counters.items() if name not in clocks.secret}
    return PublicClocks(shown)


def public_foe(sheet: Sheet) -> PublicFoe:
    assert not sheet.is_hidden
    conditions = (e for e in sheet.effects if e.name in condition_names(sheet))
    return PublicFoe(sheet.name, tuple(map(_public_effect, conditions)))


def public_scene_title(title: str | None) -> PublicTitle | None:
    """A scene's title is never secret."""
    return PublicTitle(title) if title else None


def _public_effect(effect: Effect) -> Effect:
    return Effect(**{key: getattr(effect, key) for key in _PUBLIC_EFFECT_FIELDS})


def _public_dice(dice: Mapping[str, Any]) -> PublicDice:
    public = PublicDice(expression=dice["expression"], working=dice["working"], total=dice["total"])
    if "label" in dice:
        public["label"] = dice["label"]
    if "character" in dice:
        public["character"] = dice["character"]
    return public


def _has_public_text(entry: LogEntry) -> bool:
    """Whether players may see the text: that of a listed command, or of an answer to a call."""
    is_an_answer = any(change.roll and change.roll.call for change in entry.touches)
    return is_an_answer or (entry.target_command or entry.command) in _COMMANDS_WITH_PUBLIC_TEXT


def _public_differences(differences: Iterable[Difference]) -> tuple[Difference, ...]:
    return tuple(item for item in differences if item.field in _PUBLIC_DIFFERENCE_FIELDS)


@cache
def _hidden_field_blanks(is_a_villain: bool) -> Mapping[str, Any]:
    """The blank value for each hidden field of a roll. `against` is filtered separately."""
    shown = (
        *(_PUBLIC_VILLAIN_ROLL_FIELDS if is_a_villain else _PUBLIC_HERO_ROLL_FIELDS),
        "against",
    )
    return {key: blank for key, blank in _BLANK_ROLL._asdict().items() if key not in shown}


@cache
def _hidden_blanks_by_index(is_a_villain: bool) -> list[tuple[int, Any]]:
    return [
        (RollRecord._fields.index(key), blank)
        for key, blank in _hidden_field_blanks(is_a_villain).items()
    ]


def _public_character_change(
    change: CharacterChange, entry: LogEntry
) -> PublicCharacterChange | None:
    found = () if change.villain else _public_differences(change.differences)
    is_played = entry.target is None and entry.command not in _BOOKKEEPING_COMMANDS
    events = tuple(
        item for item in change.sights if is_played and item.field in _PUBLIC_EVENT_KINDS
    )
    is_resting = entry.command == "rest" and entry.text and not change.villain
    if not (found or events or change.roll or entry.dice or is_resting):
        return None
    roll = (
        public_roll(change.roll)
        if change.roll and entry.target_command != LoggedCommand.REVEAL
        else None
    )
    return PublicCharacterChange(
        "", change.name, change.session, found, roll, change.who, change.villain, events
    )
