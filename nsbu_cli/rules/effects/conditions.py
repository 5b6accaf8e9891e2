"""Passive effects, such as conditions, and how they change attacks and damage."""

import math
from functools import lru_cache

from nsbu_cli.common.errors import ErrorCode, Refusal
from nsbu_cli.common.name_matching import slug
from nsbu_cli.rules.games.catalogue import load_catalogue
from nsbu_cli.rules.sheets.attacks import EXHAUSTION, Attack
from nsbu_cli.rules.sheets.damage_notation import Defences, parse_defence
from nsbu_cli.rules.sheets.effect_terms import Reach
from nsbu_cli.rules.sheets.effects import Effect, parse_effect
from nsbu_cli.rules.sheets.roll import AppliedEffect, Declaration
from nsbu_cli.rules.sheets.sheet import Sheet

_ZERO_HP_CONDITION = "Unconscious"
# The GM may name these 5e conditions on a roll without giving them first.
NAMED_ON_A_ROLL = [("guidance", "Guidance")]
NAMED_ON_A_ROLL += [(word, "Bardic Inspiration") for word in ("inspiration", "bardic-inspiration")]
_IMMUNITIES_BY_CONDITION = {"Petrified": ("poison", "poisoned")}


def active_effects(sheet: Sheet) -> tuple[Effect, ...]:
    """Return the sheet's effects, plus exhaustion, and Unconscious for a hero at 0 hit points."""
    effects = sheet.effects
    if level := exhaustion_level(sheet):
        on = "checks" if level < 3 else "checks, attacks, saves"
        values = {"name": "Exhaustion", "kind": "condition", "on": on, "does": "disadvantage"}
        effects = (*effects, parse_effect(values))
    if sheet.villain or not sheet.is_at_zero_hp:
        return effects
    own = (effect for effect in effects if effect.name != _ZERO_HP_CONDITION)
    return (*own, catalogue_condition(sheet, _ZERO_HP_CONDITION))


def exhaustion_level(sheet: Sheet) -> int:
    count = sheet.counters.get(EXHAUSTION)
    applies = sheet.ruleset.has_hit_points and EXHAUSTION not in sheet.immune
    return count.value if count and applies else 0


def immunities_of(sheet: Sheet) -> tuple[str, ...]:
    """The sheet's immunities to damage and conditions, with those that its conditions give."""
    given = (name for e in sheet.effects for name in _IMMUNITIES_BY_CONDITION.get(e.name, ()))
    return tuple(dict.fromkeys([*sheet.immune, *given]))


def is_incapacitated(sheet: Sheet) -> bool:
    return sheet.is_at_zero_hp or effect_preventing_attacks(sheet) is not None


def ends_when_incapacitated(effect: Effect) -> bool:
    return effect.is_concentration or slug(effect.name) in ("dodging", "raging")


def is_unconscious(sheet: Sheet) -> bool:
    return sheet.is_at_zero_hp or any(each.name == _ZERO_HP_CONDITION for each in sheet.effects)


def catalogue_condition(sheet: Sheet, name: str) -> Effect:
    """The catalogue's effect with this name, or else a condition that is only a name."""
    return _parse_condition(sheet.ruleset.catalogue, name)


@lru_cache(maxsize=64)
def _parse_condition(catalogue: str | None, name: str) -> Effect:
    entries = load_catalogue(catalogue).entries
    entry = next((entry for key, entry in entries.items() if slug(key) == slug(name)), None)
    return parse_effect(entry.values if entry else {"name": name, "kind": "condition"})


def with_condition(sheet: Sheet, condition: Effect) -> Sheet:
    """Add a condition, unless the character is immune or has it for at least as long."""
    held = next((each for each in sheet.effects if each.key == condition.key), None)
    is_immune = slug(condition.name) in immunities_of(sheet)
    if is_immune or (held and _length(held) >= _length(condition)):
        return sheet
    return sheet.changed(effects=[*(each for each in sheet.effects if each is not held), condition])


def _length(effect: Effect) -> tuple[float, int]:
    rounds = effect.rounds or (1 if effect.ends_at else math.inf)
    return rounds, effect.ends_in_round or 0


def reach_of(attack: Attack | None) -> Reach:
    return "non-attack" if attack is None else "ranged" if attack.ranged else "melee"


def effects_on_attacker(target: Sheet, attack: Attack) -> tuple[AppliedEffect, ...]:
    """Return the target's effects on this attack. A villain's are unnamed, except conditions."""
    found = []
    for effect in _always_on_effects(target):
        terms = (term for term in effect.does if term.applies_to_reach(reach_of(attack)))
        if does := tuple(
            text.format(term.number) for term in terms if (text := term.rule.term_for_attackers)
        ):
            is_known = effect.kind == "condition" or not target.villain
            found.append(
                AppliedEffect(f"{effect.name if is_known else 'Defense'} ({target.name})", does)
            )
    return tuple(found)


def with_target_effects(declared: Declaration, attacker: Sheet, target: Sheet) -> Declaration:
    attack = attacker.attacks.get(declared.check)
    return declared._replace(openings=effects_on_attacker(target, attack) if attack else ())


def defences_of(sheet: Sheet) -> Defences:
    terms = (
        term for effect in _always_on_effects(sheet) for term in effect.does if term.rule.resists
    )
    resists = parse_defence([*sheet.resists, *(term.text for term in terms)])
    return Defences(resists, immunities_of(sheet), sheet.vulnerable)


def effect_preventing_attacks(sheet: Sheet) -> Effect | None:
    return next(
        (e for e in _always_on_effects(sheet) if any(rule.bars_attacks for rule in e.rules)), None
    )


def require_able_to_attack(sheet: Sheet, verb: str = "attack") -> None:
    """Refuse an attack, a spell or another action while incapacitated or at 0 hit points."""
    if is_incapacitated(sheet):
        effect = effect_preventing_attacks(sheet)
        cause = effect.name if effect else "at 0 hit points"
        raise Refusal(f"{sheet.name} cannot {verb}: {cause}.", ErrorCode.CANNOT_ACT)


def _always_on_effects(sheet: Sheet) -> list[Effect]:
    return [effect for effect in active_effects(sheet) if effect.when == "always"]
