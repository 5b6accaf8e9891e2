"""Invoking an effect after the roll, or by itself."""

from nsbu_cli.dice.faces import FaceSource
from nsbu_cli.rules.checks.amending import (
    require_room_for_dice,
    too_late_for_advantage,
    with_late_advantage,
)
from nsbu_cli.rules.checks.applying import (
    as_applied,
    dice_of,
    not_its_moment,
    reminders,
    used_once,
    why_unusable,
)
from nsbu_cli.rules.checks.declaring import net_edge
from nsbu_cli.rules.checks.harm import heal, is_healable, require_able
from nsbu_cli.rules.checks.resolver import Outcome, judge, open_roll, throw_chain, with_its_dice
from nsbu_cli.rules.checks.verdict import verdict_on
from nsbu_cli.rules.sheets.effect_terms import BEFORE_THE_ROLL, BY_ITSELF
from nsbu_cli.rules.sheets.effects import ARMED_BY, MOMENTS, Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words.codes import Code
from nsbu_cli.words.errors import Refusal


def touches_a_check(effect: Effect) -> bool:
    return bool(effect.kinds - BY_ITSELF)


def needs_a_roll(effect: Effect) -> bool:
    """Whether it is invoked on a roll, which it meets once, and not by itself."""
    has_a_moment = effect.when in ARMED_BY or (effect.when in MOMENTS and bool(effect.does))
    return has_a_moment or touches_a_check(effect)


def invoke_by_itself(sheet: Sheet, effect: Effect) -> Sheet:
    """The open roll stays open, unless the effect heals."""
    require_able(sheet)
    if effect.does and effect.when in ("always", "scene-end"):
        raise Refusal(f"{effect.name} needs no invoking: it works by itself.", Code.DOES_NOT_APPLY)
    if effect.kinds == {"help-price"} and effect.armed:
        raise Refusal(f"{effect.name} is ready already, for the next friend.", Code.DOES_NOT_APPLY)
    if effect.kinds == {"heal"} and not is_healable(sheet):
        raise Refusal(f"{sheet.name} has no injury that {effect.name} could heal.", Code.NOT_HURT)
    return used_once(sheet, effect)


def invoke_on_roll(sheet: Sheet, effect: Effect, faces: FaceSource, own: FaceSource) -> Outcome:
    """`faces` gives a new chain or a late second die, and `own` the effect's extra dice."""
    roll = open_roll(sheet)
    if refusal := why_not_on(sheet, roll, effect):
        raise refusal
    require_room_for_dice(roll, dice_of(as_applied(effect)))
    paid = used_once(sheet, effect, may_heal=False)  # That would close the roll unjudged.
    roll = roll.changed(effects=(*roll.effects, with_its_dice(as_applied(effect), own)))
    standing = len(roll.chain)
    if "reroll" in effect.kinds:
        roll, standing = _rerolled(sheet, roll, effect, faces), 0
    elif "advantage" in effect.kinds:
        roll = with_late_advantage(sheet, roll, faces)
    outcome = judge(paid, roll)
    if "heal" in effect.kinds and is_healable(outcome.sheet):
        outcome = outcome._replace(sheet=heal(outcome.sheet))
    return outcome._replace(new_dice=len(roll.chain) - standing, spent=effect.price)


def why_not_on(sheet: Sheet, roll: Roll, effect: Effect) -> Refusal | None:
    kinds = effect.kinds
    late = too_late_for_advantage(roll) if "advantage" in kinds and "reroll" not in kinds else None
    reasons = {
        "has already met this roll": roll.has_met(effect.name),
        "must be declared before the roll": kinds & BEFORE_THE_ROLL,
        "cannot reroll a die that was taken at half": "reroll" in kinds and roll.took_half,
        f"comes too late: {late}": late,
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        return Refusal(f"{effect.name} {reason}.", Code.DOES_NOT_APPLY)
    if refusal := why_unusable(sheet, effect):
        return refusal
    return None if _is_its_moment(sheet, roll, effect) else not_its_moment(effect)


def _is_its_moment(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    if effect.when in ARMED_BY:  # What this roll has armed is for the next one.
        return effect.name in roll.readied
    if effect.when in MOMENTS:
        return effect in reminders(sheet, roll, verdict_on(roll, sheet.ruleset).passed)
    return effect.when != "scene-end"


def rerolling(roll: Roll, effect: Effect) -> Roll:
    """The roll without its chain. Its DC, edge, bonuses and extra dice stay."""
    advantage = roll.edge == "advantage" or "advantage" in effect.kinds
    return roll.changed(
        rerolled_from=roll.rerolled_from or roll.chain[0].size,
        edge=net_edge(advantage, roll.edge == "disadvantage"),
        chain=(),
    )


def _rerolled(sheet: Sheet, roll: Roll, effect: Effect, faces: FaceSource) -> Roll:
    size, mastery = roll.chain[-1].size, roll.chain[0].mastery
    return throw_chain(rerolling(roll, effect), size, mastery, sheet.ruleset, faces)
