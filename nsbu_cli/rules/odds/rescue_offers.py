"""What could save a failed roll besides the roller's own tokens: effects, and friends who pay."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction

from nsbu_cli.common import limits
from nsbu_cli.rules.checks.boost_prices import friends_purse, own_purse
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.effects.applying_to_rolls import as_applied, find_effect, tokens_after
from nsbu_cli.rules.effects.invoking import (
    gives_advantage,
    other_dice,
    rerolls,
    set_up_reroll,
    touches_a_check,
    why_not_on,
    with_die,
    with_last_face,
)
from nsbu_cli.rules.odds.probabilities import (
    Prospect,
    Weights,
    best_chance,
    first_values,
    steps_for,
)
from nsbu_cli.rules.odds.useful_spends import Offer, aims_of, spends_for
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet


def offers(
    outcome: Outcome, friends: Iterable[Sheet], steps: int = limits.OFFER_STEPS
) -> list[Offer]:
    """The effects and then the friends that could save a failed roll, the best of each first.

    Effects are weighed in the sheet's order. One that needs more `steps` than remain is left out.
    """
    target = outcome.verdict.target
    is_near = target is not None and target - outcome.roll.total < limits.ODDS_TOTAL // 4
    if target is None or outcome.verdict.passed or not is_near:
        return []
    paying = [*_by_friends(outcome, friends)]
    saving = (o for o in paying if o.avoids_injury)
    return [
        offer
        for group in (
            _by_effects(outcome, target, steps),
            (o for o in paying if not o.avoids_injury),
        )
        for offer in sorted(group, key=lambda o: (o.chance, -o.tokens - o.more), reverse=True)
        if offer.chance
    ] + sorted(saving, key=lambda offer: offer.tokens)


def _by_effects(outcome: Outcome, target: int, steps: int) -> Iterator[Offer]:
    sheet, before = outcome.sheet, outcome.roll
    short, own_points = target - before.bonus, own_purse(sheet, before).points
    for effect in sheet.effects:
        if steps < limits.STEPS_PER_EFFECT:
            return
        if not _is_helpful(sheet, before, effect):
            continue
        steps -= limits.STEPS_PER_EFFECT
        if not _is_usable(sheet, before, effect):
            continue
        applied = as_applied(effect)
        roll = before.model_copy(update={"effects": (*before.effects, applied)})
        spendable = tokens_after(sheet, effect) - roll.credited
        purse = own_purse(sheet, roll)._replace(spendable=spendable)
        found = []
        for using in other_dice(sheet, before) if effect.needs_a_die else [None]:
            prospect, standing = _next_die(sheet, roll, with_die(effect, using))
            needed = short + roll.dc_from(applied) - standing - roll.bonus_from(applied)
            dice = applied.dice(sheet.all_dice)
            prospect = prospect._replace(points=purse.points, extra_dice=dice)
            if needed >= limits.ODDS_TOTAL // 2 or (work := steps_for(prospect, needed)) > steps:
                continue
            steps -= work
            chance, points = best_chance(prospect, needed)
            if touches_a_check(effect) or points > own_points:  # Or else its tokens add nothing.
                more = purse.cost(points)
                found.append(Offer("effect", effect.name, effect.price, chance, more, using))
        yield from sorted(found, key=lambda offer: (-offer.chance, offer.more))[:1]


def _is_helpful(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    is_to_hand = effect.when != "always" and effect.uses_left != 0
    if not effect.is_for_its_holder or any(rule.closes_roll for rule in effect.rules):
        return False
    if not (is_to_hand and effect.touches(sheet.covering(roll.check))):
        return False
    if any(rule.may_rescue for rule in effect.rules):
        return True
    applied = as_applied(effect)
    dice = applied.dice(sheet.all_dice)
    return applied.bonus - applied.dc + sum(max(size, -1) for size in dice) > 0


def _is_usable(sheet: Sheet, roll: Roll, effect: Effect) -> bool:
    return (
        roll.extra_dice_thrown + len(as_applied(effect).dice(sheet.all_dice)) <= limits.EXTRA_DICE
        and not why_not_on(sheet, roll, effect)
        and effect is find_effect(sheet, effect.name, roll.check)
    )


def _next_die(sheet: Sheet, roll: Roll, effect: Effect) -> tuple[Prospect, int]:
    """The die in play once the effect is invoked, and the sum that stands beside it."""
    *earlier, last = with_last_face(roll, effect).chain
    size, standing = last.size, sum(link.value for link in earlier)
    values: Weights = {last.value: 1}
    if rerolls(effect):
        setup = set_up_reroll(sheet, roll, effect)
        size, values = setup.size, first_values(setup.size, setup.roll.edge, setup.mastery)
        if other := setup.other_die:
            keep = max if setup.roll.edge == "advantage" else min
            values = Counter(keep(other.value, face + setup.mastery) for face in range(1, size + 1))
        roll, standing = setup.roll, setup.roll.sheet_bonus - roll.sheet_bonus
    elif gives_advantage(effect):
        values = Counter(max(last.face, face) + last.mastery for face in range(1, size + 1))
    return Prospect(sheet.ruleset, size, values, 0, roll.may_blow_up, (), roll.is_plain), standing


def _by_friends(outcome: Outcome, friends: Iterable[Sheet]) -> Iterator[Offer]:
    """Each one's cheapest way to a pass, and to avoiding an injury where that costs otherwise."""
    aims = aims_of(outcome) if outcome.roll.chain else []
    for friend in friends:
        can_pay = friend.tokens and friend.can_act
        if not (can_pay and (purse := friends_purse(outcome.sheet, outcome.roll, friend))):
            continue
        spends = spends_for(aims, purse)
        best = next((s for s in spends if s.chance and s.goal != "avoid-injury"), None)
        if best and best.chance:
            yield Offer("friend", friend.name, best.tokens, best.chance, best.more)
        for spend in (s for s in spends if s.goal == "avoid-injury"):
            if not (best and best.chance == 1 and best.tokens + best.more == spend.tokens):
                chance = spend.chance or Fraction(0)
                yield Offer("friend", friend.name, spend.tokens, chance, avoids_injury=True)
