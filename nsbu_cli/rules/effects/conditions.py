"""What someone's effects do just by being held: to attacks on them, and to damage."""

from nsbu_cli.common.error_codes import Code
from nsbu_cli.common.errors import Refusal
from nsbu_cli.rules.games.catalogue import catalogue_named
from nsbu_cli.rules.sheets.attacks import Attack
from nsbu_cli.rules.sheets.damage_notation import Defences, read_defence
from nsbu_cli.rules.sheets.effect_terms import Reach
from nsbu_cli.rules.sheets.effects import Effect, read_effect
from nsbu_cli.rules.sheets.roll import Applied, Declaration
from nsbu_cli.rules.sheets.sheet import Sheet

_AT_ZERO = "Unconscious"


def effects_at_work(sheet: Sheet) -> tuple[Effect, ...]:
    """The sheet's own, and the condition that a hero at 0 hit points counts as having."""
    if sheet.villain or not sheet.is_at_zero:
        return sheet.effects
    listing = catalogue_named(sheet.ruleset.catalogue).listings[_AT_ZERO]
    own = (effect for effect in sheet.effects if effect.name != _AT_ZERO)
    return (*own, read_effect(listing.values))


def reach_of(attack: Attack | None) -> Reach:
    return "non-attack" if attack is None else "ranged" if attack.ranged else "melee"


def openings(target: Sheet, attack: Attack) -> tuple[Applied, ...]:
    """What the target's effects do to this attack. Only a villain's conditions are named."""
    found = []
    for effect in _held(target):
        terms = (term for term in effect.does if term.fits(reach_of(attack)))
        if does := tuple(term.rule.to_foes for term in terms if term.rule.to_foes):
            is_known = effect.kind == "condition" or not target.villain
            found.append(Applied(f"{effect.name if is_known else 'Defence'} ({target.name})", does))
    return tuple(found)


def with_openings(declared: Declaration, attacker: Sheet, target: Sheet) -> Declaration:
    attack = attacker.attacks.get(declared.check)
    return declared._replace(openings=openings(target, attack) if attack else ())


def defences_of(sheet: Sheet) -> Defences:
    terms = (term for effect in _held(sheet) for term in effect.does if term.rule.resists)
    resists = read_defence([*sheet.resists, *(term.text for term in terms)])
    return Defences(resists, sheet.immune, sheet.vulnerable)


def barring_attacks(sheet: Sheet) -> Effect | None:
    return next((e for e in _held(sheet) if any(rule.bars_attacks for rule in e.rules)), None)


def require_able_to_attack(sheet: Sheet) -> None:
    if effect := barring_attacks(sheet):
        raise Refusal(f"{sheet.name} cannot attack: {effect.name}.", Code.CANNOT_ACT)


def _held(sheet: Sheet) -> list[Effect]:
    return [effect for effect in effects_at_work(sheet) if effect.when == "always"]
