"""Invoking an effect after the roll, or by itself."""

from nsbu_cli.rules.checks.amending import (
    require_room_for_dice,
    too_late_for_advantage,
    with_late_advantage,
)
from nsbu_cli.rules.checks.applying import as_applied, dice_of, used_once, why_unusable
from nsbu_cli.rules.checks.declaring import net_edge
from nsbu_cli.rules.checks.faces import FaceSource
from nsbu_cli.rules.checks.harm import heal, is_healable, require_able
from nsbu_cli.rules.checks.resolver import Outcome, judge, open_roll, throw_chain, with_its_dice
from nsbu_cli.rules.sheets.effect_terms import BEFORE_THE_ROLL, BY_ITSELF
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import slug


def touches_a_check(effect: Effect) -> bool:
    return bool(effect.kinds - BY_ITSELF)


def invoke_by_itself(sheet: Sheet, effect: Effect) -> Sheet:
    """The open roll stays open, unless the effect heals."""
    require_able(sheet)
    if effect.does and effect.when in ("always", "scene-end"):
        raise Refusal(f"{effect.name} needs no invoking: it works by itself.", "does-not-apply")
    if effect.kinds == {"heal"} and not is_healable(sheet):
        raise Refusal(f"{sheet.name} has no injury that {effect.name} could heal.", "not-hurt")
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
        roll, standing = _rerolled(sheet, rerolling(roll, effect), faces), 0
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
        "has already met this roll": any(
            (slug(applied.name), frozenset(applied.on)) == effect.key for applied in roll.effects
        ),
        "must be declared before the roll": kinds & BEFORE_THE_ROLL,
        "works by itself when a scene ends": effect.when == "scene-end",
        "cannot reroll a die that was taken at half": "reroll" in kinds and roll.took_half,
        f"comes too late: {late}": late,
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        return Refusal(f"{effect.name} {reason}.", "does-not-apply")
    return why_unusable(sheet, effect)


def rerolling(roll: Roll, effect: Effect) -> Roll:
    """The roll without its chain. Its DC, edge, bonuses and extra dice stay."""
    advantage = roll.edge == "advantage" or "advantage" in effect.kinds
    return roll.changed(
        rerolled_from=roll.rerolled_from or roll.chain[0].size,
        edge=net_edge(advantage, roll.edge == "disadvantage"),
        chain=(),
    )


def _rerolled(sheet: Sheet, roll: Roll, faces: FaceSource) -> Roll:
    die = roll.die_among(sheet.die_of)
    return throw_chain(roll, sheet.size_of(die), sheet.mastery_of(die), sheet.ruleset, faces)
