"""What an effect does, term by term: 'dc -3', 'bonus 1d4', 'reroll'."""

import re
from functools import lru_cache
from typing import NamedTuple

from nsbu_cli.words import limits
from nsbu_cli.words.errors import Refusal
from nsbu_cli.words.names import own_spellings, slug, unknown, valid_slug
from nsbu_cli.words.text import plain_text, quoted
from nsbu_cli.words.values import whole_number, with_plain_minus

_NUMBERS = {
    "dc": limits.BONUS,
    "bonus": limits.BONUS,
    "earn": limits.TOKENS_PER_FAILURE,
    "tokens": limits.PRICE,
    "help-price": limits.PRICE,
}
_BARE = ("advantage", "disadvantage", "reroll", "half-price", "bigger-half", "heal")
KINDS = (*_NUMBERS, "die", *_BARE)
BY_ITSELF = {"tokens", "heal", "help-price"}  # These touch no check of the holder's.
NEVER_ALWAYS = {"reroll", "tokens", "heal"}
BEFORE_THE_ROLL = {"die", "bigger-half", "disadvantage"}
_SHORT = {"adv": "advantage", "dis": "disadvantage"}
_PARTS = r"(die|[^\W\d]+(?:[ -][^\W\d]{3,})?)(?:\b|(?=\d))[ =:]*(.*)"


class Term(NamedTuple):
    kind: str
    number: int = 0
    dice: tuple[int, ...] = ()
    die: str = ""

    def __str__(self) -> str:
        if self.dice:
            return f"bonus {'-' * (self.dice[0] < 0)}{len(self.dice)}d{abs(self.dice[0])}"
        if self.kind in _NUMBERS:
            return f"dc {self.number:+}" if self.kind == "dc" else f"{self.kind} {self.number}"
        return f"{self.kind} {self.die}".strip()


@lru_cache(maxsize=1024)
def read_term(typed: str) -> Term:
    found = re.fullmatch(_PARTS, with_plain_minus(plain_text(typed, "a term")).lower())
    word, value = (slug(found[1]), found[2]) if found else (typed, "")
    kind = _SHORT.get(word, word)
    if kind not in KINDS:
        raise unknown(word, own_spellings(KINDS), "term")
    if kind == "die":
        return Term(kind, die=valid_slug(value or "?"))
    if kind in _BARE:
        if value:
            raise Refusal(f"the term {kind} stands alone, without {quoted(value)}")
        return Term(kind)
    value = re.sub(r"^([+-]) ", r"\1", value)
    if kind == "bonus" and (dice := read_dice(value)):
        return Term(kind, dice=dice)
    if kind == "dc" and value.isdigit():
        raise Refusal(f"a DC moves down or up, so write dc -{value} or dc +{value}")
    return Term(kind, whole_number(value, _NUMBERS[kind], f"the number after {kind}"))


def read_dice(typed: str) -> tuple[int, ...] | None:
    """The sizes in '2d4', negative for '-1d4'. None if this is not dice."""
    found = re.fullmatch(r"([+-]?)([1-9][0-9]{0,29})?[dD]([0-9]+)", with_plain_minus(typed))
    if not found:
        return None
    count = int(found[2] or 1)
    require_few_extra_dice(count)
    size = whole_number(found[3], limits.EXTRA_DIE_SIDES, "an extra die's size")
    return (-size if found[1] == "-" else size,) * count


def require_few_extra_dice(count: int) -> None:
    if count > limits.EXTRA_DICE:
        raise Refusal(f"A check takes at most {limits.EXTRA_DICE} extra dice.")
