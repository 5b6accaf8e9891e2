"""The `Effect` record for an ability, a tool or a condition, and its parser."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from nsbu_cli.common import limits
from nsbu_cli.common.errors import Refusal
from nsbu_cli.common.name_matching import Spellings, identity_spellings, parse_name, slug
from nsbu_cli.common.text_formatting import format_count, format_list, validate_text
from nsbu_cli.common.value_parsing import (
    parse_bool,
    parse_int_in_range,
    parse_text_list,
    split_on_commas,
)
from nsbu_cli.rules.sheets.effect_terms import EffectTerm, TermRule, Timing, parse_term
from nsbu_cli.rules.sheets.field_types import Value, exact_name_parser

EFFECT_KINDS = ("ability", "tool", "condition")
ARMING_TRIGGERS = ("after-blow-up", "after-injury")
RARE_ROLL_TRIGGERS = ("face-20", "double-blow-up")
ROLL_TRIGGERS = ("pass", "big-win", "face-1", *RARE_ROLL_TRIGGERS)
TRIGGERS = ("always", "invoked", *ARMING_TRIGGERS, "scene-end", *ROLL_TRIGGERS)
PERIODS = ("scene", "session", "short-rest", "long-rest")
EXPIRIES = ("roll", *PERIODS)
GROUPS_OF_CHECKS = ("saves", "checks", "attacks")
_KEYS_OMITTED_IF_EMPTY = {"rounds", "ends_in_round", "ends_on_turn_of", "lender"}
_KEYS_OMITTED_IF_EMPTY |= {"ends_at", "repeats", "spell", "sustained_by"}
ROUNDS_PER_MINUTE, ROUNDS_PER_HOUR = 10, 600
TARGETS = ("self", "ally", "everyone", "others")


class Effect(NamedTuple):
    """What an effect `does`, `on` which checks and `when`, with its price and its uses."""

    name: str
    kind: str = "ability"
    does: tuple[EffectTerm, ...] = ()  # With none it is a note, which the GM applies.
    on: tuple[str, ...] = ()
    when: str = ""
    price: int = 0
    uses: int | None = None
    per: str | None = None
    until: str | None = None
    text: str | None = None
    used: int = 0
    armed: bool = False
    for_: str = "self"  # Who receives its tokens, healing or dice.
    rounds: int | None = None  # How long it lasts. Its time runs in turns and in rests.
    ends_in_round: int | None = None
    ends_on_turn_of: str | None = None  # A character id, as is `lender`.
    lender: str | None = None
    ends_at: str | None = None  # The "start" or the "end" of the next turn of `ends_on_turn_of`.
    repeats: str | None = None  # The save that ends it, such as "wis-save 14".
    spell: str | None = None  # The spell that gave it, or that it is the concentration on.
    sustained_by: str | None = None  # The id of the caster with whose concentration it ends.

    @property
    def rules(self) -> list[TermRule]:
        """The rule of each of its terms."""
        return [term.rule for term in self.does]

    @property
    def description(self) -> str:
        """A description for players. The checks in `on` do not apply to passive terms."""
        active, passive = (
            ", ".join(term.description for term in self.does if term.rule.is_passive is is_passive)
            for is_passive in (False, True)
        )
        active = active or ("" if passive else "the GM applies it")
        checks = format_list(check.replace("-", " ") for check in self.on)
        active = f"{active} on {checks}" if active and checks else active
        return "; ".join(filter(None, [active, passive]))

    def has_timing(self, timing: Timing) -> bool:
        return any(rule.timing is timing for rule in self.rules)

    @property
    def only_heals(self) -> bool:
        return bool(self.does) and all(rule.heals for rule in self.rules)

    @property
    def gives_hp(self) -> bool:
        return any(rule.gives_hp for rule in self.rules)

    @property
    def is_concentration(self) -> bool:
        return any(rule.is_concentration for rule in self.rules)

    @property
    def needs_a_die(self) -> bool:
        return any(rule.needs_a_die for rule in self.rules)

    @property
    def outlasts_turns(self) -> bool:
        """Whether its duration is, or began as, a minute or more."""
        rounds = self.rounds or 0
        return rounds >= ROUNDS_PER_MINUTE or (rounds > 0 and self.until == "short-rest")

    @property
    def rounds_in_words(self) -> str | None:
        """Its duration, in the largest unit that divides it."""
        for unit, size in (("hour", ROUNDS_PER_HOUR), ("minute", ROUNDS_PER_MINUTE), ("round", 1)):
            if self.rounds and self.rounds % size == 0:
                return format_count(self.rounds // size, unit)
        return None

    @property
    def lends(self) -> bool:
        return any(rule.lends for rule in self.rules)

    @property
    def benefits_holder(self) -> bool:
        return self.for_ in ("self", "everyone")

    @property
    def has_benefits(self) -> bool:
        """Whether it gives tokens, healing or dice, which could go to someone else."""
        return any(rule.needs_a_limit for rule in self.rules)

    @property
    def help_price(self) -> int | None:
        """The price that it sets for each point added to an ally's roll, if any."""
        prices = [term.rule.help_price(term) for term in self.does if term.rule.help_price]
        return sum(prices) if prices else None

    @property
    def key(self) -> tuple[str, frozenset[str]]:
        """Its unique key among the sheet's effects: its name and its checks."""
        return slug(self.name), frozenset(self.on)

    @property
    def uses_left(self) -> int | None:
        return None if self.uses is None else max(0, self.uses - self.used)

    @property
    def is_prepaid(self) -> bool:
        """Whether its price and a use are spent when it is invoked, before an ally rolls."""
        return self.help_price is not None and self.when not in ("always", *ARMING_TRIGGERS)

    @property
    def default_trigger(self) -> str:
        """The `when` of an effect that does not give one."""
        is_chosen = any(rule.is_usually_invoked or not rule.may_be_always for rule in self.rules)
        return "invoked" if is_chosen or self.price or self.uses or not self.does else "always"

    def applies_to(self, names: Sequence[str]) -> bool:
        """Whether its `on` is empty or includes any of these names."""
        return not self.on or any(name in self.on for name in names)

    def as_json(self) -> dict[str, Any]:
        defaults = {"kind": "ability", "when": self.default_trigger, "for": "self"}
        values = self.as_full_json().items()
        return {key: value for key, value in values if value and value != defaults.get(key)}

    def as_full_json(self) -> dict[str, Any]:
        values = {
            key.removesuffix("_"): value
            for key, value in self._asdict().items()
            if value or key not in _KEYS_OMITTED_IF_EMPTY
        }
        return values | {"does": [*map(str, self.does)], "on": [*self.on]}


def parse_effects(values: object, checks: Spellings, dice: Spellings) -> tuple[Effect, ...]:
    """Parse a sheet's list of effects, given the names of its checks and dice."""
    if not isinstance(values, list | tuple):
        raise Refusal("it must be a list in [ ]")
    if len(values) > limits.EFFECTS:
        raise Refusal(f"a sheet holds at most {limits.EFFECTS} effects")
    groups = identity_spellings(check_groups_in(checks))
    parse_check = exact_name_parser([*groups, *checks], "check")
    parse_die = exact_name_parser(dice, "die")
    effects: dict[object, Effect] = {}
    for index, value in enumerate(values, 1):
        try:
            effect = value if isinstance(value, Effect) else parse_effect(value)
            effect = resolve_effect_names(effect, parse_check, parse_die)
        except Refusal as refusal:
            raise Refusal(f"in effect {index}, {refusal}") from None
        if effects.setdefault(effect.key, effect) is not effect:
            raise Refusal(f"{effect.name} is given twice")
    return tuple(effects.values())


def check_groups_in(checks: Spellings) -> tuple[str, ...]:
    """Return the names of check groups, such as 'saves'. Only a game with saves has any."""
    return GROUPS_OF_CHECKS if any(check.endswith("-save") for _, check in checks) else ()


def resolve_effect_names(
    effect: Effect, parse_check: Callable[[str], str], parse_die: Callable[[str], str]
) -> Effect:
    """Return the effect with its check and die names resolved against one sheet's."""
    on = _parse_field("on", lambda names: tuple(dict.fromkeys(map(parse_check, names))), effect.on)
    does = tuple(
        t._replace(die=_parse_field("does", parse_die, t.die)) if t.die else t for t in effect.does
    )
    return effect if (on, does) == (effect.on, effect.does) else effect._replace(on=on, does=does)


def parse_effect(given: object) -> Effect:
    """Parse an effect from a sheet's JSON or a command's options. Checks stay as typed."""
    if not isinstance(given, Mapping) or "name" not in given:
        raise Refusal('it must be names and values in { }, with a "name"')
    values = {_parse_key(key): value for key, value in given.items() if value is not None}
    if isinstance(uses := values.get("uses"), str) and (parts := re.split("/| per ", uses))[1:]:
        values |= {"uses": parts[0], "per": "/".join(parts[1:])}
    values.setdefault("name", None)
    fields = {key: _parse_field(key, _FIELD_PARSERS[key], value) for key, value in values.items()}
    effect = Effect(**fields)
    if effect.per and effect.uses is None:
        raise Refusal("'per' needs a number of 'uses'")
    never_always = [term for term in effect.does if not term.rule.may_be_always]
    if effect.when == "always" and never_always:
        raise Refusal(f"'when' cannot be always for {min(never_always).kind}")
    effect = effect._replace(when=effect.when or effect.default_trigger)
    may_be_given = effect.has_benefits and effect.when in ("invoked", *ROLL_TRIGGERS)
    if effect.for_ != "self" and not may_be_given:
        raise Refusal("'for' is for an effect that is invoked, and gives tokens or heals")
    if effect.lends and effect.for_ != "ally":
        raise Refusal("a die is lent to a friend, so 'for' must be ally")
    if any(rule.is_borrowed for rule in effect.rules) != bool(effect.lender):
        raise Refusal("a borrowed die comes only from a 'lender'")
    return effect


def _parse_field(key: str, parse: Callable[[Any], Value], value: object) -> Value:
    try:
        return parse(value)
    except Refusal as refusal:
        raise Refusal(f"'{key.removesuffix('_')}': {refusal}", refusal.code) from None


def _parse_list(value: object) -> tuple[str, ...]:
    """Parse a string or a list of strings, splitting each on commas."""
    texts = parse_text_list(value)
    return tuple(name for text in texts for name in split_on_commas(text) or [text])


def _parse_repeated_save(value: object) -> str:
    if not re.fullmatch("(str|dex|con|int|wis|cha)-save -?[0-9]{1,3}", str(value)):
        raise Refusal('it must be a save and its DC, such as "wis-save 14"')
    return str(value)


def _parse_terms(value: object) -> tuple[EffectTerm, ...]:
    texts = _parse_list(value)
    if len(texts) > limits.TERMS:
        raise Refusal(f"an effect has at most {limits.TERMS} terms")
    return tuple(map(parse_term, texts))


_parse_key = exact_name_parser([(key.removesuffix("_"), key) for key in Effect._fields], "key")
_FIELD_PARSERS: dict[str, Callable[[Any], Any]] = {
    "name": parse_name,
    "kind": exact_name_parser(identity_spellings(EFFECT_KINDS), "kind"),
    "does": _parse_terms,
    "on": _parse_list,
    "when": exact_name_parser(identity_spellings(TRIGGERS), "moment"),
    "price": partial(parse_int_in_range, span=limits.TOKENS),
    "uses": partial(parse_int_in_range, span=limits.USES),
    "per": exact_name_parser(identity_spellings(PERIODS), "period"),
    "until": exact_name_parser(identity_spellings(EXPIRIES), "end"),
    "text": validate_text,
    "used": partial(parse_int_in_range, span=limits.USES._replace(low=0)),
    "armed": parse_bool,
    "rounds": partial(parse_int_in_range, span=limits.ROUNDS),
    "ends_in_round": partial(parse_int_in_range, span=limits.COUNTER),
    "ends_on_turn_of": validate_text,
    "lender": validate_text,
    "ends_at": exact_name_parser(identity_spellings(("start", "end")), "end"),
    "repeats": _parse_repeated_save,
    "spell": parse_name,
    "sustained_by": validate_text,
    "for_": exact_name_parser(identity_spellings(TARGETS), "target"),
}
