"""Suggestions for saving a failed roll: effects to invoke, and friends who could pay."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import friend_as_payer, roller_as_payer
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.effects.applying_to_rolls import (
    find_effect,
    to_applied_effect,
    tokens_after_use,
)
from nsbu_cli.rules.effects.invoking import (
    affects_a_check,
    apply_face_override,
    dice_for_retry,
    gives_advantage,
    grants_reroll,
    set_up_reroll,
    why_unusable_on_roll,
    with_chosen_die,
)
from nsbu_cli.rules.odds.probabilities import (
    ChainState,
    Weights,
    best_chance,
    estimate_work,
    first_die_weights,
)
from nsbu_cli.rules.odds.useful_spends import RescueOffer, affordable_spends, goal_boosts
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet


def rescue_offers(
    outcome: Outcome, friends: Iterable[Sheet], steps: int = limits.OFFER_STEPS
) -> list[RescueOffer]:
    """Return the effects and then the friends that could save a failed roll, each best first.

    `steps` is the budget for calculating odds. Effects are evaluated in the sheet's order, and one
    that needs more steps than remain is left out.
    """
    target = outcome.verdict.target
    is_near = target is not None and target - outcome.roll.total < limits.ODDS_TOTAL // 4
    if target is None or outcome.verdict.passed or not is_near:
        return []
    paying = [*_friend_offers(outcome, friends)]
    passing = _best_first(offer for offer in paying if not offer.avoids_injury)
    sparing = sorted((o for o in paying if o.avoids_injury), key=lambda offer: offer.tokens)
    return [*_best_first(_effect_offers(outcome, target, steps)), *passing, *sparing]


def _best_first(offers: Iterable[RescueOffer]) -> list[RescueOffer]:
    return sorted((o for o in offers if o.chance), key=lambda o: (-o.chance, o.tokens + o.more))


def _effect_offers(outcome: Outcome, target: int, steps: int) -> Iterator[RescueOffer]:
    sheet, before = outcome.sheet, outcome.roll
    short, own_points = target - before.bonus, roller_as_payer(sheet, before).affordable_points
    for effect in sheet.effects:
        if steps < limits.STEPS_PER_EFFECT:
            return
        if not _is_helpful(sheet, before, effect):
            continue
        steps -= limits.STEPS_PER_EFFECT
        if not _is_usable(sheet, before, effect):
            continue
        applied = to_applied_effect(effect)
        roll = before.model_copy(update={"effects": (*before.effects, applied)})
        spendable = tokens_after_use(sheet, effect) - roll.credited
        payer = roller_as_payer(sheet, roll)._replace(spendable=spendable)
        found = []
        for using in dice_for_retry(sheet, before) if effect.needs_a_die else [None]:
            state, fixed = _chain_after_effect(sheet, roll, with_chosen_die(effect, using))
            needed = short + roll.dc_from(applied) - fixed - roll.bonus_from(applied)
            dice = applied.dice(sheet.all_dice)
            state = state._replace(points=payer.affordable_points, extra_dice=dice)
            if needed >= limits.ODDS_TOTAL // 2 or (work := estimate_work(state, needed)) > steps:
                continue
            steps -= work
            chance, points = best_chance(state, needed)
            # Otherwise the tokens that it grants do not help.
            if affects_a_check(effect) or points > own_points:
                more = payer.cost(points)
                found.append(RescueOffer("effect", effect.name, effect.price, chance, more, using))
        yield from sorted(found, key=lambda offer: (-offer.chance, offer.more))[:1]


def _is_helpful(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    is_available = effect.when != "always" and effect.uses_left != 0
    if not effect.benefits_holder or any(rule.closes_roll for rule in effect.rules):
        return False
    if not (is_available and effect.applies_to(sheet.names_matching_check(roll.check))):
        return False
    if any(rule.may_rescue for rule in effect.rules):
        return True
    applied = to_applied_effect(effect)
    dice = applied.dice(sheet.all_dice)
    return applied.bonus - applied.dc + sum(max(size, -1) for size in dice) > 0


def _is_usable(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    dice = to_applied_effect(effect).dice(sheet.all_dice)
    return (
        roll.extra_dice_thrown + len(dice) <= limits.EXTRA_DICE
        and not why_unusable_on_roll(sheet, roll, effect)
        and effect is find_effect(sheet, effect.name, roll.check)
    )


def _chain_after_effect(sheet: Sheet, roll: Roll, effect: Effect) -> tuple[ChainState, int]:
    """Return the chain's state after invoking the effect, and the fixed amount added to it."""
    *earlier, last = apply_face_override(roll, effect).chain
    size, fixed = last.size, sum(link.value for link in earlier)
    values: Weights = {last.value: 1}
    if grants_reroll(effect):
        setup = set_up_reroll(sheet, roll, effect)
        size, values = setup.size, first_die_weights(setup.size, setup.roll.edge, setup.mastery)
        if other := setup.other_die:
            keep = max if setup.roll.edge == "advantage" else min
            values = Counter(keep(other.value, face + setup.mastery) for face in range(1, size + 1))
        roll, fixed = setup.roll, setup.roll.sheet_bonus - roll.sheet_bonus
    elif gives_advantage(effect):
        values = Counter(max(last.face, face) + last.mastery for face in range(1, size + 1))
    return ChainState(sheet.ruleset, size, values, 0, roll.may_blow_up, (), roll.is_plain), fixed


def _friend_offers(outcome: Outcome, friends: Iterable[Sheet]) -> Iterator[RescueOffer]:
    """Yield each friend's cheapest spend to pass and, if its cost differs, to avoid an injury."""
    boosts = goal_boosts(outcome) if outcome.roll.chain else {}
    for friend in friends:
        can_pay = friend.tokens and friend.can_act
        if not (can_pay and (payer := friend_as_payer(outcome.sheet, outcome.roll, friend))):
            continue
        spends = affordable_spends(outcome, boosts, payer)
        best = next((s for s in spends if s.chance and s.goal != "avoid-injury"), None)
        if best and best.chance:
            yield RescueOffer("friend", friend.name, best.tokens, best.chance, best.more)
        for spend in (s for s in spends if s.goal == "avoid-injury"):
            if not (best and best.chance == 1 and best.tokens + best.more == spend.tokens):
                chance = spend.chance or Fraction(0)
                yield RescueOffer("friend", friend.name, spend.tokens, chance, avoids_injury=True)
