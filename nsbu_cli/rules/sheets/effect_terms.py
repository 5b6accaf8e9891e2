"""The terms that an effect is made of, such as 'dc -3', 'bonus 1d4' and 'reroll'.

Each kind of term is one entry in `TERM_RULES`. Other modules ask the entry, never the name.
"""

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import Span
from nsbu_cli.common.name_matching import own_spellings, slug, unknown, valid_slug
from nsbu_cli.common.text_formatting import counted, plain_text, quoted
from nsbu_cli.common.value_parsing import whole_number, with_plain_minus
from nsbu_cli.rules.games.die_sizes import SMALLEST, die_size, next_size
from nsbu_cli.rules.sheets.damage_notation import read_damage, read_defence

Edge = Literal["advantage", "disadvantage"]
Reach = Literal["melee", "ranged", "non-attack"]
# A term may end with one of these, to be for such rolls alone.
_ONLY = {"": "", "melee": " in melee", "ranged": " at range", "non-attack": " unless attacking"}


class Timing(Enum):
    """When a term can be invoked."""

    BEFORE = auto()  # Only before the dice are thrown.
    EITHER = auto()
    AFTER = auto()  # Only on a roll that has been seen.
    BY_ITSELF = auto()  # At any time, since it changes no check of its holder's.


class Attempt(Enum):
    """How a check is attempted."""

    ROLL = auto()
    TAKE_HALF = auto()
    CHOOSE_FAILURE = auto()


class Term(NamedTuple):
    """One thing that an effect does: a kind, and the value that was written after it."""

    kind: str
    number: int = 0
    dice: tuple[int, ...] = ()  # Sizes, negative for a die that is subtracted.
    die: str = ""  # The name of one of the sheet's dice.
    text: str = ""  # Damage, healing, or a type of damage.
    only: str = ""  # One of `_ONLY`.

    @property
    def rule(self) -> "TermRule":
        return TERM_RULES[self.kind]

    @property
    def meaning(self) -> str:
        means = self.rule.means
        words = means(self) if callable(means) else means.format(value=self.rule.value.write(self))
        return words + _ONLY[self.only]

    def fits(self, reach: Reach) -> bool:
        """Whether it is for such a roll."""
        return self.only in ("", reach) and not (self.rule.is_for_attacks and reach == "non-attack")

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, self.rule.value.write(self), self.only]))


class Syntax(NamedTuple):
    """How the value after a term's name is read, and written again for a stored sheet."""

    read: Callable[[str, str], Term]  # From the kind and the text after it.
    write: Callable[[Term], str]


def _read_nothing(kind: str, text: str) -> Term:
    if text:
        raise Refusal(f"the term {kind} stands alone, without {quoted(text)}")
    return Term(kind)


def _read_number(kind: str, text: str, span: Span) -> Term:
    return Term(kind, whole_number(_closed_up(text), span, f"the number after {kind}"))


def _read_shift(kind: str, text: str) -> Term:
    if text.isdigit():
        raise Refusal(f"a DC moves down or up, so write {kind} -{text} or {kind} +{text}")
    return _read_number(kind, text, limits.BONUS)


def _read_bonus(kind: str, text: str) -> Term:
    dice = read_dice(_closed_up(text))
    return Term(kind, dice=dice) if dice else _read_number(kind, text, limits.BONUS)


def _write_bonus(term: Term) -> str:
    if not term.dice:
        return str(term.number)
    sign = "-" if term.dice[0] < 0 else ""
    return f"{sign}{len(term.dice)}d{abs(term.dice[0])}"


def _read_type(kind: str, text: str) -> Term:
    if not read_defence(text):
        raise Refusal(f"say what type of damage comes after {kind}")
    return Term(kind, text=slug(text))


def _easier_or_harder(term: Term) -> str:
    return f"{abs(term.number)} {'easier' if term.number < 0 else 'harder'}"


def _adds_or_takes(term: Term) -> str:
    bonus = _write_bonus(term)
    return f"takes {bonus[1:]} off" if bonus.startswith("-") else f"adds {bonus}"


def _closed_up(text: str) -> str:
    """'- 2' is '-2'."""
    return re.sub(r"^([+-]) ", r"\1", text)


def _number_in(span: Span) -> Syntax:
    return Syntax(lambda kind, text: _read_number(kind, text, span), lambda term: str(term.number))


_NOTHING = Syntax(_read_nothing, lambda term: "")
_SHIFT = Syntax(_read_shift, lambda term: f"{term.number:+}")
_NUMBER_OR_DICE = Syntax(_read_bonus, _write_bonus)
_A_DIE = Syntax(lambda kind, text: Term(kind, die=valid_slug(text or "?")), lambda term: term.die)
_A_SIZE = Syntax(lambda kind, text: Term(kind, die_size(text)), lambda term: f"d{term.number}")
_DAMAGE = Syntax(lambda kind, text: Term(kind, text=read_damage(text)), lambda term: term.text)
_A_TYPE = Syntax(_read_type, lambda term: term.text)


class TermRule(NamedTuple):
    """All that nsbu knows of one kind of term. An entry gives only what is not the default."""

    # How it is read, and how it is explained to a player.
    value: Syntax = _NOTHING
    short: str | None = None  # Another spelling of its name.
    means: str | Callable[[Term], str] = ""  # With {value} for what is written after the name.

    # When it may apply.
    timing: Timing = Timing.EITHER
    matters_to: tuple[Attempt, ...] = (Attempt.ROLL, Attempt.TAKE_HALF)  # On others it is idle.
    may_be_always: bool = True
    is_usually_invoked: bool = False  # Unless its effect says `always`.
    may_rescue: bool = False  # Whether it can save a failure, other than by DC, bonus or dice.
    needs_a_limit: bool = False  # Whether only the GM may invoke it if its uses are unlimited.

    # What it does to the check.
    dc: Callable[[Term], int] = lambda term: 0
    bonus: Callable[[Term], int] = lambda term: 0
    # The sizes of the dice that it adds, given the size of each of the sheet's dice.
    extra_dice: Callable[[Term, Mapping[str, int]], tuple[int, ...]] = lambda term, sizes: ()
    edge: Edge | None = None
    swaps_die: bool = False  # The check, or its reroll, is on the die that the term names.
    needs_a_die: bool = False  # The player names it when invoking, and only after a failure.
    sets_foes_check: bool = False  # The foe meets it with the check that the term names.
    is_borrowed: bool = False  # The check starts on a die of the term's size, which is a friend's.
    takes_half: bool = False
    die_to_halve: Callable[[int], int] | None = None  # From the size of the check's die.

    fails: bool = False  # With no roll.
    is_fragile: bool = False  # Its effect ends if this roll fails, or at 0 hit points.

    # What it does to an attack.
    adds_damage: bool = False
    makes_critical: bool = False  # Of any hit.
    bars_attacks: bool = False
    to_foes: str | None = None  # The term that an attack against its holder gets.
    resists: bool = False

    # What it does to a chain that has been thrown.
    rerolls: bool = False
    last_face: Callable[[int, int], int] | None = None  # From the last die's size and face.
    closes_roll: bool = False

    # What it does to earnings and prices.
    earnings: Callable[[Term], int] | None = None  # Tokens for a failure. The highest counts.
    halves_price: bool = False
    help_price: Callable[[Term], int] | None = None  # Tokens for each point on a friend's roll.

    # What it does to the sheet.
    # The tokens that it gives, given the size of the open roll's last die and the tokens held.
    tokens: Callable[[Term, int, int], int] = lambda term, size, held: 0
    heals: bool = False
    gives_hp: bool = False
    grows: Callable[[Mapping[str, int]], dict[str, int]] | None = None  # The dice that it changes.
    restarts_at: int | None = None  # The new size of the die that was rolled.
    leaves: str | None = None  # A term that this die then has for good.
    lends: bool = False  # One of its holder's dice, for a friend's next roll of it.

    @property
    def is_for_attacks(self) -> bool:
        return self.adds_damage or self.makes_critical

    @property
    def is_passive(self) -> bool:
        """Whether it only has to be held, and is no part of its holder's rolls."""
        return bool(self.bars_attacks or self.to_foes or self.resists)

    @property
    def changes_the_throw(self) -> bool:
        """Whether the chain could have fallen otherwise without it."""
        return self.timing is Timing.BEFORE or bool(self.edge or self.rerolls or self.last_face)


def _smallest_grown(dice: Mapping[str, int]) -> dict[str, int]:
    return {die: next_size(size) for die, size in dice.items() if size == min(dice.values())}


_passive = partial(TermRule, timing=Timing.BY_ITSELF, matters_to=())
_gift = partial(TermRule, timing=Timing.BY_ITSELF, may_be_always=False, needs_a_limit=True)

TERM_RULES = {
    "dc": TermRule(_SHIFT, means=_easier_or_harder, dc=lambda term: term.number),
    "bonus": TermRule(
        _NUMBER_OR_DICE,
        means=_adds_or_takes,
        bonus=lambda term: term.number,
        extra_dice=lambda term, sizes: term.dice,
    ),
    "earn": TermRule(
        _number_in(limits.TOKENS_PER_FAILURE),
        means="a failure earns {value} tokens",
        matters_to=tuple(Attempt),
        earnings=lambda term: term.number,
    ),
    "tokens": _gift(
        _number_in(limits.PRICE),
        means=lambda term: f"gives {counted(term.number, 'token')}",
        may_rescue=True,
        tokens=lambda term, size, held: term.number,
    ),
    "help-price": TermRule(
        _number_in(limits.PRICE),
        means="helping a friend costs you {value} a point",
        timing=Timing.BY_ITSELF,
        matters_to=(),
        help_price=lambda term: term.number,
    ),
    "die": TermRule(
        _A_DIE,
        means="roll your {value} die instead",
        timing=Timing.BEFORE,
        is_usually_invoked=True,
        swaps_die=True,
    ),
    "advantage": TermRule(
        means="advantage",
        short="adv",
        matters_to=(Attempt.ROLL,),
        may_rescue=True,
        edge="advantage",
    ),
    "disadvantage": TermRule(
        means="disadvantage",
        short="dis",
        timing=Timing.BEFORE,
        matters_to=(Attempt.ROLL,),
        edge="disadvantage",
    ),
    "reroll": TermRule(
        means="roll again", timing=Timing.AFTER, may_be_always=False, may_rescue=True, rerolls=True
    ),
    "half-price": TermRule(means="tokens go twice as far", may_rescue=True, halves_price=True),
    "bigger-half": TermRule(
        means="take half of a die one size larger",
        timing=Timing.BEFORE,
        matters_to=(Attempt.TAKE_HALF,),
        die_to_halve=next_size,
    ),
    "heal": _gift(means="heals an injury", heals=True),
    "add-die": TermRule(
        _A_DIE, means="add your {value} die", extra_dice=lambda term, sizes: (sizes[term.die],)
    ),
    "takes-half": TermRule(
        means="take half the die, with no roll",
        timing=Timing.BEFORE,
        may_be_always=False,
        takes_half=True,
    ),
    "foe-rolls": TermRule(
        _A_DIE,
        means="the foe defends with {value}",
        timing=Timing.BEFORE,
        may_be_always=False,
        sets_foes_check=True,
    ),
    "top-face": TermRule(
        means="the die counts as its top face",
        timing=Timing.AFTER,
        may_be_always=False,
        may_rescue=True,
        last_face=lambda size, face: size,
    ),
    "retry": TermRule(
        means="try a failure again on another die",
        timing=Timing.AFTER,
        may_be_always=False,
        may_rescue=True,
        rerolls=True,
        swaps_die=True,
        needs_a_die=True,
    ),
    "cash-in": TermRule(
        means="keep the roll, and gain half its die in tokens",
        timing=Timing.AFTER,
        may_be_always=False,
        needs_a_limit=True,
        closes_roll=True,
        tokens=lambda term, size, held: size // 2,
    ),
    "top-up": _gift(
        _number_in(limits.PRICE),
        means="your tokens rise to {value}",
        tokens=lambda term, size, held: max(0, term.number - held),
    ),
    "double-tokens": _gift(means="your tokens double", tokens=lambda term, size, held: held),
    "grow-smallest": _gift(means="the smallest dice grow", grows=_smallest_grown),
    "lend-die": _gift(means="a friend's next roll is with your die", matters_to=(), lends=True),
    "borrowed": TermRule(
        _A_SIZE, means="roll a friend's {value}", timing=Timing.BEFORE, is_borrowed=True
    ),
    "restart-die": TermRule(
        means=f"that die goes back to a d{SMALLEST}, with advantage for good, and the roll ends",
        timing=Timing.AFTER,
        may_be_always=False,
        restarts_at=SMALLEST,
        leaves="advantage",
    ),
    "close-roll": TermRule(
        means="ends the roll", timing=Timing.AFTER, may_be_always=False, closes_roll=True
    ),
    "damage": TermRule(_DAMAGE, means="a hit deals {value} more", adds_damage=True),
    "critical": TermRule(means="a hit is critical", makes_critical=True),
    "fails": TermRule(means="fails with no roll", timing=Timing.BEFORE, fails=True),
    "concentration": TermRule(
        means="ends if this save fails, or at 0 hp",
        timing=Timing.BEFORE,
        may_be_always=False,
        is_fragile=True,
    ),
    "hp": _gift(_DAMAGE, means="heals {value} hp", matters_to=(), gives_hp=True),
    "resist": _passive(_A_TYPE, means="halves {value} damage", resists=True),
    "no-attacks": _passive(means="cannot attack", bars_attacks=True),
    "foes-advantage": _passive(means="attackers have advantage", to_foes="advantage"),
    "foes-disadvantage": _passive(means="attackers have disadvantage", to_foes="disadvantage"),
    "foes-critical": _passive(means="attackers' hits are critical", to_foes="critical"),
}


@lru_cache(maxsize=1024)
def read_term(typed: str) -> Term:
    """Read one term as people type it: 'dc -3', 'DC: -3' or 'dc-3'."""
    # A name of two words may have a space, as in 'half price'.
    known = sorted((kind.replace("-", "[ -]") for kind in TERM_RULES), key=len, reverse=True)
    names = "|".join([*known, r"[^\W\d]+(?:[ -][^\W\d]{3,})?"])
    text = with_plain_minus(plain_text(typed, "a term")).lower()
    rest, _, last = text.rpartition(" ")
    text, only = (rest, last) if rest and last in _ONLY else (text, "")
    found = re.fullmatch(rf"({names})(?:\b|(?=\d))[ =:]*(.*)", text)
    word, value = (slug(found[1]), found[2]) if found else (typed, "")
    for kind, rule in TERM_RULES.items():
        if word in (kind, rule.short):
            return rule.value.read(kind, value)._replace(only=only)
    raise unknown(word, own_spellings(TERM_RULES), "term")


def borrowed(size: int) -> Term:
    return Term("borrowed", size)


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
