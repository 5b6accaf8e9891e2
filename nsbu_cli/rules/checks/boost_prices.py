"""What a point of boost costs each payer, and how many points a roll needs to reach a goal."""

from typing import Literal, NamedTuple

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.rules.checks.resolver import Outcome
from nsbu_cli.rules.checks.stress_and_injuries import require_can_act
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet

SpendGoal = Literal["pass", "blow-up", "avoid-injury"]
SPEND_GOALS: tuple[SpendGoal, ...] = ("avoid-injury", "pass", "blow-up")


class Payer(NamedTuple):
    """One character's spendable tokens and price per point of boost, for one roll."""

    owner: str
    spendable: int
    price: int
    # At half price: the full price of the points bought so far.
    half_price_total: int | None = None
    fee: int = 0  # The price of the effect that sets `price`, paid on top of the points.

    @property
    def affordable_points(self) -> int:
        return self.points_for(self.spendable)

    def points_for(self, tokens: int) -> int:
        tokens = max(0, tokens - self.fee)
        worth = tokens if self.half_price_total is None else 2 * tokens + self.half_price_total % 2
        return worth // self.price

    def cost(self, points: int) -> int:
        """Return the price in tokens. At half price, a roll's spends are rounded up together."""
        full = points * self.price
        due = full if self.half_price_total is None else (full + 1 - self.half_price_total % 2) // 2
        return self.fee + due


def roller_as_payer(sheet: Sheet, roll: Roll) -> Payer:
    """Return the roller as a payer. An injury from this same roll does not raise the price."""
    price = sheet.ruleset.price_with_injury(sheet.ruleset.tokens_per_point, roll.injury_before)
    halved = roll.halved if any(term.rule.halves_price for term in roll.terms) else None
    return Payer(sheet.name, sheet.tokens - roll.credited, price, halved)


def friend_as_payer(sheet: Sheet, roll: Roll, friend: Sheet) -> Payer | None:
    """Return a friend as a payer for this roll, or None if the rules allow no helping."""
    if discount := _best_discount(sheet, roll, friend):
        return _discounted_payer(friend, discount)
    price = sheet.ruleset.help_per_point
    if price is None:
        return None
    return Payer(friend.name, friend.tokens, friend.ruleset.price_with_injury(price, friend.injury))


def charge_helper(sheet: Sheet, roll: Roll, friend: Sheet, cost: int) -> Sheet:
    """The friend's sheet after paying `cost`, which takes one use of any discount."""
    used, effects = _best_discount(sheet, roll, friend), []
    for effect in friend.effects:
        if effect is not used:
            effects.append(effect)
        elif effect.until != "roll":
            is_counted = effect.uses is not None and not effect.is_prepaid
            effects.append(effect._replace(armed=False, used=effect.used + is_counted))
    return friend.changed(tokens=friend.tokens - cost, effects=effects)


def _best_discount(sheet: Sheet, roll: Roll, friend: Sheet) -> Effect | None:
    usable = [
        effect
        for effect in friend.help_discounts
        if effect.when == "always" or effect.armed
        if effect.applies_to(sheet.names_matching_check(roll.check))
        and (effect.is_prepaid or effect.uses_left != 0)
        if not effect.price or _discounted_payer(friend, effect).affordable_points
    ]
    return min(usable, key=lambda effect: _discounted_payer(friend, effect).cost(1), default=None)


def _discounted_payer(friend: Sheet, discount: Effect) -> Payer:
    price = friend.ruleset.price_with_injury(discount.help_price or 0, friend.injury)
    fee = 0 if discount.is_prepaid else discount.price
    return Payer(friend.name, friend.tokens, price, fee=fee)


def payer_for(outcome: Outcome, friend: Sheet | None = None) -> Payer:
    """Return the roller, or this friend, as a payer. Raise a Refusal if the friend cannot help."""
    sheet = outcome.sheet
    if friend is None:
        return roller_as_payer(sheet, outcome.roll)
    if payer := friend_as_payer(sheet, outcome.roll, friend):
        require_can_act(friend)
        return payer
    if "help_per_point" in sheet.differing_house_rules:
        message = f"A house rule stops others from paying for {sheet.name}'s rolls."
        raise Refusal(message, ErrorCode.OTHER_GAME)
    raise sheet.ruleset.missing_feature_error("helping")


def points_short(outcome: Outcome, goal: SpendGoal) -> int | None:
    """How far the roll is from a goal, or None if it has reached it or has no such goal."""
    roll, verdict, rules = outcome.roll, outcome.verdict, outcome.sheet.ruleset
    if goal == "blow-up":
        return roll.points_to_blow_up(rules)
    if verdict.target is None or verdict.passed:
        return None
    if goal == "avoid-injury":
        if outcome.sheet.injury == roll.injury_before:
            return None
        if not rules.injury_level(roll.injury_before).last_stand:
            return verdict.missed_by - rules.injury_margin + 1
    if (room := roll.room_to_boost) is not None:  # A 20 always passes, and a 1 never does.
        return min(room, max(1, verdict.target - roll.total))
    return verdict.target - roll.total


def boost_for_goal(outcome: Outcome, goal: SpendGoal) -> int | None:
    """The boost to the last die that is sure to reach a goal, if there is one."""
    short, headroom = points_short(outcome, goal), points_short(outcome, "blow-up")
    if short is None or headroom is None:
        return short
    # A boost stops at the blow-up, but the die that follows shows at least 1.
    return min(short, headroom) if short <= headroom + 1 else None
