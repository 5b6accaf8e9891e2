"""What a point of boost costs each payer, and how many they can buy."""

from typing import NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import ErrorCode
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.requests import request
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet


class Payer(NamedTuple):
    """One character's spendable tokens and price per point of boost, for one roll."""

    owner: str
    spendable: int
    price: int
    half_price_total: int | None = (
        None  # At half price: the full price of the points bought so far.
    )
    fee: int = 0  # The price of the effect that sets `price`, paid on top of the points.

    @property
    def affordable_points(self) -> int:
        return self.points_for(self.spendable)

    def points_for(self, tokens: int) -> int:
        tokens = max(0, tokens - self.fee)
        return (
            tokens if self.half_price_total is None else 2 * tokens + self.half_price_total % 2
        ) // self.price

    def cost(self, points: int) -> int:
        """Return the price in tokens. At half price, a roll's spends are rounded up together."""
        full = points * self.price
        return self.fee + (
            full if self.half_price_total is None else (full + 1 - self.half_price_total % 2) // 2
        )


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


def too_few_tokens_error(shortage: str, owner: str, missing: int) -> Refusal:
    """Return the error for too few tokens, which suggests that the GM award the difference."""
    return Refusal(
        f"{shortage}\nTokens are earned by failing checks, or the GM can award them.",
        ErrorCode.TOO_FEW_TOKENS,
        request("award", owner, amount=min(missing, limits.TOKENS.high)),
    )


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
