"""What a player may do. The page's buttons and the server's refusals both come from here."""

import json
from collections.abc import Iterable
from typing import Literal

from nsbu_cli.actions.framework.context import Context
from nsbu_cli.actions.framework.results import RollResult
from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Notice, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.text_formatting import quoted
from nsbu_cli.rules.called_rolls import Calls
from nsbu_cli.rules.checks.verdict import calculate_verdict
from nsbu_cli.rules.effects.applying_to_rolls import find_effect, why_unusable
from nsbu_cli.rules.effects.invoking import (
    grants_reroll,
    needs_a_roll,
    usable_on_hit_effects,
    why_unusable_on_roll,
    why_unusable_without_roll,
)
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.sheets.attacks import AC, EXHAUSTION, HIT_DICE, HP, TEMP_HP
from nsbu_cli.rules.sheets.effect_terms import Timing
from nsbu_cli.rules.sheets.effects import ARMING_TRIGGERS, RARE_ROLL_TRIGGERS, ROLL_TRIGGERS, Effect
from nsbu_cli.rules.sheets.field_types import CounterValue
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.storage.character_file import CharacterFile
from nsbu_cli.storage.journal.log_reading import events_before
from nsbu_cli.storage.roster import Roster

DC_HIDDEN_MESSAGE = (
    "The DC is hidden until everyone has rolled. Tokens and abilities can be used then."
)


def player_may_invoke(effect: Effect) -> bool:
    """Whether a player may invoke it. Tokens or healing without limit are the GM's to give."""
    is_earned = (
        effect.for_ == "ally" and effect.when == "pass"
    ) or effect.when in RARE_ROLL_TRIGGERS
    return effect.uses is not None or is_earned or not effect.has_benefits


def invoke_timing(effect: Effect) -> Literal["with", "after", "alone"] | None:
    """How a player uses an effect: with a roll, after one, alone, or not at all."""
    is_late = effect.has_timing(Timing.AFTER) or effect.when in ROLL_TRIGGERS
    is_chosen = effect.when in ("invoked", *ROLL_TRIGGERS) or (
        effect.when in ARMING_TRIGGERS and is_late
    )
    if not (is_chosen and player_may_invoke(effect)):
        return None
    if not needs_a_roll(effect):
        return "alone"
    return "after" if is_late else "with"


def invoke_timing_if_usable(
    sheet: Sheet, effect: Effect
) -> Literal["with", "after", "alone"] | None:
    """Like `invoke_timing`, but None if the effect would be refused right now."""
    use, roll = invoke_timing(effect), sheet.valid_open_roll
    if use is None or not sheet.can_act or why_unusable(sheet, effect):
        return None
    if use == "after":
        fits = roll and effect.applies_to(sheet.names_matching_check(roll.check))
        is_a_risk = roll and grants_reroll(effect) and calculate_verdict(roll, sheet.ruleset).passed
        return (
            use
            if roll and fits and not (is_a_risk or why_unusable_on_roll(sheet, roll, effect))
            else None
        )
    return None if use == "alone" and why_unusable_without_roll(sheet, effect) else use


def require_usable_with_roll(sheet: Sheet, check: str, effects: Iterable[str]) -> None:
    """Refuse a player's roll that invokes an effect which only the GM may."""
    _require_allowed(all(player_may_invoke(find_effect(sheet, name, check)) for name in effects))


def require_usable_alone(effect: Effect) -> None:
    _require_allowed(invoke_timing(effect) == "alone")


def require_usable_after_roll(roll: RollResult, effect: Effect) -> None:
    """Refuse an effect unless it is made for after a roll, or could save this failure."""
    _require_allowed(player_may_invoke(effect))
    if refusal := why_unusable_on_roll(roll.character.sheet, roll.outcome.roll, effect):
        raise refusal
    is_offered = any(o.kind == "effect" and o.name == effect.name for o in roll.offers)
    is_for_the_hit = effect in usable_on_hit_effects(roll.character.sheet, roll.outcome.roll)
    _require_allowed(
        is_offered
        or is_for_the_hit
        or invoke_timing_if_usable(roll.character.sheet, effect) == "after"
    )


def find_purchasable_entry(sheet: Sheet, name: str, on: object) -> CatalogueEntry:
    """Find a catalogue entry that has a price. A player may choose only its skill."""
    # Imported here so that a roll does not load the catalogue.
    from nsbu_cli.rules.effects.gaining_and_losing import find_catalogue_entry

    entry = find_catalogue_entry(sheet, name, whole=True)
    if entry is None or entry.cost is None:
        raise Refusal(f"This game lists no {quoted(name)}. Ask the GM.", ErrorCode.UNKNOWN_EFFECT)
    if entry.needs_skill_choice and not (isinstance(on, str) and slug(on) in sheet.all_dice):
        raise Refusal(f"{entry.name} is for one of your skills. Pick one.", ErrorCode.NEEDS_SKILL)
    if on and not entry.needs_skill_choice:
        raise Refusal(f"{entry.name} has no skill to pick.", ErrorCode.DOES_NOT_APPLY)
    return entry


def require_allowed_payer(roll: RollResult, friend: str) -> None:
    _require_allowed(friend in roll.helpers)


def counter_change_refusal(sheet: Sheet, counter: str) -> Refusal | None:
    """The refusal for a player's change to this counter, or None if it is allowed."""
    if counter in (AC, HIT_DICE, EXHAUSTION):
        return Refusal(f"Only the GM can change the {counter} counter.", ErrorCode.FORBIDDEN)
    if counter in (HP, TEMP_HP) and sheet.is_at_zero_hp:
        return Refusal(
            f"Only the GM can change {sheet.name}'s hit points at 0.", ErrorCode.FORBIDDEN
        )
    return None


def validate_counter_change(sheet: Sheet, counter: str, by: int) -> list[Notice]:
    """Refuse to take more than a counter holds, except hp. Explain a move that changes nothing."""
    value, most = sheet.counters.get(counter, CounterValue(0))
    label = f"{sheet.name}'s {counter}"
    if counter != HP and value + by < 0:
        reason = f"is at {value}, so you cannot take {-by} off it" if value else "is already at 0"
        raise Refusal(f"{label} {reason}.", ErrorCode.NO_USES_LEFT)
    if by > 0 and value == (limits.COUNTER.high if most is None else most):
        return [Notice(f"Nothing changed: {label} is already full.")]
    return [] if by else [Notice("Nothing changed: the amount was 0.")]


def require_roll_unchanged(ctx: Context, character: CharacterFile, roll: str | None) -> None:
    """Refuse if the open roll is not the one whose id the page sent, or is not theirs to change."""
    if ctx.is_player or roll is not None:
        live = character.sheet.valid_open_roll
        if not live or live.secret or roll_id(ctx.roster, character) != roll:
            raise Refusal("That roll has changed.", ErrorCode.STALE_ROLL)
    # A price, an offer or another refusal would reveal the DC.
    if ctx.is_player and is_dc_hidden(ctx.pending.calls, character.sheet):
        raise Refusal(DC_HIDDEN_MESSAGE, ErrorCode.FORBIDDEN)


def is_dc_hidden(calls: Calls, sheet: Sheet) -> bool:
    """Whether the open roll has a hidden DC that others have yet to roll against."""
    roll = sheet.valid_open_roll
    return roll is not None and any(row.hides_dc and row.call == roll.call for row in calls.waiting)


def roll_id(roster: Roster, character: CharacterFile) -> str:
    """The id of the last entry that changed this character's open roll."""
    for _, event in events_before(
        roster.log, roster.log_index.offset, json.dumps(character.character_id).encode()
    ):
        if (change := event.entry.change_for(character.character_id)) and change.roll:
            return event.entry.id
    return character.sheet.open_roll.seal if character.sheet.open_roll else ""


def _require_allowed(is_offered: bool) -> None:
    if not is_offered:
        raise Refusal("Only the GM can do that.", ErrorCode.FORBIDDEN)
