"""Invoking an effect after the roll, or by itself."""

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.dice.face_sources import FaceSource
from nsbu_cli.rules.checks.amending import too_late_for_advantage, with_late_advantage
from nsbu_cli.rules.checks.damage import damage_from, with_more_damage
from nsbu_cli.rules.checks.resolver import (
    Outcome,
    blow_up,
    judge,
    open_roll,
    throw_chain,
    with_its_dice,
)
from nsbu_cli.rules.checks.roll_options import net_edge
from nsbu_cli.rules.checks.setup import Setup, bonus_on
from nsbu_cli.rules.checks.stress_and_injuries import is_healable, require_able
from nsbu_cli.rules.checks.verdict import verdict_on
from nsbu_cli.rules.effects.applying_to_rolls import (
    as_applied,
    as_for,
    bettered_by,
    closest_first,
    not_its_moment,
    reminders,
    used_once,
    why_unusable,
)
from nsbu_cli.rules.hit_points import can_regain_hp
from nsbu_cli.rules.sheets.effect_terms import Timing, require_few_extra_dice
from nsbu_cli.rules.sheets.effects import ARMED_BY, MOMENTS, Effect, read_effect
from nsbu_cli.rules.sheets.roll import Link, Roll
from nsbu_cli.rules.sheets.sheet import Sheet


def touches_a_check(effect: Effect) -> bool:
    """Whether any of its terms changes a check that its holder makes."""
    return any(rule.timing is not Timing.BY_ITSELF for rule in effect.rules)


def needs_a_roll(effect: Effect) -> bool:
    """Whether it is invoked on a roll, and cannot be invoked by itself."""
    has_a_moment = effect.when in ARMED_BY or (effect.when in MOMENTS and bool(effect.does))
    return has_a_moment or touches_a_check(effect)


def invoke_by_itself(sheet: Sheet, effect: Effect) -> Sheet:
    """Use an effect that needs no roll. An open roll stays open, unless the effect heals."""
    require_able(sheet)
    if refusal := why_not_by_itself(sheet, effect):
        raise refusal
    return used_once(sheet, effect)


def why_not_by_itself(sheet: Sheet, effect: Effect) -> Refusal | None:
    """Why using this effect now would do nothing, or None if it would do something."""
    if effect.does and effect.when in ("always", "scene-end"):
        return Refusal(f"{effect.name} needs no invoking: it works by itself.", Code.DOES_NOT_APPLY)
    if effect.armed and effect.does and all(rule.help_price for rule in effect.rules):
        return Refusal(f"{effect.name} is ready already, for the next friend.", Code.DOES_NOT_APPLY)
    if effect.only_heals and effect.for_ == "self" and not is_healable(sheet):
        return Refusal(f"{sheet.name} has no injury that {effect.name} could heal.", Code.NOT_HURT)
    if effect.gives_hp and effect.for_ == "self" and not can_regain_hp(sheet):
        return Refusal(f"{sheet.name} has no hit points to regain.", Code.NOT_HURT)
    return None


def invoke_on_roll(sheet: Sheet, effect: Effect, faces: FaceSource, own: FaceSource) -> Outcome:
    """Use an effect on the open roll. Chain dice come from `faces`, extra dice from `own`."""
    roll = open_roll(sheet)
    if refusal := why_not_on(sheet, roll, effect):
        raise refusal
    applied = as_applied(as_for(sheet, effect, roll.check))
    require_few_extra_dice(roll.extra_dice_thrown + len(applied.dice(sheet.all_dice)))
    paid = used_once(sheet, effect, may_heal=False)  # Healing would close the roll unjudged.
    roll = roll.changed(effects=(*roll.effects, with_its_dice(applied, sheet, own)))
    roll, standing = with_more_damage(roll, damage_from(applied.terms), own), len(roll.chain)
    if rerolls(effect):
        roll, standing = throw_chain(set_up_reroll(sheet, roll, effect), faces), 0
    elif gives_advantage(effect):
        roll = with_late_advantage(sheet, roll, faces)
    else:
        roll = blow_up(with_last_face(roll, effect), sheet.ruleset, faces)
    outcome = judge(paid, roll)
    after = _restarted(bettered_by(effect, outcome.sheet), roll, effect)
    if any(rule.closes_roll for rule in effect.rules):
        after = after.changed(open_roll=None)
    return outcome._replace(sheet=after, new_dice=len(roll.chain) - standing, spent=effect.price)


def _restarted(sheet: Sheet, roll: Roll, effect: Effect) -> Sheet:
    die = roll.die_among(sheet.die_of)
    for rule in (rule for rule in effect.rules if rule.restarts_at):
        lasting = read_effect({"name": "Restarted", "does": rule.leaves, "on": die})
        effects = [*(each for each in sheet.effects if each.key != lasting.key), lasting]
        dice = {**sheet.dice, die: rule.restarts_at}
        sheet = sheet.changed(open_roll=None, dice=dice, effects=effects)
    return sheet


def why_not_on(sheet: Sheet, roll: Roll, effect: Effect) -> Refusal | None:
    """Why an effect cannot be invoked on a roll that has been thrown, or None if it can."""
    late = too_late_for_advantage(roll) if gives_advantage(effect) and not rerolls(effect) else None
    has_failed = verdict_on(roll, sheet.ruleset).passed is False
    reasons = {
        "has already met this roll": roll.has_met(effect.name),
        "must be declared before the roll": effect.has_timing(Timing.BEFORE),
        "cannot reroll a die that was taken at half": rerolls(effect) and roll.took_half,
        f"comes too late: {late}": late,
        "is for an attack that has hit": is_for_a_hit(effect)
        and (has_failed or not roll.is_attack),
        "is for an open roll of one's own die": any(rule.restarts_at for rule in effect.rules)
        and (roll.lender or roll.secret or roll.is_plain),
        "is for a roll that has failed": effect.needs_a_die and not has_failed,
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
        due = reminders(sheet, roll, verdict_on(roll, sheet.ruleset).passed)
        return any(each.key == effect.key for each in due)
    return effect.when != "scene-end"


def is_for_a_hit(effect: Effect) -> bool:
    return bool(effect.does) and all(rule.is_for_attacks for rule in effect.rules)


def usable_after_a_hit(sheet: Sheet, roll: Roll) -> list[Effect]:
    """Such as a sneak attack."""
    return [
        effect
        for effect in closest_first(sheet, sheet.effects, roll.check)
        if effect.when == "invoked" and is_for_a_hit(effect) and not why_not_on(sheet, roll, effect)
        if as_for(sheet, effect, roll.check, may_be_idle=True).does
    ]


def rerolls(effect: Effect) -> bool:
    return any(rule.rerolls for rule in effect.rules)


def gives_advantage(effect: Effect) -> bool:
    return any(rule.edge == "advantage" for rule in effect.rules)


def set_up_reroll(sheet: Sheet, roll: Roll, effect: Effect) -> Setup:
    """A new chain, from the size that the last one reached. The DC and the bonuses stay."""
    size, mastery = roll.chain[-1].size, roll.chain[0].mastery
    die = next((term.die for term in effect.does if term.rule.swaps_die), None)
    edge = net_edge(
        roll.edge == "advantage" or gives_advantage(effect), roll.edge == "disadvantage"
    )
    other_die = None
    if sheet.ruleset.rerolls_one_die and not (die or gives_advantage(effect)):
        other_die = _better_die(roll)
        edge = edge if other_die else None
    first_size = roll.rerolled_from or roll.chain[0].size
    roll = roll.changed(rerolled_from=first_size, edge=edge, chain=())
    if die:
        roll = roll.changed(using=die, sheet_bonus=bonus_on(sheet, roll.check, die), is_plain=False)
        roll = roll.changed(lender=None)
        size, mastery = sheet.size_of(die), sheet.mastery_of(die)
    return Setup(roll, size, mastery, (), sheet, other_die)


def _better_die(roll: Roll) -> Link | None:
    """The higher of an edge's two dice. After a blow-up, the last die is alone."""
    first, *later = roll.chain
    if later or roll.dropped_face is None:
        return None
    return first if roll.edge == "advantage" else first._replace(face=roll.dropped_face, boost=0)


def with_last_face(roll: Roll, effect: Effect) -> Roll:
    """The roll with its last die showing the face that the effect counts it as."""
    for rule in effect.rules:
        if rule.last_face:
            *earlier, last = roll.chain
            turned = last._replace(face=rule.last_face(last.size, last.face), boost=0)
            roll = roll.changed(chain=(*earlier, turned))
    return roll


def other_dice(sheet: Sheet, roll: Roll) -> list[str]:
    """The dice that a roll could be tried again on."""
    return [die for die in sheet.all_dice if die != roll.die_among(sheet.die_of)]


def with_die(effect: Effect, die: str | None) -> Effect:
    """The effect with the die that the player has named for it."""
    named = (
        term._replace(die=die) if die and term.rule.needs_a_die else term for term in effect.does
    )
    return effect._replace(does=tuple(named))
