"""The ways out of a roll, in words, as every front end offers them."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby, islice
from typing import NamedTuple

from nsbu_cli.actions.framework.results import Character, FollowUp, RollResult
from nsbu_cli.common.name_matching import easy_word
from nsbu_cli.common.requests import Request, request
from nsbu_cli.common.text_formatting import counted, listed
from nsbu_cli.rules.effects.applying_to_rolls import effect_spellings, find_effect
from nsbu_cli.rules.games.die_sizes import next_size
from nsbu_cli.rules.odds.useful_spends import Offer, Spend
from nsbu_cli.views.phrases import effect_words, percent, save_words

_OFFERS_OF_A_KIND = 3


class Choice(NamedTuple):
    """A way out of a roll: what it promises, and the request that takes it."""

    words: str
    step: Request
    character: Character
    is_due: bool = False  # Whether it is still to be done after another choice is taken.


def choices_for(roll: RollResult) -> list[Choice]:
    """The roller's spends, then the best few effects and friends."""
    kinds = groupby(roll.offers, lambda offer: (offer.kind, offer.avoids_injury))
    best = [offer for _, same in kinds for offer in islice(same, _OFFERS_OF_A_KIND)]
    return spend_choices(roll) + [offer_choice(roll, offer) for offer in best] + hit_choices(roll)


def hit_choices(roll: RollResult) -> list[Choice]:
    """The effects that could add to a hit, unless it has felled its target already."""
    sheet, handle, record = roll.character.sheet, roll.character.handle, roll.record
    if not (record.is_attack and record.passed and sheet.effects) or record.fells or roll.is_closed:
        return []
    from nsbu_cli.rules.effects.invoking import usable_after_a_hit  # Most rolls need none of it.

    return [
        Choice(
            f"{effect.name}: {effect_words(effect._replace(on=()))}",
            request("invoke", handle, name=easy_word(effect.name, effect_spellings(sheet))),
            roll.character,
        )
        for effect in usable_after_a_hit(sheet, roll.outcome.roll)
    ]


def due_choices(follow_ups: Iterable[FollowUp]) -> list[Choice]:
    def words(due: FollowUp) -> str:
        why = f"to keep {due.cause}" if due.is_to_keep else f"against {due.cause}"
        return f"{save_words(due.save)}, {why}"

    return [Choice(words(due), due.step, due.character, is_due=True) for due in follow_ups]


def offer_choice(roll: RollResult, offer: Offer) -> Choice:
    sheet, handle = roll.character.sheet, roll.character.handle
    sure = offer.chance == 1 and not offer.more
    chance = "pass (100%)" if sure else _chance_words(offer.chance, offer.more)
    if offer.kind == "friend":
        chance = "avoid the injury" if offer.avoids_injury else chance
        step = request("spend", handle, amount=offer.tokens, friend=roll.helpers[offer.name].handle)
        return Choice(f"{offer.name} pays {offer.tokens}: {chance}", step, roll.character)
    effect = find_effect(sheet, offer.name, roll.record.check)
    terms = [effect.text or effect._replace(on=()).meaning]
    terms += [counted(offer.tokens, "token")] if offer.tokens else []
    step = request("invoke", handle, name=easy_word(offer.name, effect_spellings(sheet)))
    if offer.using:
        step, terms = step.giving(using=offer.using), [*terms, f"using {offer.using}"]
    return Choice(f"{offer.name} ({', '.join(terms)}): {chance}", step, roll.character)


def spend_choices(roll: RollResult) -> list[Choice]:
    """Goals that cost the same are one spend, and so one choice."""
    return [
        Choice(
            f"{counted(tokens, 'token')}: {_promise(roll, [*same])}",
            spend_step(roll, tokens),
            roll.character,
        )
        for tokens, same in groupby(roll.options, lambda option: option.tokens)
    ]


def choices_after(roll: RollResult, *, with_criticals: bool = False) -> list[Choice]:
    """Of a contest, only the side that is losing gets any."""
    sides = (side for side in roll.sides if not (side.record.against and side.passed))
    picks = [pick for side in roll.sides if with_criticals for pick in critical_choices(side)]
    own = [choice for side in sides for choice in choices_for(side)]
    return own + picks + due_choices(roll.follow_ups)


def critical_choices(roll: RollResult) -> list[Choice]:
    """The GM picks what a critical brings. These are the usual picks."""
    who = roll.character.handle
    if not roll.critical or roll.record.is_attack:
        return []
    if not roll.passed:
        setback = request("gain", who, name="Setback", does="dc +2", until="roll")
        return [Choice("GM's pick, a harder next roll", setback, roll.character)]
    opening = request("gain", who, name="Opening", does="dc -2", until="roll")
    easier = Choice("GM's pick, an easier next roll", opening, roll.character)
    token = Choice("GM's pick, a token", request("award", who, amount=1), roll.character)
    return [easier] if roll.record.villain else [easier, token]


def group_choices(roll: RollResult) -> list[Choice]:
    """In a group only those who failed get any, to keep the list short."""
    own = roll._replace(offers=tuple(offer for offer in roll.offers if offer.kind == "effect"))
    ways_out = choices_for(own) if roll.passed is False else hit_choices(own)
    return ways_out + due_choices(roll.follow_ups)


def numbered_in_json(roll: RollResult) -> list[Choice]:
    """Every option, then every offer, and then every follow-up, as a program counts them."""
    spends = [
        Choice(each.goal, spend_step(roll, each.tokens), roll.character) for each in roll.options
    ]
    offers = [offer_choice(roll, offer) for offer in roll.offers]
    return spends + offers + due_choices(roll.follow_ups)


def spend_step(roll: RollResult, tokens: int) -> Request:
    friend = roll.friend.handle if roll.friend else None
    return request("spend", roll.character.handle, amount=tokens, friend=friend)


def _promise(roll: RollResult, same: Sequence[Spend]) -> str:
    goals, chance = {option.goal for option in same}, same[0].chance
    blow_up = roll.character.sheet.ruleset.words.blow_up
    size = roll.outcome.roll.chain[-1].size
    following = f"a d{next_size(size)}" if next_size(size) > size else f"another d{size}"
    gains = {
        "blow-up": f"{blow_up} to {following}",
        "pass": "pass",
        "avoid-injury": "avoid the injury",
    }
    promise = listed(gain for goal, gain in gains.items() if goal in goals)
    if roll.outcome.roll.ruling is False:
        return f"{promise}, but still fail, as the GM has ruled"
    if chance is None or roll.passed:
        return promise
    if "pass" in goals:
        return f"{promise} (100%)"
    if chance == 0 and "blow-up" not in goals:
        return f"{promise}, but still fail"
    return f"{promise}, then {_chance_words(chance, same[0].more)}"


def _chance_words(chance: Fraction, more: int) -> str:
    return f"{percent(chance)} to pass" + (f", spending up to {more} more" if more else "")
