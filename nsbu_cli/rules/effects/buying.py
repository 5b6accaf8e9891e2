"""Spending tokens on abilities, tools and skills."""

from collections.abc import Sequence
from contextlib import suppress

from nsbu_cli.common import limits
from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Misuse, Refusal, Wording
from nsbu_cli.common.name_matching import easy_word, slug, valid_name, valid_slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import counted, listed, quoted
from nsbu_cli.common.value_parsing import whole_number
from nsbu_cli.rules.checks.boost_prices import too_few_tokens
from nsbu_cli.rules.effects.gaining_and_losing import (
    EffectOptions,
    already_held,
    catalogue_of,
    effect_for,
    gain,
    listing_for,
    missing_step,
    near_miss,
    suite_level,
)
from nsbu_cli.rules.games.catalogue import Listing
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.field_types import Purchase, read_kind
from nsbu_cli.rules.sheets.sheet import Sheet


def buy_name(sheet: Sheet, name: str, kind: str, cost: int) -> Sheet:
    """Buy a new skill, or record a purchase that has a name and no effect."""
    require_purchases(sheet)
    kind, cost = read_kind(kind), whole_number(cost, limits.TOKENS, "the cost")
    if cost > sheet.tokens:
        held = counted(sheet.tokens, sheet.ruleset.words.token)
        shortage = f"{sheet.name} has {held}, not {cost}."
        raise too_few_tokens(shortage, sheet.name, cost - sheet.tokens)
    skills = sheet.skills
    if kind == "skill":
        if (skill := valid_slug(name)) in sheet.die_of:
            message = f"{sheet.name} already has {skill}."
            raise Refusal(message, Code.NAME_TAKEN, request("show", sheet.name))
        skills = (*sheet.all_dice, skill)
    return sheet.changed(
        skills=skills,
        tokens=sheet.tokens - cost,
        purchases=[*sheet.purchases, {"name": valid_name(name), "kind": kind, "cost": cost}],
    )


def buy(
    buyers: Sequence[Sheet],
    party: Sequence[Sheet],
    name: str,
    cost: int | None,
    described: EffectOptions,
    *,
    as_group: bool = False,
) -> list[Sheet]:
    """The buyers' sheets after a purchase. The dice of the `party` decide which suites are open."""
    if is_bare(cost, described) and cost is not None and not as_group:
        return [buy_name(sheet, name, described.get("kind") or "ability", cost) for sheet in buyers]
    known = listing_for(buyers[0], name) if not described.get("does") else None
    if cost is None and not (known and known.cost is not None):
        near = near_miss(buyers[0], name) if buyers[0].ruleset.has_purchases else None
        guess = f" Or did you mean {near}?" if near else ""
        message = "Give the GM's price for {typed} with {cost}.{guess}"
        raise Misuse(Wording(message, typed=quoted(name), guess=guess))
    wanted = [effect_for(sheet, name, described, party) for sheet in buyers]
    held = [already_held(sheet, effect) for sheet, (effect, _) in zip(buyers, wanted, strict=True)]
    if all(held) and held[0]:
        raise Refusal(f"{buyers[0].name} already has {held[0].name}.", Code.NAME_TAKEN)
    listing = wanted[0][1]
    for sheet, (effect, _) in zip(buyers, wanted, strict=True):
        if listing and (refusal := missing_step(sheet, listing, effect)):
            raise refusal
    _require_open(listing, [sheet for sheet in party if sheet.rules == buyers[0].rules])
    if as_group and listing and listing.cost_for_all:
        shares = _pooled(buyers, listing.cost_for_all if cost is None else cost)
    else:
        listed_cost = (listing and listing.cost) or 0
        each = listed_cost if cost is None else cost
        shares = [0 if owned else each for owned in held]
    return [
        sheet if owned and not share else _bought(sheet, effect, share)
        for sheet, (effect, _), share, owned in zip(buyers, wanted, shares, held, strict=True)
    ]


def is_bare(cost: int | None, described: EffectOptions) -> bool:
    """Whether a purchase gives only a price and a kind, and nothing about what it does."""
    given = {key for key, value in described.items() if value is not None}
    return cost is not None and given <= {"kind"} and described.get("kind") != "condition"


def affordable(sheet: Sheet, party: Sequence[Sheet]) -> list[Listing]:
    """The entries of the catalogue that this character could buy now."""
    level = suite_level(other for other in party if other.rules == sheet.rules)
    held = {effect.name for effect in sheet.effects}
    return [
        listing
        for listing in catalogue_of(sheet).listings.values()
        if listing.cost is not None and listing.cost <= sheet.tokens and listing.opens_at <= level
        if (skills_open_to(sheet, listing) if listing.pick else listing.name not in held)
    ]


def skills_open_to(sheet: Sheet, listing: Listing) -> list[str]:
    """The skills that this character could take an entry for, where it is for one."""
    wanted = (Effect(listing.name, on=(skill,)) for skill in sheet.all_dice)
    return [
        e.on[0] for e in wanted if not (already_held(sheet, e) or missing_step(sheet, listing, e))
    ]


def waking(sheet: Sheet, purchase: Purchase) -> Request | None:
    """The step that turns a purchase that is only a name into an effect."""
    if purchase.kind == "skill" or any(slug(e.name) == slug(purchase.name) for e in sheet.effects):
        return None
    with suppress(Refusal):
        if listing := listing_for(sheet, purchase.name, whole=True):
            listings = catalogue_of(sheet).listings
            held = (listings[effect.name] for effect in sheet.effects if effect.name in listings)
            if any(listing.name in (each.name, *each.replaces) for each in held):
                return None
            skill = easy_word(next(iter(sheet.all_dice))) if listing.pick else None
            return request("gain", sheet.name, name=easy_word(listing.name), on=skill)
    return request(
        "gain", sheet.name, name=purchase.name, kind=purchase.kind, does="dc -2", when="invoked"
    )


def require_purchases(sheet: Sheet) -> None:
    if not sheet.ruleset.has_purchases:
        raise sheet.ruleset.lacks("purchases: tokens buy only boosts to a roll")


def _bought(sheet: Sheet, effect: Effect, cost: int) -> Sheet:
    kind = "tool" if effect.kind == "tool" else "ability"
    return gain(buy_name(sheet, effect.name, kind, cost), effect)


def _require_open(listing: Listing | None, party: Sequence[Sheet]) -> None:
    if listing and suite_level(party) < listing.opens_at:
        short = [sheet.name for sheet in party if suite_level([sheet]) < listing.opens_at]
        raise Refusal(
            f"{listing.suite} opens once every hero present has a d{listing.opens_at}. "
            f"Not there yet: {listed(short) or 'anyone'}.",
            Code.LOCKED,
        )


def _pooled(buyers: Sequence[Sheet], cost: int) -> list[int]:
    """A token at a time, from whoever holds most."""
    left = [sheet.tokens for sheet in buyers]
    if sum(left) < whole_number(cost, limits.TOKENS, "the cost"):
        shortage = f"Together they have {counted(sum(left), 'token')}, not {cost}."
        raise too_few_tokens(shortage, buyers[0].name, cost - sum(left))
    for _ in range(cost):
        left[left.index(max(left))] -= 1
    return [sheet.tokens - kept for sheet, kept in zip(buyers, left, strict=True)]
