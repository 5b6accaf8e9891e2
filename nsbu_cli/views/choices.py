"""The ways out of a roll, in words, as every front end offers them."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from nsbu_cli.referee.results import RollResult
from nsbu_cli.rules.games.ladder import next_size
from nsbu_cli.rules.odds.advice import Spend
from nsbu_cli.views.phrases import percent
from nsbu_cli.words.errors import WayOut, way
from nsbu_cli.words.text import counted, listed


class Choice(NamedTuple):
    words: str
    step: WayOut


def choices_for(roll: RollResult) -> list[Choice]:
    """Goals that cost the same are one spend, and so one choice."""
    return [
        Choice(f"{counted(tokens, 'token')}: {_promise(roll, [*same])}", spend_step(roll, tokens))
        for tokens, same in groupby(roll.options, lambda option: option.tokens)
    ]


def group_choices(roll: RollResult) -> list[Choice]:
    """In a group only those who failed get any, to keep the list short."""
    return choices_for(roll) if roll.passed is False else []


def spend_step(roll: RollResult, tokens: int) -> WayOut:
    friend = roll.friend.handle if roll.friend else None
    return way("spend", roll.character.handle, amount=tokens, friend=friend)


def _promise(roll: RollResult, same: Sequence[Spend]) -> str:
    goals, chance = {option.goal for option in same}, same[0].chance
    blow_up = roll.character.sheet.ruleset.words.blow_up
    gains = {
        "blow-up": f"{blow_up} to a d{next_size(roll.outcome.roll.chain[-1].size)}",
        "pass": "pass",
        "avoid-injury": "avoid the injury",
    }
    promise = listed(gain for goal, gain in gains.items() if goal in goals)
    if chance is None or roll.passed:
        return promise
    if "pass" in goals:
        return f"{promise} (100%)"
    if chance == 0 and "blow-up" not in goals:
        return f"{promise}, but still fail"
    return f"{promise}, then {_chance_words(chance, same[0].more)}"


def _chance_words(chance: Fraction, more: int) -> str:
    return f"{percent(chance)} to pass" + (f", spending up to {more} more" if more else "")
