"""Invoking an effect after a roll, or without a roll."""

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.amending import why_too_late_for_advantage, with_late_advantage
from nsbu_cli.rules.checks.damage import add_damage, extra_damage_expressions
from nsbu_cli.rules.checks.resolver import (
    Outcome,
    blow_up,
    judge,
    require_open_roll,
    throw_chain,
    throw_effect_dice,
)
from nsbu_cli.rules.checks.roll_options import net_advantage_state
from nsbu_cli.rules.checks.setup import CheckSetup, check_bonus_with_die
from nsbu_cli.rules.checks.stress_and_injuries import is_healable, require_can_act
from nsbu_cli.rules.checks.verdict import calculate_verdict
from nsbu_cli.rules.effects.applying_to_rolls import (
    apply_healing_and_growth,
    does_not_apply_error,
    effects_by_specificity,
    narrow_to_check,
    to_applied_effect,
    triggered_effects,
    use_effect,
    why_unusable,
    wrong_timing_error,
)
from nsbu_cli.rules.hit_points import can_regain_hp
from nsbu_cli.rules.sheets.effect_terms import Timing, borrowed_die_term, validate_extra_dice_count
from nsbu_cli.rules.sheets.effects import ARMING_TRIGGERS, ROLL_TRIGGERS, Effect, parse_effect
from nsbu_cli.rules.sheets.roll import ChainLink, Roll
from nsbu_cli.rules.sheets.sheet import Sheet


def affects_a_check(effect: Effect) -> bool:
    """Whether any of its terms changes a check that its holder makes."""
    return any(rule.timing is not Timing.WITHOUT_ROLL for rule in effect.rules)


def needs_a_roll(effect: Effect) -> bool:
    """Whether the effect can only be invoked on a roll."""
    has_roll_trigger = effect.when in ROLL_TRIGGERS and bool(effect.does)
    return has_roll_trigger or effect.when in ARMING_TRIGGERS or affects_a_check(effect)


def invoke_without_roll(sheet: Sheet, effect: Effect) -> Sheet:
    """Use an effect that needs no roll. An open roll stays open, unless the effect heals."""
    require_can_act(sheet)
    if refusal := why_unusable_without_roll(sheet, effect):
        raise refusal
    return use_effect(sheet, effect)


def why_unusable_without_roll(sheet: Sheet, effect: Effect) -> Refusal | None:
    """Why using this effect now would do nothing, or None if it would do something."""
    if effect.does and effect.when in ("always", "scene-end"):
        return does_not_apply_error(effect, "applies automatically, so you need not invoke it")
    if effect.armed and effect.does and all(rule.help_price for rule in effect.rules):
        reason = "is already active, and applies to the next friend you help"
        return does_not_apply_error(effect, reason)
    if effect.only_heals and effect.for_ == "self" and not is_healable(sheet):
        return Refusal(
            f"{sheet.name} has no injury that {effect.name} could heal.", ErrorCode.NOT_HURT
        )
    if effect.gives_hp and effect.for_ == "self" and not can_regain_hp(sheet):
        return Refusal(f"{sheet.name} has no hit points to regain.", ErrorCode.NOT_HURT)
    return None


def invoke_on_roll(sheet: Sheet, effect: Effect, faces: FaceSource, own: FaceSource) -> Outcome:
    """Use an effect on the open roll. Chain dice come from `faces`, extra dice from `own`."""
    roll = require_open_roll(sheet)
    if refusal := why_unusable_on_roll(sheet, roll, effect):
        raise refusal
    applied = to_applied_effect(narrow_to_check(sheet, effect, roll.check))
    validate_extra_dice_count(roll.extra_dice_thrown + len(applied.dice(sheet.all_dice)))
    # Healing now would close the roll before it is judged.
    paid = use_effect(sheet, effect, may_heal=False)
    roll = roll.changed(effects=(*roll.effects, throw_effect_dice(applied, sheet, own)))
    roll, old_dice = add_damage(roll, extra_damage_expressions(applied.terms), own), len(roll.chain)
    if grants_reroll(effect):
        roll, old_dice = throw_chain(set_up_reroll(sheet, roll, effect), faces), 0
    elif gives_advantage(effect):
        roll = with_late_advantage(sheet, roll, faces)
    else:
        roll = blow_up(apply_face_override(roll, effect), sheet.ruleset, faces)
    outcome = judge(paid, roll)
    after = _apply_die_restart(apply_healing_and_growth(effect, outcome.sheet), roll, effect)
    if any(rule.closes_roll for rule in effect.rules):
        after = after.changed(open_roll=None)
    return outcome._replace(sheet=after, new_dice=len(roll.chain) - old_dice, spent=effect.price)


def _apply_die_restart(sheet: Sheet, roll: Roll, effect: Effect) -> Sheet:
    die = roll.rolled_die_name(sheet.die_by_check)
    for rule in (rule for rule in effect.rules if rule.restarts_at):
        lasting = parse_effect({"name": "Restarted", "does": rule.permanent_term, "on": die})
        effects = [*(each for each in sheet.effects if each.key != lasting.key), lasting]
        dice = {**sheet.dice, die: rule.restarts_at}
        sheet = sheet.changed(open_roll=None, dice=dice, effects=effects)
    return sheet


def why_unusable_on_roll(sheet: Sheet, roll: Roll, effect: Effect) -> Refusal | None:
    """Why an effect cannot be invoked on a roll that has been thrown, or None if it can."""
    is_late_advantage = gives_advantage(effect) and not grants_reroll(effect)
    late = why_too_late_for_advantage(roll) if is_late_advantage else None
    has_failed = calculate_verdict(roll, sheet.ruleset).passed is False
    has_hit = roll.is_attack and not has_failed
    restarts_die = any(rule.restarts_at for rule in effect.rules)
    is_own_die = not (roll.lender or roll.secret or roll.is_plain)
    reasons = {
        "has already been used on this roll": roll.has_effect(effect.name),
        "must be declared before the roll": effect.has_timing(Timing.BEFORE),
        "cannot reroll a die that was taken at half": grants_reroll(effect) and roll.took_half,
        f"comes too late: {late}": late,
        "is for an attack that has hit": _is_on_hit_effect(effect) and not has_hit,
        "can only be used on an open roll of your own die": restarts_die and not is_own_die,
        "is for a roll that has failed": effect.needs_a_die and not has_failed,
    }
    if reason := next((reason for reason, holds in reasons.items() if holds), None):
        return does_not_apply_error(effect, reason)
    if refusal := why_unusable(sheet, effect):
        return refusal
    return None if _is_trigger_met(sheet, roll, effect) else wrong_timing_error(effect)


def _is_trigger_met(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    if effect.when in ARMING_TRIGGERS:  # An effect armed by this roll applies to the next one.
        return effect.name in roll.readied
    if effect.when in ROLL_TRIGGERS:
        due = triggered_effects(sheet, roll, calculate_verdict(roll, sheet.ruleset).passed)
        return any(each.key == effect.key for each in due)
    return effect.when != "scene-end"


def _is_on_hit_effect(effect: Effect) -> bool:
    return bool(effect.does) and all(rule.is_for_attacks for rule in effect.rules)


def usable_on_hit_effects(sheet: Sheet, roll: Roll) -> list[Effect]:
    """Return the on-hit effects, such as a sneak attack, that can be invoked on this roll."""
    return [
        effect
        for effect in effects_by_specificity(sheet, sheet.effects, roll.check)
        if effect.when == "invoked"
        and _is_on_hit_effect(effect)
        and not why_unusable_on_roll(sheet, roll, effect)
        if narrow_to_check(sheet, effect, roll.check, may_be_idle=True).does
    ]


def grants_reroll(effect: Effect) -> bool:
    return any(rule.rerolls for rule in effect.rules)


def gives_advantage(effect: Effect) -> bool:
    return any(rule.advantage_state == "advantage" for rule in effect.rules)


def set_up_reroll(sheet: Sheet, roll: Roll, effect: Effect) -> CheckSetup:
    """Set up a reroll from the die size that the chain reached. The DC and the bonuses stay."""
    size, mastery = roll.chain[-1].size, roll.chain[0].mastery
    die = next((term.die for term in effect.does if term.rule.swaps_die), None)
    has_advantage = roll.edge == "advantage" or gives_advantage(effect)
    edge = net_advantage_state(has_advantage, roll.edge == "disadvantage")
    other_die = None
    if sheet.ruleset.rerolls_one_die and not (die or gives_advantage(effect)):
        other_die = _better_die(roll)
        edge = edge if other_die else None
    first_size = roll.rerolled_from or roll.chain[0].size
    roll = roll.changed(rerolled_from=first_size, edge=edge, chain=())
    if die:
        bonus = check_bonus_with_die(sheet, roll.check, die)
        roll = roll.changed(using=die, sheet_bonus=bonus, is_plain=False, lender=None)
        size, mastery = sheet.size_of(die), sheet.mastery_of(die)
    return CheckSetup(roll, size, mastery, (), sheet, other_die)


def _better_die(roll: Roll) -> ChainLink | None:
    """Return the higher die of an advantage or disadvantage pair, or None after a blow-up."""
    first, *later = roll.chain
    if later or roll.dropped_face is None:
        return None
    return first if roll.edge == "advantage" else first._replace(face=roll.dropped_face, boost=0)


def apply_face_override(roll: Roll, effect: Effect) -> Roll:
    """Change the face of the roll's last die, if the effect overrides it."""
    for rule in effect.rules:
        if rule.override_last_face:
            *earlier, last = roll.chain
            turned = last._replace(face=rule.override_last_face(last.size, last.face), boost=0)
            roll = roll.changed(chain=(*earlier, turned))
    return roll


def dice_for_retry(sheet: Sheet, roll: Roll) -> list[str]:
    """The dice that a roll could be tried again on."""
    return [die for die in sheet.all_dice if die != roll.rolled_die_name(sheet.die_by_check)]


def with_chosen_die(effect: Effect, die: str | None) -> Effect:
    """The effect with the die that the player has named for it."""
    named = (
        term._replace(die=die) if die and term.rule.needs_a_die else term for term in effect.does
    )
    return effect._replace(does=tuple(named))


def dice_to_lend(holder: Sheet, effect: Effect) -> list[str]:
    return [die for die in holder.all_dice if effect.applies_to([die])]


def lend_die(friend: Sheet, die: str, lender: Sheet, who: str) -> Sheet:
    """Make the friend's next roll of this die use the lender's size. `who` is the lender's id."""
    if die not in friend.all_dice:
        raise Refusal(f"{friend.name} has no {die} to roll.", ErrorCode.DOES_NOT_APPLY)
    does = (borrowed_die_term(lender.size_of(die)),)
    loan = Effect("Borrowed die", "condition", does, (die,), "always", until="roll", lender=who)
    if any(effect.key == loan.key for effect in friend.effects):
        raise Refusal(f"{friend.name} has borrowed a {die} die already.", ErrorCode.NOTHING_TO_DO)
    return friend.with_open_roll(friend.valid_open_roll, effects=[*friend.effects, loan])
