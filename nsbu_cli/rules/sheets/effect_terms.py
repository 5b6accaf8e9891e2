"""The terms that an effect is made of, such as 'dc -3', 'bonus 1d4' and 'reroll'.

Each kind of term is one entry in `TERM_RULES`. Other modules read that entry's fields, and never
compare a term's name.
"""

import re
from collections.abc import Callable, Mapping
from enum import Enum, auto
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.limits import IntRange
from nsbu_cli.common.name_matching import (
    identity_spellings,
    parse_slug,
    slug,
    slug_to_title,
    unknown_name_error,
)
from nsbu_cli.common.text_formatting import format_count, quoted, validate_text
from nsbu_cli.common.value_parsing import normalize_minus, parse_int_in_range
from nsbu_cli.rules.games.ruleset import SMALLEST_DIE, next_die_size, parse_die_size
from nsbu_cli.rules.sheets.damage_notation import normalize_damage, parse_defence

AdvantageState = Literal["advantage", "disadvantage"]
Reach = Literal["melee", "ranged", "non-attack"]
# A term may end with one of these, which limits it to that kind of roll.
_REACH_SUFFIXES = {
    "": "",
    "melee": " in melee",
    "ranged": " at range",
    "non-attack": " unless attacking",
}


class Timing(Enum):
    """When a term can be invoked."""

    BEFORE = auto()  # Only before the dice are thrown.
    EITHER = auto()
    AFTER = auto()  # Only after the dice are thrown.
    WITHOUT_ROLL = auto()  # At any time, since it changes no check of its holder's.


class Attempt(Enum):
    """How a check is attempted."""

    ROLL = auto()
    TAKE_HALF = auto()
    CHOOSE_FAILURE = auto()


class EffectTerm(NamedTuple):
    """One thing that an effect does: a kind, and the value that was written after it."""

    kind: str
    number: int = 0
    dice: tuple[int, ...] = ()  # Sizes, negative for a die that is subtracted.
    die: str = ""  # The name of one of the sheet's dice.
    text: str = ""  # Damage, healing, or a type of damage.
    reach_limit: str = ""  # One of `_REACH_SUFFIXES`.

    @property
    def rule(self) -> "TermRule":
        return TERM_RULES[self.kind]

    @property
    def description(self) -> str:
        template = self.rule.description
        value = self.rule.syntax.format(self)
        words = template(self) if callable(template) else template.format(value=value)
        return words + _REACH_SUFFIXES[self.reach_limit]

    def sentence(self, checks: str, who: str) -> str:
        """A whole clause, given the checks that it touches and who gets what it gives."""
        value = self.rule.syntax.format(self)
        words = (self.rule.sentence or "{label}").format(
            checks=checks,
            who=who,
            value=value,
            signed=value if value.startswith("-") else f"+{value}",
            die=slug_to_title(self.die),
            tokens=format_count(self.number, "token"),
            label=self._replace(reach_limit="").description,
        )
        return words + _REACH_SUFFIXES[self.reach_limit]

    def applies_to_reach(self, reach: Reach) -> bool:
        """Whether the term applies to this kind of roll: melee, ranged or not an attack."""
        lacks_attack = self.rule.is_for_attacks and reach == "non-attack"
        return self.reach_limit in ("", reach) and not lacks_attack

    def __str__(self) -> str:
        return " ".join(filter(None, [self.kind, self.rule.syntax.format(self), self.reach_limit]))


class TermSyntax(NamedTuple):
    """The functions that parse and format the value after a term's name."""

    parse: Callable[[str, str], EffectTerm]  # From the kind and the text after it.
    format: Callable[[EffectTerm], str]


def _parse_no_value(kind: str, text: str) -> EffectTerm:
    if text:
        raise Refusal(f"{kind} takes no value, so leave out {quoted(text)}")
    return EffectTerm(kind)


def _parse_number(kind: str, text: str, span: IntRange) -> EffectTerm:
    number = parse_int_in_range(_strip_space_after_sign(text), span, f"the number after {kind}")
    return EffectTerm(kind, number)


def _parse_dc_shift(kind: str, text: str) -> EffectTerm:
    if text.isdigit():
        raise Refusal(f"a DC moves down or up, so write {kind} -{text} or {kind} +{text}")
    return _parse_number(kind, text, limits.BONUS)


def _parse_bonus(kind: str, text: str) -> EffectTerm:
    dice = parse_extra_dice(_strip_space_after_sign(text))
    return EffectTerm(kind, dice=dice) if dice else _parse_number(kind, text, limits.BONUS)


def _format_bonus(term: EffectTerm) -> str:
    if not term.dice:
        return str(term.number)
    sign = "-" if term.dice[0] < 0 else ""
    return f"{sign}{len(term.dice)}d{abs(term.dice[0])}"


def _parse_damage_type(kind: str, text: str) -> EffectTerm:
    if not parse_defence(text):
        raise Refusal(f"say what type of damage comes after {kind}")
    return EffectTerm(kind, text=slug(text))


def _describe_dc_shift(term: EffectTerm) -> str:
    return f"{abs(term.number)} {'easier' if term.number < 0 else 'harder'}"


def _describe_bonus(term: EffectTerm) -> str:
    bonus = _format_bonus(term)
    return f"takes {bonus[1:]} off" if bonus.startswith("-") else f"adds {bonus}"


def _strip_space_after_sign(text: str) -> str:
    """'- 2' is '-2'."""
    return re.sub(r"^([+-]) ", r"\1", text)


def _number_syntax(span: IntRange) -> TermSyntax:
    return TermSyntax(partial(_parse_number, span=span), lambda term: str(term.number))


_NO_VALUE_SYNTAX = TermSyntax(_parse_no_value, lambda term: "")
_DC_SHIFT_SYNTAX = TermSyntax(_parse_dc_shift, lambda term: f"{term.number:+}")
_BONUS_SYNTAX = TermSyntax(_parse_bonus, _format_bonus)
_DIE_NAME_SYNTAX = TermSyntax(
    lambda kind, text: EffectTerm(kind, die=parse_slug(text or "?")), lambda term: term.die
)
_DIE_SIZE_SYNTAX = TermSyntax(
    lambda kind, text: EffectTerm(kind, parse_die_size(text)), lambda term: f"d{term.number}"
)
_DAMAGE_SYNTAX = TermSyntax(
    lambda kind, text: EffectTerm(kind, text=normalize_damage(text)), lambda term: term.text
)
_DAMAGE_TYPE_SYNTAX = TermSyntax(_parse_damage_type, lambda term: term.text)


class TermRule(NamedTuple):
    """The syntax and behaviour of one kind of term."""

    # How it is parsed, and how it is described to a player.
    syntax: TermSyntax = _NO_VALUE_SYNTAX
    alias: str | None = None  # Another spelling of its name.
    # With {value} for what is written after the name.
    description: str | Callable[[EffectTerm], str] = ""
    # The same as a whole clause, if it is not one. `EffectTerm.sentence` fills it in.
    sentence: str = ""

    # When it may apply.
    timing: Timing = Timing.EITHER
    applies_to_attempts: tuple[Attempt, ...] = (Attempt.ROLL, Attempt.TAKE_HALF)
    may_be_always: bool = True
    is_usually_invoked: bool = False  # Unless its effect says `always`.
    may_rescue: bool = False  # Whether it can save a failure, other than by DC, bonus or dice.
    needs_a_limit: bool = False  # Whether only the GM may invoke it if its uses are unlimited.

    # What it does to the check.
    dc: Callable[[EffectTerm], int] = lambda term: 0
    bonus: Callable[[EffectTerm], int] = lambda term: 0
    # The sizes of the dice that it adds, given the size of each of the sheet's dice.
    extra_dice: Callable[[EffectTerm, Mapping[str, int]], tuple[int, ...]] = lambda term, sizes: ()
    advantage_state: AdvantageState | None = None
    swaps_die: bool = False  # The check, or its reroll, is on the die that the term names.
    needs_a_die: bool = False  # The player names it when invoking, and only after a failure.
    sets_foes_check: bool = False  # The foe defends with the check that the term names.
    is_borrowed: bool = False  # The check starts on a die of the term's size, which is a friend's.
    takes_half: bool = False
    die_to_halve: Callable[[int], int] | None = None  # From the size of the check's die.

    auto_fails: bool = False  # With no roll.
    is_concentration: bool = False  # Its effect ends if this roll fails, or at 0 hit points.

    # What it does to an attack.
    adds_damage: bool = False
    makes_critical: bool = False  # Of any hit.
    bars_attacks: bool = False
    term_for_attackers: str | None = None  # The term that an attack against its holder gets.
    resists: bool = False

    # What it does to a chain that has been thrown.
    rerolls: bool = False
    # From the last die's size and face.
    override_last_face: Callable[[int, int], int] | None = None
    closes_roll: bool = False

    # What it does to earnings and prices.
    # Tokens for a failure. The highest counts.
    failure_tokens: Callable[[EffectTerm], int] | None = None
    halves_price: bool = False
    # Tokens for each point on a friend's roll.
    help_price: Callable[[EffectTerm], int] | None = None

    # What it does to the sheet.
    # The tokens that it gives, given the size of the open roll's last die and the tokens held.
    tokens: Callable[[EffectTerm, int, int], int] = lambda term, size, held: 0
    heals: bool = False
    gives_hp: bool = False
    # The dice that it changes.
    grow_dice: Callable[[Mapping[str, int]], dict[str, int]] | None = None
    restarts_at: int | None = None  # The new size of the die that was rolled.
    permanent_term: str | None = None  # A term that this die gains permanently.
    lends: bool = False  # It lends one of the holder's dice for an ally's next roll.

    @property
    def is_for_attacks(self) -> bool:
        return self.adds_damage or self.makes_critical

    @property
    def is_harmful(self) -> bool:
        """Whether it hinders its holder, whatever its number."""
        is_exposed = self.term_for_attackers in ("advantage", "critical")
        is_hindered = self.auto_fails or self.bars_attacks
        return is_exposed or is_hindered or self.advantage_state == "disadvantage"

    @property
    def is_passive(self) -> bool:
        """Whether it applies just by being on the sheet, outside its holder's rolls."""
        return bool(self.bars_attacks or self.term_for_attackers or self.resists)

    @property
    def changes_the_throw(self) -> bool:
        """Whether it can change which dice are rolled or what they show."""
        return self.timing is Timing.BEFORE or bool(
            self.advantage_state or self.rerolls or self.override_last_face
        )


def _grow_smallest_dice(dice: Mapping[str, int]) -> dict[str, int]:
    return {die: next_die_size(size) for die, size in dice.items() if size == min(dice.values())}


_before_roll_rule = partial(TermRule, timing=Timing.BEFORE)
_after_roll_rule = partial(TermRule, timing=Timing.AFTER, may_be_always=False)
_passive_rule = partial(TermRule, timing=Timing.WITHOUT_ROLL, applies_to_attempts=())
_benefit_rule = partial(
    TermRule, timing=Timing.WITHOUT_ROLL, may_be_always=False, needs_a_limit=True
)

TERM_RULES = {
    "dc": TermRule(
        _DC_SHIFT_SYNTAX,
        description=_describe_dc_shift,
        sentence="{checks} are {label}",
        dc=lambda term: term.number,
    ),
    "bonus": TermRule(
        _BONUS_SYNTAX,
        description=_describe_bonus,
        sentence="{checks} get {signed}",
        bonus=lambda term: term.number,
        extra_dice=lambda term, sizes: term.dice,
    ),
    "earn": TermRule(
        _number_syntax(limits.TOKENS_PER_FAILURE),
        description="a failure earns {value} tokens",
        sentence="failed {checks} earn you {value} tokens",
        applies_to_attempts=tuple(Attempt),
        failure_tokens=lambda term: term.number,
    ),
    "tokens": _benefit_rule(
        _number_syntax(limits.PRICE),
        description=lambda term: f"gives {format_count(term.number, 'token')}",
        sentence="give {who} {tokens}",
        may_rescue=True,
        tokens=lambda term, size, held: term.number,
    ),
    "help-price": _passive_rule(
        _number_syntax(limits.PRICE),
        description="helping a friend costs you {value} a point",
        sentence="adding 1 to a friend's roll costs you {tokens}",
        help_price=lambda term: term.number,
    ),
    "die": _before_roll_rule(
        _DIE_NAME_SYNTAX,
        description="roll your {value} die instead",
        sentence="roll your {die} die for {checks}",
        is_usually_invoked=True,
        swaps_die=True,
    ),
    "advantage": TermRule(
        description="advantage",
        sentence="{checks} have advantage",
        alias="adv",
        applies_to_attempts=(Attempt.ROLL,),
        may_rescue=True,
        advantage_state="advantage",
    ),
    "disadvantage": _before_roll_rule(
        description="disadvantage",
        sentence="{checks} have disadvantage",
        alias="dis",
        applies_to_attempts=(Attempt.ROLL,),
        advantage_state="disadvantage",
    ),
    "reroll": _after_roll_rule(
        description="roll again", sentence="roll a check again", may_rescue=True, rerolls=True
    ),
    "half-price": TermRule(
        description="tokens go twice as far",
        sentence="the tokens that you spend on {checks} go twice as far",
        may_rescue=True,
        halves_price=True,
    ),
    "bigger-half": _before_roll_rule(
        description="take half of a die one size larger",
        sentence="taking half on {checks} uses a die one size larger",
        applies_to_attempts=(Attempt.TAKE_HALF,),
        die_to_halve=next_die_size,
    ),
    "heal": _benefit_rule(
        description="heals an injury", sentence="heal {who} by one level of injury", heals=True
    ),
    "add-die": TermRule(
        _DIE_NAME_SYNTAX,
        description="add your {value} die",
        sentence="add your {die} die to {checks}",
        extra_dice=lambda term, sizes: (sizes[term.die],),
    ),
    "takes-half": _before_roll_rule(
        description="take half the die instead of rolling",
        sentence="take half of your die instead of rolling",
        may_be_always=False,
        takes_half=True,
    ),
    "foe-rolls": _before_roll_rule(
        _DIE_NAME_SYNTAX,
        description="the foe defends with {value}",
        sentence="a foe defends against your {checks} with {die}",
        may_be_always=False,
        sets_foes_check=True,
    ),
    "top-face": _after_roll_rule(
        description="the die counts as its highest number",
        sentence="your die counts as its highest number",
        may_rescue=True,
        override_last_face=lambda size, face: size,
    ),
    "retry": _after_roll_rule(
        description="try a failure again on another die",
        sentence="try a failed check again with another skill",
        may_rescue=True,
        rerolls=True,
        swaps_die=True,
        needs_a_die=True,
    ),
    "cash-in": _after_roll_rule(
        description="keep the roll, and gain half its die in tokens",
        sentence="keep the roll and gain half of its die's size in tokens",
        needs_a_limit=True,
        closes_roll=True,
        tokens=lambda term, size, held: size // 2,
    ),
    "top-up": _benefit_rule(
        _number_syntax(limits.PRICE),
        description="your tokens rise to {value}",
        sentence="top {who} up to {tokens}",
        tokens=lambda term, size, held: max(0, term.number - held),
    ),
    "double-tokens": _benefit_rule(
        description="your tokens double",
        sentence="give {who} another token for each one held",
        tokens=lambda term, size, held: held,
    ),
    "grow-smallest": _benefit_rule(
        description="the smallest dice grow",
        sentence="the smallest dice of {who} grow one size",
        grow_dice=_grow_smallest_dice,
    ),
    "lend-die": _benefit_rule(
        description="a friend's next roll is with your die",
        sentence="lend {who} your die for their next roll",
        applies_to_attempts=(),
        lends=True,
    ),
    "borrowed": _before_roll_rule(
        _DIE_SIZE_SYNTAX,
        description="roll a friend's {value}",
        sentence="{checks} use a friend's {value}",
        is_borrowed=True,
    ),
    "restart-die": _after_roll_rule(
        description=f"that die goes back to a d{SMALLEST_DIE}, with advantage for good, "
        "and the roll ends",
        sentence="that die starts again at its smallest size with advantage for good, "
        "and the roll ends",
        restarts_at=SMALLEST_DIE,
        permanent_term="advantage",
    ),
    "close-roll": _after_roll_rule(
        description="ends the roll", sentence="that ends the roll", closes_roll=True
    ),
    "damage": TermRule(
        _DAMAGE_SYNTAX,
        description="a hit deals {value} more",
        sentence="a hit deals {value} extra damage",
        adds_damage=True,
    ),
    "critical": TermRule(
        description="a hit is critical", sentence="every hit is critical", makes_critical=True
    ),
    "fails": _before_roll_rule(
        description="fails automatically", sentence="{checks} fail automatically", auto_fails=True
    ),
    "concentration": _before_roll_rule(
        description="ends if this save fails, or at 0 hp",
        sentence="you make {checks} when you take damage. "
        "Your concentration ends if you fail one, or drop to 0 hit points",
        may_be_always=False,
        is_concentration=True,
    ),
    "hp": _benefit_rule(
        _DAMAGE_SYNTAX,
        description="heals {value} hp",
        sentence="heal {who} by {value} hit points",
        applies_to_attempts=(),
        gives_hp=True,
    ),
    "resist": _passive_rule(
        _DAMAGE_TYPE_SYNTAX,
        description="halves {value} damage",
        sentence="{value} damage to you is halved",
        resists=True,
    ),
    "ac-bonus": _passive_rule(
        _number_syntax(limits.BONUS),
        description="adds {value} to AC",
        sentence="it adds {value} to your AC",
        term_for_attackers="dc {:+}",
    ),
    "no-attacks": _passive_rule(
        description="cannot attack", sentence="you cannot attack", bars_attacks=True
    ),
    "foes-advantage": _passive_rule(
        description="attackers have advantage", term_for_attackers="advantage"
    ),
    "foes-disadvantage": _passive_rule(
        description="attackers have disadvantage", term_for_attackers="disadvantage"
    ),
    "foes-critical": _passive_rule(
        description="attackers' hits are critical", term_for_attackers="critical"
    ),
}


@lru_cache(maxsize=1024)
def parse_term(typed: str) -> EffectTerm:
    """Parse one term, such as 'dc -3', 'DC: -3' or 'dc-3'."""
    # A name of two words may have a space, as in 'half price'.
    known = sorted((kind.replace("-", "[ -]") for kind in TERM_RULES), key=len, reverse=True)
    names = "|".join([*known, r"[^\W\d]+(?:[ -][^\W\d]{3,})?"])
    text = normalize_minus(validate_text(typed, "a term")).lower()
    rest, _, last = text.rpartition(" ")
    text, reach_limit = (rest, last) if rest and last in _REACH_SUFFIXES else (text, "")
    found = re.fullmatch(rf"({names})(?:\b|(?=\d))[ =:]*(.*)", text)
    word, value = (slug(found[1]), found[2]) if found else (typed, "")
    for kind, rule in TERM_RULES.items():
        if word in (kind, rule.alias):
            return rule.syntax.parse(kind, value)._replace(reach_limit=reach_limit)
    raise unknown_name_error(word, identity_spellings(TERM_RULES), "term")


def borrowed_die_term(size: int) -> EffectTerm:
    return EffectTerm("borrowed", size)


def parse_extra_dice(typed: str) -> tuple[int, ...] | None:
    """Return the die sizes in '2d4', negative for '-1d4', or None if the text is not dice."""
    found = re.fullmatch(r"([+-]?)([1-9][0-9]{0,29})?[dD]([0-9]+)", normalize_minus(typed))
    if not found:
        return None
    count = int(found[2] or 1)
    validate_extra_dice_count(count)
    size = parse_int_in_range(found[3], limits.EXTRA_DIE_SIDES, "an extra die's size")
    return (-size if found[1] == "-" else size,) * count


def validate_extra_dice_count(count: int) -> None:
    if count > limits.EXTRA_DICE:
        raise Refusal(f"A check takes at most {limits.EXTRA_DICE} extra dice.")
