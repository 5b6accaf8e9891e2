"""What a point of boost costs each payer, and how many they can buy."""

from typing import NamedTuple

from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.roll import Roll
from nsbu_cli.rules.sheets.sheet import Sheet
from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal, way


class Purse(NamedTuple):
    """What one character can put into one roll."""

    owner: str
    spendable: int
    price: int
    halved: int | None = None  # At half price: the full price of what is already bought so.

    @property
    def points(self) -> int:
        return self.points_for(self.spendable)

    def points_for(self, tokens: int) -> int:
        return (tokens if self.halved is None else 2 * tokens + self.halved % 2) // self.price

    def cost(self, points: int) -> int:
        """At half price, the total of a roll's spends is rounded up once."""
        full = points * self.price
        return full if self.halved is None else (full + 1 - self.halved % 2) // 2


def own_purse(sheet: Sheet, roll: Roll) -> Purse:
    """An injury that the roll itself caused does not raise the price."""
    price = sheet.ruleset.price(sheet.ruleset.tokens_per_point, roll.injury_before)
    halved = roll.halved if roll.terms_of("half-price") else None
    return Purse(sheet.name, sheet.tokens - roll.credited, price, halved)


def friends_purse(sheet: Sheet, roll: Roll, friend: Sheet) -> Purse | None:
    """None where friends cannot pay."""
    prices = [effect.total("help-price") for effect in _discounts(sheet, roll, friend)]
    price = min(prices, default=sheet.ruleset.help_per_point)
    if price is None:
        return None
    return Purse(friend.name, friend.tokens, friend.ruleset.price(price, friend.injury))


def after_helping(sheet: Sheet, roll: Roll, friend: Sheet, cost: int) -> Sheet:
    """A discount that was invoked lasts for one payment."""
    used = _discounts(sheet, roll, friend)
    effects = [
        effect._replace(armed=False) if effect in used else effect
        for effect in friend.effects
        if not (effect in used and effect.until == "roll")
    ]
    return friend.changed(tokens=friend.tokens - cost, effects=effects)


def too_few_tokens(shortage: str, owner: str, missing: int) -> Refusal:
    return Refusal(
        f"{shortage}\nTokens are earned by failing checks, or the GM can award them.",
        "too-few-tokens",
        way("award", owner, amount=min(missing, limits.TOKENS.high)),
    )


def _discounts(sheet: Sheet, roll: Roll, friend: Sheet) -> list[Effect]:
    return [
        effect
        for effect in friend.effects
        if "help-price" in effect.kinds
        and (effect.when == "always" or effect.armed)
        and effect.touches(roll.check, sheet.die_of)
    ]
