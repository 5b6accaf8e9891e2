"""Correcting the open roll after its dice have been thrown."""

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.common.requests import request
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.damage import add_damage
from nsbu_cli.rules.checks.resolver import (
    Outcome,
    blow_up,
    judge,
    kept_and_dropped,
    require_open_roll,
    throw_effect_dice,
    throw_extra_dice,
)
from nsbu_cli.rules.checks.setup import check_bonus_with_die, require_game_allows, takes_no_dc_error
from nsbu_cli.rules.effects.applying_to_rolls import (
    effects_by_specificity,
    to_applied_effect,
    use_effect,
    why_unusable,
)
from nsbu_cli.rules.sheets.effect_terms import Attempt, TermRule, Timing, validate_extra_dice_count
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet


def give_verdict(sheet: Sheet, *, passed: bool | None = None, dc: int | None = None) -> Outcome:
    """Judge the open roll again, by the GM's ruling or against a new DC."""
    _require_no_contest(require_open_roll(sheet))
    roll = _mark_as_gm_choice(require_open_roll(sheet), "dc")
    return judge(sheet, roll.changed(ruling=passed, named_dc=dc, difficulty=None))


def amend(
    sheet: Sheet,
    correction: Declaration,
    faces: FaceSource,
    chain_faces: FaceSource,
    *,
    harmful: bool = False,
) -> Outcome:
    """Apply whatever the correction declares to the open roll, keeping its faces.

    Extra dice come from `faces`, and a late second die from `chain_faces`.
    """
    roll = require_open_roll(sheet)
    check = correction.check or roll.check
    require_game_allows(sheet, correction._replace(check=check))
    die = roll.rolled_die_name(sheet.die_by_check)
    _require_same_dice(sheet, roll, check, die)
    validate_extra_dice_count(roll.extra_dice_thrown + len(correction.extra_dice))
    if check != roll.check:
        sheet, roll = _reapply_effects_for_check(check, sheet, roll, faces)
    roll = roll.changed(
        check=check,
        sheet_bonus=check_bonus_with_die(sheet, check, die),
        modifier=parse_int_in_range(
            roll.modifier + correction.modifier, limits.BONUS, "the added bonus"
        ),
        extra_dice=roll.extra_dice + throw_extra_dice(correction.extra_dice, faces),
        harmless=(roll.harmless or correction.harmless) and not harmful,
        note=correction.note or roll.note,
    )
    if correction.difficulty is not None or correction.dc is not None:
        _require_no_contest(roll)
        named = correction.difficulty
        step = None if named is None else sheet.ruleset.parse_difficulty(named)
        roll = roll.changed(difficulty=step, named_dc=correction.dc, ruling=None)
        roll = _mark_as_gm_choice(roll, "dc")
    if correction.harmless or harmful:
        roll = _mark_as_gm_choice(roll, "harmless")
    roll = add_damage(roll, filter(None, [correction.extra]), faces)
    thrown = len(roll.chain)
    if correction.edge:
        roll = with_late_advantage(sheet, roll, chain_faces)
    return judge(sheet, roll)._replace(new_dice=len(roll.chain) - thrown)


def with_late_advantage(sheet: Sheet, roll: Roll, faces: FaceSource) -> Roll:
    """Throw a second first die for a roll that was made with one, and keep the higher."""
    if reason := why_too_late_for_advantage(roll):
        raise Refusal(f"It is too late for advantage: {reason}.", ErrorCode.TOO_LATE)
    [link] = roll.chain
    kept, dropped = kept_and_dropped("advantage", link.face, faces.throw(link.size))
    roll = roll.changed(chain=(link._replace(face=kept),), edge="advantage", dropped_face=dropped)
    return blow_up(roll, sheet.ruleset, faces)


def why_too_late_for_advantage(roll: Roll) -> str | None:
    """Why a second die can no longer be thrown for this roll, or None if it can."""
    is_cancelled = any(term.rule.advantage_state == "disadvantage" for term in roll.terms)
    reasons = {
        "taking half rolls no die": roll.took_half,
        f"this roll already has {roll.edge}": roll.edge,
        "advantage and disadvantage have cancelled out": is_cancelled,
        "this is a reroll": roll.rerolled_from,
        "tokens have been spent on this roll": roll.chain[0].boost,
        "the die has already grown": len(roll.chain) > 1,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _reapply_effects_for_check(
    check: str, sheet: Sheet, roll: Roll, faces: FaceSource
) -> tuple[Sheet, Roll]:
    """Drop effects that do not apply to the new check, and add its automatic ones."""

    def applies(on: tuple[str, ...], name: str) -> bool:
        return Effect("", on=on).applies_to(sheet.names_matching_check(name))

    kept = [effect for effect in roll.effects if applies(effect.on, check)]
    due = [
        effect
        for effect in effects_by_specificity(sheet, sheet.effects, check)
        if effect.when == "always" or effect.name in roll.readied
        if any(map(_applies_as_dice_are_thrown, effect.rules))
        if not (applies(effect.on, roll.check) and not roll.has_effect(effect.name))
        if not why_unusable(sheet, effect)
    ]
    by_name = {slug(each.name): each for each in reversed(due)}  # The most specific of each name.
    staying = {slug(each.name) for each in kept}
    added = [each for name, each in by_name.items() if name not in staying]
    dropped = [effect for effect in roll.effects if effect not in kept]
    for effect in [*dropped, *map(to_applied_effect, added)]:
        if any(term.rule.changes_the_throw for term in effect.terms):
            how = "changes how the dice are thrown, and affects only one of these checks"
            raise _roll_again_error(sheet, f"{effect.name} {how}")
    for new in added:
        if not why_unusable(sheet, new):
            sheet = use_effect(sheet, new, may_heal=False)
            kept.append(throw_effect_dice(to_applied_effect(new), sheet, faces))
    readied = [name for name in roll.readied if slug(name) not in by_name]
    return sheet, roll.changed(effects=kept, readied=readied)


def _applies_as_dice_are_thrown(rule: TermRule) -> bool:
    return Attempt.ROLL in rule.applies_to_attempts and rule.timing is not Timing.AFTER


def _require_same_dice(sheet: Sheet, roll: Roll, check: str, die: str) -> None:
    """Refuse a change to a check that would not have been rolled on this die."""
    is_combat_check = not {check, roll.check} <= sheet.check_bonuses.keys()
    is_other_die = (roll.using or sheet.die_by_check[check]) != die
    if is_other_die or (is_combat_check and check != roll.check):
        label = sheet.ruleset.check_label
        how = "is rolled differently" if is_combat_check else f"does not roll the {label(die)} die"
        raise _roll_again_error(sheet, f"{label(check)} {how}, so these dice cannot be reused")


def _roll_again_error(sheet: Sheet, reason: str) -> Refusal:
    message = f"{reason}. Undo the roll and roll again."
    return Refusal(message, ErrorCode.TOO_LATE, request("undo", sheet.name))


def _mark_as_gm_choice(roll: Roll, term: str) -> Roll:
    return roll.changed(player_chose=[each for each in roll.player_chose if each != term])


def _require_no_contest(roll: Roll) -> None:
    if roll.contest:
        raise takes_no_dc_error()
