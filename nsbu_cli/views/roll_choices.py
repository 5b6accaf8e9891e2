"""The choices offered after a roll: token spends, effects, help and follow-up saves."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, islice
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Character, FollowUpSave, RollResult
from nsbu_cli.common.name_matching import shell_safe_name
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import format_count, format_list
from nsbu_cli.rules.effects.applying_to_rolls import effect_spellings, find_effect
from nsbu_cli.rules.games.ruleset import next_die_size
from nsbu_cli.rules.odds.useful_spends import RescueOffer, SpendOption
from nsbu_cli.views.phrases import describe_save, format_percent

_MAX_OFFERS_PER_KIND = 3
_PACK_TACTICS = "Pack Tactics"


class Choice(NamedTuple):
    """One choice: its label, the request that carries it out, and the character it is for."""

    words: str
    step: Request
    character: Character
    is_follow_up: bool = False  # A follow-up stays on offer after another choice is taken.
    payer_words: str | None = None  # The label on the phone of the friend who would pay.


def choices_for_side(roll: RollResult) -> list[Choice]:
    """The roller's spends, then the best few effects and friends."""
    kinds = groupby(roll.offers, lambda offer: (offer.kind, offer.avoids_injury))
    best = [offer for _, same in kinds for offer in islice(same, _MAX_OFFERS_PER_KIND)]
    offers = [offer_choice(roll, offer) for offer in best]
    return spend_choices(roll) + offers + on_hit_choices(roll)


def on_hit_choices(roll: RollResult) -> list[Choice]:
    """Effects that can be added to a hit. There are none if the target is already down."""
    sheet, record = roll.character.sheet, roll.record
    if not (record.is_attack and record.passed and sheet.effects) or record.fells or roll.is_closed:
        return []
    from nsbu_cli.rules.effects.invoking import usable_on_hit_effects  # Most rolls need neither.
    from nsbu_cli.views.effect_sentences import describe_effect

    return [
        Choice(
            f"{effect.name}: {describe_effect(effect._replace(on=(), when=''))}",
            invoke_request(roll.character, effect.name),
            roll.character,
        )
        for effect in usable_on_hit_effects(sheet, roll.outcome.roll)
    ]


def invoke_request(who: Character, effect: str) -> Request:
    return request(
        "invoke", who.short_name, name=shell_safe_name(effect, effect_spellings(who.sheet))
    )


def monster_choices(roll: RollResult) -> list[Choice]:
    """For the GM: Legendary Resistance, Pack Tactics, and the reactions of a target that is hit."""
    who, record, choices = roll.character, roll.record, list[Choice]()
    left = who.sheet.features.legendary_resistance_left if who.sheet.features else 0
    if left and record.check.endswith("-save") and roll.passed is False and who.sheet.open_roll:
        step = request("legendary_resistance", who.short_name)
        choices.append(Choice(f"Legendary Resistance ({left} left): pass", step, who))
    is_unused = _PACK_TACTICS not in (*record.effects, *(offer.name for offer in roll.offers))
    has_pack = any(effect.name == _PACK_TACTICS for effect in who.sheet.effects)
    if has_pack and is_unused and record.is_attack and not roll.is_closed:
        words = f"{_PACK_TACTICS}: advantage, if an ally is next to the target"
        choices.append(Choice(words, request("invoke", who.short_name, name="pack"), who))
    target = roll.target_change.character if roll.target_change and roll.passed else None
    if target and target.sheet.features and target.sheet.can_act:
        for name in target.sheet.features.reactions:
            step = request("act", target.short_name, name=name)
            choices.append(Choice(f"{target.name} may react: {name}", step, target))
    return choices


def follow_up_choices(follow_ups: Iterable[FollowUpSave]) -> list[Choice]:
    choices = []
    for due in follow_ups:
        why = f"to keep {due.cause}" if due.is_concentration else f"against {due.cause}"
        words = f"{describe_save(due.save)}, {why}"
        choices.append(Choice(words, due.roll_request, due.character, is_follow_up=True))
    return choices


def _describe_payment(roll: RollResult, offer: RescueOffer) -> str:
    """What a friend's payment itself does, apart from any later payment."""
    if offer.avoids_injury:
        failure = "may still fail" if offer.chance else "still fail"
        return "avoid the injury" + ("" if _is_sure(offer) else f", but {failure}")
    if _is_sure(offer):
        return "pass (100%)"
    return f"{_describe_blow_up(roll)}. {_describe_later_chance(offer.chance, offer.more)}"


def _is_sure(offer: RescueOffer) -> bool:
    return offer.chance == 1 and not offer.more


def _describe_offer_chance(offer: RescueOffer) -> str:
    later = f", after paying up to {format_count(offer.more, 'more token')}" if offer.more else ""
    return "pass (100%)" if _is_sure(offer) else f"{format_percent(offer.chance)} to pass{later}"


def offer_choice(roll: RollResult, offer: RescueOffer) -> Choice:
    sheet, who = roll.character.sheet, roll.character.short_name
    if offer.kind == "friend":
        step = request(
            "spend", who, amount=offer.tokens, friend=roll.helpers[offer.name].short_name
        )
        price, result = format_count(offer.tokens, "token"), _describe_payment(roll, offer)
        words = f"{offer.name} pays {price} for {sheet.name} to {result}"
        return Choice(words, step, roll.character, payer_words=f"Pay {price} to {result}")
    chance = _describe_offer_chance(offer)
    effect = find_effect(sheet, offer.name, roll.record.check)
    terms = [effect.text or effect._replace(on=()).description]
    terms += [format_count(offer.tokens, "token")] if offer.tokens else []
    step = invoke_request(roll.character, offer.name)
    if offer.using:
        step, terms = step.giving(using=offer.using), [*terms, f"using {offer.using}"]
    return Choice(f"{offer.name} ({', '.join(terms)}): {chance}", step, roll.character)


def spend_choices(roll: RollResult) -> list[Choice]:
    """One choice for each useful number of tokens. Goals with the same cost share a choice."""
    return [
        _spend_choice(roll, tokens, _describe_spend_result(roll, [*same]))
        for tokens, same in groupby(roll.options, lambda option: option.tokens)
    ]


def choices_after_roll(roll: RollResult, *, with_criticals: bool = False) -> list[Choice]:
    """All the choices for a roll. In a contest, the winning side gets no spends or offers."""
    sides = (side for side in roll.sides if not (side.record.against and side.passed))
    picks = [pick for side in roll.sides if with_criticals for pick in critical_choices(side)]
    own = [choice for side in sides for choice in choices_for_side(side)]
    return own + picks + follow_up_choices(roll.follow_ups) + monster_choices(roll)


def critical_choices(roll: RollResult) -> list[Choice]:
    """Common rewards or setbacks for the GM to choose from after a critical."""
    who = roll.character.short_name
    if not roll.critical or roll.record.is_attack:
        return []
    if not roll.passed:
        setback = request("gain", who, name="Setback", does="dc +2", until="roll")
        return [Choice("Optional setback: raise the next roll's DC by 2", setback, roll.character)]
    opening = request("gain", who, name="Opening", does="dc -2", until="roll")
    easier = Choice("Optional reward: lower the next roll's DC by 2", opening, roll.character)
    token = Choice("Optional reward: give 1 token", request("award", who, amount=1), roll.character)
    return [easier] if roll.record.villain else [easier, token]


def group_choices(roll: RollResult) -> list[Choice]:
    """A shorter list for a group roll: spends and effects for a failure, else on-hit effects."""
    own = roll._replace(offers=tuple(offer for offer in roll.offers if offer.kind == "effect"))
    choices = choices_for_side(own) if roll.passed is False else on_hit_choices(own)
    return choices + follow_up_choices(roll.follow_ups) + monster_choices(roll)


def choices_in_json_order(roll: RollResult) -> list[Choice]:
    """Choices in the order of the JSON result: options, then offers, then follow-ups."""
    spends = [_spend_choice(roll, option.tokens, option.goal) for option in roll.options]
    offers = [offer_choice(roll, offer) for offer in roll.offers]
    return spends + offers + follow_up_choices(roll.follow_ups)


def _spend_choice(roll: RollResult, tokens: int, result: str) -> Choice:
    friend = roll.friend.short_name if roll.friend else None
    step = request("spend", roll.character.short_name, amount=tokens, friend=friend)
    return Choice(f"Spend {format_count(tokens, 'token')}: {result}", step, roll.character)


def _describe_spend_result(roll: RollResult, same: Sequence[SpendOption]) -> str:
    goals, chance = {option.goal for option in same}, same[0].chance
    gains = {"blow-up": _describe_blow_up(roll), "pass": "pass", "avoid-injury": "avoid the injury"}
    promise = format_list(gain for goal, gain in gains.items() if goal in goals)
    if roll.outcome.roll.ruling is False:
        return f"{promise}, but still fail, as the GM has ruled"
    if chance is None or roll.passed:
        return promise
    if "pass" in goals:
        return f"{promise} (100%)"
    if chance == 0 and "blow-up" not in goals:
        return f"{promise}, but still fail"
    return f"{promise}. {_describe_later_chance(chance, same[0].more)}"


def _describe_blow_up(roll: RollResult) -> str:
    size = roll.outcome.roll.chain[-1].size
    following = f"a d{next_die_size(size)}" if next_die_size(size) > size else f"another d{size}"
    return f"{roll.character.sheet.ruleset.terminology.blow_up} to {following}"


def _describe_later_chance(chance: Fraction, more: int) -> str:
    """The chance after a payment, in a sentence of its own because it may need a second one."""
    if more:
        return f"Paying up to {more} more then makes the chance to pass {format_percent(chance)}"
    return f"The chance to pass is then {format_percent(chance)}"
