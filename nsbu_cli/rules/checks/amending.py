"""Changing the terms of the open roll after its dice have fallen."""

from nsbu_cli.rules.checks.faces import FaceSource
from nsbu_cli.rules.checks.resolver import (
    Outcome,
    blow_up,
    judge,
    kept_and_dropped,
    open_roll,
    throw_extra,
)
from nsbu_cli.rules.checks.terms import require_few_extra_dice, terms_for
from nsbu_cli.rules.sheets.roll import Declaration, Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way
from nsbu_cli.words.values import whole_number


def give_verdict(sheet: Sheet, *, passed: bool | None = None, dc: int | None = None) -> Outcome:
    return judge(sheet, open_roll(sheet).changed(ruling=passed, named_dc=dc, difficulty=None))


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
    roll = open_roll(sheet)
    check = correction.check or roll.check
    corrected = terms_for(sheet, correction._replace(check=check)).roll
    if sheet.die_of[check] != sheet.die_of[roll.check]:
        label = sheet.ruleset.label
        raise Refusal(
            f"{label(check)} does not roll the {label(sheet.die_of[roll.check])} die, "
            "so these faces cannot stand for it. Take the roll back and roll again.",
            "too-late",
            way("undo", sheet.name),
        )
    require_few_extra_dice(len(roll.extra_dice) + len(correction.extra_dice))
    roll = roll.changed(
        check=check,
        sheet_bonus=corrected.sheet_bonus,
        modifier=whole_number(roll.modifier + correction.modifier, limits.BONUS, "the added bonus"),
        extra_dice=roll.extra_dice + throw_extra(correction.extra_dice, faces),
        harmless=(roll.harmless or correction.harmless) and not harmful,
        note=correction.note or roll.note,
    )
    if correction.difficulty is not None or correction.dc is not None:
        roll = roll.changed(difficulty=corrected.difficulty, named_dc=correction.dc, ruling=None)
    thrown = len(roll.chain)
    if correction.edge:
        roll = with_late_advantage(sheet, roll, chain_faces)
    return judge(sheet, roll)._replace(new_dice=len(roll.chain) - thrown)


def with_late_advantage(sheet: Sheet, roll: Roll, faces: FaceSource) -> Roll:
    if reason := too_late_for_advantage(roll):
        raise Refusal(f"It is too late for advantage: {reason}.", "too-late")
    [link] = roll.chain
    kept, dropped = kept_and_dropped("advantage", link.face, faces.throw(link.size))
    roll = roll.changed(chain=(link._replace(face=kept),), edge="advantage", dropped_face=dropped)
    return blow_up(roll, sheet.ruleset, faces)


def too_late_for_advantage(roll: Roll) -> str | None:
    reasons = {
        "taking half rolls no die": roll.took_half,
        f"this roll already has {roll.edge}": roll.edge,
        "tokens have been spent on this roll": roll.chain[0].boost,
        "the die has already grown": len(roll.chain) > 1,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)
