"""Spending tokens on abilities, tools and skills."""

from collections.abc import Sequence
from contextlib import suppress

from nsbu_cli.common import limits
from nsbu_cli.common.errors import ErrorCode, MessageTemplate, Refusal, UsageError
from nsbu_cli.common.name_matching import parse_name, parse_slug, shell_safe_name, slug
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_count, format_subject, quoted
from nsbu_cli.common.value_parsing import parse_int_in_range
from nsbu_cli.rules.effects.applying_to_rolls import too_few_tokens_error
from nsbu_cli.rules.effects.gaining_and_losing import (
    EffectOptions,
    build_effect,
    catalogue_of,
    find_catalogue_entry,
    find_same_or_better_effect,
    gain,
    missing_prerequisite_error,
    suggest_catalogue_name,
    suite_unlock_die_size,
)
from nsbu_cli.rules.games.catalogue import CatalogueEntry
from nsbu_cli.rules.sheets.effects import Effect
from nsbu_cli.rules.sheets.field_types import Purchase, parse_purchase_kind
from nsbu_cli.rules.sheets.sheet import Sheet


def _record_purchase(sheet: Sheet, name: str, kind: str, cost: int) -> Sheet:
    """Buy a new skill, or record a purchase that has a name and no effect."""
    require_purchases(sheet)
    kind, cost = parse_purchase_kind(kind), parse_int_in_range(cost, limits.TOKENS, "the cost")
    if cost > sheet.tokens:
        held = format_count(sheet.tokens, sheet.ruleset.terminology.token)
        shortage = f"{sheet.name} has {held}, not {cost}."
        raise too_few_tokens_error(shortage, sheet.name, cost - sheet.tokens)
    skills = sheet.skills
    if kind == "skill":
        if (skill := parse_slug(name)) in sheet.die_by_check:
            message = f"{sheet.name} already has {skill}."
            raise Refusal(message, ErrorCode.NAME_TAKEN, request("show", sheet.name))
        skills = (*sheet.all_dice, skill)
    return sheet.changed(
        skills=skills,
        tokens=sheet.tokens - cost,
        purchases=[*sheet.purchases, {"name": parse_name(name), "kind": kind, "cost": cost}],
    )


def buy(
    buyers: Sequence[Sheet],
    party: Sequence[Sheet],
    name: str,
    cost: int | None,
    options: EffectOptions,
    *,
    as_group: bool = False,
    is_free: bool = False,
) -> list[Sheet]:
    """Return the buyers' sheets after a purchase. The dice of the `party` unlock suites."""
    # With only a price and a kind, nothing says what it does, so only its name is recorded.
    given = {key for key, value in options.items() if value is not None}
    kind = options.get("kind") or "ability"
    if cost is not None and given <= {"kind"} and kind != "condition" and not as_group:
        return [_record_purchase(sheet, name, kind, cost) for sheet in buyers]
    listed = find_catalogue_entry(buyers[0], name) if not options.get("does") else None
    if cost is None and not (listed and listed.cost is not None):
        near = suggest_catalogue_name(buyers[0], name) if buyers[0].ruleset.has_purchases else None
        guess = f" Or did you mean {near}?" if near else ""
        message = "Give the GM's price for {typed} with {cost}.{guess}"
        raise UsageError(MessageTemplate(message, typed=quoted(name), guess=guess))
    effects, entries = zip(*(build_effect(s, name, options, party) for s in buyers), strict=True)
    entry, held = entries[0], [*map(find_same_or_better_effect, buyers, effects)]
    if all(held) and held[0]:
        raise Refusal(f"{buyers[0].name} already has {held[0].name}.", ErrorCode.NAME_TAKEN)
    for sheet, effect in zip(buyers, effects, strict=True):
        if entry and (refusal := missing_prerequisite_error(sheet, entry, effect)):
            raise refusal
    _require_suite_unlocked(entry, [sheet for sheet in party if sheet.rules == buyers[0].rules])
    if is_free:  # A starting pick, which is not recorded as a purchase.
        return [*map(gain, buyers, effects)]
    if as_group and entry and entry.cost_for_all:
        shares = _split_cost(buyers, entry.cost_for_all if cost is None else cost)
    else:
        listed_cost = (entry and entry.cost) or 0
        each = listed_cost if cost is None else cost
        shares = [0 if owned else each for owned in held]
    return [
        sheet if owned and not share else _buy_effect(sheet, effect, share)
        for sheet, effect, share, owned in zip(buyers, effects, shares, held, strict=True)
    ]


def affordable_entries(sheet: Sheet, party: Sequence[Sheet]) -> list[CatalogueEntry]:
    """The entries of the catalogue that this character could buy now."""
    level = suite_unlock_die_size(other for other in party if other.rules == sheet.rules)
    held = {effect.name for effect in sheet.effects}
    return [
        entry
        for entry in catalogue_of(sheet).entries.values()
        if entry.cost is not None and entry.cost <= sheet.tokens and entry.unlock_die_size <= level
        if (eligible_skills(sheet, entry) if entry.needs_skill_choice else entry.name not in held)
    ]


def free_picks(sheet: Sheet) -> int:
    """How many of a new hero's free abilities are still to be chosen."""
    catalogue = catalogue_of(sheet)
    held = (catalogue.entries.get(effect.name) for effect in sheet.effects)
    gained = sum(1 + len(e.replaces) for e in held if e and e.cost is not None and not e.suite)
    bought = (catalogue.entries.get(each.name) for each in sheet.purchases)
    paid = sum(not entry.suite for entry in bought if entry)
    return max(0, catalogue.starting_picks - max(0, gained - paid))


def free_entries(sheet: Sheet) -> list[CatalogueEntry]:
    """The entries that this character could take now as a free pick."""
    if not free_picks(sheet):
        return []
    affordable = affordable_entries(sheet.changed(tokens=limits.TOKENS.high), [sheet])
    return [entry for entry in affordable if not entry.suite]


def eligible_skills(sheet: Sheet, entry: CatalogueEntry) -> list[str]:
    """Return the skills for which this character could buy an entry that applies to one skill."""
    wanted = (Effect(entry.name, on=(skill,)) for skill in sheet.all_dice)
    return [
        e.on[0]
        for e in wanted
        if not (find_same_or_better_effect(sheet, e) or missing_prerequisite_error(sheet, entry, e))
    ]


def request_to_add_mechanics(sheet: Sheet, purchase: Purchase) -> Request | None:
    """Return the suggested request that turns a name-only purchase into an effect, if any."""
    if purchase.kind == "skill" or any(slug(e.name) == slug(purchase.name) for e in sheet.effects):
        return None
    with suppress(Refusal):
        if entry := find_catalogue_entry(sheet, purchase.name, whole=True):
            entries = catalogue_of(sheet).entries
            held = (entries[effect.name] for effect in sheet.effects if effect.name in entries)
            if any(entry.name in (each.name, *each.replaces) for each in held):
                return None
            first_die = next(iter(sheet.all_dice))
            skill = shell_safe_name(first_die) if entry.needs_skill_choice else None
            return request("gain", sheet.name, name=shell_safe_name(entry.name), on=skill)
    return request(
        "gain", sheet.name, name=purchase.name, kind=purchase.kind, does="dc -2", when="invoked"
    )


def require_purchases(sheet: Sheet) -> None:
    if not sheet.ruleset.has_purchases:
        raise sheet.ruleset.missing_feature_error("purchases: tokens buy only boosts to a roll")


def _buy_effect(sheet: Sheet, effect: Effect, cost: int) -> Sheet:
    kind = "tool" if effect.kind == "tool" else "ability"
    return gain(_record_purchase(sheet, effect.name, kind, cost), effect)


def _require_suite_unlocked(entry: CatalogueEntry | None, party: Sequence[Sheet]) -> None:
    if entry and suite_unlock_die_size(party) < entry.unlock_die_size:
        short = [s.name for s in party if suite_unlock_die_size([s]) < entry.unlock_die_size]
        rule = f"{entry.suite} is unlocked when every hero present has a d{entry.unlock_die_size}."
        who = f"{format_subject(short, 'does', 'do')} not have one" if short else "No hero is here"
        raise Refusal(f"{rule} {who} yet.", ErrorCode.LOCKED)


def _split_cost(buyers: Sequence[Sheet], cost: int) -> list[int]:
    """Split a cost among buyers, taking one token at a time from whoever has the most."""
    left = [sheet.tokens for sheet in buyers]
    if sum(left) < parse_int_in_range(cost, limits.TOKENS, "the cost"):
        shortage = f"Together they have {format_count(sum(left), 'token')}, not {cost}."
        raise too_few_tokens_error(shortage, buyers[0].name, cost - sum(left))
    for _ in range(cost):
        left[left.index(max(left))] -= 1
    return [sheet.tokens - kept for sheet, kept in zip(buyers, left, strict=True)]
